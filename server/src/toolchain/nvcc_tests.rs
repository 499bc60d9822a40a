//! Checks the option table, the passes and the predefined macros against every installed nvcc.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use super::option_table::Takes;
use super::*;
use crate::text::pattern;

/// Each is tried on every release that accepts it.
const COMMAND_LINES: &str = "\
-c
-c -arch=sm_90
-cuda -arch=sm_90
-c -arch=sm_90a
-c -arch=compute_80
-c -arch=compute_90
-c -arch=compute_90 -skip-ptx-semantics-check
-c -arch=compute_80 -code=sm_80,sm_86
-c -arch=all-major -gencode arch=compute_89,code=sm_89
-c -gencode=arch=compute_80,\"code=sm_80,compute_80\"
-cubin -arch=sm_80 -G
-fatbin -arch=sm_80 -G --dopt on
-ptx -arch=sm_80 -std=c++14
-ptx -arch=sm_90
-ptx -arch=sm_90 -skip-ptx-semantics-check
-optix-ir -arch=sm_90
-c -arch=sm_90 -dlto
-c -arch=compute_90 --lto -rdc=false
-ltoir -arch=sm_90 -dlto
-dc -arch=lto_90
-dc -gencode arch=compute_90,code=lto_90
-dc -gencode arch=compute_90,code=[sm_90,lto_90]
-dc -gencode arch=compute_90,code=[compute_90,lto_90]
-c -arch=sm_80 -ewp --expt-extended-lambda --expt-relaxed-constexpr --default-stream per-thread
-c -x c++
-c -arch=sm_100f
-c -arch=sm_100 -std=c++20 -enable-tile
-c -arch=sm_100 -std=c++20 -tile-only
-c -arch=sm_100 -std=c++20 -simt-only
-tilebc -arch=sm_100 -std=c++20 -enable-tile
-tilecubin -arch=sm_100 -std=c++20 -enable-tile
-c -arch=sm_80 -DA=1 -Xcompiler -DA=2,-D,B -Xcompiler=-DC,-UC --define-macro D=3,E";

/// What `scripts/install-toolkit` has put in place.
fn compilers() -> Vec<(PathBuf, Release)> {
    let default = std::env::home_dir().unwrap().join(".cache/deice-lab/toolkits");
    let root = std::env::var_os("DEICE_TOOLKITS").map_or(default, PathBuf::from);
    let programs = root.read_dir().unwrap().map(|entry| entry.unwrap().path().join("bin/nvcc"));
    let with_release = |nvcc: PathBuf| {
        Release::from_banner(&output(&nvcc, &["--version"])?).map(|release| (nvcc, release))
    };
    let found: Vec<_> = programs.filter_map(with_release).collect();
    assert!(!found.is_empty(), "this test needs `scripts/install-toolkit 13.5`");
    found
}

