//! Calling the built-ins that are written in Rust.

use super::Machine;
use super::frame::Frame;
use crate::builtins::{Builtin, Run};
use crate::compile::{Label, Operands, Slot};
use crate::fault::Result;
use crate::term::Word;

impl Machine {
    /// Calls a built-in with the values of its operands. On a retry, its new variables are there already.
    #[inline(always)]
    fn with_arguments<T>(
        &mut self,
        frame: Frame,
        builtin: &'static Builtin,
        list: Operands,
        is_first: bool,
        call: impl Fn(&mut Machine, &[Word]) -> T,
    ) -> T {
        let operands = list.of(&self.code.operands);
        let mut few = [Word::NULL; 8];
        let Some(args) = few.get_mut(..operands.len()) else {
            return self.with_many_arguments(frame, builtin, list, is_first, &call);
        };
        for (position, &operand) in operands.iter().enumerate() {
            args[position] = frame.argument(operand, &mut self.heap, is_first);
        }
        self.builtin = builtin;
        call(self, args)
    }

    #[cold]
    fn with_many_arguments<T>(
        &mut self,
        frame: Frame,
        builtin: &'static Builtin,
        list: Operands,
        is_first: bool,
        call: &impl Fn(&mut Machine, &[Word]) -> T,
    ) -> T {
        let args: Vec<_> = list
            .of(&self.code.operands)
            .iter()
            .map(|&operand| frame.argument(operand, &mut self.heap, is_first))
            .collect();
        self.builtin = builtin;
        call(self, &args)
    }

    #[inline(always)]
    pub(super) fn native(
        &mut self,
        frame: Frame,
        builtin: &'static Builtin,
        operands: Operands,
        to: Slot,
    ) -> Result<bool> {
        let result = self.with_arguments(
            frame,
            builtin,
            operands,
            true,
            #[inline(always)]
            |m, args| match builtin.run {
                Run::Test(test) => test(m, args).map(|holds| holds.then_some(Word::NULL)),
                Run::Effect(effect) => effect(m, args).map(|()| Some(Word::NULL)),
                Run::Function(function) => function(m, args).map(Some),
                Run::Partial(function) => function(m, args),
                Run::Answers(_) | Run::Expand(_) | Run::Step(_) => Ok(None),
            },
        )?;
        self.keep_watch_on_limits()?;
        Ok(result.inspect(|&result| frame.set(to, result)).is_some())
    }

    #[inline(always)]
    pub(super) fn answers(
        &mut self,
        frame: Frame,
        builtin: &'static Builtin,
        operands: Operands,
        retry_at: (Slot, Slot),
    ) -> Result<bool> {
        let Run::Answers(answers) = builtin.run else { return Ok(false) };
        let cursor = frame.get(retry_at.0);
        let is_first = cursor == Word::START;
        self.retry_at = retry_at;
        let succeeded = self.with_arguments(
            frame,
            builtin,
            operands,
            is_first,
            #[inline(always)]
            |m, args| answers(m, args, cursor),
        )?;
        self.keep_watch_on_limits().map(|()| succeeded)
    }

    /// Has the running built-in called again with this cursor on backtracking. It must do this after
    /// making the cursor, and before binding anything.
    #[inline]
    pub fn retry_with(&mut self, cursor: Word) {
        let (slot, size) = self.retry_at;
        self.stack.frame(self.fp).set(slot, cursor);
        let size = usize::from(size);
        self.push_choice(self.pc as Label - 1, self.fp, size);
    }

    pub fn builtin_name(&self) -> &'static str {
        self.builtin.name
    }
}
