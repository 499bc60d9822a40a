use super::*;

const HEAD: &str = "cmake_minimum_required(VERSION 3.18)\nproject(p LANGUAGES CUDA)\n";

fn with_lists(sources: &str, body: &str) -> Project {
    project(sources, &[("CMakeLists.txt", &format!("{HEAD}{body}"))])
}

#[test]
fn flags_are_told_apart_by_configuration_in_every_spelling() {
    let spellings = [
        "set(CMAKE_CUDA_FLAGS_DEBUG \"${CMAKE_CUDA_FLAGS_DEBUG} -G\")",
        "IF(CMAKE_BUILD_TYPE STREQUAL \"Debug\")\n  string(APPEND CMAKE_CUDA_FLAGS \" -G\")\nENDIF()",
        "if(NOT CMAKE_BUILD_TYPE MATCHES Rel)\n  target_compile_options(t PRIVATE -G)\nendif()",
        "target_compile_options(t PRIVATE $<$<AND:$<CONFIG:Debug>,$<COMPILE_LANGUAGE:CUDA>>: -g -G>)",
        "add_library(i INTERFACE)\ntarget_compile_options(i INTERFACE \"$<IF:$<CONFIG:Debug>,-G,-O3>\")\ntarget_link_libraries(t i)",
        "set_source_files_properties(a.cu PROPERTIES COMPILE_FLAGS $<$<CONFIG:Debug>:--device-debug>)",
    ];
    for spelling in spellings {
        let project = with_lists(
            "a.cu",
            &format!(
                "set(CMAKE_CUDA_ARCHITECTURES 75-real 86 90-virtual)\nadd_library(t a.cu)\n{spelling}\n"
            ),
        );
        assert_eq!(
            targets(&project, ""),
            ["a.cu [Debug] ? sm_75,sm_86 -G", "a.cu [Release] ? sm_75,sm_86"],
            "{spelling}"
        );
    }
}

#[test]
fn a_recursion_that_an_unknown_condition_ends_leaves_the_other_flags() {
    let project = with_lists(
        "a.cu",
        r#"
        set(CMAKE_CUDA_ARCHITECTURES 86)
        add_library(t a.cu)
        target_compile_options(t PRIVATE -G)
        macro(visit names)
          foreach(name ${names})
            string(MD5 key "${name}")
            if(NOT seen_${key})
              set(seen_${key} ON)
              get_target_property(next ${name} INTERFACE_LINK_LIBRARIES)
              visit("${next}")
            endif()
          endforeach()
        endmacro()
        visit(t)
        "#,
    );
    assert_eq!(targets(&project, ""), ["a.cu ? sm_86 -G"]);
}

#[test]
fn functions_modules_globs_and_subdirectories_are_followed() {
    let project = with_lists(
        "lib/x/a.cu lib/b.cpp lib/c.cpp tool.cu",
        r#"
        list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake) #[[ add_library(no tool.cu) ]]
        include(Kernels)
        if(NOT DEFINED ARCHS)
          set(ARCHS "70;80")
        endif()
        set(CMAKE_CUDA_ARCHITECTURES ${ARCHS})
        add_subdirectory(lib)
        add_executable(tool tool.cu)
    "#,
    );
    project.write(
        "cmake/Kernels.cmake",
        r#"
        function(add_kernels name)
          cmake_parse_arguments(ARG "" "ARCH" "FILES" ${ARGN})
          add_library(${name} ${ARG_FILES})
          set_target_properties(${name} PROPERTIES CUDA_ARCHITECTURES ${ARG_ARCH} CUDA_SEPARABLE_COMPILATION ON)
        endfunction()
    "#,
    );
    project.write("lib/CMakeLists.txt", "file(GLOB_RECURSE files *.cu *.cpp)\nadd_kernels(k ARCH 90 FILES ${files})\nset_property(SOURCE b.cpp PROPERTY LANGUAGE CUDA)\n");
    assert_eq!(
        targets(&project, ""),
        ["lib/b.cpp ? sm_90 rdc", "lib/x/a.cu ? sm_90 rdc", "tool.cu ? sm_70,sm_80"]
    );
}

#[test]
fn what_a_switch_or_a_program_decides_stays_unknown() {
    let cases = [
        ("", "a.cu 12.4 ?"),
        (
            "if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)\nset(CMAKE_CUDA_ARCHITECTURES 86)\nendif()",
            "a.cu 12.4 ?",
        ),
        ("set(CMAKE_CUDA_ARCHITECTURES native)", "a.cu 12.4 ?"),
        ("set(CMAKE_CUDA_ARCHITECTURES NATIVE)", "a.cu 12.4 ?"),
        (
            "set(CMAKE_CUDA_ARCHITECTURES 70)\nif(HOPPER)\nset(CMAKE_CUDA_ARCHITECTURES 90)\nendif()",
            "a.cu 12.4 ?",
        ),
        (
            "set(A 70)\nexecute_process(COMMAND gpu OUTPUT_VARIABLE A)\nset(CMAKE_CUDA_ARCHITECTURES ${A})",
            "a.cu 12.4 ?",
        ),
        (
            "option(D \"\" OFF)\nset(CMAKE_CUDA_FLAGS -arch=sm_80)\nif(D)\nadd_compile_options(-G)\nendif()",
            "a.cu 12.4 ? -G?",
        ),
        ("set(CMAKE_CUDA_FLAGS \"-arch=sm_80 ${FROM_A_PACKAGE}\")", "a.cu 12.4 ? -G? rdc?"),
        (
            "if(USE_GPU)\nenable_language(CUDA)\nset(CMAKE_CUDA_ARCHITECTURES 86)\nendif()",
            "a.cu 12.4 sm_86",
        ),
    ];
    for (body, expected) in cases {
        let project =
            with_lists("a.cu", &format!("{body}\nif(ANY)\nadd_library(t a.cu)\nendif()\n"));
        assert_eq!(targets(&project, "--cuda 12.4"), [expected], "{body}");
    }
}

