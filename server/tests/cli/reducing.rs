//! `deice triage --reduce` and `--report`. What they write is judged by plain runs of the real compilers.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::project::{Project, Run, entries, installed_nvcc, name, required_nvcc};

const SECRET: &str = "hunter2-0123456789";

/// ptxas 13.5 dies on the store.
const STORES: &str = r#"#ifndef STORES_CUH
#define STORES_CUH
#include <config.h>
#define STORE(place, a, b) asm volatile("st.global.v2.f64 [%0], {%1, %2};" ::"l"(place), "q"(a), "q"(b) : "memory")
#if WIDE
__device__ inline void store(double* out, Wide a) { STORE(out, a, a); }
#else
#error "narrow"
#endif
#endif
"#;

const MAIN: &str = r#"#include <cstdint>
#include "stores.cuh"
#include "stores.cuh"
const char* token = TOKEN;
__global__ void clear(double* out) { *out = 0; }
__global__ void spread(double* out, Wide value) { store(out, value); }
"#;

/// The front end of 12.4 dies on ten `auto` parameters, before it has read the body that needs the include.
const AUTOS: &str = "#include <type_traits>
auto blend(auto a, auto b, auto c, auto d, auto e, auto f, auto g, auto h, auto i, auto j) {
  return std::is_same<int, long>();
}
__global__ void other(int* p) { *p = 1; }
";

fn compile(nvcc: &Path, flags: &str, code: &str) -> Run {
    let alone = Project::with(&[("alone.cu", code)]);
    let script = format!("ulimit -c 0; \"$0\" {flags} alone.cu");
    Run::of(Command::new("sh").args(["-c", &script]).arg(nvcc).current_dir(alone.path("")))
}

fn triage(project: &Project, nvcc: &Path, arguments: &str) -> Command {
    project.command(&format!(
        "triage --no-rules --format json --nvcc '{}' {arguments}",
        nvcc.display()
    ))
}

fn texts_under(folder: &Path) -> Vec<String> {
    let of = |path: std::path::PathBuf| match path.is_dir() {
        true => texts_under(&path),
        false => vec![std::fs::read_to_string(path).unwrap()],
    };
    entries(folder).into_iter().flat_map(of).collect()
}

#[test]
fn nothing_of_the_users_is_replaced() {
    let project = Project::with(&[("repro.cu", MAIN), ("docs/README.md", "mine")]);
    project.run("triage repro.cu --reduce ./repro.cu").expect(2, "the source file itself");
    project
        .run("triage repro.cu --reduce no/such.cu")
        .expect(2, "`no` for --reduce does not exist");
    project.run("triage repro.cu --report .").expect(2, "would replace the source file");
    project.run("triage repro.cu --report docs").expect(2, "already has a README.md");
    project.run("triage repro.cu --reduce docs/README.md").expect(2, "no earlier reduction");
    assert_eq!([project.read("repro.cu"), project.read("docs/README.md")], [MAIN, "mine"]);
}

#[test]
#[ignore = "needs nvcc"]
fn a_culprit_in_a_header_gives_a_reproducer_and_a_report_that_stand_alone() {
    let nvcc = required_nvcc();
    let project = Project::with(&[
        ("main.cu", MAIN),
        ("stores.cuh", STORES),
        ("third/config.h", "#pragma once\ntypedef __int128 Wide;\n"),
    ]);
    let flags =
        format!("-cubin -arch=sm_90 -lineinfo -isystem third -DWIDE '-DTOKEN=\"{SECRET}\"'");
    let link = "mkdir env && ln -s \"$(command -v g++)\" env/g++";
    Run::of(Command::new("sh").args(["-c", link]).current_dir(project.path(""))).expect(0, "");
    let host = "-forward-unknown-to-host-compiler -ccbin env/g++ -Xcompiler -fPIC,-I/srv/acme -Wall -Werror reorder";
    let mut command = triage(
        &project,
        &nvcc,
        &format!("main.cu --no-toolkits --reduce small.cu --report out -- {host} {flags}"),
    );
    let run = Run::of(command.env("API_TOKEN", SECRET));
    let result: Value = serde_json::from_str(&run.expect(1, "\"reduction\"").stdout).unwrap();

    let small = project.read("small.cu");
    assert!(
        small.lines().count() <= 12 && !small.contains('#') && !small.contains("clear"),
        "{small}"
    );
    assert_eq!(
        result["reduction"]["flags"],
        serde_json::json!(["-cubin", "-arch=sm_90", "-lineinfo"])
    );

    let files: Vec<_> = entries(&project.path("out"));
    let expected =
        ["README.md", "draft-rule", "repro.cu", "repro.ptx", "reproduce-ptxas.sh", "reproduce.sh"];
    assert_eq!(files.iter().map(|path| name(path)).collect::<Vec<_>>(), expected);
    let message = result["message"].as_str().unwrap();
    for script in ["out/reproduce.sh", "out/reproduce-ptxas.sh"] {
        let run = Run::of(Command::new(project.path(script)).env("NVCC", &nvcc));
        assert!(run.code != Some(0) && run.output.contains(message), "{}", run.output);
    }
    let page = project.read("out/README.md");
    assert!(
        ["release 13.5", "-Xptxas -O1", "ptxas -arch=sm_90"].iter().all(|it| page.contains(it)),
        "{page}"
    );
    let folders =
        [project.path("main.cu").parent().unwrap().to_owned(), std::env::home_dir().unwrap()];
    for private in folders.iter().map(|it| it.to_str().unwrap()).chain([SECRET, "main.cu", "acme"])
    {
        assert!(
            texts_under(&project.path("out")).iter().all(|text| !text.contains(private)),
            "{private}"
        );
    }
    // An earlier reduction may be replaced, so the next mistake is the one that is named.
    project
        .run("triage main.cu --reduce small.cu --report stores.cuh")
        .expect(2, "--report names the file");
    assert!(project.read("out/draft-rule/query.scm").contains("\"st.global\""));
    project.run("rules test out/draft-rule").expect(0, "1 rule tested: 0 mistakes");
    assert!(
        project
            .read("out/draft-rule/examples/plain.cu")
            .lines()
            .any(|it| it.contains("asm") && it.ends_with("//~ here"))
    );
}

