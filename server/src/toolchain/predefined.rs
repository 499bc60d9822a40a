//! The macros that nvcc, the host compiler and the toolkit's headers define.

use std::ops::RangeInclusive;

use super::{Arch, Flags, Host, Pass, Release, Side};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Predefined {
    /// Defined, with a value in this range.
    Number(RangeInclusive<i64>),
    Undefined,
    Unknown,
}

/// Compilers that are not nvcc.
const FOREIGN_PREFIXES: [&str; 8] =
    ["__HIP", "__HCC", "__MUSA", "__AMDGCN", "__CUDACC_RTC", "__SYCL_", "__OPENCL_", "__OBJC"];

/// Code tests these for the width of a pointer, or for CUB's use of the `_sync` intrinsics. They come
/// from headers that are not read.
const FROM_UNREAD_HEADERS: [&str; 7] = [
    "UINTPTR_MAX",
    "INTPTR_MAX",
    "PTRDIFF_MAX",
    "SIZE_MAX",
    "ULONG_MAX",
    "LONG_MAX",
    "CUB_USE_COOPERATIVE_GROUPS",
];

/// The guards of headers that nvcc includes in every file, so that a project's copy of one is not read.
const HEADER_GUARDS: [&str; 6] = [
    "__CUDA_RUNTIME_H__",
    "__CUDA_RUNTIME_API_H__",
    "__DRIVER_TYPES_H__",
    "__HOST_DEFINES_H__",
    "__VECTOR_FUNCTIONS_H__",
    "__VECTOR_TYPES_H__",
];

/// Only a header of Thrust or CUB defines these.
const CCCL_VERSION_MACROS: [&str; 4] =
    ["THRUST_VERSION", "THRUST_MAJOR_VERSION", "CUB_VERSION", "CUB_MAJOR_VERSION"];

/// Releases, the newest first, each with the `THRUST_VERSION` and `CUB_VERSION` that it comes with.
const CCCL_VERSIONS: [(Release, i64); 4] = [
    (Release::new(13, 5), 300_500),
    (Release::new(12, 8), 200_700),
    (Release::new(12, 4), 200_302),
    (Release::new(11, 8), 101_501),
];

/// The language's feature macros: the `__cplusplus` from which one is defined, and its least value
/// there. Host compilers differ in those of C++20, and libraries in the `__cpp_lib_` ones.
const FEATURES: [(&str, i64, i64); 14] = [
    ("__cpp_constexpr", 201_703, 201_603),
    ("__cpp_constexpr", 201_402, 201_304),
    ("__cpp_constexpr", 201_103, 200_704),
    ("__cpp_rvalue_references", 201_103, 200_610),
    ("__cpp_variadic_templates", 201_103, 200_704),
    ("__cpp_decltype_auto", 201_402, 201_304),
    ("__cpp_generic_lambdas", 201_402, 201_304),
    ("__cpp_return_type_deduction", 201_402, 201_304),
    ("__cpp_variable_templates", 201_402, 201_304),
    ("__cpp_deduction_guides", 201_703, 201_606),
    ("__cpp_fold_expressions", 201_703, 201_603),
    ("__cpp_if_constexpr", 201_703, 201_606),
    ("__cpp_inline_variables", 201_703, 201_606),
    ("__cpp_structured_bindings", 201_703, 201_606),
];

/// Each macro of a host compiler, with the least and the greatest value that it can have.
type HostMacros = &'static [(&'static str, i64, i64)];

const LINUX: HostMacros = &[
    // An older gcc lacks C++14. clang says 4.2, but has all that code tests a later version for.
    ("__GNUC__", 5, 99),
    ("__GNUC_MINOR__", 0, 99),
    ("__GNUC_PATCHLEVEL__", 0, 99),
    ("__GNUG__", 5, 99),
    ("__GXX_RTTI", 1, 1),
    ("__GXX_WEAK__", 1, 1),
    ("__GXX_EXPERIMENTAL_CXX0X__", 1, 1),
    ("__GXX_ABI_VERSION", 1002, 1099),
    ("__EXCEPTIONS", 1, 1),
    ("__STDC_HOSTED__", 1, 1),
    ("__ATOMIC_RELAXED", 0, 0),
    ("__ATOMIC_ACQUIRE", 2, 2),
    ("__ATOMIC_RELEASE", 3, 3),
    ("__ATOMIC_ACQ_REL", 4, 4),
    ("__ATOMIC_SEQ_CST", 5, 5),
    ("__linux__", 1, 1),
    ("__linux", 1, 1),
    ("__gnu_linux__", 1, 1),
    ("__unix__", 1, 1),
    ("__unix", 1, 1),
    ("__ELF__", 1, 1),
    ("_GNU_SOURCE", 1, 1),
    // The C library's, which nvcc's own header brings in.
    ("__GLIBC__", 2, 2),
    ("__GLIBC_MINOR__", 0, 99),
    ("__WORDSIZE", 64, 64),
    ("__BYTE_ORDER", 1234, 1234),
    ("__LITTLE_ENDIAN", 1234, 1234),
    ("__BIG_ENDIAN", 4321, 4321),
    ("__LP64__", 1, 1),
    ("_LP64", 1, 1),
    ("__CHAR_BIT__", 8, 8),
    ("__SIZEOF_INT__", 4, 4),
    ("__SIZEOF_LONG__", 8, 8),
    ("__SIZEOF_LONG_LONG__", 8, 8),
    ("__SIZEOF_FLOAT__", 4, 4),
    ("__SIZEOF_DOUBLE__", 8, 8),
    ("__SIZEOF_POINTER__", 8, 8),
    ("__SIZEOF_SIZE_T__", 8, 8),
    ("__SIZEOF_INT128__", 16, 16),
    ("__BYTE_ORDER__", 1234, 1234),
    ("__ORDER_LITTLE_ENDIAN__", 1234, 1234),
    ("__ORDER_BIG_ENDIAN__", 4321, 4321),
];
const X86: HostMacros = &[
    ("__x86_64__", 1, 1),
    ("__x86_64", 1, 1),
    ("__amd64__", 1, 1),
    ("__amd64", 1, 1),
    ("__SSE__", 1, 1),
    ("__SSE2__", 1, 1),
];
const ARM: HostMacros = &[("__aarch64__", 1, 1), ("__ARM_NEON", 1, 1)];
const WINDOWS: HostMacros = &[
    ("_WIN32", 1, 1),
    ("_WIN64", 1, 1),
    ("_MSC_VER", 1400, 9999),
    ("_M_X64", 100, 100),
    ("_M_AMD64", 100, 100),
];

