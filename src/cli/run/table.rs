//! Solutions as the rows of a CSV table: a column for the text, and for each variable or feature.

use std::borrow::Cow;
use std::sync::Once;

use hashbrown::HashMap;
use quickstep::analysis::plain;
use quickstep::{Diagnostic, Solution, Value};

use crate::cli::console;

const TEXT_COLUMN: &str = "text";

pub struct Table {
    names: Vec<String>,
    positions: HashMap<String, usize>,
    /// Unless the user chose the columns, a cell that has none deserves a warning.
    warning: Option<Once>,
}

impl Table {
    /// Has the chosen columns or, with none chosen, all that the first rows need.
    pub fn new(chosen: &[String], first_rows: &[Solution]) -> Table {
        let mut found = Table { names: Vec::new(), positions: HashMap::new(), warning: Some(Once::new()) };
        for row in first_rows {
            for_each_cell(row, &mut |name, _| found.add_column(name));
        }
        if chosen.is_empty() {
            return found;
        }
        for name in chosen.iter().filter(|name| !found.positions.contains_key(*name)) {
            let warning = Diagnostic::warning(format!("the first rows have nothing for the column `{name}`"));
            console::report(&warning.note(format!("they have: {}", found.names.join(", "))));
        }
        let mut table = Table { names: Vec::new(), positions: HashMap::new(), warning: None };
        chosen.iter().for_each(|name| table.add_column(name));
        table
    }

    fn add_column(&mut self, name: &str) {
        self.positions.entry_ref(name).or_insert_with(|| {
            self.names.push(name.into());
            self.names.len() - 1
        });
    }

    pub fn write_header(&self, out: &mut Vec<u8>) {
        if !self.names.is_empty() {
            write_record(&self.names.iter().map(|name| as_text(name.into())).collect::<Vec<_>>(), out);
        }
    }

    pub fn write_row(&self, solution: &Solution, out: &mut Vec<u8>) {
        let mut cells = vec![Cow::from(""); self.names.len()];
        for_each_cell(solution, &mut |name, cell| match self.positions.get(name) {
            Some(&position) => cells[position] = cell,
            None => self.warning.iter().for_each(|once| once.call_once(|| warn_of_late_column(name))),
        });
        if !cells.is_empty() {
            write_record(&cells, out);
        }
    }
}

fn warn_of_late_column(name: &str) {
    let warning =
        Diagnostic::warning(format!("`{name}` is left out of the table, as none of the first rows had it"));
    console::report(&warning.help("name every column with `--columns`, or use `--format json`"));
}

fn for_each_cell<'a>(solution: &'a Solution, visit: &mut impl FnMut(&str, Cow<'a, str>)) {
    if !solution.text.is_empty() {
        visit(TEXT_COLUMN, as_text(solution.text.as_str().into()));
    }
    for (name, value) in &solution.bindings {
        let mut path = if name == TEXT_COLUMN { format!("?{name}") } else { name.clone() };
        flatten(&mut path, value, visit);
    }
}

fn flatten<'a>(path: &mut String, value: &'a Value, visit: &mut impl FnMut(&str, Cow<'a, str>)) {
    match value {
        Value::Structure(features) if !features.is_empty() => {
            let length = path.len();
            for (name, value) in features {
                path.extend([".", name]);
                flatten(path, value, visit);
                path.truncate(length);
            }
        }
        Value::Unbound | Value::Null => visit(path, "".into()),
        Value::Int(_) | Value::Float(_) => visit(path, plain(value)),
        _ => visit(path, as_text(plain(value))),
    }
}

/// Puts an apostrophe before text that a spreadsheet would run as a formula.
fn as_text(cell: Cow<str>) -> Cow<str> {
    let is_formula = cell.starts_with(['\t', '\r']) || cell.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{cell}").into() } else { cell }
}

fn write_record(cells: &[Cow<str>], out: &mut Vec<u8>) {
    let mut writer = csv::WriterBuilder::new().buffer_capacity(512).from_writer(out);
    writer.write_record(cells.iter().map(|cell| cell.as_bytes())).expect("memory takes any bytes");
}
