//! `rule.toml`, and the checks that tie it to the query.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use super::query::Pattern;
use super::{Affected, LoadError, Rule, Template, ptx_needs};
use crate::toolchain::Stage;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    /// One line for lists.
    pub summary: String,
    /// For the patterns that have none in `messages`.
    pub message: Option<Spanned<Template>>,
    /// By the name of a pattern.
    #[serde(default)]
    pub messages: BTreeMap<String, Spanned<Template>>,
    pub kind: Kind,
    pub stage: Stage,
    pub basis: Basis,
    /// A declaration is parsed and searched only if it has one of these words.
    pub triggers: Spanned<Vec<String>>,
    /// With `<emitted>` or `<generated>`: only the code on the way to a declaration with one of
    /// these triggers is followed.
    #[serde(default)]
    pub leads_to: Vec<String>,
    /// The rule is skipped unless the file or one of its headers has one of these words.
    #[serde(default)]
    pub needs_words: Vec<String>,
    /// `file`, `declaration`, or a capture such as `@label`: only the first match for each is
    /// reported.
    pub once_per: Option<Spanned<String>>,
    /// Captures to show as related locations, with what to say at each.
    #[serde(default)]
    pub related: BTreeMap<String, Template>,
    /// Regular expressions, one of which matches what the failing compiler prints.
    #[serde(default)]
    pub signatures: Vec<Spanned<String>>,
    #[serde(default)]
    pub sources: Vec<String>,
    pub affected: Vec<Affected>,
    #[serde(default)]
    pub fixes: Vec<Spanned<FixSpec>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// A signal or an internal error.
    Crash,
    /// No end in reasonable time.
    Hang,
    /// A size above a hard limit. When it is certain, the finding is an error.
    Limit,
    /// Another failure late in the build, with no source line.
    LateError,
    /// The build succeeds, and the code gives wrong results.
    WrongCode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    /// Reproduced on real compilers.
    Measured,
    /// Known from a report, and not reproduced.
    Reported,
}

/// One fix, as `rule.toml` describes it. It has a `rewriter`, `edits`, or flags to add and remove.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FixSpec {
    pub title: Template,
    /// What may change. A source fix without it is safe, unless its rewriter says otherwise.
    pub caveat: Option<Template>,
    /// Offered only for matches that have this capture.
    pub when: Option<String>,
    /// The oldest C++ standard that has what it writes.
    pub min_standard: Option<u8>,
    pub rewriter: Option<String>,
    #[serde(default)]
    pub edits: Vec<TextEdit>,
    #[serde(default)]
    pub add_flags: Vec<Template>,
    #[serde(default)]
    pub remove_flags: Vec<String>,
}

