//! A kernel has eight or more parameters.

use std::sync::Arc;

use super::Extension;
use crate::facts::{At, Type, functions};
use crate::rules::fixes::macros::Reliance;
use crate::rules::fixes::rewrite::{
    Draft, OrRefuse, Refusal, Rewrite, above_comments, comments, indentation, indentation_step,
    insert_after, insert_before, refuse, verbatim, with_typename, written, written_range,
};
use crate::rules::fixes::{Rewriter, guards, heads, macros};
use crate::syntax::{Node, occurrences};
use crate::text::{Edit, Source, Span};

pub const EXTENSION: Extension = Extension {
    rewriters: &[Rewriter::new(
        "pack-parameters",
        "A kernel's name: packs its parameters into a struct.",
        pack,
    )],
    ..Extension::of("long-parameter-list")
};

struct Parameter {
    name: String,
    /// As a member or a local: without a default, and an array as a pointer.
    declaration: String,
    default: Option<String>,
    is_used: bool,
    comments: String,
}

struct Names {
    record: String,
    maker: String,
    variable: String,
}

fn pack(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let kernel = functions::enclosing(rewrite.finding()?.node).expected()?;
    let name = functions::name(kernel).expected()?;
    if !name.is("identifier") || kernel.has_error() {
        return refuse(
            "the kernel is a specialisation, is defined outside its namespace, or did not parse",
        );
    }
    let mut declarations: Vec<Node> =
        rewrite.program.redeclarations(kernel).iter().map(|decl| decl.node).collect();
    declarations.push(kernel);
    let launches = launches(rewrite, kernel, name.text());
    check_every_use_is_seen(rewrite, kernel, &declarations, &launches)?;

    let names = Names {
        record: rewrite.fresh_name(&format!("{}_params", name.text())),
        maker: rewrite.fresh_name(&format!("make_{}_params", name.text())),
        variable: rewrite.fresh_name("params"),
    };
    let parameters = read_parameters(rewrite, kernel, &declarations)?;
    let first = first_declaration(rewrite, &declarations)?;
    let type_names = |function| {
        functions::parameters(function)
            .map(|parameter| parameter.field("type").map(Node::compact_text))
            .collect::<Vec<_>>()
    };
    if type_names(first) != type_names(kernel) {
        return refuse("the prototype and the definition spell a parameter's type differently");
    }
    let caveat = check_types_can_be_members(rewrite, kernel, first)?;
    let mut edits = vec![
        define_struct(rewrite, first, kernel, &names, &parameters)?,
        unpack(kernel, &names, &parameters)?,
    ];
    for &declaration in &declarations {
        let list = functions::parameter_list(declaration).expected()?;
        let record = format!("{}{}", names.record, template_arguments(declaration)?);
        edits.push(Edit::replace(written(list)?, format!("({record} {})", names.variable)));
    }
    for launch in launches {
        let (callee, list) =
            (functions::called_name(launch).expected()?, launch.field("arguments").expected()?);
        let qualifier: String =
            callee.qualifiers().iter().map(|part| format!("{}::", part.text())).collect();
        let arguments = callee.template_arguments().map(written).transpose()?;
        let maker =
            format!("({qualifier}{}{}", names.maker, arguments.as_ref().map_or("", Span::text));
        edits.push(insert_before(&verbatim(list.child("(").expected()?)?, maker));
        edits.push(insert_after(&verbatim(list.child(")").expected()?)?, ")"));
    }
    let is_c_symbol = declarations.iter().any(|declaration| {
        declaration.ancestors().any(|ancestor| ancestor.is("linkage_specification"))
    });
    // The maker has CUDA's keywords, which a kernel that other compilers build too gets from macros.
    let head = guards::text_before(kernel, name);
    let draft = Draft::new(edits)
        .declaring([names.record, names.maker])
        .unsafe_for(caveat)
        .unsafe_for(macros::second_definition(rewrite, &head, Reliance::Form))
        .unsafe_for(macros::missing_stand_in(rewrite, "__global__", "__host__"));
    Ok(draft.unsafe_if(
        is_c_symbol,
        "code that loads this `extern \"C\"` kernel by name must pass the struct too",
    ))
}