/// `None` if nvcc refuses the arguments.
fn output(nvcc: &Path, arguments: &[&str]) -> Option<String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("k.cu"), "").unwrap();
    let output = Command::new(nvcc).args(arguments).current_dir(&folder).output().ok()?;
    output
        .status
        .success()
        .then(|| String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

/// Calls `compare` with each command line's target, and the commands that nvcc would run for it.
/// It gives what differs, if anything.
fn assert_dry_runs_agree(compare: impl Fn(&Target, &[&str]) -> Option<String>) {
    let mut differences = Vec::new();
    for (nvcc, release) in compilers() {
        let help = output(&nvcc, &["--help"]).unwrap();
        // An older release takes `-ltoir` for a library.
        for line in COMMAND_LINES
            .lines()
            .filter(|line| !line.contains("-ltoir") || help.contains("--ltoir"))
        {
            let words: Vec<&str> = line.split(' ').collect();
            let Some(script) = output(&nvcc, &[&words[..], &["--dryrun", "k.cu"]].concat()) else {
                assert!(release < NEWEST_MEASURED, "CUDA {release} refuses {line}");
                continue;
            };
            let arguments: Vec<String> = words.iter().map(|word| word.to_string()).collect();
            let flags =
                Sourced::new(Arc::new(Flags::parse(&arguments, Path::new("")).unwrap()), "");
            let releases = Sourced::new(ReleaseSet::only(release), "");
            let target = Target::for_releases(Some(&releases), Some(flags)).remove(0);
            let commands: Vec<&str> =
                script.lines().filter_map(|line| line.strip_prefix("#$ ")).collect();
            if let Some(what) = compare(&target, &commands) {
                differences.push(format!("CUDA {release}, {line}: {what}"));
            }
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
#[ignore = "needs nvcc"]
fn the_table_has_every_option_of_the_help() {
    let entry = pattern!(r"(?m)^(--\S+) *(.*?) *\((-\S+)\) *$");
    for (nvcc, release) in compilers() {
        let help = output(&nvcc, &["--help"]).unwrap();
        assert!(entry.find_iter(&help).count() > 90);
        for (_, [long, value, short]) in entry.captures_iter(&help).map(|found| found.extract()) {
            let option =
                NvccOption::named(long).unwrap_or_else(|| panic!("CUDA {release} has {long}"));
            assert_eq!(NvccOption::named(short), Some(option), "{long} of CUDA {release}");
            let takes = match value {
                // The help leaves out their values.
                _ if matches!(short, "-MF" | "-qpp-config") => Takes::Value,
                "" => Takes::Nothing,
                list if list.ends_with("...") => Takes::List,
                _ => Takes::Value,
            };
            assert_eq!(option.takes, takes, "{long} of CUDA {release}");
        }
    }
}

#[test]
#[ignore = "needs nvcc"]
fn the_passes_are_the_stages_that_nvcc_runs() {
    assert_dry_runs_agree(|target, commands| {
        let stage =
            pattern!(r#"^\S*?(cudafe\+\+|cicc|ptxas)"? (?:.*-arch[= ](?:sm|compute)_(\w+))?"#);
        let found = commands.iter().filter_map(|command| stage.captures(command));
        let run: BTreeSet<String> = found
            .map(|groups| {
                format!("{} sm_{}", &groups[1], groups.get(2).map_or("", |arch| arch.as_str()))
            })
            .collect();
        let mut expected = BTreeSet::new();
        for pass in target.passes() {
            let Some(code) = pass.code() else {
                expected.insert("cudafe++ sm_".to_owned());
                continue;
            };
            expected.insert(format!("cicc {}", code.ptx));
            if pass.is_checked_by_ptxas(target.release().unwrap()) {
                expected.insert(format!("ptxas {}", code.machine.unwrap_or(code.ptx)));
            }
        }
        (run != expected).then(|| format!("nvcc runs {run:?}, not {expected:?}"))
    });
}

/// The macros that one of nvcc's preprocessor commands defines, with the header that nvcc adds.
fn macros_of(command: &str) -> BTreeMap<String, String> {
    let options = command.split(" \"k.cu\"").next().unwrap();
    let listing =
        Command::new("sh").arg("-c").arg(format!("{options} -dM /dev/null")).output().unwrap();
    let listing = String::from_utf8(listing.stdout).unwrap();
    let definitions =
        listing.lines().filter_map(|line| line.strip_prefix("#define ")?.split_once(' '));
    definitions.map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}

fn agrees(pass: Pass, name: &str, macros: &BTreeMap<String, String>) -> bool {
    // One macro may stand for another.
    let value = macros.get(name).map(|value| macros.get(value).unwrap_or(value));
    match (pass.predefined(name), value) {
        (Some(Predefined::Number(range)), Some(value)) => {
            range.contains(&value.trim_end_matches('L').parse().unwrap())
        }
        (Some(Predefined::Undefined) | None, None) => true,
        _ => false,
    }
}

#[test]
#[ignore = "needs nvcc"]
fn the_predefined_macros_are_those_of_the_preprocessor() {
    let of_nvcc = "__CUDACC__ __NVCC__ __CUDACC_VER_MAJOR__ __CUDACC_VER_MINOR__ \
        __CUDACC_VER_BUILD__ __CUDACC_DEBUG__ __CUDACC_RDC__ __CUDACC_EWP__ __CUDACC_TILE__ \
        __CUDACC_RELAXED_CONSTEXPR__ __CUDACC_EXTENDED_LAMBDA__ __CUDA_ARCH__ \
        __CUDA_ARCH_SPECIFIC__ __CUDA_ARCH_FAMILY_SPECIFIC__ __CUDA_ARCH_FEAT_SM90_ALL \
        CUDA_API_PER_THREAD_DEFAULT_STREAM __cplusplus";
    let of_hosts =
        [Host::LinuxX86, Host::LinuxArm, Host::Windows].into_iter().flat_map(Host::macros);
    let names: BTreeSet<&str> =
        of_hosts.map(|(name, ..)| name).chain(of_nvcc.split_whitespace()).collect();
    assert!(names.iter().all(|name| may_be_predefined(name)));
    assert_dry_runs_agree(|target, commands| {
        let preprocessed =
            commands.iter().filter(|command| command.contains(" -E ") && command.contains("k.cu"));
        let real: Vec<_> = preprocessed.map(|command| macros_of(command)).collect();
        let defines: BTreeMap<_, _> = target.flags().unwrap().defines.iter().cloned().collect();
        if let Some(name) = defines.keys().find(|&name| real[0].get(name) != defines[name].as_ref())
        {
            return Some(name.clone());
        }
        target.passes().into_iter().find_map(|pass| {
            let wrong = |macros| {
                names.iter().filter(|name| !agrees(pass, name, macros)).collect::<Vec<_>>()
            };
            let closest = real.iter().map(wrong).min_by_key(Vec::len).unwrap();
            (!closest.is_empty()).then(|| format!("{closest:?} in {:?}", pass.side))
        })
    });
}
