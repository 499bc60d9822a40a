//! The functions that a declaration declares, read from its tokens. This is enough to pair
//! prototypes with definitions and to find a function by name, with no parse.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::OnceLock;

use rustc_hash::FxHasher;

use super::decorators::is_keyword;
use super::lexer::{Kind, Word};
use super::mend::word_as_operator;
use super::token::{Token, seek, tokenize};
use super::{Cursor, Item};

/// What a range-based `for` calls.
pub const RANGE_FUNCTIONS: [&str; 2] = ["begin", "end"];

#[derive(Clone, Debug, PartialEq)]
pub struct Head {
    /// All operators have the name `operator`, and a destructor has its class's.
    pub name: Word,
    /// Equal for a prototype and its definition, if they spell their types alike.
    pub signature: Word,
    /// Equal for the overloads of one class or namespace that have as many parameters.
    pub shape: Word,
    /// For an operator: `+` or `()`.
    pub symbol: Option<Word>,
    /// As `operator float()` is.
    pub is_conversion: bool,
    pub is_member: bool,
    /// The class, or the namespace that is written before its name.
    pub owner: Option<Word>,
    /// Code calls it without writing its name or that of its class.
    pub is_called_unnamed: bool,
    /// For such a function: each `C` of a parameter `C<T>`. No other type converts to that.
    pub deduced_classes: Vec<Word>,
    pub form: Form,
    /// From its first specifier to its name, in the item's text.
    pub specifiers: Range<u32>,
    /// In the item's text. Empty for a prototype.
    pub body: Range<u32>,
    pub(super) calls: OnceLock<Calls>,
}

/// What the body of a function calls, judged by its words.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Calls {
    /// Once for each call.
    pub names: Vec<Word>,
    /// It calls other instances of its own template from two places or more.
    pub recurses_twice: bool,
    /// It has a computed subscript, a unary `*` or an `__ldg`.
    pub accesses_memory: bool,
}

impl Item {
    pub fn calls_in<'a>(&self, head: &'a Head) -> &'a Calls {
        head.calls.get_or_init(|| {
            let tokens = tokenize(&self.text, head.body.start as usize..head.body.end as usize);
            let (mut calls, mut recursions) = (Calls::default(), 0);
            for at in 0..tokens.len() {
                calls.accesses_memory |= may_access_memory(&tokens, at);
                if !tokens.is_word(at) || is_keyword(tokens.text(at)) {
                    continue;
                }
                let name = Word::of(tokens.text(at));
                let has_arguments = tokens.text(at + 1) == "<";
                let end =
                    if has_arguments { tokens.after_angles(at + 1).unwrap_or(at) } else { at + 1 };
                if tokens.text(end) == "(" {
                    calls.names.push(name);
                }
                let is_computed = || {
                    tokens[at..end]
                        .iter()
                        .any(|token| matches!(&*token.text, "-" | "+" | "/" | "*"))
                };
                let is_own = name == head.name || self.names.contains(&name);
                recursions += usize::from(is_own && has_arguments && is_computed());
            }
            Calls { recurses_twice: recursions > 1, ..calls }
        })
    }
}

/// Whether an access starts here, of which the optimiser may keep many copies.
fn may_access_memory(tokens: &[Token], at: usize) -> bool {
    match tokens.text(at) {
        "[" if tokens.text(at + 2) == "]" && tokens[at + 1].kind == Kind::Number => false,
        // Any other starts a lambda, an attribute or a structured binding.
        "[" => follows_operand(tokens, at) || matches!(tokens.before(at), ")" | ">" | "++" | "--"),
        "*" => {
            !follows_operand(tokens, at)
                && !follows_call(tokens, at)
                && tokens.text(at + 1) != "this"
        }
        other => other == "__ldg",
    }
}

