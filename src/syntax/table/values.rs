//! What a cell means: a value, a list, a weight or a body.

use std::borrow::Cow;

use super::rows::Cell;
use super::{Split, doubts};
use crate::diagnostic::{Problem, Span};
use crate::syntax::ast::{Item, Term, TermKind};
use crate::syntax::builder::Builder;
use crate::syntax::context::{Extent, Scanner};
use crate::syntax::lexer::{Lexeme, Lexer};
use crate::syntax::page::Page;
use crate::syntax::{mistakes, spelling};

pub struct Values<'s> {
    pub page: Page<'s>,
    /// A comma may stand for the decimal point.
    decimal_commas: bool,
    /// Whether some cell may be a number that was not read as its author meant.
    pub has_doubtful_number: bool,
    /// The first cell that was split at what looks like the colon of a sentence.
    pub split_sentence: Option<Span>,
    /// The first cell whose list was split at spaces, and seems meant to be split at commas.
    pub list_with_commas: Option<Span>,
    pub problems: Vec<Problem>,
}

impl<'s> Values<'s> {
    pub fn new(page: Page<'s>, decimal_commas: bool) -> Self {
        Values {
            page,
            decimal_commas,
            has_doubtful_number: false,
            split_sentence: None,
            list_with_commas: None,
            problems: Vec::new(),
        }
    }

    fn span(&self, cell: Cell) -> Span {
        self.page.between(cell.start, cell.end)
    }

    pub fn value(&mut self, cell: Cell, split: Split) -> Term<'s> {
        let (content, span) = (cell.content(self.page.text), self.span(cell));
        let Some(is_separator) = split else { return self.term(content, span) };
        let mut parts = parts(content, is_separator);
        parts.retain(|part| !part.is_empty());
        let has_commas = parts.iter().any(|part| part.len() > 1 && part.ends_with(','));
        self.list_with_commas = self.list_with_commas.or(has_commas.then_some(span));
        self.tuple(parts, span)
    }

    fn tuple(&mut self, parts: Vec<Cow<'s, str>>, span: Span) -> Term<'s> {
        Term { kind: TermKind::Tuple(parts.into_iter().map(|part| self.term(part, span)).collect()), span }
    }

    fn term(&mut self, content: Cow<'s, str>, span: Span) -> Term<'s> {
        let kind = match content.as_bytes() {
            bytes if bytes.contains(&b':') => {
                self.split_sentence = self.split_sentence.or(content.contains(": ").then_some(span));
                return self.tuple(parts(content, |c| c == ':'), span);
            }
            [b'0', b'0'..=b'9', ..] => None,
            [b'0'..=b'9' | b'+' | b'-' | b'.' | b',', ..] => self.number(&content, span),
            [b'?' | b'^' | b'=' | b'<' | b'>', ..] => variable(&content),
            _ if let Some(digits) = content.strip_prefix('−') => self.number(&format!("-{digits}"), span),
            _ => spelling::constant(&content),
        };
        self.has_doubtful_number |= kind.is_none() && doubts::is_formatted_number(&content);
        Term { kind: kind.unwrap_or_else(|| TermKind::Word(underscored(content))), span }
    }

    fn number(&mut self, content: &str, span: Span) -> Option<TermKind<'static>> {
        let with_point =
            if self.decimal_commas { Cow::Owned(content.replace(',', ".")) } else { content.into() };
        let is_decimal = |byte: u8| byte.is_ascii_digit() || b"+-.eE".contains(&byte);
        let value = if sole_lexeme(content) == Some(Lexeme::Int) {
            spelling::integer(content)
        } else if with_point.bytes().all(is_decimal) && with_point.parse::<f64>().is_ok() {
            self.has_doubtful_number |= self.decimal_commas && doubts::may_mark_thousands(content);
            spelling::float(&with_point)
        } else {
            return None;
        };
        if value.is_none() {
            self.problems.push(mistakes::number_too_large(span));
        }
        value
    }

    pub fn weight(&mut self, cell: Cell) -> f64 {
        let content = cell.content(self.page.text);
        match self.number(&content, self.span(cell)) {
            Some(TermKind::Int(weight @ 0..)) => weight as f64,
            Some(TermKind::Float(weight)) if weight >= 0.0 => weight,
            _ => {
                if !content.is_empty() && self.problems.is_empty() {
                    self.problems.push(super::mistakes::bad_weight(self.span(cell)));
                }
                1.0
            }
        }
    }

    /// Reads a cell as a multi-line body. The scanner reads a copy without the cell's own quotes, and its
    /// tokens are then moved to where they lie in the file.
    pub fn body(&mut self, cell: Cell) -> Vec<Item<'s>> {
        let (copy, mut places) = copy_with_places(self.page.text, cell);
        let copy = copy.trim_end();
        let blanks = copy.len() - copy.trim_start().len();
        places.drain(..blanks);
        let mut scanner = Scanner::new(Page { text: &copy[blanks..], ..self.page });
        scanner.lone_body(Extent::Lines);
        scanner.settle();
        let place = |at: u32| places[at as usize];
        for token in &mut scanner.tokens {
            (token.start, token.end) = (place(token.start), place(token.end));
        }
        for (span, _) in scanner.problems.iter_mut().flat_map(|problem| &mut problem.labels) {
            (span.start, span.end) = (place(span.start), place(span.end));
        }
        self.problems.append(&mut scanner.problems);
        let mut builder = Builder::new(self.page, &scanner.tokens, &mut self.problems);
        builder.quoted_until = cell.quoted_until.unwrap_or(0) as u32;
        let body = builder.body();
        self.problems.sort_by_key(crate::syntax::place);
        body
    }
}

