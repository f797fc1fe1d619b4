//! The cells that terms live in, and the trail that takes bindings back.
//!
//! There are two areas. The heap proper grows up from address 0 and shrinks on backtracking. The store
//! grows down from 0 and holds what must outlast backtracking: state, constants and collected results.
//! A ground term in the store is shared by the heap rather than copied, so reading a long list from a
//! global costs nothing. Both areas lie in one ring, the store at its far end.

use std::cell::Cell;
use std::hint::cold_path;
use std::sync::atomic::AtomicUsize;

use super::unify::Meeting;
use super::{Address, ObjectKind, Tag, Word};

const SMALLEST_RING: usize = 1 << 10;
/// How many cells can be read or written at once. The ring is padded so that they never run off its end.
pub const WINDOW: usize = 4;

pub struct Heap {
    /// `mask + 1` cells, which is a power of two, and then the padding.
    ring: Box<[u64]>,
    mask: usize,
    top: Address,
    bottom: Address,
    /// The address at which the heap would meet the store.
    ceiling: Address,
    /// The cells bound, oldest first.
    pub trail: Vec<Address>,
    /// Pairs that unification has yet to visit.
    pub(super) pending: Vec<(Word, Word)>,
    /// The cells that walks have gone through, for the machine to count as steps. Only one thread writes it.
    pub walked: AtomicUsize,
    pub(super) wide: super::structure::WideIndexes,
    serial: i64,
}

impl Default for Heap {
    fn default() -> Heap {
        Heap {
            ring: vec![0; SMALLEST_RING + WINDOW].into(),
            mask: SMALLEST_RING - 1,
            top: 0,
            bottom: 0,
            ceiling: SMALLEST_RING as Address,
            trail: Vec::new(),
            pending: Vec::new(),
            walked: AtomicUsize::new(0),
            wide: Default::default(),
            serial: 0,
        }
    }
}

impl Clone for Heap {
    fn clone(&self) -> Heap {
        let (ring, mask) = self.ring_with_room(0);
        let ceiling = mask as Address + 1 + self.bottom;
        let (top, bottom, serial) = (self.top, self.bottom, self.serial);
        Heap { mask, ring, top, bottom, ceiling, serial, trail: self.trail.clone(), ..Heap::default() }
    }
}

impl Heap {
    #[inline(always)]
    pub fn get(&self, address: Address) -> Word {
        Word(self.window(address)[0])
    }

    #[inline(always)]
    pub fn set(&mut self, address: Address, word: Word) {
        self.window_mut(address)[0] = word.0;
    }

    /// The cells from an address on. No term wraps round the ring, so a term's own cells are in order.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn window(&self, address: Address) -> &[u64; WINDOW] {
        // SAFETY: a masked address and a window's width never pass the end of the padding.
        unsafe { &*self.ring.as_ptr().add(address as u32 as usize & self.mask).cast() }
    }

    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn window_mut(&mut self, address: Address) -> &mut [u64; WINDOW] {
        // SAFETY: as for `window`.
        unsafe { &mut *self.ring.as_mut_ptr().add(address as u32 as usize & self.mask).cast() }
    }

    /// Allocates some cells of a window. The rest of it may be written too, and means nothing.
    #[inline(always)]
    pub fn allocate_window(&mut self, count: usize) -> (Address, &mut [u64; WINDOW]) {
        let address = self.allocate(WINDOW);
        self.top = address + count as Address;
        (address, self.window_mut(address))
    }

    /// Whether two tuples differ in length, or plainly hold different words in some place. Most that fail
    /// to unify do, and this finds it without binding anything that would have to be undone.
    #[inline(always)]
    pub(super) fn plainly_differ(&self, a: Word, b: Word) -> bool {
        if !a.is(Tag::Tuple) || !b.is(Tag::Tuple) {
            return false;
        }
        a.len() != b.len() || self.clash_from(a, b, 0) || (a.len() > WINDOW && self.clash_from(a, b, WINDOW))
    }

    #[inline(always)]
    fn clash_from(&self, a: Word, b: Word, offset: usize) -> bool {
        let (left, right) =
            (self.window(a.address() + offset as Address), self.window(b.address() + offset as Address));
        for place in 0..WINDOW {
            if Word(right[place]).is(Tag::Atom)
                && left[place] != right[place]
                && Word(left[place]).is(Tag::Atom)
            {
                return offset + place < a.len();
            }
        }
        false
    }

    /// Unifies as much of two equally long tuples as needs no recursion, deferring pairs of compound terms.
    #[inline(always)]
    pub(super) fn unify_cells(&mut self, a: Word, b: Word) -> bool {
        let ring = Cell::from_mut(&mut self.ring[..self.mask + 1]).as_slice_of_cells();
        let place = |word: Word| word.address() as u32 as usize & (ring.len() - 1);
        let (left, right) = (&ring[place(a)..place(a) + a.len()], &ring[place(b)..place(b) + a.len()]);
        let mut offset = 0;
        while offset < left.len() {
            let (mut a, mut b) = (Word(left[offset].get()), Word(right[offset].get()));
            offset += 1;
            while a.is_ref() && ring[place(a)].get() != a.0 {
                a = Word(ring[place(a)].get());
            }
            while b.is_ref() && ring[place(b)].get() != b.0 {
                b = Word(ring[place(b)].get());
            }
            let (variable, value) = match Meeting::of(a, b) {
                Meeting::Same => continue,
                Meeting::Different => return false,
                Meeting::Bind(variable, value) => (variable, value),
                Meeting::Compounds => {
                    self.pending.push((a, b));
                    continue;
                }
            };
            ring[place(variable)].set(value.0);
            self.trail.push(variable.address());
        }
        true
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
        self.ceiling = self.mask as Address + 1 + bottom;
        self.wide.clear();
    }

    #[inline(always)]
    pub fn has_room(&self, count: usize) -> bool {
        self.top as u32 as usize + count <= self.ceiling as u32 as usize
    }

    #[inline(always)]
    pub fn reserve(&mut self, count: usize) {
        if !self.has_room(count) {
            self.grow(count);
        }
    }

    #[inline(always)]
    pub fn allocate(&mut self, count: usize) -> Address {
        self.reserve(count);
        let address = self.top;
        self.top += count as Address;
        address
    }

    pub fn allocate_in_store(&mut self, count: usize) -> Address {
        self.reserve(count);
        self.bottom -= count as Address;
        self.ceiling -= count as Address;
        self.bottom
    }

    #[cold]
    fn grow(&mut self, count: usize) {
        (self.ring, self.mask) = self.ring_with_room(count + self.size() / 2);
        self.ceiling = self.mask as Address + 1 + self.bottom;
    }

    /// A copy of the cells in use, and its mask.
    fn ring_with_room(&self, room: usize) -> (Box<[u64]>, usize) {
        let len = (self.size() + room).next_power_of_two().max(SMALLEST_RING);
        let mut ring = vec![0; len + WINDOW].into_boxed_slice();
        let (heap, store) = (self.top as usize, -self.bottom as usize);
        ring[..heap].copy_from_slice(&self.ring[..heap]);
        ring[len - store..len].copy_from_slice(&self.ring[self.mask + 1 - store..=self.mask]);
        (ring, len - 1)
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
        if word.is_ref() {
            let mut next = self.get(word.address());
            while next != word && next.is_ref() {
                cold_path();
                (word, next) = (next, self.get(next.address()));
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
        while self.trail.len() > mark
            && let Some(address) = self.trail.pop()
        {
            self.variable_at(address);
        }
    }
}
