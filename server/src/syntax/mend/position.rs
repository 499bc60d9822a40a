//! What the tokens that were kept so far say about the place of the next one.

use super::Mender;
use super::angles::angle_nesting;
use super::shapes::MAX_DISTANCE;
use crate::syntax::lexer::Kind;
use crate::syntax::token::Token;
use crate::syntax::{Cursor, decorators};

impl Mender {
    pub(super) fn starts_operator_call(&self, tokens: &[Token], at: usize) -> bool {
        let after_symbol = if tokens.text(at + 1) == "[" { at + 3 } else { at + 2 };
        match self.previous() {
            // In `f(a, operator+)` it is only named.
            _ if !tokens.is_word(at + 1) && !matches!(tokens.text(after_symbol), "(" | "<") => {
                false
            }
            // `operator bool() ...` may be a method of a local class.
            ";" | "{" | "}" | ":" => !tokens.is_word(at + 1),
            previous => {
                matches!(previous, "(" | ")" | "=" | "!" | "," | "||" | "?" | "return" | "else")
            }
        }
    }

    /// Whether a `(` starts an operand or arguments, and no parameters or condition.
    pub(super) fn opens_parentheses(&self, tokens: &[Token], at: usize) -> bool {
        let follows_name = tokens.is_word(at.wrapping_sub(1)) && self.previous() != "return";
        self.context.is_in_code()
            && !follows_name
            && !matches!(self.previous(), "]" | ">" | ">>" | "}")
    }

    pub(super) fn expects_operand(&self) -> bool {
        self.context.is_in_code()
            && matches!(self.previous(), "(" | "=" | "," | "!" | "+" | "||" | "return")
    }

    pub(super) fn may_be_variable(&self, token: &Token) -> bool {
        token.is_word()
            && self.context.is_in_code()
            && !matches!(self.previous(), "." | "->" | "::" | "template")
    }

    /// Whether a statement has begun with one name, and what follows the operator at `at` is not
    /// initialised as a variable would be.
    pub(super) fn follows_first_operand(&self, tokens: &[Token], at: usize) -> bool {
        self.context.is_in_code()
            && tokens.is_word(at.wrapping_sub(1))
            && !matches!(tokens.text(at + 2), "=" | "{" | ":")
            && self.statement().nth(1).is_none()
            && !decorators::is_keyword(self.previous())
    }

    /// For an attribute with arguments: whether it stands after the name in a declaration.
    pub(super) fn follows_declared_name(&self, tokens: &[Token], at: usize) -> bool {
        let follows_name =
            tokens.is_word(at.wrapping_sub(1)) && !decorators::is_keyword(self.previous());
        (follows_name || self.previous() == "]")
            && tokens.text(at + 1) == "("
            && matches!(tokens.text(tokens.after(at + 1)), "[" | ";" | "=" | "," | "{")
    }

    /// For the token after the header of a `for`, a `while` or an `if`: whether it is the type in
    /// something like `Type name = a` or `Type name(a)`.
    pub(super) fn starts_declared_body(&self, tokens: &[Token], at: usize) -> bool {
        let is_type = |word| !decorators::is_keyword(word) || decorators::is_type_keyword(word);
        tokens.is_word(at)
            && tokens.is_word(at + 1)
            && matches!(tokens.text(at + 2), "=" | "(" | ";")
            && self.context.is_in_code()
            && is_type(tokens.text(at))
            && !matches!(
                tokens.text(at),
                "delete" | "new" | "co_return" | "co_await" | "co_yield" | "and" | "or" | "not"
            )
            && !decorators::is_keyword(tokens.text(at + 1))
            && !decorators::looks_like_macro(tokens.text(at))
            && self.statement().last().is_some_and(|it| matches!(&*it.text, "for" | "while" | "if"))
            && self.statement().map(Token::nesting).sum::<i32>() == 0
    }

    /// Whether the statement so far may be the declaration of a local variable, up to its name.
    pub(super) fn ends_in_local_name(&self) -> bool {
        let mut kept = self.statement();
        let (Some(name), Some(before)) = (kept.next(), kept.next()) else { return false };
        let starts_expression = |token: &Token| {
            matches!(
                &*token.text,
                "=" | "return" | "else" | "do" | "new" | "throw" | "template" | "operator"
            )
        };
        let brackets = || self.statement().map(Token::nesting).sum::<i32>();
        self.context.is_in_code()
            && (before.is_word() || matches!(&*before.text, ">" | ">>" | "*" | "&" | ","))
            && name.is_word()
            && !decorators::is_keyword(&name.text)
            && !self.statement().any(starts_expression)
            && brackets() == i32::from(self.statement().any(|token| token.is("for")))
    }

