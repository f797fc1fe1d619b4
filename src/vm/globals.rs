//! Reading globals, and making values fit to be kept in the state.

use super::Machine;
use crate::builtins::{self, Builtin, Run};
use crate::compile::{Instr, Link, Operand};
use crate::fault::{Fault, Result};
use crate::program::{GlobalId, PROGRAM, TaskId};
use crate::term::Word;

impl Machine {
    /// A global's value, ready to use.
    pub fn read(&mut self, global: GlobalId) -> Result<Word> {
        let stored = self.stored(global)?;
        Ok(self.heap.thaw(stored))
    }

    /// A global's value, as it lies in the store.
    pub fn stored(&mut self, global: GlobalId) -> Result<Word> {
        match (self.state.globals[global], self.defs.initial(global)) {
            (Word::UNSET, None) => Err(self.undefined(global)),
            (Word::UNSET, Some(initial)) => {
                match Builtin::of(initial).filter(|builtin| builtin.is_value()).map(|builtin| builtin.run) {
                    Some(Run::Function(value)) => value(self, &[]),
                    _ => Ok(initial),
                }
            }
            (value, _) => Ok(value),
        }
    }

    fn undefined(&self, global: GlobalId) -> Fault {
        let name = &*self.defs.globals[global].name;
        let fault = Fault::new(format!("`{name}` is not a task, and has not been given a value"));
        let scope = self.defs.globals[global].scope;
        let is_set = |id: GlobalId| {
            self.defs.initial(id).is_some() || self.state.globals[self.defs.resolve(id)] != Word::UNSET
        };
        let known =
            self.defs.scopes[scope].names.iter().filter(|&(_, &id)| is_set(id)).map(|(name, _)| &**name);
        let mut known: Vec<_> = known.chain(builtins::all().map(|(_, builtin)| builtin.name)).collect();
        known.sort_unstable();
        if let Some(library) = crate::stdlib::exporter_of(name).filter(|_| scope == PROGRAM) {
            return fault
                .help(format!("`{name}` comes from a standard library; add the line `require {library}.`"));
        }
        let similar =
            crate::suggest::closest(name, known).first().map(|similar| format!("did you mean `{similar}`?"));
        let otherwise = if self.is_reading_callee(global) {
            similar.is_none().then(|| format!("to define it, write a method, as in `{name}: some text`"))
        } else {
            let word = name.to_lowercase();
            Some(format!(
                "a capital makes a name a task or a global; for the word, write `|{name}|` or `{word}`"
            ))
        };
        similar.into_iter().chain(otherwise).fold(fault, Fault::help)
    }

    /// Whether the instruction just passed reads this global for the next call to call.
    fn is_reading_callee(&self, wanted: GlobalId) -> bool {
        let mut instrs = self.code.instrs[self.pc.saturating_sub(1)..].iter().map(|instr| **instr);
        let Some(Instr::Read { to, global }) = instrs.next() else { return false };
        let next_call = instrs.find(|instr| matches!(instr, Instr::Apply { .. }) || !instr.falls_through());
        global as GlobalId == wanted
            && matches!(next_call, Some(Instr::Apply { call, link: Link::Value, .. })
                if call.of(&self.code.operands)[0] == Operand::Slot(to))
    }

    /// The snapshot of a value that a global is to hold.
    pub fn storable(&mut self, global: GlobalId, value: Word) -> Result<Word> {
        if self.heap.is_storable(value)? {
            return self.heap.freeze(value);
        }
        let (name, value) = (&self.defs.globals[global].name, self.printer().brief(value));
        Err(Fault::new(format!("`{name}` cannot store `{value}`, because a variable there has no value")))
    }

    pub fn now(&mut self, task: TaskId, args: &mut [Word], holds: bool) -> Result<()> {
        for position in 0..args.len() {
            if !self.heap.is_storable(args[position])? {
                let fact = self.printer().call(&self.defs.tasks[task].name, args.iter().copied());
                return Err(Fault::new(format!(
                    "`now` cannot store `{fact}`, because a variable there has no value"
                )));
            }
            args[position] = self.heap.freeze(args[position])?;
        }
        self.state.now(&self.heap, task, args, holds)
    }
}
