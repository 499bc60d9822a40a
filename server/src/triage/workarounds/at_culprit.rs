//! Small changes at the culprit that need no rule. None changes what the code computes: each only
//! keeps the optimiser from seeing something.

use anyhow::Result;

use super::Finder;
use crate::rules::fixes::{Change, Fix};
use crate::syntax::integer_value;
use crate::text::{Edit, Span};
use crate::toolchain::{Cause, Stage};
use crate::triage::locate::Culprit;
use crate::triage::outline::{Kind, Outline, Token, Uses};
use crate::triage::remedy::Way;

/// Of each kind of change, since each costs a probe.
const MAX_TRIES: usize = 3;

impl Finder<'_> {
    /// Offers the first change of each kind that works.
    pub(super) fn changes_at_culprit(&self) -> Result<()> {
        let failure = &self.probe.failure;
        let is_optimisers =
            failure.stage().is_some_and(|stage| stage != Stage::Cudafe) && !failure.is_hard_limit();
        let culprits = self.results.read(|triage| triage.first.culprits.clone());
        let Some((culprit, others)) = culprits.split_first().filter(|_| is_optimisers) else {
            return Ok(());
        };
        if self.probe.runner.build.is_of_ptx() || self.has_any(|way| way == Way::RulesFix) {
            return Ok(());
        }
        let spans = std::iter::once(&culprit.span).chain(culprit.calls.iter().map(|it| &it.span));
        let places: Vec<Place> = spans.take(MAX_TRIES).filter_map(Place::of).collect();
        let is_crash = failure.cause() == Some(Cause::Crash);
        if is_crash {
            self.first_that_works(places.iter().flat_map(through_volatile))?;
        }
        match self.first_that_works(places.iter().flat_map(without_unrolling))? {
            // In a nest of unrolled loops all are needed, and the one to change says most.
            Some(fix) if culprit.span.text().starts_with('#') && is_of_unrolled_loop(&fix) => {
                self.blame_loop(&fix)
            }
            Some(_) => {}
            None => self.unroll_less_elsewhere(others)?,
        }
        self.first_that_works(places.iter().flat_map(without_inlining)).map(drop)
    }

    /// The first culprit may only use what a loop computes. If that loop's pragma cures the
    /// failure, it becomes the first.
    fn unroll_less_elsewhere(&self, culprits: &[Culprit]) -> Result<()> {
        let places: Vec<Place> = culprits.iter().filter_map(|it| Place::of(&it.span)).collect();
        let outermost = |place| without_unrolling(place).into_iter().next();
        let mut fixes: Vec<Fix> =
            places.iter().filter_map(outermost).filter(is_of_unrolled_loop).collect();
        fixes.sort_by_key(|fix| fix.edits()[0].span.range.start);
        if let Some(fix) = self.first_that_works(fixes.into_iter())? {
            self.blame_loop(&fix);
        }
        Ok(())
    }

    /// Makes the loop whose pragma a fix changes the first culprit.
    fn blame_loop(&self, fix: &Fix) {
        let pragma = &fix.edits()[0].span;
        self.results.update(|triage| {
            let culprits = &mut triage.first.culprits;
            match culprits.iter().position(|it| it.span.contains(&pragma.start())) {
                Some(index) => culprits[..=index].rotate_right(1),
                None => culprits.insert(0, Culprit { span: pragma.clone(), ..culprits[0].clone() }),
            }
        });
    }

    fn first_that_works(&self, fixes: impl Iterator<Item = Fix>) -> Result<Option<Fix>> {
        let mut tried = Vec::new();
        for fix in fixes {
            let name = format!("{} at {:?}", fix.title, fix.edits()[0].span);
            if tried.len() == MAX_TRIES || tried.contains(&name) {
                continue;
            }
            if self.can_afford(Way::AtCulprit, &name)
                && self.try_source_fix(Way::AtCulprit, fix.clone())?
            {
                return Ok(Some(fix));
            }
            tried.push(name);
        }
        Ok(None)
    }
}

/// The code on some lines of the user's.
struct Place<'a> {
    span: &'a Span,
    outline: Outline<'a>,
    /// The innermost piece at the start of the lines, and then those inside it that start on them.
    pieces: Vec<usize>,
}

impl<'a> Place<'a> {
    fn of(span: &'a Span) -> Option<Self> {
        let outline = Outline::of(&span.source.text);
        let first = outline.pieces.iter().rposition(|it| it.range.contains(&span.range.start))?;
        let inner = (first + 1..outline.pieces[first].end)
            .filter(|&piece| span.range.contains(&outline.pieces[piece].range.start));
        Some(Self { span, pieces: std::iter::once(first).chain(inner).collect(), outline })
    }

    fn replace(&self, token: &Token, text: &str) -> Edit {
        Edit::replace(self.span.with_range(token.at..token.at + token.text.len()), text)
    }

    fn insert(&self, at: usize, text: &str) -> Edit {
        Edit::replace(self.span.with_range(at..at), text)
    }

