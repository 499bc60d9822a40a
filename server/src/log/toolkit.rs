//! The signs of a toolkit's release, and of a host compiler that does not suit it.

use super::Culprit;
use crate::text::pattern;
use crate::toolchain::{NEWEST_MEASURED, Release};

fn plausible(text: &str) -> Option<Release> {
    let release: Release = text.parse().ok()?;
    let short = release.without_build();
    (Release::all().any(|release| release == short)
        || (NEWEST_MEASURED..Release::new(20, 0)).contains(&short))
    .then_some(release)
}

/// From a toolkit's folder, such as `/usr/local/cuda-12.4` or `CUDA\v12.6`.
pub fn release_in_path(text: &str) -> Option<Release> {
    let folder = pattern!(concat!(
        r"(?i:cuda(?:[-_]?(?:toolkit|nvcc|merged))?)[-_/\\: ]{0,2}v?([0-9]{1,2}\.[0-9])",
        r"(?:[^0-9]|$)",
        r"|[/\\]([0-9]{1,2}\.[0-9])[/\\]bin[/\\]nvcc"
    ));
    folder
        .captures_iter(text)
        .filter_map(|found| plausible(found.get(1).or(found.get(2))?.as_str()))
        .last()
}

/// From what nvcc or CMake says of it. The driver's `CUDA Version`, which nvidia-smi prints, is
/// another thing.
pub fn announced_release(line: &str) -> Option<Release> {
    let announcement = pattern!(concat!(
        r"(?:CUDA compiler identification is NVIDIA|Found CUDA(?:Toolkit)?:.*\(found ",
        r"(?:suitable )?(?:exact )?version",
        r#"|CUDA detected:|Cuda compiler for the host machine:.*\(nvcc) "?([0-9]+\.[0-9]+"#,
        r#"(?:\.[0-9]+)?)"#
    ));
    let banner = || Release::from_banner(line.split_once("compilation tools,")?.1);
    banner().or_else(|| plausible(announcement.captures(line)?.get(1)?.as_str()))
}

/// Why this cl.exe would make the front end die, whatever the source.
pub fn unfit_host_compiler(path: &str, release: Option<Release>) -> Option<Culprit> {
    // `Hostx86\x64` makes 64-bit code, and is what Visual Studio itself passes.
    if pattern!(r"(?i)Host(?:x86|x64)[/\\]+x86(?:[/\\]|$)").is_match(path) {
        return Some(Culprit::HostCompilerOf32Bits);
    }
    unfit_toolset(pattern!(r"MSVC[/\\]+14\.([0-9]+)").captures(path)?[1].parse().ok()?, release)
}

/// `toolset` is 51 for MSVC 14.51, whose compiler calls itself 19.51.
pub fn unfit_toolset(toolset: u16, release: Option<Release>) -> Option<Culprit> {
    let needs = match toolset {
        ..30 => return None,
        30..40 => Release::new(11, 6),
        40..50 => Release::new(12, 4),
        _ => Release::new(13, 2),
    };
    (release? < needs).then_some(Culprit::HostCompilerTooNew)
}
