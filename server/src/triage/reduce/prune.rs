//! Takes out declarations and statements, but not those whose names the rest still uses: few probes
//! are then wasted on code that cannot compile.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::syntax::Cursor;
use crate::syntax::directives::DirectiveLine;
use crate::triage::outline::{Kind, Outline, Tokens, Uses};
use crate::triage::splice::{Splice, spliced};

pub struct Pruner<'a> {
    outline: &'a Outline<'a>,
    tokens: Tokens<'a>,
    uses: Uses<'a>,
    /// The names in macros that are left.
    in_directives: FxHashSet<&'a str>,
}

impl<'a> Pruner<'a> {
    pub fn new(outline: &'a Outline<'a>) -> Self {
        let directives = DirectiveLine::all(outline.text)
            .into_iter()
            .filter(|directive| directive.name != "include");
        Self {
            outline,
            tokens: Tokens::new(&outline.tokens),
            uses: Uses::of(outline),
            in_directives: directives.flat_map(|directive| directive.words).collect(),
        }
    }

    /// The pieces that may go, in order: not those on the lines that start at `seeds`, nor those
    /// around them.
    pub fn candidates(&self, seeds: &[usize]) -> Vec<usize> {
        let outline = self.outline;
        let line_of = |&at: &usize| at..at + outline.text[at..].find('\n').unwrap_or(0);
        let lines: Vec<_> = seeds.iter().map(line_of).collect();
        let is_seed = |&piece: &usize| {
            outline.own(piece).any(|token| lines.iter().any(|line| line.contains(&token.at)))
        };
        let pinned: FxHashSet<usize> = (0..outline.pieces.len())
            .filter(is_seed)
            .flat_map(|seed| outline.ancestors(seed))
            .collect();
        let can_go = |&piece: &usize| match outline.pieces[piece].kind {
            Kind::Body | Kind::Initializer | Kind::Namespace => false,
            Kind::Statement => !self.is_result(piece),
            // Operators and `using` directives are used without being named, so the first pass,
            // which has the seeds, leaves them.
            _ => {
                seeds.is_empty()
                    || !outline.has(piece, &["operator"]) && !self.is_using_directive(piece)
            }
        };
        (0..outline.pieces.len()).filter(|piece| !pinned.contains(piece)).filter(can_go).collect()
    }

    fn is_using_directive(&self, piece: usize) -> bool {
        self.outline.has(piece, &["using"]) && !self.outline.has(piece, &["="])
    }

    /// The `return` that ends a function. Without it the code would compile, but not be valid.
    fn is_result(&self, piece: usize) -> bool {
        let piece = &self.outline.pieces[piece];
        let (Some(&first), Some(&last)) = (piece.own.first(), piece.own.last()) else {
            return false;
        };
        let is_branch = |parent: usize| {
            self.outline
                .own(parent)
                .next()
                .is_some_and(|token| matches!(token.text, "if" | "for" | "while" | "switch"))
        };
        self.tokens.text(first) == "return"
            && last > first + 1
            && self.tokens.text(last + 1) == "}"
            && !piece.parent.is_some_and(is_branch)
    }

    /// Tells a piece from the others, whatever becomes of its children.
    pub fn key(&self, piece: usize) -> u64 {
        let function = self
            .outline
            .enclosing(piece, Kind::Function)
            .and_then(|function| self.outline.name(function));
        let words: String =
            function.into_iter().chain(self.outline.own(piece).map(|token| token.text)).collect();
        xxhash_rust::xxh3::xxh3_64(words.as_bytes())
    }

