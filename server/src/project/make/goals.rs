//! Follows each goal to the recipes that run nvcc.

use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::GOALS;
use super::call::Call;
use super::expand::Scope;
use super::functions::stem;
use super::links::Links;
use super::makefile::{Makefile, Rule};
use super::patterns::{Applied, Patterns};
use crate::project::budget::{Budget, MAX_DEPTH};
use crate::project::command::{Invocation, commands, invocation, is_nvcc};
use crate::project::partial::{self, OPAQUE, UNSET};
use crate::project::{Build, Compilation, paths};
use crate::text::{Quoting, Span, pattern, relative_path};

/// Returns the build, and each goal that runs the makefile again with the call that it makes.
pub fn build(makefile: &Makefile) -> (Build, Vec<(String, Call)>) {
    let mut walk = Walk::new(makefile);
    let named = makefile
        .rules
        .iter()
        .flat_map(|rule| &rule.targets)
        .filter(|target| !target.contains('%') && !target.starts_with('.'));
    let chosen = Scope::new(makefile).variable(".DEFAULT_GOAL");
    let named = named.map(String::as_str);
    let default = partial::known(chosen.trim()).or(named.clone().next());
    let goals: Vec<&str> = match makefile.call.goals.as_deref() {
        Some([]) => default.into_iter().collect(),
        Some(goals) => goals.iter().map(String::as_str).collect(),
        None => {
            let owners: FxHashSet<&str> = makefile
                .specifics
                .iter()
                .flat_map(|specific| &specific.targets)
                .map(String::as_str)
                .collect();
            let with_variables = named.clone().filter(|goal| owners.contains(goal));
            default.into_iter().chain(with_variables).chain(named).collect()
        }
    };
    for goal in goals {
        let is_asked = makefile.call.goals.is_some() || Some(goal) == default;
        walk.condition = (!is_asked).then(|| goal.to_owned());
        walk.start(goal);
    }
    // Where the list of objects is computed, a pattern rule still says how its sources would be
    // built.
    if walk.has_met_hole || (walk.found.is_empty() && makefile.call.goals.is_none()) {
        walk.condition = Some("%".into());
        walk.try_patterns();
    }
    let links = walk.links.finish();
    let build = Build { compilations: walk.found, problems: makefile.problems.clone(), links };
    (makefile.budget.checked(build, makefile.file), walk.reruns)
}

struct Walk<'a> {
    makefile: &'a Makefile<'a>,
    explicit: FxHashMap<&'a str, Vec<&'a Rule>>,
    patterns: Patterns<'a>,
    search_folders: Vec<String>,
    /// The answers of `located`, which may try hundreds of folders for a name.
    locations: RefCell<FxHashMap<String, Option<String>>>,
    goal: String,
    /// Set if plain `make` may not get here.
    condition: Option<String>,
    /// Each target with the indexes of its specific variables.
    visited: FxHashSet<(String, Vec<usize>)>,
    reached: FxHashSet<String>,
    has_met_hole: bool,
    found: Vec<Compilation>,
    /// The argument lists found so far for each source.
    arguments: FxHashMap<PathBuf, Vec<Arc<[String]>>>,
    reruns: Vec<(String, Call)>,
    links: Links,
}

impl<'a> Walk<'a> {
    fn new(makefile: &'a Makefile) -> Self {
        let mut explicit = FxHashMap::<_, Vec<_>>::default();
        for rule in &makefile.rules {
            for target in rule.targets.iter().filter(|target| !target.contains('%')) {
                explicit.entry(target.as_str()).or_default().push(rule);
            }
        }
        let listed = partial::assumed(&Scope::new(makefile).variable("VPATH")).replace(':', " ");
        let all =
            listed.split_whitespace().map(str::to_owned).chain(makefile.search_folders.clone());
        // A makefile often lists the same folders for each kind of file, and each is tried for every name.
        let mut seen = FxHashSet::default();
        let search_folders = all.filter(|folder| seen.insert(folder.clone())).collect();
        Self {
            makefile,
            explicit,
            patterns: Patterns::of(makefile),
            search_folders,
            locations: RefCell::default(),
            goal: String::new(),
            condition: None,
            visited: FxHashSet::default(),
            reached: FxHashSet::default(),
            has_met_hole: false,
            found: Vec::new(),
            arguments: FxHashMap::default(),
            reruns: Vec::new(),
            links: Links::default(),
        }
    }

    fn start(&mut self, goal: &str) {
        if !self.reached.contains(goal) {
            self.goal = goal.to_owned();
            self.visit(goal, &[], None, 0);
        }
    }

