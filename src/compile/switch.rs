//! Indexing: which methods could match, judging by one argument.

use hashbrown::HashMap;

use crate::builtins::Builtin;
use crate::program::{Definitions, Pattern};
use crate::term::{Heap, Tag, Word};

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

#[derive(Clone)]
pub struct Switch {
    first_label: usize,
    few: Vec<u64>,
    many: HashMap<u64, u32>,
}

impl Switch {
    pub fn new(first_label: usize, keys: Vec<u64>) -> Switch {
        if keys.len() <= 8 {
            return Switch { first_label, few: keys, many: HashMap::new() };
        }
        Switch { first_label, few: Vec::new(), many: keys.into_iter().zip(0..).collect() }
    }

    /// Where in the pool of labels to find the one for this argument.
    #[inline(always)]
    pub fn label_for(&self, heap: &Heap, term: Word) -> usize {
        let term = heap.resolve(term);
        let (key, otherwise) = if term.is_ref() {
            return self.first_label + Case::Unbound as usize;
        } else if !term.is_compound() {
            (term.0, Case::Other)
        } else if let Some((first, _)) = heap.split(term) {
            let first = heap.resolve(first);
            if !first.is_atomic() {
                return self.first_label
                    + if first.is_ref() { Case::SomeList } else { Case::OtherList } as usize;
            }
            (first.0 | LIST_KEY, Case::OtherList)
        } else if term.is(Tag::Tuple) {
            (NIL_KEY, Case::Other)
        } else {
            return self.first_label + Case::Structure as usize;
        };
        let position = match self.few.iter().position(|&other| other == key) {
            None if !self.many.is_empty() => self.many.get(&key).map(|&position| position as usize),
            position => position,
        };
        self.first_label + position.map_or(otherwise as usize, |position| Case::ALL.len() + position)
    }
}
