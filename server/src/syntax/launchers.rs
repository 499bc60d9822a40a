//! The declarations from which host code may get to a kernel, judged by their words alone.

use rustc_hash::FxHashSet;

use super::lexer::Word;
use super::{Item, Qualifier, Unit};

/// With more items than this, the names are so common that nearly every declaration would count.
const MAX_ITEMS: usize = 400;

/// Kernels, declarations with a device lambda, and whatever names one of these, however indirectly.
#[derive(PartialEq)]
pub struct Launchers {
    items: FxHashSet<*const Item>,
    names: FxHashSet<Word>,
    /// One of them may be a class, whose methods need not be named where they are called.
    pub has_class: bool,
}

impl Launchers {
    /// `None` when there are too many to be worth knowing.
    pub(super) fn of(unit: &Unit) -> Option<Self> {
        let mut this =
            Self { items: FxHashSet::default(), names: FxHashSet::default(), has_class: false };
        let mut pending: Vec<&Item> = Vec::new();
        let seeds =
            unit.items_mentioning("__global__").chain(unit.items_mentioning("<device lambda>"));
        for item in seeds {
            if this.items.insert(item) {
                pending.push(item);
            }
        }
        let seed_count = pending.len();
        while let Some(item) = pending.pop() {
            this.has_class |= item.may_define_class;
            for &name in &item.names {
                if !this.names.insert(name) {
                    continue;
                }
                for user in unit.items_with(name) {
                    if this.items.insert(user) {
                        pending.push(user);
                    }
                }
            }
            if this.items.len() > seed_count + MAX_ITEMS {
                return None;
            }
        }
        Some(this)
    }

    pub fn contains(&self, item: &Item) -> bool {
        self.items.contains(&std::ptr::from_ref(item))
    }

    pub fn declares(&self, name: &str) -> bool {
        self.names.contains(&Word::of(name))
    }
}

impl Item {
    /// In doubt, the answer is yes.
    pub(super) fn may_have_device_lambda(&self) -> bool {
        self.marks.iter().filter(|mark| mark.is(Qualifier::Device)).any(|mark| {
            let (before, after) = self.text.split_at(mark.offset as usize);
            before.trim_end().ends_with([']', ')']) || after.starts_with(['(', '{', '-'])
        })
    }
}
