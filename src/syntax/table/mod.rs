//! CSV tables. The header says what each column is for, and each later row becomes methods.

mod doubts;
mod mistakes;
mod rows;
mod values;

pub use rows::unquoted;
use rows::{Cell, Rows};
use values::Values;

use super::ast::{Item, Name, Term};
use super::page::Page;
use super::plain::{Layout, PlainRows};
use super::{ErrorCount, capitalised, has_error};
use crate::diagnostic::{Problem, Span};

/// What a table defines. All its tasks come before any row.
#[derive(Debug)]
pub enum TableEvent<'r, 's> {
    /// `has_text` says that a `[text]` column gives the task's methods their bodies.
    Task { name: Name<'s>, arity: usize, has_text: bool },
    /// A method. `task` counts the `Task` events from 0.
    Row { task: usize, weight: f64, args: &'r [Term<'s>], body: &'r [Item<'s>], span: Span },
    /// Methods of the first task.
    Rows(&'r PlainRows<'s>),
}

type Listener<'l, 's> = dyn FnMut(Result<TableEvent<'_, 's>, Problem>) + 'l;

/// How a column's cells are split into lists, if they are.
type Split = Option<fn(char) -> bool>;

enum Column<'s> {
    Weight,
    Argument(Split),
    Text,
    /// `Name?`
    Flag(Name<'s>),
    /// `@Name`
    Relation(Name<'s>, Split),
}

/// Reads a table for as long as it `is_wanted`. `name` is the name of its file, without the folder or the extension.
pub fn parse_table<'s>(
    name: &str,
    text: &'s str,
    file: u32,
    is_wanted: &dyn Fn() -> bool,
    each: &mut Listener<'_, 's>,
) {
    if let Err(problem) = read(name, Page { text, file }, is_wanted, each) {
        each(Err(problem));
    }
}

fn read<'s>(
    name: &str,
    page: Page<'s>,
    is_wanted: &dyn Fn() -> bool,
    each: &mut Listener<'_, 's>,
) -> Result<(), Problem> {
    let mut rows = Rows::new(page);
    let mut header = Vec::new();
    if !rows.next(&mut header)? {
        return Err(mistakes::no_header(page));
    }
    drop_empty_end(page, &mut header, 0);
    let mut table = Table {
        columns: columns(page, &header)?,
        values: Values::new(page, rows.separator == b';'),
        args: Vec::new(),
        odd_flag: None,
    };
    let span = page.between(header[0].start, header[header.len() - 1].end);
    if !values::is_one_word(name) {
        each(Err(mistakes::awkward_name(&capitalised(name), span)));
    }
    table.declare(Name { text: capitalised(name).into(), span }, each);

    let (mut plain, layout) = (PlainRows::default(), table.plain_layout(rows.separator));
    let mut errors = ErrorCount::default();
    let (mut cells, mut first_width) = (Vec::new(), None);
    while is_wanted() && !errors.is_too_many() && rows.next(&mut cells)? {
        drop_empty_end(page, &mut cells, header.len());
        let is_first = first_width.is_none();
        let problems = &mut table.values.problems;
        if is_first {
            first_width = Some(cells.len());
            problems.extend(mistakes::title_above_header(page, &header, &cells));
            problems.extend(mistakes::comma_in_heading(page, &header, &cells));
        }
        if cells.len() == header.len() {
            table.row(&cells, each);
        } else if is_first || first_width != Some(cells.len()) {
            // Rows that agree with the first, and not with the header, share one mistake.
            problems.push(mistakes::wrong_width(page, &header, &cells, is_first, rows.separator));
        }
        table.values.problems.drain(..).filter_map(|it| errors.admit(it)).for_each(|it| each(Err(it)));
        while is_wanted() && layout.is_some_and(|layout| plain.read(page, &mut rows.position, layout)) {
            each(Ok(TableEvent::Rows(&plain)));
        }
    }
    if is_wanted() && table.values.has_doubtful_number {
        doubts::about_numbers(page, &table.columns).into_iter().for_each(|doubt| each(Err(doubt)));
    }
    let doubts = [
        table.values.split_sentence.map(mistakes::split_sentence),
        table.values.list_with_commas.map(mistakes::list_with_commas),
        table.odd_flag.map(|cell| mistakes::neither_yes_nor_no(page, cell)),
    ];
    doubts.into_iter().flatten().for_each(|doubt| each(Err(doubt)));
    Ok(())
}

fn drop_empty_end(page: Page, cells: &mut Vec<Cell>, width: usize) {
    while cells.len() > width && cells.pop_if(|cell| cell.is_empty(page.text)).is_some() {}
}

