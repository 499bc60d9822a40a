//! Turns CUDA into C++ that the grammar reads. What it takes out stays on record as marks.

use std::ops::Range;

use super::condition::{Estimate, Operand, evaluate};
use super::decorators::{self, Guess};
use super::lexer::Kind;
use super::token::{Spelling, Token, seek, tokenize};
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
            .map(|token| (&token.text, token.doubtful))
            .eq(other.0.iter().map(|token| (&token.text, token.doubtful)))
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
    Masker::mend_grammar(&tokens, removals)
}

/// One sweep over the tokens. Each step handles the construct at an index and returns the index
/// after it, or `None` to keep the token.
#[derive(Default)]
struct Masker {
    output: Masked,
    /// How many tokens have stayed so far.
    kept: usize,
    context: decorators::Context,
}

impl Masker {
    /// This sweep only takes tokens out, so it works in place.
    fn remove_cuda(tokens: &mut Vec<Token>) -> Vec<Removal> {
        let (mut masker, mut at) = (Masker::default(), 0);
        while at < tokens.len() {
            if let Some(next) = masker.cuda(tokens, at) {
                at = next;
            } else {
                tokens.swap(masker.kept, at);
                masker.kept += 1;
                at += 1;
            }
        }
        tokens.truncate(masker.kept);
        masker.output.removals
    }

    fn mend_grammar(tokens: &[Token], earlier: Vec<Removal>) -> Masked {
        let (mut masker, mut earlier, mut at) =
            (Masker::default(), earlier.into_iter().peekable(), 0);
        masker.output.tokens.reserve(tokens.len() + tokens.len() / 16);
        loop {
            while let Some(removal) = earlier.next_if(|removal| removal.before <= at) {
                masker.output.removals.push(Removal { before: masker.kept, ..removal });
            }
            let Some(token) = tokens.get(at) else { return masker.output };
            if let Some(next) = masker.grammar(tokens, at) {
                at = next;
            } else {
                masker.keep(token.clone());
                at += 1;
            }
        }
    }

    #[inline]
    fn keep(&mut self, token: Token) {
        self.context.advance(&token, self.output.tokens.last());
        self.kept += 1;
        if self.context.is_at_namespace_scope() && matches!(token.text.as_str(), ";" | "{" | "}") {
            self.output.fresh_starts.push(self.kept);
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

    fn mark(&mut self, kind: MarkKind, tokens: &[Token]) {
        let (first, last) = (tokens[0].clone(), tokens[tokens.len() - 1].clone());
        self.output.removals.push(Removal { before: self.kept, kind, first, last });
    }

    fn previous(&self) -> &str {
        self.output.tokens.last().map_or("", |token| &token.text)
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
            "__launch_bounds__" | "__cluster_dims__" | "__maxnreg__" | "__block_size__" => {
                |_, _, _| {}
            }
            "__align__" | "__builtin_align__" => {
                |this, whole, inside| this.mark(MarkKind::Align(Expression(inside.into())), whole)
            }
            "__attribute__" | "__attribute" | "__declspec" => Self::attributes,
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
                "packed" => Qualifier::Packed,
                "vector_size" | "ext_vector_type" | "mode" => Qualifier::Opaque,
                _ => continue,
            };
            self.mark(MarkKind::Qualifier(qualifier), whole);
        }
    }

