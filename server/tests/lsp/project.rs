//! Files that are not open.

use serde_json::{Value, json};

use crate::client::{Client, DIAGNOSTICS, rich_capabilities};
use crate::samples::{ASM, ASM_RULE, DEBUG_6_0, GOTO_RULE, GOTOS, MODERN};
use crate::text::{only, string, titled, with_code};

const INCLUDER: &str = "#include \"lane.h\"\n";

fn start_with(files: &[(&str, &str)], params: Value) -> Client {
    let mut client = Client::spawn();
    client.write("deice.toml", MODERN);
    files.iter().for_each(|(name, text)| client.write(name, text));
    client.initialize(params);
    client
}

/// Like Neovim, it watches no files.
fn start(files: &[(&str, &str)]) -> Client {
    start_with(files, json!({"capabilities": {}}))
}

#[test]
fn every_file_is_checked_with_progress_and_a_headers_finding_is_shown_once() {
    let files = [
        ("a.cu", INCLUDER),
        ("b.cu", INCLUDER),
        ("lane.h", ASM),
        ("alone.cuh", ASM),
        ("plain.h", ASM),
    ];
    let mut client = start_with(&files, json!({"capabilities": rich_capabilities()}));
    client.take(|it| it["params"]["value"]["kind"] == "end");
    let steps = client.all("$/progress");
    assert_eq!(steps[0]["value"]["title"], "Checking CUDA files");
    assert_eq!(steps[1]["value"]["message"], "1/3");
    let mut published = client.all(DIAGNOSTICS);
    published.sort_by_key(|it| it["uri"].to_string());
    assert_eq!(
        Vec::from_iter(published.iter().map(|it| string(&it["uri"]))),
        ["alone.cuh", "lane.h"].map(|it| client.uri(it))
    );
    assert!(
        client
            .units
            .slice(ASM, &only(&published[1]["diagnostics"], ASM_RULE)["range"])
            .starts_with("asm(")
    );
}

#[test]
fn the_setting_turns_it_off_and_on() {
    let options = json!({"capabilities": {}, "initializationOptions": {"check_project": false}});
    let mut client = start_with(&[("k.cu", ASM)], options);
    client.open("open.cu", ASM);
    assert_eq!(client.all(DIAGNOSTICS).len(), 1);
    for (is_on, count) in [(true, 1), (false, 0), (true, 1)] {
        client.configure(json!({"check_project": is_on}));
        client.until_count(&client.uri("k.cu"), ASM_RULE, count);
    }
}

#[test]
fn only_what_a_change_bears_on_is_checked_again() {
    let mut client = start(&[
        ("a.cu", INCLUDER),
        ("b.cu", INCLUDER),
        ("c.cu", ""),
        ("d.cu", ""),
        ("lane.h", ""),
    ]);
    assert_eq!(client.next_pass(), 4);
    let (uri, _) = client.open("c.cu", "");
    client.replace_text(&uri, 2, ASM);
    client.configure(json!({"unrelated": 1}));
    client.write("c.cu", ASM);
    client.save(&uri);
    assert_eq!(client.next_pass(), 1);
    client.write("lane.h", ASM);
    assert_eq!(client.next_pass(), 2);
    client.write("new.cu", "");
    client.save(&uri);
    assert_eq!(client.next_pass(), 1);
}

#[test]
fn files_that_come_and_go_are_followed() {
    let mut client = start(&[("k.cu", "#include <lib/lane.h>\n")]);
    let (open, _) = client.open("open.cu", INCLUDER);
    client.next_pass();
    client.write("lib/lane.h", ASM);
    client.until_count(&client.uri("lib/lane.h"), ASM_RULE, 1);
    client.until_count(&open, ASM_RULE, 1);
    std::fs::remove_file(client.root().join("k.cu")).unwrap();
    client.until_count(&client.uri("lib/lane.h"), ASM_RULE, 0);
}

#[test]
fn an_ignored_header_and_the_settings_are_followed() {
    let source = format!("#include \"build/config.h\"\n#ifdef LOOPS\n{GOTOS}#endif\n");
    let files = [
        (".gitignore", "build\n"),
        ("build/config.h", ""),
        ("k.cu", &source),
        ("deice.toml", DEBUG_6_0),
    ];
    let mut client = start(&files);
    client.next_pass();
    client.write("build/config.h", "#define LOOPS\n");
    client.until_count(&client.uri("k.cu"), GOTO_RULE, 1);
    client.write("deice.toml", MODERN);
    client.until_count(&client.uri("k.cu"), GOTO_RULE, 0);
}

