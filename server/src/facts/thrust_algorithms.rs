//! What each algorithm of Thrust, or its namesake in the standard library, applies to the elements of
//! its range.

use std::borrow::Cow;

use self::Operand::{Element, ElementOf, ElementOrReference, Value};
use super::algorithms::{Applied, operator_of};
use super::iterators::holds_device_iterator;
use super::{At, Entity, Program, Type, functions};

/// What an algorithm passes to a functor or an operator. The numbers count the arguments after the
/// range.
#[derive(Clone, Copy)]
enum Operand {
    Element,
    /// Some releases pass a `device_reference` to it, if the range has those.
    ElementOrReference,
    ElementOf(usize),
    Value(usize),
}

const ONE: &[Operand] = &[Element];
const TWO: &[Operand] = &[Element, Element];

/// Its names, how many arguments follow the range, which of those is the functor, and its operands.
const WITH_FUNCTOR: &[(&str, usize, usize, &[Operand])] = &[
    ("for_each find_if all_of any_of none_of remove_if partition", 1, 0, ONE),
    ("transform copy_if", 2, 1, ONE),
    ("transform", 3, 2, &[Element, ElementOf(0)]),
    ("copy_if", 3, 2, &[ElementOf(0)]),
    ("remove_if", 2, 1, &[ElementOf(0)]),
    ("count_if find_if_not stable_partition", 1, 0, &[ElementOrReference]),
    ("replace_if", 2, 0, &[ElementOrReference]),
    ("transform_reduce", 3, 0, &[ElementOrReference]),
    ("transform_reduce", 3, 2, &[Value(1), Value(1)]),
    ("transform_inclusive_scan", 3, 1, &[ElementOrReference]),
    ("transform_exclusive_scan", 4, 1, &[ElementOrReference]),
    ("sort stable_sort unique min_element max_element minmax_element", 1, 0, TWO),
    ("sort_by_key stable_sort_by_key reduce inclusive_scan", 2, 1, TWO),
    ("exclusive_scan", 3, 2, TWO),
];

/// Its names, how many arguments follow the range, the operator that it applies, and its operands.
const WITH_OPERATOR: &[(&str, usize, &str, &[Operand])] = &[
    ("sort stable_sort min_element max_element minmax_element is_sorted", 0, "<", TWO),
    ("sort_by_key stable_sort_by_key", 1, "<", TWO),
    ("lower_bound upper_bound binary_search", 1, "<", &[Element, Value(0)]),
    ("lower_bound upper_bound binary_search merge", 3, "<", TWO),
    ("set_union set_intersection set_difference", 3, "<", &[Element, ElementOf(0)]),
    ("unique", 0, "==", TWO),
    ("unique_by_key unique_copy", 1, "==", TWO),
    ("find count remove", 1, "==", &[Element, Value(0)]),
    ("equal mismatch", 1, "==", &[Element, ElementOf(0)]),
    ("inclusive_scan_by_key", 2, "==", TWO),
    ("reduce_by_key", 3, "==", TWO),
    ("reduce", 0, "+", TWO),
    ("reduce inclusive_scan exclusive_scan", 1, "+", TWO),
    ("exclusive_scan", 2, "+", TWO),
    ("inclusive_scan_by_key", 2, "+", &[ElementOf(0), ElementOf(0)]),
    ("reduce_by_key", 3, "+", &[ElementOf(0), ElementOf(0)]),
    ("adjacent_difference", 1, "-", TWO),
];

/// A call of an algorithm on a range whose elements we know.
struct Algorithm<'a> {
    name: Cow<'a, str>,
    iterator: Type<'a>,
    element: Type<'a>,
    /// The types of the arguments after the range.
    rest: Vec<Type<'a>>,
}

impl Algorithm<'_> {
    fn is(&self, names: &str, count: usize) -> bool {
        self.rest.len() == count && names.split(' ').any(|name| name == self.name)
    }
}

