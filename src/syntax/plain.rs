//! Bulk data, read without making a tree.
//!
//! Nearly every line of a large table or fact file is a row of simple words and small integers. Runs of
//! such rows are read straight from the bytes. The first row that is anything else ends the run, and is left
//! to the full parser.
//!
//! Invariant: a row read here means exactly what the full parser would have made of it.

use super::page::Page;
use super::spelling;
use crate::diagnostic::Span;

/// Enough rows to make handing them over cheap, and few enough to stay in the cache.
const BATCH: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Plain<'s> {
    /// From 0 up, with at most 18 digits.
    Int(i64),
    Word(&'s str),
}

/// Some methods of one task, with no bodies.
#[derive(Debug, Default)]
pub struct PlainRows<'s> {
    /// The arguments of one row after another.
    pub cells: Vec<Plain<'s>>,
    pub weights: Vec<f64>,
    pub spans: Vec<Span>,
}

/// How a row is written.
#[derive(Clone, Copy)]
pub struct Layout<'l> {
    /// The name that begins each fact. A table's rows have none.
    pub name: &'l str,
    pub has_weight: bool,
    pub arity: usize,
    pub separator: u8,
}

const IS_WORD_BYTE: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0_u8);
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

/// Whether a name is written the same way wherever it stands, and is no keyword.
pub fn is_plain_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_uppercase())
        && name.bytes().all(|byte| IS_WORD_BYTE[usize::from(byte)])
}

impl<'s> PlainRows<'s> {
    /// Replaces these rows with the next batch, moving `position` past it. Says whether there was one.
    pub fn read(&mut self, page: Page<'s>, position: &mut usize, layout: Layout) -> bool {
        self.cells.clear();
        self.weights.clear();
        self.spans.clear();
        while layout.arity > 0 && self.spans.len() < BATCH {
            let Some((weight, end)) = self.row(page.text, *position, layout) else { break };
            self.weights.push(weight);
            self.spans.push(page.between(*position, end));
            *position = end + 1;
        }
        self.cells.truncate(self.spans.len() * layout.arity);
        !self.spans.is_empty()
    }

    /// Reads a row's cells, and gives its weight and where its line ends.
    #[inline]
    fn row(&mut self, text: &'s str, start: usize, layout: Layout) -> Option<(f64, usize)> {
        let bytes = text.as_bytes();
        let after = |at: usize, expected: u8| (bytes.get(at) == Some(&expected)).then_some(at + 1);
        let is_fact = !layout.name.is_empty();
        let (mut at, mut weight) = (start, 1.0);
        if is_fact {
            at = after(layout.name.bytes().try_fold(at, after)?, layout.separator)?;
        }
        if layout.has_weight {
            let (Plain::Int(written), end) = cell(text, at, is_fact)? else { return None };
            (at, weight) = (after(end, layout.separator)?, written as f64);
        }
        for later in (0..layout.arity).rev() {
            let (value, end) = cell(text, at, is_fact)?;
            self.cells.push(value);
            at = if later > 0 { after(end, layout.separator)? } else { end };
        }
        let end = if is_fact { after(at, b'.')? } else { at };
        after(end, b'\n').map(|_| (weight, end))
    }
}

/// The value that starts here, and where it ends. In code, a capital would make a word a global.
#[inline(always)]
fn cell(text: &str, start: usize, is_code: bool) -> Option<(Plain<'_>, usize)> {
    let rest = text.as_bytes().get(start..)?;
    let first = rest.first()?;
    if first.is_ascii_digit() {
        let (value, length) = spelling::leading_integer(rest);
        return Some((Plain::Int(value), start + length));
    }
    let end = start + rest.iter().position(|&byte| !IS_WORD_BYTE[usize::from(byte)])?;
    let word = text.get(start..end)?;
    let is_word = first.is_ascii_lowercase() && spelling::constant(word).is_none()
        || first.is_ascii_uppercase() && !is_code;
    is_word.then_some((Plain::Word(word), end))
}
