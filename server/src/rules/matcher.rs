//! Runs a rule's query over a program.

use std::borrow::Cow;
use std::sync::Arc;

use regex::bytes::Regex;
use smallvec::SmallVec;
use smol_str::{SmolStr, ToSmolStr};

use super::predicate::{Condition, Predicate, Step, Subject};
use super::query::{FINDING, Form, Pattern, Shape};
use super::regexes::Regexes;
use super::{Affected, Rule, Template, ptx_needs};
use crate::facts::asm::Asm;
use crate::facts::{At, Clue, Doubt, Env, Found, Program, Witness};
use crate::syntax::budget::Cut;
use crate::syntax::{CandidateNodes, InlinePtx, Item, Node, Statement, arithmetic, budget};

/// One way in which a pattern and its predicates hold.
#[derive(Clone)]
pub struct Match<'a> {
    captures: Vec<(Cow<'a, str>, At<'a>)>,
    pub(super) measures: Vec<(&'static str, SmolStr)>,
    affected: &'a Affected,
    message: Option<&'a Template>,
    /// Which statement of the asm `#ptx?` matched.
    pub ptx_statement: Option<usize>,
    /// Its pattern needs the code to be left in the PTX, though the rule's others may not.
    pub needs_emitted_code: bool,
    pub doubt: Doubt,
    /// It holds only if a measure whose value is unknown passes its threshold.
    is_undecided: bool,
    clues: Vec<Clue<'a>>,
}

#[derive(Default)]
pub struct Matches<'a> {
    pub found: Vec<Match<'a>>,
    /// The nodes where an unknown value, or else a limit, may have hidden a match.
    pub undecided: Vec<(Node<'a>, Option<Cut>)>,
}

impl Matches<'_> {
    pub fn is_empty(&self) -> bool {
        self.found.is_empty() && self.undecided.is_empty()
    }
}

/// More than this many ways to match one node are not followed.
const MAX_MATCHES: usize = 2000;
/// Messages quote at most this much code.
const MAX_QUOTE: usize = 60;

impl<'a> Match<'a> {
    fn empty(affected: &'a Affected) -> Self {
        Self {
            captures: Vec::new(),
            measures: Vec::new(),
            affected,
            message: None,
            ptx_statement: None,
            needs_emitted_code: false,
            doubt: Doubt::None,
            is_undecided: false,
            clues: Vec::new(),
        }
    }

    pub fn message(&self) -> String {
        self.message.map(|message| self.fill(message)).unwrap_or_default()
    }

    pub fn witnesses(&self) -> impl Iterator<Item = Witness> {
        self.clues.iter().flat_map(Clue::witnesses)
    }

    /// `name` includes the `@`.
    pub fn capture(&self, name: &str) -> Option<At<'a>> {
        self.captures.iter().find(|(known, _)| known == name).map(|&(_, at)| at)
    }

    pub fn finding(&self) -> Option<At<'a>> {
        self.capture(FINDING)
    }

    /// A measure, or a key of `values`.
    pub fn value(&self, name: &str) -> Option<String> {
        let measured = self
            .measures
            .iter()
            .rfind(|(known, _)| *known == name)
            .map(|(_, value)| value.to_string());
        measured.or_else(|| self.affected.values.get(name).map(ToString::to_string))
    }

    pub fn fill(&self, template: &Template) -> String {
        template.fill(|name| {
            self.capture(name)
                .map(|at| quote(at.node))
                .or_else(|| self.value(name))
                .unwrap_or_default()
        })
    }

    /// Picks one instruction of an asm, and shows its place if that is on another line.
    pub(super) fn point_at(&mut self, asm: &Asm<'a>, place: usize, name: &str) {
        let spelling = asm.spelling(asm.statements[place].range.clone());
        // An `#if` may stand between the strings of one asm.
        if asm.node.item.has_doubt(&spelling) {
            self.doubt = Doubt::Branch;
        }
        let span = asm.node.item.span(&spelling);
        if span.line() != asm.node.span().line() && self.ptx_statement.is_none() {
            self.clues.push(Clue::One(Witness { span, message: format!("{name} is here") }));
        }
        self.ptx_statement = Some(place);
    }

    fn regex(&self, pattern: &Regexes) -> Option<Arc<Regex>> {
        let is_own = |name: &str| {
            name.starts_with('@') || self.measures.iter().any(|(known, _)| *known == name)
        };
        let table = if pattern.holes().any(is_own) { None } else { Some(self.affected.id) };
        pattern.compiled(table, || self.fill(&pattern.template))
    }

    fn bind(mut self, name: impl Into<Cow<'a, str>>, at: At<'a>) -> Option<Self> {
        let name = name.into();
        match self.capture(&name) {
            Some(earlier) => return (earlier.node == at.node).then_some(self),
            None => self.captures.push((name, at)),
        }
        Some(self)
    }

    /// Records what a fact found about a capture. If the fact chose a template instantiation, the
    /// other captures of that declaration move into it too.
    fn learn(mut self, about: At<'a>, found: Found<'a>) -> Self {
        if found.at.node == about.node && found.at.env != about.env {
            let neighbours = self.captures.iter_mut().filter(|(_, at)| {
                at.env == about.env && std::ptr::eq(at.node.item, about.node.item)
            });
            for (_, at) in neighbours {
                at.env = found.at.env;
            }
        }
        self.doubt = self.doubt.max(found.doubt);
        self.clues.extend(found.clues);
        self
    }
}

