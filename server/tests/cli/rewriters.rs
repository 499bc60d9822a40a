//! What fixes do, or refuse to do, in code that the rules' examples do not have.

use crate::project::{Project, Run, required_nvcc};

const EIGHT: &str = "int* out, int a, int b, int c, int d, int e, int f, int g";
const ARGUMENTS: &str = "v, 1, 2, 3, 4, 5, 6, 7";

/// The reason for which the first finding's first fix is withheld.
#[track_caller]
fn refusal(project: &Project, arguments: &str) -> String {
    let report = project.check(arguments);
    report["findings"][0]["withheld_fixes"][0]["reason"]
        .as_str()
        .unwrap_or_else(|| panic!("{report:#}"))
        .to_owned()
}

fn kernel_with_header() -> Project {
    Project::with(&[
        ("k.h", &format!("__global__ void k({EIGHT});\nextern int k_params;\n")),
        (
            "k.cu",
            &format!(
                "#include \"k.h\"\n__global__ void k({EIGHT}) {{ *out = a; }}\nvoid run(int* v) {{ k<<<1, 1>>>({ARGUMENTS}); }}\n"
            ),
        ),
    ])
}

#[test]
fn packing_updates_a_prototype_in_a_header_and_avoids_taken_names() {
    let project = kernel_with_header();
    project.run("check --fix --cuda 1.1").expect(0, "made 1 fix");
    assert!(project.read("k.h").starts_with("struct k_params_1 {"));
    assert!(project.read("k.h").contains("__global__ void k(k_params_1 params);"));
    assert!(project.read("k.cu").contains(&format!("k<<<1, 1>>>(make_k_params({ARGUMENTS}));")));
}

#[test]
#[ignore = "needs nvcc"]
fn a_packed_kernel_with_a_header_compiles() {
    let project = kernel_with_header();
    project.run("check --fix --cuda 1.1").expect(0, "made 1 fix");
    Run::of(
        std::process::Command::new(required_nvcc())
            .args(["-c", "k.cu"])
            .current_dir(project.path("")),
    )
    .expect(0, "");
}

#[test]
fn packing_is_refused_when_a_use_cannot_be_rewritten() {
    let kernel = format!("__global__ void k({EIGHT}) {{}}\n");
    let uses = [
        ("k.cu", "void* address = (void*)k;\n".to_owned(), "k.cu:2"),
        ("k.cu", format!("#if 0\nk<<<1, 1>>>({ARGUMENTS});\n#endif\n"), "k.cu:3"),
        (
            "k.cu",
            format!("#define RUN k<<<1, 1>>>({ARGUMENTS})\nvoid run(int* v) {{ RUN; }}\n"),
            "macro",
        ),
        ("other.cu", format!("void run(int* v) {{ k<<<1, 1>>>({ARGUMENTS}); }}\n"), "other.cu:1"),
    ];
    for (file, text, reason) in uses {
        let project = Project::with(&[("k.cu", &kernel)]);
        project.write(file, &if file == "k.cu" { format!("{kernel}{text}") } else { text });
        let given = refusal(&project, "k.cu --cuda 1.1");
        assert!(given.contains(reason), "{given}");
    }
}

#[test]
fn hoisting_is_safe_only_where_it_evaluates_nothing_new() {
    let is_safe = |statement: &str| {
        let project = Project::with(&[(
            "k.cu",
            &format!("__global__ void k(float* v, float x, int n) {{ {statement} }}"),
        )]);
        project.check("--cuda 5.0 -- -arch=sm_11")["findings"][0]["fixes"][0]["safe"]
            .as_bool()
            .unwrap()
    };
    assert!(is_safe("*v = n || powf(x, 2);"));
    assert!(is_safe("if (powf(v[n], 2) && n) x = 0;"));
    assert!(!is_safe("*v = n && powf(v[n], 2);"));
    assert!(!is_safe("*v = n && powf(10 / n, 2);"));
    assert!(!is_safe("*v = n || powf(x++, 2);"));
    assert!(!is_safe("*v = x++ || powf(x, 2);"));
}

