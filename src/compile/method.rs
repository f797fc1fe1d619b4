//! One method: where it needs a choice point, and how soon it can drop it.
//!
//! The head and the tests that open the body fail by a jump to the next method. A choice point is made
//! only after them, and only if the task is retriable or the rest may fail. A task that is not retriable
//! drops it after the last step that may fail: from there the method is sure to succeed, so dropping
//! the other methods now is the same as dropping them on success, and the last call can be a jump.

use super::assemble::Assembler;
use super::emit::Owed;
use super::expand::Expander;
use super::op::{Step, Usage};
use super::{BACKTRACK, Instr, Label, Op, Plan, Search, Slot};
use crate::builtins;
use crate::program::{Definitions, Goal, GoalKind, Method, Needs, Pattern, Traits, Var};
use crate::term::Word;

/// Compiling a method takes far longer than searching for a row, and running it a little less.
const FEW_ROWS: usize = 16;

/// An argument that has been taken apart, and the first of the consecutive slots that hold its parts:
/// the head and tail of a list, or the cells of a tuple after the first.
#[derive(Clone, Copy)]
pub struct Split {
    pub argument: usize,
    pub parts: Slot,
}

/// Variables that already have slots.
type Given = Vec<(Var, Slot)>;

fn given_at(x: &mut Expander, given: &mut Given, slot: Slot) -> Pattern {
    given.push((x.new_var(), slot));
    Pattern::Var(given[given.len() - 1].0)
}

fn parts_after_split(parameter: Pattern) -> Vec<Pattern> {
    match parameter {
        Pattern::Cons(mut parts) if parts.len() > 2 => vec![parts.remove(0), Pattern::Cons(parts)],
        Pattern::Cons(parts) => parts,
        tuple => tuple.parts().iter().skip(1).cloned().collect(),
    }
}

/// Skips a solution that an entry overrides, and remembers one that it should.
fn defer_to_entries(x: &mut Expander, plan: &Plan, given: &mut Given, args: &[Pattern]) {
    let (Some(id), Some(slot)) = (plan.id, plan.entries) else { return };
    let task = Pattern::Atomic(Word::task(id));
    let mut run = |name, slot| {
        let at_call = given_at(x, given, slot);
        x.run(name, &[&task, &at_call].into_iter().chain(args).collect::<Vec<_>>());
    };
    run("HadNoEntry", slot);
    if plan.traits.has(Traits::REMEMBERED) {
        run("Remember", slot + 1);
    }
}

impl Assembler<'_, '_> {
    /// Expands and emits steps that are not part of any method.
    pub fn write(&mut self, names: &[Word], write: impl FnOnce(&mut Expander)) {
        let mut x = Expander::new(self.compiler, names, self.span);
        write(&mut x);
        let (steps, variables) = (x.steps, x.variables);
        self.begin(variables, &[], &steps, &[]);
        self.steps(&steps);
    }

    fn begin(&mut self, variables: usize, given: &[(Var, Slot)], steps: &[Step], owed: &[Owed]) {
        self.slots = vec![None; variables];
        given.iter().for_each(|&(var, slot)| self.slots[var] = Some(slot));
        let given: Vec<_> = given.iter().map(|&(var, _)| var).collect();
        self.usage =
            Usage::new(variables, &given, steps, &owed.iter().map(|(result, _)| result).collect::<Vec<_>>());
    }

    /// Searches the task's rows, if it has nothing else and nothing needs them tried as methods.
    pub fn search_rows(&mut self) -> bool {
        let plan = self.plan.clone();
        let (task, options) = (&plan.task, self.compiler.code.options);
        let is_random = plan.traits.has(Traits::RANDOM);
        let Some(id) = plan.id.filter(|_| task.rules.is_empty() && options.optimise) else { return false };
        let is_retriable = plan.traits.has(Traits::RETRIABLE);
        let needs_methods = self.compiler.defs.is_recorded(id) || (options.watched && !is_random);
        let is_quicker_as_code = !is_retriable && !is_random && task.method_count() <= FEW_ROWS;
        if needs_methods || is_quicker_as_code || (plan.entries.is_some() && !is_retriable) {
            return false;
        }
        let otherwise = self.no_more_methods();
        let mut x = Expander::new(self.compiler, &[], task.span);
        let (mut given, mut owed, mut args) = (Vec::new(), Vec::new(), Vec::new());
        for (position, slot) in plan.argument_slots().enumerate() {
            args.push(if plan.is_result(position) {
                x.variable()
            } else {
                given_at(&mut x, &mut given, slot)
            });
            owed.extend(plan.is_result(position).then(|| (args[position].clone(), slot)));
        }
        if is_random {
            let facts = Pattern::count(x.compiler.code.facts_of(id, task) as usize);
            x.run(
                if is_retriable { "ShuffledRows" } else { "RandomRow" },
                &[&facts].into_iter().chain(&args).collect::<Vec<_>>(),
            );
        } else {
            x.push(Op::Rows(id, if is_retriable { Search::Every } else { Search::First }, args.clone()));
        }
        defer_to_entries(&mut x, &plan, &mut given, &args);
        let (steps, variables) = (x.steps, x.variables);
        self.begin(variables, &given, &steps, &owed);
        self.attempt(&steps, &owed, otherwise);
        true
    }