impl Host {
    pub(super) fn macros(self) -> impl Iterator<Item = (&'static str, i64, i64)> {
        let tables: &[HostMacros] = match self {
            Self::LinuxX86 => &[LINUX, X86],
            Self::LinuxArm => &[LINUX, ARM],
            Self::Windows => &[WINDOWS],
        };
        tables.iter().copied().flatten().copied()
    }
}

/// gcc has hundreds of macros such as `__INT_MAX__` and `__FLT_DIG__`.
fn describes_gccs_types(name: &str) -> bool {
    let starts_with = |starts: &[&str]| starts.iter().any(|it| name.starts_with(it));
    let is_limit = ["_MAX__", "_MIN__", "_TYPE__", "_WIDTH__"].iter().any(|it| name.ends_with(it));
    starts_with(&["__FLT", "__DBL_", "__LDBL_", "__SIZEOF_", "__GCC_"])
        || (is_limit
            && starts_with(&["__INT", "__UINT", "__LONG_", "__SIZE_", "__PTRDIFF_", "__WCHAR_"]))
}

/// A cheap test that spares most names the look-up.
pub fn may_be_predefined(name: &str) -> bool {
    let Some(rest) = name.strip_prefix('_') else {
        return name.starts_with("CUDA")
            || FROM_UNREAD_HEADERS.contains(&name)
            || CCCL_VERSION_MACROS.contains(&name);
    };
    let rest = rest.trim_start_matches('_');
    rest.starts_with(|first: char| first.is_ascii_uppercase())
        || ["cp", "has_cpp", "linux", "gnu_linux", "unix", "clang", "x86", "amd", "aarch"]
            .iter()
            .any(|start| rest.starts_with(start))
}

impl Predefined {
    fn exactly(value: impl Into<i64>) -> Self {
        let value = value.into();
        Self::Number(value..=value)
    }

    fn any_of(values: impl IntoIterator<Item = i64>) -> Self {
        let values: Vec<i64> = values.into_iter().collect();
        values
            .iter()
            .min()
            .zip(values.iter().max())
            .map_or(Self::Unknown, |(&min, &max)| Self::Number(min..=max))
    }

    fn flag(is_set: Option<bool>) -> Self {
        match is_set {
            Some(true) => Self::exactly(1),
            Some(false) => Self::Undefined,
            None => Self::Unknown,
        }
    }
}

