//! Tells the angle brackets of template arguments from comparisons, by tokens alone.

use crate::syntax::Cursor;
use crate::syntax::token::Token;

/// How far to look for the other bracket.
const MAX_LENGTH: usize = 200;

pub fn angle_nesting(token: &Token) -> i32 {
    match token.text.as_str() {
        "<" => 1,
        ">" => -1,
        ">>" => -2,
        _ => 0,
    }
}

fn joins_conditions(token: &Token) -> bool {
    matches!(&*token.text, "&&" | "||" | "and" | "or" | "?" | "&" | "|")
}

/// Whether something like `f<a, b>(` starts at `at`. In `a.x < b && c > (d)` it does not.
pub fn calls_template(tokens: &[Token], at: usize) -> bool {
    const MAX_CALL_LENGTH: usize = 40;
    if tokens.text(at + 1) != "<" || matches!(tokens.text(at), "template" | "operator") {
        return false;
    }
    let near = &tokens[at + 1..tokens.len().min(at + MAX_CALL_LENGTH)];
    near.after_angles(0).is_some_and(|end| {
        let is_condition = |token: &Token| matches!(&*token.text, "&&" | "||" | "?" | ";");
        near.text(end) == "(" && !near[..end].iter().any(is_condition)
    })
}

/// For the first `<` of `i < n::Size<3>::value`, which no `>` closes: the end of its right operand.
pub fn compared_template_end(tokens: &[Token], at: usize) -> Option<usize> {
    let near = &tokens[..tokens.len().min(at + MAX_LENGTH)];
    let (mut end, mut has_arguments) = (at + 1 + usize::from(near.text(at + 1) == "::"), false);
    while near.is_word(end) {
        end += 1;
        if near.text(end) == "<" {
            (end, has_arguments) = (near.after_angles(end)?, true);
        }
        if near.text(end) != "::" {
            break;
        }
        end += 1;
    }
    // The grammar reads `i < Traits<T>::size` right.
    let is_plain =
        near.is_word(at + 3) && [2, 4, 5].map(|it| near.text(at + it)) == ["<", ">", "::"];
    if !has_arguments || is_plain || near.before(end) == "::" {
        return None;
    }
    let end = if matches!(near.text(end), "(" | "{") { near.after(end) } else { end };
    let ends_operand = !matches!(near.text(end), "," | "...") && !near.is_word(end);
    (ends_operand && tokens.after_angles(at).is_none()).then_some(end)
}

/// Whether some tokens declare a variable of this name.
pub fn declares(tokens: &[Token], name: &str) -> bool {
    const MAX_LOOK_BACK: usize = 2000;
    let follows_type = |at: usize| match tokens.before(at) {
        "struct" | "class" | "typename" | "using" | "return" => false,
        "*" | "&" | "&&" | ">" => true,
        // As in `int x, y;`, and unlike an argument of a call.
        "," => matches!(tokens.text(at + 1), "=" | ";"),
        // As in `(const T)`, unlike `int const n`.
        "const" => {
            tokens.is_word(at.wrapping_sub(2))
                || matches!(tokens.text(at.wrapping_sub(2)), "*" | ">")
        }
        _ => tokens.is_word(at.wrapping_sub(1)),
    };
    let is_alias = |at: usize| {
        let statement = tokens[..at].iter().rev().take(MAX_LENGTH);
        statement.take_while(|it| !matches!(&*it.text, ";" | "{" | "}")).any(|it| it.is("typedef"))
    };
    (0..tokens.len()).rev().take(MAX_LOOK_BACK).any(|at| {
        tokens[at].is(name)
            && matches!(tokens.text(at + 1), "=" | "," | ")" | ";" | "{")
            && follows_type(at)
            && !is_alias(at)
    })
}

/// Whether `rest` starts like `a < b || c > (d)` or `a < b, c > (d)`, and the code `before` declares
/// the variable `a`, and for the second `c` too.
pub fn compares_variable(before: &[Token], rest: &[Token]) -> bool {
    let near = &rest[1..rest.len().min(MAX_LENGTH)];
    let Some(end) = near.after_angles(0) else { return false };
    let are_arguments = || {
        matches!(before.before(before.len()), "(" | ",")
            && near.text(end.wrapping_sub(3)) == ","
            && declares(before, near.text(end - 2))
    };
    (near.outer(0..end).any(|at| joins_conditions(&near[at])) || are_arguments())
        && declares(before, &rest[0].text)
}

/// The start in `before` and the end in `after` of the template argument in which the two meet.
pub fn argument_around(before: &[Token], after: &[Token]) -> Option<(usize, usize)> {
    let (start, open) = list_boundaries(before.iter().rev(), -1)?;
    let (end, close) = list_boundaries(after.iter(), 1)?;
    let (start, name) = (before.len() - start, before.len().checked_sub(open + 2)?);
    // In `a < b && c >= d && e > f` the brackets are comparisons.
    let is_list = match after.text(close + 1) {
        _ if !before[name..].iter().chain(&after[..close]).any(joins_conditions) => true,
        "::" | ";" | "," | ">" | ">>" | "{" | "=" => true,
        "(" => !matches!(before.before(name), "." | "->") || after.text(close + 2) == ")",
        // A name follows, which only a type such as `enable_if_t` can declare.
        _ => before.text(name).ends_with("_t"),
    };
    let has_operands = start < before.len() && end > 1;
    (before.is_word(name) && is_list && has_operands && !declares(before, before.text(name)))
        .then_some((start, end))
}

/// How many tokens lie before the end of the current template argument, and before that of the
/// list. `direction` is -1 for tokens that are read backwards.
fn list_boundaries<'a>(
    tokens: impl Iterator<Item = &'a Token>,
    direction: i32,
) -> Option<(usize, usize)> {
    let (mut brackets, mut angles, mut argument_end) = (0, 0, None);
    for (distance, token) in tokens.take(MAX_LENGTH).enumerate() {
        brackets += direction * token.nesting();
        if brackets < 0 || token.is(";") {
            return None;
        }
        if brackets > 0 {
            continue;
        }
        let angle = direction * angle_nesting(token);
        if angles == 0 && (angle < 0 || token.is(",") || token.is("=")) {
            argument_end.get_or_insert(distance);
        }
        angles += angle;
        if angles < 0 {
            return Some((argument_end?, distance));
        }
    }
    None
}
