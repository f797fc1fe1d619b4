//! From goals to simple operations.
//!
//! A call whose callee is known is resolved here. A built-in that runs goals is a macro: it writes its
//! steps through the [`Expander`], so goals written out in the source cost no more than any others.

use super::op::{Step, occurrences};
use super::{Branching, Comparison, Compiler, Link, Op, Search};
use crate::builtins::{self, Builtin, Run};
use crate::diagnostic::Span;
use crate::program::{Goal, GoalKind, Needs, Order, Pattern, TaskId, Traits, Var};
use crate::syntax::ast::Operator;
use crate::term::Word;

pub struct Expander<'c, 'a> {
    pub compiler: &'c mut Compiler<'a>,
    pub(super) steps: Vec<Step>,
    pub(super) variables: usize,
    pub(super) span: Span,
    position: usize,
    /// The names of the method's own variables.
    pub names: &'c [Word],
    /// The built-in being expanded, for its errors to name.
    pub builtin: Word,
    /// How many built-ins are being expanded, one within another.
    depth: usize,
    /// How often the method names each of its variables, if nothing else may look at them.
    pub(super) mentions: Vec<usize>,
}

impl<'c, 'a> Expander<'c, 'a> {
    pub(super) fn new(compiler: &'c mut Compiler<'a>, names: &'c [Word], span: Span) -> Self {
        Expander {
            compiler,
            steps: Vec::new(),
            variables: names.len(),
            span,
            position: 0,
            names,
            builtin: Word::NULL,
            depth: 0,
            mentions: Vec::new(),
        }
    }

    pub fn optimises(&self) -> bool {
        self.compiler.code.options.optimise
    }

    pub fn new_var(&mut self) -> Var {
        self.variables += 1;
        self.variables - 1
    }

    pub fn variable(&mut self) -> Pattern {
        Pattern::Var(self.new_var())
    }

    pub fn push(&mut self, op: Op) {
        self.nest(|_| op);
    }

    /// Adds a step that may have steps within it.
    pub fn nest(&mut self, op: impl FnOnce(&mut Self) -> Op) {
        self.position += 1;
        let (position, span) = (self.position, self.span);
        let op = op(self);
        self.span = span;
        self.steps.push(Step { op, span, position, end: self.position });
    }

    pub fn block(&mut self, write: impl FnOnce(&mut Self)) -> Vec<Step> {
        let outer = std::mem::take(&mut self.steps);
        write(self);
        std::mem::replace(&mut self.steps, outer)
    }

    /// Calls a built-in that is written in Rust or in Step.
    pub fn run(&mut self, name: &str, args: &[&Pattern]) {
        self.call_builtin(builtins::named(name), args.iter().copied().cloned().collect());
    }

    /// Calls a built-in with one more argument, and gives that.
    pub fn result_of(&mut self, name: &str, args: &[&Pattern]) -> Pattern {
        let result = self.variable();
        self.run(name, &[args, &[&result]].concat());
        result
    }

    pub fn unify(&mut self, a: &Pattern, b: &Pattern) {
        self.push(Op::Unify([a.clone(), b.clone()]));
    }

    /// The number of choice points now.
    pub fn height(&mut self) -> Pattern {
        let var = self.new_var();
        self.push(Op::Height(var));
        Pattern::Var(var)
    }

    /// Pushes a choice point that only marks the state, and gives its height.
    pub fn landmark(&mut self) -> Pattern {
        let var = self.new_var();
        self.push(Op::Landmark(var));
        Pattern::Var(var)
    }

    /// Checks that an argument of the built-in being expanded has no value yet.
    pub fn require_unbound(&mut self, arg: &Pattern) {
        self.push(Op::UnlessNew(
            builtins::internal("Unbound"),
            vec![arg.clone(), Pattern::Atomic(self.builtin)],
        ));
    }

    pub fn cut(&mut self, height: &Pattern) {
        self.push(Op::Cut(height.clone()));
    }

    pub fn once(&mut self, write: impl FnOnce(&mut Self)) {
        let height = self.height();
        write(self);
        self.cut(&height);
    }

