//! Macro definitions, and which of them is in force when.

use std::cell::RefCell;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHasher};
use smallvec::SmallVec;
use smol_str::SmolStr;
use xxhash_rust::xxh3::Xxh3Default;

use super::lexer::Word;
use super::token::{Spelling, Token, as_operator, tokenize};
use super::{Cursor, mask};
use crate::text::Source;
use crate::toolchain::{ComputedMacro, Pass, Predefined, may_be_predefined};

#[derive(Debug)]
pub struct Macro {
    pub name: Word,
    /// `None` for an object-like macro.
    pub parameters: Option<Vec<SmolStr>>,
    /// The last parameter takes all remaining arguments.
    pub is_variadic: bool,
    pub body: Vec<Token>,
    /// As in `#define HAS_MMA` or `#define HAS_MMA 1`, with a name that is not the compiler's.
    pub is_project_flag: bool,
    /// Equal for the same definition in the same place among its file's directives.
    identity: u64,
    /// The address of the version of the file that defines it.
    version: usize,
}

impl Macro {
    /// Reads what follows `#define`. `place` is its index in the file's outline.
    pub fn parse(source: Option<&Arc<Source>>, place: usize, tokens: &[Token]) -> Option<Self> {
        let (name, mut body) = tokens.split_first()?;
        // Portable headers define CUDA's keywords away for other compilers.
        if !name.is_word() || mask::is_cuda_keyword(&name.text) {
            return None;
        }
        let (mut parameters, mut is_variadic) = (None, false);
        if body.first().is_some_and(|next| next.is("(") && !next.follows_space) {
            let close = body.iter().position(|token| token.is(")"))?;
            is_variadic = body[close - 1].is("...");
            let names = body[1..close].split(|token| token.is(",")).filter_map(<[Token]>::first);
            let name_of = |token: &Token| {
                if token.is("...") { "__VA_ARGS__".into() } else { token.text.clone() }
            };
            parameters = Some(names.map(name_of).collect());
            body = &body[close + 1..];
        }
        let mut hasher = Xxh3Default::new();
        for token in tokens {
            (&token.text, token.site.start - name.site.start, place).hash(&mut hasher);
        }
        let spelled = |token: &Token| Token {
            spelling: source.map_or(Spelling::Made, |source| {
                Spelling::MacroBody(Arc::clone(source), token.site.start)
            }),
            ..token.clone()
        };
        let mut body: Vec<Token> = body.iter().map(spelled).collect();
        // nvcc preprocesses twice, so `#define UNROLL #pragma unroll` works, and CUTLASS relies on
        // it.
        if parameters.is_none() && body.text(0) == "#" && body.text(1) == "pragma" {
            body = as_operator(body);
        }
        let (identity, version) =
            (hasher.finish(), source.map_or(0, |source| Arc::as_ptr(source).addr()));
        let is_project_flag = parameters.is_none()
            && body.iter().all(|token| token.is("1"))
            && !name.text.starts_with('_');
        let name = Word::of(&name.text);
        Some(Self { name, parameters, is_variadic, body, is_project_flag, identity, version })
    }

    pub fn from_flag(name: &str, value: &str) -> Option<Self> {
        let line = format!("{name} {value}");
        Self::parse(None, 0, &tokenize(&line, 0..line.len()))
    }
}

/// How sure it is that the compiler reads a branch of `#if`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum BranchState {
    Certain,
    /// Its condition needs something unknown, such as the architecture.
    Unknown,
    /// It is off, unless the build defines a macro that we were not told of.
    Unlikely,
}

/// A point in the preprocessor's run, which determines the macros that are defined.
#[derive(Clone, Copy, Debug)]
pub struct MacroState {
    /// How many `#define` and `#undef` lines lie before it.
    pub time: usize,
    pub branch_state: BranchState,
}

