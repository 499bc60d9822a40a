//! tree-sitter's parse of an item, copied into a flat array.
//!
//! The copy is a third of the size, finds a parent at once, is walked without recursion, and is
//! shared by every item with the same text, whichever pass, file or version of a file it comes
//! from.

use std::cell::RefCell;
use std::sync::{Arc, LazyLock, Mutex, OnceLock, Weak};

use rustc_hash::FxHashMap;
use tree_sitter::{InputEdit, Language, ParseOptions, Parser, Point};

use super::declarations::Declarations;
use super::hints::Hinted;
use super::revision::Difference;
use super::{budget, limits};
use crate::sync::lock;

pub struct Grammar {
    pub language: Language,
    kinds: Vec<String>,
    fields: Vec<String>,
    /// The tag of each kind, and whether it is named.
    traits: Vec<(u8, bool)>,
}

pub static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| {
    let language: Language = tree_sitter_cpp::LANGUAGE.into();
    let kinds = (0..language.node_kind_count() as u16)
        .map(|id| language.node_kind_for_id(id).unwrap_or_default().into());
    let fields = (0..=language.field_count() as u16)
        .map(|id| language.field_name_for_id(id).unwrap_or_default().into());
    let kinds: Vec<String> = kinds.collect();
    let traits =
        (0..).zip(&kinds).map(|(id, kind)| (tag(kind), language.node_kind_is_named(id))).collect();
    Grammar { kinds, fields: fields.collect(), traits, language }
});

impl Grammar {
    #[inline]
    pub fn kind(&self, id: u16) -> &str {
        self.kinds.get(usize::from(id)).map_or("ERROR", String::as_str)
    }

    #[inline]
    pub fn field(&self, id: u8) -> &str {
        &self.fields[usize::from(id)]
    }
}

/// One byte that tells most names apart. For a literal it is worked out at compile time, so that
/// asking a node for its kind or its field seldom compares text.
#[inline(always)]
pub(super) fn tag(name: &str) -> u8 {
    let (bytes, length) = (name.as_bytes(), name.len());
    match bytes {
        [] => 0,
        _ => (length * 37 + usize::from(bytes[0]) * 11 + usize::from(bytes[length / 2]) * 3) as u8,
    }
}

/// Nodes are stored in source order, each before its descendants.
#[derive(Debug, PartialEq)]
pub(super) struct Record {
    pub kind: u16,
    pub field: u8,
    pub kind_tag: u8,
    pub field_tag: u8,
    pub is_named: bool,
    pub is_error: bool,
    pub has_error: bool,
    /// Its own index.
    pub place: u32,
    pub start: u32,
    pub end: u32,
    pub parent: u32,
    /// The index after its last descendant.
    pub after: u32,
}

impl Record {
    /// One error that spans the text.
    fn unparsed(text: &str) -> Self {
        Self {
            kind: u16::MAX,
            field: 0,
            kind_tag: tag(GRAMMAR.kind(u16::MAX)),
            field_tag: 0,
            is_named: true,
            is_error: true,
            has_error: true,
            place: 0,
            start: 0,
            end: text.len() as u32,
            parent: 0,
            after: 1,
        }
    }
}

#[derive(Debug)]
pub struct Tree {
    pub(super) records: Vec<Record>,
    pub(super) declarations: OnceLock<Declarations>,
    pub(super) passed_limit: Option<Limit>,
    /// tree-sitter's own tree, kept only for a declaration that has been edited.
    original: Option<tree_sitter::Tree>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Limit {
    /// There is no tree.
    Steps,
    /// What lies deeper, first at this offset, is an error node.
    Depth(u32),
}

/// What a parse with errors is charged to the budget, since error recovery is slow. A clean parse
/// takes linear time, and is free.
const RECOVERY_STEPS_PER_BYTE: usize = 150;

#[derive(Default)]
struct Shared {
    trees: FxHashMap<u128, Weak<Tree>>,
    sweep_at: usize,
}

static SHARED: LazyLock<Mutex<Shared>> = LazyLock::new(Mutex::default);

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new({
        let mut parser = Parser::new();
        parser.set_language(&GRAMMAR.language).expect("the grammar is built for this tree-sitter");
        parser
    });
}

impl Tree {
    pub fn of(text: &str) -> Arc<Tree> {
        Self::shared(text, || Self { original: None, ..Self::fresh(text) })
    }

    /// The tree of an edited text. tree-sitter reuses what it can of this one.
    pub(super) fn after_edit(&self, earlier: &str, text: &str) -> Arc<Tree> {
        // Its recovery from an error may depend on what it reuses.
        let reparse = || {
            let (mut old, input) = (self.original.clone().filter(is_clean)?, Hinted::new(text));
            old.edit(&edit_between(&Hinted::new(earlier).text, &input.text));
            let tree = Self::new(&input, Some(parse(&input.text, Some(&old)).filter(is_clean)?));
            debug_assert!(tree.records == Self::fresh(text).records);
            Some(tree)
        };
        Self::shared(text, || reparse().unwrap_or_else(|| Self::fresh(text)))
    }

