//! The functions and variables that every CUDA file has without declaring them.

use super::Type;
use super::library_types::named;
use crate::syntax::WordList;

static MATH: WordList = WordList::new(
    "abs acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh cospi erf erfc \
     erfinv exp exp10 exp2 expm1 fabs fdim fdivide floor fma fmax fmin fmod frexp hypot ilogb \
     isfinite isinf isnan labs ldexp lgamma llabs llrint llround log log10 log1p log2 logb lrint \
     lround max min modf nearbyint nextafter normcdf pow rcbrt remainder rint round rsqrt \
     saturate scalbn signbit sin sincos sinh sinpi sqrt tan tanh tgamma trunc umax umin llmax \
     llmin ullmax ullmin",
);

static RUNTIME: WordList =
    WordList::new("printf vprintf malloc free memcpy memset assert clock clock64 swap");

/// How the runtime's functions that return a `cudaError_t` go on after `cuda`.
static RETURN_STATUS: WordList = WordList::new(
    "Malloc Free Memcpy Memset DeviceSynchronize StreamSynchronize StreamCreate StreamDestroy \
     EventRecord EventCreate EventDestroy GetLastError PeekAtLastError GetDevice SetDevice Occupancy",
);

/// Whether a name is a function of the math library, in any precision.
pub fn is_math_function(name: &str) -> bool {
    MATH.contains(name) || name.strip_suffix('f').is_some_and(|stem| MATH.contains(stem))
}

/// Its result has the common type of its first two arguments.
pub fn takes_two_floats(name: &str) -> bool {
    matches!(name, "pow" | "fmax" | "fmin" | "fmod" | "fma" | "atan2" | "hypot" | "copysign")
}

/// Those that projects often define a template for.
pub fn is_overloaded_for_floats(name: &str) -> bool {
    matches!(
        name,
        "min" | "max" | "pow" | "abs" | "sqrt" | "exp" | "log" | "sin" | "cos" | "floor" | "ceil"
    )
}

/// Whether the toolkit may have overloads of this name that we do not see.
pub fn is_toolkit_function(name: &str) -> bool {
    ["__", "atomic", "make_", "cuda", "tex", "surf", "operator"]
        .iter()
        .any(|prefix| name.starts_with(prefix))
        || is_math_function(name)
        || RUNTIME.contains(name)
}

/// Like `is_toolkit_function`, for a call with so many written arguments. `make_float3` takes three.
pub fn may_be_toolkit_call(name: &str, arguments: Option<usize>) -> bool {
    let Some(made) = name.strip_prefix("make_") else { return is_toolkit_function(name) };
    match named(made) {
        Some(Type::Scalar(vector)) if vector.lanes > 0 && vector.rank.is_none() => {
            arguments.is_none_or(|count| count == usize::from(vector.lanes))
        }
        known => {
            known.is_some()
                || made.starts_with("cu")
                || made.starts_with("bfloat")
                || made.ends_with("_iterator")
                || matches!(made, "pair" | "tuple" | "unique" | "shared")
        }
    }
}

pub fn is_thread_variable(name: &str) -> bool {
    matches!(name, "threadIdx" | "blockIdx" | "blockDim" | "gridDim" | "warpSize")
}

/// The value of a constant that a library defines.
pub fn constant(name: &str) -> Option<i128> {
    let known = integer_macro(name).map(|(value, _)| value);
    known.or_else(|| super::cub_storage::cub_algorithm(name))
}

/// The value and the type of a macro of the C library, CUB or PyTorch that is the same on every host.
fn integer_macro(name: &str) -> Option<(i128, &'static str)> {
    Some(match name {
        "SCHAR_MIN" | "INT8_MIN" => (i8::MIN.into(), "int"),
        "SCHAR_MAX" | "INT8_MAX" => (i8::MAX.into(), "int"),
        "UCHAR_MAX" | "UINT8_MAX" => (u8::MAX.into(), "int"),
        "SHRT_MIN" | "INT16_MIN" => (i16::MIN.into(), "int"),
        "SHRT_MAX" | "INT16_MAX" => (i16::MAX.into(), "int"),
        "USHRT_MAX" | "UINT16_MAX" => (u16::MAX.into(), "int"),
        "INT_MIN" | "INT32_MIN" => (i32::MIN.into(), "int"),
        "INT_MAX" | "INT32_MAX" => (i32::MAX.into(), "int"),
        "UINT_MAX" | "UINT32_MAX" => (u32::MAX.into(), "unsigned"),
        "CHAR_BIT" => (8, "int"),
        "CUB_PTX_WARP_THREADS" | "C10_WARP_SIZE" => (32, "int"),
        _ => return None,
    })
}

