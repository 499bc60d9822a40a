//! The logs of `tests/logs`, as they are and as other tools would have mangled them.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use super::*;
use crate::rules::Rules;
use crate::toolchain::{demangled, unqualified};

static SIGNATURES: LazyLock<Signatures> = LazyLock::new(|| Signatures::new(Rules::built_in()));

fn read_bytes(bytes: impl AsRef<[u8]>) -> Log {
    read(bytes.as_ref(), &SIGNATURES).unwrap()
}

fn outline(log: &Log) -> Vec<String> {
    let describe = |failure: &Failure| {
        let fields = [
            Some(failure.cause.name().to_owned()),
            failure.stage.map(|stage| stage.name().to_owned()),
            failure.signal.map(|signal| signal.to_string()),
            failure.source.clone(),
            failure.kernel.clone(),
            failure.arch.map(|arch| arch.to_string()),
            failure.release.map(|release| release.to_string()),
        ];
        let culprit = failure.culprit.map(|culprit| format!(" {culprit:?}")).unwrap_or_default();
        fields.map(|field| field.unwrap_or("-".into())).join(" ") + &culprit
    };
    log.failures
        .iter()
        .map(describe)
        .chain(log.notes.iter().map(|note| format!("{:?}", note.kind)))
        .collect()
}

/// Each log's name, text and expected outline.
fn samples() -> Vec<(String, String, Vec<String>)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/logs");
    let text =
        |name: &str| std::fs::read_to_string(folder.join(name)).unwrap().replace("\r\n", "\n");
    let expected: BTreeMap<String, Vec<String>> = toml::from_str(&text("expected.toml")).unwrap();
    assert_eq!(
        expected.len() + 1,
        folder.read_dir().unwrap().count(),
        "every log has its expectation"
    );
    expected
        .into_iter()
        .map(|(name, outline)| (name.clone(), text(&format!("{name}.log")), outline))
        .collect()
}

#[track_caller]
fn expect_all(mangling: &str, mangle: impl Fn(&str) -> Vec<u8>) {
    let mistake = |(name, text, expected): (String, String, Vec<String>)| {
        let found = outline(&read_bytes(mangle(&text)));
        (found != expected).then(|| {
            format!("{name}, {mangling}:\n  found    {found:?}\n  expected {expected:?}\n")
        })
    };
    let mistakes: String = samples().into_iter().filter_map(mistake).collect();
    assert!(mistakes.is_empty(), "{mistakes}");
}

#[test]
fn each_log_gives_its_failures() {
    expect_all("as it is", |text| text.into());
}

#[test]
fn what_tools_put_before_lines_changes_nothing() {
    let prefixes = [
        "2026-01-05T09:00:01.5550001Z ",
        "build (12.4)\tCompile it\t2026-01-05T09:00:01.5550001Z ",
        "2026-01-05T09:00:01.555000Z 01E ",
        "[2026-01-05T09:00:01.555Z] ",
        "09:00:01  ",
        "[09:00:01] ",
        "Jan 05 09:00:01 ",
        "2026-01-05 09:00:01,555 ",
        "#12 140.3 ",
        " => => # ",
        "  14>",
        "      ",
        "> ",
        "[build] ",
        "[12.345s] ",
        "trainer-1  | ",
        "npm ERR! ",
        "  cargo:warning=",
        "magma> ",
    ];
    for prefix in prefixes {
        expect_all(prefix, |text| {
            text.lines().flat_map(|line| [prefix, line, "\n"]).collect::<String>().into()
        });
    }
}

#[test]
fn encodings_colours_and_line_ends_change_nothing() {
    let little = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    expect_all("UTF-16", |text| little(&format!("\u{FEFF}{}", text.replace('\n', "\r\n"))));
    // With no mark nothing says that it is UTF-16, so only its ASCII can be read.
    let big = |text: &str| text.encode_utf16().flat_map(u16::to_be_bytes).collect();
    expect_all("UTF-16 with no mark", |text| if text.is_ascii() { big(text) } else { text.into() });
    expect_all("a mark", |text| format!("\u{FEFF}{text}").into());
    expect_all("overwritten progress", |text| text.replace('\n', "\n   \r\x1B[K").into());
    expect_all("no last line end", |text| text.trim_end().into());
    expect_all("bad bytes", |text| [b"caf\xE9 \xFF\n", text.as_bytes()].concat());
    expect_all("colours", |text| {
        let coloured = text
            .replace("error", "\x1B[01;31merror\x1B[0m")
            .replace("FAILED: ", "\x1B[31mFAILED: \x1B[0m");
        coloured.replace('\n', "\x1B[0m\n\x1B]0;title\x07\x1B[32m").into()
    });
    expect_all("a forum", |text| {
        text.replace(" '", " ‘").replace("' ", "’\u{A0}").replace("   :", " :").into()
    });
    assert_eq!(
        outline(&read_bytes("nvcc -c a.cu\rKilled\r")),
        ["out-of-memory - signal 9 a.cu - - -"]
    );
    let appended =
        [&b"cmake was run\n".repeat(50)[..], &little("nvcc -c a.cu\r\nKilled\r\n")].concat();
    assert_eq!(outline(&read_bytes(appended)), ["out-of-memory - signal 9 a.cu - - -"]);
}

