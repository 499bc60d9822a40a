//! `deice check`: files, settings, output and exit codes.

use serde_json::json;

use crate::project::{GOTOS, NAMED_OPERAND, Project, Run, repository, required_nvcc};

#[test]
fn json_has_the_documented_shape() {
    let report = Project::with(&[("src/k.cu", GOTOS)]).check("--cuda 6.0 -- -G");
    let shares = |line| json!({"file": format!("src{}k.cu", std::path::MAIN_SEPARATOR), "line": line, "message": "this goto shares the label"});
    let finding = &report["findings"][0];
    assert_eq!((&report["files"], &report["gaps"]), (&json!(1), &json!([])));
    assert_eq!(
        ["line", "column", "end_line", "end_column"].map(|key| finding[key].clone()),
        [2, 13, 2, 22]
    );
    assert_eq!(finding["related"], json!([shares(3), shares(4)]));
    assert_eq!(
        finding["fixes"][0],
        json!({"title": "Split label `end`", "kind": "source", "safe": true, "caveat": null})
    );
    assert_eq!(
        (&finding["fixes"][1]["kind"], &finding["fixes"][1]["remove"]),
        (&json!("flags"), &json!(["-G"]))
    );
}

#[test]
fn severity_and_exit_code_follow_what_is_known() {
    let project = Project::with(&[("k.cu", GOTOS)]);
    project.run("check --cuda 6.0 -- -G").expect(1, "warning[shared-goto-label]");
    project.run("check --cuda '>=5.0' -- -G").expect(1, "(CUDA 6.0;");
    project
        .run("check --cuda 6.0")
        .expect(0, "This hits CUDA 6.0, with `-G`. To settle it, record the real build");
    for clean in ["--cuda 6.5 -- -G", "--cuda 6.0 -- -c", "--cuda 12.4"] {
        project.run(&format!("check {clean}")).expect(0, "Checked 1 file: no findings.");
    }
}

#[test]
fn a_release_after_the_newest_measured_is_assumed_to_fail() {
    Project::with(&[("k.cu", NAMED_OPERAND)])
        .run("check --cuda 14.0")
        .expect(1, "assumed, since 13.5 still fails");
}

#[test]
fn with_no_toolkit_findings_are_infos_and_one_gap_says_why() {
    let project = Project::with(&[("a.cu", NAMED_OPERAND), ("b.cu", "")]);
    let run = Run::of(
        project.command("check").env("PATH", "").env_remove("CUDA_HOME").env_remove("CUDA_PATH"),
    );
    run.expect(0, "info[asm-named-operand]")
        .expect(0, "the CUDA release is unknown")
        .expect(0, "1 info, 1 gap.");
}

#[test]
#[ignore = "needs nvcc"]
fn the_release_comes_from_the_users_nvcc() {
    let (project, nvcc) = (Project::with(&[("k.cu", NAMED_OPERAND)]), required_nvcc());
    let bin = nvcc.parent().unwrap();
    Run::of(project.command("check").env("PATH", bin)).expect(1, "(CUDA 13.5.");
    Run::of(project.command("check").env("PATH", "").env("CUDA_HOME", bin.parent().unwrap()))
        .expect(1, "(CUDA 13.5.");
}

#[test]
fn the_nearest_settings_file_counts_and_the_command_line_overrides_it() {
    let project = Project::with(&[
        ("deice.toml", "cuda = \"12.4\"\n"),
        ("k.cu", GOTOS),
        (
            "old/deice.toml",
            "\u{FEFF}cuda = [\"6.0\", \"6.5\"]\r\nflags = [\"-G\", \"-arch sm_35\"]\r\n",
        ),
        ("old/src/k.cu", GOTOS),
    ]);
    assert_eq!(project.outline(""), ["old/src/k.cu:2 shared-goto-label warning"]);
    assert!(project.outline("--cuda 6.5").is_empty());
    assert!(project.outline("-- -c").is_empty());
}

#[test]
fn folders_are_walked_with_gitignore_and_headers_are_followed() {
    let project = Project::with(&[
        (".gitignore", "build/\n"),
        ("build/generated.cu", NAMED_OPERAND),
        ("include/lib/space.h", "#pragma once\n#define KERNEL __global__\n"),
        ("src/body.inl", &NAMED_OPERAND.replace("__global__", "KERNEL")),
        ("src/a.cu", "#include <lib/space.h>\n#include \"body.inl\"\n"),
        (
            "src/b.cu",
            "#include \"lib/space.h\"\n#include \"../src/body.inl\"\n#include \"absent.h\"\n#include \"cuda_runtime.h\"\n",
        ),
        ("src/alone.cuh", NAMED_OPERAND),
        ("src/unused.h", NAMED_OPERAND),
    ]);
    let expected = [
        "src/alone.cuh:1 asm-named-operand warning",
        "src/body.inl:1 asm-named-operand warning",
        "src/b.cu:3 gap",
    ];
    assert_eq!(project.outline("--cuda 12.8"), expected);
    assert_eq!(project.check("--cuda 12.8")["files"], 5);
    assert_eq!(project.outline("build/generated.cu --cuda 12.8").len(), 1);
}

#[test]
fn a_header_is_read_with_each_includers_macros() {
    let project = Project::with(&[
        ("table.cuh", "__constant__ char table[SIZE];\n"),
        ("a_small.cu", "#define SIZE 10\n#include \"table.cuh\"\n"),
        ("b_large.cu", "#define SIZE 70000\n#include \"table.cuh\"\n"),
    ]);
    assert_eq!(project.outline("--cuda 12.8"), ["table.cuh:1 constant-memory-overflow error"]);
    assert!(project.outline("a_small.cu --cuda 12.8").is_empty());
}

#[test]
fn include_flags_choose_between_headers_of_one_name() {
    let project = Project::with(&[
        ("gpu/space.h", "#define KERNEL __global__\n"),
        ("cpu/space.h", "#define KERNEL\n"),
        ("k.cu", &format!("#include <space.h>\n{}", NAMED_OPERAND.replace("__global__", "KERNEL"))),
    ]);
    assert_eq!(project.outline("--cuda 12.8 -- -Igpu").len(), 1);
    assert!(project.outline("--cuda 12.8 -- -I cpu").is_empty());
}

#[test]
fn text_shows_the_source_in_colour_on_request() {
    let project = Project::with(&[("k.cu", GOTOS)]);
    let plain = project.run("check --cuda 6.0 -- -G");
    plain.expect(1, "2 |   if (v[0]) goto end;").expect(1, "help: Build without `-G`");
    assert!(!plain.stdout.contains('\u{1b}'));
    project.run("check --color always --cuda 6.0 -- -G").expect(1, "\u{1b}[");
}

#[test]
fn rules_are_listed_and_explained() {
    let project = Project::empty();
    project.run("rules").expect(0, "shared-goto-label (ptxas, CUDA 6.0, reported)");
    project
        .run("explain asm-named-operand")
        .expect(0, "## Ways out")
        .expect(0, "CUDA 11.2 and later");
    project.run("explain asm-named-operands").expect(2, "did you mean `asm-named-operand`?");
}

#[test]
fn the_demo_has_findings_for_an_old_and_a_current_toolkit() {
    let run = Run::of(Project::empty().command("check").arg(repository().join("test-workspace")));
    run.expect(1, "(CUDA 6.0").expect(1, "(CUDA 12.8");
}
