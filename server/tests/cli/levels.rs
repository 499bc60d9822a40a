//! Levels and excludes in `deice.toml`.

use crate::project::{GOTOS, NAMED_OPERAND, Project};

fn with_settings(settings: &str) -> Project {
    Project::with(&[
        ("deice.toml", &format!("cuda = \"12.8\"\n{settings}\n")),
        ("src/k.cu", NAMED_OPERAND),
        ("old/k.cu", NAMED_OPERAND),
    ])
}

#[test]
fn a_level_decides_the_severity_the_exit_code_and_whether_a_fix_is_made() {
    with_settings("[rules]\nasm-named-operand = \"error\"").run("check").expect(1, "2 errors.");
    with_settings("rules.asm-named-operand.level = \"off\"").run("check").expect(0, "no findings");
    let project = with_settings("[rules]\nasm-named-operand = \"info\"");
    project.run("check --fix").expect(0, "made 0 fixes; 2 infos.");
    assert_eq!(project.read("src/k.cu"), NAMED_OPERAND);
}

#[test]
fn a_level_does_not_make_a_doubt_certain() {
    let project =
        Project::with(&[("deice.toml", "rules.shared-goto-label = \"error\""), ("k.cu", GOTOS)]);
    assert_eq!(project.outline("--cuda 6.0"), ["k.cu:2 shared-goto-label info"]);
    assert_eq!(project.outline("--cuda 6.0 -- -G"), ["k.cu:2 shared-goto-label error"]);
}

#[test]
fn excludes_are_written_as_in_gitignore() {
    for patterns in
        ["\"old\"", "[\"old/\"]", "[\"./old\"]", "[\"old/**\"]", "[\"*.cu\", \"!src/*\"]"]
    {
        for key in ["exclude", "rules.asm-named-operand.exclude"] {
            let project = with_settings(&format!("{key} = {patterns}"));
            assert_eq!(
                project.outline(""),
                ["src/k.cu:1 asm-named-operand warning"],
                "{key} = {patterns}"
            );
        }
    }
}

#[test]
fn an_excluded_file_is_left_alone_even_by_name_or_under_settings_of_its_own() {
    let project = with_settings("exclude = [\"old\"]");
    project.write("old/deice.toml", "no settings at all");
    project.run("check old/k.cu --fix").expect(0, "no findings. 1 file excluded.");
    assert_eq!(project.read("old/k.cu"), NAMED_OPERAND);
}

#[test]
fn an_excluded_header_is_read_but_not_reported() {
    let project = Project::with(&[
        ("deice.toml", "exclude = [\"vendor\"]"),
        ("vendor/lib.cuh", &format!("#include \"absent.h\"\n#define SIZE 70000\n{NAMED_OPERAND}")),
        ("k.cu", "#include \"vendor/lib.cuh\"\n__constant__ char table[SIZE];\n"),
    ]);
    assert_eq!(project.outline("--cuda 12.8 -- -c"), ["k.cu:2 constant-memory-overflow error"]);
}

#[test]
fn mistakes_have_a_line() {
    let mistakes = [
        ("rules.asm-named-operands = \"off\"", "no rule is named `asm-named-operands`"),
        ("rules.huge-unroll = \"warn\"", "`warn` is not a level"),
        ("rules.huge-unroll = false", "expected a level in quotes"),
        ("rules.huge-unroll = { levl = \"off\" }", "unknown field `levl`"),
        ("exclude = [\"{a\"]", "{a"),
        ("exclude = [\"../lib\"]", "leads out of the folder"),
    ];
    for (line, reason) in mistakes {
        with_settings(line).run("check").expect(2, "deice.toml:2:").expect(2, reason);
    }
}

#[test]
fn a_projects_rule_has_a_level_and_a_schema_entry_and_is_still_tested() {
    let project = Project::with_rule();
    project.write(
        "deice.toml",
        "rule_folders = [\"rules\"]\nexclude = [\"rules\"]\nrules.boom = \"off\"\n",
    );
    project.run("schema").expect(0, "A call of `boom`");
    project.run("rules test").expect(0, "1 rule tested: 0 mistakes");
}
