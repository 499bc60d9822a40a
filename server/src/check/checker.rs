//! Runs the rules over one view of a program, and turns what they match into findings.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::finding::Hit;
use super::suppression::Suppressions;
use super::{Finding, Owner, Report};
use crate::facts::{Program, Witness, functions, unroll_pragma};
use crate::fixes::{self, Project, Rewrite};
use crate::rules::{Affected, Match, Rule, Rules, Search, Shortlist, Unsettled};
use crate::syntax::effort::{self, Allowance};
use crate::syntax::{Gap, Item, Node, Qualifier};
use crate::text::Span;
use crate::toolchain::Pass;

pub struct Checker<'a, 'b> {
    program: &'b Program<'a>,
    project: &'b dyn Project,
    report: &'b mut Report,
    examined: FxHashSet<*const Item>,
    suppressions: Suppressions,
}

impl<'a, 'b> Checker<'a, 'b> {
    pub fn new(program: &'b Program<'a>, project: &'b dyn Project, report: &'b mut Report) -> Self {
        Self { program, project, report, examined: FxHashSet::default(), suppressions: Suppressions::default() }
    }

    pub fn check_view(&mut self, rules: &'a Rules, passes: &[Pass], allowance: &Allowance) {
        let unit = self.program.unit();
        unit.gaps.iter().for_each(|gap| self.report.add_gap(gap.clone()));
        // The build stops at an `#error`, so either this target is never built or we lack one of its macros.
        if let Some(error) = unit.error.clone() {
            self.report.add_gap(Gap::new(error, "this `#error` is reached; give the build's -D and -arch flags"));
        }
        let searches =
            rules.iter().flat_map(|rule| rule.manifest.affected.iter().map(move |affected| Search { rule, affected }));
        let applies = |&Search { rule, affected }: &Search| {
            passes.iter().any(|&pass| affected.applies(rule.manifest.stage, pass).is_some())
                && rule.has_needed_words(unit)
        };
        let searches: Vec<Search> = searches.filter(applies).collect();
        let mut shortlist = allowance.share(|| {
            let shortlist = Shortlist::new(self.program, &searches);
            self.note_if_spent(|| None);
            shortlist
        });
        for (index, &search) in searches.iter().enumerate() {
            let matches = allowance.share(|| self.search(search, &shortlist.take(self.program, index, search.rule)));
            if !matches.is_empty() {
                allowance.share(|| self.add_all(search, matches, passes));
            }
        }
        allowance.share(|| {
            shortlist.incomplete.iter().for_each(|item| self.examine(item));
            self.note_coverage();
            self.note_if_spent(|| None);
        });
    }

