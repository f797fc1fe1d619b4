//! The machine that runs bytecode.
//!
//! There is no native recursion. `dispatch` says what each instruction does, `cursor` how one leads to the
//! next, and `slow` takes those that may move the code or the stack. Calls and retries burn fuel, and
//! when a slice of fuel runs out the machine looks up: at its limits, at the host's interrupt, and at
//! whether to collect garbage.
//!
//! Backtracking is cheap because all that can be undone only ever grows at one end: the heap, the trail,
//! the output, the log of changes to the state, and the call record. A choice point is their lengths.
//!
//! Invariant: the random generator is never rewound. If it were, a retry would roll the same dice again.

mod apply;
mod arithmetic;
mod aside;
mod chance;
mod choices;
mod collect;
mod cursor;
mod dispatch;
mod entries;
mod facts;
mod flow;
mod fluents;
mod frame;
mod gc;
mod globals;
mod limits;
mod matching;
mod native;
mod output;
mod record;
mod rows;
mod script;
mod slow;
mod state;
mod trace;
mod tree;
mod watch;

use std::sync::Arc;

pub use apply::MOST_ARGUMENTS;
pub use chance::{Chance, Column, Weights};
use choices::{Choice, Choices};
pub use collect::{Collector, Moment, Parts};
pub use cursor::Threaded;
pub use facts::{Facts, RowKey};
use frame::Stack;
use hashbrown::HashMap;
use limits::Meter;
pub use limits::{Interrupt, Limits};
pub use record::Record;
pub use script::{Coverage, Script, Tally};
pub use state::{Change, State};
pub use trace::Stop;
pub use tree::{Edge, ROOT};
pub use watch::{Event, MethodId, Observer, Port, Watch};

use crate::builtins::{self, Builtin, Host, Offers, PartialOrder, WeightTables};
use crate::compile::{BACKTRACK, Code, Compiler, EXHAUSTED, FIRST_ARGUMENT, Label, Options, SOLVED, Slot};
use crate::diagnostic::Source;
use crate::fault::{Fault, Result};
use crate::program::{Definitions, Task, TaskId};
use crate::term::{Heap, Printer, Symbols, Word};

/// Why the machine stopped without an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    Solved,
    Exhausted,
    Paused,
}

#[derive(Clone)]
pub struct Machine {
    pub defs: Arc<Definitions>,
    pub symbols: Symbols,
    pub heap: Heap,
    pub state: State,
    /// The state after loading, for programs that ask to go back to it.
    pub initial_state: State,
    pub chance: Chance,
    pub host: Host,
    pub offers: Offers,
    pub partial_orders: HashMap<TaskId, PartialOrder>,
    pub meter: Meter,
    pub watch: Watch,
    pub code: Code,
    pub weight_tables: WeightTables,

    /// The query that is running, for diagnostics.
    pub query: Option<Source>,
    pub output: Vec<Word>,
    pub record: Record,
    pub collectors: Vec<Collector>,
    pub choices: Choices,
    stack: Stack,
    pc: usize,
    fp: usize,
    /// The length of the trail that shallow failure returns to.
    mark: usize,
    /// The message of an error on its way to `CallResult`.
    pub caught: Option<Word>,
    /// The fault that has just stopped an instruction.
    fault: Option<Fault>,
    /// Counts the instructions that call out.
    judged: u8,
    /// The built-in that is running, and where it is retried.
    builtin: &'static Builtin,
    retry_at: (Slot, Slot),
    arguments: Vec<Word>,
}

impl Default for Machine {
    fn default() -> Machine {
        Machine {
            defs: Arc::default(),
            symbols: Symbols::default(),
            heap: Heap::default(),
            state: State::default(),
            initial_state: State::default(),
            chance: Chance::new(0, 0),
            host: Host::default(),
            offers: Offers::default(),
            partial_orders: HashMap::new(),
            meter: Meter::default(),
            watch: Watch::default(),
            code: Code::new(Options { optimise: true, watched: false }, 0),
            weight_tables: WeightTables::default(),
            query: None,
            output: Vec::new(),
            record: Record::default(),
            collectors: Vec::new(),
            choices: Choices::default(),
            stack: Stack::default(),
            pc: EXHAUSTED as usize,
            fp: 0,
            mark: 0,
            caught: None,
            fault: None,
            judged: 0,
            builtin: builtins::internal("Fail"),
            retry_at: (0, 0),
            arguments: Vec::new(),
        }
    }
}

