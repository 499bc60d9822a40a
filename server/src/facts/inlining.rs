//! Which calls cicc inlines.

use super::{Edge, Instance, Program, Reach};
use crate::syntax::{Node, Qualifier};

impl<'a> Program<'a> {
    pub fn inlined_calls(&self, instance: Instance<'a>) -> Vec<Edge<'a>> {
        let edges = self.edges(instance, self.pruning(Reach::Emitted));
        edges
            .iter()
            .filter(|edge| !edge.site.is_doubtful() && self.is_inlined(edge.callee.function))
            .copied()
            .collect()
    }

    fn is_inlined(&self, function: Node<'a>) -> bool {
        let is_free = self.mode().optimises && !self.is_qualified(function, Qualifier::NoInline);
        !self.is_kernel(function) && (is_free || function.has(Qualifier::ForceInline))
    }
}
