//! The parts of an outsized file that are read, so that its tokens fit in memory.

use std::ops::Range;

use super::lexer::{Kind, Lexer};
use super::limits;

/// Cuts ranges of a text down to the limit on tokens, and gives the offset at which it was reached.
/// A table of numbers that is too long for one declaration loses its end, so that the code after it
/// can still be read.
pub fn within_limits<T: Copy>(
    text: &str,
    ranges: Vec<(T, Range<usize>)>,
) -> (Vec<(T, Range<usize>)>, Option<usize>) {
    if text.len() <= limits::ITEM_TOKENS {
        return (ranges, None);
    }
    let (mut kept, mut count) = (Vec::new(), 0);
    for (tag, range) in ranges {
        let (mut start, mut table_length) = (Some(range.start), 0);
        for lexeme in Lexer::code(text, range.clone()) {
            let at = lexeme.range.start;
            let is_of_table =
                lexeme.kind == Kind::Number || matches!(text.as_bytes()[at], b',' | b'-');
            table_length = if is_of_table { table_length + 1 } else { 0 };
            if table_length <= limits::ITEM_TOKENS && count < limits::FILE_TOKENS {
                start.get_or_insert(at);
                count += 1;
                continue;
            }
            if let Some(start) = start.take() {
                kept.push((tag, start..at));
            }
            if count == limits::FILE_TOKENS {
                return (kept, Some(at));
            }
        }
        if let Some(start) = start {
            kept.push((tag, start..range.end));
        }
    }
    (kept, None)
}
