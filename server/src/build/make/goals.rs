//! Follows each goal to the recipes that run nvcc.

use rustc_hash::{FxHashMap, FxHashSet};

use super::expand::Scope;
use super::functions::stem;
use super::makefile::{MAX_DEPTH, MAX_STEPS, Makefile, Rule};
use crate::build::command::{Quoting, invocations};
use crate::build::partial::{self, OPAQUE};
use crate::build::{Build, Compilation, paths, start_of};

pub fn build(makefile: &Makefile) -> Build {
    let mut walk = Walk::new(makefile);
    let named =
        makefile.rules.iter().flat_map(|rule| &rule.targets).filter(|it| !it.contains('%') && !it.starts_with('.'));
    let (chosen, named) = (Scope::new(makefile).variable(".DEFAULT_GOAL"), named.map(String::as_str));
    let default = partial::known(chosen.trim()).or(named.clone().next());
    let with_variables =
        named.clone().filter(|goal| makefile.specifics.iter().any(|it| it.targets.iter().any(|it| it == goal)));
    default.into_iter().chain(with_variables).chain(named).for_each(|goal| walk.start(goal));
    // Where the list of objects is computed, a pattern rule still says how its sources would be built.
    if walk.found.is_empty() || walk.has_met_hole {
        walk.try_patterns();
    }
    if makefile.steps.get() > MAX_STEPS {
        let why = format!("a variable or an include refers to itself, or is over the limit of {MAX_STEPS} steps");
        return Build::broken(start_of(makefile.file), why);
    }
    Build { compilations: walk.found, problems: makefile.problems.clone() }
}

struct Walk<'a> {
    makefile: &'a Makefile<'a>,
    explicit: FxHashMap<&'a str, Vec<&'a Rule>>,
    patterns: Vec<(&'a str, &'a Rule)>,
    search_folders: Vec<String>,
    goal: String,
    /// Each target with the indexes of its specific variables.
    visited: FxHashSet<(String, Vec<usize>)>,
    reached: FxHashSet<String>,
    has_met_hole: bool,
    found: Vec<Compilation>,
}

impl<'a> Walk<'a> {
    fn new(makefile: &'a Makefile) -> Self {
        let (mut explicit, mut patterns) = (FxHashMap::<_, Vec<_>>::default(), Vec::new());
        for (target, rule) in
            makefile.rules.iter().flat_map(|rule| rule.targets.iter().map(move |it| (it.as_str(), rule)))
        {
            match target.contains('%') {
                true => patterns.extend((!rule.recipe.is_empty()).then_some((target, rule))),
                false => explicit.entry(target).or_default().push(rule),
            }
        }
        let listed = partial::assumed(&Scope::new(makefile).variable("VPATH")).replace(':', " ");
        let search_folders =
            listed.split_whitespace().map(str::to_owned).chain(makefile.search_folders.clone()).collect();
        let (goal, visited, reached, has_met_hole, found) = Default::default();
        Self { makefile, explicit, patterns, search_folders, goal, visited, reached, has_met_hole, found }
    }

    fn start(&mut self, goal: &str) {
        if !self.reached.contains(goal) {
            self.goal = goal.to_owned();
            self.visit(goal, &[], None, 0);
        }
    }

    fn try_patterns(&mut self) {
        for (target, rule) in self.patterns.clone() {
            let Some(pattern) = rule.prerequisites.first().filter(|it| paths::is_cuda(it)) else { continue };
            let wildcard = pattern.replace("/%", "/**/*").replace('%', "*");
            for within in [".".to_owned()].into_iter().chain(self.search_folders.clone()) {
                let folder = paths::join(self.makefile.folder(), &within);
                for source in paths::glob(&folder, &wildcard, self.makefile.disk) {
                    if !self.found.iter().any(|it| it.source == source) {
                        stem(pattern, &paths::relative(&source, &folder))
                            .inspect(|it| self.start(&target.replacen('%', it, 1)));
                    }
                }
            }
        }
    }

    /// A prerequisite as `$<` gives it.
    fn located(&self, name: &str) -> Option<String> {
        let mut candidates =
            [name.to_owned()].into_iter().chain(self.search_folders.iter().map(|it| format!("{it}/{name}")));
        candidates.find(|it| self.makefile.disk.exists(&paths::join(self.makefile.folder(), it)))
    }

    /// The pattern rule with the shortest stem whose prerequisites can be had.
    fn implicit_rule(&self, target: &str) -> Option<(&'a Rule, String, Vec<String>)> {
        let fitting = self.patterns.iter().filter_map(|&(pattern, rule)| {
            // A pattern with no folder fits a file's name in any folder.
            let (folder, name) =
                target.split_at(target.rfind('/').filter(|_| !pattern.contains('/')).map_or(0, |at| at + 1));
            let stem = stem(pattern, name).filter(|it| !it.is_empty())?;
            let fill = |it: &String| {
                if it.contains('%') { format!("{folder}{}", it.replacen('%', stem, 1)) } else { it.clone() }
            };
            let prerequisites: Vec<String> = rule.prerequisites.iter().map(fill).collect();
            let can_be_had = |it: &String| self.explicit.contains_key(it.as_str()) || self.located(it).is_some();
            prerequisites.first().is_none_or(can_be_had).then(|| (rule, format!("{folder}{stem}"), prerequisites))
        });
        fitting.min_by_key(|(_, stem, _)| stem.len())
    }

