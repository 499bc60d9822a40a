//! Which functors and operators the algorithms of Thrust, CUB and the standard library call, and
//! with what types.

use self::Operand::{Element, ElementOf, ElementOrReference, Value};
use super::calls::Resolution;
use super::conversions::Argument;
use super::deduction::Deduction;
use super::iterators::{holds_device_iterator, is_iterator_arithmetic};
use super::overloads::Use;
use super::{At, Callee, Entity, Program, Type, functions};
use crate::syntax::Node;
use crate::text::pattern;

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
    ("transform_inclusive_scan", 3, 1, &[ElementOrReference]),
    ("transform_exclusive_scan", 4, 1, &[ElementOrReference]),
    ("sort stable_sort unique min_element max_element minmax_element", 1, 0, TWO),
    ("sort_by_key stable_sort_by_key reduce inclusive_scan", 2, 1, TWO),
    ("exclusive_scan InclusiveScan", 3, 2, TWO),
    ("Reduce", 2, 1, TWO),
    ("Reduce", 3, 1, TWO),
    ("ExclusiveScan", 4, 3, TWO),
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
    ("reduce inclusive_scan exclusive_scan Sum", 1, "+", TWO),
    ("exclusive_scan Sum InclusiveSum ExclusiveSum", 2, "+", TWO),
    ("inclusive_scan_by_key", 2, "+", &[ElementOf(0), ElementOf(0)]),
    ("reduce_by_key", 3, "+", &[ElementOf(0), ElementOf(0)]),
    ("adjacent_difference", 1, "-", TWO),
];

/// The operator that one of Thrust's own functors applies.
pub(super) fn operator_of(functor: &str) -> Option<&'static str> {
    Some(match functor {
        "plus" => "+",
        "minus" => "-",
        "multiplies" => "*",
        "divides" => "/",
        "equal_to" => "==",
        "less" | "minimum" | "maximum" => "<",
        "greater" => ">",
        _ => return None,
    })
}

/// CUB's classes whose methods combine the values of a block or a warp.
pub(super) fn is_cub_group(class: &str) -> bool {
    matches!(class, "BlockReduce" | "BlockScan" | "WarpReduce" | "WarpScan")
}

/// A call of an algorithm on a range whose elements we know.
struct Algorithm<'a> {
    name: std::borrow::Cow<'a, str>,
    element: Type<'a>,
    /// Its iterators are or hold those of a `device_vector`.
    has_device_references: bool,
    /// The types of the arguments after the range. CUB's blocks and warps have no range.
    rest: Vec<Type<'a>>,
}

impl Algorithm<'_> {
    fn is(&self, names: &str, count: usize) -> bool {
        self.rest.len() == count && names.split(' ').any(|name| name == self.name)
    }
}

impl<'a> Program<'a> {
    /// The project's functions that a library's function calls of what it is `handed`, each with
    /// whether that is certain.
    pub(super) fn called_by_library(
        &self,
        call: At<'a>,
        handed: &[(Node<'a>, Type<'a>)],
    ) -> Vec<(Callee<'a>, bool)> {
        let mut called = Vec::new();
        if functions::called_name(call.node)
            .is_some_and(|it| is_iterator_arithmetic(&it.base_name()))
        {
            return called;
        }
        called.extend(self.applied_operators(call).into_iter().map(|operator| (operator, true)));
        let known_operands = self.functor_operands(call, handed);
        for &(_, ty) in handed {
            called.extend(self.dereference_in(call, ty).map(|method| (method, true)));
            let uses = known_operands.iter().filter(|(functor, _)| *functor == ty);
            let chosen =
                |(_, operands): &(Type, Vec<Type<'a>>)| match self.call_functor(ty, operands)? {
                    Resolution::One(operator) => Some((operator, true)),
                    _ => None,
                };
            if let Some(chosen @ [_, ..]) = uses.map(chosen).collect::<Option<Vec<_>>>().as_deref()
            {
                called.extend(chosen);
                continue;
            }
            let operators = self.call_operators(ty);
            for &operator in &operators {
                let env = Deduction::new(self, &operator).finish(self);
                let callees = self.definitions_of(Entity { env, ..operator });
                called.extend(callees.into_iter().map(|callee| (callee, operators.len() == 1)));
            }
        }
        called
    }

