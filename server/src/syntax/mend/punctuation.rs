//! The punctuation and strings that the grammar rejects or misreads, and what each is rewritten to.

use super::angles::{
    angle_nesting, argument_around, calls_template, compared_template_end, declares,
};
use super::shapes::{
    MAX_DISTANCE, comma_after_assignment, compound_default_type_end, first_argument_beside_call,
    follows_operator_symbol, follows_parenthesised_call, initialises_used_name, last_name_start,
    precedes_friend, starts_lambda,
};
use super::{Mender, UNNAMED, UNNAMED_FIELD};
use crate::syntax::Cursor;
use crate::syntax::lexer::Kind;
use crate::syntax::token::Token;

impl Mender {
    pub(super) fn punctuation(&mut self, tokens: &[Token], at: usize) -> Option<usize> {
        let token = &tokens[at];
        let next = |distance: usize| tokens.text(at + distance);
        let (replacement, length): (&[&str], usize) = match token.text.as_str() {
            // The grammar reads `(f(a)) && b` as a cast of `&&b`.
            "&&" if self.context.is_in_code() && follows_parenthesised_call(tokens, at) => {
                (&["and"], 1)
            }
            // It reads `a && f(b);` as the declaration of a reference.
            "&&" if self.follows_first_operand(tokens, at)
                && (declares(self.declaration(), self.previous())
                    || !initialises_used_name(tokens, at + 1)) =>
            {
                (&["and"], 1)
            }
            // And `a * f(b);` as that of a pointer.
            "*" if next(2) == "("
                && self.follows_first_operand(tokens, at)
                && declares(self.declaration(), self.previous()) =>
            {
                let name = self.output.tokens.pop()?;
                self.insert(&name, &["("]);
                self.keep(name.clone());
                self.insert(&name, &[")"]);
                return None;
            }
            // A parameter with no name, unlike the end of `virtual auto f() -> T& = 0;`.
            "=" if matches!(self.previous(), "*" | "&" | "&&") && next(2) != ";" => {
                (&[UNNAMED, "="], 1)
            }
            "{" if self.previous() == "=" && next(1) == "}" && matches!(next(2), "," | ")") => {
                (&["0"], 2)
            }
            // A deleted friend is a definition.
            "=" if next(1) == "delete"
                && next(2) == ";"
                && self.statement().any(|it| it.is("friend")) =>
            {
                (&["{", "}"], 3)
            }
            "=" if next(1) == "delete" && next(2) == ";" && !self.is_in_plain_member() => (&[], 2),
            // The grammar takes `Box<T>(int n)` in its class for a member.
            "<" if self.follows_name_of_constructor()
                && let Some(end) =
                    tokens.after_angles(at).filter(|&end| tokens.text(end) == "(")
                && !matches!(tokens.text(tokens.after(end)), "(" | "[") =>
            {
                (&[], end - at)
            }
            // `Box<T>::~Box<T>()`
            "~" if self.previous() == "::" && tokens.is_word(at + 1) && next(2) == "<" => {
                let end = tokens.after_angles(at + 2)?;
                self.keep_all(&tokens[at..at + 2]);
                return Some(end);
            }
            ">=" if let Some(end) = self.comparison_as_argument(tokens, at) => return Some(end),
            // The grammar reads `void (*name)() = f;` as an assignment.
            "(" if self.previous() == ")"
                && [1, 2].map(next) == [")", "="]
                && !self.context.is_in_code()
                && self
                    .statement()
                    .take_while(|it| !it.is("("))
                    .last()
                    .is_some_and(|it| it.is("*")) =>
            {
                (&["(", "void"], 1)
            }
            // The grammar reads `table[i](a);` as a structured binding.
            "[" if [2, 3].map(next) == ["]", "("]
                && self.subscripts_name(tokens, at)
                && !starts_lambda(tokens, at) =>
            {
                self.keep(token.clone());
                return Some(self.parenthesise(tokens, at + 1..at + 2));
            }
            // `T (max)(T a, T b)` is written so that no macro of that name expands.
            "(" if self.wraps_declared_name(tokens, at) => {
                self.keep(tokens[at + 1].clone());
                return Some(at + 3);
            }
            // The grammar rejects `(a = b, c)`.
            "(" if self.opens_parentheses(tokens, at)
                && let Some(comma) = comma_after_assignment(tokens, at) =>
            {
                self.keep(token.clone());
                return Some(self.parenthesise(tokens, at + 1..comma));
            }
            // It reads the start of `((~a) == b) ? f() : g();` as a destructor's name.
            "~" if self.context.is_in_code()
                && self.previous() == "("
                && tokens.is_word(at + 1)
                && next(2) == ")" =>
            {
                self.keep(token.clone());
                return Some(self.parenthesise(tokens, at + 1..at + 2));
            }
            "(" if self.initialises_reference(tokens, at)
                || self.initialises_pointer(tokens, at) =>
            {
                (&["=", "("], 1)
            }
            // The grammar reads `T x(f(a));` as a function with the parameter `a`.
            "(" if (self.ends_in_local_name() || self.initialises_global(tokens, at))
                && let Some(end) = first_argument_beside_call(tokens, at) =>
            {
                self.keep(token.clone());
                return Some(self.parenthesise(tokens, at + 1..end));
            }
            "{" if self.starts_default_argument(tokens, at) => {
                (&["0"], tokens.closing(at)? + 1 - at)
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
            // The grammar reads `i < Size<3>::value` as three comparisons, and one pair of
            // parentheses as a cast.
            "<" if self.context.is_in_code()
                && !matches!(self.previous(), "operator" | "template")
                && let Some(end) = compared_template_end(tokens, at) =>
            {
                self.keep(token.clone());
                self.insert(&tokens[at + 1], &["("]);
                self.parenthesise(tokens, at + 1..end);
                self.insert(&tokens[end - 1], &[")"]);
                return Some(end);
            }
            // `friend Box operator+<T>(Box, Box);`, or an instantiation or a specialisation of one.
            "<" if follows_operator_symbol(tokens, at)
                && !self.context.is_in_code()
                && let Some(end) =
                    tokens.after_angles(at).filter(|&end| tokens.text(end) == "(") =>
            {
                (&[], end - at)
            }
            // The grammar takes `struct Config { ... } const config` only with an `=`.
            end @ (";" | "{")
                if tokens.is_word(at.wrapping_sub(1))
                    && [3, 2].map(|it| tokens.text(at.wrapping_sub(it))) == ["}", "const"] =>
            {
                self.insert(token, if end == ";" { &["=", "{", "}"] } else { &["="] });
                return None;
            }
            // The grammar takes no attribute before `friend`.
            "[" if next(1) == "[" && precedes_friend(tokens, tokens.after(at)) => {
                (&[], tokens.after(at) - at)
            }
            // `new T*[n]`
            "*" if self.allocates() && matches!(next(1), "[" | "*" | ";" | "(") => (&[], 1),
            // `M C::*` becomes a plain pointer.
            "::" if next(1) == "*" => {
                let start = last_name_start(&self.output.tokens)?;
                self.output.tokens.truncate(start);
                self.move_marks(start, |_| start);
                (&[], 1)
            }
            "," if self.is_between_used_names() => (&[";", "using"], 1),
            // `using Bases::f...;`
            "..." if next(1) == ";" => (&[], 1),
            // No case of `case 1 ... 4:` is known to be taken.
            "..." if self.is_in_case_label() => (&["^", "__case_range", "^"], 1),
            "..." if self.previous() == "*" && tokens.is_word(at + 1) => {
                return self.pack_of_pointers(tokens, at);
            }
            ":" if self.starts_unnamed_field(tokens, at) => (&[UNNAMED_FIELD, ":"], 1),
            // The grammar takes no default value after the width of a bit-field.
            "=" if self.context.is_in_class()
                && tokens.text(at.wrapping_sub(2)) == ":"
                && tokens[at - 1].kind == Kind::Number
                && matches!(next(2), ";" | ",") =>
            {
                (&[], 2)
            }
            "=" if let Some(end) = compound_default_type_end(tokens, at) => {
                self.keep(token.clone());
                self.insert(token, &["__type", "<"]);
                self.mend_all(tokens, at + 1..end);
                self.insert(&tokens[end], &[">"]);
                return Some(end);
            }
            _ => return None,
        };
        self.replace(token, replacement);
        Some(at + length)
    }

    pub(super) fn string(&mut self, tokens: &[Token], at: usize) -> Option<usize> {
        let token = &tokens[at];
        let next = |distance: usize| tokens.text(at + distance);
        match token.text.as_str() {
            // The grammar takes only one string for a constraint, as against `"=" "f"(x)`.
            "\"=\"" | "\"+\"" | "\"=&\"" if next(1).starts_with('"') && next(2) == "(" => {
                let joined = format!("{}{}", token.text.trim_end_matches('"'), &next(1)[1..]);
                self.insert(token, &[&joined]);
                Some(at + 2)
            }
            // nvcc lets the comma between an asm's operands be left out.
            text if text.starts_with('"') && self.previous() == ")" && next(1) == "(" => {
                self.insert(token, &[","]);
                None
            }
            _ => None,
        }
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

    /// The grammar ends template arguments at the `>` of a `>=`, so `A<n >= 4>` becomes
    /// `A<(n >= 4)>`.
    fn comparison_as_argument(&mut self, tokens: &[Token], at: usize) -> Option<usize> {
        let (start, end) = argument_around(self.declaration(), &tokens[at..])?;
        let start = start + self.kept() - self.declaration().len();
        let opening = self.output.tokens[start].made("(");
        self.output.tokens.insert(start, opening);
        self.move_marks(start, |before| before + 1);
        self.keep(tokens[at].clone());
        self.mend_all(tokens, at + 1..at + end);
        self.insert(&tokens[at + end - 1], &[")"]);
        Some(at + end)
    }
}
