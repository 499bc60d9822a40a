//! Seeded random changes to the files of tests/variants. All are checked in one run, which is far quicker than one each.

use std::collections::BTreeMap;
use std::fs;

use encoding_rs::{GBK, SHIFT_JIS, WINDOWS_1252};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::Value;

use crate::project::Project;
use crate::variants::Variant;

/// A comment's text, and how a file that holds it is saved. Two end in a byte that alone is a backslash.
type Saving = (&'static str, fn(&str) -> Vec<u8>);

const SAVINGS: [Saving; 7] = [
    ("caf\u{E9} 😀", |text| text.into()),
    ("caf\u{E9}", |text| format!("\u{FEFF}{text}").into()),
    ("😀", |text| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
    ("表", |text| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect()),
    ("caf\u{E9}", |text| WINDOWS_1252.encode(text).0.into()),
    ("高速化が可能", |text| SHIFT_JIS.encode(text).0.into()),
    ("计算運", |text| GBK.encode(text).0.into()),
];

/// Without the setting, those two would continue their lines, as they do for gcc.
const NAMED_ENCODINGS: [(&str, &str); 2] = [("高速化が可能", "shift_jis"), ("计算運", "gbk")];

#[derive(Clone, Debug)]
struct Layout {
    saving: Saving,
    newline: &'static str,
    indent: &'static str,
    has_final_newline: bool,
    continued_line: Index,
}

fn layouts() -> impl Strategy<Value = Layout> {
    (
        select(&SAVINGS[..]),
        select(&["\n", "\r\n"][..]),
        select(&["  ", "\t"][..]),
        any::<bool>(),
        any::<Index>(),
    )
        .prop_map(|(saving, newline, indent, has_final_newline, continued_line)| Layout {
            saving,
            newline,
            indent,
            has_final_newline,
            continued_line,
        })
}

impl Layout {
    fn apply(&self, text: &str) -> Vec<u8> {
        let ((comment, save), mut lines) = (self.saving, Vec::new());
        let continued = self.continued_line.index(text.lines().count());
        for (index, line) in text.lines().enumerate() {
            let code = line.trim_start();
            let code = if index == continued && !code.starts_with(['/', '"']) {
                code.replacen(' ', " \\\n", 1)
            } else {
                code.into()
            };
            let comment = if code.ends_with([';', '{', '}']) {
                format!(" // {comment}")
            } else {
                String::new()
            };
            lines.push(
                self.indent.repeat((line.len() - line.trim_start().len()) / 2) + &code + &comment,
            );
        }
        save(
            &(lines.join("\n") + if self.has_final_newline { "\n" } else { "" })
                .replace('\n', self.newline),
        )
    }
}

fn sample<S: Strategy>(strategy: S, runner: &mut TestRunner) -> S::Value {
    strategy.new_tree(runner).unwrap().current()
}

fn path_of(variant: &Variant) -> String {
    format!("{} [\u{E9}] {}/k.cu", variant.rule, variant.name)
}

/// Each variant with a folder and settings of its own.
fn project_of(variants: &[Variant], mut contents: impl FnMut(&Variant) -> Vec<u8>) -> Project {
    let project = Project::empty();
    for variant in variants {
        let settings =
            format!("cuda = '{}'\nflags = '{}'\n", variant.header("cuda"), variant.header("flags"));
        project.write(&path_of(variant).replace("k.cu", "deice.toml"), &settings);
        fs::write(project.path(&path_of(variant)), contents(variant)).unwrap();
    }
    project
}

/// For each file, the rule or the reason of each finding and gap.
fn by_file(report: &Value) -> BTreeMap<String, Vec<&str>> {
    let mut files: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for entry in ["findings", "gaps"].into_iter().flat_map(|key| report[key].as_array().unwrap()) {
        let what = entry["rule"].as_str().or(entry["reason"].as_str()).unwrap();
        files.entry(entry["file"].as_str().unwrap().replace('\\', "/")).or_default().push(what);
    }
    files
}

#[track_caller]
fn expect_alike(actual: &Value, expected: &Value) {
    let (actual, expected) = (by_file(actual), by_file(expected));
    for file in actual.keys().chain(expected.keys()) {
        assert_eq!(actual.get(file), expected.get(file), "{file}");
    }
}

#[test]
fn however_a_file_is_saved_it_gets_the_same_findings_and_its_fixes_reparse_and_settle() {
    let variants: Vec<Variant> =
        Variant::all().into_iter().filter(|it| it.text.is_ascii()).collect();
    let mut runner = TestRunner::deterministic();
    let chosen: BTreeMap<String, Layout> =
        variants.iter().map(|it| (path_of(it), sample(layouts(), &mut runner))).collect();
    let plain = project_of(&variants, |it| it.text.clone().into());
    let laid_out = project_of(&variants, |it| chosen[&path_of(it)].apply(&it.text));
    for (path, layout) in &chosen {
        if let Some((_, encoding)) =
            NAMED_ENCODINGS.iter().find(|(comment, _)| *comment == layout.saving.0)
        {
            let settings = path.replace("k.cu", "deice.toml");
            laid_out
                .write(&settings, &format!("{}encoding = '{encoding}'", laid_out.read(&settings)));
        }
    }
    expect_alike(&laid_out.check(""), &plain.check(""));

    let [expected, fixed, again] =
        [&plain, &laid_out, &laid_out].map(|it| it.check("--fix --unsafe-fixes"));
    assert!(fixed["fixed"].as_u64() > Some(50));
    expect_alike(&fixed, &expected);
    expect_alike(&again, &fixed);
    assert_eq!((&again["fixed"], &again["gaps"]), (&0.into(), &Value::Array(Vec::new())));
    // A fix that does not reparse is undone, and so is still on offer.
    for left in again["findings"].as_array().unwrap().iter().filter(|it| it["severity"] != "info") {
        assert!(
            left["fixes"].as_array().unwrap().iter().all(|fix| fix["kind"] != "source"),
            "{left:#}"
        );
    }
    for (path, Layout { saving: (comment, save), newline, .. }) in &chosen {
        let bytes = fs::read(laid_out.path(path)).unwrap();
        let bom = save("");
        let count =
            |text: &str| memchr::memmem::find_iter(&bytes, &save(text)[bom.len()..]).count();
        assert!(bytes.starts_with(&bom) && count(comment) > 0, "{path} lost its encoding");
        assert_eq!(count("\n"), count(newline), "{path} has mixed line ends");
    }
}

#[test]
fn half_typed_code_never_fails_deice_and_its_fixes_add_no_gap_and_settle() {
    let mut runner = TestRunner::deterministic();
    let damage = (
        any::<Index>(),
        0..6_usize,
        select(&["", "{", "}", "(", ")", "<", "\"", ";", "/*", "\n#if 1\n"][..]),
    );
    let project = project_of(&Variant::all(), |variant| {
        let (place, length, typed) = sample(&damage, &mut runner);
        let mut characters: Vec<char> = variant.text.chars().collect();
        let start = place.index(characters.len() - length);
        characters.splice(start..start + length, typed.chars());
        String::from_iter(characters).into()
    });
    let [before, fixed, again] =
        ["", "--fix --unsafe-fixes", "--fix --unsafe-fixes"].map(|it| project.check(it));
    let gaps = |report: &Value| report["gaps"].as_array().unwrap().len();
    assert!(
        !before.to_string().contains("deice failed") && gaps(&before) > 20,
        "{:#}",
        before["gaps"]
    );
    assert!(fixed["fixed"].as_u64() > Some(20) && gaps(&fixed) <= gaps(&before));
    assert_eq!(again["fixed"], 0);
}
