//! `deice triage` with a real nvcc. `scripts/bench-triage` measures it on every crash.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::project::{
    NAMED_OPERAND, Project, Run, entries, installed_nvcc, repository, required_nvcc,
};

pub fn case(name: &str) -> String {
    std::fs::read_to_string(repository().join("server/tests/triage").join(name)).unwrap()
}

pub fn marked_lines(text: &str) -> Vec<usize> {
    (1..)
        .zip(text.lines())
        .filter(|(_, line)| line.contains("//~"))
        .map(|(number, _)| number)
        .collect()
}

#[track_caller]
pub fn triage(project: &Project, options: &str, flags: &str) -> Value {
    let mut command = project.command(&format!("triage a.cu --format json {options}"));
    let run = Run::of(
        command.arg("--nvcc").arg(required_nvcc()).arg("--").args(flags.split_whitespace()),
    );
    let result: Value =
        serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{}", run.output));
    assert_eq!(run.code, Some(i32::from(result["outcome"] != "ok")), "{}", run.output);
    result
}

/// The outcome, the stage, the kernel and the first culprit.
pub fn gist(result: &Value) -> String {
    let culprit = &result["culprits"][0];
    let parts = [
        &result["outcome"],
        &result["stage"],
        &result["kernel"],
        &culprit["file"],
        &culprit["line"],
    ];
    parts
        .map(|part| part.as_str().map_or(part.to_string(), |text| text.replace('\\', "/")))
        .join(" ")
}

fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let of = |path: PathBuf| match std::fs::read(&path) {
        Ok(bytes) => BTreeMap::from([(path, bytes)]),
        Err(_) => contents(&path),
    };
    entries(folder).into_iter().flat_map(of).collect()
}

#[test]
#[ignore = "needs nvcc"]
fn a_culprit_in_a_header_is_found_with_its_calls_and_nothing_is_written() {
    let header = case("halves.cuh");
    let project = Project::with(&[
        ("a.cu", &case("in-header.cu")),
        ("include/halves.cuh", &header),
        ("build/a.d", ""),
    ]);
    let before = contents(&project.path(""));
    let build = project.path("build").display().to_string();
    let flags = format!(
        "-Iinclude -MD -MF {build}/a.d --keep --keep-dir {build} -o {build}/a.o -t 2 -x cu -Werror all-warnings -fatbin \
         -gencode arch=compute_75,code=compute_75 -gencode arch=compute_90,code=sm_90"
    );
    let result = triage(&project, "--no-rules --no-toolkits", &flags);
    assert_eq!(
        gist(&result),
        format!("crash ptxas spread include/halves.cuh {}", marked_lines(&header)[0])
    );
    assert_eq!((&result["arch"], &result["signal"]), (&json!("sm_90"), &json!(8)));
    let calls = result["culprits"][0]["calls"]
        .as_array()
        .unwrap()
        .iter()
        .map(|call| call["message"].as_str().unwrap());
    let expected =
        ["`pack::store_twice` calls `pack::store_pair`", "`spread` calls `pack::store_twice`"];
    assert_eq!(calls.collect::<Vec<_>>(), expected);
    assert_eq!(contents(&project.path("")), before);
}

