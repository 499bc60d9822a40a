//! The fixes for a finding: edits to the source, and changes to the flags.

pub(super) mod asm_text;
mod attributes;
pub(super) mod conditional;
pub(super) mod guards;
pub(super) mod heads;
pub(super) mod macros;
pub(super) mod mentions;
mod opaque_copy;
pub(super) mod rewrite;
pub(super) mod template_parameters;

pub use opaque_copy::opaque_copy;
use rewrite::{Draft, Refusal};
pub use rewrite::{Project, Rewrite};

use super::builtin::EXTENSIONS;
use crate::rules::{FixSpec, TextEdit};
use crate::syntax::budget;
use crate::text::Edit;

#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    pub title: String,
    pub change: Change,
    /// What may behave differently, or what it costs.
    pub caveat: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    /// `new_names` are declared by the edits: two fixes that share one cannot be made together.
    Source {
        edits: Vec<Edit>,
        new_names: Vec<String>,
    },
    Flags {
        add: Vec<String>,
        remove: Vec<String>,
    },
}

impl Fix {
    /// Whether it keeps behaviour, so that it may be made unasked. Flag changes never are.
    pub fn is_safe(&self) -> bool {
        self.caveat.is_none() && matches!(self.change, Change::Source { .. })
    }

    /// The caveat that a safe fix gets from the same fix, as another pass or file has it.
    pub fn caveat_beside(&self, twin: &Fix) -> Option<String> {
        let is_made = |wanted: &Edit| {
            let mut edits = self.edits().iter();
            edits.any(|edit| edit.span.key() == wanted.span.key() && edit.text == wanted.text)
        };
        if twin.caveat.is_some() || twin.edits().iter().all(is_made) {
            return twin.caveat.clone();
        }
        Some("another file or target that has this code needs other edits".into())
    }

    pub fn edits(&self) -> &[Edit] {
        if let Change::Source { edits, .. } = &self.change { edits } else { &[] }
    }
}

/// A fix that cannot be made soundly here.
#[derive(Clone, Debug, PartialEq)]
pub struct Withheld {
    pub title: String,
    pub reason: String,
}

/// A fix that is more than a replacement of captures.
pub struct Rewriter {
    pub name: &'static str,
    /// What `@finding` must be, and what is done.
    #[cfg_attr(
        not(test),
        expect(dead_code, reason = "the test that generates docs/vocabulary.md reads it")
    )]
    pub meaning: &'static str,
    rewrite: fn(&Rewrite) -> Result<Draft, Refusal>,
}

impl Rewriter {
    pub(super) const fn new(
        name: &'static str,
        meaning: &'static str,
        rewrite: fn(&Rewrite) -> Result<Draft, Refusal>,
    ) -> Self {
        Self { name, meaning, rewrite }
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        let of_rules = EXTENSIONS.iter().flat_map(|extension| extension.rewriters);
        REWRITERS.iter().chain(of_rules).find(|rewriter| rewriter.name == name)
    }
}

/// The rewriters that several rules share. The others are in `rules/builtin`.
pub const REWRITERS: &[Rewriter] = &[
    Rewriter::new(
        "opaque-copy",
        "With an integer as `@value`: passes it through `__usad`.",
        |rewrite| opaque_copy(rewrite, rewrite.capture("@value")?),
    ),
    Rewriter::new(
        "guard-by-architecture",
        "A statement's expression: puts it under `#if` and the value `condition`, with the value \
         `otherwise` as `#else`.",
        conditional::guard_by_architecture,
    ),
    Rewriter::new(
        "remove-attribute",
        "Anything, with `@attribute`: removes that.",
        attributes::remove_attribute,
    ),
];

/// `None` when the fix is not meant for this match.
pub fn build(spec: &FixSpec, rewrite: &Rewrite) -> Option<Result<Fix, Withheld>> {
    let found = rewrite.found;
    if spec.when.as_ref().is_some_and(|capture| found.capture(capture).is_none()) {
        return None;
    }
    let (title, caveat) =
        (found.fill(&spec.title), spec.caveat.as_ref().map(|caveat| found.fill(caveat)));
    if !spec.changes_source() {
        let add = spec.add_flags.iter().map(|flag| found.fill(flag)).collect();
        return Some(Ok(Fix {
            title,
            change: Change::Flags { add, remove: spec.remove_flags.clone() },
            caveat,
        }));
    }
    if let Some((least, given)) = spec.min_standard.zip(rewrite.standard())
        && given < least
    {
        return Some(Err(Withheld { title, reason: format!("it needs C++{least} or later") }));
    }
    let (mut draft, cut) =
        budget::watch_for_cuts(|| match spec.rewriter.as_deref().and_then(Rewriter::named) {
            Some(rewriter) => (rewriter.rewrite)(rewrite),
            None => spec
                .edits
                .iter()
                .map(|edit| replace_capture(edit, rewrite))
                .collect::<Result<_, _>>()
                .map(Draft::new),
        });
    if let Some(cut) = cut {
        draft = Err(Refusal(format!(
            "the code that it depends on passes the limit on {}",
            cut.subject()
        )));
    }
    let draft = draft
        .and_then(Draft::checked)
        .and_then(|draft| rewrite.check_encodings(draft))
        .and_then(|draft| guards::check_edits(rewrite, draft, caveat.is_some()));
    Some(match draft {
        Ok(Draft { edits, new_names, caveat: own }) => {
            Ok(Fix { title, change: Change::Source { edits, new_names }, caveat: own.or(caveat) })
        }
        Err(Refusal(reason)) => Err(Withheld { title, reason }),
    })
}

fn replace_capture(edit: &TextEdit, rewrite: &Rewrite) -> Result<Edit, Refusal> {
    let node = rewrite.capture(&edit.replace)?.node;
    let text = edit.with.try_fill(|name| match rewrite.found.value(name) {
        Some(value) => Ok(value),
        None => Ok::<_, Refusal>(rewrite::written(rewrite.capture(name)?.node)?.text().to_owned()),
    })?;
    let span = rewrite::written(node)?;
    Ok(if text.is_empty() { rewrite::delete(span) } else { Edit::replace(span, text) })
}
