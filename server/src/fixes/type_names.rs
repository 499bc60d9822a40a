//! Fixes that change how a type is named.

use super::rewrite::{
    Draft, OrRefuse, Refusal, Rewrite, enclosing_statement, insert_after, insert_before, is_in_block, refuse, surround,
    typename_before, verbatim, written,
};
use crate::facts::{At, Program, Reach, functions, path_of};
use crate::syntax::{Node, occurrences};
use crate::text::Edit;

pub fn tag_struct(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let class = rewrite.capture("@class")?.node;
    let declaration = class.ancestors().find(|it| !it.is("type_descriptor")).expected()?;
    let name = declaration
        .fields("declarator")
        .find(|it| it.is("type_identifier"))
        .or(declaration.field("name"))
        .expected()?;
    if class.declarations_of(name.text()).any(|member| class.contains(member.name)) {
        return refuse("a member has the name that the tag would get");
    }
    let brace = verbatim(class.field("body").and_then(|body| body.child("{")).expected()?)?;
    let head = brace.with_range(0..brace.source.text[..brace.range.start].trim_end().len());
    let ends_in_comment = brace.source.text[brace.source.line_at(head.range.end)].contains("//")
        && brace.source.starts_line(brace.range.start);
    Ok(Draft::new(vec![if ends_in_comment {
        insert_before(&brace, format!("{} ", name.text()))
    } else {
        insert_after(&head, format!(" {}", name.text()))
    }]))
}

pub fn name_aliased_class(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let (mention, aliased) = (rewrite.finding()?.node, rewrite.capture("@aliased")?.node);
    let whole = mention.with_qualifiers();
    let class = rewrite.program.class_template(aliased).and_then(|class| class.declared().first().copied());
    let name = match class {
        Some(decl)
            if path_of(&decl).is_empty() || whole.item.namespace == decl.node.item.namespace && decl.is_global() =>
        {
            decl.name.text().to_owned()
        }
        Some(decl) => format!("{}::{}", path_of(&decl).join("::"), decl.name.text()),
        None => aliased.compact_text().split('<').next().expected()?.to_owned(),
    };
    let parameters =
        aliased.ancestors().find_map(|it| it.only("template_declaration")?.field("parameters")).expected()?;
    let spelled = |it: Node| {
        it.declared()
            .first()
            .map(|decl| decl.name.text().to_owned() + if it.kind().starts_with("variadic") { "..." } else { "" })
    };
    let passed = aliased.template_arguments().into_iter().flat_map(Node::children).map(|it| Some(it.compact_text()));
    let only_forwards = parameters.children().map(spelled).eq(passed) && name.ends_with(&*aliased.base_name());
    Ok(Draft::new(vec![Edit::replace(written(whole)?, name)])
        .unsafe_if(!only_forwards, "the alias fixes or reorders arguments, which are now deduced"))
}

pub fn use_half(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    const HEADER: &str = "cuda_fp16.h";
    let names = ["_Float16", "__fp16"];
    if let Some(mixed) = mixed_operation(rewrite.program, &names) {
        return refuse(format!(
            "line {} mixes it with another type, which is ambiguous for `__half`",
            mixed.span().line()
        ));
    }
    let files = rewrite.program.unit().files.iter().map(|file| &file.source);
    let mut edits = Vec::new();
    for source in files {
        let mentions: Vec<_> = names.iter().flat_map(|name| occurrences(source, name)).collect();
        let Some(first) = mentions.iter().min_by_key(|it| it.range.start) else { continue };
        if !source.text[..first.range.start].contains(HEADER) {
            // After the opening comment, where no `#if` or namespace can enclose it.
            let code = crate::syntax::Lexer::code(&source.text, 0..source.text.len()).next().expected()?.range.start;
            let is_directive = source.text[code..].starts_with('#');
            let start = if source.starts_line(code) { source.line_at(code).start } else { code };
            let top = first.with_range(super::rewrite::above_comments(&first.with_range(start..start)).range);
            edits.push(insert_before(&top, format!("#include <{HEADER}>\n{}", if is_directive { "" } else { "\n" })));
        }
        edits.extend(mentions.into_iter().map(|span| Edit::replace(span, "__half")));
    }
    Ok(Draft::new(edits))
}

/// An operator of the main file or of device code with one operand of these types, and one of another.
fn mixed_operation<'a>(program: &Program<'a>, names: &[&str]) -> Option<Node<'a>> {
    let is_mixed = |at: At<'a>| {
        let operands = at.node.children().filter(|it| it.role() != "condition");
        operands.filter(|&it| names.contains(&program.type_of(at.with(it)).name().as_str())).count() == 1
    };
    let nodes = program
        .unit()
        .main_items()
        .chain(program.reached_items(Reach::Generated))
        .flat_map(|item| item.root().descendants());
    let mut operations = nodes.filter(|it| matches!(it.kind(), "binary_expression" | "conditional_expression"));
    operations.find(|&node| program.reached(node, Reach::Instantiated).into_iter().any(|found| is_mixed(found.at)))
}

/// `T (&a)[n]` becomes `Array& a`, after `using Array = T[n];`.
pub fn alias_array_parameter(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let (parameter, lambda) = (rewrite.finding()?, rewrite.capture("@lambda")?.node);
    let node = parameter.node;
    let is_lambdas_own = |name| {
        rewrite
            .program
            .lookup(parameter.with(name))
            .first()
            .is_some_and(|it| lambda.contains(it.decl.name) && !node.contains(it.decl.name))
    };
    if functions::is_placeholder(node)
        || node.descendants().filter(|it| it.kind().ends_with("identifier")).any(is_lambdas_own)
    {
        return refuse("the element type is `auto` or the lambda's own parameter, which no alias outside it can name");
    }
    let statement = enclosing_statement(lambda).filter(|&it| is_in_block(it) || !it.is("declaration")).expected()?;
    let whole = written(node)?;
    let (alias, own) = (rewrite.fresh_name("Param"), node.declared().first().map(|decl| decl.name));
    let mut spelled = whole.text().to_owned();
    if let Some(name) = own.map(verbatim).transpose()? {
        spelled.replace_range(name.range.start - whole.range.start..name.range.end - whole.range.start, "");
    }
    if node.field("default_value").is_some() || !typename_before(&whole).is_empty() {
        return None.expected();
    }
    let mut edits = surround(statement, &format!("using {alias} = {};", spelled.trim_end()), "", false)?;
    edits.push(Edit::replace(whole, format!("{alias} {}", own.map_or("", Node::text)).trim_end()));
    Ok(Draft::new(edits).declaring([alias]))
}
