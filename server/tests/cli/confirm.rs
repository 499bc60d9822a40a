//! `deice check --confirm`, with the real compiler.

use crate::project::{Project, QUERY, Run, required_nvcc};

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
fn code_in_a_macros_call_of_several_lines_is_settled_at_its_own_line() {
    let body = "#include <nv/target>\n\
        __global__ void k(int* p) {\n\
        NV_IF_TARGET(NV_IS_DEVICE, (*p = 1;\n  if (BYTES > 8) TOO_NEW;))\n\
        NV_IF_TARGET(NV_IS_DEVICE, (p[1] = 1;\n  if (BYTES < 8) TOO_NEW;))\n\
        NV_IF_ELSE_TARGET(NV_PROVIDES_SM_90, (TOO_NEW;),\n  (TOO_NEW;))\n\
        NV_IF_TARGET(NV_IS_DEVICE, (\n  if (BYTES < 8) TOO_NEW;\n  if (BYTES > 8) TOO_NEW;))\n}\n";
    let [_, after] = confirmed(body, "--cuda 13.5", "-arch=sm_80");
    let lines = [(7, "error"), (11, "error"), (12, "error"), (13, "info"), (14, "info")];
    assert_eq!(
        after,
        lines.map(|(line, level)| format!("k.cu:{line} ptx-needs-newer-arch {level}"))
    );
}