#[test]
fn a_message_is_found_wherever_a_chunk_or_a_long_line_is_cut() {
    let death = "nvcc error   : 'ptxas' died due to signal 11 (Invalid memory reference)";
    for before in [(64 << 10) - 20, (128 << 10) - 20, (128 << 10) - 500, 300 << 10] {
        let log = read_bytes(format!("{}{death}{}", "é".repeat(before / 2), "x".repeat(100 << 10)));
        assert_eq!(
            (outline(&log), log.lines),
            (vec!["crash ptxas signal 11 - - - -".into()], 1),
            "{before}"
        );
    }
}

#[test]
fn failures_and_kernels_are_capped_but_counted() {
    let failures: String = (0..1100)
        .map(|n| format!("nvcc -c f{n}.cu\nKilled\nmake: *** [f{n}.o] Error 137\n"))
        .collect();
    let log = read_bytes(failures);
    assert_eq!((log.failures.len(), log.omitted_failures), (1000, 100));
    let kernel = |n, registers| {
        format!(
            "ptxas info : Compiling entry function 'k{n}'\nptxas info : Used {registers} \
             registers\n"
        )
    };
    let log = read_bytes((0..10_010).map(|n| kernel(n, 8)).collect::<String>() + &kernel(0, 255));
    assert_eq!((log.kernels.len(), log.omitted_kernels), (10_001, 10));
    assert_eq!(log.kernels[10_000].at_limit(), ["registers"]);
}

#[test]
fn kernels_are_tabulated_from_old_and_new_reports() {
    let log = read_bytes(
        "nvcc -c -maxrregcount=32 -Xptxas -v a.cu
        ptxas info    : 0 bytes gmem, 65536 bytes cmem[3]
        ptxas info    : Compiling entry function 'capped' for 'sm_80'
        ptxas info    : Function properties for capped
            256 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
        ptxas info    : Function properties for _Z6calleev
            900 bytes stack frame, 64 bytes spill stores, 64 bytes spill loads
        ptxas info    : Used 32 registers, used 1 barriers, 49152 bytes smem, \
            360 bytes cmem[0], 8 bytes cmem[2]
        nvcc -c -Xptxas -v b.cu
        ptxas info    : 0 bytes gmem
        ptxas info    : Compiling entry function 'old' for 'sm_13'
        ptxas info    : Compiling entry function 'spills' for 'sm_90a'
        ptxas info    : Function properties for spills
            24 bytes stack frame, 20 bytes spill stores, 28 bytes spill loads
        ptxas info    : Used 168 registers
        ptxas info    : Used 14 registers, 8+0 bytes lmem, 20+16 bytes smem, 4 bytes cmem[1]
        nvlink info    : Function properties for 'linked':
        nvlink info    : used 54 registers, used 1 barriers, 264 stack, 0 bytes smem, \
            360 bytes cmem[0], 0 bytes lmem",
    );
    let row = |kernel: &Kernel| {
        format!(
            "{} {} {} {} {} {:?}",
            kernel.name,
            kernel.registers,
            kernel.shared,
            kernel.constant,
            kernel.local,
            kernel.at_limit()
        )
    };
    let expected = [
        r#"capped 32 49152 368 256 ["registers", "shared", "constant"]"#,
        r#"spills 168 0 0 24 ["registers"]"#,
        "old 14 36 4 8 []",
        "linked 54 0 360 264 []",
    ];
    assert_eq!(log.kernels.iter().map(row).collect::<Vec<_>>(), expected);
}

#[test]
fn rules_are_linked_by_message_stage_release_and_flags() {
    let rules = |command: &str, output: &str| {
        let log = read_bytes(format!("/opt/cuda-{command} -c a.cu\n{output}\n"));
        SIGNATURES
            .links(&log.failures[0])
            .iter()
            .map(|link| link.rule.name().to_owned())
            .collect::<Vec<_>>()
    };
    let goto = "shared-goto-label".to_owned();
    let death = "nvcc error   : 'ptxas' died due to signal 11";
    for wording in [death, "Segmentation fault", "nvcc error : 'ptxas' died with status 0xC0000005"]
    {
        assert!(rules("6.0/bin/nvcc -G -arch=sm_35", wording).contains(&goto), "{wording}");
    }
    assert!(!rules("6.0/bin/nvcc -arch=sm_35", death).contains(&goto));
    assert!(!rules("12.4/bin/nvcc -G", death).contains(&goto));
    assert!(!rules("6.0/bin/nvcc -G", &death.replace("ptxas", "cicc")).contains(&goto));
    let named = concat!(
        "a.cu(4): error: Internal Compiler Error (codegen): ",
        r#""symbolic operand reference not supported!""#
    );
    assert_eq!(rules("11.0/bin/nvcc", named), ["asm-named-operand"]);
}

