//! Edits and positions.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::json;

use crate::client::{Client, DIAGNOSTICS};
use crate::samples::{ASM, ASM_RULE, MODERN};
use crate::text::{cursor_stops, only, titled, with_code};

fn start_with_encoding(encoding: &str) -> Client {
    let mut client = Client::spawn();
    client.write("deice.toml", MODERN);
    let offered = client.initialize(
        json!({"capabilities": {"general": {"positionEncodings": [encoding, "utf-16"]}}}),
    );
    assert_eq!(offered["positionEncoding"], encoding);
    client
}

#[test]
fn columns_after_an_emoji_are_right_in_both_encodings() {
    for (encoding, column) in [("utf-8", 10), ("utf-16", 7)] {
        let mut client = start_with_encoding(encoding);
        let text = ASM.replace("  asm", "/*😀é*/asm");
        let (uri, diagnostics) = client.open("k.cu", &text);
        let finding = only(&diagnostics, ASM_RULE);
        assert_eq!(finding["range"]["start"], json!({"line": 2, "character": column}));
        let actions = client.actions(&uri, finding);
        let fix = titled(&actions, "Number");
        assert!(client.applied(fix, &uri, &text).contains(r#"/*😀é*/asm("mov.u32 %0, %%laneid;""#));
    }
}

#[test]
fn fixes_keep_crlf() {
    let mut client = Client::start(MODERN);
    let text = ASM.replace('\n', "\r\n");
    let (uri, diagnostics) = client.open("k.cu", &text);
    let actions = client.actions(&uri, only(&diagnostics, ASM_RULE));
    let ignored = client.applied(titled(&actions, "Ignore"), &uri, &text);
    assert_eq!(ignored, text.replace("  asm", "  // deice: ignore[asm-named-operand]\r\n  asm"));
    let fixed = client.applied(titled(&actions, "Number"), &uri, &text);
    assert_eq!(client.applied(titled(&actions, "Make all"), &uri, &text), fixed);
}

#[test]
fn ranges_past_the_end_are_clamped() {
    let mut client = Client::start(MODERN);
    let (uri, _) = client.open("k.cu", "// nothing\n");
    let range = json!({"start": {"line": 7, "character": 7}, "end": {"line": u32::MAX, "character": u32::MAX}});
    client.change(&uri, 2, json!([{"range": range, "text": ASM}]));
    assert_eq!(only(&client.diagnostics(&uri, 2), ASM_RULE)["range"]["start"]["line"], 3);
}

#[test]
fn in_a_burst_of_edits_each_result_belongs_to_its_version() {
    let mut client = Client::start(MODERN);
    let (uri, _) = client.open("k.cu", ASM);
    let start = client.units.range("", 0..0);
    (2..=500)
        .for_each(|version| client.change(&uri, version, json!([{"range": start, "text": "\n"}])));
    client.diagnostics(&uri, 500);
    let published = client.all(DIAGNOSTICS);
    assert!(published.is_sorted_by_key(|it| it["version"].as_i64()));
    for params in published {
        let line = &only(&params["diagnostics"], ASM_RULE)["range"]["start"]["line"];
        assert_eq!(*line, params["version"].as_i64().unwrap() + 1);
    }
}

#[test]
fn incremental_edits_give_the_diagnostics_of_a_fresh_open() {
    const PIECES: [&str; 10] =
        ["", " ", "\n", "\r\n", "\r", "/*😀é*/", "// 中\n", "}", "#if 0\n#endif\n", "x"];
    for (encoding, seed) in [("utf-8", 1), ("utf-16", 2)] {
        let mut rng = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
        let mut pick = |count: usize| rng.next_u32() as usize % count;
        let (mut edited, mut findings) = (start_with_encoding(encoding), 0);
        let mut text: String =
            (0..8).map(|copy| ASM.replace(" lane", &format!(" /*😀*/lane{copy}_"))).collect();
        let (uri, _) = edited.open("k.cu", &text);
        for version in 2..30 {
            let mut changes = Vec::new();
            for _ in 0..=pick(3) {
                let stops = cursor_stops(&text);
                let first = pick(stops.len());
                let range = stops[first]..stops[(first + pick(3)).min(stops.len() - 1)];
                let piece = PIECES[pick(PIECES.len())];
                changes.push(
                    json!({"range": edited.units.range(&text, range.clone()), "text": piece}),
                );
                text.replace_range(range, piece);
            }
            edited.change(&uri, version, changes.into());
            let [after_edits, fresh] = [
                edited.diagnostics(&uri, version),
                start_with_encoding(encoding).open("k.cu", &text).1,
            ]
            .map(|mut all| {
                // Each server has its own cache folder.
                all.as_array_mut()
                    .unwrap()
                    .iter_mut()
                    .for_each(|it| drop(it["codeDescription"].take()));
                all
            });
            assert_eq!(after_edits, fresh, "{encoding}, version {version}: {text:?}");
            findings += with_code(&fresh, ASM_RULE).len();
        }
        assert!(findings > 20, "the edits left too little to compare");
    }
}
