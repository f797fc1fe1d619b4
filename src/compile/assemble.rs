//! A stretch of code being written: its instructions, local labels and slots.

use std::sync::Arc;

use super::op::Usage;
use super::{BACKTRACK, Compiler, Instr, Label, Operand, Operands, Plan, Referrer, Site, Slot};
use crate::diagnostic::Span;
use crate::fault::{Fault, Result};

/// Labels from here up are local, until the code is placed.
const LOCAL: Label = 1 << 31;
/// A return address has to fit in a frame's link.
const MOST_INSTRUCTIONS: usize = 1 << 27;

pub struct Assembler<'c, 'a> {
    pub compiler: &'c mut Compiler<'a>,
    pub plan: Arc<Plan>,
    pub span: Span,
    /// Where the instructions being written go when they fail.
    pub fail: Label,
    /// Each variable's slot, once it has a value.
    pub slots: Vec<Option<Slot>>,
    pub usage: Usage,
    /// The label that this code is going to take the place of.
    pub stub: Label,
    /// Stubs to turn into jumps to local labels.
    pub bridges: Vec<(Label, Label)>,
    instrs: Vec<(Instr, Span)>,
    locals: Vec<usize>,
    first_arm: usize,
    next_slot: usize,
    overflowed: bool,
}

impl<'c, 'a> Assembler<'c, 'a> {
    pub fn new(compiler: &'c mut Compiler<'a>, plan: Arc<Plan>) -> Self {
        Assembler {
            span: plan.task.span,
            fail: BACKTRACK,
            slots: Vec::new(),
            usage: Usage(Vec::new()),
            stub: BACKTRACK,
            bridges: Vec::new(),
            instrs: Vec::new(),
            locals: Vec::new(),
            first_arm: compiler.code.arms.len(),
            next_slot: plan.first_free_slot,
            overflowed: false,
            compiler,
            plan,
        }
    }

    pub fn emit(&mut self, instr: Instr) {
        self.instrs.push((instr, self.span));
    }

    pub fn slot(&mut self) -> Slot {
        self.next_slot += 1;
        (self.next_slot - 1) as Slot
    }

    /// Keeps the slots up to this one for values that earlier code has put there.
    pub fn reserve_through(&mut self, slot: Slot) {
        self.next_slot = self.next_slot.max(usize::from(slot) + 1);
    }

    /// The `Split` that this code begins with, if nothing since can have made a choice point.
    pub fn opening_split(&self) -> Option<[Slot; 3]> {
        let is_simple = |&(mut instr, _): &(Instr, Span)| instr.frame_size().is_none();
        match self.instrs.first() {
            Some(&(Instr::Split { term, head, tail, .. }, _)) if self.instrs.iter().all(is_simple) => {
                Some([term, head, tail])
            }
            _ => None,
        }
    }

    pub fn operands(&mut self, operands: &[Operand]) -> Operands {
        self.overflowed |= operands.len() > usize::from(Slot::MAX);
        Operands::add(&mut self.compiler.code.operands, operands)
    }

    pub fn label(&mut self) -> Label {
        self.locals.push(usize::MAX);
        LOCAL + self.locals.len() as Label - 1
    }

    pub fn place(&mut self, label: Label) {
        self.locals[(label - LOCAL) as usize] = self.instrs.len();
    }

    /// Returns, as part of the last instruction where that is possible.
    pub fn emit_return(&mut self) {
        let is_target = self.locals.iter().rev().any(|&offset| offset == self.instrs.len());
        match self.instrs.last_mut().map(|(instr, _)| instr).filter(|_| !is_target) {
            Some(last @ &mut Instr::Give { to, value }) => *last = Instr::GiveAndReturn { to, value },
            Some(last @ &mut Instr::Token { token }) => *last = Instr::TokenAndReturn { token },
            _ => self.emit(Instr::Return),
        }
    }

    /// Adds the code to the rest, and says where it begins.
    pub fn finish(mut self) -> Result<Label> {
        // The machine fetches without checking, so nothing may lead past the end.
        if self.instrs.last().is_none_or(|(last, _)| last.falls_through())
            || self.locals.contains(&self.instrs.len())
        {
            self.emit(Instr::Backtrack);
        }
        let code = &mut *self.compiler.code;
        let start = code.instrs.len();
        if self.overflowed
            || self.next_slot > usize::from(Slot::MAX)
            || start + self.instrs.len() > MOST_INSTRUCTIONS
        {
            let fault = Fault::new(format!("a method of `{}` is too large", self.plan.task.name));
            return Err(fault.note(format!("one method can hold at most {} variables and values", Slot::MAX)));
        }
        let settle = |label: &mut Label| {
            if let Some(local) = label.checked_sub(LOCAL) {
                assert_ne!(self.locals[local as usize], usize::MAX, "every label is placed");
                *label = (start + self.locals[local as usize]) as Label;
            }
        };
        for (bridge, mut to) in self.bridges {
            settle(&mut to);
            code.instrs[bridge as usize] = Instr::Jump { to }.into();
        }
        for (mut instr, span) in self.instrs {
            instr.each_label(settle);
            if let Some(size) = instr.frame_size() {
                *size = self.next_slot as Slot;
            }
            if let Instr::Call { back, .. } | Instr::LastCall { back, .. } | Instr::Recur { back, .. } =
                &mut instr
            {
                *back = code.instrs.len() as Label + 1;
            }
            code.instrs.push(instr.into());
            code.sites.push(Site { span, plan: Some(self.plan.number) });
        }
        for address in start..code.instrs.len() {
            let mut instr = *code.instrs[address];
            instr.each_label(|label| code.note_referrer(*label, Referrer::Instr(address)));
        }
        for index in self.first_arm..code.arms.len() {
            settle(&mut code.arms[index].label);
            code.note_referrer(code.arms[index].label, Referrer::Arm(index));
        }
        Ok(start as Label)
    }
}
