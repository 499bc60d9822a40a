//! Build logs as diagnostics.

use serde_json::json;

use crate::client::Client;
use crate::samples::{DEBUG_6_0, GOTO_RULE, GOTOS, MODERN};
use crate::text::{list, only, string, titled, with_code};

const CODE: &str = "build-log";
const SHARED_LIMIT: &str = include_str!("../logs/limit-shared.log");
const CRASH: &str = include_str!("../logs/make-ptxas-segv.log");
const STENCIL: &str = "// Heat.\n__global__ void diffuse(float* out, const float* in, int n) {\n  out[n] = in[n];\n}\n";

fn load(client: &mut Client, log: &str) -> String {
    client.write("build é.log", log);
    let reply = client.command("deice.loadLog", &[&client.uri("build é.log")]);
    assert_eq!(reply.get("result"), Some(&json!(null)), "{reply}");
    client.next_message()
}

#[test]
fn a_failure_is_an_error_at_its_kernel_that_follows_edits_until_it_is_cleared() {
    let mut client = Client::start(MODERN);
    client.write("src/stencil.cu", STENCIL);
    assert!(load(&mut client, SHARED_LIMIT).contains("ptxas met a limit in `diffuse("));
    let uri = client.uri("src/stencil.cu");
    let diagnostics = client.until_count(&uri, CODE, 1);
    let error = only(&diagnostics, CODE);
    assert_eq!(
        (&error["severity"], client.units.slice(STENCIL, &error["range"])),
        (&json!(1), "diffuse")
    );
    let in_log = &error["relatedInformation"][0]["location"];
    assert_eq!(
        (string(&in_log["uri"]), &in_log["range"]["start"]["line"]),
        (&*client.uri("build é.log"), &json!(3))
    );

    let moved = format!("\n\n{STENCIL}").replace('\n', "\r\n");
    assert_eq!(
        client.units.slice(&moved, &only(&client.open("src/stencil.cu", &moved).1, CODE)["range"]),
        "diffuse"
    );
    assert!(
        with_code(&client.replace_text(&uri, 2, &STENCIL.replace("int n", "long n")), CODE)
            .is_empty()
    );
    only(&client.replace_text(&uri, 3, STENCIL), CODE);
    client.command("deice.clear", &[]);
    client.until_count(&uri, CODE, 0);
}

#[test]
fn without_its_source_a_failure_is_shown_on_the_log_and_the_next_log_replaces_it() {
    let mut client = Client::start(MODERN);
    load(&mut client, CRASH);
    let log = client.uri("build é.log");
    let diagnostics = client.until_count(&log, CODE, 1);
    assert_eq!(diagnostics[0]["range"]["start"]["line"], 4);
    assert!(string(&diagnostics[0]["message"]).contains("-Xptxas -O2"), "{diagnostics}");
    let message = load(&mut client, include_str!("../logs/none-error-then-interrupt.log"));
    assert!(message.contains("shows no failure of nvcc, but "), "{message}");
    client.until_count(&log, CODE, 0);
}

#[test]
fn a_log_from_another_release_brings_its_rules_fix_and_each_fix_is_listed_once() {
    let log = "/usr/local/cuda-6.0/bin/nvcc -dc -G -arch=sm_35 k.cu\n\
               nvcc error   : 'ptxas' died due to signal 11 (Invalid memory reference)\n";
    for (settings, predictions) in [(MODERN, 0), (DEBUG_6_0, 1)] {
        let mut client = Client::start(settings);
        client.write("k.cu", GOTOS);
        load(&mut client, log);
        let (uri, diagnostics) = client.open("k.cu", GOTOS);
        assert_eq!(with_code(&diagnostics, GOTO_RULE).len(), predictions);
        let error = only(&diagnostics, CODE);
        assert!(
            string(&error["codeDescription"]["href"]).ends_with("shared-goto-label.md"),
            "{error}"
        );
        assert!(!string(&error["message"]).contains("`deice "), "{error}");
        let actions = client.actions(&uri, error);
        assert_eq!(
            list(&actions).iter().filter(|it| string(&it["title"]).starts_with("Split")).count(),
            1
        );
        let fixed = client.applied(titled(&actions, "Split"), &uri, GOTOS);
        assert!(with_code(&client.replace_text(&uri, 2, &fixed), CODE).is_empty());
    }
}

#[test]
fn what_is_no_log_is_refused_with_the_reason() {
    let mut client = Client::start(MODERN);
    let cases = [
        (client.uri("absent.log"), "cannot be read"),
        (client.uri(""), "is not a file"),
        ("untitled:1".into(), "save"),
    ];
    for (uri, reason) in cases {
        let reply = client.command("deice.loadLog", &[&uri]);
        assert!(string(&reply["error"]["message"]).contains(reason), "{reply}");
    }
}

#[test]
fn a_recorded_failure_shows_unasked_until_the_file_compiles() {
    let mut client = Client::start(MODERN);
    client.write("stencil.cu", STENCIL);
    let (uri, _) = client.open("stencil.cu", STENCIL);
    let folder = client.root();
    let entry = |outcome: &str| {
        let entry = json!({
            "version": 1, "id": "a", "outcome": outcome, "sources": [folder.join("stencil.cu")],
            "folder": folder, "started": u32::MAX as u64 * 1000, "failed_stage": "ptxas",
            "messages": ["Segmentation fault"],
        });
        format!("{entry}\n")
    };
    client.write(".deice/build.jsonl", entry("crash"));
    assert!(
        string(&only(&client.until_count(&uri, "build", 1), "build")["message"])
            .contains("ptxas crashed")
    );
    client.write(".deice/build.jsonl", &(entry("crash") + &entry("ok")));
    client.until_count(&uri, "build", 0);
}
