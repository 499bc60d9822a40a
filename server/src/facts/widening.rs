//! Whether a value is cut to a `short`, and then made wider again.

use super::{At, Doubt, Found, Program, Type, Witness};
use crate::syntax::Node;

impl<'a> Program<'a> {
    /// The optimiser may do arithmetic and comparisons in 16 bits, so those leave a doubt.
    /// `counts` tells the wider types that matter.
    pub fn widened_as_short(&self, value: At<'a>, counts: fn(Type) -> bool) -> Option<Found<'a>> {
        let (ty, holders) = self.destination(value)?;
        if !matches!(ty, Type::Scalar(it) if it.name == "short") {
            return None;
        }
        let widening = |&holder: &Node<'a>| {
            let doubt = match self.destination(value.with(holder)) {
                Some((wider, _)) if wider.is_known() && !counts(wider) => return None,
                Some((Type::Scalar(wider), _)) if wider.size >= 4 => {
                    // Where two branches meet in a `short`, the optimiser may widen each by itself.
                    let block = value
                        .node
                        .ancestors()
                        .find(|it| it.is_any(["compound_statement", "if_statement"]));
                    let is_on_every_way = block.is_some_and(|it| it.contains(holder));
                    if is_on_every_way { Doubt::None } else { Doubt::NotFollowed }
                }
                _ if holder.parenthesized().parent()?.is("binary_expression") => Doubt::NotFollowed,
                _ => return None,
            };
            let witness = Witness::new(holder, "as a `short`, it is widened here");
            Some(Found::new(value).in_doubt(doubt).shown_by([witness]))
        };
        holders.iter().filter_map(widening).min_by_key(|found| found.doubt)
    }

    /// The type that its context converts a value to, and the expressions that then have it.
    fn destination(&self, value: At<'a>) -> Option<(Type<'a>, Vec<Node<'a>>)> {
        let node = value.node.parenthesized();
        let parent = value.with(node.parent()?);
        let reads = |name: Node<'a>| {
            let Some(variable) = self.variable(value.with(name)) else { return Vec::new() };
            self.reads_from(variable.decl, node.range().end)
        };
        let (ty, holders) = match parent.node.kind() {
            "cast_expression" => (self.type_of(parent), vec![parent.node]),
            "argument_list" => {
                let call = parent.node.parent()?;
                (self.cast_target(value.with(call).field("function")?)?, vec![call])
            }
            "return_statement" => (self.constructed_type(parent)?, Vec::new()),
            "init_declarator" => {
                let name = parent.node.field("declarator")?.only("identifier")?;
                (self.declared_type(self.variable(value.with(name))?), reads(name))
            }
            "assignment_expression" if node.fills("right") => {
                let target = parent.field("left")?;
                (self.type_of(target), reads(target.node))
            }
            _ => return None,
        };
        Some((ty.decayed(), holders))
    }
}
