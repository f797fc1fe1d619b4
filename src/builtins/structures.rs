//! Feature structures, tables and queues.

use hashbrown::HashMap;

use super::Run::{Answers, Function};
use super::{Builtin, builtin};
use crate::fault::{Fault, Result};
use crate::term::{Heap, ObjectKind, Tag, Word, mix};
use crate::vm::Machine;

pub const ALL: &[Builtin] = &[
    builtin("HasFeature ?structure ?name", Answers(has_feature))
        .doc("True when the structure has this feature now. It never adds one.")
        .example("[HasFeature {age: 7} ?name] ?name", "Age"),
    builtin("FeatureValue ?structure ?name ?value", Answers(feature_value))
        .doc("Matches the feature of that name, adding it if need be. If ?name has no value, gives each feature.")
        .example("[FeatureValue {age: 7} age ?n] ?n", "7"),
    builtin("Hashtable key… ?table", Function(hashtable))
        .doc("Makes a table of keys and values, given in turn. `[?table ?key ?value]` looks a key up, or gives each entry.")
        .example("[Hashtable fox 4 owl 2 ?legs] [?legs owl ?n] ?n", "2"),
    builtin("Empty", Function(|_, _| Ok(Word::EMPTY))).doc("The value `empty`, which `add` takes as a list of nothing.").value(),
    builtin("EmptyMaxQueue", Function(|m, _| Ok(m.heap.empty_queue(ObjectKind::MaxQueue))))
        .doc("A queue from which `removeNext` takes the item of highest priority.")
        .example("[set Jobs = EmptyMaxQueue] [add [nap 1] Jobs] [add [eat 5] Jobs] [removeNext ?job Jobs] ?job", "Eat")
        .value(),
    builtin("EmptyMinQueue", Function(|m, _| Ok(m.heap.empty_queue(ObjectKind::MinQueue))))
        .doc("A queue from which `removeNext` takes the item of lowest priority.")
        .value(),
];

pub const INTERNAL: &[Builtin] = &[builtin("TableEntry table ?key ?value", Answers(table_entry))];

impl Machine {
    pub(super) fn features_arg(&self, arg: Word) -> Result<Vec<[Word; 2]>> {
        if !arg.is(Tag::Structure) {
            return Err(self.expected("a feature structure", arg));
        }
        Ok(self.heap.features(arg).map(<[Word; 2]>::from).collect())
    }
}

fn has_feature(m: &mut Machine, args: &[Word], cursor: Word) -> Result<bool> {
    let (structure, name) = (args[0], args[1]);
    if structure.is_ref() {
        return Ok(false);
    }
    if structure.is(Tag::Structure) && !name.is_ref() {
        return Ok(name.is_symbol() && m.heap.feature(structure, name).is_ok());
    }
    let any_value = m.heap.variable();
    m.each_row(cursor, [name, any_value], |m| m.features_arg(structure))
}

fn feature_value(m: &mut Machine, args: &[Word], cursor: Word) -> Result<bool> {
    let &[structure, name, value] = args else { return Ok(false) };
    if name.is_ref() || !(structure.is_ref() || structure.is(Tag::Structure)) {
        return m.each_row(cursor, [name, value], |m| m.features_arg(structure));
    }
    m.word_arg(name)?;
    match if structure.is_ref() { Err(structure) } else { m.heap.feature(structure, name) } {
        Ok(found) => m.heap.unify(found, value),
        Err(link) => {
            let gained = m.heap.structure(&[(name, value)], None);
            m.heap.bind(link, gained);
            Ok(true)
        }
    }
}

/// The hash of a key, as a word.
fn hash(heap: &Heap, key: Word) -> Result<Word> {
    Ok(Word::int((mix(0, heap.digest(key)?) >> 4) as i64))
}

/// A table holds its entries in order, and then the hash and position of each, sorted by hash.
fn hashtable(m: &mut Machine, args: &[Word]) -> Result<Word> {
    let (pairs, odd) = args.as_chunks::<2>();
    if !odd.is_empty() {
        return Err(Fault::new(
            "`Hashtable` needs a value after each key, and then a variable for the table",
        ));
    }
    let pairs: Vec<_> = pairs.iter().map(|pair| m.heap.list(pair)).collect();
    m.table_of(&pairs)
}

impl Machine {
    /// A table of `[key value]` tuples.
    pub fn table_of(&mut self, pairs: &[Word]) -> Result<Word> {
        let (mut entries, mut places, mut hashes) = (Vec::new(), HashMap::new(), Vec::new());
        for &pair in pairs {
            let key = self.heap.cell(pair, 0);
            let place = *places.entry(self.heap.key(key)?).or_insert(entries.len());
            if place == entries.len() {
                hashes.push([hash(&self.heap, key)?, Word::count(place)]);
                entries.push(pair);
            }
            entries[place] = pair;
        }
        hashes.sort_unstable();
        let [kind, serial] = self.heap.object_header(ObjectKind::Table);
        let contents = [self.heap.list(&entries), self.heap.list(hashes.as_flattened())];
        Ok(self.heap.compound(Tag::Object, &[kind, serial, contents[0], contents[1]]))
    }
}

fn table_entry(m: &mut Machine, args: &[Word], cursor: Word) -> Result<bool> {
    let (entries, hashes, key) = (m.heap.cell(args[0], 2), m.heap.cell(args[0], 3), args[1]);
    if key.is_ref() {
        let Some(entry) = m.next_of(cursor, |_| Ok(entries))? else { return Ok(false) };
        let wanted = m.heap.list(&args[1..]);
        return m.heap.unify(wanted, entry);
    }
    let wanted = hash(&m.heap, key)?;
    let (mut low, mut high) = (0, entries.len());
    while low < high {
        let middle = low.midpoint(high);
        (low, high) =
            if m.heap.cell(hashes, 2 * middle) < wanted { (middle + 1, high) } else { (low, middle) };
    }
    while low < entries.len() && m.heap.cell(hashes, 2 * low) == wanted {
        let entry = m.heap.cell(entries, m.heap.cell(hashes, 2 * low + 1).index());
        if m.heap.identical(m.heap.cell(entry, 0), key)? {
            return m.heap.unify(m.heap.cell(entry, 1), args[2]);
        }
        low += 1;
    }
    Ok(false)
}
