//! Where the host pass reads a file in another way than a device pass.

use rustc_hash::FxHashSet;

use super::Program;
use crate::syntax::Item;

impl<'a> Program<'a> {
    /// The items with a word that the host pass leaves out, or in which it reads other code.
    pub fn items_changed_on_host(&self, word: &str) -> Vec<&'a Item> {
        let unit = self.unit();
        let Some(host) = self.host_units().first().filter(|host| !host.has_same_items(unit)) else {
            return Vec::new();
        };
        // The passes over a file share the items in which they do not differ.
        let shared: FxHashSet<*const Item> =
            host.items_mentioning(word).map(std::ptr::from_ref).collect();
        let is_changed = |item: &&Item| !shared.contains(&std::ptr::from_ref(*item));
        unit.items_mentioning(word).filter(is_changed).collect()
    }
}
