//! The entries of one fluent or remembered task.
//!
//! Entries keep their places, and only the last is ever removed. So the keys can hang in plain chains
//! whose newest member is always at the front, and a row number is a cursor that survives backtracking.

use std::collections::BTreeSet;

use crate::fault::Result;
use crate::term::{Heap, Word, mix};

const NONE: u32 = u32::MAX;
/// Looking at this many rows is quicker than asking an index.
const NEARBY: usize = 16;

/// The true entries, by the hash of some of their columns.
#[derive(Clone)]
struct Index {
    columns: u64,
    rows: BTreeSet<(u64, u32)>,
}

#[derive(Clone, Default)]
pub struct Entries {
    /// Set by `now`, and never undone.
    pub became_fluent: bool,
    pub key_width: usize,
    /// The arguments and the status.
    width: usize,
    cells: Vec<Word>,
    /// Each row's hash, and the row before it in its chain.
    links: Vec<(u64, u32)>,
    chains: Vec<u32>,
    indexes: Vec<Index>,
}

fn hash_columns(heap: &Heap, columns: u64, row: &[Word]) -> u64 {
    let chosen = row.iter().take(64).enumerate().filter(|(column, _)| columns >> column & 1 != 0);
    chosen.fold(0, |hash, (_, &cell)| mix(hash, heap.digest(cell).unwrap_or_default()))
}

impl Entries {
    pub fn reshape(&mut self, arity: usize, key_width: usize) {
        (self.width, self.key_width) = (arity + 1, key_width);
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.links.len()
    }

    pub fn cell_count(&self) -> usize {
        self.cells.len()
    }

    /// The arguments, and then the status.
    #[inline(always)]
    pub fn row(&self, row: usize) -> &[Word] {
        &self.cells[row * self.width..(row + 1) * self.width]
    }

    #[inline(always)]
    pub fn last_and_status(&self, row: usize) -> (Word, Word) {
        let end = (row + 1) * self.width;
        (self.cells[end - self.width.min(2)], self.cells[end - 1])
    }

    /// The hash of the key among these arguments.
    #[inline(always)]
    pub fn hash(&self, heap: &Heap, args: &[Word]) -> Result<u64> {
        let mut hash = 0;
        for &arg in &args[..self.key_width] {
            hash = mix(hash, if arg.is_atomic() { arg } else { heap.digest(arg)? });
        }
        Ok(hash)
    }

    /// The newest row with this hash that `is_wanted` accepts.
    #[inline(always)]
    pub fn search(&self, hash: u64, mut is_wanted: impl FnMut(&[Word]) -> bool) -> Option<usize> {
        let mut row = *self.chains.get(hash as usize & self.chains.len().wrapping_sub(1))? as usize;
        loop {
            let &(other, earlier) = self.links.get(row)?;
            if other == hash && is_wanted(self.row(row)) {
                return Some(row);
            }
            row = earlier as usize;
        }
    }

    /// The key has been hashed, so it is not too large to compare.
    #[inline(always)]
    pub fn find(&self, heap: &Heap, hash: u64, args: &[Word]) -> Option<usize> {
        self.search(
            hash,
            #[inline(always)]
            |cells| {
                for (column, &arg) in args[..self.key_width].iter().enumerate() {
                    if cells[column] != arg && !heap.identical(cells[column], arg).unwrap_or(false) {
                        return false;
                    }
                }
                true
            },
        )
    }

    /// The entry that settles a call: there is one if the call's key is ground and has been stored.
    pub fn deciding(&self, heap: &Heap, args: &[Word]) -> Result<Option<usize>> {
        for &arg in &args[..self.key_width] {
            if arg.is_ref() || (arg.is_compound() && !heap.is_ground(arg)?) {
                return Ok(None);
            }
        }
        Ok(self.find(heap, self.hash(heap, args)?, args))
    }

    #[inline(always)]
    pub fn push(&mut self, heap: &Heap, hash: u64, args: &[Word], status: Word) {
        for &arg in args {
            self.cells.push(arg);
        }
        self.cells.push(status);
        self.links.push((hash, NONE));
        if 2 * self.len() > self.chains.len() {
            self.chains = vec![NONE; (4 * self.len()).next_power_of_two().max(64)];
            (0..self.len() - 1).for_each(|row| self.link(row));
        }
        self.link(self.len() - 1);
        self.index(heap, self.len() - 1, true);
    }

