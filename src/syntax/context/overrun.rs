//! Noticing that a declaration has swallowed the next one.
//!
//! A body without its `[end]`, or a word without its closing bar, is legal: it just goes on. So a sign of
//! one is only a warning. But if errors follow the sign, it explains them, and is reported in their place.

use super::Scanner;
use crate::diagnostic::{Problem, Severity};
use crate::syntax::page::{Page, Shape};
use crate::syntax::place;
use crate::syntax::token::Token;

pub struct Overrun {
    problem: Problem,
    /// Where the text stops being what its author meant.
    from: usize,
    /// Where the swallowed declaration begins.
    resume: usize,
}

impl Overrun {
    pub fn precedes(&self, token: Token) -> bool {
        self.from < token.start as usize
    }
}

/// Watches the left edge of a multi-line body for lines that look like declarations.
pub struct Margin {
    head: Token,
    indent: usize,
    /// Whether the body's first line is indented. If not, the margin says little.
    is_indented: Option<bool>,
    /// The first line at the margin that looks like the start of a declaration.
    suspect: Option<usize>,
    has_head: bool,
    /// A block, opened further in, that took the `[end]` at the margin.
    greedy_block: Option<Token>,
}

impl Margin {
    pub fn new(page: Page, head: Token) -> Margin {
        let indent = page.indent(head.start as usize);
        Margin { head, indent, is_indented: None, suspect: None, has_head: false, greedy_block: None }
    }

    pub fn see_line(&mut self, page: Page, line: usize, open_block: Option<Token>) {
        if self.has_head || page.is_blank(line) {
            return;
        }
        let is_indented = page.indent(line) > self.indent;
        let body_is_indented = *self.is_indented.get_or_insert(is_indented);
        if is_indented {
            return;
        }
        match page.shape(line) {
            Shape::Head => {
                self.has_head = true;
                self.suspect.get_or_insert(line);
            }
            Shape::Fact | Shape::Annotation if body_is_indented => self.suspect = self.suspect.or(Some(line)),
            Shape::End if self.suspect.is_none() => self.greedy_block = open_block,
            // Prose at the margin shows that this author does not keep it for heads.
            Shape::Other if self.suspect.is_none() => self.is_indented = Some(false),
            _ => {}
        }
    }
}

impl Scanner<'_> {
    pub(super) fn watch_for_missing_end(&mut self, margin: Margin, ran_to_end_of_text: bool) {
        let is_likely = ran_to_end_of_text || margin.has_head && margin.is_indented == Some(true);
        if let Some(line) = margin.suspect.filter(|_| is_likely)
            && self.overrun.as_ref().is_none_or(|earlier| line < earlier.from)
        {
            let problem = self.page.missing_end(margin.head, margin.greedy_block, line);
            self.overrun = Some(Overrun { problem, from: line, resume: line });
        }
    }

    pub(super) fn watch_barred_word(&mut self, word: Token) {
        if self.overrun.is_some() || !self.page.slice(word).contains('\n') {
            return;
        }
        let (from, inside) =
            (word.start as usize, Page { text: &self.page.text[..word.end as usize], ..self.page });
        let indent = self.page.indent(self.start);
        let is_swallowed = |&line: &usize| {
            self.page.indent(line) <= indent && matches!(self.page.shape(line), Shape::Head | Shape::End)
        };
        if inside.lines_after(from).any(|line| is_swallowed(&line)) {
            let resume = self.page.next_declaration(from, indent);
            self.overrun = Some(Overrun { problem: self.page.runaway_bar(word), from, resume });
        }
    }

    /// Puts the problems of the declaration in hand into order, once the grammar has added its own.
    pub fn settle(&mut self) {
        if let Some(Overrun { mut problem, from, resume }) = self.overrun.take() {
            let is_later_error = |later: &Problem| later.severity == Severity::Error && place(later) >= from;
            if self.problems.iter().any(is_later_error) {
                self.problems.retain(|earlier| place(earlier) < from);
                problem.severity = Severity::Error;
                self.seek::<()>(resume);
            }
            self.problems.push(problem);
        }
        self.problems.sort_by_key(place);
    }
}
