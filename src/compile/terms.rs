//! Instructions that build terms and match them.

use super::assemble::Assembler;
use super::{FIRST_ARGUMENT, Instr, Operand, Slot};
use crate::program::{Pattern, Var};
use crate::term::{Heap, Tag, WINDOW, Word};

/// A ground list longer than this is matched as one constant.
const LONGEST_MATCHED_INLINE: usize = 8;

fn is_constant(pattern: &Pattern) -> bool {
    match pattern {
        Pattern::Atomic(_) | Pattern::Text(_) => true,
        Pattern::List(parts) | Pattern::Cons(parts) => parts.iter().all(is_constant),
        _ => false,
    }
}

fn build_constant(heap: &mut Heap, pattern: &Pattern) -> Word {
    let parts: Vec<_> = pattern.parts().iter().map(|part| build_constant(heap, part)).collect();
    match pattern {
        Pattern::Atomic(word) => *word,
        Pattern::Text(tokens) => heap.text(tokens).unwrap_or(Word::NIL),
        Pattern::Cons(_) => {
            parts.into_iter().rev().reduce(|tail, head| heap.pair(head, tail)).unwrap_or(Word::NIL)
        }
        _ => heap.list(&parts),
    }
}

impl Assembler<'_, '_> {
    /// The variable that a pattern is, if that has no value yet.
    pub fn unseen(&self, pattern: &Pattern) -> Option<Var> {
        pattern.as_var().filter(|&var| self.slots[var].is_none())
    }

    /// A new slot, which from now on holds this variable.
    pub fn define(&mut self, var: Var) -> Slot {
        let slot = self.slot();
        self.slots[var] = Some(slot);
        slot
    }

    /// A slot that holds the term.
    pub fn value(&mut self, pattern: &Pattern) -> Slot {
        if let Some(slot) = pattern.as_var().and_then(|var| self.slots[var]) {
            return slot;
        }
        let to = self.slot();
        match pattern {
            &Pattern::Var(var) => {
                self.slots[var] = Some(to);
                self.emit(Instr::Variable { to });
            }
            &Pattern::Atomic(value) => self.emit(Instr::Atomic { to, value }),
            Pattern::List(parts) if parts.is_empty() => self.emit(Instr::Atomic { to, value: Word::NIL }),
            _ if is_constant(pattern) => {
                let (heap, constants) = (&mut *self.compiler.heap, &mut self.compiler.code.constants);
                let term = build_constant(heap, pattern);
                constants.push(heap.freeze(term).unwrap_or(term));
                let index = constants.len() as u32 - 1;
                self.emit(Instr::Constant { to, index });
            }
            _ => self.build(pattern, to, false),
        }
        to
    }

    /// Writes the term to the destination in a slot.
    pub fn give(&mut self, pattern: &Pattern, to: Slot) {
        if pattern.parts().is_empty() || is_constant(pattern) {
            let value = self.value(pattern);
            self.emit(Instr::Give { to, value });
        } else {
            self.build(pattern, to, true);
        }
    }

    fn build(&mut self, pattern: &Pattern, to: Slot, gives: bool) {
        let (tag, cells) = match pattern {
            Pattern::Cons(parts) => (Tag::Pair, self.pair_cells(parts)),
            Pattern::Structure(parts) => {
                (Tag::Structure, [self.cells(parts), vec![Operand::Fresh(self.slot())]].concat())
            }
            _ => (Tag::Tuple, self.cells(pattern.parts())),
        };
        let instr = match (tag, gives, &cells[..]) {
            (Tag::Pair, false, &[Operand::Slot(head), Operand::Slot(tail)]) => Instr::Pair { to, head, tail },
            (Tag::Pair, true, &[Operand::Slot(head), Operand::Fresh(tail)]) => {
                Instr::GivePair { to, head, tail }
            }
            (Tag::Tuple, ..) if let Some(instr) = short_tuple(to, gives, &cells) => instr,
            _ => Instr::Build { to, tag, gives, cells: self.operands(&cells) },
        };
        self.emit(instr);
    }

    /// Builds all but the first pair of `[a b | tail]`, and gives the cells of that one.
    fn pair_cells(&mut self, parts: &[Pattern]) -> Vec<Operand> {
        let [first, middle @ .., last] = parts else { return Vec::new() };
        if middle.is_empty() {
            return self.cells(parts);
        }
        let mut tail = self.value(last);
        for element in middle.iter().rev() {
            let (head, to) = (self.value(element), self.slot());
            self.emit(Instr::Pair { to, head, tail });
            tail = to;
        }
        [self.cells(std::slice::from_ref(first)), vec![Operand::Slot(tail)]].concat()
    }

    /// Operands for some terms. Compound ones are built first, since the others may introduce variables.
    pub fn cells(&mut self, patterns: &[Pattern]) -> Vec<Operand> {
        let built: Vec<_> =
            patterns.iter().map(|pattern| (!is_leaf(pattern)).then(|| self.value(pattern))).collect();
        patterns
            .iter()
            .zip(built)
            .map(|(pattern, slot)| slot.map_or_else(|| self.leaf(pattern), Operand::Slot))
            .collect()
    }

