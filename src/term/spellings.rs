//! A set of terms, told apart by how [`Heap::spell`] spells them.

use std::ops::Range;

use hashbrown::{HashSet, HashTable};

use super::{Heap, Variables, Word, mix};
use crate::fault::Result;

#[derive(Clone, Default)]
pub struct Spellings {
    atomic: HashSet<Word>,
    /// The spellings of the other terms, end to end.
    words: Vec<Word>,
    /// The hash of each, and where it lies.
    places: HashTable<(u64, Range<u32>)>,
}

impl Spellings {
    /// Says whether the term is new.
    #[inline]
    pub fn insert(&mut self, heap: &Heap, term: Word, variables: Option<&mut Variables>) -> Result<bool> {
        if term.is_atomic() {
            return Ok(self.atomic.insert(term));
        }
        let start = self.words.len();
        heap.spell(term, variables, &mut self.words)?;
        let spelling = &self.words[start..];
        let hash = spelling.iter().copied().fold(0, mix);
        let is_same = |(other, place): &(u64, Range<u32>)| {
            *other == hash && self.words[place.start as usize..place.end as usize] == *spelling
        };
        if self.places.find(hash, is_same).is_some() {
            self.words.truncate(start);
            return Ok(false);
        }
        self.places.insert_unique(hash, (hash, start as u32..self.words.len() as u32), |&(hash, _)| hash);
        Ok(true)
    }

    pub fn bytes(&self) -> usize {
        8 * self.words.len() + 16 * self.atomic.len() + 32 * self.places.len()
    }
}
