//! Fixes that change where data lives or how it is passed.

use super::rewrite::{
    Draft, OrRefuse, Refusal, Rewrite, delete, insert_after, insert_before, is_in_block, refuse, surround,
    typename_before, verbatim, with_leading_marks, written,
};
use crate::facts::{At, Type, functions, is_zero_literal};
use crate::syntax::{Node, Qualifier};
use crate::text::Edit;

pub fn constant_to_device(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let (program, name) = (rewrite.program, rewrite.finding()?);
    let variable = program.variable(name).expected()?.decl;
    let declarations =
        if variable.is_global() { program.globals_named(name.node.text()).to_vec() } else { vec![variable] };
    let mut edits = Vec::new();
    for declaration in
        declarations.iter().filter(|it| it.node.item.namespace == variable.node.item.namespace).map(|it| it.node)
    {
        let mark = declaration.own_marks().find(|mark| mark.is(Qualifier::Constant)).expected()?;
        let is_only_keyword = mark.is_written
            || declaration.own_marks().filter(|it| it.span == mark.span).count() == 1
                && written(declaration).is_ok_and(|it| !it.contains(&mark.span));
        if !is_only_keyword {
            return refuse("`__constant__` comes from a macro that stands for more than that");
        }
        edits.push(if declaration.has(Qualifier::Device) {
            delete(mark.span.clone())
        } else {
            Edit::replace(mark.span.clone(), "__device__")
        });
    }
    let is_shared = program.mode().rdc && !variable.node.has_keyword("static");
    Ok(Draft::new(edits).unsafe_if(is_shared, "other files that declare it `extern __constant__` must change too"))
}

/// `T a[N] = {1};` becomes `T a[N] = {}; a[0] = 1;`, and a `const` one becomes `static`.
pub fn assign_leading_elements(rewrite: &Rewrite) -> Result<Draft, Refusal> {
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
    let mut pending = vec![(list, rewrite.program.declared_type(variable), name.node.text().to_owned())];
    while let Some((entry, of, place)) = pending.pop() {
        match (of, entry.kind()) {
            (Type::Array(element, _), "initializer_list") => {
                let entries: Vec<Node> = entry.children().collect();
                pending.extend(
                    entries
                        .into_iter()
                        .enumerate()
                        .rev()
                        .map(|(index, it)| (it, *element, format!("{place}[{index}]"))),
                );
            }
            (Type::Array(..) | Type::Record(..), _) | (_, "initializer_pair") => return None.expected(),
            (Type::Scalar(scalar), _) if scalar.lanes > 1 && !entry.is("initializer_list") => return None.expected(),
            _ if is_zero_literal(entry) => {}
            _ => assignments.push(format!("{place} = {};", written(entry)?.text())),
        }
    }
    let has_bound = name.node.parent().is_some_and(|it| it.field("size").is_some());
    if assignments.len() > MAX_ASSIGNMENTS || !has_bound {
        return refuse("the initializer is too long to write out as assignments");
    }
    let mut edits = surround(declaration, "", &assignments.join(" "), false)?;
    edits.push(Edit::replace(written(list)?, "{}"));
    Ok(Draft::new(edits))
}

pub fn pass_by_reference(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let (program, parameter) = (rewrite.program, rewrite.capture("@parameter")?);
    let function = functions::enclosing(parameter.node).expected()?;
    if parameter.node.declared().first().is_some_and(|&decl| !program.writes(decl).is_empty()) {
        return refuse("the function may change its copy");
    }
    let index = functions::parameters(function).position(|it| it == parameter.node).expected()?;
    let mut edits = Vec::new();
    for declaration in program.redeclarations(function).iter().map(|it| it.node).chain([function]) {
        let own = functions::parameters(declaration).nth(index).expected()?;
        let specifiers =
            own.children().filter(|it| !matches!(it.role(), "declarator" | "default_value")).last().expected()?;
        edits.push(insert_after(&written(specifiers)?, if own.has_keyword("const") { "&" } else { " const&" }));
    }
    let is_store =
        |it: Node| it.is("assignment_expression") && it.field("left").is_some_and(|left| !left.is("identifier"));
    let may_alias = function
        .descendants()
        .any(|it| is_store(it) || it.is("call_expression") && program.has_side_effects(At::new(it)));
    Ok(Draft::new(edits)
        .unsafe_if(may_alias, "the function now sees what it, or another thread, writes to the original")
        .unsafe_if(
            program.mode().rdc && functions::is_external(function),
            "other files that declare the function must change too",
        ))
}

/// Removes one attribute, and its brackets if it is alone in them.
pub fn remove_attribute(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let list = rewrite.capture("@attribute")?.node.parent().expected()?;
    if list.children().count() > 1 {
        return None.expected();
    }
    Ok(Draft::new(vec![delete(written(list)?)]))
}

/// `offsetof(T, a[i])` becomes `(offsetof(T, a[0]) + (i) * sizeof(((T*)0)->a[0]))`.
pub fn offset_by_arithmetic(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let (call, operation) = (rewrite.finding()?.node, rewrite.capture("@index")?.node);
    let subscript = operation
        .ancestors()
        .take_while(|&it| it != call)
        .filter(|it| it.is("subscript_expression") && it.field("indices").is_some_and(|it| it.contains(operation)))
        .last()
        .expected()?;
    let index = written(subscript.field("indices").and_then(Node::first_child).expected()?)?;
    let class =
        written(call.field("function").and_then(Node::template_arguments).and_then(Node::first_child).expected()?)?;
    let array = written(subscript.field("argument").expected()?)?;
    verbatim(subscript.field("indices").and_then(|it| it.child("]")).expected()?)?;
    let (whole, prefix) = (written(call)?, typename_before(&class));
    let scaled = format!(
        " + ({}) * sizeof(static_cast<{prefix}{}*>(nullptr)->{}[0]))",
        index.text(),
        class.text(),
        array.text()
    );
    Ok(Draft::new(vec![insert_before(&whole, "("), Edit::replace(index, "0"), insert_after(&whole, scaled)]))
}
