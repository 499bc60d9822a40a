//! Where a text has its directives, its code and its comments to deice. After an edit, only the
//! text between the two directives around it is scanned again.

use std::ops::Range;

use super::directives::{Segment, segments};
use super::revision::Difference;

#[derive(Debug, Default, PartialEq)]
pub struct Scan {
    pub(super) segments: Vec<Segment>,
    /// The comments that mention deice.
    pub annotations: Vec<Range<usize>>,
}

impl Scan {
    pub fn of(text: &str, part: Range<usize>) -> Self {
        let mut annotations = Vec::new();
        let note_comment = |range: Range<usize>| {
            if text[range.clone()].contains("deice:") {
                annotations.push(range);
            }
        };
        Self { segments: segments(text, part, note_comment), annotations }
    }

    /// The scan of `new`, from this one of `old`.
    pub fn after_edit(&self, old: &str, new: &str) -> Self {
        let edit = Difference::between(old, new);
        let directives = self.segments.iter().enumerate().filter_map(|(index, segment)| {
            if let Segment::Directive(range) = segment { Some((index, range.start)) } else { None }
        });
        // The byte after a `#` must stay too, since `##` starts no directive.
        let mut before = directives.clone().filter(|&(_, start)| start + 1 < edit.replaced.start);
        let (first, start) = before.next_back().unwrap_or((0, 0));
        let next = directives.clone().find(|&(_, start)| start > edit.replaced.end);
        let end = next.map_or(new.len(), |(_, start)| edit.shift(start) + 1);

        let mut middle = Self::of(new, start..end);
        let mut scan = Self { segments: self.segments[..first].to_vec(), annotations: Vec::new() };
        scan.annotations.extend(self.annotations.iter().filter(|it| it.start < start).cloned());
        // The edit may have opened a comment or a string that takes the next directive in.
        if next.is_some() && middle.segments.pop() != Some(Segment::Directive(end - 1..end)) {
            return Self::of(new, 0..new.len());
        }
        scan.segments.extend(middle.segments);
        scan.annotations.extend(middle.annotations);
        if let Some((last, old_end)) = next {
            let shifted = |range: &Range<usize>| edit.shift(range.start)..edit.shift(range.end);
            scan.segments.extend(self.segments[last..].iter().map(|segment| match segment {
                Segment::Directive(range) => Segment::Directive(shifted(range)),
                Segment::Code(range, balance) => Segment::Code(shifted(range), *balance),
            }));
            let later = self.annotations.iter().filter(|it| it.start > old_end);
            scan.annotations.extend(later.map(shifted));
        }
        scan
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    const PIECES: [&str; 16] = [
        "#",
        "\n#if A\n",
        "\n",
        "\r\n",
        " ",
        "x",
        "{",
        ")",
        "/*",
        "*/",
        "// deice: é",
        "\\",
        "\"",
        "R\"(",
        ")\"",
        "\u{FEFF}",
    ];

    fn text(most_pieces: usize) -> impl Strategy<Value = String> {
        prop::collection::vec(select(&PIECES[..]), 0..most_pieces).prop_map(|it| it.concat())
    }

    proptest! {
        #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn an_edited_text_scans_as_a_fresh_one(
            start in text(12), removed in text(3), typed in text(3), end in text(12)
        ) {
            let (old, new) = (format!("{start}{removed}{end}"), format!("{start}{typed}{end}"));
            let revised = Scan::of(&old, 0..old.len()).after_edit(&old, &new);
            prop_assert_eq!(revised, Scan::of(&new, 0..new.len()));
        }
    }
}
