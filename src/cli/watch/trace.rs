//! The trace: a line for each event, indented under its caller.

use quickstep::{Event, Port};

use super::stack::Stack;
use crate::cli::console;

/// Deeper calls show their depth as a number.
const DEEPEST_INDENT: usize = 24;
const LONGEST_CALL: usize = 200;

pub struct Trace {
    /// The tasks to show, and whether each has been seen. If there are none, all are shown.
    only: Vec<(String, bool)>,
    shown: Stack<()>,
}

impl Trace {
    pub fn new(only: Vec<String>) -> Trace {
        Trace { only: only.into_iter().map(|task| (task, false)).collect(), shown: Stack::new() }
    }

    pub fn record(&mut self, event: &Event) {
        self.shown.unwind(event).for_each(drop);
        if let Some((_, seen)) = self.only.iter_mut().find(|(task, _)| task == event.task()) {
            *seen = true;
        } else if !self.only.is_empty() {
            return;
        }
        console::remark(&line(self.shown.calls().len(), event));
        self.shown.enter(event, || ());
    }

    pub fn never_called(&self) -> impl Iterator<Item = &str> {
        self.only.iter().filter(|(_, seen)| !seen).map(|(task, _)| task.as_str())
    }
}

/// An event, as it is shown under that many callers.
pub fn line(callers: usize, event: &Event) -> String {
    let mut indent = "│ ".repeat(callers.min(DEEPEST_INDENT));
    if callers > DEEPEST_INDENT {
        indent += &format!("({callers}) ");
    }
    match event.port() {
        Port::Call => format!("{indent}call {}", call(event)),
        Port::Enter => {
            format!("{indent}│ method {}", event.place().map_or_else(String::new, |at| at.to_string()))
        }
        Port::Exit => format!("{indent}exit {}", call(event)),
        Port::Retry => format!("{indent}retry {}", call(event)),
        Port::Fail => format!("{indent}fail {}", call(event)),
        Port::Break if event.task().is_empty() => format!("{indent}break in the query"),
        Port::Break => format!("{indent}break in {}", call(event)),
    }
}

/// The event's call, short enough to read.
pub fn call(event: &Event) -> String {
    let call = event.call().replace('\n', " ");
    match call.char_indices().nth(LONGEST_CALL) {
        Some((end, _)) => format!("{} …]", &call[..end]),
        None => call,
    }
}
