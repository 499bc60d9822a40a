//! `deice log`: its output, and the way from a log to the source. The reader's own tests are in `src/log`.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::project::{Project, Run, repository, required_nvcc};

const GOTOS: &str = "../queries/shared-goto-label/examples/plain.cu";

const TILES: &str = "namespace img {
__global__ void tile(int* p) { *p = 1; }
template <int N> __global__ void tile(float* p) {
  __shared__ float s[N];
  s[threadIdx.x] = *p;
  __syncthreads();
  *p = s[int(*p)];
}
template __global__ void tile<20000>(float*);
}
";

fn piped(project: &Project, arguments: &str, log: &[u8]) -> Run {
    let mut command = project.command(arguments);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(log).unwrap();
    child.wait_with_output().unwrap().into()
}

/// The given keys of each failure.
fn failures(project: &Project, log: impl AsRef<[u8]>, keys: &str) -> Value {
    let run = piped(project, "log --format json -", log.as_ref());
    let report: Value = serde_json::from_str(&run.stdout.replace("\\\\", "/"))
        .unwrap_or_else(|_| panic!("{}", run.output));
    let fields =
        |failure: &Value| keys.split(' ').map(|key| failure[key].clone()).collect::<Value>();
    report["failures"].as_array().unwrap().iter().map(fields).collect()
}

fn sample(name: &str) -> String {
    std::fs::read_to_string(repository().join(format!("server/tests/logs/{name}.log"))).unwrap()
}

#[test]
fn json_has_the_keys_of_the_interface() {
    let log = sample("forum-curly-quotes") + &sample("windows-x86-host-compiler");
    let expected = json!([
        [
            "crash",
            "ptxas",
            11,
            "layers.cu",
            "convolve(float*, float const*, float const*, unsigned int)",
            "sm_10",
            "4.0",
            null
        ],
        ["crash", "cudafe++", "0xC0000005", "first.cu", null, null, "12.6", "host-compiler"],
    ]);
    assert_eq!(
        failures(&Project::empty(), log, "cause stage signal source kernel arch cuda setup"),
        expected
    );
}

#[test]
fn text_has_the_table_and_ends_with_the_next_step() {
    let project = Project::with(&[("old.log", &sample("forum-curly-quotes"))]);
    let run = project.run("log old.log");
    run.expect(1, "pool(float*, float const*, unsigned int)")
        .expect(1, "`-Xptxas -O2`, then `-Xptxas -O1`");
    assert!(
        run.stdout.lines().last().unwrap().contains("deice triage layers.cu -- --ptxas-options=-v"),
        "{}",
        run.stdout
    );
}

#[test]
fn what_is_no_failure_of_nvcc_exits_with_0_and_what_is_no_log_with_2() {
    let project = Project::empty();
    let log = sample("none-error-then-interrupt");
    piped(&project, "log --echo -", log.as_bytes())
        .expect(0, "Ctrl-C")
        .expect(0, "Waiting for unfinished jobs");
    piped(&project, "log -", b"").expect(0, "2>&1");
    piped(&project, "log -", b"\x1F\x8B\x08").expect(2, "gzip -dc");
    project.run("log missing.log").expect(2, "cannot read the log `missing.log`");
}

#[test]
fn another_machines_log_leads_to_the_line() {
    let gotos = std::fs::read_to_string(repository().join("server").join(GOTOS)).unwrap();
    let line = gotos.lines().position(|line| line.contains("//~")).unwrap() + 1;
    let project = Project::with(&[
        ("src/walk.cu", &gotos),
        ("old/walk.cu", ""),
        ("src/tiles.cu", "#include \"tiles.cuh\"\n"),
        ("include/tiles.cuh", TILES),
        ("lone.cu", "\nextern \"C\" __global__ void lone() {}\n"),
    ]);
    let log = r"ptxas fatal   : Register allocation failed with register count of '16' in function 'lone'
        C:\CUDA\v6.0\bin\nvcc.exe -G -arch=sm_35 -c D:\ci\src\walk.cu
        nvcc error   : 'ptxas' died with status 0xC0000005 (ACCESS_VIOLATION)
        /opt/cuda-12.9/bin/nvcc -arch=sm_86 -c /ci/src/tiles.cu
        ptxas error   : Entry function '_ZN3img4tileILi20000EEEvPf' uses too much shared data (0x13880 bytes, 0xc000 max)
        /opt/cuda-6.0/bin/nvcc -G -arch=sm_35 -c /ci/old/walk.cu
        nvcc error   : 'ptxas' died due to signal 11";
    let expected = json!([
        ["lone.cu", 2, []],
        ["src/walk.cu", line, ["shared-goto-label"]],
        ["include/tiles.cuh", 4, ["shared-memory-overflow"]],
        ["old/walk.cu", null, []],
    ]);
    assert_eq!(failures(&project, log, "file line rules"), expected);
}

