//! The platform that host code is compiled for.

use super::Flag;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
pub enum Host {
    /// With gcc or clang.
    #[serde(rename = "linux-x86_64")]
    LinuxX86,
    #[serde(rename = "linux-aarch64")]
    LinuxArm,
    /// With MSVC, for x64.
    #[serde(rename = "windows")]
    Windows,
}

/// Where a build does not tell, it is taken to run on this machine.
impl Default for Host {
    fn default() -> Self {
        if cfg!(windows) {
            Self::Windows
        } else if cfg!(all(target_os = "linux", target_arch = "aarch64")) {
            Self::LinuxArm
        } else {
            Self::LinuxX86
        }
    }
}

impl Host {
    /// The platform that a flag's host compiler or target folder is for, if its name tells.
    pub(super) fn named_by(flag: &Flag) -> Option<Self> {
        let name = flag.value?.rsplit(['/', '\\']).next()?;
        if name.starts_with("aarch64") || name.starts_with("sbsa") {
            Some(Self::LinuxArm)
        } else if name.starts_with("x86_64-") {
            Some(Self::LinuxX86)
        } else {
            name.eq_ignore_ascii_case("cl.exe").then_some(Self::Windows)
        }
    }
}
