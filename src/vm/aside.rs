//! The longer paths of instructions: calls, arithmetic on anything but integers, and full unification.

use super::Machine;
use super::cursor::{Cursor, Exit, Pc, Verdict, aside, judge};
use super::flow::{FIRST_EXTRA, is_full};
use super::frame::Frame;
use crate::compile::{BACKTRACK, Comparison, Instr, Label, Slot};
use crate::syntax::ast::Operator;
use crate::term::Word;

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

impl Cursor<'_> {
    #[inline(always)]
    pub(super) fn call<const HAS_MORE: bool>(mut self) -> Exit {
        let Instr::Call { target, back, size, result, ref args, more } = *self.instr() else {
            return self.stop(Exit::Slow);
        };
        let fp = (self.fp + usize::from(size)).max(self.m.choices.protected());
        let Some(callee) = self.frame_at(fp) else { return self.grow_stack(fp) };
        self.frame.set(result, Word::count(self.fp + usize::from(result)));
        callee.set_link(back as usize, self.fp);
        self.pass(callee, args, HAS_MORE.then_some(more));
        self.enter(target, fp, callee, FIRST_EXTRA + usize::from(more.len))
    }

    #[inline(always)]
    pub(super) fn last_call<const HAS_MORE: bool>(mut self) -> Exit {
        let Instr::LastCall { target, back, size, ref args, more } = *self.instr() else {
            return self.stop(Exit::Slow);
        };
        let (mut fp, mut callee) = (self.fp, self.frame);
        if self.m.choices.protected() > fp {
            fp = (fp + usize::from(size)).max(self.m.choices.protected());
            let Some(frame) = self.frame_at(fp) else { return self.grow_stack(fp) };
            callee = frame;
        }
        callee.inherit_link(self.frame, back as usize);
        self.pass(callee, args, HAS_MORE.then_some(more));
        self.enter(target, fp, callee, FIRST_EXTRA + usize::from(more.len))
    }

    #[inline(always)]
    pub(super) fn call_with_more(self) -> Exit {
        self.call::<true>()
    }

    #[inline(always)]
    pub(super) fn last_call_with_more(self) -> Exit {
        self.last_call::<true>()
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
    pub(super) fn unify_in_full(self) -> Exit {
        let verdict = judge!(self, Instr::Unify { a, b, .. }, |m, frame| {
            m.heap.unify_compounds(m.heap.resolve(frame.get(a)), m.heap.resolve(frame.get(b)))
        });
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
            _ => aside!(self, compute),
        }
    }

    #[inline(always)]
    pub(super) fn compute(self) -> Exit {
        let Some((to, a, operator, b)) = operation(self.instr(), self.frame) else {
            return self.stop(Exit::Slow);
        };
        let float = |word: Word| word.as_narrow_float().or(word.as_int().map(|n| n as f64));
        if !a.both_ints(b)
            && let (Some(a), Some(b)) = (float(a), float(b))
            && let Some(result) = operator.on_floats(a, b).and_then(Word::narrow_float)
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
            aside!(self, compare_in_full)
        }
    }

    #[inline(always)]
    pub(super) fn compare_in_full(self) -> Exit {
        let verdict = judge!(self, instr, |m, frame| {
            let (a, test, b) = match instr {
                Instr::Compare { or_equal, a, b, .. } => {
                    (a, Comparison { greater: false, or_equal }, frame.get(b))
                }
                Instr::CompareAtomic { test, a, b, .. } => (a, test, b),
                _ => return Verdict::Unknown,
            };
            m.compare(m.heap.resolve(frame.get(a)), test, m.heap.resolve(b))
        });
        let fail = self.failure();
        self.follow(verdict, fail)
    }
}