    /// Runs steps through all their solutions, and undoes them.
    pub fn exhaust(&mut self, write: impl FnOnce(&mut Self)) {
        self.nest(|x| Op::Exhaust { steps: x.block(write), fallible: false });
    }

    /// The same, for steps that may fail the whole by cutting to the height that they are given.
    pub fn exhaust_or_fail(&mut self, write: impl FnOnce(&mut Self, &Pattern)) {
        let height = self.height();
        self.nest(|x| Op::Exhaust { steps: x.block(|x| write(x, &height)), fallible: true });
    }

    /// Runs `otherwise` only if `first` has no solution, and takes one solution of `first`.
    pub fn first_or(&mut self, first: impl FnOnce(&mut Self), otherwise: impl FnOnce(&mut Self)) {
        let height = self.height();
        let first = |x: &mut Self| {
            first(x);
            x.cut(&height);
        };
        self.nest(|x| Op::Branch(Branching::InOrder, vec![x.block(first), x.block(otherwise)]));
    }

    /// The variables of some patterns, as a list.
    pub fn variables_of(&self, patterns: &[Pattern]) -> Pattern {
        let mut vars = Vec::new();
        patterns.iter().for_each(|pattern| pattern.each_var(&mut |var| vars.push(var)));
        vars.sort_unstable();
        vars.dedup();
        Pattern::List(vars.into_iter().map(Pattern::Var).collect())
    }

    /// The same without those that the method names nowhere else: they come with no value, and nothing
    /// reads the one that they get. A built-in around this one might, so there all are given.
    pub fn outer_variables_of(&self, patterns: &[Pattern]) -> Vec<Pattern> {
        let is_inner = |var| self.depth == 1 && self.mentions.get(var) == Some(&occurrences(var, patterns));
        let all = self.variables_of(patterns);
        all.parts().iter().filter(|variable| !variable.as_var().is_some_and(is_inner)).cloned().collect()
    }

    /// Evaluates the globals, arithmetic and lambdas in a pattern, leaving plain data.
    pub(super) fn data(&mut self, pattern: &Pattern) -> Pattern {
        match pattern {
            Pattern::Global(id, span) => match self.compiler.defs.fixed(pattern) {
                Some(word) if Builtin::of(word).is_some_and(|builtin| builtin.is_value()) => {
                    let value = self.variable();
                    self.call_builtin(word, vec![value.clone()]);
                    value
                }
                Some(word) => Pattern::Atomic(word),
                None => {
                    let var = self.new_var();
                    let outer = std::mem::replace(&mut self.span, *span);
                    self.push(Op::Read(var, self.compiler.defs.resolve(*id)));
                    self.span = outer;
                    Pattern::Var(var)
                }
            },
            Pattern::List(parts) => Pattern::List(self.all_data(parts)),
            Pattern::Cons(parts) => Pattern::Cons(self.all_data(parts)),
            Pattern::Structure(parts) => Pattern::Structure(self.all_data(parts)),
            Pattern::Arith(operator, operands) => self.arithmetic(*operator, operands),
            Pattern::Lambda(parts) => {
                let parts = Pattern::List(self.all_data(parts));
                self.result_of("MakeLambda", &[&parts])
            }
            Pattern::Atomic(_) | Pattern::Var(_) | Pattern::Text(_) => pattern.clone(),
        }
    }

    fn all_data(&mut self, patterns: &[Pattern]) -> Vec<Pattern> {
        patterns.iter().map(|pattern| self.data(pattern)).collect()
    }

    fn arithmetic(&mut self, operator: Operator, operands: &[Pattern]) -> Pattern {
        let mut operands = self.all_data(operands);
        operator.supply_operands(&mut operands, Pattern::count);
        let first = operands.remove(0);
        operands.into_iter().fold(first, |a, b| self.compute(operator, a, b))
    }

    fn compute(&mut self, operator: Operator, a: Pattern, b: Pattern) -> Pattern {
        let var = self.new_var();
        self.push(Op::Compute(var, operator, [a, b]));
        Pattern::Var(var)
    }

    fn read(&mut self, global: usize) -> Pattern {
        self.data(&Pattern::Global(global, self.span))
    }

