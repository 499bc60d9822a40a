//! The editor's settings, the project's, and the status.

use serde_json::{Value, json};

use crate::client::{Client, rich_capabilities};
use crate::samples::{ASM, ASM_RULE, DEBUG_6_0, GOTO_RULE, GOTOS, MODERN};
use crate::text::{only, string, with_code};

const STATUS: &str = "deice/status";

fn start_with_options(options: Value) -> Client {
    Client::start_with(
        MODERN,
        json!({"capabilities": rich_capabilities(), "initializationOptions": options}),
    )
}

#[test]
fn the_status_gives_each_documents_targets_and_their_origins() {
    let mut client = Client::start(MODERN);
    client.write("old/deice.toml", DEBUG_6_0);
    for (folder, cuda, arch) in [(".", "12.8", "sm_80"), ("old", "6.0", "sm_35")] {
        let (uri, _) = client.open(&format!("{folder}/k.cu"), "");
        let origin = dunce::canonicalize(client.root().join(folder).join("deice.toml")).unwrap();
        let expected = json!({
            "uri": uri, "checked": true, "cuda": cuda, "cudaOrigin": origin,
            "archs": [arch], "flagsOrigin": origin, "problem": null,
        });
        assert_eq!(client.until(STATUS, &uri, |_| true), expected);
    }
}

#[test]
fn the_editors_settings_win_and_an_empty_value_gives_way() {
    for options in
        [json!({"cuda": "6.0", "flags": ["-G"]}), json!({"deice": {"cuda": "6.0", "flags": "-G"}})]
    {
        let mut client = start_with_options(options);
        let (uri, diagnostics) = client.open("k.cu", GOTOS);
        only(&diagnostics, GOTO_RULE);
        assert_eq!(client.next(STATUS)["cudaOrigin"], "the editor's settings");
        client.configure(json!({"deice": {"cuda": ""}}));
        client.until_count(&uri, GOTO_RULE, 0);
        assert_eq!(client.next(STATUS)["cuda"], "12.8");
        client.configure(json!({"cuda": "6.0"}));
        client.until_count(&uri, GOTO_RULE, 1);
    }
}

#[test]
fn an_empty_notification_pulls_the_settings_and_a_late_answer_is_dropped() {
    let mut client = Client::start(MODERN);
    let (uri, _) = client.open("k.cu", ASM);
    let [older, newer] = [Value::Null, json!({})].map(|empty| {
        client.configure(empty);
        client.take(|message| message["method"] == "workspace/configuration")
    });
    assert_eq!(newer["params"]["items"], json!([{"section": "deice"}]));
    client.send(json!({"id": newer["id"], "result": [{"cuda": "3.2"}]}));
    client.until_count(&uri, ASM_RULE, 0);
    client.send(json!({"id": older["id"], "result": [{"cuda": "12.4"}]}));
    client.replace_text(&uri, 2, ASM);
    assert!(with_code(&client.replace_text(&uri, 3, ASM), ASM_RULE).is_empty());
}

#[test]
fn a_new_or_changed_settings_file_is_noticed_unprompted() {
    let mut client = Client::start_with(MODERN, json!({"capabilities": {}}));
    let (uri, _) = client.open("src/k.cu", GOTOS);
    client.write("src/deice.toml", DEBUG_6_0);
    client.until_count(&uri, GOTO_RULE, 1);
    client.write("src/deice.toml", DEBUG_6_0.replace("6.0", "6.5"));
    client.until_count(&uri, GOTO_RULE, 0);
}

#[test]
fn a_mistake_in_the_settings_file_is_shown_once_and_can_be_corrected() {
    let mut client = Client::start("\ncdua = \"12.8\"\n");
    client.open("other.cu", ASM);
    let (uri, diagnostics) = client.open("k.cu", ASM);
    assert!(string(&only(&diagnostics, "gap")["message"]).contains("cdua"));
    assert!(string(&client.until(STATUS, &uri, |_| true)["problem"]).contains("cdua"));
    client.save(&uri);
    client.replace_text(&uri, 2, ASM);
    client.write("deice.toml", MODERN);
    client.until_count(&uri, ASM_RULE, 1);
    let [shown] = &client.all("window/showMessage")[..] else { panic!("expected one message") };
    assert!(string(&shown["message"]).contains("deice.toml:2: unknown field `cdua`"), "{shown}");
}

#[test]
fn a_mistake_in_the_editors_settings_is_shown_once_and_the_project_still_counts() {
    let mut client = start_with_options(json!({"cuda": "twelve"}));
    client.configure(json!({"cuda": "twelve"}));
    assert_eq!(only(&client.open("k.cu", ASM).1, ASM_RULE)["severity"], 2);
    let [shown] = &client.all("window/showMessage")[..] else { panic!("expected one message") };
    assert!(string(&shown["message"]).contains("the editor's setting `cuda`"), "{shown}");
}

#[test]
fn a_projects_text_makes_no_link_in_a_message() {
    let mut client = Client::start("\"[help](command:help)\" = 1");
    client.open("k.cu", "");
    assert!(
        string(&client.next("window/showMessage")["message"]).contains("[help] (command:help)")
    );
}

#[test]
fn untitled_buffers_follow_the_workspace_folders() {
    let mut client = Client::start(MODERN);
    client.write("old/deice.toml", DEBUG_6_0);
    let [removed, added] = ["", "old"].map(|name| json!([{"uri": client.uri(name), "name": name}]));
    client.notify(
        "workspace/didChangeWorkspaceFolders",
        json!({"event": {"added": added, "removed": removed}}),
    );
    only(&client.open_as("untitled:1", "cuda", GOTOS), GOTO_RULE);
}

#[test]
fn a_fallback_gives_way_to_a_project_and_a_setting_that_overrides_one_says_so() {
    let mut client = Client::spawn();
    client.write("own/deice.toml", MODERN);
    client.write("own/k.cu", ASM);
    client.initialize(json!({"capabilities": {}}));
    let (lone, diagnostics) = client.open("lone.cu", ASM);
    let advice = string(&only(&diagnostics, ASM_RULE)["message"]);
    assert!(advice.contains("Pick a CUDA Release") && !advice.contains("--"), "{advice}");
    client.configure(json!({"fallback_cuda": "12.4"}));
    assert_eq!(client.until(STATUS, &lone, |it| it["cuda"] == "12.4")["cudaIsAssumed"], true);
    let closed = client.until_count(&client.uri("own/k.cu"), ASM_RULE, 1);
    assert!(string(&closed[0]["message"]).contains("CUDA 12.8"), "{closed}");
    assert_eq!(client.all("window/showMessage"), Vec::<Value>::new());

    client.configure(json!({"cuda": "12.4"}));
    assert!(
        client
            .next_message()
            .contains("`deice.cuda` (12.4) overrides the project's own (12.8, from ")
    );
    let (own, _) = client.open("own/k.cu", ASM);
    assert!(client.until(STATUS, &own, |_| true)["overrides"][0].is_string());
    assert_eq!(client.request("deice/releases", json!({}))[0], "13.5");
}
