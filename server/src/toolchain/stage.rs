//! The programs that nvcc runs on device code.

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
}

impl Stage {
    pub const ALL: [Self; 5] =
        [Self::Cudafe, Self::Cicc, Self::Nvopencc, Self::Ptxas, Self::Nvlink];

    /// The option of nvcc that hands options on to it.
    pub fn option(self) -> &'static str {
        match self {
            Self::Cudafe => "-Xcudafe",
            Self::Cicc => "-Xcicc",
            Self::Nvopencc => "-Xopencc",
            Self::Ptxas => "-Xptxas",
            Self::Nvlink => "-Xnvlink",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|stage| stage.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Cudafe => "cudafe++",
            Self::Cicc => "cicc",
            Self::Nvopencc => "nvopencc",
            Self::Ptxas => "ptxas",
            Self::Nvlink => "nvlink",
        }
    }
}
