//! Keeps a statement from the part of the compiler that dies of it.

use super::rewrite::{
    Draft, OrRefuse, Refusal, Rewrite, ends_line, indent, indentation, indentation_step, insert_after, insert_before,
    is_in_block, refuse, rest_of_line, verbatim, with_leading_marks, written_range,
};
use crate::facts::{At, Program, Type, functions, jumps};
use crate::syntax::{Node, Qualifier};
use crate::text::{Edit, Span};

/// `try { BODY }` becomes `try { return [&]() -> R { BODY }(); }`.
pub fn wrap_in_lambda(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let block = rewrite.capture("@block")?.node;
    let function = functions::innermost(block).expected()?;
    let result = return_type(function)?;
    let is_last = block.ancestors().take_while(|&it| it != function).all(|it| {
        matches!(it.kind(), "try_statement" | "catch_clause")
            || (it.role() == "body"
                && it.parent() == Some(function)
                && it.children().last().is_some_and(|last| last.contains(block)))
    });
    let may_end_function = result == "void" && is_last;
    if !may_end_function && !jumps::never_falls_through(block) {
        return refuse("not every path through the block returns");
    }
    let jumps_out = |it: Node| jumps::is_jump(it) && !it.is("return_statement") && jumps::left_by(it).contains(&block);
    if block.descendants().any(jumps_out) {
        return refuse("a `break`, `continue` or `goto` leaves the block");
    }
    let uses = |names: &[&str]| block.descendants().any(|it| it.is("identifier") && names.contains(&it.text()));
    if block.descendants().any(|it| it.has(Qualifier::Device))
        || uses(&["va_start", "alloca"])
        || function.descendants().any(|it| it.is("structured_binding_declarator") && !block.contains(it))
    {
        return refuse("the block uses something that a lambda cannot capture or enclose");
    }
    let (open, close) = (verbatim(block.child("{").expected()?)?, verbatim(block.child("}").expected()?)?);
    let inside = open.with_range(open.range.end..close.range.start);
    let mut edits = Vec::new();
    if close.source.starts_line(close.range.start) {
        let (step, outer) = (indentation_step(&open), indentation(&close));
        edits.push(insert_after(&open, format!("\n{outer}{step}return [&]() -> {result} {{")));
        edits.extend(indent(&inside, &step));
        edits.push(insert_before(&close, format!("{step}}}();\n{outer}")));
    } else {
        edits.extend([insert_after(&open, format!(" return [&]() -> {result} {{")), insert_before(&close, "}(); ")]);
    }
    let names_function = uses(&["__func__", "__FUNCTION__", "__PRETTY_FUNCTION__"]);
    // `return local;` moves a local, and copies a capture.
    let returns_outer_object =
        block.descendants().filter(|it| it.is("return_statement")).filter_map(Node::first_child).any(|value| {
            let variable = rewrite.program.variable(At::new(value)).filter(|it| !block.contains(it.decl.name));
            variable.is_some_and(|it| {
                !matches!(
                    rewrite.program.declared_type(it),
                    Type::Scalar(_) | Type::Pointer(_) | Type::Enum(_) | Type::Reference(_)
                )
            })
        });
    if returns_outer_object {
        return refuse("the block returns an object from outside it, which a lambda would copy and not move");
    }
    Ok(Draft::new(edits).unsafe_if(names_function, "`__func__` in the block now names the lambda"))
}

fn return_type(function: Node) -> Result<String, Refusal> {
    let declarator = functions::declarator(function);
    let trailing = declarator.and_then(|it| it.child("trailing_return_type")?.first_child());
    let specifier = trailing.or(function.field("type")).filter(|it| !it.descendants().any(|it| it.is("auto")));
    let specifier = specifier.or_refuse("the function's return type is not written out")?;
    if trailing.is_some() {
        return Ok(written_range(function.item, specifier.range())?.text().to_owned());
    }
    let wrappers = function
        .field("declarator")
        .into_iter()
        .flat_map(Node::declarator_chain)
        .take_while(|&it| Some(it) != declarator);
    let mut suffix = String::new();
    for wrapper in wrappers {
        let symbol = wrapper.all_children().next().filter(|it| matches!(it.text(), "*" | "&" | "&&")).expected()?;
        suffix += symbol.text();
        suffix += if wrapper.has_keyword("const") { " const" } else { "" };
    }
    let keyword = if function.has_keyword("const") { "const " } else { "" };
    let needs_typename = functions::is_templated(function)
        && with_leading_marks(function)?.text().split('(').next().is_some_and(|head| head.contains("typename"));
    Ok(format!(
        "{keyword}{}{}{suffix}",
        if needs_typename { "typename " } else { "" },
        written_range(function.item, specifier.range())?.text()
    ))
}

