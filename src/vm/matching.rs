//! Building and matching the cells of a term, as an instruction's operands describe them.

use super::frame::Frame;
use crate::compile::Operand;
use crate::fault::Result;
use crate::term::{Address, Heap, Tag, Word};

impl Frame<'_> {
    #[inline(always)]
    fn fill(self, heap: &mut Heap, cell: Address, operand: Operand) {
        let word = match operand {
            Operand::Slot(slot) => self.get(slot),
            Operand::Atomic(word) => word,

            Operand::Fresh(slot) => {
                self.set(slot, Word::reference(cell));
                Word::reference(cell)
            }
        };
        heap.set(cell, word);
    }

    #[inline(always)]
    pub fn build(self, heap: &mut Heap, tag: Tag, cells: &[Operand]) -> Word {
        let address = heap.allocate(cells.len());
        for (offset, &operand) in cells.iter().enumerate() {
            self.fill(heap, address + offset as Address, operand);
        }
        Word::pointer(tag, address, cells.len())
    }

    #[inline(always)]
    pub fn match_cell(self, heap: &mut Heap, operand: Operand, cell: Word) -> Result<bool> {
        match operand {
            Operand::Fresh(slot) => self.set(slot, cell),

            Operand::Atomic(word) => return Ok(heap.unify_atomic(cell, word)),
            Operand::Slot(slot) => return heap.unify(self.get(slot), cell),
        }
        Ok(true)
    }

    #[inline(always)]
    pub fn match_tuple(self, heap: &mut Heap, term: Word, cells: &[Operand]) -> Result<bool> {
        let term = heap.resolve(term);
        if !term.is(Tag::Tuple) {
            return self.match_other_list(heap, term, cells);
        }
        if term.len() != cells.len() {
            return Ok(false);
        }
        for (offset, &operand) in cells.iter().enumerate() {
            let cell = heap.cell(term, offset);
            if !self.match_cell(heap, operand, cell)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    #[inline(always)]
    fn match_other_list(self, heap: &mut Heap, mut term: Word, mut cells: &[Operand]) -> Result<bool> {
        while let (Some((head, tail)), [operand, others @ ..]) = (heap.split(term), cells) {
            if !self.match_cell(heap, *operand, head)? {
                return Ok(false);
            }
            (term, cells) = (heap.resolve(tail), others);
        }
        if term.is_ref() {
            let built = self.build(heap, Tag::Tuple, cells);
            heap.bind(term, built);
            return Ok(true);
        }
        Ok(term.is_nil() && cells.is_empty())
    }

    /// Matches the features that the structure has, and gives it the others.
    #[inline(always)]
    pub fn match_structure(self, heap: &mut Heap, term: Word, cells: &[Operand]) -> Result<bool> {
        let term = heap.resolve(term);
        if !term.is_ref() && !term.is(Tag::Structure) {
            return Ok(false);
        }
        // The run that was last added here. While nothing lies after it and no index has it, it can grow in place.
        let mut added: Option<(Word, Word)> = None;
        // Features are usually asked for in the order in which they were written.
        let mut features = cells.as_chunks().0;
        let own = if term.is_ref() { 0 } else { term.len() / 2 };
        for place in 0..own {
            let &[[Operand::Atomic(name), value], ref rest @ ..] = features else { break };
            if heap.cell(term, 2 * place).with_detail(0) == name {
                if !self.match_cell(heap, value, heap.cell(term, 2 * place + 1))? {
                    return Ok(false);
                }
                features = rest;
            } else {
                break;
            }
        }
        for feature in features {
            let &[Operand::Atomic(name), value] = feature else { continue };
            let structure = heap.resolve(term);
            let link = match if structure.is_ref() { Err(structure) } else { heap.feature(structure, name) } {
                Ok(found) if self.match_cell(heap, value, found)? => {
                    // Unifying may have handed the run to others at its present length.
                    added = added.filter(|_| !matches!(value, Operand::Slot(_)));
                    continue;
                }
                Ok(_) => return Ok(false),
                Err(link) => link,
            };
            let (from, run, cell) = match added {
                Some((from, run)) if link.address() + 1 == heap.top() && heap.cell(run, 0).detail() == 0 => {
                    (from, run, heap.allocate(2) - 1)
                }
                _ => {
                    let cell = heap.allocate(3);
                    heap.bind(link, Word::NULL);
                    (link, Word::pointer(Tag::Structure, cell, 1), cell)
                }
            };
            let run = run.with_detail(run.len() + 2);
            heap.set(from.address(), run);
            heap.set(cell, name);
            self.fill(heap, cell + 1, value);
            heap.variable_at(cell + 2);
            added = Some((from, run));
        }
        if heap.resolve(term).is_ref() {
            let empty = heap.structure(&[], None);
            heap.bind(term, empty);
        }
        Ok(true)
    }
}
