//! The outer loop, and the instructions that need the whole machine.

use super::cursor::Exit;
use super::{Halt, Machine, Stop};
use crate::compile::{BACKTRACK, Instr, Label, Slot};
use crate::fault::{ErrorKind, Fault, Result};
use crate::term::Word;

impl Machine {
    /// Runs until there is a solution, there are no more, or the steps allowed for now are spent.
    pub fn run(&mut self, steps: Option<u64>) -> std::result::Result<Halt, Stop> {
        self.meter.pause_after(steps);
        let mut next = Exit::Refuel;
        loop {
            let outcome = match next {
                Exit::Next => Ok(None),
                Exit::Slow => self.run_slowly(),
                Exit::Grow => {
                    self.stack.make_room(self.meter.live.max(self.fp));
                    Ok(None)
                }
                Exit::Refuel => self.refuel(self.meter.live),
                Exit::Fault => self.fault.take().map_or(Ok(None), |fault| Err(self.naming_unbound(fault))),
            };
            match outcome {
                Ok(None) => {}
                Ok(Some(halt)) => return Ok(halt),
                Err(fault) if self.rescue(&fault) => {}
                Err(fault) => return Err(self.stop(fault)),
            }
            next = self.dispatch();
        }
    }

    /// Backtracks to the innermost `CallResult`, if there is one to catch this.
    fn rescue(&mut self, fault: &Fault) -> bool {
        let is_rescue =
            |choice: &super::Choice| matches!(*self.code.instrs[choice.otherwise as usize], Instr::Rescue);
        let Some(height) = self.choices.all.iter().rposition(is_rescue).filter(|_| fault.is_catchable())
        else {
            return false;
        };
        self.watch.abandon_calls_from(&self.heap, self.choices.all[height].heap);
        self.choices.cut(height + 1);
        self.caught = Some(self.symbols.word(&fault.0.message));
        self.pc = BACKTRACK as usize;
        true
    }

    pub(super) fn value(&mut self, slot: Slot) -> Word {
        self.heap.resolve(self.stack.frame(self.fp).get(slot))
    }

    fn run_slowly(&mut self) -> Result<Option<Halt>> {
        match *self.code.instrs[self.pc - 1] {
            Instr::Apply { call, size, link, last } => {
                if let Some(live) = self.apply(call, size, link, last)? {
                    return self.refuel(live);
                }
            }
            Instr::Stub { job } => {
                let stub = self.pc as Label - 1;
                self.pc = self.compiler().compile_stub(stub, job as usize)? as usize;
            }
            Instr::Redraw { lottery, drawn, exhausted } => {
                let (frame, lottery) = (self.stack.frame(self.fp), &self.code.lotteries[lottery as usize]);
                let draw = self.chance.draw(&mut self.heap, &lottery.weights, frame.get(drawn));
                draw.inspect(|&(_, tried)| frame.set(drawn, tried));
                self.pc = draw.map_or(exhausted, |(winner, _)| self.code.arms[lottery.arms + winner].label)
                    as usize;
            }
            Instr::Read { to, global } => {
                let value = self.read(global as usize)?;
                self.stack.frame(self.fp).set(to, value);
            }
            Instr::Assign { global, value } => {
                let value = self.value(value);
                let value = self.storable(global as usize, value)?;
                self.state.assign(global as usize, value);
            }
            Instr::Now { task, args, holds } => {
                let mut values = Vec::new();
                self.stack.frame(self.fp).gather(args.of(&self.code.operands), &mut self.heap, &mut values);
                self.now(task as usize, &mut values, holds)?;
            }
            Instr::Print { value, style } => {
                let value = self.value(value);
                self.print(value, style)?;
            }
            Instr::RequireGround { a, b } => {
                for value in [self.value(a), self.value(b)] {
                    self.require_negatable(value)?;
                }
            }
            Instr::NoMethod => return Err(self.no_method()),
            Instr::Solved => {
                self.meter.live = self.choices.protected();
                return Ok(Some(Halt::Solved));
            }
            _ => {
                self.pc -= 1;
                return Ok(Some(Halt::Exhausted));
            }
        }
        self.pay_for_walks();
        self.keep_watch_on_limits()?;
        Ok(None)
    }

    fn require_negatable(&self, value: Word) -> Result<()> {
        if self.heap.is_negatable(value)? {
            return Ok(());
        }
        Err(Fault::new("`Not` needs every variable in its goal to have a value")
            .help("to ask whether there is no solution for any value, use `NotAny`"))
    }

    /// A value, for a message that says what was wrong with it.
    pub fn describe(&self, value: Word) -> String {
        if value.is_ref() {
            "a variable with no value".to_owned()
        } else {
            format!("`{}`", self.printer().brief(value))
        }
    }

    fn no_method(&mut self) -> Fault {
        let Some(plan) = self.code.sites[self.pc - 1].plan.map(|plan| self.code.plans[plan as usize].clone())
        else {
            return Fault::of(ErrorKind::NoMethod, "no method succeeded");
        };
        let (call, name) = (self.call_in(self.fp, &plan), &plan.task.name);
        let message = match plan.task.method_count() {
            0 => format!("`{call}` was called, but `{name}` has no methods"),
            _ => format!("no method of `{name}` succeeded for `{call}`"),
        };
        let fix = format!(
            "an ordinary task must succeed; if `{name}` may fail, put `[predicate]` or `[fallible]` before it"
        );
        Fault::of(ErrorKind::NoMethod, message).help(fix)
    }
}
