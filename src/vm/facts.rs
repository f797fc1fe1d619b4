//! Searching a task's rows, with an index for each combination of bound arguments, built on first use.

use std::ops::Range;
use std::sync::Arc;

use hashbrown::{HashMap, HashTable};

use super::Weights;
use crate::program::{Task, TaskId};
use crate::term::{Word, mix};

/// Which columns a search gives values for, and the hash of those. Only the first 64 are indexed.
#[derive(Clone, Copy, Default)]
pub struct RowKey {
    columns: u64,
    hash: u64,
}

impl RowKey {
    #[inline(always)]
    pub fn of(args: impl Iterator<Item = Word>) -> RowKey {
        let mut key = RowKey::default();
        (0..).zip(args).for_each(|(column, arg)| key.add(column, arg));
        key
    }

    /// Columns must be added in order.
    #[inline(always)]
    pub fn add(&mut self, column: u16, value: Word) {
        if !value.is_ref() && column < 64 {
            *self = RowKey { columns: self.columns | 1 << column, hash: mix(self.hash, value) };
        }
    }
}

#[derive(Clone)]
struct Index {
    columns: u64,
    /// By hash, where the rows that have it are listed.
    groups: HashTable<(u64, Range<u32>)>,
}

#[derive(Clone)]
pub struct Facts {
    pub id: TaskId,
    task: Arc<Task>,
    indexes: Vec<Index>,
    /// The rows of every group of every index, each group in the order of trying.
    listed: Vec<u32>,

    /// For a random task, by the start of the group.
    weights: HashMap<usize, Weights>,
}

impl Facts {
    pub fn new(id: TaskId, task: Arc<Task>) -> Facts {
        Facts { id, task, indexes: Vec::new(), listed: Vec::new(), weights: HashMap::new() }
    }

    /// The positions of the rows that may match.
    #[inline(always)]
    pub fn find(&mut self, key: RowKey) -> Range<usize> {
        loop {
            for index in &self.indexes {
                if index.columns == key.columns {
                    let group = index.groups.find(key.hash, |(other, _)| *other == key.hash);
                    return group.map_or(0..0, |(_, rows)| rows.start as usize..rows.end as usize);
                }
            }
            self.build_index(key.columns);
        }
    }

    #[cold]
    fn build_index(&mut self, columns: u64) {
        let order = self.task.try_order();
        let hash_of = |&row: &u32| {
            let cells = self.task.row(row as usize).iter().take(64).enumerate();
            cells.filter(|(column, _)| columns >> column & 1 != 0).fold(0, |hash, (_, &cell)| mix(hash, cell))
        };
        let hashes: Vec<u64> = order.iter().map(hash_of).collect();
        let mut groups: HashTable<(u64, Range<u32>)> = HashTable::new();
        for &hash in &hashes {
            let group = groups.entry(hash, |(other, _)| *other == hash, |(hash, _)| *hash);
            group.or_insert((hash, 0..0)).into_mut().1.end += 1;
        }
        let mut start = self.listed.len() as u32;
        for (_, rows) in groups.iter_mut() {
            (*rows, start) = (start..start, start + rows.end);
        }
        self.listed.resize(start as usize, 0);
        for (&row, &hash) in order.iter().zip(&hashes) {
            if let Some((_, group)) = groups.find_mut(hash, |(other, _)| *other == hash) {
                self.listed[group.end as usize] = row;
                group.end += 1;
            }
        }
        self.indexes.push(Index { columns, groups });
    }

    /// The row's position among the task's methods.
    #[inline(always)]
    pub fn method(&self, position: usize) -> usize {
        self.listed[position] as usize
    }

    /// The row, and whatever follows it.
    #[inline(always)]
    pub fn row(&self, position: usize) -> &[Word] {
        &self.task.rows.cells[self.method(position) * self.task.arity..]
    }

    /// The first position whose row has an acceptable value in a column, or else the end.
    #[inline(always)]
    pub fn first_where(&self, positions: Range<usize>, column: u16, accepts: impl Fn(Word) -> bool) -> usize {
        let (cells, arity) = (&self.task.rows.cells[..], self.task.arity);
        let mut rows = self.listed[positions.clone()].iter();
        let passed = rows.position(|&row| accepts(cells[row as usize * arity + usize::from(column)]));
        passed.map_or(positions.end, |passed| positions.start + passed)
    }

    pub fn weights(&mut self, group: Range<usize>) -> &Weights {
        self.weights.entry(group.start).or_insert_with(|| {
            Weights::new(self.listed[group].iter().map(|&row| self.task.weight(row as usize)).collect())
        })
    }
}
