//! Tells the parser which template arguments are types.
//!
//! The grammar reads each `<` both as a bracket and as a comparison, and tree-sitter drops readings
//! once it has six. In `f<A<B, C<1>>, D<2>>(x)` the right one may be among those. A qualifier before
//! an argument leaves it one reading. Only the parser sees these hints.

use std::borrow::Cow;

use super::decorators::is_keyword;
use super::lexer::{Kind, Lexer};
use crate::text::pattern;

/// A qualifier of the grammar that starts no expression.
const HINT: &str = "_Atomic ";

/// A text as the parser gets it.
pub(super) struct Hinted<'a> {
    pub text: Cow<'a, str>,
    /// Where the hints start in it, in order.
    starts: Vec<usize>,
}

impl<'a> Hinted<'a> {
    pub fn plain(text: &'a str) -> Self {
        Self { text: text.into(), starts: Vec::new() }
    }

    pub fn new(text: &'a str) -> Self {
        if !pattern!(r"(?-u)[<,][\w:\s]+<").is_match(text) {
            return Self::plain(text);
        }
        let (mut hinted, mut starts, mut copied) = (String::new(), Vec::new(), 0);
        for place in nested_templates(text) {
            hinted.push_str(&text[copied..place]);
            starts.push(hinted.len());
            hinted.push_str(HINT);
            copied = place;
        }
        Self { text: (hinted + &text[copied..]).into(), starts }
    }

    pub fn has_hints(&self) -> bool {
        !self.starts.is_empty()
    }

    pub fn is_hint(&self, cursor: &tree_sitter::TreeCursor) -> bool {
        self.has_hints()
            && self.starts.binary_search(&cursor.node().start_byte()).is_ok()
            && cursor.node().kind() == "type_qualifier"
    }

    /// The same place in the text without hints.
    pub fn original(&self, offset: usize) -> u32 {
        (offset - HINT.len() * self.starts.partition_point(|&start| start < offset)) as u32
    }
}

/// What may be a list of template arguments, up to the current token.
#[derive(Default)]
struct List {
    /// Where the current argument starts.
    start: Option<usize>,
    /// That argument has template arguments of its own.
    is_nested: bool,
    /// It has a token that no type has.
    is_expression: bool,
    /// Where hints go in it, if it is a list.
    found: Vec<usize>,
}

impl List {
    fn end_argument(&mut self) {
        let List { start, is_nested, is_expression, mut found } = std::mem::take(self);
        found.extend(start.filter(|_| is_nested && !is_expression));
        self.found = found;
    }
}

/// Where the template arguments start that are like `a::B<C>::d*`, in order.
fn nested_templates(text: &str) -> Vec<usize> {
    // The open lists, and those that were open before each open bracket.
    let (mut lists, mut outside) = (Vec::<List>::new(), Vec::new());
    let (mut found, mut previous, mut follows_name) = (Vec::new(), "", false);
    for lexeme in Lexer::code(text, 0..text.len()) {
        let (token, is_word) = (&text[lexeme.range.clone()], lexeme.kind == Kind::Word);
        if let Some(list) = lists.last_mut() {
            let is_first = list.start.is_none();
            list.start.get_or_insert(lexeme.range.start);
            list.is_expression |= match token {
                "," | ">" | ">>" | "*" | "&" | "&&" | "const" | "..." => false,
                "<" => !follows_name,
                "::" => matches!(previous, "*" | "&" | "&&"),
                _ if is_first => !is_word || is_keyword(token),
                _ => !is_word || !matches!(previous, "::" | "template"),
            };
        }
        match token {
            "<" if follows_name => lists.push(List::default()),
            "," if let Some(list) = lists.last_mut() => list.end_argument(),
            ">" | ">>" if lists.len() >= token.len() => {
                for _ in 0..token.len() {
                    let Some(mut list) = lists.pop() else { break };
                    list.end_argument();
                    match lists.last_mut() {
                        // In `A<B<n < 3>>` the lists are not what they seem, and one stays open.
                        Some(outer) => {
                            outer.is_nested = true;
                            outer.found.extend(list.found);
                        }
                        None => found.extend(list.found),
                    }
                }
            }
            "(" | "[" | "{" => outside.push(std::mem::take(&mut lists)),
            ")" | "]" | "}" => lists = outside.pop().unwrap_or_default(),
            // What is still open was a comparison.
            ";" | ">>" => lists.clear(),
            _ => {}
        }
        (previous, follows_name) = (token, is_word && token != "operator");
    }
    found.sort_unstable();
    found
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::tree::{GRAMMAR, Tree};

    /// The texts of the nodes of a kind, from a tree with no error.
    fn nodes(text: &str, kind: &str) -> Vec<String> {
        let tree = Tree::of(text);
        assert!(!tree.records[0].has_error, "{text}");
        let records = tree.records.iter().filter(|it| GRAMMAR.kind(it.kind) == kind);
        records.map(|it| text[it.start as usize..it.end as usize].to_owned()).collect()
    }

    #[test]
    fn the_tree_shows_no_hint() {
        let text = "void g() { f<A<B, C<1>>, const D<2>*>(x); }";
        assert_eq!(nodes(text, "type_descriptor"), ["A<B, C<1>>", "B", "C<1>", "const D<2>*"]);
        assert_eq!(nodes(text, "type_qualifier"), ["const"]);
    }

    #[test]
    fn values_and_operands_of_comparisons_get_no_hint() {
        for text in [
            "f(a < size<T>, b);",
            "A<B<T>::n + 1, c<T>(), not D<T>::v> a;",
            "a < b<T>::n >> 1",
            "A<B<n < 3>> a;",
        ] {
            assert_eq!(super::Hinted::new(text).text, text);
        }
    }

    fn arguments() -> impl Strategy<Value = String> {
        let leaf = prop::sample::select(&["T", "n::T", "float", "1", "N + 1", "true", "T*"][..]);
        let list =
            |inner| prop::collection::vec(inner, 1..4).prop_map(|all: Vec<String>| all.join(", "));
        let nested = leaf.prop_map(String::from).prop_recursive(3, 20, 3, move |inner| {
            let ends = prop::sample::select(&[("L", ""), ("n::L", ""), ("L", "::type")][..]);
            (ends, list(inner)).prop_map(|((name, member), all)| format!("{name}<{all}>{member}"))
        });
        list(nested.boxed())
    }

    proptest! {
        #![proptest_config(crate::text::tests::seeded())]
        #[test]
        fn every_list_of_a_nested_template_is_read_as_one(arguments in arguments()) {
            for frame in [
                "void f() { @(x); }",
                "void f() { g(a, @{}); }",
                "void f() { @ y(a); }",
                "void f() { if (@::value) g(); }",
                "template void @(int);",
                "void f(@ a);",
            ] {
                let text = frame.replace('@', &format!("Top<{arguments}>"));
                let lists = nodes(&text, "template_argument_list");
                prop_assert_eq!(lists.len(), text.matches('<').count(), "{}", text);
            }
        }
    }
}
