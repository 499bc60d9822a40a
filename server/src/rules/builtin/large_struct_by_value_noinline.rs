//! A `__noinline__` device function takes or returns a very large struct by value.

use super::{Extension, KernelTrigger};
use crate::facts::deduction::template_parameters;
use crate::facts::records::methods;
use crate::facts::{At, Entity, Env, Program, Reach, Type, functions};
use crate::rules::fixes::macros::Reliance;
use crate::rules::fixes::rewrite::{
    Draft, OrRefuse, Refusal, Rewrite, insert_after, refuse, written,
};
use crate::rules::fixes::{Rewriter, guards, macros, mentions};
use crate::syntax::{Decl, DeclKind, Item, Node, Qualifier};

/// The query asks for this many scalars, and each takes a byte or more.
const LEAST_BYTES: u64 = 10_000;

pub const EXTENSION: Extension = Extension {
    kernel_triggers: &[KernelTrigger {
        name: "<large noinline>",
        within: &[&["__noinline__"]],
        choose: large_noinline_functions,
    }],
    rewriters: &[Rewriter::new(
        "pass-by-reference",
        "Anything, with `@parameter`: makes that a reference to const.",
        pass_by_reference,
    )],
    ..Extension::of("large-struct-by-value-noinline")
};

/// The declarations with a `__noinline__` function that may take or return that much by value.
fn large_noinline_functions<'a>(program: &Program<'a>, items: &[&'a Item]) -> Vec<&'a Item> {
    let may_be_large = |part: Node<'a>| match program.type_named(At::new(part)) {
        Type::Void | Type::Pointer(_) | Type::Reference(_) => false,
        ty => !ty.is_known() || program.size_of(ty).most >= LEAST_BYTES,
    };
    let may_match = |function: Node<'a>| {
        function.has(Qualifier::NoInline)
            && functions::parameters(function).chain(function.field("type")).any(may_be_large)
    };
    let mut chosen = items.to_vec();
    chosen.retain(|item| {
        program.may_be_emitted(item)
            && (item.gap().is_some() || item.root().descendants().any(may_match))
    });
    chosen
}

fn pass_by_reference(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let (program, parameter) = (rewrite.program, rewrite.capture("@parameter")?);
    let function = functions::enclosing(parameter.node).expected()?;
    if parameter.node.declared().first().is_some_and(|&decl| !program.writes(decl).is_empty()) {
        return refuse("the function may change its copy");
    }
    let other_use = check_other_uses(rewrite, function)?;
    let index =
        functions::parameters(function).position(|node| node == parameter.node).expected()?;
    let mut edits = Vec::new();
    for declaration in
        program.redeclarations(function).iter().map(|decl| decl.node).chain([function])
    {
        let own = functions::parameters(declaration).nth(index).expected()?;
        let specifiers = own
            .children()
            .filter(|child| !matches!(child.role(), "declarator" | "default_value"))
            .last()
            .expected()?;
        edits.push(insert_after(
            &written(specifiers)?,
            if own.has_keyword("const") { "&" } else { " const&" },
        ));
    }
    let may_alias = function.descendants().any(|node| may_store(program, function, node));
    let declared = parameter.node.declared();
    let uses: Vec<Node> = declared.iter().flat_map(|&decl| program.uses(decl)).collect();
    let may_need_mutable = !parameter.node.has_keyword("const")
        && uses.iter().any(|&mention| {
            let mention = parameter.with(mention);
            calls_operator(program, mention)
                || !is_only_read(program, mention.with(program.whole_place(mention)))
        });
    let has_mutable_part = program
        .parts(program.type_at(parameter))
        .into_iter()
        .any(|part| matches!(part, Type::Record(class, _) if class.text().contains("mutable")));
    Ok(Draft::new(edits)
        .unsafe_if(
            may_alias || has_mutable_part,
            "the function now sees what it, or another thread, writes to the original",
        )
        .unsafe_if(
            program.mode().rdc && functions::is_external(function),
            "other files that declare the function must change too",
        )
        .unsafe_if(
            uses.into_iter().any(guards::declared_type_shows),
            "`decltype` now gives a reference where it gave the struct",
        )
        .unsafe_if(
            may_need_mutable,
            "the struct is now `const`, which its operators or a reference to it may not allow",
        )
        .unsafe_if(
            guards::copies_run_code(program, program.type_at(parameter)),
            "the copy's constructor and destructor no longer run",
        )
        .unsafe_for(other_use)
        .unsafe_for(unfit_argument(rewrite, function, parameter.node, index))
        .unsafe_for(unseen_use(rewrite, function, declared.first().copied())))
}

