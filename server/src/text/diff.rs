//! Compares two lists of words or lines.

use std::ops::Range;
use std::time::Duration;

use similar::{DiffOp, DiffTag, TextDiff};

/// Each step's kind, with its ranges in the old and the new list. After `patience`, it settles for
/// a longer diff.
///
/// All callers share this one instance, since each instance of `similar` costs seconds to compile.
pub fn diff(
    old: &[&str],
    new: &[&str],
    patience: Option<Duration>,
) -> Vec<(DiffTag, Range<usize>, Range<usize>)> {
    let mut settings = TextDiff::configure();
    if let Some(patience) = patience {
        settings.timeout(patience);
    }
    settings.diff_slices(old, new).ops().iter().map(DiffOp::as_tag_tuple).collect()
}
