//! A very large local array in device code has an initializer that is not all zeros.

use super::{Extension, Trigger};
use crate::facts::{At, Program, Type, Value};
use crate::rules::fixes::Rewriter;
use crate::rules::fixes::rewrite::{
    Draft, OrRefuse, Refusal, Rewrite, insert_before, is_in_block, refuse, surround,
    with_leading_marks, written,
};
use crate::rules::vocabulary::{fact, when};
use crate::syntax::{Item, Node, Qualifier};
use crate::text::{Edit, pattern};

pub const EXTENSION: Extension = Extension {
    triggers: &[Trigger { name: "<initialised array>", within: None, test: has_initialised_array }],
    properties: &[fact(
        "nonzero-constants",
        "A braced list of constants that are not all zero.",
        |program, at| when(is_nonzero_constant_list(program, at), at),
    )
    .only_if(has_nonzero_entry)],
    rewriters: &[Rewriter::new(
        "assign-leading-elements",
        "An array's name, with `@list` its initializer: zeroes it, then assigns.",
        assign_leading_elements,
    )],
    ..Extension::of("large-local-array-partial-initializer")
};

/// In device code, a bound of more than one digit, and then a list that is not just zeros.
fn has_initialised_array(item: &Item) -> bool {
    (item.has(Qualifier::Device) || item.has(Qualifier::Global))
        && pattern!(
            r"(?:[^\d\s\[]|\d\d)\s*\](?:\s*\[\s*\d\s*\])*\s*=?\s*\{[\s{]*(?:[^\s{}0]|0[^}]*[1-9])"
        )
        .is_match(&item.text)
}

/// Whether a braced initializer is all constants, and not all zeros.
fn is_nonzero_constant_list<'a>(program: &Program<'a>, list: At<'a>) -> bool {
    let values = || entries(list.node).map(|entry| (entry, program.value(list.with(entry))));
    values().all(|(_, value)| value != Value::Runtime)
        && values().any(|(entry, value)| value != Value::Known(0) && !is_zero_literal(entry))
}

/// Whether a braced initializer has an entry that is not written as a zero.
fn has_nonzero_entry(list: Node) -> bool {
    entries(list).any(|entry| !is_zero_literal(entry))
}

/// Whether an entry of an initializer is written as a zero.
fn is_zero_literal(entry: Node) -> bool {
    entry.is("number_literal")
        && entry.text().trim_end_matches(['f', 'F', 'l', 'L']).parse() == Ok(0.0)
}

fn entries(list: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    list.descendants_outside(|node| !node.is("initializer_list"))
        .filter(|node| node.is_named() && !node.is("initializer_list"))
}

/// `T a[N] = {1};` becomes `T a[N] = {}; a[0] = 1;`, and a `const` one becomes `static`.
fn assign_leading_elements(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    const MAX_ASSIGNMENTS: usize = 64;
    let (name, list) = (rewrite.finding()?, rewrite.capture("@list")?.node);
    let variable = rewrite.program.variable(name).expected()?;
    let declaration = variable.decl.node;
    if declaration.fields("declarator").count() > 1 || !is_in_block(declaration) {
        return refuse("the array does not have its declaration to itself");
    }
    if declaration.has_keyword("const") || declaration.has_keyword("constexpr") {
        return Ok(Draft::new(vec![insert_before(&with_leading_marks(declaration)?, "static ")]));
    }
    let mut assignments = Vec::new();
    let mut pending =
        vec![(list, rewrite.program.declared_type(variable), name.node.text().to_owned())];
    while let Some((entry, of, place)) = pending.pop() {
        match (of, entry.kind()) {
            (Type::Array(element, _), "initializer_list") => {
                let entries: Vec<Node> = entry.children().collect();
                for (index, entry) in entries.into_iter().enumerate().rev() {
                    pending.push((entry, *element, format!("{place}[{index}]")));
                }
            }
            (Type::Array(..) | Type::Record(..), _) | (_, "initializer_pair") => {
                return None.expected();
            }
            (Type::Scalar(scalar), _) if scalar.lanes > 1 && !entry.is("initializer_list") => {
                return None.expected();
            }
            _ if is_zero_literal(entry) => {}
            _ => assignments.push(format!("{place} = {};", written(entry)?.text())),
        }
    }
    let has_bound = name.node.parent().is_some_and(|parent| parent.field("size").is_some());
    if assignments.len() > MAX_ASSIGNMENTS || !has_bound {
        return refuse("the initializer is too long to write out as assignments");
    }
    let mut edits = surround(declaration, "", &assignments.join(" "), false)?;
    edits.push(Edit::replace(written(list)?, "{}"));
    Ok(Draft::new(edits))
}
