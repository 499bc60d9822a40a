//! With real nvcc, make, CMake, ccache and pip.

use std::process::Stdio;

use sysinfo::{Pid, ProcessesToUpdate, System};

use super::*;
use crate::project::{NAMED_OPERAND, repository, required_nvcc};

fn deice(project: &Project, arguments: &str) -> Command {
    command(project, required_nvcc().parent().unwrap(), arguments)
}

fn run(project: &Project, arguments: &str) -> Run {
    Run::of(&mut deice(project, arguments))
}

/// It crashes ptxas for sm_90, on line 8, unless that does not optimise.
fn curable_crash() -> String {
    std::fs::read_to_string(
        repository().join("queries/cp-async-zero-cache-policy/examples/plain.cu"),
    )
    .unwrap()
}

#[test]
#[ignore = "needs nvcc and make"]
fn make_ends_green_with_a_flag_for_one_file_which_can_be_made_permanent() {
    let makefile =
        "NVCCFLAGS = -arch=sm_90 -MD\nall: a.o b.o\n%.o: %.cu\n\tnvcc $(NVCCFLAGS) -c $< -o $@\n";
    let project =
        Project::with(&[("Makefile", makefile), ("a.cu", KERNEL), ("b.cu", &curable_crash())]);
    run(&project, "build --summary summary.json make")
        .expect(2, "--> b.cu:8")
        .expect(2, "deice build --recover -- make");
    assert_eq!(outcomes(&project), ["a.cu ok", "b.cu crash"]);
    run(&project, "triage --confirm-only").expect(1, "ptxas crashes");

    let recovered = run(&project, "build --recover --summary summary.json make");
    recovered.expect(0, "run `deice fix-flags b.cu --add=-Xptxas=-O0`");
    assert!(!recovered.output.contains("#$"), "{}", recovered.output);
    assert_eq!(recoveries(&project), ["b.cu flags [-Xptxas=-O0]"]);
    assert!(project.read("b.d").starts_with("b.o : b.cu"));

    run(&project, "fix-flags b.cu --add=-Xptxas=-O0").expect(0, "");
    project.remove("b.o");
    run(&project, "build --recover --summary summary.json make").expect(0, "");
    assert_eq!((outcomes(&project), recoveries(&project)), (vec!["b.cu ok".into()], vec![]));
}

#[test]
#[ignore = "needs nvcc and make"]
fn the_products_are_the_same_even_where_the_toolkit_is_found_from_nvccs_path() {
    let makefile = "CUDA = $(abspath $(dir $(shell which nvcc))..)\n\
        all:\n\ttest -f $(CUDA)/include/cuda_runtime.h\n\t$(CUDA)/bin/nvcc -I$(CUDA)/include -MD -cubin a.cu\n";
    let project = Project::with(&[("Makefile", makefile), ("a.cu", KERNEL)]);
    let bin = required_nvcc().parent().unwrap().display().to_string();
    shell(&project, &format!("PATH={bin}:$PATH make && mkdir plain && mv a.cubin a.d plain"))
        .expect(0, "");
    run(&project, "build --summary summary.json make").expect(0, "");
    assert_eq!(summary(&project, "compiles", &["file", "watched"]), ["a.cu false"]);
    shell(&project, "cmp a.cubin plain/a.cubin && cmp a.d plain/a.d").expect(0, "");
}

#[test]
#[ignore = "needs nvcc and make"]
fn a_compiler_named_by_its_path_is_watched_and_the_advised_line_lets_the_launcher_in() {
    let nvcc = required_nvcc().display().to_string();
    let makefile =
        format!("NVCC = {nvcc}\nall: a.o b.o c.o\n%.o: %.cu\n\t@$(NVCC) -arch=sm_80 -c $< -o $@\n");
    let project = Project::with(&[
        ("Makefile", &makefile),
        ("a.cu", KERNEL),
        ("b.cu", NAMED_OPERAND),
        // The header keeps the compile running until the next look at the build's processes.
        ("c.cu", "#include <regex>\nint x = y;"),
    ]);
    let setting = format!("NVCC='deice launch {nvcc}'");
    run(&project, "build --summary summary.json make -k")
        .expect(2, &setting)
        .expect(2, "--> b.cu:1");
    assert_eq!(outcomes(&project), ["a.cu ok", "b.cu crash", "c.cu rejected"]);
    project.remove("Makefile");
    project.run("targets a.cu").expect(0, "sm_80").expect(0, "13.5");

    project.write("Makefile", &makefile);
    run(&project, &format!("build --summary summary.json make -B a.o {setting}")).expect(0, "");
    assert_eq!(summary(&project, "compiles", &["file", "watched"]), ["a.cu false"]);
}

