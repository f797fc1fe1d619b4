//! Running what was asked for, and showing its solutions and choices.

use quickstep::{Engine, Error, ErrorKind, Outcome, Solution};

use super::Repl;
use super::commands::mistake;
use crate::cli::console::{self, counted};
use crate::cli::format::bindings_text;
use crate::cli::watch::{Watch, WatchOptions};
use crate::cli::{Status, prompt};

#[derive(Clone)]
pub enum Action {
    Query(String),
    Choice(usize),
    /// A line for the program's `commandProcessor`.
    Words(String),
}

/// The latest action, and what it takes to replay it.
pub struct Last {
    pub action: Action,
    pub seed: u64,
    /// Whether it is what `:undo` would take back.
    pub is_latest_change: bool,
}

impl Repl {
    /// Each action starts from a seed of its own, so that one seed is enough to see an error again.
    pub fn perform(&mut self, action: Action, mut watch: WatchOptions) -> Result<(), Error> {
        let said = match &action {
            Action::Query(text) | Action::Words(text) => text.clone(),
            Action::Choice(index) => self.choices.get(*index).cloned().unwrap_or_default(),
        };
        self.search = None;
        let before = self.moment(&said);
        let seed = self.engine.reseed();
        self.last = Some(Last { action: action.clone(), seed, is_latest_change: false });
        let warnings = match &action {
            Action::Query(query) => self.session.watchdog.guard(|| self.engine.prepare(query))?,
            _ => Vec::new(),
        };
        // Loading a library may have drawn from the generator.
        self.engine.set_seed(seed);
        watch.breaks = prompt::is_typed() && (self.program_breaks() || has_break(&said));
        let watcher = Watch::attach(&watch, &mut self.engine);
        let outcome = self.session.watchdog.guard(|| match &action {
            Action::Query(query) => self.engine.start(query).and_then(|()| self.engine.next_solution()),
            Action::Choice(index) => self.engine.choose(*index),
            Action::Words(line) => self.engine.command(line),
        });
        if matches!((&action, &outcome), (Action::Query(_), Ok(Some(_)))) {
            self.search = Some(self.engine.clone());
        }
        self.engine.finish();
        if watch.is_on() {
            self.engine.observe(None);
        }
        watcher.report();
        // An error says all that the warning of it would.
        if outcome.is_ok() {
            console::report_all(&warnings);
        }
        if matches!(outcome, Ok(Some(_))) {
            self.keep(before);
            self.last = Some(Last { action, seed, is_latest_change: true });
        }
        self.conclude(outcome)
    }

    /// Shows how a query ended, and the choices that it leaves.
    pub fn conclude(&mut self, outcome: Outcome) -> Result<(), Error> {
        self.status = self.status.max(Status::of(&outcome));
        match &outcome {
            Ok(Some(solution)) => {
                self.show(solution);
                self.passage.clone_from(&solution.text);
                return self.offer_choices();
            }
            Ok(None) => console::print("no\n"),
            Err(error) => self.report(error),
        }
        prompt::explain(&mut self.engine, &self.session, &outcome);
        Ok(())
    }

    fn show(&self, solution: &Solution) {
        let bindings = bindings_text(&solution.bindings);
        self.page.text(&solution.text);
        if !bindings.is_empty() {
            console::print(&format!("{bindings}\n"));
        } else if solution.text.is_empty() {
            console::print("yes\n");
        }
    }

    pub fn find_choices(&mut self) -> Result<(), Error> {
        self.choices.clear();
        self.choices = self.session.watchdog.guard(|| self.engine.choices())?;
        Ok(())
    }

    pub fn offer_choices(&mut self) -> Result<(), Error> {
        self.find_choices()?;
        self.page.choices(&self.choices);
        Ok(())
    }

    pub fn report(&self, error: &Error) {
        match (error.kind, &self.last) {
            (ErrorKind::Cancelled, _) => console::remark("\nStopped. Nothing has changed."),
            (ErrorKind::Load | ErrorKind::Save, _) | (_, None) => self.session.report(error),
            (_, Some(Last { seed, .. })) => {
                let note = format!("this ran with seed {seed}; `:debug` replays it step by step");
                error.diagnostics.iter().for_each(|each| console::report(&each.clone().note(&note)));
            }
        }
    }

