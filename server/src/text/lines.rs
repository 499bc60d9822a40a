//! Byte offsets to lines and columns, and back.

use std::ops::Range;

/// What a column counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Columns {
    Utf8,
    Utf16,
    Characters,
}

impl Columns {
    fn width(self, character: char) -> usize {
        match self {
            Self::Utf8 => character.len_utf8(),
            Self::Utf16 => character.len_utf16(),
            Self::Characters => 1,
        }
    }
}

/// Both count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// Where each line starts. As in LSP and in gcc, LF, CRLF and a lone CR all end a line.
#[derive(Debug)]
pub struct Lines(Vec<usize>);

impl Lines {
    pub fn of(text: &str) -> Self {
        let bytes = text.as_bytes();
        let ends = memchr::memchr2_iter(b'\n', b'\r', bytes)
            .filter(|&at| !bytes[at..].starts_with(b"\r\n"));
        Self(std::iter::once(0).chain(ends.map(|at| at + 1)).collect())
    }

    pub fn line_of(&self, offset: usize) -> usize {
        self.0.partition_point(|&start| start <= offset) - 1
    }

    /// A line without its line end; a line past the last is empty, at the end of the text.
    pub fn range(&self, text: &str, line: usize) -> Range<usize> {
        let start_of = |line: usize| self.0.get(line).copied().unwrap_or(text.len());
        let start = start_of(line);
        let with_line_end = &text[start..start_of(line.saturating_add(1))];
        start..start + with_line_end.trim_end_matches(['\r', '\n']).len()
    }

    pub fn position(&self, text: &str, offset: usize, columns: Columns) -> Position {
        let line = self.line_of(offset);
        let before = &text[self.0[line]..offset];
        // A generated file may be one long line, with thousands of findings.
        let column = if before.is_ascii() {
            before.len()
        } else {
            before.chars().map(|c| columns.width(c)).sum()
        };
        Position { line, column }
    }

    /// Clamps a column past the line's end, and rounds one inside a character down.
    pub fn offset(&self, text: &str, position: Position, columns: Columns) -> usize {
        let line = self.range(text, position.line);
        let mut column = 0;
        for (at, character) in text[line.clone()].char_indices() {
            column += columns.width(character);
            if column > position.column {
                return line.start + at;
            }
        }
        line.end
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #![proptest_config(crate::text::tests::seeded())]

        #[test]
        fn positions_round_trip_in_every_unit(text in "[a\t\r\né表😀]{0,12}") {
            let lines = Lines::of(&text);
            let splits_line_end =
                |at: usize| text[..at].ends_with('\r') && text[at..].starts_with('\n');
            let is_valid = |&at: &usize| text.is_char_boundary(at) && !splits_line_end(at);
            for columns in [Columns::Utf8, Columns::Utf16, Columns::Characters] {
                for offset in (0..=text.len()).filter(is_valid) {
                    let position = lines.position(&text, offset, columns);
                    assert_eq!(lines.offset(&text, position, columns), offset);
                }
            }
        }
    }

    #[test]
    fn every_line_end_counts_and_columns_have_their_unit() {
        let text = "a😀é\r\n\tb\rc\n\nd";
        let lines = Lines::of(text);
        assert_eq!(lines.position(text, 5, Columns::Utf16), Position { line: 0, column: 3 });
        assert_eq!(
            lines.position(text, text.len(), Columns::Utf8),
            Position { line: 4, column: 1 }
        );
    }

    #[test]
    fn positions_out_of_range_are_clamped() {
        let text = "😀\r\nx";
        let offset =
            |line, column| Lines::of(text).offset(text, Position { line, column }, Columns::Utf16);
        assert_eq!([offset(0, 1), offset(0, 99), offset(9, 0)], [0, 4, 7]);
    }
}
