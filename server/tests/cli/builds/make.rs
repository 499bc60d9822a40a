use super::*;

fn with_makefile(sources: &str, text: &str) -> Project {
    project(sources, &[("Makefile", text)])
}

#[test]
fn every_kind_of_rule_is_followed() {
    let rules = [
        "all: obj/a.o\nobj/%.o: src/%.cu | obj\n\t@echo nvcc -G $<\n\t$(NVCC) $(F) -c $< -o $@",
        "OBJS := $(patsubst src/%.cu,%.o,$(wildcard src/*.cu))\napp: $(OBJS)\n\t$(NVCC) $^ -o $@\n$(OBJS): %.o: src/%.cu\n\t$(NVCC) \\\n\t  $(F) -c $<",
        "VPATH = src\nall: a.o\n.cu.o:\n\t-${NVCC} ${F} -c $<",
        "app: src/a.cu ; cd src && $(NVCC) $(F) a.cu `pkg-config --libs x`/y -o ../$@ 2> log",
        "define rule\n$(1).o: src/$(1).cu\n\t$$(NVCC) $$(F) -c $$<\nendef\n$(foreach n,a,$(eval $(call rule,$(n))))",
        "CXX = $(NVCC)\nCXXFLAGS = $(F)\nall: a.o\n%.o: src/%.cu\n\t$(COMPILE.cpp) $(OUTPUT_OPTION) $<",
        "all: b a\nb: b.cu\n\t$(NVCC) $<\n%.o: src/%.cu\n\t$(NVCC) $(F) -c $<",
        "all: $(shell ./list-objects)\n%.o: src/%.cu\n\t$(NVCC) $(F) -c $<",
    ];
    for rule in rules {
        let head = "NVCC ?= /opt/cuda-12.1/bin/nvcc # ours\nSMS := 70 80\nF = -dc $(foreach s,$(SMS),-gencode arch=compute_$s,code=sm_$s)\n";
        assert_eq!(
            targets(&with_makefile("src/a.cu", &format!("{head}{rule}\n")), ""),
            ["src/a.cu 12.1 sm_70,sm_80 rdc"],
            "{rule}"
        );
    }
}

#[test]
fn a_debug_switch_or_goal_is_a_configuration() {
    let cases = [
        ("ifeq ($(dbg),1)\nF += -g -G\nendif", "default", "dbg=1"),
        ("DEBUG ?= 0\nifeq ($(DEBUG), 0)\nF += -O3\nelse\nF += -G\nendif", "default", "DEBUG=1"),
        ("ifdef TRACE\n\tF += -G\nendif", "default", "TRACE=1"),
        ("all: a.o\ndebug:\n\t$(MAKE) clean; $(MAKE) -j 4 F=\"$(F) -G\" all", "default", "debug"),
        ("F += $(MORE)\nall: a.o\ntrace:\n\t@MORE=-G $(MAKE) -f Makefile", "default", "trace"),
        (
            "all: release\nrelease: F += -O3\nrelease: a.o\ndebug: F += -G\ndebug: a.o",
            "release",
            "debug",
        ),
    ];
    for (choice, plain, debug) in cases {
        let project = with_makefile(
            "a.cu",
            &format!("F = -arch=sm_80\n{choice}\na.o: a.cu\n\tnvcc $(F) -c $<\n"),
        );
        assert_eq!(
            targets(&project, ""),
            [format!("a.cu [{plain}] ? sm_80"), format!("a.cu [{debug}] ? sm_80 -G")]
        );
    }
}

#[test]
fn a_targets_own_variables_reach_only_it() {
    let project = with_makefile(
        "a.cu b.cu",
        "include flags.mk\nall: a.o b.o\n%.o: %.cu\n\tnvcc $(F) -c $<\nb.o: override F += -G\n",
    );
    project.write("flags.mk", "F := -arch=sm_75\r\n");
    assert_eq!(targets(&project, ""), ["a.cu ? sm_75", "b.cu ? sm_75 -G"]);
}

/// The start of a makefile whose rule uses `F`, and the flags of plain `make`. `real.rs` holds them against make.
pub const ASSIGNMENTS: [(&str, &str); 6] = [
    ("override F += -G\nF = -O3\nF += -O2", "-G"),
    ("F = -O3\noverride F += -G\noverride F += -g", "-O3 -G -g"),
    ("override define F\n-G\nendef\nF := -O3", "-G"),
    ("override F = -O3\na.o: F += -G", "-O3 -G"),
    ("F = -O3\nall: private F += -G", "-O3"),
    ("G = -DA=1 -g $\nF = $(filter -%,$(G))", "-DA=1 -g"),
];

pub fn with_assignments(start: &str) -> Project {
    with_makefile("a.cu", &format!("{start}\nall: a.o\na.o: a.cu\n\tnvcc $(F) -c $<\n"))
}

