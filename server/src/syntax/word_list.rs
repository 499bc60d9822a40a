//! A fixed set of words, written as one string.

use std::sync::OnceLock;

use rustc_hash::FxHashSet;

pub struct WordList {
    text: &'static str,
    set: OnceLock<FxHashSet<&'static str>>,
}

impl WordList {
    pub const fn new(text: &'static str) -> Self {
        Self { text, set: OnceLock::new() }
    }

    fn set(&self) -> &FxHashSet<&'static str> {
        self.set.get_or_init(|| self.text.split(' ').collect())
    }

    pub fn contains(&self, word: &str) -> bool {
        self.set().contains(word)
    }

    pub fn has_prefix_of(&self, text: &str) -> bool {
        self.set().iter().any(|prefix| text.starts_with(prefix))
    }
}
