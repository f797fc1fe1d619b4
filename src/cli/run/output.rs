//! Results as text, JSON or CSV, on their way to standard output.
//!
//! Any thread may format a result. A table's header is the complication: its columns come from the
//! first rows, so until those are in, solutions pass through unformatted and wait in the [`Output`].

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use quickstep::analysis::shown;
use quickstep::{Diagnostic, Error, Outcome, Solution, Value};
use serde::{Serialize, Serializer};

use super::table::Table;
use crate::cli::format::write_json;
use crate::cli::{console, refusal};

/// How many rows decide a table's columns.
const ROWS_FOR_HEADER: usize = 1000;

#[derive(clap::Args, Clone)]
pub struct Layout {
    /// How to write each result
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// For CSV, the columns to write, such as `text,who.age`; by default, all that the first 1,000 rows have
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    columns: Vec<String>,
    /// For CSV, begins with the byte order mark by which Excel knows UTF-8
    #[arg(long)]
    bom: bool,
}

impl Layout {
    pub fn confirm(&self) -> Result<(), Error> {
        if self.format != Format::Csv && (self.bom || !self.columns.is_empty()) {
            return Err(refusal(
                Diagnostic::error("`--columns` and `--bom` are for tables").help("add `--format csv`"),
            ));
        }
        Ok(())
    }
}

#[derive(clap::ValueEnum, Clone, Copy, Default, PartialEq)]
pub enum Format {
    #[default]
    Text,
    Json,
    Csv,
}

pub struct Formatter {
    format: Format,
    table: OnceLock<Table>,
}

pub enum Line {
    /// Where it is in the formatter's buffer.
    Formatted(Range<usize>),
    AwaitingHeader(Box<Solution>),
}

#[derive(Serialize)]
#[serde(tag = "status", rename_all = "lowercase")]
enum JsonResult<'a> {
    Ok {
        text: &'a str,
        #[serde(serialize_with = "as_object")]
        bindings: &'a [(String, Value)],
    },
    Fail,
    Error {
        message: &'a str,
    },
}

fn as_object<S: Serializer>(bindings: &[(String, Value)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(bindings.iter().map(|(name, value)| (name, value)))
}

impl Formatter {
    pub fn format(&self, outcome: Outcome, out: &mut Vec<u8>) -> Line {
        let start = out.len();
        match (self.format, outcome) {
            (Format::Json, Ok(Some(Solution { text, bindings }))) => {
                write_json(out, &JsonResult::Ok { text: &text, bindings: &bindings });
            }
            (Format::Json, Ok(None)) => write_json(out, &JsonResult::Fail),
            (Format::Json, Err(error)) => write_json(out, &JsonResult::Error { message: error.message() }),
            (Format::Text, Ok(Some(solution))) => {
                out.extend_from_slice(shown(&solution).as_bytes());
                out.push(b'\n');
            }
            (Format::Csv, Ok(Some(solution))) => match self.table.get() {
                Some(table) => table.write_row(&solution, out),
                None => return Line::AwaitingHeader(Box::new(solution)),
            },
            (Format::Text | Format::Csv, Ok(None) | Err(_)) => {}
        }
        Line::Formatted(start..out.len())
    }
}

pub struct Output<'a> {
    layout: &'a Layout,
    formatter: Arc<Formatter>,
    awaiting_header: Vec<Solution>,
    unwritten: Vec<u8>,
    /// Whether the last result had several lines, and was text for a person to read.
    needs_gap: bool,
}

impl Output<'_> {
    pub fn new(layout: &Layout) -> Output<'_> {
        let formatter = Arc::new(Formatter { format: layout.format, table: OnceLock::new() });
        Output { layout, formatter, awaiting_header: Vec::new(), unwritten: Vec::new(), needs_gap: false }
    }

    pub fn formatter(&self) -> Arc<Formatter> {
        self.formatter.clone()
    }

    /// In a table, a query that only prepares for the next, such as `[set Metric = true]`, has no row.
    pub fn write(&mut self, outcome: Outcome) {
        if matches!((self.layout.format, &outcome), (Format::Csv, Ok(Some(it))) if *it == Solution::default())
        {
            return;
        }
        let mut text = Vec::new();
        let line = self.formatter.format(outcome, &mut text);
        self.write_formatted(line, &text);
    }

    pub fn write_formatted(&mut self, line: Line, buffer: &[u8]) {
        match (line, self.formatter.table.get()) {
            (Line::Formatted(range), _) => self.append(&buffer[range]),
            (Line::AwaitingHeader(solution), Some(table)) => table.write_row(&solution, &mut self.unwritten),
            (Line::AwaitingHeader(solution), None) => {
                self.awaiting_header.push(*solution);
                if self.awaiting_header.len() == ROWS_FOR_HEADER {
                    self.write_header();
                }
            }
        }
    }

    fn append(&mut self, result: &[u8]) {
        if let ([lines @ .., _], Format::Text, true) =
            (result, self.layout.format, *console::PRINTS_TO_TERMINAL)
            && std::mem::replace(&mut self.needs_gap, lines.contains(&b'\n') && !lines.ends_with(b"\n"))
        {
            self.unwritten.push(b'\n');
        }
        self.unwritten.extend_from_slice(result);
    }

    fn write_header(&mut self) {
        let rows = std::mem::take(&mut self.awaiting_header);
        let table = self.formatter.table.get_or_init(|| Table::new(&self.layout.columns, &rows));
        if self.layout.bom {
            self.unwritten.extend_from_slice("\u{feff}".as_bytes());
        }
        table.write_header(&mut self.unwritten);
        rows.iter().for_each(|row| table.write_row(row, &mut self.unwritten));
    }

    pub fn flush(&mut self) {
        if !self.unwritten.is_empty() {
            console::print_bytes(&self.unwritten);
            self.unwritten.clear();
        }
    }

    /// Writes all that is waiting, as no more results will come.
    pub fn finish(&mut self) {
        if !self.awaiting_header.is_empty() {
            self.write_header();
        }
        self.flush();
    }
}
