//! The state: globals, entries and the exclusion tree, changed in place with a log to undo by.
//!
//! Applying a change gives back the change that reverses it. That one operation serves to undo, to redo,
//! and to set the state aside for a while.
//!
//! Invariant: every value here is in the store.

use hashbrown::HashSet;

use super::entries::Entries;
use super::tree::{Edge, Tree};
use crate::fault::Result;
use crate::program::{Definitions, GlobalId, TaskId};
use crate::term::{Heap, Word};

#[derive(Clone, Debug)]
pub enum Change {
    Global(u32, Word),
    /// An entry's last argument and status.
    Entry {
        task: u32,
        row: u32,
        last: Word,
        status: Word,
    },
    AddEntry(u32, Box<[Word]>),
    DropLastEntry(u32),
    Edge(Box<(Edge, bool)>),
}

impl Change {
    pub fn each_root(&mut self, visit: &mut impl FnMut(&mut Word)) {
        match self {
            Change::Global(_, value) => visit(value),
            Change::Entry { last, status, .. } => [last, status].into_iter().for_each(visit),
            Change::AddEntry(_, row) => row.iter_mut().for_each(visit),
            Change::Edge(edge) => visit(&mut edge.0.key),
            Change::DropLastEntry(_) => {}
        }
    }
}

/// A stretch of the log without the changes that an earlier one in it makes needless to undo.
pub fn firsts(log: &[Change]) -> impl Iterator<Item = Change> {
    let mut seen = HashSet::new();
    let mut last_global = None;
    let is_first = move |change: &&Change| match **change {
        Change::Global(global, _) => {
            last_global.replace(global) != Some(global) && seen.insert((u32::MAX, global))
        }
        Change::Entry { task, row, .. } => seen.insert((task, row)),
        _ => true,
    };
    log.iter().filter(is_first).cloned()
}

#[derive(Clone, Default)]
pub struct State {
    pub globals: Vec<Word>,
    /// By task.
    pub tables: Vec<Entries>,
    pub tree: Tree,
    /// How to undo each change, oldest first.
    pub log: Vec<Change>,
    /// The tasks that `now` has made fluents, in order. Backtracking leaves them so.
    pub new_fluents: Vec<TaskId>,
    entry_cells: usize,
}

impl State {
    /// Makes room for new globals and tasks.
    pub fn fit(&mut self, defs: &Definitions) {
        let initial =
            |global: &crate::program::Global| if global.is_counter { Word::int(0) } else { Word::UNSET };
        self.globals.extend(defs.globals[self.globals.len()..].iter().map(initial));
        self.tables.resize_with(defs.tasks.len(), Entries::default);
        for (table, task) in self.tables.iter_mut().zip(&defs.tasks).filter(|(table, _)| table.len() == 0) {
            table.reshape(task.arity, task.key_width());
        }
    }

    /// Takes over the globals and tasks that another state has and this one lacks.
    pub fn catch_up_with(&mut self, other: &State) {
        if self.globals.is_empty() {
            self.tree = other.tree.clone();
        }
        self.globals.extend(&other.globals[self.globals.len()..]);
        let new_tables = &other.tables[self.tables.len()..];
        self.entry_cells += new_tables.iter().map(Entries::cell_count).sum::<usize>();
        self.tables.extend_from_slice(new_tables);
    }

    pub fn bytes(&self) -> usize {
        16 * self.entry_cells + self.tree.bytes()
    }

    #[inline(always)]
    pub fn assign(&mut self, global: GlobalId, value: Word) {
        self.log.push(Change::Global(global as u32, std::mem::replace(&mut self.globals[global], value)));
    }

    /// Stores an entry of frozen arguments as true or false, which makes its task a fluent.
    #[inline(always)]
    pub fn now(&mut self, heap: &Heap, task: TaskId, args: &[Word], holds: bool) -> Result<()> {
        if !std::mem::replace(&mut self.tables[task].became_fluent, true) {
            self.new_fluents.push(task);
        }
        self.store(heap, task, args, if holds { Word::NIL } else { Word::FALSE })
    }

    /// Takes back all but the first so many of the new fluents, after a run that is to leave no trace.
    pub fn forget_fluents(&mut self, kept: usize) {
        for task in self.new_fluents.drain(kept.min(self.new_fluents.len())..) {
            self.tables[task].became_fluent = false;
        }
    }

