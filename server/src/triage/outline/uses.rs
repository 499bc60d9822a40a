//! Which pieces use which, going by names alone.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Kind, Outline};
use crate::syntax::Word;

pub struct Uses<'a> {
    outline: &'a Outline<'a>,
    declaring: FxHashMap<Word, Vec<usize>>,
}

impl<'a> Uses<'a> {
    pub fn of(outline: &'a Outline<'a>) -> Self {
        let mut declaring: FxHashMap<Word, Vec<usize>> = FxHashMap::default();
        for (index, piece) in
            outline.pieces.iter().enumerate().filter(|(_, piece)| piece.kind != Kind::Namespace)
        {
            let names = piece.declares.iter().filter_map(|&token| outline.tokens[token].word);
            for name in names {
                declaring.entry(name).or_default().push(index);
            }
        }
        Self { outline, declaring }
    }

    /// The names in a piece's own text, and where. A definition or a friend uses its own earlier
    /// declaration.
    pub fn mentions(&self, piece: usize) -> impl Iterator<Item = (Word, usize)> {
        let is_friend = self.outline.pieces[piece].kind == Kind::Declaration
            && self.outline.has(piece, &["friend"]);
        let piece = &self.outline.pieces[piece];
        let is_definition = is_friend || matches!(piece.kind, Kind::Function | Kind::Record);
        let tokens =
            piece.own.iter().filter(move |token| is_definition || !piece.declares.contains(token));
        tokens.filter_map(|&token| {
            Some((self.outline.tokens[token].word?, self.outline.tokens[token].at))
        })
    }

    /// The pieces that a name at some offset may mean.
    pub fn declarers(&self, name: Word, at: usize) -> impl Iterator<Item = usize> {
        let all = self.declaring.get(&name).into_iter().flatten().copied();
        all.filter(move |&piece| self.outline.pieces[piece].scope.contains(&at))
    }

    pub fn used_by(&self, piece: usize) -> impl Iterator<Item = usize> {
        self.mentions(piece)
            .flat_map(|(name, at)| self.declarers(name, at))
            .filter(move |&used| used != piece)
    }

    /// Those of `units` that the other pieces, less `gone`, do not use, however indirectly.
    /// `also_for` gives some units more names.
    pub fn unused(
        &self,
        units: &[usize],
        also_for: &[(Word, usize)],
        gone: &BTreeSet<usize>,
    ) -> BTreeSet<usize> {
        let outline = self.outline;
        let mut unused: BTreeSet<usize> = units.iter().copied().collect();
        let names = |&unit: &usize| {
            outline.pieces[unit]
                .declares
                .iter()
                .filter_map(move |&declare| Some((outline.tokens[declare].word?, unit)))
        };
        let mut declaring: FxHashMap<Word, Vec<usize>> = FxHashMap::default();
        for (name, unit) in units.iter().flat_map(names).chain(also_for.iter().copied()) {
            declaring.entry(name).or_default().push(unit);
        }
        let mut is_live = vec![false; outline.pieces.len()];
        let mut waiting: Vec<usize> = outline.children(None).collect();
        while let Some(piece) = waiting.pop() {
            let is_in_live = outline.pieces[piece].parent.is_none_or(|parent| is_live[parent]);
            if is_live[piece] || !is_in_live || unused.contains(&piece) || gone.contains(&piece) {
                continue;
            }
            is_live[piece] = true;
            waiting.extend(outline.children(Some(piece)));
            for (name, at) in self.mentions(piece) {
                let Some(declarers) = declaring.get_mut(&name) else { continue };
                for unit in
                    declarers.extract_if(.., |unit| outline.pieces[*unit].scope.contains(&at))
                {
                    unused.remove(&unit);
                    waiting.push(unit);
                }
            }
        }
        unused
    }

    /// Some pieces with their parts and heads, and what these use, up to `steps` names away. `gone`
    /// is left out.
    pub fn reached_from(
        &self,
        pieces: &[usize],
        gone: &BTreeSet<usize>,
        steps: usize,
    ) -> FxHashSet<usize> {
        let is_there = |&piece: &usize| {
            !self.outline.ancestors(piece).any(|ancestor| gone.contains(&ancestor))
        };
        let (mut reached, mut latest) = (FxHashSet::default(), pieces.to_vec());
        for _ in 0..=steps {
            let with_parts = latest.iter().flat_map(|&piece| {
                let around = self
                    .outline
                    .ancestors(piece)
                    .filter(|&ancestor| self.outline.pieces[ancestor].kind != Kind::Namespace);
                around.chain(self.parts(piece))
            });
            let mut new = Vec::new();
            for piece in with_parts.filter(is_there) {
                if reached.insert(piece) {
                    new.push(piece);
                }
            }
            latest = new
                .iter()
                .flat_map(|&piece| self.used_by(piece))
                .collect::<BTreeSet<_>>()
                .into_iter()
                .collect();
            if latest.is_empty() {
                break;
            }
        }
        reached
    }

    /// The pieces inside a piece. A class's named methods are left out, since only code that names
    /// them reaches them.
    fn parts(&self, piece: usize) -> impl Iterator<Item = usize> {
        let is_record = self.outline.pieces[piece].kind == Kind::Record;
        let is_method = move |part: usize| {
            self.outline
                .enclosing(part, Kind::Function)
                .is_some_and(|function| self.outline.name(function).is_some())
        };
        (piece + 1..self.outline.pieces[piece].end)
            .filter(move |&part| !(is_record && is_method(part)))
    }

    /// The bodies of the functions that lead to some pieces, and all that the pieces' own functions
    /// reach.
    pub fn around(&self, pieces: &[usize]) -> FxHashSet<usize> {
        let function_of = |piece: usize| self.outline.enclosing(piece, Kind::Function);
        let starts: Vec<usize> =
            pieces.iter().map(|&piece| function_of(piece).unwrap_or(piece)).collect();
        let mut callers: FxHashSet<usize> = starts.iter().copied().collect();
        loop {
            let is_call =
                |&statement: &usize| self.used_by(statement).any(|used| callers.contains(&used));
            let outside = self.outline.of_kind(Kind::Statement).filter(|&statement| {
                function_of(statement).is_some_and(|function| !callers.contains(&function))
            });
            let more: Vec<usize> = outside.filter(is_call).filter_map(function_of).collect();
            if more.is_empty() {
                break;
            }
            callers.extend(more);
        }
        let mut around = self.reached_from(&starts, &BTreeSet::new(), usize::MAX);
        around.extend(callers.iter().flat_map(|&function| self.outline.children(Some(function))));
        around
    }
}
