//! The program counter of the inner loop.
//!
//! It is a pointer, not an index, because that halves the cost of dispatching an instruction.
//!
//! Invariant: it only ever points at an instruction. Every address that the machine jumps to was the
//! address of one, code never shrinks while a query runs, and the assembler ends each stretch of code
//! with an instruction that cannot fall through. Debug builds check all of this at each fetch.

#![allow(unsafe_code)]

use crate::compile::Instr;

#[derive(Clone, Copy)]
pub struct Cursor<'c> {
    code: &'c [Instr],
    instr: *const Instr,
}

impl<'c> Cursor<'c> {
    pub fn new(code: &'c [Instr], address: usize) -> Cursor<'c> {
        assert!(address < code.len());
        Cursor { code, instr: code.as_ptr().wrapping_add(address) }
    }

    #[inline(always)]
    pub fn at(self, address: usize) -> Cursor<'c> {
        Cursor { instr: self.code.as_ptr().wrapping_add(address), ..self }
    }

    #[inline(always)]
    pub fn address(self) -> usize {
        (self.instr.addr() - self.code.as_ptr().addr()) / size_of::<Instr>()
    }

    #[inline(always)]
    pub fn next(self) -> Cursor<'c> {
        Cursor { instr: self.instr.wrapping_add(1), ..self }
    }

    #[inline(always)]
    pub fn instr(self) -> &'c Instr {
        debug_assert!(self.address() < self.code.len());
        // SAFETY: by the invariant above, this is inside `code`.
        unsafe { &*self.instr }
    }
}
