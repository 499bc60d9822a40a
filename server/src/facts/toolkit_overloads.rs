//! The argument types for which the toolkit has a function of its own, which wins over a project's
//! template of that name.

use super::constness::Cv;
use super::conversions::Argument;
use super::overloads::Use;
use super::{Entity, Program, Type, builtins, functions};

impl<'a> Program<'a> {
    pub(super) fn is_exact_for_toolkit(
        &self,
        name: &str,
        usage: &Use<'a>,
        rivals: &[Entity],
    ) -> bool {
        let Some(arguments @ [first, ..]) = usage.arguments.as_deref() else { return false };
        let pointee = first.source.map(|it| self.cv_of(it).decayed(first.ty).pointee());
        let is_volatile = pointee.and_then(|it| it.includes(Cv::VOLATILE)) == Some(true);
        if usage.written.is_some() || is_volatile {
            return false;
        }
        match (name, first.ty.decayed()) {
            ("__ldg", Type::Pointer(&Type::Scalar(number))) => {
                // A plain `T*` fits better than the toolkit's pointer to `const`.
                let takes_const = |it: &Entity| {
                    functions::parameters(it.decl.node).all(|it| it.has_keyword("const"))
                };
                number.rank.is_some()
                    && number.size <= 8
                    && number.name != "bool"
                    && rivals.iter().all(takes_const)
            }
            (_, Type::Pointer(&element)) => is_exact_atomic(name, element, arguments),
            _ if name.starts_with("__shfl") => is_exact_shuffle(name, arguments),
            _ => is_exact_math(name, arguments),
        }
    }
}

fn is_exact_atomic<'a>(name: &str, element: Type<'a>, arguments: &[Argument<'a>]) -> bool {
    let offered: &[&str] = match name {
        "atomicAdd" | "atomicExch" => &["int", "unsigned", "unsigned long long", "float"],
        "atomicMin" | "atomicMax" => &["int", "unsigned", "unsigned long long", "long long"],
        "atomicAnd" | "atomicOr" | "atomicXor" | "atomicCAS" => {
            &["int", "unsigned", "unsigned long long"]
        }
        "atomicSub" => &["int", "unsigned"],
        _ => return false,
    };
    offered.contains(&element.name().as_str())
        && arguments.len() == if name == "atomicCAS" { 3 } else { 2 }
        && arguments[1..].iter().all(|value| value.ty == element)
}

fn is_exact_shuffle(name: &str, arguments: &[Argument]) -> bool {
    let lane = match name {
        "__shfl_sync" | "__shfl_xor_sync" => "int",
        "__shfl_up_sync" | "__shfl_down_sync" => "unsigned",
        _ => return false,
    };
    let [mask, value, source, width @ ..] = arguments else { return false };
    let is_offered =
        matches!(value.ty, Type::Scalar(it) if it.rank.is_some() && matches!(it.size, 4 | 8));
    is_offered
        && mask.ty.name() == "unsigned"
        && source.ty.name() == lane
        && width.iter().all(|it| it.ty.name() == "int")
}

fn is_exact_math(name: &str, arguments: &[Argument]) -> bool {
    let [first, others @ ..] = arguments else { return false };
    let Type::Scalar(number) = first.ty else { return false };
    let is_offered = match name {
        "min" | "max" if number.is_integer() => matches!(number.size, 4 | 8),
        _ => builtins::is_overloaded_for_floats(name) && matches!(number.name, "float" | "double"),
    };
    is_offered
        && others.iter().all(|other| other.ty == first.ty)
        && others.len() == usize::from(matches!(name, "min" | "max" | "pow"))
}
