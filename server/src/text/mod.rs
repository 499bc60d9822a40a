//! Decoding, positions and edits.

mod diff;
mod edit;
mod encoding;
mod extensions;
mod lines;
mod paths;
mod pattern;
mod shell;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub use diff::{diff, unified_diff};
pub use edit::{Edit, apply};
pub use encoding::{Charset, Encoding, decode, decode_as};
pub use extensions::{has_extension, is_header};
pub use lines::{Columns, Lines, Position};
pub use paths::{components, file_name, relative_path, with_slashes};
pub(crate) use pattern::pattern;
pub use shell::{Quoting, command_line, loose_words, shell_word};

/// At most `bytes` of a text.
pub fn clipped(text: &str, bytes: usize) -> String {
    text[..text.floor_char_boundary(bytes)].to_owned()
}

/// One version of one file, decoded.
#[derive(Debug)]
pub struct Source {
    pub path: PathBuf,
    pub text: String,
    pub encoding: Encoding,
    lines: OnceLock<Lines>,
}

impl Source {
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>, encoding: Encoding) -> Arc<Self> {
        Arc::new(Self { path: path.into(), text: text.into(), encoding, lines: OnceLock::new() })
    }

    pub fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| Lines::of(&self.text))
    }

    pub fn position(&self, offset: usize, columns: Columns) -> Position {
        self.lines().position(&self.text, offset, columns)
    }

    /// The line that holds `offset`, without its line end.
    pub fn line_at(&self, offset: usize) -> Range<usize> {
        self.lines().range(&self.text, self.lines().line_of(offset))
    }

    pub fn indentation_at(&self, offset: usize) -> &str {
        let line = &self.text[self.line_at(offset)];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    /// Whether only indentation stands before `offset` on its line.
    pub fn starts_line(&self, offset: usize) -> bool {
        self.line_at(offset).start + self.indentation_at(offset).len() >= offset
    }

    /// The line end in use at `offset`, so that inserted lines match their neighbours.
    pub fn newline_at(&self, offset: usize) -> &'static str {
        let feed =
            self.text[offset..].find('\n').map(|at| offset + at).or_else(|| self.text.rfind('\n'));
        if feed.is_some_and(|at| self.text[..at].ends_with('\r')) { "\r\n" } else { "\n" }
    }
}

/// A byte range of a source.
#[derive(Clone)]
pub struct Span {
    pub source: Arc<Source>,
    pub range: Range<usize>,
}

impl Span {
    pub fn new(source: &Arc<Source>, range: Range<usize>) -> Self {
        Self { source: Arc::clone(source), range }
    }

    pub fn path(&self) -> &Path {
        &self.source.path
    }

    pub fn text(&self) -> &str {
        &self.source.text[self.range.clone()]
    }

    /// The first line, counted from 1.
    pub fn line(&self) -> usize {
        self.source.lines().line_of(self.range.start) + 1
    }

    pub fn with_range(&self, range: Range<usize>) -> Self {
        Self::new(&self.source, range)
    }

    pub fn start(&self) -> Self {
        self.with_range(self.range.start..self.range.start)
    }

    pub fn end(&self) -> Self {
        self.with_range(self.range.end..self.range.end)
    }

    /// Orders spans by file, then by place.
    pub fn key(&self) -> (&Path, usize, usize) {
        (self.path(), self.range.start, self.range.end)
    }

    pub fn contains(&self, other: &Span) -> bool {
        self.path() == other.path()
            && self.range.start <= other.range.start
            && other.range.end <= self.range.end
    }
}

impl PartialEq for Span {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl std::fmt::Debug for Span {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.path().display(), self.line())
    }
}

#[cfg(test)]
pub mod tests {
    use proptest::test_runner::{Config, RngSeed};

    pub fn seeded() -> Config {
        Config {
            cases: 1000,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..Config::default()
        }
    }
}
