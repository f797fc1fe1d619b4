//! Looking at whole terms: groundness, identity, hashing and order.

use std::cmp::Ordering;

use hashbrown::HashMap;

use super::{Heap, Symbols, Tag, Word};
use crate::fault::Result;

/// Folds one more word into a hash.
#[inline(always)]
pub fn mix(hash: u64, word: Word) -> u64 {
    let product = u128::from(hash ^ word.0) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}

/// A stack that allocates nothing for the shallow terms that are usual.
#[derive(Default)]
struct Waiting {
    len: usize,
    first: [Word; 8],
    rest: Vec<Word>,
}

impl Waiting {
    #[inline(always)]
    fn push(&mut self, term: Word) {
        match self.first.get_mut(self.len) {
            Some(place) => *place = term,
            None => self.rest.push(term),
        }
        self.len += 1;
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<Word> {
        self.len = self.len.checked_sub(1)?;
        self.first.get(self.len).copied().or_else(|| self.rest.pop())
    }
}

/// Numbers variables in the order met, so that terms can be compared up to renaming.
#[derive(Clone, Default)]
pub struct Variables {
    pub met: Vec<Word>,
    numbers: HashMap<Word, usize>,
    /// Whether the open end of a structure counts as a variable.
    pub with_links: bool,
    /// Whether a long tuple in the store may be spelt by its address, and whether one was.
    pub with_addresses: bool,
    pub has_addresses: bool,
}

impl Variables {
    const FEW: usize = 16;

    pub fn clear(&mut self) {
        self.met.clear();
        if !self.numbers.is_empty() {
            self.numbers.clear();
        }
        self.has_addresses = false;
    }

    #[inline(always)]
    pub fn number(&mut self, variable: Word) -> Word {
        if self.met.len() < Self::FEW && !self.met.contains(&variable) {
            self.met.push(variable);
            return Word::reference(self.met.len() as i32 - 1);
        }
        self.number_again_or_late(variable)
    }

    fn number_again_or_late(&mut self, variable: Word) -> Word {
        let early = self.met.iter().take(Self::FEW).position(|&met| met == variable);
        let number = early.or_else(|| self.numbers.get(&variable).copied()).unwrap_or_else(|| {
            if self.met.len() >= Self::FEW {
                self.numbers.insert(variable, self.met.len());
            }
            self.met.push(variable);
            self.met.len() - 1
        });
        Word::reference(number as i32)
    }
}

impl Heap {
    /// Whether `wanted` holds of the term or of a part. Only the parts that `enters` allows are opened.
    fn any_part(
        &self,
        term: Word,
        enters: impl Fn(Word) -> bool,
        wanted: impl Fn(Word) -> bool,
    ) -> Result<bool> {
        let mut budget = self.walk();
        let mut waiting = Waiting::default();
        let mut next = Some(self.resolve(term));
        while let Some(term) = next {
            if wanted(term) {
                return Ok(true);
            }
            if term.is_compound() && !term.is_settled() && enters(term) {
                let mut visit = |part: Word| {
                    let part = self.resolve(part);
                    if !part.is_settled() {
                        waiting.push(part);
                    }
                    budget.spend(1)
                };
                match term.tag() {
                    Tag::Structure => self.features(term).try_for_each(|(_, value)| visit(value))?,
                    Tag::Pair => {
                        // A settled tail needs no look, so adding to a stored list does not walk it.
                        let mut view = self.view(term);
                        while let Some(element) = view.next() {
                            visit(element)?;
                            if view.rest.is_settled() {
                                break;
                            }
                        }
                        visit(view.rest)?
                    }
                    _ => self.cells(term).try_for_each(visit)?,
                }
            }
            next = waiting.pop();
        }
        Ok(false)
    }

    /// What a list ends in, past its last element.
    fn end_of(&self, list: Word) -> Word {
        self.skip(list, usize::MAX).1
    }

    pub fn is_ground(&self, term: Word) -> Result<bool> {
        Ok(!self.any_part(term, |part| !part.is(Tag::Object), Word::is_ref)?)
    }

    /// Ground, except perhaps inside feature structures.
    pub fn is_storable(&self, term: Word) -> Result<bool> {
        Ok(!self.any_part(term, |part| part.is(Tag::Pair) || part.is(Tag::Tuple), Word::is_ref)?)
    }

    /// Ground as far as `Not` looks, which is only into proper lists.
    pub fn is_negatable(&self, term: Word) -> Result<bool> {
        let is_open_ended = |part| self.split(self.end_of(part)).is_none() && !self.end_of(part).is_nil();
        Ok(!self.any_part(term, |part| !is_open_ended(part), Word::is_ref)?)
    }

    /// Whether the only terms that unify with this one are identical to it.
    pub fn is_rigid(&self, term: Word) -> Result<bool> {
        let is_loose = |part: Word| part.is_ref() || part.is(Tag::Structure);
        Ok(!self.any_part(term, |part| !part.is(Tag::Object), is_loose)?)
    }