#[test]
fn the_advice_fits_the_logs_command() {
    let project = Project::with(&[("cuda/nvcc", "")]);
    let advice = |command: &str, output: &str| {
        failures(&project, format!("{command}\n{output}\n"), "next_steps").to_string()
    };
    let death = "nvcc error   : 'ptxas' died due to signal 11";
    let limit =
        "nvlink error   : Entry function 'k' uses too much shared data (0xc004 bytes, 0xc000 max)";
    let own_nvcc = format!("\"{}\" -c a.cu", project.path("cuda/nvcc").display());
    let cases = [
        ("nvcc -Xptxas -O1 -c a.cu", death, "with `-Xptxas -O0`.", "-O2"),
        (
            "nvcc -Xptxas=-O0 -Xcicc -O2 -c a.cu",
            death,
            "with `-Xcicc -O1`, then `-Xcicc -O0`",
            "`-Xptxas",
        ),
        ("/ci/cuda-13.1/bin/nvcc -c a.cu", death, "with CUDA 13.1 (`--nvcc PATH`)", "incomplete"),
        (own_nvcc.as_str(), death, "deice triage a.cu --nvcc ", "--nvcc PATH"),
        (
            "nvcc -optf a.rsp -c a.cu",
            death,
            "incomplete: add the build's `--options-file`",
            "--nvcc",
        ),
        (
            "Building wheel for yaml (setup.py) ... done\nnvcc -c a.cu",
            death,
            "run `deice triage a.cu`",
            "pip",
        ),
        (
            "Building wheel for ops (setup.py) ... error\nnvcc -c /tmp/pip-a/a.cu",
            death,
            "NVCC_APPEND_FLAGS",
            "triage /",
        ),
        (
            "torch/_inductor/fx.py:1: UserWarning: slow\n  File \"cupy/cuda/compiler.py\", line 7",
            "NVRTCError: NVRTC_ERROR_INTERNAL_ERROR (11)",
            "CUPY_DUMP_CUDA_SOURCE_ON_ERROR",
            "TRITON",
        ),
        (
            "clang++ -x cuda --cuda-gpu-arch=sm_75 -c a.cu",
            "ptxas a.s, line 23; error   : Feature 'redux' requires .target sm_80 or higher",
            "`--cuda-gpu-arch=sm_80`",
            "float16",
        ),
        ("nvcc -c a.cu", "nvcc error   : 'cicc' died with status 3221225725", "out of stack", "-v"),
        ("Traceback", "nvJitLinkError: ERROR_INTERNAL (6)", "another release", "make VERBOSE"),
        ("nvcc -dlink a.o -o all.o", limit, "give its sources to `deice triage`", "triage a.cu"),
    ];
    for (command, output, wanted, unwanted) in cases {
        let advice = advice(command, output);
        assert!(advice.contains(wanted) && !advice.contains(unwanted), "{command}: {advice}");
    }
}

#[test]
fn ptx_that_is_too_new_names_the_release_that_reads_it() {
    let project = Project::with(&[]);
    for (version, release) in [("7.8", "11.8"), ("8.5", "12.5"), ("8.7", "12.8"), ("9.1", "13.1")] {
        let log = format!(
            "clang++ -x cuda --cuda-gpu-arch=sm_75 -c a.cu\n\
             ptxas a-sm_75.s, line 5; fatal   : Unsupported .version {version}; current version is '7.2'\n"
        );
        let advice = piped(&project, "log -", log.as_bytes()).output;
        assert!(
            advice.contains(&format!("`--cuda-path` the folder of CUDA {release} or later")),
            "{advice}"
        );
    }
}

