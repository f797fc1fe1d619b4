//! Choosing among a task's methods: by switches on the arguments, then in order or at random.

use std::sync::Arc;

use hashbrown::HashMap;

use super::assemble::Assembler;
use super::method::Split;
use super::switch::{Case, Shape, Switch, TupleSwitch};
use super::{BACKTRACK, Compiler, FIRST_ARGUMENT, Instr, Label, Plan, Slot, Version};
use crate::fault::Result;
use crate::program::{Pattern, Traits};
use crate::term::{WINDOW, Word};
use crate::vm::Weights;

/// Code that is compiled when it is first reached.
#[derive(Clone)]
pub enum Job {
    Enter(Version),
    Select(Arc<Plan>, Candidates),
    /// The same, once a switch has found this value in the last argument that it looked at.
    Found(Arc<Plan>, Candidates, Word),
    /// The candidates in turn, from this one on.
    Chain(Arc<Plan>, Arc<[u32]>, usize),
    /// The candidates in turn, the first of them knowing that an argument has been taken apart.
    Unpacked(Arc<Plan>, Arc<[u32]>, Split),
    /// One method of a lottery, and the address of the `Redraw` to go to if it fails.
    Drawn(Arc<Plan>, u32, Label),
    NoMethod(Arc<Plan>),
}

/// Methods that may match.
#[derive(Clone)]
pub struct Candidates {
    /// Every method, in the order of trying.
    order: Arc<[u32]>,
    /// Positions in that order. Groups are shared among the cases of a switch, and merged only if needed.
    groups: Vec<Arc<[u32]>>,
    /// The first argument that no switch has looked at.
    argument: usize,
}

impl Candidates {
    pub fn all(order: Arc<[u32]>) -> Candidates {
        Candidates { groups: vec![(0..order.len() as u32).collect()], order, argument: 0 }
    }

    fn positions(&self) -> Vec<u32> {
        let mut positions = self.groups.concat();
        positions.sort();
        positions
    }
}

/// The methods that have one of the wanted shapes.
fn rivals(methods: &[u32], shapes: &[Shape], wanted: &[Shape]) -> Arc<[u32]> {
    methods
        .iter()
        .zip(shapes)
        .filter(|(_, shape)| wanted.contains(shape))
        .map(|(&method, _)| method)
        .collect()
}

impl Compiler<'_> {
    /// Compiles what a stub stands for, and gives its address.
    pub fn compile_stub(&mut self, stub: Label, number: usize) -> Result<Label> {
        let Some((job, _)) = &self.code.jobs[number] else { return Ok(BACKTRACK) };
        let target = match job.clone() {
            Job::Enter(version) => self.enter(version),
            Job::Select(plan, candidates) => self.assemble(plan, |code| code.select(candidates)),
            Job::Found(plan, candidates, value) => {
                let mut plan = Plan::clone(&plan);
                plan.known.push((candidates.argument - 1, value));
                self.assemble(Arc::new(plan), |code| code.select(candidates))
            }
            Job::Chain(plan, methods, first) => self.assemble(plan, |code| code.chain(methods, first, None)),
            Job::Unpacked(plan, methods, split) => self.assemble(plan, |code| {
                code.reserve_through(split.parts + (WINDOW - 2) as Slot);
                code.chain(methods, 0, Some(split));
            }),
            Job::Drawn(plan, method, redraw) => {
                self.assemble(plan, |code| code.method(method as usize, redraw, None))
            }
            Job::NoMethod(plan) => self.assemble(plan, |code| code.emit(Instr::NoMethod)),
        }?;
        self.code.replace_stub(stub, number, target);
        Ok(target)
    }

    fn assemble(&mut self, plan: Arc<Plan>, write: impl FnOnce(&mut Assembler)) -> Result<Label> {
        let mut assembler = Assembler::new(self, plan);
        write(&mut assembler);
        assembler.finish()
    }
}

impl Assembler<'_, '_> {
    /// Where to go when no method is left.
    pub fn no_more_methods(&mut self) -> Label {
        if self.plan.traits.has(Traits::FALLIBLE) || self.plan.guard.is_some() {
            return BACKTRACK;
        }
        self.compiler.code.stub(Job::NoMethod(self.plan.clone()))
    }