#[test]
fn the_cache_of_the_only_build_folder_settles_switches() {
    let project = with_lists(
        "a.cu",
        "option(D \"\" OFF)\nif(D)\nadd_compile_options(-G)\nendif()\nadd_library(t a.cu)\n",
    );
    let home = project.path("").display().to_string();
    project.write(
        "b/CMakeCache.txt",
        &format!(
            "D:BOOL=ON\nCMAKE_CUDA_ARCHITECTURES:STRING=89\nCMAKE_HOME_DIRECTORY:INTERNAL={home}\n"
        ),
    );
    assert_eq!(targets(&project, ""), ["a.cu ? sm_89 -G"]);
}

#[test]
fn guarded_modules_may_include_each_other() {
    let project = with_lists("a.cu", "include(a.cmake)\ninclude(b.cmake)\nadd_library(t a.cu)\n");
    project.write("a.cmake", "include_guard()\ninclude(b.cmake)\n");
    project.write(
        "b.cmake",
        "include_guard(GLOBAL)\ninclude(a.cmake)\nstring(APPEND CMAKE_CUDA_FLAGS \" -G\")\n",
    );
    assert_eq!(flags(&project, "a.cu"), ["-G"]);
}

#[test]
fn the_old_cuda_module_is_read() {
    let project = with_lists(
        "a.cu",
        "find_package(CUDA)\nset(CUDA_NVCC_FLAGS ${CUDA_NVCC_FLAGS}; -gencode arch=compute_35,code=sm_35)\ncuda_add_executable(t a.cu OPTIONS -G)\n",
    );
    assert_eq!(targets(&project, ""), ["a.cu ? sm_35 -G"]);
}

#[test]
fn mistakes_and_endless_scripts_are_gaps() {
    let cases = [
        ("add_library(t a.cu\n", 3),
        ("\nif(X)\nadd_library(t a.cu)\n", 4),
        ("\nadd_library(t a.cu [[b.cu)\n", 4),
        ("macro(m)\nm()\nm()\nendmacro()\nm()\n", 1),
    ];
    for (body, line) in cases {
        assert_eq!(
            targets(&with_lists("a.cu", body), ""),
            ["a.cu ? ? -G? rdc?".into(), format!("CMakeLists.txt:{line} gap")]
        );
    }
}

#[test]
fn cuda_gets_the_standard_of_cpp_unless_it_has_its_own() {
    let cases = [
        ("target_compile_features(t PUBLIC cxx_std_20)", "-std=c++20"),
        ("set_target_properties(t PROPERTIES CXX_STANDARD 14)", "-std=c++14"),
        ("set_target_properties(t PROPERTIES CXX_STANDARD 20 CUDA_STANDARD 14)", "-std=c++14"),
        // The compiler's default is newer, so CMake adds no flag.
        ("target_compile_features(t PUBLIC cxx_std_11)", ""),
    ];
    for (setting, flag) in cases {
        let project = with_lists("a.cu", &format!("add_library(t a.cu)\n{setting}\n"));
        assert_eq!(flags(&project, "a.cu"), [flag]);
    }
}

#[test]
fn the_version_of_a_project_is_known() {
    let lists = "project(solver VERSION 2.5 LANGUAGES CUDA)\nadd_library(t a.cu)\n\
        target_compile_definitions(t PRIVATE V=${PROJECT_VERSION} MINOR=${solver_VERSION_MINOR})\n";
    let project = project("a.cu", &[("CMakeLists.txt", lists)]);
    assert_eq!(flags(&project, "a.cu"), ["-DV=2.5 -DMINOR=5"]);
}

const BY_MACRO: &str =
    "#ifdef FAST\n#else\n__global__ void k() { asm(\"griddepcontrol.wait;\"); }\n#endif\n";

#[test]
fn a_macro_with_a_computed_value_is_defined_and_decides_no_comparison() {
    let project = with_lists(
        "",
        "set(CMAKE_CUDA_ARCHITECTURES 80)\nadd_library(t a.cu)\n\
         execute_process(COMMAND git rev-list --count HEAD OUTPUT_VARIABLE count)\n\
         target_compile_definitions(t PRIVATE FAST=${count} NAME=\"${count}\")\n",
    );
    project.write("a.cu", &format!("{BY_MACRO}const char* name = \"build \" NAME;\n"));
    assert_eq!(project.outline("--cuda 12.8"), [""; 0]);
    project.write("a.cu", &BY_MACRO.replace("#ifdef FAST", "#if FAST > 2"));
    assert_eq!(project.outline("--cuda 12.8"), ["a.cu:3 ptx-needs-newer-arch info"]);
}
