//! `deice check --confirm`, with the real compiler.

use crate::project::{Project, QUERY, required_nvcc};

/// Neither the size nor the conditions can be known without the system's headers.
const UNKNOWN: &str = "#include <sys/stat.h>\n\
    #define TOO_NEW asm volatile(\"griddepcontrol.wait;\")\n\
    constexpr int BYTES = sizeof(struct stat);\n";

fn confirmed(body: &str, options: &str, flags: &str) -> [Vec<String>; 2] {
    let project = Project::with(&[("k.cu", &format!("{UNKNOWN}{body}"))]);
    let confirm = format!("--confirm --nvcc {}", required_nvcc().display());
    ["", &confirm].map(|confirm| project.outline(&format!("{options} {confirm} -- {flags}")))
}

const BRANCHES: &str = "__device__ void taken() { TOO_NEW; }\n\
    __device__ void dead() { TOO_NEW; }\n\
    __global__ void k() { if (BYTES > 8) taken(); else dead(); }\n";

#[test]
#[ignore = "needs nvcc"]
fn an_info_becomes_an_error_or_nothing() {
    let [before, after] = confirmed(BRANCHES, "--cuda 13.5", "-arch=sm_80");
    assert_eq!(before, ["k.cu:4 ptx-needs-newer-arch info", "k.cu:5 ptx-needs-newer-arch info"]);
    assert_eq!(after, ["k.cu:4 ptx-needs-newer-arch error"]);
}

#[test]
#[ignore = "needs nvcc"]
fn each_architecture_is_compiled_though_an_earlier_one_fails() {
    let body = "__global__ void k() {\n\
        #if __CUDA_ARCH__ == 750\n  if (BYTES > 8) TOO_NEW;\n\
        #else\n  if (BYTES > 8) TOO_NEW;\n#endif\n}\n";
    let flags = "-gencode=arch=compute_75,code=sm_75 -gencode=arch=compute_80,code=sm_80";
    let [_, after] = confirmed(body, "--cuda 13.5", flags);
    assert_eq!(after, ["k.cu:6 ptx-needs-newer-arch error", "k.cu:8 ptx-needs-newer-arch error"]);
}

#[test]
#[ignore = "needs nvcc"]
fn code_that_is_compiled_and_fails_only_on_another_release_becomes_a_warning() {
    let project = Project::with_rule();
    project.replace(QUERY, "(#eq?", "(#is? @finding emitted) (#eq?");
    let body = "__device__ int count;\n__device__ __noinline__ void boom() { ++count; }\n\
        __global__ void k() {\n  if (BYTES > 8) boom();\n  if (BYTES < 8) boom();\n}\n";
    project.write("k.cu", &format!("{UNKNOWN}{body}"));
    let confirm = format!("--confirm --nvcc {}", required_nvcc().display());
    let outline = |option| project.outline(&format!("k.cu --cuda 12.4 {option} -- -arch=sm_80"));
    assert_eq!(outline(""), ["k.cu:7 boom info", "k.cu:8 boom info"]);
    assert_eq!(outline(&confirm), ["k.cu:7 boom warning"]);
}

#[test]
#[ignore = "needs nvcc"]
fn a_gap_becomes_an_error_or_nothing_but_stays_for_another_release() {
    let kernel = |count: usize| {
        format!(
            "__global__ void k(char* p) {{ __shared__ char a[BYTES * {count}]; \
             a[*p] = 1; __syncthreads(); *p = a[p[1]]; }}\n"
        )
    };
    let [before, after] = confirmed(&kernel(2), "--cuda 13.5", "-arch=sm_80");
    assert_eq!((before, after), (vec!["k.cu:4 gap".to_owned()], vec![]));
    let [_, after] = confirmed(&kernel(1000), "--cuda 13.5", "-arch=sm_80");
    assert_eq!(after, ["k.cu:4 shared-memory-overflow error"]);
    for (options, flags) in [("--cuda 12.4", "-arch=sm_80"), ("--cuda 13.5", "-arch=sm_80 -dc")] {
        let [before, after] = confirmed(&kernel(2), options, flags);
        assert_eq!(before, after);
    }
}

#[test]
#[ignore = "needs nvcc"]
fn an_ordinary_error_settles_nothing_and_is_named() {
    let project = Project::with(&[("k.cu", &format!("{UNKNOWN}{BRANCHES}int x = nowhere;\n"))]);
    let options = format!("--confirm --nvcc {} -- -arch=sm_80", required_nvcc().display());
    let report = project.check(&options);
    assert_eq!(report["findings"].as_array().unwrap().len(), 2);
    let gap = &report["gaps"][0];
    assert_eq!((&gap["kind"], &gap["line"]), (&"compiler".into(), &7.into()));
    assert!(gap["reason"].as_str().unwrap().contains("\"nowhere\" is undefined"), "{gap}");
}

#[test]
#[ignore = "needs nvcc"]
fn only_unsettled_sources_are_compiled_and_under_the_limits() {
    let slow = "__global__ void sum(float* d) {\n#pragma unroll\n  \
        for (int i = 0; i < BYTES / BYTES * 200000; ++i) d[i * i % 977] += d[i] * d[i + 1];\n}\n";
    let project = Project::with(&[
        ("slow.cu", &format!("{UNKNOWN}{slow}")),
        ("settled.cu", "int x = nowhere;\n"),
    ]);
    let nvcc = required_nvcc();
    let run = project
        .run(&format!("check --confirm --nvcc {} --cpu-seconds 3 -- -arch=sm_80", nvcc.display()));
    run.expect(1, "Compiling 1 source").expect(1, "Compiled 1 of 1");
}

#[test]
fn a_compiler_is_needed_only_for_what_is_unsettled() {
    let project = Project::with(&[("k.cu", "__global__ void k() {}\n")]);
    let command = "check --cuda 12.8 --confirm --nvcc absent -- -arch=sm_80";
    project.run(command).expect(0, "no findings");
    project.write("k.cu", &format!("{UNKNOWN}{BRANCHES}"));
    project.run(command).expect(2, "absent");
    project.run("check --jobs 2").expect(2, "--confirm");
}
