//! The longer paths of instructions: variables in the way, arithmetic on anything but integers, and full
//! unification.

use super::Machine;
use super::cursor::{Cursor, Exit, Pc, Verdict, aside, judge};
use super::flow::is_full;
use super::frame::Frame;
use crate::compile::{BACKTRACK, Comparison, Instr, Label, Slot, TupleSwitch};
use crate::syntax::ast::Operator;
use crate::term::{Number, WINDOW, Word};

/// The slot that an arithmetic instruction fills, and what with.
#[inline(always)]
fn operation(instr: &Instr, frame: Frame) -> Option<(Slot, Word, Operator, Word)> {
    Some(match *instr {
        Instr::Add { to, a, b } => (to, frame.get(a), Operator::Add, frame.get(b)),
        Instr::Subtract { to, a, b } => (to, frame.get(a), Operator::Sub, frame.get(b)),
        Instr::Multiply { to, a, b } => (to, frame.get(a), Operator::Mul, frame.get(b)),
        Instr::Compute { operator, to, a, b } => (to, frame.get(a), operator, frame.get(b)),
        Instr::AddAtomic { to, a, b } => (to, frame.get(a), Operator::Add, b),
        Instr::ComputeAtomic { operator, to, a, b } => (to, frame.get(a), operator, b),
        _ => return None,
    })
}

#[inline(always)]
fn comparison(instr: &Instr, frame: Frame) -> Option<(Word, Comparison, Word)> {
    Some(match *instr {
        Instr::Compare { or_equal, a, b, .. } => {
            (frame.get(a), Comparison { greater: false, or_equal }, frame.get(b))
        }
        Instr::CompareAtomic { test, a, b, .. } => (frame.get(a), test, b),
        _ => return None,
    })
}

