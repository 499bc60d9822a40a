//! Findings of which a clean compile says nothing.

use crate::project::{Project, repository, required_nvcc};

/// A method changes the value through a reference, where only the PTX shows the clamp.
const HIDDEN_CLAMP: &str = "\
struct Grid {
  int last;
  __device__ void limit(int& i) const { i = max(min(i, last), 0); }
};
__global__ void k(int* v, Grid grid) {
  int cell = v[threadIdx.x];
  grid.limit(cell);
  v[0] = cell == grid.last;
}
";

fn with_nvcc(command: &str, flags: &str) -> String {
    format!("{command} --nvcc {} -- -arch=sm_90 {flags}", required_nvcc().display())
}

#[test]
#[ignore = "needs nvcc"]
fn confirming_finds_in_the_ptx_what_the_source_hides() {
    let project = Project::with(&[("k.cu", HIDDEN_CLAMP)]);
    let confirm = with_nvcc("check --cuda 12.9 --confirm --format gcc", "");
    project.run(&confirm).expect(1, "k.cu:8:").expect(1, "clamp-compared-with-bound");
    project.run(&with_nvcc("check --cuda 12.9 --confirm", "-Xptxas -O0")).expect(0, "no findings");
    project.write(
        "k.cu",
        &HIDDEN_CLAMP
            .replace("grid.last;", "grid.last;  // deice: ignore[clamp-compared-with-bound]"),
    );
    project.run(&confirm).expect(0, "no findings");
    project.write("k.cu", &HIDDEN_CLAMP.replace("last), 0)", "last), 1)"));
    project.run(&confirm).expect(0, "no findings");
}

#[test]
#[ignore = "needs nvcc"]
fn confirming_makes_a_warning_of_a_loop_that_is_unrolled() {
    let source = "__global__ void k(int* v, int n) {\n  int m = v[threadIdx.x];\n  \
        for (int i = 0; i < n; ++i) m = max(m, -v[i + threadIdx.x]);\n  *v = m;\n}\n";
    let project = Project::with(&[("k.cu", source)]);
    project.run("check --cuda 12.9 -- -arch=sm_90").expect(0, "1 info");
    project.run(&with_nvcc("check --cuda 12.9 --confirm", "")).expect(1, "1 warning.");
}

#[test]
#[ignore = "needs nvcc"]
fn a_clean_compile_refutes_none_and_a_triage_says_so() {
    let example = repository().join("queries/packed-max-overwrites-its-operand/examples/plain.cu");
    let project = Project::with(&[("k.cu", &std::fs::read_to_string(example).unwrap())]);
    project.run(&with_nvcc("check --confirm", "")).expect(1, "2 warnings");
    let triage = project.run(&with_nvcc("triage k.cu", ""));
    triage.expect(0, "may give wrong results: packed-max-overwrites-its-operand at k.cu:9");
}

#[test]
#[ignore = "needs nvcc"]
fn a_workaround_that_leaves_wrong_code_says_so() {
    let read =
        |path: &str| std::fs::read_to_string(repository().join("queries").join(path)).unwrap();
    let source = read("packed-max-overwrites-its-operand/examples/plain.cu")
        + &read("cp-async-zero-cache-policy/examples/plain.cu");
    Project::with(&[("k.cu", &source)])
        .run(&with_nvcc("triage k.cu --no-toolkits", "-cubin"))
        .expect(
            1,
            "`-Xptxas -O0` (but it may then give wrong results: packed-max-overwrites-its-operand",
        );
}

#[test]
#[ignore = "needs nvcc"]
fn what_one_toolkit_s_ptx_shows_counts_against_the_releases_that_are_not_installed() {
    let project = Project::with(&[("k.cu", HIDDEN_CLAMP)]);
    project
        .run("releases --cuda 12.5,13.5 -- -arch=sm_90")
        .expect(0, "only its ptxas was measured");
    project
        .run(&with_nvcc("releases --cuda 12.5,13.5 --confirm", ""))
        .expect(0, "gives wrong results: clamp-compared-with-bound at k.cu:8");
}

#[test]
#[ignore = "needs nvcc"]
fn an_instruction_with_no_line_is_reported_beside_its_neighbour() {
    let source = "#include <algorithm>\n__global__ void k(int* v) {\n  \
        const int all[] = {v[1], -v[2], v[3]};\n  *v = *std::max_element(all, all + 3);\n}\n";
    let flags = "-std=c++17 --expt-relaxed-constexpr";
    Project::with(&[("k.cu", source)])
        .run(&with_nvcc("check --cuda 12.9 --confirm", flags))
        .expect(1, "negation-in-three-way-min-max");
}
