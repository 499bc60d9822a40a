//! A first run on a project: few infos and gaps, and the limits that only a whole build shows.

use crate::project::{GOTOS, Project, Run};

const EIGHT: &str =
    "__global__ void wide(int a, int b, int c, int d, int e, int f, int g, int* h) { *h = a; }\n";

fn run_without_nvcc(project: &Project, arguments: &str) -> Run {
    let mut command = project.command(arguments);
    Run::of(command.env("PATH", "").env_remove("CUDA_HOME").env_remove("CUDA_PATH"))
}

fn rules_without_nvcc(project: &Project, arguments: &str) -> Vec<String> {
    let run = run_without_nvcc(project, &format!("check --format json {arguments}"));
    let report: serde_json::Value = serde_json::from_str(&run.stdout).unwrap();
    let findings = report["findings"].as_array().unwrap();
    findings.iter().map(|finding| finding["rule"].as_str().unwrap().to_owned()).collect()
}

fn old_crashes_after(start: &str) -> Project {
    Project::with(&[("k.cu", &format!("{start}\n{EIGHT}{GOTOS}"))])
}

#[test]
fn what_a_file_uses_rules_out_old_releases() {
    let both = ["long-parameter-list", "shared-goto-label"];
    let cases: [(&str, &[&str]); 11] = [
        ("#if __cplusplus >= 201103L\nconstexpr int n = 1;\n#endif", &both),
        ("", &both),
        ("// constexpr __shfl_sync\nconst char* note = \"auto\";", &both),
        (
            "#if CUDART_VERSION >= 11000\n#include <cuda_bf16.h>\nconstexpr int n = 1;\n#endif",
            &both,
        ),
        ("__device__ int __ldg(int* p) { return *p; }", &both),
        ("#define nullptr 0\nint* none = nullptr;", &both),
        ("void wait() { cudaDeviceSynchronize(); }", &both[1..]),
        ("#include <cuda_fp16.h>", &[]),
        ("#include <torch/extension.h>", &[]),
        ("constexpr int n = 1;", &[]),
        ("#define SYNC __syncwarp()\n__device__ void f() { SYNC; }", &[]),
    ];
    for (start, rules) in cases {
        assert_eq!(rules_without_nvcc(&old_crashes_after(start), ""), rules, "{start}");
    }
}

#[test]
fn the_flags_rule_out_old_releases_and_nothing_overrules_a_named_one() {
    assert!(rules_without_nvcc(&old_crashes_after(""), "-- -G -std=c++14").is_empty());
    assert!(rules_without_nvcc(&old_crashes_after(""), "-- -G -arch=sm_70").is_empty());
    let modern = old_crashes_after("#include <cuda_fp16.h>");
    assert_eq!(rules_without_nvcc(&modern, "--cuda 1.1"), ["long-parameter-list"]);
}

#[test]
fn a_source_dates_the_others_of_its_build_only() {
    let project = Project::with(&[("new.cu", "#include <cuda_fp16.h>\n"), ("plain.cu", EIGHT)]);
    assert_eq!(rules_without_nvcc(&project, ""), ["long-parameter-list"]);
    project.write("Makefile", "app:\n\tnvcc new.cu plain.cu -o app\n");
    assert!(rules_without_nvcc(&project, "plain.cu").is_empty());
}

