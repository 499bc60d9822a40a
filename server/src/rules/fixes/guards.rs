//! The questions that decide whether a rewrite is safe, where several rewriters ask them.
//!
//! One that returns `Option<String>` gives the caveat that makes the fix unsafe.

use std::sync::Arc;

use super::macros::{self, Reliance};
use super::mentions::{self, ptx_words, written_ptx};
use super::rewrite::{Draft, Refusal, Rewrite, refuse};
use crate::facts::records::{is_defaulted, methods};
use crate::facts::{At, Program, Type, functions, holder_of, is_computed_at_compile_time};
use crate::syntax::{Decl, DeclKind, Item, Kind, Lexer, Node, Word};
use crate::text::{Edit, Source};

/// How many declarations or functions one question follows.
const MAX_FOLLOWED: usize = 64;

/// What holds for every source fix, those of users' rules too.
pub(super) fn check_edits(
    rewrite: &Rewrite,
    draft: Draft,
    has_caveat: bool,
) -> Result<Draft, Refusal> {
    let headers: Vec<_> = rewrite.program.unit().items().flat_map(Item::spliced_headers).collect();
    for edit in &draft.edits {
        match headers.iter().filter(|header| header.path == edit.span.path()).count() {
            0 => {}
            1 if !edit.text.contains("#include") => {}
            1 => {
                return refuse(
                    "the header is included inside a declaration, where it can include no other",
                );
            }
            _ => {
                return refuse(
                    "the header is included in several declarations, and may mean something else in each",
                );
            }
        }
        if let Some(name) = macros::split_argument(rewrite, edit) {
            return refuse(format!("the new comma would split an argument of the macro `{name}`"));
        }
        let lines = macros::conditional_lines(edit.span.text());
        if lines.iter().any(|line| !edit.text.contains(line.trim_end())) {
            return refuse(
                "the code to replace holds an `#if`, whose other branches would be lost",
            );
        }
    }
    if has_caveat || draft.caveat.is_some() {
        return Ok(draft);
    }
    let caveat = unparsed_code(rewrite, &draft.edits)
        .or_else(|| macros::dropped_macro(rewrite, &draft.edits))
        .or_else(|| macros::shared_argument(rewrite, &draft.edits));
    Ok(draft.unsafe_for(caveat))
}

/// A tree with an error may lack the very use that a rewriter looked for.
fn unparsed_code(rewrite: &Rewrite, edits: &[Edit]) -> Option<String> {
    let is_edited = |item: &&Item| {
        edits.iter().any(|edit| {
            Arc::ptr_eq(&edit.span.source, &item.source)
                && item.extent().contains(&edit.span.range.start)
        })
    };
    let own = rewrite.found.finding().map(|at| at.node.item);
    let edited = rewrite.program.unit().items().filter(is_edited);
    let gap = own.into_iter().chain(edited).find_map(Item::gap)?;
    let place = mentions::place(&gap.span);
    Some(format!("the code at {place} did not parse, and may depend on what changes"))
}

/// Whether another build gives a type or an expression another meaning: by a macro, or by another
/// declaration of an alias or a variable that it is made of.
pub fn other_meaning<'a>(
    rewrite: &Rewrite<'a, '_>,
    node: Node<'a>,
    reliance: Reliance,
) -> Option<String> {
    let (mut pending, mut followed) = (vec![node], Vec::new());
    while let Some(node) = pending.pop() {
        if let Some(caveat) = macros::second_definition(rewrite, node.span().text(), reliance) {
            return Some(caveat);
        }
        for name in node.descendants().filter(|name| name.is_any(["identifier", "type_identifier"]))
        {
            let found = rewrite.program.lookup(At::new(name));
            let Some(decl) = found.first().map(|entity| entity.decl) else { continue };
            let has_type =
                matches!(decl.kind, DeclKind::Alias | DeclKind::Variable | DeclKind::Parameter);
            if !has_type || followed.contains(&decl) || followed.len() == MAX_FOLLOWED {
                continue;
            }
            followed.push(decl);
            let specifier = decl.node.field("type");
            let is_builtin = specifier.is_some_and(|node| {
                node.is_any(["primitive_type", "sized_type_specifier"])
                    && decl.kind != DeclKind::Alias
            });
            if (reliance == Reliance::Value || !is_builtin)
                && mentions::has_alternative(rewrite, decl)
            {
                return Some(macros::caveat_for(name.text()));
            }
            pending.extend(specifier);
            if reliance == Reliance::Value
                || specifier.is_some_and(|node| node.is("placeholder_type_specifier"))
            {
                pending.extend(decl.initializer());
            }
        }
    }
    None
}

