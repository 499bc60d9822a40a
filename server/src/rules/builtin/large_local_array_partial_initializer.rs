//! A very large local array in device code has an initializer that is not all zeros.

use super::{Extension, Trigger};
use crate::facts::{At, Entity, Program, Reach, Type, Value, functions};
use crate::rules::fixes::macros::Reliance;
use crate::rules::fixes::rewrite::{
    Draft, OrRefuse, Refusal, Rewrite, insert_before, is_in_block, refuse, surround,
    with_leading_marks, with_typename, written,
};
use crate::rules::fixes::{Rewriter, guards, macros};
use crate::rules::vocabulary::{fact, when};
use crate::syntax::{Decl, DeclKind, Item, Node, Qualifier};
use crate::text::{Edit, pattern};

pub const EXTENSION: Extension = Extension {
    triggers: &[Trigger { name: "<initialised array>", within: None, test: has_initialised_array }],
    properties: &[fact(
        "nonzero-constants",
        "A braced list with a constant that is not zero.",
        |program, at| when(is_nonzero_constant_list(program, at), at),
    )
    .only_if(has_nonzero_entry)],
    rewriters: &[Rewriter::new(
        "assign-leading-elements",
        "An array's name, with `@list` its initializer: zeroes it, then assigns.",
        assign_leading_elements,
    )],
    ..Extension::of("large-local-array-partial-initializer")
};

/// In code that the device may run, a bound of more than one digit, and then a list that is not just
/// zeros.
fn has_initialised_array(item: &Item) -> bool {
    let array = pattern!(
        r"(?:[^\d\s\[]|\d\d)\s*\](?:\s*\[\s*\d\s*\])*\s*=?\s*\{[\s{]*(?:[^\s{}0]|0[^}]*[1-9])"
    );
    if item.has(Qualifier::Device) || item.has(Qualifier::Global) {
        return array.is_match(&item.text);
    }
    item.heads.iter().any(|head| {
        item.part(&head.specifiers).contains("constexpr") && array.is_match(item.part(&head.body))
    })
}

/// Whether a braced initializer has a constant that is no zero.
fn is_nonzero_constant_list<'a>(program: &Program<'a>, list: At<'a>) -> bool {
    let value = |entry: Node<'a>| {
        // Each element of `arguments...` is as constant as the pack's pattern.
        let pattern = entry.only("parameter_pack_expansion").and_then(Node::first_child);
        program.value(list.with(pattern.unwrap_or(entry)))
    };
    let values = || entries(list.node).map(|entry| (entry, value(entry)));
    // Beside a run-time value, one that we do not know is most likely one too.
    let has_runtime_value = values().any(|(_, value)| value == Value::Runtime);
    if has_runtime_value && has_only_constant_indices(program, list) {
        return false;
    }
    values().any(|(entry, value)| {
        let is_constant =
            value.known().is_some() || entry.is("number_literal") || !has_runtime_value;
        is_constant && value != Value::Known(0) && !is_zero(program, list.with(entry))
    })
}

/// The optimiser takes such an array apart in time, if its list has a run-time value.
fn has_only_constant_indices<'a>(program: &Program<'a>, list: At<'a>) -> bool {
    let name = list.node.parent().and_then(Node::declarator_name);
    let Some(array) = name.and_then(|name| program.variable(list.with(name))) else { return false };
    program.uses(array.decl).all(|mention| {
        let index = mention.parent().and_then(|it| it.field("indices")?.first_child());
        index.is_some_and(|it| program.value(list.with(it)) != Value::Runtime)
    })
}