#[test]
fn flags_that_a_shell_would_act_on_are_not_suggested() {
    let log = read_bytes(
        "nvcc -ccbin /x/cc -DA=`id` -D B=1 -Xptxas \"-v;id\" -Xcompiler -G -std=c++17 -c a.cu -o \
         a.o\nKilled",
    );
    assert_eq!(log.failures[0].flags.as_ref().unwrap().arguments, ["-D", "B=1", "-std=c++17"]);
}

#[test]
fn flags_are_kept_as_nvcc_got_them_or_named_as_missing() {
    let flags = |given: &str| {
        let failure = read_bytes(format!("nvcc {given} -c a.cu\nKilled")).failures.remove(0);
        [failure.flags.unwrap().arguments.join("|"), failure.omitted_flags.join("|")]
    };
    let cases = [
        (
            r#"-gencode=arch=compute_52,code=\"sm_52,compute_52\""#,
            "-gencode=arch=compute_52,code=[sm_52,compute_52]",
            "",
        ),
        (
            "-gencode arch=compute_80,code='sm_80,sm_86'",
            "-gencode|arch=compute_80,code=[sm_80,sm_86]",
            "",
        ),
        ("-arch=compute_80 -code=sm_80,sm_86 -x cu", "-arch=compute_80|-code=sm_80,sm_86", ""),
        (
            r#"-DN=(4) -DT="long int" -DB='1<<8' -Xptxas="-O3 -v""#,
            "-DN=(4)|-DT=long int|-DB=1<<8|-Xptxas=-O3 -v",
            "",
        ),
        (
            r#"-DS=\"x\" -DU='"x"' -Xptxas '(a)' --options-file a.rsp -G"#,
            "-G",
            "-DS|-DU|-Xptxas|--options-file",
        ),
    ];
    for (given, kept, missing) in cases {
        assert_eq!(flags(given), [kept, missing]);
    }
}

#[test]
fn a_killed_container_is_a_lack_of_memory_and_counts_once() {
    let end = r#"process "/bin/sh -c make" did not complete successfully: exit code: 137"#;
    for told in ["", "#9 2.0 Killed\n"] {
        let log = read_bytes(format!(
            "#9 1.2 nvcc -c a.cu\n{told}#9 ERROR: {end}\nERROR: failed to solve: {end}\n"
        ));
        assert_eq!(outline(&log), ["out-of-memory - signal 9 a.cu - - -"]);
    }
    assert_eq!(
        outline(&read_bytes("The command 'make' returned a non-zero code: 137")),
        ["Unattributed"]
    );
}

#[test]
fn an_option_that_names_nvcc_is_no_run_of_it() {
    for option in
        ["-DNVCC=/usr/bin/nvcc", "-D NVCC=/usr/bin/nvcc", r#"-DNVCC="C:\CUDA 12\nvcc.exe""#]
    {
        assert_eq!(
            outline(&read_bytes(format!("c++ {option} -o b.o -c b.cpp\nKilled"))),
            ["OtherProgram"],
            "{option}"
        );
    }
}

#[test]
fn names_are_demangled() {
    assert_eq!(demangled("_ZN1n3bigILi48EEEvPf"), "n::big<48>(float*)");
    assert_eq!(unqualified("_ZN1n3bigILi48EEEvPf"), ["n", "big"]);
    assert_eq!(unqualified("_ZN12_GLOBAL__N_11kEv"), ["k"]);
    assert_eq!([demangled("f"), demangled("_Zbroken")], ["f", "_Zbroken"]);
}

#[test]
fn logs_that_are_cut_and_spliced_anywhere_are_read() {
    let all: Vec<u8> = samples()
        .into_iter()
        .flat_map(|(_, text, _)| {
            text.replace('a', "aé").into_bytes().into_iter().chain(text.into_bytes())
        })
        .collect();
    let mut seed = 1_usize;
    let mut below = |bound: usize| {
        seed = seed.wrapping_mul(1_103_515_245).wrapping_add(12_345);
        (seed >> 8) % bound
    };
    let spliced: Vec<u8> =
        (0..5000).flat_map(|_| all[below(all.len() - 200)..][..below(200)].to_vec()).collect();
    let log = read_bytes(&spliced);
    assert!(
        log.failures.iter().all(|failure| (1..=log.lines).contains(&failure.log_line))
            && !log.failures.is_empty()
    );
}
