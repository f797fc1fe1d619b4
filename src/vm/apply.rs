//! Calling a value that the compiler could not know.

use super::Machine;
use super::frame::Frame;
use super::limits::STEP;
use crate::builtins::{self, Builtin};
use crate::compile::{BACKTRACK, FIRST_ARGUMENT, Layer, Link, Operands, Slot, Version};
use crate::fault::{Fault, Result, counted};
use crate::program::{PROGRAM, Traits};
use crate::term::{ObjectKind, Word};

pub const MOST_ARGUMENTS: usize = 10_000;

impl Machine {
    /// If the fuel runs out, gives how much of the stack is live.
    pub(super) fn apply(
        &mut self,
        operands: Operands,
        size: Slot,
        link: Link,
        last: bool,
    ) -> Result<Option<usize>> {
        let mut call = std::mem::take(&mut self.arguments);
        self.stack.frame(self.fp).gather(operands.of(&self.code.operands), &mut self.heap, &mut call);
        let method = call.pop_if(|_| link == Link::Method);
        if link != Link::Value {
            self.spread(&mut call)?;
        }
        if !self.find_callee(&mut call)? {
            (self.pc, self.arguments) = (BACKTRACK as usize, call);
            return Ok(None);
        }
        let layer = match method.map(Word::as_method) {
            Some(Some((task, position))) if call[0].as_task() == Some(task) => Layer::Only(position as u32),
            Some(_) => return Err(Fault::new("`CallMethod` needs a method of the task that its goal calls")),
            None if link == Link::DirectGoal || call[0].as_task().is_none() => Layer::Direct,
            None => Layer::Outer,
        };
        let target = self.code.entry(Version { callee: call[0], arity: call.len() - 1, results: 0, layer });
        let base = (self.fp + if last { 0 } else { usize::from(size) }).max(self.choices.protected());
        self.stack.make_room(base + usize::from(size));
        let cells = self.stack.cells();
        if let (Some(caller), Some(callee)) = (Frame::at(cells, self.fp), Frame::at(cells, base)) {
            if last {
                callee.inherit_link(caller, self.pc)
            } else {
                callee.set_link(self.pc, self.fp)
            }
            (FIRST_ARGUMENT..).zip(&call[1..]).for_each(|(slot, &arg)| callee.set(slot, arg));
        }
        let live = base + usize::from(FIRST_ARGUMENT) + call.len();
        (self.pc, self.fp, self.mark, self.arguments) = (target as usize, base, self.heap.trail.len(), call);
        self.meter.fuel -= STEP;
        Ok((self.meter.fuel < 0).then_some(live))
    }

    /// Replaces the goal at the front of a call with its callee and arguments.
    fn spread(&mut self, call: &mut Vec<Word>) -> Result<()> {
        let goal = call[0];
        if self.heap.list_len(goal).is_none_or(|len| len == 0) {
            let fault = Fault::new(format!(
                "a goal is a task and its arguments in brackets, but got {}",
                self.describe(goal)
            ));
            let is_task = goal.as_task().is_some() || Builtin::of(goal).is_some();
            return Err(if is_task {
                fault.help(format!("write `[{}]`", self.printer().brief(goal)))
            } else {
                fault
            });
        }
        let added = call.len() - 1;
        call.remove(0);
        call.extend(self.heap.view(goal));
        call.rotate_left(added);
        Ok(())
    }

    /// Rewrites a call until it is one of a task or built-in. Says whether there is still anything to run.
    fn find_callee(&mut self, call: &mut Vec<Word>) -> Result<bool> {
        // A lambda that only calls itself, or a `Mention` that is a word, would go round for ever.
        for _ in 0..1000 {
            let (callee, count) = (call[0], call.len() - 1);
            if count > MOST_ARGUMENTS {
                return Err(Fault::new(format!("a call can have at most {MOST_ARGUMENTS} arguments")));
            }
            if let Some(id) = callee.as_task() {
                if self.defs.tasks[id].is(Traits::SUFFIX) {
                    *call = vec![callee, self.take_last_token(id)?];
                }
                let task = &self.defs.tasks[id];
                return if call.len() - 1 == task.arity {
                    Ok(true)
                } else {
                    Err(self.miscounted(call, &counted(task.arity, "argument")))
                };
            }
            if let Some(builtin) = Builtin::of(callee) {
                return if builtin.accepts(count) {
                    Ok(true)
                } else {
                    Err(self.miscounted(call, &builtin.describe_arity()))
                };
            }
            let (builtin, wanted) = match self.heap.object_kind(callee) {
                Some(ObjectKind::Lambda) if self.open_lambda(call)? => continue,
                Some(ObjectKind::Lambda) => return Ok(false),
                Some(ObjectKind::Table) => ("TableEntry", 2),
                _ if callee.is_text() => {
                    call.truncate(1);
                    ("CallText", 0)
                }
                _ if callee == Word::EMPTY || callee.is_nil() || self.heap.split(callee).is_some() => {
                    ("CallList", 1)
                }
                _ if callee == Word::TRUE || callee == Word::FALSE => ("Holds", 0),
                _ if callee == Word::SLASH => {
                    call[0] = builtins::named("/");
                    continue;
                }
                _ if callee.is_ref() || callee == Word::NULL || count > 0 => {
                    return Err(self.not_callable(callee));
                }
                _ => {
                    let own =
                        self.defs.find(PROGRAM, "Mention").map(|mention| self.read(mention)).transpose()?;
                    let mention = own.filter(|&own| own != builtins::named("Write"));
                    call.insert(0, mention.unwrap_or_else(|| builtins::named("WriteVerbatim")));
                    continue;
                }
            };
            if call.len() - 1 != wanted {
                return Err(self.miscounted(call, &counted(wanted, "argument")));
            }
            call.insert(0, builtins::named(builtin));
        }
        Err(Fault::new("this call only ever leads to other calls of values, without end"))
    }

    /// Matches a copy of a lambda's parameters, and makes the call that of its goals.
    fn open_lambda(&mut self, call: &mut Vec<Word>) -> Result<bool> {
        let copy = self.heap.copy(self.heap.cell(call[0], 2))?;
        let parameters = self.heap.cell(copy, 0);
        if parameters.len() != call.len() - 1 {
            return Ok(false);
        }
        for (position, &arg) in call[1..].iter().enumerate() {
            if !self.heap.unify(self.heap.cell(parameters, position), arg)? {
                return Ok(false);
            }
        }
        call.clear();
        call.extend(self.heap.view(copy));
        call[0] = builtins::named("And");
        Ok(true)
    }

    fn miscounted(&self, call: &[Word], wanted: &str) -> Fault {
        let name = self.printer().brief(call[0]);
        let given = self.printer().call(&name, call[1..].iter().copied());
        Fault::new(format!("`{name}` takes {wanted}, but `{given}` gives it {}", call.len() - 1))
    }

    fn not_callable(&self, callee: Word) -> Fault {
        let fault = Fault::new(format!("{} cannot be called", self.describe(callee)));
        match self.symbols.as_str(callee) {
            Some(word @ ("set" | "now" | "inc" | "dec" | "add" | "removeNext")) => {
                fault.help(format!("`{word}` is a statement, not a task, so it cannot be a goal; put it in a task of its own and call that"))
            }
            Some(_) => fault.help("in a goal, a task's name must start with a capital"),
            None => fault,
        }
    }
}
