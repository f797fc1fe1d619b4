//! The machine's registers, and how one instruction hands over to the next.
//!
//! Each instruction is a function that ends by calling the next one's. An optimised build turns those calls
//! into jumps, so the registers stay in the processor's and each instruction gets a branch prediction of its
//! own. In other builds, each returns to a loop instead. Either way the chain ends when the fuel does.
//!
//! The function is chosen when the instruction is placed, and lies beside it. So what its fields already
//! say, such as how many arguments a call has, picks a version of the function and is not asked again.
//!
//! Invariants, which make the `unsafe` here sound:
//!
//! - `pc` points at an instruction. Every address jumped to was that of one, and the assembler ends each
//!   stretch of code with an instruction that cannot fall through. Debug builds check this at each step.
//! - Neither the code nor the stack moves while a cursor exists. Both grow only after [`Cursor::stop`].

#![allow(unsafe_code)]

use std::hint::cold_path;
use std::ops::Deref;

use super::Machine;
use super::dispatch::handler_of;
use super::frame::Frame;
use crate::compile::{Instr, Label};
use crate::fault::Fault;

/// Why the chain of instructions ended. It is small enough to return in a register, as a jump needs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    /// Only so that the loop can call the next instruction.
    Next,
    /// The instruction just passed is for `slow`.
    Slow,
    /// The instruction needs a larger stack, and must then run again.
    Grow,
    /// The fuel has run out.
    Refuel,
    /// The instruction just passed has left a fault in the machine.
    Fault,
}

pub type Handler = for<'m> fn(&'m mut Machine, Pc, Frame<'m>, usize) -> Exit;

#[derive(Clone, Copy)]
pub struct Pc(*const Threaded);

/// An instruction, and the function that runs it.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Threaded {
    handler: Handler,
    instr: Instr,
}

impl From<Instr> for Threaded {
    fn from(instr: Instr) -> Threaded {
        Threaded { handler: handler_of(&instr), instr }
    }
}

impl Deref for Threaded {
    type Target = Instr;

    fn deref(&self) -> &Instr {
        &self.instr
    }
}

pub struct Cursor<'m> {
    pub m: &'m mut Machine,
    pc: Pc,
    pub frame: Frame<'m>,
    pub fp: usize,
}

/// Declares the function of each instruction, and the one that finds it. Each name after `where` is a
/// constant in the body, which is compiled for both of its values.
macro_rules! instructions {
    ($(
        $name:ident { $($fields:tt)* } $(where $($fact:ident = $test:expr),+)? => |$cursor:ident| $body:expr,
    )*) => {
        #[allow(unused_variables)]
        pub(super) fn handler_of(instr: &Instr) -> Handler {
            match *instr {
                $(Instr::$name { $($fields)* } => version!($name [] $($($test,)+)?),)*
            }
        }

        $(
            #[allow(non_snake_case, unsafe_code, unused_mut, unused_variables)]
            fn $name<'m, $($(const $fact: bool),+)?>(m: &'m mut Machine, pc: Pc, frame: Frame<'m>, fp: usize) -> Exit {
                let mut $cursor = Cursor::resume(m, pc, frame, fp);
                let Instr::$name { $($fields)* } = *$cursor.instr() else {
                    // SAFETY: only `handler_of` names this function, and only for this instruction.
                    unsafe { std::hint::unreachable_unchecked() }
                };
                $body
            }
        )*
    };
}

/// The version of a function whose constants are the results of some tests.
macro_rules! version {
    ($name:ident [$($known:literal)*]) => { $name::<$($known),*> };
    ($name:ident [$($known:literal)*] $test:expr, $($rest:tt)*) => {
        if $test { version!($name [$($known)* true] $($rest)*) } else { version!($name [$($known)* false] $($rest)*) }
    };
}

/// Goes on in a function of its own, so that a rare path costs the common one no registers.
macro_rules! aside {
    ($cursor:ident, $method:ident) => {{
        #[inline(never)]
        fn aside<'m>(m: &'m mut Machine, pc: Pc, frame: Frame<'m>, fp: usize) -> Exit {
            Cursor::resume(m, pc, frame, fp).$method()
        }
        $cursor.hand_to(aside)
    }};
}

/// Does work that may meet a fault, in a function that gives its verdict in a register. A result that came
/// back through memory would stop the optimiser from making a jump of the call that follows.
macro_rules! judge {
    ($cursor:ident, $instr:pat, |$m:ident, $frame:ident| $work:expr) => {{
        #[inline(never)]
        fn judge($m: &mut Machine, instr: &Instr, $frame: Frame) -> Verdict {
            #[allow(irrefutable_let_patterns, unused_parens)]
            let $instr = *instr else { return Verdict::Unknown };
            let result: crate::fault::Result<_> = $work;
            $m.pay_for_walks();
            result.map_or_else(|fault| $m.keep_fault(fault), Verdict::from)
        }
        let instr = $cursor.instr();
        judge($cursor.m, instr, $cursor.frame)
    }};
}