    /// Rewrites valid C++ that the grammar rejects or misreads, and macros whose definition we
    /// lack.
    fn grammar(&mut self, tokens: &[Token], at: usize) -> Option<usize> {
        let token = &tokens[at];
        let next = |distance: usize| tokens.text(at + distance);
        let (replacement, length): (&[&str], usize) = match token.text.as_str() {
            "typename" if names_dependent_type(tokens, at + 1) => (&[], 1),
            "__asm" | "__asm__" => (&["asm"], 1),
            // The grammar reads `(f(a)) && b` as a cast of `&&b`.
            "&&" if self.context.is_in_code() && follows_parenthesised_call(tokens, at) => {
                (&["and"], 1)
            }
            "__volatile" => (&["volatile"], 1),
            "__inline__" | "__inline" => (&["inline"], 1),
            "typeof" | "__typeof" | "__typeof__" => (&["decltype"], 1),
            "=" if matches!(self.previous(), "*" | "&" | "&&") => (&["_", "="], 1),
            "{" if self.previous() == "=" && next(1) == "}" && matches!(next(2), "," | ")") => {
                (&["0"], 2)
            }
            "=" if next(1) == "delete" && next(2) == ";" && !self.context.is_in_class() => (&[], 2),
            "(" if self.initialises_reference(tokens, at) => (&["=", "("], 1),
            "{" if self.previous() == "="
                && !self.context.is_in_code()
                && tokens.closing(at).is_some_and(|close| tokens.text(close + 1) == ")") =>
            {
                (&["0"], tokens.closing(at)? + 1 - at)
            }
            "operator" if self.context.is_in_code() && matches!(self.previous(), "." | "->") => {
                return self.operator_call(tokens, at);
            }
            "operator" if [1, 2, 3].map(next) == ["(", ")", "("] && self.context.is_in_code() => {
                self.insert(token, &[&operator_as_word("()")]);
                return Some(at + 3);
            }
            "operator"
                if self.context.is_in_code()
                    && matches!(self.previous(), ";" | "{" | "}" | "(" | "=" | "return")
                    && (!tokens.is_word(at + 1) || self.previous() == "return") =>
            {
                return self.operator_call(tokens, at);
            }
            // The grammar has only `.*`.
            "->*" if self.previous() != "operator" => (&[".*"], 1),
            "->" if next(1) == "*" && self.previous() != "operator" => (&[".*"], 2),
            // `p->T::~T()`
            "." | "->" if next(2) == "::" && next(3) == "~" => {
                self.keep(token.clone());
                return Some(at + 3);
            }
            // The grammar reads `a.f<1>(b)` as two comparisons.
            "." | "->" if self.context.is_in_code() && calls_template(tokens, at + 1) => {
                self.keep(token.clone());
                self.insert(token, &["template"]);
                return Some(at + 1);
            }
            // `typeid(T)` reads like `sizeof(T)`, and neither runs any code.
            "typeid" => {
                let close = tokens.closing(at + 1)?;
                self.insert(token, &["typeid", "(", "sizeof"]);
                self.keep_all(&tokens[at + 1..=close]);
                self.insert(&tokens[close], &[")"]);
                return Some(close + 1);
            }
            "enum" if next(1) == ":" => (&["enum", "_"], 1),
            // `new T*[n]`
            "*" if self.allocates() && matches!(next(1), "[" | "*" | ";" | "(") => (&[], 1),
            // `M C::*` becomes a plain pointer.
            "::" if next(1) == "*" => {
                let start = last_name_start(&self.output.tokens)?;
                self.output.tokens.truncate(start);
                self.move_marks(start, |_| start);
                (&[], 1)
            }
            "const" if self.previous() == "new" => (&[], 1),
            "const" | "noexcept" if self.ends_function_typedef(tokens, at) => (&[], 1),
            "inline" if next(1) == "friend" || [1, 2].map(next) == ["constexpr", "friend"] => {
                (&[], 1)
            }
            // `using Bases::f...;`
            "..." if next(1) == ";" => (&[], 1),
            // No case of `case 1 ... 4:` is known to be taken.
            "..." if self.is_in_case_label() => (&["^", "__case_range", "^"], 1),
            "..." if self.previous() == "*" && tokens.is_word(at + 1) => {
                return self.pack_of_pointers(tokens, at);
            }
            ":" if self.starts_unnamed_field(tokens, at) => (&[UNNAMED_FIELD, ":"], 1),
            "=" if let Some(end) = compound_default_type_end(tokens, at) => {
                self.keep(token.clone());
                self.insert(token, &["__type", "<"]);
                self.mend_all(tokens, at + 1..end);
                self.insert(&tokens[end], &[">"]);
                return Some(end);
            }
            // The macros of <inttypes.h> that stand for a part of a format.
            word if word.starts_with("PRI") && self.previous().ends_with('"') => (&[], 1),
            "unsigned"
                if next(1) == "(" && matches!(self.previous(), "(" | "=" | "," | "return") =>
            {
                (&["uint32_t"], 1)
            }
            "extern" if next(1) == "template" => {
                self.mark(MarkKind::ExternTemplate, &tokens[at..=at]);
                (&[], 1)
            }
            "template" if matches!(next(1), "class" | "struct") => {
                let end = seek(tokens, at, |token| token.is(";"))?;
                self.keep_all(&tokens[at..end]);
                self.insert(token, &["_"]);
                return Some(end);
            }
            "decltype" if let Some(close) = comma_expression_end(tokens, at + 1) => {
                self.keep_all(&tokens[at..at + 2]);
                self.insert(&tokens[at + 1], &["("]);
                self.mend_all(tokens, at + 2..close);
                self.insert(&tokens[close], &[")"]);
                return Some(close);
            }
            // The grammar takes arguments only after a type's name, so `decltype(x){}` becomes
            // `decltype(x)::_{}`.
            "decltype"
                if matches!(
                    self.previous(),
                    "<" | "("
                        | ","
                        | "="
                        | "return"
                        | "+"
                        | "-"
                        | "*"
                        | "/"
                        | "?"
                        | "<<"
                        | "&"
                        | "|"
                        | "=="
                ) =>
            {
                let close = tokens
                    .closing(at + 1)
                    .filter(|&close| matches!(tokens.text(close + 1), "{" | "("))?;
                self.keep_all(&tokens[at..=close]);
                self.insert(&tokens[close], &["::", "_"]);
                return Some(close + 1);
            }
            "offsetof" | "__builtin_offsetof" if next(1) == "(" => {
                return self.offset_of(tokens, at);
            }
            _ => return self.unknown_macro(tokens, at),
        };
        match (replacement, &token.spelling) {
            // The token keeps its position in the macro's definition, so that a fix can find it.
            ([text], Spelling::MacroBody(..)) => {
                self.keep(Token { spelling: token.spelling.clone(), ..token.made(text) })
            }
            _ => self.insert(token, replacement),
        }
        Some(at + length)
    }

