//! Finds the items of one expansion by their words.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::lexer::Word;

#[derive(Clone, Default)]
pub struct Index {
    items: FxHashMap<Word, SmallVec<[u32; 4]>>,
    pub summary: Summary,
}

/// A Bloom filter of words.
#[derive(Clone)]
pub struct Summary(pub [u64; Summary::ROWS]);

impl Default for Summary {
    fn default() -> Self {
        Self([0; Self::ROWS])
    }
}

impl Summary {
    pub const ROWS: usize = 64;

    fn note(&mut self, word: Word) {
        let (row, bits) = Self::place(word);
        self.0[row] |= bits;
    }

    /// The row that a word is noted in, and its bits there.
    pub fn place(word: Word) -> (usize, u64) {
        let hash = word.bits();
        (
            hash as usize % Self::ROWS,
            1 << (hash >> 58) | 1 << (hash >> 52 & 63) | 1 << (hash >> 46 & 63),
        )
    }
}

impl Index {
    pub fn add(&mut self, word: &str, item: usize) {
        self.add_word(Word::of(word), item);
    }

    pub fn add_word(&mut self, word: Word, item: usize) {
        let items = self.items.entry(word).or_default();
        if items.last() != Some(&(item as u32)) {
            items.push(item as u32);
            self.summary.note(word);
        }
    }

    /// A copy in which the words of the first item of `part` replace those of the item at `place`.
    pub fn spliced(&self, place: u32, part: &Index) -> Self {
        let mut this = self.clone();
        this.items.retain(|_, items| {
            items.retain(|item| *item != place);
            !items.is_empty()
        });
        for (&word, _) in part.items.iter().filter(|(_, items)| items[0] == 0) {
            let items = this.items.entry(word).or_default();
            items.insert(items.partition_point(|&item| item < place), place);
            this.summary.note(word);
        }
        this
    }

    /// The words of the item at `place` that the first item of `part` lacks.
    pub fn dropped(&self, place: u32, part: &Index) -> Vec<Word> {
        let own = self.items.iter().filter(|(_, items)| items.binary_search(&place).is_ok());
        own.map(|(&word, _)| word).filter(|&word| part.get(word).first() != Some(&0)).collect()
    }

    pub fn get(&self, word: Word) -> &[u32] {
        self.items.get(&word).map_or(&[], |items| items)
    }
}

impl PartialEq for Index {
    fn eq(&self, other: &Self) -> bool {
        self.items == other.items
    }
}
