//! Follows a project's control flow. Where a condition is unknown it follows both arms.

use std::ops::Range;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::condition::Conditions;
use super::parse::{Command, Script};
use super::scripts::Scripts;
use super::state::{EXISTS, Owner, State, items};
use super::targets::Declared;
use super::unknown::is_cmakes_module;
use super::{Cache, presets};
use crate::project::budget::MAX_DEPTH;
use crate::project::partial::{self, MAYBE, OPAQUE};
use crate::project::store::Changes;
use crate::project::{Build, Disk, paths};
use crate::syntax::Gap;
use crate::text::{Source, with_slashes};

const INHERITED: [&str; 4] =
    ["LINK_LIBRARIES", "COMPILE_OPTIONS", "COMPILE_DEFINITIONS", "INCLUDE_DIRECTORIES"];

#[derive(Clone, Copy, PartialEq)]
enum Flow {
    Next,
    Continue,
    Break,
    Return,
}

pub struct Interpreter<'a> {
    pub state: State,
    pub declared: Vec<Declared>,
    pub problems: Vec<Gap>,
    /// A number for each undecided arm that the current command is in.
    pub conditions: Vec<String>,
    arms: usize,
    /// Those that a target has only under an undecided condition.
    pub doubtful_sources: FxHashSet<String>,
    pub cache: Option<&'a Cache>,
    pub disk: &'a dyn Disk,
    scripts: &'a mut Scripts,
    /// A function's or macro's script, and the index of its first line.
    functions: FxHashMap<String, (Rc<Script>, usize)>,
    /// The functions and macros that are running, each with how many `conditions` it was called under.
    running: Vec<(String, usize)>,
    configuration: &'a str,
    depth: usize,
}

impl<'a> Interpreter<'a> {
    pub fn new(
        configuration: &'a str,
        cache: Option<&'a Cache>,
        scripts: &'a mut Scripts,
        disk: &'a dyn Disk,
    ) -> Self {
        let mut state = State::default();
        for (name, value) in cache.iter().flat_map(|cache| &cache.variables) {
            state.set_property(Owner::Cache, name, value);
        }
        let (declared, problems, functions) = Default::default();
        let (conditions, arms, doubtful_sources) = Default::default();
        Self {
            state,
            declared,
            problems,
            conditions,
            arms,
            doubtful_sources,
            cache,
            disk,
            scripts,
            functions,
            running: Vec::new(),
            configuration,
            depth: 0,
        }
    }

    pub fn build(mut self, file: &Arc<Source>, folder: &Path) -> Build {
        if self.cache.is_none() {
            for (name, value) in presets::variables(folder, self.disk) {
                self.state.set_property(Owner::Cache, &name, &value);
            }
        }
        self.set_defaults(self.configuration);
        self.state.set("CMAKE_SOURCE_DIR", &with_slashes(folder));
        self.directory(folder);
        let compilations = self.compilations();
        let links = self.links(&compilations);
        self.state.budget.checked(Build { compilations, problems: self.problems, links }, file)
    }

    pub fn current_directory(&self) -> String {
        self.state.text("CMAKE_CURRENT_SOURCE_DIR").to_owned()
    }

    fn directory(&mut self, folder: &Path) {
        let parent = self.current_directory();
        let path = with_slashes(folder);
        if self.state.property(Owner::Directory(&path), EXISTS).is_some() {
            return;
        }
        self.state.begin();
        self.state.set("CMAKE_CURRENT_SOURCE_DIR", &path);
        for name in [EXISTS].into_iter().chain(INHERITED) {
            let value =
                self.state.property(Owner::Directory(&parent), name).unwrap_or_default().to_owned();
            self.state.set_property(Owner::Directory(&path), name, &value);
        }
        self.file(&folder.join("CMakeLists.txt"));
        self.finish_directory(&path);
        self.state.leave_scope();
    }

    fn file(&mut self, path: &Path) {
        let Some(script) = self.scripts.get(path, self.disk) else { return };
        match script {
            Ok(script) => {
                let outer = self.state.text("CMAKE_CURRENT_LIST_DIR").to_owned();
                self.state
                    .set("CMAKE_CURRENT_LIST_DIR", &with_slashes(path.parent().unwrap_or(path)));
                self.run(&script, 0..script.commands.len());
                self.state.set("CMAKE_CURRENT_LIST_DIR", &outer);
            }
            Err(gap) => {
                // A broken module may have set anything; a broken directory, only what is its own.
                if !path.ends_with("CMakeLists.txt") {
                    self.doubt_directory();
                }
                self.problems.push(gap);
            }
        }
    }

    fn run(&mut self, script: &Rc<Script>, Range { start: mut at, end }: Range<usize>) -> Flow {
        let mut flow = Flow::Next;
        let outer_conditions = self.conditions.len();
        self.depth += 1;
        self.state.budget.step(self.depth);
        while at < end && flow == Flow::Next && self.state.budget.step(self.depth) {
            flow = self.command(script, at);
            while script.commands[at].next_part > 0 {
                at = script.commands[at].next_part;
            }
            at += 1;
        }
        self.depth -= 1;
        self.conditions.truncate(outer_conditions);
        flow
    }