#[test]
fn a_source_that_may_not_be_built_dates_only_those_that_are_built_with_it() {
    let is_dated = |file: &str, text: &str| {
        let new = ("new.cu", "#include <cuda_fp16.h>\n");
        let project = Project::with(&[new, ("plain.cu", EIGHT), (file, text)]);
        rules_without_nvcc(&project, "plain.cu").is_empty()
    };
    let goals = "plain:\n\tnvcc plain.cu\nnew:\n\tnvcc new.cu\n";
    assert!(!is_dated("Makefile", &format!("all: plain\n{goals}")));
    assert!(is_dated("Makefile", &format!("all: plain new\n{goals}")));
    let cases = [
        ("add_library(p plain.cu)\n@\ntarget_sources(p PRIVATE new.cu)\nendif()", false),
        ("add_library(p plain.cu)\n@\nadd_library(q new.cu)\nendif()", false),
        ("add_library(p plain.cu)\n@\nreturn()\nendif()\nadd_library(q new.cu)", false),
        ("set(S plain.cu)\n@\nlist(APPEND S new.cu)\nendif()\nadd_library(p ${S})", false),
        ("add_library(p plain.cu)\nadd_library(q EXCLUDE_FROM_ALL new.cu)", false),
        ("@\nadd_library(p plain.cu)\nadd_library(q new.cu)\nendif()", true),
        ("add_library(q new.cu)\n@\nadd_library(p plain.cu)\nendif()", true),
    ];
    for (script, expected) in cases {
        let script = script.replace('@', "if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER 7.0)");
        let text = format!("project(p CUDA)\n{script}\n");
        assert_eq!(is_dated("CMakeLists.txt", &text), expected, "{script}");
    }
}

#[test]
fn the_grid_leaves_out_releases_that_cannot_build_the_code() {
    let page = "check --cuda 12.4 --format html";
    Project::with(&[("k.cu", EIGHT)]).run(page).expect(0, "At risk on <b>CUDA 1.1</b>");
    old_crashes_after("#include <cuda_bf16.h>").run(page).expect(0, "No known crash on any");
}

#[test]
fn a_missing_library_is_one_gap() {
    let source = "#include \"tiles/a.h\"\n#include \"tiles/deep/b.h\"\n#include \"config.h\"\n";
    let project = Project::with(&[("a.cu", source), ("b.cu", source), ("c.cu", source)]);
    assert_eq!(project.outline("--cuda 12.4"), ["a.cu:1 gap", "a.cu:3 gap"]);
    project
        .run("check --cuda 12.4 --deny-gaps")
        .expect(1, "`tiles/` is missing: 2 of its headers were not found (3 files)")
        .expect(1, "(3 files include it)");
}

#[test]
fn the_terminal_folds_gaps_and_infos_and_json_keeps_them() {
    let project = Project::empty();
    for index in 0..12 {
        project.write(&format!("k{index}.cu"), &format!("#include \"h{index}.h\"\n{EIGHT}"));
    }
    let run = run_without_nvcc(&project, "check");
    run.expect(0, "11 more of this rule").expect(0, "12 of this kind in all");
    let count = |start| run.stdout.lines().filter(|line| line.starts_with(start)).count();
    assert_eq!((count("info"), count("gap")), (1, 2));
    assert_eq!(project.outline("--cuda 1.1").len(), 24);
}

#[test]
fn checking_no_file_says_why() {
    let project = Project::with(&[("main.cpp", ""), (".gitignore", "made/\n")]);
    project.run("check").expect(0, "Checked 0 files: no findings. No .cu or .cuh file was found");
    project.write("made/k.cu", EIGHT);
    project.run("check").expect(0, "made/k.cu is hidden, or ignored");
    project.run("check made -- -x c++").expect(0, "plain C or C++");
}

#[test]
fn a_rule_that_is_off_is_not_searched_and_keeps_its_suppressions_and_baseline() {
    let silenced = format!("// deice: ignore[long-parameter-list]\n{EIGHT}");
    let project =
        Project::with(&[("deice.toml", "cuda = \"1.1\"\n"), ("a.cu", EIGHT), ("b.cu", &silenced)]);
    let is_searched = || {
        let run = Run::of(project.command("check").env("DEICE_LOG", "trace"));
        run.output.contains("rule{name=\"long-parameter-list\"}")
    };
    project.run("check --write-baseline").expect(0, "1 added");
    assert!(is_searched());
    project.write("deice.toml", "cuda = \"1.1\"\nrules.long-parameter-list = \"off\"\n");
    assert!(!is_searched());
    project.run("check --prune-baseline --unused-suppressions").expect(0, "0 removed");
}

