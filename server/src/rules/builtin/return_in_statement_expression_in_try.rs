//! A jump inside a statement expression leaves a `try` block or a handler.

use super::Extension;
use crate::facts::{At, Program, Type, functions, jumps};
use crate::rules::fixes::conditional::guard;
use crate::rules::fixes::macros::Reliance;
use crate::rules::fixes::rewrite::{
    Draft, OrRefuse, Refusal, Rewrite, indent, indentation, indentation_step, insert_after,
    insert_before, refuse, verbatim, with_typename, written,
};
use crate::rules::fixes::{Rewriter, macros};
use crate::syntax::{DeclKind, Item, Node, Qualifier, Unit};

pub const EXTENSION: Extension = Extension {
    rewriters: &[
        Rewriter::new(
            "wrap-try-body-in-lambda",
            "A jump, with `@block` the block to wrap.",
            wrap_in_lambda,
        ),
        Rewriter::new(
            "hide-try-from-device-pass",
            "A jump: puts its `try` under `#ifndef __CUDA_ARCH__`.",
            hide_try,
        ),
    ],
    ..Extension::of("return-in-statement-expression-in-try")
};

/// `try { BODY }` becomes `try { return [&]() -> R { BODY }(); }`.
fn wrap_in_lambda(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let block = rewrite.capture("@block")?.node;
    let function = functions::innermost(block).expected()?;
    let result = return_type(function)?;
    let is_last = block.ancestors().take_while(|&ancestor| ancestor != function).all(|node| {
        matches!(node.kind(), "try_statement" | "catch_clause")
            || (node.role() == "body"
                && node.parent() == Some(function)
                && node.children().last().is_some_and(|last| last.contains(block)))
    });
    let may_end_function = result == "void" && is_last;
    if !may_end_function && last_jumps(block).is_none() {
        return refuse("not every path through the block returns");
    }
    let jumps_out = |node: Node| {
        jumps::is_jump(node)
            && !node.is("return_statement")
            && jumps::left_by(node).contains(&block)
    };
    if block.descendants().any(jumps_out) {
        return refuse("a `break`, `continue` or `goto` leaves the block");
    }
    let uses = |names: &[&str]| {
        block
            .descendants()
            .any(|descendant| descendant.is("identifier") && names.contains(&descendant.text()))
    };
    if block.descendants().any(|descendant| descendant.has(Qualifier::Device))
        || uses(&["va_start", "alloca", "__builtin_alloca", "_alloca", "setjmp"])
        || block.descendants().any(|descendant| descendant.kind().starts_with("co_"))
        || has_uncapturable_local(rewrite.program, function, block)
        || function.descendants().any(|descendant| {
            descendant.is("structured_binding_declarator") && !block.contains(descendant)
        })
    {
        return refuse("the block uses something that a lambda cannot capture or enclose");
    }
    let is_hidden = |word: &str| {
        function.declarations_of(word).any(|decl| {
            matches!(decl.kind, DeclKind::Variable | DeclKind::Parameter)
                && function.contains(decl.name)
        })
    };
    if result.split(|c: char| !c.is_alphanumeric() && c != '_').any(is_hidden) {
        return refuse("a variable hides a name in the function's return type");
    }
    let (open, close) =
        (verbatim(block.child("{").expected()?)?, verbatim(block.child("}").expected()?)?);
    // The edits need both braces in one file.
    written(block)?;
    let inside = open.with_range(open.range.end..close.range.start);
    let mut edits = Vec::new();
    if close.source.starts_line(close.range.start) {
        let (step, outer) = (indentation_step(&open), indentation(&close));
        edits.push(insert_after(&open, format!("\n{outer}{step}return [&]() -> {result} {{")));
        edits.extend(indent(&inside, &step));
        edits.push(insert_before(&close, format!("{step}}}();\n{outer}")));
    } else {
        edits.extend([
            insert_after(&open, format!(" return [&]() -> {result} {{")),
            insert_before(&close, "}(); "),
        ]);
    }
    let names = ["__func__", "__FUNCTION__", "__PRETTY_FUNCTION__", "source_location"];
    let names_function = uses(&names) || macros::may_expand_to(rewrite, inside.text(), &names);
    // `return local;` moves a local, and copies a capture.
    let returns_outer_object = block
        .descendants()
        .filter(|descendant| descendant.is("return_statement"))
        .filter_map(Node::first_child)
        .any(|value| {
            let variable = rewrite
                .program
                .variable(At::new(value.unparenthesized()))
                .filter(|entity| !block.contains(entity.decl.name));
            variable.is_some_and(|entity| {
                !matches!(
                    rewrite.program.declared_type(entity),
                    Type::Scalar(_) | Type::Pointer(_) | Type::Enum(_) | Type::Reference(_)
                )
            })
        });
    if returns_outer_object {
        return refuse(
            "the block returns an object from outside it, which a lambda would copy and not move",
        );
    }
    Ok(Draft::new(edits)
        .unsafe_if(names_function, "`__func__` in the block now names the lambda")
        .unsafe_for(other_way_out(rewrite, block, may_end_function)))
}

