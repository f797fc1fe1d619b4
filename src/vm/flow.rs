//! What many instructions have in common: calling, returning, failing and backtracking.

use std::hint::cold_path;

use super::Machine;
use super::choices::Choice;
use super::cursor::{Cursor, Exit, Pc, Verdict, aside};
use super::frame::Frame;
use super::limits::STEP;
use crate::compile::{BACKTRACK, EXHAUSTED, FIRST_ARGUMENT, INLINE_ARGUMENTS, Label, Operands, Slot};
use crate::term::{Tag, WINDOW, Word};

/// The slots that a call passes.
#[derive(Clone, Copy)]
pub struct Arguments<'i> {
    pub first: &'i [Slot; INLINE_ARGUMENTS],
    /// Which of the first need copying.
    pub wanted: [bool; INLINE_ARGUMENTS],
    pub more: Option<Operands>,
}

impl Arguments<'_> {
    #[inline(always)]
    pub fn frame_size(self) -> usize {
        usize::from(FIRST_ARGUMENT) + INLINE_ARGUMENTS + self.more.map_or(0, |more| more.len.into())
    }
}

impl<'m> Cursor<'m> {
    #[inline(always)]
    pub fn get(&self, slot: Slot) -> Word {
        self.frame.get(slot)
    }

    #[inline(always)]
    pub fn value(&self, slot: Slot) -> Word {
        self.m.heap.resolve(self.get(slot))
    }

    /// Fills a slot, and goes on.
    #[inline(always)]
    pub fn put(self, slot: Slot, word: Word) -> Exit {
        self.frame.set(slot, word);
        self.next()
    }

    /// Writes a result to the destination in a slot.
    #[inline(always)]
    pub fn give(&mut self, slot: Slot, value: Word) {
        let destination = self.get(slot);
        if destination.is(Tag::Int) {
            self.m.stack.set(destination.index(), value);
        } else {
            self.m.heap.set(destination.address(), value);
        }
    }

    #[inline(always)]
    pub fn deliver(mut self, slot: Slot, gives: bool, term: Word) -> Exit {
        if !gives {
            return self.put(slot, term);
        }
        self.give(slot, term);
        self.next()
    }

    /// Makes room in all that an instruction may add one item to, and runs it again. Checking for room
    /// first leaves the instruction itself with no call to make.
    #[inline(always)]
    pub fn make_room(self) -> Exit {
        cold_path();
        aside!(self, reserve)
    }

    #[inline(always)]
    fn reserve(self) -> Exit {
        self.m.heap.reserve(WINDOW);
        self.m.heap.trail.reserve(1);
        self.m.choices.all.reserve(1);
        self.m.output.reserve(1);
        self.m.state.log.reserve(1);
        self.run()
    }

    #[inline(always)]
    pub fn grow_stack(self, fp: usize) -> Exit {
        self.m.meter.live = fp;
        self.stop(Exit::Grow)
    }

    /// Starts a call or a retry, at a point where the stack is live up to here. Says whether there was fuel.
    #[inline(always)]
    pub fn burn_fuel(&mut self, live: usize) -> bool {
        self.m.mark = self.m.heap.trail.len();
        self.m.meter.fuel -= STEP;
        if self.m.meter.fuel < 0 {
            cold_path();
            self.m.meter.live = live;
        }
        self.m.meter.fuel >= 0
    }

    /// Copies the wanted arguments. The frames may be the same, so all are read before any is written.
    #[inline(always)]
    pub fn pass(&self, callee: Frame, Arguments { first, wanted, more }: Arguments) {
        let values = [self.get(first[0]), self.get(first[1]), self.get(first[2]), self.get(first[3])];
        if let Some(more) = more {
            for argument in more.of(&self.m.code.columns) {
                callee.set(argument.number, self.get(argument.slot));
            }
        }
        callee.set_if(wanted[0], FIRST_ARGUMENT, values[0]);
        callee.set_if(wanted[1], FIRST_ARGUMENT + 1, values[1]);
        callee.set_if(wanted[2], FIRST_ARGUMENT + 2, values[2]);
        callee.set_if(wanted[3], FIRST_ARGUMENT + 3, values[3]);
    }

    #[inline(always)]
    pub fn call(mut self, target: Label, back: Label, size: Slot, arguments: Arguments) -> Exit {
        let fp = (self.fp + usize::from(size)).max(self.m.choices.protected());
        let Some(callee) = self.frame_at(fp) else { return self.grow_stack(fp) };
        callee.set_link(back as usize, self.fp);
        self.pass(callee, arguments);
        self.enter(target, fp, callee, arguments.frame_size())
    }