/// The text of a declaration up to one of its parts, with the macros before it on its line, which
/// may be empty in this build.
pub fn text_before(declaration: Node, part: Node) -> String {
    let (whole, part) = (declaration.span(), part.span());
    let end = if whole.contains(&part) { part.range.start } else { whole.range.end };
    let marks = declaration.marks_before().iter().map(|mark| mark.span.range.start);
    let start = marks.fold(whole.range.start, usize::min);
    let line = &whole.source.text[whole.source.line_at(start).start..start];
    let leading = line.rsplit([';', '{', '}']).next().unwrap_or_default();
    format!("{leading}{}", &whole.source.text[start..end.max(start)])
}

/// Refuses if inline PTX names a variable or a function, as it is or mangled.
pub fn check_not_named_in_ptx(rewrite: &Rewrite, name: &str) -> Result<(), Refusal> {
    let mangled = format!("{}{name}", name.len());
    let names_it = |ptx: &str| {
        // An opcode and its suffixes, such as `ld.global`, name nothing.
        let operands = ptx.split([' ', '\t', '\n', ',', ';']).filter(|part| !part.contains('.'));
        let mut words = operands.filter(|part| !part.starts_with('%')).flat_map(ptx_words);
        words.any(|word| word == name || (word.starts_with("_Z") && word.contains(&mangled)))
    };
    let unit = rewrite.program.unit();
    let mut expanded = unit.items_mentioning("asm").flat_map(|item| item.inline_ptx());
    let sources = unit.files.iter().filter(|file| file.source.text.contains(name));
    let mut written = sources.flat_map(|file| written_ptx(&file.source));
    if expanded.any(|ptx| names_it(&ptx.template)) || written.any(|(_, ptx)| names_it(&ptx)) {
        return refuse(format!("inline PTX names `{name}`, and would have to change with it"));
    }
    Ok(())
}

/// How code can depend on the memory space that a pointer points into.
pub struct Space {
    suffix: &'static str,
    intrinsics: [&'static str; 3],
}

pub const CONSTANT: Space = Space {
    suffix: ".const",
    intrinsics: ["__cvta_generic_to_constant", "__isConstant", "__isGlobal"],
};

pub const LOCAL: Space =
    Space { suffix: ".local", intrinsics: ["__cvta_generic_to_local", "__isLocal", "__isGlobal"] };

impl Space {
    fn is_assumed_in(&self, text: &str) -> bool {
        if !text.contains(self.suffix) && !self.intrinsics.iter().any(|name| text.contains(name)) {
            return false;
        }
        Lexer::code(text, 0..text.len()).any(|token| match token.kind {
            Kind::Quoted => text[token.range].contains(self.suffix),
            _ => self.intrinsics.contains(&&text[token.range]),
        })
    }

    /// In any branch of `#if`, and with adjacent strings joined.
    fn is_assumed_in_file(&self, source: &Arc<Source>) -> bool {
        self.is_assumed_in(&source.text)
            || written_ptx(source).iter().any(|(_, ptx)| ptx.contains(self.suffix))
    }

    /// The offsets of an item's asm statements that have the suffix once macros are expanded.
    fn asm_in(&self, item: &Item) -> impl Iterator<Item = u32> {
        let statements = item.inline_ptx().iter();
        statements.filter(|ptx| ptx.template.contains(self.suffix)).map(|ptx| ptx.offset)
    }

