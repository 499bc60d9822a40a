//! The functions and variables that every CUDA file has without declaring them.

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

/// Whether a name is a function of the math library, in any precision.
pub fn is_math_function(name: &str) -> bool {
    MATH.contains(name) || name.strip_suffix('f').is_some_and(|stem| MATH.contains(stem))
}

/// Whether the toolkit may have overloads of this name that we do not see.
pub fn is_toolkit_function(name: &str) -> bool {
    ["__", "atomic", "make_", "cuda", "tex", "surf", "operator"]
        .iter()
        .any(|prefix| name.starts_with(prefix))
        || is_math_function(name)
        || RUNTIME.contains(name)
}

pub fn is_thread_variable(name: &str) -> bool {
    matches!(name, "threadIdx" | "blockIdx" | "blockDim" | "gridDim" | "warpSize")
}
