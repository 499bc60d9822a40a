//! Cuts a file's tokens into top-level declarations, so that each is parsed alone, and only when
//! needed.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::decorators::is_keyword;
use super::mend::word_as_operator;
use super::token::{Spelling, Token, seek};
use super::{Cursor, limits};
use crate::text::Source;

/// The enclosing namespaces, outermost first, without anonymous and inline ones.
pub type Namespace = Arc<[SmolStr]>;

pub struct ItemRange {
    pub tokens: Range<usize>,
    pub namespace: Namespace,
    pub inline_namespaces: Namespace,
    pub in_anonymous_namespace: bool,
    pub anonymous_depth: u16,
    /// Its file has an unclosed bracket, so its end was guessed from the indentation.
    pub is_by_layout: bool,
}

/// A name that a `namespace` is opened with.
#[derive(Clone, PartialEq)]
pub struct NamespaceName {
    pub name: SmolStr,
    pub is_inline: bool,
}

/// The namespaces that a file opens.
#[derive(Clone, Default, PartialEq)]
pub struct Namespaces {
    pub names: Vec<NamespaceName>,
    /// Each is certainly open from an offset of the source until the next.
    changes: Vec<(usize, Namespace)>,
}

impl Namespaces {
    /// `None` before the file opens any.
    pub fn open_at(&self, offset: usize) -> Option<&Namespace> {
        let earlier = self.changes.partition_point(|&(at, _)| at < offset);
        self.changes[..earlier].last().map(|(_, namespace)| namespace)
    }

    pub fn shifted(&self, shift: impl Fn(usize) -> usize) -> Self {
        let changes =
            self.changes.iter().map(|(at, namespace)| (shift(*at), Arc::clone(namespace)));
        Self { names: self.names.clone(), changes: changes.collect() }
    }
}

struct Block {
    names: Vec<NamespaceName>,
    is_anonymous: bool,
    is_doubtful: bool,
}

impl Block {
    fn path(&self) -> impl Iterator<Item = &SmolStr> {
        self.names.iter().filter(|it| !it.is_inline).map(|it| &it.name)
    }
}

/// `outer` is the namespace in which the file is included.
pub fn split(tokens: &[Token], source: &Source, outer: &Namespace) -> (Vec<ItemRange>, Namespaces) {
    let is_unbalanced = tokens.iter().map(Token::nesting).sum::<i32>() > 0;
    let (mut cuts, mut blocks, mut at) = (Vec::new(), Vec::<Block>::new(), 0);
    let (mut namespace, mut opened) = (Arc::clone(outer), Namespaces::default());
    let (mut inline_namespaces, mut made_inline) = (Namespace::default(), FxHashSet::default());
    while at < tokens.len() {
        if let Some((mut block, end)) = block_opening(tokens, at)
            && blocks.len() < limits::BRACKET_DEPTH as usize
        {
            // A namespace stays inline when it is opened again.
            if let [only] = &mut block.names[..] {
                let place = (Arc::clone(&namespace), only.name.clone());
                if only.is_inline {
                    made_inline.insert(place);
                } else {
                    only.is_inline = made_inline.contains(&place);
                }
            }
            opened.names.extend(block.names.iter().cloned());
            blocks.push(block);
            at = end;
        } else if tokens[at].is("}") && blocks.pop().is_some() {
            at += 1;
        } else {
            let end = item_end(tokens, at, is_unbalanced.then_some(source));
            if !tokens[at].is(";") {
                let in_anonymous_namespace = blocks.iter().any(|block| block.is_anonymous);
                let outside = blocks.iter().take_while(|block| !block.is_anonymous);
                let anonymous_depth = outside.flat_map(Block::path).chain(&**outer).count() as u16;
                cuts.push(ItemRange {
                    tokens: at..end,
                    namespace: Arc::clone(&namespace),
                    inline_namespaces: Arc::clone(&inline_namespaces),
                    in_anonymous_namespace,
                    anonymous_depth,
                    is_by_layout: is_unbalanced,
                });
            }
            at = end;
            continue;
        }
        namespace = outer.iter().chain(blocks.iter().flat_map(Block::path)).cloned().collect();
        let names = blocks.iter().flat_map(|block| &block.names);
        inline_namespaces = names.filter(|it| it.is_inline).map(|it| it.name.clone()).collect();
        // Another branch may include the same header outside a namespace that may be off.
        let certain = blocks.iter().filter(|block| !block.is_doubtful);
        let for_headers = outer.iter().chain(certain.flat_map(Block::path)).cloned().collect();
        opened.changes.push((tokens[at - 1].site.start as usize, for_headers));
    }
    // Another file closes it then, and we do not know where.
    if !blocks.is_empty() {
        opened.changes.clear();
    }
    (cuts, opened)
}

