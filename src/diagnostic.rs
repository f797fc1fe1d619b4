//! A mistake or a warning, as data. It is rendered last, for a terminal, for JSON or for an editor.

mod render;

use std::sync::Arc;

/// A file's name and text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// The path as the user would write it, with `/` between folders. One that ends in `.csv` is a table.
    pub name: Arc<str>,
    /// The text, with LF line ends and no byte order mark.
    pub text: Text,
}

/// A source's text, shared rather than copied.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Text {
    /// Part of the standard library.
    Embedded(&'static str),
    /// Given by the host.
    Shared(Arc<String>),
}

impl std::ops::Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        match self {
            Text::Embedded(text) => text,
            Text::Shared(text) => text,
        }
    }
}

impl Source {
    /// Drops a leading byte order mark, and reads CRLF and CR as LF.
    pub fn new(name: &str, text: impl Into<String>) -> Source {
        let mut text = text.into();
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        if text.contains('\r') {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        Source { name: name.into(), text: Text::Shared(Arc::new(text)) }
    }

    /// The line and column of a byte offset, both counted from 1.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let before = &self.text[..offset];
        let line_start = before.rfind('\n').map_or(0, |end| end + 1);
        (before.matches('\n').count() + 1, before[line_start..].chars().count() + 1)
    }
}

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
