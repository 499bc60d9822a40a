//! `deice fix-flags`. `real.rs` holds the same edits against CMake and make.

use super::ides::{cproject, vcxproj};
use super::*;

/// A build of `a.cu` and `b.cu`, a change for `a.cu`, and the lines that it adds and removes besides the comment.
pub type Case = (&'static str, &'static str, &'static [&'static str]);

pub const CMAKE_HEAD: &str =
    "cmake_minimum_required(VERSION 3.18)\nproject(p CUDA)\nset(CMAKE_CUDA_ARCHITECTURES 80)\n";

pub const CMAKE: [Case; 11] = [
    (
        "add_library(t a.cu b.cu)\ntarget_compile_options(t PRIVATE $<IF:$<CONFIG:Release>,-O3,-G>)",
        "--add=-Xptxas=-O1",
        &[
            "+",
            r#"+set_property(SOURCE "a.cu" APPEND PROPERTY COMPILE_OPTIONS "$<$<CONFIG:Release>:-Xptxas=-O1>")"#,
        ],
    ),
    (
        "add_library(t a.cu b.cu)\nif(NOT TESTS)\n  return()\nendif()",
        "--add=-Xptxas=-O0",
        &[r#"+set_property(SOURCE "a.cu" APPEND PROPERTY COMPILE_OPTIONS "-Xptxas=-O0")"#, "+"],
    ),
    (
        "add_library(t a.cu b.cu)\nset_source_files_properties(a.cu PROPERTIES COMPILE_FLAGS -G)",
        "--remove=-G",
        &[
            "-set_source_files_properties(a.cu PROPERTIES COMPILE_FLAGS -G)",
            "+set_source_files_properties(a.cu PROPERTIES COMPILE_FLAGS \"\")",
        ],
    ),
    (
        "add_library(t a.cu b.cu)",
        "--add '-Xptxas -O1'",
        &["+", r#"+set_property(SOURCE "a.cu" APPEND PROPERTY COMPILE_OPTIONS "-Xptxas=-O1")"#],
    ),
    (
        "set(CMAKE_CUDA_FLAGS_DEBUG -G)\nadd_library(t a.cu b.cu)",
        "--add=-Xcicc=-O1",
        &[
            "+",
            r#"+set_property(SOURCE "a.cu" APPEND PROPERTY COMPILE_OPTIONS "$<$<NOT:$<CONFIG:Debug>>:-Xcicc=-O1>")"#,
        ],
    ),
    (
        "add_library(t a.cu b.cu)\nset_source_files_properties(a.cu PROPERTIES\n  COMPILE_FLAGS \"-Xcicc -O2 -lineinfo\")",
        "--add=-Xcicc=-O1",
        &[
            "-  COMPILE_FLAGS \"-Xcicc -O2 -lineinfo\")",
            "+  COMPILE_FLAGS \"-Xcicc -O1 -lineinfo\")",
        ],
    ),
    (
        "add_library(t a.cu b.cu)\nadd_library(d a.cu)\ntarget_compile_options(d PRIVATE -G)",
        "--add=-Xptxas=-O2",
        &[
            "+",
            r#"+set_property(SOURCE "a.cu" APPEND PROPERTY COMPILE_OPTIONS "$<$<STREQUAL:$<TARGET_PROPERTY:NAME>,t>:-Xptxas=-O2>")"#,
        ],
    ),
    (
        "add_library(t a.cu b.cu)\ntarget_compile_options(t PRIVATE $<$<CONFIG:Debug>:-G>)",
        "--remove=-G --cuda 13.5 --configuration Debug",
        &[
            "+",
            r#"+set_property(SOURCE "a.cu" APPEND PROPERTY COMPILE_OPTIONS "$<$<CONFIG:Debug>:-dopt=on>")"#,
        ],
    ),
    (
        "add_library(t a.cu)\nadd_library(u b.cu)\ntarget_compile_options(t PRIVATE -G -lineinfo)",
        "--remove=-G",
        &[
            "-target_compile_options(t PRIVATE -G -lineinfo)",
            "+target_compile_options(t PRIVATE -lineinfo)",
        ],
    ),
    (
        "add_library(t a.cu)\nadd_library(u b.cu)",
        "--add=-arch=sm_90",
        &["+", r#"+set_target_properties("t" PROPERTIES CUDA_ARCHITECTURES "90")"#],
    ),
    (
        "if(TRACE)\n  add_compile_options(-G)\nendif()\nadd_library(t a.cu b.cu)",
        "--add=-Xcicc=-O0",
        &[
            "+",
            "+if(NOT TRACE)",
            r#"+  set_property(SOURCE "a.cu" APPEND PROPERTY COMPILE_OPTIONS "-Xcicc=-O0")"#,
            "+endif()",
        ],
    ),
];

pub const MAKE_TAIL: &str =
    "\nall: a.o b.o\n%.o: %.cu\n\t$(NVCC) $(FLAGS) -c $<\n.DEFAULT_GOAL := all\nNVCC ?= nvcc\n";
const UNLESS_DEBUG: &str = "+ifeq ($(filter -G --device-debug,$(FLAGS) $(NVCC)),)";

pub const MAKE: [Case; 13] = [
    (
        "FLAGS := -O3\ndebug: FLAGS += -g -G\ndebug: all",
        "--remove=-G",
        &["-debug: FLAGS += -g -G", "+debug: FLAGS += -g $(if $(filter a.o,$@),,-G)"],
    ),
    (
        "debug:\n\t$(MAKE) FLAGS='-g -G'",
        "--add=-Xptxas=-O1",
        &["+", UNLESS_DEBUG, "+a.o: override FLAGS += -Xptxas=-O1", "+endif"],
    ),
    (
        "a.o: a.cu\n\tnvcc -Xcompiler=-GR -c a.cu",
        "--add=-Xcicc=-O1",
        &["-\tnvcc -Xcompiler=-GR -c a.cu", "+\tnvcc -Xcicc=-O1 -Xcompiler=-GR -c a.cu"],
    ),
    (
        "a.o: table.h\ntable.h:\n\tcc $(FLAGS) table.c",
        "--add=-G",
        &["+", "+a.o: private override FLAGS += -G"],
    ),
    (
        "a.o: a.cu\n\tcc $(FLAGS) table.c\n\tnvcc $(FLAGS) -c a.cu",
        "--add=-G",
        &["-\tnvcc $(FLAGS) -c a.cu", "+\tnvcc -G $(FLAGS) -c a.cu"],
    ),
    ("FLAGS = -O3", "--add=-Xptxas=-O0", &["+", "+a.o: override FLAGS += -Xptxas=-O0"]),
    ("FLAGS = -O3", "--add=-G", &["+", "+a.o: override FLAGS += -G"]),
    (
        "ifdef DEBUG\nFLAGS += -G\nendif",
        "--add=-Xcicc=-O1",
        &["+", UNLESS_DEBUG, "+a.o: override FLAGS += -Xcicc=-O1", "+endif"],
    ),
    (
        "debug: FLAGS += -G\ndebug: all\ntrace: debug",
        "--add=-Xptxas=-O1",
        &[
            "+",
            UNLESS_DEBUG,
            "+a.o: override FLAGS += $(if $(filter debug trace,$(MAKECMDGOALS)),,-Xptxas=-O1)",
            "+endif",
        ],
    ),
    (
        "FLAGS := -O3 -Xptxas -v,-O3",
        "--add=-Xptxas=-O0",
        &[
            "+",
            "+a.o: override FLAGS := $(subst $(strip -Xptxas -v,-O3),-Xptxas=-v,$(FLAGS)) -Xptxas=-O0",
        ],
    ),
    (
        "a.o: FLAGS += -Xopencc -O2",
        "--add=-Xopencc=-O1",
        &["-a.o: FLAGS += -Xopencc -O2", "+a.o: FLAGS += -Xopencc -O1"],
    ),
    (
        "ifdef DEBUG\nFLAGS += -g -G\nendif",
        "--remove=-G",
        &["+", "+a.o: override FLAGS := $(filter-out -G,$(FLAGS))"],
    ),
    (
        "a.o: a.cu\n\tnvcc -c a.cu",
        "--add=-Xcicc=-O1",
        &["-\tnvcc -c a.cu", "+\tnvcc -Xcicc=-O1 -c a.cu"],
    ),
];

/// Makes a change for `a.cu`, and gives the lines of its diff.
#[track_caller]
pub fn fix(project: &Project, arguments: &str) -> Vec<String> {
    let run = Run::of(&mut command(project, &format!("fix-flags a.cu {arguments}")));
    run.expect(0, "deice: works around ");
    let changed = run
        .stdout
        .lines()
        .skip(2)
        .filter(|line| line.starts_with(['+', '-']) && !line.contains("deice: works around"));
    changed.map(str::to_owned).collect()
}

#[track_caller]
fn refuse(project: &Project, arguments: &str, advice: &str) {
    let run = Run::of(&mut command(project, &format!("fix-flags a.cu {arguments}")));
    assert_eq!(run.expect(1, advice).stdout, "");
}

#[test]
fn cmake_and_make_change_for_one_file_and_only_once() {
    let cmake = CMAKE.map(|(body, change, lines)| {
        ("CMakeLists.txt", format!("{CMAKE_HEAD}{body}\n"), change, lines)
    });
    let make =
        MAKE.map(|(body, change, lines)| ("Makefile", format!("{body}{MAKE_TAIL}"), change, lines));
    for (name, text, change, lines) in cmake.into_iter().chain(make) {
        let project = project("a.cu b.cu", &[(name, &text)]);
        assert_eq!(fix(&project, change), lines, "{text}");
        refuse(&project, &change.replace("--configuration Debug", ""), "Nothing was changed");
    }
}

#[test]
fn a_diff_writes_nothing_and_an_edit_keeps_encoding_and_line_ends() {
    let project = project("a.cu", &[]);
    let before = b"# \xE9t\xE9\r\nproject(p CUDA)\r\nadd_library(t a.cu)";
    std::fs::write(project.path("CMakeLists.txt"), before).unwrap();
    project
        .run("fix-flags a.cu --add=-Xptxas=-O0 --diff")
        .expect(0, "The cost: all device code of the file gets much slower.");
    assert_eq!(std::fs::read(project.path("CMakeLists.txt")).unwrap(), before);
    fix(&project, "--add=-Xptxas=-O0");
    let added = b"\r\n\r\n# deice: works around a compiler crash\r\nset_property(SOURCE \"a.cu\" APPEND PROPERTY COMPILE_OPTIONS \"-Xptxas=-O0\")\r\n";
    assert_eq!(
        std::fs::read(project.path("CMakeLists.txt")).unwrap(),
        [&before[..], added].concat()
    );
}

#[test]
fn where_no_edit_is_sound_the_user_is_told_what_to_write() {
    let cmake = |body: &str| {
        project(
            "a.cu b.cu",
            &[("CMakeLists.txt", &format!("{CMAKE_HEAD}add_library(t a.cu b.cu)\n{body}\n"))],
        )
    };
    refuse(
        &cmake("set(CMAKE_CUDA_FLAGS -G)"),
        "--add=-Xcicc=-O1",
        "nvcc refuses `-Xcicc=-O1` together with `-G`",
    );
    refuse(
        &cmake("set(CMAKE_CUDA_FLAGS -Xcicc=-O2)"),
        "--add=-Xcicc=-O1",
        "give `-Xcicc=-O2` only to the other files",
    );
    refuse(
        &cmake(""),
        "--add=-arch=sm_90",
        "add `set_target_properties(\"t\" PROPERTIES CUDA_ARCHITECTURES \"90\")`",
    );
    refuse(
        &cmake("if(A OR B)\nset(CMAKE_CUDA_FLAGS -G)\nendif()"),
        "--add=-Xcicc=-O1",
        "only where `-G` is off",
    );
    refuse(
        &cmake("if(A)\nset(CMAKE_CUDA_FLAGS -Xcicc=-O2)\nendif()"),
        "--add=-Xcicc=-O1",
        "refuses two levels",
    );
    refuse(
        &cmake("set(CMAKE_CUDA_FLAGS_PROFILE -G)"),
        "--add=-Xptxas=-O1",
        "only where `-G` is off",
    );
    refuse(
        &cmake("if(A)\nset(CMAKE_CUDA_FLAGS -Xptxas=-O3)\nendif()"),
        "--add=-G",
        "does not pass `-Xptxas=-O3`",
    );
    refuse(&cmake(""), "'--add=-DX=$(reboot)'", "add `-DX=$(reboot)` for a.cu");
    let together = project("a.cu b.cu", &[]);
    together.write("Makefile", "F = -G -MD -MF $@.d\nall: a.o b.o\n%.o: %.cu\n\tnvcc $(F) -c $<\n");
    refuse(&together, "--remove=-G", "in the recipe at Makefile:4, remove `-G`");
    together.write(
        "Makefile",
        "all: a.o b.o\ndebug: F += -g $(D)\ndebug: all\nD = -G\n%.o: %.cu\n\tnvcc $(F) -c $<\n",
    );
    refuse(&together, "--remove=-G", "in the recipe at Makefile:6, remove `-G`");
    together.write("Makefile", "app: a.cu b.cu\n\tnvcc $(FLAGS) $^\n");
    refuse(&together, "--add=-G", "give a.cu a rule of its own");
    let generated = project(
        "a.cu",
        &[(
            "Makefile",
            "# Automatically-generated file. Do not edit!\na.o: a.cu\n\tnvcc $(FLAGS) -c $<\n",
        )],
    );
    refuse(&generated, "--add=-G", "in your build's nvcc flags for a.cu, add `-G`");
    let python = project("a.cu", &[("setup.py", "CUDAExtension('x', ['a.cu'])\n")]);
    refuse(&python, "--add=-Xptxas=-O1", "add `-Xptxas=-O1` in the `\"nvcc\"` list");
}

#[test]
fn behind_a_database_a_chosen_configuration_is_the_only_one_that_changes() {
    let entry = r#"{"directory": ".", "file": "../a.cu", "command": "nvcc -c ../a.cu -o CMakeFiles/t.dir/a.cu.o"}"#;
    for sources in ["a.cu", "${COMPUTED}"] {
        for name in ["Debug", "Release", "RelWithDebInfo"] {
            let lists = format!("{CMAKE_HEAD}add_library(t {sources})\n");
            let project = project(
                "a.cu",
                &[("CMakeLists.txt", &lists), ("b/compile_commands.json", &format!("[{entry}]"))],
            );
            project.write(
                "b/CMakeCache.txt",
                &format!("CMAKE_BUILD_TYPE:STRING={name}\nCMAKE_HOME_DIRECTORY:INTERNAL=..\n"),
            );
            let change = format!("--add=-Xptxas=-O0 --configuration {}", name.to_lowercase());
            let added = fix(&project, &change).concat();
            assert!(
                added.ends_with(&format!("COMPILE_OPTIONS \"$<$<CONFIG:{name}>:-Xptxas=-O0>\")")),
                "{added}"
            );
            refuse(&project, &change, "already has this change");
        }
    }
}

#[test]
fn relocatable_code_is_for_the_whole_target() {
    let project = project(
        "a.cu b.cu",
        &[("CMakeLists.txt", &format!("{CMAKE_HEAD}add_library(t a.cu b.cu)\n"))],
    );
    project.write("a.cu", "__device__ int far();\n__global__ void k(int* p) { *p = far(); }\n");
    fix(&project, "--cuda 12.4");
    assert!(
        project
            .read("CMakeLists.txt")
            .contains("# deice: works around undefined-device-function\n")
    );
    assert_eq!(targets(&project, ""), ["a.cu ? sm_80 rdc", "b.cu ? sm_80 rdc"]);
}

#[test]
fn visual_studio_gets_settings_for_one_item_and_configuration() {
    let text = vcxproj(
        "  <ItemDefinitionGroup><CudaCompile><AdditionalOptions>$(More) --ptxas-options=\"-O3\"</AdditionalOptions></CudaCompile></ItemDefinitionGroup>\n  <ItemGroup>\n    <CudaCompile Include=\"a.cu\" />\n    <CudaCompile Include=\"b.cu\" />\n  </ItemGroup>",
    );
    let release = r#"Condition="'$(Configuration)|$(Platform)'=='Release|x64'""#;
    let cases = [
        (
            "--add=-Xptxas=-O1",
            format!(
                r#"<AdditionalOptions {release}>$(More) --ptxas-options=&quot;-O1&quot;</AdditionalOptions>"#
            ),
        ),
        (
            "--add=-Xcicc=-O1",
            format!(
                "<AdditionalOptions {release}>%(AdditionalOptions) -Xcicc=-O1</AdditionalOptions>"
            ),
        ),
        (
            "--add=-arch=sm_90 --configuration Release",
            format!("<CodeGeneration {release}>compute_90,sm_90</CodeGeneration>"),
        ),
        (
            "--remove=-G --configuration Debug",
            format!("<GPUDebugInfo {}>false</GPUDebugInfo>", release.replace("Release", "Debug")),
        ),
    ];
    for (change, setting) in cases {
        let project = project("a.cu b.cu", &[("app.vcxproj", &text)]);
        fix(&project, change);
        let item = format!(
            "\"a.cu\">\r\n      <!-- deice: works around a compiler crash -->\r\n      {setting}\r\n    </CudaCompile>"
        );
        assert_eq!(project.read("app.vcxproj"), text.replace("\"a.cu\" />", &item));
    }
}

#[test]
fn nsight_gets_one_copy_of_its_tool_for_the_file() {
    let debug = r#"<option superClass="nvcc.compiler.deviceDebug" value="true"/>"#;
    let ptxas = r#"<option superClass="nvcc.compiler.ptxasoptions"><listOptionValue value="-v"/><listOptionValue value="-O3"/></option>"#;
    let project = project(
        "a.cu b.cu",
        &[(".cproject", &cproject(false, &[("Debug", debug, ""), ("Release", ptxas, "")]))],
    );
    let others = flags(&project, "b.cu");
    for change in [
        "--add=-Xptxas=-O2",
        "--add=-Xptxas=-O1",
        "--add=-Xopencc=-O1 --configuration Release",
        "--remove=-G",
    ] {
        fix(&project, change);
    }
    let own: Vec<String> = flags(&project, "a.cu")
        .iter()
        .map(|it| it.split("-gencode").next().unwrap().to_owned())
        .collect();
    assert_eq!(own, ["", "-Xopencc=-O1 -Xptxas=-v -Xptxas=-O1 "]);
    assert_eq!(
        (flags(&project, "b.cu"), project.read(".cproject").matches("<fileInfo").count()),
        (others, 2)
    );
    project.write(".cproject", &cproject(true, &[("Debug", "", ""), ("Release", "", "")]));
    refuse(
        &project,
        "--add=-Xptxas=-O1",
        "for Release, under Build > Settings > NVCC Compiler > Command, add `-Xptxas=-O1`",
    );
    fix(&project, "--remove=-G");
    assert_eq!(
        targets(&project, "--configuration Debug"),
        ["a.cu [Debug] ? ?", "b.cu [Debug] ? ? -G"]
    );
}

#[test]
fn a_finding_in_a_header_changes_the_sources_that_it_hits() {
    let header = "__device__ int far();\ntemplate <int N> __global__ void k(int* p) {\n  if (*p) goto l;\n  ++*p;\nl:\n  if (--p[1]) goto l;\n  if (--p[2]) goto l;\n}\n";
    let project = project(
        "c.cu",
        &[
            ("Makefile", "F = -dc -G -arch=sm_35\nall: a.o c.o\n%.o: %.cu\n\tnvcc $(F) -c $<\n"),
            ("k.cuh", header),
        ],
    );
    project.write("a.cu", "#include \"k.cuh\"\nvoid run(int* p) { k<1><<<1, 1>>>(p); }\n");
    project
        .run("fix-flags k.cuh --cuda 6.0")
        .expect(0, "+a.o: override F := $(filter-out -G,$(F))");
    assert_eq!(project.outline("--cuda 6.0"), [""; 0]);
}
