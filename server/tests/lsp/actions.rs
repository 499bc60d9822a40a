//! Code actions.

use serde_json::{Value, json};

use crate::client::{Client, frame, rich_capabilities};
use crate::samples::{
    ASM, ASM_RULE, DEBUG_6_0, GOTO_RULE, GOTOS, MODERN, POWF, WIDE_KERNEL, WIDE_PROTOTYPE,
};
use crate::text::{list, only, string, titled, with_code};

const WIDE_RULE: &str = "long-parameter-list";
const OLDEST: &str = "cuda = \"1.1\"\nflags = [\"-c\"]\n";

/// The kernel's document, and its finding.
fn open_wide_kernel(client: &mut Client, header: impl AsRef<[u8]>) -> (String, Value) {
    client.write("wide.cuh", header);
    let (uri, diagnostics) = client.open("wide.cu", WIDE_KERNEL);
    (uri, only(&diagnostics, WIDE_RULE).clone())
}

#[test]
fn the_safe_fix_is_preferred_and_it_and_the_suppression_each_end_the_finding() {
    let mut client = Client::start(DEBUG_6_0);
    let (uri, diagnostics) = client.open("k.cu", GOTOS);
    let finding = only(&diagnostics, GOTO_RULE);
    let actions = client.actions(&uri, finding);
    let preferred: Vec<_> = list(&actions)
        .iter()
        .filter(|it| it["isPreferred"] == true)
        .map(|it| &it["title"])
        .collect();
    assert_eq!(preferred, ["Split label `again`"]);
    for (title, version) in [("Split label", 2), ("Ignore shared-goto-label on this line", 3)] {
        let action = titled(&actions, title);
        assert_eq!(
            (&action["kind"], &action["diagnostics"]),
            (&json!("quickfix"), &json!([finding]))
        );
        let text = client.applied(action, &uri, GOTOS);
        assert!(
            with_code(&client.replace_text(&uri, version, &text), GOTO_RULE).is_empty(),
            "{text}"
        );
    }
}

#[test]
fn a_flag_fix_is_advice_with_the_exact_flag() {
    let mut client = Client::start(DEBUG_6_0);
    let (uri, diagnostics) = client.open("k.cu", GOTOS);
    let actions = client.actions(&uri, only(&diagnostics, GOTO_RULE));
    let advice = titled(&actions, "Build without `-G`");
    assert_eq!(advice["edit"], Value::Null);
    client.request("workspace/executeCommand", advice["command"].clone());
    let shown = client.next("window/showMessage");
    assert!(string(&shown["message"]).contains("remove `-G`. The cost: "), "{shown}");
}

#[test]
fn a_flag_fix_edits_the_build_file_as_the_editor_has_it_and_clears_once_that_is_saved() {
    let saved = "F = -dc -G -arch=sm_35\nall: k.o other.o\n%.o: %.cu\n\tnvcc $(F) -c $<\n";
    let mut client = Client::start("cuda = \"6.0\"");
    [("Makefile", saved), ("k.cu", GOTOS), ("other.cu", "")]
        .iter()
        .for_each(|(name, text)| client.write(name, text));
    let (makefile, unsaved) = (client.uri("Makefile"), format!("# A new first line.\n{saved}"));
    client.open_as(&makefile, "makefile", &unsaved);
    let (uri, diagnostics) = client.open("k.cu", GOTOS);
    let actions = client.actions(&uri, only(&diagnostics, GOTO_RULE));
    let fix = titled(
        &actions,
        "Build without `-G` (edits Makefile; device code can no longer be debugged)",
    );
    let edited = client.applied(fix, &makefile, &unsaved);
    assert_eq!(
        edited,
        unsaved
            + "\n# deice: works around shared-goto-label\nk.o: override F := $(filter-out -G,$(F))\n"
    );
    client.request("workspace/executeCommand", fix["command"].clone());
    assert!(client.next_message().contains("save Makefile"));
    client.write("Makefile", edited);
    client.save(&makefile);
    client.until_count(&uri, GOTO_RULE, 0);
}

#[test]
fn an_unsafe_fix_says_why_and_stays_out_of_fix_all() {
    let mut client = Client::start("cuda = \"4.2\"\nflags = [\"-arch=sm_13\"]");
    let (uri, diagnostics) = client.open("k.cu", POWF);
    let actions = client.actions(&uri, only(&diagnostics, "powf-in-logical-expression"));
    let hoist = titled(&actions, "Hoist `powf()` into a temporary (unsafe: ");
    assert_eq!(hoist["isPreferred"], Value::Null);
    assert_ne!(client.applied(hoist, &uri, POWF), POWF);
    assert!(list(&actions).iter().all(|action| action["kind"] == "quickfix"));
}

#[test]
fn edits_reach_other_files_and_carry_versions_where_the_client_takes_them() {
    let mut capabilities = rich_capabilities();
    capabilities["workspace"]["workspaceEdit"] = json!({"documentChanges": true});
    let mut client = Client::start_with(OLDEST, json!({"capabilities": capabilities}));
    let (uri, finding) = open_wide_kernel(&mut client, WIDE_PROTOTYPE);
    let actions = client.actions(&uri, &finding);
    let [source, header] = list(&titled(&actions, "Pack")["edit"]["documentChanges"]) else {
        panic!("{actions:#}")
    };
    assert_eq!(source["textDocument"], json!({"uri": uri, "version": 1}));
    assert_eq!(header["textDocument"], json!({"uri": client.uri("wide.cuh"), "version": null}));
    assert!(client.units.apply(WIDE_PROTOTYPE, &header["edits"]).contains("struct "));
}

