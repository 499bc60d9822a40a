//! Which declarations may be used at all, judged by names alone.

use super::Program;
use super::graph::Graph;
use crate::syntax::{Item, Qualifier, UserSearch};

impl<'a> Program<'a> {
    /// Whether code of an item may end up in the PTX. This parses nothing, and rules out most of
    /// what a file gets from its headers.
    pub fn may_be_emitted(&self, item: &'a Item) -> bool {
        let unit = self.unit_by_names();
        if unit.is_in_main_file(item) {
            return true;
        }
        // An inline function of the host has the kernels that it leads to compiled, even if unused.
        let is_compiled_unasked = |item: &Item| {
            let waits_for_a_kernel = item.has(Qualifier::Device)
                && !item.has(Qualifier::Host)
                && !item.may_define_device_variable
                && matches!(&*item.heads, [only] if !only.is_member)
                && item.matters_only_if_used();
            item.is_root() && !waits_for_a_kernel
        };
        let search = self.recall(&self.calls.may_be_emitted, (), || {
            // Each view needs a search of its own.
            self.unit_by_names();
            Default::default()
        });
        search.borrow_mut().finds(unit, item, is_compiled_unasked, |_| true)
    }
}

/// Which declarations the code that was visited names, however indirectly.
pub(super) struct UsedItems<'p, 'a> {
    program: &'p Program<'a>,
    graphs: Vec<&'p Graph<'a>>,
    /// Code may be compiled that no graph has visited.
    is_cut_short: bool,
    search: UserSearch<'a>,
}

impl<'p, 'a> UsedItems<'p, 'a> {
    pub fn new(program: &'p Program<'a>, graphs: Vec<&'p Graph<'a>>) -> Self {
        let is_cut_short = graphs.iter().any(|graph| graph.stopped_at.is_some());
        Self { program, graphs, is_cut_short, search: UserSearch::default() }
    }

    pub fn by_name_alone(program: &'p Program<'a>) -> Self {
        Self { is_cut_short: true, ..Self::new(program, Vec::new()) }
    }

    pub fn may_use(&mut self, item: &'a Item) -> bool {
        let (unit, is_cut_short) = (self.program.unit_by_names(), self.is_cut_short);
        let is_compiled = |user: &'a Item| {
            let is_root =
                || user.is_root() && (unit.is_in_main_file(user) || !user.matters_only_if_used());
            self.graphs.iter().any(|graph| graph.has_item(user))
                || (is_cut_short && user != item && is_root())
        };
        // A function that a whole search did not visit uses nothing.
        let goes_on = |user: &'a Item| {
            let is_function = user.heads.iter().any(|it| !it.is_member && !it.body.is_empty());
            is_cut_short || !is_function || user == item
        };
        self.search.finds(unit, item, is_compiled, goes_on)
    }
}
