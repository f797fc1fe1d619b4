//! A run-time error on its way out of the machine, before it has a place and a chain of calls.

/// Why loading or a query stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The program or the query has mistakes.
    Load,
    /// Something went wrong while running, or the program called `Throw`.
    Run,
    /// A task that must succeed had no method that did.
    NoMethod,
    /// The query took more steps than its limit.
    StepLimit,
    /// The query needed more memory than its limit.
    MemoryLimit,
    /// The host said that time was up.
    TimedOut,
    /// The host or an observer cancelled the query.
    Cancelled,
    /// State could not be saved, or a save could not be read.
    Save,
}

/// Boxed, so that a result which may hold one fits in registers.
#[derive(Clone, Debug)]
pub struct Fault(pub Box<Details>);

#[derive(Clone, Debug)]
pub struct Details {
    pub kind: ErrorKind,
    pub message: String,
    pub notes: Vec<String>,
    pub shows_calls: bool,
}

pub type Result<T> = std::result::Result<T, Fault>;

impl Fault {
    #[cold]
    pub fn new(message: impl Into<String>) -> Fault {
        Fault::of(ErrorKind::Run, message)
    }

    #[cold]
    pub fn of(kind: ErrorKind, message: impl Into<String>) -> Fault {
        Fault(Box::new(Details { kind, message: message.into(), notes: Vec::new(), shows_calls: true }))
    }

    pub fn note(mut self, note: impl Into<String>) -> Fault {
        self.0.notes.push(note.into());
        self
    }

    pub fn help(self, fix: impl std::fmt::Display) -> Fault {
        self.note(format!("help: {fix}"))
    }

    /// Whether `CallResult` may catch it. Limits belong to the host, so a program cannot.
    pub fn is_catchable(&self) -> bool {
        matches!(self.0.kind, ErrorKind::Run | ErrorKind::NoMethod)
    }
}

/// `1 argument`, `2 arguments`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
