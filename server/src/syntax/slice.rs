//! The declarations from which code may get to some others, judged by their words alone.

use rustc_hash::FxHashSet;

use super::lexer::Word;
use super::{Head, Item, Qualifier, UNNAMED, Unit, budget};

/// With this many more items than goals, the names are so common that nearly every declaration
/// would count.
const MAX_ITEMS: usize = 400;

const DEVICE_SPACES: [Qualifier; 4] =
    [Qualifier::Device, Qualifier::Global, Qualifier::Tile, Qualifier::Opaque];

/// Some goals, and whatever names one of them, however indirectly.
pub struct Slice<'a> {
    pub items: Vec<&'a Item>,
    item_set: FxHashSet<*const Item>,
    names: FxHashSet<Word>,
}

impl<'a> Slice<'a> {
    /// `None` when any declaration may lead to a goal.
    pub fn towards(goals: &[&'a Item], unit: &'a Unit) -> Option<Self> {
        let mut this =
            Self { items: Vec::new(), item_set: FxHashSet::default(), names: FxHashSet::default() };
        for goal in goals {
            this.add(goal)?;
        }
        let mut next = 0;
        while let Some(&item) = this.items.get(next) {
            next += 1;
            if unit.has_unwritten_callers(item) {
                return None;
            }
            for name in item.names_for_users() {
                if !this.names.insert(name) {
                    continue;
                }
                for user in unit.items_with(name) {
                    this.add(user)?;
                    if this.items.len() > goals.len() + MAX_ITEMS {
                        return None;
                    }
                }
            }
        }
        Some(this)
    }

    /// `None` if any code may use the item.
    fn add(&mut self, item: &'a Item) -> Option<()> {
        budget::spend(1);
        if self.item_set.insert(item) {
            if item.heads.iter().any(|head| head.is_called_unnamed && !self.has_operand_of(head)) {
                return None;
            }
            self.items.push(item);
        }
        Some(())
    }

    /// Whether an operator takes a class of the slice, and so is used only where that class is.
    fn has_operand_of(&self, operator: &Head) -> bool {
        let is_class = |&name: &Word| {
            let has_it = |item: &&Item| {
                item.names.contains(&name) && item.heads.iter().any(|it| it.owner == Some(name))
            };
            self.names.contains(&name) && self.items.iter().any(has_it)
        };
        operator.deduced_classes.iter().any(is_class)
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
        DEVICE_SPACES.into_iter().any(|space| self.has(space))
    }

    /// Whether a function may be or hold device code. A definition outside any class may take its
    /// `__device__` from a prototype.
    pub fn may_be_device_function(&self, head: &Head) -> bool {
        let marks = self.marks_in(head.specifiers.start..=head.body.end);
        (self.heads.len() == 1 && self.names.contains(&head.name))
            || self.part(&head.specifiers).contains("constexpr")
            || marks.iter().any(|mark| DEVICE_SPACES.into_iter().any(|space| mark.is(space)))
    }

    /// What its users write. For an operator that is defined outside its class, that is the class.
    pub(super) fn names_for_users(&self) -> impl Iterator<Item = Word> {
        let operator = match &*self.heads {
            [only] if only.is_operator() => Some(only),
            _ => None,
        };
        let unwritten = [Some(Word::of(UNNAMED)), operator.map(|head| head.name)];
        let own = self.names.iter().copied().filter(move |&name| !unwritten.contains(&Some(name)));
        own.chain(operator.and_then(|head| head.owner))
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

    /// Whether a function is called by code that writes neither its name nor its qualifier.
    pub(super) fn has_unwritten_callers(&self, item: &Item) -> bool {
        let [only] = &*item.heads else { return false };
        // A structured binding calls the `get` of a class that has a `tuple_size`.
        if !only.is_member && only.name == Word::of("get") {
            return self.mentions("tuple_size");
        }
        // In `n::operator+`, `n` may be a namespace, which the users need not write.
        let owner = only.owner.filter(|_| only.is_operator());
        owner.is_some_and(|owner| self.items_declaring_word(owner).all(|it| it.using().is_some()))
    }

    /// The declarations that write a name which `item` declares.
    pub fn users_of<'a>(&'a self, item: &'a Item) -> impl Iterator<Item = &'a Item> {
        item.names_for_users().flat_map(|name| self.items_with(name))
    }
}
