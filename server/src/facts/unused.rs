//! Values that nothing reads, whose making the optimiser drops.

use super::calls::{Resolution, paired_arguments};
use super::inlining::RESULT_UNUSED;
use super::operators::operator_name;
use super::{At, Entity, Instance, Program, Pruning, Type, functions};
use crate::syntax::{DeclKind, Node};

impl<'a> Program<'a> {
    /// Whether the optimiser deletes an asm statement because nothing reads what it computes.
    pub fn is_unused_asm(&self, at: At<'a>) -> bool {
        let node = at.node;
        let Some(asm) = self.asm(node).filter(|_| is_pure_asm(node)) else { return false };
        let is_unread = |operand: &Node<'a>| {
            let place = operand.field("value").map(|node| at.with(node));
            let root = std::iter::successors(place, |place| place.field("argument")).last();
            let variable = root.and_then(|root| self.variable(root));
            let is_whole =
                root.zip(place).is_some_and(|(root, place)| self.whole_place(root) == place.node);
            is_whole
                && variable.is_some_and(|variable| {
                    self.is_own_storage(variable) && self.is_unread(variable)
                })
        };
        let mut outputs =
            asm.operands.iter().filter(|node| node.is("gnu_asm_output_operand")).peekable();
        outputs.peek().is_some() && !self.mode().device_debug && outputs.all(is_unread)
    }

    /// Whether a store to a variable is seen by its own function alone.
    fn is_own_storage(&self, variable: Entity<'a>) -> bool {
        let decl = variable.decl;
        let is_parameter = decl.kind == DeclKind::Parameter;
        let leads_elsewhere = |node: Node| {
            node.is("reference_declarator") || (is_parameter && node.is("array_declarator"))
        };
        let is_reference = |part: &Type| matches!(part, Type::Reference(_));
        (is_parameter || decl.scope.is("compound_statement"))
            && !decl.node.has_keyword("static")
            && !super::is_device_variable(decl.node)
            && decl.declarator().is_some_and(|it| !it.declarator_chain().any(leads_elsewhere))
            && !self.parts(self.declared_type(variable)).iter().any(is_reference)
    }

    /// Whether it can matter that a function's result is not used.
    pub(super) fn may_drop_asm(&self, function: Node<'a>) -> bool {
        self.recall(&self.calls.may_drop_asm, function, || {
            let returns_value =
                functions::written_return_type(function).is_none_or(|node| node.text() != "void");
            let forwards = |call: Node<'a>| {
                let definition = self.callee(At::new(call)).and_then(|callee| callee.definition);
                definition.is_some_and(|definition| self.bounded(|| self.may_drop_asm(definition)))
            };
            returns_value
                && function.descendants().any(|node| match node.kind() {
                    "gnu_asm_expression" => is_pure_asm(node),
                    "return_statement" => node
                        .first_child()
                        .is_some_and(|value| value.is("call_expression") && forwards(value)),
                    _ => false,
                })
        })
    }

    /// Whether nothing uses the value of an expression.
    pub fn is_discarded(&self, at: At<'a>) -> bool {
        let Some(parent) = at.node.parent() else { return false };
        let goes_nowhere = |variable: Option<Entity<'a>>| {
            variable.is_some_and(|variable| {
                self.bounded(|| self.is_unread(variable))
                    && self.takes_plainly(self.declared_type(variable), at)
            })
        };
        match parent.kind() {
            "expression_statement" => {
                // The last statement of `({ ... })` is its value.
                let block = parent.parent().filter(|block| block.is("compound_statement"));
                match block.and_then(|block| block.parent()?.only("parenthesized_expression")) {
                    Some(whole) if block.and_then(|it| it.children().last()) == Some(parent) => {
                        self.is_discarded(at.with(whole))
                    }
                    _ => true,
                }
            }
            "for_statement" => !at.node.fills("condition"),
            "comma_expression" => at.node.fills("left") || self.is_discarded(at.with(parent)),
            "sizeof_expression" | "decltype" => true,
            "gnu_asm_output_operand" => true,
            "cast_expression" if parent.field("type").is_some_and(|node| node.text() == "void") => {
                true
            }
            "pointer_expression" if parent.operator() == "&" => self.is_discarded(at.with(parent)),
            // Nothing is read where a reference is bound.
            "pointer_expression" if self.initialises_reference(parent) => {
                self.is_discarded(at.with(parent)) && self.is_built_in(at.with(parent))
            }
            "parenthesized_expression" => self.is_discarded(at.with(parent)),
            "cast_expression" => {
                self.is_discarded(at.with(parent))
                    && self.takes_plainly(self.type_of(at.with(parent)), at)
            }
            "unary_expression" | "binary_expression"
                if !matches!(parent.operator(), "&&" | "||" | "and" | "or") =>
            {
                self.is_discarded(at.with(parent)) && self.is_built_in(at.with(parent))
            }
            "return_statement" => {
                at.env.get(RESULT_UNUSED).is_some()
                    && functions::innermost(parent) == functions::owner(parent)
            }
            "init_declarator" => {
                let variable =
                    parent.declarator_name().and_then(|name| self.variable(at.with(name)));
                goes_nowhere(variable.filter(|variable| {
                    !variable.decl.is_global() && !variable.decl.node.has_keyword("static")
                }))
            }
            "assignment_expression" if at.node.fills("right") => {
                goes_nowhere(
                    parent
                        .field("left")
                        .and_then(|left| self.variable(at.with(left)))
                        .filter(|&variable| self.is_own_storage(variable)),
                ) && self.is_discarded(at.with(parent))
                    && self.is_built_in(at.with(parent))
            }
            "argument_list"
                if let Some(call) = parent.parent().filter(|node| node.is("call_expression")) =>
            {
                if let Some(target) =
                    at.with(call).field("function").and_then(|it| self.cast_target(it))
                {
                    return self.is_discarded(at.with(call)) && self.takes_plainly(target, at);
                }
                if functions::called_name(call).is_some_and(|it| it.text().starts_with("__cvta_")) {
                    return self.is_discarded(at.with(call));
                }
                goes_nowhere(self.receiving_parameter(at.with(call), at.node))
            }
            _ => false,
        }
    }

    /// Whether an operator is none of the project's, which may do anything with its operands.
    fn is_built_in(&self, operation: At<'a>) -> bool {
        operator_name(operation.node).is_none_or(|name| !self.is_operator_defined(&name))
            || matches!(self.resolution(operation), Resolution::Library)
    }

    /// Whether a value becomes an object of some type without a constructor that may use it.
    fn takes_plainly(&self, target: Type<'a>, value: At<'a>) -> bool {
        match target.without_reference() {
            class @ Type::Record(record, _) => {
                self.constructors(record).is_empty() || self.type_of(value) == class
            }
            class @ Type::Foreign(..) => self.type_of(value) == class,
            _ => true,
        }
    }

    /// The parameter that an inlined call passes one of its arguments to.
    pub(super) fn receiving_parameter(
        &self,
        call: At<'a>,
        argument: Node<'a>,
    ) -> Option<Entity<'a>> {
        let callee = self.callee(call).filter(|_| !call.node.is_launch())?;
        let function = callee
            .definition
            .filter(|&node| !self.is_qualified(node, crate::syntax::Qualifier::NoInline))?;
        let (_, parameter) =
            paired_arguments(function, call.node).find(|&(given, _)| given == argument)?;
        let decl = *parameter.declared().first()?;
        Some(Entity { decl, env: callee.entity.env })
    }

    /// A statement such as `sum += x;` on numbers reads `sum` only to store it again.
    fn is_dropped_update(&self, update: At<'a>) -> bool {
        update.node.parent().is_some_and(|it| it.is("expression_statement"))
            && self.is_built_in(update)
    }

    /// Whether an argument is a pointer that its inlined callee only stores numbers through.
    pub fn is_only_filled(&self, argument: At<'a>) -> bool {
        let call = argument.node.parent().and_then(|list| list.parent()?.only("call_expression"));
        let parameter =
            call.and_then(|call| self.receiving_parameter(argument.with(call), argument.node));
        let is_store = |mention: Node| {
            let element = mention
                .parent()
                .and_then(|it| it.only("subscript_expression"))
                .filter(|it| mention.fills("argument") && it.fills("left"));
            element.and_then(Node::parent).is_some_and(|it| it.operator() == "=")
        };
        parameter.is_some_and(|parameter| {
            matches!(self.declared_type(parameter), Type::Pointer(Type::Scalar(_)))
                && !parameter.decl.node.has_keyword("volatile")
                && self.uses(parameter.decl).all(is_store)
        })
    }

    /// Whether no live code reads a local variable or a parameter.
    pub(super) fn is_unread(&self, variable: Entity<'a>) -> bool {
        self.recall(&self.calls.unread, variable, || {
            let Some(function) = functions::owner(variable.decl.name) else { return false };
            let ty = self.declared_type(variable);
            let has_destructor = matches!(ty, Type::Record(..)) && self.has_destructor(ty);
            if variable.decl.node.has_keyword("volatile") || has_destructor {
                return false;
            }
            let instance = Instance { function, env: variable.env };
            self.uses(variable.decl).all(|mention| {
                let place = if self.is_own_storage(variable) {
                    self.whole_place(variable.at(mention))
                } else {
                    mention
                };
                let parent = place.parent();
                let only_stores =
                    |it: Node<'a>| it.operator() == "=" || self.is_dropped_update(variable.at(it));
                let assignment = parent.and_then(|it| it.only("assignment_expression"));
                let is_overwritten = place.fills("left") && assignment.is_some_and(only_stores);
                let is_output = parent.is_some_and(|node| node.is("gnu_asm_output_operand"));
                self.dead_code_at(instance, Pruning::Optimised, mention).is_dead(mention)
                    || if is_overwritten || is_output {
                        self.is_own_storage(variable) && !feeds_kept_asm(place)
                    } else {
                        self.is_discarded(variable.at(place))
                    }
            })
        })
    }
}

/// An operand with `+` is read too.
fn feeds_kept_asm(place: Node) -> bool {
    let operand = place.parent().and_then(|node| node.only("gnu_asm_output_operand"));
    operand.is_some_and(|operand| {
        operand.field("constraint").is_some_and(|node| node.text().contains('+'))
            && operand
                .ancestors()
                .find(|node| node.is("gnu_asm_expression"))
                .is_some_and(|asm| !is_pure_asm(asm) || asm.text().matches("\"+").count() > 1)
    })
}

fn is_pure_asm(node: Node) -> bool {
    let is_volatile =
        |child: Node| child.is("gnu_asm_qualifier") && child.text().contains("volatile");
    !node.children().any(is_volatile) && node.field("clobbers").is_none()
}