    fn leaf(&mut self, pattern: &Pattern) -> Operand {
        match *pattern {
            Pattern::Var(var) => match self.slots[var] {
                Some(slot) => Operand::Slot(slot),

                None => Operand::Fresh(self.define(var)),
            },
            _ => Operand::Atomic(pattern.as_atomic().unwrap_or(Word::NULL)),
        }
    }

    pub fn unify(&mut self, a: &Pattern, b: &Pattern) {
        let is_at_hand = |pattern: &Pattern| pattern.as_var().is_some() && self.unseen(pattern).is_none();
        let swap = self.unseen(a).is_some() || (is_at_hand(b) && !is_at_hand(a));
        let (built, matched) = if swap { (b, a) } else { (a, b) };
        let term = self.value(built);
        self.match_term(matched, term);
    }

    /// Unifies a pattern with the term in a slot, building only what the term lacks.
    pub fn match_term(&mut self, pattern: &Pattern, term: Slot) {
        let fail = self.fail;
        match pattern {
            &Pattern::Var(var) if self.slots[var].is_none() => self.slots[var] = Some(term),
            &Pattern::Atomic(value) => self.emit(Instr::MatchAtomic { term, value, fail }),
            Pattern::List(parts) if parts.len() <= LONGEST_MATCHED_INLINE || !is_constant(pattern) => {
                self.match_tuple(parts, term);
            }
            Pattern::Structure(parts) => {
                self.match_parts(parts, |cells| Instr::MatchStructure { term, cells, fail })
            }
            Pattern::Cons(parts) => self.match_pairs(parts, term),
            _ => {
                let b = self.value(pattern);
                self.emit(Instr::Unify { a: term, b, fail });
            }
        }
    }

    fn match_pairs(&mut self, parts: &[Pattern], mut term: Slot) {
        let [elements @ .., rest] = parts else { return };
        for element in elements {
            let (head, tail) = (self.slot(), self.slot());
            self.emit(Instr::MatchPair { term, head, tail, fail: self.fail });
            self.match_term(element, head);
            term = tail;
        }
        self.match_term(rest, term);
    }

    fn match_tuple(&mut self, parts: &[Pattern], term: Slot) {
        let fail = self.fail;
        let tag = parts.first().and_then(Pattern::as_atomic);
        let skipped = usize::from(tag.is_some());
        let is_wanted = |part: &Pattern| self.unseen(part).is_none_or(|var| self.usage.0[var].count > 1);
        let wanted: Vec<_> = (skipped..parts.len()).filter(|&position| is_wanted(&parts[position])).collect();
        // Comparing a cell that was taken costs an instruction of its own, which pays only for one.
        let compared = wanted
            .iter()
            .filter(|&&position| is_leaf(&parts[position]) && self.unseen(&parts[position]).is_none());
        if parts.len() > usize::from(u8::MAX) || compared.count() > 1 || !self.compiler.code.options.optimise
        {
            return self.match_parts(parts, |cells| Instr::MatchTuple { term, cells, fail });
        }
        // Two cells are always taken, so there are slots to spare.
        let slots: Vec<_> =
            (0..parts.len() + 2).map(|position| if position < skipped { 0 } else { self.slot() }).collect();
        let cell = |position: usize| {
            tag.filter(|_| position == 0).map_or(Operand::Fresh(slots[position]), Operand::Atomic)
        };
        let cells = self.operands(&(0..parts.len()).map(cell).collect::<Vec<_>>());
        let first = wanted.first().copied().unwrap_or(skipped);
        let count = wanted.last().map_or(0, |last| last + 1 - first) as u8;
        self.emit(Instr::Unpack {
            term,
            cells,
            tag: tag.unwrap_or(Word::START),
            first: first as u8,
            count,
            to: slots[first],
            fail,
        });
        wanted.into_iter().for_each(|position| self.match_term(&parts[position], slots[position]));
    }

    fn match_parts(&mut self, parts: &[Pattern], instr: impl FnOnce(super::Operands) -> Instr) {
        let mut inner = Vec::new();
        let mut cells = Vec::new();
        for part in parts {
            cells.push(if is_leaf(part) {
                self.leaf(part)
            } else {
                inner.push((part, self.slot()));
                Operand::Fresh(inner[inner.len() - 1].1)
            });
        }
        let cells = self.operands(&cells);
        self.emit(instr(cells));
        inner.into_iter().for_each(|(part, slot)| self.match_term(part, slot));
    }
}

fn short_tuple(to: Slot, gives: bool, cells: &[Operand]) -> Option<Instr> {
    let (mut tag, mut fresh, mut slots) = (Word::START, false, [FIRST_ARGUMENT; WINDOW]);
    for (position, &cell) in cells.iter().enumerate() {
        match cell {
            Operand::Atomic(word) if position == 0 => tag = word,
            Operand::Slot(slot) => *slots.get_mut(position)? = slot,
            Operand::Fresh(slot) if position + 1 == cells.len() => {
                (*slots.get_mut(position)?, fresh) = (slot, true)
            }
            _ => return None,
        }
    }
    Some(Instr::Tuple { to, gives, len: cells.len() as u8, fresh, tag, slots })
}

fn is_leaf(pattern: &Pattern) -> bool {
    matches!(pattern, Pattern::Atomic(_) | Pattern::Var(_))
}