    /// For the first parenthesis of `Entry entry(wrap(a));` or `Entry entry(static_cast<F>(a));`,
    /// outside functions and classes.
    pub(super) fn initialises_global(&self, tokens: &[Token], at: usize) -> bool {
        let called = tokens.text(at + 1);
        let is_call = || {
            tokens.text(at + 2) == "("
                && !matches!(tokens.text(at + 3), "*" | "&")
                && matches!(tokens.text(tokens.after(at + 2)), "," | ")")
                && !decorators::is_keyword(called)
                && !decorators::looks_like_macro(called)
        };
        self.context.is_at_namespace_scope()
            && (called.ends_with("_cast") || is_call())
            && tokens.is_word(at.wrapping_sub(1))
            && (tokens.is_word(at.wrapping_sub(2)) || tokens.text(at.wrapping_sub(2)) == ">")
            && !self.statement().any(|it| matches!(&*it.text, "=" | "(" | "typedef" | "template"))
    }

    /// For the brace of `void f(Pair p = {1, 2})`. One with a call stays, and gives a gap.
    pub(super) fn starts_default_argument(&self, tokens: &[Token], at: usize) -> bool {
        self.previous() == "="
            && !self.context.is_in_code()
            && !tokens.inside(at).any(|inner| tokens[inner].is("("))
            && (tokens.text(tokens.after(at)) == ")"
                || self.statement().map(Token::nesting).sum::<i32>() > 0)
    }

    /// Whether a member's declaration has begun with the name of its class.
    pub(super) fn follows_name_of_constructor(&self) -> bool {
        let kept = &self.output.tokens[..];
        let before = |distance: usize| kept.text(kept.len().wrapping_sub(distance));
        let starts_member =
            matches!(before(2), ";" | "{" | "}" | "~" | "explicit" | "inline" | "constexpr")
                || (before(2) == ":" && matches!(before(3), "public" | "protected" | "private"));
        starts_member && self.context.is_in_class_named(self.previous())
    }

    /// Whether the current statement declares a member that is no template.
    pub(super) fn is_in_plain_member(&self) -> bool {
        self.context.is_in_class() && !self.statement().any(|token| token.is("template"))
    }

    /// The tokens of the current statement that were kept, the last first.
    pub(super) fn statement(&self) -> impl Iterator<Item = &Token> {
        let earlier = self.output.tokens.iter().rev().take(MAX_DISTANCE);
        let mut parentheses = 0;
        earlier.take_while(move |token| {
            parentheses =
                (parentheses + i32::from(token.is(")")) - i32::from(token.is("("))).max(0);
            parentheses > 0 || !matches!(token.text.as_str(), ";" | "{" | "}" | ":")
        })
    }

    /// The kept tokens of the current declaration at namespace scope.
    pub(super) fn declaration(&self) -> &[Token] {
        let start = self.output.fresh_starts.last().copied().unwrap_or(0);
        self.output.tokens.get(start..).unwrap_or_default()
    }

    /// Whether a macro that we lack makes a whole parameter of a template, as `ENABLE_IF(...)` does.
    pub(super) fn is_macro_for_parameter(&self, tokens: &[Token], at: usize) -> bool {
        let is_head_open = || {
            let (mut earlier, mut open) = (self.statement(), 0);
            let bracket = earlier.find(|token| {
                open += angle_nesting(token) + token.nesting();
                open > 0
            });
            bracket.is_some() && earlier.next().is_some_and(|token| token.is("template"))
        };
        self.previous() == ","
            && tokens.text(at + 1) == "("
            && decorators::looks_like_macro(tokens.text(at))
            && matches!(tokens.text(tokens.after(at + 1)), "," | ">")
            && is_head_open()
    }

    pub(super) fn is_in_case_label(&self) -> bool {
        self.context.is_in_code()
            && self.previous() != "sizeof"
            && self.statement().last().is_some_and(|first| first.is("case"))
    }

    /// For the comma of `using Base::a, Base::b;`
    pub(super) fn is_between_used_names(&self) -> bool {
        let kept = &self.output.tokens[..];
        kept.text(kept.len().wrapping_sub(2)) == "::"
            && self.statement().last().is_some_and(|first| first.is("using"))
            && self.statement().map(angle_nesting).sum::<i32>() == 0
            && !self.statement().any(|token| token.is("="))
    }

    /// `typedef int (*F)() const;`
    pub(super) fn ends_function_typedef(&self, tokens: &[Token], at: usize) -> bool {
        self.previous() == ")"
            && matches!(tokens.text(at + 1), ";" | "noexcept")
            && self.statement().last().is_some_and(|first| first.is("typedef"))
    }

