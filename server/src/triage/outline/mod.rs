//! The declarations and statements of a text, as pieces that can be taken out.
//!
//! It goes by brackets and keywords alone, on source or preprocessed text. The code that breaks a
//! compiler is often code that a grammar lacks, and a wrong guess here only makes a probe that the
//! compiler rejects.

mod names;
mod parse;
mod uses;

use std::ops::Range;

pub use names::Tokens;
pub use uses::Uses;

use crate::syntax::{Kind as TokenKind, Lexer, Word};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Also `extern "C" { }`.
    Namespace,
    /// A class, struct or union, with its members as children.
    Record,
    /// A definition. Its one child is its body.
    Function,
    /// What stands between a function's braces.
    Body,
    /// Any other declaration outside a function.
    Declaration,
    /// The `= …` of a variable outside a function.
    Initializer,
    /// Its children are its branches' statements, and those of its lambdas and statement
    /// expressions.
    Statement,
}

#[derive(Clone, Debug)]
pub struct Piece {
    pub kind: Kind,
    /// With a `#pragma unroll` before it.
    pub range: Range<usize>,
    pub parent: Option<usize>,
    /// Its descendants are the pieces after it, up to this one.
    pub end: usize,
    /// The tokens that it declares.
    pub declares: Vec<usize>,
    /// Where its names can be used.
    pub scope: Range<usize>,
    /// Those of its tokens that no child has.
    pub own: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub text: &'a str,
    pub at: usize,
    /// Set for names and keywords.
    pub word: Option<Word>,
    /// Where a pragma starts that belongs to what it begins, such as `#pragma unroll`.
    pub pragma: Option<usize>,
}

pub struct Outline<'a> {
    pub text: &'a str,
    pub tokens: Vec<Token<'a>>,
    /// In the order of the text, each before its children.
    pub pieces: Vec<Piece>,
}

impl<'a> Outline<'a> {
    pub fn of(text: &'a str) -> Self {
        Self::of_regions(text, std::iter::once(0..text.len()))
    }

    /// Reads only some parts of a text, as if they stood together.
    pub fn of_regions(text: &'a str, regions: impl IntoIterator<Item = Range<usize>>) -> Self {
        let (mut tokens, mut pragma) = (Vec::new(), None);
        for region in regions {
            let mut is_directive = false;
            for lexeme in Lexer::code(text, region) {
                let (at, spelling) = (lexeme.range.start, &text[lexeme.range]);
                if lexeme.starts_line {
                    is_directive = spelling == "#";
                    if is_directive && pragma.is_none() && is_bound_pragma(&text[at..]) {
                        pragma = Some(at);
                    }
                }
                if !is_directive {
                    let word = (lexeme.kind == TokenKind::Word).then(|| Word::of(spelling));
                    tokens.push(Token { text: spelling, at, word, pragma: pragma.take() });
                }
            }
        }
        let pieces = parse::pieces(&tokens);
        Self { text, tokens, pieces }
    }

    /// The text without some pieces. Every line and every directive stays where it was.
    pub fn without(&self, pieces: impl IntoIterator<Item = usize>) -> String {
        let mut bytes = self.text.as_bytes().to_vec();
        let mut pieces: Vec<usize> = pieces.into_iter().collect();
        pieces.sort_unstable();
        let mut next = 0;
        for index in pieces {
            if index < next {
                continue;
            }
            let piece = &self.pieces[index];
            next = piece.end;
            for &token in self.pieces[index..piece.end].iter().flat_map(|piece| &piece.own) {
                let token = &self.tokens[token];
                let pragma =
                    token.pragma.into_iter().flat_map(|first| self.bound_pragmas(first..token.at));
                for range in pragma.chain(std::iter::once(token.at..token.at + token.text.len())) {
                    for byte in &mut bytes[range] {
                        if !matches!(byte, b'\n' | b'\r') {
                            *byte = b' ';
                        }
                    }
                }
            }
            // An `if` or a label before it still needs a statement.
            if piece.kind == Kind::Statement
                && let Some(&first) = piece.own.first()
            {
                bytes[self.tokens[first].at] = b';';
            }
        }
        String::from_utf8(bytes).expect("whole tokens were replaced")
    }

    fn bound_pragmas(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let starts =
            self.text[range.clone()].match_indices('#').map(move |(at, _)| range.start + at);
        starts
            .filter(|&at| is_bound_pragma(&self.text[at..]))
            .map(|at| at..at + self.text[at..].find('\n').unwrap_or(0))
    }

