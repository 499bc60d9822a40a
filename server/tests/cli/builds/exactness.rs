//! What a reader states as certain is what the real tool does.

use super::*;
use crate::project::NAMED_OPERAND;

const CMAKE_HEAD: &str = "cmake_minimum_required(VERSION 3.25)\n";

/// What comes before `project`, what comes after it, and the flags that Release then has.
const CMAKE: [(&str, &str, &str); 17] = [
    ("set(CMAKE_CUDA_FLAGS -DA CACHE STRING \"\")", "", "-DA"),
    ("set(CMAKE_CUDA_FLAGS_INIT -DA)\nset(CMAKE_CUDA_FLAGS_RELEASE_INIT -DB)", "", "-DA -DB"),
    ("set(ENV{CUDAFLAGS} -DA)", "string(APPEND CMAKE_CUDA_FLAGS \" -DB\")", "-DA -DB"),
    ("", "set(CMAKE_CUDA_FLAGS -DA CACHE STRING \"\")", ""),
    ("", "set(F -DA)\nset(F -DB CACHE STRING \"\" FORCE)\nadd_compile_options(${F})", "-DA"),
    (
        "cmake_policy(SET CMP0126 OLD)",
        "set(F -DA)\nset(F -DB CACHE STRING \"\" FORCE)\nadd_compile_options(${F})",
        "-DB",
    ),
    ("", "add_definitions(\"-DA -DB\")", "-DA -DB"),
    ("", "set_directory_properties(PROPERTIES COMPILE_OPTIONS -DA)", "-DA"),
    (
        "",
        "set(V 3.10)\nif(V LESS 3.9 AND V VERSION_GREATER 3.9)\nadd_definitions(-DA)\nendif()",
        "-DA",
    ),
    ("", "set(V 1)\nunset(V)\nif(NOT DEFINED V)\nadd_definitions(-DA)\nendif()", "-DA"),
    (
        "",
        "function(f)\nset(F -DA)\nreturn(PROPAGATE F)\nendfunction()\nf()\nadd_definitions(${F})",
        "-DA",
    ),
    (
        "",
        "set(F -DA)\nblock(PROPAGATE G)\nset(F -DB)\nset(G -DC)\nendblock()\nadd_definitions(${F} ${G})",
        "-DA -DC",
    ),
    ("", "set(F -DA -DC)\nlist(INSERT F 1 -DB)\nadd_compile_options(${F})", "-DA -DB -DC"),
    (
        "",
        "add_library(d INTERFACE)\nadd_library(o INTERFACE)\ntarget_compile_options(d INTERFACE -DA)\n\
         target_compile_options(o INTERFACE -DB)\nlink_libraries(debug d optimized o)",
        "-DB",
    ),
    ("", "set(CMAKE_CXX_STANDARD 14)", "-std=c++14"),
    ("", "set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)", "-rdc=true"),
    ("", "set(CMAKE_CUDA_FLAGS_RELEASE -DA)", "-DA"),
];

/// A makefile, and the flags that it gives nvcc. There is also a file `local.cfg`, which sets `F`.
const MAKE: [(&str, &str); 15] = [
    ("k.o: NVCC_APPEND_FLAGS = -DB\nk.o:\n\tnvcc -DA -c k.cu\n", "-DA"),
    ("k.o: export NVCC_APPEND_FLAGS = -DB\nk.o:\n\tnvcc -DA -c k.cu\n", "-DA -DB"),
    (
        "export NVCC_APPEND_FLAGS = -DB\nunexport NVCC_APPEND_FLAGS\nall:\n\tnvcc -DA -c k.cu\n",
        "-DA",
    ),
    ("all:\n\texport NVCC_APPEND_FLAGS=-DB; nvcc -DA -c k.cu\n", "-DA -DB"),
    ("all::\n\tnvcc -DA -c k.cu\nall::\n\t@echo done\n", "-DA"),
    ("F = -DA\n_ := $(eval F = -DB)\nall:\n\tnvcc $(F) -c k.cu\n", "-DB"),
    ("X = $(Y)\nifdef X\nF = -DA\nendif\nall:\n\tnvcc $(F) -c k.cu\n", "-DA"),
    ("include *.cfg\nF ?= -DB\nall:\n\tnvcc $(F) -c k.cu\n", "-DC"),
    ("ifneq ($(wildcard *.cfg),)\nF = -DA\nendif\nall:\n\tnvcc $(F) -c k.cu\n", "-DA"),
    ("all: k.o\n%.o: %.cu\n\tnvcc -DA -c $<\n%.o: %.cu\n\tnvcc -DB -c $<\n", "-DB"),
    ("all: k.o\n%.o: %.cu %.old\n\tnvcc -DA -c $<\n%.o: %.cu\n\tnvcc -DB -c $<\n", "-DB"),
    ("all:\n\t(cd / && true); (cd . && nvcc -c k.cu -DA)\n", "-DA"),
    ("k.o: F = -DA\n%.o: F = -DB\nk.o: k.cu\n\tnvcc $(F) -c $<\n", "-DA"),
    ("export NVCC_APPEND_FLAGS = -DB\nall:\n\tnvcc -DA -c k.cu\n", "-DA -DB"),
    ("all:\n\tNVCC_PREPEND_FLAGS='-DA -DB' nvcc -DC -c k.cu\n", "-DA -DB -DC"),
];

