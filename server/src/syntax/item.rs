//! An item is one top-level declaration after macro expansion. It can map its text back to what the
//! user wrote.

mod origin;

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use smallvec::SmallVec;

use self::origin::{Run, gap_before};
use super::heads::{Form, Head, heads};
use super::lexer::Word;
use super::mask::{MarkKind, Qualifier, Removal};
use super::revision::Revision;
use super::splice::Splices;
use super::split::{ItemRange, Namespace, declared_names};
use super::token::{Spelling, Token};
use super::tree::{Limit, Tree};
use super::{Gap, GapKind, Id, InlinePtx, Node, limits};
use crate::sync::lock;
use crate::text::{Source, Span, pattern};

/// CUDA syntax, a pragma or an attribute that `mask` took out so that the C++ grammar can parse the
/// rest.
#[derive(Debug, PartialEq)]
pub struct Mark {
    /// The offset in the item's text of the token that followed it.
    pub offset: u32,
    pub kind: MarkKind,
    /// Where the user sees it: its own text, or the macro call that it came from.
    pub span: Span,
    /// It is written at `span`, rather than in a macro's definition.
    pub is_written: bool,
    pub doubtful: bool,
}

impl Mark {
    pub fn is(&self, qualifier: Qualifier) -> bool {
        matches!(self.kind, MarkKind::Qualifier(found) if found == qualifier)
    }

    fn qualifier_bit(&self) -> u16 {
        if let MarkKind::Qualifier(qualifier) = self.kind { 1 << qualifier as u16 } else { 0 }
    }

    fn may_define_device_variable(&self, text: &str) -> bool {
        const MAX_HEAD: usize = 1000;
        let rest = &text[self.offset as usize..];
        let head_end = || rest.bytes().take(MAX_HEAD).position(|byte| b"(=;[{".contains(&byte));
        (self.is(Qualifier::Device) || self.is(Qualifier::Constant))
            && head_end().is_none_or(|end| {
                // `(*name)` is a pointer to a function.
                let is_function = rest[end..]
                    .strip_prefix('(')
                    .is_some_and(|it| !it.trim_start().starts_with('*'));
                !is_function && !rest[..end].contains("operator")
            })
    }
}

/// The nodes where a match may begin, judged by the item's text alone. Each entry is the index of a
/// pattern and the index of a node.
pub type CandidateNodes = SmallVec<[(u32, u32); 2]>;

#[derive(Debug)]
pub struct Item {
    /// It stays the same when an edit elsewhere moves the item.
    pub id: Id,
    pub source: Arc<Source>,
    pub text: Arc<str>,
    pub namespace: Namespace,
    /// Those that `namespace` leaves out, as far as its own file opens them.
    pub inline_namespaces: Namespace,
    pub in_anonymous_namespace: bool,
    /// How many names of `namespace` are outside any anonymous namespace.
    pub anonymous_depth: u16,
    /// The `#pragma pack` in force is not the default.
    pub is_packed: bool,
    pub marks: Vec<Mark>,
    /// It may define a device variable, at namespace scope or as a function's `static`. In doubt,
    /// this is true.
    pub may_define_device_variable: bool,
    /// What it may declare outside itself.
    pub(super) names: SmallVec<[Word; 2]>,
    /// Its functions and those of its classes, but not those inside a function.
    pub heads: Arc<[Head]>,
    /// The part of the file in which an edit changes no other item, so long as this one stays
    /// whole.
    pub(super) body: Option<Range<u32>>,
    /// A bit for each qualifier among the marks.
    qualifiers: u16,
    has_doubt: bool,
    runs: Vec<Run>,
    splices: Splices,
    exceeded_limit: Option<String>,
    tree: OnceLock<Arc<Tree>>,
    inline_ptx: OnceLock<Arc<[InlinePtx]>>,
    /// A cache, by the id of a rule's `[[affected]]` table.
    candidate_nodes: Mutex<Vec<(usize, CandidateNodes)>>,
}