    fn try_patterns(&mut self) {
        for (target, rule) in self.patterns.own.clone() {
            let Some(pattern) = rule.prerequisites.first().filter(|first| paths::is_cuda(first))
            else {
                continue;
            };
            let wildcard = pattern.replace("/%", "/**/*").replace('%', "*");
            for within in [".".to_owned()].into_iter().chain(self.search_folders.clone()) {
                let folder = paths::join(self.makefile.folder, &within);
                for source in paths::glob(&folder, &wildcard, self.makefile.disk) {
                    if !self.arguments.contains_key(&source)
                        && let Some(stem) = stem(pattern, &relative_path(&source, &folder))
                    {
                        self.start(&target.replacen('%', stem, 1));
                    }
                }
            }
        }
    }

    /// A prerequisite as `$<` gives it.
    fn located(&self, name: &str) -> Option<String> {
        let mut candidates = [name.to_owned()]
            .into_iter()
            .chain(self.search_folders.iter().map(|folder| format!("{folder}/{name}")));
        let exists =
            |path: &String| self.makefile.disk.exists(&paths::join(self.makefile.folder, path));
        let mut locations = self.locations.borrow_mut();
        locations.entry(name.to_owned()).or_insert_with(|| candidates.find(exists)).clone()
    }

    /// `variant` is the outermost target on the way that has variables of its own.
    fn visit(&mut self, target: &str, inherited: &[usize], variant: Option<&str>, depth: usize) {
        let Makefile { specifics: all, budget, .. } = self.makefile;
        if depth > MAX_DEPTH || !budget.step(0) || !budget.spend(all.len() * Budget::WORD / 8) {
            return;
        }
        let is_own = |index: &usize| {
            all[*index].targets.iter().any(|pattern| stem(pattern, target).is_some())
                && !inherited.contains(index)
        };
        // The shorter its stem, the later a variable is set, so a target's own come after a pattern's.
        let shortest_stem = |index: &usize| {
            all[*index].targets.iter().filter_map(|it| stem(it, target)).map(str::len).min()
        };
        let mut own: Vec<usize> = (0..all.len()).filter(is_own).collect();
        own.sort_by_key(|index| std::cmp::Reverse(shortest_stem(index)));
        let mut specifics = [inherited, &own].concat();
        self.has_met_hole |= target.contains(OPAQUE);
        if !self.visited.insert((target.to_owned(), specifics.clone())) {
            return;
        }
        self.reached.insert(target.to_owned());
        let rules = self.explicit.get(target).cloned().unwrap_or_default();
        let own_rules = rules.iter().filter(|rule| !rule.recipe.is_empty()).map(|&rule| Applied {
            rule,
            stem: rule.stem.clone().unwrap_or_default(),
            prerequisites: rule.prerequisites.clone(),
        });
        let mut chosen: Vec<Applied> = own_rules.collect();
        if !rules.iter().any(|rule| rule.has_double_colon) {
            chosen.drain(..chosen.len().saturating_sub(1));
        }
        if chosen.is_empty() {
            let is_there =
                |name: &str| self.explicit.contains_key(name) || self.located(name).is_some();
            chosen.extend(self.patterns.choose(target, is_there));
        }
        let without_recipe = rules.iter().filter(|rule| rule.recipe.is_empty());
        let added: Vec<String> =
            without_recipe.flat_map(|rule| rule.prerequisites.clone()).collect();
        let mut prerequisites = Vec::new();
        for Applied { rule, stem, prerequisites: own } in chosen {
            let mut scope = self.scope_of(target, stem, &[&own[..], &added].concat(), variant);
            scope.specifics = specifics.iter().map(|&index| &all[index]).collect();
            for (line, at) in &rule.recipe {
                let line = scope.expand(line);
                self.run(&line, &environment(&mut scope), at, target, variant);
            }
            prerequisites.extend(own);
        }
        prerequisites.extend(added);
        specifics.retain(|&index| !all[index].is_private);
        let variant = variant
            .or((specifics.len() > inherited.len() && !target.contains('.')).then_some(target));
        for next in &prerequisites {
            self.visit(next, &specifics, variant, depth + 1);
        }
    }