    pub fn without(&self, pieces: &[usize]) -> String {
        let outline = self.outline;
        let is_live = self.live(pieces);
        let is_empty_namespace = |piece: usize| {
            (piece..outline.pieces[piece].end)
                .all(|inner| !is_live[inner] || outline.pieces[inner].kind == Kind::Namespace)
                && !self.is_named_elsewhere(piece, &is_live)
        };
        let is_outermost =
            |piece: usize| outline.pieces[piece].parent.is_none_or(|parent| is_live[parent]);
        let gone = (0..outline.pieces.len())
            .filter(|&piece| is_outermost(piece) && is_empty_namespace(piece));
        let results =
            outline.of_kind(Kind::Body).filter_map(|body| self.missing_result(body, &is_live));
        spliced(outline.text, gone.map(|piece| removal(outline, piece)).chain(results))
    }

    /// A function that loses all its `return`s, which were in branches, is given one.
    fn missing_result(&self, body: usize, is_live: &[bool]) -> Option<Splice> {
        let outline = self.outline;
        let function = outline.pieces[body].parent?;
        let is_return =
            |&piece: &usize| outline.own(piece).next().is_some_and(|token| token.text == "return");
        let mut returns = (body + 1..outline.pieces[body].end).filter(is_return).peekable();
        let name = outline.pieces[function].declares.first()?;
        let has_type = outline.pieces[function].own.iter().take_while(|&at| at < name).all(|&at| {
            self.tokens.text(at) != "auto"
                && (self.tokens.text(at) != "void" || self.tokens.text(at + 1) == "*")
        });
        let is_lost = is_live[body]
            && has_type
            && returns.peek().is_some_and(|&other| outline.pieces[other].own.len() > 2)
            && returns.all(|other| !is_live[other]);
        let brace = outline.own(function).next_back()?.at;
        is_lost.then(|| (brace..brace, "return {};".into()))
    }

    /// An empty namespace must stay for a `using` that names it.
    fn is_named_elsewhere(&self, piece: usize, is_live: &[bool]) -> bool {
        let outline = self.outline;
        if outline.pieces[piece].kind != Kind::Namespace {
            return false;
        }
        let Some(name) = outline.name(piece) else { return false };
        outline.of_kind(Kind::Declaration).any(|other| {
            is_live[other] && outline.has(other, &["namespace"]) && outline.has(other, &[name])
        })
    }

    /// For each piece, whether it stays when `pieces` go as far as they can.
    fn live(&self, pieces: &[usize]) -> Vec<bool> {
        let outline = self.outline;
        let names = |piece: usize| {
            outline.pieces[piece].declares.iter().map(|&token| outline.tokens[token].text)
        };
        let is_free = |&piece: &usize| !names(piece).any(|name| self.in_directives.contains(name));
        let free: Vec<usize> = pieces.iter().copied().filter(is_free).collect();
        let unused = self.uses.unused(&free, &[], &BTreeSet::new());
        let mut is_live: Vec<bool> = Vec::with_capacity(outline.pieces.len());
        for (index, piece) in outline.pieces.iter().enumerate() {
            is_live.push(
                !unused.contains(&index) && piece.parent.is_none_or(|parent| is_live[parent]),
            );
        }
        is_live
    }
}

/// Takes out one piece. Directives inside it stay, since an `#if` may begin there and end
/// elsewhere.
pub fn removal(outline: &Outline, piece: usize) -> Splice {
    let range = outline.pieces[piece].range.clone();
    let before = outline.tokens.partition_point(|token| token.at < range.start).checked_sub(1);
    // An `if` or a label before it still needs a statement.
    let stands_alone =
        before.is_none_or(|token| matches!(outline.tokens[token].text, ";" | "{" | "}"));
    let filler =
        if outline.pieces[piece].kind == Kind::Statement && !stands_alone { "{}" } else { "" };
    let text = &outline.text[range.clone()];
    let directives = if text.contains('#') { DirectiveLine::all(text) } else { Vec::new() };
    let kept = directives
        .iter()
        .filter(|directive| directive.name != "pragma")
        .map(|directive| format!("\n{}\n", &text[directive.range.clone()]));
    (range, filler.to_owned() + &kept.collect::<String>())
}