#[test]
#[ignore = "needs nvcc"]
fn the_mildest_flag_and_the_nearest_toolkit_are_proven() {
    let text = case("behind-macro.cu");
    let project = Project::with(&[("a.cu", &text)]);
    let older = installed_nvcc("12.4").expect("this test needs `scripts/install-toolkit 12.4`");
    let options =
        format!("--no-rules --toolkit {}", shlex::try_quote(older.to_str().unwrap()).unwrap());
    let result = triage(&project, &options, "-cubin -arch=sm_90");
    assert_eq!(gist(&result), format!("crash ptxas prefetch a.cu {}", marked_lines(&text)[0]));
    assert_eq!(result["culprits"][0]["macros"][1]["message"], "the macro `FETCH`");
    let workarounds = result["workarounds"].as_array().unwrap();
    let level = workarounds.iter().find(|it| it["kind"] == "flags").unwrap();
    assert_eq!(level["flags"], json!(["-Xptxas", "-O0"]));
    assert!(level["caveat"].as_str().unwrap().contains("`-O1` still fails"));
    assert!(level["costs"][0]["after"]["registers"].as_u64() > Some(0));
    let toolkit = workarounds.iter().find(|it| it["kind"] == "toolkit").unwrap();
    for (nvcc, flags) in
        [(required_nvcc(), "-Xptxas -O0"), (toolkit["nvcc"].as_str().unwrap().into(), "")]
    {
        let mut command = Command::new(nvcc);
        command
            .args(["-cubin", "-arch=sm_90", "a.cu"])
            .args(flags.split_whitespace())
            .current_dir(project.path(""));
        Run::of(&mut command).expect(0, "");
    }
}

#[test]
#[ignore = "needs nvcc"]
fn two_crashes_are_told_apart_and_fixed_together() {
    let text = case("two-crashes.cu");
    let result = triage(&Project::with(&[("a.cu", &text)]), "--no-toolkits", "-cubin -arch=sm_90");
    let [in_ptxas, in_cicc] = marked_lines(&text)[..] else { panic!("two marks") };
    assert_eq!(gist(&result), format!("crash cicc reverse_bits a.cu {in_cicc}"));
    assert_eq!(
        (&result["culprits"][1]["line"], &result["failures"][1]["stage"]),
        (&json!(in_ptxas), &json!("ptxas"))
    );
    // Neither fix alone makes the file compile.
    let [workaround] = &result["workarounds"].as_array().unwrap()[..] else { panic!("{result:#}") };
    assert!(workaround["title"].as_str().unwrap().starts_with("Make 2 fixes"));
}

#[test]
#[ignore = "needs nvcc"]
fn the_front_end_is_searched_through_host_code_and_templates() {
    let example =
        "queries/statement-expression-yields-temporary-in-template/examples/dependent-argument.cu";
    let text = std::fs::read_to_string(repository().join(example)).unwrap();
    let result =
        triage(&Project::with(&[("a.cu", &text)]), "--no-rules --no-toolkits", "-std=c++17");
    assert_eq!(gist(&result), format!("crash cudafe++ null a.cu {}", marked_lines(&text)[0]));
}

#[test]
#[ignore = "needs nvcc"]
fn a_limit_is_mapped_from_a_symbol_or_a_ptx_line_to_the_source() {
    let fine = "__global__ void fine(int* p) { __shared__ int s[9]; s[*p] = 1; __syncthreads(); *p = s[p[1]]; }\n";
    let shared = "namespace n { __global__ void big(int* p) {\n__shared__ int s[20000];\ns[*p] = 1;\n*p = s[p[1]];\n} }";
    let too_new =
        "__global__ void wait(int* p) {\n*p = 1;\nasm volatile(\"griddepcontrol.wait;\");\n}";
    for (text, kernel, line) in [(shared, "n::big", 3), (too_new, "wait", 4)] {
        let project = Project::with(&[("a.cu", &format!("{fine}{text}"))]);
        let result = triage(&project, "--no-rules --no-toolkits", "-cubin -arch=sm_80");
        assert_eq!(gist(&result), format!("limit ptxas {kernel} a.cu {line}"));
        assert_eq!(result["tried"], json!([]), "no level moves a hard limit");
    }
}

