//! Files as people save and type them. properties.rs tries the encodings and layouts of sources on every rule.

use std::fs;

use crate::project::{NAMED_OPERAND, Project};

#[test]
fn settings_are_read_however_they_are_saved() {
    let text = "# caf\u{E9}\r\n\tcuda = \"12.8\"\r\nexclude = [\r\n\t\"old\",\r\n]";
    let savings: [Vec<u8>; 4] = [
        text.into(),
        format!("\u{FEFF}{text}").into(),
        format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        [b"# \x95\x5C\n", &text.replace('\u{E9}', "e").into_bytes()[..]].concat(),
    ];
    for bytes in savings {
        let project = Project::with(&[("k.cu", NAMED_OPERAND), ("old/k.cu", NAMED_OPERAND)]);
        fs::write(project.path("deice.toml"), bytes).unwrap();
        assert_eq!(project.outline(""), ["k.cu:1 asm-named-operand warning"]);
    }
}

#[test]
fn an_unclosed_brace_does_not_turn_host_code_into_device_code() {
    let host = NAMED_OPERAND.replace("__global__ void k", "void host");
    let unclosed = [
        "__global__ void k(int* v) {\n  if (*v) {\n    *v = 1;\n}\n",
        "__global__ void k(int* v) {\n  *v = 1;\n",
        "__global__ void k(int* v) {\n  *v = \n",
        "__global__ void k(int* v) {\n  for (int i = 0;\n",
        "__global__ void k(int* v)\n{\n\tif (*v)\n",
        "__device__ void f(int* v) { *v = 1;\n",
        "__global__ void k(int* v,\n",
        "struct S {\n  __device__ void f() {\n};\n",
    ];
    for start in unclosed {
        for (open, close) in [("", ""), ("namespace n {\n", "}\n")] {
            let source = format!("{open}{start}\n{host}{close}");
            let outline = Project::with(&[("k.cu", &source)]).outline("--cuda 12.8 -- -G");
            assert!(
                !outline.is_empty() && outline.iter().all(|it| it.ends_with(" gap")),
                "{source}{outline:?}"
            );
        }
    }
}

#[test]
fn a_diff_has_the_bytes_of_its_file() {
    let fixed = NAMED_OPERAND.replace("%[out]", "%0");
    for first_line in [&b"// caf\xE9\r\n"[..], b"\xEF\xBB\xBF// caf\xC3\xA9\n"] {
        let project = Project::empty();
        fs::write(project.path("k.cu"), [first_line, NAMED_OPERAND.as_bytes()].concat()).unwrap();
        let diff = project.command("check --diff --cuda 12.8").output().unwrap().stdout;
        let change = format!("-{NAMED_OPERAND}+{fixed}");
        assert_eq!(
            diff,
            [b"--- a/k.cu\n+++ b/k.cu\n@@ -1,2 +1,2 @@\n ", first_line, change.as_bytes()].concat()
        );
    }
}

#[test]
#[cfg(unix)]
fn links_that_loop_or_lead_nowhere_cost_no_other_file() {
    use std::os::unix::fs::symlink;
    let project = Project::with(&[("src/k.cu", NAMED_OPERAND)]);
    for (target, link) in
        [("..", "src/up"), ("gone.cu", "src/broken.cu"), ("k.cu", "src/twin.cu"), ("src", "linked")]
    {
        symlink(target, project.path(link)).unwrap();
    }
    for path in [".", "linked"] {
        assert_eq!(
            project.outline(&format!("{path} --cuda 12.8")),
            ["src/k.cu:1 asm-named-operand warning", "src/broken.cu:1 gap"]
        );
    }
}