    /// Adds to a counter, and gives what it held before.
    pub(super) fn advance(&mut self, counter: usize) -> Pattern {
        let before = self.read(counter);
        let after = self.compute(Operator::Add, before.clone(), Pattern::count(1));
        self.push(Op::Assign(counter, after));
        before
    }

    pub(super) fn statement(&mut self, goal: &Goal) {
        self.span = goal.span;
        let defs = self.compiler.defs;
        let mut data = self.all_data(goal.patterns());
        match &goal.kind {
            GoalKind::Text(tokens) if defs.needs(Needs::PARSE) => {
                for chunk in tokens.chunks(256) {
                    self.call_builtin(
                        builtins::named("Say"),
                        chunk.iter().copied().map(Pattern::Atomic).collect(),
                    );
                }
            }
            GoalKind::Text(tokens) => self.push(Op::Text(tokens.clone())),
            GoalKind::Call(_) => self.call(data, false),
            GoalKind::Show(_) => self.show(&data[0], &data[1], &data[2]),
            GoalKind::Bind(_) => self.unify(&data[0], &data[1]),
            GoalKind::Set(global, _) => self.push(Op::Assign(defs.resolve(*global), data.remove(0))),
            GoalKind::Now(truths, _) => {
                truths.iter().zip(data).for_each(|(&holds, fact)| self.now(holds, fact))
            }
            GoalKind::Add(global, _) => self.run("Add", &[&Pattern::count(defs.resolve(*global)), &data[0]]),
            GoalKind::RemoveNext(global, _) => {
                self.run("RemoveNext", &[&Pattern::count(defs.resolve(*global)), &data[0]])
            }
            &GoalKind::Cool { calls, threshold, duration } => {
                let (calls, shut_until) = (self.read(calls), self.read(threshold));
                self.push(Op::Compare(Comparison::GREATER, [calls.clone(), shut_until]));
                let shut_until = self.compute(Operator::Add, calls, Pattern::Atomic(duration));
                self.push(Op::Assign(threshold, shut_until));
            }
            GoalKind::Block(order, branches) => {
                let branching = match *order {
                    Order::Written => Branching::InOrder,
                    Order::Random => Branching::Random,
                    Order::Sequence(counter) => Branching::Numbered(self.advance(counter)),
                };
                self.nest(|x| {
                    let branch =
                        |goals: &Vec<Goal>| x.block(|x| goals.iter().for_each(|goal| x.statement(goal)));
                    Op::Branch(branching, branches.iter().map(branch).collect())
                });
            }
        }
    }

    fn show(&mut self, task: &Pattern, subject: &Pattern, mention: &Pattern) {
        match task.as_atomic().map(|task| self.compiler.defs.arity_of(task)) {
            None => self.run("Show", &[task, subject, mention]),
            Some(Some(2)) => {
                let related = self.variable();
                self.call(vec![task.clone(), subject.clone(), related.clone()], false);
                self.call(vec![mention.clone(), related], false);
            }
            Some(_) => self.call(vec![task.clone(), subject.clone()], false),
        }
    }

    fn now(&mut self, holds: bool, fact: Pattern) {
        match self.task_of(&fact) {
            Some(task) => self.push(Op::Now(task, holds, fact.parts()[1..].to_vec())),
            None => self.run("Now", &[&Pattern::Atomic(Word::bool(holds)), &fact]),
        }
    }

    /// The task that a goal written out in full calls, if it is given the right number of arguments.
    fn task_of(&self, goal: &Pattern) -> Option<TaskId> {
        let Pattern::List(parts) = goal else { return None };
        let task = parts.first()?.as_atomic()?.as_task()?;
        (self.optimises() && self.compiler.defs.tasks[task].arity == parts.len() - 1).then_some(task)
    }

    pub fn goals(&mut self, goals: &[Pattern]) {
        goals.iter().for_each(|goal| self.goal(goal));
    }

    pub fn goal(&mut self, goal: &Pattern) {
        self.goal_with(goal, &[], false);
    }

