//! Reads a makefile's variables and rules, as make does before it builds anything.

use std::cell::RefCell;
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::call::{Call, Setting};
use super::expand::{Merger, Origin, Piece, Scope, Variable};
use super::lines::{
    self, Line, assignment, find_outside, first_word, is_conditional, split_modifiers,
    without_comment,
};
use super::patterns::{BUILT_IN_VARIABLES, built_in_rules};
use crate::project::budget::Budget;
use crate::project::store::Store;
use crate::project::{Disk, partial, paths, problem};
use crate::syntax::Gap;
use crate::text::{Source, Span, relative_path, with_slashes};

const MAX_STEPS: usize = 2_000_000;

pub struct Rule {
    pub targets: Vec<String>,
    pub prerequisites: Vec<String>,
    /// What `%` stood for, in a static pattern rule.
    pub stem: Option<String>,
    pub recipe: Vec<(String, Span)>,
    /// Each `::` rule of a target runs its own recipe.
    pub has_double_colon: bool,
}

/// A variable for some targets and their prerequisites.
pub struct Specific {
    pub targets: Vec<String>,
    pub name: String,
    pub appends: bool,
    /// A private variable does not reach the prerequisites.
    pub is_private: bool,
    pub is_exported: bool,
    pub value: Piece,
}

pub struct Makefile<'a> {
    pub file: &'a Arc<Source>,
    pub folder: &'a Path,
    pub call: Call,
    pub disk: &'a dyn Disk,
    pub variables: Store<Variable>,
    pub rules: Vec<Rule>,
    pub built_in_rules: Vec<Rule>,
    pub specifics: Vec<Specific>,
    pub search_folders: Vec<String>,
    /// Variable settings that look as if they choose a debug build, such as `DEBUG=1`.
    pub switches: Vec<Setting>,
    /// A file that was not read, such as a missing include, may set anything.
    pub lacks_include: bool,
    /// The variables that recipes get in their environment. An empty name stands for all.
    pub exported: Vec<String>,
    pub problems: Vec<Gap>,
    pub budget: Budget,
    /// By the address of their arms.
    pub mergers: RefCell<FxHashMap<usize, Merger>>,
    /// The rules that a recipe line would belong to.
    open_rules: Range<usize>,
    pub depth: usize,
    pub doubtful_depth: usize,
}

/// Lines, and the place to report for each.
pub struct Text<'a> {
    pub lines: Vec<Line>,
    place: &'a dyn Fn(usize) -> Span,
}

impl<'a> Makefile<'a> {
    pub fn read(file: &'a Arc<Source>, folder: &'a Path, call: Call, disk: &'a dyn Disk) -> Self {
        let mut makefile = Self {
            file,
            folder,
            disk,
            variables: initial_variables(folder, &call, disk),
            call,
            rules: Vec::new(),
            built_in_rules: built_in_rules(file),
            specifics: Vec::new(),
            search_folders: Vec::new(),
            switches: Vec::new(),
            lacks_include: may_inherit(folder, disk),
            exported: Vec::new(),
            problems: Vec::new(),
            budget: Budget::of_steps(MAX_STEPS),
            mergers: RefCell::default(),
            open_rules: 0..0,
            depth: 0,
            doubtful_depth: 0,
        };
        makefile.include(file);
        makefile
    }

    fn include(&mut self, file: &Arc<Source>) {
        self.assign(
            "MAKEFILE_LIST",
            "+=",
            &relative_path(&file.path, self.folder).replace('$', "$$"),
            false,
        );
        self.evaluate(&file.text, &|at| Span::new(file, at..at));
    }

    fn evaluate(&mut self, text: &str, place: &dyn Fn(usize) -> Span) {
        if !self.budget.spend(text.len() * 8) {
            return;
        }
        match lines::parse(text) {
            Ok(lines) => self.run(0..lines.len(), &Text { lines, place }),
            Err((at, why)) => {
                self.problems.push(problem(place(at), why));
                self.lacks_include = true;
            }
        }
    }

    pub fn run(&mut self, Range { start: mut at, end }: Range<usize>, text: &Text) {
        self.depth += 1;
        while at < end && self.budget.step(self.depth) {
            self.line(at, text);
            while text.lines[at].next_part > 0 {
                at = text.lines[at].next_part;
            }
            at += 1;
        }
        self.depth -= 1;
    }

    /// Also does what `$(eval)` asks for.
    fn expand(&mut self, text: &str, at: &Span) -> String {
        let mut scope = Scope::new(self);
        let expanded = scope.expand(text);
        let evaluated = scope.evaluated;
        for text in &evaluated {
            self.evaluate(text, &|_| at.clone());
        }
        expanded
    }