struct Change {
    at: MacroState,
    definition: Option<Arc<Macro>>,
    /// A `pop_macro` gives the name back to the compiler or a system header, which may define it.
    is_reset: bool,
}

pub enum Meaning<'a> {
    Defined(&'a Arc<Macro>, BranchState),
    Undefined(BranchState),
    Predefined(Predefined),
    /// Nothing that we read mentions it.
    Unheard,
}

/// Every definition of one pass. It keeps the history, so that files can be expanded later, or not
/// at all.
pub struct Macros<'a> {
    pub pass: Pass<'a>,
    history: FxHashMap<Word, SmallVec<[Change; 2]>>,
    time: usize,
    pushed: Vec<(Word, MacroState)>,
    /// The times spent in undecided branches of `#if` that have ended, in order.
    left_branches: Vec<Range<usize>>,
    /// The predefined macros that were looked up. Another pass that agrees on them gives the same
    /// text.
    consulted: RefCell<FxHashMap<SmolStr, Option<Predefined>>>,
}

impl<'a> Macros<'a> {
    pub fn new(pass: Pass<'a>) -> Self {
        let mut macros = Self {
            pass,
            history: FxHashMap::default(),
            time: 0,
            pushed: Vec::new(),
            left_branches: Vec::new(),
            consulted: RefCell::default(),
        };
        for (name, value) in pass.target.flags().map_or(&[][..], |flags| &flags.defines) {
            match value.as_ref().and_then(|value| Macro::from_flag(name, value)) {
                Some(definition) => {
                    macros.change(definition.name, Some(Arc::new(definition)), BranchState::Certain)
                }
                None => macros.change(Word::of(name), None, BranchState::Certain),
            }
        }
        // One that stands for itself is defined, and gives the code no value.
        for ComputedMacro { name, is_string } in macros.computed() {
            let definition = Macro::from_flag(name, if *is_string { "\"\"" } else { name });
            macros.change(Word::of(name), definition.map(Arc::new), BranchState::Certain);
        }
        macros
    }

