//! Integer arithmetic in the types that C++ does it in.

use super::library_types::{Scalar, named};
use super::{At, Program, Type, Value};
use crate::syntax::{arithmetic, integer_value};

const MAX_INT: i128 = i32::MAX as i128;

impl<'a> Program<'a> {
    /// `left operator right`, for operands with the values `a` and `b`.
    pub(super) fn arithmetic(
        &self,
        operator: &str,
        (left, a): (At<'a>, i128),
        (right, b): (At<'a>, i128),
    ) -> Option<i128> {
        let exact = arithmetic(operator, a, b);
        if is_same_in_all_types(operator, a, b, exact) {
            return exact;
        }
        let left = self.promoted_type(left)?;
        if matches!(operator, "<<" | ">>") {
            return left.convert(arithmetic(operator, left.convert(a)?, b)?);
        }
        let rank = |scalar: &Scalar| (scalar.size, scalar.is_unsigned());
        let common = std::cmp::max_by_key(left, self.promoted_type(right)?, rank);
        common.convert(arithmetic(operator, common.convert(a)?, common.convert(b)?)?)
    }

    /// The value of an operation on a run-time integer that the optimiser folds all the same, as
    /// `n % Width` where a template makes `Width` 1.
    pub(super) fn folded(&self, operator: &str, runtime: At<'a>, other: At<'a>) -> Value<'a> {
        let is_first = runtime.node.range().start < other.node.range().start;
        // The other operand's value that decides it, the result, and whether it must be unsigned.
        let (deciding, result, needs_unsigned) = match (operator, is_first) {
            ("*" | "&", _) => (0, 0, false),
            ("%", true) => (1, 0, false),
            (">=", true) | ("<=", false) => (0, 1, true),
            ("<", true) | (">", false) => (0, 0, true),
            _ => return Value::Runtime,
        };
        let fits = |ty: Scalar| !needs_unsigned || ty.is_unsigned();
        if self.value(other) == Value::Known(deciding)
            && self.promoted_type(other).is_some()
            && self.promoted_type(runtime).is_some_and(fits)
        {
            Value::Known(result)
        } else {
            Value::Runtime
        }
    }

    /// The result of `-` or `~`, which wraps round if the operand is unsigned.
    pub(super) fn wrapped(&self, operand: At<'a>, exact: i128) -> Option<i128> {
        if exact == 0 { Some(0) } else { self.promoted_type(operand)?.convert(exact) }
    }

    fn promoted_type(&self, operand: At<'a>) -> Option<Scalar> {
        let int = named("int")?;
        let ty = match self.type_of(operand) {
            Type::Enum(node) if let Some(base) = node.field("base") => {
                self.type_named(operand.with(base))
            }
            // With an enumerator above the range of `int`, all have a larger type.
            Type::Enum(node) => {
                let mut literals = node.descendants().filter(|node| node.is("number_literal"));
                let fits = literals.all(|literal| {
                    integer_value(literal.text()).is_none_or(|value| value <= MAX_INT)
                });
                let own = self.value(operand);
                (fits && matches!(own, Value::Known(..=MAX_INT))).then_some(int)?
            }
            Type::Foreign("integral_constant", [ty, _]) => ty.as_type(),
            other => other,
        };
        match (ty, int) {
            (Type::Scalar(own), Type::Scalar(int)) if own.is_integer() => {
                Some(if own.size < int.size { int } else { own })
            }
            _ => None,
        }
    }
}

/// This spares working out the types of nearly all operands.
fn is_same_in_all_types(operator: &str, a: i128, b: i128, result: Option<i128>) -> bool {
    match operator {
        "+" | "-" | "*" | "<<" | "&" | "|" | "^" => matches!(result, Some(0..=MAX_INT)),
        "==" | "!=" if [a, b].iter().all(|&value| i32::try_from(value).is_ok()) => true,
        _ => a >= 0 && b >= 0,
    }
}
