//! The changes that free declarations for pruning, or make what is left easier to read. Each is
//! only a proposal: the compiler decides.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::code::Code;
use super::prune::removal;
use super::search::Change;
use crate::syntax::Cursor;
use crate::syntax::directives::{DirectiveLine, groups};
use crate::triage::outline::{Kind, Outline};

/// Includes come first, since they decide what each later probe costs.
pub const PASSES: [fn(&Outline) -> Vec<Change>; 7] =
    [directives, values, wrappers, namesakes, parameters, declarators, forwarding_functions];

/// Drops a directive, or keeps one branch of an `#if`.
fn directives(outline: &Outline) -> Vec<Change> {
    let all = DirectiveLine::all(outline.text);
    let cut = |range: Range<usize>| (range, String::new());
    let mut changes: Vec<Change> = Vec::new();
    for group in groups(&all) {
        let whole = all[group[0]].range.start..all[group[group.len() - 1]].range.end;
        let keep = |pair: &[usize]| {
            vec![cut(whole.start..all[pair[0]].range.end), cut(all[pair[1]].range.start..whole.end)]
        };
        changes.extend(group.windows(2).map(keep).chain([vec![cut(whole.clone())]]));
    }
    changes.extend(
        all.iter()
            .filter(|directive| !directive.is_conditional())
            .map(|directive| vec![cut(directive.range.clone())]),
    );
    changes
}

/// Puts a constant or an operand in place of a value that names a declaration, or is long.
fn values(outline: &Outline) -> Vec<Change> {
    const LONG: usize = 8;
    let code = Code::of(outline);
    let tokens = &code.tokens;
    let declared: FxHashSet<&str> = outline
        .pieces
        .iter()
        .flat_map(|piece| &piece.declares)
        .map(|&token| tokens.text(token))
        .collect();
    let is_heavy = |range: &Range<usize>| {
        range.len() > LONG || range.clone().any(|at| declared.contains(tokens.text(at)))
    };
    let (mut changes, mut operands) = (Vec::new(), Vec::new());
    let mut propose = |value: Range<usize>, constant: Option<&str>| {
        if value.is_empty() || !is_heavy(&value) {
            return;
        }
        if let Some(constant) = constant {
            changes.push(code.replaced(value.clone(), constant));
        }
        let is_binary = |at: usize| {
            let ends_operand = tokens.is_word(at - 1)
                || matches!(tokens.before(at), ")" | "]")
                || tokens.before(at).starts_with(char::is_numeric);
            at > value.start
                && ends_operand
                && matches!(
                    tokens.text(at),
                    "+" | "-" | "*" | "/" | "%" | "&&" | "||" | "|" | "^" | "?"
                )
        };
        let parts = code.split(value.clone(), is_binary);
        if let [first, .., last] = &parts[..] {
            operands.extend([
                code.replaced(first.end..value.end, ""),
                code.replaced(value.start..last.start, ""),
            ]);
        }
    };
    for piece in 0..outline.pieces.len() {
        if !matches!(outline.pieces[piece].kind, Kind::Statement | Kind::Initializer) {
            continue;
        }
        let (range, own) = (code.tokens_of(piece), &outline.pieces[piece].own);
        let is_deduced = |piece: usize| outline.has(piece, &["auto"]);
        let end = range.end - usize::from(tokens.before(range.end) == ";");
        if tokens.text(range.start) == "return" {
            let is_typed = outline.pieces[piece]
                .parent
                .is_some_and(|parent| outline.pieces[parent].kind == Kind::Body)
                && !outline.enclosing(piece, Kind::Function).is_some_and(is_deduced);
            propose(range.start + 1..end, is_typed.then_some("{}"));
        } else if outline.children(Some(piece)).next().is_none() {
            for part in code.items(range.start..end) {
                let sign = tokens
                    .outer(part.clone())
                    .find(|&at| matches!(tokens.text(at), "=" | "+=" | "-=" | "*="));
                let Some(at) = sign else { continue };
                let constant = if tokens.text(at) == "=" { "{}" } else { "1" };
                propose(at + 1..part.end, (!is_deduced(piece)).then_some(constant));
            }
        }
        for &at in own {
            let is_called = tokens.is_word(at.wrapping_sub(1)) && !is_keyword(tokens.before(at))
                || tokens.before(at) == ">";
            match tokens.text(at) {
                "(" if is_called => {
                    for argument in code.items(tokens.inside(at)) {
                        propose(argument, Some("{}"));
                    }
                }
                "[" if is_called && outline.name(piece).is_none() => {
                    propose(tokens.inside(at), Some("0"))
                }
                _ => {
                    if let Some(configuration) = code.launch(at) {
                        propose(configuration, Some("1, 1"));
                    }
                }
            }
        }
    }
    changes.extend(operands);
    changes
}