    /// The project's functions that a library certainly runs on the device for a site.
    pub fn run_by_library(&self, site: At<'a>) -> Vec<Callee<'a>> {
        let mut callees = self.element_calls(site);
        if site.node.is("call_expression")
            && !site.node.is_launch()
            && matches!(self.resolution(site), Resolution::Library)
            && (self.is_device_code(site.node) || self.runs_on_device(site) == Some(true))
        {
            let called = self.called_by_library(site, &self.functors_taken(site));
            let certain = called.into_iter().filter(|&(_, is_certain)| is_certain);
            callees.extend(certain.map(|(callee, _)| callee));
        }
        callees
    }

    /// The arguments that an algorithm certainly calls. Any other object with an `operator()` may be
    /// only data.
    fn functors_taken(&self, call: At<'a>) -> Vec<(Node<'a>, Type<'a>)> {
        let Some(name) = functions::called_name(call.node) else { return Vec::new() };
        let mut arguments = Vec::from_iter(
            functions::arguments(call.node).map(|node| (node, self.type_of(call.with(node)))),
        );
        let takes_only_functors =
            pattern!(r"^(for_each(_n)?|transform(_reduce)?|generate|tabulate|\w+_(if|of))$");
        if self.library_path(name).first() != Some(&"thrust")
            || !takes_only_functors.is_match(&name.base_name())
        {
            let known = self.functor_operands(call, &[]);
            arguments.retain(|(_, ty)| known.iter().any(|(functor, _)| functor == ty));
        }
        arguments
    }

    pub(super) fn functor_result(&self, functor: Type<'a>, operands: &[Type<'a>]) -> Type<'a> {
        match self.call_functor(functor, operands) {
            Some(Resolution::One(callee)) => self.declared_type(callee.entity),
            _ => Type::Unknown,
        }
    }

    fn argument_types(&self, call: At<'a>) -> Option<Vec<Type<'a>>> {
        let arguments = self.expanded_list(call.field("arguments")?)?;
        Some(arguments.iter().map(|&at| self.type_of(at).decayed()).collect())
    }

    fn algorithm(&self, call: At<'a>) -> Option<Algorithm<'a>> {
        let name = functions::called_name(call.node)?;
        let access = call.field("function").filter(|it| it.node.is("field_expression"));
        let of_group = match access.and_then(|it| self.object_type(it)) {
            Some(Type::Foreign(class, parts)) if is_cub_group(class) => {
                Some(parts.first()?.as_type())
            }
            _ if *self.library_path(name).first()? == "thrust" => None,
            _ => return None,
        };
        let types = self.argument_types(call)?;
        let name = name.base_name();
        if let Some(element) = of_group {
            return element.is_known().then_some(Algorithm {
                name,
                element,
                has_device_references: false,
                rest: types,
            });
        }
        // A policy may come first.
        let start = match name.strip_suffix("_n") {
            Some(_) => types.len().checked_sub(3)?,
            None => types.windows(2).take(2).position(|pair| pair[0] == pair[1])?,
        };
        let element = self.element_of(types[start]);
        let has_device_references = holds_device_iterator(types[start]);
        let name = if name == "for_each_n" { "for_each".into() } else { name };
        let rest = types[start + 2..].to_vec();
        // The sum has the type of the initial value.
        let initial = match &*name {
            "reduce" => rest.first(),
            "exclusive_scan" => rest.get(1),
            _ => None,
        };
        (element.is_known() && initial.is_none_or(|&it| it == element)).then_some(Algorithm {
            name,
            element,
            has_device_references,
            rest,
        })
    }

    fn operand_types(&self, algorithm: &Algorithm<'a>, operands: &[Operand]) -> Vec<Type<'a>> {
        let type_of = |operand: &Operand| match *operand {
            Element | ElementOrReference => algorithm.element,
            ElementOf(place) => self.element_of(algorithm.rest[place]),
            Value(place) => algorithm.rest[place],
        };
        operands.iter().map(type_of).collect()
    }

    /// The functor that an algorithm is given, and the types that it is called with.
    fn given_functor(&self, algorithm: &Algorithm<'a>) -> Option<(Type<'a>, Vec<Type<'a>>)> {
        let &(_, _, place, operands) =
            WITH_FUNCTOR.iter().find(|row| algorithm.is(row.0, row.1))?;
        let functor = algorithm.rest[place];
        // Only a template can tell a `device_reference` from its element.
        let is_template =
            |it: &Entity| it.decl.template().is_some() || functions::is_generic(it.decl.node);
        let may_see_reference = matches!(operands, [ElementOrReference])
            && algorithm.has_device_references
            && self.call_operators(functor).iter().any(is_template);
        (!may_see_reference).then(|| (functor, self.operand_types(algorithm, operands)))
    }

    /// The functors that a library's function is handed, each with the types that it is called with,
    /// as far as we know those.
    fn functor_operands(
        &self,
        call: At<'a>,
        handed: &[(Node<'a>, Type<'a>)],
    ) -> Vec<(Type<'a>, Vec<Type<'a>>)> {
        let in_iterators = handed.iter().filter_map(|&(_, ty)| self.transformation(ty));
        let mut found =
            Vec::from_iter(in_iterators.map(|(functor, element)| (functor, vec![element])));
        found.extend(self.visited(call).unwrap_or_default());
        found.extend(self.applied(call));
        found.extend(self.invoked(call));
        found.extend(self.algorithm(call).and_then(|it| self.given_functor(&it)));
        found
    }

    /// The function of a `std::apply`, with the parts of its tuple.
    fn applied(&self, call: At<'a>) -> Option<(Type<'a>, Vec<Type<'a>>)> {
        functions::called_name(call.node).filter(|name| name.base_name() == "apply")?;
        let mut types = functions::arguments(call.node).map(|it| self.type_of(call.with(it)));
        let (functor, Type::Foreign("tuple" | "pair", parts)) = (types.next()?, types.next()?)
        else {
            return None;
        };
        Some((functor, parts.iter().map(|part| part.as_type().without_reference()).collect()))
    }

    /// The function of a `std::invoke`, with its arguments.
    pub(super) fn invoked(&self, call: At<'a>) -> Option<(Type<'a>, Vec<Type<'a>>)> {
        functions::called_name(call.node).filter(|name| name.base_name() == "invoke")?;
        let types = self.argument_types(call)?;
        let (&functor, operands) = types.split_first()?;
        Some((functor, operands.to_vec()))
    }

    /// The visitor of a `std::visit`, once with each combination of its variants' alternatives.
    fn visited(&self, call: At<'a>) -> Option<Vec<(Type<'a>, Vec<Type<'a>>)>> {
        const MAX_COMBINATIONS: usize = 256;
        functions::called_name(call.node).filter(|name| name.base_name() == "visit")?;
        let arguments = self.expanded_list(call.field("arguments")?)?;
        let (&visitor, variants) = arguments.split_first()?;
        let mut combinations = vec![Vec::new()];
        for &variant in variants {
            let Type::Foreign("variant", alternatives) = self.type_of(variant) else { return None };
            if combinations.len() * alternatives.len() > MAX_COMBINATIONS {
                return None;
            }
            let longer = |earlier: Vec<Type<'a>>| {
                alternatives.iter().map(move |last| [&earlier[..], &[last.as_type()]].concat())
            };
            combinations = combinations.into_iter().flat_map(longer).collect();
        }
        let visitor = self.type_of(visitor);
        Some(combinations.into_iter().map(|operands| (visitor, operands)).collect())
    }

    /// `None` unless the operands are known, and some operator of the project takes them.
    pub(super) fn call_functor(
        &self,
        functor: Type<'a>,
        operands: &[Type<'a>],
    ) -> Option<Resolution<'a>> {
        if !operands.iter().all(|operand| operand.is_known()) {
            return None;
        }
        let arguments = Some(operands.iter().copied().map(Argument::of_type).collect());
        self.select(&self.call_operators(functor), &Use { arguments, ..Use::default() })
    }

    /// The project's operators that an algorithm applies to elements: by default, or through one of
    /// Thrust's own functors.
    fn applied_operators(&self, call: At<'a>) -> Vec<Callee<'a>> {
        let Some(algorithm) = self.algorithm(call) else { return Vec::new() };
        let rows = WITH_OPERATOR.iter().filter(|row| algorithm.is(row.0, row.1));
        let mut uses =
            Vec::from_iter(rows.map(|row| (row.2, self.operand_types(&algorithm, row.3))));
        if let Some(&Type::Foreign(functor, parts)) = algorithm.rest.last()
            && let Some(symbol) = operator_of(functor)
        {
            match parts.first().map(|it| it.as_type()) {
                // `plus<>` takes whatever it is given.
                None | Some(Type::Void) => {
                    uses.extend(self.given_functor(&algorithm).map(|(_, types)| (symbol, types)))
                }
                Some(class) => uses.push((symbol, vec![class; 2])),
            }
        }
        let chosen = |(symbol, operands): (&str, Vec<Type<'a>>)| match operands[..] {
            // Thrust converts operands that differ, and not always as C++ would.
            [left, right] if left == right => self.operator_for(symbol, left),
            _ => None,
        };
        uses.into_iter().filter_map(chosen).collect()
    }

    /// The project's operator for two objects of a class.
    fn operator_for(&self, symbol: &str, class: Type<'a>) -> Option<Callee<'a>> {
        if class.has_only_built_in_operators() || !class.is_known() {
            return None;
        }
        let name = format!("operator{symbol}");
        let usage = Use {
            arguments: Some(vec![Argument::of_type(class); 2]),
            starts_with_object: true,
            has_unseen_rivals: !matches!(class, Type::Record(..)),
            ..Use::default()
        };
        // The library sees only what the class brings with it.
        let mut found = self.member_operators(&name, &usage);
        self.add_associated(&mut found, &name, &usage);
        match self.select(&found, &usage)? {
            Resolution::One(operator) => Some(operator),
            _ => None,
        }
    }
}