    fn is_assumed_by(&self, code: Node) -> bool {
        self.is_assumed_in(code.text())
            || self.asm_in(code.item).any(|offset| code.range().contains(&offset))
    }
}

/// For a variable that a fix moves out of a memory space. Refuses if its address goes straight to
/// code that assumes the space, and gives a caveat if it may get there.
pub fn check_move_from<'a>(
    rewrite: &Rewrite<'a, '_>,
    space: &Space,
    variable: Decl<'a>,
) -> Result<Option<String>, Refusal> {
    let (program, name) = (rewrite.program, variable.name.base_name());
    let unseen = mentions::unseen(rewrite, variable);
    let in_unit = program.unit().files.iter().map(|file| &file.source);
    let mut sources: Vec<&Arc<Source>> =
        in_unit.chain(unseen.iter().map(|mention| &mention.span.source)).collect();
    sources.dedup_by(|a, b| Arc::ptr_eq(a, b));
    let mut with_asm = ["asm", "__asm", "__asm__"]
        .into_iter()
        .flat_map(|keyword| program.unit().items_mentioning(keyword));
    if !sources.iter().any(|source| space.is_assumed_in_file(source))
        && with_asm.all(|item| space.asm_in(item).next().is_none())
    {
        return Ok(None);
    }
    let mut escapes = !unseen.is_empty();
    for mention in uses(rewrite, variable) {
        if !gives_address(program, mention) {
            continue;
        }
        escapes = true;
        let mut users = mention.ancestors().filter(|outer| {
            outer.is_any(["call_expression", "gnu_asm_expression"]) && !outer.is_launch()
        });
        if let Some(user) = users.find(|&user| space.is_assumed_by(user)) {
            return refuse(format!(
                "{} takes the address of `{name}` for one in `{}` memory",
                mentions::place(&user.span()),
                space.suffix
            ));
        }
    }
    Ok(escapes.then(|| {
        format!("the address of `{name}` may reach code that assumes `{}` memory", space.suffix)
    }))
}

/// The names in this build that may mean a variable, other than in its declarations.
pub fn uses<'a>(rewrite: &Rewrite<'a, '_>, variable: Decl<'a>) -> Vec<Node<'a>> {
    let program = rewrite.program;
    if !variable.is_global() {
        return program.uses(variable).collect();
    }
    let name = variable.name.base_name();
    let declarations = program.globals_named(&name);
    let mut found = mentions::seen(rewrite, &name);
    found.retain(|&node| {
        !node.is("field_identifier")
            && !declarations.iter().any(|decl| decl.name.contains(node))
            && program.variable(At::new(node)).is_none_or(|entity| entity.decl.is_global())
    });
    found
}

/// Whether a use of a variable may let a pointer or a reference to it out. In doubt, it does.
fn gives_address<'a>(program: &Program<'a>, mention: Node<'a>) -> bool {
    let place = program.whole_place(At::new(mention.with_qualifiers()));
    if place.ancestors().any(|outer| outer.is("sizeof_expression")) {
        return false;
    }
    let Some(parent) = place.parent() else { return true };
    let callee =
        parent.only("argument_list").and_then(Node::parent).and_then(functions::called_name);
    if callee.is_some_and(|name| {
        name.text().starts_with("cudaMemcpy") || name.text() == "cudaGetSymbolSize"
    }) {
        return false;
    }
    if !matches!(program.type_of(At::new(place)), Type::Scalar(_) | Type::Enum(_)) {
        return true;
    }
    let has_reference = |node: Node| node.descendants().any(|part| part.is("reference_declarator"));
    match parent.kind() {
        "pointer_expression" | "conditional_expression" | "initializer_list" => true,
        "init_declarator" => has_reference(parent),
        "return_statement" => functions::innermost(parent)
            .and_then(|function| function.field("declarator"))
            .is_none_or(|declarator| declarator.is("reference_declarator")),
        _ => callee.is_some_and(|name| {
            program.lookup(At::new(name)).iter().any(|found| has_reference(found.decl.node))
        }),
    }
}

