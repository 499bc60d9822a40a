//! Recognises the constructs that are rewritten, and finds their ends.

use super::angles::angle_nesting;
use crate::syntax::Cursor;
use crate::syntax::lexer::Kind;
use crate::syntax::token::Token;

/// How far a rewrite looks for the other end of what it rewrites.
pub const MAX_DISTANCE: usize = 200;

/// Leaves out the tokens that are far after `at`. This also bounds how deep rewrites nest.
fn nearby(tokens: &[Token], at: usize) -> &[Token] {
    &tokens[..tokens.len().min(at + MAX_DISTANCE)]
}

/// Where the name, such as `a::C<int>`, that the tokens end in begins.
pub fn last_name_start(tokens: &[Token]) -> Option<usize> {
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
pub fn compound_default_type_end(tokens: &[Token], at: usize) -> Option<usize> {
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
        let opens_declarator = tokens[end].is("(") && tokens.before(end) != "decltype";
        let is_declarator = matches!(tokens.text(end), "*" | "&" | "&&" | "[" | "const");
        is_compound |= depth == 0 && (is_declarator || opens_declarator || tokens[end].is("->"));
    }
    None
}

/// The end of the first argument in the parentheses at `open`, if they end a declarator, hold a
/// call, and have no literal that shows them to be no parameters.
pub fn first_argument_beside_call(tokens: &[Token], open: usize) -> Option<usize> {
    let tokens = nearby(tokens, open);
    let close = tokens.closing(open).filter(|&it| matches!(tokens.text(it + 1), ";" | ","))?;
    // In `void (*f)(int)`, no parenthesis is a call's.
    let is_call = |at: usize| {
        tokens[at].is("(") && tokens.before(at) != ")" && tokens.text(tokens.after(at)) != "("
    };
    let is_literal = |at: usize| {
        matches!(tokens[at].kind, Kind::Number | Kind::Quoted) && tokens.before(at) == "("
    };
    let starts_with_name = tokens.is_word(open + 1) && !tokens.is_word(open + 2);
    if !starts_with_name || !(open + 1..close).any(is_call) || (open + 1..close).any(is_literal) {
        return None;
    }
    let mut end = open + 1;
    while end < close && !tokens[end].is(",") {
        end = if tokens[end].is("<") {
            tokens.after_angles(end).unwrap_or(end + 1)
        } else {
            tokens.after(end)
        };
    }
    (tokens.before(end) != "...").then_some(end)
}

/// The partner of the `(` at `open`, if there is a comma operator between them.
pub fn comma_expression_end(tokens: &[Token], open: usize) -> Option<usize> {
    let tokens = nearby(tokens, open);
    let (close, mut depth) = (tokens.closing(open).filter(|_| tokens[open].is("("))?, 0);
    let has_comma = tokens.outer(open + 1..close).any(|at| {
        depth += angle_nesting(&tokens[at]);
        depth <= 0 && tokens[at].is(",")
    });
    has_comma.then_some(close)
}

/// Tells the `typename` of `typename T::x`, which can go, from that of a template parameter.
pub fn names_dependent_type(tokens: &[Token], at: usize) -> bool {
    match (tokens.text(at), tokens.text(at + 1)) {
        ("::" | "decltype", _) | (_, "::") => true,
        (_, "<") => tokens.after_angles(at + 1).is_some(),
        _ => false,
    }
}

