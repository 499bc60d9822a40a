//! What `#is?` can ask.

use super::{Fact, fact, syntactic};
use crate::facts::{
    At, Found, Reach, Type, Value, Witness, deduces_arguments, functions, has_nonzero_entry, is_device_variable,
    runs_constructor,
};
use crate::syntax::{MarkKind, Node, Qualifier};

fn when(holds: bool, at: At<'_>) -> Vec<Found<'_>> {
    if holds { vec![Found::new(at)] } else { Vec::new() }
}

pub const PROPERTIES: &[Fact] = &[
    fact("kernel", "A `__global__` function.", |p, at| when(p.is_kernel(at.node), at)),
    fact("device-code", "In a function that is compiled for the GPU, used or not.", |p, at| {
        when(p.is_device_code(at.node), at)
    }),
    fact("instantiated", "Outside templates, or in one that is used. Holds once for each instantiation.", |p, at| {
        p.reached(at.node, Reach::Instantiated)
    }),
    fact(
        "generated",
        "In device code that the front end translates: a kernel, an external function, or what they use.",
        |p, at| p.reached(at.node, Reach::Generated),
    ),
    fact("emitted", "In device code that is left in the PTX, after unused and dead code is dropped.", |p, at| {
        if p.is_unused_asm(at.node) { Vec::new() } else { p.reached(at.node, Reach::Emitted) }
    }),
    syntactic("templated", "A template, or inside one.", |_, at| when(functions::is_templated(at.node), at)),
    syntactic("generic", "A function or lambda with `auto` or template parameters of its own.", |_, at| {
        when(functions::is_generic(at.node), at)
    }),
    fact("recursive-call", "The first call of a cycle of calls.", |p, at| Vec::from_iter(p.recursion(at))),
    fact("indirect-call", "A call through a function pointer.", |p, at| Vec::from_iter(p.calls_through_pointer(at))),
    fact("library-call", "A call of a function that the project does not define.", |p, at| {
        when(p.callee(at).is_none_or(|callee| callee.definition.is_none()) && !p.is_project_method_call(at), at)
    }),
    syntactic("tile-code", "In a `__tile__` or `__tile_global__` function.", |_, at| {
        when(functions::enclosing(at.node).is_some_and(|it| it.has(Qualifier::Tile)), at)
    }),
    fact("noinline", "A `__noinline__` function.", |p, at| when(p.is_qualified(at.node, Qualifier::NoInline), at)),
    syntactic("device-lambda", "A lambda marked `__device__`.", |_, at| when(at.node.has(Qualifier::Device), at)),
    syntactic("device-variable", "A `__device__`, `__constant__` or `__shared__` declaration.", |_, at| {
        when(is_device_variable(at.node), at)
    }),
    syntactic("static", "A declaration with `static` or `thread_local`.", |_, at| {
        when(at.node.has_keyword("static") || at.node.has_keyword("thread_local"), at)
    }),
    fact("used", "The name of a variable that something mentions.", |p, at| when(!p.mentions(at.node).is_empty(), at)),
    fact("never-initialised", "The name of a local variable that is read and never given a value.", |p, at| {
        when(p.is_never_initialised(at), at)
    }),
    fact("dependent", "An expression or type that depends on a template parameter.", |p, at| {
        when(p.is_dependent(at.node), at)
    }),
    fact("constant", "An expression that names no variable but constants.", |p, at| {
        when(p.is_constant_expression(at.node), at)
    }),
    fact("runtime", "An expression that the compiler cannot evaluate.", |p, at| {
        when(p.value(at) == Value::Runtime, at)
    }),
    fact("computed-arguments", "A name whose template arguments compute a value from template parameters.", |p, at| {
        when(at.node.template_arguments().is_some_and(|list| p.computes_from_parameters(list)), at)
    }),
    fact("capturing", "A lambda that really captures something.", |p, at| {
        let is_listed =
            at.node.field("captures").is_some_and(|list| list.children().any(|it| !it.is("lambda_default_capture")));
        when(is_listed || at.node.descendants().any(|it| it.is("this")) || !p.captures(at).is_empty(), at)
    }),
    fact("function", "An expression or a parameter that is a function, or a reference to one.", |p, at| {
        when(p.type_at(at).without_reference() == Type::Function, at)
    }),
    fact("has-destructor", "A type, or a value of one, whose destructor runs code.", |p, at| {
        when(p.has_destructor(p.type_at(at)), at)
    }),
    fact(
        "named-by-typedef",
        "A class with no tag and no destructor, named by a typedef outside any function.",
        |p, at| when(p.is_named_by_typedef(at), at),
    ),
    syntactic("runs-constructor", "A class with a constructor that is neither `constexpr` nor defaulted.", |_, at| {
        when(runs_constructor(at.node), at)
    }),
    syntactic("deduces-arguments", "A template's name that initialises or constructs with no `<...>`.", |_, at| {
        when(deduces_arguments(at.node), at)
    }),
    fact("nonzero-constants", "A braced list of constants that are not all zero.", |p, at| {
        when(p.is_nonzero_constant_list(at), at)
    })
    .only_if(has_nonzero_entry),
    fact(
        "address-cycle",
        "The name of the first device variable in a cycle of initializers that hold addresses.",
        |p, at| Vec::from_iter(p.address_cycle(at)),
    ),
    fact("cluster-pointer", "A pointer that comes from `map_shared_rank`.", |p, at| {
        Vec::from_iter(p.cluster_pointer(at))
    }),
    fact("per-thread", "A value that may differ between the threads of a block.", |p, at| {
        when(p.varies_by_thread(at), at)
    }),
    syntactic("diagnostic-pragma", "A node with a pragma inside it that pushes or pops the warning state.", |_, at| {
        let range = at.node.range();
        let mark = at
            .node
            .item
            .marks
            .iter()
            .find(|it| matches!(it.kind, MarkKind::Diagnostic) && range.start < it.offset && it.offset < range.end);
        Vec::from_iter(mark.map(|it| {
            Found::new(at)
                .doubted(it.doubtful)
                .shown_by([Witness { span: it.span.clone(), message: "the pragma is here".into() }])
        }))
    }),
    syntactic(
        "after-non-ascii",
        "A node whose first line, or one of the two above it, has a character outside ASCII.",
        |_, at| Vec::from_iter(non_ascii_near(at.node).map(|witness| Found::new(at).shown_by([witness]))),
    ),
];

fn non_ascii_near(node: Node) -> Option<Witness> {
    let span = node.span();
    let (source, line) = (&span.source, span.line() - 1);
    let lines = source.lines().range(&source.text, line.saturating_sub(2)).start..source.line_at(span.range.start).end;
    let (offset, character) = source.text[lines.clone()].char_indices().rfind(|(_, it)| !it.is_ascii())?;
    let start = lines.start + offset;
    Some(Witness { span: span.with_range(start..start + character.len_utf8()), message: "this is not ASCII".into() })
}