    pub fn select(&mut self, candidates: Candidates) {
        let positions = candidates.positions();
        let methods: Arc<[u32]> =
            positions.iter().map(|&position| candidates.order[position as usize]).collect();
        let is_random = self.plan.traits.has(Traits::RANDOM) && methods.len() > 1;
        let Some((argument, shapes)) = self.telling_argument(&methods, candidates.argument) else {
            return if is_random { self.lottery(&methods) } else { self.chain(methods, 0, None) };
        };
        let term = FIRST_ARGUMENT + argument as Slot;
        let takes_lists = |shape: &Shape| shape.is_list() || *shape == Shape::Anything;
        let for_lists: Vec<_> = methods
            .iter()
            .zip(&shapes)
            .filter(|(_, shape)| takes_lists(shape))
            .map(|(&method, _)| method)
            .collect();
        let splits = !is_random
            && for_lists.len() <= 3
            && shapes.iter().find(|shape| takes_lists(shape)) == Some(&Shape::List)
            && matches!(*self.plan.task.parameter(for_lists[0] as usize, argument), Pattern::Cons(_))
            && (for_lists.len() == 1 || self.telling_argument(&for_lists, argument + 1).is_none());
        let is_worth_a_switch =
            methods.len() > 3 || self.plan.traits.has(Traits::RETRIABLE.and(Traits::RANDOM));
        if splits {
            // Recursion down a list is so common that its case comes first, in line.
            let (head, tail, otherwise) = (self.slot(), self.slot(), self.label());
            self.emit(Instr::Split { term, head, tail, otherwise });
            self.chain(for_lists.into(), 0, Some(Split { argument, parts: head }));
            self.place(otherwise);
            self.end_of_list(argument, &methods, &shapes);
        }
        if is_worth_a_switch && !is_random && !splits {
            self.switch_tuples(argument, &methods, &shapes);
        }
        if is_worth_a_switch {
            self.switch(term, &positions, &shapes, Candidates { argument: argument + 1, ..candidates });
        } else if splits {
            let to = self.compiler.code.stub(Job::Chain(self.plan.clone(), methods, 0));
            self.emit(Instr::Jump { to });
        } else {
            self.chain(methods, 0, None);
        }
    }

    /// The first argument that tells some of the methods apart, and what each expects of it.
    fn telling_argument(&self, methods: &[u32], first: usize) -> Option<(usize, Vec<Shape>)> {
        let task = &self.plan.task;
        if !self.compiler.code.options.optimise || methods.len() < 2 {
            return None;
        }
        // Evaluating a parameter may be an error, which skipping its method for a later one would hide.
        let evaluates = |method: u32, argument| {
            let mut found = false;
            let is_evaluated = |part: &Pattern| {
                matches!(part, Pattern::Global(..) | Pattern::Arith(..))
                    && self.compiler.defs.fixed(part).is_none()
            };
            task.parameter(method as usize, argument).walk(&mut |part| found |= is_evaluated(part));
            found
        };
        let evaluated_from: Vec<_> = methods
            .iter()
            .map(|&method| (0..task.arity).find(|&argument| evaluates(method, argument)))
            .collect();
        (first..task.arity).filter(|&argument| !self.plan.is_result(argument)).find_map(|argument| {
            let shape = |(&method, evaluated): (&u32, &Option<usize>)| match evaluated {
                Some(from) if *from <= argument => Shape::Anything,
                _ => Shape::of(&task.parameter(method as usize, argument), self.compiler.defs),
            };
            let shapes: Vec<_> = methods.iter().zip(&evaluated_from).map(shape).collect();
            shapes.iter().any(|&other| other != shapes[0]).then_some((argument, shapes))
        })
    }

    /// A short cut for `[]`, if the first method that could match it asks for just that.
    fn end_of_list(&mut self, argument: usize, methods: &[u32], shapes: &[Shape]) {
        let nil = Pattern::List(Vec::new());
        let rivals = rivals(methods, shapes, &[Shape::of(&nil, self.compiler.defs), Shape::Anything]);
        let first = methods.iter().position(|method| rivals.first() == Some(method));
        if first.is_some_and(|first| {
            shapes[first] != Shape::Anything
                && *self.plan.task.parameter(methods[first] as usize, argument) == nil
        }) && self.telling_argument(&rivals, argument + 1).is_none()
        {
            let to = self.compiler.code.stub(Job::Unpacked(
                self.plan.clone(),
                rivals,
                Split { argument, parts: 0 },
            ));
            self.emit(Instr::IfNil { term: FIRST_ARGUMENT + argument as Slot, to });
        }
    }