    /// A line of its own before a token that starts a line.
    fn insert_line(&self, at: usize, text: &str) -> Option<Edit> {
        let (source, indentation) = (&self.span.source, self.span.source.indentation_at(at));
        source.starts_line(at).then(|| self.insert(at, &format!("{text}\n{indentation}")))
    }
}

fn source_fix(title: String, edits: Vec<Edit>, caveat: &str) -> Fix {
    Fix {
        title,
        change: Change::Source { edits, new_names: Vec::new() },
        caveat: Some(caveat.into()),
    }
}

/// Whether it replaces a loop's pragma, rather than adds one.
fn is_of_unrolled_loop(fix: &Fix) -> bool {
    !fix.edits()[0].span.range.is_empty()
}

/// For each loop around the place, from the outermost, and then for all of them.
fn without_unrolling(place: &Place) -> Vec<Fix> {
    const PRAGMA: &str = "#pragma unroll 1";
    let Place { outline, span, pieces } = place;
    let mut around: Vec<usize> = outline.ancestors(pieces[0]).collect();
    around.reverse();
    let edit = |&piece: &usize| {
        let first = outline.own(piece).next()?;
        let is_loop = |token: &&Token| matches!(token.text, "for" | "while" | "do");
        let keyword = outline.own(piece).take(2).find(is_loop)?;
        match first.pragma {
            // Libraries spell the pragma as a macro.
            _ if first.at != keyword.at => (first.text.to_uppercase().contains("UNROLL"))
                .then(|| place.replace(first, "_Pragma(\"unroll 1\")")),
            Some(at) => {
                let line = span.with_range(at..span.source.line_at(at).end);
                let directive = line.text().split("//").next()?.trim_end();
                let written = span.with_range(at..at + directive.len());
                (directive != PRAGMA).then(|| Edit::replace(written, PRAGMA))
            }
            None => place
                .insert_line(keyword.at, PRAGMA)
                .or_else(|| Some(place.insert(keyword.at, "_Pragma(\"unroll 1\") "))),
        }
    };
    let edits: Vec<Edit> = around.iter().chain(&pieces[1..]).filter_map(edit).collect();
    let caveat = "the loop keeps its branch, and an array that it indexes leaves the registers";
    let alone =
        |edit: &Edit| source_fix(format!("Give the loop `{PRAGMA}`"), vec![edit.clone()], caveat);
    let mut fixes: Vec<Fix> = edits.iter().take(MAX_TRIES - 1).map(alone).collect();
    if edits.len() > 1 {
        fixes.push(source_fix(format!("Give {} loops `{PRAGMA}`", edits.len()), edits, caveat));
    }
    fixes
}

/// For the device function that holds the place.
fn without_inlining(place: &Place) -> Vec<Fix> {
    let outline = &place.outline;
    let fix = |function: usize| {
        let keyword = |word| outline.own(function).find(|token| token.text == word);
        if outline.is_kernel(function) || keyword("__noinline__").is_some() {
            return None;
        }
        let edit = match keyword("__forceinline__") {
            Some(forced) if keyword("inline").is_some() => place.replace(forced, "__noinline__"),
            // `inline` keeps the linkage that it gave.
            Some(forced) => place.replace(forced, "inline __noinline__"),
            None => place.replace(keyword("__device__")?, "__device__ __noinline__"),
        };
        let title = format!("Mark `{}` as `__noinline__`", outline.qualified_name(function)?);
        Some(source_fix(title, vec![edit], "each of its uses pays for a call"))
    };
    Vec::from_iter(outline.enclosing(place.pieces[0], Kind::Function).and_then(fix))
}

/// For the inputs of an `asm`, the numbers that a call is given, and the pointers that are used.
fn through_volatile(place: &Place) -> Vec<Fix> {
    const CAVEAT: &str = "the value is stored to local memory and loaded again each time";
    let Place { outline, pieces, .. } = place;
    let statements =
        pieces.iter().copied().filter(|&it| outline.pieces[it].kind == Kind::Statement);
    let (uses, mut fixes) = (Uses::of(outline), Vec::new());
    for statement in statements {
        for operand in operands(place, statement) {
            let title = format!("Pass `{}` through a `volatile`", operand.text());
            fixes.push(source_fix(title, copied_to_volatile(place, statement, operand), CAVEAT));
        }
        for declaration in std::iter::once(statement).chain(uses.used_by(statement)) {
            let piece = &outline.pieces[declaration];
            let &[name] = &piece.declares[..] else { continue };
            if piece.kind == Kind::Statement && name > 0 && outline.tokens[name - 1].text == "*" {
                let name = &outline.tokens[name];
                let title = format!("Make the pointer `{}` `volatile`", name.text);
                if fixes.iter().all(|known| known.title != title) {
                    fixes.push(source_fix(title, vec![place.insert(name.at, "volatile ")], CAVEAT));
                }
            }
        }
    }
    fixes
}

