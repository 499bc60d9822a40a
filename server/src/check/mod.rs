//! A file, its headers and its targets in; findings and gaps out.

mod entrances;
mod finding;
mod owner;
mod report;
mod suppression;
mod survey;

use std::sync::Arc;

use bumpalo::Bump;
use rustc_hash::FxHashSet;

pub use finding::{Finding, Severity};
pub use owner::Owner;
pub use report::Report;
pub use suppression::Suppression;
pub use survey::Survey;

use crate::facts::{MAX_VIEWS, Mode, Program, View, Witness, functions, unroll_pragma};
use crate::fixes::{self, Project, Rewrite};
use crate::rules::{Affected, Match, Rule, Rules, Search, Shortlist, Unsettled};
use crate::syntax::{Gap, Headers, Item, Node, Qualifier, SourceFile, Unit};
use crate::target::{Pass, Target};
use crate::text::Span;
use entrances::Entrances;
use finding::Hit;

pub fn check(file: &Arc<SourceFile>, targets: &[Target], rules: &Rules, project: &(impl Headers + Project)) -> Report {
    let mut report = Report::default();
    let entrances = Entrances::new(&file.source.path, project);
    let units = distinct_units(file, targets, &entrances);
    let mut seen = FxHashSet::default();
    let files = units.iter().flat_map(|(unit, _)| &unit.files).filter(|file| seen.insert(Arc::as_ptr(file)));
    report.files = files.map(|file| file.source.path.clone()).collect();
    for units in units.chunks(MAX_VIEWS) {
        let arena = Bump::new();
        let views = units.iter().map(|(unit, passes)| View { unit, mode: Mode::of(passes[0].target.flags()) });
        let program = Program::new(views.collect(), &arena);
        let mut checker = Checker { program: &program, project, report: &mut report, examined: FxHashSet::default() };
        for (view, (_, passes)) in units.iter().enumerate() {
            program.turn_to(view);
            checker.check_view(rules, passes);
        }
    }
    if targets.iter().any(|target| target.release.is_none()) {
        report.lacks_release = Some(Span::new(&file.source, 0..0));
    }
    report.entrances = entrances.into_names();
    report.finish();
    report
}

/// Passes that read the same text under the same flags share one analysis.
fn distinct_units<'a>(
    file: &Arc<SourceFile>,
    targets: &'a [Target],
    headers: &dyn Headers,
) -> Vec<(Unit, Vec<Pass<'a>>)> {
    let mut groups: Vec<(Unit, Vec<Pass>)> = Vec::new();
    for pass in targets.iter().flat_map(Target::passes) {
        if let Some((_, passes)) = groups.iter_mut().find(|(unit, _)| unit.serves(pass)) {
            passes.push(pass);
            continue;
        }
        let unit = Unit::new(file, pass, headers);
        let is_alike = |(known, passes): &&mut (Unit, Vec<Pass>)| {
            known.has_same_items(&unit)
                && known.error == unit.error
                && Mode::of(passes[0].target.flags()) == Mode::of(pass.target.flags())
        };
        match groups.iter_mut().find(is_alike) {
            Some((_, passes)) => passes.push(pass),
            None => groups.push((unit, vec![pass])),
        }
    }
    groups
}

struct Checker<'a, 'b> {
    program: &'b Program<'a>,
    project: &'b dyn Project,
    report: &'b mut Report,
    examined: FxHashSet<*const Item>,
}

impl<'a> Checker<'a, '_> {
    fn check_view(&mut self, rules: &'a Rules, passes: &[Pass]) {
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
        let mut shortlist = Shortlist::new(self.program, &searches);
        for (index, &search) in searches.iter().enumerate() {
            self.run(search, &shortlist.take(self.program, index, search.rule), passes);
        }
        shortlist.incomplete.iter().for_each(|item| self.examine(item));
        self.note_coverage();
    }

    fn run(&mut self, Search { rule, affected }: Search<'a>, items: &[&'a Item], passes: &[Pass]) {
        let mut matches: Vec<Match> =
            items.iter().flat_map(|item| rule.matches(self.program, item, affected)).collect();
        if matches.is_empty() {
            return;
        }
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
        if hits.is_empty() || suppression::covers(self.program.unit(), rule.name(), &span) {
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
        self.report.findings.push(finding);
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
fn tightened(node: Node) -> Span {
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
