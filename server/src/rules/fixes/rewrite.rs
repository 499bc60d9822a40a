//! The types and text helpers that all rewriters share.

use std::ops::Range;
use std::sync::Arc;

use crate::facts::{At, Program, jumps};
use crate::rules::Match;
use crate::syntax::{Item, Kind, Lexer, Node, occurrences};
use crate::text::{Edit, Source, Span};
use crate::toolchain::{Flag, Flags, Pass};

/// The files around a translation unit.
pub trait Project {
    /// The source files of the project that holds `near` in which a word is written.
    fn files_mentioning(&self, word: &str, near: &Source) -> Vec<Arc<Source>>;
}

pub struct Rewrite<'a, 'b> {
    pub program: &'b Program<'a>,
    pub found: &'b Match<'a>,
    pub project: &'b dyn Project,
    /// The passes that have the finding.
    pub passes: &'b [Pass<'b>],
}

/// Why no sound edit exists.
pub struct Refusal(pub String);

pub fn refuse<T>(reason: impl Into<String>) -> Result<T, Refusal> {
    Err(Refusal(reason.into()))
}

pub trait OrRefuse<T> {
    /// For a part that the rewriter expects the code to have.
    fn expected(self) -> Result<T, Refusal>;
    fn or_refuse(self, reason: &str) -> Result<T, Refusal>;
}

impl<T> OrRefuse<T> for Option<T> {
    fn expected(self) -> Result<T, Refusal> {
        self.or_refuse("the code has a form that this fix does not handle")
    }

    fn or_refuse(self, reason: &str) -> Result<T, Refusal> {
        self.ok_or_else(|| Refusal(reason.to_owned()))
    }
}

pub struct Draft {
    pub edits: Vec<Edit>,
    pub new_names: Vec<String>,
    pub caveat: Option<String>,
}

impl Draft {
    pub fn new(edits: Vec<Edit>) -> Self {
        Self { edits, new_names: Vec::new(), caveat: None }
    }

    pub fn declaring(mut self, names: impl IntoIterator<Item = String>) -> Self {
        self.new_names.extend(names);
        self
    }

    pub fn unsafe_if(self, condition: bool, caveat: &str) -> Self {
        if condition && self.caveat.is_none() {
            Self { caveat: Some(caveat.to_owned()), ..self }
        } else {
            self
        }
    }

    /// The first caveat stays.
    pub fn unsafe_for(self, caveat: Option<String>) -> Self {
        Self { caveat: self.caveat.or(caveat), ..self }
    }

    /// A macro argument that is used twice gets the same edit twice; any other overlap is a reason
    /// to stop.
    pub(super) fn checked(mut self) -> Result<Self, Refusal> {
        self.edits.sort_by(|a, b| a.span.key().cmp(&b.span.key()));
        self.edits.dedup();
        let overlap = |pair: &[Edit]| {
            pair[0].span.path() == pair[1].span.path()
                && pair[0].span.range.end > pair[1].span.range.start
        };
        if self.edits.is_empty() || self.edits.windows(2).any(overlap) {
            None.expected()
        } else {
            Ok(self)
        }
    }
}

impl<'a> Rewrite<'a, '_> {
    pub fn capture(&self, name: &str) -> Result<At<'a>, Refusal> {
        self.found.capture(name).expected()
    }

    pub fn finding(&self) -> Result<At<'a>, Refusal> {
        self.found.finding().expected()
    }

    fn flags(&self) -> impl Iterator<Item = &Flags> {
        self.passes.iter().filter_map(|pass| pass.target.flags())
    }

    /// The oldest C++ standard that the flags of a pass name.
    pub(super) fn standard(&self) -> Option<u8> {
        self.flags().filter_map(|flags| flags.standard).min()
    }

    /// Whether a new warning of nvcc's front end may stop the build.
    pub fn warnings_may_be_errors(&self) -> bool {
        self.flags().flat_map(|flags| Flag::all(&flags.arguments)).any(|flag| match flag.name {
            "-Werror" => flag.items().iter().any(|kind| kind == "all-warnings"),
            name => name == "-diag-error",
        })
    }

    /// Refuses to carry text that is not ASCII, such as a comment, to a file whose encoding would
    /// garble it.
    pub(super) fn check_encodings(&self, draft: Draft) -> Result<Draft, Refusal> {
        let legacy_encoding =
            |source: &Source| Some(source.encoding).filter(|encoding| !encoding.is_unicode());
        let name =
            |source: &Source| source.path.file_name().unwrap_or_default().display().to_string();
        for Edit { span, text } in &draft.edits {
            let target = &span.source;
            let wide = text.split(|character: char| character.is_ascii());
            for part in wide.filter(|part| !target.text.contains(part)) {
                let mut sources = self.program.unit().files.iter().map(|file| &file.source);
                if let Some(origin) = sources.find(|source| {
                    legacy_encoding(source) != legacy_encoding(target) && source.text.contains(part)
                }) {
                    let (from, to) = (name(origin), name(target));
                    return refuse(format!(
                        "it moves text from {from} to {to}, which has another encoding; save \
                         both as UTF-8"
                    ));
                }
            }
        }
        Ok(draft)
    }

    /// A name that is written nowhere in the unit, not even in a macro or in a branch that is off.
    pub fn fresh_name(&self, stem: &str) -> String {
        let is_free = |name: &String| {
            !self.program.unit().mentions(name)
                && self
                    .program
                    .unit()
                    .files
                    .iter()
                    .all(|file| occurrences(&file.source, name).next().is_none())
        };
        let numbered = (1..).map(|number| format!("{stem}_{number}"));
        std::iter::once(stem.to_owned())
            .chain(numbered)
            .find(is_free)
            .expect("the numbers never end")
    }
}

