//! Bytecode: the instructions, and the tables that they refer to.
//!
//! Every operand is a slot in the running method's frame. A frame holds the link to its caller, the
//! place of a last call that reused it, the arguments, and then the method's own values. A slot is
//! written once on any path through the method, so a choice point need not save arguments: it only
//! keeps the frame from being overwritten.
//!
//! An instruction that can fail says where to go. [`BACKTRACK`] resumes the newest choice point. Any
//! other label is a shallow failure: the bindings since the call are undone, and nothing else need be.

use std::sync::Arc;

use hashbrown::HashMap;

use super::Link;
use super::effects::Summary;
use super::plan::{Plan, Version};
use super::select::Job;
use super::switch::Switch;
use crate::builtins::Builtin;
use crate::diagnostic::Span;
use crate::program::{NOWHERE, Task, TaskId};
use crate::syntax::ast::Operator;
use crate::term::{Tag, Word};
use crate::vm::{Facts, Weights};

pub type Slot = u16;
pub type Label = u32;

pub const LINK_SLOT: Slot = 0;
pub const LAST_CALL_SLOT: Slot = 1;
pub const FIRST_ARGUMENT: Slot = 2;
/// How many arguments a call instruction holds itself.
pub const INLINE_ARGUMENTS: usize = 4;

pub const BACKTRACK: Label = 0;
pub const SOLVED: Label = 1;
pub const EXHAUSTED: Label = 2;

/// One cell of a term being built or matched, or one argument of a built-in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operand {
    Atomic(Word),
    Slot(Slot),
    /// A variable's first occurrence: the slot takes what is found, or a new variable.
    Fresh(Slot),
    /// A variable that occurs nowhere else.
    Void,
}

/// A run of [`Code::operands`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Operands {
    start: u32,
    pub len: u16,
}

/// The orderings that satisfy a comparison, one bit each: less, equal, greater.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Comparison(u8);

impl Comparison {
    pub const LESS: Comparison = Comparison(0b001);
    pub const AT_MOST: Comparison = Comparison(0b011);
    pub const GREATER: Comparison = Comparison(0b100);
    pub const AT_LEAST: Comparison = Comparison(0b110);

    #[inline(always)]
    pub fn accepts(self, order: std::cmp::Ordering) -> bool {
        self.0 >> (order as i8 + 1) & 1 != 0
    }
}

/// What a search of rows is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Search {
    Every,
    First,
    /// To succeed only if nothing matches.
    Absence,
}

#[derive(Clone, Copy, Debug)]
pub enum Instr {
    // Making values.
    Atomic {
        to: Slot,
        value: Word,
    },
    Constant {
        to: Slot,
        index: u32,
    },
    Variable {
        to: Slot,
    },
    Move {
        to: Slot,
        from: Slot,
    },
    Pair {
        to: Slot,
        head: Slot,
        tail: Slot,
    },
    /// With `gives`, `to` holds a destination.
    Build {
        to: Slot,
        tag: Tag,
        gives: bool,
        cells: Operands,
    },

    // Results. For an argument that is sure to be a new variable, a call passes a destination instead:
    // a slot of its own frame, or a cell that nothing else can see yet.
    Destination {
        slot: Slot,
    },
    Give {
        to: Slot,
        value: Slot,
    },
    GiveAndReturn {
        to: Slot,
        value: Slot,
    },
    /// Gives `[head | tail]`, where `tail` is a new variable.
    GivePair {
        to: Slot,
        head: Slot,
        tail: Slot,
    },

    // Matching.
    Unify {
        a: Slot,
        b: Slot,
        fail: Label,
    },
    Differ {
        a: Slot,
        b: Slot,
        fail: Label,
    },
    MatchAtomic {
        term: Slot,
        value: Word,
        fail: Label,
    },
    MatchTuple {
        term: Slot,
        cells: Operands,
        fail: Label,
    },
    MatchPair {
        term: Slot,
        cells: Operands,
        fail: Label,
    },
    MatchStructure {
        term: Slot,
        cells: Operands,
        fail: Label,
    },
    /// The error of `Not` on an unbound variable.
    RequireGround {
        a: Slot,
        b: Slot,
    },

