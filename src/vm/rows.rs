//! The instructions that search rows.

use std::hint::cold_path;

use super::frame::Frame;
use super::{Facts, RowKey};
use crate::compile::{Column, Filter, Slot};
use crate::term::{Heap, Word};

/// A cursor over rows holds the next position in this many bits, and the end above them.
const POSITION_BITS: usize = 30;

#[inline(always)]
pub fn rows_left(cursor: Word) -> (usize, usize) {
    (cursor.index() & ((1 << POSITION_BITS) - 1), cursor.index() >> POSITION_BITS)
}

impl Frame<'_> {
    #[inline(always)]
    fn row_key(self, heap: &Heap, given: &[Column]) -> RowKey {
        let mut key = RowKey::default();
        for column in given {
            key.add(column.number, heap.resolve(self.get(column.slot)));
        }
        key
    }

    #[inline(always)]
    pub fn match_row(self, heap: &mut Heap, given: &[Column], taken: &[Column], row: &[Word]) -> bool {
        for column in given {
            let (value, cell) = (self.get(column.slot), row[usize::from(column.number)]);
            if value != cell {
                cold_path();
                if !heap.unify_atomic(value, cell) {
                    return false;
                }
            }
        }
        for column in taken {
            self.set(column.slot, row[usize::from(column.number)]);
        }
        true
    }

    /// Says whether any row may match.
    #[inline(never)]
    pub fn find_rows(self, heap: &Heap, facts: &mut Facts, given: &[Column], cursor: Slot) -> bool {
        let rows = facts.find(self.row_key(heap, given));
        self.set(cursor, Word::count(rows.end << POSITION_BITS | rows.start));
        !rows.is_empty()
    }

    /// The row at the cursor, once that has been moved past those that a comparison is sure to reject.
    #[inline(always)]
    pub fn peek_row(self, facts: &Facts, filter: Option<Filter>, cursor: Slot) -> Option<&[Word]> {
        let (mut position, end) = rows_left(self.get(cursor));
        if let Some(Filter { column, test }) = filter {
            let (start, bound) = (position, self.get(column.slot));
            position = facts.first_where(position..end, column.number, |cell| {
                !cell.both_ints(bound) || test.accepts_integers(cell, bound)
            });
            self.set(cursor, Word(self.get(cursor).0 + Word::count(position - start).0));
        }
        (position < end).then(|| facts.row(position))
    }

    #[inline(always)]
    pub fn pass_row(self, cursor: Slot) {
        self.set(cursor, Word(self.get(cursor).0 + Word::count(1).0));
    }

    #[inline(never)]
    pub fn first_row(self, heap: &mut Heap, facts: &mut Facts, given: &[Column], taken: &[Column]) -> bool {
        let mark = heap.trail.len();
        for position in facts.find(self.row_key(heap, given)) {
            if self.match_row(heap, given, taken, facts.row(position)) {
                return true;
            }
            heap.undo_to(mark);
        }
        false
    }
}
