//! What `#is?` can ask.

use super::{Fact, fact, syntactic, when};
use crate::facts::{Program, Reach, Type, Value, functions, is_device_variable};
use crate::syntax::{Node, Qualifier};

pub const PROPERTIES: &[Fact] = &[
    fact("kernel", "A `__global__` function.", |program, at| when(program.is_kernel(at.node), at)),
    fact(
        "device-code",
        "In a function that is compiled for the GPU, used or not.",
        |program, at| when(program.is_device_code(at.node), at),
    ),
    fact(
        "instantiated",
        "Outside templates, or in one that is used. Holds once for each instantiation.",
        |program, at| program.reached(at.node, Reach::Instantiated),
    ),
    fact(
        "generated",
        "In device code that the front end translates: a kernel, an external function, or what \
         they use.",
        |program, at| program.reached(at.node, Reach::Generated),
    ),
    fact(
        "emitted",
        "In device code that is left in the PTX, after unused and dead code is dropped.",
        |program, at| {
            let mut answers = program.reached(at.node, Reach::Emitted);
            answers.retain(|found| !program.is_unused_asm(found.at));
            answers
        },
    ),
    syntactic("templated", "A template, or inside one.", |_, at| {
        when(functions::is_templated(at.node), at)
    }),
    syntactic(
        "generic",
        "A function or lambda with `auto` or template parameters of its own.",
        |_, at| when(functions::is_generic(at.node), at),
    ),
    fact(
        "library-call",
        "A call of a function that the project does not define.",
        |program, at| {
            when(
                program.callee(at).is_none_or(|callee| callee.definition.is_none())
                    && !program.is_project_method_call(at),
                at,
            )
        },
    ),
    fact(
        "library-type",
        "A value or a type whose class the project does not define.",
        |program, at| when(matches!(program.type_at(at).core(), Type::Foreign(..)), at),
    ),
    syntactic("tile-code", "In a `__tile__` or `__tile_global__` function.", |_, at| {
        when(functions::enclosing(at.node).is_some_and(|node| node.has(Qualifier::Tile)), at)
    }),
    fact("noinline", "A `__noinline__` function.", |program, at| {
        when(program.is_qualified(at.node, Qualifier::NoInline), at)
    }),
    syntactic("device-lambda", "A lambda marked `__device__`.", |_, at| {
        when(at.node.has(Qualifier::Device), at)
    }),
    syntactic(
        "device-variable",
        "A `__device__`, `__constant__` or `__shared__` declaration.",
        |_, at| when(is_device_variable(at.node), at),
    ),
    syntactic("static", "A declaration with `static` or `thread_local`.", |_, at| {
        when(at.node.has_keyword("static") || at.node.has_keyword("thread_local"), at)
    }),
    fact("used", "The name of a variable that something mentions.", |program, at| {
        when(is_used(program, at.node), at)
    }),
    fact(
        "dependent",
        "An expression or type that depends on a template parameter.",
        |program, at| when(program.is_dependent(at.node), at),
    ),
    fact("constant", "An expression that names no variable but constants.", |program, at| {
        when(program.is_constant_expression(at.node), at)
    }),
    fact(
        "needs-capture",
        "A variable's name that a lambda can use only by capturing it.",
        |program, at| {
            when(program.variable(at).is_some_and(|variable| !program.is_folded(variable)), at)
        },
    ),
    fact("runtime", "An expression that the compiler cannot evaluate.", |program, at| {
        when(program.value(at) == Value::Runtime, at)
    }),
    fact("capturing", "A lambda that really captures something.", |program, at| {
        let is_listed = at
            .node
            .field("captures")
            .is_some_and(|list| list.children().any(|child| !child.is("lambda_default_capture")));
        when(
            is_listed
                || at.node.descendants().any(|descendant| descendant.is("this"))
                || !program.captures(at).is_empty(),
            at,
        )
    }),
    fact(
        "function",
        "An expression or a parameter that is a function, or a reference to one.",
        |program, at| when(program.type_at(at).without_reference() == Type::Function, at),
    ),
    fact(
        "has-destructor",
        "A type, or a value of one, whose destructor runs code.",
        |program, at| when(program.has_destructor(program.type_at(at)), at),
    ),
    fact(
        "widened-as-short",
        "A value that is cut to a `short`, which is then made wider.",
        |program, at| Vec::from_iter(program.widened_as_short(at, |_| true)),
    ),
    fact("cluster-pointer", "A pointer that comes from `map_shared_rank`.", |program, at| {
        Vec::from_iter(program.cluster_pointer(at))
    }),
];

/// A member that is defined outside its class is looked for by its name alone.
fn is_used<'a>(program: &Program<'a>, declared: Node<'a>) -> bool {
    if !declared.is("qualified_identifier") {
        return !program.mentions(declared).is_empty();
    }
    let name = declared.base_name();
    let items = program.unit().items_mentioning(&name);
    items.flat_map(|item| item.root().descendants()).any(|node| {
        !node.has_children()
            && node.text() == name
            && !node.declarations_of(&name).any(|decl| decl.name.contains(node))
    })
}
