//! From the values of a save to stored terms. Nothing in the file is trusted.

use std::collections::BTreeSet;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::format::{Compound, Item, Kind, Special, damaged};
use super::names;
use crate::builtins::{self, Builtin};
use crate::fault::{Fault, Result};
use crate::program::{Definitions, GlobalId, TaskId, Uses};
use crate::term::{Number, ObjectKind, Tag, Word};
use crate::text::{Marker, Style};
use crate::vm::Machine;

/// A term, or `None` if it names something that no longer exists.
pub type Found = Option<Word>;

pub struct ValueReader<'m> {
    pub machine: &'m mut Machine,
    pub globals: HashMap<String, GlobalId>,
    /// Descriptions of what no longer exists.
    pub gone: BTreeSet<String>,
    /// The cells in use before, by garbage and by the state that is being replaced.
    old_cells: usize,
    compounds: Vec<Found>,
    variables: HashMap<usize, Word>,
    identities: HashMap<usize, Word>,
}

impl<'m> ValueReader<'m> {
    pub fn new(machine: &'m mut Machine, compounds: &[Compound]) -> Result<Self> {
        let defs = &machine.defs;
        let globals =
            (0..defs.globals.len()).map(|id| (names::of_global(defs, id), defs.resolve(id))).collect();
        let (variables, identities) = (HashMap::new(), HashMap::new());
        let mut reader = ValueReader {
            old_cells: machine.heap.size(),
            machine,
            globals,
            gone: BTreeSet::new(),
            compounds: Vec::new(),
            variables,
            identities,
        };
        for Compound(kind, items) in compounds {
            let compound = reader.compound(*kind, items)?;
            reader.compounds.push(compound);
        }
        Ok(reader)
    }

    pub fn defs(&mut self) -> &mut Definitions {
        Arc::make_mut(&mut self.machine.defs)
    }

    /// A term that is fit to be part of the state.
    pub fn stored(&mut self, item: &Item) -> Result<Found> {
        self.term(item)?.map(|term| self.freeze(term)).transpose()
    }

    pub fn all_stored(&mut self, items: &[Item]) -> Result<Option<Vec<Word>>> {
        items.iter().map(|item| self.stored(item)).collect()
    }

    fn freeze(&mut self, term: Word) -> Result<Word> {
        // Shared parts that are open are copied each time, so a short file can ask for any amount of memory.
        let Machine { heap, meter, .. } = &self.machine;
        if size_of::<Word>() * (heap.size() - self.old_cells) > meter.max_memory() {
            return Err(meter.out_of_memory());
        }
        meter.interrupt.check()?;
        if !self.machine.heap.is_storable(term)? {
            return Err(damaged("it stores a variable that has no value"));
        }
        self.machine.heap.freeze(term)
    }

    pub fn find_task(&self, name: &str) -> Option<TaskId> {
        self.machine.defs.globals[*self.globals.get(name)?].task
    }

    /// A task as a value, which the compiler must know may turn up anywhere.
    pub fn task(&mut self, name: &str) -> Option<TaskId> {
        let task = self.find_task(name);
        match self.globals.get(name).filter(|_| task.is_some()) {
            Some(&global) => self.defs().note_use(global, Uses::ESCAPES),
            None => _ = self.gone.insert(format!("the task `{name}`")),
        }
        task
    }

    fn term(&mut self, item: &Item) -> Result<Found> {
        let symbols = &mut self.machine.symbols;
        Ok(Some(match item {
            Item::Null => Word::NULL,
            Item::Bool(truth) => Word::bool(*truth),
            Item::Int(n) => {
                Word::checked_int(*n).ok_or_else(|| damaged(format!("the integer {n} is too large")))?
            }
            Item::Float(x) => symbols.number(Number::Float(*x))?,
            Item::Word(word) => symbols.word(word),
            Item::Special(special) => return self.special(special),
        }))
    }

    fn special(&mut self, special: &Special) -> Result<Found> {
        let machine = &mut *self.machine;
        Ok(match special {
            Special::Value(position) => *self
                .compounds
                .get(*position)
                .ok_or_else(|| damaged(format!("value {position} is missing")))?,
            Special::Variable(number) => {
                Some(*self.variables.entry(*number).or_insert_with(|| machine.heap.variable()))
            }
            Special::Float(text) => {
                Some(machine.symbols.number(Number::Float(text.parse().map_err(damaged)?))?)
            }
            Special::Empty(()) => Some(Word::EMPTY),
            Special::Task(name) => self.task(name).map(Word::task),
            Special::Builtin(name) => self.builtin(name),
            Special::Method(task, words) => self.task(task).and_then(|task| self.method(task, words)),
            Special::Unset(()) | Special::Token(..) | Special::Marker(_) | Special::Identity(_) => {
                return Err(misshapen());
            }
        })
    }