    fn search(&mut self, Search { rule, affected }: Search<'a>, items: &[&'a Item]) -> Vec<Match<'a>> {
        let mut matches = Vec::new();
        let stopped_in = items.iter().find(|item| {
            matches.extend(rule.matches(self.program, item, affected));
            effort::is_spent()
        });
        self.note_if_spent(|| stopped_in.map(|item| item.span(&(0..2))));
        matches
    }

    /// Makes a gap of a task that ran out of steps, and says whether this one has.
    fn note_if_spent(&mut self, place: impl FnOnce() -> Option<Span>) -> bool {
        if effort::is_spent() {
            let place = place().unwrap_or_else(|| Span::new(&self.program.unit().main_file().source, 0..0));
            let reason = "the analysis passes its limit on steps here, so some rules did not finish";
            self.report.add_gap(Gap::new(place.start(), reason));
        }
        effort::is_spent()
    }

    fn add_all(&mut self, Search { rule, affected }: Search<'a>, mut matches: Vec<Match<'a>>, passes: &[Pass]) {
        let hit = |&pass: &Pass| Some(Hit::new(pass, affected, affected.applies(rule.manifest.stage, pass)?));
        let hits: Vec<Hit> = passes.iter().filter_map(hit).collect();
        matches.sort_by_key(|found| (is_doubtful(found), found.finding().map(|at| at.node.range().start)));
        let mut seen = FxHashSet::default();
        for found in &matches {
            let key = match rule.manifest.once_per.as_ref().map(|it| it.get_ref().as_str()) {
                Some("file") => None,
                Some("declaration") => {
                    found.finding().map(|at| at.with(functions::enclosing(at.node).unwrap_or(at.node.item.root())))
                }
                Some(capture) => found.capture(capture).or(found.finding()),
                None => found.finding(),
            };
            if seen.insert(key.map(|at| at.node)) {
                self.add(rule, affected, found, &hits);
            }
            if self.note_if_spent(|| found.finding().map(|at| at.node.span())) {
                return;
            }
        }
    }

    fn add(&mut self, rule: &Arc<Rule>, affected: &Affected, found: &Match<'a>, hits: &[Hit]) {
        let Some(node) = found.finding().map(|at| at.node) else { return };
        let branch = is_doubtful(found) || self.program.unit().error.is_some();
        // Code under an unknown `#if` is most likely there to suit the unknown architecture.
        let hits = hits.iter().filter(|hit| !(branch && hit.unsettled.arch && affected.names_archs()));
        let hits: Vec<Hit> =
            hits.map(|hit| Hit { unsettled: Unsettled { branch, ..hit.unsettled }, ..hit.clone() }).collect();
        let span = tightened(node);
        if hits.is_empty() || self.suppressions.cover(self.program.unit(), rule.name(), &span) {
            return;
        }
        let named = rule.manifest.related.iter().filter_map(|(capture, text)| {
            let span = tightened(found.capture(capture)?.node);
            Some(Witness { span, message: found.fill(text) })
        });
        let mut related: Vec<Witness> = named.filter(|it| it.span != span).chain(found.witnesses()).collect();
        let definition = node.item.written_in_macro(&(node.range().start..node.range().start + 1));
        related.extend(definition.map(|span| Witness { span, message: "the code comes from this macro".into() }));
        let rewrite = Rewrite { program: self.program, found, project: self.project };
        let unit = &self.program.unit().main_file().source.path;
        let mut finding = Finding::new(rule, unit, span, found.fill(rule.manifest.message.get_ref()), related, hits);
        finding.owner = Owner::of(node, self.program);
        for fix in rule.manifest.fixes.iter().filter_map(|spec| fixes::build(spec.get_ref(), &rewrite)) {
            match fix {
                Ok(fix) => finding.fixes.push(fix),
                Err(withheld) => finding.withheld.push(withheld),
            }
        }
        self.report.findings.extend((!effort::is_spent()).then_some(finding));
    }

    /// What a rule would have searched and did not parse is a gap.
    fn examine(&mut self, item: &Item) {
        if self.examined.insert(item) {
            item.gap().into_iter().for_each(|gap| self.report.add_gap(gap));
        }
    }

    fn note_coverage(&mut self) {
        let unit = self.program.unit();
        unit.main_items().for_each(|item| self.examine(item));
        for item in unit.items_mentioning("__global__").filter(|item| item.text.contains('{')) {
            self.examine(item);
            for mark in item.marks.iter().filter(|mark| mark.is(Qualifier::Global)) {
                self.report.add_kernel(&mark.span, item.gap().is_none());
            }
        }

        if self.program.has_skipped_instances() {
            let reason =
                "this file instantiates more templates than are followed; some instantiations were not checked";
            self.report.add_gap(Gap::new(Span::new(&unit.main_file().source, 0..0), reason));
        }
    }
}

fn is_doubtful(found: &Match) -> bool {
    found.doubtful || found.finding().is_some_and(|at| at.node.is_doubtful())
}

/// A loop is marked from its pragma to the end of its header, and any long construct on its first line only.
pub fn tightened(node: Node) -> Span {
    const MAX_LINES: usize = 6;
    let mut span = node.span();
    if let Some((pragma, header)) = unroll_pragma(node).zip(node.child(")")) {
        span.range = pragma.span.range.start.min(span.range.start)..header.span().range.end.max(span.range.start);
    }
    if span.text().lines().nth(MAX_LINES).is_none() {
        return span;
    }
    span.with_range(span.range.start..span.source.line_at(span.range.start).end)
}
