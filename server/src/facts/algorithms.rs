//! Which of the project's functors and operators a library's function calls, and with what types.

use super::calls::Resolution;
use super::conversions::Argument;
use super::deduction::Deduction;
use super::iterators::is_iterator_arithmetic;
use super::overloads::Use;
use super::{At, Callee, Entity, Program, Type, functions};
use crate::syntax::Node;
use crate::text::pattern;

/// What an algorithm calls, and the types of its operands.
pub(super) enum Applied<'a> {
    Functor(Type<'a>, Vec<Type<'a>>),
    /// A binary operator, for two objects of one type.
    Operator(&'static str, Type<'a>),
}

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
        for applied in self.applied_by_algorithm(call) {
            if let Applied::Operator(symbol, class) = applied
                && class.is_known()
            {
                called.extend(
                    self.operator_for(symbol, &[class; 2]).map(|operator| (operator, true)),
                );
            }
        }
        let known_operands = self.functor_operands(call, handed);
        for &(_, ty) in handed {
            called.extend(self.dereference_in(call, ty).map(|method| (method, true)));
            let uses = known_operands.iter().filter(|(functor, _)| *functor == ty);
            let chosen = |(_, operands): &(Type, Vec<Type<'a>>)| {
                Some((self.call_functor(ty, operands)?.only()?, true))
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

    pub(super) fn argument_types(&self, call: At<'a>) -> Option<Vec<Type<'a>>> {
        let arguments = self.expanded_list(call.field("arguments")?)?;
        Some(arguments.iter().map(|&at| self.type_of(at).decayed()).collect())
    }

    fn applied_by_algorithm(&self, call: At<'a>) -> Vec<Applied<'a>> {
        let of_cub = || self.applied_by_cub(call).map(|it| vec![it]);
        self.applied_by_thrust(call).or_else(of_cub).unwrap_or_default()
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
        for applied in self.applied_by_algorithm(call) {
            if let Applied::Functor(functor, operands) = applied {
                found.push((functor, operands));
            }
        }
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
            let Type::Foreign("variant", alternatives) = self.library_base(self.type_of(variant))
            else {
                return None;
            };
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
}