/// Values are integers, so this follows casts and constants to a zero of any type.
fn is_zero<'a>(program: &Program<'a>, at: At<'a>) -> bool {
    let node = at.node.unparenthesized();
    let inner = || match node.kind() {
        "cast_expression" => at.with(node).field("value"),
        "call_expression" => {
            program.cast_target(at.with(node.field("function")?))?;
            let [only] = Vec::from_iter(functions::arguments(node))[..] else { return None };
            Some(at.with(only))
        }
        _ => program.variable(at).and_then(|it| Some(it.at(it.decl.initializer()?))),
    };
    // A constructor may store anything.
    if matches!(program.type_of(at), Type::Record(..)) {
        return false;
    }
    is_zero_literal(node)
        || node.text() == r"'\0'"
        || inner().is_some_and(|inner| program.bounded(|| is_zero(program, inner)))
}

/// Whether a braced initializer has an entry that is not written as a zero.
fn has_nonzero_entry(list: Node) -> bool {
    entries(list).any(|entry| !is_zero_literal(entry))
}

/// Whether an entry of an initializer is written as a zero.
fn is_zero_literal(entry: Node) -> bool {
    entry.is("number_literal")
        && entry.text().trim_end_matches(['f', 'F', 'l', 'L']).parse() == Ok(0.0)
}

fn entries(list: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    list.descendants_outside(|node| !node.is("initializer_list"))
        .filter(|node| node.is_named() && !node.is("initializer_list"))
}

/// `T a[N] = {1};` becomes `T a[N] = {}; a[0] = 1;`, and a `const` one becomes `static`.
fn assign_leading_elements(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    const MAX_ASSIGNMENTS: usize = 64;
    let (name, list) = (rewrite.finding()?, rewrite.capture("@list")?.node);
    let variable = rewrite.program.variable(name).expected()?;
    let declaration = variable.decl.node;
    if declaration.fields("declarator").count() > 1 || !is_in_block(declaration) {
        return refuse("the array does not have its declaration to itself");
    }
    let specifiers = guards::text_before(declaration, name.node);
    let caveat = macros::second_definition(rewrite, &specifiers, Reliance::Form)
        .or_else(|| macros::second_definition(rewrite, list.span().text(), Reliance::Form));
    let read_only = if declaration.has_keyword("constexpr") {
        Some(true)
    } else {
        elements_have(rewrite.program, variable.decl, "const")
    };
    if read_only == Some(true) {
        if entries(list).any(|entry| rewrite.program.value(name.with(entry)) == Value::Runtime) {
            return refuse("the array is `const`, and has an entry that is computed at run time");
        }
        return Ok(make_static(rewrite, variable, list)?.unsafe_for(caveat));
    }
    let is_volatile = elements_have(rewrite.program, variable.decl, "volatile") == Some(true);
    // In a class, one entry may be an argument of a constructor, or the first of several members.
    for instance in instances(rewrite.program, variable) {
        match rewrite.program.declared_type(instance).element() {
            Type::Scalar(scalar) if is_volatile && scalar.rank.is_none() => {
                return refuse("the elements are `volatile` structs, which cannot be assigned");
            }
            // The toolkit's small classes, such as `__half`, hold one number.
            Type::Scalar(scalar)
                if scalar.lanes == 1 && (scalar.rank.is_some() || scalar.size <= 8) => {}
            Type::Scalar(scalar) if scalar.lanes > 1 && instance.env == variable.env => {}
            Type::Pointer(_) | Type::Enum(_) => {}
            _ => {
                return refuse(
                    "the elements may be of a class, which assigning does not initialise",
                );
            }
        }
    }
    let mut assignments = Vec::new();
    let mut pending =
        vec![(list, rewrite.program.declared_type(variable), name.node.text().to_owned())];
    while let Some((entry, of, place)) = pending.pop() {
        match (of, entry.kind()) {
            (Type::Array(element, _), "initializer_list") => {
                let entries: Vec<Node> = entry.children().collect();
                for (index, entry) in entries.into_iter().enumerate().rev() {
                    pending.push((entry, *element, format!("{place}[{index}]")));
                }
            }
            (Type::Array(..) | Type::Record(..), _) | (_, "initializer_pair") => {
                return None.expected();
            }
            (Type::Scalar(scalar), _) if scalar.lanes > 1 && !entry.is("initializer_list") => {
                return None.expected();
            }
            (Type::Scalar(_), _) if entry.text().ends_with('"') => return None.expected(),
            // `-0.0` has other bits than the zero of `{}`.
            _ if is_zero_literal(entry) && !entry.text().starts_with('-') => {}
            _ => assignments.push(format!("{place} = {};", written(entry)?.text())),
        }
    }
    let has_bound = name.node.parent().is_some_and(|parent| parent.field("size").is_some());
    if assignments.len() > MAX_ASSIGNMENTS || !has_bound {
        return refuse("the initializer is too long to write out as assignments");
    }
    let mut edits = surround(declaration, "", &assignments.join(" "), false)?;
    edits.push(Edit::replace(written(list)?, "{}"));
    let may_be_const =
        read_only.is_none() && rewrite.program.assigned_values(variable.decl) == [list];
    Ok(Draft::new(edits)
        .unsafe_for(caveat)
        .unsafe_if(may_be_const, "the elements cannot be assigned if their type is `const`"))
}