/// `namespace a::b {` or `extern "C" {`, and the index after it.
fn block_opening(tokens: &[Token], at: usize) -> Option<(Block, usize)> {
    let keyword = at + usize::from(tokens[at].is("inline"));
    match tokens.text(keyword) {
        "extern" if tokens.text(at + 1).starts_with('"') && tokens.text(at + 2) == "{" => {
            Some((Block { names: Vec::new(), is_anonymous: false, is_doubtful: false }, at + 3))
        }
        "namespace" => {
            let brace = seek(tokens, keyword + 1, |token| !token.is_word() && !token.is("::"))?;
            let words =
                (keyword + 1..brace).filter(|&at| tokens.is_word(at) && !tokens[at].is("inline"));
            let names = words.map(|word| NamespaceName {
                name: tokens[word].text.clone(),
                is_inline: tokens[at].is("inline") || tokens.before(word) == "inline",
            });
            let block = Block {
                names: names.collect(),
                is_anonymous: brace == keyword + 1,
                is_doubtful: tokens[at].is_doubtful(),
            };
            tokens[brace].is("{").then_some((block, brace + 1))
        }
        _ => None,
    }
}

/// With `layout`, some bracket of the file is unclosed, and indentation decides where an open item
/// ends.
fn item_end(tokens: &[Token], start: usize, layout: Option<&Source>) -> usize {
    let (mut braces, mut parentheses, mut has_parameters) = (0, 0, false);
    for at in start..tokens.len() {
        if at > start
            && braces + parentheses > 0
            && layout.is_some_and(|source| starts_item(tokens, at, start, source))
        {
            return at;
        }
        match tokens[at].text.as_str() {
            "{" => braces += 1,
            "}" if braces == 0 => return at.max(start + 1),
            "}" => {
                braces -= 1;
                let goes_on = tokens.get(at + 1).is_some_and(|next| match next.text.as_str() {
                    "catch" => true,
                    "}" | "[" | "~" | "::" => false,
                    _ => !next.is_word(),
                });
                if braces == 0 && parentheses == 0 && has_parameters && !goes_on {
                    return at + 1;
                }
            }
            "(" if braces == 0 => {
                has_parameters |= parentheses == 0 && !matches!(tokens.before(at), "alignas");
                parentheses += 1;
            }
            ")" if braces == 0 => parentheses = 0.max(parentheses - 1),
            ";" if braces == 0 => return at + 1,
            _ => {}
        }
    }
    tokens.len()
}

/// Whether the token at `at` is on a new line that is indented no more than the item that began at
/// `start`.
fn starts_item(tokens: &[Token], at: usize, start: usize, source: &Source) -> bool {
    let (token, previous) = (&tokens[at], &tokens[at - 1]);
    let offset = token.site.start as usize;
    // The indentation of a spliced header says nothing of its includer's.
    let is_own = |token: &Token| (token.site.start as usize) < source.text.len();
    token.is_word()
        && is_own(token)
        && is_own(&tokens[start])
        && tokens.text(at + 1) != ":"
        && !matches!(previous.spelling, Spelling::Argument)
        && source.line_at(offset).start >= previous.site.end as usize
        && source.indentation_at(offset).len()
            <= source.indentation_at(tokens[start].site.start as usize).len()
}