#[test]
fn a_closed_file_is_edited_only_if_the_editor_will_read_it_as_the_server_does() {
    let mut client = Client::start(OLDEST);
    let (uri, finding) =
        open_wide_kernel(&mut client, [b"/* caf\xE9 */ ", WIDE_PROTOTYPE.as_bytes()].concat());
    let actions = client.actions(&uri, &finding);
    assert_eq!(titled(&actions, "Pack")["edit"], Value::Null);
    assert!(
        string(&titled(&actions, "Pack")["disabled"]["reason"]).contains("wide.cuh is not UTF-8")
    );

    let (header, text) = (client.uri("wide.cuh"), format!("/* café */ {WIDE_PROTOTYPE}"));
    let utf16: Vec<u8> =
        format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    client.write("wide.cuh", utf16);
    let actions = client.actions(&uri, &finding);
    let fixed = client.applied(titled(&actions, "Pack"), &header, &text);
    assert!(fixed.contains("/* café */ ") && !fixed.contains("int g, int h)"), "{fixed}");
}

#[test]
fn a_use_in_another_unsaved_buffer_withholds_a_fix_with_the_reason() {
    for (capabilities, shows_disabled) in [(rich_capabilities(), true), (json!({}), false)] {
        let mut client = Client::start_with(OLDEST, json!({"capabilities": capabilities}));
        let (uri, finding) = open_wide_kernel(&mut client, WIDE_PROTOTYPE);
        let other = client.uri("table.cpp");
        client.open_as(&other, "cpp", "");
        assert!(titled(&client.actions(&uri, &finding), "Pack")["edit"].is_object());
        client.replace_text(&other, 2, "void* entry = (void*)wide;\n");
        let actions = client.actions(&uri, &finding);
        if shows_disabled {
            assert!(
                string(&titled(&actions, "Pack")["disabled"]["reason"]).contains("table.cpp:1")
            );
        } else {
            assert!(!actions.to_string().contains("Pack the"), "{actions:#}");
        }
    }
}

#[test]
fn fix_all_makes_every_safe_fix_of_the_file_and_none_in_its_headers() {
    let mut client = Client::start(MODERN);
    client.write("lane.cuh", ASM);
    let copies = [" first", " second"].map(|name| ASM.replace(" lane", name)).concat();
    let text = format!("#include \"lane.cuh\"\n{copies}");
    let (uri, _) = client.open("k.cu", &text);
    let actions = client.actions_with(
        &uri,
        &client.units.range("", 0..0),
        json!({"only": ["source.fixAll"]}),
    );
    let [fix_all] = list(&actions) else { panic!("{actions:#}") };
    assert_eq!(fix_all["edit"]["changes"].as_object().unwrap().len(), 1);
    let fixed = client.applied(fix_all, &uri, &text);
    assert_eq!(fixed.matches("mov.u32 %0,").count(), 2, "{fixed}");
    assert_eq!(only(&client.replace_text(&uri, 2, &fixed), ASM_RULE)["range"]["start"]["line"], 0);
}

#[test]
fn only_the_requested_kinds_come_back() {
    let mut client = Client::start(MODERN);
    let (uri, diagnostics) = client.open("k.cu", ASM);
    let cases: [(Value, &[&str]); 7] = [
        (json!({}), &["quickfix", "source.fixAll.deice"]),
        (json!({"triggerKind": 2}), &["quickfix"]),
        (json!({"only": ["quickfix"]}), &["quickfix"]),
        (json!({"only": ["source"], "triggerKind": 2}), &["source.fixAll.deice"]),
        (json!({"only": ["source.fixAll.deice"]}), &["source.fixAll.deice"]),
        (json!({"only": ["source.fix"]}), &[]),
        (json!({"only": ["refactor"]}), &[]),
    ];
    for (context, expected) in cases {
        let actions =
            client.actions_with(&uri, &only(&diagnostics, ASM_RULE)["range"], context.clone());
        let mut kinds: Vec<&str> =
            list(&actions).iter().map(|action| string(&action["kind"])).collect();
        kinds.dedup();
        assert_eq!(kinds, expected, "{context}");
    }
}

#[test]
fn a_request_right_after_an_edit_is_answered_for_the_new_text() {
    let mut client = Client::start(MODERN);
    let ((uri, _), text) = (client.open("k.cu", ASM), format!("\n\n{ASM}"));
    client.change(&uri, 2, json!([{"text": text}]));
    let actions = client.actions_with(&uri, &client.units.range(&text, 0..text.len()), json!({}));
    assert!(
        client
            .applied(titled(&actions, "Number"), &uri, &text)
            .contains("\"mov.u32 %0, %%laneid;\"")
    );
}

/// The edit is in the same write as the request, whose answer takes hundreds of fixes to make.
#[test]
fn a_request_that_an_edit_overtakes_is_refused() {
    let mut client = Client::start(MODERN);
    let text: String =
        (0..300).map(|copy| ASM.replace(" lane", &format!(" lane{copy}_"))).collect();
    let (uri, _) = client.open("k.cu", &text);
    let range = client.units.range(&text, 0..text.len());
    let params =
        json!({"textDocument": {"uri": uri}, "range": range, "context": {"diagnostics": []}});
    let request = json!({"jsonrpc": "2.0", "id": "late", "method": "textDocument/codeAction", "params": params});
    let params =
        json!({"textDocument": {"uri": uri, "version": 2}, "contentChanges": [{"text": ""}]});
    let edit = json!({"jsonrpc": "2.0", "method": "textDocument/didChange", "params": params});
    client.send_bytes(&[request, edit].map(|it| frame(it.to_string().as_bytes())).concat());
    assert_eq!(client.reply_to("late")["error"]["code"], -32801);
}
