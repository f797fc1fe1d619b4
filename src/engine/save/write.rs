//! From a machine to a save.

use std::collections::BTreeMap;

use hashbrown::HashSet;

use super::format::{Buttons, Choice, Entries, FORMAT, Item, Random, Save, SavedState, Special, VERSION};
use super::names;
use super::write_values::ValueWriter;
use crate::builtins::Button;
use crate::program::{GlobalId, PROGRAM};
use crate::term::Word;
use crate::vm::{Change, Machine};

struct Writer {
    /// A copy, since its state is wound back and forth.
    machine: Machine,
    values: ValueWriter,
    mentioned: HashSet<GlobalId>,
}

pub fn save_of(mut machine: Machine) -> Save {
    machine.sync();
    let (defs, offers) = (machine.defs.clone(), std::mem::take(&mut machine.offers));
    let mut writer = Writer { machine, values: ValueWriter::default(), mentioned: names::mentioned(&defs) };
    let mut state = writer.state();
    let mut choices_of = |buttons: &[Button], way_back: &[Change]| {
        buttons.iter().map(|button| writer.choice(button, way_back, &state)).collect()
    };
    let choices = choices_of(&offers.buttons, &offers.way_back);
    let buttons = offers.standing.map(|standing| Buttons {
        methods: names::of_button_methods(&defs),
        choices: choices_of(&standing, &[]),
    });
    state.globals.retain(|_, value| *value != Item::Special(Special::Unset(())));
    state.counters.retain(|_, count| *count != 0);

    let Writer { machine, values, mentioned } = writer;
    let is_outside = |id: &GlobalId| defs.globals[*id].scope == PROGRAM && !mentioned.contains(id);
    let outside = (0..defs.globals.len()).filter(is_outside).map(|id| names::of_global(&defs, id));
    let options = machine.host.options;
    Save {
        format: FORMAT.into(),
        version: VERSION,
        tasks: names::of_story(&defs),
        libraries: defs.scopes.iter().skip(1).map(|scope| scope.library.clone()).collect(),
        random: Random::of(machine.chance.seed, &machine.chance.generator),
        discard_state: options.discards_state,
        search_limit: machine.meter.default_search_limit,
        command_processor: options
            .command_processor
            .and_then(Word::as_task)
            .map(|task| names::of_task(&defs, task)),
        outside: outside.filter(|name| state.globals.contains_key(name)).collect(),
        state,
        choices,
        buttons,
        values: values.compounds,
    }
}

impl Writer {
    /// All of it, even what is still unset, so that two states can be compared.
    fn state(&mut self) -> SavedState {
        let (defs, mut state) = (self.machine.defs.clone(), SavedState::default());
        for (id, global) in defs.globals.iter().enumerate().filter(|(_, global)| global.alias.is_none()) {
            let value = self.machine.state.globals[id];
            // The host gives its data again each time.
            let is_data = defs.ambient.get(&global.name) == Some(&id)
                && self.machine.initial_state.globals.get(id) == Some(&value);
            if !global.is_counter && !is_data {
                state.globals.insert(names::of_global(&defs, id), self.item(value));
            } else if global.is_counter && self.mentioned.contains(&id) {
                state.counters.insert(names::of_global(&defs, id), value.index() as u64);
            }
        }
        for task in (0..defs.tasks.len())
            .filter(|&task| defs.home(task).task == Some(task) && defs.may_have_entries(task))
        {
            let (count, updated) =
                (self.machine.state.tables[task].len(), self.machine.state.tables[task].became_fluent);
            let rows =
                (0..count).map(|row| self.entry(self.machine.state.tables[task].row(row).to_vec())).collect();
            state.entries.insert(names::of_task(&defs, task), Entries { updated, rows });
        }
        let mut sentences: Vec<Vec<Word>> = Vec::new();
        self.machine.state.tree.each_path(|path| {
            sentences.push(
                path.iter()
                    .flat_map(|edge| [if edge.exclusive { Word::BANG } else { Word::SLASH }, edge.key])
                    .collect(),
            );
        });
        state.paths = Some(sentences.into_iter().map(|sentence| self.items(sentence)).collect());
        state
    }

    fn entry(&mut self, mut row: Vec<Word>) -> Vec<Item> {
        if let Some(status) = row.last_mut().filter(|status| status.is_nil()) {
            *status = Word::TRUE;
        }
        self.items(row)
    }

    fn choice(&mut self, button: &Button, way_back: &[Change], present: &SavedState) -> Choice {
        let machine = &mut self.machine;
        machine.state.replay(&machine.heap, way_back);
        machine.state.replay(&machine.heap, &button.changes);
        let offered = (!machine.state.log.is_empty()).then(|| self.state());
        self.machine.state.undo_to(&self.machine.heap, 0);
        let state = offered.map(|offered| SavedState {
            globals: differing(offered.globals, &present.globals),
            counters: differing(offered.counters, &present.counters),
            entries: differing(offered.entries, &present.entries),
            paths: offered.paths.filter(|paths| Some(paths) != present.paths.as_ref()),
        });
        let differs = |state: &SavedState| {
            state.globals.len() + state.counters.len() + state.entries.len() > 0 || state.paths.is_some()
        };
        Choice { label: button.label.clone(), goal: self.item(button.goal), state: state.filter(differs) }
    }

    fn item(&mut self, word: Word) -> Item {
        self.values.item(&mut self.machine, word)
    }

    fn items(&mut self, words: Vec<Word>) -> Vec<Item> {
        words.into_iter().map(|word| self.item(word)).collect()
    }
}

fn differing<T: PartialEq>(
    mut these: BTreeMap<String, T>,
    others: &BTreeMap<String, T>,
) -> BTreeMap<String, T> {
    these.retain(|name, value| others.get(name) != Some(value));
    these
}
