//! What reaches stdout and stderr, and what happens when nobody reads them.

use crate::project::{MANIFEST, NAMED_OPERAND, Project, Run};

#[test]
fn a_closed_pipe_changes_no_exit_status() {
    let project = Project::with(&[("k.cu", NAMED_OPERAND)]);
    let commands = [
        ("check --cuda 12.8", 1),
        ("check --cuda 12.8 --format gcc", 1),
        ("check --cuda 12.8 --format sarif", 1),
        ("check --cuda 12.8 --diff", 1),
        ("fix-flags k.cu --add=-G", 1),
        ("check missing.cu", 2),
        ("triage missing.cu", 2),
        ("log k.cu --format json", 0),
        ("check --cuda 12.8 --write-baseline", 0),
    ];
    for (arguments, status) in commands {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ending = project
            .command(arguments)
            .stdout(writer.try_clone().unwrap())
            .stderr(writer)
            .status()
            .unwrap();
        assert_eq!(ending.code(), Some(status), "{arguments}");
    }
}

#[test]
fn no_control_character_of_a_users_file_is_printed() {
    // A window's title, hidden text, and the one-character form of `ESC [`.
    const HOSTILE: &str = "\x1B]0;title\x07\x1B[8m\u{9B}2J";
    let project = Project::with_rule();
    project.replace(MANIFEST, "title = \"Call", "title = \"\\u001B[8m Call");
    let source =
        format!("#include \"{HOSTILE}.h\"\n__global__ void k() {{ boom(); }} // {HOSTILE}\n");
    project.write(&format!("src/{HOSTILE}.cu"), &source);
    project.write("bad/deice.toml", "cuda = \"\\u001B[8m\"\n");
    project.write("bad/k.cu", "");
    let formats = ["text", "json", "gcc", "msvc", "github", "sarif", "html"]
        .map(|it| format!("check src --cuda 12.8 --format {it}"));
    for arguments in formats.iter().map(String::as_str).chain(["targets src", "check bad"]) {
        let Run { output, .. } = project.run(&format!("{arguments} --color always"));
        assert!(output.contains("[8m"), "{arguments}: {output}");
        assert!(
            !output.contains("\x1B[8m")
                && !output.contains("\x1B]")
                && !output.contains(['\x07', '\u{9B}']),
            "{output:?}"
        );
    }
    project.write("build.log", "make: \x1B]0;title\x07done\n");
    project.run("log --echo build.log").expect(0, "make: done");
    assert_eq!(
        project.check("src --cuda 12.8")["findings"][0]["file"],
        format!("src/{HOSTILE}.cu")
    );
}
