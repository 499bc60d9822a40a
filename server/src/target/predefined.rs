//! The macros that nvcc, the host compiler and the toolkit's headers define.

use std::ops::RangeInclusive;

use super::{Arch, Flags, Pass, Release, Side};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Predefined {
    /// Defined, with a value in this range.
    Number(RangeInclusive<i64>),
    Undefined,
    Unknown,
}

/// Compilers that are not nvcc.
const FOREIGN_PREFIXES: [&str; 7] = ["__HIP", "__HCC", "__MUSA", "__AMDGCN", "__CUDACC_RTC", "__SYCL_", "__OPENCL_"];

impl Predefined {
    fn exactly(value: impl Into<i64>) -> Self {
        let value = value.into();
        Self::Number(value..=value)
    }

    fn any_of(values: impl IntoIterator<Item = i64>) -> Self {
        let values: Vec<i64> = values.into_iter().collect();
        values.iter().min().zip(values.iter().max()).map_or(Self::Unknown, |(&min, &max)| Self::Number(min..=max))
    }

    fn flag(is_set: Option<bool>) -> Self {
        is_set.map_or(Self::Unknown, |is_set| if is_set { Self::exactly(1) } else { Self::Undefined })
    }
}

impl Pass<'_> {
    /// `None` for a name that no tool is known to define or to leave undefined.
    pub fn predefined(&self, name: &str) -> Option<Predefined> {
        if !name.starts_with(['_', 'C']) {
            return None;
        }
        let flags = self.target.flags();
        let of_release =
            |value: fn(Release) -> i64| Predefined::any_of(self.target.possible_releases().into_iter().map(value));
        Some(match name {
            "__CUDACC__" | "__NVCC__" | "__STDC__" => Predefined::exactly(1),
            "__CUDACC_VER_MAJOR__" => of_release(|release| release.major.into()),
            "__CUDACC_VER_MINOR__" => of_release(|release| release.minor.into()),
            "__CUDACC_VER_BUILD__" => {
                let build = self.target.release().and_then(|release| release.build);
                build.map_or(Predefined::Number(0..=9999), Predefined::exactly)
            }
            "CUDART_VERSION" | "CUDA_VERSION" => {
                of_release(|release| i64::from(release.major) * 1000 + i64::from(release.minor) * 10)
            }
            "__CUDACC_DEBUG__" => Predefined::flag(flags.and_then(|flags| flags.certainly_has("-G"))),
            "__CUDACC_RDC__" => Predefined::flag(flags.and_then(Flags::known_rdc)),
            "__CUDACC_RELAXED_CONSTEXPR__" => {
                Predefined::flag(flags.and_then(|it| it.certainly_has("-expt-relaxed-constexpr")))
            }
            "__CUDACC_EXTENDED_LAMBDA__" => {
                let has = |option| flags.and_then(|it| it.certainly_has(option));
                Predefined::flag(has("-extended-lambda").filter(|&is_on| is_on).or(has("-expt-extended-lambda")))
            }
            "__cplusplus" => self.standard(),
            // The host compiler is taken to be this platform's usual one.
            "_WIN32" | "_WIN64" if cfg!(windows) => Predefined::exactly(1),
            "_MSC_VER" if cfg!(windows) => Predefined::Number(1400..=9999),
            "__GNUC__" if !cfg!(windows) => Predefined::Number(4..=99),
            "__linux__" | "__unix__" | "__LP64__" if !cfg!(windows) => Predefined::exactly(1),
            _ if name.starts_with("__CUDA_ARCH") => return self.arch_macro(name),
            _ if name.starts_with("__cpp_") => Predefined::Unknown,
            _ if FOREIGN_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) => Predefined::Undefined,
            _ => return None,
        })
    }

    fn standard(&self) -> Predefined {
        let value = |standard| match standard {
            ..11 => 199_711,
            11 => 201_103,
            14 => 201_402,
            17 => 201_703,
            20 => 202_002,
            _ => 202_302,
        };
        let is_recent = self.target.release().is_some_and(|release| release.major >= 11);
        match self.target.flags().and_then(Flags::known_standard) {
            Some(Some(standard)) => Predefined::exactly(value(standard)),
            Some(None) if is_recent => Predefined::exactly(value(17)),
            None if is_recent => Predefined::Number(value(11)..=value(23)),
            _ => Predefined::Number(value(3)..=value(23)),
        }
    }

    fn arch_macro(&self, name: &str) -> Option<Predefined> {
        let number = |arch: Arch| i64::from(arch.number) * 10;
        if name == "__CUDA_ARCH_LIST__" {
            return Some(Predefined::Unknown);
        }
        let arch = match self.side {
            Side::Host => return Some(Predefined::Undefined),
            Side::Device(Some(code)) => code.ptx,
            Side::Device(None) if name == "__CUDA_ARCH__" => {
                let possible = self.target.possible_releases().into_iter().flat_map(Arch::all_of);
                return Some(Predefined::any_of(possible.map(number)));
            }
            Side::Device(None) => return Some(Predefined::Unknown),
        };
        let has_families = self.target.release().is_none_or(|release| release >= Release::new(12, 9));
        let number_if = |holds| if holds { Predefined::exactly(number(arch)) } else { Predefined::Undefined };
        Some(match name {
            "__CUDA_ARCH__" => number_if(true),
            "__CUDA_ARCH_SPECIFIC__" => number_if(has_families && arch.suffix == Some('a')),
            "__CUDA_ARCH_FAMILY_SPECIFIC__" => number_if(has_families && arch.suffix.is_some()),
            _ => {
                let feature = name.strip_prefix("__CUDA_ARCH_FEAT_SM")?.strip_suffix("_ALL")?;
                Predefined::flag(Some(arch.suffix == Some('a') && feature.parse() == Ok(arch.number)))
            }
        })
    }
}
