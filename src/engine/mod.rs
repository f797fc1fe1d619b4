//! The public face: load a [`Program`], start an [`Engine`], run queries.

mod buttons;
mod error;
mod explain;
mod extend;
mod inspect;
mod loader;
mod query;
mod sample;
mod save;

use std::sync::{Arc, Mutex};

pub use error::Error;
pub use inspect::MethodInfo;
pub use loader::{Loader, Program};
use query::{Queries, Query, Request};
use rand::rngs::Xoshiro256PlusPlus;

use crate::compile::Options;
use crate::load::Surroundings;
use crate::program::ScopeId;
use crate::text::Renderer;
use crate::value::Value;
use crate::vm::{Chance, Halt, Interrupt, Limits, Machine, Observer};

/// What a query printed, and the values of its variables.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Solution {
    /// The finished text.
    pub text: String,
    /// Each named variable, without its `?`, in order of appearance.
    pub bindings: Vec<(String, Value)>,
}

impl Solution {
    /// The value of a variable, named without its `?`.
    pub fn get(&self, variable: &str) -> Option<&Value> {
        self.bindings.iter().find(|(name, _)| name == variable).map(|(_, value)| value)
    }
}

/// A solution, `None` if the query failed, or the error that stopped it.
pub type Outcome = Result<Option<Solution>, Error>;

/// How far a query got with the steps that it was given.
#[derive(Clone, Debug, PartialEq)]
pub enum Progress {
    /// It has a solution. Resuming looks for the next.
    Solved(Solution),
    /// It has no more.
    Failed,
    /// It needs more steps.
    Paused,
}

/// When a solution carries the values of its variables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Bindings {
    /// Always.
    #[default]
    Always,
    /// Only when it has no text, which saves converting values that will not be shown.
    IfSilent,
}

/// An engine as it once was: its program, state, choices and random generator.
#[derive(Clone)]
pub struct Snapshot(Arc<Machine>, ScopeId);

impl Snapshot {
    /// About how much memory it holds, besides the program that it shares.
    pub fn bytes(&self) -> usize {
        self.0.bytes() + self.0.initial_state.bytes()
    }
}

/// Runs queries against a program, and keeps the state between them.
///
/// A query is a one-line method body; if it does not begin with `[`, it is wrapped in brackets. A clone is
/// independent of the original.
#[derive(Clone)]
pub struct Engine {
    machine: Machine,
    surroundings: Arc<Surroundings>,
    /// The scope that queries see.
    scope: ScopeId,
    queries: Queries,
    bindings: Bindings,
    /// The query that has been started, and whether it stands at a solution.
    running: Option<(Arc<Query>, bool)>,
    /// What was last started, and the generator that it started with.
    last: Option<(Request, Xoshiro256PlusPlus)>,
}

/// So that a game can derive `Debug` for whatever holds one. The insides would tell its reader nothing.
macro_rules! opaque_debug {
    ($($name:ident),*) => {$(
        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    )*};
}

opaque_debug!(Engine, Loader, Program, Snapshot);

impl Engine {
    fn new(machine: Machine, surroundings: Arc<Surroundings>, scope: ScopeId) -> Engine {
        Engine {
            machine,
            surroundings,
            scope,
            queries: Queries::default(),
            bindings: Bindings::default(),
            running: None,
            last: None,
        }
    }

    /// Restarts the random generator. The same program, queries and seed give the same results everywhere.
    pub fn set_seed(&mut self, seed: u64) {
        self.machine.chance = Chance::new(seed, 0);
    }

    /// Sets what each later query may use.
    pub fn set_limits(&mut self, limits: Limits) {
        self.machine.meter.limits = limits;
    }

    /// Sets the flag that stops this engine's queries.
    pub fn set_interrupt(&mut self, interrupt: Interrupt) {
        self.machine.meter.interrupt = interrupt;
    }

    /// Says when solutions should carry the values of their variables.
    pub fn want_bindings(&mut self, bindings: Bindings) {
        self.bindings = bindings;
    }

    /// Has later queries report to an observer, or to none. Only watched queries are slowed.
    pub fn observe(&mut self, observer: Option<Arc<Mutex<dyn Observer>>>) {
        self.set_options(Options { watched: observer.is_some(), ..self.machine.code.options });
        self.machine.watch.observer = observer;
    }

    /// Turns the optimisations off or on, so that tests can check them against the plainest translation.
    #[doc(hidden)]
    pub fn set_optimising(&mut self, optimise: bool) {
        self.set_options(Options { optimise, ..self.machine.code.options });
    }

    fn set_options(&mut self, options: Options) {
        self.finish();
        if options != self.machine.code.options {
            self.machine.discard_code(options);
            self.forget_queries();
        }
    }

    /// Runs a query to its first solution, and keeps that solution's state. If there is none, or an error,
    /// the state stays as it was.
    pub fn run(&mut self, query: &str) -> Outcome {
        self.perform(Request::Query(query.to_owned()))
    }

