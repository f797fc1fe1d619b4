//! Saying why a query failed, by running it again and watching.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use super::query::Request;
use super::{Engine, Error};
use crate::diagnostic::Diagnostic;
use crate::fault::{ErrorKind, counted};
use crate::program::{Definitions, GoalKind, Task, TaskId, Traits};
use crate::vm::{Chance, Event, Limits, Observer, Port};

/// A longer run is not explained.
const MOST_STEPS: u64 = 200_000;
/// How many calls deep an explanation goes.
const DEEPEST: usize = 4;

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
        self.investigate(request, Chance { generator, script: None })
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
        Some(witness.report(first, &copy.machine.defs, &query))
    }
}

impl Witness {
    fn report(&self, first: usize, defs: &Definitions, query: &super::Query) -> Diagnostic {
        let subject =
            if first == 0 { "the query".to_owned() } else { format!("`{}`", self.calls[first].text) };
        let mut report = Diagnostic::warning(format!("why {subject} has no solution"));
        let mut next = Some(first);
        for _ in 0..DEEPEST {
            let Some(call) = next.take().map(|number| &self.calls[number]) else { break };
            let task: &Task = call.task.map_or(&query.task, |id| &defs.tasks[id]);
            report.notes.extend(call.task.map(|_| call.account(task)));
            let best = call.attempts.iter().rev().max_by_key(|attempt| attempt.progress(task));
            let Some((attempt, furthest)) = best.and_then(|attempt| Some((attempt, attempt.furthest?)))
            else {
                if call.task.is_none() {
                    next = self.calls.get(1).map(|_| 1);
                } else if !task.is(Traits::FLUENT) {
                    report.labels.extend(
                        defs.place(task.span, None)
                            .map(|place| (place, format!("no method of this matches `{}`", call.text))),
                    );
                }
                continue;
            };
            let remark = format!(
                "stopped here{}{}",
                if attempt.values.is_empty() { "" } else { ", with " },
                attempt.values
            );
            report.labels.extend(
                defs.place(task.method(attempt.method).body[furthest].span, query.source.as_ref())
                    .map(|place| (place, remark)),
            );
            next = attempt
                .calls
                .last()
                .filter(|&&(goal, callee)| goal == furthest && self.calls[callee].solved_by.is_none())
                .map(|&(_, callee)| callee);
            if let Some(name) = attempt
                .calls
                .iter()
                .rev()
                .filter(|&&(goal, _)| goal < furthest)
                .find_map(|&(_, callee)| self.calls[callee].withheld_answers(defs))
            {
                report = report.help(format!("`{name}` is an ordinary task, so it gave only its first answer; to let it try the others, put `[predicate]` before it"));
            }
        }
        report
    }
}

impl Attempt {
    /// How many goals other than text it got past.
    fn progress(&self, task: &Task) -> usize {
        task.method(self.method)
            .body
            .iter()
            .take(self.furthest.unwrap_or(0))
            .filter(|goal| !matches!(goal.kind, GoalKind::Text(_)))
            .count()
    }
}

impl Call {
    fn account(&self, task: &Task) -> String {
        let (call, methods, matched) = (&self.text, task.method_count(), self.attempts.len());
        let entries =
            if task.is(Traits::FLUENT) { "nothing stored with `now` makes it true, and " } else { "" };
        match (methods, matched) {
            (0, _) => format!("`{call}`: {entries}`{}` has no methods", task.name),
            (1, 0) => format!("`{call}`: {entries}its one method does not match"),
            (_, 0) => format!("`{call}`: {entries}none of its {methods} methods matches"),
            (1, _) => format!("`{call}`: {entries}its one method matched, and failed"),
            _ => format!(
                "`{call}`: {entries}{matched} of its {} matched, and failed",
                counted(methods, "method")
            ),
        }
    }

    /// The task's name, if it was asked for a value and had more methods that it was not allowed to try.
    fn withheld_answers<'d>(&self, defs: &'d Definitions) -> Option<&'d str> {
        let (task, method) = (&defs.tasks[self.task?], self.solved_by??);
        let had_more = task.method_count() > 1
            && (task.is(Traits::RANDOM) || task.try_order().last() != Some(&(method as u32)));
        (had_more
            && !task.is(Traits::RETRIABLE)
            && task.scope == crate::program::PROGRAM
            && self.text.contains('?'))
        .then_some(&task.name)
    }
}