const ONE_PROGRAM: &str = "app: a.o b.o\n\tnvcc -arch=sm_80 $^ -o $@\n\
                           %.o: %.cu\n\tnvcc -arch=sm_80 -dc $< -o $@\n";
const OVERFLOW: [&str; 1] = ["a.cu:1 constant-memory-overflow error"];

/// A source with a table of 40000 bytes, and a kernel that reads it.
fn table(declaration: &str, name: &str, file: &str) -> String {
    format!(
        "{declaration} float {name}[10000];\n\
         __global__ void {file}(float* o) {{ *o = {name}[threadIdx.x]; }}\n"
    )
}

fn two_tables(build: &str, text: &str) -> Project {
    let (a, b) = (table("__constant__", "left", "a"), table("__constant__", "right", "b"));
    Project::with(&[("a.cu", &a), ("b.cu", &b), (build, text)])
}

#[test]
fn constant_memory_adds_up_across_a_device_link() {
    let project = two_tables("Makefile", ONE_PROGRAM);
    assert_eq!(project.outline("--cuda 11.8"), OVERFLOW);
    assert_eq!(project.outline("--cuda 11.8 b.cu"), OVERFLOW);
    project
        .run("check --cuda 12.4")
        .expect(1, "80000 bytes")
        .expect(1, "`left`")
        .expect(1, "`right`");
    project.replace("a.cu", "[10000];", "[10000];  // deice: ignore[constant-memory-overflow]");
    project.run("check --cuda 11.8 --unused-suppressions").expect(0, "no findings");
}

#[test]
fn only_the_files_of_one_device_link_add_up() {
    let cmake =
        |targets| format!("project(p CUDA)\nset(CMAKE_CUDA_SEPARABLE_COMPILATION ON)\n{targets}\n");
    let with_library = |kind| {
        format!("add_library(l {kind} b.cu)\nadd_executable(x a.cu)\ntarget_link_libraries(x l)")
    };
    let archive =
        "app: a.o l.a\n\tnvcc $^ -o $@\nl.a: b.o\n\tar rc $@ $^\n%.o: %.cu\n\tnvcc -dc $<\n";
    let cases = [
        ("Makefile", "app:\n\tnvcc -rdc=true a.cu b.cu -o app\n".into(), true),
        ("Makefile", archive.into(), true),
        ("Makefile", ONE_PROGRAM.replace("-dc", "-c"), false),
        (
            "Makefile",
            "app: o/a.o o/b.o\n\tnvcc $^\no/%.o: %.cu\n\tnvcc -dc $< -odir o\n".into(),
            true,
        ),
        (
            "Makefile",
            "all:\n\tnvcc -dc a.cu -o x.o\n\tnvcc -dc b.cu\n\tnvcc x.o b.o\n".into(),
            true,
        ),
        (
            "Makefile",
            "all:\n\tnvcc -dc a.cu b.cu\n\tnvcc a.o -o a\n\tnvcc b.o -o b\n".into(),
            false,
        ),
        ("CMakeLists.txt", cmake("add_executable(x a.cu b.cu)".to_owned()), true),
        ("CMakeLists.txt", cmake("add_executable(x a.cu)\nadd_executable(y b.cu)".into()), false),
        ("CMakeLists.txt", cmake(with_library("STATIC")), true),
        ("CMakeLists.txt", cmake(with_library("SHARED")), false),
        ("CMakeLists.txt", cmake(with_library("")), true),
        (
            "CMakeLists.txt",
            cmake(format!("set(BUILD_SHARED_LIBS ON)\n{}", with_library(""))),
            false,
        ),
        ("deice.toml", "flags = [\"-rdc=true\"]".into(), false),
    ];
    for (build, text, adds_up) in cases {
        let expected = if adds_up { &OVERFLOW[..] } else { &[] };
        assert_eq!(two_tables(build, &text).outline("--cuda 11.8"), expected, "{text}");
    }
}

