//! Where the host pass reads a file in another way than a device pass.

use rustc_hash::FxHashSet;

use super::Program;
use crate::syntax::{Item, Unit};

impl<'a> Program<'a> {
    /// Those of some items that the host pass leaves out, or in which it reads other code.
    pub fn items_changed_on_host(
        &self,
        items_of: impl Fn(&'a Unit) -> Vec<&'a Item>,
    ) -> Vec<&'a Item> {
        let unit = self.unit();
        let Some(host) = self.host_units().first().filter(|host| !host.has_same_items(unit)) else {
            return Vec::new();
        };
        // The passes over a file share the items in which they do not differ.
        let shared: FxHashSet<&Item> = items_of(host).into_iter().collect();
        items_of(unit).into_iter().filter(|item| !shared.contains(item)).collect()
    }
}