fn quote(node: Node) -> String {
    let text = node.text().split_whitespace().collect::<Vec<_>>().join(" ");
    let text = if node.written().is_some_and(|span| span.text() == node.text()) {
        text
    } else {
        node.compact_text()
    };
    match text.char_indices().nth(MAX_QUOTE) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

impl Rule {
    /// Whether an item's text leaves a match possible.
    pub(super) fn may_match<'a>(
        &'a self,
        program: &Program<'a>,
        item: &'a Item,
        affected: &'a Affected,
    ) -> bool {
        !self.candidate_nodes(program, item, affected).is_empty()
    }

    /// Whether a `#ptx?` that the table uses may match an asm statement.
    pub(super) fn may_match_ptx(&self, ptx: &InlinePtx, affected: &Affected) -> bool {
        let patterns = self.query.patterns.iter().filter(|pattern| affected.uses(pattern));
        let mut firsts = patterns.filter_map(|pattern| {
            pattern.predicates.iter().find_map(|(_, predicate)| match &predicate.condition {
                Condition::Ptx(_, regexes) if !predicate.is_negated => Some(regexes),
                _ => None,
            })
        });
        firsts.any(|regexes| {
            let regex = Match::empty(affected).regex(regexes);
            regex.is_none_or(|regex| {
                ptx.statements.iter().any(|statement| regex.is_match(statement.text.as_bytes()))
            })
        })
    }

    /// Whether an item passes all that a pattern asks before it follows calls, at a place that
    /// `counts` accepts.
    pub(super) fn may_match_somehow<'a>(
        &'a self,
        program: &Program<'a>,
        item: &'a Item,
        affected: &'a Affected,
        counts: impl Fn(Node<'a>) -> bool,
    ) -> bool {
        self.candidate_nodes(program, item, affected).iter().any(|&(pattern, place)| {
            let pattern = &self.query.patterns[pattern as usize];
            let Some(predicates) = pattern.before_reach() else { return true };
            let (partials, cut) = budget::watch_for_cuts(|| {
                let mut partials = fit(&pattern.shape, item.node(place), Match::empty(affected));
                partials.retain(|partial| partial.finding().is_none_or(|at| counts(at.node)));
                apply_all(program, predicates, partials)
            });
            cut.is_some() || !partials.is_empty()
        })
    }

    /// Adds to `matches` as it goes, so that running out of steps loses nothing that was found.
    pub fn find_matches<'a>(
        &'a self,
        program: &Program<'a>,
        item: &'a Item,
        affected: &'a Affected,
        matches: &mut Matches<'a>,
    ) {
        for &(pattern, place) in self.candidate_nodes(program, item, affected).iter() {
            let (pattern, node) = (&self.query.patterns[pattern as usize], item.node(place));
            let ((partials, unknown), cut) = budget::watch_for_cuts(|| {
                let start = Match {
                    message: self.message_of(pattern),
                    needs_emitted_code: pattern.needs_emitted_code(),
                    ..Match::empty(affected)
                };
                decide(program, pattern, fit(&pattern.shape, node, start))
            });
            let has_verdict = partials.iter().any(|partial| partial.doubt <= Doubt::Estimate);
            if let Some(at) = unknown.filter(|at| !has_verdict && !at.node.is_doubtful()) {
                matches.undecided.push((at.node, None));
            } else if cut.is_some_and(|cut| partials.is_empty() || cut == Cut::Bindings) {
                matches.undecided.push((node, cut));
            }
            matches.found.extend(partials);
        }
    }

    /// The index of each pattern, with the index of each node that passes its pre-filter.
    fn candidate_nodes<'a>(
        &'a self,
        program: &Program<'a>,
        item: &'a Item,
        affected: &'a Affected,
    ) -> CandidateNodes {
        item.candidate_nodes(affected.id, || {
            let (mut candidate_nodes, empty) = (CandidateNodes::new(), || Match::empty(affected));
            for (index, pattern) in (0..).zip(&self.query.patterns) {
                let prefilter = pattern.prefilter();
                let chosen =
                    |places: &'a [usize]| places.iter().map(|&place| &pattern.predicates[place].1);
                if !affected.uses(pattern)
                    || apply_all(program, chosen(&prefilter.constant), vec![empty()]).is_empty()
                {
                    continue;
                }
                let meets_preconditions = |partial: &Match| {
                    let mut tests = pattern
                        .predicates
                        .iter()
                        .filter_map(|(_, predicate)| predicate.precondition());
                    tests.all(|(capture, test)| {
                        partial.capture(capture).is_none_or(|at| test(at.node))
                    })
                };
                let passes = |&node: &Node<'a>| {
                    let (partials, cut) = budget::watch_for_cuts(|| {
                        apply_all(
                            program,
                            chosen(&prefilter.syntactic),
                            fit(&pattern.shape, node, empty()),
                        )
                    });
                    // What a limit cut short stays a candidate, and becomes a gap when it is
                    // matched.
                    cut.is_some() || partials.iter().any(meets_preconditions)
                };
                let nodes = item.root().descendants().filter(|&node| {
                    prefilter.admits(node) && ptx_needs::admits(program, node, affected)
                });
                candidate_nodes.extend(nodes.filter(passes).map(|node| (index, node.place())));
            }
            candidate_nodes
        })
    }
}

