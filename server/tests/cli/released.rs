//! What users have stored with a released deice still opens. `tests/released` has one of each format, as the first
//! release wrote or read it, and must never be rewritten.

use crate::project::{Project, Run, repository};

#[test]
fn settings_rules_evidence_suppressions_and_the_baseline_still_hold() {
    let run = |arguments: &str| {
        Run::of(
            Project::empty()
                .command(arguments)
                .current_dir(repository().join("server/tests/released")),
        )
    };
    run("rules test").expect(0, "1 rule tested: 0 mistakes");
    run("check kernels.cu silent.cu third_party clang_only")
        .expect(0, "3 findings in the baseline. 1 file excluded");
    run("check kernels.cu silent.cu third_party clang_only --no-baseline")
        .expect(1, "2 errors, 1 warning.");
}
