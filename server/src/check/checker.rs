//! Runs the rules over one view of a program, and turns what they match into findings.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::cleared::Cleared;
use super::finding::Hit;
use super::suppression::Suppressions;
use super::wrong_code::PtxQuestion;
use super::{Finding, Owner, Report};
use crate::facts::{At, Doubt, Program, Witness, functions, unroll_pragma};
use crate::rules::fixes::{self, Project, Rewrite};
use crate::rules::{
    Affected, Match, Matches, Rule, RuleSearch, Rules, Selection, Unsettled, builtin,
    triggered_items,
};
use crate::syntax::budget::Budget;
use crate::syntax::{Gap, GapKind, Item, Node, Qualifier, looks_like_macro};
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
        Self {
            program,
            project,
            report,
            examined: FxHashSet::default(),
            suppressions: Suppressions::default(),
        }
    }

    pub fn check_view(&mut self, rules: &'a Rules, passes: &[Pass], budget: &Budget) {
        let unit = self.program.unit();
        for gap in &unit.gaps {
            self.report.add_gap(gap.clone());
        }
        self.note_ptx_questions(rules, passes);
        let searches = self.searches(rules, passes);
        match budget.share(|| triggered_items(self.program, &searches)) {
            Some(triggered) => {
                let mut cleared = Cleared::new(self.program);
                for (search, items) in searches.iter().zip(triggered) {
                    self.run(search, items, &mut cleared, passes, budget);
                }
            }
            None => self.note_out_of_steps(None),
        }
        if budget.share(|| self.note_coverage()).is_none() {
            self.note_out_of_steps(None);
        }
    }

    fn note_ptx_questions(&mut self, rules: &Rules, passes: &[Pass]) {
        for rule in rules.iter() {
            let Some(search) = builtin::ptx_search(rule.name()) else { continue };
            for (affected, table) in rule.manifest.affected.iter().enumerate() {
                let mut hits = hits_of(rule, table, passes);
                hits.retain(|hit| hit.unsettled == Unsettled::default());
                if !hits.is_empty() && (search.may_be_in)(self.program.unit()) {
                    self.report.ptx_questions.push(PtxQuestion {
                        rule: Arc::clone(rule),
                        affected,
                        hits,
                    });
                }
            }
        }
    }

    /// The tables of the rules that hit one of the passes.
    fn searches(&self, rules: &'a Rules, passes: &[Pass]) -> Vec<RuleSearch<'a>> {
        let mut searches = Vec::new();
        for rule in rules.iter() {
            for affected in &rule.manifest.affected {
                let hits =
                    passes.iter().filter_map(|&pass| affected.applies(rule.manifest.stage, pass));
                let mut hits = hits.peekable();
                if hits.peek().is_some() && rule.has_needed_words(self.program.unit()) {
                    let lacks_arch = affected.names_archs() && hits.all(|hit| hit.arch);
                    let ptx_targets = affected.ptx_targets(rule.manifest.stage, passes);
                    searches.push(RuleSearch { rule, affected, lacks_arch, ptx_targets });
                }
            }
        }
        searches
    }

    fn run(
        &mut self,
        search: &RuleSearch<'a>,
        triggered: Vec<&'a Item>,
        cleared: &mut Cleared<'a>,
        passes: &[Pass],
        budget: &Budget,
    ) {
        let _span = tracing::trace_span!("rule", name = search.rule.name()).entered();
        let (mut matches, mut current_item) = (Matches::default(), None);
        let finished = budget.share(|| {
            let program = self.program;
            if cleared.still_holds(program, search, &triggered) {
                return;
            }
            let candidates = search.candidates(program, &triggered, |_| true);
            let (is_whole, has_read_unit) = program.watch_for_whole_unit(|| {
                let selection = search.select(program, candidates.clone());
                self.note_unsearched(search, &selection);
                search.find_matches(program, &selection, &mut current_item, &mut matches);
                selection.is_whole()
            });
            if is_whole && matches.is_empty() && !has_read_unit {
                cleared.note(search, &candidates);
            }
        });
        if finished.is_none() {
            self.note_out_of_steps(current_item);
        }
        let finished = budget.share(|| {
            matches.undecided.retain(|&(node, _)| search.may_hit(self.program, node));
            for &(node, cut) in matches.undecided.iter().filter(|_| !search.lacks_arch) {
                let (kind, why) = match cut {
                    Some(cut) => {
                        (GapKind::Limit, format!("the code passes the limit on {}", cut.subject()))
                    }
                    None => (GapKind::Undecided, "a size or a value is not known".to_owned()),
                };
                self.add_undecided(search.rule, underlined_span(node).start(), kind, &why);
            }
            self.add_all(search, matches.found, passes);
        });
        if finished.is_none() {
            self.note_out_of_steps(current_item);
        }
    }

    fn note_unsearched(&mut self, search: &RuleSearch, selection: &Selection) {
        for item in &selection.incomplete {
            self.examine(item);
        }
        if let Some(span) = &selection.stopped_at {
            let why = "the file has more template instances than are followed";
            self.add_undecided(search.rule, span.start(), GapKind::Undecided, why);
        }
    }

    fn start_of_file(&self) -> Span {
        Span::new(&self.program.unit().main_file().source, 0..0)
    }

    fn note_out_of_steps(&mut self, item: Option<&Item>) {
        let place = item.map_or_else(|| self.start_of_file(), |item| item.span(&(0..2)).start());
        let reason = "the analysis passes its limit on steps here, so some rules did not finish";
        self.report.add_gap(Gap::new(GapKind::Limit, place, reason));
    }

    fn add_undecided(&mut self, rule: &Rule, span: Span, kind: GapKind, why: &str) {
        let (name, unit) = (rule.name(), self.program.unit());
        if !self.suppressions.cover(unit, name, &span) {
            let gap = Gap::new(kind, span, format!("`{name}` was not decided here: {why}"));
            self.report.add_gap(Gap { rule: Some(name.into()), ..gap });
        }
    }

    fn add_all(&mut self, search: &RuleSearch<'a>, mut matches: Vec<Match<'a>>, passes: &[Pass]) {
        if matches.is_empty() {
            return;
        }
        let RuleSearch { rule, affected, .. } = *search;
        let hits = hits_of(rule, affected, passes);
        matches.retain(|it| it.finding().is_some_and(|at| search.may_hit(self.program, at.node)));
        matches.sort_by_key(|found| {
            (doubt_of(found), found.finding().map(|at| at.node.range().start))
        });
        let mut seen = FxHashSet::default();
        for found in &matches {
            let key =
                match rule.manifest.once_per.as_ref().map(|spanned| spanned.get_ref().as_str()) {
                    Some("file") => None,
                    Some("declaration") => found.finding().map(|at| {
                        at.with(functions::enclosing(at.node).unwrap_or(at.node.item.root()))
                    }),
                    Some(capture) => found.capture(capture).or(found.finding()),
                    None => found.finding(),
                };
            if !seen.insert(key.map(|at| at.node)) {
                continue;
            }
            if search.ptx_targets.is_none() {
                self.add(rule, affected, found, &hits, passes);
            } else if let Some((found, passes)) = search.rejected(self.program, found, passes) {
                self.add(rule, affected, &found, &hits_of(rule, affected, &passes), &passes);
            }
        }
    }

    fn add(
        &mut self,
        rule: &Arc<Rule>,
        affected: &Affected,
        found: &Match<'a>,
        hits: &[Hit],
        passes: &[Pass],
    ) {
        let Some(node) = found.finding().map(|at| at.node) else { return };
        let doubt = doubt_of(found);
        // The build stops at an `#error` before it gets to anything else.
        let branch = doubt == Doubt::Branch || self.program.unit().error.is_some();
        let reach = doubt == Doubt::NotFollowed;
        // Code under an unknown condition is most likely there to suit the unknown architecture.
        let hits = hits
            .iter()
            .filter(|hit| !((branch || reach) && hit.unsettled.arch && affected.names_archs()));
        let hits: Vec<Hit> = hits
            .map(|hit| Hit {
                unsettled: Unsettled { branch, reach, ..hit.unsettled },
                is_estimate: doubt == Doubt::Estimate,
                ..hit.clone()
            })
            .collect();
        let span = underlined_span(node);
        if hits.is_empty() {
            return;
        }
        let unit = &self.program.unit().main_file().source.path;
        if self.suppressions.cover(self.program.unit(), rule.name(), &span) {
            let mut finding = Finding::new(rule, unit, span, found.message(), Vec::new(), hits);
            finding.owner = Owner::of(node, self.program);
            finding.compiled_at = self.with_macro_call(node, &finding.span);
            return self.report.suppressed.push(finding);
        }
        let named = rule.manifest.related.iter().filter_map(|(capture, text)| {
            let span = underlined_span(found.capture(capture)?.node);
            Some(Witness { span, message: found.fill(text) })
        });
        let mut related: Vec<Witness> =
            named.filter(|witness| witness.span != span).chain(found.witnesses()).collect();
        let definition = node.item.written_in_macro(&(node.range().start..node.range().start + 1));
        if let Some(span) = definition {
            related.push(Witness { span, message: "the code comes from this macro".into() });
        }
        let rewrite = Rewrite { program: self.program, found, project: self.project, passes };
        let mut finding = Finding::new(rule, unit, span, found.message(), related, hits);
        finding.owner = Owner::of(node, self.program);
        finding.compiled_at = self.with_macro_call(node, &finding.span);
        finding.needs_emitted_code = found.needs_emitted_code;
        finding.is_instruction = found.needs_emitted_code
            && (node.is_any(["gnu_asm_expression", "call_expression"]) || node.fills("function"));
        finding.is_asm = node.is("gnu_asm_expression");
        for fix in
            rule.manifest.fixes.iter().filter_map(|spec| fixes::build(spec.get_ref(), &rewrite))
        {
            match fix {
                Ok(fix) => finding.fixes.push(fix),
                Err(withheld) => finding.withheld.push(withheld),
            }
        }
        self.report.findings.push(finding);
    }

    /// Compilers put all of a macro's call on its first line. The macro may be one of a header that
    /// is not read.
    fn with_macro_call(&self, node: Node<'a>, span: &Span) -> Span {
        let is_unread_macro = |name: &Node<'a>| {
            name.is("identifier")
                && looks_like_macro(name.text())
                && self.program.lookup(At::new(*name)).is_empty()
        };
        let unread = node
            .ancestors()
            .filter_map(|it| functions::called_name(it.only("call_expression")?))
            .filter(is_unread_macro);
        let calls =
            unread.map(|name| name.span()).chain(node.item.macro_around(node.range().start));
        let starts = calls.filter(|call| call.path() == span.path()).map(|call| call.range.start);
        span.with_range(starts.fold(span.range.start, usize::min)..span.range.end)
    }

    /// Reports a gap if an item that a rule would have searched did not parse.
    fn examine(&mut self, item: &Item) {
        if self.examined.insert(item)
            && let Some(gap) = item.gap()
            && !(gap.kind == GapKind::Parse && item.fails_only_where_off())
        {
            self.report.add_gap(gap);
        }
    }

    fn note_coverage(&mut self) {
        let unit = self.program.unit();
        for item in unit.main_items() {
            self.examine(item);
        }
        for item in unit.items_mentioning("__global__").filter(|item| item.text.contains('{')) {
            self.examine(item);
            for mark in item.marks.iter().filter(|mark| mark.is(Qualifier::Global)) {
                self.report.add_kernel(&mark.span, item.gap().is_none());
            }
        }
    }
}

