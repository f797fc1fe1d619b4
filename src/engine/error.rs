//! Errors, as values.

use std::fmt;

use crate::diagnostic::{Diagnostic, Severity};
use crate::fault::ErrorKind;
use crate::vm::Stop;

/// Why loading or a query stopped. It displays as a report with source lines.
#[derive(Clone)]
pub struct Error {
    /// What sort of thing went wrong.
    pub kind: ErrorKind,
    /// Every mistake in a program, or the one error of a query with its chain of calls.
    pub diagnostics: Vec<Diagnostic>,
}

impl Error {
    pub(crate) fn one(kind: ErrorKind, diagnostic: Diagnostic) -> Error {
        Error { kind, diagnostics: vec![diagnostic] }
    }

    /// The host asked for something that the program does not offer.
    pub(super) fn misuse(message: impl Into<String>) -> Error {
        Error::one(ErrorKind::Run, Diagnostic::error(message))
    }

    /// The first error, in one line.
    pub fn message(&self) -> &str {
        self.diagnostics
            .iter()
            .find(|diagnostic| diagnostic.severity == Severity::Error)
            .map_or("", |error| &error.message)
    }
}

/// A mistake that is found before anything runs.
impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Error {
        Error::one(ErrorKind::Load, diagnostic)
    }
}

#[doc(hidden)]
impl From<Stop> for Error {
    fn from(stop: Stop) -> Error {
        Error::one(stop.kind, stop.diagnostic)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.diagnostics.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n\n"))
    }
}

/// The report too, since this is what `unwrap` and a failing `main` print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?}\n{self}", self.kind)
    }
}

impl std::error::Error for Error {}
