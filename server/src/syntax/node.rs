//! A node of an item's syntax tree.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use super::budget;
use super::item::{Item, Mark};
use super::tree::{GRAMMAR, Record, tag};
use crate::text::Span;

#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub item: &'a Item,
    record: &'a Record,
}

impl<'a> Node<'a> {
    pub(super) fn new(item: &'a Item, place: u32) -> Self {
        Self { item, record: &item.tree().records[place as usize] }
    }

    #[inline]
    pub(super) fn at(self, place: u32) -> Self {
        budget::spend(1);
        Self::new(self.item, place)
    }

    /// The records of this node and of everything below it.
    #[inline]
    fn subtree(self) -> &'a [Record] {
        &self.item.tree().records[self.record.place as usize..self.record.after as usize]
    }

    /// Goes through some records, and leaves out what is below each node that `skips` accepts.
    #[inline]
    fn walk(
        self,
        mut rest: &'a [Record],
        skips: impl Fn(Node<'a>) -> bool,
    ) -> impl Iterator<Item = Node<'a>> {
        std::iter::from_fn(move || {
            let node = Self { record: rest.first()?, ..self };
            budget::spend(1);
            let step =
                if skips(node) { (node.record.after - node.record.place) as usize } else { 1 };
            rest = rest.get(step..)?;
            Some(node)
        })
    }

    #[inline]
    pub fn kind(self) -> &'static str {
        GRAMMAR.kind(self.record.kind)
    }

    /// Its index among the nodes of its item.
    #[inline]
    pub fn place(self) -> u32 {
        self.record.place
    }

    #[inline]
    pub fn kind_id(self) -> u16 {
        self.record.kind
    }

    #[inline(always)]
    pub fn is(self, kind: &str) -> bool {
        self.record.kind_tag == tag(kind) && self.kind() == kind
    }

    #[inline(always)]
    pub fn is_any<const N: usize>(self, kinds: [&str; N]) -> bool {
        // Only a loop this small is unrolled, so that the tags are worked out at compile time.
        let (mut index, mut has_tag) = (0, false);
        while index < N {
            has_tag |= self.record.kind_tag == tag(kinds[index]);
            index += 1;
        }
        has_tag && kinds.contains(&self.kind())
    }

    #[inline(always)]
    pub fn fills(self, field: &str) -> bool {
        self.record.field_tag == tag(field) && self.role() == field
    }

    /// The node, if it is of this kind.
    #[inline(always)]
    pub fn only(self, kind: &str) -> Option<Self> {
        self.is(kind).then_some(self)
    }

    /// The field of its parent that it fills, or nothing.
    #[inline]
    pub fn role(self) -> &'static str {
        GRAMMAR.field(self.record.field)
    }

    #[inline]
    pub fn is_named(self) -> bool {
        self.record.is_named
    }

    pub fn is_error(self) -> bool {
        self.record.is_error
    }

    pub fn has_error(self) -> bool {
        self.record.has_error
    }

    pub fn range(self) -> Range<u32> {
        self.record.start..self.record.end
    }

    /// Its text after macro expansion and the mask.
    #[inline]
    pub fn text(self) -> &'a str {
        &self.item.text[self.record.start as usize..self.record.end as usize]
    }

    /// Its text with white space only where it separates two words.
    pub fn compact_text(self) -> String {
        let is_word = |text: &str| text.bytes().next().is_some_and(super::lexer::is_word_byte);
        if self.text().bytes().all(super::lexer::is_word_byte) {
            return self.text().to_owned();
        }
        let mut compact = String::new();
        for lexeme in super::lexer::Lexer::code(self.text(), 0..self.text().len()) {
            let token = &self.text()[lexeme.range];
            if is_word(token) && compact.bytes().last().is_some_and(super::lexer::is_word_byte) {
                compact.push(' ');
            }
            compact.push_str(token);
        }
        compact
    }

    pub fn span(self) -> Span {
        self.item.span(&self.range())
    }

    pub fn written(self) -> Option<Span> {
        self.item.written(&self.range())
    }

    pub fn is_doubtful(self) -> bool {
        self.item.is_doubtful(self.record.start)
    }

    /// What the mask took out just before it.
    pub fn marks_before(self) -> &'a [Mark] {
        self.item.marks_in(self.record.start..=self.record.start)
    }

    #[inline]
    pub fn parent(self) -> Option<Self> {
        (self.place() > 0).then(|| self.at(self.record.parent))
    }

    /// Innermost first, without the node itself.
    pub fn ancestors(self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    /// Its children, including unnamed tokens such as punctuation.
    pub fn all_children(self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        let mut rest = &self.subtree()[1..];
        std::iter::from_fn(move || self.take_child(&mut rest))
    }

    pub fn children(self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        self.all_children().filter(|child| child.is_named())
    }

    pub fn has_children(self) -> bool {
        self.record.after > self.place() + 1
    }

    pub fn first_child(self) -> Option<Self> {
        self.children().next()
    }

    /// The first child, or token, of a kind.
    #[inline(always)]
    pub fn child(self, kind: &str) -> Option<Self> {
        let mut rest = &self.subtree()[1..];
        // Written out, so that a literal is compared in place.
        while let Some(child) = self.take_child(&mut rest) {
            if child.is(kind) {
                return Some(child);
            }
        }
        None
    }

    #[inline(always)]
    pub fn field(self, name: &str) -> Option<Self> {
        let mut rest = &self.subtree()[1..];
        while let Some(child) = self.take_child(&mut rest) {
            if child.fills(name) {
                return Some(child);
            }
        }
        None
    }

    /// Takes the first node, and what is below it, off a list of records.
    #[inline(always)]
    fn take_child(self, rest: &mut &'a [Record]) -> Option<Self> {
        let record = rest.first()?;
        budget::spend(1);
        *rest = &rest[(record.after - record.place) as usize..];
        Some(Self { record, ..self })
    }

    pub fn fields(self, name: &'static str) -> impl Iterator<Item = Node<'a>> + use<'a> {
        self.all_children().filter(move |child| child.fills(name))
    }

    /// The operator of a unary, binary or assignment expression, or nothing.
    pub fn operator(self) -> &'a str {
        self.field("operator").map_or("", Node::text)
    }

    /// The node itself and everything below it, in source order.
    pub fn descendants(self) -> impl DoubleEndedIterator<Item = Node<'a>> + use<'a> {
        self.subtree()
            .iter()
            .inspect(|_| budget::spend(1))
            .map(move |record| Self { record, ..self })
    }

    /// Like `descendants`, but leaves out what is below a descendant that `stop` accepts.
    pub fn descendants_outside(
        self,
        stop: impl Fn(Node<'a>) -> bool,
    ) -> impl Iterator<Item = Node<'a>> {
        self.walk(self.subtree(), move |node| node.has_children() && node != self && stop(node))
    }

    /// Whether `other` is this node or below it.
    pub fn contains(self, other: Node) -> bool {
        std::ptr::eq(self.item, other.item)
            && (self.place()..self.record.after).contains(&other.place())
    }

    /// The expression inside any parentheses.
    pub fn unparenthesized(self) -> Self {
        let inner = |node: &Self| {
            node.only("parenthesized_expression")?
                .first_child()
                .filter(|node| !node.is("compound_statement"))
        };
        std::iter::successors(Some(self), inner).last().unwrap_or(self)
    }

    /// The outermost parentheses around the expression, or itself.
    pub fn parenthesized(self) -> Self {
        self.ancestors()
            .take_while(|node| node.is("parenthesized_expression"))
            .last()
            .unwrap_or(self)
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.record, other.record) && std::ptr::eq(self.item, other.item)
    }
}

impl Eq for Node<'_> {}

impl Hash for Node<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_usize(
            std::ptr::from_ref(self.item).addr().rotate_left(20) ^ self.place() as usize,
        );
    }
}

impl std::fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} at {:?}", self.kind(), self.span())
    }
}
