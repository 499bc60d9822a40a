//! A build script's variables, with changes that can be taken back: for scopes, and to try both
//! arms of a condition.

use rustc_hash::FxHashMap;

/// `None` is a variable that is not defined.
pub type Changes<V> = FxHashMap<String, Option<V>>;

pub struct Store<V> {
    values: FxHashMap<String, V>,
    /// For each `begin`, what the variables that changed since held before.
    journals: Vec<Changes<V>>,
}

impl<V> Default for Store<V> {
    fn default() -> Self {
        Self { values: FxHashMap::default(), journals: Vec::new() }
    }
}

impl<V: Clone + PartialEq> Store<V> {
    pub fn get(&self, name: &str) -> Option<&V> {
        self.values.get(name)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&String, &V)> {
        self.values.iter()
    }

    pub fn set(&mut self, name: &str, value: impl Into<Option<V>>) {
        let old = self.replace(name, value.into());
        if let Some(journal) = self.journals.last_mut() {
            journal.entry(name.to_owned()).or_insert(old);
        }
    }

    fn replace(&mut self, name: &str, value: Option<V>) -> Option<V> {
        match value {
            Some(value) => self.values.insert(name.to_owned(), value),
            None => self.values.remove(name),
        }
    }

    pub fn begin(&mut self) {
        self.journals.push(Changes::default());
    }

    /// Goes back to the last `begin`, and returns what had changed.
    pub fn undo(&mut self) -> Changes<V> {
        let journal = self.journals.pop().unwrap_or_default();
        journal.into_iter().map(|(name, old)| (name.clone(), self.replace(&name, old))).collect()
    }

    pub fn apply(&mut self, changes: Changes<V>) {
        for (name, value) in changes {
            self.set(&name, value);
        }
    }

    /// Applies the changes of two alternative arms. `either` gives the value of a variable on which
    /// they differ.
    pub fn merge(
        &mut self,
        a: &Changes<V>,
        b: &Changes<V>,
        mut either: impl FnMut(&str, Option<&V>, Option<&V>) -> V,
    ) {
        for name in a.keys().chain(b.keys().filter(|name| !a.contains_key(*name))) {
            let [in_a, in_b] =
                [a, b].map(|changes| changes.get(name).map_or(self.get(name), Option::as_ref));
            let merged = if in_a == in_b { in_a.cloned() } else { Some(either(name, in_a, in_b)) };
            self.set(name, merged);
        }
    }
}
