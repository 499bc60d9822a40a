//! Dynamic shared memory asks for more alignment than it gets behind static shared memory.

use super::Extension;
use crate::facts::memory::padded_end;
use crate::facts::{At, Entity, Found, Program, Witness, functions};
use crate::rules::fixes::Rewriter;
use crate::rules::fixes::rewrite::{
    Draft, OrRefuse, Refusal, Rewrite, insert_after, refuse, separator, verbatim, written,
};
use crate::rules::vocabulary::fact;
use crate::syntax::{Decl, Node, Qualifier};
use crate::text::Edit;

/// What it gets in any case.
const LEAST_ALIGNMENT: u64 = 16;

pub const EXTENSION: Extension = Extension {
    measures: &[fact(
        "lost-alignment",
        "Of an `extern __shared__` array: its alignment, if the function's static shared memory ends off it.",
        |program, at| lost_alignment(program, at).into_iter().collect(),
    )
    .only_if(is_beside_static)],
    rewriters: &[Rewriter::new("align-by-hand", "An `extern __shared__` array: rounds its address up.", align_by_hand)],
    ..Extension::of("dynamic-shared-alignment-lost")
};

fn is_dynamic(declaration: Node) -> bool {
    declaration.is("declaration")
        && declaration.has(Qualifier::Shared)
        && declaration.has_keyword("extern")
}

fn is_static(declaration: Node) -> bool {
    declaration.is("declaration") && declaration.has(Qualifier::Shared) && !is_dynamic(declaration)
}

fn is_beside_static(declaration: Node) -> bool {
    is_dynamic(declaration)
        && functions::enclosing(declaration).is_some_and(|it| it.descendants().any(is_static))
}

fn alignment<'a>(program: &Program<'a>, declaration: At<'a>) -> Option<u64> {
    let variable = entity(declaration, *declaration.node.declared().first()?);
    let of_type =
        program.layout(program.declared_type(variable).element()).map_or(1, |it| it.align);
    Some(of_type.max(program.requested_alignment(declaration)?))
}

fn entity<'a>(at: At<'a>, decl: Decl<'a>) -> Entity<'a> {
    Entity { decl, env: at.env }
}

fn lost_alignment<'a>(program: &Program<'a>, declaration: At<'a>) -> Option<Found<'a>> {
    let alignment = alignment(program, declaration).filter(|&it| it > LEAST_ALIGNMENT)?;
    let body = functions::enclosing(declaration.node)?.field("body")?;
    if is_rounded_by_hand(program, *declaration.node.declared().first()?, body) {
        return None;
    }
    let variables = body.descendants().filter(|&it| is_static(it)).flat_map(Node::declared);
    let variables: Vec<Decl> = variables.filter(|it| program.uses(*it).next().is_some()).collect();
    let sizes = variables.iter().map(|it| program.storage(entity(declaration, *it)));
    let end = padded_end(sizes.collect::<Option<Vec<_>>>()?.into_iter());
    let witness =
        Witness::new(variables.first()?.name, format!("static shared memory takes {end} bytes"));
    let is_lost = !end.next_multiple_of(LEAST_ALIGNMENT).is_multiple_of(alignment);
    is_lost.then(|| Found::new(declaration).counting(alignment).shown_by([witness]))
}

fn is_rounded_by_hand<'a>(program: &Program<'a>, array: Decl<'a>, body: Node<'a>) -> bool {
    let is_indexed = |name: Node| name.parent().is_some_and(|it| it.is("subscript_expression"));
    body.compact_text().contains("&~") && !program.uses(array).any(is_indexed)
}

fn align_by_hand(rewrite: &Rewrite) -> Result<Draft, Refusal> {
    let declaration = rewrite.finding()?;
    let [variable] = declaration.node.declared()[..] else {
        return refuse("it declares several names");
    };
    if functions::is_templated(declaration.node) {
        return refuse("other instances of the template may need another alignment");
    }
    let mask = alignment(rewrite.program, declaration).expected()? - 1;
    let (name, span) = (verbatim(variable.name)?, written(declaration.node)?);
    let (start, old) =
        (rewrite.fresh_name(&format!("{}_start", name.text())), name.text().to_owned());
    // The compiler believes the declared alignment, and would fold the rounding away.
    let lines = [
        format!("size_t {start}_address = reinterpret_cast<size_t>({start});"),
        format!("asm(\"\" : \"+l\"({start}_address));"),
        format!(
            "auto* const {old} = reinterpret_cast<decltype(&*{start})>(({start}_address + {mask}) & ~size_t({mask}));"
        ),
    ];
    let added: String = lines.iter().map(|line| separator(&span) + line).collect();
    Ok(Draft::new(vec![Edit::replace(name, &start), insert_after(&span, added)])
        .declaring([format!("{start}_address"), start]))
}