    /// The piece itself, then outwards.
    pub fn ancestors(&self, piece: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(piece), |&inner| self.pieces[inner].parent)
    }

    pub fn enclosing(&self, piece: usize, kind: Kind) -> Option<usize> {
        self.ancestors(piece).find(|&ancestor| self.pieces[ancestor].kind == kind)
    }

    pub fn own(&self, piece: usize) -> impl DoubleEndedIterator<Item = &Token<'a>> + Clone {
        self.pieces[piece].own.iter().map(|&token| &self.tokens[token])
    }

    pub fn has(&self, piece: usize, words: &[&str]) -> bool {
        self.own(piece).any(|token| words.contains(&token.text))
    }

    pub fn name(&self, piece: usize) -> Option<&'a str> {
        self.pieces[piece].declares.first().map(|&token| self.tokens[token].text)
    }

    /// With its namespaces and classes.
    pub fn qualified_name(&self, piece: usize) -> Option<String> {
        self.name(piece)?;
        let mut names: Vec<&str> = Vec::new();
        for outer in self.ancestors(piece).map(|ancestor| &self.pieces[ancestor]) {
            let count = if outer.kind == Kind::Namespace { usize::MAX } else { 1 };
            names.splice(
                0..0,
                outer.declares.iter().take(count).map(|&token| self.tokens[token].text),
            );
        }
        Some(names.join("::"))
    }

    /// As it is written, or as the preprocessor leaves it.
    pub fn is_kernel(&self, piece: usize) -> bool {
        let marks = self.own(piece).zip(self.own(piece).skip(1));
        let mut marks = marks.map(|(before, token)| (before.text, token.text));
        marks.any(|pair| {
            matches!(pair, ("__global__" | "__tile_global__", _) | ("(", "global" | "tile_global"))
        })
    }

    /// A piece's direct children, or the outermost pieces for `None`.
    pub fn children(&self, piece: Option<usize>) -> impl Iterator<Item = usize> {
        let (first, end) =
            piece.map_or((0, self.pieces.len()), |parent| (parent + 1, self.pieces[parent].end));
        std::iter::successors(Some(first), |&child| Some(self.pieces.get(child)?.end))
            .take_while(move |&child| child < end)
    }

    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = usize> {
        (0..self.pieces.len()).filter(move |&piece| self.pieces[piece].kind == kind)
    }

    /// Whether code that uses a function still compiles when its body is empty.
    pub fn can_empty(&self, body: usize) -> bool {
        let Some(function) = self.pieces[body].parent else { return false };
        let name = self.pieces[function]
            .declares
            .first()
            .map_or(usize::MAX, |&token| self.tokens[token].at);
        let is_deduced = self.own(function).any(|token| token.text == "auto" && token.at < name)
            && !self.own(function).any(|token| token.text == "->" && token.at > name);
        !is_deduced && !self.has(function, &["constexpr", "consteval"])
    }
}

/// Whether a directive is a pragma that is an error without the statement or declaration after it.
fn is_bound_pragma(directive: &str) -> bool {
    let rest = directive[1..].trim_start_matches([' ', '\t']).strip_prefix("pragma");
    let names = ["unroll", "nv_exec_check_disable", "hd_warning_disable"];
    rest.is_some_and(|rest| {
        names.iter().any(|name| rest.trim_start_matches([' ', '\t']).starts_with(name))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each piece as its kind's initial, its depth and its names.
    fn shape(text: &str) -> String {
        let outline = Outline::of(text);
        let describe = |(index, piece): (usize, &Piece)| {
            let names: Vec<&str> =
                piece.declares.iter().map(|&token| outline.tokens[token].text).collect();
            format!(
                "{:.1}{}{}",
                format!("{:?}", piece.kind),
                outline.ancestors(index).count() - 1,
                names.join(",")
            )
        };
        outline.pieces.iter().enumerate().map(describe).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn declarations_have_their_names() {
        assert_eq!(shape("namespace a { extern \"C\" { int x = 1, *y; } }"), "N0a N1 D2x,y");
        assert_eq!(
            shape(
                "template <class T = V<int>> struct __align__(8) S : B<T> { public: T m; S() : \
                 m{1} {} };"
            ),
            "R0S D1m F1S B2"
        );
        assert_eq!(
            shape("typedef struct { int a; } P; enum E { X, Y = 2 }; using U = P;"),
            "R0P D1a D0E,X,Y D0U"
        );
        assert_eq!(
            shape("__global__ void __launch_bounds__(8) k(int* p) {} __device__ L s = {&s};"),
            "F0k B1 D0s I1"
        );
        assert_eq!(
            shape("template <> struct V<int> f<2>(int) { } bool operator==(A, A) {}"),
            "F0f B1 F0 B1"
        );
    }

    #[test]
    fn statements_nest_through_branches_lambdas_and_statement_expressions() {
        let body = |text: &str| shape(&format!("void f() {{ {text} }}")).replace("F0f B1 ", "");
        assert_eq!(body("if (a) b(); else { std::vector<int> c(3); } d * 2;"), "S2 S3 S3c S2");
        assert_eq!(
            body("auto g = [&](int) { return 1; }; int h = ({ int i; i; });"),
            "S2g S3 S2h S3i S3"
        );
        assert_eq!(
            body("switch (a) { case 1: b = c; } done: do x(); while (y); auto [p, q] = r;"),
            "S2 S3 S2 S3 S2p,q"
        );
    }

    #[test]
    fn taking_out_keeps_lines_and_directives() {
        let outline =
            Outline::of("void f() {\n#pragma unroll\nfor (;;)\n#if A\n g(\"é\");\n#endif\n}");
        let text = outline.without([2]);
        assert_eq!(
            text.lines().map(str::trim).collect::<Vec<_>>(),
            ["void f() {", "", ";", "#if A", "", "#endif", "}"]
        );
    }

    const ANY_TEXT: &str = concat!(
        r"(if|else|do|try|catch|case|struct|enum|namespace|template|operator|a",
        r"|[(){}\[\]<>;:=,#\n] ?| ){0,60}"
    );

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..Default::default()
        })]
        #[test]
        fn any_text_has_an_outline(text in ANY_TEXT) {
            let outline = Outline::of(&text);
            proptest::prop_assert_eq!(outline.without(0..outline.pieces.len()).len(), text.len());
        }
    }
}