    /// The status is `false`, or the text that the entry prints.
    #[inline(always)]
    pub fn store(&mut self, heap: &Heap, task: TaskId, args: &[Word], status: Word) -> Result<()> {
        let table = &mut self.tables[task];
        let hash = table.hash(heap, args)?;
        let undo = match table.find(heap, hash, args) {
            Some(row) => {
                let (last, status) = table.replace(heap, row, args.last().copied().unwrap_or(status), status);
                Change::Entry { task: task as u32, row: row as u32, last, status }
            }
            None => {
                table.push(heap, hash, args, status);
                self.entry_cells += args.len() + 1;
                Change::DropLastEntry(task as u32)
            }
        };
        self.log.push(undo);
        Ok(())
    }

    #[inline(always)]
    fn reverse(&mut self, heap: &Heap, change: Change) -> Change {
        match change {
            Change::Global(global, value) => {
                Change::Global(global, std::mem::replace(&mut self.globals[global as usize], value))
            }
            Change::Entry { task, row, last, status } => {
                let (last, status) = self.tables[task as usize].replace(heap, row as usize, last, status);
                Change::Entry { task, row, last, status }
            }
            Change::AddEntry(task, row) => {
                let (table, (args, status)) = (&mut self.tables[task as usize], row.split_at(row.len() - 1));
                table.push(heap, table.hash(heap, args).unwrap_or_default(), args, status[0]);
                self.entry_cells += row.len();
                Change::DropLastEntry(task)
            }
            Change::DropLastEntry(task) => {
                let table = &self.tables[task as usize];
                let row = table.row(table.len() - 1).into();
                self.drop_last_entry(heap, task);
                Change::AddEntry(task, row)
            }
            Change::Edge(mut edge) => {
                self.tree.set(edge.0, edge.1);
                edge.1 = !edge.1;
                Change::Edge(edge)
            }
        }
    }

    #[inline(always)]
    fn drop_last_entry(&mut self, heap: &Heap, task: u32) {
        self.entry_cells -= self.tables[task as usize].pop(heap);
    }

    /// Makes a change that backtracking will undo.
    pub fn apply(&mut self, heap: &Heap, change: Change) {
        let undo = self.reverse(heap, change);
        self.log.push(undo);
    }

    pub fn replay(&mut self, heap: &Heap, changes: &[Change]) {
        changes.iter().for_each(|change| self.apply(heap, change.clone()));
    }

    #[inline(never)]
    pub fn undo_to(&mut self, heap: &Heap, mark: usize) {
        while self.log.len() > mark {
            match self.log.pop() {
                Some(Change::Global(global, value)) => self.globals[global as usize] = value,
                Some(Change::Entry { task, row, last, status }) => {
                    _ = self.tables[task as usize].replace(heap, row as usize, last, status)
                }
                Some(Change::DropLastEntry(task)) => self.drop_last_entry(heap, task),
                Some(change) => _ = self.reverse(heap, change),
                None => {}
            }
        }
    }

    /// The changes that would take the state back to a mark.
    pub fn way_back(&self, mark: usize) -> Vec<Change> {
        let mut changes: Vec<_> = firsts(&self.log[mark..]).collect();
        changes.reverse();
        changes
    }

    /// Goes back to the state at a mark, in a way that backtracking will itself undo.
    pub fn set_aside(&mut self, heap: &Heap, mark: usize) {
        self.replay(heap, &self.way_back(mark));
    }

    /// The changes that lead from the state at a mark to the present one.
    pub fn changes_since(&mut self, heap: &Heap, mark: usize) -> Vec<Change> {
        let present = self.log.len();
        self.set_aside(heap, mark);
        let changes = self.log[present..].iter().rev().cloned().collect();
        self.undo_to(heap, present);
        changes
    }

    pub fn each_root(&mut self, visit: &mut impl FnMut(&mut Word)) {
        self.globals.iter_mut().for_each(&mut *visit);
        self.tables.iter_mut().for_each(|table| table.each_root(visit));
        self.tree.each_root(visit);
        self.log.iter_mut().for_each(|change| change.each_root(visit));
    }
}