/// The function's type changes, so only calls may name it. Gives a caveat for what may be more.
fn check_other_uses<'a>(
    rewrite: &Rewrite<'a, '_>,
    function: Node<'a>,
) -> Result<Option<String>, Refusal> {
    let (program, own) = (rewrite.program, functions::declaration(function).expected()?);
    let (name, others) = (own.name.base_name(), program.redeclarations(function));
    if others.iter().chain([&own]).any(|&decl| program.is_virtual(Entity { decl, env: Env::EMPTY }))
    {
        return refuse("the function is virtual, so its overriders would have to change too");
    }
    if functions::is_constructor(&own) || own.name.unqualified().is("operator_name") {
        check_address_not_taken(program, &name)?;
        return Ok(rival_overload(program, own));
    }
    guards::check_not_named_in_ptx(rewrite, &name)?;
    let mut caveat = None;
    for node in mentions::seen(rewrite, &name) {
        let is_called = node.ancestors().any(|outer| {
            outer.is("call_expression")
                && functions::called_name(outer)
                    .is_some_and(|called| called.base_name() == name && called.contains(node))
        });
        let is_changed = others.iter().chain([&own]).any(|decl| decl.name.contains(node));
        if is_called || is_changed || program.variable(At::new(node)).is_some() {
            continue;
        }
        let place = mentions::place(&node.span());
        match node.declarations_of(&name).find(|decl| decl.name.contains(node)) {
            Some(decl) if decl.kind != DeclKind::Function => {}
            None if node.is("identifier") => {
                return refuse(format!("{place} uses the function other than by calling it"));
            }
            _ => caveat = Some(format!("the `{name}` at {place} may have to change too")),
        }
    }
    let unseen = mentions::unseen(rewrite, own);
    Ok(caveat.or(unseen.iter().find(|other| !other.is_call()).map(mentions::unseen_caveat)))
}

/// Refuses if an operator is named as a value, as in `&Functor::operator()`.
fn check_address_not_taken(program: &Program, name: &str) -> Result<(), Refusal> {
    let items = program.unit().items().filter(|item| item.text.contains("operator"));
    let takes_it = |node: &Node| {
        node.is("pointer_expression")
            && node.field("argument").is_some_and(|it| it.base_name() == name)
    };
    match items.flat_map(|item| item.root().descendants()).find(takes_it) {
        Some(node) => refuse(format!(
            "{} uses the function other than by calling it",
            mentions::place(&node.span())
        )),
        None => Ok(()),
    }
}

/// A caveat for a constructor or an operator, whose calls do not name it. A template's `T&&` fits no
/// better than a copy, but better than a reference to const.
fn rival_overload<'a>(program: &Program<'a>, own: Decl<'a>) -> Option<String> {
    let name = own.name.base_name();
    let declarations = program.redeclarations(own.node).iter().chain([&own]);
    let classes = declarations.filter(|it| it.is_member()).map(|it| it.scope);
    let mut members = classes.flat_map(|body| body.children());
    let is_rival =
        |decl: &Decl| decl.name.base_name() == name && decl.template().is_some() && *decl != own;
    let may_bring_rival = |member: Node| {
        member.is("using_declaration")
            || member
                .descendants_outside(|it| it.is("compound_statement"))
                .flat_map(Node::declared)
                .any(|it| is_rival(&it))
    };
    (members.any(may_bring_rival) || program.globals_named(&name).iter().any(is_rival))
        .then(|| format!("a call may now choose another overload of `{name}`"))
}

