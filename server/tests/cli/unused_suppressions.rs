//! `check --unused-suppressions`.

use crate::project::{GOTOS, NAMED_OPERAND, Project};

const IGNORE_ASM: &str = "// deice: ignore[asm-named-operand]\n";

/// Each as `FILE:LINE:COLUMN RULE`.
fn unused(project: &Project, paths: &str) -> Vec<String> {
    let report =
        project.check(&format!("{paths} --unused-suppressions --cuda 12.8 -- -arch=sm_75"));
    let describe = |it: &serde_json::Value| {
        format!(
            "{}:{}:{} {}",
            it["file"].as_str().unwrap(),
            it["line"],
            it["column"],
            it["rule"].as_str().unwrap()
        )
    };
    report["unused_suppressions"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn each_name_that_silences_nothing_is_reported() {
    let source = format!(
        "// deice: ignore[asm-named-operand, huge-unroll] why\n{NAMED_OPERAND}\
         __global__ void j(int* v) {{ *v = 1; }}  // deice: ignore[asm-named-operand]\n\
         /* deice: ignore-file[shared-goto-label] deice: ignore[no-such-rule] */\n"
    );
    let project = Project::with(&[("k.cu", &source)]);
    let expected = [
        "k.cu:1:37 huge-unroll",
        "k.cu:3:57 asm-named-operand",
        "k.cu:4:23 shared-goto-label",
        "k.cu:4:56 no-such-rule",
    ];
    assert_eq!(unused(&project, ""), expected);
    project.run("check --cuda 12.8").expect(0, "no findings");
    let run = project.run("check --cuda 12.8 --unused-suppressions");
    run.expect(1, "4 unused suppressions.").expect(1, "no rule is named `no-such-rule`");
}

#[test]
fn what_another_release_or_target_needs_is_not_reported() {
    let for_hopper = "// deice: ignore[shared-memory-overflow]\n\
                      __global__ void k(char* v) { __shared__ char s[TILE]; s[*v] = 1; *v = s[v[1]]; }  \n";
    let tile = "#if __CUDA_ARCH__ >= 900\n#define TILE 300000\n#else\n#define TILE 64\n#endif\n";
    let project = Project::with(&[
        ("release.cu", &GOTOS.replacen("end;", "end;  // deice: ignore[shared-goto-label]", 1)),
        ("platform.cu", &format!("#ifdef _WIN32\n{IGNORE_ASM}{NAMED_OPERAND}#endif\n")),
        ("architecture.cu", &format!("{tile}{for_hopper}")),
        ("template.cu", &format!("{IGNORE_ASM}template <class T> {NAMED_OPERAND}")),
        (
            "debug.cu",
            &format!("{IGNORE_ASM}{}", NAMED_OPERAND.replace("{ asm", "{ if (false) asm")),
        ),
    ]);
    assert_eq!(unused(&project, ""), [""; 0]);
    project.run("check architecture.cu --cuda 12.8 -- -arch=sm_90").expect(0, "no findings");
}

#[test]
fn a_header_is_judged_only_with_all_the_sources() {
    let header =
        format!("#ifndef K_H\n#define K_H\n{IGNORE_ASM}__global__ void k() {{}}\n#endif\n");
    let project = Project::with(&[
        ("k.h", &header),
        ("a.cu", "#include \"k.h\"\n"),
        ("b.cu", "#include \"k.h\"\n"),
    ]);
    assert_eq!(unused(&project, ""), ["k.h:3:18 asm-named-operand"]);
    assert_eq!(unused(&project, "a.cu"), [""; 0]);
}