    fn mend_all(&mut self, tokens: &[Token], range: Range<usize>) {
        let mut at = range.start;
        while at < range.end {
            at = self.grammar(&tokens[..range.end], at).unwrap_or_else(|| {
                self.keep(tokens[at].clone());
                at + 1
            });
        }
    }

    /// Call this after changing the kept tokens from index `from` on.
    fn move_marks(&mut self, from: usize, moved: impl Fn(usize) -> usize) {
        self.kept = self.output.tokens.len();
        for removal in self.output.removals.iter_mut().rev().take_while(|it| it.before > from) {
            removal.before = moved(removal.before);
        }
    }

    fn operator_call(&mut self, tokens: &[Token], at: usize) -> Option<usize> {
        let open = seek(tokens, at + 2, |token| token.is("(") || token.is(";"))?;
        let symbol: String = tokens[at + 1..open].iter().map(|part| &*part.text).collect();
        self.insert(&tokens[at], &[&operator_as_word(&symbol)]);
        Some(open)
    }

    /// The parameter `T*... name` becomes `__type<T*>... name`.
    fn pack_of_pointers(&mut self, tokens: &[Token], at: usize) -> Option<usize> {
        let (kept, mut depth) = (&mut self.output.tokens, 0);
        let earlier = kept.iter().rev().take(MAX_DISTANCE);
        let length =
            earlier.take_while(|it| !matches!(&*it.text, ";" | "{" | "}")).position(|token| {
                depth += angle_nesting(token) + token.nesting();
                depth > 0 || (depth == 0 && token.is(","))
            })?;
        let start = kept.len() - length;
        let opening = ["__type", "<"].map(|text| kept[start].made(text));
        kept.splice(start..start, opening);
        self.move_marks(start, |before| before + 2);
        self.insert(&tokens[at], &[">", "..."]);
        Some(at + 1)
    }

