//! Class template arguments are deduced through an alias of a class with a constrained variadic
//! constructor.

use super::{Extension, Trigger};
use crate::facts::deduction::template_parameters;
use crate::facts::records::methods;
use crate::facts::{At, Program, functions, path_of};
use crate::rules::fixes::macros::Reliance;
use crate::rules::fixes::rewrite::{Draft, OrRefuse, Refusal, Rewrite, written};
use crate::rules::fixes::{Rewriter, guards};
use crate::rules::vocabulary::{fact, nodes, syntactic, when};
use crate::syntax::{DeclKind, Item, Node, Unit};
use crate::text::{Edit, pattern};

pub const EXTENSION: Extension = Extension {
    triggers: &[Trigger {
        name: "<alias template>",
        within: Some("using"),
        test: may_be_alias_template,
    }],
    links: &[fact(
        "pack-constrained-constructor",
        "A constructor, of the class template that a type names, that expands its pack in a \
         later template parameter.",
        |program, at| {
            nodes(at, class_template(program, at.node).and_then(pack_constrained_constructor))
        },
    )
    .only_if(|name| name.template_arguments().is_some())],
    properties: &[syntactic(
        "deduces-arguments",
        "A template's name that initialises or constructs with no `<...>`.",
        |_, at| when(deduces_arguments(at.node), at),
    )],
    rewriters: &[Rewriter::new(
        "name-aliased-class",
        "An alias's name, with `@aliased` its type: names the class.",
        name_aliased_class,
    )],
    ..Extension::of("alias-template-deduction")
};

/// A constructor template whose later template parameters expand its pack into template arguments.
fn pack_constrained_constructor(class: Node<'_>) -> Option<Node<'_>> {
    methods(class)
        .filter(functions::is_constructor)
        .map(|decl| (decl.name, template_parameters(&decl)))
        .find_map(|(name, parameters)| {
            let index =
                parameters.iter().position(|parameter| parameter.kind().starts_with("variadic"))?;
            let pack = parameters[index].declared().first()?.name.text();
            let expands_pack = |node: Node| {
                node.is("parameter_pack_expansion")
                    && node.descendants().any(|descendant| descendant.text() == pack)
            };
            parameters[index + 1..]
                .iter()
                .flat_map(|node| node.descendants())
                .any(expands_pack)
                .then_some(name)
        })
}

fn deduces_arguments(name: Node) -> bool {
    let whole = name.with_qualifiers();
    let is_constructed = |node: Node| {
        node.is_any([
            "declaration",
            "compound_literal_expression",
            "new_expression",
            "call_expression",
        ])
    };
    matches!(whole.role(), "type" | "function") && whole.parent().is_some_and(is_constructed)
}

/// The class template behind a name such as `Alias<Ts...>`, through any further aliases.
fn class_template<'a>(program: &Program<'a>, name: Node<'a>) -> Option<Node<'a>> {
    let found = program.lookup(At::new(name));
    let decl = found.iter().find(|entity| entity.decl.name.template_arguments().is_none())?.decl;
    match decl.kind {
        DeclKind::Record => decl.template().map(|_| decl.node),
        DeclKind::Alias => {
            program.bounded(|| class_template(program, decl.node.field("type")?.field("type")?))
        }
        _ => None,
    }
}

fn name_aliased_class(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let (mention, aliased) = (rewrite.finding()?.node, rewrite.capture("@aliased")?.node);
    let whole = mention.with_qualifiers();
    let class = class_template(rewrite.program, aliased)
        .and_then(|class| class.declared().first().copied());
    let name = match class {
        Some(decl)
            if path_of(&decl).is_empty()
                || whole.item.namespace == decl.node.item.namespace && decl.is_global() =>
        {
            decl.name.text().to_owned()
        }
        Some(decl) => format!("{}::{}", path_of(&decl).join("::"), decl.name.text()),
        None => aliased.compact_text().split('<').next().expected()?.to_owned(),
    };
    let parameters = aliased
        .ancestors()
        .find_map(|ancestor| ancestor.only("template_declaration")?.field("parameters"))
        .expected()?;
    let spelled = |node: Node| {
        node.declared().first().map(|decl| {
            decl.name.text().to_owned()
                + if node.kind().starts_with("variadic") { "..." } else { "" }
        })
    };
    let passed = aliased
        .template_arguments()
        .into_iter()
        .flat_map(Node::children)
        .map(|node| Some(node.compact_text()));
    let only_forwards =
        parameters.children().map(spelled).eq(passed) && name.ends_with(&*aliased.base_name());
    let is_bare = aliased.parent().is_some_and(|descriptor| descriptor.children().count() == 1);
    // The first part of the new name must mean here what it means at the alias.
    let first = name.split("::").next().unwrap_or_default();
    let namesakes = rewrite.program.globals_named(first).iter().copied();
    let mut namesakes = namesakes.chain(mention.declarations_of(first));
    let may_be_hidden = class.is_some_and(|class| class.is_member())
        || namesakes.any(|other| {
            let is_elsewhere = class.is_none_or(|class| path_of(&class) != path_of(&other));
            is_elsewhere || !other.is_global() && !other.is_member()
        });
    // A library's name is copied as the alias spells it, which need not be from the global scope.
    let unit = rewrite.program.unit();
    let is_relative = class.is_none()
        && (unit.namespace_alias(first, aliased.item).is_some()
            || (first == "std" && aliased.item.namespace.iter().any(|outer| outer == "cuda")));
    let span = written(whole)?;
    let root = if is_relative || !name.contains("::") || !may_have_rival(unit, first, whole.item) {
        ""
    } else if span.source.text[..span.range.start].ends_with(':') {
        // After the colon of a label, `:::` would be read as `::` and `:`.
        " ::"
    } else {
        "::"
    };
    Ok(Draft::new(vec![Edit::replace(span, format!("{root}{name}"))])
        .unsafe_if(!only_forwards, "the alias fixes or reorders arguments, which are now deduced")
        .unsafe_if(!is_bare, "the alias adds to the class's type, and that is lost")
        .unsafe_if(may_be_hidden || is_relative, "the class's name may mean something else here")
        .unsafe_for(guards::other_meaning(rewrite, mention, Reliance::Form)))
}

/// Whether the name of a global namespace may find another namespace from an item. Libraries, whose
/// headers may not be read, have such rivals as `at::cuda` and `cuda::std`.
fn may_have_rival(unit: &Unit, name: &str, from: &Item) -> bool {
    let directives: Vec<&Item> = unit.items_mentioning("namespace").collect();
    if from.namespace.is_empty() && directives.is_empty() {
        return false;
    }
    let opens_cuda = from.namespace.iter().any(|outer| outer == "cuda")
        || directives.iter().any(|item| pattern!(r"namespace[\s:]+cuda\s*;").is_match(&item.text));
    name == "cuda"
        || (name == "std" && opens_cuda)
        || unit.namespace_alias(name, from).is_some()
        || unit.items().any(|item| item.namespace.iter().skip(1).any(|inner| inner == name))
}

fn may_be_alias_template(item: &Item) -> bool {
    pattern!(r">\s*using\b").is_match(&item.text)
}
