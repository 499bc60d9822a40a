//! What `rules verify` does with a compiler that misbehaves.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::project::{EXAMPLE, FIXED, NEAR_MISS, Project, Run, required_nvcc};

const BUILD: &str = "12.4.131";

fn with_one_example() -> Project {
    let project = Project::with_rule();
    project.remove(FIXED);
    project.remove(NEAR_MISS);
    project
}

/// Runs a command as nvcc runs a stage, two processes down, and notes its number.
pub fn stage(command: &str) -> String {
    format!("sh -c 'echo $$ >\"$PROJECT/pid\"; {command}'; true")
}

#[track_caller]
pub fn signal(process: &std::process::Child, name: &str) {
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -{name} {}", process.id())])
            .status()
            .unwrap()
            .success()
    );
}

#[track_caller]
pub fn wait_until(what: &str, holds: impl Fn() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(30), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[track_caller]
pub fn expect_stage_to_end(project: &Project) {
    let system = || sysinfo::System::new_all().unwrap();
    let pid = sysinfo::Pid::from_u32(project.read("pid").trim().parse().unwrap());
    wait_until("the stage ended", || {
        system().process(pid).is_none_or(|it| it.status() == sysinfo::ProcessStatus::Zombie)
    });
}

#[test]
fn a_busy_stage_is_a_hang() {
    let project = with_one_example();
    project
        .verify("--cpu-seconds 1", BUILD, &stage("while :; do :; done"))
        .expect(0, "hang: stopped after 1 s of CPU");
    expect_stage_to_end(&project);
}

#[test]
fn an_idle_stage_is_no_hang_and_leaves_no_record() {
    let project = with_one_example();
    project
        .verify("--cpu-seconds 1 --wall-seconds 2", BUILD, &stage("sleep 100"))
        .expect(2, "raise --wall-seconds");
    expect_stage_to_end(&project);
    assert!(!project.path("rules/boom/evidence.toml").exists());
}

#[test]
fn a_large_stage_is_out_of_memory() {
    let project = with_one_example();
    let hoard = stage("s=x; while [ ${#s} -lt 60000000 ]; do s=$s$s; done; sleep 100");
    project
        .verify("--memory-mib 40", BUILD, &hoard)
        .expect(0, "out-of-memory: stopped above 40 MiB");
    expect_stage_to_end(&project);
}

#[test]
fn ctrl_c_ends_the_stages_and_removes_their_files() {
    let project = with_one_example();
    let script = format!("pwd >\"$PROJECT/scratch\"; {}", stage("sleep 100"));
    let deice = project
        .verify_command("", BUILD, &script)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    wait_until("the stage started", || {
        project.path("pid").exists() && project.read("pid").ends_with('\n')
    });
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -INT {}", deice.id())])
            .status()
            .unwrap()
            .success()
    );
    Run::from(deice.wait_with_output().unwrap()).expect(2, "interrupted");
    expect_stage_to_end(&project);
    assert!(!std::path::Path::new(project.read("scratch").trim()).exists());
}

#[test]
fn the_compiler_gets_no_hidden_flags_and_dumps_no_core() {
    let project = with_one_example();
    let mut command =
        project.verify_command("", BUILD, "echo \"[$NVCC_APPEND_FLAGS] $(ulimit -Hc)\"; exit 1");
    Run::of(command.env("NVCC_APPEND_FLAGS", "-G")).expect(0, "rejected: [] 0");
}

#[test]
fn what_is_no_compiler_is_refused() {
    let project = with_one_example();
    project.run("rules verify rules --nvcc ./missing").expect(2, "does not run");
    project.run("rules verify rules --nvcc true").expect(2, "names no CUDA release");
}

#[test]
#[ignore = "needs nvcc"]
fn a_real_blow_up_meets_each_limit() {
    let project = with_one_example();
    let body = "#pragma unroll\n  for (int i = 0; i < 8192; ++i) x = fmaf(x, in[i], 1.f);";
    project.write(
        EXAMPLE,
        &format!(
            "// flags: -cubin\n__global__ void k(float* in, float x) {{\n{body}\n  *in = x;\n}}\n"
        ),
    );
    let check = |limit| {
        Run::of(
            project
                .command(&format!("rules verify rules --check {limit} --nvcc"))
                .arg(required_nvcc()),
        )
    };
    check("--cpu-seconds 2").expect(1, "hang: stopped after 2 s");
    check("--memory-mib 50").expect(1, "out-of-memory: stopped above 50 MiB");
}