/// A parameter's type may decay, or be incomplete in a prototype; a member's does not.
fn check_types_can_be_members<'a>(
    rewrite: &Rewrite<'a, '_>,
    kernel: Node<'a>,
    first: Node<'a>,
) -> Result<Option<String>, Refusal> {
    let (program, unit) = (rewrite.program, rewrite.program.unit());
    let position = |node: Node| unit.items().position(|item| item == node.item);
    let mut caveat = None;
    for parameter in functions::parameters(kernel) {
        if parameter.field("declarator").is_some_and(|node| !node.is("identifier")) {
            continue;
        }
        let specifier = parameter.field("type").expected()?;
        let (ty, spelled) = (program.type_named(At::new(specifier)), specifier.text());
        match ty {
            Type::Array(..) | Type::Function | Type::Reference(_) => {
                return refuse(format!(
                    "`{spelled}` is an array, a function or a reference; write that parameter as \
                     a pointer first"
                ));
            }
            Type::Record(class, _) if position(class) > position(first) => {
                return refuse(format!("`{spelled}` is defined only after the kernel's prototype"));
            }
            Type::Foreign(..) if unit.lacks_headers => {
                caveat =
                    Some(format!("`{spelled}` is from a missing header, and must be no array"));
            }
            _ if guards::copies_run_code(program, ty) => {
                caveat = Some(format!("`{spelled}` is now copied more often, also on the device"));
            }
            _ => {}
        }
    }
    let list = functions::parameter_list(kernel).expected()?.span();
    if list.text().contains("__grid_constant__") {
        caveat = Some("a `__grid_constant__` parameter becomes a copy for each thread".into());
    }
    Ok(caveat)
}

fn launches<'a>(rewrite: &Rewrite<'a, '_>, kernel: Node<'a>, name: &str) -> Vec<Node<'a>> {
    let nodes =
        rewrite.program.unit().items_mentioning(name).flat_map(|item| item.root().descendants());
    let is_of_kernel = |&call: &Node<'a>| {
        rewrite
            .program
            .callee(At::new(call))
            .is_some_and(|callee| callee.definition == Some(kernel))
    };
    nodes.filter(|node| node.is_launch()).filter(is_of_kernel).collect()
}

/// Looks at the text as written, so that macros, branches that are off and other files all count.
fn check_every_use_is_seen(
    rewrite: &Rewrite,
    kernel: Node,
    declarations: &[Node],
    launches: &[Node],
) -> Result<(), Refusal> {
    let name = functions::name(kernel).expected()?;
    let mentions = declarations
        .iter()
        .filter_map(|&declaration| functions::name(declaration))
        .chain(launches.iter().filter_map(|&node| functions::called_name(node)));
    let seen: Vec<Span> = mentions.map(written).collect::<Result<_, _>>()?;
    let unit = rewrite.program.unit();
    let is_private = (kernel.has_keyword("static") || kernel.item.in_anonymous_namespace)
        && name.span().path() == unit.main_file().source.path;
    let mut sources: Vec<_> = unit.files.iter().map(|file| file.source.clone()).collect();
    if !is_private {
        sources.extend(
            rewrite
                .project
                .files_mentioning(name.text(), &kernel.item.source)
                .into_iter()
                .filter(|source| !defines_own(source, name.text())),
        );
    }
    let unseen = sources
        .iter()
        .flat_map(|source| occurrences(source, name.text()))
        .find(|other| !seen.iter().any(|span| span.contains(other)));
    match unseen {
        Some(span) => {
            let file = span.path().file_name().unwrap_or_default().to_string_lossy();
            refuse(format!(
                "`{}` is also used at {file}:{}, which is not a launch that can be rewritten \
                 from here",
                name.text(),
                span.line()
            ))
        }
        None => Ok(()),
    }
}

/// A source file that includes no project header and only defines a kernel of this name cannot mean
/// ours.
fn defines_own(source: &Arc<Source>, name: &str) -> bool {
    let is_definition = |mention: Span| {
        let before =
            source.text[..mention.range.start].rsplit([';', '}']).next().unwrap_or_default();
        let after =
            source.text[mention.range.end..].split_inclusive([';', '{']).next().unwrap_or_default();
        before.contains("__global__") && !before.contains('{') && after.ends_with('{')
    };
    let declarations = occurrences(source, name)
        .filter(|span| source.text[span.range.end..].trim_start().starts_with('('));
    let mut declarations = declarations.peekable();
    source.path.extension().is_some_and(|name| name == "cu")
        && !source.text.contains("#include \"")
        && declarations.peek().is_some()
        && declarations.all(is_definition)
}

