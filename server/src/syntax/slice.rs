//! The declarations from which code may get to some others, judged by their words alone.

use rustc_hash::FxHashSet;

use super::lexer::Word;
use super::{Head, Item, Qualifier, Unit, budget};

/// With this many more items than goals, the names are so common that nearly every declaration
/// would count.
const MAX_ITEMS: usize = 400;

/// Some goals, and whatever names one of them, however indirectly.
pub struct Slice<'a> {
    pub items: Vec<&'a Item>,
    item_set: FxHashSet<*const Item>,
    names: FxHashSet<Word>,
    /// One of them is a class with methods, which need not be named where they are called.
    pub has_methods: bool,
}

impl<'a> Slice<'a> {
    /// `None` when any declaration may lead to a goal.
    pub fn towards(goals: &[&'a Item], unit: &'a Unit) -> Option<Self> {
        let mut this = Self {
            items: Vec::new(),
            item_set: FxHashSet::default(),
            names: FxHashSet::default(),
            has_methods: false,
        };
        if goals.iter().any(|goal| goal.is_used_unnamed()) {
            return None;
        }
        for goal in goals {
            this.add(goal);
        }
        let mut next = 0;
        while let Some(&item) = this.items.get(next) {
            next += 1;
            this.has_methods |= item.heads.iter().any(|head| head.is_member);
            for &name in &item.names {
                if !this.names.insert(name) {
                    continue;
                }
                for user in unit.items_with(name) {
                    this.add(user);
                    if user.is_used_unnamed() || this.items.len() > goals.len() + MAX_ITEMS {
                        return None;
                    }
                }
            }
        }
        Some(this)
    }

    fn add(&mut self, item: &'a Item) {
        budget::spend(1);
        if self.item_set.insert(item) {
            self.items.push(item);
        }
    }

    pub fn contains(&self, item: &Item) -> bool {
        self.item_set.contains(&std::ptr::from_ref(item))
    }

    pub fn declares(&self, name: &str) -> bool {
        self.names.contains(&Word::of(name))
    }
}

impl Item {
    pub fn has_device_qualifier(&self) -> bool {
        let spaces = [Qualifier::Device, Qualifier::Global, Qualifier::Tile, Qualifier::Opaque];
        spaces.into_iter().any(|space| self.has(space))
    }

    /// Code uses a free operator, `begin` or `end` without writing any word of it.
    pub fn is_used_unnamed(&self) -> bool {
        self.heads.iter().any(|head| head.is_called_unnamed)
    }
}

impl Unit {
    /// Whether an item stands in the main file, or declares a name that the main file writes.
    pub fn is_near_main_file(&self, item: &Item) -> bool {
        let main = self.main_expansion();
        let is_written =
            |&name: &Word| main.is_some_and(|main| !main.mentions.get(name).is_empty());
        self.is_in_main_file(item) || item.names.iter().any(is_written)
    }

    /// A definition may take its `__device__` from a prototype.
    pub fn may_hold_device_code(&self, item: &Item) -> bool {
        let has_device_prototype = |head: &Head| {
            let mut others = self.items_declaring_word(head.name);
            head.is_member || others.any(|other| other.has(Qualifier::Device))
        };
        item.has_device_qualifier()
            || item.text.contains("constexpr")
            || item.heads.iter().any(has_device_prototype)
    }

    /// The declarations that write a name which `item` declares.
    pub fn users_of<'a>(&'a self, item: &'a Item) -> impl Iterator<Item = &'a Item> {
        item.names.iter().flat_map(|&name| self.items_with(name))
    }
}