fn is_keyword(word: &str) -> bool {
    "if for while switch catch constexpr asm __asm__ volatile __volatile__ sizeof decltype return"
        .split(' ')
        .any(|keyword| keyword == word)
}

/// Keeps only what a loop, a branch, a block or a namespace holds.
fn wrappers(outline: &Outline) -> Vec<Change> {
    let code = Code::of(outline);
    let tokens = &code.tokens;
    let mut changes = Vec::new();
    for (index, piece) in outline.pieces.iter().enumerate() {
        let children: Vec<&Range<usize>> =
            outline.children(Some(index)).map(|child| &outline.pieces[child].range).collect();
        let start = code.tokens_of(index).start;
        let is_control =
            matches!(tokens.text(start), "if" | "for" | "while" | "do" | "switch" | "try");
        if children.is_empty()
            || !(piece.kind == Kind::Namespace || piece.kind == Kind::Statement && is_control)
        {
            continue;
        }
        let starts = [piece.range.start].into_iter().chain(children.iter().map(|range| range.end));
        let ends = children.iter().map(|range| range.start).chain([piece.range.end]);
        let is_between = |range: &Range<usize>| !outline.text[range.clone()].trim().is_empty();
        let mut change: Change = starts
            .zip(ends)
            .map(|(start, end)| start..end)
            .filter(is_between)
            .map(|range| (range, "\n".into()))
            .collect();
        if piece.kind == Kind::Namespace {
            for name in piece.declares.iter().map(|&token| tokens.text(token)) {
                let qualifiers = code
                    .uses_of(name)
                    .filter(|&at| tokens.text(at + 1) == "::" && tokens.before(at) != "namespace");
                change.extend(qualifiers.flat_map(|at| code.replaced(at..at + 2, "")));
            }
        }
        changes.push(change);
    }
    let blocks = code.uses_of("{").filter(|&at| {
        matches!(tokens.before(at), ";" | "{") && tokens.before(tokens.after(at) - 1) == ";"
    });
    changes.extend(blocks.map(|at| {
        [code.replaced(at..at + 1, ""), code.replaced(tokens.after(at) - 1..tokens.after(at), "")]
            .concat()
    }));
    changes
}

/// Drops what pruning must keep because its name is in use: an overload, a constructor, a member
/// that is shadowed.
fn namesakes(outline: &Outline) -> Vec<Change> {
    let is_namesake = |&piece: &usize| {
        let is_member = outline.pieces[piece]
            .parent
            .is_some_and(|parent| outline.pieces[parent].kind == Kind::Record);
        let is_accessed = |name: &str| {
            outline
                .tokens
                .windows(2)
                .any(|pair| pair[1].text == name && matches!(pair[0].text, "." | "->" | "::"))
        };
        let count = |name: &str| {
            (0..outline.pieces.len()).filter(|&other| outline.name(other) == Some(name)).count()
        };
        !matches!(outline.pieces[piece].kind, Kind::Namespace | Kind::Statement)
            && outline
                .name(piece)
                .is_some_and(|name| is_member && !is_accessed(name) || count(name) > 1)
    };
    (0..outline.pieces.len())
        .filter(is_namesake)
        .map(|piece| vec![removal(outline, piece)])
        .collect()
}

/// Drops the parameters that a function does not use, with their arguments.
fn parameters(outline: &Outline) -> Vec<Change> {
    let code = Code::of(outline);
    let mut changes = Vec::new();
    for function in outline.of_kind(Kind::Function) {
        let Some(&name) = outline.pieces[function].declares.first() else { continue };
        let Some(own) = code.list_after(name) else { continue };
        let lists: Vec<_> =
            code.uses_of(code.tokens.text(name)).filter_map(|at| code.list_after(at)).collect();
        let is_unused = |parameter: &Range<usize>| {
            let head =
                code.tokens.outer(parameter.clone()).take_while(|&at| code.tokens.text(at) != "=");
            let word =
                head.filter(|&at| code.tokens.is_word(at)).last().map(|at| code.tokens.text(at));
            (parameter.end..code.tokens_of(function).end)
                .all(|at| Some(code.tokens.text(at)) != word)
        };
        for index in (0..own.len()).rev().filter(|&index| is_unused(&own[index])) {
            changes.push(
                lists
                    .iter()
                    .filter(|list| index < list.len())
                    .flat_map(|list| code.without_item(list, index))
                    .collect(),
            );
        }
    }
    changes
}

