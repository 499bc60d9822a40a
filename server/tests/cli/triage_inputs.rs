//! The other ways into a triage: PTX, Triton, NVRTC, a device link and a log.

use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use crate::project::{NAMED_OPERAND, Project, Run, installed_nvcc, repository, required_nvcc};
use crate::triage::{case, gist, marked_lines};

/// With the nvcc of CUDA 13.5 and its stages on `PATH`.
fn with_toolkit(mut command: Command) -> Run {
    let path = format!("{}:/usr/bin:/bin", required_nvcc().parent().unwrap().display());
    Run::of(command.env("PATH", path))
}

#[track_caller]
fn result_of(project: &Project, arguments: &str) -> Value {
    let options = "triage --format json --no-toolkits --no-rules";
    let run = with_toolkit(project.command(&format!("{options} {arguments}")));
    serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{}", run.output))
}

fn shell(project: &Project, script: &str) -> Run {
    let mut command = Command::new("sh");
    command.args(["-c", &format!("ulimit -c 0; {script}")]).current_dir(project.path(""));
    with_toolkit(command)
}

fn installed_jit(name: &str) -> PathBuf {
    let run = Run::of(Command::new(repository().join("scripts/install-jit")).arg(name));
    run.expect(0, "").stdout.trim().into()
}

/// The arguments of the triage that `deice log` suggests for a log's first failure.
#[track_caller]
fn suggested_triage(project: &Project, log: &str) -> String {
    let run = project.run(&format!("log {log}"));
    let command = run.output.split_once("run `deice triage ").map(|(_, rest)| rest.split('`'));
    command.and_then(|mut parts| parts.next()).unwrap_or_else(|| panic!("{}", run.output)).into()
}

#[test]
#[ignore = "needs nvcc"]
fn ptx_with_no_line_information_has_its_own_line_blamed_and_is_reduced() {
    let text = case("prefetch.ptx");
    let line = marked_lines(&text)[0];
    let project = Project::with(&[("k.ptx", &text.replace('\n', "\r\n"))]);
    let result = result_of(&project, "k.ptx --reduce small.ptx --report out");
    assert_eq!(gist(&result), format!("crash ptxas prefetch k.ptx {line}"));
    assert_eq!(result["failures"].as_array().unwrap().len(), 1);
    assert_eq!(result["workarounds"][0]["flags"], json!(["-O0"]));
    assert!(!project.read("small.ptx").contains("clear"));
    shell(&project, "ptxas -arch=sm_90 -O0 small.ptx").expect(0, "");
    shell(&project, "ptxas -arch=sm_90 small.ptx").expect(255, "C7907");
    shell(&project, "out/reproduce.sh").expect(255, "C7907");
}

#[test]
fn ptx_past_the_limit_is_refused_before_any_compiler_is_sought() {
    let project = Project::empty();
    std::fs::File::create(project.path("k.ptx")).unwrap().set_len(257 << 20).unwrap();
    project.run("triage k.ptx").expect(2, "256 MiB");
}

#[test]
#[ignore = "needs nvcc"]
fn tritons_log_leads_to_the_python_line_and_to_a_variable_that_works() {
    let text = case("prefetch.py");
    let project = Project::with(&[("prefetch.py", &text)]);
    let python = format!(
        "PYTHONPATH='{}' TRITON_CACHE_DIR=cache TMPDIR=\"$PWD\" python3 prefetch.py",
        installed_jit("triton").display()
    );
    shell(&project, &format!("{python} >run.log 2>&1")).expect(1, "");
    let expected = format!("crash ptxas prefetch prefetch.py {}", marked_lines(&text)[0]);
    let result = result_of(&project, &suggested_triage(&project, "run.log"));
    assert_eq!(gist(&result), expected);
    assert_eq!(result["culprits"][0]["calls"][0]["message"], "`prefetch` calls `fetch`");
    let variables = result["workarounds"][0]["environment"].as_object().unwrap();
    let (name, value) = variables.iter().next().unwrap();
    shell(&project, &format!("{name}={value} {python}")).expect(0, "");
    assert_eq!(gist(&result_of(&project, "--log run.log")), expected);
}

#[test]
#[ignore = "needs nvcc"]
fn nvrtc_dies_in_a_child_and_compiles_the_instances_that_are_named() {
    let text = r#"template <class Wide> __global__ void spread(double* out, Wide value) {
  out += threadIdx.x;
  asm volatile("st.global.v2.f64 [%0], {%1, %1};" ::"l"(out), "q"(value) : "memory");
}
extern "C" __global__ void clear(double* out) { *out = 0; }
"#;
    let (project, library) = (Project::with(&[("k.cu", text)]), installed_jit("nvrtc"));
    let triage = |options: &str| {
        let nvrtc = format!("--nvrtc '{}' -- -arch=sm_90 --device-int128", library.display());
        result_of(&project, &format!("k.cu {options} {nvrtc}"))
    };
    assert_eq!(triage("--confirm-only")["outcome"], "not-reproduced");
    let result = triage("--name-expression 'spread<__int128>' --report out");
    assert_eq!(
        (gist(&result).as_str(), &result["signal"]),
        ("crash ptxas spread k.cu 3", &json!(8))
    );
    assert!(!project.read("out/repro.cu").contains("clear"));
    shell(&project, &format!("out/reproduce.sh '{}'", library.display())).expect(128 + 8, "");
}

