//! Macro expansion that remembers where every token came from.

use std::borrow::Cow;
use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::lexer::{Kind, Word};
use super::library_macros::{self, Query};
use super::macros::{BranchState, Macro, MacroState, Macros, Meaning};
use super::token::{Spelling, Token};
use super::{Cursor, Gap, GapKind, limits};
use crate::text::Span;
use crate::toolchain::{Predefined, may_be_predefined};

/// A long token counts against the limit on expansion as one token for each this many bytes.
const BYTES_FOR_A_TOKEN: usize = 16;

/// A macro may have thousands of parameters, so looking them up counts against the limit too.
const COMPARISONS_FOR_A_TOKEN: usize = 256;

enum Entry {
    Token(Token),
    /// The expansion of the newest active macro ends here.
    End,
    /// The tokens that follow are expanded with the macros of this state.
    MacroState(MacroState),
}

/// What is left to read, last entry first.
#[derive(Default)]
pub struct Input(Vec<Entry>);

impl Input {
    /// With room for the tokens of this much text.
    pub fn for_bytes(bytes: usize) -> Self {
        Self(Vec::with_capacity(bytes / 3))
    }

    /// Puts tokens in front of the rest.
    pub fn prepend(&mut self, tokens: impl IntoIterator<Item = Token>, at: MacroState) {
        let start = self.0.len();
        self.0.extend(tokens.into_iter().map(Entry::Token));
        self.0[start..].reverse();
        self.0.push(Entry::MacroState(at));
    }

    fn next_is(&self, text: &str) -> bool {
        let token = self
            .0
            .iter()
            .rev()
            .find_map(|entry| if let Entry::Token(token) = entry { Some(token) } else { None });
        token.is_some_and(|token| token.is(text))
    }
}

pub struct Expander<'a> {
    macros: &'a Macros<'a>,
    now: MacroState,
    active: Vec<Word>,
    depth: usize,
    budget: usize,
    /// In `#if`, the operand of `defined` and the predefined macros are not expanded.
    in_condition: bool,
    /// The words so far that expand nowhere in the unit, as most do.
    plain_words: FxHashSet<Word>,
    pub consulted: FxHashSet<Word>,
    pub consulted_predefined: FxHashSet<SmolStr>,
    /// The first macro call that was left unexpanded because of a limit.
    pub overflow: Option<Range<u32>>,
}

impl<'a> Expander<'a> {
    pub fn new(macros: &'a Macros<'a>) -> Self {
        Self {
            macros,
            now: macros.now(BranchState::Certain),
            active: Vec::new(),
            depth: 0,
            budget: limits::EXPANDED_TOKENS,
            in_condition: false,
            plain_words: FxHashSet::default(),
            consulted: FxHashSet::default(),
            consulted_predefined: FxHashSet::default(),
            overflow: None,
        }
    }

