//! Searches from a declaration through those that name it, however indirectly.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Item, Unit, budget};

/// The answers so far to one kind of question, since thousands of a library's declarations share
/// their users.
#[derive(Default)]
pub struct UserSearch<'a> {
    wanted_above: FxHashSet<&'a Item>,
    none_above: FxHashSet<&'a Item>,
}

impl<'a> UserSearch<'a> {
    /// Whether an item or one of its users `is_wanted`. The search goes on only from those that
    /// `goes_on` accepts. Any code may use an item that needs no name to be used.
    pub fn finds(
        &mut self,
        unit: &'a Unit,
        item: &'a Item,
        is_wanted: impl Fn(&'a Item) -> bool,
        goes_on: impl Fn(&'a Item) -> bool,
    ) -> bool {
        if self.none_above.contains(item) {
            return false;
        }
        let ends_search = |user: &'a Item| {
            self.wanted_above.contains(user)
                || is_wanted(user)
                || user.is_used_unnamed()
                || unit.has_unwritten_callers(user)
        };
        if ends_search(item) {
            return true;
        }
        // Each item that was seen, with the one that it names.
        let (mut seen, mut pending) = (FxHashMap::from_iter([(item, item)]), vec![item]);
        // Overloads have the same users.
        let mut names = FxHashSet::default();
        while let Some(next) = pending.pop() {
            budget::spend(1);
            let new_names =
                next.names_for_users().filter(|&name| goes_on(next) && names.insert(name));
            for user in new_names.flat_map(|name| unit.items_with(name)) {
                if self.none_above.contains(user) || seen.contains_key(user) {
                    continue;
                }
                if ends_search(user) {
                    let below = |&it: &&'a Item| Some(seen[it]);
                    let way = std::iter::successors(Some(next), below).take_while(|&it| it != item);
                    self.wanted_above.extend(way);
                    return true;
                }
                seen.insert(user, next);
                pending.push(user);
            }
        }
        self.none_above.extend(seen.into_keys());
        false
    }
}
