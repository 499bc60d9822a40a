//! A token on its way through macro expansion, with where it came from.

use std::ops::Range;
use std::sync::Arc;

use smol_str::SmolStr;

use super::lexer::{Kind, Lexeme, Lexer};
use super::macros::BranchState;
use super::{Cursor, budget};
use crate::text::Source;

#[derive(Clone, Debug)]
pub enum Spelling {
    /// Written at its site, outside any macro call.
    Plain,
    /// Written at its site, in the argument of a macro.
    Argument,
    /// Written in a macro's definition, at this offset.
    MacroBody(Arc<Source>, u32),
    /// Written nowhere: pasted, stringified or put in by the mask.
    Made,
}

impl PartialEq for Spelling {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::MacroBody(source, at), Self::MacroBody(other, other_at)) => {
                Arc::ptr_eq(source, other) && at == other_at
            }
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Token {
    pub text: SmolStr,
    pub kind: Kind,
    /// Its own bytes in the file being expanded, or those of the macro call that it came from.
    pub site: Range<u32>,
    pub spelling: Spelling,
    pub follows_space: bool,
    /// Of the branch that it stands in or came from, whichever is less sure.
    pub branch: BranchState,
    /// It names a macro inside that macro's own expansion, so it never expands.
    pub painted: bool,
}

impl Token {
    #[inline]
    pub fn written(text: &str, lexeme: &Lexeme) -> Self {
        Self {
            text: SmolStr::new(&text[lexeme.range.clone()]),
            kind: lexeme.kind,
            site: lexeme.range.start as u32..lexeme.range.end as u32,
            spelling: Spelling::Plain,
            follows_space: lexeme.follows_space,
            branch: BranchState::Certain,
            painted: false,
        }
    }

    /// A token that stands where this one does.
    pub fn made(&self, text: &str) -> Self {
        let kind =
            Lexer::code(text, 0..text.len()).next().map_or(Kind::Punctuation, |lexeme| lexeme.kind);
        Self { text: text.into(), kind, spelling: Spelling::Made, painted: false, ..self.clone() }
    }

    #[inline]
    pub fn is(&self, text: &str) -> bool {
        self.text == text
    }

    pub fn is_doubtful(&self) -> bool {
        self.branch != BranchState::Certain
    }

    pub fn is_word(&self) -> bool {
        self.kind == Kind::Word
    }

    /// +1 for an opening bracket of any kind, -1 for a closing one.
    pub fn nesting(&self) -> i32 {
        match self.text.as_bytes() {
            b"(" | b"[" | b"{" => 1,
            b")" | b"]" | b"}" => -1,
            _ => 0,
        }
    }
}

pub fn tokenize(text: &str, range: Range<usize>) -> Vec<Token> {
    Lexer::code(text, range).map(|lexeme| Token::written(text, &lexeme)).collect()
}

/// The index of the first token from `from` on that `accept` takes. Every unbounded look-ahead uses
/// this, so that the budget counts its steps.
#[inline]
pub fn seek(tokens: &[Token], from: usize, accept: impl FnMut(&Token) -> bool) -> Option<usize> {
    let rest = tokens.get(from..)?;
    let length = rest.iter().position(accept);
    budget::spend(length.unwrap_or(rest.len()) + 1);
    Some(from + length?)
}

impl Cursor for [Token] {
    #[inline]
    fn text(&self, at: usize) -> &str {
        self.get(at).map_or("", |token| &token.text)
    }

    fn is_word(&self, at: usize) -> bool {
        self.get(at).is_some_and(Token::is_word)
    }

    fn closing(&self, open: usize) -> Option<usize> {
        let mut depth = 0;
        let close = seek(self, open, |token| {
            depth += token.nesting();
            depth <= 0
        });
        close.filter(|&close| close > open)
    }
}

/// `#pragma x` becomes `__pragma(x)`, which can travel through macros.
pub fn as_operator(mut pragma: Vec<Token>) -> Vec<Token> {
    let close = pragma[pragma.len() - 1].made(")");
    (pragma[0].text, pragma[1]) = ("__pragma".into(), pragma[1].made("("));
    pragma.push(close);
    pragma
}
