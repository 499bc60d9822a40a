//! Guesses from its position what a macro stands for, when the header that defines it is not
//! available.

use smol_str::SmolStr;

use super::Cursor;
use super::token::Token;

pub enum Guess {
    /// `API void f()`, or a statement with no `;`.
    Decorator,
    /// `[=] GPU_LAMBDA (int i) { }`
    ExecutionSpace,
    /// `VECTOR(float) v;`
    Type,
    /// `FOR_EACH(i, n) { }`, which the grammar would read as a nested function.
    Loop,
    /// `else CHECK(ok)`, which brings its own `;`.
    Statement,
    /// `TEST(suite, 2d) { }`
    FunctionHead,
}

#[derive(Clone, Copy, PartialEq)]
enum Block {
    Namespace,
    Class,
    Code,
}

/// The blocks that are open, and what the current statement has begun as.
#[derive(Default)]
pub struct Context {
    blocks: Vec<Block>,
    opening: Option<Block>,
    /// The classes that the current declaration at namespace scope has named.
    classes: Vec<SmolStr>,
}

impl Context {
    pub fn advance(&mut self, token: &Token, previous: Option<&Token>) {
        let previous = previous.map_or("", |token| &token.text);
        if matches!(previous, "struct" | "class" | "union" | ")")
            && self.opening == Some(Block::Class)
        {
            self.classes.push(token.text.clone());
        } else if self.is_at_namespace_scope() {
            self.classes.clear();
        }
        match token.text.as_str() {
            "namespace" => self.opening = Some(Block::Namespace),
            "\"C\"" if previous == "extern" => self.opening = Some(Block::Namespace),
            "struct" | "class" | "union" | "enum" if !matches!(previous, "<" | "," | "(") => {
                self.opening = Some(Block::Class);
            }
            "{" => {
                let opening = self.opening.take();
                let opens_code = matches!(previous, ")" | "const" | "=");
                self.blocks.push(if opens_code {
                    Block::Code
                } else {
                    opening.unwrap_or(Block::Code)
                });
            }
            "}" => {
                self.blocks.pop();
            }
            ";" => self.opening = None,
            _ => {}
        }
    }

    /// Whether the position is outside every class and function, and outside the head of a class or
    /// namespace.
    pub fn is_at_namespace_scope(&self) -> bool {
        self.opening.is_none() && self.blocks.last().is_none_or(|&block| block == Block::Namespace)
    }

    pub fn is_in_code(&self) -> bool {
        self.blocks.last() == Some(&Block::Code)
    }

    pub fn is_in_class(&self) -> bool {
        self.blocks.last() == Some(&Block::Class)
    }

    pub fn is_in_class_named(&self, name: &str) -> bool {
        self.is_in_class() && self.classes.iter().any(|class| class == name)
    }

    /// Whether `Box(` in its class, or `Box<T>::Box(` outside it, stands at `at`.
    fn starts_constructor(&self, tokens: &[Token], at: usize) -> bool {
        let name = tokens.text(at);
        if self.is_in_class() {
            // After `alignas` or a qualifier, the name of the class is not among those noted.
            let has_initialisers = || tokens.text(tokens.after(at + 1)) == ":";
            return tokens.is_word(at)
                && tokens.text(at + 1) == "("
                && (self.is_in_class_named(name) || has_initialisers());
        }
        let after_class =
            if tokens.text(at + 1) == "<" { tokens.after_angles(at + 1) } else { Some(at + 1) };
        tokens.is_word(at)
            && after_class
                .is_some_and(|end| [0, 1, 2].map(|it| tokens.text(end + it)) == ["::", name, "("])
    }

