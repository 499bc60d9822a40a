//! Who ran the compiler, where that is not a build with nvcc.

use crate::text::pattern;

/// In the order of how much each says: a traceback of torch.compile has Triton's frames too, and
/// one of CuPy has NVRTC's error code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    /// Any other program that has loaded it.
    Nvrtc,
    Clang,
    CuPy,
    Warp,
    Numba,
    Julia,
    Jax,
    Triton,
    #[serde(rename = "torch.compile")]
    Inductor,
}

const SIGNS: [(Origin, &str); 9] = [
    (Origin::Nvrtc, r"NVRTC_ERROR|nvrtc: error|nvrtcCompileProgram"),
    (Origin::Clang, r"clang[\w+.-]*: error: (?:ptxas|fatbinary|nvlink) "),
    (Origin::CuPy, r"cupy[/\\.]cuda[/\\.]|cupy_backends"),
    (Origin::Warp, r"warp[/\\](?:native|_src|build\.py)|Warp NVRTC|Warp CUDA"),
    (Origin::Numba, r"numba(?:_cuda)?[/\\.](?:numba[/\\])?cuda[/\\.]"),
    (Origin::Julia, r"Failed to compile PTX code|\.julia[/\\]packages[/\\](?:CUDA|GPUCompiler)"),
    (Origin::Jax, r"XlaRuntimeError|JaxRuntimeError|ptxas exited with non-zero error code"),
    (
        Origin::Triton,
        r"triton[/\\.](?:backends|compiler|runtime)[/\\.]|Triton PTX|`ptxas` (?:failed|raised)|Please run `ptxas ",
    ),
    (Origin::Inductor, r"torch[/\\.]_inductor[/\\.]|torchinductor_|backend='inductor'"),
];

impl Origin {
    /// By a frame of a traceback, or by a wording of its own.
    pub fn shown_by(line: &str) -> Option<Self> {
        let any = pattern!(&SIGNS.map(|(_, sign)| format!("({sign})")).join("|"));
        // Python names the file that warns, whatever fails later.
        if !any.is_match(line) || line.contains("Warning: ") {
            return None;
        }
        let group = |found: regex::Captures| found.iter().skip(1).position(|group| group.is_some());
        any.captures_iter(line).filter_map(group).map(|index| SIGNS[index].0).max()
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Nvrtc => "NVRTC",
            Self::Clang => "clang",
            Self::CuPy => "CuPy",
            Self::Warp => "Warp",
            Self::Numba => "Numba",
            Self::Julia => "CUDA.jl",
            Self::Jax => "XLA",
            Self::Triton => "Triton",
            Self::Inductor => "torch.compile",
        }
    }

    /// Whether it hands CUDA C++ to NVRTC.
    pub fn uses_nvrtc(self) -> bool {
        matches!(self, Self::Nvrtc | Self::CuPy | Self::Warp)
    }
}