    /// A short cut for tuples that start with a word, as terms like `[add ?a ?b]` do. It covers each
    /// word that leads to few methods, the first of which spells the tuple out.
    fn switch_tuples(&mut self, argument: usize, methods: &[u32], shapes: &[Shape]) {
        if methods.len() > 64 {
            return;
        }
        let plan = self.plan.clone();
        let (mut tuples, mut parts) = (Vec::new(), None);
        for (&method, &shape) in methods.iter().zip(shapes) {
            let rivals = rivals(methods, shapes, &[shape, Shape::List, Shape::Anything]);
            if let Pattern::List(cells) = &*plan.task.parameter(method as usize, argument)
                && let [Pattern::Atomic(word), ..] = cells[..]
                && matches!(shape, Shape::Key(_))
                && word.is_symbol()
                && cells.len() <= WINDOW
                && rivals[0] == method
                && self.telling_argument(&rivals, argument + 1).is_none()
            {
                let parts = *parts.get_or_insert_with(|| [(); WINDOW - 1].map(|()| self.slot())[0]);
                let job = Job::Unpacked(plan.clone(), rivals, Split { argument, parts });
                tuples.push((word, cells.len(), self.compiler.code.stub(job)));
            }
        }
        if let Some(to) = parts {
            let table = TupleSwitch::new(self.compiler.code, &tuples);
            self.emit(Instr::SwitchTuple { term: FIRST_ARGUMENT + argument as Slot, to, table });
        }
    }

    fn switch(&mut self, term: Slot, positions: &[u32], shapes: &[Shape], rest: Candidates) {
        let group = |wanted: &dyn Fn(Shape) -> bool| -> Arc<[u32]> {
            positions
                .iter()
                .zip(shapes)
                .filter(|&(_, &shape)| wanted(shape))
                .map(|(&position, _)| position)
                .collect()
        };
        let (anything, any_list) =
            (group(&|shape| shape == Shape::Anything), group(&|shape| shape == Shape::List));
        let mut cases: Vec<_> = Case::ALL
            .iter()
            .map(|case| match case {
                Case::Unbound => vec![positions.into()],
                Case::SomeList => vec![anything.clone(), group(&Shape::is_list)],
                Case::OtherList => vec![anything.clone(), any_list.clone()],
                Case::Structure => vec![anything.clone(), group(&|shape| shape == Shape::Structure)],
                Case::Other => vec![anything.clone()],
            })
            .collect();
        // If no method asks what a list starts with, it is enough to know that it is one.
        let asks = |shape: &Shape| shape.is_list() && *shape != Shape::List;
        if !any_list.is_empty() && !shapes.iter().any(asks) {
            let groups = cases[Case::OtherList as usize].clone();
            let to = self
                .compiler
                .code
                .stub(Job::Select(self.plan.clone(), Candidates { groups, ..rest.clone() }));
            self.emit(Instr::IfList { term, to });
        }
        let mut keys = Vec::new();
        let mut keyed: HashMap<u64, Vec<u32>> = HashMap::new();
        for (&position, shape) in positions.iter().zip(shapes) {
            if let &Shape::Key(key) = shape {
                keyed.entry(key).or_insert_with(|| (keys.push(key), Vec::new()).1).push(position);
            }
        }
        for &key in &keys {
            let lists = Shape::Key(key).is_list().then(|| any_list.clone());
            cases.push([anything.clone(), keyed[&key][..].into()].into_iter().chain(lists).collect());
        }
        let values = Case::ALL.map(|_| None).into_iter().chain(keys.iter().map(|&key| Some(Word(key))));
        let stub = |(groups, value): (_, Option<Word>)| {
            let plan = self.plan.clone();
            let candidates = Candidates { order: rest.order.clone(), groups, argument: rest.argument };
            self.compiler.code.stub(match value.filter(|value| value.is_atomic()) {
                Some(value) => Job::Found(plan, candidates, value),
                None => Job::Select(plan, candidates),
            })
        };
        let labels: Vec<_> = cases.into_iter().zip(values).map(stub).collect();
        let table = Switch::new(self.compiler.code, &keys, &labels);
        self.emit(Instr::Switch { term, table });
    }

    fn chain(&mut self, methods: Arc<[u32]>, first: usize, split: Option<Split>) {
        let otherwise = if first + 1 < methods.len() {
            self.compiler.code.stub(Job::Chain(self.plan.clone(), methods.clone(), first + 1))
        } else {
            self.no_more_methods()
        };
        match methods.get(first) {
            Some(&method) => self.method(method as usize, otherwise, split),
            None => self.emit(Instr::Jump { to: otherwise }),
        }
    }

    fn lottery(&mut self, methods: &[u32]) {
        // The methods are compiled later, so they need a way to the redraw that has an address already.
        let code = &mut *self.compiler.code;
        let bridge = code.stub(Job::NoMethod(self.plan.clone()));
        let labels: Vec<_> =
            methods.iter().map(|&method| code.stub(Job::Drawn(self.plan.clone(), method, bridge))).collect();
        let weights =
            Weights::new(methods.iter().map(|&method| self.plan.task.weight(method as usize)).collect());
        let (redraw, exhausted) = (self.label(), self.no_more_methods());
        self.draw(weights, &labels, self.plan.drawn, redraw, exhausted);
        self.bridges.push((bridge, redraw));
    }
}