/// A caveat, if a caller may pass something that a reference does not take as a copy did.
fn unfit_argument<'a>(
    rewrite: &Rewrite<'a, '_>,
    function: Node<'a>,
    parameter: Node<'a>,
    index: usize,
) -> Option<String> {
    const DECAY: &str = "an array or a function that is passed no longer decays to a pointer";
    let (program, own) = (rewrite.program, functions::declaration(function)?);
    let specifier = parameter.field("type")?;
    let is_deduced = functions::is_placeholder(parameter)
        || template_parameters(&own)
            .iter()
            .flat_map(|it| it.declared())
            .any(|it| it.name.text() == specifier.text());
    if is_deduced && !mentions::unseen(rewrite, own).is_empty() {
        return Some(DECAY.into());
    }
    let declarations =
        program.redeclarations(function).iter().map(|decl| decl.node).chain([function]);
    let defaults =
        declarations.filter_map(|it| functions::parameters(it).nth(index)?.field("default_value"));
    let mut arguments: Vec<At> = defaults.map(At::new).collect();
    let graph = program.graph_towards(function.item, Reach::Instantiated);
    for visit in &graph.visits {
        for (edge, _) in graph.calls_of(visit.instance) {
            if edge.callee.function != function {
                continue;
            }
            if is_deduced && !matches!(program.type_at(edge.callee.at(parameter)), Type::Record(..))
            {
                return Some(DECAY.into());
            }
            // An operator or a constructor is searched as a whole.
            let passed = if edge.site.is("call_expression") {
                functions::arguments(edge.site).nth(index)
            } else {
                Some(edge.site)
            };
            arguments.extend(passed.map(|node| visit.instance.at(node)));
        }
    }
    let mut names = arguments.iter().flat_map(|at| at.node.descendants().map(|node| at.with(node)));
    let constant = names.find(|&name| is_host_object(program, name))?.node;
    Some(format!(
        "{} passes `{}`, which device code may copy but not refer to",
        mentions::place(&constant.span()),
        constant.text()
    ))
}

/// Whether a name gives a struct in the host's memory. Device code may copy a `constexpr` one.
fn is_host_object<'a>(program: &Program<'a>, name: At<'a>) -> bool {
    let Some(Entity { decl, .. }) = program.variable(name) else { return false };
    let is_on_device = [Qualifier::Device, Qualifier::Constant, Qualifier::Shared]
        .into_iter()
        .any(|it| decl.node.has(it));
    let place = program.whole_place(name.with(name.node.with_qualifiers()));
    (decl.is_global() || (decl.is_member() && decl.node.has_keyword("static")))
        && !is_on_device
        && !is_built_in(program.type_of(name.with(place)).without_reference())
}

/// A caveat, if the function has code in other builds that may change the copy or the original.
fn unseen_use<'a>(
    rewrite: &Rewrite<'a, '_>,
    function: Node<'a>,
    parameter: Option<Decl<'a>>,
) -> Option<String> {
    let parameter = parameter?;
    if let Some(mention) = mentions::unseen(rewrite, parameter).first() {
        return Some(mentions::unseen_caveat(mention));
    }
    let body = function.field("body")?.span();
    if !macros::conditional_lines(body.text()).is_empty() {
        return Some("the function has a branch of `#if` that may write to the original".into());
    }
    macros::second_definition(rewrite, parameter.node.span().text(), Reliance::Form)
        .or_else(|| macros::second_definition(rewrite, body.text(), Reliance::Form))
}

/// Whether a node may write to anything but the function's own plain variables.
fn may_store<'a>(program: &Program<'a>, function: Node<'a>, node: Node<'a>) -> bool {
    let target = match node.kind() {
        "assignment_expression" => node.field("left"),
        "update_expression" => node.field("argument"),
        "call_expression" => return program.has_side_effects(At::new(node)),
        kind => return kind == "gnu_asm_expression",
    };
    let variable = target.and_then(|name| program.variable(At::new(name)));
    variable.is_none_or(|variable| {
        !function.contains(variable.decl.name)
            || matches!(program.declared_type(variable), Type::Reference(_))
    })
}

