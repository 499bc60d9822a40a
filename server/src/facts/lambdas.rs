//! What the uses of a lambda say about its body. A plain lambda has no instances of its own.

use super::deduction::is_pack;
use super::liveness::{DeadCode, Pruning};
use super::{At, Entity, Program, Value, functions};
use crate::syntax::{Decl, Node};

/// Whether some code is dead: certainly, or unless a condition that we do not know says otherwise.
enum Fate<'a> {
    Dead,
    Undecided(Node<'a>),
}

impl<'a> Program<'a> {
    /// A lambda is no more alive than the code that uses it.
    pub(super) fn prune_lambda(&self, lambda: At<'a>, pruning: Pruning, dead: &mut DeadCode<'a>) {
        let mentions =
            holder_of(lambda.node).map_or(vec![lambda.node], |it| self.uses(it).collect());
        let mut unless = None;
        for mention in mentions {
            match fate_of(mention, dead)
                .or_else(|| self.fate_in_callee(lambda.with(mention), pruning))
            {
                Some(Fate::Dead) => {}
                Some(Fate::Undecided(condition)) => unless = Some(condition),
                None => return,
            }
        }
        dead.add(lambda.node.field("body").map(Node::range), unless);
    }

    /// For an argument of a call in device code: what becomes of the uses of its parameter.
    fn fate_in_callee(&self, argument: At<'a>, pruning: Pruning) -> Option<Fate<'a>> {
        let list = argument.node.parent()?.only("argument_list")?;
        let call = argument.with(list.parent()?.only("call_expression")?);
        if !self.is_device_code(call.node) || list.child("parameter_pack_expansion").is_some() {
            return None;
        }
        let mut callee = self.callee(call)?.instance()?;
        let index = list.children().position(|it| it == argument.node)?;
        let parameter =
            functions::parameters(callee.function).nth(index).filter(|&it| !is_pack(it))?;
        if !callee.function.is("function_definition") || callee.function.has_error() {
            return None;
        }
        if pruning == Pruning::Optimised {
            callee = self.with_constants(call, callee);
        }
        let Some(&decl) = parameter.declared().first() else { return Some(Fate::Dead) };
        let mentions = self.keep(self.uses(decl));
        let dead = self.bounded(|| self.dead_code_around(callee, pruning, mentions));
        let mut fate = Fate::Dead;
        for &mention in mentions {
            if let undecided @ Fate::Undecided(_) = fate_of(mention, &dead)? {
                fate = undecided;
            }
        }
        Some(fate)
    }

    pub(super) fn is_unused_lambda(&self, lambda: Node<'a>) -> bool {
        holder_of(lambda).is_some_and(|variable| self.uses(variable).next().is_none())
    }

    /// The constant that every call of a local lambda passes for one of its parameters.
    pub(super) fn given_to_lambda(&self, parameter: Entity<'a>) -> Option<Value<'a>> {
        let decl = parameter.decl;
        let lambda =
            decl.scope.only("lambda_expression").filter(|&it| !functions::is_own_instance(it))?;
        let index = functions::parameters(lambda).position(|it| it == decl.node)?;
        let passed = |mention: Node<'a>| {
            let call = mention.parent().filter(|_| mention.fills("function"))?;
            let argument = parameter.at(functions::arguments(call).nth(index)?);
            self.value(argument).converted_to(self.declared_type(parameter)).known()
        };
        let mut values = self.uses(holder_of(lambda)?).map(passed);
        let first = values.next()??;
        (values.all(|value| value == Some(first)) && self.is_changed(parameter) == Some(false))
            .then_some(Value::Known(first))
    }
}

/// `None` for code that is alive.
fn fate_of<'a>(node: Node<'a>, dead: &DeadCode<'a>) -> Option<Fate<'a>> {
    if dead.is_dead(node) {
        Some(Fate::Dead)
    } else {
        dead.deciding_condition(node).map(Fate::Undecided)
    }
}

/// The local variable that a lambda initialises.
pub fn holder_of(lambda: Node<'_>) -> Option<Decl<'_>> {
    let declaration = lambda.parent()?.only("init_declarator")?.parent()?;
    let mut variables = declaration.declared().into_iter();
    variables.find(|decl| decl.initializer() == Some(lambda) && !decl.is_global())
}
