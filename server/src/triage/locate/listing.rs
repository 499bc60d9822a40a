//! The one text that a search cuts down, and the way from it to the user's files.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;

use crate::text::{Encoding, Lines, Source, Span, decode};
use crate::triage::copies::{Copies, Texts};
use crate::triage::probe::{Answer, Certainty, Probe};

/// The preprocessed text that the failing stage read, where macros are expanded and `#if` is
/// decided. If that is not available, it is all the user's files, one after another.
pub struct Listing {
    pub text: String,
    /// Set for preprocessed text.
    encoding: Option<Encoding>,
    regions: Vec<Region>,
    lines: Lines,
}

/// Consecutive lines of one of the user's files.
struct Region {
    range: Range<usize>,
    source: Arc<Source>,
    /// Counted from 0.
    first_line: usize,
}

impl Listing {
    pub fn of(probe: &Probe) -> Self {
        Self::of_bytes(probe, probe.front_end_input().filter(|_| probe.has_true_lines))
    }

    pub fn of_bytes(probe: &Probe, preprocessed: Option<&[u8]>) -> Self {
        let Some((text, encoding)) = preprocessed.and_then(|bytes| decode(bytes).ok()) else {
            let (mut text, mut regions) = (String::new(), Vec::new());
            for source in probe.runner.copies.sources() {
                let start = text.len();
                text += probe.texts.get(&source.path).unwrap_or(&source.text);
                regions.push(Region {
                    range: start..text.len(),
                    source: Arc::clone(source),
                    first_line: 0,
                });
                text.push('\n');
            }
            return Self { lines: Lines::of(&text), text, encoding: None, regions };
        };
        Self::of_preprocessed(&probe.runner.copies, text, encoding)
    }

    pub fn of_preprocessed(copies: &Copies, text: String, encoding: Encoding) -> Self {
        let (mut regions, mut at, mut is_users) = (Vec::<Region>::new(), 0, false);
        for line in text.split_inclusive('\n') {
            at += line.len();
            if let Some((number, name)) = line_marker(line) {
                let source = copies.original_of(&name.replace(r"\\", r"\"));
                is_users = source.is_some();
                let first_line = number.saturating_sub(1);
                if let Some(source) = source {
                    regions.push(Region { range: at..at, source: Arc::clone(source), first_line });
                }
            } else if is_users && let Some(region) = regions.last_mut() {
                region.range.end = at;
            }
        }
        Self { lines: Lines::of(&text), text, encoding: Some(encoding), regions }
    }

    pub fn users_parts(&self) -> impl Iterator<Item = Range<usize>> {
        self.regions.iter().map(|region| region.range.clone())
    }

    pub fn is_preprocessed(&self) -> bool {
        self.encoding.is_some()
    }

    pub fn is_users(&self, offset: usize) -> bool {
        self.region_before(offset).is_some_and(|region| region.range.contains(&offset))
    }

    fn region_before(&self, offset: usize) -> Option<&Region> {
        self.regions[..self.regions.partition_point(|region| region.range.start <= offset)].last()
    }

    pub fn encoded(&self, edited: &str) -> Vec<u8> {
        self.encoding.and_then(|encoding| encoding.encode(edited)).unwrap_or_else(|| edited.into())
    }

    /// Probes an edited text. Only a preprocessed one may change its length.
    pub fn ask(&self, probe: &Probe, edited: &str, certainty: Certainty) -> Result<Answer> {
        if self.is_preprocessed() {
            return probe.ask_preprocessed(&self.encoded(edited), certainty);
        }
        let files =
            self.regions.iter().map(|region| (&region.source, &edited[region.range.clone()]));
        let changed = files.filter(|(source, text)| source.text != *text);
        probe.ask(
            &changed
                .map(|(source, text)| (source.path.clone(), text.to_owned()))
                .collect::<Texts>(),
            certainty,
        )
    }

    /// The user's file and line, counted from 0, of an offset in the user's parts.
    pub fn place(&self, offset: usize) -> Option<(&Arc<Source>, usize)> {
        let region = self.region_before(offset)?;
        Some((
            &region.source,
            region.first_line + self.lines.line_of(offset) - self.lines.line_of(region.range.start),
        ))
    }

    /// The user's lines from one offset's to another's.
    pub fn span(&self, first: usize, last: usize) -> Option<Span> {
        let (source, first) = self.place(first)?;
        let last = self
            .place(last)
            .filter(|(other, _)| other.path == source.path)
            .map_or(first, |(_, line)| line);
        Some(lines_span(source, first, last.max(first)))
    }
}

/// Lines counted from 0, without the space around them.
pub fn lines_span(source: &Arc<Source>, first: usize, last: usize) -> Span {
    let [first, last] = [first, last].map(|line| source.lines().range(&source.text, line));
    let text = &source.text[first.start..last.end];
    let start = last.end - text.trim_start().len();
    Span::new(source, start..start + text.trim().len())
}

/// `# 12 "name"`, or MSVC's `#line 12 "name"`.
pub fn line_marker(line: &str) -> Option<(usize, &str)> {
    let rest = line.strip_prefix("# ").or_else(|| line.strip_prefix("#line "))?;
    let (number, rest) = rest.split_once(" \"")?;
    Some((number.parse().ok()?, rest.rsplit_once('"')?.0))
}
