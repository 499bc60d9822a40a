//! Device variables' initializers hold each other's addresses in a cycle.

use rustc_hash::FxHashSet;

use super::{Extension, Trigger};
use crate::facts::{At, Entity, Found, Program, Type, Witness, is_device_variable};
use crate::rules::vocabulary::fact;
use crate::syntax::budget::Cut;
use crate::syntax::{Item, Node};
use crate::text::pattern;

/// How many variables a search for a cycle visits.
const MAX_VISITS: usize = 1000;

pub const EXTENSION: Extension = Extension {
    triggers: &[Trigger {
        name: "<device variable that is no table>",
        within: Some("<device variable>"),
        test: |item| !is_table_of_numbers(item),
    }],
    properties: &[fact(
        "address-cycle",
        "The name of the first device variable in a cycle of initializers that hold addresses.",
        |program, at| Vec::from_iter(address_cycle(program, at)),
    )],
    ..Extension::of("device-initializer-address-cycle")
};

/// Such a table holds no address, and may be too long to parse for nothing.
fn is_table_of_numbers(item: &Item) -> bool {
    pattern!(r"(?-u)^[\w\s:\[\]]*=(?:[\s{},;+-]|\d[\w.']*)*$").is_match(&item.text)
}

/// Holds for a device variable whose initializer leads, by addresses, back to it; in one cycle, for
/// the first only.
fn address_cycle<'a>(program: &Program<'a>, name: At<'a>) -> Option<Found<'a>> {
    let start = program
        .variable(name)
        .filter(|entity| entity.decl.name == name.node && is_device_variable(entity.decl.node))?;
    // Each entry is a variable, the mention that leads to it, and the index of the variable whose
    // initializer has that mention.
    let mut reached: Vec<(Entity, Option<(Node, usize)>)> = vec![(start, None)];
    let mut seen = FxHashSet::default();
    for next in 0.. {
        if next == MAX_VISITS {
            Cut::Variables.note();
            break;
        }
        for (mention, target) in addresses_in(program, reached.get(next)?.0) {
            if target.decl == start.decl {
                let steps =
                    std::iter::successors(Some((mention, next)), |&(_, holder)| reached[holder].1);
                let path: Vec<Node> = steps.map(|(mention, _)| mention).collect();
                let describe = |&node: &Node| {
                    Witness::new(node, format!("this stores the address of `{}`", node.text()))
                };
                let found = Found::new(name).doubted(path.iter().any(|node| node.is_doubtful()));
                return Some(found.shown_by(path.iter().rev().map(describe)));
            }
            if target.decl.name.span().key() > name.node.span().key() && seen.insert(target) {
                reached.push((target, Some((mention, next))));
            }
        }
    }
    None
}

fn addresses_in<'a>(program: &Program<'a>, holder: Entity<'a>) -> Vec<(Node<'a>, Entity<'a>)> {
    let Some(initializer) = holder.decl.initializer() else {
        // `Link* next = this;` in the class.
        let fields = program
            .class_of(holder.at(holder.decl.name))
            .map(|class| program.fields(class.node, class.env))
            .unwrap_or_default();
        return fields
            .iter()
            .filter_map(|entity| entity.decl.initializer()?.only("this"))
            .map(|this| (this, holder))
            .collect();
    };
    let mentions = initializer
        .descendants_outside(|node| node.is("sizeof_expression") || node.is("lambda_expression"));
    let address = |mention: Node<'a>| {
        let target = program
            .variable(holder.at(mention.only("identifier")?))
            .filter(|entity| is_device_variable(entity.decl.node))?;
        let place = program.whole_place(holder.at(mention));
        let is_taken =
            place.parent()?.is("pointer_expression") && place.parent()?.operator() == "&";
        (is_taken || matches!(program.type_of(holder.at(place)), Type::Array(..)))
            .then_some((mention, target))
    };
    mentions.filter_map(address).collect()
}
