//! Compares two lists of words or lines.
//!
//! All callers share one algorithm on one type. `similar`'s own `TextDiff` instantiates all of its
//! algorithms several times over, which takes a twentieth of a release build.

use std::time::{Duration, Instant};

use similar::algorithms::{Capture, Compact, Replace, myers};
use similar::udiff::UnifiedHunkHeader;
use similar::{DiffOp, DiffTag, DiffableStr, group_diff_ops};

/// The steps from the old list to the new. After `patience`, it settles for a longer diff.
pub fn diff(old: &[&str], new: &[&str], patience: Option<Duration>) -> Vec<DiffOp> {
    let deadline = patience.map(|patience| Instant::now() + patience);
    let mut steps = Compact::new(Replace::new(Capture::new()), old, new);
    let Ok(()) = myers::diff_deadline(&mut steps, old, 0..old.len(), new, 0..new.len(), deadline);
    steps.into_inner().into_inner().into_ops()
}

/// The hunks of a unified diff, with so many lines of context.
pub fn unified_diff(old: &str, new: &str, context: usize) -> String {
    let (old, new) = (old.tokenize_lines(), new.tokenize_lines());
    let mut text = String::new();
    for hunk in group_diff_ops(diff(&old, &new, None), context) {
        text += &format!("{}\n", UnifiedHunkHeader::new(&hunk));
        for (tag, before, after) in hunk.iter().map(DiffOp::as_tag_tuple) {
            if tag == DiffTag::Equal {
                add_lines(&mut text, " ", &old[before]);
            } else {
                add_lines(&mut text, "-", &old[before]);
                add_lines(&mut text, "+", &new[after]);
            }
        }
    }
    text
}

fn add_lines(text: &mut String, sign: &str, lines: &[&str]) {
    for line in lines {
        text.extend([sign, line]);
        if !line.ends_with_newline() {
            text.push_str("\n\\ No newline at end of file\n");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_unified_diff_keeps_line_ends_and_marks_a_missing_one() {
        let hunks = unified_diff("a\r\nb\r\nc\r\nd\r\ne", "x\r\nb\r\nc\r\nd\r\ny", 1);
        let unended = "\n\\ No newline at end of file\n";
        let last = format!("@@ -4,2 +4,2 @@\n d\r\n-e{unended}+y{unended}");
        assert_eq!(hunks, format!("@@ -1,2 +1,2 @@\n-a\r\n+x\r\n b\r\n{last}"));
        assert_eq!(unified_diff("a\n", "a\n", 3), "");
    }
}