#[test]
#[ignore = "needs nvcc"]
fn headers_that_no_line_names_or_that_only_cpath_finds_are_compiled() {
    let main = "#define QUOTED(name) #name\n#include QUOTED(near.h)\n";
    let project = Project::with(&[
        ("a.cu", main),
        ("near.h", "#include <far.h>\n"),
        ("inc/far.h", NAMED_OPERAND),
    ]);
    let run = || {
        let mut command = project.command("triage a.cu --confirm-only --no-rules --nvcc");
        Run::of(command.arg(required_nvcc()).args(["--", "-cubin"]).env("CPATH", "inc"))
    };
    run().expect(1, "cicc crashes on this file");
    project.write("near.h", "\0");
    run().expect(2, "near.h: it holds binary data");
    project.remove("near.h");
    run().expect(1, "near.h: No such file");
}

#[test]
#[ignore = "needs nvcc"]
fn one_compile_tells_the_outcomes_apart() {
    let unrolled = "__global__ void k(float* in, float x) {\n#pragma unroll\n\
        for (int i = 0; i < 8192; ++i) x = fmaf(x, in[i], 1.f);\n*in = x;\n}";
    let cases = [
        ("__global__ void k() {}", "", "ok null null null null"),
        ("\n__global__ void k() { x; }", "", "rejected cicc null a.cu 2"),
        (NAMED_OPERAND, "", "crash cicc null a.cu 1"),
        (unrolled, "--cpu-seconds 1", "hang cicc null a.cu 2"),
        (
            "__device__ int table[1 << 26] = {1};",
            "--memory-mib 300",
            "out-of-memory cicc null null null",
        ),
    ];
    for (text, limit, expected) in cases {
        let result =
            triage(&Project::with(&[("a.cu", text)]), &format!("--confirm-only {limit}"), "-cubin");
        assert_eq!((gist(&result).as_str(), &result["compiler_runs"]), (expected, &json!(1)));
    }
}

#[test]
#[ignore = "needs nvcc"]
fn a_clean_compile_refutes_only_what_was_predicted_for_its_release() {
    let project = Project::with_rule();
    project.write("a.cu", "__device__ void boom() {}\n__global__ void k() { boom(); }\n");
    project.replace(crate::project::MANIFEST, "12.0..12.9", "12.0..13.5");
    for (release, refuted) in [("13.5", json!("boom")), ("12.4", Value::Null)] {
        project.write("deice.toml", &format!("rule_folders = [\"rules\"]\ncuda = \"{release}\"\n"));
        assert_eq!(triage(&project, "--attempts 1", "-cubin")["refuted"][0]["rule"], refuted);
    }
}

#[test]
#[ignore = "needs nvcc"]
fn lines_that_look_like_line_markers_stay_and_real_ones_do_not_move_the_culprit() {
    let cases = [
        // Without its second line, the comment would swallow the kernel.
        (format!("/* Steps:\n# 1 load */\n{NAMED_OPERAND}/* The end. */\n"), 3),
        (format!("# 40 \"template.in\"\nint before;\n#line 90\n{NAMED_OPERAND}"), 4),
        // It fails only with its `#line`.
        (format!("#line 90\n#if __LINE__ > 50\n{NAMED_OPERAND}#endif\n"), 3),
    ];
    for (text, line) in cases {
        let result = triage(&Project::with(&[("a.cu", &text)]), "--no-rules --no-toolkits", "-ptx");
        assert_eq!(gist(&result), format!("crash cicc k a.cu {line}"), "{text}");
    }
}

#[test]
#[ignore = "needs nvcc"]
fn a_header_that_is_included_by_its_absolute_path_gets_its_fix() {
    let project = Project::with(&[("lib/h.cuh", &format!("#pragma once\n{NAMED_OPERAND}"))]);
    let header = project.path("lib/h.cuh").display().to_string();
    let sources = [
        format!("#include <{header}>\n"),
        format!("#include \"{header}\"\n#include \"lib/h.cuh\"\n"),
        format!("#define HEADER \"{header}\"\n#include HEADER\n"),
    ];
    for source in sources {
        project.write("a.cu", &source);
        let result = triage(&project, "--no-toolkits", "-ptx");
        assert_eq!(gist(&result), "crash cicc k lib/h.cuh 2", "{source}");
        assert_eq!(result["workarounds"][0]["edits"][0]["file"], "lib/h.cuh");
    }
    // This name is not seen, so the header is read both in place and as a copy.
    project.write("lib/h.cuh", "#pragma once\nstruct Once {};\n");
    project.write(
        "a.cu",
        &format!("#define NAME(path) path\n#include NAME(\"{header}\")\n#include \"lib/h.cuh\"\n"),
    );
    assert_eq!(triage(&project, "--confirm-only", "-ptx")["outcome"], "ok");
}

