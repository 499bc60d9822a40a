//! The values that CMake itself gives variables, and the policies that decide what it does.

use super::condition::compare_versions;
use super::interpreter::Interpreter;
use super::state::Owner;
use super::{RARE, USUAL};
use crate::project::partial::{OPAQUE, UNSET};

/// Variables with the values that can be assumed whenever nvcc builds anything.
pub const PREDEFINED: [(&str, &str); 5] = [
    ("CUDA_FOUND", "1"),
    ("CUDAToolkit_FOUND", "1"),
    ("CMAKE_CUDA_COMPILER_ID", "NVIDIA"),
    ("CMAKE_MODULE_PATH", ""),
    ("CMAKE_CONFIGURATION_TYPES", ""),
];

const ARCHITECTURES: &str = "CMAKE_CUDA_ARCHITECTURES";
/// The variable that holds the version whose policies are in force.
pub const POLICY_VERSION: &str = "policy version";

/// A policy's name, and the version that brought it.
pub type Policy = (&'static str, &'static str);
/// Each target gets an architecture, whatever its flags say.
pub const ADDS_DEFAULT_ARCH: Policy = ("CMP0104", "3.18");
/// `set(CACHE)` leaves a normal variable of that name alone.
pub const KEEPS_NORMAL_VARIABLE: Policy = ("CMP0126", "3.21");

/// The ends of a flags variable's name: none, and one for each build type.
fn suffixes() -> impl Iterator<Item = String> {
    let of_types = USUAL.iter().chain(&RARE).map(|name| format!("_{}", name.to_uppercase()));
    [String::new()].into_iter().chain(of_types)
}

impl Interpreter<'_> {
    /// Call it once the cache is there.
    pub fn set_defaults(&mut self, configuration: &str) {
        for suffix in suffixes() {
            let release = if suffix.is_empty() || suffix == "_DEBUG" { "" } else { "-DNDEBUG" };
            for (stem, value) in [
                ("CMAKE_CUDA_FLAGS", release),
                ("CMAKE_CXX_FLAGS", release),
                ("CUDA_NVCC_FLAGS", ""),
            ] {
                let name = format!("{stem}{suffix}");
                self.state.set_property(Owner::Default, &name, value);
                // CMake's other default flags for a build type affect only host code. They are
                // dropped, since they would make equal configurations look different.
                let is_own = |flag: &&str| {
                    !["-g", "-O", "-Xcompiler"].iter().any(|prefix| flag.starts_with(prefix))
                        || flag.starts_with("-gencode")
                };
                if let Some(cached) =
                    self.state.property(Owner::Cache, &name).filter(|_| !suffix.is_empty())
                {
                    let own =
                        cached.split_whitespace().filter(is_own).collect::<Vec<_>>().join(" ");
                    self.state.set_property(Owner::Cache, &name, &own);
                }
            }
        }
        let release = self.cache.and_then(|cache| cache.release.as_ref());
        let release = release.map_or(OPAQUE.into(), |release| release.value.to_string());
        let versions = ["CMAKE_CUDA_COMPILER_VERSION", "CUDAToolkit_VERSION", "CUDA_VERSION"]
            .map(|name| (name, &*release));
        let platform = [
            ("WIN32", cfg!(windows)),
            ("MSVC", cfg!(windows)),
            ("UNIX", !cfg!(windows)),
            ("APPLE", false),
        ];
        let platform = platform.map(|(name, holds)| (name, if holds { "1" } else { "" }));
        for (name, value) in PREDEFINED.into_iter().chain(versions).chain(platform) {
            if self.state.variable(name).is_none() {
                self.state.set(name, value);
            }
        }
        self.state.set("CMAKE_BUILD_TYPE", configuration);
    }

    /// Turning CUDA on fills the cache, so a default that comes later is never used.
    pub fn enable_cuda(&mut self) {
        if self.state.variable(ARCHITECTURES).is_none() {
            let value = self.environment("CUDAARCHS").unwrap_or(UNSET.into());
            self.state.set_property(Owner::Cache, ARCHITECTURES, &value);
        }
        for suffix in suffixes() {
            let name = format!("CMAKE_CUDA_FLAGS{suffix}");
            if self.state.property(Owner::Cache, &name).is_some() {
                continue;
            }
            let given =
                self.environment("CUDAFLAGS").filter(|_| suffix.is_empty()).unwrap_or_default();
            let initial = self.state.text(&format!("{name}_INIT"));
            let default = self.state.property(Owner::Default, &name).unwrap_or_default();
            let value = format!("{given} {initial} {default}");
            self.state.set_property(Owner::Cache, &name, value.trim());
        }
    }

    /// As the project or its presets set it, and else as deice has it.
    fn environment(&self, name: &str) -> Option<String> {
        let own = self.state.variable(&format!("ENV{{{name}}}")).map(str::to_owned);
        own.or_else(|| self.disk.environment(name))
    }

    pub fn follows(&self, (name, since): Policy) -> bool {
        let by_version =
            || compare_versions(self.state.text(POLICY_VERSION), "GREATER_EQUAL", since);
        self.state.variable(name).map_or_else(|| by_version() == Some(true), |it| it == "NEW")
    }
}