/// Whether `decltype` sees how a name was declared, so that adding or dropping a `&` shows.
pub fn declared_type_shows(mention: Node) -> bool {
    let is_deduced = |node: Node| node.text().replace(' ', "").contains("decltype(auto)");
    let Some(parent) = mention.with_qualifiers().parent() else { return false };
    match parent.kind() {
        "decltype" => true,
        "init_declarator" => {
            parent.parent().and_then(|node| node.field("type")).is_some_and(is_deduced)
        }
        "return_statement" => functions::innermost(parent).is_some_and(|function| {
            [function.field("type"), function.field("declarator")]
                .into_iter()
                .flatten()
                .any(is_deduced)
        }),
        _ => false,
    }
}

/// Whether making or dropping a copy of an object may run code of the project.
pub fn copies_run_code<'a>(program: &Program<'a>, ty: Type<'a>) -> bool {
    let copies = |method: Decl| {
        let first = functions::parameters(method.node).next().and_then(|node| node.field("type"));
        functions::is_constructor(&method)
            && !is_defaulted(&method)
            && first.is_some_and(|node| node.base_name() == method.name.base_name())
    };
    program.has_destructor(ty)
        || program.parts(ty).into_iter().any(|part| match part {
            Type::Record(class, _) => class.has_error() || methods(class).any(copies),
            _ => false,
        })
}

/// Whether some code, or a function that it calls, has an asm with an `"n"` operand that only
/// inlining or unrolling makes a constant. Calls are followed by name.
pub fn needs_folded_operand<'a>(program: &Program<'a>, code: Node<'a>) -> bool {
    let unit = program.unit();
    let has_immediate = |text: &str| text.contains("\"n\"") || text.contains("\"i\"");
    if !unit.items_mentioning("asm").any(|item| has_immediate(&item.text)) {
        return false;
    }
    let (mut pending, mut followed) = (vec![code], Vec::new());
    while let Some(code) = pending.pop() {
        for node in code.descendants() {
            if node.is("gnu_asm_input_operand")
                && has_immediate(node.text())
                && !program.is_constant_expression(node)
            {
                return true;
            }
            let called = node.only("call_expression").and_then(functions::called_name);
            let Some(name) = called.map(Node::base_name) else { continue };
            if followed.contains(&name) || followed.len() == MAX_FOLLOWED {
                continue;
            }
            let defined = unit.items_defining(Word::of(&name)).flat_map(functions::defined_in);
            pending.extend(defined.filter(|&function| {
                functions::name(function).is_some_and(|own| own.base_name() == name)
            }));
            followed.push(name);
        }
    }
    false
}

/// Whether a `goto` or a `case` may jump past a declaration, which then cannot get an initializer.
pub fn may_be_jumped_over(declaration: Decl) -> bool {
    let scope = declaration.scope;
    let mut later = scope.descendants().filter(|node| node.place() > declaration.node.place());
    later.any(|node| match node.kind() {
        "labeled_statement" => true,
        "case_statement" => {
            let switch = node.ancestors().find(|outer| outer.is("switch_statement"));
            switch.is_some_and(|switch| switch.contains(declaration.node))
        }
        _ => false,
    })
}

/// Whether the compiler itself may have to run a node. A lambda is `constexpr` without saying so.
pub fn may_be_constant_evaluated<'a>(program: &Program<'a>, node: Node<'a>) -> bool {
    let is_used_in_constant = |lambda: Node<'a>| {
        let mut uses = holder_of(lambda).into_iter().flat_map(|it| program.uses(it));
        is_computed_at_compile_time(lambda) || uses.any(is_computed_at_compile_time)
    };
    node.ancestors().any(|it| {
        it.has_keyword("constexpr") || (it.is("lambda_expression") && is_used_in_constant(it))
    })
}