fn cmake_project(before: &str, after: &str) -> Project {
    let text =
        format!("{CMAKE_HEAD}{before}\nproject(p CXX CUDA)\n{after}\nadd_library(t OBJECT k.cu)\n");
    project("k.cu", &[("CMakeLists.txt", &text)])
}

fn make_project(makefile: &str) -> Project {
    project("k.cu", &[("Makefile", makefile), ("local.cfg", "F = -DC\n")])
}

/// Those of its flags that the tables are about.
fn telling_flags(project: &Project, options: &str) -> String {
    let all = flags(project, &format!("k.cu {options}")).pop().unwrap();
    let is_telling = |word: &&str| ["-DA", "-DB", "-DC", "-std=c++14", "-rdc=true"].contains(word);
    all.split(' ').filter(is_telling).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_readers_give_these_flags() {
    for (before, after, expected) in CMAKE {
        assert_eq!(telling_flags(&cmake_project(before, after), ""), expected, "{before}\n{after}");
    }
    for (makefile, expected) in MAKE {
        assert_eq!(telling_flags(&make_project(makefile), ""), expected, "{makefile}");
    }
}

#[test]
#[cfg(unix)]
#[ignore = "needs nvcc, CMake and make"]
fn cmake_and_make_give_them_too() {
    let bin = crate::project::required_nvcc().parent().unwrap().to_owned();
    let path = format!("{}:{}", bin.display(), std::env::var("PATH").unwrap());
    for (before, after, expected) in CMAKE {
        let project = cmake_project(before, after);
        let mut cmake = Command::new("cmake");
        cmake.args([
            "-B",
            "out",
            "-DCMAKE_BUILD_TYPE=Release",
            "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
        ]);
        // Its trial compiles would take most of the time.
        cmake.args(["-DCMAKE_CUDA_COMPILER_FORCED=ON", "-DCMAKE_CXX_COMPILER_FORCED=ON"]);
        Run::of(cmake.current_dir(project.path("")).env("PATH", &path)).expect(0, "");
        assert_eq!(telling_flags(&project, "--build out"), expected, "{before}\n{after}");
    }
    for (makefile, expected) in MAKE {
        let project = make_project(makefile);
        let mut build = project.command("build make");
        Run::of(build.env("PATH", &path).env("XDG_DATA_HOME", project.path(".data"))).expect(0, "");
        project.remove("Makefile");
        assert_eq!(telling_flags(&project, ""), expected, "{makefile}");
    }
}

#[test]
fn what_is_not_modelled_makes_its_target_unknown() {
    let cases = [
        ("", "sm_80"),
        ("get_target_property(type t TYPE)", "sm_80"),
        ("tune_for_gpu(t)", "sm_80 -G? rdc?"),
        ("tune_for_gpu(TARGET t)", "sm_80 -G? rdc?"),
        ("set_up_cuda_flags()", "sm_80 -G? rdc?"),
        ("enable_testing()\ntarget_link_libraries(t CUDA::cudart)", "sm_80"),
        ("target_link_libraries(t Kokkos::kokkos)", "sm_80 -G? rdc?"),
        ("list(APPEND CMAKE_MODULE_PATH ${Helpers_DIR})\ninclude(HelpersFlags)", "sm_80 -G? rdc?"),
        ("include(${CMAKE_BINARY_DIR}/conan.cmake)", "sm_80 -G? rdc?"),
        ("cmake_language(CALL target_compile_options t PRIVATE -G)", "sm_80 -G? rdc?"),
        (
            "find_program(TOOL sh)\nif(NOT DEFINED TOOL)\ntarget_compile_options(t PRIVATE -G)\nendif()",
            "sm_80 -G?",
        ),
    ];
    for (end, expected) in cases {
        let project = cmake_project("set(CMAKE_CUDA_ARCHITECTURES 80)", "");
        project.write("CMakeLists.txt", &(project.read("CMakeLists.txt") + end));
        assert_eq!(targets(&project, ""), [format!("k.cu ? {expected}")], "{end}");
    }
}

#[test]
fn architectures_come_from_presets_and_the_environment() {
    let project = cmake_project("", "");
    let report = json(command(&project, "targets --format json").env("CUDAARCHS", "86;90"));
    assert_eq!(summarise(&report), ["k.cu ? sm_86,sm_90"]);
    let with_presets = |second: &str| {
        let text = format!(
            r#"{{"version": 3, "configurePresets": [
              {{"name": "base", "hidden": true, "cacheVariables": {{"CMAKE_CUDA_ARCHITECTURES": {{"value": "80"}}}}}},
              {{"name": "a", "inherits": "base"}}, {{"name": "b", "inherits": ["a"]{second}}}]}}"#
        );
        project.write("CMakePresets.json", &text);
        targets(&project, "")
    };
    assert_eq!(with_presets(""), ["k.cu ? sm_80"]);
    assert_eq!(
        with_presets(r#", "cacheVariables": {"CMAKE_CUDA_ARCHITECTURES": "90"}"#),
        ["k.cu ? ?"]
    );
}