    /// All the directives of a unit share one `budget`.
    pub fn directive<'t>(
        macros: &'a Macros<'a>,
        tokens: &'t [Token],
        at: MacroState,
        budget: &Cell<usize>,
    ) -> Cow<'t, [Token]> {
        let expands = |(index, token): (usize, &Token)| {
            token.is_word()
                && !ends_with_defined(&tokens[..index])
                && macros.is_defined(Word::of(&token.text), at)
        };
        if !tokens.iter().enumerate().any(expands) {
            return tokens.into();
        }
        let mut input = Input::default();
        input.prepend(tokens.iter().cloned(), at);
        let mut expander = Self { in_condition: true, budget: budget.get(), ..Self::new(macros) };
        let expanded = expander.expand(input);
        budget.set(expander.budget);
        expanded.into()
    }

    pub fn expand(&mut self, mut input: Input) -> Vec<Token> {
        let mut output: Vec<Token> = Vec::with_capacity(input.0.len());
        while let Some(token) = self.next(&mut input) {
            if !token.is_word()
                || token.painted
                || (self.in_condition && ends_with_defined(&output))
            {
                output.push(token);
            } else if let Some(unexpanded) = self.expand_word(token, &mut input) {
                output.push(unexpanded);
            }
        }
        output
    }

    fn next(&mut self, input: &mut Input) -> Option<Token> {
        loop {
            match input.0.pop()? {
                Entry::Token(token) => return Some(token),
                Entry::End => {
                    self.active.pop();
                }
                Entry::MacroState(state) => self.now = state,
            }
        }
    }

    /// Puts a macro's expansion back on the input. A word that does not expand is returned.
    fn expand_word(&mut self, name: Token, input: &mut Input) -> Option<Token> {
        let word = Word::of(&name.text);
        if self.plain_words.contains(&word) {
            return Some(name);
        }
        self.consulted.insert(word);
        if may_be_predefined(&name.text) {
            self.consulted_predefined.insert(name.text.clone());
        }
        if let Some(number) = Query::of(&name.text).and_then(|query| self.answer(query)) {
            return Some(name.made(&number.to_string()));
        }
        let of_library;
        let (definition, branch_state) = match self.macros.meaning(&name.text, word, self.now) {
            Meaning::Defined(definition, BranchState::Unknown)
                if self.in_condition && self.macros.is_of_open_branch(word, self.now) =>
            {
                (definition, BranchState::Certain)
            }
            Meaning::Defined(definition, branch_state) => (definition, branch_state),
            Meaning::Unheard
                if !self.in_condition
                    && let Some(known) = self.library_macro(&name.text) =>
            {
                of_library = known;
                (&of_library, BranchState::Certain)
            }
            Meaning::Predefined(Predefined::Number(range))
                if range.start() == range.end() && !self.in_condition =>
            {
                return Some(name.made(&range.start().to_string()));
            }
            _ => {
                // What `assert` means depends on another macro.
                if !self.in_condition && !self.macros.is_ever_mentioned(word) && !name.is("assert")
                {
                    self.plain_words.insert(word);
                }
                return Some(name);
            }
        };
        if self.active.contains(&word) {
            return Some(Token { painted: true, ..name });
        }
        if definition.parameters.is_some() && !input.next_is("(") {
            return Some(name);
        }
        if self.budget == 0
            || self.depth >= limits::MACRO_NESTING
            || self.active.len() >= limits::MACRO_NESTING
        {
            self.overflow.get_or_insert(name.site.clone());
            return Some(name);
        }
        let mut call = Token { branch: name.branch.max(branch_state), ..name };
        let mut arguments = Vec::new();
        if definition.parameters.is_some() {
            match self.arguments(definition, &mut call, input) {
                Some(found) => arguments = found,
                None => return Some(Token { painted: true, ..call }),
            }
        }
        let replacement = self.substitute(definition, &call, &arguments);
        self.budget = self.budget.saturating_sub(replacement.len().max(1));
        self.active.push(word);
        input.0.push(Entry::End);
        input.0.extend(replacement.into_iter().rev().map(Entry::Token));
        None
    }

    fn library_macro(&mut self, name: &str) -> Option<Arc<Macro>> {
        if name != "assert" {
            return library_macros::definition(name);
        }
        let switch = Word::of("NDEBUG");
        self.consulted.insert(switch);
        match self.macros.meaning("NDEBUG", switch, self.now) {
            Meaning::Defined(_, BranchState::Certain) => library_macros::disabled_assert(),
            _ => None,
        }
    }

    /// What a predefined macro says to a query of `<nv/target>`.
    fn answer(&mut self, Query { name, asks_value }: Query) -> Option<i64> {
        self.consulted_predefined.insert(name.into());
        match self.macros.predefined(name)? {
            Predefined::Undefined => Some(0),
            Predefined::Number(_) if !asks_value => Some(1),
            Predefined::Number(range) => (range.start() == range.end()).then_some(*range.start()),
            Predefined::Unknown => None,
        }
    }

    /// Takes a call's arguments off the input, and widens the call's site over them. An unclosed
    /// call takes nothing.
    fn arguments(
        &mut self,
        definition: &Macro,
        call: &mut Token,
        input: &mut Input,
    ) -> Option<Vec<Vec<Token>>> {
        let parentheses = |token: &Token| i32::from(token.is("(")) - i32::from(token.is(")"));
        let mut depth = 0;
        let length = input.0.iter().rev().position(|entry| {
            let Entry::Token(token) = entry else { return false };
            depth += parentheses(token);
            depth == 0
        });
        self.budget = self.budget.saturating_sub(length.unwrap_or(input.0.len()));
        length?;
        let last = definition.parameters.as_ref()?.len().saturating_sub(1);
        let mut arguments = vec![Vec::new()];
        self.next(input);
        depth = 1;
        loop {
            let mut token = self.next(input)?;
            depth += parentheses(&token);
            if depth == 0 {
                call.site =
                    call.site.start.min(token.site.start)..call.site.end.max(token.site.end);
                return Some(arguments);
            }
            if depth == 1 && token.is(",") && !(definition.is_variadic && arguments.len() > last) {
                arguments.push(Vec::new());
                continue;
            }
            if matches!(token.spelling, Spelling::Plain) {
                token.spelling = Spelling::Argument;
            }
            arguments.last_mut()?.push(token);
        }
    }

    fn substitute(
        &mut self,
        definition: &Macro,
        call: &Token,
        arguments: &[Vec<Token>],
    ) -> Vec<Token> {
        let parameters = definition.parameters.as_deref().unwrap_or_default();
        let index_of = |token: &Token| parameters.iter().position(|name| *name == token.text);
        let argument = |index: usize| arguments.get(index).map_or(&[][..], Vec::as_slice);
        let mut expanded: Vec<Option<Vec<Token>>> = vec![None; parameters.len()];
        let has_rest =
            definition.is_variadic && !argument(parameters.len().saturating_sub(1)).is_empty();
        let body = without_va_opt(&definition.body, has_rest);
        let mut output: Vec<Token> = Vec::with_capacity(body.len());
        self.budget =
            self.budget.saturating_sub(body.len() * parameters.len() / COMPARISONS_FOR_A_TOKEN);
        // `left_is_empty`: the left side of a coming `##` was an empty argument.
        let (mut at, mut pasting, mut left_is_empty) = (0, false, false);
        while let Some(token) = body.get(at) {
            at += 1;
            if token.is("##") {
                pasting = true;
                continue;
            }
            let stringified = if token.is("#") { body.get(at).and_then(index_of) } else { None };
            let mut tokens = match (stringified, index_of(token)) {
                (Some(index), _) => {
                    at += 1;
                    vec![call.made(&stringify(argument(index)))]
                }
                (_, Some(index)) if pasting || body.text(at) == "##" => argument(index).to_vec(),
                (_, Some(index)) => {
                    expanded[index].get_or_insert_with(|| self.nested(argument(index))).clone()
                }
                _ => vec![Token { site: call.site.clone(), ..token.clone() }],
            };
            let is_empty = tokens.is_empty();
            if let Some(first) = tokens.first_mut() {
                first.follows_space =
                    if at == 1 { call.follows_space } else { token.follows_space };
            }
            if pasting && !left_is_empty {
                paste(&mut output, &mut tokens, call);
            }
            left_is_empty = is_empty && (left_is_empty || !pasting);
            pasting = false;
            // `#` and `##` can double the length of one token again and again.
            let made = tokens.first().filter(|token| matches!(token.spelling, Spelling::Made));
            self.budget = self
                .budget
                .saturating_sub(made.map_or(0, |token| token.text.len() / BYTES_FOR_A_TOKEN));
            output.append(&mut tokens);
            if output.len() > self.budget {
                self.budget = 0;
                self.overflow.get_or_insert(call.site.clone());
                return vec![Token { painted: true, ..call.clone() }];
            }
        }
        for token in &mut output {
            token.branch = token.branch.max(call.branch);
        }
        output
    }

    fn nested(&mut self, tokens: &[Token]) -> Vec<Token> {
        self.depth += 1;
        let expanded = self.expand(Input(tokens.iter().rev().cloned().map(Entry::Token).collect()));
        self.depth -= 1;
        expanded
    }
}