#[test]
fn hoisting_out_of_a_loop_condition_is_refused() {
    let project =
        Project::with(&[("k.cu", "__global__ void k(float x) { while (x && powf(x, 2)) --x; }")]);
    assert!(refusal(&project, "--cuda 5.0 -- -arch=sm_11").contains("each round"));
}

#[test]
fn a_macro_is_edited_only_when_it_holds_the_whole_asm() {
    let whole = "#define SET(x) asm(\"mov.b32 %[to], 1;\" : [to] \"=r\"(x))\n__global__ void k(int* v) { SET(v[0]); SET(v[1]); }\n";
    let project = Project::with(&[("k.cu", whole)]);
    project.run("check --fix --cuda 12.8").expect(0, "no findings");
    assert_eq!(project.read("k.cu"), whole.replace("%[to]", "%0"));

    project.write(
        "k.cu",
        "#define PTX \"mov.b32 %[to], 1;\"\n__global__ void k(int* v) { asm(PTX : [to] \"=r\"(*v)); }\n",
    );
    assert!(refusal(&project, "--cuda 12.8").contains("macro"));
}

#[test]
fn braces_are_withheld_when_another_asm_uses_the_name() {
    let source = "__device__ void declare() { asm volatile(\".reg .pred p;\"); }\n\
                  __global__ void k() { declare(); declare(); asm volatile(\"setp.eq.u32 p, 1, 1;\"); }\n";
    assert!(
        refusal(&Project::with(&[("k.cu", source)]), "--cuda 12.8 -- -c").contains("another asm")
    );
}

#[test]
fn a_try_block_that_can_fall_through_is_not_put_in_a_lambda() {
    let source = "int f(int n) {\n  try {\n    n = ({ int r = n; if (r < 0) return r; r; });\n  } catch (...) {\n  }\n  return n;\n}\n";
    let project = Project::with(&[("k.cu", source)]);
    assert!(refusal(&project, "--cuda 12.8").contains("not every path"));
    project.run("check --fix --cuda 12.8").expect(0, "made 1 fix");
    assert_eq!(
        project.read("k.cu"),
        source
            .replace("  try", "#ifndef __CUDA_ARCH__\n  try")
            .replace("  return n", "#endif\n  return n")
    );
}

#[test]
fn hiding_a_try_that_may_instantiate_a_kernel_is_unsafe() {
    let source = "template <class T> __global__ void fill(T* v) {}\n\
                  template <class T> struct Buffer { Buffer() { fill<<<1, 1>>>(data); } T* data; };\n\
                  int f(int n) { try { Buffer<int> buffer; n = ({ if (n) return n; 1; }); } catch (...) {} return n; }\n";
    let report = Project::with(&[("k.cu", source)]).check("--cuda 12.8");
    assert_eq!(report["findings"][0]["fixes"][0]["safe"], false);
}

#[test]
fn a_label_in_both_arms_of_a_directive_is_not_split() {
    let source = "__global__ void k(int n) {\n if (n) goto end;\n if (n > 1) goto end;\n if (n > 2) goto end;\n\
                  #ifndef QUIET\nend: n = 0;\n#else\nend:;\n#endif\n}\n";
    assert!(
        refusal(&Project::with(&[("k.cu", source)]), "--cuda 6.0 -- -G").contains("more than once")
    );
}

#[test]
fn packing_keeps_comments_and_unpacks_only_what_the_body_uses() {
    let source = "// Licence,\n// in two lines.\n__global__ void k(int* out,  // where to\n\
                  /* spare */ int a, int b, int c, int d, int e, int f, int g) {\n  for (;;) *out = 1;\n}\n";
    let project = Project::with(&[("k.cu", source)]);
    project.run("check --fix --cuda 1.1").expect(0, "made 1 fix");
    let fixed = project.read("k.cu");
    assert!(
        fixed.starts_with(
            "// Licence,\n// in two lines.\nstruct k_params {\n  int* out;  // where to\n  int a;  /* spare */\n"
        ),
        "{fixed}"
    );
    assert!(fixed.ends_with("{\n  int* out = params.out;\n  for (;;) *out = 1;\n}\n"), "{fixed}");
}

