//! A vector `atomicAdd` goes through a pointer into another block's shared memory.

use super::Extension;
use crate::facts::{At, Program, Reach, Type, functions};
use crate::rules::fixes::macros::Reliance;
use crate::rules::fixes::rewrite::{
    Draft, OrRefuse, Refusal, Rewrite, comments, is_in_block, refuse, separator, written,
};
use crate::rules::fixes::{Rewriter, guards};
use crate::syntax::Node;
use crate::text::{Edit, is_header};

pub const EXTENSION: Extension = Extension {
    rewriters: &[Rewriter::new(
        "split-vector-atomic",
        "A call, with `@pointer` and `@value`: one call for each lane.",
        split_lanes,
    )],
    ..Extension::of("vector-atomic-on-cluster-pointer")
};

/// A vector `atomicAdd` is atomic for each lane only, so nothing is lost.
fn split_lanes(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let (program, call) = (rewrite.program, rewrite.finding()?);
    let Some(statement) = call.node.parent().and_then(|parent| parent.only("expression_statement"))
    else {
        return refuse("the old value that the call returns is used");
    };
    let is_yielded = statement.parent().is_some_and(|block| {
        block.children().last() == Some(statement)
            && block.parent().is_some_and(|outer| outer.is("parenthesized_expression"))
    });
    if is_yielded {
        return refuse("the old value that the call returns is used");
    }
    let (pointer, value) = (rewrite.capture("@pointer")?.node, rewrite.capture("@value")?.node);
    if value.is("initializer_list") || comments(&written(statement)?).next().is_some() {
        return refuse("the call has a braced value or a comment inside it; name the value first");
    }
    let reached = program.reached(call.node, Reach::Instantiated);
    let instances: Vec<At> = reached.iter().map(|found| found.at).chain([call]).collect();
    let vector = added_type(program, call, pointer, value).expected()?;
    if instances.iter().any(|&at| added_type(program, at, pointer, value) != Some(vector)) {
        return refuse("other instances of the template add another type here");
    }
    let Type::Scalar(scalar) = vector else { return None.expected() };
    // Anything but the vector itself must first be converted, as the call did.
    let is_vector = instances.iter().all(|at| program.type_of(at.with(value)).decayed() == vector);

    let (mut lines, mut new_names) = (Vec::new(), Vec::new());
    let mut evaluate_once = |node: Node, ty: &str, stem: &str| -> Result<String, Refusal> {
        let text = written(node)?.text().to_owned();
        if node.is("identifier") && ty == "auto" {
            return Ok(text);
        }
        let name = rewrite.fresh_name(stem);
        lines.push(format!("const {ty} {name} = {text};"));
        new_names.push(name.clone());
        Ok(name)
    };
    let target = evaluate_once(pointer, "auto", "target")?;
    let addend = evaluate_once(value, if is_vector { "auto" } else { scalar.name }, "addend")?;
    let name = functions::called_name(call.node).expected()?;
    // 13.5 rejects the scalar `_block` and `_system` forms on a mapped pointer.
    let function = if name.base_name() == "atomicAdd" {
        written(name)?.text().to_owned()
    } else {
        "::atomicAdd".to_owned()
    };
    let each = ["x", "y", "z", "w"].into_iter().take(scalar.lanes.into());
    lines.extend(each.map(|lane| format!("{function}(&{target}->{lane}, {addend}.{lane});")));
    let span = written(statement)?;
    let text = if is_in_block(statement) && new_names.is_empty() {
        lines.join(&separator(&span))
    } else {
        format!("{{ {} }}", lines.join(" "))
    };
    let is_open = is_header(span.path())
        && functions::is_templated(call.node)
        && program.type_of(At::new(pointer)).pointee() != vector;
    Ok(Draft::new(vec![Edit::replace(span, text)])
        .declaring(new_names)
        .unsafe_if(is_open, "other files may instantiate the template with another type")
        .unsafe_if(
            name.base_name() == "atomicAdd_system",
            "where the pointer leads to global memory, the add is no longer atomic for the host",
        )
        .unsafe_for(guards::other_meaning(rewrite, call.node, Reliance::Form)))
}

/// What one instance of the call adds: what the pointer points to, or failing that, the value.
fn added_type<'a>(
    program: &Program<'a>,
    instance: At<'a>,
    pointer: Node<'a>,
    value: Node<'a>,
) -> Option<Type<'a>> {
    let pointee = program.type_of(instance.with(pointer)).pointee();
    let types = [pointee, program.type_of(instance.with(value)).decayed()];
    types.into_iter().find(|ty| matches!(ty, Type::Scalar(_)))
}