    #[inline(always)]
    fn link(&mut self, row: usize) {
        let chain = self.links[row].0 as usize & (self.chains.len() - 1);
        self.links[row].1 = std::mem::replace(&mut self.chains[chain], row as u32);
    }

    /// Removes the last entry, and says how many cells it had.
    #[inline(always)]
    pub fn pop(&mut self, heap: &Heap) -> usize {
        self.index(heap, self.len() - 1, false);
        if let Some((hash, earlier)) = self.links.pop() {
            let chain = hash as usize & (self.chains.len() - 1);
            self.chains[chain] = earlier;
        }
        self.cells.truncate(self.len() * self.width);
        self.width
    }

    /// Gives an entry a new last argument and status, and returns the old ones.
    #[inline(always)]
    pub fn replace(&mut self, heap: &Heap, row: usize, last: Word, status: Word) -> (Word, Word) {
        let before = self.last_and_status(row);
        self.index(heap, row, false);
        let end = (row + 1) * self.width;
        self.cells[end - self.width.min(2)] = last;
        self.cells[end - 1] = status;
        self.index(heap, row, true);
        before
    }

    #[inline(always)]
    fn index(&mut self, heap: &Heap, row: usize, present: bool) {
        if !self.indexes.is_empty() {
            self.update_indexes(heap, row, present, 0);
        }
    }

    #[inline(never)]
    fn update_indexes(&mut self, heap: &Heap, row: usize, present: bool, first: usize) {
        let cells = &self.cells[row * self.width..][..self.width];
        for index in self.indexes[first..].iter_mut().filter(|_| cells[cells.len() - 1] != Word::FALSE) {
            let item = (hash_columns(heap, index.columns, cells), row as u32);
            _ = if present { index.rows.insert(item) } else { index.rows.remove(&item) };
        }
    }

    /// Whether an entry is true, and has the words and numbers that the arguments do.
    #[inline]
    pub fn might_match(&self, row: usize, args: &[Word]) -> bool {
        let cells = self.row(row);
        cells[args.len()] != Word::FALSE
            && cells.iter().zip(args).all(|(cell, arg)| cell == arg || !arg.is_atomic())
    }

    /// The first true entry from this row on that might unify with the arguments.
    pub fn candidate(&mut self, heap: &Heap, args: &[Word], from: usize) -> Result<Option<usize>> {
        let nearby_end = self.len().min(from + NEARBY);
        if let found @ Some(_) = (from..nearby_end)
            .find(|&row| self.might_match(row, args))
            .filter(|_| self.len() <= NEARBY || !args.iter().any(|arg| arg.is_compound()))
        {
            return Ok(found);
        } else if self.len() <= NEARBY || from >= self.len() {
            return Ok(None);
        }
        let mut columns = 0;
        for (column, &arg) in args.iter().enumerate().take(64) {
            columns |= u64::from(arg.is_atomic() || (arg.is_compound() && heap.is_rigid(arg)?)) << column;
        }
        if columns.trailing_ones() as usize >= self.key_width {
            let row = self.find(heap, self.hash(heap, args)?, args);
            return Ok(row.filter(|&row| row >= from && self.might_match(row, args)));
        }
        let position = self.indexes.iter().position(|index| index.columns == columns).unwrap_or_else(|| {
            self.indexes.push(Index { columns, rows: BTreeSet::new() });
            (0..self.len()).for_each(|row| self.update_indexes(heap, row, true, self.indexes.len() - 1));
            self.indexes.len() - 1
        });
        let hash = hash_columns(heap, columns, args);
        let next = self.indexes[position].rows.range((hash, from as u32)..).next();
        Ok(next.filter(|(other, _)| *other == hash).map(|&(_, row)| row as usize))
    }

    pub fn each_root(&mut self, visit: &mut impl FnMut(&mut Word)) {
        self.cells.iter_mut().for_each(visit);
    }
}
