//! `// deice: ignore[rule] reason`, and `ignore-file` for a whole file.

use super::{Finding, Survey};
use crate::rules::Rule;
use crate::syntax::{SourceFile, Unit};
use crate::text::{Edit, Span};

/// One rule that a comment names.
pub struct Suppression {
    /// The rule's name, as written.
    pub name: Span,
    comment: Span,
    is_for_file: bool,
}

pub fn covers(unit: &Unit, rule: &str, finding: &Span) -> bool {
    let Some(file) = unit.files.iter().find(|file| file.source.path == finding.path()) else { return false };
    Suppression::all_in(file).any(|it| it.name.text() == rule && it.reaches(finding))
}

impl Suppression {
    pub fn all_in(file: &SourceFile) -> impl Iterator<Item = Self> {
        file.annotations().flat_map(|comment| Self::in_comment(&comment))
    }

    fn in_comment(comment: &Span) -> Vec<Self> {
        let mut found = Vec::new();
        for (at, marker) in comment.text().match_indices("deice:") {
            let rest = comment.text()[at + marker.len()..].trim_start();
            let Some(rest) = rest.strip_prefix("ignore[").or(rest.strip_prefix("ignore-file[")) else { continue };
            let mut start = comment.range.end - rest.len();
            let is_for_file = comment.source.text[..start].ends_with("-file[");
            for name in rest.split_once(']').into_iter().flat_map(|(list, _)| list.split(',')) {
                let first = start + name.len() - name.trim_start().len();
                start += name.len() + 1;
                let name = comment.with_range(first..first + name.trim().len());
                found.push(Self { name, comment: comment.clone(), is_for_file });
            }
        }
        found
    }

    /// A comment silences the lines of a finding that it shares; one that has its line to itself silences the next.
    fn reaches(&self, code: &Span) -> bool {
        let lines = code.line()..=code.end().line();
        self.is_for_file
            || lines.contains(&self.comment.line())
            || (stands_alone(&self.comment) && next_code_line(&self.comment) == *lines.start())
    }

    /// Whether it silences something on some target, or may. `doubts` are the survey's for its file.
    pub fn may_be_needed(&self, rule: &Rule, survey: &Survey, doubts: &[Span]) -> bool {
        // A trigger such as `<emitted>` is no word, and may hold anywhere.
        let may_match = |code: &Span| {
            rule.manifest.triggers.get_ref().iter().any(|word| word.starts_with('<') || code.text().contains(word))
        };
        survey.sites_in(self.name.path()).any(|site| site.rule.name() == rule.name() && self.reaches(&site.span))
            || doubts.iter().any(|code| self.reaches(code) && (!self.is_for_file || may_match(code)))
    }
}

fn stands_alone(comment: &Span) -> bool {
    let source = &comment.source;
    let end = source.line_at(comment.range.end).end.max(comment.range.end);
    source.starts_line(comment.range.start) && source.text[comment.range.end..end].trim().is_empty()
}

/// Further comments may stand between a suppression and its code; a blank line may not.
fn next_code_line(comment: &Span) -> usize {
    let later = comment.source.text[comment.range.end..].lines().skip(1);
    comment.end().line() + 1 + later.take_while(|line| line.trim_start().starts_with("//")).count()
}

impl Finding {
    /// The edit that silences this finding: a comment on a line of its own, above it.
    pub fn suppression(&self) -> Edit {
        let (source, start) = (&self.span.source, self.span.range.start);
        let line = source.line_at(start);
        // A new line must not cut a continued one in two.
        if source.text[..line.start].trim_end_matches(['\r', '\n']).ends_with('\\') {
            return Edit::replace(self.span.start(), format!("/* deice: ignore[{}] */ ", self.rule.name()));
        }
        let comment = format!("{}// deice: ignore[{}]\n", source.indentation_at(start), self.rule.name());
        Edit::replace(self.span.with_range(line.start..line.start), comment)
    }
}
