//! Recording evidence, and holding a rule to it. The stand-in compiler disagrees with the rule on demand.

use crate::project::{EXAMPLE, FIXED, MANIFEST, NEAR_MISS, Project};

const EVIDENCE: &str = "rules/boom/evidence.toml";
const COMPILES: &str = "true";
const CRASHES_ON_BOOM: &str =
    "if grep -q 'boom(' $source; then echo Segmentation fault; exit 139; fi";
const ALWAYS_CRASHES: &str = "echo Segmentation fault; exit 139";
const REJECTS: &str = "echo \"nvcc fatal   : Unknown option\"; exit 1";

fn verified(compilers: &[(&str, &str)]) -> Project {
    let project = Project::with_rule();
    for (build, script) in compilers {
        project.verify("", build, script).expect(0, "evidence is current");
    }
    project
}

#[test]
fn the_record_has_one_line_for_each_compile() {
    let project = verified(&[("13.0.88", COMPILES), ("12.4.131", CRASHES_ON_BOOM)]);
    let expected = r#"# Written by `deice rules verify`. The keys are builds of nvcc.

[host_compilers]
"12.4.131" = "gcc 12.2.0"
"13.0.88" = "gcc 12.2.0"

[files."examples/near-miss.cu"]
flags = "-c"
"12.4.131" = "compiles"
"13.0.88" = "compiles"

[files."examples/plain.cu"]
flags = "-c"
"12.4.131" = "crash: Segmentation fault"
"13.0.88" = "compiles"

[files."examples/plain.fixed.cu"]
flags = "-c"
"12.4.131" = "compiles"
"#;
    let record = project.read(EVIDENCE);
    assert_eq!(
        record.split_inclusive('\n').filter(|line| !line.starts_with("hash")).collect::<String>(),
        expected
    );
    project.run("rules test").expect(0, "0 mistakes");
    project.run("explain boom").expect(0, "| `plain.cu` | `-c` | 12.4.131 | 13.0.88 |");
}

#[test]
fn only_what_changed_is_compiled_again() {
    let project = verified(&[("12.4.131", CRASHES_ON_BOOM)]);
    project.replace(EXAMPLE, "\n", "\r\n");
    project.verify("", "12.4.131", REJECTS).expect(0, " 0 compiles");
    project.run("rules test").expect(0, "0 mistakes");

    project.replace(NEAR_MISS, "int", "long");
    project.run("rules test").expect(1, "near-miss.cu:1: this file has no current evidence");
    project.verify("", "12.4.131", CRASHES_ON_BOOM).expect(0, " 1 compile:");

    project.write("rules/boom/examples/new.cuh", "// Any example may include it.\n");
    project
        .verify("", "12.4.131", &format!("test -f new.cuh || exit; {CRASHES_ON_BOOM}"))
        .expect(0, " 3 compiles");

    project.remove(NEAR_MISS);
    project
        .run("rules test")
        .expect(1, "evidence.toml:6: `examples/near-miss.cu` no longer exists");
    project.verify("", "12.4.131", REJECTS).expect(0, " 0 compiles");
    project.run("rules test").expect(0, "0 mistakes");
}

#[test]
fn checking_compares_and_writes_nothing() {
    let project = verified(&[("12.4.131", CRASHES_ON_BOOM)]);
    let record = project.read(EVIDENCE);
    let with_bash = CRASHES_ON_BOOM.replace("Segmentation fault", "cicc died due to signal 11");
    project.verify("--check", "12.4.131", &with_bash).expect(0, "3 compiles: 0 differences");
    project
        .verify("--check", "12.4.131", COMPILES)
        .expect(1, "plain.cu on 12.4.131: compiles\n    recorded: crash");
    project.verify("--check", "12.6.85", CRASHES_ON_BOOM).expect(1, "recorded: no current record");
    assert_eq!(project.read(EVIDENCE), record);
}

#[test]
fn stalls_agree_with_a_hang_and_can_be_skipped() {
    let project =
        verified(&[("12.4.131", &CRASHES_ON_BOOM.replace("Segmentation fault", "Killed"))]);
    project
        .run("rules test")
        .expect(1, "plain.cu:3: the rule warns, but the failure is not the rule's");
    project.replace(MANIFEST, "\"crash\"", "\"hang\"");
    project.run("rules test").expect(0, "0 mistakes");
    project
        .verify("--check --skip-stalls", "12.4.131", COMPILES)
        .expect(0, "2 compiles: 0 differences");
}

#[test]
fn a_rule_must_warn_exactly_where_the_compiler_fails() {
    let with = |build, script| {
        verified(&[("12.4.131", CRASHES_ON_BOOM), (build, script)]).run("rules test")
    };
    with("13.0.88", CRASHES_ON_BOOM)
        .expect(1, "plain.cu:3: the compiler fails, but the rule does not warn");
    with("12.6.85", COMPILES)
        .expect(1, "plain.cu:3: the rule warns, but the compiler does not fail");
    with("12.6.85", REJECTS).expect(0, "0 mistakes");
}

#[test]
fn near_misses_and_fixed_files_must_compile() {
    let run = verified(&[("12.4.131", ALWAYS_CRASHES)]).run("rules test");
    run.expect(1, "near-miss.cu:1: a file with no `//~ here` must not fail");
    run.expect(1, "plain.fixed.cu:1: the fixed file does not compile (nvcc 12.4.131: crash: Segmentation fault)");
    let run = verified(&[("12.4.131", REJECTS)]).run("rules test");
    run.expect(1, "near-miss.cu:1: no recorded compiler accepts")
        .expect(1, "plain.cu:3: no affected compiler gets");
}

#[test]
fn a_new_snapshot_needs_evidence() {
    let project = verified(&[("12.4.131", CRASHES_ON_BOOM)]);
    project.replace(MANIFEST, "\"calm\"", "\"quiet\"");
    project
        .run("rules test --bless")
        .expect(1, &format!("{FIXED}:1: this file has no current evidence"));
}

#[test]
fn a_reported_rule_only_has_to_be_valid_code() {
    let project = Project::with_rule();
    project.replace(MANIFEST, "measured", "reported");
    project.replace(EXAMPLE, "-c", "-cubin -G");
    project.run("rules test --bless").expect(0, "0 mistakes");
    project.verify("", "12.4.131", "test \"$*\" = \"-c $source\"").expect(0, "3 compiles");
    project.run("rules test").expect(0, "0 mistakes");
}

#[test]
fn a_damaged_record_is_a_mistake() {
    let project = verified(&[("12.4.131", CRASHES_ON_BOOM)]);
    project.replace(EVIDENCE, "crash:", "smash:");
    project
        .run("rules test")
        .expect(1, "evidence.toml:14: `smash: Segmentation fault` is not the outcome");
}
