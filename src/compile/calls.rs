//! Instructions for calls: of tasks, of values, of built-ins, and of rows and entries.

use super::assemble::Assembler;
use super::emit::Owed;
use super::op::{Step, occurrences};
use super::{
    BACKTRACK, Column, Comparison, FIRST_ARGUMENT, Filter, INLINE_ARGUMENTS, Instr, Layer, Link, NO_SLOT, Op,
    Operand, Operands, RowSearch, Search, Slot, Version,
};
use crate::builtins::{self, Builtin, Run};
use crate::program::{Pattern, TaskId, Var};
use crate::term::Word;

impl Assembler<'_, '_> {
    /// For each argument, the variable that the callee can hand back as a result.
    fn results(&self, callee: Word, args: &[Pattern], direct: bool) -> Vec<Option<Var>> {
        let gives_results = self.compiler.gives_results(callee, direct);
        let result = |(position, arg)| {
            self.unseen(arg).filter(|&var| {
                gives_results && position < Version::MOST_RESULTS && occurrences(var, args) == 1
            })
        };
        args.iter().enumerate().map(result).collect()
    }

    fn target(&mut self, callee: Word, results: &[Option<Var>], direct: bool) -> super::Label {
        let layer = if direct { Layer::Direct } else { Layer::Outer };
        let bits = results
            .iter()
            .enumerate()
            .filter(|(_, result)| result.is_some())
            .map(|(position, _)| 1 << position)
            .sum();
        self.compiler.code.entry(Version { callee, arity: results.len(), results: bits, layer })
    }

    pub fn arguments(&mut self, slots: &[Slot]) -> ([Slot; INLINE_ARGUMENTS], Operands) {
        let inline = std::array::from_fn(|position| slots.get(position).copied().unwrap_or(NO_SLOT));
        let more = (FIRST_ARGUMENT..)
            .zip(slots)
            .skip(INLINE_ARGUMENTS)
            .map(|(number, &slot)| Column { number, slot });
        (inline, Operands::add(&mut self.compiler.code.columns, &more.collect::<Vec<_>>()))
    }

    pub fn call(&mut self, callee: Word, args: &[Pattern], direct: bool) {
        let results = self.results(callee, args, direct);
        let mut result = NO_SLOT;
        let mut slots = Vec::new();
        for (arg, var) in args.iter().zip(&results) {
            let slot = match *var {
                Some(var) => self.define(var),
                None => self.value(arg),
            };
            if var.is_some() && result != NO_SLOT {
                self.emit(Instr::Destination { slot });
            } else if var.is_some() {
                result = slot;
            }
            slots.push(slot);
        }
        let target = self.target(callee, &results, direct);
        let (args, more) = self.arguments(&slots);
        self.emit(Instr::Call { target, back: 0, size: 0, result, args, more });
    }

    /// The frame will be gone, so the results owed are given first. One that the callee is to supply
    /// whole is passed on to it; where it supplies a part, the destination is that part's cell.
    pub fn last_call(&mut self, callee: Word, args: &[Pattern], direct: bool, owed: &[Owed]) {
        let results = self.results(callee, args, direct);
        for (result, to) in owed {
            let alone = |&var: &Var| {
                results.contains(&Some(var)) && occurrences(var, owed.iter().map(|(result, _)| result)) == 1
            };
            match result.as_var().filter(alone) {
                Some(var) => self.slots[var] = Some(*to),
                None => self.give(result, *to),
            }
        }
        let mut slots: Vec<_> = args.iter().map(|arg| self.value(arg)).collect();
        // Arguments past the inline ones are moved in order, so none may come from a slot already written.
        let first_moved = usize::from(FIRST_ARGUMENT) + INLINE_ARGUMENTS;
        let is_overwritten =
            |slot: Slot| (first_moved..usize::from(FIRST_ARGUMENT) + args.len()).contains(&usize::from(slot));
        for (place, from) in (first_moved..).zip(slots.iter_mut().skip(INLINE_ARGUMENTS)) {
            if is_overwritten(*from) && usize::from(*from) < place {
                let to = std::iter::repeat_with(|| self.slot())
                    .find(|&slot| !is_overwritten(slot))
                    .unwrap_or_default();
                self.emit(Instr::Move { to, from: std::mem::replace(from, to) });
            }
        }
        let target = self.target(callee, &results, direct);
        let (args, more) = self.arguments(&slots);
        self.emit(match self.opening_split().filter(|_| target == self.stub && more.len == 0) {
            Some([term, head, tail]) => Instr::Recur {
                target,
                back: 0,
                args,
                term: args[usize::from(term - FIRST_ARGUMENT)],
                head,
                tail,
            },
            None => Instr::LastCall { target, back: 0, size: 0, args, more },
        });
    }

    pub fn apply(&mut self, link: Link, call: &[Pattern], last: bool) {
        let cells = self.cells(call);
        let call = self.operands(&cells);
        self.emit(Instr::Apply { call, size: 0, link, last });
    }

    pub fn native(&mut self, builtin: &'static Builtin, args: &[Pattern]) {
        match (builtin.run, args.split_last()) {
            (Run::Function(_) | Run::Partial(_), Some((result, inputs))) => {
                let (cells, to) = (self.cells(inputs), self.slot());
                self.native_with(builtin, &cells, to);
                self.match_term(result, to);
            }
            _ => {
                let cells = self.cells(args);
                self.native_with(builtin, &cells, 0);
            }
        }
    }