/// The variable in each instance of its function.
fn instances<'a>(program: &Program<'a>, variable: Entity<'a>) -> Vec<Entity<'a>> {
    let reached = program.reached(variable.decl.node, Reach::Instantiated);
    let others = reached.iter().map(|found| Entity { env: found.at.env, ..variable });
    others.chain([variable]).collect()
}

/// Whether the elements of an array, or of an alias's type, have a qualifier. In
/// `const char* a[N]`, they are not `const`. `None` if a template argument or a `decltype` decides.
fn elements_have<'a>(program: &Program<'a>, decl: Decl<'a>, qualifier: &str) -> Option<bool> {
    // `using` keeps in a type descriptor what `typedef` keeps in the declaration.
    let owner = decl.node.field("type").and_then(|node| node.only("type_descriptor"));
    let owner = owner.unwrap_or(decl.node);
    let chain = owner.field("declarator").into_iter().flat_map(Node::declarator_chain);
    if let Some(pointer) = chain.filter(|node| node.kind().ends_with("pointer_declarator")).last() {
        return Some(pointer.has_keyword(qualifier));
    }
    if owner.has_keyword(qualifier) {
        return Some(true);
    }
    let name = owner.field("type")?;
    match program.lookup(At::new(name)).first().map(|entity| entity.decl) {
        Some(alias) if alias.kind == DeclKind::Alias => {
            program.bounded(|| elements_have(program, alias, qualifier))
        }
        Some(class) if matches!(class.kind, DeclKind::Record | DeclKind::Enum) => Some(false),
        _ if name.text().contains(['<', '(']) || program.is_dependent(name) => None,
        _ => Some(false),
    }
}

/// Whether a `static` object of a type needs no code to make it, and never changes.
fn is_plain<'a>(program: &Program<'a>, whole: Type<'a>) -> bool {
    program.parts(whole).into_iter().all(|part| match part {
        // The others are classes, such as `__half`.
        Type::Scalar(scalar) => scalar.rank.is_some() || scalar.lanes > 1,
        Type::Pointer(_) | Type::Enum(_) | Type::Foreign("array", _) => true,
        Type::Record(class, env) => {
            program.is_plain_data(class, env)
                && !class.has_error()
                && !class.text().contains("mutable")
        }
        _ => false,
    })
}

/// Whether a use of a variable is an entry of a lambda's `[]`, other than a value after `=`.
fn is_captured_by_name(mention: Node) -> bool {
    let mut around = mention.ancestors();
    let entry = around
        .find(|outer| outer.is_any(["lambda_capture_specifier", "lambda_capture_initializer"]));
    entry.is_some_and(|entry| entry.is("lambda_capture_specifier"))
}