    /// `variant` is the outermost target on the way that has variables of its own.
    fn visit(&mut self, target: &str, inherited: &[usize], variant: Option<&str>, depth: usize) {
        let own = self.makefile.specifics.iter().enumerate().filter(|(index, specific)| {
            !inherited.contains(index) && specific.targets.iter().any(|pattern| stem(pattern, target).is_some())
        });
        let specifics: Vec<usize> = inherited.iter().copied().chain(own.map(|(index, _)| index)).collect();
        self.has_met_hole |= target.contains(OPAQUE);
        if depth > MAX_DEPTH || !self.makefile.step(0) || !self.visited.insert((target.to_owned(), specifics.clone())) {
            return;
        }
        self.reached.insert(target.to_owned());
        let rules = self.explicit.get(target).cloned().unwrap_or_default();
        let own_rule = rules.iter().rfind(|rule| !rule.recipe.is_empty());
        let own_rule = own_rule.map(|&rule| (rule, rule.stem.clone().unwrap_or_default(), rule.prerequisites.clone()));
        let chosen = own_rule.or_else(|| self.implicit_rule(target));
        let mut prerequisites = chosen.as_ref().map(|it| it.2.clone()).unwrap_or_default();
        prerequisites
            .extend(rules.iter().filter(|rule| rule.recipe.is_empty()).flat_map(|rule| rule.prerequisites.clone()));
        if let Some((rule, stem, _)) = chosen {
            self.run(rule, target, stem, &prerequisites, &specifics, variant);
        }
        let variant = variant.or((specifics.len() > inherited.len() && !target.contains('.')).then_some(target));
        prerequisites.iter().for_each(|next| self.visit(next, &specifics, variant, depth + 1));
    }

    fn run(
        &mut self,
        rule: &Rule,
        target: &str,
        stem: String,
        prerequisites: &[String],
        specifics: &[usize],
        variant: Option<&str>,
    ) {
        let (folder, disk) = (self.makefile.folder(), self.makefile.disk);
        let normal = prerequisites.iter().take_while(|it| *it != "|");
        let inputs: Vec<String> = normal.map(|it| self.located(it).unwrap_or(it.clone())).collect();
        let mut scope = Scope::new(self.makefile);
        scope.specifics = specifics.iter().map(|&index| &self.makefile.specifics[index]).collect();
        let goal =
            self.makefile.switch.filter(|it| it.0 == "MAKECMDGOALS").map_or(variant.unwrap_or(&self.goal), |it| &it.1);
        let first = inputs.first().cloned().unwrap_or_default();
        for (name, value) in [
            ("@", target.into()),
            ("<", first),
            ("^", inputs.join(" ")),
            ("+", inputs.join(" ")),
            ("?", inputs.join(" ")),
            ("*", stem),
        ] {
            let (parent, file) = value.rsplit_once('/').unwrap_or((".", &value));
            scope.locals.extend([
                (format!("{name}D"), parent.into()),
                (format!("{name}F"), file.into()),
                (name.into(), value.clone()),
            ]);
        }
        scope.locals.push(("MAKECMDGOALS".into(), goal.to_owned()));
        for (written, at) in &rule.recipe {
            let expanded = scope.expand(written);
            let words = expanded.lines().filter_map(|line| Quoting::Posix.split(&without_substitutions(line)).ok());
            for run in words.flat_map(|words| invocations(&words, folder)) {
                let open = self.makefile.lacks_include.then(|| OPAQUE.to_owned());
                let arguments: std::sync::Arc<[String]> = run.arguments.into_iter().chain(open).collect();
                for source in run.sources.iter().filter_map(|name| paths::existing(&run.folder, name, disk)) {
                    let mut earlier = self.found.iter().filter(|it| it.source == source).peekable();
                    let is_first = earlier.peek().is_none();
                    if earlier.all(|it| it.arguments != arguments) {
                        self.found.push(Compilation {
                            source,
                            configuration: variant.or((!is_first).then_some(&self.goal)).map(str::to_owned),
                            arguments: arguments.clone(),
                            folder: run.folder.clone(),
                            compiler: run.compiler.clone(),
                            release: None,
                            origin: at.clone(),
                            product: Some(target.to_owned()),
                        });
                    }
                }
            }
        }
    }
}

/// A recipe's line without make's prefixes, and with holes for what the shell would fill in.
fn without_substitutions(line: &str) -> String {
    static SUBSTITUTION: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
        regex::Regex::new(r"`[^`]*`|\$\([^)]*\)|\$\{[^}]*\}|\$[A-Za-z_]+").expect("is valid")
    });
    let line = line.trim_start_matches(['@', '-', '+', ' ', '\t']);
    if line.contains(['`', '$']) { SUBSTITUTION.replace_all(line, OPAQUE).into_owned() } else { line.to_owned() }
}