#[test]
fn include_folders_are_followed_from_where_the_build_ran() {
    let gotos = std::fs::read_to_string(repository().join("server").join(GOTOS)).unwrap();
    let project = Project::with(&[
        ("src/walk.cu", "#include <walk.cuh>\n"),
        ("src/lost.cu", "#include \"generated.cuh\"\n"),
        ("include/walk.cuh", &gotos),
        ("build/notes.txt", "private\n"),
    ]);
    let log = |folder: &str, flags: &str| {
        format!(
            "cd {folder} && /ci/cuda-6.0/bin/nvcc -G -arch=sm_35 {flags}\nnvcc error   : 'ptxas' died due to signal 11"
        )
    };
    for log in [
        log(project.path("build").to_str().unwrap(), "-I../include -c ../src/walk.cu"),
        log("/ci/build", "-I ../include -c ../src/walk.cu"),
        log("/ci/build", "-I/ci/include -c /ci/src/walk.cu"),
    ] {
        let found = failures(&project, &log, "file next_steps");
        assert_eq!(found[0][0], "include/walk.cuh", "{log}");
        assert!(
            found[0][1].to_string().contains("triage src/walk.cu -- -G -arch=sm_35 -Iinclude`"),
            "{found}"
        );
    }
    let unread = failures(&project, log("/ci", "-c src/lost.cu"), "rules_are_candidates rules");
    assert!(
        unread[0][0] == true && unread[0][1].to_string().contains("shared-goto-label"),
        "{unread}"
    );
    let no_source =
        "nvcc -c b.cu\nbuild/notes.txt(1): internal error: assertion failed at: \"x.c\", line 7";
    assert_eq!(failures(&project, no_source, "file"), json!([[null]]));
}

#[test]
#[ignore = "needs nvcc, make, ninja and CMake"]
fn real_builds_are_read() {
    let crash = std::fs::read_to_string(
        repository().join("queries/return-in-statement-expression-in-try/examples/plain.cu"),
    )
    .unwrap();
    let line = crash.lines().position(|line| line.contains("//~")).unwrap() + 1;
    let nvcc = required_nvcc();
    let compile = format!("{} -cubin -arch=sm_80", nvcc.display());
    let project = Project::with(&[
        ("crash.cu", &crash),
        ("tiles.cu", TILES),
        ("Makefile", &format!("all: crash.o tiles.o\n%.o: %.cu\n\t{compile} $< -o $@\n")),
        (
            "build.ninja",
            &format!(
                "rule cu\n command = {compile} $in -o $out\nbuild crash.o: cu crash.cu\nbuild tiles.o: cu tiles.cu\n"
            ),
        ),
        (
            "CMakeLists.txt",
            "cmake_minimum_required(VERSION 3.18)\nproject(p CUDA)\nadd_library(p OBJECT crash.cu tiles.cu)\n",
        ),
    ]);
    let cmake = format!(
        "cmake -B b -DCMAKE_CUDA_COMPILER={} -DCMAKE_CUDA_COMPILER_WORKS=1 -DCMAKE_CUDA_ARCHITECTURES=80",
        nvcc.display()
    );
    for build in ["make -k -j2".into(), "ninja -k0".into(), format!("{cmake} && make -C b -k -j2")]
    {
        let script = format!("ulimit -c 0; ({build}) 2>&1");
        let log = Command::new("sh")
            .args(["-c", &script])
            .current_dir(project.path(""))
            .output()
            .unwrap()
            .stdout;
        let mut found = failures(&project, &log, "cause file line cuda rules");
        found.as_array_mut().unwrap().sort_by_key(Value::to_string);
        let expected = json!([
            ["crash", "crash.cu", line, "13.5", ["return-in-statement-expression-in-try"]],
            ["limit", "tiles.cu", 4, "13.5", ["shared-memory-overflow"]],
        ]);
        assert_eq!(found, expected, "{}", String::from_utf8_lossy(&log));
    }
}

#[test]
fn clang_gets_a_rules_fix_of_the_source_and_no_flag_of_nvcc() {
    let log = "clang++ -x cuda --cuda-gpu-arch=sm_90 -O3 -c k.cu -o k.o\n\
        ptxas fatal   : (C7907) Internal compiler error.\n\
        ptxas fatal   : Ptx assembly aborted due to errors\n\
        clang++: error: ptxas command failed with exit code 255 (use -v to see invocation)\n";
    let source = include_str!("../../../queries/cp-async-zero-cache-policy/examples/plain.cu");
    let project = Project::with(&[("k.cu", source), ("build.log", log)]);
    for command in ["log build.log", "triage --log build.log"] {
        let advice = project.run(command).output;
        let steps: String = advice.lines().filter(|line| line.starts_with("next: ")).collect();
        for wanted in ["Remove the cache hint.", "-Xcuda-ptxas -O0", "--cuda-device-only"] {
            assert!(steps.contains(wanted), "{advice}");
        }
        assert!(!steps.contains("-Xptxas") && !advice.contains("is not here"), "{advice}");
    }
}
