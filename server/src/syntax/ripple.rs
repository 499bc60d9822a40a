//! The declarations about which an edit inside one body may change what a rule finds.
//!
//! What uses the edited declaration may get other values and types from it. All that those name may
//! in turn get other instances. Nothing else can tell that there was an edit. A kernel that is no
//! template exchanges no value and no type with its users, so the rest of what they name is spared.

use rustc_hash::FxHashSet;

use super::{Item, Qualifier, Slice, Unit, budget};

pub struct Ripple<'a> {
    unit: &'a Unit,
    /// The edited declaration and its users.
    users: FxHashSet<&'a Item>,
    /// Those that may have changed, along with all that they name.
    reached: FxHashSet<&'a Item>,
    unreached: FxHashSet<&'a Item>,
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
        let reached = if is_in_kernel { FxHashSet::from_iter(origins) } else { users.clone() };
        Some(Self { unit, users, reached, unreached: FxHashSet::default() })
    }

    pub fn reaches(&mut self, item: &'a Item) -> bool {
        if self.users.contains(item) || self.reached.contains(item) {
            return true;
        }
        if self.unreached.contains(item) {
            return false;
        }
        let (mut seen, mut pending) = (FxHashSet::from_iter([item]), vec![item]);
        while let Some(next) = pending.pop() {
            budget::spend(1);
            if self.unreached.contains(next) {
                continue;
            }
            if self.reached.contains(next)
                || next.is_used_unnamed()
                || self.unit.is_operator_of_namespace(next)
            {
                self.reached.insert(item);
                return true;
            }
            pending.extend(self.unit.users_of(next).filter(|&user| seen.insert(user)));
        }
        self.unreached.extend(seen);
        false
    }
}

fn is_plain_kernel(item: &Item) -> bool {
    let [head] = &*item.heads else { return false };
    let signature = item.part(&(0..head.body.start));
    item.has(Qualifier::Global) && !signature.contains("template") && !signature.contains("auto")
}
