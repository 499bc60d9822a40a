//! `deice triage` where a real compiler cannot be made to misbehave on demand.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use crate::limits::{expect_stage_to_end, signal, stage, wait_until};
use crate::project::{Project, Run, repository};

const SOURCE: &str = "__global__ void calm(int* p) { *p = 0; }\n__global__ void wild(int* p) {\n  *p = 1;\n  boom(p);\n}\n";
const CRASH: &str = "{ echo 'Segmentation fault'; exit 139; }";

/// With a stand-in for nvcc, which runs `script` on each `$source`.
fn triage(project: &Project, arguments: &str, script: &str) -> Command {
    triage_as_text(project, &format!("{arguments} --format json"), script)
}

fn triage_as_text(project: &Project, arguments: &str, script: &str) -> Command {
    let mut command = project.command(&format!("triage {arguments} --no-toolkits --jobs 1 --nvcc"));
    command.arg(repository().join("server/tests/cli/stand-in-nvcc"));
    command
        .env("STAND_IN_BUILD", "12.4.131")
        .env("STAND_IN_SCRIPT", script)
        .env("PROJECT", project.path(""));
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
    assert_eq!(
        (result["rate"]["failures"].as_u64(), result["rate"]["runs"].as_u64()),
        (Some(6), Some(60))
    );
    assert_eq!(
        (result["kernel"].as_str(), result["culprits"][0]["line"].as_u64()),
        (Some("wild"), Some(4))
    );
    assert_eq!(result["workarounds"], serde_json::json!([]), "a lucky run proves nothing");
}

#[test]
fn a_loop_whose_pragma_cures_the_crash_comes_before_the_use_of_its_result() {
    let text = "__global__ void k(int* p) {\n#pragma unroll\n  for (int i = 0; i < 9; ++i) {\n    \
        p[i] += 7;\n  }\n  asm(\"use\");\n}\n";
    let script = r#"grep -q 'unroll$' "$source" && grep -q += "$source" && grep -q use "$source" || exit 0
           echo "nvcc error   : 'cicc' died due to signal 11"; exit 11"#;
    let result = json(&Run::of(&mut triage(&Project::with(&[("a.cu", text)]), "a.cu", script)));
    assert_eq!(result["workarounds"][0]["edits"][0]["text"], "#pragma unroll 1", "{result:#}");
    assert_eq!(result["culprits"][0]["line"], 2, "{result:#}");
}