/// The device pass reads host functions only to find the kernels that they instantiate.
pub fn hide_try(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let (program, jump) = (rewrite.program, rewrite.finding()?);
    let statement = jumps::left_by(jump.node).into_iter().rfind(|it| it.is("try_statement")).expected()?;
    let function = functions::innermost(statement).expected()?;
    if statement.parent() == Some(function) {
        return refuse("the `try` is the function's whole body");
    }
    if return_type(function).is_err() && (function.field("type").is_some() || function.is("lambda_expression")) {
        return refuse("the function's return type is deduced from the code to hide");
    }
    if program.is_device_code(statement) || statement.descendants().any(|it| it.is("labeled_statement")) {
        return refuse("the device pass needs this code");
    }
    let may_instantiate_kernel = statement.descendants().any(|node| may_instantiate(program, jump.with(node)));
    let draft = Draft::new(guard(statement, "#ifndef __CUDA_ARCH__", None)?);
    Ok(draft.unsafe_if(
        may_instantiate_kernel,
        "a kernel template that only this code launches would no longer be compiled",
    ))
}

/// Whether a node may be the use that instantiates a template, and through it a kernel.
fn may_instantiate<'a>(program: &Program<'a>, at: At<'a>) -> bool {
    let node = at.node;
    let is_template = |of: Type| matches!(of.core(), Type::Record(class, _) if functions::is_templated(class));
    match node.kind() {
        "template_function" => !node.base_name().ends_with("_cast"),
        "qualified_identifier"
            if matches!(node.qualifiers().first().map(|it| it.text()), Some("thrust" | "cub" | "Kokkos")) =>
        {
            true
        }
        "lambda_expression" => node.has(Qualifier::Device),
        "call_expression" => {
            program.callee(at).map_or(node.is_launch(), |it| functions::is_templated(it.entity.decl.node))
        }
        "identifier" | "type_identifier" | "template_type" | "field_expression" => is_template(program.type_at(at)),
        _ => false,
    }
}

/// Puts a statement under a directive, with another for the `#else`.
pub fn guard(statement: Node, directive: &str, otherwise: Option<&str>) -> Result<Vec<Edit>, Refusal> {
    let span = with_leading_marks(statement)?;
    if !statement.item.is_plain(&statement.range()) && is_in_macro_argument(statement) {
        return refuse("the code is in a macro's argument, where no `#if` may stand");
    }
    let (source, outer) = (&span.source, indentation(&span));
    let (open, close) = if is_in_block(statement) { ("", "") } else { ("{", "}") };
    let opening = if source.starts_line(span.range.start) && open.is_empty() {
        Edit::replace(line_start(&span), format!("{directive}\n"))
    } else {
        let blanks = source.text[..span.range.start].trim_end_matches([' ', '\t']).len()..span.range.start;
        match open {
            "" => Edit::replace(span.with_range(blanks), format!("\n{directive}\n{outer}")),
            _ => insert_before(&span, format!("{open}\n{directive}\n{outer}")),
        }
    };
    let otherwise = otherwise.map(|code| format!("\n#else\n{outer}{code}")).unwrap_or_default();
    let rest = rest_of_line(&span);
    let closing = if close.is_empty() && ends_line(&span) {
        insert_after(&rest, format!("{otherwise}\n#endif"))
    } else {
        let code = rest.text().trim_start();
        let blanks = rest.range.start..rest.range.end - code.len();
        let gap = if close.is_empty() || code.is_empty() { "" } else { " " };
        Edit::replace(span.with_range(blanks), format!("{otherwise}\n#endif\n{outer}{close}{gap}"))
    };
    Ok(vec![opening, closing])
}

fn is_in_macro_argument(statement: Node) -> bool {
    statement.parent().is_none_or(|outer| !outer.item.is_plain(&outer.range()))
}

fn line_start(span: &Span) -> Span {
    let start = span.source.line_at(span.range.start).start;
    span.with_range(start..start)
}

/// Puts a statement under `#if` and the rule's `condition`, with its `otherwise` for the other architectures.
pub fn guard_by_architecture(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let node = rewrite.finding()?.node;
    let statement = node.parent().and_then(|it| it.only("expression_statement")).expected()?;
    let condition = rewrite.found.value("condition").expected()?;
    Ok(Draft::new(guard(statement, &format!("#if {condition}"), rewrite.found.value("otherwise").as_deref())?))
}
