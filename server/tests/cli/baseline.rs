//! Writing, obeying and pruning a baseline.

use crate::project::{GOTOS, NAMED_OPERAND, Project, Run};

const FILE: &str = "deice-baseline.json";
const ASM: &str = "asm(\"mov.b32 %[out], 1;\" : [out] \"=r\"(*v));";

fn adopted(files: &[(&str, &str)]) -> Project {
    let project = Project::with(files);
    project.write("deice.toml", "cuda = \"12.8\"\nflags = [\"-c\"]\n");
    project.run("check --write-baseline").expect(0, "in the baseline");
    project
}

#[test]
fn the_format_is_versioned_and_has_no_lines() {
    let entry = r#"{"file":"src/k.cu","rule":"asm-named-operand","function":"k","code":"asm(\"mov.b32%[out],1;\":[out]\"=r\"(*v))","count":1}"#;
    let project = adopted(&[("src/k.cu", NAMED_OPERAND)]);
    assert_eq!(
        project.read(FILE),
        format!("{{\n  \"version\": 1,\n  \"findings\": [\n    {entry}\n  ]\n}}\n")
    );
    assert_eq!(project.check("")["baselined"], 1);
    project.run("check --no-baseline").expect(1, "1 warning");
    Run::of(project.command("check k.cu").current_dir(project.path("src")))
        .expect(0, "1 finding in the baseline");
}

#[test]
fn moved_and_reformatted_code_stays_hidden_and_new_code_does_not() {
    let project = adopted(&[("k.cu", NAMED_OPERAND)]);
    let reformatted = ASM.replace(" : ", "\r\n\t\t: ");
    project.write(
        "k.cu",
        &format!("// new\r\n\r\n__global__ void k(int* v)\r\n{{\r\n\t{reformatted}\r\n}}\r\n"),
    );
    assert_eq!(project.outline(""), [""; 0]);
    project.write(
        "k.cu",
        &format!(
            "__global__ void j(int* v) {{ {ASM} }}\n__global__ void k(int* v) {{ {ASM}\n{ASM} }}\n"
        ),
    );
    assert_eq!(
        project.outline(""),
        ["k.cu:1 asm-named-operand warning", "k.cu:3 asm-named-operand warning"]
    );
}

#[test]
fn a_gap_is_never_hidden_and_a_hidden_finding_is_not_fixed() {
    let source = format!("#include \"absent.h\"\n{NAMED_OPERAND}");
    let project = adopted(&[("k.cu", &source)]);
    assert_eq!(project.outline("--fix"), ["k.cu:1 gap"]);
    assert_eq!(project.read("k.cu"), source);
}

#[test]
fn pruning_drops_what_is_fixed_or_gone_and_adds_nothing() {
    let project = adopted(&[
        ("fixed.cu", NAMED_OPERAND),
        ("gone.cu", NAMED_OPERAND),
        ("kept.cu", NAMED_OPERAND),
    ]);
    project.write(FILE, &project.read(FILE).replace('\n', "\r\n"));
    project.run("check fixed.cu --fix --no-baseline").expect(0, "made 1 fix");
    project.remove("gone.cu");
    project.write("new.cu", NAMED_OPERAND);
    project.run("check --prune-baseline").expect(1, "lists 1 finding: 0 added, 2 removed");
    assert!(project.read(FILE).contains("kept.cu") && project.read(FILE).ends_with("}\r\n"));
    assert_eq!(project.outline(""), ["new.cu:1 asm-named-operand warning"]);
}

#[test]
fn what_another_release_or_an_unchecked_file_needs_is_kept() {
    let header = format!("template <class T> __global__ void k(T* v) {{ {ASM} }}\n");
    let user = "#include \"k.cuh\"\nvoid f(int* v) { k<<<1, 1>>>(v); }\n";
    let project = adopted(&[
        ("old.cu", GOTOS),
        ("k.cuh", &header),
        ("user.cu", user),
        ("other.cu", "#include \"k.cuh\"\n"),
    ]);
    project
        .run("check --write-baseline --cuda 6.0 -- -G")
        .expect(0, "lists 2 findings: 1 added, 0 removed");
    for paths in ["", "other.cu"] {
        project
            .run(&format!("check --prune-baseline {paths}"))
            .expect(0, "lists 2 findings: 0 added, 0 removed");
    }
}

#[test]
fn a_baseline_may_have_any_name() {
    let project = Project::with(&[("src/k.cu", NAMED_OPERAND), ("ci/.keep", "")]);
    project
        .run("check --cuda 12.8 --baseline ci/known.json")
        .expect(2, "--write-baseline` makes one");
    project.run("check --cuda 12.8 --baseline ci/known.json --write-baseline").expect(0, "1 added");
    assert!(project.read("ci/known.json").contains("\"../src/k.cu\""));
    project.write("deice.toml", "baseline = \"ci/known.json\"");
    project.run("check --cuda 12.8").expect(0, "1 finding in the baseline");
}

#[test]
fn a_broken_or_newer_baseline_is_an_error_and_is_not_overwritten() {
    let broken = [
        ("{\n<<<<<<< HEAD\n", "deice-baseline.json:2: this is no baseline"),
        ("{\"version\": 2, \"findings\": 0}", "has version 2, not 1; update deice"),
    ];
    for (text, reason) in broken {
        let project = Project::with(&[("k.cu", NAMED_OPERAND), (FILE, text)]);
        project.run("check --cuda 12.8").expect(2, reason);
        project.run("check --cuda 12.8 --write-baseline").expect(2, reason);
        assert_eq!(project.read(FILE), text);
    }
    Project::with(&[("k.cu", "")])
        .run("check --cuda 12.8 --prune-baseline")
        .expect(2, "no baseline to prune");
}