#[test]
fn excludes_and_the_baseline_are_followed() {
    let settings = format!("{MODERN}exclude = [\"vendor\"]\n");
    let mut client =
        start(&[("k.cu", ASM), ("open.cu", ASM), ("vendor/k.cu", ASM), ("deice.toml", &settings)]);
    assert_eq!(client.next_pass(), 2);
    let uris = [client.uri("k.cu"), client.open("open.cu", ASM).0];
    let mut check = std::process::Command::new(env!("CARGO_BIN_EXE_deice"));
    check.args(["check", "--write-baseline"]).current_dir(client.root()).output().unwrap();
    uris.iter().for_each(|uri| drop(client.until_count(uri, ASM_RULE, 0)));
    std::fs::remove_file(client.root().join("deice-baseline.json")).unwrap();
    uris.iter().for_each(|uri| drop(client.until_count(uri, ASM_RULE, 1)));
}

#[test]
fn an_open_files_text_wins_until_it_is_closed() {
    let mut client = start(&[("k.cu", ASM)]);
    let on_disk = client.until_count(&client.uri("k.cu"), ASM_RULE, 1);
    let (uri, diagnostics) = client.open("k.cu", "");
    assert_eq!(diagnostics, json!([]));
    client.close(&uri);
    assert_eq!(client.next(DIAGNOSTICS), json!({"uri": uri, "diagnostics": on_disk}));
}

#[test]
fn an_opened_header_keeps_the_finding_that_only_an_unopened_source_gives() {
    let header = format!("#ifndef PORTABLE\n{ASM}#endif\n");
    let portable = format!("#define PORTABLE\n{INCLUDER}");
    let mut client = start(&[("a.cu", &portable), ("b.cu", INCLUDER), ("lane.h", &header)]);
    client.next_pass();
    let uri = client.uri("lane.h");
    let diagnostics = client.open_as(&uri, "cpp", &header);
    let actions = client.actions(&uri, only(&diagnostics, ASM_RULE));
    let fixed = client.applied(titled(&actions, "Number"), &uri, &header);
    assert!(with_code(&client.replace_text(&uri, 2, &fixed), ASM_RULE).is_empty());
}

#[test]
fn a_clean_header_is_checked_as_it_is_typed_with_its_unopened_includer() {
    let mut client = start(&[("k.cu", &format!("#define FAST\n{INCLUDER}")), ("lane.h", "")]);
    client.next_pass();
    let uri = client.uri("lane.h");
    client.open_as(&uri, "cpp", "");
    only(&client.replace_text(&uri, 2, &format!("#ifdef FAST\n{ASM}#endif\n")), ASM_RULE);
}

#[test]
fn a_header_is_checked_alone_once_its_last_includer_lets_go() {
    let header = format!("#ifndef PORTABLE\n{ASM}#endif\n");
    let mut client =
        start(&[("k.cu", "#define PORTABLE\n#include \"lane.cuh\"\n"), ("lane.cuh", &header)]);
    assert_eq!(client.next_pass(), 1);
    client.write("k.cu", "");
    client.until_count(&client.uri("lane.cuh"), ASM_RULE, 1);
}

#[test]
fn each_workspace_folder_is_checked_with_its_own_settings() {
    let mut client = Client::spawn();
    for (name, text) in [
        ("new/deice.toml", MODERN),
        ("new/k.cu", ASM),
        ("old/deice.toml", DEBUG_6_0),
        ("old/k.cu", GOTOS),
    ] {
        client.write(name, text);
    }
    let [new, old] = ["new", "old"].map(|name| json!([{"uri": client.uri(name), "name": name}]));
    client.initialize(json!({"capabilities": {}, "workspaceFolders": new}));
    client.until_count(&client.uri("new/k.cu"), ASM_RULE, 1);
    // A folder that is added before the pass ends would join it.
    assert_eq!(client.next_pass(), 1);
    client.notify(
        "workspace/didChangeWorkspaceFolders",
        json!({"event": {"added": old, "removed": []}}),
    );
    client.until_count(&client.uri("old/k.cu"), GOTO_RULE, 1);
    assert_eq!(client.next_pass(), 1);
    client.notify(
        "workspace/didChangeWorkspaceFolders",
        json!({"event": {"added": [], "removed": new}}),
    );
    client.until_count(&client.uri("new/k.cu"), ASM_RULE, 0);
}