impl Pass<'_> {
    /// `None` for a name that no tool is known to define or to leave undefined.
    pub fn predefined(&self, name: &str) -> Option<Predefined> {
        if !may_be_predefined(name) {
            return None;
        }
        let has = |option| self.target.flags().is_some_and(|flags| flags.has(option));
        if (name == "__GXX_RTTI" && has("-Xcompiler=-fno-rtti"))
            || (name == "__EXCEPTIONS" && has("-Xcompiler=-fno-exceptions"))
        {
            return Some(Predefined::Undefined);
        }
        // gcc gives it the date of OpenMP 4.0 or later.
        if name == "_OPENMP" && has("-Xcompiler=-fopenmp") {
            return Some(Predefined::Number(201_307..=999_999));
        }
        if let Some((_, least, greatest)) =
            self.target.host.macros().find(|(known, ..)| *known == name)
        {
            return Some(Predefined::Number(least..=greatest));
        }
        let flags = self.target.flags();
        let of_release = |value: fn(Release) -> i64| {
            Predefined::any_of(self.target.possible_releases().into_iter().map(value))
        };
        Some(match name {
            "__NVCC__" if self.target.is_built_by_clang() => Predefined::Undefined,
            "__clang__" | "__CUDA__" if self.target.is_built_by_clang() => Predefined::exactly(1),
            "__CUDACC__" | "__NVCC__" | "__STDC__" => Predefined::exactly(1),
            "__CUDACC_VER_MAJOR__" => of_release(|release| release.major.into()),
            "__CUDACC_VER_MINOR__" => of_release(|release| release.minor.into()),
            "__CUDACC_VER_BUILD__" => {
                let build = self.target.release().and_then(|release| release.build);
                build.map_or(Predefined::Number(0..=9999), Predefined::exactly)
            }
            "CUDART_VERSION" | "CUDA_VERSION" => of_release(|release| {
                i64::from(release.major) * 1000 + i64::from(release.minor) * 10
            }),
            "__CUDACC_DEBUG__" => Predefined::flag(flags.and_then(Flags::known_device_debug)),
            "__CUDACC_RDC__" => Predefined::flag(flags.and_then(Flags::known_rdc)),
            "__CUDACC_RELAXED_CONSTEXPR__" => Predefined::flag(
                flags.and_then(|flags| flags.certainly_has("-expt-relaxed-constexpr")),
            ),
            "__CUDACC_EXTENDED_LAMBDA__" => {
                Predefined::flag(flags.and_then(|flags| flags.certainly_has("-extended-lambda")))
            }
            "__CUDACC_EWP__" if has("-ewp") => Predefined::exactly(1),
            "__CUDACC_TILE__" if has("-enable-tile") || has("-simt-only") => Predefined::exactly(1),
            "CUDA_API_PER_THREAD_DEFAULT_STREAM" if has("-default-stream=per-thread") => {
                Predefined::exactly(1)
            }
            "__cplusplus" => self.standard(),
            _ if HEADER_GUARDS.contains(&name) => Predefined::exactly(1),
            _ if name.starts_with("__CUDA_ARCH") => return self.arch_macro(name),
            _ if let Some(attribute) = name.strip_prefix("__has_cpp_attribute") => {
                self.has_attribute(attribute.trim_matches(['(', ')']))
            }
            _ if name.starts_with("__cpp_") => self.feature(name),
            _ if CCCL_VERSION_MACROS.contains(&name) => self.cccl_version(name),
            _ if FROM_UNREAD_HEADERS.contains(&name) => Predefined::Unknown,
            _ if describes_gccs_types(name) && self.target.host != Host::Windows => {
                Predefined::Unknown
            }
            _ if FOREIGN_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) => {
                Predefined::Undefined
            }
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

    /// Only a least value, since a build may fetch a newer copy.
    fn cccl_version(&self, name: &str) -> Predefined {
        let is_reached = |first| self.target.release().is_some_and(|release| release >= first);
        let Some(&(_, version)) = CCCL_VERSIONS.iter().find(|row| is_reached(row.0)) else {
            return Predefined::Unknown;
        };
        let least = if name.contains("MAJOR") { version / 100_000 } else { version };
        Predefined::Number(least..=9_999_999)
    }

    fn feature(&self, name: &str) -> Predefined {
        // The host compilers of older releases may predate these macros.
        let is_recent = self.target.release().is_some_and(|release| release.major >= 11);
        let (true, Predefined::Number(standard)) = (is_recent, self.standard()) else {
            return Predefined::Unknown;
        };
        let row = FEATURES.iter().find(|row| row.0 == name && row.1 <= *standard.start());
        // Below its standard, a compiler may still offer a feature.
        row.map_or(Predefined::Unknown, |row| Predefined::Number(row.2..=999_999))
    }

    /// An empty name asks for the test itself. MSVC ignores `[[no_unique_address]]`.
    fn has_attribute(&self, name: &str) -> Predefined {
        let since = match name {
            "" | "noreturn" | "deprecated" | "nodiscard" | "maybe_unused" | "fallthrough" => {
                201_703
            }
            "no_unique_address" if self.target.host != Host::Windows => 202_002,
            "likely" | "unlikely" => 202_002,
            _ => return Predefined::Unknown,
        };
        match self.standard() {
            Predefined::Number(standard) if *standard.start() >= since => {
                Predefined::Number(200_809..=999_999)
            }
            _ => Predefined::Unknown,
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
        let has_families =
            self.target.release().is_none_or(|release| release >= Release::new(12, 9));
        let number_if =
            |holds| if holds { Predefined::exactly(number(arch)) } else { Predefined::Undefined };
        Some(match name {
            "__CUDA_ARCH__" => number_if(true),
            "__CUDA_ARCH_SPECIFIC__" => number_if(has_families && arch.suffix == Some('a')),
            "__CUDA_ARCH_FAMILY_SPECIFIC__" => number_if(has_families && arch.suffix.is_some()),
            _ => {
                let feature = name.strip_prefix("__CUDA_ARCH_FEAT_SM")?.strip_suffix("_ALL")?;
                Predefined::flag(Some(
                    arch.suffix == Some('a') && feature.parse() == Ok(arch.number),
                ))
            }
        })
    }
}
