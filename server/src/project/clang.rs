//! clang's flags for CUDA, as nvcc would spell them. Of NVIDIA's stages it runs only ptxas.

use super::partial::UNSET;
use super::paths;
use crate::toolchain::{Flag, Role};

/// `None` for a command that compiles no CUDA.
pub fn as_nvcc_arguments(words: &[String]) -> Option<Vec<String>> {
    let has = |word: &str| words.iter().any(|it| it == word);
    let language = words.windows(2).rfind(|pair| pair[0] == "-x").map(|pair| pair[1].as_str());
    let language = language.or_else(|| words.iter().rev().find_map(|word| word.strip_prefix("-x")));
    let is_cuda = language.map_or(words.iter().any(|it| paths::is_cuda(it)), |it| it == "cuda");
    if !is_cuda || has("--cuda-host-only") {
        return None;
    }
    // Unlike nvcc, clang hands its own level on to ptxas, and that is 0 unless it is told.
    let level = match words.iter().rev().find_map(|word| word.strip_prefix("-O")) {
        None | Some("0") => "0",
        Some("1" | "g" | "") => "1",
        Some("2" | "s" | "z") => "2",
        Some(_) => "3",
    };
    let mut arguments =
        ["-x", "cu", UNSET, &format!("-Xptxas=-O{level}")].map(String::from).to_vec();
    let mut flags = Flag::all(words);
    while let Some(flag) = flags.next() {
        match (flag.name, flag.value) {
            ("--cuda-gpu-arch" | "--offload-arch", _) => {
                for arch in flag.items() {
                    arguments.push(match arch.strip_prefix("sm_") {
                        Some(number) => format!("-gencode=arch=compute_{number},code={arch}"),
                        None if arch == "native" => "-arch=native".to_owned(),
                        // It is one of AMD's.
                        None => return None,
                    });
                }
            }
            ("-fgpu-rdc" | "-fcuda-rdc", _) => arguments.push("-rdc=true".into()),
            ("-Xcuda-ptxas", _) => {
                arguments.extend(flags.next().map(|it| format!("-Xptxas={}", it.words.join(","))))
            }
            ("-std" | "-o" | "-E" | "-M" | "-MM", _) => arguments.extend_from_slice(flag.words),
            _ if matches!(flag.role, Some(Role::Macro | Role::HeaderPath))
                || !flag.name.starts_with('-') =>
            {
                arguments.extend_from_slice(flag.words);
            }
            _ => {}
        }
    }
    Some(arguments)
}
