//! Where the compiler turns an object into a number or a pointer by an `operator T()`.

use super::calls::{Resolution, paired_arguments};
use super::iterators::is_adaptor_base;
use super::leads::is_computed_at_compile_time;
use super::liveness::own_nodes;
use super::operators::operator_symbol;
use super::overloads::Use;
use super::{At, Callee, Entity, Program, Pruning, Type, builtins, functions};
use crate::syntax::Node;

/// What the place of an expression wants of it.
#[derive(Clone, Copy)]
enum Wanted<'a> {
    Implicit(Type<'a>),
    /// A cast or a condition, which may use an `explicit` operator too.
    Explicit(Type<'a>),
    /// A built-in operator takes any number or pointer.
    Operand,
}

impl<'a> Program<'a> {
    /// The expressions of a function that may be objects which are converted, in some instance.
    pub fn conversion_sites(&self, function: Node<'a>) -> &'a [Node<'a>] {
        self.remember_nodes("converted objects", function, || {
            let may_be_object = |&node: &Node<'a>| {
                may_be_converted(node)
                    && !is_computed_at_compile_time(node)
                    && matches!(self.type_of(At::new(node)), Type::Record(..) | Type::Unknown)
            };
            own_nodes(function).filter(may_be_object).collect()
        })
    }

    /// The conversion operator that is certainly called for the value of an expression.
    pub fn conversion_at(&self, object: At<'a>, pruning: Pruning) -> Option<Callee<'a>> {
        let class @ Type::Record(..) = self.type_of(object) else { return None };
        let result = |operator: &Entity<'a>| self.declared_type(*operator).without_reference();
        let mut operators = Vec::new();
        for &class in self.with_bases(class) {
            let (record, env) = match class {
                Type::Record(record, env) => (record, env),
                _ if is_adaptor_base(class) => continue,
                _ => return None,
            };
            let own =
                self.methods_of(record).iter().copied().filter(|it| it.name.is("operator_cast"));
            // One of a derived class hides a base's to the same type.
            let hidden = Vec::from_iter(operators.iter().map(result));
            operators.extend(
                own.map(|decl| Entity { decl, env }).filter(|it| !hidden.contains(&result(it))),
            );
        }
        if operators.is_empty() || operators.iter().any(|it| it.decl.template().is_some()) {
            return None;
        }
        let wanted = self.wanted_of(object)?;
        if !matches!(wanted, Wanted::Explicit(_)) {
            operators.retain(|it| it.decl.node.child("explicit_function_specifier").is_none());
        }
        let usage = Use { arguments: Some(Vec::new()), object: Some(object), ..Use::default() };
        if self.is_const_object(&usage) == Some(true) {
            operators.retain(|it| functions::is_const_method(it.decl.node));
        }
        if let Wanted::Implicit(target) | Wanted::Explicit(target) = wanted {
            if operators.iter().any(|it| result(it) == target) {
                operators.retain(|it| result(it) == target);
            } else if !target.has_only_built_in_operators() || target == Type::Void {
                return None;
            }
        }
        let first = result(operators.first()?);
        if operators.iter().any(|it| result(it) != first) {
            return None;
        }
        let Resolution::One(callee) = self.select(&operators, &usage)? else { return None };
        // The optimiser may drop a virtual one.
        (pruning == Pruning::FrontEnd || !self.is_virtual(callee.entity)).then_some(callee)
    }

    fn wanted_of(&self, object: At<'a>) -> Option<Wanted<'a>> {
        let user = object.with(object.node.parent()?);
        let is_built_in = || matches!(self.resolution(user), Resolution::Library);
        let truth = || self.library_type("bool").map(Wanted::Explicit);
        match user.node.kind() {
            "cast_expression" => Some(Wanted::Explicit(self.type_named(user.field("type")?))),
            "condition_clause" if user.node.parent()?.is("switch_statement") => {
                Some(Wanted::Operand)
            }
            "condition_clause" | "conditional_expression" | "for_statement" => truth(),
            "init_declarator"
                if user.node.descendants().any(|it| it.is("structured_binding_declarator")) =>
            {
                None
            }
            "init_declarator" => Some(Wanted::Implicit(self.constructed_type(user)?)),
            "return_statement" => {
                Some(Wanted::Implicit(self.constructed_type(user)?.without_reference()))
            }
            "argument_list" => self.wanted_by_call(user.with(user.node.parent()?), object.node),
            "assignment_expression" => {
                let target = self.type_of(user.field("left")?);
                let takes_own_type = match target {
                    Type::Record(record, env) => {
                        self.members(record, env, "operator=").is_empty()
                            && !self.with_bases(self.type_of(object)).contains(&target)
                    }
                    _ => matches!(target, Type::Scalar(_) | Type::Pointer(_)),
                };
                (takes_own_type && is_built_in()).then_some(Wanted::Implicit(target))
            }
            _ if matches!(operator_symbol(user.node), "!" | "&&" | "||") => {
                truth().filter(|_| is_built_in())
            }
            _ => {
                // A library's class may have an operator that takes the object as it is.
                let mut others =
                    user.node.children().filter(|&it| it != object.node && !it.fills("indices"));
                let is_plain = |node| self.type_of(user.with(node)).has_only_built_in_operators();
                (others.all(is_plain) && is_built_in()).then_some(Wanted::Operand)
            }
        }
    }

    fn wanted_by_call(&self, call: At<'a>, argument: Node<'a>) -> Option<Wanted<'a>> {
        if let Some(target) = self.cast_target(call.field("function")?)
            && self.callee(call).is_none_or(|it| functions::is_constructor(&it.entity.decl))
        {
            let is_alone = functions::arguments(call.node).count() == 1;
            return is_alone.then_some(Wanted::Explicit(target));
        }
        let Some(Callee { entity: function, .. }) = self.callee(call) else {
            let name = call.node.field("function")?.only("identifier")?.text();
            // The libraries' `min` and `max` take classes too.
            let takes_numbers = (builtins::is_math_function(name)
                && !matches!(name, "min" | "max"))
                || name.starts_with("atomic");
            let is_toolkits = builtins::is_toolkit_function(name) && !self.is_function_name(name);
            return (takes_numbers && is_toolkits).then_some(Wanted::Operand);
        };
        let mut pairs = paired_arguments(function.decl.node, call.node);
        let (_, parameter) = pairs.find(|&(given, _)| given == argument)?;
        Some(Wanted::Implicit(self.type_named(function.at(parameter)).without_reference()))
    }
}

/// Whether an expression stands where a type of another kind may be wanted.
fn may_be_converted(node: Node) -> bool {
    let is_expression = node.is("identifier") || node.kind().ends_with("_expression");
    is_expression
        && node.parent().is_some_and(|user| match user.kind() {
            "cast_expression" | "condition_clause" | "init_declarator" => node.fills("value"),
            "conditional_expression" | "for_statement" => node.fills("condition"),
            "assignment_expression" => node.fills("right"),
            "subscript_expression" => node.fills("argument"),
            "return_statement" | "argument_list" | "binary_expression" | "unary_expression" => true,
            _ => false,
        })
}
