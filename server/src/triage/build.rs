//! A compiler and its flags.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, anyhow};

use super::arguments;
use crate::driver::{Invocation, nvrtc, toolkits};
use crate::toolchain::{Flag, Flags, Release, Sourced, Target};

/// What an invocation's program is, and what it is to do with its inputs.
#[derive(Clone, Debug, PartialEq)]
pub enum Compiler {
    Nvcc,
    /// nvcc compiles each input, and then links their device code.
    DeviceLink,
    /// The input is PTX, and the flags are ptxas's own.
    Ptxas(Producer),
    /// The program is the library. It compiles a template kernel only for such an expression as
    /// `blur<3>`.
    Nvrtc {
        name_expressions: Vec<String>,
    },
}

/// What wrote a file of PTX, and so runs ptxas for the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Producer {
    Triton,
    Xla,
    Clang,
    Unknown,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Build {
    pub compiler: Compiler,
    pub program: PathBuf,
    pub release: Release,
    /// As the user's build gives them.
    pub flags: Flags,
    pub environment: BTreeMap<String, Option<OsString>>,
}

impl Build {
    pub fn of(compiler: &Compiler, invocation: &Invocation) -> Result<Self> {
        let Invocation { program, arguments, folder, environment, .. } = invocation;
        let (program, release) = match compiler {
            Compiler::Nvrtc { .. } => (program.clone(), nvrtc::release(program)?),
            _ => toolkits::named(program).map(|toolkit| (toolkit.nvcc, toolkit.release))?,
        };
        let parse = |words: &[String]| Flags::parse(words, folder).map_err(|why| anyhow!(why));
        let flags = match compiler {
            Compiler::Ptxas(_) => {
                let mut flags = parse(&[])?;
                flags.arguments.clone_from(arguments);
                flags
            }
            Compiler::Nvrtc { .. } => parse(arguments)?,
            _ => parse(&[arguments.clone(), arguments::of_search_paths(invocation)].concat())?,
        };
        let (compiler, environment) = (compiler.clone(), environment.clone());
        Ok(Self { compiler, program, release, flags, environment })
    }

    pub fn is_of_ptx(&self) -> bool {
        matches!(self.compiler, Compiler::Ptxas(_))
    }

    pub fn is_nvrtc(&self) -> bool {
        matches!(self.compiler, Compiler::Nvrtc { .. })
    }

    /// See `Flags::changed`. `None` if the compiler would refuse the result.
    pub fn changed(&self, add: &[String], remove: &[String]) -> Option<Self> {
        let mut build = self.clone();
        if self.is_of_ptx() {
            let is_dropped = |flag: &Flag| {
                Flag::all(add).chain(Flag::all(remove)).any(|it| it.name == flag.name)
            };
            let kept = Flag::all(&self.flags.arguments).filter(|flag| !is_dropped(flag));
            build.flags.arguments = kept.flat_map(|flag| flag.words).chain(add).cloned().collect();
        } else {
            build.flags = self.flags.changed(add, remove).ok()?;
        }
        if !build.flags.rdc && build.compiler == Compiler::DeviceLink {
            build.compiler = Compiler::Nvcc;
        }
        Some(build)
    }

    /// A target of the file, as this compiler builds it.
    pub fn target(&self, planned: &Target) -> Target {
        let origin = self.program.display().to_string();
        let mut flags = self.flags.clone();
        flags.doubts = planned.flags().map(|planned| planned.doubts.clone()).unwrap_or_default();
        let (release, flags) =
            (Sourced::new(self.release, &origin), Sourced::new(Arc::new(flags), &origin));
        Target { release: Some(release), flags: Some(flags), compiler: None, ..planned.clone() }
    }
}
