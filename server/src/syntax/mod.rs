//! From a file to trees: directives, macro expansion, the mask, a split into items, and a lazy parse of each.

mod condition;
mod cursor;
mod declarations;
mod decorators;
pub mod directives;
pub mod effort;
mod expand;
mod expansion;
mod file;
mod header_search;
mod inclusion;
mod index;
mod item;
mod launchers;
mod lexer;
pub mod limits;
mod macros;
mod mask;
mod node;
mod outline;
mod portions;
mod preprocess;
mod revision;
mod split;
pub mod system_headers;
mod token;
mod tree;
mod unit;
mod word_list;

pub use condition::arithmetic;
pub use cursor::Cursor;
pub use declarations::{Decl, DeclKind};
pub use expansion::{Expansion, Pick};
pub use file::{SourceFile, occurrences};
pub use header_search::{Include, SearchPath, Searched};
pub use item::{Item, Mark, Openings};
pub use launchers::Launchers;
pub use lexer::{Kind, Lexeme, Lexer, Word, integer_value};
pub use mask::{MarkKind, Qualifier};
pub use node::Node;
pub use preprocess::Headers;
pub use tree::GRAMMAR;
pub use unit::Unit;
pub use word_list::WordList;

use crate::text::Span;

/// Something that was not analysed. Gaps are shown, so that silence means clean.
#[derive(Clone, Debug, PartialEq)]
pub struct Gap {
    pub span: Span,
    pub reason: String,
}

impl Gap {
    pub fn new(span: Span, reason: impl Into<String>) -> Self {
        Self { span, reason: reason.into() }
    }
}
