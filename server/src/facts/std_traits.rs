//! The templates of the standard library that compute with types.

use super::constness::{Cv, Sign};
use super::equality::{all_hold, same};
use super::expressions::common_type;
use super::iterators::is_iterator_class;
use super::library_types::named;
use super::types::unqualified;
use super::{Arg, At, Program, Type};

const INTEGRAL_CONSTANT: &str = "integral_constant";

/// Longer sequences are unknown.
const MAX_SEQUENCE: i128 = 1024;

pub fn trait_of_concept(concept: &str) -> Option<&'static str> {
    match concept {
        "integral" => Some("is_integral"),
        "floating_point" => Some("is_floating_point"),
        "same_as" => Some("is_same"),
        _ => None,
    }
}

impl<'a> Program<'a> {
    /// The type that a library's template gives for some arguments.
    pub(super) fn library_template(&self, name: &'a str, arguments: &'a [Arg<'a>]) -> Type<'a> {
        if arguments.contains(&Arg::Type(Type::Invalid)) {
            return Type::Invalid;
        }
        let of_type = |name| Arg::Type(self.library_type(name).unwrap_or_default());
        let truth = |value: Option<bool>| {
            let value = value.map_or(Arg::Unknown, |value| Arg::Value(value.into()));
            Type::Foreign(INTEGRAL_CONSTANT, self.keep([of_type("bool"), value]))
        };
        let sequence = |element: Arg<'a>, values: &mut dyn Iterator<Item = Arg<'a>>| {
            Type::Foreign("integer_sequence", self.keep(std::iter::once(element).chain(values)))
        };
        match (name, arguments) {
            // The mask wraps this round a type where the grammar takes only a name.
            ("__type", [only]) => only.as_type(),
            ("true_type" | "false_type", []) => truth(Some(name == "true_type")),
            ("bool_constant", &[value]) => {
                Type::Foreign(INTEGRAL_CONSTANT, self.keep([of_type("bool"), value]))
            }
            ("index_sequence", _) => sequence(of_type("size_t"), &mut arguments.iter().copied()),
            ("index_sequence_for", _) => {
                sequence(of_type("size_t"), &mut (0..arguments.len() as i128).map(Arg::Value))
            }
            (
                "make_index_sequence" | "make_integer_sequence",
                &[.., Arg::Value(length @ 0..=MAX_SEQUENCE)],
            ) => {
                let element = if arguments.len() == 2 { arguments[0] } else { of_type("size_t") };
                sequence(element, &mut (0..length).map(Arg::Value))
            }
            ("make_index_sequence" | "make_integer_sequence", _) => Type::Unknown,
            ("void_t", _) if Arg::Pack(arguments).is_known() => Type::Void,
            ("tuple_size", [of]) if let Type::Foreign("tuple" | "pair", parts) = of.as_type() => {
                Type::Foreign(
                    INTEGRAL_CONSTANT,
                    self.keep([of_type("size_t"), Arg::Value(parts.len() as i128)]),
                )
            }
            ("tuple_size", [of]) if let Type::Foreign("array", &[_, length]) = of.as_type() => {
                Type::Foreign(INTEGRAL_CONSTANT, self.keep([of_type("size_t"), length]))
            }
            ("alignment_of", [of]) => {
                let align = self.layout(of.as_type()).map(|it| Arg::Value(it.align.into()));
                Type::Foreign(
                    INTEGRAL_CONSTANT,
                    self.keep([of_type("size_t"), align.unwrap_or_default()]),
                )
            }
            (_, [_, ..])
                if name.starts_with("is_")
                    || matches!(name, "conjunction" | "disjunction" | "negation") =>
            {
                truth(self.trait_holds(name, arguments))
            }
            (_, [_, ..]) if let Some(stem) = name.strip_suffix("_t") => {
                self.transformed(stem, arguments)
            }
            _ => self.library_type(name).unwrap_or(Type::Foreign(name, arguments)),
        }
    }

    /// A member type of a library's class, such as `enable_if<...>::type`.
    pub(super) fn library_member_type(&self, owner: Type<'a>, name: &str) -> Type<'a> {
        match (owner, name) {
            (Type::Foreign(INTEGRAL_CONSTANT, _), "type") => owner,
            (Type::Foreign(template, arguments), "type") => self.transformed(template, arguments),
            (Type::Foreign(class, [first, ..]), "value_type")
                if matches!(
                    unqualified(class),
                    INTEGRAL_CONSTANT | "complex" | "device_vector" | "vector_base"
                ) =>
            {
                first.as_type()
            }
            (Type::Foreign("iterator_traits", [of]), _)
                if let Type::Record(record, env) = of.as_type() =>
            {
                let own = self.members(record, env, name);
                own.first().map_or(Type::Unknown, |&alias| self.declared_type(alias))
            }
            (Type::Foreign("iterator_traits", [of]), "iterator_category")
                if matches!(of.as_type(), Type::Pointer(_)) =>
            {
                Type::Foreign("random_access_iterator_tag", &[])
            }
            (Type::Foreign("iterator_traits", [of]), "value_type") => {
                self.value_type_of(of.as_type())
            }
            (Type::Foreign(class, _), "value_type") if is_iterator_class(class) => {
                self.value_type_of(owner)
            }
            (Type::Foreign("device_vector", [element, ..]), "iterator" | "const_iterator") => {
                self.device_iterator(element.as_type())
            }
            (Type::Foreign(template, arguments), "TempStorage") => {
                self.cub_storage(template, arguments)
            }
            _ => self.container_member_type(owner, name).unwrap_or_default(),
        }
    }

    fn transformed(&self, name: &str, arguments: &[Arg<'a>]) -> Type<'a> {
        match (name, arguments) {
            ("iter_value" | "iterator_value", [_]) => self.library_member_type(
                Type::Foreign("iterator_traits", self.keep(arguments.iter().copied())),
                "value_type",
            ),
            ("conditional", &[Arg::Value(condition), yes, no]) => {
                if condition != 0 { yes } else { no }.as_type()
            }
            ("invoke_result", [functor, operands @ ..]) => {
                let operands =
                    Vec::from_iter(operands.iter().map(|it| it.as_type().without_reference()));
                self.functor_result(functor.as_type().without_reference(), &operands)
            }
            // Integers would be promoted first.
            ("common_type", [a, b])
                if let Some(common @ Type::Scalar(number)) =
                    common_type(a.as_type(), b.as_type())
                    && (a == b || !number.is_integer()) =>
            {
                common
            }
            ("aligned_storage", _) => {
                Type::Foreign("aligned_storage", self.keep(arguments.iter().copied()))
            }
            ("enable_if", [Arg::Value(0), ..]) => Type::Invalid,
            ("enable_if", [Arg::Value(_)]) => Type::Void,
            ("enable_if", &[Arg::Value(_), ty]) => ty.as_type(),
            ("tuple_element" | "variant_alternative", &[Arg::Value(index), of])
                if let Type::Foreign("tuple" | "pair" | "variant", parts) = of.as_type() =>
            {
                parts.get(index as usize).map_or(Type::Unknown, |part| part.as_type())
            }
            // A trait hides its argument from deduction.
            (_, [only])
                if let ty = only.as_type()
                    && !ty.has_hole() =>
            {
                match (name, ty) {
                    (
                        "remove_cv" | "remove_const" | "add_const" | "remove_volatile"
                        | "type_identity",
                        _,
                    ) => ty,
                    ("remove_reference" | "remove_cvref", _) => ty.without_reference(),
                    ("decay", _) => ty.decayed(),
                    ("add_lvalue_reference" | "add_rvalue_reference", Type::Void) => ty,
                    ("add_lvalue_reference" | "add_rvalue_reference", _) => self.reference_to(ty),
                    ("add_pointer", _) => self.pointer_to(ty),
                    ("remove_pointer", Type::Pointer(inner))
                    | ("remove_extent", Type::Array(inner, _)) => *inner,
                    ("remove_pointer" | "remove_extent", Type::Scalar(_) | Type::Record(..)) => ty,
                    ("underlying_type", Type::Enum(node))
                        if let Some(base) = node.field("base") =>
                    {
                        self.type_named(At::new(base))
                    }
                    ("underlying_type", Type::Enum(node)) if node.child("class").is_some() => {
                        self.library_type("int").unwrap_or_default()
                    }
                    ("make_signed", Type::Scalar(scalar)) if scalar.is_integer() => {
                        let name = scalar.name.trim_start_matches("unsigned");
                        self.library_type(&format!("signed {name}")).unwrap_or_default()
                    }
                    ("remove_all_extents", _) => ty.element(),
                    ("make_unsigned", Type::Scalar(scalar)) => {
                        self.library_type(&format!("unsigned {}", scalar.name)).unwrap_or_default()
                    }
                    _ => Type::Unknown,
                }
            }
            _ => Type::Unknown,
        }
    }

    fn trait_holds(&self, name: &str, arguments: &[Arg<'a>]) -> Option<bool> {
        let truth = |argument: &Arg<'a>| Some(self.integral_constant(argument.as_type())? != 0);
        match (name, arguments) {
            ("conjunction", _) => all_hold(arguments.iter().map(truth)),
            ("disjunction", _) => Some(!all_hold(arguments.iter().map(|one| Some(!truth(one)?)))?),
            ("negation", [only]) => Some(!truth(only)?),
            ("is_same", &[a, b]) => same(a, b),
            ("is_constructible", [to, from])
                if !to.cv().may_be_reference
                    && [to.as_type(), from.as_type().without_reference()]
                        .iter()
                        .all(|&it| is_of_kind("is_arithmetic", it) == Some(true)) =>
            {
                Some(true)
            }
            ("is_convertible", [from, to])
                if [from, to].iter().all(|it| {
                    is_of_kind("is_arithmetic", it.as_type()) == Some(true)
                        && !it.cv().may_be_reference
                }) =>
            {
                Some(true)
            }
            ("is_convertible", [from, to]) => self.is_convertible(from.as_type(), to.as_type()),
            ("is_base_of", [base, derived]) => self.is_base_of(base.as_type(), derived.as_type()),
            ("is_invocable", [functor, operands @ ..]) => {
                self.is_invocable(functor.as_type().without_reference(), operands)
            }
            ("is_lvalue_reference", [only]) => only.is_reference_to(Sign::Lvalue),
            ("is_rvalue_reference", [only]) => only.is_reference_to(Sign::Rvalue),
            ("is_reference", [only]) if !only.cv().may_be_reference => {
                only.is_known().then_some(matches!(only.as_type(), Type::Reference(_)))
            }
            (_, [only])
                if let class @ Type::Record(..) = only.as_type()
                    && only.cv() == Cv::NONE
                    && let Some(holds) = self.class_trait(name, class) =>
            {
                Some(holds)
            }
            // A reference is of none of these kinds.
            (_, [only]) if only.cv().may_be_reference => {
                is_of_kind(name, only.as_type()).filter(|&is| !is)
            }
            ("is_const", [only])
                if !matches!(only.as_type(), Type::Reference(_) | Type::Hole(_)) =>
            {
                only.cv().includes(Cv::CONST)
            }
            (_, [only]) => is_of_kind(name, only.as_type()),
            _ => None,
        }
    }

    /// The `value` of a `std::integral_constant`, or of a class that derives from one.
    pub(super) fn integral_constant(&self, of: Type<'a>) -> Option<i128> {
        self.with_bases(of).iter().find_map(|base| match *base {
            Type::Foreign(INTEGRAL_CONSTANT, &[_, Arg::Value(value)]) => Some(value),
            _ => None,
        })
    }

    pub(super) fn is_integral_constant(&self, of: Type<'a>) -> bool {
        self.with_bases(of).iter().any(|base| matches!(base, Type::Foreign(INTEGRAL_CONSTANT, _)))
    }
}

/// The traits that sort one type into a kind.
fn is_of_kind(name: &str, ty: Type) -> Option<bool> {
    if matches!(
        ty,
        Type::Unknown | Type::Invalid | Type::Hole(_) | Type::Pattern(..) | Type::Foreign(_, [])
    ) {
        return None;
    }
    let number = match ty {
        Type::Scalar(scalar) if scalar.rank.is_some() => Some(scalar),
        _ => None,
    };
    let is_plain = matches!(ty, Type::Pointer(_) | Type::Enum(_))
        || matches!(ty, Type::Scalar(scalar) if scalar.lanes > 0);
    let is_unsigned =
        number.is_some_and(|scalar| scalar.is_unsigned()) || Some(ty) == named("bool");
    Some(match name {
        "is_integral" => number.is_some_and(|scalar| scalar.is_integer()),
        "is_floating_point" => {
            number.is_some_and(|scalar| matches!(scalar.name, "float" | "double" | "long double"))
        }
        "is_arithmetic" => number.is_some(),
        "is_fundamental" | "is_scalar" if matches!(ty, Type::Record(..)) => false,
        "is_unsigned" => is_unsigned,
        "is_signed" => number.is_some() && !is_unsigned,
        "is_void" => ty == Type::Void,
        "is_pointer" => matches!(ty, Type::Pointer(_)),
        "is_array" => matches!(ty, Type::Array(..)),
        "is_enum" => matches!(ty, Type::Enum(_)),
        "is_class" => {
            number.is_none()
                && matches!(
                    ty,
                    Type::Record(..) | Type::Lambda(..) | Type::Scalar(_) | Type::Foreign(..)
                )
        }
        "is_scalar" | "is_fundamental" if number.is_some() => true,
        "is_empty" if is_plain => false,
        "is_trivial"
        | "is_pod"
        | "is_standard_layout"
        | "is_default_constructible"
        | "is_trivially_copyable"
        | "is_trivially_destructible"
        | "is_trivially_constructible"
            if is_plain =>
        {
            true
        }
        _ => return None,
    })
}
