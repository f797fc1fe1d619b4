//! From a save to a machine.

use std::collections::BTreeSet;

use hashbrown::HashSet;

use super::format::{Choice, Entries, Item, Save, SavedState, Special, damaged};
use super::names;
use super::read_values::{ValueReader, misshapen};
use crate::builtins::{Button, EnvironmentOptions, Offers};
use crate::diagnostic::Diagnostic;
use crate::fault::Result;
use crate::program::{GlobalId, PROGRAM, Uses};
use crate::term::Word;
use crate::vm::{Change, Machine, ROOT};

const LONGEST_NOTE: usize = 100;
const MOST_NOTES: usize = 20;

struct Reader<'m> {
    values: ValueReader<'m>,
    /// The globals that the program has a use for, and those that need none.
    wanted: HashSet<GlobalId>,
}

/// After an error the machine is not fit to use.
pub fn restore(machine: &mut Machine, save: &Save) -> Result<Vec<Diagnostic>> {
    (machine.chance.seed, machine.chance.generator) = save.random.read()?;
    machine.meter.default_search_limit = save.search_limit;
    let mut wanted = names::mentioned(&machine.defs);
    let defs = std::sync::Arc::make_mut(&mut machine.defs);
    wanted.extend(save.outside.iter().map(|name| defs.global(PROGRAM, name)));
    machine.offers = Offers::default();
    machine.partial_orders.clear();
    machine.state.clone_from(&machine.initial_state);
    machine.state.fit(&machine.defs);

    let mut reader = Reader { values: ValueReader::new(machine, &save.values)?, wanted };
    reader.state(&save.state)?;
    reader.values.machine.state.log.clear();
    let buttons = reader.choices(&save.choices)?;
    let standing = match &save.buttons {
        Some(saved) if saved.methods == names::of_button_methods(&reader.values.machine.defs) => {
            Some(reader.choices(&saved.choices)?)
        }
        _ => None,
    };
    let command_processor =
        save.command_processor.as_ref().and_then(|name| reader.values.task(name)).map(Word::task);
    let ValueReader { machine, gone, .. } = reader.values;
    (machine.offers.buttons, machine.offers.standing) = (buttons, standing);
    machine.host.options = EnvironmentOptions { discards_state: save.discard_state, command_processor };
    Ok(warning_of(&gone).into_iter().collect())
}

fn warning_of(gone: &BTreeSet<String>) -> Option<Diagnostic> {
    let shortened = |what: &String| match what.char_indices().nth(LONGEST_NOTE) {
        Some((end, _)) => format!("{}…`", &what[..end]),
        None => what.clone(),
    };
    let mut notes: Vec<String> = gone.iter().take(MOST_NOTES).map(shortened).collect();
    notes.extend((gone.len() > MOST_NOTES).then(|| format!("and {} more", gone.len() - MOST_NOTES)));
    let message = "the program has changed since this state was saved, so these were left out";
    (!notes.is_empty()).then(|| Diagnostic { notes, ..Diagnostic::warning(message) })
}

impl Reader<'_> {
    /// Changes the parts of the state that this one speaks of, through the log.
    fn state(&mut self, saved: &SavedState) -> Result<()> {
        for (name, item) in &saved.globals {
            let value = if *item == Item::Special(Special::Unset(())) {
                Some(Word::UNSET)
            } else {
                self.values.stored(item)?
            };
            if self.assign(name, value, false).is_none() {
                self.values.gone.insert(format!("the value of `{name}`"));
            }
        }
        for (name, &count) in &saved.counters {
            let count = i64::try_from(count).ok().and_then(Word::checked_int).ok_or_else(misshapen)?;
            if self.assign(name, Some(count), true).is_none() {
                self.values.gone.insert(format!("the count for `{name}`"));
            }
        }
        saved.entries.iter().try_for_each(|(name, entries)| self.entries(name, entries))?;
        saved.paths.as_ref().map_or(Ok(()), |paths| self.paths(paths))
    }

    fn assign(&mut self, name: &str, value: Option<Word>, is_counter: bool) -> Option<()> {
        let id = *self.values.globals.get(name).filter(|id| self.wanted.contains(*id))?;
        let value = value.filter(|_| self.values.machine.defs.globals[id].is_counter == is_counter)?;
        self.values.defs().note_use(id, Uses::ASSIGNED);
        self.values.machine.state.assign(id, value);
        Some(())
    }

    fn entries(&mut self, name: &str, entries: &Entries) -> Result<()> {
        let defs = &self.values.machine.defs;
        let fits = |&task: &usize| {
            (entries.updated || defs.may_have_entries(task))
                && entries.rows.iter().all(|row| row.len() == defs.tasks[task].arity + 1)
        };
        let Some(task) = self.values.find_task(name).filter(fits) else {
            self.values.gone.extend(entries.rows.first().map(|_| format!("the entries of `{name}`")));
            return Ok(());
        };
        if entries.updated {
            let global = self.values.globals[name];
            self.values.defs().note_use(global, Uses::UPDATED);
        }
        let Machine { state, heap, .. } = self.values.machine;
        state.tables[task].became_fluent |= entries.updated;
        (0..state.tables[task].len()).for_each(|_| state.apply(heap, Change::DropLastEntry(task as u32)));
        for row in &entries.rows {
            let Some(mut args) = self.values.all_stored(row)? else { continue };
            let status = match args.pop() {
                Some(Word::TRUE) => Word::NIL,
                Some(status) if status == Word::FALSE || status.is_text() => status,
                _ => return Err(misshapen()),
            };
            let Machine { state, heap, .. } = self.values.machine;
            let had = state.tables[task].len();
            state.store(heap, task, &args, status)?;
            // A task that has become a `[function]` has room for one entry to a key.
            if state.tables[task].len() == had {
                self.values.gone.insert(format!("some entries of `{name}`"));
            }
        }
        Ok(())
    }

    fn paths(&mut self, paths: &[Vec<Item>]) -> Result<()> {
        let machine = &mut *self.values.machine;
        machine
            .state
            .tree
            .children(ROOT)
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|edge| machine.remove_edge(edge));
        for path in paths {
            let Some(parts) = self.values.all_stored(path)? else { continue };
            let parts: Vec<Word> =
                parts.into_iter().map(|part| self.values.machine.heap.thaw(part)).collect();
            let sentence = self.values.machine.heap.list(&parts);
            self.values
                .machine
                .store_sentence(sentence)
                .map_err(|_| damaged("one of its paths is not a sentence"))?;
        }
        Ok(())
    }

    fn can_call(&self, goal: Word) -> bool {
        let Machine { heap, defs, .. } = &*self.values.machine;
        let task = heap.view(goal).next().and_then(Word::as_task);
        task.is_none_or(|task| heap.list_len(goal) == Some(defs.tasks[task].arity + 1))
    }

    fn choices(&mut self, saved: &[Choice]) -> Result<Vec<Button>> {
        let mut buttons = Vec::new();
        for Choice { label, goal, state } in saved {
            let Some(goal) = self.values.stored(goal)?.filter(|&goal| self.can_call(goal)) else {
                self.values.gone.insert(format!("the choice `{label}`"));
                continue;
            };
            state.as_ref().map_or(Ok(()), |state| self.state(state))?;
            let Machine { state, heap, .. } = self.values.machine;
            buttons.push(Button { label: label.clone(), goal, changes: state.changes_since(heap, 0) });
            state.undo_to(heap, 0);
        }
        Ok(buttons)
    }
}