const IN_MACRO: &str = "the code comes from a macro, and its other uses might break";

/// The user's text for a node, outside macro definitions.
pub fn written(node: Node) -> Result<Span, Refusal> {
    written_range(node.item, node.range())
}

pub fn written_range(item: &Item, range: Range<u32>) -> Result<Span, Refusal> {
    item.written(&range).or_refuse(IN_MACRO)
}

/// The user's text for a node that no macro made any part of.
pub fn verbatim(node: Node) -> Result<Span, Refusal> {
    written(node).ok().filter(|span| same_tokens(span.text(), node.text())).or_refuse(IN_MACRO)
}

pub fn same_tokens(a: &str, b: &str) -> bool {
    let tokens = |text| Lexer::code(text, 0..text.len()).map(move |lexeme| &text[lexeme.range]);
    tokens(a).eq(tokens(b))
}

/// The text of a whole declaration or statement, including the qualifiers, pragmas, `typename` and
/// empty macros before it, which are not in the tree.
pub fn with_leading_marks(node: Node) -> Result<Span, Refusal> {
    let span = with_typename(written(node)?);
    let start = node
        .marks_before()
        .iter()
        .map(|mark| mark.span.range.start)
        .fold(span.range.start, usize::min);
    let before = span.source.text[span.source.line_at(start).start..start].trim_start();
    let is_word = |word: &str| {
        word.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
    };
    let is_declaration =
        node.is("function_definition") || node.is("declaration") || node.is("field_declaration");
    let skipped =
        if is_declaration && before.split_whitespace().all(is_word) { before.len() } else { 0 };
    Ok(span.with_range(start - skipped..span.range.end))
}

pub fn insert_before(span: &Span, text: impl AsRef<str>) -> Edit {
    Edit::replace(span.start(), text)
}

pub fn insert_after(span: &Span, text: impl AsRef<str>) -> Edit {
    Edit::replace(span.end(), text)
}

pub fn indentation(span: &Span) -> &str {
    span.source.indentation_at(span.range.start)
}

/// What separates a new statement from one at `span`: a new line where that has its own, else a
/// space.
pub fn separator(span: &Span) -> String {
    let is_in_definition = span.source.text[span.source.line_at(span.range.start)].ends_with('\\');
    if span.source.starts_line(span.range.start) && !is_in_definition {
        format!("\n{}", indentation(span))
    } else {
        " ".to_owned()
    }
}

/// One level of indentation, as the lines from `span` on have it.
pub fn indentation_step(span: &Span) -> String {
    let outer = indentation(span);
    let lines =
        span.source.text[span.range.start..].lines().skip(1).filter(|line| !line.trim().is_empty());
    let mut deeper =
        lines.filter_map(|line| line[..line.len() - line.trim_start().len()].strip_prefix(outer));
    deeper.find(|step| *step == "\t" || matches!(step.len(), 2..=4)).unwrap_or("  ").to_owned()
}

/// Indents the lines that begin inside a span, but not directives or the inside of a string or
/// comment.
pub fn indent(span: &Span, step: &str) -> Vec<Edit> {
    let text = &span.source.text;
    let starts = Lexer::new(text, span.range.clone())
        .filter(|lexeme| span.source.starts_line(lexeme.range.start));
    let starts =
        starts.filter(|lexeme| lexeme.kind == Kind::Comment || &text[lexeme.range.clone()] != "#");
    let line_starts = starts
        .map(|lexeme| span.source.line_at(lexeme.range.start).start)
        .filter(|&start| start >= span.range.start);
    line_starts.map(|start| Edit::replace(span.with_range(start..start), step)).collect()
}

/// Deletes a span with the blanks after it, or with its line if it has that to itself.
pub fn delete(span: Span) -> Edit {
    let (text, line) = (&span.source.text, span.source.line_at(span.range.end));
    let end = line.end - text[span.range.end.min(line.end)..line.end].trim_start().len();
    let has_own_line = end == line.end && span.source.starts_line(span.range.start);
    let range = match text[line.end..].find('\n') {
        Some(feed) if has_own_line => {
            span.source.line_at(span.range.start).start..line.end + feed + 1
        }
        _ => span.range.start..end,
    };
    Edit::replace(span.with_range(range), "")
}