impl Cursor<'_> {
    /// For a variable on the way to the list, or in place of it.
    #[inline(always)]
    pub(super) fn match_pair(self) -> Exit {
        let Instr::MatchPair { term, head, tail, fail } = *self.instr() else { return self.stop(Exit::Slow) };
        let (term, heap) = (self.value(term), &mut self.m.heap);
        if !heap.has_room(WINDOW) || is_full(&heap.trail) {
            return self.make_room();
        }
        let parts = if term.is_ref() {
            let parts = (Word::reference(heap.top()), Word::reference(heap.top() + 1));
            let pair = heap.pair(parts.0, parts.1);
            heap.bind(term, pair);
            Some(parts)
        } else {
            heap.split(term)
        };
        self.take_apart(parts, [head, tail], |this| this.fail(fail))
    }

    #[inline(always)]
    pub(super) fn split(self) -> Exit {
        let Instr::Split { term, head, tail, otherwise } = *self.instr() else {
            return self.stop(Exit::Slow);
        };
        let parts = self.m.heap.split(self.value(term));
        self.take_apart(parts, [head, tail], |this| this.jump(otherwise))
    }

    #[inline(always)]
    pub(super) fn take_apart(
        self,
        parts: Option<(Word, Word)>,
        [head, tail]: [Slot; 2],
        otherwise: impl FnOnce(Self) -> Exit,
    ) -> Exit {
        let Some((first, rest)) = parts else { return otherwise(self) };
        self.frame.set(head, first);
        self.put(tail, rest)
    }

    #[inline(always)]
    pub(super) fn switch_bound_tuple(self) -> Exit {
        let Instr::SwitchTuple { term, to, table } = *self.instr() else { return self.stop(Exit::Slow) };
        let tuple = self.value(term);
        self.switch_tuple(tuple, to, table, Cursor::next)
    }

    #[inline(always)]
    pub(super) fn switch_tuple(
        self,
        tuple: Word,
        to: Slot,
        table: TupleSwitch,
        otherwise: impl FnOnce(Self) -> Exit,
    ) -> Exit {
        let cells = self.m.heap.window(tuple.address());
        let Some(label) = table.label_for(&self.m.code.arms, tuple, Word(cells[0])) else {
            return otherwise(self);
        };
        self.frame.set_run(to, [cells[1], cells[2], cells[3]]);
        self.jump(label)
    }

    #[inline(always)]
    pub(super) fn print(self, token: Word, then: fn(Self) -> Exit) -> Exit {
        if is_full(&self.m.output) {
            return self.make_room();
        }
        self.m.output.push(token);
        then(self)
    }

    /// Where the instruction goes when it fails.
    #[inline(always)]
    fn failure(&self) -> Label {
        use Instr::*;
        match *self.instr() {
            MatchTuple { fail, .. }
            | Unpack { fail, .. }
            | Unify { fail, .. }
            | Differ { fail, .. }
            | Compare { fail, .. }
            | CompareAtomic { fail, .. } => fail,
            _ => BACKTRACK,
        }
    }

    #[inline(always)]
    pub(super) fn match_tuple(self) -> Exit {
        let verdict = judge!(
            self,
            (Instr::MatchTuple { term, cells, .. } | Instr::Unpack { term, cells, .. }),
            |m, frame| { frame.match_tuple(&mut m.heap, frame.get(term), cells.of(&m.code.operands)) }
        );
        let fail = self.failure();
        self.follow(verdict, fail)
    }

    #[inline(always)]
    pub(super) fn unify_pending(self) -> Exit {
        let verdict = judge!(self, _, |m, _frame| m.heap.unify_pending());
        let fail = self.failure();
        self.follow(verdict, fail)
    }

    #[inline(always)]
    pub(super) fn collect_in_full(self) -> Exit {
        let verdict = judge!(self, Instr::Collect { collector, value }, |m, frame| {
            m.collect_result(frame.get(collector), frame.get(value)).map(|()| false)
        });
        self.follow(verdict, BACKTRACK)
    }

    #[inline(always)]
    pub(super) fn differ_in_full(self) -> Exit {
        let verdict = judge!(self, Instr::Differ { a, b, .. }, |m, frame| {
            m.heap.could_unify(frame.get(a), frame.get(b)).map(|unify| !unify)
        });
        let fail = self.failure();
        self.follow(verdict, fail)
    }

    #[inline(always)]
    pub(super) fn on_integers(
        self,
        to: Slot,
        a: Slot,
        b: Word,
        operate: fn(i64, i64) -> Option<i64>,
    ) -> Exit {
        let a = self.get(a);
        match operate(a.0 as i64, b.0 as i64) {
            Some(bits) if a.both_ints(b) => self.put(to, Word(bits as u64)),
            _ => aside!(self, compute_any),
        }
    }

    #[inline(always)]
    fn compute_any(self) -> Exit {
        let Some((to, a, operator, b)) = operation(self.instr(), self.frame) else {
            return self.stop(Exit::Slow);
        };
        let (a, b) = (self.m.heap.resolve(a), self.m.heap.resolve(b));
        self.compute(to, a, operator, b)
    }

    #[inline(always)]
    pub(super) fn compute(self, to: Slot, a: Word, operator: Operator, b: Word) -> Exit {
        if let (Some(a), Some(b)) = (Number::in_word(a), Number::in_word(b))
            && let Some(result) = a.checked(operator, b).and_then(Number::to_word)
        {
            return self.put(to, result);
        }
        aside!(self, compute_in_full)
    }

    #[inline(always)]
    pub(super) fn compute_in_full(self) -> Exit {
        let verdict = judge!(self, instr, |m, frame| {
            let Some((to, a, operator, b)) = operation(&instr, frame) else { return Verdict::Unknown };
            let result = m.compute(m.heap.resolve(a), operator, m.heap.resolve(b));
            result.map(|result| frame.set(to, result)).map(|()| true)
        });
        self.follow(verdict, BACKTRACK)
    }

    #[inline(always)]
    pub(super) fn compare(self, a: Slot, test: Comparison, b: Word, fail: Label) -> Exit {
        let a = self.get(a);
        if a.both_ints(b) {
            self.require(test.accepts_integers(a, b), fail)
        } else {
            aside!(self, compare_numbers)
        }
    }

    #[inline(always)]
    fn compare_numbers(self) -> Exit {
        let Some((a, test, b)) = comparison(self.instr(), self.frame) else { return self.stop(Exit::Slow) };
        let (a, b, fail) = (self.m.heap.resolve(a), self.m.heap.resolve(b), self.failure());
        match (Number::in_word(a), Number::in_word(b)) {
            (Some(a), Some(b)) => self.require(test.accepts(a.compare(b)), fail),
            _ => aside!(self, compare_in_full),
        }
    }

    #[inline(always)]
    pub(super) fn compare_in_full(self) -> Exit {
        let verdict = judge!(self, instr, |m, frame| {
            let Some((a, test, b)) = comparison(&instr, frame) else { return Verdict::Unknown };
            m.compare(m.heap.resolve(a), test, m.heap.resolve(b))
        });
        let fail = self.failure();
        self.follow(verdict, fail)
    }
}