    /// The guess for the word at `at`, and the index after what it covers.
    pub fn guess(
        &self,
        tokens: &[Token],
        at: usize,
        previous: Option<&Token>,
    ) -> Option<(Guess, usize)> {
        let name = &tokens[at];
        if !name.is_word() {
            return None;
        }
        let previous = previous.map_or("", |token| &token.text);
        let block = self.blocks.last().copied().unwrap_or(Block::Namespace);
        let starts_statement = matches!(previous, "" | ";" | "{" | "}");
        // Two capitals may well be a type's name, so they count only where no type can stand.
        let is_short =
            name.text.len() == 2 && name.text.bytes().all(|byte| byte.is_ascii_uppercase());
        if previous == "]"
            && block == Block::Code
            && (looks_like_macro(&name.text) || is_short)
            && starts_lambda_body(tokens, at + 1)
        {
            return Some((Guess::ExecutionSpace, at + 1));
        }
        if tokens.text(at + 1) != "(" {
            // `int const LIMIT{4};`, but not `void f() const OVERRIDE;`
            let is_variable = previous == "const"
                && tokens.text(at.wrapping_sub(2)) != ")"
                && matches!(tokens.text(at + 1), ";" | "{");
            let is_short_macro = is_short
                && (is_type_keyword(tokens.text(at + 1))
                    || (!is_keyword(tokens.text(at + 1)) && starts_declaration(tokens, at + 1))
                    || self.starts_constructor(tokens, at + 1));
            let is_decorator = (looks_like_macro(&name.text) || is_short_macro)
                && !is_variable
                && (decorates(tokens, at + 1, previous, block)
                    || self.starts_constructor(tokens, at + 1)
                    || follows_constant_pointer(tokens, at));
            return is_decorator.then_some((Guess::Decorator, at + 1));
        }
        // `void BOUNDS(256) name(...)`
        if block != Block::Code && is_type_keyword(previous) && looks_like_macro(&name.text) {
            let end = tokens.closing(at + 1)? + 1;
            let precedes_name = tokens.is_word(end)
                && !is_keyword(tokens.text(end))
                && !looks_like_macro(tokens.text(end))
                && tokens.text(end + 1) == "(";
            return precedes_name.then_some((Guess::Decorator, end));
        }
        let may_open_statement =
            starts_statement || (block == Block::Code && matches!(previous, ")" | "else"));
        if !may_open_statement || is_keyword(&name.text) {
            return None;
        }
        let end = tokens.closing(at + 1)? + 1;
        let guess = match (tokens.text(end), block) {
            ("{", Block::Code) => Guess::Loop,
            _ if !looks_like_macro(&name.text) => return None,
            (next, _) if !starts_statement => {
                let is_operator =
                    matches!(next, "and" | "or" | "xor" | "bitand" | "bitor" | "not_eq");
                let is_whole = next == "}" || (tokens.is_word(end) && !is_operator);
                // Another macro may be the head of a loop, or a pragma.
                let is_check = name.text.contains("CHECK") || name.text.contains("ASSERT");
                return (is_check && is_whole && follows_branch(tokens, at))
                    .then_some((Guess::Statement, end));
            }
            ("{", Block::Namespace) => Guess::FunctionHead,
            ("", _) | ("}" | ";", Block::Namespace | Block::Class) => Guess::Decorator,
            ("const" | "noexcept" | "override", Block::Class) => return None,
            (next, _) if tokens[end].is_word() => {
                let declares = !is_keyword(next) && matches!(tokens.text(end + 1), ";" | "[");
                if declares { Guess::Type } else { Guess::Decorator }
            }
            _ => return None,
        };
        // Dropping the arguments would give a clean parse, but would hide the code in them.
        let holds_code = tokens[at..end].iter().any(|token| token.is("{"));
        (!holds_code).then_some((guess, end))
    }
}

/// After an `else`, or after the condition of an `if`.
fn follows_branch(tokens: &[Token], at: usize) -> bool {
    const MAX_LENGTH: usize = 200;
    let mut depth = 0;
    let start = (0..at).rev().take(MAX_LENGTH).find(|&earlier| {
        depth += tokens[earlier].nesting();
        depth == 0
    });
    start.is_some_and(|start| tokens[start].is("else") || tokens.before(start) == "if")
}

/// As in `float* const RESTRICT name`.
fn follows_constant_pointer(tokens: &[Token], at: usize) -> bool {
    tokens.before(at) == "const" && tokens.before(at - 1) == "*" && tokens.is_word(at + 1)
}