#[test]
#[ignore = "needs nvcc"]
fn a_failure_in_a_macros_call_is_not_put_on_its_dead_line() {
    let kernel = |first: &str, second: &str| {
        format!(
            "#define RUN(...) __VA_ARGS__\n__global__ void k() {{ RUN(\n{first}\nif (BYTES < 8) {second};\n) }}\n"
        )
    };
    let settled = |body: &str| confirmed(body, "--cuda 13.5", "-arch=sm_80")[1].clone();
    let other_rule = kernel("TOO_NEW;", "asm volatile(\"wgmma.fence.sync.aligned;\")");
    assert_eq!(
        settled(&other_rule),
        ["k.cu:6 ptx-needs-newer-arch error", "k.cu:7 ptx-needs-arch-specific-target info"]
    );
    let silenced = kernel("TOO_NEW; // deice: ignore[ptx-needs-newer-arch]", "TOO_NEW");
    assert_eq!(settled(&silenced), ["k.cu:7 ptx-needs-newer-arch info"]);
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
    // It stalls for over ten times the limit, so that a fast machine meets the limit too.
    let slow = "__device__ __forceinline__ float sum(const float* in, float s) {\n#pragma unroll\n  \
        for (int i = 0; i < BYTES / BYTES * 4096; ++i) s = s * in[i] + 1;\n  return s;\n}\n\
        __global__ void k(float* d, float* a, float* b) {\n  \
        *d = sum(a, d[0]) + sum(b, d[1]) + sum(d, d[2]);\n}\n";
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
fn a_compiler_that_does_not_run_is_an_error_whatever_is_unsettled() {
    let project = Project::with(&[("k.cu", "__global__ void k() {}\n")]);
    project
        .run("check --confirm --nvcc absent -- -arch=sm_80")
        .expect(2, "give the path of an nvcc");
    project.write("k.cu", &format!("{UNKNOWN}{BRANCHES}"));
    project.run("check --confirm --nvcc absent -- -arch=sm_80").expect(2, "absent");
    project.run("check --jobs 2").expect(2, "--confirm");
}

fn confirm_in(project: &Project) -> Run {
    project.run(&format!("check --confirm --nvcc {} -- -arch=sm_80", required_nvcc().display()))
}

/// One line, with a kernel that has this many bytes of shared memory.
fn sharing(name: &str, bytes: &str) -> String {
    format!(
        "__global__ void {name}(char* p) {{ __shared__ char a[{bytes}]; \
         a[*p] = 1; __syncthreads(); *p = a[p[1]]; }}\n"
    )
}

#[test]
#[ignore = "needs nvcc"]
fn the_function_that_ptxas_names_takes_the_blame() {
    let big = sharing("big", "BYTES * 1000");
    let after =
        |start: &str| confirmed(&format!("{start}{big}"), "--cuda 13.5", "-arch=sm_80")[1].clone();
    let error = |line: usize| format!("k.cu:{line} shared-memory-overflow error");
    let never = format!(
        "template <int N> {}template <int N> void run() {{ \
         if constexpr (BYTES < N) never<90000><<<1, 1>>>(0); }}\n",
        sharing("never", "N")
    );
    assert_eq!(after(&format!("{never}void start() {{ run<0>(); }}\n")), [error(7)]);
    assert_eq!(after(&sharing("small", "BYTES")), [error(5), "k.cu:4 gap".into()]);
    assert_eq!(after(&sharing("known", "90000")), [error(4), error(5)]);
}

#[test]
#[ignore = "needs nvcc"]
fn code_of_another_architecture_or_statement_makes_no_warning() {
    let body = "__global__ void k() {\n#ifdef __CUDA_ARCH__\n\
        if (BYTES / BYTES * __CUDA_ARCH__ >= 900) TOO_NEW;\n#endif\n}\n";
    let flags = "-gencode=arch=compute_80,code=sm_80 -gencode=arch=compute_90,code=sm_90";
    let [before, after] = confirmed(body, "--cuda 12.4", flags);
    assert_eq!((before.len(), after.len()), (1, 0));

    let body = "__global__ void a() { if (BYTES > 8) TOO_NEW; }\n\
        __global__ void b(int* p) { if (BYTES < 8) TOO_NEW; else *p = 1; }\n\
        __global__ void c() { if (BYTES < 8) TOO_NEW; else asm volatile(\"membar.gl;\"); }\n\
        __device__ int outside();\n\
        __global__ void d(int* p) { *p = BYTES < 8 ? outside() : 1; }\n";
    let [before, after] = confirmed(body, "--cuda 13.5", "-arch=sm_80");
    assert_eq!(before.len(), 4);
    assert_eq!(after, ["k.cu:4 ptx-needs-newer-arch error"]);
}

#[test]
#[ignore = "needs nvcc"]
fn an_asm_that_ptxas_did_not_get_to_becomes_a_warning() {
    let body = "__global__ void k() {\n  asm volatile(\"?\");\n  if (BYTES > 8) TOO_NEW;\n}\n";
    let [_, after] = confirmed(body, "--cuda 13.5", "-arch=sm_80");
    assert_eq!(after, ["k.cu:6 ptx-needs-newer-arch warning", "k.cu:5 gap"]);
}

#[test]
#[ignore = "needs nvcc"]
fn a_failure_obeys_comments_and_settings() {
    let unsettled = "__device__ int outside();\n\
        __global__ void u(int* p) { if (BYTES < 8) *p = outside(); }\n";
    let asm = "__global__ void k() {\n  TOO_NEW;\n}\n";
    let silenced = asm.replace("NEW;", "NEW; // deice: ignore[ptx-needs-newer-arch]");
    let project = Project::with(&[("k.cu", &format!("{UNKNOWN}{unsettled}{silenced}"))]);
    confirm_in(&project).expect(0, "no findings");
    for bytes in ["90000", "BYTES * 1000"] {
        let big = format!("// deice: ignore[shared-memory-overflow]\n{}", sharing("big", bytes));
        project.write("k.cu", &format!("{UNKNOWN}{unsettled}{big}"));
        confirm_in(&project).expect(0, "no findings");
    }
    project.write("k.cu", &format!("{UNKNOWN}{unsettled}{asm}"));
    project.write("deice.toml", "rules.ptx-needs-newer-arch = \"off\"\n");
    confirm_in(&project).expect(0, "no findings");
}

#[test]
#[ignore = "needs nvcc"]
fn a_confirmed_error_reads_plainly() {
    let project = Project::with(&[("k.cu", &format!("{UNKNOWN}{BRANCHES}"))]);
    let run = confirm_in(&project);
    run.expect(1, "your nvcc fails on it");
    assert!(!run.stdout.contains("13.5 to"), "{}", run.stdout);
    project.write("k.cu", &format!("{UNKNOWN}{}", sharing("big", "BYTES * 1000")));
    confirm_in(&project).expect(1, "]: the compiler says \"Entry function 'big(char*)' uses");
}

#[test]
#[ignore = "needs nvcc"]
fn a_header_that_no_source_includes_is_named() {
    let project = Project::with(&[("k.cuh", &format!("{UNKNOWN}{BRANCHES}"))]);
    confirm_in(&project).expect(0, "no source that is checked includes k.cuh");
}