#[test]
#[ignore = "needs nvcc"]
fn a_link_of_one_file_does_not_refute_what_a_whole_link_decides() {
    let text = "__device__ int tile(int* p) {\n  __shared__ int tile[16384];\n  tile[*p] = 1;\n  __syncthreads();\n  return tile[p[1]];\n}\n\
        __device__ int elsewhere();\n__global__ void k(int* p) { *p = tile(p) + elsewhere(); }\n";
    let project =
        Project::with(&[("a.cu", text), ("b.cu", "__device__ int elsewhere() { return 1; }")]);
    let result = triage(&project, "--confirm-only", "-rdc=true -arch=sm_80");
    assert_eq!((&result["outcome"], &result["refuted"]), (&json!("ok"), &json!([])));
    let doubts = result["doubts"].to_string();
    assert!(doubts.contains("It decides shared-memory-overflow at a.cu:2"), "{result:#}");
}

#[test]
#[ignore = "needs nvcc"]
fn an_internal_error_in_generated_host_code_is_a_crash() {
    let text = "template <class F> __global__ void each(F f) { f(); }\nvoid run(int* p) {\n\
        each<<<1, 1>>>([=] __host__ __device__ {\n#ifdef __CUDA_ARCH__\n*p = 1;\n#endif\n});\n}";
    let result = triage(&Project::with(&[("a.cu", text)]), "--confirm-only", "--extended-lambda");
    assert_eq!(result["outcome"], "crash", "{result:#}");
}

#[test]
#[ignore = "needs nvcc"]
fn a_change_at_the_culprit_comes_before_flags_and_the_failing_architecture_last() {
    let text = r#"__global__ void fetch(const int4* in, int4* out) {
  __shared__ int4 staged;
  unsigned to = __cvta_generic_to_shared(&staged);
  asm volatile("cp.async.cg.shared.global.L2::cache_hint [%0], [%1], 16, %2;" ::"r"(to), "l"(in), "l"(0ull));
  *out = staged;
}"#;
    let flags = "-fatbin -gencode arch=compute_90,code=sm_90 -gencode arch=compute_80,code=sm_80";
    let result = triage(&Project::with(&[("a.cu", text)]), "--no-rules --no-toolkits", flags);
    let workarounds = result["workarounds"].as_array().unwrap();
    let titles: Vec<&str> = workarounds.iter().map(|it| it["title"].as_str().unwrap()).collect();
    assert_eq!(titles[..2], ["Pass `0ull` through a `volatile`", "Build with `-Xptxas -O0`"]);
    assert_eq!(titles.last(), Some(&"Leave out sm_90"));
    assert!(workarounds.iter().all(|it| it["caveat"].is_string()), "each says what it costs");
}

#[test]
#[cfg(unix)]
#[ignore = "needs nvcc"]
fn a_compiler_that_cannot_write_its_files_could_not_run() {
    let project = Project::with(&[("a.cu", NAMED_OPERAND)]);
    let mut command = Command::new("sh");
    command.args([
        "-c",
        r#"ulimit -f 400; exec "$0" triage a.cu --nvcc "$1" -- -ptx"#,
        env!("CARGO_BIN_EXE_deice"),
    ]);
    Run::of(command.arg(required_nvcc()).current_dir(project.path(""))).expect(2, "could not run");
}
