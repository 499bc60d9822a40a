//! The passes that nvcc makes over a file: one for the host, and one for each architecture.

use super::flags::{ArchKeyword, Code, Output};
use super::{Arch, Release, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Host,
    /// `None` when the architecture is unknown.
    Device(Option<Code>),
}

#[derive(Clone, Copy, Debug)]
pub struct Pass<'a> {
    pub target: &'a Target,
    pub side: Side,
}

impl Target {
    pub fn passes(&self) -> Vec<Pass<'_>> {
        let mut sides: Vec<Side> = match self.code_generations() {
            Some(list) => list.into_iter().map(|code| Side::Device(Some(code))).collect(),
            None => vec![Side::Device(None)],
        };
        if self.flags().is_none_or(|flags| flags.output == Output::Object) {
            sides.push(Side::Host);
        }
        sides.into_iter().map(|side| Pass { target: self, side }).collect()
    }

    pub(super) fn code_generations(&self) -> Option<Vec<Code>> {
        let flags = self.flags()?;
        let mut list = match flags.listed_code() {
            Some(list) => list,
            None if flags.doubts.archs => return None,
            None => {
                let release = self.release()?;
                let plain = Arch::all_of(release).filter(|arch| arch.suffix.is_none());
                let archs: Vec<Arch> = match flags.arch_keyword {
                    None => vec![Arch::default_of(release)],
                    Some(ArchKeyword::All) => plain.collect(),
                    Some(ArchKeyword::AllMajor) => {
                        plain.enumerate().filter(|(i, arch)| *i == 0 || arch.number % 10 == 0).map(|it| it.1).collect()
                    }
                    Some(ArchKeyword::Native) => return None,
                };
                archs.into_iter().map(|arch| Code { ptx: arch, machine: Some(arch) }).collect()
            }
        };
        let assembled: Vec<Arch> = list.iter().filter(|code| code.machine.is_some()).map(|code| code.ptx).collect();
        list.retain(|code| code.machine.is_some() || !assembled.contains(&code.ptx));
        list.sort();
        list.dedup();
        Some(list)
    }
}

impl Pass<'_> {
    pub fn code(&self) -> Option<Code> {
        match self.side {
            Side::Device(code) => code,
            Side::Host => None,
        }
    }

    /// Whether ptxas turns this pass's PTX into machine code.
    pub fn is_assembled(&self) -> bool {
        self.side != Side::Host
            && self.code().is_none_or(|code| code.machine.is_some())
            && self.target.flags().is_none_or(|flags| flags.output != Output::Ptx && !flags.has("-dlto"))
    }

    /// Whether ptxas reads this pass's PTX at all: recent releases check PTX for sm_90 and up that is only embedded.
    pub fn is_checked_by_ptxas(&self, release: Release) -> bool {
        let checks_embedded = |code: Code| {
            let is_ptx_output = self.target.flags().is_some_and(|flags| flags.output == Output::Ptx);
            let since =
                if code.ptx.suffix.is_some() || is_ptx_output { Release::new(13, 0) } else { Release::new(12, 9) };
            code.ptx.number >= 90 && release >= since && (code.machine.is_none() || is_ptx_output)
        };
        self.is_assembled() || self.code().is_some_and(checks_embedded)
    }
}
