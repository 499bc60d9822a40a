//! The keywords and names that the grammar rejects or misreads, and what each is rewritten to.

use super::angles::{angle_nesting, compares_variable};
use super::shapes::{
    comma_after_assignment, comma_expression_end, is_function_pointer, is_operand,
    names_dependent_type, precedes_friend, precedes_qualified_conversion, stands_for_string,
    trait_of_built_in,
};
use super::{Mender, UNNAMED, operator_as_word};
use crate::syntax::Cursor;
use crate::syntax::decorators::Guess;
use crate::syntax::mask::{Expression, MarkKind, Qualifier};
use crate::syntax::token::{Token, seek};

/// What follows the `switch` of one that has no braces and always runs its statement.
const EMPTY_SWITCH: [&str; 8] = ["(", "0", ")", "case", "0", ":", "default", ":"];

impl Mender {
    pub(super) fn word(&mut self, tokens: &[Token], at: usize) -> Option<usize> {
        let token = &tokens[at];
        let next = |distance: usize| tokens.text(at + distance);
        let (replacement, length): (&[&str], usize) = match token.text.as_str() {
            "typename" if names_dependent_type(tokens, at + 1) => (&[], 1),
            // The grammar takes it only before a name with arguments.
            "template"
                if matches!(self.previous(), "." | "->" | "::")
                    && matches!(next(2), "(" | "," | ">" | ">>" | ";")
                    && next(1) != "operator" =>
            {
                (&[], 1)
            }
            "__asm" | "__asm__" => (&["asm"], 1),
            // The grammar takes it only before the type, and not in `char bytes alignas(8)[n];`.
            "alignas" if self.follows_declared_name(tokens, at) => {
                let close = tokens.closing(at + 1)?;
                let argument = Expression(tokens[at + 2..close].into());
                self.mark(MarkKind::Align(argument), &tokens[at..=close]);
                return Some(close + 1);
            }
            // The grammar has no `_Complex`, so it becomes a library's template.
            "_Complex" if matches!(next(1), "float" | "double") => {
                (&["__complex", "<", next(1), ">"], 2)
            }
            number @ ("float" | "double") if next(1) == "_Complex" && self.previous() != "long" => {
                (&["__complex", "<", number, ">"], 2)
            }
            // It takes no conversion operator in a `using`. Those of a base are found without one.
            "using"
                if [2, 3].map(next) == ["::", "operator"]
                    && tokens.is_word(at + 4)
                    && next(5) == ";"
                    && !matches!(next(4), "new" | "delete") =>
            {
                (&[], 6)
            }
            // It takes `friend` only before the type.
            "friend" if self.context.is_in_class() && self.statement().count() == 1 => {
                let ty = self.output.tokens.pop()?;
                self.keep_all(&[token.clone(), ty]);
                return Some(at + 1);
            }
            "__volatile" => (&["volatile"], 1),
            "typeof" | "__typeof" | "__typeof__" | "__decltype" => (&["decltype"], 1),
            // The grammar takes `[](p)` for a lambda.
            "delete" if self.previous() != "operator" && [1, 2, 3].map(next) == ["[", "]", "("] => {
                (&["delete", "[", "]", "+"], 3)
            }
            // The grammar takes no template arguments after `operator()`.
            "operator" if [1, 2, 3].map(next) == ["(", ")", "<"] => {
                if matches!(self.previous(), "." | "->") {
                    self.insert(token, &["template"]);
                }
                self.insert(token, &[&operator_as_word("()")]);
                return Some(at + 3);
            }
            // It reads the end of `A<f(n * sizeof(T))>` as a parameter named `sizeof`.
            "sizeof"
                if self.previous() == "*"
                    && matches!(tokens.text(tokens.after(at + 1)), ")" | ",")
                    && self.statement().map(angle_nesting).sum::<i32>() > 0 =>
            {
                self.insert(token, &["+"]);
                return None;
            }
            // `operator ( )` loses its space, since the grammar has `()` and `[]` as single tokens.
            "operator"
                if matches!([1, 2].map(next), ["(", ")"] | ["[", "]"])
                    && tokens[at + 2].follows_space
                    && !self.context.is_in_code() =>
            {
                self.keep_all(&tokens[at..at + 2]);
                self.insert(&tokens[at + 2], &[next(2)]);
                return Some(at + 3);
            }
            "operator" if self.names_member(tokens, at) => {
                return self.operator_call(tokens, at);
            }
            "operator" if [1, 2, 3].map(next) == ["(", ")", "("] && self.context.is_in_code() => {
                self.insert(token, &[&operator_as_word("()")]);
                return Some(at + 3);
            }
            "operator" if self.context.is_in_code() && self.starts_operator_call(tokens, at) => {
                return self.operator_call(tokens, at);
            }
            // These operators read like `sizeof`, and none of them runs any code.
            word if word == "typeid" || (word == "noexcept" && self.expects_operand()) => {
                let close = tokens.closing(at + 1)?;
                self.insert(token, &[word, "(", "sizeof"]);
                self.keep_all(&tokens[at + 1..=close]);
                self.insert(&tokens[close], &[")"]);
                return Some(close + 1);
            }
            // It becomes a member of an unknown template, which may or may not enable the function.
            word if self.is_macro_for_parameter(tokens, at) => {
                let close = tokens.closing(at + 1)?;
                self.insert(token, &[word, "<"]);
                self.keep_all(&tokens[at + 1..=close]);
                self.insert(&tokens[close], &[">", "::", "type", UNNAMED, "=", "0"]);
                return Some(close + 1);
            }
            // PyTorch's cases follow each other with nothing between.
            word if self.previous() == ")" && word.starts_with("AT_DISPATCH_CASE") => {
                self.insert(token, &[","]);
                return None;
            }
            // GoogleTest's macros start like this, so that an `else` cannot attach to them.
            "switch" if [1, 2, 3, 4, 5, 6, 7, 8].map(next) == EMPTY_SWITCH => (&[], 9),
            "and" if self.previous() == "operator" => (&["&&"], 1),
            "or" if self.previous() == "operator" => (&["||"], 1),
            "not" if self.previous() == "operator" => (&["!"], 1),
            // The grammar takes no other class's constructor as a friend, which changes only access.
            "friend" if next(2) == "::" && next(1) == next(3) && next(4) == "(" => {
                (&[], seek(tokens, at, |token| token.is(";"))? + 1 - at)
            }
            // `T* const... pointers`
            "const" if self.previous() == "*" && next(1) == "..." => (&[], 1),
            "enum" if next(1) == ":" => (&["enum", UNNAMED], 1),
            "const" if self.previous() == "new" => (&[], 1),
            "const" | "noexcept" if self.ends_function_typedef(tokens, at) => (&[], 1),
            "inline" | "__inline__" | "__inline" if precedes_friend(tokens, at) => (&[], 1),
            // After these, the grammar takes the class of `C::operator bool()` for a return type.
            "inline" | "__inline__" | "__inline" | "constexpr"
                if self.context.is_at_namespace_scope()
                    && precedes_qualified_conversion(tokens, at) =>
            {
                (&[], 1)
            }
            "__inline__" | "__inline" => (&["inline"], 1),
            // The grammar takes no name after a lone string. These macros stand for more of it.
            word if self.previous().ends_with('"') && stands_for_string(word) => (&[], 1),
            // Of several strings in a row, only the last may have a suffix.
            _ if self.previous().ends_with('"')
                && !token.follows_space
                && next(1).starts_with('"') =>
            {
                (&[], 1)
            }
            // The grammar has `throw` only as a statement.
            "throw" if is_operand(tokens, at) => {
                let is_bare = matches!(next(1), ";" | ")" | ":" | ",");
                (if is_bare { &["(", "void", ")", "0"] } else { &["(", "void", ")"] }, 1)
            }
            // In `T x(short{1});` it expects a parameter, unless the type is a plain name.
            "unsigned" if self.previous() == "(" && next(1) == "{" => (&["uint32_t"], 1),
            "short" if self.previous() == "(" && next(1) == "{" => (&["int16_t"], 1),
            // The grammar has no cast such as `long(x)`.
            word @ ("unsigned" | "signed" | "long" | "short")
                if next(1) == "("
                    && matches!(
                        self.previous(),
                        "(" | "{" | "=" | "," | "return" | "+" | "-" | "*" | "/" | "==" | "?"
                    )
                    && !is_function_pointer(tokens, at + 1) =>
            {
                self.insert(token, &["static_cast", "<", word, ">"]);
                return Some(at + 1);
            }
            "extern" if next(1) == "template" => {
                self.mark(MarkKind::ExternTemplate, &tokens[at..=at]);
                (&[], 1)
            }
            "template"
                if matches!(next(1), "class" | "struct")
                    && (tokens.is_word(at + 2) || next(2) == "::") =>
            {
                let end = seek(tokens, at, |token| token.is(";"))?;
                // As in `template class EXPORT Box<int>;`
                let name = at + 2 + usize::from(tokens.is_word(at + 2) && tokens.is_word(at + 3));
                self.keep_all(&tokens[at..at + 2]);
                self.keep_all(&tokens[name..end]);
                self.insert(token, &[UNNAMED]);
                return Some(end);
            }
            "decltype" if let Some(close) = comma_expression_end(tokens, at + 1) => {
                self.keep_all(&tokens[at..at + 2]);
                self.insert(&tokens[at + 1], &["("]);
                let rest = match comma_after_assignment(tokens, at + 1) {
                    Some(comma) => self.parenthesise(tokens, at + 2..comma),
                    None => at + 2,
                };
                self.mend_all(tokens, rest..close);
                self.insert(&tokens[close], &[")"]);
                return Some(close);
            }
            // The grammar takes only a name as a base class.
            "decltype"
                if matches!(self.previous(), ":" | "public" | "protected" | "private")
                    && let Some(close) =
                        tokens.closing(at + 1).filter(|&it| tokens.text(it + 1) == "{") =>
            {
                return Some(self.name_decltype(tokens, at, close));
            }
            // The grammar takes arguments only after a type's name, so `decltype(x){}` becomes
            // `decltype(x)::__unnamed{}`.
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
                return Some(self.name_decltype(tokens, at, close));
            }
            // A call takes no types, so `__is_same(A, B)` becomes `std::is_same_v<A, B>`.
            word if next(1) == "("
                && let Some(name) = trait_of_built_in(word) =>
            {
                let close = tokens.closing(at + 1)?;
                self.insert(token, &["std", "::", &name, "<"]);
                self.mend_all(tokens, at + 2..close);
                self.insert(&tokens[close], &[">"]);
                return Some(close + 1);
            }
            "offsetof" | "__builtin_offsetof" if next(1) == "(" => {
                return self.offset_of(tokens, at);
            }
            // The grammar takes no declaration as the body of a loop or an `if`.
            _ if self.previous() == ")" && self.starts_declared_body(tokens, at) => {
                let end = seek(tokens, at, |token| token.is(";"))? + 1;
                if tokens[at..end].iter().map(Token::nesting).sum::<i32>() != 0 {
                    return None;
                }
                self.insert(token, &["{"]);
                self.mend_all(tokens, at..end);
                self.insert(&tokens[end - 1], &["}"]);
                return Some(end);
            }
            // The grammar reads `a < b || c > (d)` as a use of a template.
            _ if next(1) == "<"
                && self.may_be_variable(token)
                && compares_variable(self.declaration(), &tokens[at..]) =>
            {
                return Some(self.parenthesise(tokens, at..at + 1));
            }
            _ => return self.unknown_macro(tokens, at),
        };
        self.replace(token, replacement);
        Some(at + length)
    }

    fn operator_call(&mut self, tokens: &[Token], at: usize) -> Option<usize> {
        let open = seek(tokens, at + 2, |token| token.is("(") || token.is(";"))?;
        let symbol: String = tokens[at + 1..open].iter().map(|part| &*part.text).collect();
        self.insert(&tokens[at], &[&operator_as_word(&symbol)]);
        Some(open)
    }

    /// Keeps a `decltype(x)` as the name `decltype(x)::__unnamed`, and gives the place after it.
    fn name_decltype(&mut self, tokens: &[Token], at: usize, close: usize) -> usize {
        self.keep_all(&tokens[at..=close]);
        self.insert(&tokens[close], &["::", UNNAMED]);
        close + 1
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
            // It is `__device__`, perhaps with `__host__`.
            Guess::ExecutionSpace => {
                for space in [Qualifier::Host, Qualifier::Device] {
                    self.mark(MarkKind::Qualifier(space), &tokens[at..end]);
                }
            }
            Guess::Type => self.keep(name.clone()),
            Guess::Loop => self.insert(name, &["while", "(", &name.text, ")"]),
            Guess::Statement => {
                self.keep(name.clone());
                self.mend_all(tokens, at + 1..end);
                self.insert(&tokens[end - 1], &[";"]);
            }
            Guess::FunctionHead => self.insert(name, &["void", &name.text, "(", ")"]),
        }
        Some(end)
    }
}
