//! A `constexpr` destructor calls a function before the class template that defines it as a friend
//! is instantiated.

use super::Extension;
use crate::facts::{At, Found, Program, functions};
use crate::rules::vocabulary::fact;
use crate::syntax::{Item, Node};

pub const EXTENSION: Extension = Extension {
    links: &[fact(
        "early-destructor",
        "From a friend that a class template defines: the `constexpr` of a destructor that calls it before and after that class is used.",
        |program, at| early_destructor(program, at).into_iter().collect(),
    )],
    ..Extension::of("friend-used-before-its-class")
};

fn early_destructor<'a>(program: &Program<'a>, friend: At<'a>) -> Option<Found<'a>> {
    let (unit, name) = (program.unit(), functions::name(friend.node)?.text());
    let class = class_name(friend.node)?;
    let place = |item: &Item| unit.items().position(|it| std::ptr::eq(it, item));
    let is_prototype = |item: &&Item| !item.text.contains('{');
    let declared = place(unit.items_declaring(name).find(is_prototype)?)?;
    let derived = unit
        .items_mentioning(class)
        .find(|it| !std::ptr::eq(*it, friend.node.item) && !is_prototype(it));
    let instantiated = place(derived?)?;
    let mut functions = unit.items_mentioning(name).flat_map(functions::defined_in);
    functions.find_map(|destructor| {
        functions::name(destructor)?.only("destructor_name")?;
        let keyword = destructor.children().find(|it| it.text() == "constexpr")?;
        destructor.descendants().filter_map(functions::called_name).find(|it| it.text() == name)?;
        let handle = class_name(destructor).filter(|_| functions::is_templated(destructor))?;
        // An alias instantiates nothing.
        let users = unit
            .items_mentioning(handle)
            .filter(|it| !is_prototype(it) && !it.text.starts_with("template"));
        let places: Vec<usize> = users.filter_map(place).collect();
        let is_early = places.iter().any(|it| (declared..instantiated).contains(it));
        (is_early && places.iter().any(|&it| it > instantiated))
            .then(|| Found::new(At::new(keyword)))
    })
}

fn class_name(member: Node<'_>) -> Option<&str> {
    Some(member.ancestors().find(|it| it.is_record())?.field("name")?.text())
}