    /// Spells a term as words, the same for identical terms and for no others. With `variables`, the
    /// same also for terms that differ only in the names of their variables.
    pub fn spell(
        &self,
        term: Word,
        mut variables: Option<&mut Variables>,
        out: &mut Vec<Word>,
    ) -> Result<()> {
        let mut budget = self.walk();
        let mut waiting = Waiting::default();
        let mut next = Some(term);
        while let Some(term) = next {
            let term = self.resolve(term);
            budget.spend(1)?;
            next = None;
            match term.tag() {
                Tag::Ref => out.push(variables.as_mut().map_or(term, |variables| variables.number(term))),
                Tag::Int | Tag::Float | Tag::Atom => out.push(term),
                Tag::Object => out.extend([Word::pointer(Tag::Object, 0, 0), self.cell(term, 1)]),
                Tag::Tuple
                    if let Some(variables) = variables
                        .as_mut()
                        .filter(|v| v.with_addresses && term.len() > 32 && term.is_settled()) =>
                {
                    variables.has_addresses = true;
                    out.push(term);
                }
                Tag::Pair | Tag::Tuple => match self.split(term) {
                    None => out.push(Word::NIL),
                    Some((head, tail)) => {
                        out.push(Word::pointer(Tag::Pair, 0, 0));
                        let head = self.resolve(head);
                        if head.is_compound() {
                            waiting.push(tail);
                            next = Some(head);
                        } else {
                            let numbered = variables.as_mut().filter(|_| head.is_ref());
                            out.push(numbered.map_or(head, |variables| variables.number(head)));
                            next = Some(tail);
                        }
                    }
                },
                Tag::Structure => {
                    let mut features: Vec<_> = self.features(term).collect();
                    features.sort_unstable();
                    out.push(Word::pointer(Tag::Structure, features.len() as i32, 0));
                    if variables.as_ref().is_some_and(|variables| variables.with_links) {
                        waiting.push(self.last_link(term));
                    }
                    budget.spend(features.len())?;
                    out.extend(features.iter().map(|&(name, _)| name));
                    features.iter().for_each(|&(_, value)| waiting.push(value));
                }
            }
            next = next.or_else(|| waiting.pop());
        }
        Ok(())
    }

    /// The spelling of a term, to use as a key.
    pub fn key(&self, term: Word) -> Result<Vec<Word>> {
        let mut key = Vec::new();
        self.spell(term, None, &mut key)?;
        Ok(key)
    }

    #[inline]
    pub fn identical(&self, a: Word, b: Word) -> Result<bool> {
        let (a, b) = (self.resolve(a), self.resolve(b));
        Ok(a == b || (a.is_compound() && b.is_compound() && self.identical_compounds(a, b)?))
    }

    fn identical_compounds(&self, a: Word, b: Word) -> Result<bool> {
        let differ = |a: Word, b: Word| a != b && !(a.is_compound() && b.is_compound());
        if self.view(a).zip(self.view(b)).any(|(a, b)| differ(a, b)) {
            return Ok(false);
        }
        Ok(self.key(a)? == self.key(b)?)
    }

    /// A word that is the same for identical terms, wherever the collector moves them. An atomic term
    /// is its own digest.
    #[inline]
    pub fn digest(&self, term: Word) -> Result<Word> {
        let term = self.resolve(term);
        if term.is_atomic() {
            return Ok(term);
        }
        let mut key = Vec::new();
        self.spell(term, Some(&mut Variables::default()), &mut key)?;
        Ok(Word(key.into_iter().fold(0, mix)))
    }

    /// The standard order: numbers by size, words by code point, lists by their elements, then the rest.
    /// Terms that it does not tell apart count as equal.
    pub fn order(&self, a: Word, b: Word, symbols: &Symbols) -> Result<Ordering> {
        let rank = |term: Word| match symbols.as_number(term) {
            Some(number) => u8::from(number.float().is_nan()),
            None if term.is_symbol() => 2,
            None if term.is_nil() => 3,
            None if self.split(term).is_some() => 4,
            None => 5,
        };
        let mut budget = self.walk();
        let mut waiting = Vec::new();
        let mut next = Some((a, b));
        while let Some((a, b)) = next {
            let (a, b) = (self.resolve(a), self.resolve(b));
            let order =
                rank(a).cmp(&rank(b)).then_with(|| match (symbols.as_number(a), symbols.as_number(b)) {
                    (Some(a), Some(b)) => a.compare(b).unwrap_or(Ordering::Equal),
                    _ => symbols.as_str(a).cmp(&symbols.as_str(b)),
                });
            if order.is_ne() {
                return Ok(order);
            }
            budget.spend(1)?;
            next = match (self.split(a), self.split(b)) {
                (Some((a_head, a_tail)), Some((b_head, b_tail))) => {
                    waiting.push((a_tail, b_tail));
                    Some((a_head, b_head))
                }
                _ => waiting.pop(),
            };
        }
        Ok(Ordering::Equal)
    }
}