/// The ways in which a pattern's predicates hold, and the finding of one that an unknown value leaves
/// open. One such is enough for a gap, so the others are not worked out to the end.
fn decide<'a>(
    program: &Program<'a>,
    pattern: &'a Pattern,
    mut partials: Vec<Match<'a>>,
) -> (Vec<Match<'a>>, Option<At<'a>>) {
    let intact_finding = |partial: &Match<'a>| partial.finding().filter(|at| !at.node.has_error());
    let mut predicates = pattern.predicates.iter().map(|(_, predicate)| predicate);
    let mut unknown = None;
    while !partials.is_empty()
        && let Some(predicate) = predicates.next()
    {
        partials = apply_all(program, std::iter::once(predicate), partials);
        for undecided in partials.extract_if(.., |partial| partial.is_undecided) {
            if unknown.is_none() {
                let ends = apply_all(program, predicates.clone(), vec![undecided]);
                unknown =
                    ends.iter().filter(|it| it.doubt != Doubt::Branch).find_map(intact_finding);
            }
        }
    }
    partials.retain(|partial| intact_finding(partial).is_some());
    (partials, unknown)
}

/// Looks at the node alone, not below it.
fn may_fit(shape: &Shape, node: Node) -> bool {
    let has_kind = match &shape.form {
        Form::Node { kind: Some(kind), .. } | Form::Token(kind) => node.kind_id() == *kind,
        Form::Node { kind: None, .. } => node.is_named(),
        Form::Any => true,
        Form::OneOf(alternatives) => {
            alternatives.iter().any(|alternative| may_fit(alternative, node))
        }
    };
    has_kind && shape.field.as_ref().is_none_or(|field| node.role() == field)
}

