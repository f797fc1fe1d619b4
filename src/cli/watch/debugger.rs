//! The debugger: holds the query at an event, and asks how far to go on.

use std::ops::ControlFlow;

use quickstep::{Event, Place, Port};

use super::stack::Stack;
use super::trace;
use crate::cli::console;
use crate::cli::prompt::{self, Input, Prompt, first_word};

const KEYS: &str = "(Enter steps, n steps over, c continues, q stops; ? lists more.)";
const HELP: &str = "\
step, s, Enter   go to the next call, method, exit, retry or failure
next, n          the same, but pass over the calls inside this one
out, o           go on until the caller exits or fails
continue, c      go on to the next [Break] or breakpoint
break, b TASK    set or clear a breakpoint at each call of a task
where, w         the calls in progress
text, t          the text printed so far
quit, q          stop the query, keeping nothing that it did";

const CALLERS_SHOWN: usize = 20;

pub struct Debugger {
    /// Opened at the first stop.
    prompt: Option<Prompt>,
    pace: Pace,
    breakpoints: Vec<String>,
    calls: Stack<(String, Option<Place>)>,
}

/// Where to stop next, apart from breakpoints.
#[derive(Clone, Copy, PartialEq)]
enum Pace {
    Step,
    /// At the next event that is not deeper than this.
    Over(usize),
    /// When a call that is not deeper than this exits or fails.
    Out(usize),
    Continue,
    /// The input has ended, so there is nobody to stop for.
    Unattended,
}

impl Debugger {
    pub fn new(from_the_start: bool) -> Debugger {
        let pace = if from_the_start { Pace::Step } else { Pace::Continue };
        Debugger { prompt: None, pace, breakpoints: Vec::new(), calls: Stack::new() }
    }

    pub fn record(&mut self, event: &Event) -> ControlFlow<()> {
        self.calls.unwind(event).for_each(drop);
        let callers = self.calls.calls().len();
        self.calls.enter(event, || (trace::call(event), event.place()));
        if !self.stops_at(event) {
            return ControlFlow::Continue(());
        }
        let line = trace::line(callers, event);
        console::remark(&match (event.port(), self.calls.calls().next_back()) {
            (Port::Enter, Some((_, Some(method)))) => format!("{line}   {}", head_line(method)),
            (Port::Break, Some((_, Some(method)))) => format!("{line}   {method}"),
            _ => line,
        });
        self.pace = self.ask(event)?;
        ControlFlow::Continue(())
    }

    fn stops_at(&self, event: &Event) -> bool {
        match (self.pace, event.port()) {
            (Pace::Unattended, _) => false,
            (Pace::Step, _) | (_, Port::Break) => true,
            (_, Port::Call) if self.breakpoints.iter().any(|task| task == event.task()) => true,
            (Pace::Over(depth), port) => {
                event.depth() < depth || event.depth() == depth && port != Port::Enter
            }
            (Pace::Out(depth), port) => event.depth() <= depth && matches!(port, Port::Exit | Port::Fail),
            (Pace::Continue, _) => false,
        }
    }

    /// Answers questions about the run, until told to go on or to stop.
    fn ask(&mut self, event: &Event) -> ControlFlow<(), Pace> {
        loop {
            let line = match self.read() {
                Ok(Input::Text(line)) => line,
                Ok(Input::Cancelled) => return ControlFlow::Break(()),
                Ok(Input::End) => return ControlFlow::Continue(Pace::Unattended),
                Err(error) => {
                    console::report_all(&error.diagnostics);
                    return ControlFlow::Break(());
                }
            };
            let answer = match first_word(line.trim_start_matches(':')) {
                ("" | "s" | "step", "") => return ControlFlow::Continue(Pace::Step),
                ("n" | "next", "") => return ControlFlow::Continue(Pace::Over(event.depth())),
                ("o" | "out", "") => return ControlFlow::Continue(Pace::Out(caller_depth(event))),
                ("c" | "continue", "") => return ControlFlow::Continue(Pace::Continue),
                ("q" | "quit", "") => return ControlFlow::Break(()),
                ("b" | "break", task) => self.toggle_breakpoint(task),
                ("w" | "where", "") => self.callers(),
                ("t" | "text", "") => or_else(event.text(), "Nothing has been printed yet."),
                _ => HELP.into(),
            };
            console::remark(&answer);
        }
    }

    fn read(&mut self) -> Result<Input, quickstep::Error> {
        let prompt = match &mut self.prompt {
            Some(prompt) => prompt,
            unopened => {
                if prompt::is_typed() {
                    console::remark(KEYS);
                }
                unopened.insert(Prompt::new(())?)
            }
        };
        prompt.read("debug> ")
    }

    fn toggle_breakpoint(&mut self, task: &str) -> String {
        if let Some(index) = self.breakpoints.iter().position(|set| set == task) {
            self.breakpoints.remove(index);
        } else if !task.is_empty() {
            self.breakpoints.push(task.into());
        }
        format!("Breakpoints: {}.", or_else(self.breakpoints.join(", "), "none"))
    }

    /// The calls in progress, innermost first, with their arguments as they were on entry.
    fn callers(&self) -> String {
        let describe = |(call, place): &(String, Option<Place>)| match place {
            Some(place) => format!("  in {call}   {place}"),
            None => format!("  in {call}"),
        };
        let mut lines: Vec<String> = self.calls.calls().rev().take(CALLERS_SHOWN).map(describe).collect();
        let hidden = self.calls.calls().len() - lines.len();
        if hidden > 0 {
            lines.push(format!("  … and {}", console::counted(hidden as u64, "more call")));
        }
        lines.push("  in the query".into());
        lines.join("\n")
    }
}

/// The depth of the call whose method is running.
fn caller_depth(event: &Event) -> usize {
    match event.port() {
        Port::Enter | Port::Break => event.depth(),
        _ => event.depth().saturating_sub(1),
    }
}

/// The line that holds a method's head, below any annotations.
fn head_line(place: &Place) -> &str {
    let lines = place.source.text.get(place.range.clone()).unwrap_or_default().lines().map(str::trim);
    let mut heads = lines.filter(|line| !line.starts_with('[') || line.contains(':') || line.ends_with('.'));
    heads.next().unwrap_or_default()
}

fn or_else(text: String, if_empty: &str) -> String {
    if text.is_empty() { if_empty.into() } else { text }
}
