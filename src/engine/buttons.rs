//! Playing: the choices that a story offers, and the lines that a player types.

use super::query::Request;
use super::{Engine, Error, Outcome};
use crate::builtins::{self, Button};
use crate::term::{Lifetime, Word};
use crate::value::Value;
use crate::vm::{Halt, Machine};

impl Engine {
    /// The labels of the choices on offer: those that the last successful query added with `AddButton`, and
    /// then the solutions of the program's `Button`. They stand until another query succeeds, except that
    /// `Button` is asked again after a global is set.
    pub fn choices(&mut self) -> Result<Vec<String>, Error> {
        self.finish();
        if self.machine.offers.standing.is_none() {
            self.machine.offers.standing = Some(self.standing_buttons()?);
        }
        let offers = &self.machine.offers;
        Ok(offers
            .buttons
            .iter()
            .chain(offers.standing.iter().flatten())
            .map(|button| button.label.clone())
            .collect())
    }

    fn standing_buttons(&mut self) -> Result<Vec<Button>, Error> {
        let Some(button) = self.own_task("Button") else { return Ok(Vec::new()) };
        self.begin_goal(|machine| {
            let (label, goal) = (machine.heap.variable(), machine.heap.variable());
            let parts = [[button, label, goal], [builtins::named("AddButton"), label, goal]]
                .map(|call| machine.heap.list(&call));
            Ok(machine.heap.list(&[builtins::named("DoAll"), parts[0], parts[1]]))
        })?;
        let halt = self.machine.run(None);
        let buttons = std::mem::take(&mut self.machine.offers.pending);
        self.abandon();
        Ok(if halt? == Halt::Solved { buttons } else { Vec::new() })
    }

    /// Runs the goal of one of [`Engine::choices`], counted from 0, from the state in which it was offered.
    /// If it fails or stops with an error, the state and the choices stay as they were.
    pub fn choose(&mut self, index: usize) -> Outcome {
        self.perform(Request::Choice(index))
    }

    pub(super) fn begin_choice(&mut self, index: usize) -> Result<(), Error> {
        let count = self.choices()?.len();
        if index >= count {
            return Err(Error::misuse(format!(
                "there is no choice {index}; there are {count}, counted from 0"
            )));
        }
        let query = self.call_of_a_goal()?;
        let Machine { state, offers, heap, .. } = &mut self.machine;
        let added = offers.buttons.get(index).inspect(|_| state.replay(heap, &offers.way_back));
        let Some(button) = added.or_else(|| offers.standing.as_ref()?.get(index - offers.buttons.len()))
        else {
            return Ok(());
        };
        state.replay(heap, &button.changes);
        let goal = button.goal;
        self.begin(query);
        let goal = self.machine.heap.thaw(goal);
        self.bind_goal(goal);
        Ok(())
    }

    fn own_task(&self, name: &str) -> Option<Word> {
        self.machine.defs.find_task(self.scope, name).map(Word::task)
    }

    /// Whether the program has asked for typed lines to be passed to one of its tasks.
    pub fn has_command_processor(&self) -> bool {
        self.machine.host.options.command_processor.is_some()
    }

    /// Passes a line, as a text, to the program's command processor.
    pub fn command(&mut self, line: &str) -> Outcome {
        self.perform(Request::Command(line.to_owned()))
    }

    pub(super) fn begin_command(&mut self, line: &str) -> Result<(), Error> {
        let task = self.machine.host.options.command_processor;
        let task = task.ok_or_else(|| Error::misuse("the program has no command processor"))?;
        self.begin_goal(|machine| {
            let line = machine.term_of(&Value::Text(line.into()), Lifetime::Term)?;
            Ok(machine.heap.list(&[task, line]))
        })
    }

    /// Runs the program's `AfterProjectLoad`, if it has one. `first` is false after a reload.
    pub fn after_load(&mut self, first: bool) -> Option<Outcome> {
        self.own_task("AfterProjectLoad").map(|_| self.run(&format!("[AfterProjectLoad {first}]")))
    }
}
