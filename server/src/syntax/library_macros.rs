//! The macros of libraries whose headers are not read, but which decide what code is compiled.

use std::sync::{Arc, LazyLock};

use super::lexer::Word;
use super::macros::Macro;

/// The mask takes this word out. It is left over where a branch has no parentheses around it.
pub const UNWRAP: &str = "__target_branch";

/// Those of `<nv/target>`, where an `if constexpr` drops the other branch as the real macros do,
/// those of a Kokkos that is built for CUDA, and three whose uses do not parse as they are.
const DEFINITIONS: [(&str, &str); 20] = [
    ("__target_branch(...)", "__VA_ARGS__"),
    ("NV_IF_TARGET(query, yes, ...)", "NV_IF_ELSE_TARGET(query, yes, __VA_ARGS__)"),
    (
        "NV_IF_ELSE_TARGET(query, yes, no)",
        "{ if constexpr (query) { __target_branch yes } else { __target_branch no } }",
    ),
    ("NV_IS_HOST", "(!__defined__CUDA_ARCH__)"),
    ("NV_IS_DEVICE", "__defined__CUDA_ARCH__"),
    ("NV_ANY_TARGET", "true"),
    ("NV_NO_TARGET", "false"),
    ("NV_DISPATCH_TARGET(...)", "{ __target_dispatch_0__(__VA_ARGS__) }"),
    ("KOKKOS_LAMBDA", "[=] __host__ __device__"),
    ("KOKKOS_CLASS_LAMBDA", "[=, *this] __host__ __device__"),
    ("KOKKOS_FUNCTION", "__host__ __device__"),
    ("KOKKOS_INLINE_FUNCTION", "__host__ __device__ inline"),
    ("KOKKOS_DEFAULTED_FUNCTION", "__host__ __device__ inline"),
    ("KOKKOS_FORCEINLINE_FUNCTION", "__host__ __device__ __forceinline__"),
    ("KOKKOS_RESTRICT", "__restrict__"),
    ("KOKKOS_IF_ON_DEVICE(code)", "NV_IF_ELSE_TARGET(NV_IS_DEVICE, code, ())"),
    ("KOKKOS_IF_ON_HOST(code)", "NV_IF_ELSE_TARGET(NV_IS_HOST, code, ())"),
    ("va_arg(list, ...)", "static_cast<__VA_ARGS__>(__builtin_va_arg(list))"),
    ("BOOST_PREVENT_MACRO_SUBSTITUTION", ""),
    ("_CG_ASM_PTR_CONSTRAINT", "\"l\""),
];

/// A macro cannot call itself, so `NV_DISPATCH_TARGET` has one helper for each of its branches.
const MAX_BRANCHES: usize = 16;

static MACROS: LazyLock<Vec<Arc<Macro>>> = LazyLock::new(|| {
    let mut macros: Vec<_> =
        DEFINITIONS.iter().map(|(name, body)| Macro::from_flag(name, body)).collect();
    for index in 0..MAX_BRANCHES {
        let next = index + 1;
        macros.push(Macro::from_flag(
            &format!("__target_dispatch_{index}__(query, branch, ...)"),
            &format!(
                "if constexpr (query) {{ {UNWRAP} branch }} \
                 __VA_OPT__(else __target_dispatch_{next}__(__VA_ARGS__))"
            ),
        ));
    }
    macros.into_iter().flatten().map(Arc::new).collect()
});

pub fn definition(name: &str) -> Option<Arc<Macro>> {
    if asserts_on_statement(name) {
        // A message may follow, after `<<`.
        let body = "if (true) { statement; } else 0";
        return Macro::from_flag(&format!("{name}(statement, ...)"), body).map(Arc::new);
    }
    if !["NV_", "__target_", "KOKKOS_", "va_", "BOOST_", "_CG_"]
        .iter()
        .any(|start| name.starts_with(start))
    {
        return None;
    }
    let body = if let Some(arch) = name.strip_prefix("NV_PROVIDES_SM_") {
        format!("(__value__CUDA_ARCH__ >= {arch}0)")
    } else if let Some(arch) = name.strip_prefix("NV_IS_EXACTLY_SM_") {
        format!("(__value__CUDA_ARCH__ == {arch}0)")
    } else if let Some(chip) = name.strip_prefix("NV_HAS_FEATURE_SM_") {
        format!("__defined__CUDA_ARCH_FEAT_SM{}_ALL", chip.strip_suffix('a')?)
    } else {
        return MACROS.iter().find(|known| known.name == Word::of(name)).cloned();
    };
    Macro::from_flag(name, &body).map(Arc::new)
}

/// The assertions of GoogleTest and Catch2 whose first argument may be any statement.
fn asserts_on_statement(name: &str) -> bool {
    match name.strip_prefix("EXPECT_").or(name.strip_prefix("ASSERT_")) {
        Some(kind) => {
            matches!(kind, "THROW" | "ANY_THROW" | "NO_THROW" | "DEATH" | "NO_FATAL_FAILURE")
        }
        None => matches!(name, "CHECK_THROWS_AS" | "REQUIRE_THROWS_AS"),
    }
}

/// With `NDEBUG`. Without it, `assert` is read as a function.
pub fn disabled_assert() -> Option<Arc<Macro>> {
    static ASSERT: LazyLock<Option<Arc<Macro>>> =
        LazyLock::new(|| Macro::from_flag("assert(...)", "((void)0)").map(Arc::new));
    ASSERT.clone()
}

/// A word of these definitions that asks about a predefined macro, as `#if` would.
pub struct Query<'a> {
    pub name: &'a str,
    /// Or else, whether it is defined.
    pub asks_value: bool,
}

impl<'a> Query<'a> {
    pub fn of(word: &'a str) -> Option<Self> {
        let of_value = word.strip_prefix("__value");
        let name = of_value.or(word.strip_prefix("__defined"))?;
        name.starts_with("__CUDA_ARCH").then_some(Self { name, asks_value: of_value.is_some() })
    }
}