fn hits_of(rule: &Rule, affected: &Affected, passes: &[Pass]) -> Vec<Hit> {
    let hit = |&pass: &Pass| {
        Some(Hit::new(pass, rule, affected, affected.applies(rule.manifest.stage, pass)?))
    };
    passes.iter().filter_map(hit).collect()
}

fn doubt_of(found: &Match) -> Doubt {
    let is_conditional = found.finding().is_some_and(|at| {
        // Code for two widths of pointer takes the constraint from a macro.
        let mut operands =
            at.node.only("gnu_asm_expression").into_iter().flat_map(|it| it.descendants());
        at.node.is_doubtful() || operands.any(|it| it.fills("constraint") && it.is_doubtful())
    });
    if is_conditional { Doubt::Branch } else { found.doubt }
}

/// The span to underline. A loop is marked from its pragma to the end of its header, and any long
/// construct on its first line only.
pub fn underlined_span(node: Node) -> Span {
    const MAX_LINES: usize = 6;
    let mut span = node.span();
    if let Some((pragma, header)) = unroll_pragma(node).zip(node.child(")"))
        && header.span().path() == span.path()
    {
        span.range = pragma.span.range.start.min(span.range.start)
            ..header.span().range.end.max(span.range.start);
    }
    if span.text().lines().nth(MAX_LINES).is_none() {
        return span;
    }
    span.with_range(span.range.start..span.source.line_at(span.range.start).end)
}
