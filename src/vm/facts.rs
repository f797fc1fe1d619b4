//! Searching a task's rows, with an index for each combination of bound arguments, built on first use.

use std::ops::Range;
use std::sync::Arc;

use hashbrown::{HashMap, HashTable};

use super::Weights;
use crate::program::{Task, TaskId};
use crate::term::{Word, mix};

#[derive(Clone)]
struct Index {
    columns: u64,
    /// Row numbers, grouped by the hash of those columns, each group in the order of trying.
    rows: Vec<u32>,
    groups: HashTable<(u64, Range<u32>)>,
}

#[derive(Clone)]
pub struct Facts {
    pub id: TaskId,
    task: Arc<Task>,
    indexes: Vec<Index>,
    /// For a random task, by index and start of group.
    weights: HashMap<(usize, usize), Weights>,
}

impl Facts {
    pub fn new(id: TaskId, task: Arc<Task>) -> Facts {
        Facts { id, task, indexes: Vec::new(), weights: HashMap::new() }
    }

    /// An index, and the positions in it of the rows that may match the arguments that are given.
    #[inline(always)]
    pub fn find(&mut self, args: impl Iterator<Item = Option<Word>>) -> (usize, Range<usize>) {
        let (mut columns, mut hash) = (0, 0);
        for (column, arg) in args.take(64).enumerate() {
            if let Some(word) = arg {
                (columns, hash) = (columns | 1 << column, mix(hash, word));
            }
        }
        let number = self
            .indexes
            .iter()
            .position(|index| index.columns == columns)
            .unwrap_or_else(|| self.build_index(columns));
        let group = self.indexes[number].groups.find(hash, |(other, _)| *other == hash);
        (number, group.map_or(0..0, |(_, rows)| rows.start as usize..rows.end as usize))
    }

    #[cold]
    fn build_index(&mut self, columns: u64) -> usize {
        let order = self.task.try_order();
        let hash_of = |&row: &u32| {
            let cells = self.task.row(row as usize).iter().take(64).enumerate();
            cells.filter(|(column, _)| columns >> column & 1 != 0).fold(0, |hash, (_, &cell)| mix(hash, cell))
        };
        let hashes: Vec<u64> = order.iter().map(hash_of).collect();
        let mut groups: HashTable<(u64, Range<u32>)> = HashTable::new();
        for &hash in &hashes {
            groups
                .entry(hash, |(other, _)| *other == hash, |(hash, _)| *hash)
                .or_insert((hash, 0..0))
                .into_mut()
                .1
                .end += 1;
        }
        let mut start = 0;
        for (_, rows) in groups.iter_mut() {
            (*rows, start) = (start..start, start + rows.end);
        }
        let mut rows = vec![0; order.len()];
        for (&row, &hash) in order.iter().zip(&hashes) {
            if let Some((_, group)) = groups.find_mut(hash, |(other, _)| *other == hash) {
                rows[group.end as usize] = row;
                group.end += 1;
            }
        }
        self.indexes.push(Index { columns, rows, groups });
        self.indexes.len() - 1
    }

    /// The row's position among the task's methods.
    #[inline(always)]
    pub fn method(&self, index: usize, position: usize) -> usize {
        self.indexes[index].rows[position] as usize
    }

    #[inline(always)]
    pub fn row(&self, index: usize, position: usize) -> &[Word] {
        self.task.row(self.method(index, position))
    }

    pub fn weights(&mut self, index: usize, group: Range<usize>) -> &Weights {
        self.weights.entry((index, group.start)).or_insert_with(|| {
            Weights::new(
                self.indexes[index].rows[group].iter().map(|&row| self.task.weight(row as usize)).collect(),
            )
        })
    }
}