#[test]
fn cmakes_default_architecture_may_stand_beside_a_flags() {
    let project = cmake_project("", "string(APPEND CMAKE_CUDA_FLAGS \" -arch=sm_80\")");
    project.write("k.cu", "__global__ void k() { asm volatile(\"cp.async.wait_all;\"); }\n");
    assert_eq!(project.outline("--cuda 12.9"), ["k.cu:1 ptx-needs-newer-arch info"]);
    project.replace("CMakeLists.txt", "3.25", "3.17");
    assert_eq!(project.outline("--cuda 12.9"), [""; 0]);
}

#[test]
fn torch_takes_names_of_architectures_and_defines_the_extensions() {
    let script = "import os\nos.environ['TORCH_CUDA_ARCH_LIST'] = 'Turing;Ampere'\n\
        CUDAExtension('pkg.ops', ['k.cu'], extra_compile_args={'nvcc': ['-G'] if '0' and not 0 else []})\n";
    let project = project("k.cu", &[("setup.py", script)]);
    assert_eq!(targets(&project, ""), ["k.cu ? sm_75,sm_80,sm_86 -G"]);
    assert!(flags(&project, "k.cu")[0].contains("-DTORCH_EXTENSION_NAME=ops "));
}

fn database(file: &str, command: &str) -> String {
    serde_json::json!([{"directory": ".", "file": file, "command": command}]).to_string()
}

#[test]
fn clang_meets_only_the_faults_of_ptxas() {
    let source = format!(
        "{NAMED_OPERAND}__global__ void wait() {{ asm volatile(\"cp.async.wait_all;\"); }}\n"
    );
    let database = database("k.cu", "clang++-19 -O2 --offload-arch=sm_75 -c k.cu");
    let project = Project::with(&[("k.cu", &source), ("compile_commands.json", &database)]);
    assert_eq!(project.outline("--cuda 12.4"), ["k.cu:2 ptx-needs-newer-arch warning"]);
}

#[test]
fn kokkos_code_behind_nvcc_wrapper_is_checked() {
    let source = "#include <Kokkos_Core.hpp>\nvoid run(int* v) {\n  Kokkos::parallel_for(\"run\", 9, KOKKOS_LAMBDA(int i) {\n    \
        KOKKOS_IF_ON_DEVICE((asm volatile(\"cp.async.wait_all;\");))\n  });\n}\n";
    let database = database(
        "app.cpp",
        "kokkos_launch_compiler /k/nvcc_wrapper g++ g++ -arch=sm_75 -c app.cpp",
    );
    let project = Project::with(&[("app.cpp", source), ("compile_commands.json", &database)]);
    assert_eq!(project.outline("--cuda 12.4"), ["app.cpp:4 ptx-needs-newer-arch warning"]);
}