fn columns<'s>(page: Page<'s>, header: &[Cell]) -> Result<Vec<Column<'s>>, Problem> {
    let mut columns = Vec::new();
    let (mut has_key, mut has_text, mut arguments_ended) = (false, false, false);
    for cell in header {
        let span = page.between(cell.start, cell.end);
        let column = column(&cell.content(page.text), span);
        let refuse = |message, fix| Err(mistakes::misplaced_column(span, message, fix));
        match column {
            Column::Weight if !columns.is_empty() => {
                return refuse("`[#]` must be the first column", "move it to the front");
            }
            Column::Argument(_) if arguments_ended => {
                let message = "an ordinary column cannot follow a `[text]`, `?` or `@` column";
                return refuse(message, "move it before them, or put `@` before its name to make it a task");
            }
            Column::Text if has_text => {
                return refuse("a table has only one `[text]` column", "join the two");
            }
            Column::Flag(_) | Column::Relation(..) if !has_key => {
                let message = "a `?` or `@` column needs an ordinary column before it";
                return refuse(message, "start with a column that names what each row is about");
            }
            Column::Weight => {}
            Column::Argument(_) => has_key = true,
            Column::Text => (has_text, arguments_ended) = (true, true),
            Column::Flag(_) | Column::Relation(..) => arguments_ended = true,
        }
        columns.push(column);
    }
    Ok(columns)
}

fn column<'s>(heading: &str, span: Span) -> Column<'s> {
    let (stem, split): (_, Split) = match (heading.strip_suffix("[]"), heading.strip_suffix("[/]")) {
        (Some(stem), _) => (stem, Some(char::is_whitespace)),
        (_, Some(stem)) => (stem, Some(|c| c == '/')),
        _ => (heading, None),
    };
    let name = |name: Option<&str>| {
        name.map(str::trim)
            .filter(|name| !name.is_empty())
            .map(|name| Name { text: name.to_owned().into(), span })
    };
    if heading == "[#]" {
        Column::Weight
    } else if heading.eq_ignore_ascii_case("[text]") {
        Column::Text
    } else if let Some(name) = name(stem.strip_prefix('@')) {
        Column::Relation(name, split)
    } else if let Some(name) = name(heading.strip_suffix('?')) {
        Column::Flag(name)
    } else {
        Column::Argument(split)
    }
}

struct Table<'s> {
    columns: Vec<Column<'s>>,
    values: Values<'s>,
    /// Kept from row to row, to save allocating it.
    args: Vec<Term<'s>>,
    /// The first cell of a `?` column that says neither yes nor no.
    odd_flag: Option<Span>,
}

impl<'s> Table<'s> {
    /// How a row of plain values is written, if the columns leave such values as they are.
    fn plain_layout(&self, separator: u8) -> Option<Layout<'static>> {
        let has_weight = matches!(self.columns[0], Column::Weight);
        let arguments = &self.columns[usize::from(has_weight)..];
        let are_plain = arguments.iter().all(|column| matches!(column, Column::Argument(None)));
        are_plain.then_some(Layout { name: "", has_weight, arity: arguments.len(), separator })
    }

    fn declare(&self, name: Name<'s>, each: &mut Listener<'_, 's>) {
        let arity = self.columns.iter().filter(|column| matches!(column, Column::Argument(_))).count();
        let has_text = self.columns.iter().any(|column| matches!(column, Column::Text));
        each(Ok(TableEvent::Task { name, arity, has_text }));
        for column in &self.columns {
            let (name, arity) = match column {
                Column::Flag(name) => (name, 1),
                Column::Relation(name, _) => (name, 2),
                _ => continue,
            };
            each(Ok(TableEvent::Task { name: name.clone(), arity, has_text: false }));
        }
    }

    fn row(&mut self, cells: &[Cell], each: &mut Listener<'_, 's>) {
        let Table { columns, values, args, odd_flag } = self;
        let page = values.page;
        let (mut weight, mut body) = (1.0, Vec::new());
        args.clear();
        for (column, &cell) in columns.iter().zip(cells) {
            match column {
                Column::Weight => weight = values.weight(cell),
                Column::Argument(split) => args.push(values.value(cell, *split)),
                Column::Text => body = values.body(cell),
                Column::Flag(_) | Column::Relation(..) => {}
            }
        }
        if has_error(&values.problems) {
            return;
        }
        let span = page.between(cells[0].start, cells[cells.len() - 1].end);
        each(Ok(TableEvent::Row { task: 0, weight, args, body: &body, span }));

        let further = columns
            .iter()
            .zip(cells)
            .filter(|(column, _)| matches!(column, Column::Flag(_) | Column::Relation(..)));
        for (task, (column, &cell)) in (1..).zip(further) {
            args.truncate(1);
            match column {
                Column::Relation(_, split) => args.push(values.value(cell, *split)),
                _ => match truth(&cell.content(page.text)) {
                    Some(true) => {}
                    Some(false) => continue,
                    None => {
                        odd_flag.get_or_insert(page.between(cell.start, cell.end));
                        continue;
                    }
                },
            }
            each(Ok(TableEvent::Row { task, weight: 1.0, args, body: &[], span }));
        }
    }
}

fn truth(content: &str) -> Option<bool> {
    let is_among = |words: &[&str]| words.iter().any(|word| content.eq_ignore_ascii_case(word));
    let is_yes = is_among(&["yes", "y", "true", "t", "x"]);
    (is_yes || is_among(&["", "no", "n", "false", "f", "0", "-"])).then_some(is_yes)
}
