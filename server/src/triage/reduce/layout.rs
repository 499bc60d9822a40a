//! Lays out what is left of a text: a statement to a line, indented, with no comments.

use crate::syntax::directives::DirectiveLine;
use crate::syntax::{Kind, Lexeme, Lexer};

/// A longer line keeps its author's breaks.
const LINE_BYTES: usize = 90;

#[derive(Clone, Copy)]
pub enum Layout {
    Tidy,
    /// Only blank lines go.
    AsWritten,
}

impl Layout {
    pub fn of(self, text: &str) -> String {
        match self {
            Self::Tidy => tidy(text),
            Self::AsWritten => text
                .lines()
                .filter(|line| !line.trim().is_empty())
                .flat_map(|line| [line, "\n"])
                .collect(),
        }
    }
}

#[derive(Default)]
struct Page {
    text: String,
    line: String,
    depth: usize,
}

impl Page {
    fn end_line(&mut self) {
        if !self.line.is_empty() {
            self.text += &std::mem::take(&mut self.line);
            self.text.push('\n');
        }
    }

    fn push(&mut self, token: &str, follows_space: bool) {
        if self.line.is_empty() {
            self.line = "  ".repeat(self.depth);
        } else if follows_space {
            self.line.push(' ');
        }
        self.line += token;
    }
}

struct Bracket {
    /// It holds statements or declarations.
    is_block: bool,
    /// A name may follow it, as after `struct { }`.
    is_type: bool,
}

fn tidy(text: &str) -> String {
    let mut directives =
        DirectiveLine::all(text).into_iter().map(|directive| directive.range).peekable();
    let mut tokens: Vec<Lexeme> = Vec::new();
    for lexeme in Lexer::code(text, 0..text.len()) {
        match directives.next_if(|range| range.start == lexeme.range.start) {
            Some(range) => tokens.push(Lexeme { range, ..lexeme }),
            None if tokens.last().is_some_and(|last| last.range.end > lexeme.range.start) => {}
            None => tokens.push(lexeme),
        }
    }
    let spelling =
        |index: usize| tokens.get(index).map_or("", |lexeme| &text[lexeme.range.clone()]);
    let blocks = blocks((0..tokens.len()).map(spelling));
    let (mut page, mut open): (Page, Vec<Bracket>) = Default::default();
    for (index, token) in tokens.iter().enumerate() {
        let (own, previous, next) =
            (spelling(index), spelling(index.wrapping_sub(1)), spelling(index + 1));
        let is_in_block = open.last().is_none_or(|bracket| bracket.is_block);
        if token.starts_line && own.starts_with('#') {
            page.end_line();
            page.line = own.to_owned();
            page.end_line();
            continue;
        }
        if own == ";" && is_in_block && matches!(previous, ";" | "{" | "") {
            continue;
        }
        let closed = if matches!(own, ")" | "]" | "}") { open.pop() } else { None };
        if closed.as_ref().is_some_and(|bracket| bracket.is_block) {
            page.end_line();
            page.depth -= 1;
        } else if token.starts_line && page.line.len() > LINE_BYTES && own != "{" {
            page.end_line();
            page.line = "  ".repeat(page.depth + 1) + " ";
        }
        let is_tight =
            matches!(own, ";" | "," | ")") || previous == "(" || previous == "{" && own == "}";
        let is_type = own == "{"
            && previous != ")"
            && page
                .line
                .split(' ')
                .any(|word| matches!(word, "struct" | "class" | "union" | "enum"));
        page.push(own, token.follows_space && !is_tight || blocks[index] && previous != "(");
        let starts_statement = |is_type: bool| match tokens.get(index + 1).map(|lexeme| lexeme.kind)
        {
            Some(Kind::Word) => !is_type && !matches!(next, "else" | "catch" | "while"),
            _ => {
                matches!(next, "*" | "[" | "{" | "::" | "++" | "--" | "~")
                    && !is_type
                    && tokens[index + 1].starts_line
            }
        };
        match (own, closed) {
            ("(" | "[" | "{", _) => open.push(Bracket { is_block: blocks[index], is_type }),
            ("}", Some(closed))
                if open.last().is_none_or(|bracket| bracket.is_block)
                    && starts_statement(closed.is_type) =>
            {
                page.end_line()
            }
            (";", _) if is_in_block => page.end_line(),
            _ => {}
        }
        if blocks[index] {
            page.end_line();
            page.depth += 1;
        }
    }
    page.end_line();
    page.text
}

/// For each token, whether it is a brace around statements or declarations.
fn blocks<'a>(tokens: impl Iterator<Item = &'a str> + Clone) -> Vec<bool> {
    let (mut is_block, mut open) =
        (vec![false; tokens.clone().count()], Vec::<(usize, &str)>::new());
    let mut previous = "";
    for (index, token) in tokens.enumerate() {
        let is_sign = token == ";" || token.starts_with('#') || token == "{" && previous == ")";
        if is_sign && let Some(&(brace, "{")) = open.last() {
            is_block[brace] = true;
        }
        match token {
            "(" | "[" | "{" => open.push((index, token)),
            ")" | "]" | "}" => {
                let inner = open.pop().is_some_and(|(inner, _)| is_block[inner]);
                if inner && let Some(&(outer, "{")) = open.last() {
                    is_block[outer] = true;
                }
            }
            _ => {}
        }
        previous = token;
    }
    is_block
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn statements_get_lines_of_their_own() {
        let text = "typedef struct{int a;}P; // gone\n\
            void g() { } void f( int n ){;\n\n  #pragma unroll\nfor(;;)\n\
            {int v[]={1, 2};}auto h = [&]{ return ({ 1; }); };if (n) {g();} else g();}";
        let expected = "typedef struct {\n  int a;\n}P;\nvoid g() {}\nvoid f(int n) {\n\
            #pragma unroll\n  for(;;) {\n    int v[]={1, 2};\n  }\n  auto h = [&] {\n    return \
            ({\n      1;\n    });\n  };\n  if (n) {\n    g();\n  } else g();\n}\n";
        assert_eq!(tidy(text), expected);
        assert_eq!(tidy(expected), expected);
    }
}
