//! `deice triage` where a real compiler cannot be made to misbehave on demand.

use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use crate::limits::{expect_stage_to_end, stage, wait_until};
use crate::project::{Project, Run, repository};

const SOURCE: &str =
    "__global__ void calm(int* p) { *p = 0; }\n__global__ void wild(int* p) {\n  *p = 1;\n  boom(p);\n}\n";
const CRASH: &str = "{ echo 'Segmentation fault'; exit 139; }";

/// With a stand-in for nvcc, which runs `script` on each `$source`.
fn triage(project: &Project, arguments: &str, script: &str) -> Command {
    let mut command = project.command(&format!("triage {arguments} --format json --no-toolkits --jobs 1 --nvcc"));
    command.arg(repository().join("server/tests/cli/stand-in-nvcc"));
    command.env("STAND_IN_BUILD", "12.4.131").env("STAND_IN_SCRIPT", script).env("PROJECT", project.path(""));
    command
}

fn json(run: &Run) -> Value {
    serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{}", run.output))
}

#[test]
fn a_crash_that_comes_one_run_in_ten_is_measured_and_located() {
    let project = Project::with(&[("a.cu", SOURCE), ("count", "0")]);
    let script = format!(
        r#"grep -q boom "$source" || exit 0; read n <"$PROJECT/count"; echo $((n + 1)) >"$PROJECT/count"
           [ $((n % 10)) != 9 ] || {CRASH}"#
    );
    let result = json(Run::of(&mut triage(&project, "a.cu", &script)).expect(1, ""));
    assert_eq!((result["rate"]["failures"].as_u64(), result["rate"]["runs"].as_u64()), (Some(6), Some(60)));
    assert_eq!((result["kernel"].as_str(), result["culprits"][0]["line"].as_u64()), (Some("wild"), Some(4)));
    assert_eq!(result["workarounds"], serde_json::json!([]), "a lucky run proves nothing");
}

#[test]
fn two_crashes_that_need_a_level_each_get_the_mildest_pair() {
    let project = Project::with(&[("a.cu", &format!("{SOURCE}__global__ void other() {{\n  bang();\n}}\n"))]);
    let script = r#"die() { echo "nvcc error   : '$1' died due to signal 11"; exit 11; }
        case "$*" in *"-Xcicc -O"[01]*) ;; *) grep -q boom "$source" && die cicc ;; esac
        case "$*" in *"-Xptxas -O"[01]*) ;; *) grep -q bang "$source" && die ptxas ;; esac; exit 0"#;
    let result = json(Run::of(&mut triage(&project, "a.cu", script)).expect(1, ""));
    let [workaround] = &result["workarounds"].as_array().unwrap()[..] else { panic!("{result:#}") };
    assert_eq!(workaround["flags"], serde_json::json!(["-Xcicc", "-O1", "-Xptxas", "-O1"]));
}

/// Crashes on the whole file, and stalls on anything less.
fn stalled_search(project: &Project) -> Child {
    let stall = stage("sleep 100");
    let script = format!(r#"cmp -s "$source" "$PROJECT/a.cu" && {CRASH}; pwd >"$PROJECT/scratch"; {stall}"#);
    let deice = triage(project, "a.cu", &script).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    wait_until("a probe started", || project.path("pid").exists() && project.read("pid").ends_with('\n'));
    deice
}

#[test]
fn ctrl_c_keeps_what_is_known_and_leaves_nothing_behind() {
    let project = Project::with(&[("a.cu", SOURCE)]);
    let deice = stalled_search(&project);
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", deice.id())]).status().unwrap().success());
    let result = json(Run::from(deice.wait_with_output().unwrap()).expect(1, ""));
    assert_eq!((result["outcome"].as_str(), result["interrupted"].as_bool()), (Some("crash"), Some(true)));
    expect_stage_to_end(&project);
    assert!(!Path::new(project.read("scratch").trim()).exists());
}

#[test]
fn nothing_is_left_behind_even_if_deice_is_killed() {
    let project = Project::with(&[("a.cu", SOURCE)]);
    let mut deice = stalled_search(&project);
    deice.kill().and_then(|()| deice.wait()).unwrap();
    expect_stage_to_end(&project);
    wait_until("the scratch folder went", || !Path::new(project.read("scratch").trim()).exists());
}

#[test]
fn a_files_name_never_reaches_a_shell_as_code() {
    let project = Project::with(&[("a$(x)`y`.cu", SOURCE)]);
    let script = r#"echo "error: got ${source##*/}: $(head -c 10 "$source")"; exit 1"#;
    Run::of(&mut triage(&project, "'a$(x)`y`.cu' --confirm-only", script)).expect(1, "got a_(x)_y_.cu: __global__");
}

#[test]
fn a_header_is_compiled_through_its_source_whatever_its_lines_claim_to_be() {
    let project = Project::with(&[("a.cu", "#line 90 \"a.in\"\n#include \"b.cuh\"\n"), ("b.cuh", SOURCE)]);
    let script = r#"echo "error: ${source##*/} has $(grep -c line "$source") renumberings"; exit 1"#;
    Run::of(&mut triage(&project, "b.cuh --confirm-only", script)).expect(1, "a.cu has 0 renumberings");
}

#[test]
fn what_is_missing_is_named() {
    let project = Project::with(&[("a.cu", SOURCE)]);
    project.run("triage b.cu").expect(2, "cannot read");
    project.run("triage a.cu --nvcc ./missing").expect(2, "give the path of an nvcc");
    if !["/usr/local/cuda", "/opt/cuda"].iter().any(|it| Path::new(it).exists()) {
        let mut command = project.command("triage a.cu");
        command.env("PATH", "/nowhere").env("CUDA_HOME", "/neither").env_remove("CUDA_PATH");
        Run::of(&mut command).expect(2, "PATH (/nowhere)\n  CUDA_HOME (/neither)\n  CUDA_PATH (not set)");
    }
}
