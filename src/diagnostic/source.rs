//! A file's text, in the one form that everything else can rely on.

use std::borrow::Cow;
use std::fmt;
use std::sync::{Arc, OnceLock};

use unicode_normalization::{UnicodeNormalization, is_nfc};

/// A file's name and text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// The path as the user would write it, with `/` between folders. One that ends in `.csv` is a table.
    pub name: Arc<str>,
    /// The text, as [`Source::new`] left it.
    pub text: Text,
}

/// A source's text, shared rather than copied.
#[derive(Clone)]
pub struct Text(Arc<Lines>);

struct Lines {
    text: Cow<'static, str>,
    /// Found when first needed. A trace or a long report asks for a great many positions.
    starts: OnceLock<Vec<usize>>,
}

impl Source {
    /// Drops byte order marks, reads CRLF and CR as LF, and joins each accent to its letter (NFC).
    pub fn new(name: &str, text: impl Into<String>) -> Source {
        let mut text = text.into();
        if text.contains('\r') {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        Source { name: name.into(), text: Text::of(composed(text.into()).into_owned().into()) }
    }

    /// One that is part of the binary, and so is in that form already.
    pub(crate) fn embedded(name: &str, text: &'static str) -> Source {
        Source { name: name.into(), text: Text::of(text.into()) }
    }

    /// The line and column of a byte offset, both counted from 1.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let Lines { text, starts } = &*self.text.0;
        let after_line_ends = || text.match_indices('\n').map(|(end, _)| end + 1);
        let starts = starts.get_or_init(|| std::iter::once(0).chain(after_line_ends()).collect());
        let line = starts.partition_point(|&start| start <= offset);
        (line, text[starts[line - 1]..offset].chars().count() + 1)
    }
}

/// Words that look alike must match. Joining files leaves marks inside them, and macOS splits accents off.
pub(crate) fn composed(text: Cow<'_, str>) -> Cow<'_, str> {
    if text.is_ascii() {
        return text;
    }
    let text = text.replace('\u{feff}', "");
    if is_nfc(&text) { text.into() } else { text.nfc().collect() }
}

impl Text {
    fn of(text: Cow<'static, str>) -> Text {
        Text(Arc::new(Lines { text, starts: OnceLock::new() }))
    }
}

impl std::ops::Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0.text
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Text) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || **self == **other
    }
}

impl Eq for Text {}

/// Only its size, or each place in a message would spell out a whole file.
impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "<{} bytes>", self.len())
    }
}