#[test]
fn a_template_head_goes_before_a_macro_that_is_empty_in_this_build() {
    let project = Project::with(&[(
        "k.cu",
        &format!("#define API\nAPI void mix(auto a{}) {{}}\n", ", auto".repeat(9)),
    )]);
    project.run("check --fix --cuda 12.8").expect(0, "made 1 fix");
    assert!(project.read("k.cu").contains("template <class AType>\nAPI void mix(AType a, auto"));
}

#[test]
fn half_is_withheld_where_it_would_make_an_operator_ambiguous() {
    let project = Project::with(&[(
        "k.cu",
        "__global__ void k(_Float16* v) {\n  if (*v < 0) *v = -*v;\n}\n",
    )]);
    assert!(refusal(&project, "--cuda 13.5").contains("line 2 mixes it"));
}

#[test]
fn a_tag_that_c_code_already_has_is_unsafe_in_a_header() {
    let project = Project::with(&[
        ("cell.h", "typedef struct { int x; } Cell;\n"),
        ("k.cu", "#include \"cell.h\"\nvoid f(Cell* p) { p->~Cell(); }\n"),
        ("b.c", "#include \"cell.h\"\nCell one;\n"),
    ]);
    let is_safe = || project.check("k.cu --cuda 12.9")["findings"][0]["fixes"][0]["safe"] == true;
    assert!(is_safe());
    project.write("b.c", "#include \"cell.h\"\nstruct Cell { Cell value; };\n");
    assert!(!is_safe());
}

#[test]
fn a_second_definition_counts_in_a_header_that_this_build_leaves_out() {
    let project = Project::with(&[
        ("gpu.h", "#define ROM __constant__\n"),
        ("cpu.h", "#define ROM const\n"),
        (
            "k.cu",
            "#ifdef __CUDACC__\n#include \"gpu.h\"\n#else\n#include \"cpu.h\"\n#endif\nROM int lut[20000] = {};\n",
        ),
    ]);
    assert_eq!(project.check("--cuda 12.9")["findings"][0]["fixes"][0]["safe"], false);
}

#[test]
fn a_fix_in_a_header_is_only_as_safe_as_each_file_that_includes_it_allows() {
    let user = "#include \"lut.h\"\n__global__ void k(int* v) { asm(\"ld.const.s32 %0, [lut];\" : \"=r\"(*v)); }\n";
    let project = Project::with(&[
        ("lut.h", "__constant__ int lut[20000];\n"),
        ("a.cu", "#include \"lut.h\"\n"),
        ("b.cu", user),
    ]);
    assert!(refusal(&project, "--cuda 12.9").contains("PTX names"));
}

#[test]
fn a_generic_lambda_is_not_written_into_cpp11() {
    let source = "__global__ void k(int* out, int n) {\n  __shared__ int tile[256];\n  \
        int* from = tile;\n  for (int i = 0; i < n; ++i) {\n    out[i] = from[threadIdx.x];\n    \
        from = (int*)__cluster_map_shared_rank(tile, i);\n  }\n}\n";
    let project = Project::with(&[("k.cu", source)]);
    assert!(refusal(&project, "--cuda 13.1 -- -arch=sm_90a -std=c++11").contains("C++14"));
}

#[test]
fn an_invalid_barrier_count_gets_advice_and_no_flag() {
    let source = "template <int N> __global__ void k(int at) {\n\
                  asm volatile(\"mbarrier.init.shared.b64 [%0], %1;\" :: \"r\"(at), \"r\"(N - 1));\n}\n\
                  template __global__ void k<1>(int);\n";
    let report = Project::with(&[("k.cu", source)]).check("--cuda 13.1 -- -arch=sm_90");
    assert!(report["findings"][0]["message"].as_str().unwrap().contains("at least 1"));
    assert_eq!(report["findings"][0]["fixes"], serde_json::json!([]));
}