/// Whether a function declares, outside a block, an unnamed union, or an array of variable length
/// that the block names.
fn has_uncapturable_local<'a>(program: &Program<'a>, function: Node<'a>, block: Node<'a>) -> bool {
    let is_mentioned = |name: Node| block.descendants().any(|node| node.text() == name.text());
    function.descendants_outside(|node| node == block).any(|node| match node.kind() {
        "union_specifier" => node.field("name").is_none(),
        "array_declarator" => {
            node.field("size").is_some_and(|size| !program.is_constant_expression(size))
                && node.declarator_name().is_some_and(is_mentioned)
        }
        _ => false,
    })
}

/// A caveat, if in another build the block may be left by a jump or by its end.
fn other_way_out(rewrite: &Rewrite, block: Node, may_end: bool) -> Option<String> {
    let span = block.span();
    let is_hidden = |(word, _): &(String, _)| {
        matches!(word.as_str(), "break" | "continue" | "goto")
            && !block.descendants().any(|node| node.kind() == word)
    };
    let has_branches = !macros::conditional_lines(span.text()).is_empty();
    if macros::expansions(rewrite, span.text()).iter().any(is_hidden) || (has_branches && !may_end)
    {
        return Some("in other builds, the block may be left without a `return`".into());
    }
    if may_end {
        return None;
    }
    let keywords = last_jumps(block)?.into_iter().filter_map(|jump| jump.all_children().next());
    keywords
        .map(Node::span)
        .find_map(|span| macros::second_definition(rewrite, span.text(), Reliance::Form))
}

fn return_type(function: Node) -> Result<String, Refusal> {
    let declarator = functions::declarator(function);
    let trailing = declarator.and_then(|node| node.child("trailing_return_type")?.first_child());
    let specifier = trailing
        .or(function.field("type"))
        .filter(|node| !node.descendants().any(|descendant| descendant.is("auto")));
    let specifier = specifier.or_refuse("the function's return type is not written out")?;
    let specifier = with_typename(written(specifier)?);
    if trailing.is_some() {
        return Ok(specifier.text().to_owned());
    }
    let wrappers = function
        .field("declarator")
        .into_iter()
        .flat_map(Node::declarator_chain)
        .take_while(|&node| Some(node) != declarator);
    let mut suffix = String::new();
    for wrapper in wrappers {
        let symbol = wrapper
            .all_children()
            .next()
            .filter(|child| matches!(child.text(), "*" | "&" | "&&"))
            .expected()?;
        suffix += symbol.text();
        suffix += if wrapper.has_keyword("const") { " const" } else { "" };
    }
    let qualifiers = ["const", "volatile"].into_iter().filter(|word| function.has_keyword(word));
    let keyword: String = qualifiers.map(|word| format!("{word} ")).collect();
    Ok(format!("{keyword}{}{suffix}", specifier.text()))
}

/// The device pass reads host functions only to find the kernels that they instantiate.
fn hide_try(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let (program, jump) = (rewrite.program, rewrite.finding()?);
    let statement =
        jumps::left_by(jump.node).into_iter().rfind(|node| node.is("try_statement")).expected()?;
    let function = functions::innermost(statement).expected()?;
    if statement.parent() == Some(function) {
        return refuse("the `try` is the function's whole body");
    }
    if return_type(function).is_err()
        && (function.field("type").is_some() || function.is("lambda_expression"))
    {
        return refuse("the function's return type is deduced from the code to hide");
    }
    if program.is_device_code(statement)
        || function.has_keyword("constexpr")
        || statement.descendants().any(|descendant| descendant.is("labeled_statement"))
    {
        return refuse("the device pass needs this code");
    }
    let may_instantiate_kernel =
        statement.descendants().any(|node| may_instantiate(program, jump.with(node)))
            || (has_kernel_template(program.unit()) && has_implicit_template(program.unit()));
    let draft = Draft::new(guard(statement, "#ifndef __CUDA_ARCH__", None)?);
    Ok(draft.unsafe_if(
        may_instantiate_kernel,
        "a kernel template that only this code launches would no longer be compiled",
    ).unsafe_if(
        rewrite.warnings_may_be_errors(),
        "the device pass may now warn of an unused name or a missing `return`, and the flags make \
         warnings errors",
    ))
}