    fn perform(&mut self, request: Request) -> Outcome {
        self.start_request(request)?;
        let outcome = self.next_solution();
        self.finish();
        outcome
    }

    /// Starts a query, for [`Engine::next_solution`] or [`Engine::resume`] to go on with. Anything else that
    /// runs or changes something ends it, as [`Engine::finish`] does.
    pub fn start(&mut self, query: &str) -> Result<(), Error> {
        self.start_request(Request::Query(query.to_owned()))
    }

    fn begin(&mut self, query: Arc<Query>) {
        self.machine.query.clone_from(&query.source);
        self.machine.begin(query.entry, query.task.arity);
        self.running = Some((query, false));
    }

    /// The next solution of the query that was started.
    pub fn next_solution(&mut self) -> Outcome {
        Ok(match self.advance(None)? {
            Progress::Solved(solution) => Some(solution),
            Progress::Failed | Progress::Paused => None,
        })
    }

    /// Goes on with the query that was started, for about this many steps. It is an error if that has ended.
    pub fn resume(&mut self, steps: u64) -> Result<Progress, Error> {
        if self.running.is_none() {
            return Err(Error::misuse(
                "there is no query to resume: it has ended, or another use of the engine ended it",
            ));
        }
        self.advance(Some(steps))
    }

    fn advance(&mut self, steps: Option<u64>) -> Result<Progress, Error> {
        let Some((query, is_solved)) = self.running.take() else { return Ok(Progress::Failed) };
        if is_solved {
            self.machine.reject();
        }
        let progress = match self.machine.run(steps) {
            Ok(Halt::Solved) => self.solution(&query).map(Progress::Solved),
            Ok(Halt::Paused) => Ok(Progress::Paused),
            Ok(Halt::Exhausted) => Ok(Progress::Failed),
            Err(stop) => Err(stop.into()),
        };
        match progress {
            Ok(Progress::Solved(_) | Progress::Paused) => {
                self.running = Some((query, matches!(progress, Ok(Progress::Solved(_)))))
            }
            _ => self.abandon(),
        }
        progress
    }

    fn solution(&mut self, query: &Query) -> Result<Solution, Error> {
        let machine = &mut self.machine;
        let text = machine
            .render(&machine.output_since(0), Renderer::new())
            .map_err(|fault| machine.stop_nowhere(fault))?;
        let wanted =
            if self.bindings == Bindings::Always || text.is_empty() { &query.names[..] } else { &[] };
        let mut binding = |(position, name): (usize, &String)| {
            let value = machine.variable(position);
            (name.clone(), machine.to_value(value))
        };
        Ok(Solution { text, bindings: wanted.iter().enumerate().map(&mut binding).collect() })
    }

    /// Each solution of a query in turn. The state of the last one taken is kept, unless they run out.
    pub fn solutions(&mut self, query: &str) -> impl Iterator<Item = Result<Solution, Error>> {
        self.start(query)
            .err()
            .map(Err)
            .into_iter()
            .chain(std::iter::from_fn(|| self.next_solution().transpose()))
    }

    /// Ends the query that was started. If it stands at a solution, that solution's state is kept.
    pub fn finish(&mut self) {
        match self.running.take() {
            Some((_, true)) => self.commit(),
            Some((_, false)) => self.abandon(),
            None => {}
        }
    }

    fn commit(&mut self) {
        let machine = &mut self.machine;
        let offers = &mut machine.offers;
        (offers.buttons, offers.standing) = (std::mem::take(&mut offers.pending), None);
        let start = machine.choices.all[0].log as usize;
        offers.way_back = if offers.buttons.is_empty() { Vec::new() } else { machine.state.way_back(start) };
        if machine.host.options.discards_state {
            offers.forget_changes();
            machine.initial_state.catch_up_with(&machine.state);
            machine.state.clone_from(&machine.initial_state);
        }
        machine.state.log.clear();
        machine.clear();
    }

    fn abandon(&mut self) {
        self.running = None;
        self.machine.state.undo_to(&self.machine.heap, 0);
        self.machine.clear();
    }

    /// Everything that later queries depend on, to come back to.
    pub fn snapshot(&mut self) -> Snapshot {
        self.finish();
        Snapshot(Arc::new(self.machine.dormant_copy()), self.scope)
    }

    /// Goes back to a snapshot, keeping only this engine's limits, interrupt and observer.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        let present = std::mem::replace(&mut self.machine, snapshot.0.dormant_copy());
        (self.machine.meter.limits, self.machine.meter.interrupt) =
            (present.meter.limits, present.meter.interrupt);
        self.machine.watch.observer = present.watch.observer;
        self.machine.discard_code(present.code.options);
        (self.scope, self.running, self.last) = (snapshot.1, None, None);
        self.forget_queries();
    }
}