    /// `int : 3;` or `int a : 1, : 3;`
    pub(super) fn starts_unnamed_field(&self, tokens: &[Token], at: usize) -> bool {
        self.context.is_in_class()
            && tokens.get(at + 1).is_some_and(|width| width.kind == Kind::Number)
            && (matches!(self.previous(), "," | "int" | "unsigned" | "char" | "short" | "long")
                || self.statement().count() == 1)
    }

    /// Whether the tokens that were kept last are `new` and a type.
    pub(super) fn allocates(&self) -> bool {
        const MAX_LENGTH: usize = 20;
        let is_of_type = |token: &&Token| {
            token.is_word() || matches!(&*token.text, "::" | "<" | ">" | ">>" | ",")
        };
        let earlier = self.output.tokens.iter().rev().take(MAX_LENGTH);
        earlier.take_while(is_of_type).any(|token| token.is("new")) && self.previous() != "new"
    }

    /// For the first parenthesis of `T (name)(...)`, outside code.
    pub(super) fn wraps_declared_name(&self, tokens: &[Token], at: usize) -> bool {
        let previous = self.previous();
        let ends_type = || {
            let is_name = tokens.is_word(at.wrapping_sub(1))
                && !decorators::is_keyword(previous)
                && !decorators::looks_like_macro(previous);
            is_name || decorators::is_type_keyword(previous) || matches!(previous, ">" | "*" | "&")
        };
        !self.context.is_in_code()
            && tokens.is_word(at + 1)
            && [2, 3].map(|it| tokens.text(at + it)) == [")", "("]
            && ends_type()
            && self.statement().all(|it| !matches!(&*it.text, "=" | "(" | "operator" | "using"))
    }

    /// For the bracket of `name[index]` or `name<T>[index]`, in code.
    pub(super) fn subscripts_name(&self, tokens: &[Token], at: usize) -> bool {
        let previous = self.previous();
        let is_name = tokens.is_word(at.wrapping_sub(1))
            && !decorators::is_keyword(previous)
            && !decorators::is_type_keyword(previous);
        self.context.is_in_code() && tokens.is_word(at + 1) && (is_name || previous == ">")
    }

    /// After `object.` or `this->Base::`.
    pub(super) fn names_member(&self, tokens: &[Token], at: usize) -> bool {
        let before =
            if self.previous() == "::" { tokens.text(at.wrapping_sub(3)) } else { self.previous() };
        matches!(before, "." | "->")
    }

    /// In `T* name(0);` and `const T* name(f());`, the grammar expects parameters.
    pub(super) fn initialises_pointer(&self, tokens: &[Token], at: usize) -> bool {
        let is_of_type =
            |it: &Token| it.is_word() || matches!(&*it.text, "::" | "*" | "<" | ">" | ">>");
        // Without either, it may be a product.
        let is_declaration = || {
            tokens.text(at + 1) == "0" || self.statement().last().is_some_and(|it| it.is("const"))
        };
        tokens.text(at.wrapping_sub(2)) == "*"
            && self.ends_in_local_name()
            && self.statement().all(is_of_type)
            && self.statement().last().is_some_and(Token::is_word)
            && is_declaration()
            && !may_open_parameters(tokens, at)
            && tokens.text(tokens.after(at)) == ";"
    }

    /// In `const T& name("text")`, the grammar expects parameters.
    pub(super) fn initialises_reference(&self, tokens: &[Token], at: usize) -> bool {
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
        let declares = |token: &Token| matches!(&*token.text, "const" | "auto" | "static");
        let follows_number_type = self.context.is_in_code()
            && decorators::is_type_keyword(tokens.text(at.wrapping_sub(3)));
        let is_later_declarator = || {
            tokens.text(at.wrapping_sub(3)) == ","
                && self.context.is_in_code()
                && self.statement().map(Token::nesting).sum::<i32>() == 0
                && self.statement().last().is_some_and(declares)
        };
        matches!(tokens.text(at.wrapping_sub(2)), "&" | "&&")
            && tokens.is_word(at - 1)
            && (tokens.get(at + 1).is_some_and(is_value)
                || (self.context.is_in_code() && !may_open_parameters(tokens, at)))
            && (follows_number_type || statement.any(declares) || is_later_declarator())
    }
}

fn may_open_parameters(tokens: &[Token], open: usize) -> bool {
    decorators::is_keyword(tokens.text(open + 1))
        || tokens.text(open + 1) == ")"
        || (tokens.is_word(open + 1) && tokens.is_word(open + 2))
}