/// Every way in which a node fits a shape, each as an extension of the partial match.
fn fit<'a>(shape: &'a Shape, node: Node<'a>, partial: Match<'a>) -> Vec<Match<'a>> {
    let bind =
        |partial: Match<'a>, name: &'a String| partial.bind(name, At { node, env: Env::EMPTY });
    if !may_fit(shape, node) {
        return Vec::new();
    }
    let Some(partial) = shape.captures.iter().try_fold(partial, bind) else {
        return Vec::new();
    };
    match &shape.form {
        Form::OneOf(alternatives) if let [only] = &alternatives[..] => fit(only, node, partial),
        Form::OneOf(alternatives) => {
            alternatives.iter().flat_map(|shape| fit(shape, node, partial.clone())).collect()
        }
        Form::Node { absent_fields, .. }
            if absent_fields.iter().any(|field| node.field(field).is_some()) =>
        {
            Vec::new()
        }
        Form::Node { children, ends_anchored, .. } if !children.is_empty() => fit_children(
            children,
            &node.all_children().collect::<SmallVec<[Node; 8]>>(),
            *ends_anchored,
            partial,
        ),
        _ => vec![partial],
    }
}

fn fit_children<'a>(
    shapes: &'a [Shape],
    nodes: &[Node<'a>],
    ends_anchored: bool,
    partial: Match<'a>,
) -> Vec<Match<'a>> {
    let next_named = nodes.iter().position(|node| node.is_named());
    let Some((shape, later)) = shapes.split_first() else {
        return if ends_anchored && next_named.is_some() { Vec::new() } else { vec![partial] };
    };
    let reach = match next_named {
        Some(index) if shape.is_anchored => index + 1,
        _ => nodes.len(),
    };
    let fitting = nodes[..reach].iter().enumerate().filter(|(_, node)| may_fit(shape, **node));
    let partials = fitting.flat_map(|(index, &node)| {
        fit(shape, node, partial.clone()).into_iter().map(move |partial| (index, partial))
    });
    bounded(partials.flat_map(|(index, partial)| {
        fit_children(later, &nodes[index + 1..], ends_anchored, partial)
    }))
}

fn bounded<'a>(mut partials: impl Iterator<Item = Match<'a>>) -> Vec<Match<'a>> {
    let kept = partials.by_ref().take(MAX_MATCHES).collect();
    if partials.next().is_some() {
        Cut::Bindings.note();
    }
    kept
}

fn apply_all<'a>(
    program: &Program<'a>,
    predicates: impl Iterator<Item = &'a Predicate>,
    mut partials: Vec<Match<'a>>,
) -> Vec<Match<'a>> {
    for predicate in predicates {
        let mut next = Vec::new();
        for partial in partials {
            if predicate.is_negated {
                let mut holding = Vec::new();
                apply(program, &predicate.condition, partial.clone(), &mut holding);
                if holding.iter().all(|held| held.is_undecided && !partial.is_undecided) {
                    next.push(partial);
                }
            } else {
                apply(program, &predicate.condition, partial, &mut next);
            }
            if next.len() > MAX_MATCHES {
                next = bounded(next.into_iter());
                break;
            }
        }
        partials = next;
        if partials.is_empty() {
            break;
        }
    }
    partials
}

