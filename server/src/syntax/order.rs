//! The order in which the compiler reads the declarations of a unit's files.

use std::cell::OnceCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Item;
use super::inclusion::Inclusion;

/// The offsets of the `#include`s that lead to a file, from the main file down.
type Place = Vec<u32>;

/// One reading of a file.
struct Reading {
    /// The address of its source.
    source: usize,
    depth: usize,
    included_at: u32,
}

pub struct ReadingOrder {
    /// Each after those that it includes.
    readings: Vec<Reading>,
    /// The first and the last place of each source.
    places: OnceCell<FxHashMap<usize, (Place, Place)>>,
}

impl ReadingOrder {
    pub(super) fn of(inclusions: &[Inclusion]) -> Self {
        let reading = |it: &Inclusion| Reading {
            source: Arc::as_ptr(&it.file.source).addr(),
            depth: it.depth,
            included_at: it.included_at as u32,
        };
        Self { readings: inclusions.iter().map(reading).collect(), places: OnceCell::new() }
    }

    /// Whether an item is read only after another, however often their files are included.
    pub fn is_later(&self, item: &Item, other: &Item) -> bool {
        if Arc::ptr_eq(&item.source, &other.source) {
            return item.follows(other);
        }
        let places = self.places.get_or_init(|| self.find_places());
        let of = |item: &Item| places.get(&Arc::as_ptr(&item.source).addr());
        let (Some((first, _)), Some((_, last))) = (of(item), of(other)) else { return false };
        first.iter().copied().chain([item.start()]).gt(last.iter().copied().chain([other.start()]))
    }

    fn find_places(&self) -> FxHashMap<usize, (Place, Place)> {
        let (mut places, mut place) = (FxHashMap::default(), Place::new());
        // Backwards, each file comes before those that it includes.
        for &Reading { source, depth, included_at } in self.readings.iter().rev() {
            place.truncate(depth.saturating_sub(1));
            place.extend((depth > 0).then_some(included_at));
            let (first, _) = places.entry(source).or_insert_with(|| (Place::new(), place.clone()));
            first.clone_from(&place);
        }
        places
    }
}
