//! Text that is only partly known. Marks in the text stand for the unknown parts, and `OPAQUE` and
//! `UNSET` are called holes. The marks are Unicode non-characters, so they pass through any string
//! operation.

use similar::{DiffOp, DiffTag};

use crate::text::diff;
use crate::toolchain::takes_value;

/// Stands for what only running something would tell.
pub const OPAQUE: &str = "\u{FFFF}";
/// Stands for a variable that the user or the environment may set.
pub const UNSET: &str = "\u{FFFE}";
/// Stands where CMake adds the compiler's default architecture, unless the user names others.
pub const DEFAULT_ARCH: &str = "\u{FFFE}arch";
/// Is in a word that is there only under an unknown condition.
pub const MAYBE: &str = "\u{FDD0}";

/// A value beyond this comes from a loop that doubles it.
pub const MAX_VALUE_BYTES: usize = 1 << 20;

pub fn has_holes(text: &str) -> bool {
    text.contains(OPAQUE) || text.contains(UNSET)
}

pub fn is_known(text: &str) -> bool {
    text.is_ascii() || !(has_holes(text) || text.contains(MAYBE))
}

pub fn known(text: &str) -> Option<&str> {
    is_known(text).then_some(text)
}

/// The text as it is when its conditions hold and its unset variables stay so.
pub fn assumed(text: &str) -> String {
    text.replace(MAYBE, "").replace(UNSET, "")
}

/// A name for the condition under which a word is there, if it has one.
pub fn condition_of(word: &str) -> Option<String> {
    word.contains(MAYBE).then(|| assumed(word))
}

/// For people: `?` stands for a hole.
pub fn shown(text: &str) -> String {
    text.replace(OPAQUE, "?").replace(UNSET, "?")
}

fn is_separator(character: char) -> bool {
    character.is_whitespace() || character == ';'
}

/// Marks every word with `MAYBE`.
pub fn doubted(text: &str) -> String {
    let mark = |word: &str| {
        if word.starts_with(is_separator) || word.starts_with(MAYBE) { "" } else { MAYBE }
    };
    text.split_inclusive(is_separator).flat_map(|word| [mark(word), word]).collect()
}

/// Merges two alternative texts. The words that they share stay certain, and the others get
/// `MAYBE`. `separator` goes between words that have none.
pub fn either(a: &str, b: &str, separator: &str) -> String {
    /// Each word with the separator before it.
    fn words(text: &str) -> (Vec<&str>, Vec<&str>) {
        let mut before = "";
        let pairs = text.split_inclusive(is_separator).map(|piece| {
            let word = piece.trim_end_matches(is_separator);
            (word, std::mem::replace(&mut before, &piece[word.len()..]))
        });
        pairs.filter(|(word, _)| !word.is_empty()).unzip()
    }
    let ((a, a_separators), (b, b_separators)) = (words(a), words(b));
    let mut merged = String::new();
    let mut doubts = rustc_hash::FxHashSet::default();
    for (tag, old, new) in diff(&a, &b, None).iter().map(DiffOp::as_tag_tuple) {
        let is_shared = tag == DiffTag::Equal;
        let added = if is_shared { 0..0 } else { new };
        let added = added.map(|at| (b[at], b_separators[at]));
        for (word, before) in old.map(|at| (a[at], a_separators[at])).chain(added) {
            let mark = if is_shared || word.starts_with(MAYBE) { "" } else { MAYBE };
            // An uncertain word is kept once, or each undecided condition could double the list. An
            // option that takes a value may repeat, since the value follows it.
            let plain = word.trim_start_matches(MAYBE);
            let is_doubtful = !is_shared || word.starts_with(MAYBE);
            if !is_doubtful || doubts.insert(plain) || takes_value(plain) {
                let before = if before.is_empty() { separator } else { before };
                merged.extend([if merged.is_empty() { "" } else { before }, mark, word]);
            }
        }
    }
    merged
}

/// The items of two lists in their order, and whether each is in both.
pub fn interleaved(a: &[String], b: &[String]) -> Vec<(String, bool)> {
    fn borrowed(list: &[String]) -> Vec<&str> {
        list.iter().map(String::as_str).collect()
    }
    let mut items = Vec::new();
    for (tag, old, new) in diff(&borrowed(a), &borrowed(b), None).iter().map(DiffOp::as_tag_tuple) {
        let is_shared = tag == DiffTag::Equal;
        let added = if is_shared { &[] } else { &b[new] };
        items.extend(a[old].iter().chain(added).map(|item| (item.clone(), is_shared)));
    }
    items
}

/// Three-valued logic, where `None` is unknown.
pub fn all(values: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    let mut is_settled = true;
    for value in values {
        if value == Some(false) {
            return value;
        }
        is_settled &= value.is_some();
    }
    is_settled.then_some(true)
}

pub fn any(values: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    not(all(values.into_iter().map(not)))
}

pub fn not(value: Option<bool>) -> Option<bool> {
    value.map(|holds| !holds)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_two_texts_share_stays_certain() {
        let merged = |a, b| either(a, b, " ").replace(MAYBE, "?");
        assert_eq!(merged("-G -arch=sm_80", "-O3 -arch=sm_80"), "?-G ?-O3 -arch=sm_80");
        assert_eq!(merged("70", "70;80;90"), "70;?80;?90");
        assert_eq!(merged("", "-g -G"), "?-g ?-G");
    }
}
