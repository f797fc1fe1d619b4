//! Checking a built-in's arguments, and offering its solutions.

use super::Builtin;
use crate::fault::{Fault, Result};
use crate::program::TaskId;
use crate::term::{Number, Word};
use crate::vm::Machine;

impl Machine {
    /// The error for an argument of the running built-in.
    #[cold]
    pub(super) fn expected(&self, wanted: &str, got: Word) -> Fault {
        Fault::new(format!("`{}` needs {wanted}, but got {}", self.builtin_name(), self.describe(got)))
    }

    /// The same, from one of the steps that `owner` is made of.
    #[cold]
    pub(super) fn expected_by(&self, owner: Word, wanted: &str, got: Word) -> Fault {
        let name = Builtin::of(owner).map_or("", |builtin| builtin.name);
        Fault::new(format!("`{name}` needs {wanted}, but got {}", self.describe(got)))
    }

    #[inline]
    pub(super) fn int_arg(&self, arg: Word) -> Result<i64> {
        arg.as_int().ok_or_else(|| self.expected("an integer", arg))
    }

    #[inline]
    pub(super) fn number_arg(&self, arg: Word) -> Result<Number> {
        self.symbols.as_number(arg).ok_or_else(|| self.expected("a number", arg))
    }

    #[inline]
    pub(super) fn float_args<const N: usize>(&self, args: &[Word]) -> Result<[f64; N]> {
        let mut floats = [0.0; N];
        for (float, &arg) in floats.iter_mut().zip(args) {
            *float = self.number_arg(arg)?.float();
        }
        Ok(floats)
    }

    pub(super) fn word_arg(&self, arg: Word) -> Result<&str> {
        self.symbols.as_str(arg).ok_or_else(|| self.expected("a word", arg))
    }

    pub(super) fn task_arg(&self, arg: Word) -> Result<TaskId> {
        arg.as_task().ok_or_else(|| self.expected("one of the program's tasks", arg))
    }

    #[inline]
    pub(super) fn len_of_list(&self, arg: Word) -> Result<usize> {
        self.heap.list_len(arg).ok_or_else(|| self.expected("a list", arg))
    }

    pub(super) fn list_arg(&mut self, arg: Word) -> Result<Vec<Word>> {
        let elements = self.heap.elements(arg).ok_or_else(|| self.expected("a list", arg))?;
        self.afford(8 * elements.len())?;
        Ok(elements)
    }

    #[inline]
    pub(super) fn float(&mut self, x: f64) -> Result<Word> {
        self.symbols.number(Number::Float(x))
    }

    pub(super) fn new_word(&mut self, text: &str) -> Result<Word> {
        self.afford(text.len())?;
        Ok(self.symbols.word(text))
    }

    /// The next element of a list that is made at the first try, arranging a retry if there are more.
    #[inline]
    pub(super) fn next_of(
        &mut self,
        cursor: Word,
        make: impl FnOnce(&mut Machine) -> Result<Word>,
    ) -> Result<Option<Word>> {
        let list = if cursor == Word::START { make(self)? } else { cursor };
        let Some((first, rest)) = self.heap.split(list) else { return Ok(None) };
        let rest = self.heap.resolve(rest);
        if self.heap.split(rest).is_some() {
            self.retry_with(rest);
        }
        Ok(Some(self.heap.resolve(first)))
    }

    /// Gives one solution for each row of values that unifies with the arguments.
    pub(super) fn each_row<const N: usize>(
        &mut self,
        cursor: Word,
        args: [Word; N],
        make: impl FnOnce(&mut Machine) -> Result<Vec<[Word; N]>>,
    ) -> Result<bool> {
        let row = self.next_of(cursor, |m| {
            let rows = make(m)?;
            m.afford(size_of_val(&rows[..]))?;
            let rows: Vec<_> = rows.iter().map(|row| m.heap.list(row)).collect();
            Ok(m.heap.list(&rows))
        })?;
        let Some(row) = row else { return Ok(false) };
        let wanted = self.heap.list(&args);
        self.heap.unify(wanted, row)
    }
}