#[test]
fn assignments_win_and_reach_as_they_do_in_make() {
    for (start, expected) in ASSIGNMENTS {
        assert_eq!(flags(&with_assignments(start), "a.cu"), [expected], "{start}");
    }
    let undecided = with_assignments("ifeq ($(shell gpu),old)\noverride F = -G\nendif\nF = -O3");
    assert_eq!(targets(&undecided, ""), ["a.cu ? ? -G?"]);
    let fixed =
        with_assignments("override DEBUG = 0\nF = -arch=sm_80\nifeq ($(DEBUG),1)\nF += -G\nendif");
    assert_eq!(targets(&fixed, ""), ["a.cu ? sm_80"]);
    let elsewhere = with_assignments(
        "F = -arch=sm_80\ndebug:\n\t$(MAKE) -C lib F=-G\n\tcd lib && $(MAKE) F=-G",
    );
    assert_eq!(targets(&elsewhere, ""), ["a.cu ? sm_80"]);
}

#[test]
fn built_in_rules_run_nvcc_where_it_is_the_compiler() {
    let compiling =
        with_makefile("a.cpp b.c", "CXX = nvcc\nCXXFLAGS = -x cu -arch=sm_80\napp: a.o b.o\n");
    assert_eq!(targets(&compiling, ""), ["a.cpp ? sm_80"]);
    Run::of(&mut command(&compiling, "fix-flags a.cpp --add=-G"))
        .expect(0, "+a.o: override CXXFLAGS += -G");
    let linking = with_makefile("app.cpp k.cu", "CXX = nvcc\nCXXFLAGS = -arch=sm_80\napp: k.cu\n");
    assert_eq!(targets(&linking, ""), ["k.cu ? sm_80"]);
}

#[test]
fn what_the_shell_or_the_user_decides_stays_unknown() {
    let cases = [
        ("F = -O3", "a.cu 12.4 sm_52"),
        ("F = $(ARCH)", "a.cu 12.4 ?"),
        ("F = -arch=sm_$(shell gpu)", "a.cu 12.4 ?"),
        ("F != ./flags", "a.cu 12.4 ? -G? rdc?"),
        ("include site.mk\nF += -arch=sm_80", "a.cu 12.4 sm_80 -G? rdc?"),
        (
            "F = -arch=sm_80\nifeq ($(shell uname -m),aarch64)\nF += -arch=sm_87\nendif",
            "a.cu 12.4 ?",
        ),
    ];
    for (flags, expected) in cases {
        let project = with_makefile("a.cu", &format!("{flags}\na.o: a.cu\n\tnvcc $(F) -c $<\n"));
        assert_eq!(targets(&project, "--cuda 12.4"), [expected], "{flags}");
    }
}

#[test]
fn endless_makefiles_are_gaps() {
    let unclosed = format!("NVCC := {}\n", "$(".repeat(5000));
    for text in [
        "F = $(F) $(F)\na.o: a.cu\n\tnvcc $(F) -c $<\n",
        "# nvcc\ninclude Makefile Makefile\n",
        &unclosed,
    ] {
        assert_eq!(
            targets(&with_makefile("a.cu", text), ""),
            ["a.cu ? ? -G? rdc?", "Makefile:1 gap"]
        );
    }
}

#[test]
fn a_later_flag_replaces_a_computed_macro() {
    let project = Project::with(&[
        (
            "Makefile",
            "a.o: a.cu\n\tnvcc -arch=sm_80 -DOFF=$(shell date) -UOFF -DN=$(shell date) -DN=70000 -c a.cu\n",
        ),
        ("a.cu", "#ifndef OFF\n__constant__ char table[N];\n#endif\n"),
    ]);
    Run::of(&mut command(&project, "check --cuda 12.8")).expect(1, "1 error");
}

#[test]
fn a_source_that_the_build_only_includes_is_a_part_of_its_includer() {
    let part = "__device__ int weight();\n__global__ void apply(int* out) { *out = weight(); }\n";
    let project = Project::with(&[
        ("Makefile", "all.o: all.cu\n\tnvcc -arch=sm_80 -c all.cu\n"),
        ("all.cu", "#define SIZE 4\n#include \"use.cu\"\n#include \"define.cu\"\n"),
        ("use.cu", part),
        (
            "define.cu",
            "__device__ int weight() { __shared__ int all[SIZE]; return all[threadIdx.x]; }\n\
            __global__ void weigh(int* out) { *out = weight(); }\n",
        ),
    ]);
    let check = |path| Run::of(&mut command(&project, &format!("check --cuda 12.8 {path}")));
    check(".").expect(0, "no findings");
    check("use.cu").expect(0, "no findings");
    project.write("Makefile", "all.o: all.cu\n\tnvcc -arch=sm_80 -c all.cu use.cu\n");
    check(".").expect(1, "undefined-device-function");
}