    /// Runs a goal with more arguments added to it.
    pub fn goal_with(&mut self, goal: &Pattern, more: &[Pattern], direct: bool) {
        match goal {
            Pattern::List(parts) if !parts.is_empty() && self.optimises() => {
                self.call([parts, more].concat(), direct)
            }
            _ => {
                let link = if direct { Link::DirectGoal } else { Link::Goal };
                self.push(Op::Apply(link, [std::slice::from_ref(goal), more].concat()));
            }
        }
    }

    /// Tests that a goal has no solution without making a choice point, if it only searches rows or entries.
    pub fn absence_of(&mut self, goal: &Pattern) -> bool {
        let search = self.task_of(goal).and_then(|task| self.search_of(task, &goal.parts()[1..]));
        match search {
            Some(Op::Rows(task, _, args)) => self.push(Op::Rows(task, Search::Absence, args)),
            Some(Op::Entries(task, _, args)) => self.push(Op::Entries(task, Search::Absence, args)),
            _ => return false,
        }
        true
    }

    /// Whether a goal does nothing but search rows or entries.
    pub fn only_searches(&self, goal: &Pattern) -> bool {
        self.task_of(goal).is_some_and(|task| self.search_of(task, &goal.parts()[1..]).is_some())
    }

    /// The search that does all that a call would, if there is one.
    fn search_of(&self, id: TaskId, args: &[Pattern]) -> Option<Op> {
        let defs = self.compiler.defs;
        let task = &defs.tasks[id];
        let is_special =
            task.is(Traits::REMEMBERED.and(Traits::SUFFIX).and(Traits::RANDOM)) || task.meta.is_some();
        if is_special || !self.compiler.specialises() || !task.rules.is_empty() || !task.is(Traits::FALLIBLE)
        {
            None
        } else if task.is(Traits::FLUENT) {
            (task.method_count() == 0).then(|| Op::Entries(id, Search::Every, args.to_vec()))
        } else {
            let search = if task.is(Traits::RETRIABLE) { Search::Every } else { Search::First };
            (!defs.may_have_entries(id) && !defs.is_recorded(id)).then(|| Op::Rows(id, search, args.to_vec()))
        }
    }

    pub(super) fn call(&mut self, mut call: Vec<Pattern>, direct: bool) {
        let defs = self.compiler.defs;
        let callee = call[0].as_atomic().unwrap_or(Word::NULL);
        let count = call.len() - 1;
        if let Some(id) = callee.as_task()
            && let task = &defs.tasks[id]
            && task.arity == count
            && !task.is(Traits::SUFFIX)
        {
            let args = call.split_off(1);
            let infallible =
                !task.is(Traits::FALLIBLE) && !defs.may_have_entries(id) && (direct || task.meta.is_none());
            let search = self.search_of(id, &args);
            self.push(search.unwrap_or(Op::Call { callee, args, direct, infallible }));
        } else if Builtin::of(callee).is_some_and(|builtin| builtin.accepts(count)) {
            self.call_builtin(callee, call.split_off(1));
        } else if direct {
            self.push(Op::Apply(Link::DirectGoal, vec![Pattern::List(call)]));
        } else {
            self.push(Op::Apply(Link::Value, call));
        }
    }

    fn call_builtin(&mut self, callee: Word, args: Vec<Pattern>) {
        let Some(builtin) = Builtin::of(callee) else { return };
        match builtin.run {
            Run::Step(_) => self.push(Op::Call { callee, args, direct: true, infallible: false }),
            Run::Expand(expand) => {
                let outer = std::mem::replace(&mut self.builtin, callee);
                self.depth += 1;
                let steps = self.block(|x| expand(x, &args));
                self.depth -= 1;
                match &steps[..] {
                    [first, .., last]
                        if steps.iter().any(|step| matches!(step.op, Op::Height(_) | Op::Landmark(_))) =>
                    {
                        let (position, end) = (first.position, last.end);
                        self.steps.push(Step { op: Op::Group(steps), span: self.span, position, end });
                    }
                    _ => self.steps.extend(steps),
                }
                self.builtin = outer;
            }
            _ => self.push(Op::Native(builtin, args)),
        }
    }
}