impl Item {
    pub(super) fn new(
        source: &Arc<Source>,
        splices: &Splices,
        cut: ItemRange,
        tokens: &[Token],
        removals: Vec<Removal>,
    ) -> Self {
        let (mut text, mut runs, mut marks) = (String::new(), Vec::<Run>::new(), Vec::new());
        text.reserve(cut.tokens.len() * 6);
        let mut removals = removals.into_iter().peekable();
        let (mut depth, mut deepest, token_count) = (0, 0, cut.tokens.len());
        let words = &tokens[cut.tokens.clone()];
        let mut offsets = Vec::with_capacity(token_count);
        for (index, token) in cut.tokens.zip(words) {
            let gap = runs.last().and_then(|run| gap_before(token, run, source, splices));
            match gap.zip(runs.last_mut()) {
                Some((gap, run)) => {
                    if !gap.is_empty() {
                        text.push_str(gap);
                    }
                    text.push_str(&token.text);
                    (run.text.end, run.site.end) = (text.len() as u32, token.site.end);
                }
                None => {
                    // The grammar reads `[[` and `]]` as single tokens, and an operator's `[]` and `()`.
                    // A literal's suffix must touch it too.
                    let is_joined = matches!(
                        (text.as_bytes().last(), token.text.as_str()),
                        (Some(b'['), "[" | "]") | (Some(b']'), "]") | (Some(b'('), ")")
                    );
                    let is_suffix = !token.follows_space
                        && (token.text.starts_with('_') || token.is("s") || token.is("sv"))
                        && text.ends_with(['"', '\'']);
                    if !is_joined && !is_suffix {
                        text.push(' ');
                    }
                    text.push_str(&token.text);
                    let (site, spelling) = (token.site.clone(), token.spelling.clone());
                    let range = (text.len() - token.text.len()) as u32..text.len() as u32;
                    runs.push(Run { text: range, site, spelling, branch: token.branch });
                }
            }
            while let Some(Removal { kind, first, last, .. }) =
                removals.next_if(|removal| removal.before <= index)
            {
                // Code takes a mark and the node after it to be in one file.
                let is_beside = splices.are_in_one_file(first.site.start, token.site.start);
                let site = if is_beside {
                    first.site.start.min(last.site.start)..first.site.end.max(last.site.end)
                } else {
                    token.site.start..token.site.start
                };
                marks.push(Mark {
                    offset: (text.len() - token.text.len()) as u32,
                    kind,
                    is_written: matches!(first.spelling, Spelling::Plain | Spelling::Argument)
                        && is_beside,
                    span: splices.span(source, site),
                    doubtful: first.is_doubtful(),
                });
            }
            offsets.push((text.len() - token.text.len()) as u32);
            depth += token.nesting();
            deepest = deepest.max(depth);
        }
        text.shrink_to_fit();
        runs.shrink_to_fit();
        let exceeded_limit = if text.len() > limits::ITEM_BYTES || token_count > limits::ITEM_TOKENS
        {
            let (size, count) = (limits::ITEM_BYTES >> 20, limits::ITEM_TOKENS);
            Some(format!("this declaration passes the limit of {size} MiB or {count} tokens"))
        } else {
            let reason =
                || format!("brackets here nest past the limit of {} levels", limits::BRACKET_DEPTH);
            (deepest > limits::BRACKET_DEPTH).then(reason)
        };
        let heads = if exceeded_limit.is_none() { heads(words, &offsets) } else { Vec::new() };
        let friends = heads.iter().filter(|head| head.is_friend_prototype()).map(|head| head.name);
        let names = declared_names(words).into_iter().map(Word::of).chain(friends).collect();
        let ItemRange {
            namespace, inline_namespaces, in_anonymous_namespace, anonymous_depth, ..
        } = cut;
        let (source, tree) = (Arc::clone(source), OnceLock::new());
        Self {
            id: Id::fresh(),
            may_define_device_variable: marks
                .iter()
                .any(|mark| mark.may_define_device_variable(&text)),
            qualifiers: marks.iter().fold(0, |bits, mark| bits | mark.qualifier_bit()),
            has_doubt: runs.iter().any(Run::is_doubtful),
            source,
            text: text.into(),
            namespace,
            inline_namespaces,
            in_anonymous_namespace,
            anonymous_depth,
            is_packed: false,
            names,
            heads: heads.into(),
            inline_ptx: OnceLock::new(),
            body: None,
            marks,
            runs,
            splices: splices.clone(),
            exceeded_limit,
            tree,
            candidate_nodes: Mutex::default(),
        }
    }

    /// Its tokens, for pre-filters, which must not parse.
    pub fn tokens(&self) -> Vec<Token> {
        super::token::tokenize(&self.text, 0..self.text.len())
    }

    /// A part of its text, such as the body of one of its `heads`.
    pub fn part(&self, range: &Range<u32>) -> &str {
        &self.text[range.start as usize..range.end as usize]
    }

    /// Its asm statements, in order.
    pub fn inline_ptx(&self) -> &[InlinePtx] {
        self.inline_ptx.get_or_init(|| InlinePtx::all_in(&self.tokens()).into())
    }

