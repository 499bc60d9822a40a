//! The types of the language, the C library and the toolkit, on a 64-bit host.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::{Program, Type};
use crate::toolchain::Host;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scalar {
    pub name: &'static str,
    pub size: u8,
    pub align: u8,
    /// 4 for `float4`.
    pub lanes: u8,
    /// Its place in the usual arithmetic conversions; `None` for a vector or a class.
    pub rank: Option<u8>,
}

/// In the order of the usual arithmetic conversions: name, size, the stem of its vector types,
/// other names.
const ARITHMETIC: &[(&str, u8, &str, &[&str])] = &[
    ("bool", 1, "", &[]),
    ("char", 1, "char", &[]),
    ("signed char", 1, "", &["int8_t", "int_least8_t"]),
    ("unsigned char", 1, "uchar", &["uint8_t", "uint_least8_t", "byte", "char8_t"]),
    ("short", 2, "short", &["int16_t", "int_least16_t"]),
    ("unsigned short", 2, "ushort", &["uint16_t", "uint_least16_t", "ushort", "char16_t"]),
    ("wchar_t", 4, "", &[]),
    ("int", 4, "int", &["int32_t", "int_least32_t", "cudaError_t"]),
    ("unsigned", 4, "uint", &["uint32_t", "uint_least32_t", "uint", "char32_t"]),
    ("long", 8, "long", &[]),
    ("unsigned long", 8, "ulong", &["ulong"]),
    ("long long", 8, "longlong", &[]),
    ("unsigned long long", 8, "ulonglong", &["cudaTextureObject_t", "cudaSurfaceObject_t"]),
    ("__int128", 16, "", &["__int128_t"]),
    ("unsigned __int128", 16, "", &["__uint128_t"]),
    ("_Float16", 2, "", &[]),
    ("__fp16", 2, "", &[]),
    ("float", 4, "float", &[]),
    ("double", 8, "double", &[]),
    ("long double", 16, "", &[]),
];

/// The toolkit's classes: name, size, alignment, other names.
const TOOLKIT: &[(&str, u8, u8, &[&str])] = &[
    ("__half", 2, 2, &["half"]),
    ("__half2", 4, 4, &["half2"]),
    ("__nv_bfloat16", 2, 2, &["nv_bfloat16"]),
    ("__nv_bfloat162", 4, 4, &["nv_bfloat162"]),
    ("__nv_fp8_e4m3", 1, 1, &[]),
    ("__nv_fp8_e5m2", 1, 1, &[]),
    ("__nv_fp8x2_e4m3", 2, 2, &[]),
    ("__nv_fp8x2_e5m2", 2, 2, &[]),
    ("__nv_fp8x4_e4m3", 4, 4, &[]),
    ("__nv_fp8x4_e5m2", 4, 4, &[]),
    ("dim3", 12, 4, &[]),
    ("cudaStream_t", 8, 8, &[]),
    ("cudaExtent", 24, 8, &[]),
    ("cudaPitchedPtr", 32, 8, &[]),
    ("curandState", 48, 8, &["curandState_t", "curandStateXORWOW", "curandStateXORWOW_t"]),
    ("CUtensorMap", 128, 64, &[]),
];

impl Program<'_> {
    /// Like `named`, with the sizes of the target's host.
    pub(super) fn library_type(&self, name: &str) -> Option<Type<'static>> {
        let found = named(name)?;
        let Type::Scalar(scalar) = found else { return Some(found) };
        if self.ask_view(|view| view.mode.host) != Host::Windows {
            return Some(found);
        }
        if name == "wchar_t" {
            return Some(Type::Scalar(Scalar { size: 2, align: 2, ..scalar }));
        }
        if scalar.name.matches("long").count() != 1 {
            return Some(found);
        }
        // On Windows `long` has 32 bits, so `size_t` and its like are `long long`.
        if name.ends_with("_t") && name != scalar.name {
            return named(&format!("{} long", scalar.name));
        }
        let size = scalar.size / 2;
        Some(Type::Scalar(Scalar {
            size,
            align: if scalar.lanes == 3 { 4 } else { size },
            ..scalar
        }))
    }
}

/// With the sizes of Linux.
pub fn named(name: &str) -> Option<Type<'static>> {
    let name = match name {
        "void" => return Some(Type::Void),
        "size_t" | "uint64_t" | "uintptr_t" | "uintmax_t" | "uint_least64_t" => "unsigned long",
        "ptrdiff_t" | "int64_t" | "intptr_t" | "ssize_t" | "intmax_t" | "int_least64_t" => "long",
        "cuComplex" | "cuFloatComplex" | "cufftComplex" => "float2",
        "cuDoubleComplex" | "cufftDoubleComplex" => "double2",
        _ if name.contains(' ') || name == "signed" => &canonical(name),
        _ => name,
    };
    SCALARS.get(name).copied().map(Type::Scalar)
}

