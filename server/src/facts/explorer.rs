//! Follows calls from the roots, but only through code that may lead to a goal.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Graph, LooseEnd, Visit};
use super::leads::Lead;
use super::usage::UsedItems;
use super::{Arg, Edge, Effort, Entity, Env, Instance, Program, Pruning, Reach, Type, functions};
use crate::syntax::{Item, Node, Qualifier, Slice, Word, budget};
use crate::text::pattern;

/// Past this many variants of an instance, the values of its constant arguments are no longer told
/// apart.
const MAX_INLINED_VARIANTS: usize = 8;
/// An instance that may not even exist is worth less work.
const MAX_UNCERTAIN_INSTANCES: usize = 4;
/// With more classes than this on the way, their unnamed calls are not followed one by one.
const MAX_CLASSES: usize = 600;

/// Uncertain ways give no more than an info, and so does giving up.
const MAX_UNCERTAIN_WORK: usize = 150_000;

const UNKNOWN_CALL: &str = "this was not followed, and may lead there";
pub(super) const UNKNOWN_CONDITION: &str = "the value of this condition is not known";
const LEFT_BY_DEBUG: &str = "this call is never made, but `-G` may keep its function";
const TOO_MANY: &str = "this has more instances than are followed";
const BY_BASE: &str = "a library's base class may call this";
const WRAPPED: &str = "a `std::function` or a thread may call this";
const IMPLICIT: &str = "the compiler may call this with no call written";

