//! A project's own rules, and the mistakes that `rules test` finds without evidence.

use crate::project::{EXAMPLE, FIXED, MANIFEST, NEAR_MISS, Project, QUERY};

/// Makes one edit to a good rule, and expects a mistake at `place` that has `words`.
#[track_caller]
fn expect_mistake(file: &str, old: &str, new: &str, place: &str, words: &str) {
    let project = Project::with_rule();
    project.replace(file, old, new);
    let run = project.run("rules test");
    run.expect(1, "1 rule tested");
    let is_expected =
        |line: &str| line.starts_with(&format!("rules/boom/{place}: ")) && line.contains(words);
    assert!(run.output.lines().any(is_expected), "no `{words}` at {place}:\n{}", run.output);
}

#[test]
fn a_rule_of_deice_toml_works_like_a_built_in_one() {
    let project = Project::with_rule();
    project.run("rules test").expect(0, "1 rule tested: 0 mistakes");
    project
        .run("rules")
        .expect(0, "boom (cicc, CUDA 12.0 to 12.9)")
        .expect(0, "ten-auto-parameters");
    project.run("explain boom").expect(0, "It goes boom.").expect(0, "no compile is on record");
    project.run(&format!("check {EXAMPLE} --cuda 12.4")).expect(1, "`boom` crashes cicc");
    project.run(&format!("check {EXAMPLE} --cuda 13.0")).expect(0, "");
}

#[test]
fn a_broken_rule_stops_a_check() {
    let project = Project::with_rule();
    project.replace(MANIFEST, "stage", "stag");
    project
        .run(&format!("check {EXAMPLE} --cuda 12.4"))
        .expect(2, "rules/boom/rule.toml:4: unknown field `stag`");
}

#[test]
fn a_broken_rule_does_not_hide_the_mistakes_of_another() {
    let project = Project::with_rule();
    project.write("rules/another/page.md", "");
    project.remove(FIXED);
    project
        .run("rules test --bless")
        .expect(1, "rules/another/rule.toml:1: this file is missing")
        .expect(1, "wrote");
    project.run("rules test rules/boom").expect(0, "1 rule tested");
    project.run("rules test nowhere").expect(2, "cannot read the rule folder `nowhere`");
}

#[test]
fn mistakes_in_the_manifest() {
    expect_mistake(MANIFEST, "\"crash\"", "\"bang\"", "rule.toml:3", "unknown variant `bang`");
    expect_mistake(MANIFEST, "{@finding}", "{@call}", "rule.toml:2", "`@call` is no capture");
    expect_mistake(MANIFEST, "[\"boom\"]", "[]", "rule.toml:6", "list a word");
    expect_mistake(MANIFEST, "Segmentation", "(", "rule.toml:7", "regex");
    expect_mistake(MANIFEST, "12.0..12.9", "twelve", "rule.toml:10", "not a CUDA release");
    expect_mistake(
        MANIFEST,
        "edits = ",
        "rewriter = \"magic\" # ",
        "rule.toml:12",
        "no rewriter is named `magic`",
    );
}

#[test]
fn mistakes_in_the_query() {
    expect_mistake(QUERY, "call_expression", "call", "query.scm:1", "no node `call`");
    expect_mistake(QUERY, "#eq?", "#same?", "query.scm:2", "unknown predicate");
    expect_mistake(QUERY, "#eq?", "#is?", "query.scm:2", "no property is named `boom`");
    expect_mistake(QUERY, "@finding", "@call", "query.scm:1", "captures no `@finding`");
}

#[test]
fn mistakes_in_the_examples() {
    expect_mistake(
        EXAMPLE,
        "// flags: -c",
        "",
        "examples/plain.cu:1",
        "begin an example with nvcc's flags",
    );
    expect_mistake(EXAMPLE, "boom", "bloom", "examples/plain.cu:3", "gets no warning");
    expect_mistake(EXAMPLE, "\n}", "\n  boom();\n}", "examples/plain.cu:4", "has no `//~ here`");
    expect_mistake(
        EXAMPLE,
        "  boom();  //~ here",
        "#if LIB\n  boom();  //~ here\n#endif\n)",
        "examples/plain.cu:6",
        "in full",
    );
    expect_mistake(EXAMPLE, "//~ here", "", "rule.toml:1", "no example shows the failure");
    expect_mistake(
        NEAR_MISS,
        "{}",
        "{\n  boom();\n}",
        "examples/near-miss.cu:3",
        "must get no finding",
    );
}

#[test]
fn mistakes_in_the_fixes() {
    expect_mistake(FIXED, "calm", "quiet", "examples/plain.fixed.cu:3", "the fix now differs");
    expect_mistake(
        MANIFEST,
        "edits = ",
        "add_flags = [\"-G\"] # ",
        "examples/plain.fixed.cu:1",
        "no fix changes",
    );
    expect_mistake(
        MANIFEST,
        "\"calm\"",
        "\"boom\"",
        "examples/plain.cu:3",
        "after the fixes, this is left",
    );
    expect_mistake(
        MANIFEST,
        "\"calm\"",
        "\"calm)\"",
        "examples/plain.cu:3",
        "code that does not parse",
    );
}

#[test]
fn blessing_writes_and_removes_snapshots() {
    let project = Project::with_rule();
    let (snapshot, orphan) = (project.read(FIXED), "rules/boom/examples/gone.fixed.cu");
    project.remove(FIXED);
    project.write(orphan, "");
    project
        .run("rules test")
        .expect(1, "plain.cu:3: its fix has no snapshot")
        .expect(1, "gone.fixed.cu:1: ");
    project.run("rules test --bless").expect(0, "0 mistakes");
    assert_eq!(project.read(FIXED), snapshot);
    assert!(!project.path(orphan).exists());
}

#[test]
fn an_example_can_include_a_header() {
    let project = Project::with_rule();
    project.write("rules/boom/examples/go.cuh", "#define GO() boom()\n");
    project.write(
        "rules/boom/examples/macro.cu",
        "// flags: -c\n#include \"go.cuh\"\n__global__ void k() { GO(); }\n",
    );
    project
        .run("rules test")
        .expect(1, "macro.cu:3: a file with no `//~ here` must get no finding");
}