    pub fn root(&self) -> Node<'_> {
        self.node(0)
    }

    #[inline]
    pub(super) fn tree(&self) -> &Tree {
        match self.tree.get() {
            Some(tree) => tree,
            None => self.parse(),
        }
    }

    #[cold]
    fn parse(&self) -> &Tree {
        self.tree
            .get_or_init(|| Tree::of(if self.exceeded_limit.is_some() { "" } else { &self.text }))
    }

    /// Parses it with the help of the version before an edit, if that was parsed.
    pub(super) fn parse_after(&self, earlier: &Item) {
        if let Some(tree) = earlier.tree.get()
            && self.exceeded_limit.is_none()
            && earlier.exceeded_limit.is_none()
        {
            self.tree.get_or_init(|| tree.after_edit(&earlier.text, &self.text));
        }
    }

    pub fn has(&self, qualifier: Qualifier) -> bool {
        self.qualifiers & (1 << qualifier as u16) != 0
    }

    /// The same item in a version of its file that differs only outside it. A fact may look at the
    /// lines around an item, so what was found in one that `is_near` the edit is dropped.
    pub(super) fn moved(&self, edit: &Revision, is_near: bool) -> Self {
        let shift = |offset: u32| edit.shift(offset as usize) as u32;
        let shifted = |site: &Range<u32>| shift(site.start)..shift(site.end);
        let run = |run: &Run| {
            let spelling = match &run.spelling {
                Spelling::MacroBody(source, at) if Arc::ptr_eq(source, &self.source) => {
                    Spelling::MacroBody(Arc::clone(edit.source), shift(*at))
                }
                other => other.clone(),
            };
            Run { text: run.text.clone(), site: shifted(&run.site), spelling, ..*run }
        };
        let mark = |mark: &Mark| {
            let span = Span::new(
                edit.source,
                edit.shift(mark.span.range.start)..edit.shift(mark.span.range.end),
            );
            Mark { kind: mark.kind.clone(), span, ..*mark }
        };
        let candidate_nodes = || lock(&self.candidate_nodes).clone();
        Self {
            source: Arc::clone(edit.source),
            text: Arc::clone(&self.text),
            namespace: Arc::clone(&self.namespace),
            inline_namespaces: Arc::clone(&self.inline_namespaces),
            marks: self.marks.iter().map(mark).collect(),
            names: self.names.clone(),
            body: self.body.as_ref().map(shifted),
            runs: self.runs.iter().map(run).collect(),
            splices: self.splices.clone(),
            exceeded_limit: self.exceeded_limit.clone(),
            tree: self.tree.clone(),
            inline_ptx: self.inline_ptx.clone(),
            heads: Arc::clone(&self.heads),
            candidate_nodes: Mutex::new(if is_near { Vec::new() } else { candidate_nodes() }),
            ..*self
        }
    }

    /// Whether `other` is the same declaration, expanded to the very same result in another pass.
    pub(super) fn is_same_as(&self, other: &Item) -> bool {
        (&self.text, &self.runs, &self.marks, &self.namespace)
            == (&other.text, &other.runs, &other.marks, &other.namespace)
            && (self.anonymous_depth, &self.inline_namespaces)
                == (other.anonymous_depth, &other.inline_namespaces)
            && (self.in_anonymous_namespace, self.is_packed, &self.body)
                == (other.in_anonymous_namespace, other.is_packed, &other.body)
            && self.splices == other.splices
    }

    /// Whether it may hold code that is compiled without being used: a function that is no
    /// template, an object, or an explicit instantiation.
    pub fn is_root(&self) -> bool {
        let (first, rest) = self.first_word();
        let is_template = first == "template"
            && rest.strip_prefix('<').is_some_and(|list| !list.trim_start().starts_with('>'));
        let is_declaration = matches!(first, "using" | "typedef")
            || (first == "enum" && self.heads.is_empty())
            || self.is_extern_template();
        !is_template
            && !is_declaration
            && (first == "template"
                || self.text.contains(['{', '='])
                || self.may_define_object(first))
    }

    /// `Class name;`, `Class name(1);` or `Class name(other);`, which runs a constructor.
    fn may_define_object(&self, first_word: &str) -> bool {
        // A prototype's list is empty, or starts with a plain type or with a type and a declarator.
        let parameters = pattern!(
            r"(?x) ^\s* (?: \) | \.\.\. | (?:void|int|float|double|bool|char|long|unsigned)\s*[,)]
            | [A-Za-z_:][\w:]* (?: \s*<[^()]*>\s*(?:::\s*\w+\s+)?[*&\w] | \s*[*&] | \s+\w ))"
        );
        !matches!(
            first_word,
            "struct" | "class" | "union" | "extern" | "static_assert" | "void" | ""
        ) && self.marks.is_empty()
            && self.text.split_once('(').is_none_or(|(_, rest)| !parameters.is_match(rest))
    }

    /// An explicit instantiation, with or without `extern`.
    pub fn is_instantiation(&self) -> bool {
        matches!(self.first_word(), ("template", rest) if !rest.starts_with('<'))
    }

    pub fn is_extern_template(&self) -> bool {
        self.marks.first().is_some_and(|mark| mark.kind == MarkKind::ExternTemplate)
    }

    /// The prototypes that are marked `__device__`.
    pub fn device_prototypes(&self) -> impl Iterator<Item = &Head> {
        self.heads.iter().filter(|head| {
            let marks = || self.marks_in(head.specifiers.start..=head.specifiers.end);
            head.form == Form::Prototype && marks().iter().any(|mark| mark.is(Qualifier::Device))
        })
    }

    /// The path of a `using namespace` or of a `using` declaration, and whether it is the former.
    pub fn using(&self) -> Option<(Vec<&str>, bool)> {
        let ("using", rest) = self.first_word() else { return None };
        let namespace =
            rest.strip_prefix("namespace").filter(|rest| rest.starts_with([' ', ':', '\n', '\t']));
        let path = namespace.unwrap_or(rest).trim_end_matches(';').split("::").map(str::trim);
        (!rest.contains('='))
            .then(|| (path.filter(|part| !part.is_empty()).collect(), namespace.is_some()))
    }

    /// Whether it matters only if something uses it: a type or an inline function that neither is
    /// nor launches a kernel.
    pub fn matters_only_if_used(&self) -> bool {
        let (first, _) = self.first_word();
        let is_local = match first {
            "inline" | "static" | "constexpr" | "using" | "typedef" => true,
            // A function may return a `struct S`.
            "struct" | "class" | "enum" => self.heads.iter().all(|head| head.is_member),
            _ => false,
        };
        (is_local || self.has(Qualifier::ForceInline))
            && !self.has(Qualifier::Global)
            && !self.has(Qualifier::Used)
            && !self.has_launch()
    }

    fn first_word(&self) -> (&str, &str) {
        let text = self.text.trim_start();
        let first =
            text.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
        (first, text[first.len()..].trim_start())
    }

    pub fn node(&self, place: u32) -> Node<'_> {
        Node::new(self, place)
    }

    /// Caches the result of `find` for every pass and file that makes the same search.
    pub fn candidate_nodes(
        &self,
        search: usize,
        find: impl FnOnce() -> CandidateNodes,
    ) -> CandidateNodes {
        /// A user's rules get new ids each time they are loaded, so the cache needs a bound.
        const MAX_KEPT: usize = 256;
        let mut kept = lock(&self.candidate_nodes);
        if let Some((_, candidate_nodes)) = kept.iter().find(|(known, _)| *known == search) {
            return candidate_nodes.clone();
        }
        if kept.len() == MAX_KEPT {
            kept.clear();
        }
        let candidate_nodes = find();
        kept.push((search, candidate_nodes.clone()));
        candidate_nodes
    }

    pub fn has_launch(&self) -> bool {
        self.marks.iter().any(|mark| matches!(mark.kind, MarkKind::Launch))
    }

    /// Why this item was not read in full, if so.
    pub fn gap(&self) -> Option<Gap> {
        if let Some(reason) = &self.exceeded_limit {
            return Some(Gap::new(GapKind::Limit, self.span(&(0..2)).start(), reason));
        }
        let root = self.root();
        if !root.has_error() {
            return None;
        }
        let error = root.descendants().find(|node| node.is_error())?;
        let (start, reason) = match self.tree.get()?.passed_limit {
            Some(Limit::Depth(at)) => {
                (at, format!("this code nests past the limit of {} levels", limits::TREE_DEPTH))
            }
            Some(Limit::Steps) => {
                (0, "this declaration passes the limit on the parser's steps".into())
            }
            None => {
                let reason = "this code did not parse, so a crash pattern in it may be missed";
                return Some(Gap::new(GapKind::Parse, error.span().start(), reason));
            }
        };
        Some(Gap::new(GapKind::Limit, self.span(&(start..start + 2)).start(), reason))
    }

    /// Whether all that did not parse is in branches of `#if` that are most likely off, such as those
    /// for Doxygen.
    pub fn fails_only_where_off(&self) -> bool {
        let mut errors = self.root().descendants().filter(|node| node.is_error());
        // A missing token has no width, and belongs to the one before it.
        errors.all(|node| {
            let Range { start, end } = node.range();
            self.is_unlikely(&(start.min(end.saturating_sub(1))..end))
        })
    }

    pub fn marks_in(&self, offsets: std::ops::RangeInclusive<u32>) -> &[Mark] {
        let first = self.marks.partition_point(|mark| mark.offset < *offsets.start());
        &self.marks
            [first..self.marks.partition_point(|mark| mark.offset <= *offsets.end()).max(first)]
    }
}

/// Items are compared by address.
impl PartialEq for Item {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Item {}

impl std::hash::Hash for Item {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}
