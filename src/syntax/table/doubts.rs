//! Tables that load, but perhaps not as their authors meant.
//!
//! A spreadsheet saves a number as it shows it. Only the other cells can tell whether `1,200` was meant
//! as one, so a table that has such a cell is read a second time.

use unicode_general_category::{GeneralCategory, get_general_category};

use super::rows::{Cell, Rows};
use super::{Column, mistakes};
use crate::diagnostic::{Problem, Span};
use crate::syntax::page::Page;

/// Digits dressed for display, as in `1,200`, `$3.50`, `(2.5)` and `50%`.
#[inline]
pub fn is_formatted_number(cell: &str) -> bool {
    if cell.starts_with(|c: char| c.is_ascii_alphabetic()) {
        return false;
    }
    let is_dressing = |c: char| {
        "%()+-−".contains(c)
            || c.is_whitespace()
            || get_general_category(c) == GeneralCategory::CurrencySymbol
    };
    let figure = cell.trim_matches(is_dressing);
    let groups: Vec<_> = figure.split(|c: char| ".,'’．".contains(c) || c.is_whitespace()).collect();
    // Between two marks there are three digits, unless this is a date or a version.
    let inner = groups.get(1..groups.len() - 1).unwrap_or_default();
    groups.iter().all(|group| !group.is_empty() && group.chars().all(char::is_numeric))
        && inner.iter().all(|group| group.chars().count() == 3)
        && !cell.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether a number's one mark could as well stand between thousands as before decimals.
pub fn may_mark_thousands(number: &str) -> bool {
    let parts = number.trim_start_matches(['+', '-']).split_once(['.', ',']);
    parts.is_some_and(|(whole, rest)| (1..=3).contains(&whole.len()) && whole != "0" && rest.len() == 3)
}

/// What a column holds, with the first cell of each kind.
#[derive(Clone, Copy, Default)]
struct Census {
    /// How many more cells have a digit than have none.
    majority: i64,
    number: Option<Span>,
    formatted: Option<Span>,
    /// For a point and then for a comma, a number in which it may mark thousands, and one in which it cannot.
    thousands: [Option<Span>; 2],
    decimals: [Option<Span>; 2],
}

impl Census {
    fn see(&mut self, cell: &str, span: Span, decimal_commas: bool) {
        self.majority += if cell.contains(char::is_numeric) { 1 } else { -i64::from(!cell.is_empty()) };
        let with_point = if decimal_commas { cell.replace(',', ".") } else { cell.into() }.replace('−', "-");
        if !(with_point.ends_with(|c: char| c.is_ascii_digit()) && with_point.parse::<f64>().is_ok()) {
            self.formatted = self.formatted.or(is_formatted_number(cell).then_some(span));
            return;
        }
        self.number.get_or_insert(span);
        if let Some(mark) = ['.', ','].into_iter().position(|mark| decimal_commas && cell.contains(mark)) {
            let kind = if may_mark_thousands(cell) { &mut self.thousands } else { &mut self.decimals };
            kind[mark].get_or_insert(span);
        }
    }

    fn warning(&self, page: Page) -> Option<Problem> {
        match (self.thousands, self.decimals) {
            // Semicolons go with decimal commas, so a point is in doubt unless another shows what it means.
            ([Some(number), _], [None, other] | [_, other @ Some(_)])
            | ([_, Some(number)], [other @ Some(_), _]) => {
                Some(mistakes::ambiguous_mark(page, number, other))
            }
            _ if self.majority <= 0 => None,
            _ => Some(mistakes::formatted_number(page, self.formatted?, self.number?)),
        }
    }
}

/// At most one warning for each column.
pub fn about_numbers(page: Page, columns: &[Column]) -> Vec<Problem> {
    let (mut rows, mut cells) = (Rows::new(page), Vec::<Cell>::new());
    let mut census = vec![Census::default(); columns.len()];
    let _header = rows.next(&mut cells);
    while rows.next(&mut cells) == Ok(true) {
        for ((census, column), cell) in census.iter_mut().zip(columns).zip(&cells) {
            if matches!(column, Column::Weight | Column::Argument(None) | Column::Relation(_, None)) {
                census.see(
                    &cell.content(page.text),
                    page.between(cell.start, cell.end),
                    rows.separator == b';',
                );
            }
        }
    }
    census.iter().filter_map(|census| census.warning(page)).collect()
}
