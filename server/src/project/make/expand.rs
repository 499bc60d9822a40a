//! Variables and their expansion.

use std::rc::Rc;

use super::lines::find_outside;
use super::makefile::{Makefile, Specific};
use crate::project::partial::{self, MAX_VALUE_BYTES, OPAQUE, UNSET};

#[derive(Clone, PartialEq)]
pub enum Piece {
    /// Not yet expanded.
    Text(Rc<str>),
    /// What the arms of an undecided conditional gave.
    Either(Rc<[Vec<Piece>; 2]>),
}

/// What the arms of a `Piece::Either` last gave. Most recipes get the same, and merging is slow.
#[derive(Default)]
pub struct Merger {
    texts: [String; 2],
    merged: String,
}

/// In order of precedence: an assignment is ignored if the variable has a later origin.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Origin {
    File,
    CommandLine,
    Override,
}

#[derive(Clone, PartialEq)]
pub struct Variable {
    /// One for each `+=`.
    pub pieces: Vec<Piece>,
    pub is_simple: bool,
    /// `None` when an undecided conditional decides.
    pub origin: Option<Origin>,
}

impl Variable {
    pub fn simple(expanded: &str) -> Self {
        Self { is_simple: true, ..Self::recursive(&expanded.replace('$', "$$")) }
    }

    pub fn recursive(text: &str) -> Self {
        Self {
            pieces: vec![Piece::Text(text.into())],
            is_simple: false,
            origin: Some(Origin::File),
        }
    }

    pub fn either(a: Option<&Self>, b: Option<&Self>) -> Self {
        let is_simple = a.or(b).is_some_and(|variable| variable.is_simple);
        let [origin, other] =
            [a, b].map(|arm| arm.map_or(Some(Origin::File), |variable| variable.origin));
        let [a, b] = [a, b].map(|arm| arm.map_or(&[][..], |variable| &variable.pieces));
        let shared = a.iter().zip(b).take_while(|(a, b)| a == b).count();
        let rest = Piece::Either(Rc::new([a[shared..].to_vec(), b[shared..].to_vec()]));
        Self {
            pieces: [&a[..shared], &[rest]].concat(),
            is_simple,
            origin: if origin == other { origin } else { None },
        }
    }
}

pub struct Scope<'a> {
    pub makefile: &'a Makefile<'a>,
    /// Those of the target and of the targets that need it, outermost first.
    pub specifics: Vec<&'a Specific>,
    /// Automatic variables, and those of `foreach` and `call`; the last of a name wins.
    pub locals: Vec<(String, String)>,
    /// The texts given to `$(eval)`.
    pub evaluated: Vec<String>,
    depth: usize,
}

impl<'a> Scope<'a> {
    pub fn new(makefile: &'a Makefile<'a>) -> Self {
        Self {
            makefile,
            specifics: Vec::new(),
            locals: Vec::new(),
            evaluated: Vec::new(),
            depth: 0,
        }
    }

    pub fn expand(&mut self, mut text: &str) -> String {
        let mut result = String::new();
        self.depth += 1;
        while let Some((before, rest)) = text.split_once('$')
            && self.makefile.budget.step(self.depth)
        {
            let Some(first) = rest.chars().next() else { break };
            result += before;
            let opens = "({".contains(first);
            let end = if opens { find_outside(&rest[1..], &[')', '}']) } else { None };
            // Nested and unclosed references search the same text again and again.
            let searched = end.unwrap_or(if opens { rest.len() } else { 0 });
            self.makefile.budget.spend(searched * 64);
            result += &match end {
                Some(end) => self.reference(&rest[1..=end]),
                None if first == '$' => "$".into(),
                None => self.variable(&rest[..first.len_utf8()]),
            };
            text = &rest[end.map_or(first.len_utf8(), |end| end + 2)..];
            if result.len() > MAX_VALUE_BYTES {
                (result, text) = (OPAQUE.into(), "");
            }
        }
        self.makefile.budget.spend((result.len() + text.len()) * 2);
        self.depth -= 1;
        result + text
    }

    fn reference(&mut self, inside: &str) -> String {
        if let Some(space) =
            find_outside(inside, &[' ', '\t']).filter(|&at| !inside[..at].contains([':', '$']))
        {
            return self.function(&inside[..space], inside[space..].trim_start());
        }
        let inside = self.expand(inside);
        match inside.split_once(':').and_then(|(name, rest)| Some((name, rest.split_once('=')?))) {
            Some((name, (from, to))) => {
                let any = if from.contains('%') { "" } else { "%" };
                super::functions::patsubst(
                    &format!("{any}{from}"),
                    &format!("{any}{to}"),
                    &self.variable(name),
                )
            }
            None if inside.contains(OPAQUE) => OPAQUE.into(),
            None => self.variable(&partial::assumed(&inside)),
        }
    }

    pub fn variable(&mut self, name: &str) -> String {
        if let Some((_, value)) = self.locals.iter().rfind(|(local, _)| local == name) {
            return value.clone();
        }
        let mut pieces = self.makefile.variables.get(name).map(|variable| variable.pieces.clone());
        for specific in self.specifics.iter().filter(|specific| specific.name == name) {
            let kept = if specific.appends { pieces.unwrap_or_default() } else { Vec::new() };
            pieces = Some([kept, vec![specific.value.clone()]].concat());
        }
        pieces.map_or(UNSET.into(), |pieces| self.pieces(&pieces))
    }

    fn pieces(&mut self, pieces: &[Piece]) -> String {
        self.depth += 1;
        let expanded = |piece: &Piece| match piece {
            _ if !self.makefile.budget.step(self.depth) => String::new(),
            Piece::Text(text) => self.expand(text),
            Piece::Either(arms) => self.either(arms),
        };
        let text = pieces.iter().map(expanded).collect::<Vec<_>>().join(" ");
        self.depth -= 1;
        text
    }

    fn either(&mut self, arms: &Rc<[Vec<Piece>; 2]>) -> String {
        let texts = [self.pieces(&arms[0]), self.pieces(&arms[1])];
        let mut mergers = self.makefile.mergers.borrow_mut();
        let last = mergers.entry(Rc::as_ptr(arms).addr()).or_default();
        if last.texts != texts {
            *last = Merger { merged: partial::either(&texts[0], &texts[1], " "), texts };
        }
        last.merged.clone()
    }
}
