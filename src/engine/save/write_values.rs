//! From stored terms to the values of a save. A term that is shared is written once.

use hashbrown::HashMap;

use super::format::{Compound, Item, Kind, Special};
use super::names;
use crate::builtins::Builtin;
use crate::term::{Number, ObjectKind, Tag, Word};
use crate::text::Style;
use crate::vm::Machine;

#[derive(Default)]
pub struct ValueWriter {
    pub compounds: Vec<Compound>,
    positions: HashMap<Word, usize>,
    variables: HashMap<Word, usize>,
}

impl ValueWriter {
    pub fn item(&mut self, machine: &mut Machine, word: Word) -> Item {
        if word == Word::UNSET {
            return Item::Special(Special::Unset(()));
        }
        // A term waits, with its parts listed, until those have been written.
        let mut waiting = vec![(word, None)];
        while let Some((term, parts)) = waiting.pop() {
            let term = machine.heap.resolve(term);
            if let Some((kind, parts)) = parts {
                let compound = self.compound(machine, term, kind, parts);
                self.positions.insert(identity(machine, term), self.compounds.len());
                self.compounds.push(compound);
            } else if term.is_compound() && !self.positions.contains_key(&identity(machine, term)) {
                let (kind, parts) = take_apart(machine, term);
                let inner: Vec<_> =
                    parts.iter().rev().filter(|part| !part.is_atomic()).map(|&part| (part, None)).collect();
                waiting.push((term, Some((kind, parts))));
                waiting.extend(inner);
            }
        }
        self.written(machine, word)
    }

    fn compound(&mut self, machine: &Machine, term: Word, kind: Kind, parts: Vec<Word>) -> Compound {
        let item =
            |part: Word| if kind == Kind::Text { token(machine, part) } else { self.written(machine, part) };
        let mut items: Vec<Item> = parts.into_iter().map(item).collect();
        if kind == Kind::Structure {
            items.push(Item::Special(Special::Identity(self.number(machine.heap.last_link(term)))));
        }
        Compound(kind, items)
    }

    fn number(&mut self, variable: Word) -> usize {
        let next = self.variables.len();
        *self.variables.entry(variable).or_insert(next)
    }

    /// The item for a word that, if it is compound, has been written.
    fn written(&mut self, machine: &Machine, word: Word) -> Item {
        let (defs, word) = (&machine.defs, machine.heap.resolve(word));
        Item::Special(match machine.symbols.as_number(word) {
            Some(Number::Int(n)) => return Item::Int(n),
            Some(Number::Float(x)) if x.is_finite() => return Item::Float(x),
            Some(Number::Float(x)) => Special::Float(x.to_string()),
            None if let Some(text) = machine.symbols.as_str(word) => return Item::Word(text.into()),
            None if word == Word::TRUE || word == Word::FALSE => return Item::Bool(word == Word::TRUE),
            None if word == Word::EMPTY => Special::Empty(()),
            None if word.is_ref() => Special::Variable(self.number(word)),
            None if word.is_compound() => Special::Value(self.positions[&identity(machine, word)]),
            None if let Some(task) = word.as_task() => Special::Task(names::of_task(defs, task)),
            None if let Some(builtin) = Builtin::of(word) => Special::Builtin(builtin.name.into()),
            None if let Some((task, position)) = word.as_method() => {
                Special::Method(names::of_task(defs, task), names::of_method(defs, task, position))
            }
            // A frame means nothing once its query is over.
            None => return Item::Null,
        })
    }
}

/// Copies of an object are the same object, and have the same serial number.
fn identity(machine: &Machine, term: Word) -> Word {
    if term.is(Tag::Object) { machine.heap.cell(term, 1) } else { term }
}

fn token(machine: &Machine, token: Word) -> Item {
    let text = || machine.symbols.as_str(token).unwrap_or_default().to_owned();
    match (token.as_marker(), token.style()) {
        (Some(marker), _) => Item::Special(Special::Marker(marker.name().into())),
        (None, Style::PLAIN) => Item::Word(text()),
        (None, Style(style)) => Item::Special(Special::Token(text(), style)),
    }
}

fn take_apart(machine: &mut Machine, term: Word) -> (Kind, Vec<Word>) {
    let heap = &mut machine.heap;
    match heap.object_kind(term) {
        Some(ObjectKind::Lambda) => (Kind::Lambda, heap.view(heap.cell(term, 2)).collect()),
        Some(ObjectKind::Table) => {
            (Kind::Table, heap.view(heap.cell(term, 2)).flat_map(|entry| heap.view(entry)).collect())
        }
        Some(kind @ (ObjectKind::MaxQueue | ObjectKind::MinQueue)) => {
            let (mut parts, mut queue) = (Vec::new(), term);
            while let Some((item, priority, rest)) = heap.dequeue(queue, &machine.symbols) {
                parts.extend([item, priority]);
                queue = rest;
            }
            (if kind == ObjectKind::MaxQueue { Kind::MaxQueue } else { Kind::MinQueue }, parts)
        }
        None if term.is(Tag::Structure) => {
            (Kind::Structure, heap.features(term).flat_map(<[Word; 2]>::from).collect())
        }
        None if term.is_text() => (Kind::Text, heap.tokens(term).collect()),
        None => {
            let mut list = heap.view(term);
            let mut parts: Vec<Word> = list.by_ref().collect();
            if !list.rest.is_nil() {
                parts.push(list.rest);
                return (Kind::Improper, parts);
            }
            (if term.is_added() { Kind::Added } else { Kind::List }, parts)
        }
    }
}
