//! What the initializers of variables hold.

use rustc_hash::FxHashSet;

use super::{At, Entity, Found, Program, Type, Value, Witness, functions};
use crate::syntax::budget::Cut;
use crate::syntax::{Node, Qualifier};

/// How many variables a search for a cycle visits.
const MAX_VISITS: usize = 1000;

pub fn is_device_variable(declaration: Node) -> bool {
    declaration.is("declaration")
        && [Qualifier::Device, Qualifier::Constant, Qualifier::Shared].iter().any(|&it| declaration.has(it))
}

/// Whether an entry of an initializer is written as a zero.
pub fn is_zero_literal(entry: Node) -> bool {
    entry.is("number_literal") && entry.text().trim_end_matches(['f', 'F', 'l', 'L']).parse() == Ok(0.0)
}

fn entries(list: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    list.descendants_outside(|it| !it.is("initializer_list")).filter(|it| it.is_named() && !it.is("initializer_list"))
}

/// Whether a braced initializer has an entry that is not written as a zero.
pub fn has_nonzero_entry(list: Node) -> bool {
    entries(list).any(|entry| !is_zero_literal(entry))
}

impl<'a> Program<'a> {
    /// Holds for a device variable whose initializer leads, by addresses, back to it; in one cycle, for the first only.
    pub fn address_cycle(&self, name: At<'a>) -> Option<Found<'a>> {
        let start = self.variable(name).filter(|it| it.decl.name == name.node && is_device_variable(it.decl.node))?;
        // Each variable that is reached, with the mention that leads to it and the place of that mention's holder.
        let mut reached: Vec<(Entity, Option<(Node, usize)>)> = vec![(start, None)];
        let mut seen = FxHashSet::default();
        for next in 0.. {
            if next == MAX_VISITS {
                Cut::Variables.note();
                break;
            }
            for (mention, target) in self.addresses_in(reached.get(next)?.0) {
                if target.decl == start.decl {
                    let steps = std::iter::successors(Some((mention, next)), |&(_, holder)| reached[holder].1);
                    let path: Vec<Node> = steps.map(|(mention, _)| mention).collect();
                    let describe = |&it: &Node| Witness::new(it, format!("this stores the address of `{}`", it.text()));
                    let found = Found::new(name).doubted(path.iter().any(|it| it.is_doubtful()));
                    return Some(found.shown_by(path.iter().rev().map(describe)));
                }
                if target.decl.name.span().key() > name.node.span().key() && seen.insert(target) {
                    reached.push((target, Some((mention, next))));
                }
            }
        }
        None
    }

    fn addresses_in(&self, holder: Entity<'a>) -> Vec<(Node<'a>, Entity<'a>)> {
        let Some(initializer) = holder.decl.initializer() else {
            // `Link* next = this;` in the class.
            let fields = self
                .class_of(holder.at(holder.decl.name))
                .map(|class| self.fields(class.node, class.env))
                .unwrap_or_default();
            return fields
                .iter()
                .filter_map(|it| it.decl.initializer()?.only("this"))
                .map(|this| (this, holder))
                .collect();
        };
        let mentions = initializer.descendants_outside(|it| it.is("sizeof_expression") || it.is("lambda_expression"));
        let address = |mention: Node<'a>| {
            let target =
                self.variable(holder.at(mention.only("identifier")?)).filter(|it| is_device_variable(it.decl.node))?;
            let place = self.whole_place(holder.at(mention));
            let is_taken = place.parent()?.is("pointer_expression") && place.parent()?.operator() == "&";
            (is_taken || matches!(self.type_of(holder.at(place)), Type::Array(..))).then_some((mention, target))
        };
        mentions.filter_map(address).collect()
    }

    /// Whether a braced initializer is all constants, and not all zeros.
    pub fn is_nonzero_constant_list(&self, list: At<'a>) -> bool {
        let values = || entries(list.node).map(|entry| (entry, self.value(list.with(entry))));
        values().all(|(_, value)| value != Value::Runtime)
            && values().any(|(entry, value)| value != Value::Known(0) && !is_zero_literal(entry))
    }

    /// Whether a name is a local variable that is read though nothing ever gives it a value.
    pub fn is_never_initialised(&self, name: At<'a>) -> bool {
        self.variable(name).is_some_and(|variable| {
            let decl = variable.decl;
            let has_constructor = self.class_of(name).is_some_and(|it| !self.is_plain_data(it.node, it.env));
            decl.node.is("declaration")
                && functions::innermost(decl.node).is_some()
                && !is_device_variable(decl.node)
                && !decl.node.has_keyword("static")
                && decl.initializer().is_none()
                && !has_constructor
                && !decl.declarator().is_some_and(|it| it.is("function_declarator"))
                && self.writes(decl).is_empty()
                && self.uses(decl).next().is_some()
        })
    }
}