    /// Those whose values only the real build knows.
    pub fn computed(&self) -> &'a [ComputedMacro] {
        self.pass.target.flags().map_or(&[], |flags| &flags.doubts.macros)
    }

    pub fn change(
        &mut self,
        name: Word,
        definition: Option<Arc<Macro>>,
        branch_state: BranchState,
    ) {
        self.record(name, Change { at: self.now(branch_state), definition, is_reset: false });
    }

    fn record(&mut self, name: Word, change: Change) {
        self.history.entry(name).or_default().push(change);
        self.time += 1;
    }

    /// `#pragma push_macro`
    pub fn push(&mut self, name: Word, branch_state: BranchState) {
        self.pushed.push((name, self.now(branch_state)));
    }

    /// `#pragma pop_macro`
    pub fn pop(&mut self, name: Word, branch_state: BranchState) {
        let Some(place) = self.pushed.iter().rposition(|&(known, _)| known == name) else { return };
        let (_, then) = self.pushed.remove(place);
        match self.last_change(name, then) {
            Some(saved) => {
                self.change(name, saved.definition.clone(), saved.at.branch_state.max(branch_state))
            }
            None => self.record(
                name,
                Change { at: self.now(branch_state), definition: None, is_reset: true },
            ),
        }
    }

    /// Ends a branch of `#if` that may be off, which began at `start`.
    pub fn leave_undecided_branch(&mut self, start: usize) {
        let outside = self.left_branches.partition_point(|inner| inner.start < start);
        self.left_branches.truncate(outside);
        self.left_branches.push(start..self.time);
    }

    /// Whether a macro was defined in a branch that has not ended, so that a directive here is
    /// reached only with that definition.
    pub fn is_of_open_branch(&self, word: Word, at: MacroState) -> bool {
        self.last_change(word, at).is_some_and(|Change { at: then, .. }| {
            let later = self.left_branches.partition_point(|it| it.end <= then.time);
            then.branch_state == BranchState::Unknown
                && self.left_branches.get(later).is_none_or(|it| it.start > then.time)
        })
    }

    pub fn now(&self, branch_state: BranchState) -> MacroState {
        MacroState { time: self.time, branch_state }
    }

    pub fn meaning(&self, name: &str, word: Word, at: MacroState) -> Meaning<'_> {
        match self.last_change(word, at) {
            Some(Change { at, definition: Some(definition), .. }) => {
                Meaning::Defined(definition, at.branch_state)
            }
            Some(Change { at, definition: None, .. }) => Meaning::Undefined(at.branch_state),
            None => self.predefined(name).map_or(Meaning::Unheard, Meaning::Predefined),
        }
    }

    /// Whether a `#define`, an `#undef` or a flag has named it.
    pub fn is_mentioned(&self, word: Word, at: MacroState) -> bool {
        self.last_change(word, at).is_some()
    }

    pub fn is_ever_mentioned(&self, word: Word) -> bool {
        self.history.contains_key(&word)
    }

    pub fn is_defined(&self, word: Word, at: MacroState) -> bool {
        self.last_change(word, at).is_some_and(|change| change.definition.is_some())
    }

    /// A definition from an unlikely branch applies only in unlikely code. Otherwise a HIP branch
    /// would rename `cudaMalloc` to `hipMalloc` everywhere.
    fn last_change(&self, word: Word, at: MacroState) -> Option<&Change> {
        let changes = self.history.get(&word)?;
        let earlier = &changes[..changes.partition_point(|change| change.at.time < at.time)];
        let last = earlier.iter().rfind(|change| {
            change.at.branch_state != BranchState::Unlikely
                || at.branch_state == BranchState::Unlikely
        });
        last.filter(|change| !change.is_reset)
    }

    pub fn predefined(&self, name: &str) -> Option<Predefined> {
        if !may_be_predefined(name) {
            return None;
        }
        if let Some(known) = self.consulted.borrow().get(name) {
            return known.clone();
        }
        self.consulted
            .borrow_mut()
            .entry(name.into())
            .or_insert_with(|| self.pass.predefined(name))
            .clone()
    }

    pub fn into_consulted(self) -> Vec<(SmolStr, Option<Predefined>)> {
        self.consulted.into_inner().into_iter().collect()
    }

    /// A hash of what some names mean in each of a file's macro states, which must be in order.
    pub fn fingerprint(
        &self,
        file: &Arc<Source>,
        words: &[Word],
        predefined_names: &[SmolStr],
        macro_states: &[MacroState],
    ) -> u64 {
        let mut hasher = FxHasher::default();
        let (Some(first), Some(last)) = (macro_states.first(), macro_states.last()) else {
            return 0;
        };
        // A fix may edit a definition, so an expansion must not outlive the version of another file
        // that it quotes.
        let of_macro = |definition: &Macro| {
            let is_of_other_file = definition.version != Arc::as_ptr(file).addr();
            (definition.identity, is_of_other_file.then_some(definition.version))
        };
        let identity =
            |change: &Change| (change.at.branch_state, change.definition.as_deref().map(of_macro));
        for (word, changes) in words.iter().filter_map(|word| Some((word, self.history.get(word)?)))
        {
            for branch_state in [BranchState::Certain, BranchState::Unlikely] {
                if let Some(change) = self.last_change(*word, MacroState { branch_state, ..*first })
                {
                    (word, branch_state, identity(change)).hash(&mut hasher);
                }
            }
            for change in
                changes.iter().filter(|change| (first.time..last.time).contains(&change.at.time))
            {
                let position = macro_states.partition_point(|state| state.time <= change.at.time);
                (word, position, identity(change)).hash(&mut hasher);
            }
        }
        for name in predefined_names {
            self.predefined(name).hash(&mut hasher);
        }
        hasher.finish()
    }
}
