//! Where a name is written: in this build, in branches of `#if` that are off, and in other files.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::macros;
use super::rewrite::Rewrite;
use crate::syntax::directives::DirectiveLine;
use crate::syntax::{Decl, DeclKind, Kind, Lexer, Node};
use crate::text::{Source, Span, is_header};

/// How many tokens before a name are kept: enough for the specifiers of a declaration.
const MAX_LEADING: usize = 32;

/// A name in text that may have no tree, so that only the tokens around it say what it is.
pub struct Mention {
    pub span: Span,
    /// The tokens of its statement that stand before it, without its own qualifier.
    leading: Vec<String>,
    next: String,
    /// Its statement goes on with a `{`.
    has_body: bool,
    /// A macro of the project declares it `extern`. Only `unseen` finds this out.
    has_extern_macro: bool,
}

impl Mention {
    pub fn follows(&self, word: &str) -> bool {
        self.leading.iter().any(|token| token == word)
    }

    pub fn previous(&self) -> &str {
        self.leading.last().map_or("", String::as_str)
    }

    pub fn is_declaration(&self) -> bool {
        let previous = self.previous();
        let follows_type = previous
            .starts_with(|first: char| first.is_alphabetic() || first == '_')
            || matches!(previous, "*" | "&" | "&&" | ">" | ">>");
        let count = |bracket| self.leading.iter().filter(|token| *token == bracket).count();
        let is_assigned = self.leading.iter().any(|token| token.ends_with('='));
        follows_type
            && count("(") == count(")")
            && (!is_assigned || self.follows("template"))
            && !["return", "else", "do", "throw"].iter().any(|word| self.follows(word))
    }

    /// A macro such as `API_EXTERN` counts too.
    pub fn is_extern(&self) -> bool {
        let says_extern = |token: &String| token == "extern" || token.contains("EXTERN");
        self.has_extern_macro || (self.is_declaration() && self.leading.iter().any(says_extern))
    }

    /// Looks at the macros among its specifiers, or at those that take it as an argument.
    fn find_extern_macro(&mut self, rewrite: &Rewrite) {
        let is_declaration = self.is_declaration();
        let mut pairs = self.leading.windows(2).filter(|pair| is_declaration || pair[1] == "(");
        self.has_extern_macro = pairs
            .any(|pair| macros::project_expands_to(rewrite, &pair[0], &self.span.source, "extern"));
    }

    pub fn is_call(&self) -> bool {
        self.next == "(" && !self.is_declaration()
    }
}

pub fn file_name(source: &Source) -> String {
    source.path.file_name().unwrap_or_default().display().to_string()
}

/// Such as `k.cu:7`, for a reason or a caveat.
pub fn place(span: &Span) -> String {
    format!("{}:{}", file_name(&span.source), span.line())
}

pub fn written_in(source: &Arc<Source>, name: &str) -> Vec<Mention> {
    let text = &source.text;
    if !text.contains(name) {
        return Vec::new();
    }
    let tokens: Vec<_> = Lexer::code(text, 0..text.len()).collect();
    let spelling = |index: usize| tokens.get(index).map_or("", |token| &text[token.range.clone()]);
    let ends_statement = |token: &&str| matches!(*token, ";" | "{" | "}");
    let (mut found, mut start, mut is_in_directive) = (Vec::new(), 0, false);
    for (index, token) in tokens.iter().enumerate() {
        if token.starts_line {
            start = if is_in_directive { index } else { start };
            is_in_directive = spelling(index) == "#";
        }
        if ends_statement(&spelling(index)) {
            start = index + 1;
        } else if token.kind == Kind::Word && spelling(index) == name {
            let mut end = index;
            while end >= start + 2 && spelling(end - 1) == "::" {
                end -= 2;
            }
            let leading = start.max(end.saturating_sub(MAX_LEADING))..end;
            found.push(Mention {
                span: Span::new(source, token.range.clone()),
                leading: leading.map(|index| spelling(index).to_owned()).collect(),
                next: spelling(index + 1).to_owned(),
                has_body: (index..tokens.len()).map(spelling).find(ends_statement) == Some("{"),
                has_extern_macro: false,
            });
        }
    }
    found
}

/// The tokens of this build's trees that spell a name, whatever they refer to.
pub fn seen<'a>(rewrite: &Rewrite<'a, '_>, name: &str) -> Vec<Node<'a>> {
    let items = rewrite.program.unit().items_mentioning(name);
    let nodes = items.flat_map(|item| item.root().descendants());
    nodes.filter(|node| !node.has_children() && node.text() == name).collect()
}