pub(super) struct Explorer<'p, 'a> {
    program: &'p Program<'a>,
    /// `None` when all code is followed.
    slice: Option<&'p Slice<'a>>,
    reach: Reach,
    effort: Effort,
    /// For device code: the host code that leads to it.
    host: Option<&'p Graph<'a>>,
    /// Finding them takes the type of nearly every expression.
    follows_conversions: bool,
    graph: Graph<'a>,
    certain: VecDeque<Visit<'a>>,
    uncertain: VecDeque<Visit<'a>>,
    variants: FxHashMap<Instance<'a>, Vec<Env<'a>>>,
    carrying: FxHashMap<Env<'a>, bool>,
    /// See `Program::sites_towards`.
    sites: FxHashMap<(Node<'a>, bool), &'a [Node<'a>]>,
    tried_names: FxHashSet<Word>,
    tried_unnamed: FxHashSet<Node<'a>>,
}

impl<'p, 'a> Explorer<'p, 'a> {
    pub fn new(
        program: &'p Program<'a>,
        slice: Option<&'p Slice<'a>>,
        reach: Reach,
        effort: Effort,
        host: Option<&'p Graph<'a>>,
    ) -> Self {
        let has_conversion = |item: &Item| item.heads.iter().any(|head| head.is_conversion);
        let follows_conversions = effort == Effort::Thorough
            && match slice {
                Some(slice) => slice.items.iter().copied().any(has_conversion),
                None => program.unit_by_names().items().any(has_conversion),
            };
        let mut graph = Graph::default();
        if let Some(host) = host {
            (graph.stopped_at, graph.blind_call) = (host.stopped_at, host.blind_call);
            let held = host.held.iter().filter(|visit| {
                visit.instance.function.is("lambda_expression")
                    || program.may_run_on_device(visit.instance.function)
            });
            graph.held = held.map(|visit| Visit { from: None, ..*visit }).collect();
        }
        Self {
            program,
            slice,
            reach,
            host,
            effort,
            follows_conversions,
            graph,
            certain: VecDeque::new(),
            uncertain: VecDeque::new(),
            variants: FxHashMap::default(),
            carrying: FxHashMap::default(),
            sites: FxHashMap::default(),
            tried_names: FxHashSet::default(),
            tried_unnamed: FxHashSet::default(),
        }
    }

    /// Breadth first, so that chains are short; certain ways first, so that an uncertain one never
    /// hides them.
    pub fn explore(mut self, roots: Vec<Visit<'a>>) -> Graph<'a> {
        let unit = self.program.unit_by_names();
        // A library's unused functions wait, or their thousands of calls would use up the work.
        let (mut unused, roots): (Vec<Visit>, Vec<Visit>) = roots.into_iter().partition(|root| {
            let item = root.instance.function.item;
            root.from.is_none() && !unit.is_in_main_file(item) && item.matters_only_if_used()
        });
        for root in roots {
            self.push(root);
        }
        let steps = &self.program.evaluation.total_steps;
        let mut limit = steps.get() + self.effort.steps();
        loop {
            while let Some(visit) = self.next_visit(&mut unused) {
                budget::stop_if_cancelled();
                if visit.loose_end.is_some() {
                    limit = limit.min(steps.get() + self.graph.visits.len() + MAX_UNCERTAIN_WORK);
                }
                if steps.get() + self.graph.visits.len() < limit {
                    self.visit(visit);
                } else if !self.graph.has(visit.instance) {
                    self.graph.stopped_at.get_or_insert(
                        visit.from.map_or(visit.instance.function, |(site, _)| site),
                    );
                    // It is reached, even if its own calls are not followed.
                    if visit.loose_end.is_none() {
                        self.graph.add(visit);
                    }
                }
            }
            if self.graph.stopped_at.is_none() {
                self.push_unnamed();
            }
            if self.uncertain.is_empty() {
                return self.graph;
            }
        }
    }

    fn next_visit(&mut self, waiting: &mut Vec<Visit<'a>>) -> Option<Visit<'a>> {
        if self.certain.is_empty() {
            for root in waiting.drain(..) {
                self.push(root);
            }
        }
        self.certain.pop_front().or_else(|| self.uncertain.pop_front())
    }

    fn push(&mut self, visit: Visit<'a>) {
        let is_certain = visit.loose_end.is_none() && !visit.is_conditional;
        if is_certain { &mut self.certain } else { &mut self.uncertain }.push_back(visit);
    }

    fn visit(&mut self, mut visit: Visit<'a>) {
        if self.graph.has(visit.instance) {
            return;
        }
        let function = visit.instance.function;
        let known = self.graph.indices_of(function);
        let uncertain =
            || known.iter().filter(|&&index| self.graph.visits[index].loose_end.is_some()).count();
        let is_one_too_many = known.len() >= self.effort.instances(function.has(Qualifier::Global))
            || (visit.loose_end.is_some() && uncertain() >= MAX_UNCERTAIN_INSTANCES);
        if is_one_too_many && visit.instance.env != Env::EMPTY {
            visit.instance.env = Env::EMPTY;
            visit
                .loose_end
                .get_or_insert((functions::name(function).unwrap_or(function), TOO_MANY));
            return self.push(visit);
        }
        let index = self.graph.add(visit);
        let program = self.program;
        // Device code is followed later. A kernel that it launches is compiled even if that code is dead.
        if self.reach == Reach::Launched
            && (!function.item.has_launch() || !function.descendants().any(Node::is_launch))
            && program.is_device_code(function)
            && !program.is_qualified(function, Qualifier::Host)
        {
            return;
        }
        let pruning = program.pruning(self.reach);
        let sites = self.sites(visit.instance);
        for (site, next, is_live) in self.ways_on(index, sites) {
            for &lead in program.leads(visit.instance.at(site), pruning) {
                self.follow(lead, site, next, is_live);
            }
        }
        if visit.from.is_none()
            && self.host.is_none()
            && let Some(name) = functions::name(function)
        {
            let next = Visit { from: Some((name, Some(index))), ..visit };
            for lead in program.unwritten_leads(visit.instance) {
                self.follow(lead, name, next, true);
            }
        }
        if self.follows_conversions {
            for (site, next, is_live) in self.ways_on(index, program.conversion_sites(function)) {
                let operator = program.conversion_at(visit.instance.at(site), pruning);
                if let Some(operator) = operator.and_then(|callee| callee.instance()) {
                    self.follow(Lead::Calls(operator), site, next, is_live);
                }
            }
        }
    }

    /// The sites of a visit that are not dead, each with the way through it, and whether it is
    /// certainly alive.
    fn ways_on(&self, index: usize, sites: &'a [Node<'a>]) -> Vec<(Node<'a>, Visit<'a>, bool)> {
        if sites.is_empty() {
            return Vec::new();
        }
        let (visit, pruning) = (self.graph.visits[index], self.program.pruning(self.reach));
        let dead = self.program.dead_code_around(visit.instance, pruning, sites);
        // With `-G`, a function stays though its call goes, unless it is inlined.
        let may_leave_callee = |site| {
            pruning == Pruning::Debug
                && !self.program.dead_code(visit.instance, Pruning::FrontEnd).is_dead(site)
        };
        let way = |&site: &Node<'a>| {
            let condition = if dead.is_dead(site) {
                Some((site, LEFT_BY_DEBUG))
            } else {
                dead.deciding_condition(site).map(|condition| (condition, UNKNOWN_CONDITION))
            };
            let next = Visit {
                instance: visit.instance,
                from: Some((site, Some(index))),
                is_conditional: visit.is_conditional || site.is_doubtful(),
                loose_end: visit.loose_end.or(condition),
            };
            (site, next, condition.is_none())
        };
        sites
            .iter()
            .filter(|&&site| !dead.is_dead(site) || may_leave_callee(site))
            .map(way)
            .collect()
    }

    /// `next` still has the caller as its instance.
    fn follow(&mut self, lead: Lead<'a>, site: Node<'a>, next: Visit<'a>, is_live: bool) {
        let uncertain = Visit { loose_end: next.loose_end.or(Some((site, UNKNOWN_CALL))), ..next };
        // Working out the arguments is dear, and they matter only on the way to a goal.
        let lead = match lead {
            Lead::Inlines { callee, .. } if !self.leads_on(callee) => Lead::Calls(callee),
            _ => self.program.with_arguments_bound(lead),
        };
        match lead {
            Lead::Calls(callee) | Lead::MayCall(callee) if self.leads_on(callee) => {
                if self.program.is_instantiated_elsewhere(callee) {
                    return;
                }
                let is_certain = matches!(lead, Lead::Calls(_));
                let callee = self.with_few_variants(callee);
                let calls = self.graph.calls.entry(next.instance).or_default();
                calls.push((Edge { site, callee }, is_certain && is_live));
                self.push(Visit { instance: callee, ..if is_certain { next } else { uncertain } });
            }
            // An argument whose type we lost may be a functor.
            Lead::Calls(callee) | Lead::MayCall(callee) if has_lost_arguments(callee) => {
                self.note_blind(site)
            }
            Lead::Launches { functor, is_certain } if self.leads_on(functor) => {
                let visit =
                    Visit { instance: functor, ..if is_certain { next } else { uncertain } };
                self.graph.functors.push(visit);
                if self.reach == Reach::Instantiated {
                    self.push(visit);
                }
            }
            Lead::Holds(value) if self.leads_on(value) => {
                self.graph.held.push(Visit { instance: value, ..next })
            }
            Lead::Named(name) if self.tried_names.insert(name) => {
                for item in self.program.unit_by_names().items_defining(name) {
                    if self.slice.is_none_or(|slice| slice.contains(item)) {
                        for function in functions::defined_in(item) {
                            if functions::name(function)
                                .is_some_and(|own| Word::of(&own.base_name()) == name)
                            {
                                self.push_unknown(function, uncertain);
                            }
                        }
                    }
                }
            }
            Lead::Blind => self.note_blind(site),
            Lead::Gives(ty) if self.carries(Arg::Type(ty)) => self.note_blind(site),
            _ => {}
        }
    }

    fn note_blind(&mut self, site: Node<'a>) {
        self.graph.blind_call.get_or_insert(site);
    }

    fn push_unknown(&mut self, function: Node<'a>, visit: Visit<'a>) {
        if self.host.is_none() || self.program.may_run_on_device(function) {
            self.push(Visit { instance: Instance { function, env: Env::EMPTY }, ..visit });
        }
    }

    fn with_few_variants(&mut self, callee: Instance<'a>) -> Instance<'a> {
        let plain = Instance { env: self.program.without_inlined(callee.env), ..callee };
        if plain == callee {
            return callee;
        }
        let variants = self.variants.entry(plain).or_default();
        if variants.len() < MAX_INLINED_VARIANTS && !variants.contains(&callee.env) {
            variants.push(callee.env);
        }
        if variants.contains(&callee.env) {
            callee
        } else {
            Instance { env: self.program.with_inlined_unknown(callee.env), ..callee }
        }
    }

    /// Adds what may be called without its name being written: constructors, conversions and
    /// virtual functions always, and operators, lambdas and templates' uses of methods after a call that we could not tell.
    fn push_unnamed(&mut self) {
        let blind_call = self.graph.blind_call;
        for held in self.graph.held.clone() {
            let function = held.instance.function;
            // Host code has a generic lambda in order to call it, if only through a `std::function`.
            let is_wrapped = self.host.is_none()
                && function.is("lambda_expression")
                && !function.has(Qualifier::Device)
                && !self.program.is_device_code(function);
            let of_wrapper = || Some((function.field("captures")?, WRAPPED)).filter(|_| is_wrapped);
            let loose_end = blind_call.map(|site| (site, UNKNOWN_CALL)).or_else(of_wrapper);
            if loose_end.is_some()
                && self.graph.indices_of(function).is_empty()
                && self.tried_unnamed.insert(function)
            {
                self.push(Visit { loose_end: held.loose_end.or(loose_end), ..held });
            }
        }
        let has_unnamed =
            |item: &&Item| item.heads.iter().any(|head| head.is_member || head.is_operator());
        let mut classes: Vec<&Item> = match self.slice {
            Some(slice) => slice.items.iter().copied().filter(has_unnamed).collect(),
            None => self
                .program
                .unit_by_names()
                .items()
                .filter(has_unnamed)
                .take(MAX_CLASSES + 1)
                .collect(),
        };
        let has_too_many = classes.len() > MAX_CLASSES;
        let mut used =
            UsedItems::new(self.program, [&self.graph].into_iter().chain(self.host).collect());
        let members = self.members_with_calls(&mut used);
        classes.retain(|item| !has_too_many && used.may_use(item));
        for member in members {
            self.push_default_value(member);
        }
        if has_too_many {
            let first = self.graph.visits.first().map(|visit| visit.instance.function);
            self.graph.stopped_at = blind_call.or(first);
            return;
        }
        let mut named = UsedItems::by_name_alone(self.program);
        for function in classes.into_iter().flat_map(functions::defined_in) {
            let loose_end: LooseEnd = match (functions::name(function), blind_call) {
                (Some(name), _)
                    if functions::is_called_implicitly(function) || self.is_overrider(function) =>
                {
                    (name, IMPLICIT)
                }
                (Some(name), _) if self.program.may_be_called_by_base(function) => (name, BY_BASE),
                (Some(name), _) if self.may_be_wrapped(function, name) => (name, WRAPPED),
                (Some(name), Some(site)) if name.base_name().starts_with("operator") => {
                    (site, UNKNOWN_CALL)
                }
                (Some(name), Some(site)) if self.is_named_off_the_way(name, &mut named) => {
                    (site, UNKNOWN_CALL)
                }
                _ => continue,
            };
            // An instance that was only guessed at does not stand for the others.
            let mut visits =
                self.graph.indices_of(function).iter().map(|&it| self.graph.visits[it]);
            if visits.all(|it| it.loose_end.is_some()) && self.tried_unnamed.insert(function) {
                let instance = Instance { function, env: Env::EMPTY };
                let visit = Visit {
                    instance,
                    from: None,
                    is_conditional: function.is_doubtful(),
                    loose_end: Some(loose_end),
                };
                self.push_unknown(function, visit);
            }
        }
    }

    /// A library, or a `{}` whose class we lost, may run the default value of a member.
    fn members_with_calls(&self, used: &mut UsedItems<'_, 'a>) -> Vec<Node<'a>> {
        let is_class =
            |item: &Item| pattern!(r"(?-u:\b)(?:struct|class)\s[^;()]*\{").is_match(&item.text);
        let items = self.slice.into_iter().flat_map(|slice| &slice.items);
        let classes = items.filter(|item| is_class(item) && used.may_use(item));
        let nodes =
            classes.flat_map(|item| item.root().descendants_outside(functions::is_callable));
        let has_call = |&member: &Node<'a>| {
            member.is("field_declaration")
                && member.field("default_value").is_some()
                && !member.has_keyword("static")
                && self.graph.indices_of(member).is_empty()
                && !self.program.sites(member).is_empty()
                && self.program.may_keep_default(member)
        };
        nodes.filter(has_call).collect()
    }

    fn push_default_value(&mut self, member: Node<'a>) {
        if self.tried_unnamed.insert(member) {
            let instance = Instance { function: member, env: Env::EMPTY };
            let (is_conditional, loose_end) = (member.is_doubtful(), Some((member, IMPLICIT)));
            self.push(Visit { instance, from: None, is_conditional, loose_end });
        }
    }

    fn may_be_wrapped(&self, function: Node<'a>, name: Node<'a>) -> bool {
        let has_wrapper = |item: &Item| pattern!(r"function\s*<").is_match(&item.text);
        let unit = || self.program.unit();
        if name.base_name() != "operator()" {
            return false;
        }
        if self.program.is_device_code(function) {
            return self.program.ask_view(|view| view.unit.mentions("nvstd"));
        }
        self.reach == Reach::Launched
            && (unit().mentions("thread")
                || !unit()
                    .items_passing("<std::function>", Some("function"), has_wrapper)
                    .is_empty())
    }

    fn is_overrider(&self, function: Node<'a>) -> bool {
        functions::declaration(function)
            .is_some_and(|decl| self.program.is_virtual(Entity { decl, env: Env::EMPTY }))
    }

    /// Whether a template outside the slice has a method's name. It is followed only if it is
    /// known to be given the class.
    fn is_named_off_the_way(&self, method: Node<'a>, used: &mut UsedItems<'p, 'a>) -> bool {
        let Some(slice) = self.slice else { return false };
        let mut users = self.program.unit_by_names().items_mentioning(&method.base_name());
        users.any(|user| {
            !slice.contains(user) && user.text.contains("template") && used.may_use(user)
        })
    }

    fn leads_on(&mut self, instance: Instance<'a>) -> bool {
        self.slice.is_none_or(|slice| slice.contains(instance.function.item))
            || self.env_carries(instance.env)
    }

    /// Whether a template is given a class, a lambda or a function that may lead to a goal.
    fn env_carries(&mut self, env: Env<'a>) -> bool {
        if let Some(&known) = self.carrying.get(&env) {
            return known;
        }
        let answer = env.arguments().any(|argument| self.carries(argument));
        self.carrying.insert(env, answer);
        answer
    }

    fn carries(&mut self, argument: Arg<'a>) -> bool {
        let Some(slice) = self.slice else { return true };
        match argument {
            Arg::Pack(arguments) => arguments.iter().any(|&argument| self.carries(argument)),
            Arg::Function(function) => self.leads_on(function),
            Arg::Template(name) => {
                self.program.lookup(name).iter().any(|found| slice.contains(found.decl.node.item))
            }
            Arg::Type(ty) => match ty.core() {
                Type::Record(record, env) => slice.contains(record.item) || self.env_carries(env),
                Type::Lambda(function, env) => {
                    functions::is_own_instance(function)
                        && self.leads_on(Instance { function, env })
                }
                Type::Foreign(_, arguments) => self.carries(Arg::Pack(arguments)),
                _ => false,
            },
            _ => false,
        }
    }

    fn sites(&mut self, instance: Instance<'a>) -> &'a [Node<'a>] {
        let (program, Instance { function, env }) = (self.program, instance);
        let Some(slice) = self.slice else { return program.sites(function) };
        let may_be_given = has_lost_arguments(instance) || self.env_carries(env);
        let known = self.sites.entry((function, may_be_given));
        known.or_insert_with(|| program.sites_towards(slice, function, may_be_given))
    }
}

fn has_lost_arguments(Instance { function, env }: Instance) -> bool {
    !env.is_known() || (env == Env::EMPTY && functions::is_templated(function))
}
