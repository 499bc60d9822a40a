//! Which build a file belongs to, and what overrides it.

use super::*;
use crate::project::{NAMED_OPERAND, repository};

const MAKEFILE: &str = "a.o: src/a.cu\n\tnvcc -arch=sm_80 -Iinclude -c $<\nb.o: src/b.cu\n\tnvcc -G -arch=sm_90 -Iinclude -c $<\n";

#[test]
fn a_header_takes_the_targets_of_its_includers() {
    let project = project(
        "include/inner.cuh include/unused.cuh",
        &[
            ("Makefile", MAKEFILE),
            ("src/a.cu", "#include <outer.cuh>\n"),
            ("src/b.cu", "#  include \"inner.cuh\"\n"),
            ("include/outer.cuh", "#include \"inner.cuh\"\n"),
        ],
    );
    let expected = [
        "include/inner.cuh ? sm_80",
        "include/inner.cuh ? sm_90 -G",
        "include/outer.cuh ? sm_80",
        "include/unused.cuh ? ? -G? rdc?",
    ];
    assert_eq!(targets(&project, "include"), expected);
}

#[test]
fn settings_win_over_the_build_and_the_environment_surrounds_both() {
    let project = project("src/a.cu", &[("Makefile", MAKEFILE)]);
    assert_eq!(targets(&project, "--cuda 12.4"), ["src/a.cu 12.4 sm_80"]);
    assert_eq!(targets(&project, "-- -arch=sm_70 -dc"), ["src/a.cu ? sm_70 rdc"]);
    let with =
        |name, value| summarise(&json(command(&project, "targets --format json").env(name, value)));
    assert_eq!(with("NVCC_PREPEND_FLAGS", "-arch=sm_75 -G"), ["src/a.cu ? sm_80 -G"]);
    assert_eq!(with("NVCC_APPEND_FLAGS", "-arch=sm_75"), ["src/a.cu ? sm_75"]);
    project.remove("Makefile");
    assert_eq!(with("NVCC_APPEND_FLAGS", "-G"), ["src/a.cu ? ? -G rdc?"]);
}

#[test]
fn a_database_supersedes_what_is_read_literally_unless_a_build_is_named() {
    let database =
        r#"[{"directory": "..", "file": "src/a.cu", "command": "nvcc -arch=sm_120 -c src/a.cu"}]"#;
    let project = project(
        "src/a.cu src/b.cu",
        &[
            ("Makefile", MAKEFILE),
            ("cmake-build-debug/compile_commands.json", database),
            (".gitignore", "cmake-*\n"),
        ],
    );
    assert_eq!(targets(&project, ""), ["src/a.cu ? sm_120", "src/b.cu ? sm_90 -G"]);
    let from_below = summarise(&json(
        command(&project, "targets --format json a.cu").current_dir(project.path("src")),
    ));
    assert_eq!(from_below, ["a.cu ? sm_120"]);
    assert_eq!(targets(&project, "--build Makefile src/a.cu"), ["src/a.cu ? sm_80"]);
    project.run("targets --build src/a.cu").expect(2, "there is no build at");
    project.write("deice.toml", "build = \"Makefile\"\n");
    assert_eq!(targets(&project, "src/a.cu"), ["src/a.cu ? sm_80"]);
}

#[test]
#[cfg(unix)]
fn a_build_file_that_is_a_link_works_in_the_folder_of_the_link() {
    let builds = [
        ("Makefile", "a.o: a.cu\n\tnvcc $(F) -arch=sm_80 -c $<\n", 0),
        (
            "CMakeLists.txt",
            "project(p CUDA)\nset(CMAKE_CUDA_ARCHITECTURES 80)\nadd_library(t a.cu)\n",
            0,
        ),
        (
            "setup.py",
            "CUDAExtension('x', ['a.cu'], extra_compile_args={'nvcc': ['-arch=sm_80']})\n",
            1,
        ),
    ];
    for (name, text, status_of_edit) in builds {
        let project = project("app/a.cu", &[("shared/rules", text)]);
        let link = project.path("app").join(name);
        std::os::unix::fs::symlink("../shared/rules", &link).unwrap();
        for arguments in [String::new(), format!("--build app/{name}")] {
            assert_eq!(targets(&project, &arguments), ["app/a.cu ? sm_80"], "{name}");
        }
        Run::of(&mut command(&project, "fix-flags app/a.cu --add=-G")).expect(status_of_edit, "-G");
        assert!(link.is_symlink());
        assert_eq!(targets(&project, "")[0].ends_with("-G"), status_of_edit == 0);
    }
}

#[test]
fn a_broken_build_is_a_gap_and_the_code_is_still_checked() {
    let project = Project::with(&[
        ("a.cu", NAMED_OPERAND),
        ("Makefile", "NVCC = nvcc\nifdef X\n"),
        ("doc/Makefile", "ifdef X\n"),
    ]);
    assert_eq!(
        project.outline("--cuda 12.4"),
        ["a.cu:1 asm-named-operand warning", "Makefile:2 gap"]
    );
}

#[test]
fn a_finding_names_the_configurations_that_it_hits() {
    let project = Project::empty();
    let solver =
        repository().join("test-workspace/heat-solver").display().to_string().replace('\\', "/");
    let message = project.check(&format!("'{solver}'"))["findings"][0]["message"].clone();
    assert!(message.as_str().unwrap().contains("(CUDA 6.0, Debug, sm_35"), "{message}");
    assert_eq!(project.outline(&format!("'{solver}' --configuration release")), [""; 0]);
    project
        .run(&format!("check '{solver}' --configuration Profile"))
        .expect(2, "it has Debug, Release");
    project.run(&format!("targets '{solver}'")).expect(0, "heat-solver/.cproject)");
}