#[cfg(unix)]
#[test]
fn the_home_folder_is_not_searched() {
    let mut client = Client::spawn();
    client.initialize(json!({"capabilities": {}, "rootUri": crate::client::uri_of(client.root().parent().unwrap())}));
    assert!(
        string(&client.next("window/logMessage")["message"])
            .contains("only its open files are checked")
    );
}

#[test]
fn a_header_that_a_build_writes_into_an_ignored_folder_is_noticed() {
    let named = "#include \"config.h\"\n";
    let ways = [
        (named, "-lineinfo", "build/"),
        ("", "-include=config.h", "build/"),
        ("", "-include=config.h", ""),
        ("#define H <config.h>\n#include H\n", "-lineinfo", "build/"),
    ];
    for (source, flag, ignored) in ways {
        let settings = format!("cuda = \"12.8\"\nflags = [\"-Ibuild\", \"{flag}\"]\n");
        let mut client =
            start(&[("deice.toml", &settings), (".gitignore", ignored), ("k.cu", source)]);
        client.next_pass();
        // Only a source can bring a `.h` file to be checked.
        client.write("build/config.h", ASM);
        client.until_count(&client.uri("build/config.h"), ASM_RULE, 1);
    }
}

#[test]
#[cfg(unix)]
fn a_folder_that_is_linked_elsewhere_is_followed_by_open_and_closed_files() {
    let source = "#include \"deps/current/lane.h\"\n";
    let mut client =
        start(&[(".gitignore", "deps/\n"), ("deps/v1/lane.h", ASM), ("deps/v2/lane.h", "")]);
    let link = |client: &Client, version: &str| {
        let draft = client.root().join("deps/draft");
        std::os::unix::fs::symlink(version, &draft).unwrap();
        std::fs::rename(draft, client.root().join("deps/current")).unwrap();
    };
    link(&client, "v1");
    client.write("k.cu", source);
    client.until_count(&client.uri("deps/v1/lane.h"), ASM_RULE, 1);
    let (open, diagnostics) = client.open("open.cu", source);
    only(&diagnostics, ASM_RULE);
    link(&client, "v2");
    client.until_count(&client.uri("deps/v1/lane.h"), ASM_RULE, 0);
    client.until_count(&open, ASM_RULE, 0);
}

#[test]
fn an_edited_gitignore_is_followed() {
    let mut client = start(&[("old/k.cu", ASM)]);
    for (ignored, count) in [("", 1), ("old/\n", 0), ("", 1)] {
        client.write(".gitignore", ignored);
        client.until_count(&client.uri("old/k.cu"), ASM_RULE, count);
    }
}

#[test]
fn each_of_many_open_headers_shows_its_own_finding() {
    let mut client = start(&[]);
    let text = |number: usize| ASM.replace(" lane", &format!(" lane{number}_"));
    (0..100).for_each(|number| client.write(&format!("h{number}.cuh"), text(number)));
    client.write(
        "k.cu",
        (0..50).map(|number| format!("#include \"h{number}.cuh\"\n")).collect::<String>(),
    );
    for number in 0..100 {
        only(&client.open(&format!("h{number}.cuh"), &text(number)).1, ASM_RULE);
    }
}

#[test]
#[cfg(unix)]
fn a_link_to_a_file_is_followed_when_its_target_comes_or_changes() {
    let mut client =
        start(&[(".gitignore", "build/\n"), ("build/include/.keep", ""), ("build/clean.cu", "")]);
    let link = |client: &Client, target: &str, name: &str| {
        let draft = client.root().join("build/draft");
        std::os::unix::fs::symlink(target, &draft).unwrap();
        std::fs::rename(draft, client.root().join(name)).unwrap();
    };
    link(&client, "../lane.h", "build/include/lane.h");
    client.write("build/first.cu", "#include \"include/lane.h\"\n");
    link(&client, "build/first.cu", "k.cu");
    client.until_count(&client.uri("build/first.cu"), "gap", 1);
    client.write("build/lane.h", ASM);
    client.until_count(&client.uri("build/lane.h"), ASM_RULE, 1);
    link(&client, "build/clean.cu", "k.cu");
    client.until_count(&client.uri("build/lane.h"), ASM_RULE, 0);
}
