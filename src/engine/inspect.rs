//! Looking at a program and its state, and setting globals.

use std::sync::Arc;

use super::{Engine, Error};
use crate::diagnostic::{Diagnostic, Place};
use crate::program::{PROGRAM, TaskInfo, Traits, Uses};
use crate::term::{Lifetime, Word};
use crate::value::Value;
use crate::vm::MethodId;

/// One method of the user's program.
#[derive(Clone, Debug)]
pub struct MethodInfo {
    /// What an observer's events call it.
    pub id: MethodId,
    /// The name of its task.
    pub task: String,
    /// Where it is written.
    pub place: Place,
}

impl Engine {
    /// Every task that a query can name.
    pub fn tasks(&self) -> Vec<TaskInfo> {
        TaskInfo::all(&self.machine.defs, self.scope)
    }

    /// The methods in the user's own files, task by task.
    pub fn methods(&self) -> Vec<MethodInfo> {
        let defs = &self.machine.defs;
        let own_files: hashbrown::HashSet<_> = defs.scopes[PROGRAM].files.iter().collect();
        let tasks = (0..defs.tasks.len()).filter(|&task| defs.home(task).task == Some(task));
        let ids = tasks.flat_map(|task| {
            (0..defs.tasks[task].method_count()).map(move |position| MethodId { task, position })
        });
        ids.filter_map(|id| {
            let task = &defs.tasks[id.task];
            let span = Some(task.span_of(id.position)).filter(|span| own_files.contains(&span.file))?;
            Some(MethodInfo { id, task: task.name.to_string(), place: defs.place(span, None)? })
        })
        .collect()
    }

    /// The query to run when none is given: `[Main]`, or else the only `[main]` task without arguments.
    pub fn main_query(&self) -> Result<String, Error> {
        let defs = &self.machine.defs;
        let runnable: Vec<_> =
            defs.own_tasks().map(|id| &defs.tasks[id]).filter(|task| task.arity == 0).collect();
        let marked: Vec<_> = runnable.iter().filter(|task| task.is(Traits::MAIN)).copied().collect();
        if let Some(task) = runnable
            .iter()
            .find(|task| &*task.name == "Main")
            .or(marked.first().filter(|_| marked.len() == 1))
        {
            return Ok(format!("[{}]", task.name));
        }
        let mut candidates: Vec<_> =
            defs.own_tasks().map(|id| &defs.tasks[id]).filter(|task| task.is(Traits::MAIN)).collect();
        if candidates.is_empty() {
            candidates = if runnable.is_empty() {
                defs.own_tasks().map(|id| &defs.tasks[id]).collect()
            } else {
                runnable
            };
        }
        let calls: Vec<_> = candidates
            .iter()
            .take(20)
            .map(|task| [&[task.name.to_string()], &task.params[..]].concat().join(" "))
            .collect();
        let example = calls.first().map_or("NPC {}", String::as_str);
        let mut error = Diagnostic::error("there is no `Main` task, so say what to run");
        if !calls.is_empty() {
            error = error.note(format!(
                "you could run: [{}]{}",
                calls.join("] ["),
                if candidates.len() > 20 { " …" } else { "" }
            ));
        }
        Err(error.help(format!("give a query, as in `-q '{example}'`")).into())
    }

    /// The value of a global that has been set.
    pub fn global(&self, name: &str) -> Option<Value> {
        let value = *self.machine.state.globals.get(self.machine.defs.find(self.scope, name)?)?;
        (value != Word::UNSET).then(|| self.machine.to_value(value))
    }

    /// Sets a global, as `[set Name = value]` does.
    pub fn set_global(&mut self, name: &str, value: Value) -> Result<(), Error> {
        self.store_global(name, value, Lifetime::Term)
    }

    pub(super) fn store_global(&mut self, name: &str, value: Value, words: Lifetime) -> Result<(), Error> {
        self.finish();
        let machine = &mut self.machine;
        let is_assigned = |&global: &usize| machine.defs.globals[global].uses.has(Uses::ASSIGNED);
        let global = machine.defs.find(self.scope, name).filter(is_assigned).unwrap_or_else(|| {
            let defs = Arc::make_mut(&mut machine.defs);
            let global = defs.global(self.scope, name);
            defs.note_use(global, Uses::ASSIGNED);
            global
        });
        self.discard_stale_code();
        let machine = &mut self.machine;
        let term = machine.term_of(&value, words);
        // Large data should not be held three times over.
        drop(value);
        let stored = term.and_then(|term| machine.storable(global, term));
        machine.state.globals[global] = stored.map_err(|fault| machine.stop_nowhere(fault))?;
        machine.offers.standing = None;
        // The host's value stands whichever choice the player goes on to make.
        machine.offers.forget_changes_to(global);
        machine.tidy();
        Ok(())
    }

    /// A line for each global, entry and path of the state that a query can name.
    pub fn describe_state(&self) -> Vec<String> {
        let (machine, printer) = (&self.machine, self.machine.printer());
        let is_visible =
            |&id: &usize| machine.defs.find(self.scope, &machine.defs.globals[id].name) == Some(id);
        let mut lines = Vec::new();
        for id in (0..machine.state.globals.len()).filter(is_visible) {
            let (global, value) = (&machine.defs.globals[id], machine.state.globals[id]);
            if value != Word::UNSET && !global.is_counter {
                lines.push(format!("{} = {}", global.name, printer.brief(value)));
            }
            for (table, row) in global
                .task
                .iter()
                .map(|&task| &machine.state.tables[task])
                .flat_map(|table| (0..table.len()).map(move |row| (table, row)))
            {
                let Some((&status, args)) = table.row(row).split_last() else { continue };
                let fact = printer.call(&global.name, args.iter().copied());
                lines.push(if status == Word::FALSE { format!("[Not {fact}]") } else { fact });
            }
        }
        lines.extend(machine.sentences().unwrap_or_default().iter().map(|path| format!("[{path}]")));
        lines
    }
}
