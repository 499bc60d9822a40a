//! `deice triage` on files that are slow to compile. `scripts/bench-triage --heavy` has the costs.

use serde_json::{Value, json};

use crate::project::{Project, Run, required_nvcc};
use crate::triage::{case, gist, marked_lines, triage};

#[test]
#[ignore = "needs nvcc"]
fn a_workaround_comes_before_the_line_and_a_second_triage_repeats_nothing() {
    let text = format!("#include <cub/block/block_reduce.cuh>\n{}", case("behind-macro.cu"));
    let project = Project::with(&[("a.cu", &text)]);
    let run = || {
        let mut command = project.command("triage a.cu --format json --no-rules --no-toolkits");
        let run = Run::of(command.arg("--nvcc").arg(required_nvcc()).args([
            "--",
            "-cubin",
            "-arch=sm_90",
        ]));
        (serde_json::from_str::<Value>(&run.stdout).unwrap(), run.output)
    };
    let (first, output) = run();
    assert_eq!(gist(&first), format!("crash ptxas prefetch a.cu {}", marked_lines(&text)[0]));
    assert!(first["culprits"][0]["instruction"].as_str().unwrap().starts_with("cp.async.cg"));
    let place = |part: &str| output.find(part).unwrap_or_else(|| panic!("{part}: {output}"));
    assert!(place("Confirming: ") < place("found: ptxas crashes"));
    assert!(place("found: a workaround: Build with `-Xptxas -O0`") < place("found: a culprit"));

    let (second, _) = run();
    assert_eq!(second["compiler_runs"], 0);
    for key in ["culprits", "workarounds", "tried", "untried"] {
        assert_eq!(second[key], first[key], "{key}");
    }
    project.replace("a.cu", "#include <cub/block/block_reduce.cuh>", "#error edited");
    assert_eq!(run().0["outcome"], "rejected");
}

#[test]
#[ignore = "needs nvcc"]
fn a_hang_names_its_instance_and_is_cured_at_its_loop() {
    let text = "template <int Steps> __global__ void sum(float* in, float x) {
#pragma unroll
  for (int i = 0; i < Steps; ++i) x = fmaf(x, in[i], 1.f);
  *in = x;
}
template __global__ void sum<2>(float*, float);
template __global__ void sum<16384>(float*, float);
";
    let options = "--no-rules --no-toolkits --cpu-seconds 3 --jobs 1";
    let result = triage(&Project::with(&[("a.cu", text)]), options, "-ptx");
    assert_eq!(
        (&result["outcome"], &result["instance"]["name"]),
        (&json!("hang"), &json!("sum<16384>"))
    );
    assert!(result["instance"]["time_percent"].is_u64(), "{result:#}");
    let edit = &result["workarounds"][0]["edits"][0];
    assert_eq!((&edit["line"], &edit["text"]), (&json!(2), &json!("#pragma unroll 1")));
}