/// Whether a lambda's parameters or body start at `at`.
fn starts_lambda_body(tokens: &[Token], at: usize) -> bool {
    tokens.text(at) == "{"
        || (tokens.text(at) == "("
            && matches!(tokens.text(tokens.after(at)), "{" | "->" | "mutable" | "noexcept"))
}

/// Whether a macro-like word can only be a decorator, given what stands before it and from `next`
/// on.
fn decorates(tokens: &[Token], next: usize, previous: &str, block: Block) -> bool {
    let Some(token) = tokens.get(next) else { return matches!(previous, "" | ";" | "}") };
    match token.text.as_str() {
        "}" => block == Block::Namespace || (block == Block::Code && previous == ";"),
        "~" => block == Block::Class,
        "{" | ";" if block != Block::Code => matches!(previous, ")" | "const"),
        // A conversion has no return type.
        "operator" if tokens.is_word(next + 1) => {
            !matches!(tokens.text(next + 1), "new" | "delete")
        }
        "and" | "or" | "xor" | "bitand" | "bitor" | "not_eq" | "final" | "operator"
        | "requires" => false,
        _ if !token.is_word() => false,
        "const" | "volatile" => starts_declaration(tokens, next),
        word if is_keyword(word) => true,
        _ if matches!(previous, "struct" | "class") => {
            matches!(tokens.text(next + 1), "{" | ":" | "final")
        }
        // A statement that lacks its `;`, before one that uses an object.
        _ if block == Block::Code && matches!(tokens.text(next + 1), "." | "->" | "::") => true,
        _ => {
            matches!(previous, "*" | "&")
                || is_type_keyword(previous)
                || starts_declaration(tokens, next)
        }
    }
}

/// Whether a type and then a name stand at `at`.
fn starts_declaration(tokens: &[Token], mut at: usize) -> bool {
    let skip = |mut at: usize, texts: &[&str]| {
        while texts.contains(&tokens.text(at)) {
            at += 1;
        }
        at
    };
    at = skip(at, &["const", "volatile"]);
    loop {
        if !tokens.get(at).is_some_and(Token::is_word) {
            return false;
        }
        at += 1;
        if tokens.text(at) == "<" {
            let Some(end) = tokens.after_angles(at) else { return false };
            at = end;
        }
        if tokens.text(at) != "::" {
            return tokens.get(skip(at, &["const", "*", "&", "&&"])).is_some_and(Token::is_word);
        }
        at += 1;
    }
}

pub fn looks_like_macro(word: &str) -> bool {
    let is_upper_case = word.len() > 2 && !word.bytes().any(|byte| byte.is_ascii_lowercase());
    is_upper_case
        || (word.starts_with("__")
            && word.ends_with("__")
            && !matches!(word, "__asm__" | "__volatile__"))
}

pub fn is_type_keyword(word: &str) -> bool {
    matches!(
        word,
        "void" | "bool" | "char" | "short" | "int" | "long" | "float" | "double" | "auto"
    )
}

pub fn is_keyword(word: &str) -> bool {
    is_type_keyword(word)
        || matches!(
            word,
            "alignas"
                | "alignof"
                | "asm"
                | "__asm__"
                | "break"
                | "case"
                | "catch"
                | "class"
                | "const"
                | "constexpr"
                | "continue"
                | "decltype"
                | "default"
                | "do"
                | "else"
                | "enum"
                | "explicit"
                | "extern"
                | "for"
                | "friend"
                | "goto"
                | "if"
                | "inline"
                | "namespace"
                | "noexcept"
                | "operator"
                | "private"
                | "protected"
                | "public"
                | "requires"
                | "return"
                | "signed"
                | "sizeof"
                | "static"
                | "static_assert"
                | "struct"
                | "switch"
                | "template"
                | "throw"
                | "try"
                | "typedef"
                | "typename"
                | "union"
                | "unsigned"
                | "using"
                | "virtual"
                | "volatile"
                | "while"
        )
}