#[test]
#[ignore = "needs nvcc, CMake, Ninja and ccache"]
fn cmake_recovers_with_ccache_behind_and_its_folder_builds_without_deice_build() {
    let lists = "cmake_minimum_required(VERSION 3.18)\nset(CMAKE_CUDA_ARCHITECTURES 90)\nproject(p CUDA)\nadd_library(t a.cu b.cu)\n";
    let project =
        Project::with(&[("CMakeLists.txt", lists), ("a.cu", KERNEL), ("b.cu", &curable_crash())]);
    let cache = project.path("ccache");
    for step in ["cmake -B out -G Ninja", "--recover --summary summary.json ninja -C out"] {
        let mut build = deice(&project, &format!("build {step}"));
        Run::of(build.env("CMAKE_CUDA_COMPILER_LAUNCHER", "ccache").env("CCACHE_DIR", &cache))
            .expect(0, "");
    }
    assert_eq!(outcomes(&project), ["a.cu ok", "b.cu ok"]);
    assert_eq!(recoveries(&project), ["b.cu flags [-Xptxas=-O0]"]);
    assert!(
        project
            .read("out/CMakeCache.txt")
            .contains(&format!("CMAKE_CUDA_COMPILER:FILEPATH={}", required_nvcc().display()))
    );

    let again = "export CCACHE_DIR=$PWD/ccache; ccache -z; touch a.cu; ninja -C out && ccache --print-stats | grep '_cache_hit.1'";
    shell(&project, again).expect(0, "Building CUDA object");
}

#[test]
#[ignore = "needs nvcc and pip"]
fn pip_deletes_the_sources_and_triage_still_finds_the_line() {
    // A back end of its own keeps pip off the network. It runs nvcc as PyTorch's build does.
    let backend = "import os, subprocess, zipfile\n\
        def build_wheel(folder, *_, **__):\n    \
            subprocess.check_call(os.environ['PYTORCH_NVCC'] + ' -arch=sm_90 -isystem include -c src/k.cu -o k.o', shell=True)\n    \
            with zipfile.ZipFile(folder + '/p-1-py3-none-any.whl', 'w') as wheel:\n        \
                wheel.writestr('p-1.dist-info/METADATA', 'Metadata-Version: 2.1\\nName: p\\nVersion: 1\\n')\n        \
                wheel.writestr('p-1.dist-info/WHEEL', 'Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n')\n        \
                wheel.writestr('p-1.dist-info/RECORD', '')\n    \
            return 'p-1-py3-none-any.whl'\n";
    let project = Project::with(&[
        (
            "p-1/pyproject.toml",
            "[build-system]\nrequires = []\nbuild-backend = 'backend'\nbackend-path = ['.']\n",
        ),
        ("p-1/backend.py", backend),
        ("p-1/src/k.cu", &curable_crash().replace("<stdint.h>", "<words.h>")),
        ("p-1/include/words.h", "#include <stdint.h>\n"),
    ]);
    shell(&project, "tar czf p-1.tar.gz p-1 && rm -r p-1").expect(0, "");
    let install = "-- python3 -m pip install --no-index --no-cache-dir --target site p-1.tar.gz";
    run(&project, &format!("build {install}")).expect(1, "`deice triage`, which has copies");
    let triage: Value = serde_json::from_str(
        &run(&project, "triage --no-toolkits --no-rules --format json").expect(1, "").stdout,
    )
    .unwrap();
    assert!(triage["culprits"][0]["file"].as_str().unwrap().ends_with("src/k.cu"));
    assert_eq!(triage["culprits"][0]["line"], 8);
    run(&project, &format!("build --recover {install}"))
        .expect(0, "set `NVCC_APPEND_FLAGS=-Xptxas=-O0`");
    assert!(project.path("site/p-1.dist-info").exists());
}