impl<'a> Program<'a> {
    /// `None` unless a call is of an algorithm, on a range whose elements we know.
    pub(super) fn applied_by_thrust(&self, call: At<'a>) -> Option<Vec<Applied<'a>>> {
        let algorithm = self.algorithm(call)?;
        let mut applied = Vec::new();
        for &(_, _, symbol, operands) in
            WITH_OPERATOR.iter().filter(|row| algorithm.is(row.0, row.1))
        {
            applied.extend(on_equal_types(symbol, &self.operand_types(&algorithm, operands)));
        }
        let given = self.given_functors(&algorithm);
        if let Some(&last @ Type::Foreign(functor, parts)) = algorithm.rest.last()
            && let Some(symbol) = operator_of(functor)
        {
            let operands = given.iter().find(|it| it.0 == last).map(|it| &it.1);
            applied.extend(match parts.first().map(|it| it.as_type()) {
                // `plus<>` takes whatever it is given.
                None | Some(Type::Void) => operands.and_then(|it| on_equal_types(symbol, it)),
                Some(class) => Some(Applied::Operator(symbol, class)),
            });
        }
        applied.extend(
            given.into_iter().map(|(functor, operands)| Applied::Functor(functor, operands)),
        );
        Some(applied)
    }

    fn algorithm(&self, call: At<'a>) -> Option<Algorithm<'a>> {
        let name = functions::called_name(call.node)?;
        if !matches!(self.library_path(name)[..], ["thrust", ..] | ["std"]) {
            return None;
        }
        let (name, types) = (name.base_name(), self.argument_types(call)?);
        // A policy may come first.
        let start = match name.strip_suffix("_n") {
            Some(_) => types.len().checked_sub(3)?,
            None => types.windows(2).take(2).position(|pair| pair[0] == pair[1])?,
        };
        let (iterator, rest) = (types[start], types[start + 2..].to_vec());
        let element = self.element_of(iterator);
        let name = if name == "for_each_n" { "for_each".into() } else { name };
        // The sum has the type of the initial value.
        let initial = match &*name {
            "reduce" => rest.first(),
            "exclusive_scan" => rest.get(1),
            _ => None,
        };
        let is_known = element.is_known() && initial.is_none_or(|&it| it == element);
        is_known.then_some(Algorithm { name, iterator, element, rest })
    }

    fn operand_types(&self, algorithm: &Algorithm<'a>, operands: &[Operand]) -> Vec<Type<'a>> {
        let type_of = |operand: &Operand| match *operand {
            Element | ElementOrReference => algorithm.element,
            ElementOf(place) => self.element_of(algorithm.rest[place]),
            Value(place) => algorithm.rest[place],
        };
        operands.iter().map(type_of).collect()
    }

    /// The functors that an algorithm is given, each with the types that it is called with.
    fn given_functors(&self, algorithm: &Algorithm<'a>) -> Vec<(Type<'a>, Vec<Type<'a>>)> {
        let mut given = Vec::new();
        for &(_, _, place, operands) in WITH_FUNCTOR.iter().filter(|row| algorithm.is(row.0, row.1))
        {
            let functor = algorithm.rest[place];
            // Only a template can tell a `device_reference` from its element.
            let is_template =
                |it: &Entity| it.decl.template().is_some() || functions::is_generic(it.decl.node);
            let may_see_reference = matches!(operands, [ElementOrReference])
                && holds_device_iterator(algorithm.iterator)
                && self.call_operators(functor).iter().any(is_template);
            if !may_see_reference {
                given.push((functor, self.operand_types(algorithm, operands)));
            }
        }
        given
    }
}

/// Thrust converts operands that differ, and not always as C++ would.
fn on_equal_types<'a>(symbol: &'static str, operands: &[Type<'a>]) -> Option<Applied<'a>> {
    match *operands {
        [left, right] if left == right => Some(Applied::Operator(symbol, left)),
        _ => None,
    }
}
