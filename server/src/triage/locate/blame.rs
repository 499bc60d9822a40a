//! Orders the pieces that a failure needs, so that the one which a person would blame comes first.
//!
//! A failure needs more than its cause: the calls that lead to it, the values that feed it, and a
//! use of its result, without which it is dead code. Compilers break on what is rare, so the rarest
//! of these is the likeliest.

use std::collections::BTreeSet;

use super::search::Bisection;
use crate::syntax::integer_value;
use crate::triage::outline::{Kind, Token};
use crate::triage::verdict::function_name;

// The points that a piece scores for each sign. The highest total is blamed first.
const IS_NEEDED: i32 = 3;
const IS_NAMED_BY_COMPILER: i32 = 4;
const IS_PREDICTED: i32 = 20;
const SHARES_WORD_WITH_MESSAGE: i32 = 3;
const ONLY_LEADS_THERE: i32 = -4;
const MAX_ODDITY: i32 = 6;
/// How many names away from a needed piece a declaration may still be to blame.
const REACH: usize = 2;

/// What is known besides the probes.
pub struct Clues {
    /// Pieces at a rule's finding.
    pub predicted: Vec<usize>,
    /// Pieces on the line that the compiler's message names.
    pub named: Vec<usize>,
    /// The message, without its place.
    pub message: String,
}

/// Pieces and their scores, the likeliest first.
pub fn ranked(search: &Bisection, clues: &Clues) -> Vec<(usize, i32)> {
    let outline = search.outline;
    let mut pieces: BTreeSet<usize> =
        search.uses.reached_from(&search.needed, &search.gone, REACH).into_iter().collect();
    let is_there = |&&piece: &&usize| {
        !outline.ancestors(piece).any(|ancestor| search.gone.contains(&ancestor))
    };
    pieces.extend(clues.predicted.iter().chain(&clues.named).filter(is_there));
    pieces.retain(|&piece| !matches!(outline.pieces[piece].kind, Kind::Body | Kind::Namespace));
    let blame = Blame { search, clues };
    let mut scored: Vec<(usize, i32)> =
        pieces.into_iter().map(|piece| (piece, blame.score(piece))).collect();
    scored.retain(|&(piece, score)| score > 0 || blame.is_needed(piece));
    // Of two with equal scores the later comes first, since it consumes what the earlier made.
    scored.sort_by_key(|&(piece, score)| std::cmp::Reverse((score, blame.is_needed(piece), piece)));
    scored
}

struct Blame<'a> {
    search: &'a Bisection<'a>,
    clues: &'a Clues,
}