    // Arithmetic.
    Add {
        to: Slot,
        a: Slot,
        b: Slot,
    },
    Subtract {
        to: Slot,
        a: Slot,
        b: Slot,
    },
    AddAtomic {
        to: Slot,
        a: Slot,
        b: Word,
    },
    Compute {
        operator: Operator,
        to: Slot,
        a: Slot,
        b: Slot,
    },
    ComputeAtomic {
        operator: Operator,
        to: Slot,
        a: Slot,
        b: Word,
    },
    Compare {
        test: Comparison,
        a: Slot,
        b: Slot,
        fail: Label,
    },
    CompareAtomic {
        test: Comparison,
        a: Slot,
        b: Word,
        fail: Label,
    },

    // Calls. `size` is that of the running frame; `result`, unless 0, is made a destination first.
    Call {
        target: Label,
        size: Slot,
        result: Slot,
        args: [Slot; INLINE_ARGUMENTS],
        more: Operands,
    },
    LastCall {
        target: Label,
        size: Slot,
        args: [Slot; INLINE_ARGUMENTS],
        more: Operands,
    },
    /// Calls a value that is known only now.
    Apply {
        call: Operands,
        size: Slot,
        link: Link,
        last: bool,
    },
    Return,
    Jump {
        to: Label,
    },
    /// Stands in for code that has not been needed yet.
    Stub {
        job: u32,
    },

    // Choosing a method or a branch.
    Switch {
        term: Slot,
        table: u32,
    },
    /// Takes a list apart, or jumps if it is anything else. Binds nothing.
    Split {
        term: Slot,
        head: Slot,
        tail: Slot,
        otherwise: Label,
    },
    /// Jumps to a random label of a lottery. `drawn` remembers which have been tried.
    Draw {
        lottery: u32,
        drawn: Slot,
    },
    Redraw {
        lottery: u32,
        drawn: Slot,
        exhausted: Label,
    },
    IfFluent {
        task: u32,
        to: Label,
    },
    NoMethod,

    // Choice points. `height` holds how many there were.
    /// With `since_call`, the choice point also undoes the bindings that the head and guards made.
    Try {
        otherwise: Label,
        size: Slot,
        height: Slot,
        since_call: bool,
    },
    Height {
        to: Slot,
    },
    /// Drops every choice point from that height up.
    Cut {
        height: Slot,
    },
    /// Drops only the choice point at that height.
    Commit {
        height: Slot,
    },
    /// Stops the choice points from that height up from undoing the text and state so far.
    Keep {
        height: Slot,
    },
    /// Makes shallow failure undo only what is bound from here on.
    Mark,
    /// Marks the alternative at which `CallResult` catches an error.
    Rescue,
    Backtrack,
    Solved,
    Exhausted,

    // Facts. `Lookup` and `Answers` skip the next instruction, which is where they are retried.
    Lookup {
        facts: u32,
        args: Operands,
        search: Search,
        cursor: Slot,
        size: Slot,
        fail: Label,
    },
    NextRow {
        facts: u32,
        args: Operands,
        cursor: Slot,
        size: Slot,
    },

    // State.
    Read {
        to: Slot,
        global: u32,
    },
    Assign {
        global: u32,
        value: Slot,
    },
    /// Answers from a task's entry if the key is atomic. Otherwise goes on to the general search.
    Entry {
        task: u32,
        args: Operands,
        holds: Label,
        denied: Label,
        missing: Label,
    },
    Now {
        task: u32,
        args: Operands,
        holds: bool,
    },

    // Text.
    Token {
        token: Word,
    },
    TokenAndReturn {
        token: Word,
    },
    Tokens {
        start: u32,
        len: u32,
    },
    Print {
        value: Slot,
        style: crate::text::Style,
    },

    // Built-ins written in Rust.
    Native {
        builtin: &'static Builtin,
        args: Operands,
        to: Slot,
        fail: Label,
    },
    Answers {
        builtin: &'static Builtin,
        args: Operands,
        cursor: Slot,
        size: Slot,
    },
    NextAnswer {
        builtin: &'static Builtin,
        args: Operands,
        cursor: Slot,
        size: Slot,
    },
}