    fn words(&mut self, text: &str, at: &Span) -> Vec<String> {
        let word = |word: &str| partial::assumed(word).trim_start_matches("./").to_owned();
        self.expand(text, at).split_whitespace().map(word).filter(|word| !word.is_empty()).collect()
    }

    fn line(&mut self, index: usize, text: &Text) {
        let line = &text.lines[index];
        let at = (text.place)(text.lines[index].start);
        if let Some(command) = line.text.strip_prefix('\t')
            && !self.open_rules.is_empty()
            && line.next_part == 0
        {
            return self.add_to_recipe(command, &at);
        }
        let content = without_comment(&line.text);
        let (modifiers, content) = split_modifiers(&content);
        if modifiers.exports || content.starts_with(".EXPORT_ALL_VARIABLES") {
            let names = assignment(content).map_or(content, |(name, ..)| name);
            let names = if modifiers.exports { names.trim() } else { "" };
            self.exported.extend(names.split(' ').map(str::to_owned));
        }
        match first_word(content) {
            _ if content.trim().is_empty() => {}
            ("unexport", names) => {
                self.exported.retain(|it| !names.split(' ').any(|name| name == it))
            }
            (word, _) if is_conditional(word) => self.conditional(content, index, text),
            ("define", header) => {
                let body = text
                    .lines
                    .get(index + 1..line.next_part)
                    .unwrap_or_default()
                    .iter()
                    .map(|line| line.text.as_str());
                let (name, operator) = first_word(header);
                let operator = if operator.is_empty() { "=" } else { operator.trim() };
                self.assign(
                    name,
                    operator,
                    &body.collect::<Vec<_>>().join("\n"),
                    modifiers.overrides,
                );
            }
            (word @ ("include" | "-include" | "sinclude"), names)
                if !names.starts_with(['=', ':']) =>
            {
                for name in self.words(names, &at) {
                    self.include_named(&name, word == "include");
                }
            }
            ("vpath", rest) => {
                let folders = self.words(&first_word(rest).1.replace(':', " "), &at);
                self.search_folders.extend(folders);
            }
            _ => self.statement(content, modifiers.overrides, &at),
        }
    }

    fn include_named(&mut self, name: &str, is_required: bool) {
        // Dependency files hold no flags, and there can be thousands.
        if name.ends_with(".d") || name.ends_with(".dep") {
            return;
        }
        let paths = if name.contains(['*', '?', '[']) {
            paths::glob(self.folder, name, self.disk)
        } else {
            vec![paths::join(self.folder, name)]
        };
        for path in paths {
            match self.disk.read(&path) {
                Ok(Some(file)) => self.include(&file),
                _ => self.lacks_include |= is_required || partial::has_holes(name),
            }
        }
    }

    fn add_to_recipe(&mut self, command: &str, at: &Span) {
        if self.budget.spend(self.open_rules.len() * (command.len() + 4 * Budget::WORD)) {
            for rule in &mut self.rules[self.open_rules.clone()] {
                rule.recipe.push((command.to_owned(), at.clone()));
            }
        }
    }

    fn statement(&mut self, content: &str, overrides: bool, at: &Span) {
        self.open_rules = 0..0;
        if let Some((name, operator, value)) = assignment(content) {
            let name = self.expand(name, at);
            // `$(eval)` takes effect even where its result is only assigned.
            if operator.starts_with(':') && (value.contains("eval ") || value.contains("call ")) {
                let value = self.expand(value, at).replace('$', "$$");
                return self.assign(name.trim(), operator, &value, overrides);
            }
            return self.assign(name.trim(), operator, value, overrides);
        }
        let Some(colon) = find_outside(content, &[':']) else {
            // The line may still have an effect, through `$(eval)`.
            self.expand(content, at);
            return;
        };
        let targets = self.words(&content[..colon], at);
        let rest = content[colon..].trim_start_matches(':');
        let (rest_of_rule, command) =
            rest.split_at(find_outside(rest, &[';']).unwrap_or(rest.len()));
        let (modifiers, definition) = split_modifiers(rest);
        if let Some((name, operator, value)) = assignment(definition)
            && !name.contains(';')
        {
            let text = if operator.starts_with(':') {
                self.expand(value, at).replace('$', "$$")
            } else {
                value.to_owned()
            };
            let certain = Piece::Text(text.into());
            let value = if self.doubtful_depth > 0 {
                Piece::Either(Rc::new([vec![certain], Vec::new()]))
            } else {
                certain
            };
            let is_ignored = self.variables.get(name).is_some_and(|global| {
                operator == "?="
                    || (global.origin == Some(Origin::CommandLine) && !modifiers.overrides)
            });
            if !is_ignored {
                let name = name.to_owned();
                let appends = operator == "+=";
                let is_private = modifiers.is_private;
                self.specifics.push(Specific {
                    targets,
                    name,
                    appends,
                    is_private,
                    is_exported: modifiers.exports,
                    value,
                });
            }
            return;
        }
        let first = self.rules.len();
        self.add_rules(targets, rest_of_rule, at);
        self.open_rules = first..self.rules.len();
        for rule in &mut self.rules[first..] {
            rule.has_double_colon = content[colon..].starts_with("::");
        }
        if let Some(command) = command.strip_prefix(';') {
            self.add_to_recipe(command, at);
        }
    }