fn follows_operand(tokens: &[Token], at: usize) -> bool {
    let before = tokens.before(at);
    before.starts_with(|it: char| it.is_alphanumeric() || it == '_' || it == ']')
        && !matches!(before, "return" | "else" | "do" | "auto")
}

/// Other parentheses may be a cast or the condition of an `if`.
fn follows_call(tokens: &[Token], at: usize) -> bool {
    const MAX_LENGTH: usize = 100;
    if tokens.before(at) != ")" {
        return false;
    }
    let mut depth = 0;
    let open = (0..at).rev().take(MAX_LENGTH).find(|&earlier| {
        depth += tokens[earlier].nesting();
        depth == 0
    });
    open.is_some_and(|open| {
        let name = tokens.before(open);
        name == ">" || (tokens.is_word(open.wrapping_sub(1)) && !is_keyword(name))
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Prototype,
    Definition,
    /// After `template <>` or in a specialised class, where it defines only some instances.
    Specialization,
}

impl Head {
    pub fn is_operator(&self) -> bool {
        self.symbol.is_some()
    }

    /// Whether it stands in a class, and declares a named function of the namespace around that.
    pub(super) fn is_friend_prototype(&self) -> bool {
        self.is_member
            && self.owner.is_none()
            && self.form == Form::Prototype
            && !self.is_operator()
    }

    /// The word under which an index lists the items that define a function of some name.
    pub fn definition_key(name: Word) -> Word {
        Word::from_bits(!name.bits())
    }

    /// The same for the items that declare the operator with some symbol.
    pub fn operator_key(symbol: Word) -> Word {
        Word::from_bits(symbol.bits().rotate_left(1))
    }
}

/// `offsets` has the place of each token in the item's text.
pub fn heads(tokens: &[Token], offsets: &[u32]) -> Vec<Head> {
    let mut reader =
        Reader { tokens, start: 0, template_parameters: Vec::new(), classes: Vec::new() };
    let (mut heads, mut at) = (Vec::new(), 0);
    while at < tokens.len() {
        at = match tokens.text(at) {
            "template" if tokens.text(at + 1) == "<" => reader.template_head(at + 1),
            "<" => tokens.after_angles(at).unwrap_or(at + 1),
            "{" => reader.block(at),
            "}" | ";" => {
                if tokens[at].is("}") {
                    reader.classes.pop();
                }
                reader.start = at + 1;
                at + 1
            }
            "=" => seek(tokens, at, |token| token.is(";") || token.is("{")).unwrap_or(tokens.len()),
            "(" if opens_returned_pointer(tokens, at) => at + 1,
            "(" | "operator" => match reader.function(at, offsets) {
                Some((head, end)) => {
                    heads.push(head);
                    reader.start = end;
                    end
                }
                None => tokens.after(at),
            },
            _ => at + 1,
        };
    }
    heads
}

/// The `+` or `()` of an operator's name at `at`, which the mask may have made one word.
pub(super) fn operator_symbol(tokens: &[Token], at: usize) -> Option<Word> {
    if !tokens[at].is("operator") {
        return Some(Word::of(word_as_operator(&tokens[at].text)?.strip_prefix("operator")?));
    }
    let end = seek(tokens, at + 2, |token| token.is("(") || token.is(";"))?;
    Some(Word::of(&tokens[at + 1..end].iter().map(|token| &*token.text).collect::<String>()))
}

/// For the first parenthesis of `void (*name(int))(float)`.
pub(super) fn opens_returned_pointer(tokens: &[Token], at: usize) -> bool {
    matches!([0, 1, 3].map(|it| tokens.text(at.wrapping_add(it))), ["(", "*" | "&", "("])
        && tokens.is_word(at + 2)
        && matches!(tokens.text(tokens.after(at)), "(" | "[")
}

struct Reader<'a> {
    tokens: &'a [Token],
    /// Where the current member or declaration begins.
    start: usize,
    template_parameters: Vec<&'a str>,
    /// The names of those that are open, each with whether it is specialised.
    classes: Vec<(&'a str, bool)>,
}

impl<'a> Reader<'a> {
    fn template_head(&mut self, open: usize) -> usize {
        let tokens = self.tokens;
        let end = tokens.after_angles(open).unwrap_or(open + 1);
        for at in open + 1..end {
            if matches!(tokens.text(at), "," | ">" | "=") && tokens.is_word(at - 1) {
                self.template_parameters.push(&tokens[at - 1].text);
            }
        }
        end
    }

    /// Enters the body of a class, and skips any other block.
    fn block(&mut self, open: usize) -> usize {
        let tokens = self.tokens;
        let keyword = (self.start..open).rfind(|&at| {
            matches!(tokens.text(at), "struct" | "class" | "union")
                && !matches!(tokens.before(at), "<" | "," | "enum")
        });
        let Some(keyword) = keyword else { return tokens.after(open) };
        let name = tokens
            .outer(keyword + 1..open)
            .find(|&at| tokens.is_word(at) && !matches!(tokens.text(at + 1), "(" | "::"));
        let is_specialized = name.is_some_and(|at| tokens.text(at + 1) == "<");
        self.classes.push((name.map_or("", |at| &tokens[at].text), is_specialized));
        self.start = open + 1;
        open + 1
    }

    /// The function whose `operator` or `(` is at `at`, and the index after it.
    fn function(&self, at: usize, offsets: &[u32]) -> Option<(Head, usize)> {
        let tokens = self.tokens;
        let (name, open) = if tokens[at].is("operator") {
            (at, seek(tokens, at + 2, |token| token.is("("))?)
        } else {
            (self.name_before(at).filter(|&name| !is_keyword(tokens.text(name)))?, at)
        };
        let close = tokens.closing(open)?;
        let end = self.end_of_head(close + 1)?;
        let body_end = if tokens[end].is("{") { tokens.closing(end)? } else { end };
        let is_friend = (self.start..name).any(|at| tokens[at].is("friend"));
        let around = self.classes.last().filter(|_| !is_friend);
        let is_specialization = around.is_some_and(|&(_, is_specialized)| is_specialized)
            || (self.start..name).any(|at| tokens[at].is("template") && tokens.text(at + 2) == ">");
        let form = match tokens.text(end) {
            ";" => Form::Prototype,
            _ if is_specialization => Form::Specialization,
            _ => Form::Definition,
        };
        let first = name - usize::from(tokens.before(name) == "~");
        let qualifier =
            if tokens.before(first) == "::" { self.name_before(first - 1) } else { None };
        let class = qualifier.map(|at| tokens.text(at)).or(around.map(|&(name, _)| name));

        let mut signature = FxHasher::default();
        class.hash(&mut signature);
        for token in &tokens[first..open] {
            token.text.hash(&mut signature);
        }
        let mut shape = signature.clone();
        self.parameter_count(open + 1..close).hash(&mut shape);
        self.hash_types(open + 1..close, &mut signature);
        (tokens.text(close + 1) == "const").hash(&mut signature);
        let is_member = qualifier.is_some() || !self.classes.is_empty();
        let is_called_unnamed = if is_member {
            class.is_some_and(|class| self.specialises_default_functor(class))
        } else {
            tokens[name].is("operator") || RANGE_FUNCTIONS.contains(&tokens.text(name))
        };
        let symbol = operator_symbol(tokens, name);
        let head = Head {
            name: Word::of(if symbol.is_some() { "operator" } else { tokens.text(name) }),
            signature: Word::from_bits(signature.finish()),
            shape: Word::from_bits(shape.finish()),
            symbol,
            is_conversion: tokens[name].is("operator")
                && tokens.is_word(name + 1)
                && !matches!(tokens.text(name + 1), "new" | "delete"),
            is_member,
            owner: class.map(Word::of),
            is_called_unnamed,
            deduced_classes: if is_called_unnamed {
                self.deduced_classes(open + 1..close)
            } else {
                Vec::new()
            },
            form,
            specifiers: offsets[self.start.min(name)]..offsets[name],
            body: offsets[end]..offsets[body_end],
            calls: OnceLock::new(),
        };
        Some((head, body_end + 1))
    }

    /// Thrust's algorithms use these classes where they are given no functor.
    fn specialises_default_functor(&self, class: &str) -> bool {
        let tokens = self.tokens;
        matches!(class, "less" | "equal_to" | "plus")
            && tokens
                .iter()
                .position(|it| it.is(class))
                .is_some_and(|at| tokens.text(at + 1) == "<")
    }

    /// The word before `at`, past any template arguments.
    fn name_before(&self, at: usize) -> Option<usize> {
        let mut depth = 0;
        for before in (self.start..at).rev() {
            match self.tokens.text(before) {
                ">" => depth += 1,
                ">>" => depth += 2,
                "<" => depth -= 1,
                _ if depth <= 0 => return self.tokens.is_word(before).then_some(before),
                _ => {}
            }
        }
        None
    }

    /// The `{`, `;` or `=` that follows the qualifiers, the return type and the member initialisers.
    fn end_of_head(&self, from: usize) -> Option<usize> {
        let tokens = self.tokens;
        let mut has_initializers = false;
        tokens.outer(from..tokens.len()).find(|&at| match tokens.text(at) {
            ":" => {
                has_initializers = true;
                false
            }
            "{" => !has_initializers || matches!(tokens.before(at), ")" | "}" | "..."),
            ";" | "=" | "}" => true,
            _ => false,
        })
    }

    fn deduced_classes(&self, list: Range<usize>) -> Vec<Word> {
        let (tokens, mut classes, mut at) = (self.tokens, Vec::new(), list.start);
        while at < list.end {
            let Some(end) = tokens[at].is("<").then(|| tokens.after_angles(at)).flatten() else {
                at = tokens.after(at);
                continue;
            };
            let is_parameter = |inner| self.template_parameters.contains(&tokens.text(inner));
            if tokens.text(end) != "::" && (at..end).any(is_parameter) {
                classes.push(Word::of(tokens.before(at)));
            }
            at = end;
        }
        classes
    }

    fn parameter_count(&self, list: Range<usize>) -> usize {
        let (mut count, mut at) = (usize::from(!list.is_empty()), list.start);
        while at < list.end {
            count += usize::from(self.tokens[at].is(","));
            at = match self.tokens.text(at) {
                "<" => self.tokens.after_angles(at).unwrap_or(at + 1),
                _ => self.tokens.after(at),
            };
        }
        count
    }

    /// Leaves out what two declarations of one function may write differently: the names of
    /// parameters, their defaults, and a `const` on the parameter itself.
    fn hash_types(&self, list: Range<usize>, hasher: &mut FxHasher) {
        let tokens = self.tokens;
        let (mut has_type, mut in_default, mut is_const) = (false, false, false);
        for at in tokens.outer(list) {
            let text = tokens.text(at);
            let is_name = has_type
                && tokens.is_word(at)
                && !is_keyword(text)
                && tokens.before(at) != "::"
                && matches!(tokens.text(at + 1), "," | ")" | "=" | "[");
            // Only what a parameter points or refers to differs by `const`.
            is_const |= text == "const";
            if !in_default && matches!(text, "*" | "&" | "&&") {
                std::mem::take(&mut is_const).hash(hasher);
            }
            match text {
                "," => (has_type, in_default, is_const) = (false, false, false),
                "=" => in_default = true,
                _ if in_default || is_name || matches!(text, "const" | "void") => {}
                _ if self.template_parameters.contains(&text) => has_type = true,
                _ => {
                    has_type = true;
                    text.hash(hasher);
                }
            }
            if text == "," {
                text.hash(hasher);
            }
            has_type |= text == "void";
        }
    }
}
