//! Instructions for each operation.

use super::assemble::Assembler;
use super::op::Step;
use super::{Arm, BACKTRACK, Branching, Instr, Label, Lottery, Op, Search, Slot};
use crate::program::Pattern;
use crate::syntax::ast::Operator;
use crate::term::Word;
use crate::vm::Weights;

/// A term that the method owes its caller, and the slot that says where to put it.
pub type Owed = (Pattern, Slot);

impl Assembler<'_, '_> {
    pub fn steps(&mut self, mut steps: &[Step]) {
        while let [step, rest @ ..] = steps {
            steps = rest;
            if let Op::Rows(task, Search::Every, args) = &step.op {
                let tests;
                (tests, steps) = rest.split_at(rest.iter().take_while(|step| step.op.is_test()).count());
                self.span = step.span;
                self.rows(*task, Search::Every, args, tests);
            } else {
                self.step(step);
            }
        }
    }

    /// Runs steps and returns, by a jump if they end in a call.
    pub fn last_steps(&mut self, steps: &[Step], owed: &[Owed]) {
        let ends_in_call =
            |(last, _): &(&Step, _)| matches!(last.op, Op::Call { .. } | Op::Apply(..) | Op::Branch(..));
        let Some((last, others)) =
            steps.split_last().filter(ends_in_call).filter(|_| self.compiler.specialises())
        else {
            self.steps(steps);
            return self.finish_method(owed);
        };
        self.steps(others);
        self.span = last.span;
        match &last.op {
            &Op::Call { callee, ref args, direct, .. } => self.last_call(callee, args, direct, owed),
            Op::Apply(link, call) => {
                owed.iter().for_each(|(result, to)| self.give(result, *to));
                self.apply(*link, call, true);
            }
            Op::Branch(branching, branches) => {
                self.branch(branching, branches, |this, branch| this.last_steps(branch, owed))
            }
            _ => {}
        }
    }

    fn finish_method(&mut self, owed: &[Owed]) {
        owed.iter().for_each(|(result, to)| self.give(result, *to));
        self.emit_return();
    }

    fn step(&mut self, step: &Step) {
        self.span = step.span;
        let fail = self.fail;
        let instr = match &step.op {
            Op::Unify([a, b]) => return self.unify(a, b),
            Op::Differ([a, b]) => Instr::Differ { a: self.value(a), b: self.value(b), fail },
            &Op::Compare(test, [ref a, Pattern::Atomic(b)]) => {
                Instr::CompareAtomic { test, a: self.value(a), b, fail }
            }
            &Op::Compare(test, [ref a, ref b]) => {
                let (a, b) = if test.greater { (b, a) } else { (a, b) };
                Instr::Compare { or_equal: test.or_equal, a: self.value(a), b: self.value(b), fail }
            }
            &Op::Compute(var, operator, [ref a, ref b]) => self.compute(var, operator, a, b),
            Op::RequireGround(vars) => return self.require_ground(vars),
            Op::UnlessNew(_, args) if self.unseen(&args[0]).is_some() => return,
            Op::Native(builtin, args) | Op::UnlessNew(builtin, args) => return self.native(builtin, args),
            &Op::Read(var, global) => Instr::Read { to: self.define(var), global: global as u32 },
            &Op::Assign(global, ref value) => {
                Instr::Assign { global: global as u32, value: self.value(value) }
            }
            &Op::Now(task, holds, ref args) => {
                let cells = self.cells(args);
                Instr::Now { task: task as u32, holds, args: self.operands(&cells) }
            }
            Op::Text(tokens) if let [token] = tokens[..] => Instr::Token { token },
            Op::Text(tokens) => {
                let start = self.compiler.code.tokens.len() as u32;
                self.compiler.code.tokens.extend(tokens);
                Instr::Tokens { start, len: tokens.len() as u32 }
            }
            &Op::Print(style, ref value) => Instr::Print { value: self.value(value), style },
            &Op::Call { callee, ref args, direct, .. } => return self.call(callee, args, direct),
            Op::Apply(link, call) => return self.apply(*link, call, false),
            &Op::Rows(task, search, ref args) => {
                return self.aside(search, |this| this.rows(task, search, args, &[]));
            }
            &Op::Entries(task, search, ref args) => {
                return self.aside(search, |this| this.entries(task, search, args));
            }
            Op::Fail => return self.emit_failure(),
            Op::Group(steps) => return self.steps(steps),
            Op::Branch(branching, branches) => return self.branch_and_join(step, branching, branches),
            Op::Exhaust { steps, .. } => return self.exhaust(steps),
            Op::Unless(steps) => return self.unless(steps),
            &Op::Height(var) => Instr::Height { to: self.define(var) },
            &Op::Landmark(var) => {
                Instr::Try { otherwise: BACKTRACK, size: 0, height: self.define(var), since_call: false }
            }
            Op::Cut(height) => Instr::Cut { height: self.value(height) },
            Op::Keep(height) => Instr::Keep { height: self.value(height) },
            Op::Rescue => Instr::Rescue,
            Op::Collect([collector, value]) => {
                Instr::Collect { collector: self.value(collector), value: self.value(value) }
            }
        };
        self.emit(instr);
    }

