//! Follows docs/writing-rules.md: writes the files that it shows, and runs its commands.

use std::path::Path;

use regex::Regex;

use crate::project::{Project, Run, repository, required_nvcc};

/// Without a compiler, it stops at the first command that needs one. Returns how many commands it ran.
fn follow(nvcc: Option<&Path>) -> usize {
    let guide = std::fs::read_to_string(repository().join("docs/writing-rules.md"))
        .unwrap()
        .replace("\r\n", "\n");
    let block = Regex::new(r"(?ms)^(?:`(?<file>[^`\n]+)`:\n\n```\w+|```console)\n(?<text>.*?)^```")
        .unwrap();
    let (project, mut commands) = (Project::empty(), 0);
    for block in block.captures_iter(&guide) {
        if let Some(file) = block.name("file") {
            project.write(file.as_str(), &block["text"]);
            continue;
        }
        for step in block["text"].split("$ deice ").skip(1) {
            let (arguments, shown) = step.split_once('\n').unwrap();
            let run = match (arguments.strip_suffix(" nvcc"), nvcc) {
                (None, _) => project.run(arguments),
                (Some(arguments), Some(nvcc)) => Run::of(project.command(arguments).arg(nvcc)),
                (Some(_), None) => return commands,
            };
            for line in shown.lines() {
                assert!(
                    run.output.contains(line),
                    "`deice {arguments}` does not print `{line}`:\n{}",
                    run.output
                );
            }
            commands += 1;
        }
    }
    commands
}

#[test]
fn works_up_to_the_compiler() {
    assert_eq!(follow(None), 2);
}

#[test]
#[ignore = "needs nvcc"]
fn works_to_the_end() {
    assert_eq!(follow(Some(&required_nvcc())), 4);
}
