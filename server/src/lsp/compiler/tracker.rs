//! Carries a place in an earlier text of a file over to its present text.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use similar::DiffTag;

use crate::text::{Source, Span, diff};

/// It runs at each keystroke. Past this time the diff is coarser, and more lines count as edited.
const DIFF_TIME: Duration = Duration::from_millis(20);

pub struct Tracker<'a> {
    present: &'a dyn Fn(&Path) -> Option<Arc<Source>>,
    compared: Vec<Comparison>,
}

struct Comparison {
    before: Arc<Source>,
    now: Arc<Source>,
    /// Each run of unchanged lines, and the line where it starts now.
    kept: Vec<(Range<usize>, usize)>,
}

/// Without line ends, which an editor may have changed.
fn lines(source: &Source) -> Vec<&str> {
    let count = source.lines().line_of(source.text.len()) + 1;
    (0..count).map(|line| &source.text[source.lines().range(&source.text, line)]).collect()
}

impl<'a> Tracker<'a> {
    pub fn new(present: &'a dyn Fn(&Path) -> Option<Arc<Source>>) -> Self {
        Self { present, compared: Vec::new() }
    }

    /// `None` if one of its lines has been edited.
    pub fn follow(&mut self, span: &Span) -> Option<Span> {
        let Comparison { before, now, kept } = self.compare(&span.source)?;
        let [first, last] =
            [span.range.start, span.range.end].map(|offset| before.lines().line_of(offset));
        // Text that is put before a line must still follow the same line, or it may have been put
        // there already.
        let goes_between_lines = span.range.is_empty() && before.starts_line(span.range.start);
        let first_needed = first.saturating_sub(goes_between_lines.into());
        let (run, new_start) =
            kept.iter().find(|(run, _)| run.start <= first_needed && last < run.end)?;
        let moved = |offset: usize, line: usize| {
            let new_line = now.lines().range(&now.text, line - run.start + new_start);
            (new_line.start + offset - before.line_at(offset).start).min(new_line.end)
        };
        Some(Span::new(now, moved(span.range.start, first)..moved(span.range.end, last)))
    }

    fn compare(&mut self, before: &Arc<Source>) -> Option<&Comparison> {
        if !self.compared.iter().any(|comparison| Arc::ptr_eq(&comparison.before, before)) {
            let now = (self.present)(&before.path)?;
            let steps = diff(&lines(before), &lines(&now), Some(DIFF_TIME));
            let equal = steps.iter().filter(|step| step.tag() == DiffTag::Equal);
            let kept = equal.map(|step| (step.old_range(), step.new_range().start)).collect();
            self.compared.push(Comparison { before: Arc::clone(before), now, kept });
        }
        self.compared.iter().find(|comparison| Arc::ptr_eq(&comparison.before, before))
    }
}
