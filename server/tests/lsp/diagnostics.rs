//! What a document shows.

use serde_json::{Value, json};
use tower_lsp_server::ls_types::Uri;

use crate::client::{Client, DIAGNOSTICS};
use crate::samples::{ASM, ASM_RULE, DEBUG_6_0, GOTO_RULE, GOTOS, MODERN};
use crate::text::{list, only, string, titled, with_code};

#[test]
fn a_finding_has_its_rule_its_place_and_related_places() {
    let mut client = Client::start(DEBUG_6_0);
    let (uri, diagnostics) = client.open("k.cu", GOTOS);
    let finding = only(&diagnostics, GOTO_RULE);
    assert_eq!((&finding["source"], &finding["severity"]), (&json!("deice"), &json!(2)));
    assert!(client.units.slice(GOTOS, &finding["range"]).starts_with("goto again"));
    assert!(string(&finding["message"]).contains("CUDA 6.0"));
    let places: Vec<&Value> =
        list(&finding["relatedInformation"]).iter().map(|it| &it["location"]).collect();
    for line in [5, 6] {
        assert!(
            places.iter().any(|it| it["uri"] == uri && it["range"]["start"]["line"] == line),
            "{places:?}"
        );
    }
}

#[test]
fn the_hover_and_the_link_give_the_rules_page() {
    let mut client = Client::start(MODERN);
    let (uri, diagnostics) = client.open("k.cu", ASM);
    let finding = only(&diagnostics, ASM_RULE);
    let mut hover = |at: &Value| {
        client.request("textDocument/hover", json!({"textDocument": {"uri": uri}, "position": at}))
    };
    assert_eq!(hover(&json!({"line": 0, "character": 3})), Value::Null);
    let contents = hover(&finding["range"]["start"])["contents"].take();
    assert_eq!(contents["kind"], "markdown");
    assert!(string(&contents["value"]).starts_with("# asm-named-operand\n"));
    let link: Uri = string(&finding["codeDescription"]["href"]).parse().unwrap();
    assert_eq!(std::fs::read_to_string(link.to_file_path().unwrap()).unwrap(), contents["value"]);
}

#[test]
fn closing_clears_and_reopening_restores() {
    let mut client = Client::start(MODERN);
    let (uri, diagnostics) = client.open("k.cu", ASM);
    only(&diagnostics, ASM_RULE);
    client.close(&uri);
    assert_eq!(client.next(DIAGNOSTICS), json!({"uri": uri, "diagnostics": []}));
    assert_eq!(client.open("k.cu", ASM).1, diagnostics);
}

#[test]
fn documents_without_a_file_use_the_first_folders_settings() {
    let mut client = Client::start(MODERN);
    for uri in ["untitled:Untitled-1", "file://", "vsls:/shared/k.cu?ref=1"] {
        let diagnostics = client.open_as(uri, "cuda-cpp", ASM);
        assert_eq!(only(&diagnostics, ASM_RULE)["severity"], 2, "{uri}");
        let actions = client.actions(uri, only(&diagnostics, ASM_RULE));
        assert!(client.applied(titled(&actions, "Number"), uri, ASM).contains("%0"));
    }
}

#[test]
fn a_gap_is_a_hint() {
    let mut client = Client::start(MODERN);
    let (_, diagnostics) = client.open("k.cu", "int x;\n#include \"absent.cuh\"\n");
    let gap = only(&diagnostics, "gap");
    assert_eq!((&gap["severity"], &gap["range"]["start"]["line"]), (&json!(4), &json!(1)));
    assert!(string(&gap["message"]).contains("absent.cuh"));
}

#[test]
fn an_unknown_release_goes_to_the_status_and_once_to_the_log() {
    let mut client = Client::start("");
    client.open("first.cu", ASM);
    let (uri, diagnostics) = client.open("second.cu", ASM);
    assert_eq!(only(&diagnostics, ASM_RULE)["severity"], 3);
    assert!(with_code(&diagnostics, "gap").is_empty());
    let status = client.until("deice/status", &uri, |_| true);
    assert_eq!((&status["checked"], &status["cuda"]), (&json!(true), &Value::Null));
    let [logged] = &client.all("window/logMessage")[..] else { panic!("expected one log message") };
    assert!(string(&logged["message"]).contains("release is unknown"));
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    let mut client = Client::start(MODERN);
    let nested = format!(
        "__global__ void deep(int* d) {{ d[0] = {}1{}; }}\n",
        "(".repeat(450),
        ")".repeat(450)
    );
    only(&client.open("k.cu", &format!("{nested}{ASM}")).1, ASM_RULE);
}