/// Whether something like `(f(a))`, but not `decltype(f(a))`, stands before `at`.
pub fn follows_parenthesised_call(tokens: &[Token], at: usize) -> bool {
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

/// Whether what follows `at` is like `C::operator bool(`.
pub fn precedes_qualified_conversion(tokens: &[Token], at: usize) -> bool {
    let tokens = nearby(tokens, at);
    let ends_name = |&at: &usize| matches!(tokens.text(at), "operator" | "(" | ";" | "{" | "=");
    (at..tokens.len()).find(ends_name).is_some_and(|at| {
        tokens[at].is("operator")
            && tokens.before(at) == "::"
            && tokens.is_word(at + 1)
            && !matches!(tokens.text(at + 1), "new" | "delete" | "co_await")
    })
}

/// The compiler's own macros, and those of <inttypes.h>.
pub fn stands_for_string(word: &str) -> bool {
    matches!(word, "__FILE__" | "__DATE__" | "__TIME__" | "__VERSION__")
        || word.starts_with("PRI")
        || word.starts_with("SCN")
}

/// Whether a token starts an operand inside an expression, and not a statement.
pub fn is_operand(tokens: &[Token], at: usize) -> bool {
    let earlier = tokens[..at].iter().rev().take(MAX_DISTANCE);
    let mut statement = earlier.take_while(|it| !matches!(&*it.text, ";" | "case" | "default"));
    match tokens.before(at) {
        ":" => statement.any(|it| it.is("?")),
        before => matches!(before, "?" | "(" | ","),
    }
}

/// The first comma in some parentheses, if an assignment stands before it.
pub fn comma_after_assignment(tokens: &[Token], open: usize) -> Option<usize> {
    let tokens = nearby(tokens, open);
    let (mut is_assignment, mut end_of_angles) = (false, 0);
    for at in tokens.outer(open + 1..tokens.closing(open)?) {
        match tokens.text(at) {
            // A comma may stand between template arguments.
            _ if at < end_of_angles => {}
            "<" => end_of_angles = tokens.after_angles(at).unwrap_or(0),
            "," => return is_assignment.then_some(at),
            "==" | "!=" | "<=" | ">=" => {}
            text => is_assignment |= text.ends_with('=') && !tokens.is_word(at),
        }
    }
    None
}

/// Whether the parentheses at `open` are the first of `(*name)(int)` or `(&name)[4]`.
pub fn is_function_pointer(tokens: &[Token], open: usize) -> bool {
    matches!(tokens.text(open + 1), "*" | "&")
        && matches!(tokens.text(tokens.after(open)), "(" | "[")
}

/// Whether `operator+` or `operator[]`, but not `operator()`, stands before `at`.
pub fn follows_operator_symbol(tokens: &[Token], at: usize) -> bool {
    match [3, 2, 1].map(|it| tokens.text(at.wrapping_sub(it))) {
        ["operator", "[", "]"] => true,
        [_, "operator", _] => !tokens.is_word(at - 1),
        _ => false,
    }
}

/// Whether `friend` stands at `at`, or after the `inline` and `constexpr` there.
pub fn precedes_friend(tokens: &[Token], at: usize) -> bool {
    let mut rest = (at..).map(|at| tokens.text(at));
    rest.find(|it| !matches!(*it, "inline" | "constexpr")) == Some("friend")
}

/// For a `[`: whether parameters and a body follow its `]`.
pub fn starts_lambda(tokens: &[Token], at: usize) -> bool {
    matches!(tokens.text(tokens.after(tokens.after(at))), "{" | "mutable")
}

/// The standard trait that one of the compiler's own tests on types stands for.
pub fn trait_of_built_in(word: &str) -> Option<String> {
    let test = word.strip_prefix("__is_")?;
    let is_known = matches!(
        test,
        "same"
            | "base_of"
            | "convertible"
            | "constructible"
            | "assignable"
            | "class"
            | "enum"
            | "empty"
            | "trivially_copyable"
    );
    is_known.then(|| format!("is_{test}_v"))
}

/// For the name in `name(a)`: whether the rest of its block uses it other than by calling it, as it
/// would a variable.
pub fn initialises_used_name(tokens: &[Token], name: usize) -> bool {
    const MAX_LOOK_AHEAD: usize = 2000;
    let mut depth = 0;
    let mut block = (name + 1..tokens.len()).take(MAX_LOOK_AHEAD).take_while(|&at| {
        depth += tokens[at].nesting();
        depth >= 0
    });
    tokens.text(name + 1) == "("
        && block.any(|at| tokens[at].is(tokens.text(name)) && tokens.text(at + 1) != "(")
}
