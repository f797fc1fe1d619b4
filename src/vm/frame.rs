//! The stack of frames.
//!
//! A [`Frame`] is a window wide enough for any slot number, so using a slot needs no bounds check. The
//! stack always has that much room past the newest frame; the part that is never touched costs nothing.

use std::cell::Cell;

use crate::compile::{LAST_CALL_SLOT, LINK_SLOT, Operand, Slot};
use crate::term::{Heap, Word};

const WINDOW: usize = (1 << Slot::BITS) + crate::term::WINDOW;
/// Set in a link whose frame was reached by last calls.
const REUSED: u64 = 1 << 3;

#[derive(Clone, Default)]
pub struct Stack(Vec<u64>);

impl Stack {
    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn cells(&mut self) -> &[Cell<u64>] {
        // SAFETY: a cell is laid out as its value is. Going by the raw pointer leaves detached frames valid.
        unsafe { std::slice::from_raw_parts(self.0.as_mut_ptr().cast(), self.0.len()) }
    }

    /// A frame that does not borrow the stack.
    ///
    /// # Safety
    ///
    /// It must not be used once the stack has grown or been dropped.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub unsafe fn detached_frame<'any>(&mut self, fp: usize) -> Option<Frame<'any>> {
        // SAFETY: the caller keeps the cells in place.
        Frame::at(self.cells(), fp).map(|frame| Frame(unsafe { &*std::ptr::from_ref(frame.0) }))
    }

    #[inline(always)]
    pub fn set(&mut self, place: usize, word: Word) {
        if let Some(cell) = self.cells().get(place) {
            cell.set(word.0);
        }
    }

    #[inline(always)]
    pub fn frame(&mut self, fp: usize) -> Frame<'_> {
        Frame::at(self.cells(), fp).expect("room is made for a frame before it is entered")
    }

    /// Makes room for a frame here.
    #[inline]
    pub fn make_room(&mut self, fp: usize) {
        let len = fp + fp / 8 + WINDOW + 4096;
        if self.0.is_empty() {
            // Unlike `resize`, this touches no memory.
            self.0 = vec![0; len];
        } else if fp + WINDOW > self.0.len() {
            self.0.resize(len, 0);
        }
    }
}

#[derive(Clone, Copy)]
pub struct Frame<'s>(&'s [Cell<u64>; WINDOW]);

impl<'s> Frame<'s> {
    #[inline(always)]
    pub fn at(stack: &'s [Cell<u64>], fp: usize) -> Option<Frame<'s>> {
        let fp = fp as u32 as usize;
        stack.get(fp..fp + WINDOW)?.first_chunk().map(Frame)
    }

    #[inline(always)]
    pub fn get(self, slot: Slot) -> Word {
        Word(self.0[usize::from(slot)].get())
    }

    #[inline(always)]
    pub fn set(self, slot: Slot, word: Word) {
        self.0[usize::from(slot)].set(word.0);
    }

    #[inline(always)]
    pub fn set_if(self, wanted: bool, slot: Slot, word: Word) {
        if wanted {
            self.set(slot, word);
        }
    }

    /// Fills consecutive slots.
    #[inline(always)]
    pub fn set_run<const N: usize>(self, first: Slot, words: [u64; N]) {
        for (offset, word) in words.into_iter().enumerate() {
            self.0[usize::from(first) + offset].set(word);
        }
    }

    /// A link looks like an integer, so the collector passes over it.
    #[inline(always)]
    pub fn set_link(self, return_address: usize, caller: usize) {
        self.set(LINK_SLOT, Word((caller as u64) << 32 | (return_address as u64) << 4));
    }

    /// Where to return to, and the caller's frame.
    #[inline(always)]
    pub fn link(self) -> (usize, usize) {
        let link = self.get(LINK_SLOT).0;
        ((link as u32 >> 4) as usize, (link >> 32) as usize)
    }

    /// Takes over the link of a frame that makes a last call from this address.
    #[inline(always)]
    pub fn inherit_link(self, from: Frame, address: usize) {
        self.set(LINK_SLOT, Word(from.get(LINK_SLOT).0 | REUSED));
        self.set(LAST_CALL_SLOT, Word::count(address));
    }

    /// The address after the last call that led here, if one did.
    pub fn last_call(self) -> Option<usize> {
        (self.get(LINK_SLOT).0 & REUSED != 0).then(|| self.get(LAST_CALL_SLOT).index())
    }

    /// The resolved values of some operands, with new variables for those that have none.
    #[inline(always)]
    pub fn gather(self, operands: &[Operand], heap: &mut Heap, values: &mut Vec<Word>) {
        values.clear();
        for operand in operands {
            values.push(self.value(*operand, heap));
        }
    }

    /// The value of a built-in's argument. On a retry, its new variables are there already.
    #[inline(always)]
    pub fn argument(self, operand: Operand, heap: &mut Heap, is_first: bool) -> Word {
        match operand {
            Operand::Fresh(slot) if !is_first => self.get(slot),
            _ => self.value(operand, heap),
        }
    }

    #[inline(always)]
    pub fn value(self, operand: Operand, heap: &mut Heap) -> Word {
        match operand {
            Operand::Slot(slot) => heap.resolve(self.get(slot)),
            Operand::Atomic(word) => word,
            Operand::Fresh(slot) => {
                self.set(slot, heap.variable());
                self.get(slot)
            }
        }
    }
}