/// Whether an initializer, or that of a constant in it, calls a function that is not `constexpr`.
fn runs_code<'a>(program: &Program<'a>, initializer: At<'a>) -> bool {
    let is_folded = |call: At<'a>| {
        let callee = program.callee(call);
        callee.is_some_and(|callee| callee.entity.decl.node.has_keyword("constexpr"))
            || pattern!(r"^std\s*::\s*(?:numeric_limits|min|max)\b").is_match(call.node.text())
            || call.field("function").is_some_and(|name| program.cast_target(name).is_some())
    };
    // These macros of `math_constants.h` call `__int_as_float` or `__longlong_as_double`.
    let from_bits = pattern!(r"^CUDART_(?:INF|NAN|NEG_ZERO|MIN_DENORM|MAX_NORMAL)(?:_F)?$");
    if initializer.node.is("sizeof_expression") {
        return false;
    }
    let mut nodes = initializer
        .node
        .descendants_outside(|it| it.is("sizeof_expression"))
        .map(|node| initializer.with(node));
    nodes.any(|at| match at.node.kind() {
        "call_expression" => !is_folded(at),
        "identifier" if from_bits.is_match(at.node.text()) => true,
        "identifier" => {
            let constant = program.variable(at).filter(|it| !it.decl.node.has_keyword("constexpr"));
            let value = constant.and_then(|it| Some(it.at(it.decl.initializer()?)));
            value.is_some_and(|value| {
                !value.node.contains(at.node) && program.bounded(|| runs_code(program, value))
            })
        }
        _ => false,
    })
}

/// One copy then serves all threads and calls, so nothing in it may differ between them.
fn make_static<'a>(
    rewrite: &Rewrite<'a, '_>,
    variable: Entity<'a>,
    list: Node<'a>,
) -> Result<Draft, Refusal> {
    let (program, declaration) = (rewrite.program, variable.decl.node);
    let function = functions::innermost(declaration).expected()?;
    let head = guards::text_before(function, function.field("body").expected()?);
    if macros::may_expand_to(rewrite, &head, &["constexpr", "consteval"])
        || function.has_keyword("constexpr")
    {
        return refuse("a `constexpr` function cannot hold a `static` variable");
    }
    let is_fixed = program.is_constant_expression(list) && !runs_code(program, variable.at(list));
    if !is_fixed && !declaration.has_keyword("constexpr") {
        return refuse("the initializer is not a constant in every call");
    }
    let is_local = |name: Node<'a>| {
        program.variable(variable.at(name)).is_some_and(|found| {
            function.contains(found.decl.name) && !found.decl.node.has_keyword("static")
        })
    };
    if program
        .parts(program.declared_type(variable))
        .iter()
        .any(|it| matches!(it, Type::Pointer(_)))
        && list.descendants().filter(|node| node.is("identifier")).any(is_local)
    {
        return refuse("the initializer may hold the address of a local variable");
    }
    if program.uses(variable.decl).any(is_captured_by_name) {
        return refuse("a lambda captures the array by name, which a `static` does not allow");
    }
    let mut instances = instances(program, variable).into_iter();
    let has_state = instances.any(|instance| !is_plain(program, program.declared_type(instance)));
    if has_state || declaration.has_keyword("register") {
        return refuse(
            "the array is `register`, or its elements may have constructors or `mutable` parts",
        );
    }
    // A standard attribute must stay at the front.
    let whole = with_leading_marks(declaration)?;
    let has_attribute = whole.text().starts_with("[[") || whole.text().starts_with("alignas");
    let mut specifiers = declaration.children().filter(|child| {
        child.fills("type") || matches!(child.text(), "const" | "constexpr" | "volatile")
    });
    let place =
        if has_attribute { with_typename(written(specifiers.next().expected()?)?) } else { whole };
    Ok(Draft::new(vec![insert_before(&place, "static ")])
        .unsafe_for(guards::check_move_from(rewrite, &guards::LOCAL, variable.decl)?)
        .unsafe_if(
            function.is("lambda_expression"),
            "the lambda can no longer be called in a constant expression",
        ))
}