impl Instr {
    pub fn each_label(&mut self, mut visit: impl FnMut(&mut Label)) {
        use Instr::*;
        match self {
            Unify { fail: label, .. }
            | Differ { fail: label, .. }
            | MatchAtomic { fail: label, .. }
            | MatchTuple { fail: label, .. }
            | MatchPair { fail: label, .. }
            | MatchStructure { fail: label, .. }
            | Compare { fail: label, .. }
            | CompareAtomic { fail: label, .. }
            | Lookup { fail: label, .. }
            | Native { fail: label, .. }
            | Call { target: label, .. }
            | LastCall { target: label, .. }
            | Jump { to: label }
            | IfFluent { to: label, .. }
            | Split { otherwise: label, .. }
            | Try { otherwise: label, .. }
            | Redraw { exhausted: label, .. } => visit(label),
            Entry { holds, denied, missing, .. } => [holds, denied, missing].into_iter().for_each(visit),
            _ => {}
        }
    }

    pub fn frame_size(&mut self) -> Option<&mut Slot> {
        use Instr::*;
        match self {
            Call { size, .. }
            | LastCall { size, .. }
            | Apply { size, .. }
            | Try { size, .. }
            | Lookup { size, .. }
            | NextRow { size, .. }
            | Answers { size, .. }
            | NextAnswer { size, .. } => Some(size),
            _ => None,
        }
    }
}

/// Weights, and where in [`Code::labels`] their labels begin.
#[derive(Clone)]
pub struct Lottery {
    pub weights: Weights,
    pub labels: usize,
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
    Label(usize),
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
    pub instrs: Vec<Instr>,
    pub sites: Vec<Site>,
    pub operands: Vec<Operand>,
    pub tokens: Vec<Word>,
    /// Compound terms in the store.
    pub constants: Vec<Word>,
    /// The targets of switches and lotteries.
    pub labels: Vec<Label>,
    pub switches: Vec<Switch>,
    pub lotteries: Vec<Lottery>,
    pub facts: Vec<Facts>,
    pub plans: Vec<Arc<Plan>>,
    pub(super) entries: HashMap<Version, Label>,
    pub(super) jobs: Vec<Option<(Job, Vec<Referrer>)>>,
    pub(super) facts_of: HashMap<TaskId, u32>,
    pub(super) builtin_tasks: HashMap<(Word, usize), Arc<Task>>,
    pub(super) summaries: HashMap<TaskId, Arc<Summary>>,
}

impl Code {
    pub fn new(options: Options, generation: u64) -> Code {
        let instrs = vec![Instr::Backtrack, Instr::Solved, Instr::Exhausted];
        Code {
            options,
            generation,
            sites: vec![Site { span: NOWHERE, plan: None }; instrs.len()],
            instrs,
            operands: Vec::new(),
            tokens: Vec::new(),
            constants: Vec::new(),
            labels: Vec::new(),
            switches: Vec::new(),
            lotteries: Vec::new(),
            facts: Vec::new(),
            plans: Vec::new(),
            entries: HashMap::new(),
            jobs: Vec::new(),
            facts_of: HashMap::new(),
            builtin_tasks: HashMap::new(),
            summaries: HashMap::new(),
        }
    }

    pub(super) fn add_operands(&mut self, operands: &[Operand]) -> Operands {
        let start = self.operands.len() as u32;
        self.operands.extend_from_slice(operands);
        Operands { start, len: operands.len() as u16 }
    }

    /// Stands in for a job until it is reached.
    pub(super) fn stub(&mut self, job: Job) -> Label {
        self.instrs.push(Instr::Stub { job: self.jobs.len() as u32 });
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
        if let Instr::Stub { job } = self.instrs[target as usize]
            && let Some((_, referrers)) = &mut self.jobs[job as usize]
        {
            referrers.push(referrer);
        }
    }

    /// Sends all that went to a stub straight to its code.
    pub(super) fn replace_stub(&mut self, stub: Label, job: usize, target: Label) {
        self.instrs[stub as usize] = Instr::Jump { to: target };
        let Some((job, referrers)) = self.jobs[job].take() else { return };
        if let Job::Enter(version) = job {
            self.entries.insert(version, target);
        }
        let redirect = |label: &mut Label| *label = if *label == stub { target } else { *label };
        for referrer in referrers {
            match referrer {
                Referrer::Instr(address) => self.instrs[address].each_label(redirect),
                Referrer::Label(index) => redirect(&mut self.labels[index]),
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

impl Operands {
    #[inline(always)]
    pub fn of(self, pool: &[Operand]) -> &[Operand] {
        &pool[self.start as usize..][..self.len as usize]
    }
}
