//! Floating-point constants that are compared or truncated, as in `beta != 0.f` and `int(n / 0.75f)`.
//! Values are otherwise integers.

use super::{Arg, At, Program, Type, Value};
use crate::syntax::{Decl, DeclKind, Node, arithmetic, integer_value};

const MAX_EXACT: i128 = 1 << f32::MANTISSA_DIGITS;

impl<'a> Program<'a> {
    pub(super) fn compare_floats(&self, comparison: At<'a>) -> Option<bool> {
        let operator = comparison.node.operator();
        if !is_comparison(operator) {
            return None;
        }
        let left = self.float_value(comparison.field("left")?)?;
        let order = left.partial_cmp(&self.float_value(comparison.field("right")?)?)?;
        // An ordering is -1, 0 or 1.
        Some(arithmetic(operator, order as i128, 0)? != 0)
    }

    /// Like `Value::converted_to`, for the value of an expression that may be a floating-point constant.
    pub(super) fn converted_value(&self, at: At<'a>, value: Value<'a>, ty: Type<'a>) -> Value<'a> {
        let truncated = || {
            let is_cast = at.node.is("argument_list") && at.node.children().count() == 1;
            let at = if is_cast { at.with(at.node.first_child()?) } else { at };
            rounding_to(self.type_of(at))?;
            let Type::Scalar(target) = ty.without_reference() else { return None };
            let (least, most) = target.range().filter(|_| target.name != "bool")?;
            Some(self.float_value(at)? as i128).filter(|whole| (least..=most).contains(whole))
        };
        if value == Value::Unknown { Value::of(truncated()) } else { value.converted_to(ty) }
    }

    fn float_operation(&self, operation: At<'a>) -> Option<f64> {
        let operate: fn(f64, f64) -> f64 = match operation.node.operator() {
            "+" => |a, b| a + b,
            "-" => |a, b| a - b,
            "*" => |a, b| a * b,
            "/" => |a, b| a / b,
            _ => return None,
        };
        let operand = |side| {
            let operand = operation.field(side)?;
            match self.value(operand) {
                Value::Known(whole) => (whole.abs() <= MAX_EXACT).then_some(whole as f64),
                Value::Unknown => self.bounded(|| self.float_value(operand)),
                _ => None,
            }
        };
        let exact = operate(operand("left")?, operand("right")?);
        Some(rounding_to(self.type_of(operation))?(exact)).filter(|it| it.is_finite())
    }

    /// For arithmetic on literals, and a constant or an inlined parameter that has been given such.
    fn float_value(&self, at: At<'a>) -> Option<f64> {
        let at = at.with(at.node.unparenthesized());
        if at.node.is("binary_expression") {
            return self.float_operation(at);
        }
        if at.node.is("number_literal") && !at.node.is_doubtful() {
            let text = at.node.text();
            return match (
                integer_value(text.trim_start_matches('-')),
                text.strip_suffix(['f', 'F']),
            ) {
                // A larger integer may be rounded, depending on the other operand.
                (Some(whole @ ..=MAX_EXACT), _) => {
                    Some(if text.starts_with('-') { -whole } else { whole } as f64)
                }
                (Some(_), _) => None,
                (None, Some(single)) => single.parse::<f32>().ok().map(f64::from),
                (None, None) => text.parse().ok(),
            };
        }
        let variable = self.variable(at)?;
        let decl = variable.decl;
        if decl.kind == DeclKind::Parameter {
            // A lambda's parameter may hide one of the function around it.
            let bound =
                variable.env.get(decl.name.text()).filter(|_| decl.scope.is("function_definition"));
            let Some(Arg::InlinedFloat(bits)) = bound else { return None };
            return Some(f64::from_bits(bits));
        }
        let is_constant = decl.node.has_keyword("const") || decl.node.has_keyword("constexpr");
        if !is_constant || (decl.is_member() && !decl.node.has_keyword("static")) {
            return None;
        }
        let initializer = variable.at(decl.initializer()?);
        let value = self.bounded(|| self.float_value(initializer))?;
        rounding_to(self.declared_type(variable)).map(|round| round(value))
    }

    /// The value that an argument gives a float parameter, if its function compares that with a
    /// literal. Others would only multiply the instances.
    pub(super) fn compared_float(
        &self,
        argument: At<'a>,
        parameter: Decl<'a>,
        ty: Type<'a>,
    ) -> Option<f64> {
        let round = rounding_to(ty)?;
        let value = round(self.float_value(argument)?);
        let is_compared = |mention: Node| {
            let comparison = mention.parent().filter(|it| is_comparison(it.operator()));
            comparison.is_some_and(|it| it.child("number_literal").is_some())
        };
        (self.uses(parameter).any(is_compared) && self.writes(parameter).is_empty())
            .then_some(value)
    }
}

fn is_comparison(operator: &str) -> bool {
    matches!(operator, "==" | "!=" | "<" | "<=" | ">" | ">=")
}

/// `None` unless the type is `float` or `double`.
fn rounding_to(ty: Type) -> Option<fn(f64) -> f64> {
    match ty.without_reference() {
        Type::Scalar(number) if number.name == "float" => Some(|value| (value as f32).into()),
        Type::Scalar(number) if number.name == "double" => Some(|value| value),
        _ => None,
    }
}
