//! Arithmetic in full: on floats too wide for a word, and on what is no number at all.

use super::Machine;
use crate::compile::{Comparison, Label};
use crate::diagnostic::Place;
use crate::fault::{Fault, Result};
use crate::syntax::ast::Operator;
use crate::term::Word;

impl Machine {
    #[inline(always)]
    pub fn compute(&mut self, a: Word, operator: Operator, b: Word) -> Result<Word> {
        match (self.symbols.as_number(a), self.symbols.as_number(b)) {
            (Some(a), Some(b)) => self.symbols.number(a.apply(operator, b)?),
            _ => Err(self.not_numbers([a, b])),
        }
    }

    #[inline(always)]
    pub(super) fn compare(&self, a: Word, test: Comparison, b: Word) -> Result<bool> {
        match (self.symbols.as_number(a), self.symbols.as_number(b)) {
            (Some(a), Some(b)) => Ok(test.accepts(a.compare(b))),
            _ => Err(self.not_numbers([a, b])),
        }
    }

    #[cold]
    fn not_numbers(&self, operands: [Word; 2]) -> Fault {
        let odd = operands
            .into_iter()
            .find(|&operand| self.symbols.as_number(operand).is_none())
            .unwrap_or(Word::NULL);
        Fault::new(format!("arithmetic and comparison need numbers, but got {}", self.describe(odd)))
    }

    /// If the instruction just passed needed a number from a variable that has no value, says which.
    pub(super) fn naming_unbound(&mut self, fault: Fault) -> Fault {
        let operands = self.code.operand_names.get(&(self.pc as Label - 1)).copied().unwrap_or_default();
        let unbound = operands.into_iter().flatten().find(|&(slot, _)| self.value(slot).is_ref());
        let Some((_, name)) = unbound else { return fault };
        let name = format!("?{}", self.symbols.as_str(name).unwrap_or_default());
        let is_named_before_sum = |place: Place| {
            place.source.text[place.range].split_once("@(").is_some_and(|(before, _)| before.contains(&name))
        };
        let call = self.defs.place(self.code.sites[self.pc - 1].span, self.query.as_ref());
        fault.help(if call.is_some_and(is_named_before_sum) {
            format!("`@( )` is worked out before this call can give `{name}` a value; move it into a task of its own")
        } else {
            format!("nothing has given `{name}` a value by this point")
        })
    }
}
