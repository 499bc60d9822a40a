//! The release of an nvcc that a project names. It is never run to ask.

use std::path::{Path, PathBuf};

use crate::disk::{canonical, read_text};
use crate::toolchain::{Release, Sourced};

/// From the files that the installers, conda and the wheels put around a compiler.
pub fn release_in_files(nvcc: &Path) -> Option<Sourced<Release>> {
    let nvcc = canonical(nvcc);
    let top = nvcc.parent()?.parent()?;
    let of_json = |text: &str| {
        let parts: serde_json::Value = serde_json::from_str(text).ok()?;
        ["cuda_nvcc", "cuda"].iter().find_map(|part| parts[part]["version"].as_str()?.parse().ok())
    };
    let of_text = |text: &str| text.split_whitespace().find_map(|word| word.parse().ok());
    let of_header = |text: &str| {
        let number: u16 =
            text.split_once("#define CUDART_VERSION")?.1.split_whitespace().next()?.parse().ok()?;
        Some(Release::new(number / 1000, number % 1000 / 10))
    };
    let read = |file: PathBuf, parse: &dyn Fn(&str) -> Option<Release>| {
        Some(Sourced::new(parse(&read_text(&file).ok()?.0)?, file.display().to_string()))
    };
    let platforms =
        top.join("targets").read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut headers = [top.to_owned()]
        .into_iter()
        .chain(platforms)
        .map(|path| path.join("include/cuda_runtime_api.h"));
    read(top.join("version.json"), &of_json)
        .or_else(|| read(top.join("version.txt"), &of_text))
        .or_else(|| headers.find_map(|header| read(header, &of_header)))
}

/// From a folder's name, as in `cuda-12.4` and `CUDA\v12.4`, for a compiler that is not on this
/// machine.
pub fn release_in_path(nvcc: &Path) -> Option<Sourced<Release>> {
    let path = nvcc.to_string_lossy().to_lowercase().replace('\\', "/");
    let mut versions = path
        .rmatch_indices("cuda")
        .map(|(at, _)| path[at + 4..].trim_start_matches(['-', '_', '/', 'v']));
    let release = versions.find_map(|rest| rest.split('/').next()?.parse().ok())?;
    Some(Sourced::new(release, nvcc.display().to_string()))
}
