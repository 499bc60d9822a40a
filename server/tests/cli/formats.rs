//! The formats that tools read line by line. SARIF and HTML meet a validator and a browser in `scripts/test-editors`.

use crate::project::{GOTOS, NAMED_OPERAND, Project, Run};

fn lines(format: &str) -> Vec<String> {
    let project = Project::with(&[("k.cu", &format!("{GOTOS}#include \"absent.h\"\n"))]);
    let run = project.run(&format!("check --format {format} --cuda 6.0 -- -G"));
    run.expect(1, "Checked 1 file: 1 warning, 1 gap.").stdout.lines().map(str::to_owned).collect()
}

#[test]
fn gcc_has_one_warning_and_the_rest_are_notes() {
    let lines = lines("gcc");
    assert!(
        lines[0].starts_with("k.cu:2:13: warning: ") && lines[0].ends_with(" [shared-goto-label]"),
        "{lines:?}"
    );
    assert_eq!(lines[1], "k.cu:3:13: note: this goto shares the label");
    assert!(lines[1..].iter().all(|line| line.split(": ").nth(1) == Some("note")), "{lines:?}");
    assert!(lines.last().unwrap().starts_with("k.cu:7:1: note: not checked: "), "{lines:?}");
}

#[test]
fn msvc_has_the_rule_as_its_code() {
    let lines = lines("msvc");
    assert!(lines[0].starts_with("k.cu(2,13): warning shared-goto-label: "), "{lines:?}");
    assert_eq!(lines[1], "k.cu(3,13): note: this goto shares the label");
    assert!(lines.last().unwrap().starts_with("k.cu(7,1): note gap: not checked: "), "{lines:?}");
}

#[test]
fn github_has_one_annotation_for_each_finding_and_gap() {
    let [finding, gap] = &lines("github")[..] else { panic!("{:?}", lines("github")) };
    let start = "::warning file=k.cu,line=2,endLine=2,col=13,endColumn=22,title=deice (shared-goto-label)::";
    assert!(
        finding.starts_with(start) && finding.contains("%0Ak.cu:3: this goto shares the label"),
        "{finding}"
    );
    assert!(gap.starts_with("::notice file=k.cu,line=7,"), "{gap}");
}

#[test]
#[cfg(unix)]
fn an_odd_file_name_stays_one_line_and_starts_at_the_top_of_the_checkout() {
    let project = Project::with(&[("src/a,b:50%\n.cu", NAMED_OPERAND)]);
    let mut command = project.command("check --format github --cuda 12.8");
    let run =
        Run::of(command.current_dir(project.path("src")).env("GITHUB_WORKSPACE", project.path("")));
    assert_eq!(
        run.expect(1, "::warning file=src/a%2Cb%3A50%25%0A.cu,line=1,").stdout.lines().count(),
        1
    );
    let run = project.run("check --format gcc --cuda 12.8");
    assert!(
        run.stdout.lines().all(|line| line.starts_with("src/a,b:50% .cu:1:")),
        "{}",
        run.stdout
    );
}

#[test]
fn every_format_shows_gaps_and_unused_suppressions() {
    let project =
        Project::with(&[("k.cu", "#include \"absent.h\"\n// deice: ignore[no-such-rule]\n")]);
    for format in ["text", "json", "gcc", "msvc", "github", "sarif", "html"] {
        let run =
            project.run(&format!("check --format {format} --cuda 12.8 --unused-suppressions"));
        assert!(run.expect(1, "no rule is named").stdout.contains("absent.h"), "{format}");
    }
}

#[test]
fn a_format_that_cannot_hold_a_diff_says_so() {
    Project::with(&[("k.cu", NAMED_OPERAND)])
        .run("check --diff --format sarif")
        .expect(2, "cannot hold a diff");
}

#[test]
fn each_shell_gets_completions() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        Project::empty().run(&format!("completions {shell}")).expect(0, "unsafe-fixes");
    }
}

#[test]
fn sarif_has_paths_from_the_top_of_the_checkout_doubled_braces_and_full_descriptions() {
    let source = "__device__ __forceinline__ void spin() { asm volatile(\"AGAIN: nanosleep.u32 1;\"); }\n\
                  __global__ void k() { spin(); spin(); }  // deice: ignore[huge-unroll]\n";
    // A submodule's `.git` is a file.
    let project =
        Project::with(&[(".git/HEAD", ""), ("gpu lib/.git", ""), ("gpu lib/k.cu", source)]);
    let mut command =
        project.command("check --format sarif --unused-suppressions --cuda 12.9 -- -arch=sm_80");
    let run = Run::of(command.current_dir(project.path("gpu lib")).env_remove("GITHUB_WORKSPACE"));
    let log: serde_json::Value = serde_json::from_str(&run.expect(1, "").stdout).unwrap();
    let (result, rules) = (
        &log["runs"][0]["results"][0],
        log["runs"][0]["tool"]["driver"]["rules"].as_array().unwrap(),
    );
    assert_eq!(
        result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "gpu%20lib/k.cu"
    );
    assert!(result["message"]["text"].as_str().unwrap().contains("`{{ }}`"), "{result}");
    project.write("gpu lib/.git", "gitdir: /elsewhere/.git/worktrees/gpu\n");
    Run::of(&mut command).expect(1, "\"uri\": \"k.cu\"");
    assert_eq!(rules.len(), 2);
    for rule in rules {
        assert!(
            ["shortDescription", "fullDescription", "help"]
                .iter()
                .all(|key| rule[key]["text"].is_string()),
            "{rule}"
        );
    }
}
