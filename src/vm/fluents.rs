//! The instructions that look up and store the entries of fluents, when their arguments are plain.

use super::State;
use super::cursor::Verdict;
use super::entries::Entries;
use super::frame::Frame;
use crate::compile::Operand;
use crate::fault::Result;
use crate::term::{Heap, Word, mix};

impl Frame<'_> {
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
        Ok(holds.into())
    }

    #[inline(always)]
    fn find_entry<const N: usize>(
        self,
        heap: &mut Heap,
        table: &Entries,
        key: [Operand; N],
    ) -> std::result::Result<usize, Verdict> {
        let mut words = [Word::NULL; N];
        if !self.all_are(Word::is_atomic, &key, heap, &mut words) {
            return Err(Verdict::Unknown);
        }
        let hash = words.iter().fold(0, |hash, &word| mix(hash, word));
        table.search(hash, |cells| cells.first_chunk() == Some(&words)).ok_or(Verdict::Missing)
    }

    /// Fills `words` with the values of the operands, for as long as they are wanted.
    #[inline(always)]
    fn all_are(
        self,
        wanted: impl Fn(Word) -> bool,
        operands: &[Operand],
        heap: &mut Heap,
        words: &mut [Word],
    ) -> bool {
        for position in 0..words.len() {
            words[position] = self.value(operands[position], heap);
            if !wanted(words[position]) {
                return false;
            }
        }
        true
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
        let mut words = [Word::NULL; 6];
        let Some(words) = words.get_mut(..args.len()) else { return Ok(Verdict::Unknown) };
        if !self.all_are(Word::is_settled, args, heap, words) {
            return Ok(Verdict::Unknown);
        }
        state.now(heap, task as usize, words, holds).map(|()| Verdict::Holds)
    }
}