/// The names that an item may declare outside itself. There may be too many, since the parse
/// decides later.
pub fn declared_names(tokens: &[Token]) -> Vec<&str> {
    let mut names = Vec::new();
    let (mut at, mut depth, mut in_enum) = (0, 0, false);
    // After a comparison such as `bool B = N < 3` in a template's head, its end is not known.
    let is_unclosed = |at: usize| {
        tokens[at].is("template")
            && tokens.text(at + 1) == "<"
            && tokens.after_angles(at + 1).is_none()
    };
    let mut is_lost = false;
    while let Some(token) = tokens.get(at) {
        is_lost |= depth == 0 && is_unclosed(at);
        if depth == 0
            && !is_lost
            && let Some(end) = after_uses(tokens, at)
        {
            at = end;
            continue;
        }
        depth += token.nesting();
        if depth > 1 || !token.is_word() {
            at += 1;
            continue;
        }
        let (previous, next) = (tokens.before(at), tokens.text(at + 1));
        let after_name = || match next {
            "<" => tokens.after_angles(at + 1).map_or(next, |end| tokens.text(end)),
            _ => next,
        };
        in_enum |= depth == 0 && token.is("enum");
        let declares = match depth {
            0 if token.is("operator") => true,
            // A specialisation is named with its arguments.
            0 if next == "<" => tokens.after_angles(at + 1).is_none_or(|end| {
                matches!(previous, "struct" | "class" | "union")
                    || matches!(tokens.text(end), "(" | "=" | ";" | "[" | "{" | ":" | "final")
            }),
            0 => matches!(next, "(" | "=" | ";" | "[" | "," | "{" | ":" | "final"),
            1 if in_enum => matches!(previous, "{" | ","),
            1 if at >= 2 && super::heads::opens_returned_pointer(tokens, at - 2) => true,
            // `(*name)`, `(&name)` or `(*Class::name)`
            1 if matches!(previous, "*" | "&" | "::") && matches!(after_name(), ")" | "[") => {
                const MAX_LENGTH: usize = 32;
                let open = (0..at).rev().take(MAX_LENGTH).find(|&open| tokens[open].is("("));
                open.is_some_and(|open| {
                    tokens[open + 1].is("*") || (previous == "&" && tokens.text(at + 2) == "[")
                })
            }
            _ => false,
        };
        if declares && word_as_operator(&token.text).is_some() {
            names.push("operator");
        } else if declares && (token.is("operator") || !is_keyword(&token.text)) {
            names.push(token.text.as_str());
        }
        at += 1;
    }
    names
}

/// The end of a part of a declaration that starts at `at` and only uses names: template arguments,
/// an initialiser, a trailing return type, base classes or member initialisers.
fn after_uses(tokens: &[Token], at: usize) -> Option<usize> {
    if tokens.before(at) == "operator" {
        return None;
    }
    let ends_at_comma = match tokens.text(at) {
        "<" => return tokens.after_angles(at),
        "=" => true,
        ":" | "->" => false,
        _ => return None,
    };
    let mut next = at + 1;
    loop {
        next = match tokens.text(next) {
            "" | ";" | "{" | "}" => return Some(next),
            "," if ends_at_comma => return Some(next),
            // In `a = x < y, b = z > w`, the angles are comparisons.
            "<" if let Some(end) = tokens.after_angles(next)
                && !tokens[next..end].iter().any(|token| token.is("=")) =>
            {
                end
            }
            _ => tokens.after(next),
        };
    }
}

/// Words that stand for constructs with no keyword of their own, so that a rule's triggers can ask
/// for them.
pub fn shape_words(tokens: &[Token]) -> impl Iterator<Item = &'static str> {
    let may_end_shape =
        |&at: &usize| tokens[at].is("auto") || tokens[at].is("{") || tokens[at - 1].is("]");
    (1..tokens.len()).filter(may_end_shape).filter_map(|at| {
        let before = |distance| tokens.text(at.wrapping_sub(distance));
        let is_parameter = |skipped: usize| {
            before(skipped + 1) == ","
                || (before(skipped + 1) == "(" && before(skipped + 2) != "for")
        };
        Some(match (before(1), tokens[at].text.as_str()) {
            // Unlike the braces of `f({1, 2})`, it holds a statement.
            ("(", "{") if tokens.inside(at).any(|inner| tokens[inner].is(";")) => {
                "<statement expression>"
            }
            ("]", "(" | "<" | "{" | "mutable")
                if tokens[at.saturating_sub(2)].kind != super::Kind::Number =>
            {
                "<lambda>"
            }
            (">" | ">>", "auto") if tokens.text(at + 2) != "(" => "<auto parameter>",
            (previous, "auto")
                if is_parameter(0)
                    || (tokens[at - 1].is_word()
                        && previous != "for"
                        && (is_parameter(1) || before(2) == "::")) =>
            {
                "<auto parameter>"
            }
            _ => return None,
        })
    })
}
