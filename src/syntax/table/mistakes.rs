//! The wording of mistakes in tables.

use super::rows::Cell;
use crate::diagnostic::{Problem, Span};
use crate::syntax::brief;
use crate::syntax::page::Page;

const TITLE_ADVICE: &str = "the first row must be the header; if it is a title, remove it";

pub fn no_header(page: Page) -> Problem {
    Problem::warning("this table is empty, so it defines no task")
        .at(page.between(0, 0), "")
        .help("add a header row that names the columns")
}

pub fn unclosed(page: Page, quote: usize) -> Problem {
    Problem::error("this cell's opening `\"` is never closed")
        .at(page.between(quote, quote + 1), "no `\"` matches it")
        .help("end the cell with `\"`, and write any quote inside it twice: `\"\"`")
}

pub fn bad_weight(at: Span) -> Problem {
    Problem::error("a weight must be a number, and not below 0")
        .at(at, "in the `[#]` column")
        .help("write a number such as `3` or `0.5`, or leave the cell empty for 1")
}

pub fn ambiguous_point(page: Page, grouped: Span, comma: Span) -> Problem {
    let written = brief(page.written(grouped));
    Problem::warning(format!("the `.` in `{written}` is read as a decimal point"))
        .at(grouped, "not read as thousands")
        .at(comma, "though this table has decimal commas")
        .help("save the table with no separators between thousands")
}

pub fn misplaced_column(at: Span, message: &str, fix: &str) -> Problem {
    Problem::error(message).at(at, "this column").help(fix)
}

fn row_span(page: Page, row: &[Cell]) -> Span {
    let line = page.line(page.line_start(row[0].start));
    Span { end: line.end.max(row[row.len() - 1].end as u32), ..line }
}

fn cells(count: usize) -> String {
    if count == 1 { "1 cell".into() } else { format!("{count} cells") }
}

pub fn wrong_width(page: Page, header: &[Cell], row: &[Cell], is_first: bool, separator: u8) -> Problem {
    let span = row_span(page, row);
    let separator = if separator == b'\t' { "a tab".into() } else { format!("`{}`", separator as char) };
    let fix = if row.len() < header.len() {
        format!("give every row all its cells; an empty one still needs {separator} beside it")
    } else if page.written(span).contains('“') {
        format!(
            "a cell that holds {separator} needs straight quotes, `\"`; curly ones are ordinary characters"
        )
    } else {
        format!("put a cell that holds {separator} in double quotes")
    };
    let problem =
        Problem::error(format!("this row has {}, but the header has {}", cells(row.len()), header.len()))
            .at(span, cells(row.len()))
            .at(row_span(page, header), "read as the header");
    if is_first && row.len() > header.len() {
        problem.help(TITLE_ADVICE).help(fix)
    } else {
        problem.help(fix)
    }
}

/// A warning, if a table of one column seems to be a title above rows with another separator.
pub fn title_above_header(page: Page, header: &[Cell], first_row: &[Cell]) -> Option<Problem> {
    let ([_], [cell]) = (header, first_row) else { return None };
    let lines: Vec<&str> =
        page.text[cell.start..].lines().filter(|line| !line.trim().is_empty()).take(3).collect();
    let separates = |separator: char| {
        let count = |line: &&str| line.trim().matches(separator).count();
        lines.len() > 1 && count(&lines[0]) > 0 && lines.iter().all(|line| count(line) == count(&lines[0]))
    };
    (separates(';') || separates('\t')).then(|| {
        Problem::warning("this table is read as one column, though its rows seem to have several")
            .at(row_span(page, header), "read as the header")
            .at(row_span(page, first_row), "read as one cell")
            .help(TITLE_ADVICE)
    })
}