    pub fn emit_failure(&mut self) {
        if self.fail == BACKTRACK {
            return self.emit(Instr::Backtrack);
        }
        self.unify(&Pattern::Atomic(Word::TRUE), &Pattern::Atomic(Word::FALSE));
    }

    fn compute(&mut self, var: usize, operator: Operator, a: &Pattern, b: &Pattern) -> Instr {
        let a = self.value(a);
        if let Some(b) = b.as_atomic() {
            let to = self.define(var);
            return match (operator, b.as_int().and_then(|n| Word::checked_int(-n))) {
                (Operator::Add, Some(_)) => Instr::AddAtomic { to, a, b },
                (Operator::Sub, Some(b)) => Instr::AddAtomic { to, a, b },
                _ => Instr::ComputeAtomic { operator, to, a, b },
            };
        }
        let (b, to) = (self.value(b), self.define(var));
        match operator {
            Operator::Add => Instr::Add { to, a, b },
            Operator::Sub => Instr::Subtract { to, a, b },
            Operator::Mul => Instr::Multiply { to, a, b },
            _ => Instr::Compute { operator, to, a, b },
        }
    }

    fn require_ground(&mut self, vars: &[Pattern]) {
        for pair in vars.chunks(2) {
            let (a, b) = (self.value(&pair[0]), self.value(&pair[pair.len() - 1]));
            self.emit(Instr::RequireGround { a, b });
        }
    }

    /// Variables that get their values on a path that is then abandoned are new again after it.
    fn undone(&mut self, write: impl FnOnce(&mut Self)) {
        let slots = self.slots.clone();
        write(self);
        self.slots = slots;
    }

    fn aside(&mut self, search: Search, write: impl FnOnce(&mut Self)) {
        if search == Search::Absence { self.undone(write) } else { write(self) }
    }

    /// Pushes a choice point, and gives the slot that holds its height.
    pub fn try_else(&mut self, otherwise: Label, since_call: bool) -> Slot {
        let height = self.slot();
        self.emit(Instr::Try { otherwise, size: 0, height, since_call });
        height
    }

    fn exhaust(&mut self, steps: &[Step]) {
        let done = self.label();
        self.try_else(done, false);
        self.undone(|this| this.steps(steps));
        self.emit(Instr::Backtrack);
        self.place(done);
    }

    fn unless(&mut self, steps: &[Step]) {
        let (otherwise, done) = (self.label(), self.label());
        self.test_else(otherwise, |this| this.step(&steps[0]));
        self.emit(Instr::Jump { to: done });
        self.place(otherwise);
        self.undone(|this| this.steps(&steps[1..]));
        self.place(done);
    }

    pub fn test_else(&mut self, otherwise: Label, test: impl FnOnce(&mut Self)) {
        self.emit(Instr::Mark);
        let outer = std::mem::replace(&mut self.fail, otherwise);
        test(self);
        self.fail = outer;
    }

    fn branch_and_join(&mut self, step: &Step, branching: &Branching, branches: &[Vec<Step>]) {
        // What comes after must find each variable in one slot, whichever branch ran.
        let mut shared = Vec::new();
        step.walk(&mut |inner| {
            inner.op.patterns().iter().for_each(|pattern| pattern.each_var(&mut |var| shared.push(var)))
        });
        shared.retain(|&var| self.usage.0[var].last > step.end);
        shared.into_iter().for_each(|var| _ = self.value(&Pattern::Var(var)));
        let done = self.label();
        self.branch(branching, branches, |this, branch| {
            this.steps(branch);
            this.emit(Instr::Jump { to: done });
        });
        self.place(done);
    }

    fn branch(
        &mut self,
        branching: &Branching,
        branches: &[Vec<Step>],
        mut write: impl FnMut(&mut Self, &[Step]),
    ) {
        let mut labels: Vec<_> = branches.iter().map(|_| self.label()).collect();
        let redraw = matches!(branching, Branching::Random).then(|| {
            let drawn = self.slot();
            let redraw = self.label();
            self.draw(Weights::Equal(branches.len()), &labels, drawn, redraw, BACKTRACK);
            redraw
        });
        labels.push(BACKTRACK);
        for (number, branch) in branches.iter().enumerate() {
            self.place(labels[number]);
            let otherwise = redraw.unwrap_or(labels[number + 1]);
            match branching {
                Branching::Numbered(chosen) => {
                    self.test_else(otherwise, |this| this.unify(chosen, &Pattern::count(number)))
                }
                _ if otherwise == BACKTRACK => {}
                _ => _ = self.try_else(otherwise, false),
            }
            self.undone(|this| write(this, branch));
        }
    }

    /// Jumps to one of the labels at random. Going to `redraw` tries another.
    pub fn draw(&mut self, weights: Weights, labels: &[Label], drawn: Slot, redraw: Label, exhausted: Label) {
        let code = &mut *self.compiler.code;
        let lottery = code.lotteries.len() as u32;
        code.lotteries.push(Lottery { weights, arms: code.arms.len() });
        code.arms.extend(labels.iter().copied().map(Arm::to));
        self.emit(Instr::Draw { lottery, drawn });
        self.place(redraw);
        self.emit(Instr::Redraw { lottery, drawn, exhausted });
    }
}
