//! Which calls cicc inlines.

use super::{Edge, Program, names};
use crate::syntax::Qualifier;

impl<'a> Program<'a> {
    pub fn is_inlined(&self, call: &Edge<'a>) -> bool {
        let function = call.callee.function;
        let is_free = self.mode().optimises && !self.is_qualified(function, Qualifier::NoInline);
        // A function whose address is taken has a copy of its own.
        let is_call = !call.site.is_doubtful()
            && (!names::is_name(call.site) || call.site.fills("declarator"));
        is_call && !self.is_kernel(function) && (is_free || function.has(Qualifier::ForceInline))
    }
}
