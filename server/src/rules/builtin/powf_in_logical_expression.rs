//! `powf()` is an operand of a logical operator in device code for sm_1x.

use super::Extension;
use crate::facts::{At, Program, functions, jumps};
use crate::rules::fixes::Rewriter;
use crate::rules::fixes::rewrite::{
    Draft, OrRefuse, Refusal, Rewrite, enclosing_statement, refuse, surround, written,
};
use crate::syntax::Node;
use crate::text::Edit;

pub const EXTENSION: Extension = Extension {
    rewriters: &[Rewriter::new(
        "hoist-call",
        "A call that returns `float`: computes it before its statement.",
        hoist_call,
    )],
    ..Extension::of("powf-in-logical-expression")
};

fn hoist_call(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let (program, call) = (rewrite.program, rewrite.finding()?);
    let mut statement =
        enclosing_statement(call.node).or_refuse("the call is not in a statement")?;
    if jumps::is_loop(statement) {
        return refuse("the call is in a loop's header, and must be made again on each round");
    }
    if ["static", "constexpr"].iter().any(|keyword| statement.has_keyword(keyword)) {
        return refuse("the call initialises a variable that a temporary cannot initialise");
    }
    let span = written(call.node)?;
    let is_declared_here = |name| {
        program.variable(call.with(name)).is_some_and(|entity| statement.contains(entity.decl.name))
    };
    if call.node.descendants().any(is_declared_here) {
        return refuse("the call uses a variable that its own statement declares");
    }
    if !call.node.item.is_plain(&call.node.range())
        || call.node.is_doubtful() != statement.is_doubtful()
    {
        return refuse(
            "the call is in a macro's argument or a branch of `#if` that its statement is not in",
        );
    }
    let may_be_skipped = call
        .node
        .ancestors()
        .take_while(|&ancestor| ancestor != statement)
        .any(|outer| is_skippable(call.node, outer));
    let header = statement.field("condition").unwrap_or(statement);
    let changes_order = header.descendants().any(|descendant| {
        !descendant.contains(call.node)
            && descendant.is_named()
            && descendant.parent().is_some_and(|parent| parent.contains(call.node))
            && program.has_side_effects(call.with(descendant))
    });
    let has_risky_argument =
        functions::arguments(call.node).any(|argument| may_fault(program, call.with(argument)));

    let name = rewrite.fresh_name("power");
    // No jump may pass an initialised declaration; one without an initializer is fine.
    let has_jumps = statement.ancestors().any(|ancestor| ancestor.is("case_statement"))
        || functions::innermost(statement).is_some_and(|node| {
            node.descendants().any(|descendant| descendant.is("labeled_statement"))
        });
    let declaration =
        if has_jumps { format!("float {name}; {name}") } else { format!("float {name}") };
    if statement.parent().is_some_and(|parent| parent.is("attributed_statement")) {
        statement = statement.parent().expected()?;
    }
    let mut edits = surround(statement, &format!("{declaration} = {};", span.text()), "", false)?;
    edits.push(Edit::replace(span, &name));
    Ok(Draft::new(edits)
        .declaring([name])
        .unsafe_if(
            may_be_skipped && has_risky_argument,
            "its arguments are now evaluated even where the operator skipped them",
        )
        .unsafe_if(
            changes_order,
            "it is now evaluated before the side effects of the rest of its statement",
        ))
}

/// Whether `outer` may leave `node` unevaluated.
fn is_skippable(node: Node, outer: Node) -> bool {
    let first = match (outer.kind(), outer.operator()) {
        ("binary_expression", "&&" | "||" | "and" | "or") => outer.field("left"),
        ("conditional_expression", _) => outer.field("condition"),
        ("sizeof_expression" | "decltype", _) => None,
        _ => return false,
    };
    !first.is_some_and(|first| first.contains(node))
}

/// A guard may be what keeps a read in bounds or a divisor from being zero.
fn may_fault<'a>(program: &Program<'a>, argument: At<'a>) -> bool {
    program.has_side_effects(argument)
        || argument.node.descendants().any(|node| match (node.kind(), node.operator()) {
            ("subscript_expression" | "pointer_expression", _) | ("field_expression", "->") => true,
            ("binary_expression", "/" | "%") => {
                !matches!(&*program.type_of(argument.with(node)).name(), "float" | "double")
            }
            _ => false,
        })
}
