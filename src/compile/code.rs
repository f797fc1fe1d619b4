//! Compiled code, and the tables that its instructions refer to.

use std::sync::Arc;

use hashbrown::HashMap;

use super::effects::Summary;
use super::plan::{Plan, Version};
use super::select::Job;
use super::{Column, Instr, Label, Operand};
use crate::diagnostic::Span;
use crate::program::{NOWHERE, Task, TaskId};
use crate::term::Word;
use crate::vm::{Facts, Threaded, Weights};

/// Weights, and where in [`Code::arms`] theirs begin.
#[derive(Clone)]
pub struct Lottery {
    pub weights: Weights,
    pub arms: usize,
}

/// One way out of a switch or a lottery.
#[derive(Clone, Copy)]
pub struct Arm {
    pub key: u64,
    /// For a switch on tuples, the low half of the word that points at one.
    pub shape: u32,
    pub label: Label,
}

impl Arm {
    pub const NO_KEY: u64 = u64::MAX;

    pub fn to(label: Label) -> Arm {
        Arm { key: Arm::NO_KEY, shape: 0, label }
    }
}

/// Where an instruction came from.
#[derive(Clone, Copy)]
pub struct Site {
    pub span: Span,
    pub plan: Option<u32>,
}

/// Something that jumps to a stub, and should jump to the real code once there is some.
#[derive(Clone, Copy)]
pub enum Referrer {
    Instr(usize),
    Arm(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// Off only to check the optimisations against the plainest translation.
    pub optimise: bool,
    /// Whether calls report to an observer.
    pub watched: bool,
}

/// All that one engine has compiled. It only grows, until the program changes and it is thrown away.
#[derive(Clone)]
pub struct Code {
    pub options: Options,
    /// That of the definitions it was compiled from.
    pub generation: u64,
    pub instrs: Vec<Threaded>,
    pub sites: Vec<Site>,
    pub operands: Vec<Operand>,
    pub tokens: Vec<Word>,
    /// Compound terms in the store.
    pub constants: Vec<Word>,
    pub arms: Vec<Arm>,
    pub columns: Vec<Column>,
    pub lotteries: Vec<Lottery>,
    pub facts: Vec<Facts>,
    pub plans: Vec<Arc<Plan>>,
    sites_named: usize,
    pub(super) entries: HashMap<Version, Label>,
    pub(super) jobs: Vec<Option<(Job, Vec<Referrer>)>>,
    pub(super) facts_of: HashMap<TaskId, u32>,
    pub(super) builtin_tasks: HashMap<(Word, usize), Arc<Task>>,
    pub(super) summaries: HashMap<TaskId, Arc<Summary>>,
}

impl Code {
    pub fn new(options: Options, generation: u64) -> Code {
        let instrs = [Instr::Backtrack, Instr::Solved, Instr::Exhausted].map(Threaded::from).to_vec();
        Code {
            options,
            generation,
            sites: vec![Site { span: NOWHERE, plan: None }; instrs.len()],
            instrs,
            operands: Vec::new(),
            tokens: Vec::new(),
            constants: Vec::new(),
            arms: Vec::new(),
            columns: Vec::new(),
            lotteries: Vec::new(),
            facts: Vec::new(),
            plans: Vec::new(),
            sites_named: 0,
            entries: HashMap::new(),
            jobs: Vec::new(),
            facts_of: HashMap::new(),
            builtin_tasks: HashMap::new(),
            summaries: HashMap::new(),
        }
    }

    /// A number for a place in the code that keeps something between runs.
    pub fn new_site(&mut self) -> usize {
        self.sites_named += 1;
        self.sites_named
    }

    /// Stands in for a job until it is reached.
    pub(super) fn stub(&mut self, job: Job) -> Label {
        self.instrs.push(Instr::Stub { job: self.jobs.len() as u32 }.into());
        self.sites.push(Site { span: NOWHERE, plan: None });
        self.jobs.push(Some((job, Vec::new())));
        self.instrs.len() as Label - 1
    }

    /// Where a version of a task begins.
    #[inline]
    pub fn entry(&mut self, version: Version) -> Label {
        if let Some(&label) = self.entries.get(&version) {
            return label;
        }
        let stub = self.stub(Job::Enter(version));
        self.entries.insert(version, stub);
        stub
    }

    pub(super) fn note_referrer(&mut self, target: Label, referrer: Referrer) {
        if let Instr::Stub { job } = *self.instrs[target as usize]
            && let Some((_, referrers)) = &mut self.jobs[job as usize]
        {
            referrers.push(referrer);
        }
    }

    /// Sends all that went to a stub straight to its code.
    pub(super) fn replace_stub(&mut self, stub: Label, job: usize, target: Label) {
        self.instrs[stub as usize] = Instr::Jump { to: target }.into();
        let Some((job, referrers)) = self.jobs[job].take() else { return };
        if let Job::Enter(version) = job {
            self.entries.insert(version, target);
        }
        let redirect = |label: &mut Label| *label = if *label == stub { target } else { *label };
        for referrer in referrers {
            match referrer {
                Referrer::Instr(address) => {
                    let mut instr = *self.instrs[address];
                    instr.each_label(redirect);
                    self.instrs[address] = instr.into();
                }
                Referrer::Arm(index) => redirect(&mut self.arms[index].label),
            }
        }
    }

    /// The number of the searchable table of a task's rows.
    pub fn facts_of(&mut self, id: TaskId, task: &Arc<Task>) -> u32 {
        *self.facts_of.entry(id).or_insert_with(|| {
            self.facts.push(Facts::new(id, task.clone()));
            self.facts.len() as u32 - 1
        })
    }
}