    fn command(&mut self, script: &Rc<Script>, at: usize) -> Flow {
        let command = &script.commands[at];
        if command.name == "if" {
            return self.branch(script, at);
        }
        let body = at + 1..command.next_part;
        let arguments: Vec<String> = self
            .state
            .arguments(&command.arguments)
            .into_iter()
            .map(|argument| argument.0)
            .collect();
        let first = arguments.first().map_or("", String::as_str);
        match command.name.as_str() {
            "foreach" => return self.foreach(script, body, &arguments),
            "while" => {
                return self
                    .either(|interpreter| interpreter.run(script, body).in_loop(), |_| Flow::Next);
            }
            "block" => return self.block(script, body, &arguments),
            "function" | "macro" => {
                self.functions.insert(first.to_lowercase(), (Rc::clone(script), at));
            }
            "return" => {
                self.state.propagate(&arguments);
                return Flow::Return;
            }
            "break" => return Flow::Break,
            "continue" => return Flow::Continue,
            "include_guard" => return self.guard(&script.source.path, first == "GLOBAL"),
            "add_subdirectory" => {
                for name in items(first) {
                    let here = self.current_directory();
                    if let Some(path) = paths::existing(Path::new(&here), name, self.disk)
                        && self.scripts.may_matter(&path, self.disk)
                    {
                        self.directory(&path);
                    }
                }
            }
            "include" => {
                let modules = items(self.state.text("CMAKE_MODULE_PATH"))
                    .map(|folder| format!("{folder}/{first}.cmake"));
                let here = self.current_directory();
                let found = modules
                    .chain([first.to_owned()])
                    .find_map(|candidate| paths::existing(Path::new(&here), &candidate, self.disk));
                // A bare name is one of CMake's own modules, unless it may be in an unknown folder.
                let may_be_foreign = partial::has_holes(self.state.text("CMAKE_MODULE_PATH"))
                    && !is_cmakes_module(first);
                let is_file =
                    first.contains('/') || first.ends_with(".cmake") || !partial::is_known(first);
                let is_file = is_file || may_be_foreign;
                match found {
                    Some(path) => self.file(&path),
                    None if is_file && !arguments.iter().any(|it| it == "OPTIONAL") => {
                        self.doubt_directory()
                    }
                    None => {}
                }
            }
            name => match self.functions.get(name).cloned() {
                Some(_) if self.may_recurse_for_ever(name) => {
                    self.run_unknown(name, command, &arguments)
                }
                Some((definition, at)) => {
                    self.running.push((name.to_owned(), self.conditions.len()));
                    self.call(&definition, at, &arguments);
                    self.running.pop();
                }
                None => {
                    // A function that overrides a command reaches the original as `_name`.
                    let name = name.trim_start_matches('_');
                    if !self.declare(name, &arguments, script.span(command))
                        && !self.compute(name, &arguments)
                    {
                        self.run_unknown(name, command, &arguments);
                    }
                }
            },
        }
        Flow::Next
    }

    /// Whether a function keeps calling itself, each time under a further condition that we cannot
    /// decide. Such a one is most likely what ends the recursion.
    fn may_recurse_for_ever(&self, function: &str) -> bool {
        const MAX_UNDECIDED_LEVELS: usize = 8;
        let calls = self.running.iter().filter(|(name, _)| name == function);
        let mut conditions: Vec<usize> = calls.map(|&(_, count)| count).collect();
        conditions.push(self.conditions.len());
        conditions.dedup();
        conditions.len() > MAX_UNDECIDED_LEVELS
    }

    fn block(&mut self, script: &Rc<Script>, body: Range<usize>, arguments: &[String]) -> Flow {
        let has = |keyword: &str| arguments.iter().any(|word| word == keyword);
        if has("SCOPE_FOR") && !has("VARIABLES") {
            return self.run(script, body);
        }
        self.state.begin();
        let flow = self.run(script, body);
        self.state.propagate(arguments);
        self.state.leave_scope();
        flow
    }

    /// Leaves a file that has certainly been included before.
    fn guard(&mut self, file: &Path, is_global: bool) -> Flow {
        let name = format!("guard of {}", file.display());
        let flow = if self.state.text(&name) == "1" { Flow::Return } else { Flow::Next };
        if is_global {
            self.state.set_property(Owner::Cache, &name, "1")
        } else {
            self.state.set(&name, "1")
        }
        flow
    }