/// The strings that say where code stands.
pub fn is_name_of_place(name: &str) -> bool {
    matches!(name, "__FILE__" | "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__")
}

/// What a compiler's function on the bits of a number gives.
pub fn count_of_bits(function: &str, value: i128) -> Option<i128> {
    let name = function.strip_prefix("__builtin_")?;
    let (name, width) = name.strip_suffix("ll").map_or((name, 32), |stem| (stem, 64));
    let bits = value as u64 & (u64::MAX >> (64 - width));
    let count = match name {
        "popcount" => bits.count_ones(),
        "clz" if bits != 0 => bits.leading_zeros() - (64 - width),
        "ctz" if bits != 0 => bits.trailing_zeros(),
        _ => return None,
    };
    Some(count.into())
}

/// The type of a constant that the C library defines.
pub fn type_of_constant(name: &str) -> Option<&'static str> {
    match name {
        "FLT_MAX" | "FLT_MIN" | "FLT_EPSILON" | "INFINITY" | "NAN" | "CUDART_INF_F" => {
            Some("float")
        }
        "DBL_MAX" | "DBL_MIN" | "DBL_EPSILON" | "M_PI" | "M_E" | "M_SQRT2" => Some("double"),
        "__LINE__" => Some("int"),
        "cudaSuccess" => Some("cudaError_t"),
        _ => integer_macro(name).map(|(_, ty)| ty),
    }
}

/// The type that a function of the toolkit returns, where its name says so.
pub fn result_of(name: &str) -> Option<&'static str> {
    match name.strip_suffix('f').filter(|_| name != "isinf").unwrap_or(name) {
        "isnan" | "isinf" | "isfinite" | "signbit" => return Some("bool"),
        "ilogb" => return Some("int"),
        "lrint" | "lround" => return Some("long"),
        "llrint" | "llround" => return Some("long long"),
        _ => {}
    }
    if name.strip_prefix("cuda").is_some_and(|rest| RETURN_STATUS.has_prefix_of(rest)) {
        return Some("cudaError_t");
    }
    let name = name.strip_prefix("__")?;
    let name = ["_rn", "_rz", "_ru", "_rd"]
        .iter()
        .find_map(|mode| name.strip_suffix(mode))
        .unwrap_or(name);
    const ENDINGS: [(&str, &str); 11] = [
        ("2float", "float"),
        ("2float2", "float2"),
        ("_as_float", "float"),
        ("2half", "__half"),
        ("2half2", "__half2"),
        ("2bfloat16", "__nv_bfloat16"),
        ("2bfloat162", "__nv_bfloat162"),
        ("2int", "int"),
        ("_as_int", "int"),
        ("2uint", "unsigned"),
        ("_as_uint", "unsigned"),
    ];
    match name {
        "popc" | "popcll" | "clz" | "ffs" | "dp4a" | "any_sync" | "all_sync" => Some("int"),
        "ballot_sync" | "activemask" | "umulhi" | "byte_perm" | "brev" => Some("unsigned"),
        "expf" | "logf" | "powf" | "sinf" | "cosf" | "fdividef" | "fmaf" | "fmul" | "fadd"
        | "frcp" => Some("float"),
        _ => ENDINGS.iter().find(|(ending, _)| name.ends_with(ending)).map(|&(_, ty)| ty),
    }
}

/// The name that PyTorch's `AT_DISPATCH_...` macros give to the type of the elements.
pub const DISPATCHED: &str = "scalar_t";

/// The types that such a macro certainly dispatches to.
pub fn dispatched_types(name: &str) -> Option<&'static [&'static str]> {
    match name.strip_prefix("AT_DISPATCH_")?.split('_').next()? {
        "FLOATING" => Some(&["float", "double"]),
        "INTEGRAL" => Some(&["uint8_t", "int", "int64_t"]),
        "ALL" => Some(&["uint8_t", "int", "int64_t", "float", "double"]),
        _ => None,
    }
}