/// Adds the ways in which a condition holds. `None` when it names a capture of an alternative that
/// did not match.
fn apply<'a>(
    program: &Program<'a>,
    condition: &'a Condition,
    partial: Match<'a>,
    partials: &mut Vec<Match<'a>>,
) -> Option<()> {
    let text = |subject: &Subject| match subject {
        Subject::Capture(name) => partial.capture(name).map(|at| at.node.compact_text()),
        Subject::TypeOf(name) => partial.capture(name).map(|at| program.type_at(at).name()),
        Subject::Text(template) => Some(partial.fill(template)),
    };
    let learn_each = |partial: Match<'a>, about: At<'a>, answers: Vec<Found<'a>>| {
        std::iter::repeat_n(partial, answers.len()).zip(answers).map(move |(partial, found)| {
            let end = found.at;
            (partial.learn(about, found), end)
        })
    };
    match condition {
        Condition::Equals(left, options) => {
            let left = text(left)?;
            let holds = options.iter().filter_map(text).any(|option| option == left);
            if holds {
                partials.push(partial);
            }
        }
        Condition::Matches(subject, pattern) => {
            let holds = partial.regex(pattern)?.is_match(text(subject)?.as_bytes());
            if holds {
                partials.push(partial);
            }
        }
        Condition::Is(of, fact) => {
            let at = partial.capture(of)?;
            partials.extend(
                learn_each(partial, at, (fact.ask)(program, at)).map(|(partial, ..)| partial),
            );
        }
        Condition::Measure { of, fact, operator, threshold } => {
            let at = partial.capture(of)?;
            let limit = threshold.0.parse().or_else(|_| partial.fill(threshold).parse()).ok()?;
            let answers = (fact.ask)(program, at);
            let holds = |number| arithmetic(operator, number, limit) == Some(1);
            for found in answers {
                let (least, most) = (found.number, found.most.unwrap_or(found.number));
                // If any value in the range passes or fails, one of these does.
                let samples = [least, most, limit.clamp(least, most.max(least))];
                if samples.into_iter().any(holds) {
                    let mut next = partial.clone().learn(at, found);
                    next.is_undecided |= !samples.into_iter().all(holds);
                    next.measures.push((fact.name, least.to_smolstr()));
                    partials.push(next);
                }
            }
        }
        Condition::Link { from, step, to, kinds } => {
            let at = partial.capture(from)?;
            let mut ends = match step {
                Step::Fact(fact) => (fact.ask)(program, at),
                Step::Field(field) => at
                    .node
                    .all_children()
                    .filter(|child| child.fills(field))
                    .map(|node| Found::new(at.with(node)))
                    .collect(),
            };
            ends.retain(|found| kinds.is_empty() || kinds.contains(&found.at.node.kind_id()));
            let followed = learn_each(partial, at, ends);
            match to {
                Some(name) => partials
                    .extend(bounded(followed.filter_map(|(partial, end)| partial.bind(name, end)))),
                None => partials.extend(followed.map(|(partial, ..)| partial).next()),
            }
        }
        Condition::Ptx(of, pattern) => {
            partials.extend(ptx_matches(program, partial.capture(of)?, pattern, &partial)?)
        }
    }
    Some(())
}

/// A named group that begins with an operand reference captures that operand's expression.
fn ptx_matches<'a>(
    program: &Program<'a>,
    at: At<'a>,
    pattern: &Regexes,
    partial: &Match<'a>,
) -> Option<Vec<Match<'a>>> {
    let (asm, regex) = (program.asm(at.node)?, partial.regex(pattern)?);
    let match_statement = |index: usize, statement: &Statement| {
        let groups = regex.captures(statement.text.as_bytes())?;
        let mut next = partial.clone();
        let opcode = statement.text.split(' ').next()?;
        next.measures.push(("opcode", opcode.into()));
        next.point_at(&asm, index, &format!("`{opcode}`"));
        for name in regex.capture_names().flatten() {
            let Some(group) = groups.name(name) else { continue };
            let reference = statement.text.get(group.range())?.strip_prefix('%')?;
            let number: usize = reference.split(':').next()?.parse().ok()?;
            let operand = asm.operands.get(number)?.field("value")?;
            next = next.bind(format!("@{name}"), at.with(operand))?;
        }
        Some(next)
    };
    let mut matches = Vec::new();
    for (index, statement) in asm.statements.iter().enumerate() {
        if partial.ptx_statement.is_none_or(|matched| matched == index)
            && regex.is_match(statement.text.as_bytes())
            && let Some(next) = match_statement(index, statement)
        {
            matches.push(next);
        }
    }
    Some(matches)
}