/// The statement that an expression is a part of.
pub fn enclosing_statement(node: Node<'_>) -> Option<Node<'_>> {
    let holds_statements = |node: Node| {
        matches!(
            node.kind(),
            "compound_statement" | "case_statement" | "labeled_statement" | "else_clause"
        )
    };
    let is_statement = |node: &Node| {
        let parent = node.parent();
        (node.role() != "value" && parent.is_some_and(holds_statements))
            || (node.role() == "consequence"
                && parent.is_some_and(|parent| parent.is("if_statement")))
            || (node.role() == "body" && parent.is_some_and(jumps::is_loop))
    };
    std::iter::once(node).chain(node.ancestors()).find(is_statement)
}

/// Whether more statements can stand beside this one without new braces.
pub fn is_in_block(statement: Node) -> bool {
    let outer = statement.ancestors().find(|ancestor| !ancestor.is("labeled_statement"));
    outer.is_some_and(|node| matches!(node.kind(), "compound_statement" | "case_statement"))
}

/// Puts statements before and after one, with braces around them all where the place takes only
/// one.
pub fn surround(
    statement: Node,
    before: &str,
    after: &str,
    needs_scope: bool,
) -> Result<Vec<Edit>, Refusal> {
    let span = with_leading_marks(statement)?;
    let has_braces = needs_scope || !is_in_block(statement);
    let starts_with_pragma = span.text().starts_with('#');
    let gap = if starts_with_pragma {
        format!("\n{}", indentation(&span))
    } else if has_braces {
        " ".to_owned()
    } else {
        separator(&span)
    };
    let (open, close) = if has_braces { ("{ ", " }") } else { ("", "") };
    let front = if before.is_empty() { open.to_owned() } else { format!("{open}{before}{gap}") };
    let end = if has_braces { span.clone() } else { with_trailing_comment(&span, &gap) };
    let back = if after.is_empty() { close.to_owned() } else { format!("{gap}{after}{close}") };
    Ok([insert_before(&span, front), insert_after(&end, back)]
        .into_iter()
        .filter(|edit| !edit.text.is_empty())
        .collect())
}

/// The start of the `//` comments that lead into a declaration, so that they stay with it. One that
/// opens the file is about the file.
pub fn above_comments(declaration: &Span) -> Span {
    let source = &declaration.source;
    let mut start = declaration.range.start;
    while source.starts_line(start) && source.line_at(start).start > 0 {
        let previous = source.line_at(source.line_at(start).start - 1);
        if !source.text[previous.clone()].trim_start().starts_with("//") {
            break;
        }
        if previous.start == 0 {
            return declaration.start();
        }
        start = previous.start + source.indentation_at(previous.start).len();
    }
    declaration.with_range(start..start)
}

/// What follows a span on its line.
pub fn rest_of_line(span: &Span) -> Span {
    span.with_range(span.range.end..span.source.line_at(span.range.end).end.max(span.range.end))
}

/// Whether nothing but blanks or a `//` comment follows a span on its line.
pub fn ends_line(span: &Span) -> bool {
    let rest = rest_of_line(span);
    let rest = rest.text().trim_start();
    rest.is_empty() || rest.starts_with("//")
}

/// A span with the comment that ends its line, so that the comment stays with it when `next` starts
/// a new line.
pub fn with_trailing_comment(span: &Span, next: &str) -> Span {
    let end = if next.starts_with('\n') && ends_line(span) {
        rest_of_line(span).range.end
    } else {
        span.range.end
    };
    span.with_range(span.range.start..end)
}

/// A span with the `typename` that is written before it, if any. The mask drops that word, so no
/// node starts with it.
pub fn with_typename(span: Span) -> Span {
    let (text, start) = (&span.source.text, span.range.start);
    if !text[..start].contains("typename") {
        return span;
    }
    // Only the tokens from the top on tell code from comments and directives.
    let (mut previous, mut is_in_directive) = (0..0, false);
    for token in Lexer::code(text, 0..span.range.end) {
        if token.range.start >= start {
            let ends_directive = is_in_directive && token.starts_line;
            if &text[previous.clone()] == "typename" && !ends_directive {
                return span.with_range(previous.start..span.range.end);
            }
            break;
        }
        if token.starts_line {
            is_in_directive = &text[token.range.clone()] == "#";
        }
        previous = token.range;
    }
    span
}

pub fn comments(span: &Span) -> impl Iterator<Item = Span> {
    Lexer::new(&span.source.text, span.range.clone())
        .filter(|lexeme| lexeme.kind == Kind::Comment)
        .map(|lexeme| span.with_range(lexeme.range))
}
