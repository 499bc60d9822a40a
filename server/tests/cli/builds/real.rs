//! The readers and the edits against real CMake, make and nvcc.

use super::edits::{CMAKE, CMAKE_HEAD, MAKE, MAKE_TAIL, fix};
use super::make::{ASSIGNMENTS, with_assignments};
use super::*;
use crate::project::{repository, required_nvcc};

fn run(project: &Project, line: &str) -> Run {
    Run::of(
        Command::new("sh")
            .args(["-c", line])
            .current_dir(project.path(""))
            .env("CUDACXX", required_nvcc()),
    )
}

fn configure(project: &Project, configuration: &str) {
    run(
        project,
        &format!(
            "cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCMAKE_BUILD_TYPE={configuration}"
        ),
    )
    .expect(0, "");
}

/// The options that decide whether a compiler crashes, for each command.
fn device_options(lines: impl IntoIterator<Item = String>) -> Vec<String> {
    let matters = |word: &&str| {
        ["-G", "-Xptxas", "-Xcicc", "-Xopencc", "-dopt", "-v,"]
            .iter()
            .any(|it| word.starts_with(it))
    };
    let of_line = |line: String| {
        line.replace(" -O", "=-O").split(' ').filter(matters).collect::<Vec<_>>().join(" ")
    };
    let mut all: Vec<String> = lines.into_iter().map(of_line).collect();
    all.sort();
    all.dedup();
    all
}

#[test]
#[ignore = "needs nvcc and CMake"]
fn cmake_makes_of_each_edit_what_its_reader_does() {
    let project = project("a.cu b.cu", &[]);
    for (body, change, _) in CMAKE {
        project.write("CMakeLists.txt", &format!("{CMAKE_HEAD}{body}\n"));
        run(&project, "rm -f build/compile_commands.json");
        fix(&project, change);
        for configuration in ["Debug", "Release"] {
            configure(&project, configuration);
            for file in ["a.cu", "b.cu"] {
                let literal =
                    format!("{file} --build CMakeLists.txt --configuration {configuration}");
                assert_eq!(
                    device_options(flags(&project, file)),
                    device_options(flags(&project, &literal)),
                    "{body}"
                );
                let archs = |arguments: &str| {
                    targets(&project, arguments)[0].rsplit_once(" 13.5").unwrap().1.to_owned()
                };
                assert_eq!(archs(file), archs(&literal), "{body}");
            }
        }
    }
}

#[test]
#[ignore = "needs make"]
fn make_makes_of_each_edit_what_its_reader_does() {
    for (body, change, _) in MAKE {
        let project = project("a.cu b.cu", &[("Makefile", &format!("{body}{MAKE_TAIL}"))]);
        fix(&project, change);
        let printed = run(&project, "make -n; make -n DEBUG=1; make -n debug").stdout;
        assert!(
            printed.lines().all(|line| !line.starts_with("cc") || !line.contains("-G")),
            "{printed}"
        );
        for file in ["a.cu", "b.cu"] {
            let commands = printed.lines().filter(|line| line.contains(file)).map(str::to_owned);
            assert_eq!(device_options(commands), device_options(flags(&project, file)), "{body}");
        }
    }
}

#[test]
#[ignore = "needs make"]
fn make_assigns_as_its_reader_does() {
    for (start, expected) in ASSIGNMENTS {
        run(&with_assignments(start), "make -n all").expect(0, &format!("nvcc {expected} -c a.cu"));
    }
}

fn n_body() -> Project {
    let project = Project::empty();
    for name in ["Makefile", "forces.cu", "integrate.cu"] {
        project.write(
            name,
            &std::fs::read_to_string(repository().join("test-workspace/n-body").join(name))
                .unwrap(),
        );
    }
    project
}

#[test]
#[ignore = "needs nvcc and make"]
fn a_make_build_that_crashes_builds_once_fixed_and_so_does_its_debug_build() {
    let (project, make) = (n_body(), "make NVCC=$CUDACXX");
    let others = flags(&project, "integrate.cu");
    // The exit code varies: cicc mostly dies, but now and then reports an internal error.
    run(&project, &format!("{make} forces.o")).expect(2, "forces.o] Error");
    project
        .run("fix-flags forces.cu --cuda 13.5")
        .expect(0, "works around cluster-pointer-merged-with-shared");
    run(&project, &format!("{make} forces.o && {make} -B DEBUG=1 forces.o")).expect(0, " -G ");
    assert_eq!(
        (flags(&project, "integrate.cu"), project.outline("--cuda 13.5")),
        (others, Vec::new())
    );
}

#[test]
#[ignore = "needs nvcc and CMake"]
fn a_cmake_build_that_crashes_builds_once_fixed_even_where_its_sources_are_computed() {
    let project = n_body();
    project.remove("Makefile");
    let head =
        CMAKE_HEAD.replace("80", "90") + "set(CMAKE_CUDA_FLAGS_DEBUG -G)\nadd_subdirectory(lib)\n";
    let computed = "execute_process(COMMAND printf forces OUTPUT_VARIABLE name)";
    for (naming, edited) in
        [("set(name forces)", "lib/CMakeLists.txt"), (computed, "CMakeLists.txt")]
    {
        project.write("CMakeLists.txt", &head);
        project.write(
            "lib/CMakeLists.txt",
            &format!("{naming}\nadd_library(hot OBJECT ../${{name}}.cu)\nadd_library(rest OBJECT ../integrate.cu)\n"),
        );
        configure(&project, "Release");
        let (others, build) = (flags(&project, "integrate.cu"), "cmake --build build --target hot");
        run(&project, build).expect(2, "forces.cu.o] Error");
        project
            .run("fix-flags forces.cu")
            .expect(0, &format!("+++ b/{edited}"))
            .expect(0, "reconfigure");
        project.run("fix-flags forces.cu").expect(1, "already has this change");
        run(&project, build).expect(0, "Built target hot");
        assert_eq!((flags(&project, "integrate.cu"), project.outline("")), (others, Vec::new()));
        configure(&project, "Debug");
        run(&project, build).expect(0, "Built target hot");
    }
}