    /// With make's automatic variables.
    fn scope_of(
        &self,
        target: &str,
        stem: String,
        prerequisites: &[String],
        variant: Option<&str>,
    ) -> Scope<'a> {
        let normal = prerequisites.iter().take_while(|prerequisite| *prerequisite != "|");
        let inputs: Vec<String> =
            normal.map(|name| self.located(name).unwrap_or(name.clone())).collect();
        let first = inputs.first().map_or("", String::as_str);
        let all = inputs.join(" ");
        let mut scope = Scope::new(self.makefile);
        for (name, value) in
            [("@", target), ("<", first), ("^", &all), ("+", &all), ("?", &all), ("*", &stem)]
        {
            let (parent, file) = value.rsplit_once('/').unwrap_or((".", value));
            let forms = [("D", parent), ("F", file), ("", value)];
            scope
                .locals
                .extend(forms.map(|(form, value)| (format!("{name}{form}"), value.to_owned())));
        }
        if !self.makefile.call.variables.iter().any(|(name, _)| name == GOALS) {
            scope.locals.push((GOALS.into(), variant.unwrap_or(&self.goal).to_owned()));
        }
        scope
    }

    /// Takes in one line of a recipe, expanded.
    fn run(
        &mut self,
        expanded: &str,
        environment: &[String],
        at: &Span,
        target: &str,
        variant: Option<&str>,
    ) {
        let Makefile { file, folder, disk, .. } = self.makefile;
        let lines = expanded
            .lines()
            .filter_map(|line| Quoting::Posix.split(&without_substitutions(line)).ok());
        let mut environment = environment.to_vec();
        for (command, within) in lines.flat_map(|words| commands(&words, folder)) {
            if command.first().is_some_and(|program| program == "export") {
                environment.extend_from_slice(&command[1..]);
                continue;
            }
            let call = Call::of_command(&command, folder, |path| disk.canonical(path) == file.path);
            if let Some(call) = call
                && within == *folder
            {
                self.reruns.push((variant.unwrap_or(&self.goal).to_owned(), call));
            } else if let Some(run) = invocation(&with_environment(&command, &environment), &within)
            {
                self.links.note_nvcc(&command, &run, paths::join(folder, target), *disk);
                self.add(run, at, target, variant);
            } else {
                self.links.note_other(&command, &within, paths::join(folder, target));
            }
        }
    }

    fn add(&mut self, run: Invocation, at: &Span, target: &str, variant: Option<&str>) {
        let open = self.makefile.lacks_include.then(|| OPAQUE.to_owned());
        let arguments: Arc<[String]> = run.arguments.into_iter().chain(open).collect();
        for name in &run.sources {
            let Some(source) = paths::existing(&run.folder, name, self.makefile.disk) else {
                continue;
            };
            let doubt = partial::condition_of(name).or(partial::condition_of(target));
            let earlier = self.arguments.entry(source.clone()).or_default();
            if earlier.contains(&arguments) {
                continue;
            }
            self.found.push(Compilation {
                host: None,
                source,
                configuration: variant
                    .or((!earlier.is_empty()).then_some(&self.goal))
                    .map(str::to_owned),
                arguments: Arc::clone(&arguments),
                folder: run.folder.clone(),
                compiler: run.compiler.clone(),
                release: None,
                origin: at.clone(),
                product: Some(target.to_owned()),
                conditions: self.condition.iter().cloned().chain(doubt).collect(),
            });
            earlier.push(Arc::clone(&arguments));
        }
    }
}

/// The variables that nvcc reads, as `NAME=VALUE`, if the makefile exports them.
fn environment(scope: &mut Scope) -> Vec<String> {
    let makefile = scope.makefile;
    let mut settings = Vec::new();
    for name in ["NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"] {
        let is_exported = makefile.exported.iter().any(|it| it == name || it.is_empty())
            || scope.specifics.iter().any(|specific| specific.name == name && specific.is_exported);
        let value = scope.variable(name).replace(UNSET, "");
        // One that came from the environment goes back there. deice adds its own copy to any command.
        match makefile.disk.environment(name) {
            Some(inherited) => {
                let added = value.strip_prefix(&inherited).unwrap_or(OPAQUE);
                settings.push(format!("{name}={added}"));
            }
            None if is_exported => settings.push(format!("{name}={value}")),
            None => {}
        }
    }
    // An `$(eval)` in a recipe is not followed, and may have set any flag.
    if !scope.evaluated.is_empty() {
        settings.push(format!("NVCC_PREPEND_FLAGS={OPAQUE}"));
    }
    settings
}

fn with_environment(command: &[String], environment: &[String]) -> Vec<String> {
    let runs_nvcc = !environment.is_empty() && command.iter().any(|word| is_nvcc(word));
    [if runs_nvcc { environment } else { &[] }, command].concat()
}

/// A recipe's line without make's prefixes, and with holes for what the shell would fill in.
fn without_substitutions(line: &str) -> String {
    let line = line.trim_start_matches(['@', '-', '+', ' ', '\t']);
    if line.contains(['`', '$']) {
        pattern!(r"`[^`]*`|\$\([^)]*\)|\$\{[^}]*\}|\$[A-Za-z_]+")
            .replace_all(line, OPAQUE)
            .into_owned()
    } else {
        line.to_owned()
    }
}
