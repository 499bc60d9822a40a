//! Calls of device functions that the unit does not define.

use super::deduction::same;
use super::names::path_of;
use super::{Arg, At, Found, Instance, Program, Reach, Witness, builtins, functions};
use crate::syntax::{Decl, Node, Qualifier};
use crate::text::is_header;

impl<'a> Program<'a> {
    pub fn undefined_calls(&self, function: At<'a>) -> Vec<Found<'a>> {
        let instance = Instance { function: function.node, env: function.env };
        let sites = self.live_sites(instance, self.pruning(Reach::Emitted));
        sites.into_iter().filter_map(|site| self.undefined_callee(function.with(site))).collect()
    }

    fn undefined_callee(&self, call: At<'a>) -> Option<Found<'a>> {
        let prototype = self.callee(call).filter(|callee| callee.definition.is_none())?.entity.decl;
        let (node, name) = (prototype.node, prototype.name.base_name());
        let is_c_function = node.item.text.trim_start().starts_with("extern") && name.starts_with("__");
        let needs_body = node.has(Qualifier::Device)
            && !node.is("function_definition")
            && !node.has_keyword("virtual")
            && (prototype.is_member()
                || !(node.has_keyword("static")
                    || node.item.in_anonymous_namespace
                    || builtins::is_toolkit_function(&name)
                    || is_c_function));
        // A header on its own may be included by the file that has the definition.
        let is_whole_unit = !is_header(&self.unit().main_file().source.path);
        let found = Found::new(call)
            .doubted(self.unit().lacks_headers)
            .shown_by([Witness::new(prototype.name, "it is declared here")]);
        (needs_body && is_whole_unit && !self.may_be_defined(&prototype)).then_some(found)
    }

    /// Looks more widely than overload resolution does: at friends, other scopes and code that did not parse.
    fn may_be_defined(&self, prototype: &Decl<'a>) -> bool {
        let name = prototype.name.base_name();
        let types = |function: Node<'a>| {
            functions::parameters(function)
                .map(|it| Arg::Type(self.type_named(At::new(it)).decayed()))
                .collect::<Vec<_>>()
        };
        let wanted = types(prototype.node);
        let may_be_it = |other: Decl<'a>| {
            let given = types(other.node);
            let is_friend = other.node.ancestors().any(|it| it.is("friend_declaration"));
            other.node.is("function_definition")
                && (is_friend || path_of(&other).last() == path_of(prototype).last())
                && given.len() == wanted.len()
                && given.iter().zip(&wanted).all(|(&a, &b)| same(a, b) != Some(false))
        };
        let word = if prototype.name.unqualified().is("operator_name") { "operator" } else { &name };
        self.unit()
            .items_mentioning(word)
            .any(|item| item.root().has_error() || item.root().declarations_of(&name).any(may_be_it))
    }
}
