//! Pointers that are put into an object, and that no live code takes out again.

use rustc_hash::FxHashSet;

use super::calls::parameter_at;
use super::memory::is_stored;
use super::{At, Entity, Instance, Program, Pruning, Type, functions};
use crate::syntax::Node;

/// How many functions are searched for a read of the member.
const MAX_INSTANCES: usize = 200;

impl<'a> Program<'a> {
    /// Whether a pointer goes into a member or a view that only dead code seems to read. It is no
    /// proof, as a call that is not followed may read it too.
    pub fn seems_held_unread(&self, pointer: At<'a>) -> bool {
        let Some(function) = functions::owner(pointer.node) else { return false };
        if let Some(view) = self.view_over(pointer) {
            return self.is_unread(view);
        }
        self.member_given(pointer).is_some_and(|member| {
            self.is_read_only_where_dead(member.text(), Instance { function, env: pointer.env })
        })
    }

    fn view_over(&self, pointer: At<'a>) -> Option<Entity<'a>> {
        let (list, _) = list_around(pointer.node)?;
        let view = Entity { decl: self.declared_by(list.parent()?)?, env: pointer.env };
        matches!(self.declared_type(view), Type::Foreign("mdspan" | "span", _)).then_some(view)
    }

    /// The name of the member that gets a value: by `=`, from a list, or through a constructor.
    fn member_given(&self, value: At<'a>) -> Option<Node<'a>> {
        let parent = value.node.parent()?;
        if parent.is("assignment_expression") {
            return parent.field("left")?.only("field_expression")?.field("field");
        }
        if parent.is("initializer_pair") {
            return parent.field("designator")?.first_child();
        }
        let (list, index) = list_around(value.node)?;
        let site = value.with(list.parent()?);
        let class = if site.node.is("argument_list") {
            let call = site.with(site.node.parent()?);
            self.declared_type(self.receiving_parameter(call, list)?).without_reference()
        } else {
            self.constructed_type(site)?
        };
        let Type::Record(record, env) = class else { return None };
        if self.constructors(record).is_empty() {
            return Some(self.fields(record, env).get(index)?.decl.name);
        }
        let constructor = self.callee(site)?.definition?;
        let parameter = *parameter_at(constructor, index)?.declared().first()?;
        let [mention] = Vec::from_iter(self.uses(parameter))[..] else { return None };
        mention.parent()?.parent()?.only("field_initializer")?.first_child()
    }

    /// Judged by the member's name, in a function and all that it certainly calls.
    fn is_read_only_where_dead(&self, member: &str, start: Instance<'a>) -> bool {
        let is_read = |name: &Node| {
            let access = name.parent().and_then(|it| it.only("field_expression"));
            name.is_any(["identifier", "field_identifier"])
                && name.text() == member
                && !is_stored(access.filter(|_| name.fills("field")).unwrap_or(*name))
                && !name
                    .parent()
                    .is_some_and(|it| it.is_any(["field_initializer", "field_designator"]))
        };
        let (mut pending, mut seen) = (vec![start], FxHashSet::from_iter([start]));
        let mut has_dead_read = false;
        while let Some(instance) = pending.pop() {
            let dead = self.dead_code(instance, Pruning::Optimised);
            let namesakes = instance.function.descendants().filter(is_read);
            let is_local = |name: &Node<'a>| {
                self.variable(instance.at(*name)).is_some_and(|it| !it.decl.is_member())
            };
            for read in namesakes.filter(|name| !is_local(name)) {
                if !dead.is_dead(read) {
                    return false;
                }
                has_dead_read = true;
            }
            let edges = self.edges(instance, Pruning::Optimised);
            pending.extend(edges.iter().map(|edge| edge.callee).filter(|&it| seen.insert(it)));
            if seen.len() > MAX_INSTANCES {
                return false;
            }
        }
        has_dead_read
    }
}

/// The list of arguments or entries that a value stands in, and its index there.
fn list_around(value: Node<'_>) -> Option<(Node<'_>, usize)> {
    // In `T x(a);` the arguments read as parameters.
    let entry = value.parent()?.only("parameter_declaration").unwrap_or(value);
    let list = entry.parent().filter(|it| it.kind().ends_with("_list"))?;
    Some((list, list.children().position(|it| it == entry)?))
}
