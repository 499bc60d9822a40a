//! Takes CUDA's own syntax out of the tokens. What it takes out stays on record as marks.

use super::condition::{Estimate, Operand, evaluate};
use super::lexer::Kind;
use super::mend::mend;
use super::token::{Token, seek, tokenize};
use super::{Cursor, library_macros};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Qualifier {
    Global,
    Device,
    Host,
    Tile,
    Shared,
    Constant,
    NoInline,
    ForceInline,
    NoReturn,
    /// `__attribute__((used))`, which keeps a function that nothing calls.
    Used,
    Packed,
    /// A macro or attribute that we cannot see through: it may change the execution space or the
    /// layout.
    Opaque,
}

#[derive(Clone, Debug, PartialEq)]
pub enum MarkKind {
    Qualifier(Qualifier),
    /// `<<<...>>>`, before the arguments of the launch.
    Launch,
    /// `#pragma unroll`, with its count if any.
    Unroll(Expression),
    Align(Expression),
    /// `__launch_bounds__`, with each of its arguments.
    LaunchBounds(Vec<Expression>),
    /// `__maxnreg__`.
    MaxRegisters(Expression),
    /// `#pragma pack`, with its arguments.
    Pack(Expression),
    /// A pragma that pushes or pops the warning state.
    Diagnostic,
    /// The `extern` of `extern template`.
    ExternTemplate,
}

impl MarkKind {
    /// The words by which a rule's triggers find it, however it was spelled.
    pub(super) fn words(&self) -> &'static [&'static str] {
        match self {
            Self::Qualifier(Qualifier::Global) => &["__global__"],
            Self::Qualifier(Qualifier::Device) => &["__device__"],
            Self::Qualifier(Qualifier::Tile) => &["__tile__"],
            Self::Qualifier(Qualifier::Shared) => &["__shared__"],
            Self::Qualifier(Qualifier::Constant) => &["__constant__"],
            Self::Qualifier(Qualifier::NoInline) => &["__noinline__"],
            Self::Qualifier(Qualifier::ForceInline) => &["__forceinline__"],
            Self::Qualifier(Qualifier::NoReturn) => &["noreturn"],
            Self::Unroll(_) => &["unroll"],
            Self::Launch => &["<<<"],
            Self::ExternTemplate => &["<extern template>"],
            _ => &[],
        }
    }
}

/// The argument of a pragma or an attribute.
#[derive(Clone, Debug)]
pub struct Expression(pub(super) Vec<Token>);

/// Where its tokens are written plays no part.
impl PartialEq for Expression {
    fn eq(&self, other: &Self) -> bool {
        self.0
            .iter()
            .map(|token| (&token.text, token.branch))
            .eq(other.0.iter().map(|token| (&token.text, token.branch)))
    }
}

impl Expression {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn value(&self, constant: &dyn Fn(&str) -> Option<i128>) -> Option<i128> {
        let resolve = |operand: Operand| match operand {
            Operand::Name(name) => constant(name).map_or(Estimate::UNKNOWN, Estimate::exactly),
            Operand::Defined(_) => Estimate::UNKNOWN,
        };
        evaluate(&self.0, &resolve).value()
    }
}

/// Something taken out, and the first and last of its tokens.
pub struct Removal {
    /// The index of the next token that stays.
    pub before: usize,
    pub kind: MarkKind,
    pub first: Token,
    pub last: Token,
}

impl Removal {
    pub(super) fn of(kind: MarkKind, tokens: &[Token], before: usize) -> Self {
        Self { before, kind, first: tokens[0].clone(), last: tokens[tokens.len() - 1].clone() }
    }
}

#[derive(Default)]
pub struct Masked {
    pub tokens: Vec<Token>,
    pub removals: Vec<Removal>,
    /// The indices of the tokens at which masking does not depend on anything before them.
    pub fresh_starts: Vec<usize>,
}

fn qualifiers(word: &str) -> Option<&'static [Qualifier]> {
    Some(match word {
        "__global__" => &[Qualifier::Global],
        "__device__" | "__managed__" => &[Qualifier::Device],
        "__host__" => &[Qualifier::Host],
        "__tile__" | "__tile_global__" => &[Qualifier::Tile],
        "__shared__" => &[Qualifier::Shared],
        "__constant__" => &[Qualifier::Constant],
        "__noinline__" => &[Qualifier::NoInline],
        "__forceinline__" | "__forceinline" => &[Qualifier::ForceInline],
        "__restrict__"
        | "__restrict"
        | "__grid_constant__"
        | "__inline_hint__"
        | "__extension__"
        | "__nv_pure__"
        | "__cdecl"
        | "__stdcall"
        | "CUDART_CB"
        | "CUDARTAPI"
        | "CUDAAPI"
        | library_macros::UNWRAP => &[],
        _ => return None,
    })
}

pub fn is_cuda_keyword(word: &str) -> bool {
    word.ends_with("__")
        && (qualifiers(word).is_some() || matches!(word, "__launch_bounds__" | "__align__"))
}

pub fn mask(mut tokens: Vec<Token>) -> Masked {
    let removals = Masker::remove_cuda(&mut tokens);
    mend(&tokens, removals)
}

/// A sweep over the tokens. Each step handles the construct at an index and returns the index
/// after it, or `None` to keep the token.
#[derive(Default)]
struct Masker {
    removals: Vec<Removal>,
    /// How many tokens have stayed so far.
    kept: usize,
}