impl Blame<'_> {
    fn score(&self, piece: usize) -> i32 {
        let outline = self.search.outline;
        let kind = outline.pieces[piece].kind;
        let mut oddity = self.oddity(piece);
        if self.is_needed(piece) && kind == Kind::Statement {
            let around = outline
                .ancestors(piece)
                .skip(1)
                .filter(|&ancestor| outline.pieces[ancestor].kind == Kind::Statement);
            oddity += around.map(|statement| self.oddity_of_form(statement)).sum::<i32>();
        }
        let is_called = || {
            self.search
                .needed
                .iter()
                .any(|&needed| self.odd_callees(needed).any(|callee| callee == piece))
        };
        let in_named_record =
            outline.pieces[piece].parent.is_some_and(|parent| self.clues.named.contains(&parent));
        let terms = [
            (self.is_needed(piece) || is_called(), IS_NEEDED),
            (self.is_needed(piece) && kind == Kind::Statement && oddity == 0, -1),
            (self.clues.predicted.contains(&piece), IS_PREDICTED),
            (self.clues.named.contains(&piece), IS_NAMED_BY_COMPILER),
            (
                in_named_record && kind == Kind::Declaration && self.is_needed(piece),
                IS_NAMED_BY_COMPILER,
            ),
            (self.shares_word_with_message(piece), SHARES_WORD_WITH_MESSAGE),
            (kind == Kind::Statement && self.only_leads_there(piece), ONLY_LEADS_THERE),
        ];
        oddity.min(MAX_ODDITY)
            + terms.iter().filter(|(holds, _)| *holds).map(|(_, points)| points).sum::<i32>()
    }

    fn is_needed(&self, piece: usize) -> bool {
        self.search.needed.contains(&piece)
    }

    /// Whether it is a launch, or the use of something else that is to blame.
    fn only_leads_there(&self, statement: usize) -> bool {
        let Bisection { outline, uses, needed, .. } = self.search;
        let holds_needed = |piece: usize| {
            needed.iter().any(|&inner| piece < inner && inner < outline.pieces[piece].end)
        };
        let is_launch = outline
            .own(statement)
            .zip(outline.own(statement).skip(1))
            .any(|(a, b)| (a.text, b.text) == ("<<", "<"));
        let is_callable = |piece: &usize| {
            outline.pieces[*piece].kind != Kind::Record
                && !outline.ancestors(statement).any(|ancestor| ancestor == *piece)
        };
        // A call of a helper that only computes an index or an address leads nowhere.
        let is_worth_it = |piece: usize| {
            (piece..outline.pieces[piece].end)
                .any(|inner| self.is_needed(inner) && self.oddity(inner) > 0)
        };
        let mut callees =
            uses.used_by(statement).filter(is_callable).filter(|&callee| holds_needed(callee));
        is_launch
            || self.odd_callees(statement).next().is_some()
            || callees.any(|callee| is_worth_it(callee) || self.oddity(statement) == 0)
    }

    /// The functions and lambdas that it calls, where their heads are odder than the call.
    fn odd_callees(&self, statement: usize) -> impl Iterator<Item = usize> {
        let Bisection { outline, uses, .. } = self.search;
        let is_statement = outline.pieces[statement].kind == Kind::Statement;
        let is_callable = |&piece: &usize| {
            outline.pieces[piece].kind == Kind::Function
                || outline
                    .children(Some(piece))
                    .any(|child| outline.pieces[child].kind == Kind::Statement)
        };
        let callees = self
            .calls(statement)
            .filter_map(|(name, _)| Some(uses.declarers(name.word?, name.at)))
            .flatten();
        callees.filter(is_callable).filter(move |&callee| {
            is_statement && self.oddity_of_form(callee) > self.oddity(statement).max(2)
        })
    }

    /// Each name that is called, and whether it is given arguments.
    fn calls(&self, piece: usize) -> impl Iterator<Item = (&Token<'_>, bool)> {
        const KEYWORDS: &str = "if for while switch return sizeof catch asm __asm__ volatile \
            __volatile__ constexpr __attribute__ aligned decltype alignof int unsigned float \
            double long short char bool void size_t static_cast const_cast auto";
        let outline = self.search.outline;
        let text = |at: usize| outline.tokens.get(at).map_or("", |token| token.text);
        let found = &outline.pieces[piece];
        found.own.iter().filter(|at| !found.declares.contains(at)).filter_map(move |&at| {
            let token = &outline.tokens[at];
            let is_type_argument =
                |next: &usize| !matches!(text(*next), ">" | ";" | "(" | ")" | "");
            let open = if text(at + 1) == "<" {
                (at + 1..).find(|next| !is_type_argument(next))? + 1
            } else {
                at + 1
            };
            let is_call = token.word.is_some()
                && text(open) == "("
                && !KEYWORDS.split_whitespace().any(|word| word == token.text);
            is_call.then(|| (token, text(open + 1) != ")"))
        })
    }

    /// How rare its own text is. A call into a library stands for code that was not searched.
    fn oddity(&self, piece: usize) -> i32 {
        let is_foreign = |name: &Token| {
            name.word.is_some_and(|word| self.search.uses.declarers(word, name.at).next().is_none())
        };
        let is_statement = self.search.outline.pieces[piece].kind == Kind::Statement;
        let foreign = self.calls(piece).filter(|(name, _)| is_statement && is_foreign(name));
        self.oddity_of_form(piece)
            + foreign.map(|(_, has_arguments)| 1 + i32::from(has_arguments)).max().unwrap_or(0)
    }

    /// Points for the rare language features in a piece's own text. Each feature counts once.
    fn oddity_of_form(&self, piece: usize) -> i32 {
        const RARE_TYPES: [&str; 7] =
            ["_Float", "_Complex", "_BitInt", "__int128", "__uint128", "__float128", "__bf16"];
        let outline = self.search.outline;
        let tokens: Vec<&Token> = outline.own(piece).collect();
        let text = |at: usize| tokens.get(at).map_or("", |token| token.text);
        let (mut forms, mut depth) = (BTreeSet::new(), 0);
        for (at, token) in tokens.iter().enumerate() {
            depth += i32::from(token.text == "(") - i32::from(token.text == ")");
            let follows_value = at > 0
                && (tokens[at - 1].word.is_some() || matches!(text(at - 1), "]" | ")" | "["));
            if token.pragma.is_some() && matches!(token.text, "for" | "while" | "do") {
                forms.insert(("unrolled", 2));
            }
            forms.insert(match (token.text, text(at + 1)) {
                ("asm" | "__asm__" | "__asm", _) => ("assembly", 4),
                ("[", "[") => ("attribute", 3),
                ("auto", _) if depth > 0 && text(0) != "for" => ("auto parameter", 3),
                ("struct" | "union" | "class", "{") => ("unnamed type", 3),
                ("[", _) if !follows_value => ("lambda", 2),
                ("(", "{") => ("statement expression", 2),
                ("." | "->", "~") => ("destructor call", 2),
                (
                    "goto" | "try" | "throw" | "typeid" | "new" | "delete" | "virtual" | "requires"
                    | "co_await",
                    _,
                ) => (token.text, 2),
                ("..." | "decltype" | "union" | "noinline" | "__noinline__", _) => (token.text, 1),
                (word, _) if word.starts_with("__builtin_") => ("builtin", 2),
                (word, _) if RARE_TYPES.iter().any(|prefix| word.starts_with(prefix)) => {
                    ("rare type", 3)
                }
                (number, "]") if integer_value(number).is_some_and(|length| length > 4000) => {
                    ("large array", 2)
                }
                _ => ("", 0),
            });
        }
        forms.iter().map(|(_, points)| points).sum()
    }

    /// Whether the piece has a word that the compiler's message names, such as `shared` or
    /// `cp.async`.
    fn shares_word_with_message(&self, piece: usize) -> bool {
        let Clues { message, .. } = self.clues;
        let quoted = message
            .split('\'')
            .skip(1)
            .step_by(2)
            .filter(|word| word.len() > 1 && !word.starts_with("sm_"));
        let spaces = ["shared", "constant"]
            .into_iter()
            .filter(|space| message.contains(&format!("{space} data")));
        let words: Vec<String> = quoted.chain(spaces).map(function_name).collect();
        let is_kernel = self.search.outline.is_kernel(piece);
        let holds = |token: &Token, word: &str| match token.text.strip_prefix('"') {
            Some(literal) => literal.contains(word),
            None => {
                !is_kernel
                    && token.text.trim_matches('_') == word.rsplit("::").next().unwrap_or(word)
            }
        };
        self.search.outline.own(piece).any(|token| words.iter().any(|word| holds(token, word)))
    }
}