    pub fn choose(&mut self, number: &str) -> Result<(), Error> {
        let index = number.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
        let action = match (index.filter(|&index| index < self.choices.len()), self.choices.len()) {
            (Some(index), _) => Action::Choice(index),
            _ if self.engine.has_command_processor() => Action::Words(number.into()),
            (None, 0) => return Err(mistake("no choice is on offer", "`:help` says what can be typed")),
            (None, count) => {
                let help = format!("type a number from 1 to {count}");
                return Err(mistake(format!("there is no choice {number}"), help));
            }
        };
        self.perform(action, self.watch.clone())
    }

    /// Enter. A choice is not repeated, because its number now means something else.
    pub fn repeat(&mut self) -> Result<(), Error> {
        match self.last.as_ref().map(|last| last.action.clone()) {
            None | Some(Action::Choice(_)) => self.page.choices(&self.choices),
            Some(action) => self.perform(action, self.watch.clone())?,
        }
        Ok(())
    }

    /// Goes back to just before the last action, seed and all, and returns it.
    pub fn rewind(&mut self) -> Result<Action, Error> {
        let last = self.last.take().ok_or_else(no_query_yet)?;
        if last.is_latest_change {
            self.go_back()?;
        }
        self.engine.set_seed(last.seed);
        Ok(last.action)
    }

    pub fn query_or_last(&self, query: &str) -> Result<String, Error> {
        match &self.last {
            _ if !query.is_empty() => Ok(query.into()),
            Some(Last { action: Action::Query(query), .. }) => Ok(query.clone()),
            _ => Err(no_query_yet()),
        }
    }

    /// The state becomes that of the new solution. If there is none, it stays that of the last.
    pub fn next_solution(&mut self) -> Result<(), Error> {
        let mut search = self.search.take().ok_or_else(no_search)?;
        let Some(solution) = self.session.watchdog.guard(|| search.next_solution())? else {
            console::print("no more solutions\n");
            return Ok(());
        };
        self.engine = search.clone();
        self.engine.finish();
        self.engine.observe(None);
        self.search = Some(search);
        self.conclude(Ok(Some(solution)))
    }

    /// Lists solutions, and keeps the state of none.
    pub fn all_solutions(&mut self, query: &str) -> Result<(), Error> {
        let (search, noun) = match query {
            "" => (self.search.take().ok_or_else(no_search)?, "more solution"),
            _ => (self.begin_search(query)?, "solution"),
        };
        let count = self.session.watchdog.guard(|| self.show_each(search))?;
        console::remark(&format!("{}.", counted(count, noun)));
        if count == 0 && !query.is_empty() {
            self.status = self.status.max(Status::Failed);
        }
        Ok(())
    }

    fn begin_search(&mut self, query: &str) -> Result<Engine, Error> {
        self.search = None;
        let seed = self.engine.reseed();
        self.last = Some(Last { action: Action::Query(query.into()), seed, is_latest_change: false });
        self.session.prepare(&mut self.engine, query)?;
        let mut search = self.engine.clone();
        Watch::attach(&self.watch, &mut search);
        search.start(query)?;
        // The copy does the drawing, so the next query would otherwise draw the same.
        self.engine.set_seed(seed.wrapping_add(1));
        Ok(search)
    }

    fn show_each(&self, mut search: Engine) -> Result<u64, Error> {
        let mut count = 0;
        while let Some(solution) = search.next_solution()? {
            if count > 0 && (solution.bindings.len() + solution.text.lines().count()) > 1 {
                console::print("\n");
            }
            self.show(&solution);
            count += 1;
        }
        Ok(count)
    }

    /// Watching slows a query, so the debugger waits for `[Break]` only in a program that has one.
    fn program_breaks(&self) -> bool {
        let mut sources: Vec<_> =
            self.engine.methods().into_iter().map(|method| method.place.source).collect();
        sources.dedup_by(|a, b| a.name == b.name);
        sources.iter().any(|source| has_break(&source.text))
    }
}

fn has_break(text: &str) -> bool {
    text.contains("[Break]") || text.contains("[InterpreterBreak]")
}

fn no_query_yet() -> Error {
    mistake("no query has been run yet", "write one after the command")
}

fn no_search() -> Error {
    mistake("no query is waiting to give more solutions", "run one first, or type `:all QUERY`")
}
