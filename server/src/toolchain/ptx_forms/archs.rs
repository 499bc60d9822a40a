//! Sets of architectures that are cheap to combine, since a library has thousands of instructions.

use std::sync::LazyLock;

use crate::toolchain::{Arch, Release};

/// In order: by number, then plain, `a` and `f`.
static KNOWN: LazyLock<Vec<Arch>> = LazyLock::new(|| {
    let mut known: Vec<Arch> = Arch::known().collect();
    known.sort();
    known
});

/// The last release without `__CUDA_ARCH_FAMILY_SPECIFIC__`.
const BEFORE_FAMILIES: Release = Release::new(12, 8);

/// One bit for each of `KNOWN`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Archs(u128);

impl Archs {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u128::MAX);

    pub fn matching(is_member: impl Fn(Arch) -> bool) -> Self {
        let mut bits = 0;
        for (bit, &arch) in KNOWN.iter().enumerate() {
            bits |= u128::from(is_member(arch)) << bit;
        }
        Self(bits)
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    pub fn len(self) -> usize {
        self.iter().count()
    }

    pub fn contains(self, arch: Arch) -> bool {
        self.iter().any(|member| member == arch)
    }

    /// Oldest first.
    pub fn iter(self) -> impl Iterator<Item = Arch> {
        let members = KNOWN.iter().enumerate().filter(move |(bit, _)| self.0 & (1 << bit) != 0);
        members.map(|(_, &arch)| arch)
    }

    /// An `#if` condition for the targets that accept some PTX. It relies on what ptxas does: all
    /// later targets have what a plain one has, and an `a` target has what its `f` target has.
    pub fn condition(self) -> String {
        if let Some(oldest) = self.iter().find(|arch| arch.suffix.is_none()) {
            return format!("__CUDA_ARCH__ >= {}0", oldest.number);
        }
        let mut terms = Vec::new();
        for chip in self.iter().filter(|arch| arch.suffix == Some('a')) {
            let has_family = self.contains(Arch { suffix: Some('f'), ..chip });
            if !has_family || chip.is_supported_by(BEFORE_FAMILIES) {
                terms.push(format!("defined(__CUDA_ARCH_FEAT_SM{}_ALL)", chip.number));
            }
        }
        let families: Vec<Arch> =
            Self::ALL.iter().filter(|arch| arch.suffix == Some('f')).collect();
        let family = "__CUDA_ARCH_FAMILY_SPECIFIC__";
        for run in families.split(|&arch| !self.contains(arch)) {
            match run {
                [] => {}
                [only] => terms.push(format!("{family} == {}0", only.number)),
                [first, .., last] => terms.push(format!(
                    "({family} >= {}0 && {family} <= {}0)",
                    first.number, last.number
                )),
            }
        }
        terms.join(" || ")
    }
}