/// The values of a plain statement that can be copied first. The constants come first, since the
/// optimiser does most with those.
fn operands(place: &Place, statement: usize) -> Vec<Span> {
    let outline = &place.outline;
    if outline.children(Some(statement)).next().is_some() || outline.name(statement).is_some() {
        return Vec::new();
    }
    let tokens: Vec<&Token> = outline.own(statement).collect();
    let is_asm = tokens.first().is_some_and(|first| first.text.trim_matches('_') == "asm");
    let (mut constants, mut others) = (Vec::new(), Vec::new());
    for (index, window) in tokens.windows(3).enumerate() {
        let [before, token, after] = [window[0], window[1], window[2]];
        let is_number = integer_value(token.text).is_some();
        // An `"n"` operand has to stay a constant.
        let is_input =
            matches!(before.text, r#""r""# | r#""l""# | r#""h""# | r#""f""# | r#""d""# | r#""q""#);
        if is_asm && is_input && token.text == "(" {
            let mut depth = 0;
            let close = tokens[index + 1..].iter().find(|it| {
                depth += i32::from(it.text == "(") - i32::from(it.text == ")");
                depth == 0
            });
            let Some(close) = close.filter(|close| close.at > after.at) else { continue };
            let list =
                if integer_value(after.text).is_some() { &mut constants } else { &mut others };
            list.push(place.span.with_range(after.at..close.at));
        } else if !is_asm
            && is_number
            && matches!((before.text, after.text), ("(" | ",", ")" | ","))
        {
            constants.push(place.span.with_range(token.at..token.at + token.text.len()));
        }
    }
    // The last inputs of an instruction are its hints and counts.
    constants.into_iter().chain(others.into_iter().rev()).collect()
}

fn copied_to_volatile(place: &Place, statement: usize, operand: Span) -> Vec<Edit> {
    let Place { outline, span, .. } = place;
    let names = std::iter::once("operand".to_owned()).chain((2..).map(|n| format!("operand{n}")));
    let mut free = names.filter(|name| outline.tokens.iter().all(|token| token.text != name));
    let name = free.next().expect("the numbers do not end");
    let declaration = format!("volatile auto {name} = {};", operand.text());
    let range = outline.pieces[statement].range.clone();
    let before = outline.tokens.partition_point(|token| token.at < range.start).checked_sub(1);
    let is_in_block = before.is_some_and(|at| matches!(outline.tokens[at].text, ";" | "{" | "}"));
    let used = Edit::replace(operand, name);
    match place.insert_line(range.start, &declaration).filter(|_| is_in_block) {
        Some(line) => vec![line, used],
        None => {
            let opening = place.insert(range.start, &format!("{{ {declaration} "));
            vec![opening, used, Edit::replace(span.with_range(range.end..range.end), " }")]
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::{Encoding, Source, apply};

    /// The texts after each change for the line that has `@`.
    fn changed(kind: fn(&Place) -> Vec<Fix>, marked: &str) -> Vec<String> {
        let source = Source::new("k.cu", marked.replace('@', ""), Encoding::Utf8);
        let start = marked.find('@').unwrap();
        let span = Span::new(&source, start..source.line_at(start).end);
        kind(&Place::of(&span).unwrap())
            .iter()
            .map(|fix| apply(&source.text, fix.edits()))
            .collect()
    }

    #[test]
    fn a_loop_gets_its_pragma_in_place_of_any_that_it_has() {
        let nest = "void f() {\r\n#pragma unroll // all\r\n  for (;;)\r\n    while (a) @b();\r\n}";
        let texts = changed(without_unrolling, nest);
        assert_eq!(texts.len(), 3);
        assert_eq!(
            texts[2],
            "void f() {\r\n#pragma unroll 1 // all\r\n  for (;;)\r\n    #pragma unroll 1\r\n    \
             while (a) b();\r\n}"
        );
        assert_eq!(
            changed(without_unrolling, "void f() { @if (a) for (;;) b(); }"),
            ["void f() { if (a) _Pragma(\"unroll 1\") for (;;) b(); }"]
        );
    }

    #[test]
    fn only_a_device_function_is_kept_from_being_inlined() {
        assert_eq!(
            changed(without_inlining, "__device__ __forceinline__ void f() { @a(); }"),
            ["__device__ inline __noinline__ void f() { a(); }"]
        );
        assert!(changed(without_inlining, "__global__ void k() { @a(); }").is_empty());
    }

    #[test]
    fn an_input_is_copied_inside_its_branch_but_no_output_or_immediate_is() {
        let code = r#"void f(int operand) { @if (a) asm("x" : "=r"(b) : "n"(1), "l"(g(0))); }"#;
        assert_eq!(
            changed(through_volatile, code),
            [
                r#"void f(int operand) { if (a) { volatile auto operand2 = g(0); asm("x" : "=r"(b) : "n"(1), "l"(operand2)); } }"#
            ]
        );
    }
}
