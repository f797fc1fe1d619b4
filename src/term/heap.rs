//! The cells that terms live in, and the trail that takes bindings back.
//!
//! There are two areas. The heap proper grows up from address 0 and shrinks on backtracking. The store
//! grows down from 0 and holds what must outlast backtracking: state, constants and collected results.
//! A ground term in the store is shared by the heap rather than copied, so reading a long list from a
//! global costs nothing. Both areas lie in one ring, the store at its far end.

use super::{Address, ObjectKind, Tag, Word};
use crate::fault::{Fault, Result};

const SMALLEST_RING: usize = 1 << 10;

pub struct Heap {
    /// Its length is a power of two.
    ring: Box<[u64]>,
    top: Address,
    bottom: Address,
    /// The address at which the heap would meet the store.
    ceiling: Address,
    /// The cells bound, oldest first.
    pub trail: Vec<Address>,
    /// Pairs that unification has yet to visit.
    pub(super) pending: Vec<(Word, Word)>,
    pub(super) wide: super::structure::WideIndexes,
    serial: i64,
}

impl Default for Heap {
    fn default() -> Heap {
        Heap {
            ring: vec![0; SMALLEST_RING].into(),
            top: 0,
            bottom: 0,
            ceiling: SMALLEST_RING as Address,
            trail: Vec::new(),
            pending: Vec::new(),
            wide: Default::default(),
            serial: 0,
        }
    }
}

impl Clone for Heap {
    fn clone(&self) -> Heap {
        let ring = self.ring_with_room(0);
        let ceiling = ring.len() as Address + self.bottom;
        let (top, bottom, serial) = (self.top, self.bottom, self.serial);
        Heap { ring, top, bottom, ceiling, serial, trail: self.trail.clone(), ..Heap::default() }
    }
}

impl Heap {
    #[inline(always)]
    pub fn get(&self, address: Address) -> Word {
        Word(self.ring[address as usize & (self.ring.len() - 1)])
    }

    #[inline(always)]
    pub fn set(&mut self, address: Address, word: Word) {
        self.ring[address as usize & (self.ring.len() - 1)] = word.0;
    }

    /// The cell at this offset in a compound term.
    #[inline(always)]
    pub fn cell(&self, term: Word, offset: usize) -> Word {
        self.get(term.address() + offset as Address)
    }

    pub fn cells(&self, term: Word) -> impl DoubleEndedIterator<Item = Word> + ExactSizeIterator {
        (0..term.len()).map(move |offset| self.cell(term, offset))
    }

    #[inline(always)]
    pub fn top(&self) -> Address {
        self.top
    }

    pub fn bottom(&self) -> Address {
        self.bottom
    }

    /// The cells in use in both areas.
    #[inline(always)]
    pub fn size(&self) -> usize {
        (self.top - self.bottom) as usize
    }

    #[inline(always)]
    pub fn truncate(&mut self, top: Address) {
        self.top = top;
    }

    /// Sets both ends after the collector has moved what is live between them.
    pub fn shrink_to(&mut self, bottom: Address, top: Address) {
        (self.bottom, self.top) = (bottom, top);
        self.ceiling = self.ring.len() as Address + bottom;
        self.wide.clear();
    }

    #[inline(always)]
    pub fn allocate(&mut self, count: usize) -> Address {
        if count > (self.ceiling - self.top) as usize {
            self.grow(count);
        }
        let address = self.top;
        self.top += count as Address;
        address
    }

    pub fn allocate_in_store(&mut self, count: usize) -> Address {
        if count > (self.ceiling - self.top) as usize {
            self.grow(count);
        }
        self.bottom -= count as Address;
        self.ceiling -= count as Address;
        self.bottom
    }

    #[cold]
    fn grow(&mut self, count: usize) {
        self.ring = self.ring_with_room(count + self.size() / 2);
        self.ceiling = self.ring.len() as Address + self.bottom;
    }

    fn ring_with_room(&self, room: usize) -> Box<[u64]> {
        let len = (self.size() + room).next_power_of_two().max(SMALLEST_RING);
        let mut ring = vec![0; len].into_boxed_slice();
        let (heap, store) = (self.top as usize, -self.bottom as usize);
        ring[..heap].copy_from_slice(&self.ring[..heap]);
        ring[len - store..].copy_from_slice(&self.ring[self.ring.len() - store..]);
        ring
    }

    #[inline(always)]
    pub fn variable(&mut self) -> Word {
        let address = self.allocate(1);
        self.variable_at(address)
    }

    #[inline(always)]
    pub fn variable_at(&mut self, address: Address) -> Word {
        self.set(address, Word::reference(address));
        Word::reference(address)
    }

    pub fn compound(&mut self, tag: Tag, cells: &[Word]) -> Word {
        let address = self.allocate(cells.len());
        self.fill(tag, address, cells)
    }

    /// A term in the store, made of words that are already there.
    pub fn stored(&mut self, tag: Tag, cells: &[Word]) -> Word {
        let address = self.allocate_in_store(cells.len());
        let term = self.fill(tag, address, cells);
        if cells.iter().all(|cell| cell.is_settled()) { term } else { term.opened() }
    }

    fn fill(&mut self, tag: Tag, address: Address, cells: &[Word]) -> Word {
        for (cell, &word) in (address..).zip(cells) {
            self.set(cell, word);
        }
        Word::pointer(tag, address, cells.len())
    }

    /// The first two cells of a new object.
    pub fn object_header(&mut self, kind: ObjectKind) -> [Word; 2] {
        [Word::int(kind as i64), Word::int(self.next_serial())]
    }

    pub(super) fn next_serial(&mut self) -> i64 {
        self.serial += 1;
        self.serial
    }

    pub fn object_kind(&self, word: Word) -> Option<ObjectKind> {
        use ObjectKind::*;
        let kind = word.is(Tag::Object).then(|| self.cell(word, 0).index())?;
        [Lambda, Table, MaxQueue, MinQueue].get(kind).copied()
    }

    /// Follows bindings, to a value or to an unbound variable.
    #[inline(always)]
    pub fn resolve(&self, mut word: Word) -> Word {
        while word.is_ref() {
            let next = self.get(word.address());
            if next == word {
                break;
            }
            word = next;
        }
        word
    }

    /// Every binding is trailed. Most results never pass through a variable, so a test would not pay,
    /// and the collector drops the entries that turn out not to be needed.
    #[inline(always)]
    pub fn bind(&mut self, variable: Word, value: Word) {
        self.set(variable.address(), value);
        self.trail.push(variable.address());
    }

    #[inline(always)]
    pub fn undo_to(&mut self, mark: usize) {
        while self.trail.len() > mark {
            if let Some(address) = self.trail.pop() {
                self.variable_at(address);
            }
        }
    }

    #[inline(always)]
    pub fn budget(&self) -> Budget {
        Budget(Budget::SHARED_CELLS + 2 * self.size())
    }
}

/// How many more cells a walk may visit. Only a cyclic term, or one that shares its parts many times
/// over, has more of them than the heap does.
pub struct Budget(usize);

impl Budget {
    const SHARED_CELLS: usize = 1 << 22;

    #[inline(always)]
    pub fn spend(&mut self, cells: usize) -> Result<()> {
        self.0 = self.0.checked_sub(cells).ok_or_else(|| {
            Fault::new("this value contains itself, or is too large")
                .note("matching a variable with a value that holds that variable, as in `[= ?x [a ?x]]`, makes an endless value")
        })?;
        Ok(())
    }
}
