//! The programs that nvcc runs on device code, and the others that compile it.

use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    #[serde(rename = "cudafe++")]
    Cudafe,
    Cicc,
    Nvopencc,
    Ptxas,
    Nvlink,
    // No rule is written for these.
    #[serde(skip_deserializing)]
    Fatbinary,
    #[serde(skip_deserializing)]
    Nvrtc,
    #[serde(skip_deserializing)]
    Nvvm,
    #[serde(skip_deserializing)]
    Nvjitlink,
    #[serde(skip_deserializing)]
    Clang,
}

impl Stage {
    /// Those that rules are written for.
    pub const ALL: [Self; 5] =
        [Self::Cudafe, Self::Cicc, Self::Nvopencc, Self::Ptxas, Self::Nvlink];

    /// The option that hands options on to it.
    pub fn option(self) -> &'static str {
        match self {
            Self::Cudafe => "-Xcudafe",
            Self::Cicc => "-Xcicc",
            Self::Nvopencc => "-Xopencc",
            Self::Ptxas => "-Xptxas",
            Self::Nvlink | Self::Nvjitlink => "-Xnvlink",
            Self::Fatbinary => "-Xfatbin",
            Self::Nvrtc | Self::Nvvm => "-Xnvvm",
            Self::Clang => "-Xclang",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        // Triton ships a second one as `ptxas-blackwell`.
        let name = if name.starts_with("ptxas-") { "ptxas" } else { name };
        Self::ALL.into_iter().chain([Self::Fatbinary, Self::Nvrtc]).find(|it| it.name() == name)
    }

    /// Whether it is that stage, or a library that has the stage's code inside it.
    pub fn includes(self, inner: Self) -> bool {
        match self {
            Self::Nvrtc => matches!(inner, Self::Cudafe | Self::Cicc | Self::Ptxas),
            Self::Nvvm => inner == Self::Cicc,
            Self::Nvjitlink => matches!(inner, Self::Ptxas | Self::Nvlink),
            _ => self == inner,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Cudafe => "cudafe++",
            Self::Cicc => "cicc",
            Self::Nvopencc => "nvopencc",
            Self::Ptxas => "ptxas",
            Self::Nvlink => "nvlink",
            Self::Fatbinary => "fatbinary",
            Self::Nvrtc => "nvrtc",
            Self::Nvvm => "nvvm",
            Self::Nvjitlink => "nvjitlink",
            Self::Clang => "clang",
        }
    }
}
