//! Rewrites valid C++ that the grammar rejects or misreads, and macros whose definition we lack.

mod angles;
mod position;
mod punctuation;
mod shapes;
mod words;

use std::ops::Range;

use super::decorators;
use super::lexer::Kind;
use super::mask::{MarkKind, Masked, Removal};
use super::token::{Spelling, Token};

/// `earlier` is what the mask has taken out of the tokens.
pub(super) fn mend(tokens: &[Token], earlier: Vec<Removal>) -> Masked {
    let (mut mender, mut earlier, mut at) = (Mender::default(), earlier.into_iter().peekable(), 0);
    mender.output.tokens.reserve(tokens.len() + tokens.len() / 16);
    loop {
        while let Some(removal) = earlier.next_if(|removal| removal.before <= at) {
            mender.output.removals.push(Removal { before: mender.kept(), ..removal });
        }
        let Some(token) = tokens.get(at) else { return mender.output };
        if let Some(next) = mender.rewrite(tokens, at) {
            at = next;
        } else {
            mender.keep(token.clone());
            at += 1;
        }
    }
}

/// A sweep over the tokens. Each step handles the construct at an index and returns the index
/// after it, or `None` to keep the token.
#[derive(Default)]
struct Mender {
    output: Masked,
    context: decorators::Context,
}

impl Mender {
    fn rewrite(&mut self, tokens: &[Token], at: usize) -> Option<usize> {
        match tokens[at].kind {
            Kind::Word => self.word(tokens, at),
            Kind::Punctuation => self.punctuation(tokens, at),
            Kind::Quoted => self.string(tokens, at),
            Kind::Number | Kind::Comment => None,
        }
    }

    fn kept(&self) -> usize {
        self.output.tokens.len()
    }

    #[inline]
    fn keep(&mut self, token: Token) {
        self.context.advance(&token, self.output.tokens.last());
        if self.context.is_at_namespace_scope() && matches!(token.text.as_str(), ";" | "{" | "}") {
            self.output.fresh_starts.push(self.kept() + 1);
        }
        self.output.tokens.push(token);
    }

    fn keep_all(&mut self, tokens: &[Token]) {
        for token in tokens {
            self.keep(token.clone());
        }
    }

    fn insert(&mut self, at: &Token, texts: &[&str]) {
        for text in texts {
            self.keep(at.made(text));
        }
    }

    fn replace(&mut self, token: &Token, replacement: &[&str]) {
        match (replacement, &token.spelling) {
            // The token keeps its position in the macro's definition, so that a fix can find it.
            ([text], Spelling::MacroBody(..)) => {
                self.keep(Token { spelling: token.spelling.clone(), ..token.made(text) })
            }
            _ => self.insert(token, replacement),
        }
    }

    fn mark(&mut self, kind: MarkKind, tokens: &[Token]) {
        self.output.removals.push(Removal::of(kind, tokens, self.kept()));
    }

    fn previous(&self) -> &str {
        self.output.tokens.last().map_or("", |token| &token.text)
    }

    fn mend_all(&mut self, tokens: &[Token], range: Range<usize>) {
        let mut at = range.start;
        while at < range.end {
            at = self.rewrite(&tokens[..range.end], at).unwrap_or_else(|| {
                self.keep(tokens[at].clone());
                at + 1
            });
        }
    }

    fn parenthesise(&mut self, tokens: &[Token], range: Range<usize>) -> usize {
        self.insert(&tokens[range.start], &["("]);
        self.mend_all(tokens, range.clone());
        self.insert(&tokens[range.end - 1], &[")"]);
        range.end
    }

    /// Call this after changing the kept tokens from index `from` on.
    fn move_marks(&mut self, from: usize, moved: impl Fn(usize) -> usize) {
        for removal in self.output.removals.iter_mut().rev().take_while(|it| it.before > from) {
            removal.before = moved(removal.before);
        }
    }
}

/// The name that is put where the grammar needs one and C++ has none.
pub const UNNAMED: &str = "__unnamed";

/// The name that an unnamed bit-field gets.
pub const UNNAMED_FIELD: &str = "__unnamed_field";

/// The grammar rejects `a.operator[](i)`, so the operator is spelled as a plain name.
fn operator_as_word(symbol: &str) -> String {
    let digits: String = symbol.bytes().map(|byte| format!("{byte:02x}")).collect();
    format!("{OPERATOR_PREFIX}{digits}")
}

const OPERATOR_PREFIX: &str = "__operator_";

/// Undoes `operator_as_word`.
pub fn word_as_operator(word: &str) -> Option<String> {
    let pairs = word.strip_prefix(OPERATOR_PREFIX)?.as_bytes().chunks(2);
    let byte = |pair| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok().map(char::from);
    Some(format!("operator{}", pairs.map(byte).collect::<Option<String>>()?))
}
