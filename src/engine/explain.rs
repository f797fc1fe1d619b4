//! Saying why a query failed, by running it again and watching.

mod report;

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use report::Report;

use super::query::Request;
use super::{Engine, Error};
use crate::diagnostic::Diagnostic;
use crate::fault::ErrorKind;
use crate::program::TaskId;
use crate::vm::{Chance, Event, Limits, Observer, Port};

/// A longer run is not explained.
const MOST_STEPS: u64 = 200_000;

#[derive(Default)]
struct Call {
    text: String,
    task: Option<TaskId>,
    /// The method that it last succeeded by.
    solved_by: Option<Option<usize>>,
    attempts: Vec<Attempt>,
}

/// One method whose head matched.
#[derive(Default)]
struct Attempt {
    method: usize,
    /// The goal that it is at, the furthest that it reached, and its variables there.
    at: usize,
    furthest: Option<usize>,
    values: String,
    /// The last call made by each goal when the furthest was reached.
    calls: Vec<(usize, usize)>,
}

struct Witness {
    /// By number; the first is the query.
    calls: Vec<Call>,
    latest: usize,
}

impl Observer for Witness {
    fn event(&mut self, event: &Event) -> ControlFlow<()> {
        let (number, position) = (event.number(), event.method.map(|method| method.position));
        match event.port() {
            Port::Call => {
                self.calls.push(Call { text: event.call(), task: event.task_id(), ..Call::default() });
                if let Some(attempt) = self.calls[event.callers_number()]
                    .attempts
                    .last_mut()
                    .filter(|attempt| attempt.furthest == Some(attempt.at))
                {
                    attempt.calls.pop_if(|(goal, _)| *goal == attempt.at);
                    attempt.calls.push((attempt.at, number));
                }
            }
            Port::Enter => self.calls[number]
                .attempts
                .push(Attempt { method: position.unwrap_or_default(), ..Attempt::default() }),
            Port::Exit => self.calls[number].solved_by = Some(position),
            Port::Retry | Port::Fail | Port::Break => {}
        }
        self.latest =
            if matches!(event.port(), Port::Exit | Port::Fail) { event.callers_number() } else { number };
        ControlFlow::Continue(())
    }

    fn goal(&mut self, event: &Event, position: usize, values: &dyn Fn() -> String) -> ControlFlow<()> {
        if let Some(attempt) = self.calls[event.number()].attempts.last_mut() {
            attempt.at = position;
            if attempt.furthest <= Some(position) {
                (attempt.furthest, attempt.values) = (Some(position), values());
            }
        }
        ControlFlow::Continue(())
    }
}

impl Engine {
    /// Why this sample of a query fails, or stops because a task had no method that succeeded: which methods
    /// were tried, and where the most promising one stopped. `None` if it does neither, or takes too long.
    pub fn explain(&mut self, query: &str, seed: u64, index: u64) -> Option<Diagnostic> {
        self.compiled(query).ok()?;
        self.investigate(Request::Query(query.to_owned()), Chance::new(seed, index))
    }

    /// The same for the query, choice or command that has just failed.
    pub fn explain_last(&mut self) -> Option<Diagnostic> {
        self.finish();
        let (request, generator) = self.last.clone()?;
        self.investigate(request, Chance { generator, ..Chance::new(0, 0) })
    }

    fn investigate(&self, request: Request, chance: Chance) -> Option<Diagnostic> {
        let mut copy = Engine::new(self.machine.dormant_copy(), self.surroundings.clone(), self.scope);
        let query = Call { attempts: vec![Attempt::default()], ..Call::default() };
        let witness = Arc::new(Mutex::new(Witness { calls: vec![query], latest: 0 }));
        copy.machine.host.on_message = None;
        copy.set_limits(Limits { max_steps: Some(MOST_STEPS), ..self.machine.meter.limits });
        copy.observe(Some(witness.clone()));
        copy.start_request(request).ok()?;
        copy.machine.chance = chance;
        let (query, outcome) = (copy.running.clone()?.0, copy.next_solution());
        let witness = witness.lock().ok()?;
        let first = match outcome {
            Ok(None) => 0,
            Err(Error { kind: ErrorKind::NoMethod, .. }) => witness.latest,
            _ => return None,
        };
        let (defs, symbols) = (&copy.machine.defs, &copy.machine.symbols);
        Some(Report { witness: &witness, defs, symbols, query: &query }.of(first))
    }
}