const CALLER: &str = "__device__ int* pool();
__global__ void gather(int* p) {
  __shared__ int own[8192];
  own[*p] = 1;
  pool()[p[1]] = own[p[2]];
}
";
const CALLEE: &str = "__device__ int* pool() { __shared__ int ints[8192]; return ints; }\n";

#[test]
#[ignore = "needs nvcc"]
fn a_failure_of_the_device_link_is_traced_from_its_log_to_a_file_and_line() {
    let project = Project::with(&[("gather.cu", CALLER), ("pool.cu", CALLEE)]);
    let build = "set -x; nvcc -dc gather.cu pool.cu && nvcc -dlink gather.o pool.o -o all.o";
    shell(&project, &format!("({build}) >build.log 2>&1")).expect(255, "");
    let result = result_of(&project, &suggested_triage(&project, "build.log"));
    let found = gist(&result);
    let arrays = ["gather.cu 3", "pool.cu 1"].map(|it| format!("limit nvlink gather {it}"));
    assert!(arrays.contains(&found), "{found}");

    let alone = result_of(&project, "gather.cu --confirm-only -- -rdc=true");
    assert_eq!(alone["outcome"], "ok");
    assert!(alone["doubts"][0].as_str().unwrap().contains("pool.cu"), "{alone:#}");
}

#[test]
#[ignore = "needs nvcc"]
fn a_crash_that_only_link_time_optimisation_meets_is_found() {
    let store = r#"__device__ void store(double* out) {
  asm volatile("{ .reg .b128 q; mov.b128 q, {%0, %0}; st.global.v2.f64 [%0], {q, q}; }" ::"l"(out));
}
__global__ void k(double* out) { store(out); }
"#;
    let project = Project::with(&[("k.cu", store)]);
    let flags = "-- -dlto -arch=sm_90";
    let older = installed_nvcc("12.4").expect("this test needs `scripts/install-toolkit 12.4`");
    let result =
        result_of(&project, &format!("k.cu --confirm-only --nvcc '{}' {flags}", older.display()));
    assert_eq!((&result["outcome"], &result["stage"]), (&json!("crash"), &json!("nvlink")));
    // NVIDIA's wheels have libnvvm where nvlink does not look for it.
    let result = result_of(&project, &format!("k.cu --confirm-only {flags}"));
    assert_eq!(result["outcome"], "not-reproduced");
    assert!(result["doubts"][0].as_str().unwrap().contains("libnvvm.so"), "{result:#}");
}

#[test]
#[ignore = "needs nvcc"]
fn a_logs_command_runs_in_its_folder_but_starts_none_of_its_programs() {
    let project = Project::with(&[
        ("src/a.cu", "#include <lane.h>\n"),
        ("build/made/lane.h", &format!("#ifdef LANES\n{NAMED_OPERAND}#endif\n")),
    ]);
    let (build, mark) = (project.path("build"), project.path("ran"));
    for program in ["build/nvcc", "build/g++"] {
        project.write(program, &format!("#!/bin/sh\ntouch '{}'\n", mark.display()));
        shell(&project, &format!("chmod +x {program}")).expect(0, "");
    }
    let triage = |flags: &str| {
        let command = format!("{0}/nvcc -ccbin {0}/g++ -Imade {flags}", build.display());
        let log = format!(
            "make[1]: Entering directory '{}'\n{command} -ptx ../src/a.cu\n\
             nvcc error   : 'cicc' died due to signal 11\n",
            build.display()
        );
        project.write("build.log", &log);
        with_toolkit(project.command("triage --log build.log --confirm-only --no-rules"))
    };
    triage(&format!("-DLANES '-DNOW=$(touch {})'", mark.display()))
        .expect(1, "nvcc -Imade -DLANES -ptx ")
        .expect(1, "cicc crashes");
    triage("").expect(2, "not reproduced").expect(2, "were left out: -ccbin");
    triage("-include absent.h").expect(2, "not reproduced: this is an ordinary error");

    // With no command in the log, the project's flags stand in, and are trusted no more.
    project.write("g++/gcc", &project.read("build/g++"));
    shell(&project, "chmod +x g++/gcc").expect(0, "");
    project.write("deice.toml", "flags = \"-ccbin g++ -Ibuild/made -DLANES -ptx\"");
    let step = "[ 50%] Building CUDA object CMakeFiles/a.dir/src/a.cu.o";
    project.write("build.log", &format!("{step}\nnvcc error   : 'cicc' died due to signal 11\n"));
    with_toolkit(project.command("triage --log build.log --confirm-only --no-rules"))
        .expect(1, "nvcc -Ibuild/made -DLANES -ptx ");
    assert!(!mark.exists());
}

#[test]
#[ignore = "needs nvcc"]
fn an_extension_of_pytorch_gets_its_include_folders_or_is_told_how() {
    let project = Project::with(&[("k.cu", "#include <torch/extension.h>\n")]);
    let triage = |packages: &str| {
        let mut command = project.command("triage k.cu --confirm-only -- -ptx");
        command.env("PYTHONPATH", project.path(packages));
        with_toolkit(command)
    };
    project.write("bare/torch/__init__.py", "");
    triage("bare").expect(2, "include_paths()");
    project.write("whole/torch/__init__.py", "raise SystemExit('it is not to be imported')");
    project.write("whole/torch/include/torch/csrc/api/include/torch/extension.h", "");
    triage("whole").expect(0, "ok: it compiled");
}
