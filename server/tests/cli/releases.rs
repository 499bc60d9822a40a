//! `deice releases`, and the report that shares its answer.

use serde_json::Value;

use crate::project::{NAMED_OPERAND, Project, repository, required_nvcc};

const KERNEL: &str = "__global__ void k(int* v) { *v = 1; }\n";
const CLAMP: &str = "__global__ void k(int* v, int n) { v[1] = max(min(v[0], n), 0) == n; }\n";

/// The verdicts on some releases, and then the recommendation.
fn answer(project: &Project, arguments: &str, releases: &str) -> String {
    let report: Value =
        serde_json::from_str(&project.run(&format!("releases --format json {arguments}")).stdout)
            .unwrap();
    let verdict = |cuda| {
        let mut all = report["releases"].as_array().unwrap().iter();
        all.find(|it| it["cuda"] == cuda).unwrap()["verdict"].as_str().unwrap()
    };
    let verdicts: Vec<&str> = releases.split(' ').map(verdict).collect();
    format!("{}; {}", verdicts.join(" "), report["recommended"].as_str().unwrap_or("none"))
}

#[test]
fn the_worst_file_decides_and_the_newest_clear_release_is_recommended() {
    let makefile = "all:\n\tnvcc -arch=sm_90 -c a.cu\n\tnvcc -arch=sm_61 -c b.cu\n";
    let project = Project::with(&[("Makefile", makefile), ("a.cu", CLAMP), ("b.cu", KERNEL)]);
    assert_eq!(
        answer(&project, "", "11.7 12.3 12.4 12.9 13.5"),
        "cannot-build unmeasured clear at-risk cannot-build; 12.4"
    );
    assert_eq!(answer(&project, "--cuda 13.x", "13.0"), "cannot-build; none");
    assert_eq!(answer(&project, "--cuda 13 a.cu", "13.3 13.4"), "at-risk clear; 13.5");
    project
        .run("releases")
        .expect(0, "Recommended: CUDA 12.4")
        .expect(0, "gives wrong results: clamp-compared-with-bound at a.cu:1")
        .expect(0, "rejects sm_61")
        .expect(0, "note: CUDA 12.8 to 12.9: Kernels with nested divergent branches")
        .expect(0, "removed APIs and other ordinary errors are not covered");
    project.run("releases --cuda 13").expect(1, "Recommended: none");
    Project::empty().run("releases").expect(2, "there is no CUDA file");
}

#[test]
fn a_release_before_the_measured_ones_is_never_clear() {
    let project = Project::with(&[("k.cu", NAMED_OPERAND)]);
    assert_eq!(
        answer(&project, "-- -arch=sm_75", "10.2 11.7 11.8"),
        "unmeasured at-risk at-risk; none"
    );
    project.run("check --cuda 10.2").expect(0, "CUDA 10.2 could not be measured");
    project.write("k.cu", KERNEL);
    assert_eq!(
        answer(&project, "-- -arch=sm_75", "10.2 11.2 11.5"),
        "unmeasured clear unmeasured; 13.5"
    );
    assert_eq!(answer(&project, "--cuda 12.7,12.10", "12.7 12.10"), "unmeasured unmeasured; none");
}

#[test]
fn a_range_says_which_releases_reject_an_architecture_and_checks_the_rest_on_them() {
    let source = "__global__ void k(int* o) { __shared__ int s[20000]; s[threadIdx.x] = 1; __syncthreads(); *o = s[*o]; }";
    let flags = "-gencode arch=compute_70,code=sm_70 -gencode arch=compute_80,code=sm_80";
    Project::with(&[("k.cu", source)])
        .run(&format!("check --cuda 12.8..13.5 -- {flags}"))
        .expect(1, "(CUDA 12.8 to 13.5")
        .expect(1, "CUDA 13.0 to 13.5 rejects sm_70");
}

#[test]
fn the_report_starts_with_the_same_answer_and_explains_each_rule() {
    let folder = repository().join("test-workspace/ray-marcher");
    let page = Project::empty().run(&format!("check --format html {}", folder.display())).stdout;
    let place = |text: &str| page.find(text).unwrap_or_else(|| panic!("no {text} in {page}"));
    assert!(place("Recommended: none") < place(">13.5</th>"));
    assert!(place(">13.5</th>") < place(">12.4</th>"));
    assert!(
        place("CUDA 13.5: cannot build; rejects sm_61")
            < place("href=\"#rule-ptx-needs-newer-arch\"")
    );
    assert!(
        place("href=\"#rule-ptx-needs-newer-arch\"") < place("id=\"rule-ptx-needs-newer-arch\"")
    );
}

#[test]
#[ignore = "needs nvcc"]
fn confirming_finds_a_removed_api() {
    let project = Project::with(&[("k.cu", "texture<float, 1> t;\n")]);
    let confirm = format!("--cuda 13.5 --confirm --nvcc {}", required_nvcc().display());
    assert_eq!(answer(&project, "--cuda 13.5", "13.5"), "clear; 13.5");
    project
        .run(&format!("releases {confirm}"))
        .expect(1, "fails on k.cu: error: texture is not a template");
    project.write("k.cu", KERNEL);
    assert_eq!(answer(&project, &confirm, "13.5"), "clear; 13.5");
}
