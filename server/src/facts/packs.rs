//! Expands parameter packs.

use smallvec::{SmallVec, smallvec};

use super::deduction::is_pack;
use super::env::Binding;
use super::{Arg, At, Program, functions};
use crate::syntax::{DeclKind, Node};

pub type Elements<'a> = SmallVec<[At<'a>; 4]>;

impl<'a> Program<'a> {
    /// An entry of a list: itself, or for `pattern...` the pattern with each element of its packs.
    /// `None` when the length is unknown.
    pub(super) fn expanded(&self, entry: At<'a>) -> Option<Elements<'a>> {
        match entry.node.only("parameter_pack_expansion") {
            Some(expansion) => self.for_each_element(entry.with(expansion.first_child()?)),
            None => Some(smallvec![entry]),
        }
    }

    /// The entries of a list, with its packs expanded.
    pub fn expanded_list(&self, list: At<'a>) -> Option<Elements<'a>> {
        let mut entries = Elements::new();
        for node in list.node.children() {
            entries.extend(self.expanded(list.with(node))?);
        }
        Some(entries)
    }

    pub fn for_each_element(&self, pattern: At<'a>) -> Option<Elements<'a>> {
        let names = self.packs_in(pattern.node);
        let packs: Vec<&[Arg]> =
            names.iter().map(|name| pattern.env.pack(name)).collect::<Option<_>>()?;
        let element = |index: usize| {
            let bind = |(&name, pack): (&&'a str, &&[Arg<'a>])| Some((name, *pack.get(index)?));
            let bindings: Vec<Binding> =
                names.iter().zip(&packs).map(bind).collect::<Option<_>>()?;
            Some(At { env: self.extend(pattern.env, &bindings), ..pattern })
        };
        (0..packs.first()?.len()).map(element).collect()
    }

    /// The names under which the packs that a pattern expands are bound.
    pub(super) fn packs_in(&self, pattern: Node<'a>) -> &'a [&'a str] {
        self.recall(&self.names.packs, pattern, || {
            let mut names = Vec::new();
            if is_pack(pattern) && functions::is_placeholder(pattern) {
                names.push(pattern.text());
            }
            for node in pattern.descendants_outside(expands_its_own) {
                if !node.kind().ends_with("identifier") || node.has_children() {
                    continue;
                }
                let found = self.lookup(At::new(node));
                match found.first().map(|entity| entity.decl) {
                    Some(decl) if !is_pack(decl.node) || decl.name == node => {}
                    Some(decl) if decl.kind == DeclKind::Parameter => {
                        names.extend(self.packs_in(decl.node))
                    }
                    Some(decl) => names.push(decl.name.text()),
                    None => {}
                }
            }
            self.keep(names)
        })
    }

    /// A node once for each element of the packs that the expansions around it expand.
    pub(super) fn in_each_expansion(&self, at: At<'a>) -> Elements<'a> {
        let is_pattern = |node: &Node| {
            node.parent().is_some_and(|parent| {
                parent.is_any(["parameter_pack_expansion", "fold_expression"])
            })
        };
        let mut own = std::iter::once(at.node)
            .chain(at.node.ancestors())
            .take_while(|node| !node.is("compound_statement"));
        let elements =
            own.find(is_pattern).and_then(|pattern| self.for_each_element(at.with(pattern)));
        match elements {
            Some(elements) => elements.iter().map(|element| element.with(at.node)).collect(),
            None => smallvec![at],
        }
    }
}

fn expands_its_own(node: Node) -> bool {
    node.is_any(["parameter_pack_expansion", "fold_expression"])
        || (node.is("sizeof_expression") && node.child("...").is_some())
}
