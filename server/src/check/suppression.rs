//! `// deice: ignore[rule] reason`, and `ignore-file` for a whole file.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Finding, Survey};
use crate::rules::Rule;
use crate::syntax::{SourceFile, Unit};
use crate::text::{Edit, Span};

/// One rule that a comment names.
pub struct Suppression {
    /// The rule's name, as written.
    pub name: Span,
    is_for_file: bool,
    /// It silences a finding that has this line.
    line: usize,
    /// A comment that has its line to itself also silences a finding that starts on this one.
    next_line: Option<usize>,
}

impl Suppression {
    pub fn all_in(file: &SourceFile) -> Vec<Self> {
        let mut found = Vec::new();
        // Comments come in order, so a block of them is walked once.
        let mut code_line = 0;
        for comment in file.annotations() {
            let is_alone = stands_alone(&comment);
            if is_alone && code_line <= comment.end().line() {
                code_line = next_code_line(&comment);
            }
            let (line, next_line) = (comment.line(), is_alone.then_some(code_line));
            found.extend(names_in(&comment).into_iter().map(|(name, is_for_file)| Self {
                name,
                is_for_file,
                line,
                next_line,
            }));
        }
        found
    }
}

/// The rule names in a comment, each with whether it is suppressed for the whole file.
fn names_in(comment: &Span) -> Vec<(Span, bool)> {
    let mut found = Vec::new();
    for (at, marker) in comment.text().match_indices("deice:") {
        let rest = comment.text()[at + marker.len()..].trim_start();
        let Some(rest) = rest.strip_prefix("ignore[").or(rest.strip_prefix("ignore-file[")) else {
            continue;
        };
        let mut start = comment.range.end - rest.len();
        let is_for_file = comment.source.text[..start].ends_with("-file[");
        for name in rest.split_once(']').into_iter().flat_map(|(list, _)| list.split(',')) {
            let first = start + name.len() - name.trim_start().len();
            start += name.len() + 1;
            found.push((comment.with_range(first..first + name.trim().len()), is_for_file));
        }
    }
    found
}

fn stands_alone(comment: &Span) -> bool {
    let source = &comment.source;
    let end = source.line_at(comment.range.end).end.max(comment.range.end);
    source.starts_line(comment.range.start) && source.text[comment.range.end..end].trim().is_empty()
}

/// Further comments may stand between a suppression and its code; a blank line may not.
fn next_code_line(comment: &Span) -> usize {
    let source = &comment.source;
    let is_comment = |line: &usize| {
        source.text[source.lines().range(&source.text, *line)].trim_start().starts_with("//")
    };
    // `range` counts from 0, so this starts on the line after the comment.
    let after = comment.end().line();
    after + 1 + (after..).take_while(is_comment).count()
}

fn lines_of(code: &Span) -> RangeInclusive<usize> {
    code.line()..=code.end().line()
}

/// The lines of a file that one rule's suppressions cover, or that hold its findings. A suppression
/// covers a finding if the two share an entry.
#[derive(Default)]
struct Places {
    whole_file: bool,
    lines: BTreeSet<usize>,
    first_lines: BTreeSet<usize>,
}

/// The suppressions of each file that has had a finding, by rule.
#[derive(Default)]
pub struct Suppressions(FxHashMap<PathBuf, FxHashMap<String, Places>>);

impl Suppressions {
    pub fn cover(&mut self, unit: &Unit, rule: &str, finding: &Span) -> bool {
        self.cover_by(rule, finding, || {
            unit.files.iter().find(|file| file.source.path == finding.path()).cloned()
        })
    }

    /// For a place that no unit is at hand for.
    pub(super) fn cover_in_file(&mut self, rule: &str, finding: &Span) -> bool {
        self.cover_by(rule, finding, || Some(SourceFile::new(Arc::clone(&finding.source))))
    }

    fn cover_by(
        &mut self,
        rule: &str,
        finding: &Span,
        file: impl FnOnce() -> Option<Arc<SourceFile>>,
    ) -> bool {
        let by_rule = self.0.entry(finding.path().to_owned()).or_insert_with(|| {
            let mut by_rule: FxHashMap<String, Places> = FxHashMap::default();
            for suppression in file().into_iter().flat_map(|file| Suppression::all_in(&file)) {
                let silenced = by_rule.entry(suppression.name.text().to_owned()).or_default();
                silenced.whole_file |= suppression.is_for_file;
                silenced.lines.insert(suppression.line);
                silenced.first_lines.extend(suppression.next_line);
            }
            by_rule
        });
        by_rule.get(rule).is_some_and(|silenced| {
            silenced.whole_file
                || silenced.lines.range(lines_of(finding)).next().is_some()
                || silenced.first_lines.contains(&finding.line())
        })
    }
}

/// The code of one file in which a rule finds something on some target, or may.
pub struct Silenceable<'a> {
    survey: &'a Survey,
    doubts: Vec<Span>,
    by_rule: FxHashMap<String, Places>,
}

impl<'a> Silenceable<'a> {
    pub fn new(survey: &'a Survey, file: &SourceFile) -> Self {
        Self { survey, doubts: survey.doubts(file), by_rule: FxHashMap::default() }
    }

    pub fn may_need(&mut self, suppression: &Suppression, rule: &Rule) -> bool {
        let places = self.by_rule.entry(rule.name().to_owned()).or_insert_with(|| {
            let sites = self
                .survey
                .sites_in(suppression.name.path())
                .filter(|site| site.rule.name() == rule.name());
            let sites: Vec<&Span> = sites.map(|site| &site.span).collect();
            // A trigger such as `<emitted>` is no word, and may hold anywhere.
            let may_match = |code: &Span| {
                rule.manifest
                    .triggers
                    .get_ref()
                    .iter()
                    .any(|word| word.starts_with('<') || code.text().contains(word))
            };
            let all = || sites.iter().copied().chain(&self.doubts);
            Places {
                whole_file: !sites.is_empty() || self.doubts.iter().any(may_match),
                lines: all().flat_map(lines_of).collect(),
                first_lines: all().map(Span::line).collect(),
            }
        });
        if suppression.is_for_file {
            return places.whole_file;
        }
        places.lines.contains(&suppression.line)
            || suppression.next_line.is_some_and(|line| places.first_lines.contains(&line))
    }
}

impl Finding {
    /// The edit that silences this finding: a comment on a line of its own, above it.
    pub fn suppression(&self) -> Edit {
        let (source, start) = (&self.span.source, self.span.range.start);
        let line = source.line_at(start);
        // A new line must not cut a continued one in two.
        if source.text[..line.start].trim_end_matches(['\r', '\n']).ends_with('\\') {
            return Edit::replace(
                self.span.start(),
                format!("/* deice: ignore[{}] */ ", self.rule.name()),
            );
        }
        let comment =
            format!("{}// deice: ignore[{}]\n", source.indentation_at(start), self.rule.name());
        Edit::replace(self.span.with_range(line.start..line.start), comment)
    }
}