fn read_parameters<'a>(
    rewrite: &Rewrite<'a, '_>,
    kernel: Node<'a>,
    declarations: &[Node<'a>],
) -> Result<Vec<Parameter>, Refusal> {
    let list = written(functions::parameter_list(kernel).expected()?)?;
    if list.text().lines().any(|line| line.trim_start().starts_with('#')) {
        return refuse("the parameter list holds a directive");
    }
    let body = written(kernel.field("body").expected()?)?;
    let nodes: Vec<Node> = functions::parameters(kernel).collect();
    let words = macros::expansions(rewrite, body.text());
    let read = |(index, &node): (usize, &Node<'a>)| {
        let is_odd = |node: Node| matches!(node.kind(), "reference_declarator" | "..." | "auto");
        if node.descendants().any(is_odd) {
            return refuse("a parameter is a reference, a pack or `auto`");
        }
        let name = node.declared().first().map(|decl| decl.name);
        let own = name.map_or_else(
            || rewrite.fresh_name(&format!("unused{index}")),
            |name| name.text().to_owned(),
        );
        let is_used = name.is_some()
            && (kernel
                .field("body")
                .is_some_and(|node| node.descendants().any(|descendant| descendant.text() == own))
                || words.iter().any(|(word, _)| *word == own)
                || occurrences(&body.source, &own).any(|span| body.contains(&span)));
        let default = declarations.iter().find_map(|&declaration| {
            functions::parameters(declaration).nth(index)?.field("default_value")
        });
        let default =
            default.map(|value| written(value).map(|span| span.text().to_owned())).transpose()?;
        Ok(Parameter {
            declaration: member_declaration(node, name, &own)?,
            name: own,
            default,
            is_used,
            comments: comments_on(index, declarations)?,
        })
    };
    nodes.iter().enumerate().map(read).collect()
}

/// The comments of the parameter lists that belong to one parameter: those on its line, else those
/// before it.
fn comments_on(index: usize, declarations: &[Node]) -> Result<String, Refusal> {
    let mut found: Vec<String> = Vec::new();
    for &declaration in declarations {
        let spans: Vec<Span> =
            functions::parameters(declaration).map(written).collect::<Result<_, _>>()?;
        for comment in comments(&written(functions::parameter_list(declaration).expected()?)?) {
            let before = spans.iter().rposition(|span| span.range.end <= comment.range.start);
            let after = spans.iter().position(|span| comment.range.end <= span.range.start);
            let leads = after.is_some_and(|next| {
                spans[next].line() == comment.end().line()
                    && comment.source.text[..comment.range.start].trim_end().ends_with([',', '('])
            });
            let owner = before
                .filter(|&previous| !leads && spans[previous].end().line() == comment.line())
                .or(after)
                .or(before);
            let is_inside = spans.iter().any(|span| span.contains(&comment));
            if owner == Some(index)
                && !is_inside
                && !found.iter().any(|known| known == comment.text())
            {
                found.push(comment.text().to_owned());
            }
        }
    }
    // Nothing may follow a `//` comment but another.
    found.sort_by_key(|comment| comment.starts_with("//"));
    Ok(found.iter().map(|comment| format!("  {comment}")).collect())
}

fn member_declaration(parameter: Node, name: Option<Node>, own: &str) -> Result<String, Refusal> {
    let last =
        parameter.children().filter(|child| child.role() != "default_value").last().expected()?;
    let whole = written_range(parameter.item, parameter.range().start..last.range().end)?;
    let text = with_typename(whole.clone()).text().replace("__grid_constant__ ", "");
    let array = name.and_then(Node::parent).and_then(|node| node.only("array_declarator"));
    match (name, array) {
        (_, Some(array)) => {
            let pointer = if array.parent().is_some_and(|parent| parent.is("array_declarator")) {
                format!("(*{own})")
            } else {
                format!("*{own}")
            };
            Ok(text.replacen(written(array)?.text(), &pointer, 1))
        }
        (Some(name), _) if name.parent().is_some_and(|parent| parent.is("function_declarator")) => {
            None.expected()
        }
        (Some(_), _) => Ok(text),
        (None, _) if text.ends_with([')', ']']) => None.expected(),
        (None, _) => Ok(format!("{text} {own}")),
    }
}

