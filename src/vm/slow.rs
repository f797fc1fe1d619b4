//! The outer loop, and the instructions that need the whole machine.

use super::cursor::Exit;
use super::frame::Frame;
use super::{Halt, Machine, Stop};
use crate::builtins::{self, Builtin, Run};
use crate::compile::{BACKTRACK, Comparison, Instr, Label, Operands, Slot};
use crate::fault::{ErrorKind, Fault, Result};
use crate::program::{GlobalId, PROGRAM, TaskId};
use crate::syntax::ast::Operator;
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
                Exit::Fault => self.fault.take().map_or(Ok(None), Err),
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
        self.choices.cut(height + 1);
        self.caught = Some(self.symbols.word(&fault.0.message));
        self.pc = BACKTRACK as usize;
        true
    }

    fn value(&mut self, slot: Slot) -> Word {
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
        self.keep_watch_on_limits()?;
        Ok(None)
    }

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

    #[inline(always)]
    pub fn compute(&mut self, a: Word, operator: Operator, b: Word) -> Result<Word> {
        match (self.symbols.as_number(a), self.symbols.as_number(b)) {
            (Some(a), Some(b)) => self.symbols.number(a.apply(operator, b)?),
            _ => Err(self.not_numbers([a, b])),
        }
    }

    #[inline(always)]
    pub(super) fn compare(&self, a: Word, test: Comparison, b: Word) -> Result<bool> {
        match (self.symbols.as_number(a), self.symbols.as_number(b)) {
            (Some(a), Some(b)) => Ok(test.accepts(a.compare(b))),
            _ => Err(self.not_numbers([a, b])),
        }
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

    /// A global's value, ready to use.
    pub fn read(&mut self, global: GlobalId) -> Result<Word> {
        let stored = self.stored(global)?;
        Ok(self.heap.thaw(stored))
    }

    /// A global's value, as it lies in the store.
    pub fn stored(&mut self, global: GlobalId) -> Result<Word> {
        match (self.state.globals[global], self.defs.initial(global)) {
            (Word::UNSET, None) => Err(self.undefined(global)),
            (Word::UNSET, Some(initial)) => {
                match Builtin::of(initial).filter(|builtin| builtin.is_value()).map(|builtin| builtin.run) {
                    Some(Run::Function(value)) => value(self, &[]),
                    _ => Ok(initial),
                }
            }
            (value, _) => Ok(value),
        }
    }

    fn undefined(&self, global: GlobalId) -> Fault {
        let name = &*self.defs.globals[global].name;
        let fault = Fault::new(format!("`{name}` is not a task, and has not been given a value"));
        let scope = self.defs.globals[global].scope;
        let is_set = |id: GlobalId| {
            self.defs.initial(id).is_some() || self.state.globals[self.defs.resolve(id)] != Word::UNSET
        };
        let known =
            self.defs.scopes[scope].names.iter().filter(|&(_, &id)| is_set(id)).map(|(name, _)| &**name);
        let mut known: Vec<_> = known.chain(builtins::all().map(|(_, builtin)| builtin.name)).collect();
        known.sort_unstable();
        if let Some(library) = crate::stdlib::exporter_of(name).filter(|_| scope == PROGRAM) {
            return fault
                .help(format!("`{name}` comes from a standard library; add the line `require {library}.`"));
        }
        let as_word = format!(
            "a capital makes a name a task or a global; for the word, write `|{name}|` or `{}`",
            name.to_lowercase()
        );
        match crate::suggest::closest(name, known).first() {
            Some(similar) => fault.help(format!("did you mean `{similar}`?")).help(as_word),
            None => fault.help(as_word),
        }
    }

    /// The snapshot of a value that a global is to hold.
    pub fn storable(&mut self, global: GlobalId, value: Word) -> Result<Word> {
        if self.heap.is_storable(value)? {
            return self.heap.freeze(value);
        }
        let (name, value) = (&self.defs.globals[global].name, self.printer().brief(value));
        Err(Fault::new(format!("`{name}` cannot store `{value}`, because a variable there has no value")))
    }

    pub fn now(&mut self, task: TaskId, args: &mut [Word], holds: bool) -> Result<()> {
        for position in 0..args.len() {
            if !self.heap.is_storable(args[position])? {
                let fact = self.printer().call(&self.defs.tasks[task].name, args.iter().copied());
                return Err(Fault::new(format!(
                    "`now` cannot store `{fact}`, because a variable there has no value"
                )));
            }
            args[position] = self.heap.freeze(args[position])?;
        }
        self.state.now(&self.heap, task, args, holds)
    }

    fn require_negatable(&self, value: Word) -> Result<()> {
        if self.heap.is_negatable(value)? {
            return Ok(());
        }
        Err(Fault::new("`Not` needs every variable in its goal to have a value")
            .help("to ask whether there is no solution for any value, use `NotAny`"))
    }

    #[cold]
    fn not_numbers(&self, operands: [Word; 2]) -> Fault {
        let odd = operands
            .into_iter()
            .find(|&operand| self.symbols.as_number(operand).is_none())
            .unwrap_or(Word::NULL);
        Fault::new(format!("arithmetic and comparison need numbers, but got {}", self.describe(odd)))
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
