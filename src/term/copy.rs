//! Copying terms into the store and back.
//!
//! Freezing makes a snapshot that backtracking cannot touch. Thawing makes it usable again, and copies
//! only its open parts: those that hold variables or feature structures. Both copy breadth first, so the
//! cells just copied serve as the list of work to do.

use super::{Address, Heap, Tag, Word};
use crate::fault::Result;

impl Heap {
    #[inline(always)]
    pub fn freeze(&mut self, term: Word) -> Result<Word> {
        let term = self.resolve(term);
        if term.is_settled() { Ok(term) } else { self.freeze_above(term, 0) }
    }

    /// Freezes what is newer than `floor`, and goes on pointing at what is older.
    pub fn freeze_above(&mut self, term: Word, floor: Address) -> Result<Word> {
        let mark = self.trail.len();
        let root = self.allocate_in_store(1);
        self.set(root, term);
        let outcome = self.freeze_cells(root, floor);
        self.undo_to(mark);
        if outcome? {
            self.flag_open(root);
        }
        Ok(self.get(root))
    }

    /// Says whether anything open was met.
    fn freeze_cells(&mut self, root: Address, floor: Address) -> Result<bool> {
        let mut budget = self.budget();
        let mut met_open = false;
        let mut cell = root;
        while cell >= self.bottom() {
            let mut word = self.get(cell);
            while word.is_ref() && word.address() >= floor && self.get(word.address()) != word {
                word = self.get(word.address());
            }
            if word.is_ref() && word.address() >= floor {
                // Later occurrences of the variable find its copy through this passing binding.
                self.bind(word, Word::reference(cell));
                word = Word::reference(cell);
            }
            if word.is_compound() && word.address() >= floor && word.len() > 0 {
                budget.spend(word.len())?;
                *self.walked.get_mut() += word.len();
                word = self.duplicate(word, Heap::allocate_in_store);
            } else {
                met_open |= !word.is_settled();
            }
            self.set(cell, word);
            cell -= 1;
        }
        Ok(met_open)
    }

    /// Parts lie below what holds them, so one pass upward settles every flag.
    fn flag_open(&mut self, root: Address) {
        for cell in self.bottom()..=root {
            let word = self.get(cell);
            let is_new = word.is_compound() && word.address() < root;
            if is_new && !self.cells(word).all(Word::is_settled) {
                self.set(cell, word.opened());
            }
        }
    }

    #[inline]
    pub fn thaw(&mut self, term: Word) -> Word {
        if term.is_settled() { term } else { self.thaw_open(term) }
    }

    fn thaw_open(&mut self, term: Word) -> Word {
        let mark = self.trail.len();
        let root = self.allocate(1);
        self.set(root, term);
        let mut cell = root;
        while cell < self.top() {
            let mut word = self.get(cell);
            if word.is_open() {
                word = self.duplicate(word, Heap::allocate).closed();
            } else if word.is_ref() && word.address() < 0 {
                if self.get(word.address()) == word {
                    self.bind(word, Word::reference(cell));
                }
                word = self.get(word.address());
            }
            self.set(cell, word);
            cell += 1;
        }
        self.undo_to(mark);
        self.get(root)
    }

    /// A copy with fresh variables.
    pub fn copy(&mut self, term: Word) -> Result<Word> {
        let frozen = self.freeze(term)?;
        Ok(self.thaw(frozen))
    }

    fn duplicate(&mut self, term: Word, allocate: impl Fn(&mut Heap, usize) -> Address) -> Word {
        let (from, len) = term.extent();
        let to = allocate(self, len);
        for offset in 0..len as Address {
            self.set(to + offset, self.get(from + offset));
        }
        if term.is(Tag::Structure) && len > 1 {
            // A stamp vouches for one run at one address, never for its copies.
            self.set(to, self.get(to).with_detail(0));
        }
        term.moved_to(to + (term.address() - from))
    }
}