/// The templates of these libraries launch kernels.
const LIBRARIES: [&str; 3] = ["thrust", "cub", "Kokkos"];

fn uses_library(unit: &Unit) -> bool {
    LIBRARIES.iter().any(|name| unit.mentions(name))
}

fn may_be_template(item: &Item) -> bool {
    item.text.contains("template") || item.text.contains("auto")
}

fn has_kernel_template(unit: &Unit) -> bool {
    uses_library(unit) || unit.items_mentioning("__global__").any(may_be_template)
}

/// Whether host code can call a template without naming it: as a constructor, a conversion or an
/// operator. Any declaration, argument or `return` may do so.
fn has_implicit_template(unit: &Unit) -> bool {
    let is_implicit = |function: Node| {
        let is_operator = functions::name(function)
            .is_some_and(|name| name.unqualified().text().starts_with("operator"));
        let is_for_host = function.has(Qualifier::Host) || !function.has(Qualifier::Device);
        is_for_host
            && functions::is_templated(function)
            && (is_operator || functions::is_called_implicitly(function))
    };
    let items = unit.items().filter(|item| !item.heads.is_empty() && may_be_template(item));
    items.flat_map(functions::defined_in).any(is_implicit)
}

/// Whether a node may be the use that instantiates a template, and through it a kernel.
fn may_instantiate<'a>(program: &Program<'a>, at: At<'a>) -> bool {
    let node = at.node;
    let is_template = |part: Type| match part {
        Type::Record(class, _) => functions::is_templated(class),
        Type::Foreign(_, arguments) => !arguments.is_empty() && uses_library(program.unit()),
        _ => false,
    };
    // The address of a kernel template is enough.
    let names_template = || {
        let is_called = node.with_qualifiers().fills("function");
        !is_called
            && program.lookup(at.with(node.with_qualifiers())).iter().any(|found| {
                found.decl.kind == DeclKind::Function && functions::is_templated(found.decl.node)
            })
    };
    match node.kind() {
        "template_function" => !node.base_name().ends_with("_cast"),
        "qualified_identifier"
            if node.qualifiers().first().is_some_and(|first| LIBRARIES.contains(&first.text())) =>
        {
            true
        }
        "lambda_expression" => node.has(Qualifier::Device),
        "call_expression" => match program.callee(at) {
            Some(callee) => functions::is_templated(callee.entity.decl.node),
            None => {
                node.is_launch() || program.is_dependent(node) || may_call_template(program, at)
            }
        },
        "identifier" if names_template() => true,
        "identifier" | "type_identifier" | "template_type" | "field_expression" => {
            program.parts(program.type_at(at).core()).into_iter().any(is_template)
        }
        _ => false,
    }
}

/// For a call whose overload is not known.
fn may_call_template<'a>(program: &Program<'a>, call: At<'a>) -> bool {
    let Some(name) = functions::called_name(call.node) else { return false };
    let found = program.lookup(call.with(name));
    if found.is_empty() {
        // `using namespace` hides that a name is a library's.
        let opens_library = |item: &Item| item.text.contains("using");
        let libraries = LIBRARIES.into_iter();
        return libraries.flat_map(|name| program.unit().items_mentioning(name)).any(opens_library);
    }
    found.iter().any(|entity| functions::is_templated(entity.decl.node))
}

/// The `return` and `throw` statements in which a statement ends. `None` if control may run off it.
fn last_jumps(statement: Node<'_>) -> Option<Vec<Node<'_>>> {
    let (mut pending, mut jumps) = (vec![Some(statement)], Vec::new());
    while let Some(next) = pending.pop() {
        let node = next.filter(|node| !node.is_doubtful())?;
        match node.kind() {
            "return_statement" | "throw_statement" => jumps.push(node),
            "compound_statement" | "else_clause" => pending.push(node.children().last()),
            "if_statement" => {
                pending.extend([node.field("consequence"), node.field("alternative")])
            }
            _ => return None,
        }
    }
    Some(jumps)
}