pub fn overflow_gap(place: Span) -> Gap {
    let (tokens, levels) = (limits::EXPANDED_TOKENS, limits::MACRO_NESTING);
    let reason = format!("macros here expand past the limit of {tokens} tokens or {levels} levels");
    Gap::new(GapKind::Limit, place, reason)
}

/// Whether the next token is the operand of `defined`.
fn ends_with_defined(tokens: &[Token]) -> bool {
    let before = |distance| tokens.text(tokens.len().wrapping_sub(distance));
    before(1) == "defined" || (before(1) == "(" && before(2) == "defined")
}

fn paste(left: &mut Vec<Token>, right: &mut [Token], call: &Token) {
    match (left.last(), right.first()) {
        // GNU's `, ## __VA_ARGS__` drops the comma when nothing follows it.
        (Some(comma), None) if comma.is(",") => {
            left.pop();
        }
        (Some(last), Some(first)) if !last.is(",") => {
            right[0] = Token {
                follows_space: last.follows_space,
                ..call.made(&format!("{}{}", last.text, first.text))
            };
            left.pop();
        }
        _ => {}
    }
}

fn without_va_opt(body: &[Token], has_rest: bool) -> Cow<'_, [Token]> {
    if !body.iter().any(|token| token.is("__VA_OPT__")) {
        return body.into();
    }
    let (mut kept, mut at) = (Vec::new(), 0);
    while let Some(token) = body.get(at) {
        if token.is("__VA_OPT__") {
            let Some(close) = body.closing(at + 1) else { break };
            if has_rest {
                kept.extend_from_slice(&body[at + 2..close]);
            }
            at = close;
        } else {
            kept.push(token.clone());
        }
        at += 1;
    }
    [&kept, &body[at..]].concat().into()
}

fn stringify(tokens: &[Token]) -> String {
    let mut text = String::from('"');
    for (index, token) in tokens.iter().enumerate() {
        if index > 0 && token.follows_space {
            text.push(' ');
        }
        match token.kind {
            Kind::Quoted => text.push_str(&token.text.replace('\\', "\\\\").replace('"', "\\\"")),
            _ => text.push_str(&token.text),
        }
    }
    text + "\""
}