#[test]
fn two_crashes_that_need_a_level_each_get_the_mildest_pair() {
    let project =
        Project::with(&[("a.cu", &format!("{SOURCE}__global__ void other() {{\n  bang();\n}}\n"))]);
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
    let script =
        format!(r#"cmp -s "$source" "$PROJECT/a.cu" && {CRASH}; pwd >"$PROJECT/scratch"; {stall}"#);
    let deice = triage(project, "a.cu", &script)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    wait_for_stage(project);
    deice
}

fn wait_for_stage(project: &Project) {
    wait_until("a stage started", || {
        project.path("pid").exists() && project.read("pid").ends_with('\n')
    });
}

#[test]
fn ctrl_c_keeps_what_is_known_and_leaves_nothing_behind() {
    let project = Project::with(&[("a.cu", SOURCE)]);
    let deice = stalled_search(&project);
    signal(&deice, "INT");
    let result = json(Run::from(deice.wait_with_output().unwrap()).expect(1, ""));
    assert_eq!(
        (result["outcome"].as_str(), result["interrupted"].as_bool()),
        (Some("crash"), Some(true))
    );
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
    Run::of(&mut triage(&project, "'a$(x)`y`.cu' --confirm-only", script))
        .expect(1, "got a_(x)_y_.cu: __global__");
}

#[test]
fn a_header_is_compiled_through_its_source_and_the_copies_are_the_users_bytes() {
    let source = "#line 90 \"a.in\"\r\n/*\r\n# 1 in a comment */\r\n#include \"b.cuh\"\r\n";
    let project = Project::with(&[("a.cu", source), ("b.cuh", SOURCE)]);
    let script =
        r#"cmp "$source" "$PROJECT/a.cu" && echo "error: ${source##*/} is the same"; exit 1"#;
    Run::of(&mut triage(&project, "b.cuh --confirm-only", script)).expect(1, "a.cu is the same");
}

#[test]
fn a_rare_crash_that_starts_with_a_streak_gets_no_false_proof() {
    for (streak, period) in [(4, 5), (7, 8), (10, 5)] {
        let project = Project::with(&[("a.cu", SOURCE), ("count", "0")]);
        let script = format!(
            r#"grep -q boom "$source" || exit 0; case "$*" in *--dryrun*) exit 0 ;; esac
               read n <"$PROJECT/count"; echo $((n + 1)) >"$PROJECT/count"
               [ $n -ge {streak} ] && [ $((n % {period})) != 0 ] || {CRASH}"#
        );
        let result = json(Run::of(&mut triage(&project, "a.cu", &script)).expect(1, ""));
        assert_eq!(
            (&result["workarounds"], &result["workaround_search"]),
            (&serde_json::json!([]), &"finished".into())
        );
    }
}

#[test]
fn nothing_is_proven_of_a_crash_that_never_comes_again() {
    let project = Project::with(&[("a.cu", "int x;\n")]);
    let script = format!(r#"[ -e "$PROJECT/once" ] && exit 0; : >"$PROJECT/once"; {CRASH}"#);
    let result = json(Run::of(&mut triage(&project, "a.cu", &script)).expect(1, ""));
    assert_eq!(
        (&result["workarounds"], &result["workaround_search"]),
        (&serde_json::json!([]), &"too-rare".into())
    );
}

#[test]
fn an_interrupted_search_does_not_say_that_there_is_no_workaround() {
    let project = Project::with(&[("a.cu", SOURCE)]);
    let script = format!(
        r#"case "$*" in *-O1*) {} ;; esac; grep -q boom "$source" && {CRASH}; exit 0"#,
        stage("sleep 100")
    );
    let mut command = triage_as_text(&project, "a.cu", &script);
    let deice = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    wait_for_stage(&project);
    signal(&deice, "INT");
    let run = Run::from(deice.wait_with_output().unwrap());
    run.expect(1, "Tried in vain: -Xptxas -O2 (crash)\n")
        .expect(1, "did not finish, so untried ones may work");
    assert!(!run.output.contains("No workaround"), "{}", run.output);
}

#[test]
fn a_full_scratch_disk_is_no_verdict_but_the_users_own_words_are() {
    let project = Project::with(&[("a.cu", SOURCE)]);
    let says =
        |line: &str| Run::of(&mut triage(&project, "a.cu", &format!("echo '{line}'; exit 1")));
    says("a.cu:9: fatal error: when writing output to a.ii: No space left on device")
        .expect(2, "point TMPDIR");
    says("LLVM ERROR: IO failure on output stream: Disk quota exceeded").expect(2, "could not run");
    project.write("a.cu", "#error No space left on device\n");
    says("a.cu:1:2: error: #error No space left on device").expect(1, "rejected");
}

#[test]
fn under_nohup_a_hangup_is_ignored() {
    let project = Project::with(&[("a.cu", SOURCE)]);
    let script = stage(r#"until [ -e "$PROJECT/go" ]; do sleep 0.05; done"#);
    let plain = triage(&project, "a.cu --attempts 3", &script);
    let mut command = Command::new("nohup");
    command.arg(plain.get_program()).args(plain.get_args()).current_dir(project.path(""));
    command.envs(plain.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let deice = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    wait_for_stage(&project);
    signal(&deice, "HUP");
    project.write("go", "");
    let result = json(Run::from(deice.wait_with_output().unwrap()).expect(0, ""));
    assert_eq!(
        (result["rate"]["runs"].as_u64(), result["interrupted"].as_bool()),
        (Some(3), Some(false))
    );
}

#[test]
fn ctrl_z_suspends_the_compiler_too_and_the_time_does_not_count() {
    let project = Project::with(&[("a.cu", SOURCE)]);
    let script = stage(r#"until [ -e "$PROJECT/go" ]; do :; done"#);
    let mut command = triage(&project, "a.cu --confirm-only --wall-seconds 4", &script);
    let deice =
        command.process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    wait_for_stage(&project);
    let is_stopped = |id: u32| {
        let system = sysinfo::System::new_all().unwrap();
        system
            .process(sysinfo::Pid::from_u32(id))
            .is_some_and(|it| it.status() == sysinfo::ProcessStatus::Stop)
    };
    signal(&deice, "TSTP");
    wait_until("both stopped", || {
        is_stopped(deice.id()) && is_stopped(project.read("pid").trim().parse().unwrap())
    });
    std::thread::sleep(std::time::Duration::from_secs(4));
    signal(&deice, "CONT");
    wait_until("the stage went on", || !is_stopped(project.read("pid").trim().parse().unwrap()));
    project.write("go", "");
    Run::from(deice.wait_with_output().unwrap()).expect(0, "\"ok\"");
}

#[test]
fn what_is_missing_is_named() {
    let project = Project::with(&[("a.cu", SOURCE)]);
    project.run("triage b.cu").expect(2, "cannot read");
    project.run("triage a.cu --nvcc ./missing").expect(2, "give the path of an nvcc");
    if !["/usr/local/cuda", "/opt/cuda"].iter().any(|it| Path::new(it).exists()) {
        let mut command = project.command("triage a.cu");
        command.env("PATH", "/nowhere").env("CUDA_HOME", "/neither").env_remove("CUDA_PATH");
        Run::of(&mut command)
            .expect(2, "PATH (/nowhere)\n  CUDA_HOME (/neither)\n  CUDA_PATH (not set)");
    }
}