    fn builtin(&mut self, name: &str) -> Found {
        let word = builtins::public(name);
        match word.and_then(Builtin::of) {
            Some(builtin) => self.defs().note_need(builtin.needs),
            None => _ = self.gone.insert(format!("the built-in task `{name}`")),
        }
        word
    }

    fn method(&mut self, task: TaskId, words: &str) -> Found {
        let defs = &self.machine.defs;
        let position = names::find_method(defs, task, words);
        if position.is_none() {
            self.gone.insert(format!("the method `{words}`"));
        }
        position.map(|position| Word::method(task, position))
    }

    fn compound(&mut self, kind: Kind, items: &[Item]) -> Result<Found> {
        if items.len() >= Word::MAX_LEN && !matches!(kind, Kind::List | Kind::Added) {
            return Err(misshapen());
        }
        let (link, items) = match (kind, items) {
            (Kind::Text, _) => return self.text(items).map(Some),
            (Kind::Structure, [features @ .., Item::Special(Special::Identity(number))]) => (
                Some(*self.identities.entry(*number).or_insert_with(|| self.machine.heap.variable())),
                features,
            ),
            _ => (None, items),
        };
        let Some(parts) = items.iter().map(|item| self.term(item)).collect::<Result<Option<Vec<_>>>>()?
        else {
            return Ok(None);
        };
        let term = self.put_together(kind, &parts, link)?;
        // What holds no variable or structure goes to the store at once, where all that hold it can share it.
        let is_closed = link.is_none() && parts.iter().all(|part| part.is_settled());
        Ok(Some(if is_closed { self.freeze(term)? } else { term }))
    }

    fn put_together(&mut self, kind: Kind, parts: &[Word], link: Option<Word>) -> Result<Word> {
        let heap = &mut self.machine.heap;
        let (pairs, odd) = parts.as_chunks::<2>();
        Ok(match (kind, parts) {
            (Kind::List, _) => heap.list(parts),
            (Kind::Added, _) => heap.list(parts).with_added(true),
            (Kind::Improper, [elements @ .., tail]) => {
                elements.iter().rev().fold(*tail, |rest, &element| heap.pair(element, rest))
            }
            (Kind::Lambda, [parameters, ..]) if parameters.is(Tag::Tuple) => {
                let ([kind, serial], parts) = (heap.object_header(ObjectKind::Lambda), heap.list(parts));
                heap.compound(Tag::Object, &[kind, serial, parts])
            }
            _ if !odd.is_empty() => return Err(misshapen()),
            (Kind::Structure, _) => {
                let mut seen = HashSet::new();
                if link.is_none() || !pairs.iter().all(|[name, _]| name.is_symbol() && seen.insert(name)) {
                    return Err(misshapen());
                }
                heap.structure(&pairs.iter().map(|&pair| pair.into()).collect::<Vec<_>>(), link)
            }
            (Kind::Table, _) => {
                let entries: Vec<Word> = pairs.iter().map(|pair| heap.list(pair)).collect();
                self.machine.table_of(&entries)?
            }
            (Kind::MaxQueue, _) => self.queue(ObjectKind::MaxQueue, pairs)?,
            (Kind::MinQueue, _) => self.queue(ObjectKind::MinQueue, pairs)?,
            (Kind::Improper | Kind::Lambda | Kind::Text, _) => return Err(misshapen()),
        })
    }

    fn queue(&mut self, kind: ObjectKind, pairs: &[[Word; 2]]) -> Result<Word> {
        let mut queue = self.machine.heap.empty_queue(kind);
        for &[item, priority] in pairs {
            self.machine.symbols.as_number(priority).ok_or_else(misshapen)?;
            let item = self.freeze(item)?;
            queue = self.machine.heap.enqueue(queue, item, priority, &self.machine.symbols);
        }
        Ok(queue)
    }

    fn text(&mut self, items: &[Item]) -> Result<Word> {
        let token = |item: &Item| match item {
            Item::Word(word) => Some(self.machine.symbols.word(word)),
            Item::Special(Special::Token(word, style)) => {
                Some(self.machine.symbols.word(word).styled(Style(*style)))
            }
            Item::Special(Special::Marker(name)) => Marker::named(name).map(Word::marker),
            _ => None,
        };
        let tokens = items.iter().map(token).collect::<Option<Vec<_>>>().ok_or_else(misshapen)?;
        let text = self.machine.heap.text(&tokens)?;
        self.freeze(text)
    }
}

pub fn misshapen() -> Fault {
    damaged("one of its values has the wrong shape")
}