/// The declaration that the compiler reads first, before which the struct must stand.
fn first_declaration<'a>(
    rewrite: &Rewrite<'a, '_>,
    declarations: &[Node<'a>],
) -> Result<Node<'a>, Refusal> {
    let first = rewrite.program.unit().items().find_map(|item| {
        declarations.iter().find(|declaration| std::ptr::eq(declaration.item, item))
    });
    let first = *first.expected()?;
    let in_other_files = declarations
        .iter()
        .filter(|declaration| declaration.item.source.path != first.item.source.path)
        .count();
    if in_other_files > 1
        || declarations.iter().any(|declaration| {
            declaration.is_doubtful() || declaration.fields("declarator").count() > 1
        })
    {
        return refuse(
            "the kernel is declared in several places, and none of them is sure to come first",
        );
    }
    Ok(first)
}

fn template_arguments(function: Node) -> Result<String, Refusal> {
    let Some(list) = function
        .parent()
        .and_then(|parent| parent.only("template_declaration")?.field("parameters"))
    else {
        return Ok(String::new());
    };
    let name = |parameter: Node| {
        let declared = parameter.declared();
        if parameter.kind().starts_with("variadic") {
            return None;
        }
        declared.first().map(|decl| decl.name.text().to_owned())
    };
    let names: Vec<String> = list
        .children()
        .map(name)
        .collect::<Option<_>>()
        .or_refuse("a template parameter is a pack or has no name")?;
    Ok(format!("<{}>", names.join(", ")))
}

fn define_struct(
    rewrite: &Rewrite,
    first: Node,
    kernel: Node,
    names: &Names,
    parameters: &[Parameter],
) -> Result<Edit, Refusal> {
    let arguments = template_arguments(first)?;
    if arguments != template_arguments(kernel)? {
        return refuse(
            "the prototype and the definition name their template parameters differently",
        );
    }
    let head =
        first.parent().and_then(|parent| parent.only("template_declaration")?.field("parameters"));
    let head = head
        .map(written)
        .transpose()?
        .map(|list| format!("template {}\n", list.text()))
        .unwrap_or_default();
    let whole = heads::start(rewrite, first.item.root().first_child().expected()?, first)?;
    let (Names { record, maker, variable }, step) = (names, indentation_step(&written(kernel)?));
    let members: String = parameters
        .iter()
        .map(|parameter| format!("{step}{};{}\n", parameter.declaration, parameter.comments))
        .collect();
    let with_default = |parameter: &Parameter| {
        parameter.default.as_ref().map_or(parameter.declaration.clone(), |value| {
            format!("{} = {value}", parameter.declaration)
        })
    };
    let signature =
        parameters.iter().map(with_default).collect::<Vec<_>>().join(&format!(",\n{step}{step}"));
    let values =
        parameters.iter().map(|parameter| parameter.name.as_str()).collect::<Vec<_>>().join(", ");
    let text = format!(
        "{head}struct {record} {{\n{members}}};\n\n\
         {head}static inline __host__ __device__ {record}{arguments} \
         {maker}(\n{step}{step}{signature}) {{\n\
         {step}{record}{arguments} {variable} = {{{values}}};\n{step}return {variable};\n}}\n\n"
    );
    let place = above_comments(&whole);
    let outer = indentation(&place);
    let indented: String = text
        .lines()
        .map(|line| if line.is_empty() { "\n".to_owned() } else { format!("{outer}{line}\n") })
        .collect();
    Ok(insert_before(&place, format!("{}{outer}", &indented[outer.len()..])))
}

fn unpack(kernel: Node, names: &Names, parameters: &[Parameter]) -> Result<Edit, Refusal> {
    let body = kernel.field("body").expected()?;
    let open = verbatim(body.child("{").expected()?)?;
    let is_one_line = written(body)?.text().lines().count() == 1;
    let gap = if is_one_line {
        " ".to_owned()
    } else {
        format!("\n{}{}", indentation(&written(kernel)?), indentation_step(&written(kernel)?))
    };
    let used = parameters.iter().filter(|parameter| parameter.is_used);
    let locals: String = used
        .map(|parameter| {
            format!("{gap}{} = {}.{};", parameter.declaration, names.variable, parameter.name)
        })
        .collect();
    Ok(insert_after(&open, locals))
}
