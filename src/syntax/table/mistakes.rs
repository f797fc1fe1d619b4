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

/// `other` is a number that has the other mark before its decimals.
pub fn ambiguous_mark(page: Page, number: Span, other: Option<Span>) -> Problem {
    let written = brief(page.written(number));
    let mark = if written.contains('.') { '.' } else { ',' };
    let mut problem = Problem::warning(format!("the `{mark}` in `{written}` is read as a decimal point"))
        .at(number, "not read as thousands");
    problem.labels.extend(other.map(|other| (other, "though this number has another mark".into())));
    problem.help("save the table with no separators between thousands")
}

pub fn formatted_number(page: Page, cell: Span, number: Span) -> Problem {
    Problem::warning(format!("`{}` is read as a word, not as a number", brief(page.written(cell))))
        .at(cell, "a word")
        .at(number, "though its column has numbers")
        .help("save the column as plain numbers, such as `-1200.5`, with no units or separators between thousands")
}

pub fn split_sentence(cell: Span) -> Problem {
    Problem::warning("this cell is split at its colon, and read as a list")
        .at(cell, "")
        .help("put prose in a `[text]` column; if a list is meant, leave no space after the colon")
}

pub fn list_with_commas(cell: Span) -> Problem {
    Problem::warning("the commas in this list are read as parts of its words")
        .at(cell, "")
        .help("put only spaces between the items, or head the column `Name[/]` and put `/` between them")
}

pub fn neither_yes_nor_no(page: Page, cell: Span) -> Problem {
    Problem::warning(format!("`{}` is read as no", brief(page.written(cell))))
        .at(cell, "in a `?` column")
        .help("for yes write `yes`, `y`, `true`, `t` or `x`; for no write `no`, or leave the cell empty")
}

pub fn awkward_name(name: &str, header: Span) -> Problem {
    Problem::warning(format!("this table's task is named `{}`, which is not one word", brief(name)))
        .at(header, "the name comes from the file")
        .help("rename the file, using only letters, digits and `_`")
}

/// A warning, if a header has a comma in one of the names between its semicolons.
pub fn comma_in_heading(page: Page, header: &[Cell], first_row: &[Cell]) -> Option<Problem> {
    let semicolons = |row: &[Cell]| -> usize {
        let unquoted = row.iter().filter(|cell| cell.quoted_until.is_none());
        unquoted.map(|cell| page.text[cell.start..cell.end].matches(';').count()).sum()
    };
    (semicolons(header) > 0 && semicolons(first_row) == semicolons(header)).then(|| {
        Problem::warning("this table is not split at its semicolons")
            .at(row_span(page, header), "a comma or a tab in the header comes first")
            .help("if semicolons separate the cells, add a first line `sep=;`")
    })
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