    fn fresh(text: &str) -> Self {
        let input = Hinted::new(text);
        let parsed = parse(&input.text, None);
        // Comparisons may look like a list, as in `{a < Size<T>::value, b > 0}`.
        if input.has_hints() && !parsed.as_ref().is_some_and(is_clean) {
            return Self { original: None, ..Self::new(&Hinted::plain(text), parse(text, None)) };
        }
        Self::new(&input, parsed)
    }

    fn new(input: &Hinted, original: Option<tree_sitter::Tree>) -> Self {
        let (records, passed_limit) = match &original {
            Some(parsed) => flattened(input, parsed),
            None => (vec![Record::unparsed(&input.text)], Some(Limit::Steps)),
        };
        Self { records, declarations: OnceLock::new(), passed_limit, original }
    }

    fn shared(text: &str, make: impl FnOnce() -> Tree) -> Arc<Tree> {
        let key = xxhash_rust::xxh3::xxh3_128(text.as_bytes());
        let shared = || lock(&SHARED);
        if let Some(tree) = shared().trees.get(&key).and_then(Weak::upgrade) {
            return tree;
        }
        let tree = Arc::new(make());
        if tree.records[0].has_error {
            budget::spend_later(text.len() * RECOVERY_STEPS_PER_BYTE);
        }
        let mut shared = shared();
        if shared.trees.len() >= shared.sweep_at {
            shared.trees.retain(|_, tree| tree.strong_count() > 0);
            shared.sweep_at = 2 * shared.trees.len() + 64;
        }
        shared.trees.insert(key, Arc::downgrade(&tree));
        tree
    }
}

fn is_clean(tree: &tree_sitter::Tree) -> bool {
    !tree.root_node().has_error()
}

fn edit_between(earlier: &str, text: &str) -> InputEdit {
    let point = |text: &str, offset: usize| {
        let before = &text.as_bytes()[..offset];
        let line_start = memchr::memrchr(b'\n', before).map_or(0, |at| at + 1);
        Point::new(memchr::memchr_iter(b'\n', before).count(), offset - line_start)
    };
    let Difference { replaced, new_end } = Difference::between(earlier, text);
    InputEdit {
        start_byte: replaced.start,
        old_end_byte: replaced.end,
        new_end_byte: new_end,
        start_position: point(earlier, replaced.start),
        old_end_position: point(earlier, replaced.end),
        new_end_position: point(text, new_end),
    }
}

fn parse(text: &str, old: Option<&tree_sitter::Tree>) -> Option<tree_sitter::Tree> {
    // Error recovery on garbage can take minutes. Counting steps, not seconds, keeps results the
    // same on every run.
    let mut steps_left = (1000 + text.len() / 4).min(limits::PARSE_STEPS);
    let mut progress = |_: &tree_sitter::ParseState| {
        steps_left = steps_left.saturating_sub(1);
        if steps_left == 0 {
            std::ops::ControlFlow::Break(())
        } else {
            std::ops::ControlFlow::Continue(())
        }
    };
    PARSER.with_borrow_mut(|parser| {
        parser.reset();
        let options = ParseOptions::new().progress_callback(&mut progress);
        parser.parse_with_options(
            &mut |at, _| text.as_bytes().get(at..).unwrap_or_default(),
            old,
            Some(options),
        )
    })
}

fn flattened(input: &Hinted, parsed: &tree_sitter::Tree) -> (Vec<Record>, Option<Limit>) {
    let mut records: Vec<Record> = Vec::with_capacity(parsed.root_node().descendant_count());
    let (mut cursor, mut parent, mut depth, mut passed_limit) = (parsed.walk(), 0, 0, None);
    loop {
        if input.is_hint(&cursor) {
            cursor.goto_next_sibling();
        }
        let (node, index) = (cursor.node(), records.len() as u32);
        let (kind, field) = (node.kind_id(), cursor.field_id().map_or(0, |id| id.get() as u8));
        let (kind_tag, is_named) =
            GRAMMAR.traits.get(usize::from(kind)).copied().unwrap_or((tag("ERROR"), true));
        let may_have_error = records.get(parent as usize).is_none_or(|record| record.has_error);
        records.push(Record {
            kind,
            field,
            kind_tag,
            field_tag: tag(GRAMMAR.field(field)),
            is_named,
            is_error: may_have_error && (node.is_error() || node.is_missing()),
            has_error: may_have_error && node.has_error(),
            place: index,
            start: input.original(node.start_byte()),
            end: input.original(node.end_byte()),
            parent,
            after: index + 1,
        });
        let has_children = node.child_count() > 0;
        if has_children && depth == limits::TREE_DEPTH {
            passed_limit.get_or_insert(Limit::Depth(input.original(node.start_byte())));
            cut_off(&mut records);
        } else if has_children && cursor.goto_first_child() {
            (parent, depth) = (index, depth + 1);
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return (records, passed_limit);
            }
            depth -= 1;
            records[parent as usize].after = records.len() as u32;
            parent = records[parent as usize].parent;
        }
    }
}

/// Makes the last record an error.
fn cut_off(records: &mut [Record]) {
    let mut at = records.len() - 1;
    (records[at].kind, records[at].kind_tag, records[at].is_error) =
        (u16::MAX, tag(GRAMMAR.kind(u16::MAX)), true);
    while !records[at].has_error {
        records[at].has_error = true;
        at = records[at].parent as usize;
    }
}
