//! The way into a task: its metatask, observer, entries and counter, before any method is chosen.

use std::sync::Arc;

use super::assemble::Assembler;
use super::select::{Candidates, Job};
use super::{BACKTRACK, Compiler, FIRST_ARGUMENT, Instr, Label, NO_SLOT, Operand, Slot};
use crate::builtins::{self, Builtin, Run};
use crate::fault::Result;
use crate::program::{
    Definitions, Lowerer, Method, NO_FILE, NOWHERE, PROGRAM, Pattern, Task, TaskId, Traits,
};
use crate::term::{Lifetime, Word};

/// One way of compiling a task or built-in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Version {
    pub callee: Word,
    pub arity: usize,
    /// A bit for each argument that is a destination.
    pub results: u32,
    pub layer: Layer,
}

impl Version {
    pub const MOST_RESULTS: usize = 32;
}

/// How much of the way in has been passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Layer {
    Outer,
    /// Past the metatask.
    Direct,
    /// Past the metatask, and only the method at this position is to be tried.
    Only(u32),
    /// Past telling the observer.
    Watched,
    /// Found to have become a fluent.
    Fluent,
    /// Past telling the observer, on the way to one method.
    Method(u32),
}

/// What all the code of one version has in common.
#[derive(Clone)]
pub struct Plan {
    pub number: u32,
    pub task: Arc<Task>,
    /// Only tasks of the program have one.
    pub id: Option<TaskId>,
    pub results: u32,
    pub traits: Traits,
    /// Whether its frames are left out of a chain of calls.
    pub hidden: bool,
    /// The methods that a random task has tried.
    pub drawn: Slot,
    /// The height of the choice point that reports a `[retriable]` call which never succeeds.
    pub guard: Option<Slot>,
    /// How many entries there were at the call, and after that how long the output was.
    pub entries: Option<Slot>,
    pub first_free_slot: usize,
    /// The arguments that switches have found to hold these values, in the code that they lead to.
    pub known: Vec<(usize, Word)>,
}

impl Plan {
    pub fn is_result(&self, position: usize) -> bool {
        position < Version::MOST_RESULTS && self.results >> position & 1 != 0
    }

    pub fn argument_slots(&self) -> impl Iterator<Item = Slot> + use<> {
        (FIRST_ARGUMENT..).take(self.task.arity)
    }

    fn argument_cells(&self) -> Vec<Operand> {
        self.argument_slots().map(Operand::Slot).collect()
    }
}

impl Compiler<'_> {
    /// Whether frames and arguments may differ from what the source says, unseen by any observer.
    pub(super) fn specialises(&self) -> bool {
        self.code.options.optimise && !self.code.options.watched
    }

    pub(super) fn gives_results(&self, callee: Word, direct: bool) -> bool {
        self.specialises()
            && callee.as_task().is_some_and(|id| {
                let task = &self.defs.tasks[id];
                let draws_rows = task.is(Traits::RANDOM) && task.rules.is_empty();
                (direct || task.meta.is_none())
                    && !draws_rows
                    && !self.defs.may_have_entries(id)
                    && !self.defs.is_recorded(id)
            })
    }

    fn plan(&mut self, task: Arc<Task>, id: Option<TaskId>, results: u32, traits: Traits) -> Arc<Plan> {
        let mut first_free_slot = usize::from(FIRST_ARGUMENT) + task.arity;
        let mut reserve = |wanted: bool, count: usize| {
            first_free_slot += if wanted { count } else { 0 };
            wanted.then(|| (first_free_slot - count) as Slot)
        };
        let drawn = reserve(traits.has(Traits::RANDOM), 1).unwrap_or_default();
        let guard = reserve(traits.has(Traits::RETRIABLE) && !traits.has(Traits::FALLIBLE), 1);
        let entries = reserve(traits.has(Traits::FLUENT.and(Traits::REMEMBERED)), 2);
        let (number, hidden) = (self.code.plans.len() as u32, id.is_none());
        let plan = Arc::new(Plan {
            number,
            task,
            id,
            results,
            traits,
            hidden,
            drawn,
            guard,
            entries,
            first_free_slot,
            known: Vec::new(),
        });
        self.code.plans.push(plan.clone());
        plan
    }

    /// Compiles a task that is not part of the program: a query, or the workings of a built-in.
    pub fn enter_unlisted(&mut self, task: Arc<Task>) -> Result<Label> {
        let traits = task.traits();
        let plan = self.plan(task, None, 0, traits);
        Assembler::new(self, plan).enter()
    }

    pub(super) fn enter(&mut self, version: Version) -> Result<Label> {
        let Some(id) = version.callee.as_task() else {
            let task = self.builtin_task(version.callee, version.arity);
            return self.enter_unlisted(task);
        };
        let task = self.defs.tasks[id].clone();
        if let Some(meta) = task.meta.as_ref().filter(|_| version.layer == Layer::Outer) {
            let goal = |args: &[Pattern]| Pattern::List([&[Pattern::Atomic(version.callee)], args].concat());
            let method = Method::forwarding(task.arity, |args| [&meta[..], &[goal(args)]].concat(), NOWHERE);
            return self.enter_unlisted(Arc::new(predicate(&task.name, task.arity, [method])));
        }
        if self.code.options.watched && version.layer < Layer::Watched {
            let layer = if let Layer::Only(position) = version.layer {
                Layer::Method(position)
            } else {
                Layer::Watched
            };
            let inner = self.code.entry(Version { layer, ..version });
            let plan = self.plan(Arc::new(predicate(&task.name, task.arity, [])), None, 0, Traits::PREDICATE);
            return Assembler::new(self, plan).watch(version.callee, inner);
        }
        if let Layer::Only(position) | Layer::Method(position) = version.layer {
            let plan = self.plan(task, Some(id), 0, Traits::PREDICATE);
            let mut assembler = Assembler::new(self, plan);
            assembler.method(position as usize, BACKTRACK, None);
            return assembler.finish();
        }
        let fluent = (version.layer == Layer::Fluent).then_some(Traits::PREDICATE.and(Traits::FLUENT));
        let traits = task.traits().and(fluent.unwrap_or_default());
        let plan = self.plan(task, Some(id), version.results, traits);
        let stub = self.code.entry(version);
        let mut assembler = Assembler::new(self, plan);
        assembler.stub = stub;
        if fluent.is_none() && assembler.compiler.defs.may_become_fluent(id) {
            let to = assembler.compiler.code.entry(Version { layer: Layer::Fluent, ..version });
            assembler.emit(Instr::IfFluent { task: id as u32, to });
        }
        assembler.enter()
    }

    /// A built-in as a task: its source if it is written in Step, or else one call of it.
    fn builtin_task(&mut self, callee: Word, arity: usize) -> Arc<Task> {
        let make = || {
            let mut methods = Vec::new();
            if let Some(Run::Step(source)) = Builtin::of(callee).map(|builtin| builtin.run) {
                crate::syntax::parse(source, NO_FILE, &mut |decl| {
                    let mut no_names = Definitions::default();
                    let mut lowerer = Lowerer::new(&mut no_names, self.symbols, PROGRAM, Lifetime::Code);
                    methods.extend(decl.map(|decl| lowerer.method(&decl.args, &decl.body, 1.0, NOWHERE)));
                });
            } else {
                methods.push(Method::forwarding(
                    arity,
                    |args| [&[Pattern::Atomic(callee)], args].concat(),
                    NOWHERE,
                ));
            }
            Arc::new(predicate(Builtin::of(callee).map_or("", |builtin| builtin.name), arity, methods))
        };
        self.code.builtin_tasks.entry((callee, arity)).or_insert_with(make).clone()
    }
}

