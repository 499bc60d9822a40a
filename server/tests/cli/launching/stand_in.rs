//! What a real compiler cannot be made to do on demand, and what needs none.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use super::*;
use crate::limits::{signal, wait_until};

/// With an nvcc that notes its arguments in `runs`, and then runs `script`.
fn project(script: &str) -> Project {
    let nvcc = format!(
        "#!/bin/sh\n[ \"$1\" != --version ] || {{ echo 'Cuda compilation tools, release 12.4, V12.4.131'; exit; }}\n\
         echo \"$*\" >>runs\n{script}\n"
    );
    let project = Project::with(&[
        ("cuda/bin/nvcc", &nvcc),
        ("a.cu", KERNEL),
        ("b.cu", KERNEL),
        ("runs", ""),
    ]);
    std::fs::set_permissions(project.path("cuda/bin/nvcc"), PermissionsExt::from_mode(0o755))
        .unwrap();
    project
}

fn deice(project: &Project, arguments: &str) -> Command {
    command(project, &project.path("cuda/bin"), arguments)
}

fn run(project: &Project, arguments: &str) -> Run {
    Run::of(&mut deice(project, arguments))
}

const RECOVER: &str = "build --recover --summary summary.json nvcc -c a.cu";

#[test]
fn streams_and_status_pass_unchanged() {
    let project = project(r"printf 'out\377'; printf 'a.cu(1): error: no\r\n\033[1m' >&2; exit 7");
    for way in ["launch", "build --"] {
        let output = deice(&project, &format!("{way} nvcc -c a.cu")).output().unwrap();
        assert_eq!((output.status.code(), &output.stdout[..]), (Some(7), &b"out\xFF"[..]));
        let added = output.stderr.strip_prefix(b"a.cu(1): error: no\r\n\x1B[1m").unwrap();
        assert_eq!(added.is_empty(), way == "launch");
    }
    let status = deice(&project, "build -- sh -c 'kill -USR1 $$'").output().unwrap().status;
    assert_eq!(status.signal(), Some(libc::SIGUSR1));
    run(&project, "build -- no-such-make").expect(2, "cannot start `no-such-make`");
}

#[test]
fn a_rare_crash_is_retried_and_a_kill_is_run_again_alone() {
    for (death, how) in
        [("echo Segmentation fault >&2; exit 139", "retry"), ("echo Killed >&2; exit 137", "alone")]
    {
        let project = project(&format!("[ -e failed ] || {{ touch failed; {death}; }}"));
        run(&project, RECOVER).expect(0, "deice: recovered a.cu");
        assert_eq!(recoveries(&project), [format!("a.cu {how} []")]);
        assert_eq!(project.read("runs"), "-c a.cu\n-c a.cu\n");
    }
}

#[test]
fn errors_limits_and_interruptions_are_never_retried() {
    let cases = [
        ("a.cu(1): error: expected a \";\"", 2, "rejected"),
        (
            "ptxas error   : Entry function k uses too much shared data (0x10000 bytes, 0xc000 max)",
            255,
            "limit",
        ),
        ("nvcc error   : '\\''cicc'\\'' died due to signal 2", 2, "interrupted"),
        ("nvcc: Terminated", 255, "interrupted"),
    ];
    for (message, status, outcome) in cases {
        let project = project(&format!("echo '{message}' >&2; exit {status}"));
        run(&project, RECOVER).expect(status, "");
        assert_eq!(outcomes(&project), [format!("a.cu {outcome}")]);
        assert_eq!(project.read("runs"), "-c a.cu\n");
    }
}