    pub fn method(&mut self, index: usize, otherwise: Label, split: Option<Split>) {
        let plan = self.plan.clone();
        let method = plan.task.method(index);
        let defs = self.compiler.defs;
        let is_watched = self.compiler.code.options.watched && !method.span.is_nowhere();
        let mut x = Expander::new(self.compiler, &method.variables, method.span);
        if x.compiler.specialises() {
            x.mentions = mentions(&method, defs);
        }
        let (mut given, mut owed, mut args) = (Vec::new(), Vec::new(), Vec::new());
        for ((position, parameter), slot) in method.head.iter().enumerate().zip(plan.argument_slots()) {
            let parameter = x.data(parameter);
            if plan.is_result(position) {
                owed.push((parameter, slot));
                continue;
            }
            args.push(given_at(&mut x, &mut given, slot));
            match (split.filter(|split| split.argument == position), parameter) {
                (Some(split), parameter) => {
                    for (slot, part) in (split.parts..).zip(parts_after_split(parameter)) {
                        let found = given_at(&mut x, &mut given, slot);
                        x.unify(&found, &part);
                    }
                }
                (None, Pattern::Atomic(value)) if plan.known.contains(&(position, value)) => {}
                (None, parameter) => x.unify(&args[args.len() - 1], &parameter),
            }
        }
        let this = Pattern::Atomic(plan.id.map_or(Word::NULL, |id| Word::method(id, index)));
        let record = plan.id.filter(|&id| defs.is_recorded(id)).map(|id| {
            let call = Pattern::List([&[Pattern::Atomic(Word::task(id))], &args[..]].concat());
            x.result_of("Record", &[&this, &call])
        });
        if is_watched {
            watched_body(&mut x, &method, &this);
        } else {
            method.body.iter().for_each(|goal| x.statement(goal));
        }
        defer_to_entries(&mut x, &plan, &mut given, &args);
        if let Some(entry) = record.filter(|_| defs.needs(Needs::FRAMES)) {
            x.run("LeaveFrame", &[&entry]);
        }
        let (steps, variables) = (x.steps, x.variables);
        self.span = method.span;
        self.names.clone_from(&method.variables);
        self.begin(variables, &given, &steps, &owed);
        self.attempt(&steps, &owed, otherwise);
    }

    fn attempt(&mut self, steps: &[Step], owed: &[Owed], otherwise: Label) {
        let (tests, sure) = if self.compiler.code.options.optimise {
            let sure = steps.iter().rposition(|step| self.usage.can_fail(step)).map_or(0, |last| last + 1);
            (steps[..sure].iter().take_while(|step| step.op.is_test()).count(), sure)
        } else {
            (0, steps.len())
        };
        self.fail = otherwise;
        self.steps(&steps[..tests]);
        self.fail = BACKTRACK;
        let is_retriable = self.plan.traits.has(Traits::RETRIABLE);
        let height = (otherwise != BACKTRACK && (is_retriable || tests < sure))
            .then(|| self.try_else(otherwise, true));
        match if is_retriable { self.plan.guard } else { height } {
            Some(height) => {
                self.steps(&steps[tests..sure]);
                self.emit(Instr::Commit { height });
                self.last_steps(&steps[sure..], owed);
            }
            None => self.last_steps(&steps[tests..], owed),
        }
    }
}

/// How often each variable is named, unless the method prints them all.
fn mentions(method: &Method, defs: &Definitions) -> Vec<usize> {
    let printer = Some(builtins::named("PrintLocalBindings"));
    let (mut counts, mut prints_all) = (vec![0; method.variables.len()], false);
    method.walk_patterns(&mut |pattern| match *pattern {
        Pattern::Var(var) => counts[var] += 1,
        _ => prints_all |= defs.fixed(pattern) == printer,
    });
    if prints_all { Vec::new() } else { counts }
}

/// Tells the observer of the method, and of each goal with the variables that it names.
fn watched_body(x: &mut Expander, method: &Method, this: &Pattern) {
    x.run("WatchEnter", &[this]);
    for (position, goal) in method.body.iter().enumerate() {
        x.span = goal.span;
        let values =
            if matches!(goal.kind, GoalKind::Text(_)) { Vec::new() } else { named_values(method, goal) };
        x.run("WatchGoal", &[this, &Pattern::count(position), &Pattern::List(values)]);
        x.statement(goal);
    }
    x.run("WatchDone", &[this]);
}

/// Names and values in turn.
fn named_values(method: &Method, goal: &Goal) -> Vec<Pattern> {
    let mut values = Vec::new();
    goal.walk(&mut |goal| {
        for pattern in goal.patterns() {
            pattern.each_var(&mut |var| {
                if method.variables[var] != Word::NULL
                    && values.len() < 24
                    && !values.contains(&Pattern::Var(var))
                {
                    values.extend([Pattern::Atomic(method.variables[var]), Pattern::Var(var)]);
                }
            });
        }
    });
    values
}
