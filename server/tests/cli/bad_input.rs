//! Bad input ends in an error or a gap that names the cause.

use crate::project::{NAMED_OPERAND, Project};

#[test]
fn mistakes_on_the_command_line_exit_with_2() {
    let project = Project::with(&[("k.cu", "")]);
    project.run("check absent.cu --cuda 12.8").expect(2, "cannot check `absent.cu`");
    project.run("check --cuda twelve").expect(2, "`twelve` is not a CUDA release");
    project.run("check --cuda 12.8 -- -arch=80").expect(2, "`80` is not a GPU architecture");
}

#[test]
fn mistakes_in_the_settings_have_a_line() {
    let mistakes = [
        ("cuda = 12.4", "expected a string in quotes"),
        ("cuda = \"twelve\"", "`twelve` is not a CUDA release"),
        ("flags = [\"-arch\"]", "needs a value"),
        ("toolkit = \"12.4\"", "unknown field `toolkit`"),
    ];
    for (line, reason) in mistakes {
        let project = Project::with(&[("k.cu", ""), ("deice.toml", &format!("# ours\n{line}\n"))]);
        project.run("check").expect(2, "deice.toml:2:").expect(2, reason);
    }
}

#[test]
fn what_cannot_be_analysed_is_a_gap_and_the_rest_is_checked() {
    let doubling: String = (1..40).map(|n| format!("#define M{n} M{0} M{0}\n", n - 1)).collect();
    let inputs = [
        ("\0\u{1}binary".to_owned(), "binary data"),
        (format!("int x = {}1{};", "(".repeat(5000), ")".repeat(5000)), "nest past the limit"),
        (format!("{doubling}int x = M39;"), "expand past the limit"),
        ("#include \"bad.cu\"\n".to_owned(), "lack a guard"),
        (format!("int x = {}1;", "1 + ".repeat(6000)), "nests past the limit of 5000 levels"),
        (format!("{}{}", "namespace n {".repeat(1100), "}".repeat(1100)), "nest past the limit"),
        (
            format!("{}{}", "#ifdef X\n".repeat(600), "#endif\n".repeat(600)),
            "`#if` nests past the limit",
        ),
        (
            format!(
                "#define C(x) x##x\n#define D(x) C(x)\nint {}a{};",
                "D(".repeat(60),
                ")".repeat(60)
            ),
            "expand past the limit",
        ),
        ("template class ".repeat(15_000), "limit on looking ahead"),
        (
            format!(
                "#define F({0}) {0}\nF()",
                (0..20_000).map(|n| format!("p{n}")).collect::<Vec<_>>().join(",")
            ),
            "expand past the limit",
        ),
        ("#if 1\nint x;\n".to_owned(), "no `#endif`"),
        ("#error unsupported\n".to_owned(), "`#error` is reached"),
    ];
    for (text, reason) in inputs {
        let project = Project::with(&[("bad.cu", &text), ("good.cu", NAMED_OPERAND)]);
        project.run("check --cuda 12.8 -- -cubin").expect(1, reason).expect(1, ": 1 warning, ");
    }
}

#[test]
fn endless_templates_and_long_sums_end_as_gaps_of_their_rules() {
    let source = format!(
        "template <int N> struct Grow {{ static constexpr int size = Grow<N + 1>::size + Grow<N + 2>::size; Grow<N + 1> next; }};\n\
         struct Loop : Loop {{ Loop inner; }};\n\
         __constant__ char a[Grow<0>::size], b[{}1];\n\
         __global__ void k(Grow<0> grow, Loop loop) {{}}\n",
        "1 + ".repeat(4000)
    );
    let project = Project::with(&[("k.cu", &source)]);
    let run = project.run("check --cuda 12.8 -- -c");
    run.expect(0, "k.cu:3: `constant-memory-overflow` was not decided");
    run.expect(0, "k.cu:4: `kernel-parameter-overflow` was not decided");
    project.run("check --deny-gaps --cuda 12.8 -- -c").expect(1, "gaps");
    project.write("deice.toml", "[rules]\nkernel-parameter-overflow = 'off'\n");
    assert!(!project.run("check --cuda 12.8 -- -c").output.contains("kernel-parameter-overflow"));
}

#[test]
fn a_limit_costs_only_the_code_that_passes_it() {
    let inputs = [
        NAMED_OPERAND.replace("{ asm", &format!("{{ *v = {}1; asm", "1 + ".repeat(6000))),
        format!("__device__ char table[] = {{{}}}; {NAMED_OPERAND}", "1,".repeat(1_100_000)),
    ];
    for source in inputs {
        Project::with(&[("k.cu", &source)])
            .run("check --cuda 12.8 --format gcc -- -cubin")
            .expect(1, "limit")
            .expect(1, "1 warning, 1 gap.");
    }
}

#[test]
fn binary_data_without_a_zero_byte_is_a_gap() {
    let project = Project::empty();
    std::fs::write(project.path("k.cu"), (1..=255).cycle().take(2000).collect::<Vec<u8>>())
        .unwrap();
    project.run("check --cuda 12.8").expect(0, "did not parse");
}

#[test]
fn gaps_have_a_kind_and_do_not_hide_each_other_on_one_line() {
    let source = "#include \"missing.h\"\n\
                  __global__ void k(int* p) { __shared__ int a[N]; a[*p] = 1; *p = a[0]; ) }\n\
                  __global__ void j(int* p) { __shared__ int a[N]; a[*p] = 1; *p = a[0]; }\n";
    let report = Project::with(&[("k.cu", source)]).check("--cuda 12.8 -- -c");
    let gaps = report["gaps"].as_array().unwrap().iter();
    let gaps: Vec<String> = gaps.map(|gap| format!("{} {}", gap["line"], gap["kind"])).collect();
    assert_eq!(
        gaps,
        [r#"1 "missing-header""#, r#"2 "parse""#, r#"2 "undecided""#, r#"3 "undecided""#]
    );
}

#[test]
fn a_trailing_backslash_byte_continues_a_comment_unless_the_encoding_is_named() {
    let project = Project::empty();
    // The Shift-JIS for 表 ends in the byte of a backslash.
    std::fs::write(project.path("k.cu"), [b"// \x95\x5C\n", NAMED_OPERAND.as_bytes()].concat())
        .unwrap();
    project.run("check --cuda 12.8").expect(0, "no findings");
    project.write("deice.toml", "encoding = \"shift_jis\"\n");
    project.run("check --cuda 12.8").expect(1, "asm-named-operand");
    project.run("check --cuda 12.8 --fix").expect(0, "");
    assert!(std::fs::read(project.path("k.cu")).unwrap().starts_with(b"// \x95\x5C\n"));
    project.write("deice.toml", "encoding = \"klingon\"\n");
    project.run("check --cuda 12.8").expect(2, "deice.toml:1: `klingon` is not an encoding");
}

#[test]
fn a_log_of_timings_goes_to_stderr_when_it_is_asked_for() {
    let project = Project::with(&[("k.cu", NAMED_OPERAND)]);
    let run = |level| {
        crate::project::Run::of(project.command("check --cuda 12.8").env("DEICE_LOG", level))
    };
    let (quiet, logged) = (run(""), run("trace"));
    assert_eq!((&logged.stdout, &quiet.output), (&quiet.stdout, &quiet.stdout));
    logged.expect(1, "k.cu").expect(1, "rule{name=\"asm-named-operand\"}").expect(1, "time.busy");
    run("loud").expect(2, "set it to info, debug or trace");
}
