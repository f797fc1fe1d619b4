//! A mistake or a warning, as data. It is rendered last, for a terminal, for JSON or for an editor.

mod render;
mod source;

pub(crate) use source::composed;
pub use source::{Source, Text};

/// A range of bytes in one of a program's sources.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

/// Whether a diagnostic stops the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The program or query cannot go on.
    Error,
    /// Probably a mistake, but the program runs.
    Warning,
}

/// A stretch of a source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The file.
    pub source: Source,
    /// Byte offsets into its text.
    pub range: std::ops::Range<usize>,
}

/// Writes `file:line:column`.
impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (line, column) = self.source.position(self.range.start);
        write!(f, "{}:{line}:{column}", self.source.name)
    }
}

/// What went wrong, where, and how to fix it.
///
/// Inside the crate a diagnostic points with spans, which become places before a host sees it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic<P = Place> {
    /// Error or warning.
    pub severity: Severity,
    /// One line in the author's words.
    pub message: String,
    /// Places with a remark on each. The first is the one at fault.
    pub labels: Vec<(P, String)>,
    /// Further paragraphs; those that offer a fix begin `help: `.
    pub notes: Vec<String>,
}

pub type Problem = Diagnostic<Span>;

impl<P> Diagnostic<P> {
    /// An error that points nowhere yet.
    pub fn error(message: impl Into<String>) -> Self {
        let message = message.into();
        Diagnostic { severity: Severity::Error, message, labels: Vec::new(), notes: Vec::new() }
    }

    /// A warning that points nowhere yet.
    pub fn warning(message: impl Into<String>) -> Self {
        Diagnostic { severity: Severity::Warning, ..Self::error(message) }
    }

    /// Points at a place.
    pub fn at(mut self, place: P, remark: impl Into<String>) -> Self {
        self.labels.push((place, remark.into()));
        self
    }

    /// Adds a paragraph.
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Offers a fix.
    pub fn help(self, fix: impl std::fmt::Display) -> Self {
        self.note(format!("help: {fix}"))
    }
}

impl std::fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.render(false).trim_end())
    }
}