fn predicate(name: &str, arity: usize, methods: impl IntoIterator<Item = Method>) -> Task {
    let rules = methods.into_iter().collect();
    Task { annotated: Traits::PREDICATE, rules, ..Task::new(name, arity, PROGRAM, NOWHERE) }
}

impl Assembler<'_, '_> {
    fn enter(mut self) -> Result<Label> {
        let plan = self.plan.clone();
        if let Some(height) = plan.guard {
            let otherwise = self.compiler.code.stub(Job::NoMethod(plan.clone()));
            self.emit(Instr::Try { otherwise, size: 0, height, since_call: false });
        }
        if let (Some(id), Some(count)) = (plan.id, plan.entries) {
            self.answer_from_entries(id, count);
        }
        if let Some(calls) = plan.task.calls {
            self.write(&[], |x| _ = x.advance(calls));
        }
        if !self.search_rows() {
            let methods = plan.task.try_order();
            self.select(Candidates::all(methods.into()));
        }
        self.finish()
    }

    /// Offers the entries, and leaves the code that follows to try the methods.
    fn answer_from_entries(&mut self, id: TaskId, count: Slot) {
        let plan = self.plan.clone();
        let (task, cells) = (Operand::Atomic(Word::task(id)), plan.argument_cells());
        let (methods, undecided, found) = (self.label(), self.label(), self.label());
        if !plan.traits.has(Traits::REMEMBERED) {
            let args = self.operands(&cells);
            self.emit(Instr::Entry {
                task: id as u32,
                args,
                holds: found,
                denied: BACKTRACK,
                missing: methods,
            });
        }
        self.test_else(undecided, |this| {
            this.native_with(builtins::internal("HasEntry"), &[&[task], &cells[..]].concat(), 0)
        });
        plan.guard.into_iter().for_each(|height| self.emit(Instr::Commit { height }));
        self.search_entries(id, false, &cells);
        self.place(found);
        self.emit(Instr::Return);

        self.place(undecided);
        let height = self.try_else(methods, false);
        self.search_entries(id, false, &cells);
        let dropped = if plan.traits.has(Traits::RETRIABLE) { plan.guard } else { Some(height) };
        dropped.into_iter().for_each(|height| self.emit(Instr::Commit { height }));
        self.emit(Instr::Return);

        self.place(methods);
        self.native_with(builtins::internal("EntryCount"), &[task], count);
        self.native_with(builtins::internal("OutputLength"), &[], count + 1);
    }

    /// Tells the observer of the call, of each solution and retry, and of the failure at the end.
    fn watch(mut self, task: Word, inner: Label) -> Result<Label> {
        let (failed, retried) = (self.label(), self.label());
        let call = self.slot();
        let cells = self.plan.argument_cells();
        self.native_with(
            builtins::internal("WatchCall"),
            &[&[Operand::Atomic(task)], &cells[..]].concat(),
            call,
        );
        let height = self.try_else(failed, false);
        let (args, more) = self.arguments(&self.plan.argument_slots().collect::<Vec<_>>());
        self.emit(Instr::Call { target: inner, back: 0, size: 0, result: NO_SLOT, args, more });
        let (call, done) = (Operand::Slot(call), self.label());
        self.test_else(done, |this| {
            this.native_with(builtins::internal("WatchExit"), &[call, Operand::Slot(height)], 0)
        });
        self.try_else(retried, false);
        self.place(done);
        self.emit(Instr::Return);
        for (label, name) in [(failed, "WatchFail"), (retried, "WatchRetry")] {
            self.place(label);
            self.native_with(builtins::internal(name), &[call], 0);
            self.emit(Instr::Backtrack);
        }
        self.finish()
    }
}