    fn add_rules(&mut self, targets: Vec<String>, rest: &str, at: &Span) {
        let colon = find_outside(rest, &[':']);
        let prerequisites = self.words(&rest[colon.map_or(0, |at| at + 1)..], at);
        let suffix = targets.first().and_then(|target| target.strip_prefix(".cu."));
        let rule = |targets, prerequisites, stem| Rule {
            targets,
            prerequisites,
            stem,
            recipe: Vec::new(),
            has_double_colon: false,
        };
        if let Some(suffix) = suffix
            && prerequisites.is_empty()
        {
            self.rules.push(rule(vec![format!("%.{suffix}")], vec!["%.cu".into()], None));
        } else if let Some(colon) = colon {
            let pattern = self.words(&rest[..colon], at).concat();
            for target in &targets {
                if !self.budget.spend(prerequisites.len() * 2 * Budget::WORD) {
                    break;
                }
                let Some(stem) = super::functions::stem(&pattern, target) else { continue };
                let filled = prerequisites
                    .iter()
                    .map(|prerequisite| prerequisite.replacen('%', stem, 1))
                    .collect();
                self.rules.push(rule(vec![target.clone()], filled, Some(stem.to_owned())));
            }
        } else {
            self.rules.push(rule(targets, prerequisites, None));
        }
    }

    fn assign(&mut self, name: &str, operator: &str, value: &str, overrides: bool) {
        let old = self.variables.get(name);
        let origin = if overrides { Origin::Override } else { Origin::File };
        if old.is_some_and(|old| operator == "?=" || old.origin > Some(origin)) {
            return;
        }
        let now = || Variable::simple(&Scope::new(self).expand(value));
        let mut new = match (operator, old) {
            ("!=", _) => Variable::simple(partial::OPAQUE),
            ("+=", Some(old)) => {
                self.budget.spend(old.pieces.len() * 4);
                let added = if old.is_simple { now() } else { Variable::recursive(value) };
                Variable { pieces: [&old.pieces[..], &added.pieces].concat(), ..added }
            }
            _ if operator.starts_with(':') => now(),
            _ => Variable::recursive(value),
        };
        new.origin = Some(origin);
        if old.is_some_and(|old| old.origin.is_none()) && !overrides {
            new = Variable::either(old, Some(&new));
        }
        self.variables.set(name, new);
    }
}

fn initial_variables(folder: &Path, call: &Call, disk: &dyn Disk) -> Store<Variable> {
    let mut variables = Store::default();
    for (name, value) in BUILT_IN_VARIABLES {
        variables.set(name, Variable::recursive(value));
    }
    let toolkit = ["CUDA_HOME", "CUDA_PATH", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"]
        .into_iter()
        .filter_map(|name| Some((name, disk.environment(name)?)));
    let fixed =
        [("CURDIR", with_slashes(folder)), ("PWD", with_slashes(folder)), ("MAKE", "make".into())];
    for (name, value) in toolkit.chain(fixed) {
        variables.set(name, Variable::simple(&value));
    }
    for (settings, origin) in
        [(&call.environment, Origin::File), (&call.variables, Origin::CommandLine)]
    {
        for (name, value) in settings {
            variables.set(name, Variable { origin: Some(origin), ..Variable::recursive(value) });
        }
    }
    variables
}

/// Whether the makefile of the folder above exports variables to those that it runs.
fn may_inherit(folder: &Path, disk: &dyn Disk) -> bool {
    let parent = folder.parent().and_then(|path| disk.read(&path.join("Makefile")).ok()?);
    let exports = |line: &str| {
        line.starts_with("export") && (line.contains("FLAGS") || line.trim_end() == "export")
    };
    parent.is_some_and(|source| source.text.contains("$(MAKE)") && source.text.lines().any(exports))
}