#[test]
#[ignore = "needs nvcc and ccache"]
fn a_cache_keeps_no_recovered_object_under_the_old_flags_and_a_hit_keeps_the_peak() {
    let project = Project::with(&[("a.cu", &curable_crash())]);
    let build = |start: &str| {
        let mut build = deice(
            &project,
            &format!("build --summary summary.json {start} nvcc -arch=sm_90 -c a.cu -o a.o"),
        );
        Run::of(
            build.env("CCACHE_DIR", project.path("cache")).env("NVCC_APPEND_FLAGS", "-Xptxas -O3"),
        )
    };
    build("--recover ccache").expect(0, "this file was built with");
    let peak = summary(&project, "compiles", &["peak_mib"]);
    build("--recover ccache").expect(0, "");
    assert_eq!(summary(&project, "compiles", &["peak_mib"]), peak);
    build("ccache");
    assert_eq!(outcomes(&project), ["a.cu crash"]);
    build(&format!("--recover {}", which::which("ccache").unwrap().display()));
    assert_eq!(outcomes(&project), ["a.cu crash"]);
}

fn with_sources(count: usize, flags: &str) -> Project {
    let makefile = format!(
        "all: $(patsubst %.cu,%.o,$(wildcard *.cu))\n%.o: %.cu\n\t@nvcc {flags} $< -o $@\n"
    );
    let project = Project::with(&[("Makefile", &makefile)]);
    (0..count).for_each(|number| project.write(&format!("k{number}.cu"), KERNEL));
    project
}

#[test]
#[ignore = "needs nvcc and make"]
fn sixty_four_launchers_lose_no_record() {
    let project = with_sources(64, "-ptx");
    run(&project, "build --summary summary.json make -j64").expect(0, "recorded 64 compiles");
    assert_eq!(outcomes(&project).iter().filter(|it| it.ends_with(" ok")).count(), 64);
    assert_eq!(project.read(".deice/build.jsonl").lines().count(), 64);
}

/// Runs a command under a cap, as the kernel would: above it, the largest stage is killed. A test
/// cannot count on the right to make a cgroup. Returns whether it succeeded, and the kills.
fn under_cap(mut command: Command, cap_mib: u64) -> (bool, usize) {
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let (root, mut system, mut kills) = (Pid::from_u32(child.id()), System::new().unwrap(), 0);
    loop {
        if let Some(status) = child.try_wait().unwrap() {
            return (status.success(), kills);
        }
        system.refresh_processes(ProcessesToUpdate::All, true);
        let parent = |pid: &Pid| system.process(*pid)?.parent();
        let is_own = |pid| std::iter::successors(Some(pid), parent).any(|it| it == root);
        let stages =
            system.processes().values().filter(|it| it.thread_kind().is_none() && is_own(it.pid()));
        let stages: Vec<_> =
            stages.filter(|it| it.exe().is_none_or(|exe| !exe.ends_with("deice"))).collect();
        if stages.iter().map(|it| it.memory()).sum::<u64>() > cap_mib << 20 {
            kills += usize::from(stages.iter().max_by_key(|it| it.memory()).unwrap().kill());
        }
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
}

#[test]
#[ignore = "needs nvcc and make"]
fn a_build_that_is_killed_under_a_cap_ends_with_no_kill() {
    const CAP_MIB: u64 = 250;
    let project = with_sources(8, "-ptx");
    let mut plain = Command::new("make");
    let path = format!(
        "{}:{}",
        required_nvcc().parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    );
    plain.arg("-j8").current_dir(project.path("")).env("PATH", path);
    assert!(matches!(under_cap(plain, CAP_MIB), (false, 1..)));
    // First by a guess, and then by the recorded peaks.
    for _ in 0..2 {
        let build = deice(&project, &format!("build --memory-mib {CAP_MIB} make -B -j8"));
        assert_eq!(under_cap(build, CAP_MIB), (true, 0));
    }
}

#[test]
#[ignore = "needs nvcc and CMake"]
fn a_build_with_find_cuda_is_not_told_of_a_launcher_that_it_ignores() {
    let lists = "cmake_minimum_required(VERSION 3.10)\nproject(old CXX)\nfind_package(CUDA)\n\
        cuda_compile_ptx(ptx a.cu)\nadd_custom_target(kernels ALL DEPENDS ${ptx})\n";
    let project = Project::with(&[("CMakeLists.txt", lists), ("a.cu", KERNEL)]);
    let nvcc = required_nvcc();
    shell(&project, &format!("cmake -B out -DCUDA_NVCC_EXECUTABLE={}", nvcc.display()))
        .expect(0, "");
    run(&project, "build make -C out").expect(0, "set CMake's `CUDA_NVCC_EXECUTABLE` to a script");
}
