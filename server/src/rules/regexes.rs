//! The regular expressions of queries. Each is compiled on first use, since most runs need few of
//! them.

use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError, RwLock};

use regex::bytes::{Regex, RegexBuilder};
use rustc_hash::FxHashMap;

use super::Template;
use crate::sync::lock;

/// A pattern with holes, and what each `[[affected]]` table makes of it.
pub struct Regexes {
    pub template: Template,
    holes: Vec<String>,
    by_table: RwLock<Vec<(usize, Arc<Regex>)>>,
}

impl Regexes {
    pub fn new(pattern: &str) -> Self {
        let template = Template(pattern.to_owned());
        Self {
            holes: template.names().map(str::to_owned).collect(),
            template,
            by_table: RwLock::default(),
        }
    }

    pub fn holes(&self) -> impl Iterator<Item = &str> {
        self.holes.iter().map(String::as_str)
    }

    /// The regex with its holes filled. If only the values of an `[[affected]]` table fill them,
    /// `table` is its id, and the result is cached under it.
    pub fn compiled(
        &self,
        table: Option<usize>,
        filled: impl FnOnce() -> String,
    ) -> Option<Arc<Regex>> {
        let known = self.by_table.read().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, regex)) = known.iter().find(|(id, _)| Some(*id) == table) {
            return Some(Arc::clone(regex));
        }
        drop(known);
        let regex = regex(&filled()).ok()?;
        if let Some(id) = table {
            let mut known = self.by_table.write().unwrap_or_else(PoisonError::into_inner);
            known.push((id, Arc::clone(&regex)));
        }
        Some(regex)
    }
}

type Compiled = Result<Arc<Regex>, String>;

/// Compiles a pattern once. Unicode is off, since that compiles much faster.
pub fn regex(pattern: &str) -> Compiled {
    static COMPILED: LazyLock<Mutex<FxHashMap<String, Arc<OnceLock<Compiled>>>>> =
        LazyLock::new(Mutex::default);
    let slot = Arc::clone(lock(&COMPILED).entry(pattern.into()).or_default());
    let build = || {
        RegexBuilder::new(pattern)
            .unicode(false)
            .build()
            .map(Arc::new)
            .map_err(|error| error.to_string())
    };
    slot.get_or_init(build).clone()
}