#[test]
fn a_recovery_is_remembered_until_a_header_changes_and_is_used_only_when_asked_for() {
    let project = project(
        "case $* in *cicc=-O1*) ;; *) echo \"nvcc error   : 'cicc' died due to signal 11\" >&2; exit 11; esac",
    );
    project.write("a.cu", "#include \"a.h\"\n");
    project.write("a.h", "");
    let runs = |arguments: &str, status| {
        project.write("runs", "");
        run(&project, arguments).expect(status, "");
        project
            .read("runs")
            .replace("-c a.cu", "")
            .lines()
            .map(|it| it.trim().to_owned())
            .collect::<Vec<_>>()
    };
    let search = ["", "", "", "-Xcicc=-O2", "-Xcicc=-O1"];
    assert_eq!(runs(RECOVER, 0), search);
    assert_eq!(runs(RECOVER, 0), ["-Xcicc=-O1"]);
    assert_eq!(recoveries(&project), ["a.cu flags [-Xcicc=-O1]"]);
    project.write("a.h", "int changed;");
    assert_eq!(runs(RECOVER, 0), search);
    project.replace(
        ".deice/build.jsonl",
        "\"flags\":[\"-Xcicc=-O1\"]",
        "\"flags\":[\"-ccbin=./planted\"]",
    );
    assert_eq!(runs(RECOVER, 0), search);
    assert_eq!(runs("build nvcc -c a.cu", 11), [""]);
}

#[test]
fn a_launcher_takes_its_stages_with_it_and_frees_its_share() {
    for name in ["TERM", "KILL"] {
        let project =
            project("case $* in *a.cu) sleep 600 & echo $! >draft; mv draft stage; wait; esac");
        let launch = |file: &str| {
            let mut command = deice(&project, &format!("launch --memory-mib 1 nvcc -c {file}"));
            command.stderr(Stdio::null()).spawn().unwrap()
        };
        let mut first = launch("a.cu");
        wait_until("the first runs", || project.path("stage").exists());
        let mut second = launch("b.cu");
        wait_until("the second waits", || {
            std::fs::File::open(project.path(".deice/queue-0")).unwrap().try_lock().is_err()
        });
        assert_eq!(project.read("runs"), "-c a.cu\n");
        signal(&first, name);
        assert!(first.wait().unwrap().signal().is_some());
        assert!(second.wait().unwrap().success());
        let state = format!("grep -q '^State:.[RS]' /proc/{}/status", project.read("stage").trim());
        wait_until("its stage ends", || shell(&project, &state).code != Some(0));
    }
}

#[test]
fn a_record_that_is_broken_or_cannot_be_written_fails_no_build() {
    let project = project("");
    project.write(".deice", "a file in the folder's place");
    run(&project, "launch nvcc -c a.cu").expect(0, "");
    run(&project, RECOVER).expect(0, "this build is not recorded");
    assert_eq!(outcomes(&project), ["a.cu ok"]);
    project.remove(".deice");
    project.write(
        ".deice/build.jsonl",
        "{\"version\":2,\"later\":true}\n\u{0}garbage\n{\"version\":1,\"id",
    );
    run(&project, "build --summary absent/summary.json nvcc -arch=sm_80 -c a.cu")
        .expect(0, "the summary was not written");
    run(&project, "targets a.cu").expect(0, "sm_80").expect(0, "a newer deice recorded this build");
    assert!(project.read(".deice/build.jsonl").contains("\"later\""));
}

#[test]
fn the_record_adds_up_holds_no_secret_and_is_ignored_by_git() {
    let project = project("");
    shell(&project, "git init -q && git add -A").expect(0, "");
    run(&project, "build nvcc -arch=sm_75 -c a.cu").expect(0, "recorded 1 compile");
    let mut build = deice(
        &project,
        "build nvcc -DLICENCE=hunter2-hunter2 -DDB_PASSWORD=opensesame -DMAX_TOKENS=4096 -c b.cu",
    );
    Run::of(build.env("HUB_TOKEN", "hunter2-hunter2").env("NVCC_APPEND_FLAGS", "-arch=sm_90"))
        .expect(0, "");
    let record = project.read(".deice/build.jsonl");
    assert!(
        !record.contains("hunter2")
            && !record.contains("opensesame")
            && record.contains("MAX_TOKENS=4096"),
        "{record}"
    );
    let report: Value = serde_json::from_str(&project.run("targets --format json").stdout).unwrap();
    let targets = report["targets"].as_array().unwrap().iter();
    let known: Vec<String> =
        targets.map(|it| format!("{} {}", it["cuda"], it["archs"]).replace('"', "")).collect();
    assert_eq!(known, ["12.4 [sm_75]", "12.4 [sm_90]"]);
    assert!(!shell(&project, "git status --porcelain").stdout.contains(".deice"));
    project.run("check --format html").expect(0, "Hungriest: peak memory");
}