/// A cell without its quotes, and where in `text` each byte of that came from, and its end.
fn copy_with_places(text: &str, cell: Cell) -> (String, Vec<u32>) {
    let (mut copy, mut places) = (String::new(), Vec::new());
    let close = cell.quoted_until.unwrap_or(0);
    let (mut follows_kept_quote, mut end) = (false, cell.start);
    for (at, c) in text[cell.start..cell.end].char_indices().map(|(at, c)| (cell.start + at, c)) {
        let is_inner_quote = c == '"' && at < close;
        if is_inner_quote && (at == cell.start || at + 1 == close) {
            continue;
        }
        end = at + c.len_utf8();
        if !(is_inner_quote && follows_kept_quote) {
            copy.push(c);
            places.extend(at as u32..end as u32);
        }
        follows_kept_quote = is_inner_quote && !follows_kept_quote;
    }
    places.push(end as u32);
    (copy, places)
}

fn parts<'s>(content: Cow<'s, str>, is_separator: fn(char) -> bool) -> Vec<Cow<'s, str>> {
    match content {
        Cow::Borrowed(content) => content.split(is_separator).map(|part| part.trim().into()).collect(),
        Cow::Owned(content) => {
            content.split(is_separator).map(|part| part.trim().to_owned().into()).collect()
        }
    }
}

pub fn is_one_word(content: &str) -> bool {
    sole_lexeme(content).is_some_and(Lexeme::is_name)
}

fn sole_lexeme(content: &str) -> Option<Lexeme> {
    let token = Lexer::new(content, 0).next();
    (token.range().len() == content.len()).then_some(token.lexeme)
}

fn variable(content: &str) -> Option<TermKind<'static>> {
    let lexeme = sole_lexeme(content)?;
    let name = spelling::name(lexeme, content).into_owned().into();
    match lexeme {
        Lexeme::Var => Some(TermKind::Var(name)),
        Lexeme::Global | Lexeme::Comparison => Some(TermKind::Global(name)),
        _ => None,
    }
}

/// A spreadsheet's no-break spaces look like any others, so they count as spaces too.
fn underscored(content: Cow<'_, str>) -> Cow<'_, str> {
    const SPACES: [char; 3] = [' ', '\u{a0}', '\u{202f}'];
    if content.contains(SPACES) { content.replace(SPACES, "_").into() } else { content }
}