/// Of `int a = 1, b = 2;`, drops the one that is not used.
fn declarators(outline: &Outline) -> Vec<Change> {
    let code = Code::of(outline);
    let mut changes = Vec::new();
    for (index, piece) in outline.pieces.iter().enumerate() {
        if piece.declares.len() < 2 {
            continue;
        }
        let range = code.tokens_of(index);
        let items = code.items(range.start..range.end - 1);
        if items.len() < 2 {
            continue;
        }
        for &name in &piece.declares {
            if code.uses_of(code.tokens.text(name)).count() != 1 {
                continue;
            }
            match items.iter().position(|item| item.contains(&name)) {
                Some(0) => changes.push(code.replaced(name..items[1].start, "")),
                Some(position) => changes.push(code.without_item(&items, position)),
                None => {}
            }
        }
    }
    changes
}

/// Where a function only calls another, calls that one instead.
fn forwarding_functions(outline: &Outline) -> Vec<Change> {
    let code = Code::of(outline);
    let names: FxHashSet<&str> =
        outline.of_kind(Kind::Function).filter_map(|function| outline.name(function)).collect();
    let mut changes = Vec::new();
    for function in outline.of_kind(Kind::Function) {
        let (Some(name), Some(body)) =
            (outline.name(function), outline.children(Some(function)).next())
        else {
            continue;
        };
        let callees: Vec<&str> = code
            .tokens_of(body)
            .map(|at| code.tokens.text(at))
            .filter(|word| names.contains(word))
            .collect();
        if let [callee] = callees[..]
            && callee != name
        {
            let calls = code.uses_of(name).filter(|at| !code.tokens_of(function).contains(at));
            changes
                .push(calls.flat_map(|at| code.replaced(at..at + 1, callee)).collect::<Change>());
        }
    }
    changes.retain(|change| !change.is_empty());
    changes
}

#[cfg(test)]
mod tests {
    use super::super::layout::Layout;
    use super::super::prune::Pruner;
    use super::*;
    use crate::triage::splice::spliced;

    fn proposals(pass: fn(&Outline) -> Vec<Change>, text: &str) -> Vec<String> {
        let squeezed =
            |change| spliced(text, change).split_whitespace().collect::<Vec<_>>().join(" ");
        pass(&Outline::of(text)).into_iter().map(squeezed).collect()
    }

    #[test]
    fn each_pass_proposes_whole_changes() {
        assert_eq!(
            proposals(
                parameters,
                "void k(int a, V<1, 2> b) { b; } void h() { k<<<1, 2>>>(3, {}); }"
            ),
            ["void k(V<1, 2> b) { b; } void h() { k<<<1, 2>>>({}); }"]
        );
        assert_eq!(
            proposals(declarators, "void f() { int a = 1, b = 2; b; }"),
            ["void f() { int b = 2; b; }"]
        );
        assert_eq!(
            proposals(wrappers, "namespace n { int a; } int b = n::a;"),
            ["int a; int b = a;"]
        );
        assert_eq!(
            proposals(values, "int a; int f() { return a; }"),
            ["int a; int f() { return {}; }"]
        );
        assert_eq!(
            proposals(forwarding_functions, "void a() {} void b() { a(); } void c() { b(); }"),
            ["void a() {} void b() { a(); } void c() { a(); }"]
        );
    }

    #[test]
    fn pruning_keeps_what_the_seed_needs() {
        let text = "namespace n { int unused; }\nint used() { if (other()) return 1; else \
            return 2; }\nvoid k() {\nint a = used();\nint b;\nif (b) b++;\nboom(a);\n}";
        let outline = Outline::of(text);
        let pruner = Pruner::new(&outline);
        let pruned = pruner.without(&pruner.candidates(&[text.find("boom").unwrap()]));
        assert_eq!(
            Layout::Tidy.of(&pruned),
            "int used() {\n  return {};\n}\nvoid k() {\n  int a = used();\n  boom(a);\n}\n"
        );
    }

    const ANY_TEXT: &str = concat!(
        r"(void f\(int a\) \{|(if|return|struct|namespace|int|a|é) |<<<|>>>|::",
        r"|\n#(if|else|endif)\n|[(){}\[\]<>;;=,+]){0,30}"
    );

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config {
            cases: 2000,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..Default::default()
        })]
        #[test]
        fn no_text_makes_a_pass_grow_it_much(text in ANY_TEXT) {
            let outline = Outline::of(&text);
            let pruner = Pruner::new(&outline);
            let changes = PASSES.iter().flat_map(|pass| pass(&outline));
            let changed = changes.map(|change| spliced(&text, change));
            for result in changed.chain([pruner.without(&pruner.candidates(&[]))]) {
                let squeezed: String = Layout::Tidy.of(&result).split_whitespace().collect();
                proptest::prop_assert!(squeezed.len() <= 3 * text.len());
            }
        }
    }
}