    /// The tokens of the current statement that were kept, the last first.
    fn statement(&self) -> impl Iterator<Item = &Token> {
        let earlier = self.output.tokens.iter().rev().take(MAX_DISTANCE);
        earlier.take_while(|token| !matches!(token.text.as_str(), ";" | "{" | "}" | ":"))
    }

    fn is_in_case_label(&self) -> bool {
        self.context.is_in_code()
            && self.previous() != "sizeof"
            && self.statement().last().is_some_and(|first| first.is("case"))
    }

    /// `typedef int (*F)() const;`
    fn ends_function_typedef(&self, tokens: &[Token], at: usize) -> bool {
        self.previous() == ")"
            && matches!(tokens.text(at + 1), ";" | "noexcept")
            && self.statement().last().is_some_and(|first| first.is("typedef"))
    }

    /// `int : 3;` or `int a : 1, : 3;`
    fn starts_unnamed_field(&self, tokens: &[Token], at: usize) -> bool {
        self.context.is_in_class()
            && tokens.get(at + 1).is_some_and(|width| width.kind == Kind::Number)
            && (matches!(self.previous(), "," | "int" | "unsigned" | "char" | "short" | "long")
                || self.statement().count() == 1)
    }

    /// Whether the tokens that were kept last are `new` and a type.
    fn allocates(&self) -> bool {
        const MAX_LENGTH: usize = 20;
        let is_of_type = |token: &&Token| {
            token.is_word() || matches!(&*token.text, "::" | "<" | ">" | ">>" | ",")
        };
        let earlier = self.output.tokens.iter().rev().take(MAX_LENGTH);
        earlier.take_while(is_of_type).any(|token| token.is("new")) && self.previous() != "new"
    }

    /// In `const T& name("text")`, the grammar expects parameters.
    fn initialises_reference(&self, tokens: &[Token], at: usize) -> bool {
        let is_value = |token: &Token| {
            matches!(token.kind, Kind::Quoted | Kind::Number)
                || (token.is("[") && tokens.text(at + 2) != "[")
        };
        let mut statement = self
            .output
            .tokens
            .iter()
            .rev()
            .take_while(|token| !matches!(token.text.as_str(), ";" | "{" | "}" | "=" | "("));
        matches!(tokens.text(at.wrapping_sub(2)), "&" | "&&")
            && tokens.get(at + 1).is_some_and(is_value)
            && statement.any(|token| token.is("const") || token.is("auto") || token.is("static"))
    }

    /// The grammar's `offsetof` takes only a plain member, so it becomes
    /// `__builtin_offsetof<Type>(member)`.
    fn offset_of(&mut self, tokens: &[Token], at: usize) -> Option<usize> {
        let close = tokens.closing(at + 1)?;
        let mut depth = 0;
        let comma = (at + 2..close).rev().find(|&index| {
            depth += tokens[index].nesting();
            depth == 0 && tokens[index].is(",")
        })?;
        self.insert(&tokens[at], &["__builtin_offsetof"]);
        self.insert(&tokens[at + 1], &["<"]);
        self.keep_all(&tokens[at + 2..comma]);
        self.insert(&tokens[comma], &[">", "("]);
        Some(comma + 1)
    }

