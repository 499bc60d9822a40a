//! The declarations about which an edit inside one body may change what a rule finds.
//!
//! What uses the edited declaration may get other values and types from it. All that those name may
//! in turn get other instances. Nothing else can tell that there was an edit. A kernel that is no
//! template exchanges no value and no type with its users, so the rest of what they name is spared.

use rustc_hash::FxHashSet;

use super::{Item, Qualifier, Slice, Unit, UserSearch};

pub struct Ripple<'a> {
    unit: &'a Unit,
    /// The edited declaration and its users.
    users: FxHashSet<&'a Item>,
    /// Those that may have changed, along with all that they name.
    changed: FxHashSet<&'a Item>,
    search: UserSearch<'a>,
}

impl<'a> Ripple<'a> {
    /// `None` unless the main file differs from its earlier version in one body, which only some
    /// declarations lead to.
    pub fn of_last_edit(unit: &'a Unit) -> Option<Self> {
        let main = unit.main_expansion()?;
        let edit = main.edit.as_ref().filter(|edit| edit.keeps_names)?;
        let mut origins =
            Vec::from_iter(edit.near.clone().map(|place| &*main.items[place as usize]));
        let is_in_kernel = origins.iter().all(|item| is_plain_kernel(item));
        // What it no longer names has lost a use.
        origins.extend(edit.dropped_words.iter().flat_map(|&word| unit.items_declaring_word(word)));
        let users = FxHashSet::from_iter(Slice::towards(&origins, unit)?.items);
        let changed = if is_in_kernel { FxHashSet::from_iter(origins) } else { users.clone() };
        Some(Self { unit, users, changed, search: UserSearch::default() })
    }

    pub fn reaches(&mut self, item: &'a Item) -> bool {
        self.users.contains(item)
            || self.search.finds(self.unit, item, |it| self.changed.contains(it), |_| true)
    }
}

fn is_plain_kernel(item: &Item) -> bool {
    let [head] = &*item.heads else { return false };
    let signature = item.part(&(0..head.body.start));
    item.has(Qualifier::Global) && !signature.contains("template") && !signature.contains("auto")
}