pub(super) use {aside, instructions, judge, version};

/// How some work turned out.
#[derive(Clone, Copy)]
pub enum Verdict {
    Holds,
    Denied,
    /// A task has no entry with that key.
    Missing,
    /// It takes more than this instruction to tell.
    Unknown,
    /// There is a fault in the machine.
    Fault,
}

impl From<bool> for Verdict {
    #[inline(always)]
    fn from(holds: bool) -> Verdict {
        if holds { Verdict::Holds } else { Verdict::Denied }
    }
}

impl Machine {
    #[cold]
    pub(super) fn keep_fault(&mut self, fault: Fault) -> Verdict {
        self.fault = Some(fault);
        Verdict::Fault
    }

    /// Runs instructions from `self.pc`.
    pub(super) fn dispatch(&mut self) -> Exit {
        loop {
            assert!(self.pc < self.code.instrs.len());
            let (pc, fp) = (Pc(self.code.instrs.as_ptr().wrapping_add(self.pc)), self.fp);
            // SAFETY: the frame goes into a cursor, which cannot outlast the stack's place.
            let Some(frame) = (unsafe { self.stack.detached_frame(fp) }) else { return Exit::Grow };
            let cursor = Cursor::resume(self, pc, frame, fp);
            let handler = cursor.threaded().handler;
            match cursor.hand_to(handler) {
                Exit::Next => {}
                exit => return exit,
            }
        }
    }
}

impl<'m> Cursor<'m> {
    #[inline(always)]
    pub fn resume(m: &'m mut Machine, pc: Pc, frame: Frame<'m>, fp: usize) -> Cursor<'m> {
        Cursor { m, pc, frame, fp }
    }

    #[inline(always)]
    pub fn instr(&self) -> &'m Instr {
        self.threaded()
    }

    #[inline(always)]
    fn threaded(&self) -> &'m Threaded {
        debug_assert!(self.address() < self.m.code.instrs.len());
        // SAFETY: see the invariants above.
        unsafe { &*self.pc.0 }
    }

    #[inline(always)]
    pub fn address(&self) -> usize {
        (self.pc.0.addr() - self.m.code.instrs.as_ptr().addr()) / size_of::<Threaded>()
    }

    /// Another frame, if the stack has room for it.
    #[inline(always)]
    pub fn frame_at(&mut self, fp: usize) -> Option<Frame<'m>> {
        // SAFETY: see the invariants above.
        unsafe { self.m.stack.detached_frame(fp) }
    }

    #[inline(always)]
    pub fn point_at(&mut self, label: Label) {
        self.pc = Pc(self.m.code.instrs.as_ptr().wrapping_add(label as usize));
    }

    #[inline(always)]
    pub fn advance(&mut self) {
        self.pc = Pc(self.pc.0.wrapping_add(1));
    }

    #[inline(always)]
    pub fn hand_to(self, handler: Handler) -> Exit {
        handler(self.m, self.pc, self.frame, self.fp)
    }

    /// Runs the instruction that the cursor points at.
    #[inline(always)]
    pub fn run(self) -> Exit {
        let handler = self.threaded().handler;
        if cfg!(tail_calls) { self.hand_to(handler) } else { self.stop(Exit::Next) }
    }

    #[inline(always)]
    pub fn next(mut self) -> Exit {
        self.advance();
        self.run()
    }

    #[inline(always)]
    pub fn jump(mut self, label: Label) -> Exit {
        self.point_at(label);
        self.run()
    }

    /// Goes on after an instruction that has called out. Should a compiler make calls of the jumps there,
    /// going back to the loop now and then bounds the depth.
    #[inline(always)]
    pub fn run_after_call(self) -> Exit {
        self.m.judged = self.m.judged.wrapping_add(1);
        if self.m.judged == 0 { self.stop(Exit::Next) } else { self.run() }
    }

    /// Leaves the registers in the machine, for code that has no cursor.
    #[inline(always)]
    pub fn save(&mut self, has_passed: bool) {
        (self.m.pc, self.m.fp) = (self.address() + usize::from(has_passed), self.fp);
    }

    #[inline(always)]
    pub fn stop(mut self, exit: Exit) -> Exit {
        cold_path();
        self.save(matches!(exit, Exit::Slow | Exit::Fault));
        exit
    }
}
