//! The passes that nvcc makes over a file: one for the host, and one for each architecture.

use super::flags::{ArchKeyword, Code, Output};
use super::{Arch, Flags, Release, Target};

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
        if self.flags().is_some_and(|flags| flags.is_host_only) {
            return Vec::new();
        }
        let mut sides: Vec<Side> = self.device_code().into_iter().map(Side::Device).collect();
        if self.flags().is_none_or(|flags| flags.output == Output::Object) {
            sides.push(Side::Host);
        }
        sides.into_iter().map(|side| Pass { target: self, side }).collect()
    }

    /// One entry for each device pass. `None` stands for architectures that are not known.
    pub(super) fn device_code(&self) -> Vec<Option<Code>> {
        let Some(flags) = self.flags() else { return vec![None] };
        let (mut list, is_complete) = match (flags.listed_code(), self.unlisted_archs(flags)) {
            (Some(list), _) => (list, true),
            (None, Some(archs)) => (
                archs.into_iter().map(Code::machine_code).chain(flags.gencode.clone()).collect(),
                true,
            ),
            (None, None) => (flags.gencode.clone(), false),
        };
        list.sort();
        list.dedup();
        // One pass serves all that is made from the same PTX.
        let needs_own_pass = |code: &&Code| {
            let goes_further =
                |other: &Code| other.machine.is_some() || (code.is_lto && !other.is_lto);
            code.machine.is_some()
                || !list.iter().any(|other| other.ptx == code.ptx && goes_further(other))
        };
        let mut passes: Vec<Option<Code>> =
            list.iter().filter(needs_own_pass).copied().map(Some).collect();
        if !is_complete || flags.doubts.adds_default_arch {
            passes.push(None);
        }
        passes
    }

    /// The architectures that the flags leave to the release.
    fn unlisted_archs(&self, flags: &Flags) -> Option<Vec<Arch>> {
        if flags.doubts.archs {
            return None;
        }
        let release = self.release()?;
        let plain = || Arch::all_of(release).filter(|arch| arch.suffix.is_none());
        let is_major =
            |arch: &Arch| arch.number.is_multiple_of(10) || Some(*arch) == plain().next();
        match flags.arch_keyword {
            None => Some(vec![Arch::default_of(release)]),
            Some(ArchKeyword::All) => Some(plain().collect()),
            Some(ArchKeyword::AllMajor) => Some(plain().filter(is_major).collect()),
            Some(ArchKeyword::Native) => None,
        }
    }
}

impl Pass<'_> {
    pub fn code(&self) -> Option<Code> {
        match self.side {
            Side::Device(code) => code,
            Side::Host => None,
        }
    }

    /// Whether the host code that launches and registers kernels comes from this pass. Each device
    /// pass writes such a stub, and nvcc compiles that of the last.
    pub fn writes_host_stub(&self) -> bool {
        let (Some(code), Some(flags)) = (self.code(), self.target.flags()) else {
            return self.side != Side::Host;
        };
        // `-arch` comes first, wherever it stands. Then each `-gencode` adds a pass, if it is new.
        let listed = flags.listed_code().unwrap_or_default();
        let mut order: Vec<Arch> =
            listed.iter().skip(flags.gencode.len()).map(|it| it.ptx).collect();
        let mut last = self.target.device_code().into_iter().flatten().map(|it| it.ptx).max();
        for given in &flags.gencode {
            if !order.contains(&given.ptx) {
                order.push(given.ptx);
                last = Some(given.ptx);
            }
        }
        last == Some(code.ptx)
    }

    fn writes_ptx(&self) -> bool {
        // `-dlto` puts its own code in place of machine code, but leaves PTX that is asked for.
        let has_dlto = self.target.flags().is_some_and(|flags| flags.has("-dlto"));
        let is_lto = self
            .code()
            .map_or(has_dlto, |code| code.is_lto || (has_dlto && code.machine.is_some()));
        let skips_ptx =
            |flags: &Flags| flags.output == Output::WithoutPtx || flags.has("-tile-only");
        self.side != Side::Host && !is_lto && !self.target.flags().is_some_and(skips_ptx)
    }

    /// Whether ptxas turns this pass's PTX into machine code.
    pub fn is_assembled(&self) -> bool {
        self.code().is_none_or(|code| code.machine.is_some())
            && self.target.flags().is_none_or(|flags| flags.output != Output::Ptx)
            && self.writes_ptx()
    }

    /// Whether ptxas reads this pass's PTX at all: recent releases check PTX for sm_90 and up that
    /// is only embedded.
    pub fn is_checked_by_ptxas(&self, release: Release) -> bool {
        if self.is_assembled() {
            return true;
        }
        let (Some(code), Some(flags)) = (self.code(), self.target.flags()) else { return false };
        let is_checked_later = code.ptx.suffix.is_some() || flags.output == Output::Ptx;
        let since = if is_checked_later { Release::new(13, 0) } else { Release::new(12, 9) };
        let is_skipped = flags.output == Output::Ptx && flags.has("-skip-ptx-semantics-check");
        code.ptx.number >= 90 && release >= since && self.writes_ptx() && !is_skipped
    }
}