    pub fn native_with(&mut self, builtin: &'static Builtin, cells: &[Operand], to: Slot) {
        if !matches!(builtin.run, Run::Answers(_)) {
            let (args, to) = (self.operands(cells), if to == 0 { self.slot() } else { to });
            return self.emit(Instr::Native { builtin, args, to, fail: self.fail });
        }
        let (args, cursor) = (self.operands(cells), self.slot());
        self.emit(Instr::Begin { cursor });
        self.emit(Instr::Answers { builtin, args, cursor, size: 0 });
    }

    /// Operands that can all be read before any is matched.
    fn search_cells(&mut self, args: &[Pattern]) -> Vec<Operand> {
        for arg in args {
            if self.unseen(arg).is_some_and(|var| self.usage.0[var].count > 1 && occurrences(var, args) > 1) {
                self.value(arg);
            }
        }
        self.cells(args)
    }

    /// `tests` are the steps after the search that can reject a row without a choice point.
    pub fn rows(&mut self, task: TaskId, search: Search, args: &[Pattern], tests: &[Step]) {
        let facts = self.compiler.code.facts_of(task, &self.compiler.defs.tasks[task]);
        let (mut given, mut taken) = (Vec::new(), Vec::new());
        for (number, arg) in (0..).zip(args) {
            match self.unseen(arg) {
                Some(var) if self.usage.0[var].count == 1 => {}
                Some(var) if occurrences(var, args) == 1 => {
                    taken.push(Column { number, slot: self.define(var) })
                }
                _ => given.push(Column { number, slot: self.value(arg) }),
            }
        }
        let filter = tests.first().and_then(|test| self.filter(test, &taken));
        let all = [&given[..], &taken].concat();
        let narrow = (1..=3).contains(&all.len()).then(|| {
            let compared = if taken.is_empty() { 3 } else { given.len() as u8 };
            (compared, std::array::from_fn(|place| all[place.min(all.len() - 1)]))
        });
        let [given, taken] =
            [given, taken].map(|columns| Operands::add(&mut self.compiler.code.columns, &columns));
        if search != Search::Every {
            return self.emit(Instr::FirstRow {
                facts,
                given,
                taken,
                absent: search == Search::Absence,
                fail: self.fail,
            });
        }
        let (cursor, next_row) = (self.slot(), self.label());
        self.emit(Instr::Lookup { facts, given, cursor });
        self.place(next_row);
        if let Some((given, columns)) = narrow {
            self.emit(Instr::NextNarrowRow { facts, cursor, filter, given, columns });
        }
        self.emit(Instr::NextRow { facts, search: RowSearch { given, taken, cursor, filter } });
        self.fail = next_row;
        self.steps(tests);
        self.fail = BACKTRACK;
        self.emit(Instr::MoreRows { otherwise: next_row, cursor, size: 0 });
    }

    /// A test as a filter, if it compares a column that is taken with a value known before the search.
    fn filter(&mut self, test: &Step, taken: &[Column]) -> Option<Filter> {
        let Op::Compare(test, [a, b]) = &test.op else { return None };
        let column = |side: &Pattern| {
            taken.iter().find(|column| Some(column.slot) == side.as_var().and_then(|var| self.slots[var]))
        };
        let (number, test, bound) = match (column(a), column(b)) {
            (Some(column), None) => (column.number, *test, b),
            (None, Some(column)) => (column.number, Comparison { greater: !test.greater, ..*test }, a),
            _ => return None,
        };
        let is_known =
            bound.as_atomic().is_some() || bound.as_var().is_some_and(|var| self.slots[var].is_some());
        is_known.then(|| Filter { column: Column { number, slot: self.value(bound) }, test })
    }

    pub fn entries(&mut self, task: TaskId, search: Search, args: &[Pattern]) {
        let cells = self.search_cells(args);
        let (key, value) = cells.split_at(self.compiler.defs.tasks[task].key_width());
        let is_given = |cell: &Operand| matches!(cell, Operand::Atomic(_) | Operand::Slot(_));
        let done = self.label();
        let is_absence = search == Search::Absence;
        if key.iter().all(is_given)
            && !(is_absence && value.iter().any(|cell| matches!(cell, Operand::Slot(_))))
        {
            // Looking for an absence binds nothing on this path, so every way out can be a plain jump.
            let (found, not_found) = if is_absence { (self.label(), done) } else { (done, BACKTRACK) };
            let args = self.operands(&cells);
            self.emit(Instr::Entry {
                task: task as u32,
                args,
                holds: found,
                denied: not_found,
                missing: not_found,
            });
            self.search_entries(task, is_absence, &cells);
            if is_absence {
                self.emit(Instr::Jump { to: done });
                self.place(found);
                self.emit_failure();
            }
        } else {
            self.search_entries(task, is_absence, &cells);
        }
        self.place(done);
    }

    pub fn search_entries(&mut self, task: TaskId, is_absence: bool, cells: &[Operand]) {
        let builtin = builtins::internal(if is_absence { "NoEntry" } else { "Entries" });
        self.native_with(builtin, &[&[Operand::Atomic(Word::task(task))], cells].concat(), 0);
    }
}