impl FixSpec {
    pub fn changes_source(&self) -> bool {
        self.rewriter.is_some() || !self.edits.is_empty()
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TextEdit {
    /// A capture, such as `@call`.
    pub replace: String,
    pub with: Template,
}

impl Rule {
    pub(super) fn validate(&self) -> Result<(), LoadError> {
        let manifest = &self.manifest;
        let fail = |span: std::ops::Range<usize>, why: String| {
            Err(self.folder.error("rule.toml", span.start, why))
        };
        let is_name = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
        if !self.name().bytes().all(is_name) {
            return fail(
                0..0,
                "name the rule's folder with lower-case letters, digits and hyphens".into(),
            );
        }
        self.folder.required("page.md")?;
        if manifest.affected.is_empty() {
            return fail(0..0, "add an [[affected]] table that says which releases are hit".into());
        }
        if manifest.triggers.get_ref().is_empty() {
            return fail(manifest.triggers.span(), "list a word that the code must contain".into());
        }
        for signature in &manifest.signatures {
            if let Err(error) = regex::Regex::new(signature.get_ref()) {
                return fail(signature.span(), error.to_string());
            }
        }
        let once_per = manifest
            .once_per
            .as_ref()
            .filter(|spanned| !["file", "declaration"].contains(&spanned.get_ref().as_str()));
        if let Some(capture) = once_per.filter(|spanned| !self.query.defines(spanned.get_ref())) {
            return fail(
                capture.span(),
                "`once_per` is `file`, `declaration` or a capture of the query, such as `@label`"
                    .into(),
            );
        }
        self.check_messages()?;
        let related = manifest
            .related
            .iter()
            .flat_map(|(capture, text)| text.names().chain([capture.as_str()]));
        if let Err(why) = self.check_names(related) {
            let span = manifest.message.as_ref().map_or(0..0, Spanned::span);
            return fail(span, format!("in `related`: {why}"));
        }
        for fix in &manifest.fixes {
            if let Err(why) = self.check_fix(fix.get_ref()) {
                return fail(fix.span(), why);
            }
        }
        for affected in &manifest.affected {
            if let Some(names) = &affected.patterns {
                for name in names.get_ref() {
                    self.check_pattern_name(name, names.span().start)?;
                }
            }
            let has_trigger = manifest.triggers.get_ref().iter().any(|word| word == "<ptx>");
            if affected.ptx_needs.is_some() && !has_trigger {
                return fail(
                    manifest.triggers.span(),
                    "`ptx_needs` needs the trigger `<ptx>`".into(),
                );
            }
            self.query
                .check(affected)
                .map_err(|(at, why)| self.folder.error("query.scm", at, why))?;
        }
        Ok(())
    }

    /// What happens on the targets of one of its tables.
    pub fn kind_on(&self, affected: &Affected) -> Kind {
        affected.kind.unwrap_or(self.manifest.kind)
    }

    pub(super) fn message_of(&self, pattern: &Pattern) -> Option<&Template> {
        let own = pattern.name.as_ref().and_then(|name| self.manifest.messages.get(name));
        own.or(self.manifest.message.as_ref()).map(Spanned::get_ref)
    }

    fn check_messages(&self) -> Result<(), LoadError> {
        let Manifest { message, messages, .. } = &self.manifest;
        for (name, message) in messages {
            self.check_pattern_name(name, message.span().start)?;
        }
        for message in message.iter().chain(messages.values()) {
            let error = |why| self.folder.error("rule.toml", message.span().start, why);
            self.check_names(message.get_ref().names()).map_err(error)?;
        }
        if self.query.patterns.iter().any(|pattern| self.message_of(pattern).is_none()) {
            let why = "missing field `message`; give it, or one in `[messages]` for each pattern";
            return Err(self.folder.error("rule.toml", 0, why));
        }
        Ok(())
    }

    fn check_pattern_name(&self, name: &str, offset: usize) -> Result<(), LoadError> {
        if self.query.has_pattern(name) {
            return Ok(());
        }
        let why = format!(
            "no pattern is named `{name}`; name one with (#set! name \"{name}\") in query.scm"
        );
        Err(self.folder.error("rule.toml", offset, why))
    }

    fn check_fix(&self, fix: &FixSpec) -> Result<(), String> {
        let changes_flags = !fix.add_flags.is_empty() || !fix.remove_flags.is_empty();
        let forms = [fix.rewriter.is_some(), !fix.edits.is_empty(), changes_flags];
        if forms.iter().filter(|&&is_used| is_used).count() != 1 {
            return Err(
                "a fix has one of: `rewriter`, `edits`, or `add_flags` and `remove_flags`".into()
            );
        }
        if let Some(name) =
            fix.rewriter.as_deref().filter(|name| super::fixes::Rewriter::named(name).is_none())
        {
            return Err(format!("no rewriter is named `{name}`; docs/vocabulary.md lists them"));
        }
        let templates = [&fix.title]
            .into_iter()
            .chain(&fix.caveat)
            .chain(&fix.add_flags)
            .chain(fix.edits.iter().map(|edit| &edit.with));
        let captures =
            fix.edits.iter().map(|edit| &edit.replace).chain(&fix.when).map(String::as_str);
        self.check_names(templates.flat_map(Template::names).chain(captures))
    }

    fn check_names<'a>(&self, mut names: impl Iterator<Item = &'a str>) -> Result<(), String> {
        let is_value = |name: &str| {
            self.manifest.affected.iter().any(|affected| {
                affected.values.contains_key(name)
                    || (affected.ptx_needs.is_some() && ptx_needs::VALUES.contains(&name))
            })
        };
        match names.find(|name| !self.query.defines(name) && !is_value(name)) {
            Some(name) => Err(format!(
                "`{name}` is no capture or measure of the query, and no key of `values`"
            )),
            None => Ok(()),
        }
    }
}
