//! The instructions that search rows and entries.

use std::hint::cold_path;

use super::cursor::Verdict;
use super::entries::Entries;
use super::frame::Frame;
use super::{Facts, RowKey, State};
use crate::compile::{Column, Filter, Operand, Slot};
use crate::fault::Result;
use crate::term::{Heap, Word, mix};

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

    #[inline(always)]
    pub fn consult(self, heap: &mut Heap, table: &Entries, args: &[Operand]) -> Result<Verdict> {
        let (key, value) = args.split_at(table.key_width);
        // Each width gets code of its own, with no loops in it.
        let found = match *key {
            [a] => self.find_entry(heap, table, [a]),
            [a, b] => self.find_entry(heap, table, [a, b]),
            [a, b, c] => self.find_entry(heap, table, [a, b, c]),
            [a, b, c, d] => self.find_entry(heap, table, [a, b, c, d]),
            [] => self.find_entry(heap, table, []),
            _ => Err(Verdict::Unknown),
        };
        let row = match found {
            Ok(row) => row,
            Err(verdict) => return Ok(verdict),
        };
        let holds = match (table.last_and_status(row), value) {
            ((_, Word::FALSE), _) => false,
            (_, []) => true,
            ((last, _), &[value, ..]) => {
                let last = heap.thaw(last);
                self.match_cell(heap, value, last)?
            }
        };
        Ok(if holds { Verdict::Holds } else { Verdict::Denied })
    }

    #[inline(always)]
    fn find_entry<const N: usize>(
        self,
        heap: &mut Heap,
        table: &Entries,
        key: [Operand; N],
    ) -> std::result::Result<usize, Verdict> {
        let (mut words, mut hash) = ([Word::NULL; N], 0);
        for position in 0..N {
            words[position] = self.value(key[position], heap);
            if !words[position].is_atomic() {
                return Err(Verdict::Unknown);
            }
            hash = mix(hash, words[position]);
        }
        table.search(hash, |cells| cells.first_chunk() == Some(&words)).ok_or(Verdict::Missing)
    }

    /// Stores an entry if its arguments need no freezing.
    #[inline(always)]
    pub fn store_entry(
        self,
        heap: &mut Heap,
        state: &mut State,
        task: u32,
        args: &[Operand],
        holds: bool,
    ) -> Result<Verdict> {
        match *args {
            [_] => self.store_in(&mut [Word::NULL; 1], heap, state, task, args, holds),
            [_, _] => self.store_in(&mut [Word::NULL; 2], heap, state, task, args, holds),
            _ => match [Word::NULL; 6].get_mut(..args.len()) {
                Some(words) => self.store_in(words, heap, state, task, args, holds),
                None => Ok(Verdict::Unknown),
            },
        }
    }

    #[inline(always)]
    fn store_in(
        self,
        words: &mut [Word],
        heap: &mut Heap,
        state: &mut State,
        task: u32,
        args: &[Operand],
        holds: bool,
    ) -> Result<Verdict> {
        for position in 0..words.len() {
            words[position] = self.value(args[position], heap);
            if !words[position].is_settled() {
                return Ok(Verdict::Unknown);
            }
        }
        state.now(heap, task as usize, words, holds).map(|()| Verdict::Holds)
    }
}