#[test]
#[ignore = "needs nvcc"]
fn the_result_stays_valid_where_the_compiler_dies_before_it_would_complain() {
    let (old, new) = (
        installed_nvcc("12.4").expect("this test needs `scripts/install-toolkit 12.4`"),
        required_nvcc(),
    );
    let project = Project::with(&[("main.cu", AUTOS)]);
    let arguments =
        format!("main.cu --toolkit '{}' --reduce small.cu -- -cuda -std=c++20", new.display());
    Run::of(&mut triage(&project, &old, &arguments)).expect(1, "\"interrupted\": false");
    let small = project.read("small.cu");
    assert!(!small.contains("other"), "{small}");
    assert!(
        compile(&old, "-cuda -std=c++20", &small).output.contains("check_name_hiding"),
        "{small}"
    );
    compile(&new, "-cuda -std=c++20", &small).expect(0, "");
}

#[test]
#[ignore = "needs nvcc"]
fn ctrl_c_keeps_the_best_result_so_far() {
    let nvcc = required_nvcc();
    let project = Project::with(&[(
        "main.cu",
        &format!("{}__device__ int a, b;\n", crate::project::NAMED_OPERAND),
    )]);
    let mut command =
        triage(&project, &nvcc, "main.cu --no-toolkits --reduce small.cu --report out -- -ptx");
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let started = Instant::now();
    while !project.path("small.cu").exists() {
        assert!(started.elapsed() < Duration::from_secs(600), "no result was written");
        std::thread::sleep(Duration::from_millis(5));
    }
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -INT {}", child.id())])
            .status()
            .unwrap()
            .success()
    );
    Run::from(child.wait_with_output().unwrap()).expect(1, "\"interrupted\": true");
    compile(&nvcc, "-ptx", &project.read("small.cu")).expect(2, "symbolic operand");
    assert!(project.read("out/README.md").contains("The reduction was interrupted"));
}

#[test]
#[ignore = "needs nvcc"]
fn a_report_loses_short_secrets_and_the_scratch_folder_but_still_reproduces() {
    let code = r#"__global__ void k(double* out, int n, int root, __int128 a) {
  asm volatile("/* " PIN " */ st.global.v2.f64 [%0], {%1, %1};" ::"l"(out + n/root), "q"(a) : "memory");
}
"#;
    let (project, nvcc) = (Project::with(&[("main.cu", code), ("scratch/é", "")]), required_nvcc());
    let arguments =
        r#"main.cu --no-toolkits --report out -- -cubin -arch=sm_90 -lineinfo '-DPIN="hunter2"'"#;
    let mut command = triage(&project, &nvcc, arguments);
    command
        .env("DB_PASSWORD", "hunter2")
        .env("SORT_KEY", "global")
        .env("TMPDIR", project.path("scratch"));
    let result: Value =
        serde_json::from_str(&Run::of(&mut command).expect(1, "\"report\"").stdout).unwrap();
    assert_eq!(result["report"]["private"], serde_json::json!(["the value of SORT_KEY"]));
    for private in ["hunter2", "/scratch", "deice-copy", "/user", "was not seen to fail"] {
        assert!(
            texts_under(&project.path("out")).iter().all(|text| !text.contains(private)),
            "{private}"
        );
    }
    assert!(project.read("out/repro.ptx").contains("\"repro.cu\""));
    Run::of(Command::new(project.path("out/reproduce.sh")).env("NVCC", &nvcc))
        .expect(136, "Floating point exception");
}