impl Masker {
    /// This sweep only takes tokens out, so it works in place.
    fn remove_cuda(tokens: &mut Vec<Token>) -> Vec<Removal> {
        let (mut masker, mut at) = (Masker::default(), 0);
        while at < tokens.len() {
            if let Some(next) = masker.cuda(tokens, at) {
                at = next;
            } else {
                if masker.kept < at {
                    tokens.swap(masker.kept, at);
                }
                masker.kept += 1;
                at += 1;
            }
        }
        tokens.truncate(masker.kept);
        masker.removals
    }

    fn mark(&mut self, kind: MarkKind, tokens: &[Token]) {
        self.removals.push(Removal::of(kind, tokens, self.kept));
    }

    fn cuda(&mut self, tokens: &[Token], at: usize) -> Option<usize> {
        let token = &tokens[at];
        if token.is("<<")
            && tokens.text(at + 1) == "<"
            && tokens.text(self.kept.wrapping_sub(1)) != "operator"
        {
            let end = launch_end(tokens, at + 2)?;
            self.mark(MarkKind::Launch, &tokens[at..end]);
            return Some(end);
        }
        if !token.text.starts_with(['_', 'C']) {
            return None;
        }
        if let Some(found) = qualifiers(&token.text) {
            for &qualifier in found {
                self.mark(MarkKind::Qualifier(qualifier), &tokens[at..=at]);
            }
            return Some(at + 1);
        }
        let handle: fn(&mut Self, &[Token], &[Token]) = match token.text.as_str() {
            "__cluster_dims__" | "__block_size__" => |_, _, _| {},
            "__launch_bounds__" => |this, whole, inside| {
                let arguments = inside.split(|token| token.is(","));
                let arguments = arguments.map(|tokens| Expression(tokens.into()));
                this.mark(MarkKind::LaunchBounds(arguments.collect()), whole);
            },
            "__maxnreg__" => |this, whole, inside| {
                this.mark(MarkKind::MaxRegisters(Expression(inside.into())), whole);
            },
            "__align__" | "__builtin_align__" | "__CUDA_ALIGN__" => {
                |this, whole, inside| this.mark(MarkKind::Align(Expression(inside.into())), whole)
            }
            "__attribute__" | "__attribute" | "__declspec" | "_declspec" => Self::attributes,
            "__pragma" => Self::pragma,
            "_Pragma" => |this, whole, inside| {
                let text = inside.text(0).trim_matches('"');
                this.pragma(whole, &tokenize(text, 0..text.len()));
            },
            _ => return None,
        };
        let close = tokens.closing(at + 1)?;
        if !tokens[at + 1].is("(") {
            return None;
        }
        handle(self, &tokens[at..=close], &tokens[at + 2..close]);
        Some(close + 1)
    }

    fn pragma(&mut self, whole: &[Token], inside: &[Token]) {
        let Some((name, rest)) = inside.split_first() else { return };
        match name.text.as_str() {
            "unroll" => self.mark(MarkKind::Unroll(Expression(rest.into())), whole),
            "nounroll" => self.mark(MarkKind::Unroll(Expression(vec![name.made("1")])), whole),
            _ if !name.is("pack")
                && inside.iter().any(|token| token.is("push") || token.is("pop")) =>
            {
                self.mark(MarkKind::Diagnostic, whole)
            }
            "pack" => self.mark(MarkKind::Pack(Expression(rest.into())), whole),
            _ => {}
        }
    }

    fn attributes(&mut self, whole: &[Token], inside: &[Token]) {
        for (at, name) in inside.iter().enumerate() {
            let qualifier = match name.text.trim_matches('_') {
                "aligned" | "align" => {
                    let argument =
                        inside.closing(at + 1).map_or(&[][..], |close| &inside[at + 1..=close]);
                    self.mark(MarkKind::Align(Expression(argument.into())), whole);
                    continue;
                }
                "global" => Qualifier::Global,
                "device" => Qualifier::Device,
                "host" => Qualifier::Host,
                "shared" => Qualifier::Shared,
                "constant" => Qualifier::Constant,
                "noinline" => Qualifier::NoInline,
                "always_inline" => Qualifier::ForceInline,
                "noreturn" => Qualifier::NoReturn,
                "used" => Qualifier::Used,
                "packed" => Qualifier::Packed,
                "vector_size" | "ext_vector_type" | "mode" => Qualifier::Opaque,
                _ => continue,
            };
            self.mark(MarkKind::Qualifier(qualifier), whole);
        }
    }
}

/// The index of the `(` after a launch configuration that starts at `at`. Formatters split `>>>`
/// anywhere.
fn launch_end(tokens: &[Token], mut at: usize) -> Option<usize> {
    let mut angles = 0;
    loop {
        let next = seek(tokens, at, |token| token.kind == Kind::Punctuation)?;
        (at, angles) = (next, if next == at { angles } else { 0 });
        match tokens.text(at) {
            "(" if angles >= 3 => return Some(at),
            "(" | "[" | "{" => (at, angles) = (tokens.closing(at)?, 0),
            closer @ (">" | ">>") => angles += closer.len(),
            "" | ";" | ")" | "}" => return None,
            _ => angles = 0,
        }
        at += 1;
    }
}
