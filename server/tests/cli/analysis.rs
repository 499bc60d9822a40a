//! tests/analysis/*.cu: what the preprocessor and the facts make of awkward code.
//!
//! The first line gives the arguments of `deice check`. A line ends in `//~ RULE SEVERITY` or `//~ gap` if and only if
//! it gets that.

use std::fs;

use crate::project::{Project, entries, name, repository};

#[test]
fn each_file_gets_just_what_it_marks() {
    let files = entries(&repository().join("server/tests/analysis"));
    assert!(!files.is_empty());
    let mut faults = Vec::new();
    for path in &files {
        let (name, text) = (name(path), fs::read_to_string(path).unwrap());
        let arguments = text.lines().next().unwrap().strip_prefix("// check: ").unwrap();
        let marks = (1..)
            .zip(text.lines())
            .filter_map(|(line, text)| Some((line, text.split_once("//~ ")?.1)));
        let expected: Vec<String> =
            marks.map(|(line, mark)| format!("{name}:{line} {mark}")).collect();
        let found = Project::with(&[(name, &text)]).outline(arguments);
        faults.extend(
            expected.iter().filter(|it| !found.contains(it)).map(|it| format!("missing: {it}")),
        );
        faults.extend(
            found.iter().filter(|it| !expected.contains(it)).map(|it| format!("unexpected: {it}")),
        );
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_search_that_a_large_library_cuts_short_gives_a_gap_and_still_covers_the_file() {
    let unrolled = |name: &str| {
        format!(
            "template <int N> __device__ void {name}(float* p, int n) {{\n#pragma unroll\n  \
             for (int i = 0; i < N; ++i) *p += p[i * n];\n}}\n"
        )
    };
    let mut library = unrolled("deep");
    for index in 0..1200 {
        library += &format!(
            "template <int N> __device__ void step{index}(float* p) {{ deep<N>(p, *p); }}\n"
        );
    }
    let source = format!(
        "#include \"library.cuh\"\n{}\
         __global__ void k(float* p, int n) {{ own<4096>(p, n); step7<4096>(p); }}\n",
        unrolled("own")
    );
    let project = Project::with(&[("library.cuh", &library), ("k.cu", &source)]);
    assert_eq!(
        project.outline("k.cu --cuda 12.9 -- -arch=sm_80"),
        ["k.cu:3 huge-unroll warning", "library.cuh:1 gap"]
    );
}

#[test]
fn a_librarys_many_wrappers_that_a_macro_turns_off_give_no_infos() {
    let mut library = String::new();
    for index in 0..4000 {
        library += &format!(
            "inline __device__ void wait{index}() {{\n#ifdef HAS_NEW_GPU\n\
             asm volatile(\"griddepcontrol.wait;\");\n#endif\n}}\n"
        );
    }
    library += "inline __device__ void sync() { wait1(); }\n";
    let source = "#include \"library.cuh\"\n__global__ void k() { wait0(); sync(); }\n";
    let project = Project::with(&[("library.cuh", &library), ("k.cu", source)]);
    let check = |flag| project.outline(&format!("k.cu --cuda 12.9 -- -arch=sm_80 {flag}"));
    assert_eq!(check(""), ["library.cuh:3 ptx-needs-newer-arch info"]);
    assert_eq!(check("-DHAS_NEW_GPU").len(), 2);
}

#[test]
fn a_header_that_is_included_in_a_namespace_is_a_part_of_it() {
    let step = "__device__ inline void step() { asm volatile(\"griddepcontrol.wait;\"); }\n";
    let source = |caller: &str| {
        format!(
            "namespace fast {{\n{step}#include \"forward.h\"\n}}\n\
             namespace plain {{\n{step}#include \"forward.h\"\n}}\n\
             __global__ void k() {{ {caller}::run(); }}\n"
        )
    };
    let project = Project::with(&[
        ("forward.h", "#include \"body.h\"\n"),
        ("body.h", "__device__ inline void run() { step(); }\n"),
        ("a.cu", &source("fast")),
        ("b.cu", &source("plain")),
    ]);
    assert_eq!(
        project.outline("a.cu b.cu --cuda 12.9 -- -arch=sm_80"),
        ["a.cu:2 ptx-needs-newer-arch warning", "b.cu:6 ptx-needs-newer-arch warning"]
    );
}

#[test]
fn a_librarys_unused_functions_do_not_use_up_the_search_before_the_files_own_calls() {
    let mut library = String::from(
        "template <int N> __global__ void k() { asm volatile(\"griddepcontrol.wait;\"); }\n\
         constexpr int slow(int n) { for (int i = 0; i < 500; ++i) n += i; return n; }\n\
         template <int N> void maybe() { k<N><<<1, 1>>>(); }\n",
    );
    for index in 0..600 {
        library += &format!(
            "inline void unused{index}() {{ if constexpr (slow({index}) == 0) maybe<1>(); }}\n"
        );
    }
    let source = "#include \"library.cuh\"\n\
                  template <int N> void start() { maybe<N>(); }\nvoid run() { start<0>(); }\n";
    let project = Project::with(&[("library.cuh", &library), ("k.cu", source)]);
    let found = project.outline("k.cu --cuda 12.9 -- -arch=sm_80 -std=c++17");
    assert_eq!(found, ["library.cuh:1 ptx-needs-newer-arch warning"]);
}

#[test]
fn a_header_that_is_included_in_a_declaration_is_a_part_of_it() {
    let source = "#define TOO_NEW asm volatile(\"griddepcontrol.wait;\")\n\
        template <int N> struct Team {\n#include \"methods.h\"\n};\n\
        __device__ void add() { TOO_NEW; }\n__device__ void unlisted() { TOO_NEW; }\n\
        __global__ void k(int op) {\n  switch (op) {\n\
        #define CASE(n, f) case n: f(); break;\n#include \"cases.def\"\n  }\n}\n";
    let project = Project::with(&[
        ("k.cu", source),
        ("methods.h", "static __device__ void unused() { TOO_NEW; }\n#include \"more.h\"\n"),
        (
            "more.h",
            "static __device__ void run() {\n  if (N > 1) TOO_NEW;\n  if (N > 2) TOO_NEW;\n}\n",
        ),
        ("cases.def", "CASE(0, add)\nCASE(1, Team<2>::run)\n"),
    ]);
    assert_eq!(
        project.outline("k.cu --cuda 12.9 -- -arch=sm_80"),
        ["k.cu:5 ptx-needs-newer-arch warning", "more.h:2 ptx-needs-newer-arch warning"]
    );
}

#[test]
fn a_pragma_and_its_loop_may_stand_in_two_files() {
    let source = "__global__ void k(float* in, float s) {\n#pragma unroll\n#include \"loop.h\"\n*in = s;\n}\n";
    let header =
        format!("// {}\nfor (int i = 0; i < 16384; ++i) s = s * in[i] + 1;\n", "é".repeat(99));
    let project = Project::with(&[("k.cu", source), ("loop.h", &header)]);
    assert_eq!(
        project.outline("k.cu --cuda 12.8 -- -arch=sm_80"),
        ["loop.h:2 huge-unroll warning"]
    );
}

#[test]
fn a_lambda_in_an_included_method_is_compared_between_the_passes() {
    let source = "template <class F> __global__ void each(F f) { f(); }\nstruct S {\n#include \"method.h\"\n};\n";
    let header = "void clear(float* data) {\n  each<<<1, 32>>>([=] __host__ __device__() {\n\
        #ifdef __CUDA_ARCH__\n    *data = 0;\n#endif\n  });\n}\n";
    let project = Project::with(&[("k.cu", source), ("method.h", header)]);
    assert_eq!(
        project.outline("k.cu --cuda 12.8 -- -arch=sm_80 --extended-lambda"),
        ["method.h:2 capture-depends-on-cuda-arch warning"]
    );
}

#[test]
fn a_header_between_two_unknown_macros_is_read_apart() {
    let project = Project::with(&[
        ("k.cu", "#include \"outer.h\"\n__global__ void k() { lib::wait(); }\n"),
        ("outer.h", "Quiet_On(\"x\")\n#include \"lib.h\"\nint quiet_off;\n"),
        (
            "lib.h",
            "namespace lib {\n__device__ void wait() { asm volatile(\"griddepcontrol.wait;\"); }\n}\n",
        ),
    ]);
    assert_eq!(
        project.outline("k.cu --cuda 12.8 -- -arch=sm_80"),
        ["lib.h:2 ptx-needs-newer-arch warning"]
    );
}

#[test]
fn a_header_that_two_functions_include_gets_no_fix() {
    let function = |name| format!("__global__ void {name}(int* p) {{\n#include \"body.h\"\n}}\n");
    let body = "asm volatile(\"mov.b32 %0, 1\" : \"=r\"(*p));\n";
    let fixed = |source: &str| {
        let project = Project::with(&[("k.cu", source), ("body.h", body)]);
        project.outline("k.cu --fix --cuda 12.8 -- -arch=sm_80");
        project.read("body.h")
    };
    assert_eq!(fixed(&function("a")), body.replace("1\"", "1;\""));
    assert_eq!(fixed(&(function("a") + &function("b"))), body);
}

#[test]
fn an_included_table_gives_its_array_a_size() {
    let source = "__constant__ double table[] = {\n#include \"table.h\"\n};\n\
        __global__ void k(double* p, int i) { *p = table[i]; }\n";
    let outline = |entries| {
        Project::with(&[("k.cu", source), ("table.h", &"1.5,\n".repeat(entries))])
            .outline("k.cu --cuda 12.9 -- -arch=sm_80")
    };
    assert_eq!(outline(8192), [""; 0]);
    assert_eq!(outline(8193), ["k.cu:1 constant-memory-overflow error"]);
}

#[test]
fn a_header_that_is_too_large_to_read_inside_a_kernel_gives_a_gap() {
    let body = format!("// {}\nstep(p);\n", "-".repeat(1_000_000));
    let source = "__global__ void k(int* p) {\n#include \"body.h\"\n}\n";
    let project = Project::with(&[("k.cu", source), ("body.h", &body)]);
    assert_eq!(project.outline("k.cu --cuda 12.9 -- -arch=sm_80"), ["k.cu:2 gap"]);
}

#[test]
fn an_assert_counts_while_some_configuration_keeps_it() {
    let source = "__device__ bool is_ready() { asm volatile(\"griddepcontrol.wait;\"); return true; }\n\
        __global__ void k() { assert(is_ready()); }\n";
    let outline = |configurations: &[&str]| {
        let entry = |flags| {
            format!(
                r#"{{"directory": ".", "file": "k.cu", "command": "nvcc -arch=sm_80 {flags} -c k.cu"}}"#
            )
        };
        let database = format!("[{}]", Vec::from_iter(configurations.iter().map(entry)).join(","));
        Project::with(&[("k.cu", source), ("compile_commands.json", &database)])
            .outline("k.cu --cuda 12.9")
    };
    assert_eq!(outline(&["-DNDEBUG"]), [""; 0]);
    assert_eq!(outline(&["-DNDEBUG", "-O0"]), ["k.cu:1 ptx-needs-newer-arch warning"]);
}

#[test]
fn a_headers_getter_counts_though_only_a_structured_binding_calls_it() {
    let header = "#include <tuple>
struct Pair { int v; };
template <size_t I> __device__ int get(Pair p) { asm volatile(\"griddepcontrol.wait;\"); return p.v; }
template <> struct std::tuple_size<Pair> { static constexpr size_t value = 1; };
template <size_t I> struct std::tuple_element<I, Pair> { using type = int; };
";
    let source =
        "#include \"pair.cuh\"\n__global__ void k(Pair p, int* out) { auto [v] = p; *out = v; }\n";
    let project = Project::with(&[("pair.cuh", header), ("k.cu", source)]);
    assert_eq!(
        project.outline("k.cu --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17"),
        ["pair.cuh:3 ptx-needs-newer-arch info"]
    );
}

#[test]
fn a_lambda_that_a_kernel_is_given_gets_an_info_when_the_search_ends_before_its_call() {
    let (mut helpers, mut calls) = (String::new(), String::new());
    for index in 0..200 {
        helpers += &format!(
            "template <int N, class F> __device__ void step{index}(F f) {{ if constexpr (slow(N) < 0) f(); }}\n"
        );
        calls += &format!("step{index}<{index}>(f); ");
    }
    let library = format!(
        "#include <type_traits>
constexpr __device__ int slow(int n) {{ int s = 0; for (int i = 0; i < 200; ++i) s += i ^ n; return s; }}
{helpers}
template <class F> __device__ void last(F f) {{ f(); }}
template <class F> __device__ void next(F f) {{ last(f); }}
template <class F> __global__ void k(F f) {{
  if constexpr (std::is_nothrow_destructible_v<F>) {{ {calls} next(f); }}
}}
"
    );
    let source = "#include \"library.cuh\"
void run() { k<<<1, 1>>>([] __host__ __device__() { asm volatile(\"griddepcontrol.wait;\"); }); }
";
    let project = Project::with(&[("library.cuh", &library), ("k.cu", source)]);
    assert_eq!(
        project.outline("k.cu --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17 --extended-lambda"),
        ["k.cu:2 ptx-needs-newer-arch info"]
    );
}

#[test]
fn a_header_is_found_through_the_name_of_thrusts_backend() {
    let source = "#include <thrust/detail/config.h>\n\
        #define BACKEND <__THRUST_DEVICE_SYSTEM_NAMESPACE/fill.h>\n#include BACKEND\n";
    let header = "__global__ void fill() { asm volatile(\"griddepcontrol.wait;\"); }\n";
    let project = Project::with(&[("k.cu", source), ("lib/cuda/fill.h", header)]);
    assert_eq!(
        project.outline("k.cu --cuda 12.8 -- -arch=sm_80 -Ilib"),
        ["lib/cuda/fill.h:1 ptx-needs-newer-arch warning"]
    );
}

#[test]
fn a_call_in_a_template_does_not_see_a_function_of_a_later_header() {
    let function = |head: &str| {
        format!("__device__ {head} {{ asm volatile(\"griddepcontrol.wait;\"); return 1; }}\n")
    };
    let caller = function("inline int size(int)")
        + "namespace lib {\ntemplate <class T> __device__ T fold(T a) { return size(a) + abs(a); }\n}\n";
    let later = format!(
        "namespace lib {{\ntemplate <class T>\n{}template <class T>\n{}}}\n",
        function("int size(T)"),
        function("int abs(T)")
    );
    let outline = |first: &str, second: &str| {
        let source = format!(
            "#include \"{first}\"\n#include \"{second}\"\n__global__ void k(int* p) {{ *p = lib::fold(*p); }}\n"
        );
        Project::with(&[("k.cu", &source), ("caller.h", &caller), ("other.h", &later)])
            .outline("k.cu --cuda 12.8 -- -arch=sm_80")
    };
    assert_eq!(outline("caller.h", "other.h"), ["caller.h:1 ptx-needs-newer-arch warning"]);
    assert_eq!(
        outline("other.h", "caller.h"),
        ["other.h:3 ptx-needs-newer-arch warning", "other.h:5 ptx-needs-newer-arch warning"]
    );
}