/// Whether the struct, or a part of it, is used in a way that is known to mean the same when it
/// is `const`.
fn is_only_read<'a>(program: &Program<'a>, place: At<'a>) -> bool {
    let Some(parent) = place.node.parent() else { return false };
    let (outer, given) = (place.with(parent), program.type_of(place).without_reference());
    let is_pointer = matches!(given, Type::Pointer(_));
    let takes = |decl: Decl<'a>, env| {
        let wanted = program.declared_type(Entity { decl, env });
        match wanted {
            Type::Reference(inner) => decl.node.has_keyword("const") && is_copy(given, *inner),
            _ => is_copy(given, wanted),
        }
    };
    match parent.kind() {
        "sizeof_expression" | "decltype" | "gnu_asm_input_operand" | "expression_statement" => true,
        "condition_clause" | "for_statement" | "do_statement" => is_built_in(given),
        "conditional_expression" if place.node.fills("condition") => is_built_in(given),
        "conditional_expression" | "parenthesized_expression" => is_only_read(program, outer),
        "field_expression" | "pointer_expression" | "subscript_expression" => is_pointer,
        "subscript_argument_list" => parent.parent().is_some_and(|subscript| {
            is_built_in(given) && !may_be_overloaded(program, place.with(subscript), "[]")
        }),
        "binary_expression" | "unary_expression" | "assignment_expression" => {
            !may_be_overloaded(program, outer, parent.operator())
        }
        "cast_expression" => outer.field("type").is_some_and(|name| {
            let wanted = program.type_named(name);
            wanted == Type::Void || is_copy(given, wanted)
        }),
        "init_declarator" => {
            let mut declared = parent.parent().into_iter().flat_map(Node::declared);
            declared.find(|decl| parent.contains(decl.name)).is_some_and(|it| takes(it, place.env))
        }
        "return_statement" => {
            functions::innermost(parent).and_then(functions::declaration).is_some_and(|decl| {
                is_copy(given, program.declared_type(Entity { decl, env: place.env }))
            })
        }
        // `writes` has already refused a method that is not `const`, and a loop over references.
        "call_expression" | "for_range_loop" => true,
        "argument_list" => {
            let Some(call) = parent.parent().map(|call| place.with(call)) else { return false };
            let Some(function) = call.field("function") else { return false };
            if let Some(callee) = program.callee(call) {
                let index = parent.children().take_while(|&other| other != place.node).count();
                let parameter = functions::parameters(callee.entity.decl.node).nth(index);
                let decl = parameter.and_then(|node| node.declared().first().copied());
                return decl.is_some_and(|decl| takes(decl, callee.entity.env));
            }
            if function.node.base_name().ends_with("_cast") {
                let target = function.node.template_arguments().and_then(Node::first_child);
                return target.is_some_and(|it| is_copy(given, program.type_named(place.with(it))));
            }
            match program.cast_target(function) {
                Some(wanted) => is_copy(given, wanted),
                // `writes` has already refused a library's function that is not the toolkit's.
                None => {
                    !function.node.is("field_expression") && program.lookup(function).is_empty()
                }
            }
        }
        _ => false,
    }
}

fn is_built_in(of: Type) -> bool {
    matches!(of, Type::Scalar(_) | Type::Pointer(_) | Type::Enum(_))
}

/// Whether making a `wanted` of a `given` only reads it. A constructor might take a reference.
fn is_copy<'a>(given: Type<'a>, wanted: Type<'a>) -> bool {
    (is_built_in(given) && is_built_in(wanted)) || (given == wanted && given.is_known())
}

/// Whether an expression may call one of the project's operators.
fn may_be_overloaded<'a>(program: &Program<'a>, expression: At<'a>, symbol: &str) -> bool {
    let mut operands = expression.node.children().filter(|it| !it.is("subscript_argument_list"));
    let is_plain = |operand| match program.type_of(expression.with(operand)).decayed() {
        Type::Scalar(scalar) => scalar.rank.is_some(),
        other => matches!(other, Type::Pointer(_)),
    };
    !operands.all(is_plain) && program.unit().declares_operator(symbol)
}

/// Whether a use of a variable goes through an operator or a conversion of one of the project's
/// classes. Those need not be `const`.
fn calls_operator<'a>(program: &Program<'a>, mention: At<'a>) -> bool {
    let place = program.whole_place(mention);
    let parts = std::iter::once(mention.node).chain(mention.node.ancestors());
    parts.take_while(|&part| place.contains(part)).any(|part| {
        let is_selected_from = part
            .parent()
            .is_some_and(|outer| outer.is("field_expression") && outer.operator() == ".");
        let Type::Record(class, _) = program.type_of(mention.with(part)) else { return false };
        !is_selected_from
            && methods(class).any(|method| {
                method.name.text().starts_with("operator")
                    && !method.name.text().ends_with('=')
                    && !functions::is_const_method(method.node)
            })
    })
}
