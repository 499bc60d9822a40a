//! A build that would take too long or too much memory is a gap that names the limit.

use super::ides::vcxproj;
use super::*;

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

#[test]
fn each_reader_stops_at_its_limits() {
    let cmake = format!("project(p CUDA)\nset(A x)\n{}", "set(A ${A}${A})\n".repeat(19));
    let make = format!("NVCC = nvcc\nA := x\n{}", "A := $(A)$(A)\n".repeat(19));
    let properties =
        format!("<A>x</A>{}{}", "<A>$(A)$(A)</A>".repeat(19), "<B>$(A)</B>".repeat(2000));
    let entry = |n| format!(r#"{{"file": "a.cu", "command": "nvcc -DN={n} -c a.cu"}},"#);
    let cases = [
        ("CMakeLists.txt", cmake + &"message(\"${A}\")\n".repeat(3000), "1 GiB of text"),
        ("CMakeLists.txt", "project(p CUDA)\ninclude(CMakeLists.txt)\n".into(), "200 levels"),
        ("Makefile", make + &"$(info $(A))\n".repeat(3000), "1 GiB of text"),
        (
            "app.vcxproj",
            vcxproj(&format!("<PropertyGroup>{properties}</PropertyGroup>")),
            "1 GiB of text",
        ),
        ("setup.py", "def f():\n  f()\nf()  # CUDA\n".into(), "200 levels"),
        ("setup.py", "# CUDA\n".repeat(200_000), "1 MiB"),
        ("compile_commands.json", format!("[{}{{}}]", numbered(1001, entry)), "over 1000 ways"),
    ];
    for (name, text, limit) in cases {
        let project = project("a.cu", &[(name, &text)]);
        Run::of(&mut command(&project, "targets"))
            .expect(0, &format!("gap: {name}:1: "))
            .expect(0, limit);
    }
}
