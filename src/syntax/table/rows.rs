//! A table's text cut into rows and cells, each of which knows where it lies.

use std::borrow::Cow;

use crate::diagnostic::Problem;
use crate::syntax::page::Page;

/// In order of preference.
const SEPARATORS: [u8; 3] = *b"\t,;";

/// Where a cell lies, without the blanks round it. A quoted cell takes in its quotes.
#[derive(Clone, Copy)]
pub struct Cell {
    pub start: usize,
    pub end: usize,
    /// Just after the closing quote, if the cell is quoted.
    pub quoted_until: Option<usize>,
}

impl Cell {
    /// What the cell holds, trimmed.
    #[inline]
    pub fn content(self, text: &str) -> Cow<'_, str> {
        let Some(close) = self.quoted_until else { return text[self.start..self.end].into() };
        let (inside, after) = (&text[self.start + 1..close - 1], &text[close..self.end]);
        if after.is_empty() && !inside.contains('"') {
            return inside.trim().into();
        }
        (inside.replace("\"\"", "\"") + after).trim().to_owned().into()
    }

    pub fn is_empty(self, text: &str) -> bool {
        self.start == self.end || self.quoted_until.is_some() && self.content(text).is_empty()
    }
}

/// A stretch from within a quoted cell, with each `""` made one quote and any closing quote dropped.
pub fn unquoted(written: &str) -> String {
    written.split("\"\"").map(|part| part.replace('"', "")).collect::<Vec<_>>().join("\"")
}

pub struct Rows<'s> {
    page: Page<'s>,
    pub separator: u8,
    /// Where the next row starts.
    pub position: usize,
}

impl<'s> Rows<'s> {
    pub fn new(page: Page<'s>) -> Self {
        let start = page.line_start(page.text.len() - page.text.trim_start().len());
        // Excel lets a first line such as `sep=;` name the separator.
        if let [b's', b'e', b'p', b'=', separator, b'\n', ..] = page.text.as_bytes()[start..]
            && SEPARATORS.contains(&separator)
        {
            return Rows { page, separator, position: page.line_end(start) + 1 };
        }
        let header = unquoted_bytes_of_line(&page.text[start..]);
        let separator = SEPARATORS.into_iter().find(|separator| header.contains(separator)).unwrap_or(b',');
        Rows { page, separator, position: start }
    }

    /// Reads the next row that is not empty, and says whether there was one.
    pub fn next(&mut self, cells: &mut Vec<Cell>) -> Result<bool, Problem> {
        while self.position < self.page.text.len() {
            self.read_row(cells)?;
            if !cells.iter().all(|cell| cell.is_empty(self.page.text)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn read_row(&mut self, cells: &mut Vec<Cell>) -> Result<(), Problem> {
        cells.clear();
        loop {
            let end = self.read_cell(self.position, cells)?;
            self.position = end + 1;
            if self.page.text.as_bytes().get(end) != Some(&self.separator) {
                return Ok(());
            }
        }
    }

    fn cell_end(&self, start: usize) -> usize {
        let rest = &self.page.text.as_bytes()[start..];
        start + rest.iter().position(|&byte| byte == self.separator || byte == b'\n').unwrap_or(rest.len())
    }

    /// Reads a cell, and gives where its separator is.
    fn read_cell(&self, start: usize, cells: &mut Vec<Cell>) -> Result<usize, Problem> {
        let text = self.page.text;
        let mut end = self.cell_end(start);
        let start = end - text[start..end].trim_start().len();
        let mut close = start;
        // After the opening quote, and after the second quote of each pair, look for another.
        while text[close..].starts_with('"') {
            let length =
                text[close + 1..].find('"').ok_or_else(|| super::mistakes::unclosed(self.page, start))?;
            close += length + 2;
        }
        if close > start {
            end = self.cell_end(close);
        }
        let quoted_until = (close > start).then_some(close);
        cells.push(Cell { start, end: close + text[close..end].trim_end().len(), quoted_until });
        Ok(end)
    }
}

/// The first row's bytes that lie outside quotes, whichever separator it turns out to have.
fn unquoted_bytes_of_line(text: &str) -> Vec<u8> {
    let mut outside = Vec::new();
    let mut is_quoted = false;
    for byte in text.bytes() {
        match byte {
            b'"' if is_quoted || outside.last().is_none_or(|last| SEPARATORS.contains(last)) => {
                is_quoted = !is_quoted
            }
            _ if is_quoted => {}
            b'\n' => break,
            b' ' => {}
            _ => outside.push(byte),
        }
    }
    outside
}