/// The places that may mean what is declared, and that no tree of this build shows.
pub fn unseen<'a>(rewrite: &Rewrite<'a, '_>, decl: Decl<'a>) -> Vec<Mention> {
    let (unit, name) = (rewrite.program.unit(), decl.name.base_name());
    let mut known = FxHashSet::default();
    let mut headers = FxHashSet::default();
    for node in seen(rewrite, &name) {
        let span = node.item.written_in_macro(&node.range()).unwrap_or_else(|| node.span());
        // A tree with an error may show a use as something else.
        if !node.item.root().has_error() {
            known.insert((span.path().to_owned(), span.range.start));
        }
        if is_header(span.path()) {
            headers.insert(file_name(&span.source));
        }
    }
    let mut found: Vec<Mention> =
        unit.files.iter().flat_map(|file| written_in(&file.source, &name)).collect();
    found.retain(|one| !known.contains(&(one.span.path().to_owned(), one.span.range.start)));
    if !decl.is_global() && !decl.is_member() {
        found.retain(|mention| decl.scope.span().contains(&mention.span));
        return found;
    }
    let find_externs = |mentions: &mut [Mention]| {
        if decl.kind == DeclKind::Variable {
            mentions.iter_mut().for_each(|mention| mention.find_extern_macro(rewrite));
        }
    };
    find_externs(&mut found);
    let has_linkage = decl.kind != DeclKind::Alias
        && decl.is_global()
        && !decl.node.has_keyword("static")
        && !decl.node.item.in_anonymous_namespace;
    if has_linkage && decl.kind == DeclKind::Variable {
        for source in rewrite.project.files_mentioning("extern", &decl.node.item.source) {
            found.extend(pasted_externs(&source, &name));
        }
    }
    if !has_linkage && headers.is_empty() {
        return found;
    }
    for source in rewrite.project.files_mentioning(&name, &decl.node.item.source) {
        if unit.files.iter().any(|file| file.source.path == source.path) {
            continue;
        }
        let mut mentions = written_in(&source, &name);
        find_externs(&mut mentions);
        // Any header of the project may lead on to ours.
        let may_include = |header: &String| {
            source.text.contains(header.as_str()) || source.text.contains("#include \"")
        };
        if headers.iter().any(may_include) || (has_linkage && imports(&mentions, decl.kind)) {
            found.extend(mentions);
        }
    }
    found
}

/// The parts of a name in macros such as `#define IMPORT(x) extern int x##_table[]`.
fn pasted_externs(source: &Arc<Source>, name: &str) -> Vec<Mention> {
    let mut found = Vec::new();
    if !source.text.contains("##") {
        return found;
    }
    for line in DirectiveLine::all(&source.text).iter().filter(|it| it.words.contains(&"extern")) {
        let is_part = |word: &str| word != name && (name.starts_with(word) || name.ends_with(word));
        for word in line.words.iter().filter(|word| is_part(word)) {
            let is_pasted = |it: &Mention| {
                line.range.contains(&it.span.range.start)
                    && (it.previous() == "##" || it.next == "##")
            };
            let pasted = written_in(source, word).into_iter().filter(is_pasted);
            found.extend(pasted.map(|it| Mention { has_extern_macro: true, ..it }));
        }
    }
    found
}

/// Whether a file declares a name and leaves it to another file to define.
fn imports(mentions: &[Mention], kind: DeclKind) -> bool {
    if kind != DeclKind::Function {
        return mentions.iter().any(Mention::is_extern);
    }
    let declarations = mentions.iter().filter(|mention| mention.is_declaration());
    let functions: Vec<_> = declarations.filter(|mention| mention.next == "(").collect();
    !functions.is_empty() && functions.iter().all(|mention| !mention.has_body)
}

pub fn unseen_caveat(mention: &Mention) -> String {
    let (name, place) = (mention.span.text(), place(&mention.span));
    format!("`{name}` is also written at {place}, which this build does not show or did not parse")
}

/// Whether another branch of the `#if` around a declaration declares its name too.
pub fn has_alternative(rewrite: &Rewrite, decl: Decl) -> bool {
    let own = decl.name.span();
    let mut files = rewrite.program.unit().files.iter();
    let Some(file) = files.find(|file| file.source.path == own.path()) else { return false };
    let Some(group) = file.conditionals().into_iter().find(|group| group.contains(&own)) else {
        return false;
    };
    written_in(&file.source, &decl.name.base_name()).iter().any(|other| {
        let (a, b) = (own.range.start, other.span.range.start);
        let between = &own.source.text[a.min(b)..a.max(b)];
        other.is_declaration()
            && group.contains(&other.span)
            && (decl.is_global() || decl.scope.span().contains(&other.span))
            && macros::conditional_lines(between).iter().any(|line| line.contains("el"))
    })
}

/// Each asm statement as it is written, in any branch or macro, with the text of its strings.
pub fn written_ptx(source: &Arc<Source>) -> Vec<(Span, String)> {
    let text = &source.text;
    let end = if text.contains("asm") { text.len() } else { 0 };
    let mut found = Vec::new();
    let mut tokens = Lexer::code(text, 0..end);
    while let Some(keyword) = tokens.next() {
        if !matches!(&text[keyword.range.clone()], "asm" | "__asm" | "__asm__") {
            continue;
        }
        let (mut ptx, mut range) = (String::new(), keyword.range);
        // The template ends at the first `:`, or with the statement.
        for token in tokens.by_ref() {
            let spelling = &text[token.range.clone()];
            if matches!(spelling, ":" | "::" | ";") {
                break;
            }
            if token.kind == Kind::Quoted {
                ptx += &spelling.trim_matches('"').replace("\\n", "\n").replace("\\t", " ");
            }
            range.end = token.range.end;
        }
        found.push((Span::new(source, range), ptx));
    }
    found
}

/// The names, opcodes' parts and numbers of some PTX, without the `%` of registers.
pub fn ptx_words(ptx: &str) -> impl Iterator<Item = &str> {
    ptx.split(|c: char| !c.is_ascii_alphanumeric() && !"_$".contains(c))
}
