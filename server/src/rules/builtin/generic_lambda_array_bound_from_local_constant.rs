//! A generic lambda's parameter has an array bound from a dependent local constant.

use super::{Extension, Trigger};
use crate::facts::functions;
use crate::rules::fixes::Rewriter;
use crate::rules::fixes::rewrite::{
    Draft, OrRefuse, Refusal, Rewrite, enclosing_statement, is_in_block, refuse, surround,
    verbatim, with_typename, written,
};
use crate::rules::vocabulary::{nodes, syntactic};
use crate::syntax::{Cursor, Item, Node, Token, seek};
use crate::text::Edit;

pub const EXTENSION: Extension = Extension {
    triggers: &[Trigger {
        name: "<lambda array parameter>",
        within: Some("<lambda>"),
        test: may_have_lambda_with_array,
    }],
    links: &[syntactic(
        "array-bound",
        "Each name in an array bound that stays part of a parameter's type.",
        |_, at| nodes(at, array_bounds(at.node)),
    )],
    rewriters: &[Rewriter::new(
        "alias-array-parameter",
        "A parameter of `@lambda`: names its type before the lambda.",
        alias_array_parameter,
    )],
    ..Extension::of("generic-lambda-array-bound-from-local-constant")
};

/// The names in the array bounds of a parameter's type, less the bound that decays to a pointer.
fn array_bounds(parameter: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let chain = parameter.field("declarator").into_iter().flat_map(Node::declarator_chain);
    let decaying = chain.filter(|node| node.kind().ends_with("_declarator")).last();
    let bounds = parameter
        .descendants()
        .filter(move |&descendant| Some(descendant) != decaying)
        .filter_map(|node| node.field("size").or(node.field("indices")));
    bounds.flat_map(Node::descendants).filter(|node| node.is("identifier"))
}

/// `T (&a)[n]` becomes `Array& a`, after `using Array = T[n];`.
fn alias_array_parameter(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let (parameter, lambda) = (rewrite.finding()?, rewrite.capture("@lambda")?.node);
    let node = parameter.node;
    let is_lambdas_own = |name| {
        rewrite.program.lookup(parameter.with(name)).first().is_some_and(|entity| {
            lambda.contains(entity.decl.name) && !node.contains(entity.decl.name)
        })
    };
    if functions::is_placeholder(node)
        || node
            .descendants()
            .filter(|descendant| descendant.kind().ends_with("identifier"))
            .any(is_lambdas_own)
    {
        return refuse(
            "the element type is `auto` or the lambda's own parameter, which no alias outside it \
             can name",
        );
    }
    let statement = enclosing_statement(lambda)
        .filter(|&node| is_in_block(node) || !node.is("declaration"))
        .expected()?;
    let is_statements_own = |name| {
        rewrite.program.lookup(parameter.with(name)).first().is_some_and(|entity| {
            statement.contains(entity.decl.name) && !node.contains(entity.decl.name)
        })
    };
    if node.descendants().filter(|name| name.kind().ends_with("identifier")).any(is_statements_own)
    {
        return refuse("the type uses a name that the lambda's own statement declares");
    }
    let whole = written(node)?;
    if ["[[", "...", "__attribute__", "register "].iter().any(|part| whole.text().contains(part)) {
        return refuse("the parameter is a pack or has an attribute, which an alias cannot take");
    }
    let (alias, own) = (rewrite.fresh_name("Param"), node.declared().first().map(|decl| decl.name));
    let mut spelled = whole.text().to_owned();
    if let Some(name) = own.map(verbatim).transpose()? {
        spelled.replace_range(
            name.range.start - whole.range.start..name.range.end - whole.range.start,
            "",
        );
    }
    if node.field("default_value").is_some() || with_typename(whole.clone()) != whole {
        return None.expected();
    }
    let mut edits =
        surround(statement, &format!("using {alias} = {};", spelled.trim_end()), "", false)?;
    edits.push(Edit::replace(whole, format!("{alias} {}", own.map_or("", Node::text)).trim_end()));
    Ok(Draft::new(edits).declaring([alias]))
}

fn may_have_lambda_with_array(item: &Item) -> bool {
    let tokens = item.tokens();
    (1..tokens.len()).any(|at| {
        tokens.before(at) == "]"
            && matches!(tokens.text(at), "(" | "<")
            && has_array_parameter(&tokens, at)
    })
}

/// Whether the parameters that begin at `at`, perhaps after template parameters, may have a `[`.
fn has_array_parameter(tokens: &[Token], at: usize) -> bool {
    let at = if tokens[at].is("<") { tokens.after_angles(at).unwrap_or(at) } else { at };
    let mut depth = 0;
    let end = seek(tokens, at, |token| {
        depth += token.nesting();
        token.is("[") || depth < 0 || (depth == 0 && (token.is(")") || token.is(";")))
    });
    end.is_some_and(|end| tokens[end].is("["))
}
