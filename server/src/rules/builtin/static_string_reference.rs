//! A static reference is bound to a short temporary `std::string`.

use super::{Extension, Trigger};
use crate::rules::fixes::macros::Reliance;
use crate::rules::fixes::rewrite::{Draft, OrRefuse, Refusal, Rewrite, refuse, written};
use crate::rules::fixes::{Rewriter, guards, mentions};
use crate::syntax::Node;
use crate::text::{Edit, pattern};

pub const EXTENSION: Extension = Extension {
    triggers: &[Trigger {
        name: "<reference to a string literal>",
        within: Some("string"),
        test: |item| pattern!(r#"&[^;,=(){}]+[=({][^;,")]*["}]"#).is_match(&item.text),
    }],
    rewriters: &[Rewriter::new(
        "drop-reference",
        "A variable's name, with `@reference` its declarator: makes it an object.",
        drop_reference,
    )],
    ..Extension::of("static-string-reference")
};

fn drop_reference(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let name = rewrite.finding()?.node;
    if name.is("qualified_identifier") {
        return refuse("its class or namespace declares it as a reference too; change both");
    }
    let declaration = name
        .ancestors()
        .find(|outer| outer.is_any(["declaration", "field_declaration"]))
        .expected()?;
    let variable = declaration.declared().into_iter().find(|decl| decl.name == name).expected()?;
    let unseen = mentions::unseen(rewrite, variable);
    if variable.is_global() {
        let mut others = mentions::seen(rewrite, name.text()).into_iter();
        let seen = others.find(|&other| other != name && is_declared_extern(other));
        let hidden = unseen.iter().find(|other| other.is_extern());
        if let Some(span) = seen.map(|node| node.span()).or(hidden.map(|other| other.span.clone()))
        {
            return refuse(format!(
                "{} declares it as a reference too; change both",
                mentions::place(&span)
            ));
        }
    }
    let span = written(rewrite.capture("@reference")?.node)?;
    let has_blank = span.source.text[..span.range.start].ends_with(char::is_whitespace);
    let text = format!("{}{}", if has_blank { "" } else { " " }, written(name)?.text());
    let type_shows = guards::uses(rewrite, variable).into_iter().any(guards::declared_type_shows)
        || unseen.iter().any(|other| other.follows("decltype"));
    let specifier = declaration.field("type").expected()?;
    Ok(Draft::new(vec![Edit::replace(span, text)])
        .unsafe_if(type_shows, "`decltype` now gives a string where it gave a reference")
        .unsafe_if(
            declaration.has_keyword("constexpr") || declaration.has_keyword("constinit"),
            "the string itself must now be a compile-time constant",
        )
        .unsafe_for(guards::other_meaning(rewrite, specifier, Reliance::Form)))
}

fn is_declared_extern(name: Node) -> bool {
    let mut declarations = name.declarations_of(name.text());
    declarations
        .any(|decl| decl.name == name && decl.initializer().is_none() && is_extern(decl.node))
}

/// `extern "C" T name;` has its keyword outside the declaration.
fn is_extern(declaration: Node) -> bool {
    declaration.has_keyword("extern")
        || declaration.parent().is_some_and(|parent| parent.is("linkage_specification"))
}