impl Machine {
    /// A copy of what lasts between queries, without the code or the working space.
    pub fn dormant_copy(&self) -> Machine {
        Machine {
            defs: self.defs.clone(),
            symbols: self.symbols.clone(),
            heap: self.heap.clone(),
            state: self.state.clone(),
            initial_state: self.initial_state.clone(),
            chance: self.chance.clone(),
            host: self.host.clone(),
            offers: self.offers.clone(),
            partial_orders: self.partial_orders.clone(),
            meter: self.meter.clone(),
            code: Code::new(self.code.options, self.defs.generation),
            ..Machine::default()
        }
    }

    pub fn printer(&self) -> Printer<'_> {
        Printer { heap: &self.heap, symbols: &self.symbols, names: &*self.defs }
    }

    pub fn compiler(&mut self) -> Compiler<'_> {
        Compiler { defs: &self.defs, code: &mut self.code, heap: &mut self.heap, symbols: &mut self.symbols }
    }

    pub fn discard_code(&mut self, options: Options) {
        self.code = Code::new(options, self.defs.generation);
        self.weight_tables = WeightTables::default();
    }

    /// Catches up with changes to the definitions. Says whether the code had to go.
    pub fn sync(&mut self) -> bool {
        let is_stale = self.code.generation != self.defs.generation;
        if is_stale || self.state.globals.len() != self.defs.globals.len() {
            self.state.fit(&self.defs);
        }
        if is_stale {
            self.discard_code(self.code.options);
        }
        is_stale
    }

    pub fn compile_query(&mut self, query: Arc<Task>) -> Result<Label> {
        self.compiler().enter_unlisted(query)
    }

    /// Gets ready to call some code on new variables. The log is left alone: undoing the query stops there.
    pub fn begin(&mut self, entry: Label, variables: usize) {
        self.clear();
        self.offers.begin();
        let size = usize::from(FIRST_ARGUMENT) + variables;
        self.stack.make_room(size);
        // The first frame only holds the variables, where no last call can overwrite them.
        self.fp = size;
        self.stack.frame(size).set_link(SOLVED as usize, 0);
        for slot in (FIRST_ARGUMENT..).take(variables) {
            let variable = self.heap.variable();
            [0, size].into_iter().for_each(|fp| self.stack.frame(fp).set(slot, variable));
        }
        self.push_choice(EXHAUSTED, 0, size);
        self.pc = entry as usize;
        self.meter.begin(2 * size);
    }

    /// Forgets all of a query but the changes that it made to the state.
    pub fn clear(&mut self) {
        self.heap.trail.clear();
        *self.heap.walked.get_mut() = 0;
        self.heap.shrink_to(self.heap.bottom(), 0);
        self.output.clear();
        self.record.truncate(0);
        self.collectors.clear();
        self.choices.cut(0);
        self.watch.begin();
        (self.pc, self.fp, self.mark, self.caught) = (EXHAUSTED as usize, 0, 0, None);
    }

    /// The value of one of the variables that [`Machine::begin`] made.
    pub fn variable(&mut self, index: usize) -> Word {
        self.heap.resolve(self.stack.frame(0).get(FIRST_ARGUMENT + index as Slot))
    }

    /// Makes the next run look for another solution.
    pub fn reject(&mut self) {
        self.pc = BACKTRACK as usize;
    }

    #[inline]
    fn push_choice(&mut self, otherwise: Label, fp: usize, size: usize) {
        self.choices.push(self.choice(otherwise, fp, size));
    }

    #[inline(always)]
    fn choice(&self, otherwise: Label, fp: usize, size: usize) -> Choice {
        Choice {
            otherwise,
            fp: fp as u32,
            protected: (fp + size) as u32,
            heap: self.heap.top(),
            trail: self.heap.trail.len() as u32,
            log: self.state.log.len() as u32,
            text: self.output.len() as u32,
            record: self.record.len() as u32,
        }
    }
}