#[test]
fn a_variable_counts_once_unless_each_file_has_its_own() {
    let cases = [
        ("static __constant__", "static __constant__", true),
        ("inline __constant__", "inline __constant__", false),
        ("__constant__", "extern __constant__", false),
    ];
    for (first, second, adds_up) in cases {
        let (a, b) = (table(first, "same", "a"), table(second, "same", "b"));
        let project = Project::with(&[("a.cu", &a), ("b.cu", &b), ("Makefile", ONE_PROGRAM)]);
        let expected = if adds_up { &OVERFLOW[..] } else { &[] };
        assert_eq!(project.outline("--cuda 11.8"), expected, "{second}");
    }
}

#[test]
fn a_recent_link_drops_what_no_launched_kernel_uses() {
    let project = two_tables("Makefile", ONE_PROGRAM);
    let host = "__global__ void b(float*);\nint main() { a<<<1, 1>>>(0); }\n";
    project.write("a.cu", &(project.read("a.cu") + host));
    assert!(project.outline("--cuda 12.4").is_empty());
    assert_eq!(project.outline("--cuda 12.2"), OVERFLOW);
    assert_eq!(project.outline("--cuda 12.4 -- -G -dc"), OVERFLOW);
    project
        .write("a.cu", &(project.read("a.cu") + "template <int N> void go() { b<<<N, 1>>>(0); }"));
    assert!(project.outline("--cuda 12.4").is_empty());
    project.write("a.cu", &(project.read("a.cu") + "\nvoid start() { go<1>(); }"));
    assert_eq!(project.outline("--cuda 12.4"), ["a.cu:1 constant-memory-overflow warning"]);
}

#[test]
fn a_source_that_an_option_may_leave_out_gives_an_info() {
    let script = "project(p CUDA)\nset(CMAKE_CUDA_SEPARABLE_COMPILATION ON)\nadd_executable(x a.cu)\n\
                  option(WITH_B \"\" OFF)\nif(WITH_B)\ntarget_sources(x PRIVATE b.cu)\nendif()\n";
    let project = two_tables("CMakeLists.txt", script);
    assert_eq!(project.outline("--cuda 11.8"), ["a.cu:1 constant-memory-overflow info"]);
}

#[test]
fn a_link_with_the_static_runtime_drops_nothing() {
    for (setting, count) in [("", 1), ("set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)", 0)] {
        let script = format!(
            "project(p CUDA)\nset(CMAKE_CUDA_SEPARABLE_COMPILATION ON)\n{setting}\n\
             add_executable(x a.cu b.cu)\n"
        );
        let project = two_tables("CMakeLists.txt", &script);
        project.write("a.cu", &(project.read("a.cu") + "int main() { a<<<1, 1>>>(0); }\n"));
        assert_eq!(project.outline("--cuda 12.8").len(), count, "{setting}");
    }
}

#[test]
fn an_explicit_instantiation_or_an_initialiser_uses_a_kernel() {
    let run = "template <class T> void run(T* p) { b<<<1, 1>>>(p); }\n";
    let class = "template <class T> struct Job { void run(T* p) { b<<<1, 1>>>(p); } };\n";
    let cases = [
        (format!("{run}template void run<float>(float*);"), 1),
        (format!("{run}extern template void run<float>(float*);"), 0),
        (format!("{class}template struct Job<float>;"), 1),
        (class.to_owned(), 0),
        ("void (*kernel)(float*) = b;".to_owned(), 1),
        ("static void (*kernels[])(float*) = {b};".to_owned(), 1),
        ("__device__ float* unused = right;".to_owned(), 0),
    ];
    for (code, count) in cases {
        let project = two_tables("Makefile", ONE_PROGRAM);
        project.write("a.cu", &(project.read("a.cu") + "int main() { a<<<1, 1>>>(0); }\n"));
        project.write("b.cu", &(project.read("b.cu") + &code));
        assert_eq!(project.outline("--cuda 12.9").len(), count, "{code}");
    }
}