    fn unknown_macro(&mut self, tokens: &[Token], at: usize) -> Option<usize> {
        let (guess, end) = self.context.guess(tokens, at, self.output.tokens.last())?;
        let name = &tokens[at];
        match guess {
            Guess::Decorator => self.mark(MarkKind::Qualifier(Qualifier::Opaque), &tokens[at..end]),
            Guess::Type => self.keep(name.clone()),
            Guess::Loop => self.insert(name, &["while", "(", &name.text, ")"]),
            Guess::FunctionHead => self.insert(name, &["void", &name.text, "(", ")"]),
        }
        Some(end)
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

/// Whether something like `f<a, b>(` starts at `at`. In `a.x < b && c > (d)` it does not.
fn calls_template(tokens: &[Token], at: usize) -> bool {
    const MAX_LENGTH: usize = 40;
    if tokens.text(at + 1) != "<" || matches!(tokens.text(at), "template" | "operator") {
        return false;
    }
    let near = &tokens[at + 1..tokens.len().min(at + MAX_LENGTH)];
    near.after_angles(0).is_some_and(|end| {
        let is_condition = |token: &Token| matches!(&*token.text, "&&" | "||" | "?" | ";");
        near.text(end) == "(" && !near[..end].iter().any(is_condition)
    })
}

/// How far a rewrite looks for the other end of what it rewrites.
const MAX_DISTANCE: usize = 200;

/// The name that an unnamed bit-field gets.
pub const UNNAMED_FIELD: &str = "__unnamed_field";

/// Leaves out the tokens that are far after `at`. This also bounds how deep rewrites nest.
fn nearby(tokens: &[Token], at: usize) -> &[Token] {
    &tokens[..tokens.len().min(at + MAX_DISTANCE)]
}

fn angle_nesting(token: &Token) -> i32 {
    match token.text.as_str() {
        "<" => 1,
        ">" => -1,
        ">>" => -2,
        _ => 0,
    }
}

/// Where the name, such as `a::C<int>`, that the tokens end in begins.
fn last_name_start(tokens: &[Token]) -> Option<usize> {
    let mut depth = 0;
    for at in (0..tokens.len()).rev().take(MAX_DISTANCE) {
        depth += angle_nesting(&tokens[at]);
        if matches!(tokens.text(at), ";" | "{" | "}") {
            return None;
        }
        if depth == 0 && tokens[at].is_word() && tokens.before(at) != "::" {
            return Some(at);
        }
    }
    None
}

/// For the `=` of `class T = const U*`: the end of a default that is more than a name.
fn compound_default_type_end(tokens: &[Token], at: usize) -> Option<usize> {
    let is_keyword = |at: usize| matches!(tokens.before(at), "class" | "typename");
    if !is_keyword(at) && !is_keyword(at.checked_sub(1)?) {
        return None;
    }
    let (tokens, mut depth, mut is_compound) = (nearby(tokens, at), 0, false);
    for end in tokens.outer(at + 1..tokens.len()) {
        depth += angle_nesting(&tokens[end]);
        if depth < 0 || (depth == 0 && tokens[end].is(",")) {
            return is_compound.then_some(end);
        }
        is_compound |= depth == 0 && matches!(tokens.text(end), "*" | "&" | "&&" | "const");
    }
    None
}

/// The partner of the `(` at `open`, if there is a comma operator between them.
fn comma_expression_end(tokens: &[Token], open: usize) -> Option<usize> {
    let tokens = nearby(tokens, open);
    let (close, mut depth) = (tokens.closing(open).filter(|_| tokens[open].is("("))?, 0);
    let has_comma = tokens.outer(open + 1..close).any(|at| {
        depth += angle_nesting(&tokens[at]);
        depth <= 0 && tokens[at].is(",")
    });
    has_comma.then_some(close)
}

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

/// Tells the `typename` of `typename T::x`, which can go, from that of a template parameter.
fn names_dependent_type(tokens: &[Token], at: usize) -> bool {
    match (tokens.text(at), tokens.text(at + 1)) {
        ("::" | "decltype", _) | (_, "::") => true,
        (_, "<") => tokens.after_angles(at + 1).is_some(),
        _ => false,
    }
}

/// Whether something like `(f(a))`, but not `decltype(f(a))`, stands before `at`.
fn follows_parenthesised_call(tokens: &[Token], at: usize) -> bool {
    const MAX_LENGTH: usize = 100;
    let mut depth = 0;
    let open = (at.saturating_sub(MAX_LENGTH)..at).rev().find(|&index| {
        depth += tokens[index].nesting();
        depth >= 0
    });
    let is_callee = |index: usize| tokens.get(index.wrapping_sub(1)).is_some_and(Token::is_word);
    tokens.text(at.wrapping_sub(2)) == ")"
        && open.is_some_and(|open| tokens[open].is("(") && !is_callee(open))
}