#[test]
fn queries_pass_by_and_triage_says_when_there_is_nothing_to_take_up() {
    let project = project("");
    run(&project, "triage").expect(2, "no build is recorded here");
    run(&project, "build sh -c 'nvcc --version; nvcc -M a.cu; nvcc --dryrun -c a.cu'")
        .expect(0, "compiled no CUDA file");
    run(&project, "build nvcc -c a.cu").expect(0, "can carry");
    run(&project, "triage").expect(2, "has no crash");
}

#[test]
fn a_record_gives_way_to_a_newer_build_file() {
    let project = project("");
    project.write("Makefile", "all:\n\tnvcc -arch=$(ARCH) -c a.cu\n");
    run(&project, "build make ARCH=sm_80").expect(0, "");
    project.run("targets a.cu").expect(0, "sm_80");
    shell(&project, "touch -d yesterday .deice/build.jsonl").expect(0, "");
    project.write("Makefile", "all:\n\tnvcc -arch=sm_90 -c a.cu\n");
    assert!(!project.run("targets a.cu").expect(0, "sm_90").output.contains("sm_80"));
    project.write("Makefile", "all:\n\t./compile.sh\n");
    project.run("targets a.cu").expect(0, "sm_80").expect(0, "a build file has changed");
}

#[test]
fn the_first_format_of_the_record_opens() {
    let project = project("");
    let line = include_str!("../../fixtures/build-1.jsonl");
    project.write(
        ".deice/build.jsonl",
        &line.replace("/project", &project.path("").to_string_lossy()),
    );
    project.run("targets a.cu").expect(0, "sm_90").expect(0, "12.4");
}

#[test]
fn pytorch_gets_the_compiler_that_the_build_itself_chooses() {
    let project = project("");
    shell(&project, "mkdir other && cp -r cuda/bin other && echo 'touch chosen' >>other/bin/nvcc")
        .expect(0, "");
    run(&project, "build -- sh -c 'export CUDA_HOME=$PWD/other; $PYTORCH_NVCC -c a.cu'")
        .expect(0, "recorded 1 compile");
    assert!(project.path("chosen").exists());
}

#[test]
fn a_background_child_outlives_the_build_and_can_still_print() {
    let project = project("");
    project
        .write("run.sh", "(while [ ! -e go ]; do sleep 0.05; done; echo late && touch done) &\n");
    let mut build = deice(&project, "build sh run.sh");
    assert!(build.stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap().success());
    project.write("go", "");
    wait_until("it has printed", || project.path("done").exists());
}

#[test]
fn a_suspended_launcher_holds_up_no_other() {
    let project =
        project("case $* in *a.cu*) touch started; while [ ! -e go ]; do sleep 0.05; done; esac");
    let mut first = deice(&project, "launch --memory-mib 100 nvcc -c a.cu").spawn().unwrap();
    wait_until("it compiles", || project.path("started").exists());
    shell(&project, &format!("kill -STOP {}", first.id())).expect(0, "");
    run(&project, "launch --memory-mib 100 nvcc -c b.cu").expect(0, "");
    shell(&project, &format!("touch go; kill -CONT {}", first.id())).expect(0, "");
    assert!(first.wait().unwrap().success());
}
