//! Replaces ranges of C++ text, without joining two words into one.

use std::ops::Range;

/// A range, and what to put in its place.
pub type Splice = (Range<usize>, String);

/// A splice that starts within an earlier one is left out.
pub fn spliced(text: &str, splices: impl IntoIterator<Item = Splice>) -> String {
    let mut splices: Vec<Splice> = splices.into_iter().collect();
    splices.sort_by_key(|(range, _)| (range.start, std::cmp::Reverse(range.end)));
    let (mut result, mut copied) = (String::new(), 0);
    let mut push = |part: &str| {
        let is_word = |character: char| character.is_alphanumeric() || character == '_';
        if result.ends_with(is_word) && part.starts_with(is_word) {
            result.push(' ');
        }
        result.push_str(part);
    };
    for (range, replacement) in splices {
        if range.start >= copied {
            push(&text[copied..range.start]);
            push(&replacement);
            copied = range.end;
        }
    }
    push(&text[copied..]);
    result
}