    fn branch(&mut self, script: &Rc<Script>, at: usize) -> Flow {
        let command = &script.commands[at];
        let body = at + 1..command.next_part;
        let exists = |path: &str| self.disk.exists(Path::new(path));
        let conditions =
            Conditions { state: &self.state, exists: &exists, has_cache: self.cache.is_some() };
        let words = self.state.arguments(&command.arguments);
        let enables_cuda = |other: &Command| {
            matches!(other.name.as_str(), "enable_language" | "project" | "find_package")
                && other.depth == command.depth
                && other.arguments.iter().any(|argument| argument.text == "CUDA")
        };
        match command.name.as_str() {
            "endif" => Flow::Next,
            "else" => self.run(script, body),
            _ if self.depth > MAX_DEPTH => self.run(script, body),
            _ => match conditions.hold(&words) {
                Some(true) => self.run(script, body),
                // Only the arm that turns CUDA on runs nvcc.
                None if script.commands[body.clone()].iter().any(enables_cuda) => {
                    if let [(switch, false)] = &words[..] {
                        self.state.set(switch, "ON");
                    }
                    self.run(script, body)
                }
                holds => {
                    self.depth += 1;
                    let otherwise =
                        |interpreter: &mut Self| interpreter.branch(script, command.next_part);
                    let flow = if holds.is_some() {
                        otherwise(self)
                    } else {
                        self.either(|interpreter| interpreter.run(script, body), otherwise)
                    };
                    self.depth -= 1;
                    flow
                }
            },
        }
    }

    fn either(
        &mut self,
        a: impl FnOnce(&mut Self) -> Flow,
        b: impl FnOnce(&mut Self) -> Flow,
    ) -> Flow {
        let (flow_a, changes_a) = self.try_arm(a);
        let (flow_b, changes_b) = self.try_arm(b);
        // The rest of the block runs only after the arm that stays in it.
        if flow_a != flow_b && self.conditions.len() < MAX_DEPTH {
            self.enter_arm();
        }
        self.state
            .merge([(changes_a, flow_a == Flow::Return), (changes_b, flow_b == Flow::Return)]);
        if flow_a == flow_b { flow_a } else { Flow::Next }
    }

    fn try_arm(&mut self, arm: impl FnOnce(&mut Self) -> Flow) -> (Flow, Changes<Rc<str>>) {
        let outer_conditions = self.conditions.len();
        self.enter_arm();
        self.state.begin();
        let flow = arm(self);
        self.conditions.truncate(outer_conditions);
        (flow, self.state.undo())
    }

    fn enter_arm(&mut self) {
        self.arms += 1;
        self.conditions.push(self.arms.to_string());
    }

    fn foreach(&mut self, script: &Rc<Script>, body: Range<usize>, arguments: &[String]) -> Flow {
        let Some((variable, rest)) = arguments.split_first() else { return Flow::Next };
        let mut values = Vec::new();
        let mut are_lists = false;
        for word in rest {
            match word.as_str() {
                "RANGE" | "ZIP_LISTS" => values = vec![format!("{MAYBE}{OPAQUE}")],
                "IN" | "LISTS" | "ITEMS" => are_lists = word == "LISTS",
                _ if rest
                    .iter()
                    .take(2)
                    .any(|keyword| keyword == "RANGE" || keyword == "ZIP_LISTS") => {}
                _ if are_lists => values
                    .extend(items(self.state.variable(word).unwrap_or(OPAQUE)).map(str::to_owned)),
                _ => values.push(word.clone()),
            }
        }
        for value in values {
            self.state.set(variable, &value.replace(MAYBE, ""));
            let once = |interpreter: &mut Self| interpreter.run(script, body.clone());
            let flow = if partial::is_known(&value) {
                once(self)
            } else {
                self.either(once, |_| Flow::Next)
            };
            match flow {
                Flow::Next | Flow::Continue => {}
                flow => return flow.in_loop(),
            }
        }
        Flow::Next
    }

    fn call(&mut self, script: &Rc<Script>, at: usize, arguments: &[String]) {
        let definition = &script.commands[at];
        let has_scope = definition.name == "function";
        if has_scope {
            self.state.begin();
        }
        let parameters = definition.arguments.iter().skip(1).map(|argument| argument.text.clone());
        let rest = arguments.get(parameters.len()..).unwrap_or_default().join(";");
        let numbered = (0..).map(|index| format!("ARGV{index}")).zip(arguments.iter().cloned());
        let whole =
            [("ARGN", rest), ("ARGV", arguments.join(";")), ("ARGC", arguments.len().to_string())];
        let bindings = parameters
            .zip(arguments.iter().cloned())
            .chain(numbered)
            .chain(whole.map(|(name, value)| (name.into(), value)));
        let mut hidden = Vec::new();
        for (name, value) in bindings {
            if let Some(old) = self.state.variable(&name) {
                hidden.push((name.clone(), old.to_owned()));
            }
            self.state.set(&name, &value);
        }
        self.run(script, at + 1..definition.next_part);
        if has_scope {
            self.state.leave_scope();
        } else {
            for (name, value) in &hidden {
                self.state.set(name, value);
            }
        }
    }
}

impl Flow {
    /// As the code after a loop sees it.
    fn in_loop(self) -> Self {
        if self == Self::Return { self } else { Self::Next }
    }
}