static SCALARS: LazyLock<FxHashMap<&str, Scalar>> = LazyLock::new(|| {
    let arithmetic = (0..).zip(ARITHMETIC).map(|(rank, &(name, size, _, others))| {
        (Scalar { name, size, align: size, lanes: 1, rank: Some(rank) }, others)
    });
    let toolkit = TOOLKIT.iter().map(|&(name, size, align, others)| {
        (Scalar { name, size, align, lanes: 0, rank: None }, others)
    });
    let vectors = VECTORS.split(' ').filter_map(vector).map(|scalar| (scalar, &[][..]));
    let spellings = |(scalar, others): (Scalar, &'static [&str])| {
        others.iter().copied().chain([scalar.name]).map(move |name| (name, scalar))
    };
    arithmetic.chain(toolkit).chain(vectors).flat_map(spellings).collect()
});

/// `long unsigned int` as `unsigned long`.
fn canonical(spelling: &str) -> String {
    let has = |word| spelling.split(' ').any(|part| part == word);
    let base: Vec<&str> = spelling
        .split(' ')
        .filter(|word| !matches!(*word, "signed" | "unsigned" | "int" | "const"))
        .collect();
    match (has("unsigned"), base.join(" ")) {
        (true, base) => format!("unsigned {base}").trim_end().to_owned(),
        (false, base) if base.is_empty() => "int".to_owned(),
        (false, base) if base == "char" && has("signed") => "signed char".to_owned(),
        (false, base) => base,
    }
}

/// The members of a vector such as `int4`.
pub(super) const LANES: [&str; 4] = ["x", "y", "z", "w"];

const VECTORS: &str = "char1 char2 char3 char4 uchar1 uchar2 uchar3 uchar4 short1 short2 short3 \
    short4 ushort1 ushort2 ushort3 ushort4 int1 int2 int3 int4 uint1 uint2 uint3 uint4 long1 \
    long2 long3 long4 ulong1 ulong2 ulong3 ulong4 longlong1 longlong2 longlong3 longlong4 \
    ulonglong1 ulonglong2 ulonglong3 ulonglong4 float1 float2 float3 float4 double1 double2 \
    double3 double4";

fn vector(name: &'static str) -> Option<Scalar> {
    let lanes = name.bytes().last()? - b'0';
    let lane = lane_row(name)?.1;
    Some(Scalar {
        name,
        size: lane * lanes,
        align: if lanes == 3 { lane } else { (lane * lanes).min(16) },
        lanes,
        rank: None,
    })
}

fn lane_row(
    vector: &str,
) -> Option<&'static (&'static str, u8, &'static str, &'static [&'static str])> {
    ARITHMETIC.iter().find(|row| row.2 == &vector[..vector.len() - 1])
}

impl Scalar {
    pub fn is_integer(self) -> bool {
        self.rank.is_some()
            && !matches!(self.name, "_Float16" | "__fp16" | "float" | "double" | "long double")
    }

    /// The toolkit's 16-bit floats and their pairs, which come with their own operators.
    pub fn is_half_precision(self) -> bool {
        self.name.starts_with("__half") || self.name.starts_with("__nv_bfloat16")
    }

    /// `bool` does not count.
    pub fn is_unsigned(self) -> bool {
        self.name.starts_with("unsigned")
    }

    /// The name of the type of `.x`.
    pub fn lane(self) -> Option<&'static str> {
        Some(match self.name {
            "dim3" => "unsigned",
            "__half2" => "__half",
            "__nv_bfloat162" => "__nv_bfloat16",
            vector => lane_row(vector)?.0,
        })
    }

    /// 2 for `float2` and for `__half2`.
    pub fn lane_count(self) -> u8 {
        if matches!(self.name, "__half2" | "__nv_bfloat162") { 2 } else { self.lanes }
    }

    /// The least and the greatest value of an integer type.
    pub fn range(self) -> Option<(i128, i128)> {
        let half = 1_i128
            .checked_shl(8 * u32::from(self.size) - 1)
            .filter(|_| self.is_integer() && self.size <= 8)?;
        Some(if self.is_unsigned() { (0, 2 * half - 1) } else { (-half, half - 1) })
    }

    /// A member of `numeric_limits`.
    pub fn limit(self, member: &str) -> Option<i128> {
        let is_signed = !self.is_unsigned() && self.name != "bool";
        self.rank?;
        match (member, self.name) {
            ("is_integer", _) => Some(self.is_integer().into()),
            ("is_signed", _) => Some(is_signed.into()),
            (_, "bool") => Some(1),
            (_, "float") => Some(f32::MANTISSA_DIGITS.into()),
            (_, "double") => Some(f64::MANTISSA_DIGITS.into()),
            _ => self.is_integer().then(|| 8 * i128::from(self.size) - i128::from(is_signed)),
        }
    }

    /// A value after conversion to this type.
    pub fn convert(self, value: i128) -> Option<i128> {
        let unused = 128 - 8 * u32::from(self.size);
        self.is_integer().then(|| match self.name {
            "bool" => (value != 0).into(),
            _ if self.is_unsigned() => ((value << unused) as u128 >> unused) as i128,
            _ => (value << unused) >> unused,
        })
    }
}
