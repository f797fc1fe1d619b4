//! Indexing: which methods could match, judging by one argument.

use hashbrown::HashSet;

use super::{Arm, BACKTRACK, Code, Label};
use crate::builtins::Builtin;
use crate::program::{Definitions, Pattern};
use crate::term::{Heap, Tag, Word, mix};

/// What a parameter says about the arguments that it can match.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Shape {
    Anything,
    /// One atomic value or `[]`; or, with `LIST_KEY` added, a list that starts with that value.
    Key(u64),
    /// A list that may start with anything.
    List,
    Structure,
}

/// Atomic words never have this bit, which marks compound ones.
const LIST_KEY: u64 = 0b100;
/// The bits of a variable, which is no other term's key.
const NIL_KEY: u64 = Tag::Ref as u64;

impl Shape {
    pub fn of(pattern: &Pattern, defs: &Definitions) -> Shape {
        let starting = |first: Option<Word>| first.map_or(Shape::List, |word| Shape::Key(word.0 | LIST_KEY));
        let atomic =
            |pattern| defs.fixed(pattern).filter(|&word| !Builtin::of(word).is_some_and(Builtin::is_value));
        match pattern {
            _ if let Some(word) = atomic(pattern) => Shape::Key(word.0),
            Pattern::List(parts) if parts.is_empty() => Shape::Key(NIL_KEY),
            Pattern::Text(tokens) if tokens.is_empty() => Shape::Key(NIL_KEY),
            Pattern::List(parts) | Pattern::Cons(parts) => starting(atomic(&parts[0])),
            Pattern::Text(tokens) => starting(Some(tokens[0].with_detail(0))),
            Pattern::Structure(_) => Shape::Structure,
            _ => Shape::Anything,
        }
    }

    pub fn is_list(self) -> bool {
        self == Shape::List || matches!(self, Shape::Key(key) if key & LIST_KEY != 0)
    }
}

/// The cases of a switch that have no key, in the order of their labels. The keys' labels follow.
#[derive(Clone, Copy)]
pub enum Case {
    Unbound,
    /// A list whose first element is unbound.
    SomeList,
    OtherList,
    Structure,
    Other,
}

impl Case {
    pub const ALL: [Case; 5] = [Case::Unbound, Case::SomeList, Case::OtherList, Case::Structure, Case::Other];
}

/// The golden ratio in both halves, which spreads consecutive integers and consecutive symbols alike.
const GOLDEN: u64 = 0x13c6_ef37_9e37_79b9;

/// A run of the arms: one for each [`Case`], and then an open hash table of the keys.
#[derive(Clone, Copy, Debug)]
pub struct Switch {
    first: u32,
    shift: u8,
    multiplier: u64,
}

impl Switch {
    /// The labels are those of the cases, and then those of the keys.
    pub fn new(code: &mut Code, keys: &[u64], labels: &[Label]) -> Switch {
        let size = (4 * keys.len()).next_power_of_two().max(2);
        let (first, shift) = (code.arms.len() as u32, 64 - size.ilog2() as u8);
        // A small table tries several hashes, for one under which no two keys meet.
        let multipliers = std::iter::successors(Some(GOLDEN), |&last| Some(mix(last, Word::NIL) | 1));
        let hashes = multipliers.take(if keys.len() <= 64 { 16 } else { 1 }).map(|multiplier| Switch {
            first,
            shift,
            multiplier,
        });
        let meetings = |switch: &Switch| {
            keys.len() - keys.iter().map(|&key| switch.home(key)).collect::<HashSet<_>>().len()
        };
        let switch =
            hashes.clone().find(|switch| meetings(switch) == 0).or_else(|| hashes.min_by_key(meetings));
        let switch = switch.expect("there is at least one hash");
        code.arms.extend(labels[..Case::ALL.len()].iter().copied().map(Arm::to));
        // Probes run on past the end rather than wrap, and always meet an empty place.
        code.arms.resize(code.arms.len() + size + keys.len(), Arm::to(BACKTRACK));
        for (&key, &label) in keys.iter().zip(&labels[Case::ALL.len()..]) {
            if let Some(arm) = code.arms[switch.home(key)..].iter_mut().find(|arm| arm.key == Arm::NO_KEY) {
                *arm = Arm { key, ..Arm::to(label) };
            }
        }
        switch
    }

    #[inline(always)]
    fn home(self, key: u64) -> usize {
        self.first as usize + Case::ALL.len() + (key.wrapping_mul(self.multiplier) >> self.shift) as usize
    }

    #[inline(always)]
    pub fn label_for(self, arms: &[Arm], heap: &Heap, term: Word) -> Label {
        let case = |case: Case| arms[self.first as usize + case as usize].label;
        let term = heap.resolve(term);
        let (key, otherwise) = if !term.is_compound() {
            if term.is_ref() {
                return case(Case::Unbound);
            }
            (term.0, Case::Other)
        } else if term.is_nil() {
            (NIL_KEY, Case::Other)
        } else if term.is(Tag::Tuple) || term.is(Tag::Pair) {
            let first = heap.resolve(heap.cell(term, 0));
            if !first.is_atomic() {
                return case(if first.is_ref() { Case::SomeList } else { Case::OtherList });
            }
            (first.0 | LIST_KEY, Case::OtherList)
        } else {
            return case(Case::Structure);
        };
        let mut place = self.home(key);
        while arms[place].key != key {
            std::hint::cold_path();
            if arms[place].key == Arm::NO_KEY {
                return case(otherwise);
            }
            place += 1;
        }
        arms[place].label
    }
}

/// A run of the arms, in which a tuple's first word has one place. It is only a short cut, so of two
/// words that want the same place, one may be left out.
#[derive(Clone, Copy, Debug)]
pub struct TupleSwitch {
    first: u32,
    mask: u32,
}

impl TupleSwitch {
    const MOST_PLACES: u32 = 256;

    /// Each tuple is given by its first word and its length.
    pub fn new(code: &mut Code, tuples: &[(Word, usize, Label)]) -> TupleSwitch {
        let is_crowded = |switch: TupleSwitch| {
            tuples.iter().map(|&(word, ..)| switch.place(word)).collect::<HashSet<_>>().len() < tuples.len()
        };
        let mut switch = TupleSwitch { first: code.arms.len() as u32, mask: 0 };
        while switch.mask + 1 < Self::MOST_PLACES && is_crowded(switch) {
            switch.mask = 2 * switch.mask + 1;
        }
        code.arms.resize(code.arms.len() + switch.mask as usize + 1, Arm::to(BACKTRACK));
        for &(word, len, label) in tuples {
            let shape = Word::pointer(Tag::Tuple, 0, len).0 as u32;
            code.arms[switch.place(word)] = Arm { key: word.0, shape, label };
        }
        switch
    }

    #[inline(always)]
    fn place(self, word: Word) -> usize {
        self.first as usize + (word.address() as u32 & self.mask) as usize
    }

    /// Only a tuple has a tuple's shape, so `first` may be read before the term is known to have a cell.
    #[inline(always)]
    pub fn label_for(self, arms: &[Arm], term: Word, first: Word) -> Option<Label> {
        let arm = arms.get(self.place(first))?;
        (arm.shape == term.0 as u32 && arm.key == first.0).then_some(arm.label)
    }
}
