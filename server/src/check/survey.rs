//! Where rules could match on any target at all. This tells which suppressions and baseline entries
//! no build needs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bumpalo::Bump;
use rustc_hash::FxHashSet;

use super::checker::underlined_span;
use super::{Finding, Owner, distinct_units};
use crate::facts::{Mode, Program, Reach, View};
use crate::rules::{Matches, Rule};
use crate::syntax::budget::Budget;
use crate::syntax::{Headers, Item, SourceFile, limits};
use crate::text::Span;
use crate::toolchain::{Flags, NEWEST_MEASURED, Release, Sourced, Target};

/// A place where a rule's construct stands, whatever the release.
pub struct Site {
    pub rule: Arc<Rule>,
    pub span: Span,
    pub owner: Option<Owner>,
}

#[derive(Default)]
pub struct Survey {
    /// Each once.
    sites: BTreeMap<(PathBuf, usize, usize, String), Site>,
    /// The declarations that were searched, each with whether some unit analysed it completely.
    declarations: BTreeMap<PathBuf, BTreeMap<usize, (Span, bool)>>,
    pub files: BTreeSet<PathBuf>,
}

impl Survey {
    pub fn of(
        file: &Arc<SourceFile>,
        targets: &[Target],
        rules: &[Arc<Rule>],
        headers: &dyn Headers,
    ) -> Self {
        let mut survey = Self::default();
        let (targets, budget) = (widened(targets), Budget::new(limits::ANALYSIS_STEPS));
        for (unit, passes) in distinct_units(file, &targets, headers) {
            let given = Mode::of(passes[0].target);
            let keeping_most = Mode {
                device_debug: true,
                rdc: true,
                keeps_unused_functions: true,
                optimises: false,
                ..given
            };
            for mode in [given, keeping_most] {
                let arena = Bump::new();
                let program = Program::new(vec![View { unit: &unit, mode }], &arena);
                if budget.share(|| survey.search(&program, rules)).is_none() {
                    for item in unit.items() {
                        survey.add_declaration(item.span(&(0..item.text.len() as u32)), false);
                    }
                }
            }
            survey.files.extend(unit.files.iter().map(|file| file.source.path.clone()));
        }
        survey
    }

    fn search<'a>(&mut self, program: &Program<'a>, rules: &'a [Arc<Rule>]) {
        let (mut searched, mut matches) = (Vec::<&Item>::new(), Matches::default());
        for rule in rules {
            let candidates = rule.candidates(program);
            searched.extend(&candidates);
            for (item, affected) in candidates.iter().flat_map(|item| {
                rule.manifest.affected.iter().map(move |affected| (item, affected))
            }) {
                rule.find_matches(program, item, affected, &mut matches);
                for node in matches.found.drain(..).filter_map(|found| Some(found.finding()?.node))
                {
                    self.add_site(Site {
                        rule: Arc::clone(rule),
                        span: underlined_span(node),
                        owner: Owner::of(node, program),
                    });
                }
            }
        }
        let graphs = [Reach::Instantiated, Reach::Generated].map(|reach| program.graph(reach));
        let is_whole = program.unit().gaps.is_empty()
            && graphs.iter().all(|graph| graph.stopped_at.is_none())
            && matches.undecided.is_empty();
        let reached = graphs.iter().flat_map(|graph| graph.items.iter().copied());
        let used: FxHashSet<*const Item> = reached.map(std::ptr::from_ref).collect();
        for item in searched {
            // Some other project may instantiate a template that this one does not.
            let is_idle_template =
                item.text.contains("template") && !used.contains(&std::ptr::from_ref(item));
            let is_settled = is_whole && !is_idle_template && item.gap().is_none();
            self.add_declaration(item.span(&(0..item.text.len() as u32)), is_settled);
        }
    }

    /// For a finding that no single unit shows.
    pub fn add_finding(&mut self, Finding { rule, span, owner, .. }: Finding) {
        self.add_site(Site { rule, span, owner });
    }

    fn add_site(&mut self, site: Site) {
        let (path, start, end) = site.span.key();
        self.sites.insert((path.to_owned(), start, end, site.rule.name().to_owned()), site);
    }

    fn add_declaration(&mut self, span: Span, is_settled: bool) {
        let of_file = self.declarations.entry(span.path().to_owned()).or_default();
        of_file.entry(span.range.start).or_insert((span, false)).1 |= is_settled;
    }

    pub fn merged(mut self, other: Survey) -> Survey {
        self.sites.extend(other.sites);
        for (span, is_settled) in other.declarations.into_values().flat_map(BTreeMap::into_values) {
            self.add_declaration(span, is_settled);
        }
        self.files.extend(other.files);
        self
    }

    pub fn sites_in<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = &'a Site> {
        let from = self.sites.range((path.to_owned(), 0, 0, String::new())..);
        from.map(|(_, site)| site).take_while(move |site| site.span.path() == path)
    }

    /// The parts of a file where another build may find what this survey did not.
    pub fn doubts(&self, file: &SourceFile) -> Vec<Span> {
        let mut doubts = file.conditionals();
        // They are in order, and do not overlap.
        let is_conditional = |span: &Span| {
            let first_later = doubts.partition_point(|doubt| doubt.range.end <= span.range.start);
            doubts.get(first_later).is_some_and(|other| other.range.start < span.range.end)
        };
        let declarations =
            self.declarations.get(&file.source.path).into_iter().flat_map(BTreeMap::values);
        let unsettled =
            declarations.filter(|(span, is_settled)| !is_settled || is_conditional(span));
        let unsettled: Vec<Span> = unsettled.map(|(span, _)| span.clone()).collect();
        doubts.extend(unsettled);
        doubts
    }
}

/// The file's own targets, plus an unknown target, plus every architecture of an older release and
/// of the newest.
fn widened(targets: &[Target]) -> Vec<Target> {
    let own = targets.iter().find_map(Target::flags);
    let every_arch =
        Flags::parse(&["-arch=all".to_owned()], Path::new("")).ok().map(|mut flags| {
            flags.include_dirs = own.map(|flags| flags.include_dirs.clone()).unwrap_or_default();
            flags.system_include_dirs =
                own.map(|own| own.system_include_dirs.clone()).unwrap_or_default();
            Sourced::new(Arc::new(flags), "")
        });
    let on = |release| Target {
        release: Some(Sourced::new(release, "")),
        flags: every_arch.clone(),
        ..Target::default()
    };
    targets
        .iter()
        .cloned()
        .chain([Target::default(), on(Release::new(11, 8)), on(NEWEST_MEASURED)])
        .collect()
}