    #[inline(always)]
    pub fn last_call(mut self, target: Label, back: Label, size: Slot, arguments: Arguments) -> Exit {
        let (mut fp, mut callee) = (self.fp, self.frame);
        if self.m.choices.protected() > fp {
            fp = (fp + usize::from(size)).max(self.m.choices.protected());
            let Some(frame) = self.frame_at(fp) else { return self.grow_stack(fp) };
            callee = frame;
        }
        callee.inherit_link(self.frame, back as usize);
        self.pass(callee, arguments);
        self.enter(target, fp, callee, arguments.frame_size())
    }

    #[inline(always)]
    pub fn enter(mut self, target: Label, fp: usize, frame: Frame<'m>, size: usize) -> Exit {
        (self.fp, self.frame) = (fp, frame);
        self.point_at(target);
        if self.burn_fuel(fp + size) { self.run() } else { self.stop(Exit::Refuel) }
    }

    #[inline(always)]
    pub fn leave(mut self) -> Exit {
        let (address, fp) = self.frame.link();
        let Some(frame) = self.frame_at(fp) else { return self.grow_stack(fp) };
        // Each retry may return through the same deep chain of calls again.
        self.m.meter.spend(1);
        (self.fp, self.frame) = (fp, frame);
        self.jump(address as Label)
    }

    #[inline(always)]
    pub fn push_choice(self, otherwise: Label, size: Slot, trail: usize) -> Exit {
        let m = &mut *self.m;
        if is_full(&m.choices.all) {
            return self.make_room();
        }
        m.choices.push(Choice { trail: trail as u32, ..m.choice(otherwise, self.fp, size.into()) });
        self.next()
    }

    #[inline(always)]
    pub fn require(self, holds: bool, otherwise: Label) -> Exit {
        if holds { self.next() } else { self.fail(otherwise) }
    }

    #[inline(always)]
    pub fn follow(mut self, verdict: Verdict, otherwise: Label) -> Exit {
        match verdict {
            Verdict::Holds => self.advance(),
            Verdict::Denied | Verdict::Missing if otherwise == BACKTRACK => return self.fail(BACKTRACK),
            Verdict::Denied | Verdict::Missing => {
                self.m.heap.undo_to(self.m.mark);
                self.point_at(otherwise);
            }
            Verdict::Unknown => return self.stop(Exit::Slow),
            Verdict::Fault => return self.stop(Exit::Fault),
        }
        self.run_after_call()
    }

    #[inline(always)]
    pub fn fail(mut self, otherwise: Label) -> Exit {
        if otherwise == BACKTRACK {
            return aside!(self, backtrack);
        }
        self.point_at(otherwise);
        if self.m.heap.trail.len() > self.m.mark { aside!(self, unbind_and_run) } else { self.run() }
    }

    #[inline(always)]
    fn unbind_and_run(self) -> Exit {
        self.m.heap.undo_to(self.m.mark);
        self.run()
    }

    #[inline(always)]
    pub fn backtrack(mut self) -> Exit {
        let m = &mut *self.m;
        let Some(choice) = m.choices.all.last() else { return self.jump(EXHAUSTED) };
        if m.state.log.len() > choice.log as usize || m.record.len() > choice.record as usize {
            return aside!(self, undo_changes);
        }
        let Choice { otherwise, fp, protected, heap, trail, text, .. } = *choice;
        m.choices.cut(m.choices.height() - 1);
        m.heap.truncate(heap);
        m.output.truncate(text as usize);
        m.heap.undo_to(trail as usize);
        let Some(frame) = self.frame_at(fp as usize) else { return self.grow_stack(fp as usize) };
        self.enter(otherwise, fp as usize, frame, (protected - fp) as usize)
    }

    #[inline(always)]
    fn undo_changes(self) -> Exit {
        let m = &mut *self.m;
        if let Some(&Choice { log, record, .. }) = m.choices.all.last() {
            m.state.undo_to(&m.heap, log as usize);
            if m.record.len() > record as usize {
                m.record.truncate(record as usize);
            }
        }
        self.fail(BACKTRACK)
    }
}

#[inline(always)]
pub fn is_full<T>(items: &Vec<T>) -> bool {
    items.len() == items.capacity()
}
