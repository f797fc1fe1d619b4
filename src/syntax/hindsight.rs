//! Mistakes of layout that show only once the whole program is known.

use super::lexer::{Lexeme, Lexer};
use super::page::{Page, Shape};
use super::token::Token;
use crate::diagnostic::{Problem, Span};

/// If a line of a method's text is the head of the undefined task `name`: a warning, and the text from there on.
pub fn swallowed_head(text: &str, method: Span, name: &str) -> Option<(Problem, Span)> {
    let (page, start) = (Page { text, file: method.file }, method.start as usize);
    let own_text = text.get(..method.end as usize).filter(|own| own[start..].contains('\n'))?;
    let mut lines = [start].into_iter().chain(Page { text: own_text, ..page }.lines_after(start));
    let head = lines.by_ref().find_map(|line| page.opening_head(line))?;
    let is_its_head = |&line: &usize| {
        let at = page.after_annotations(line);
        page.slice(Lexer::new(&text[..page.line_end(at)], at).next()) == name
            && page.indent(line) <= page.indent(head.start as usize)
            && matches!(page.shape(at), Shape::Head | Shape::Fact)
    };
    let line = lines.find(is_its_head)?;
    Some((page.missing_end(head, None, line), Span { start: line as u32, ..method }))
}

/// A warning, if a task that nothing calls seems to be a line of the one-line method above it.
pub fn stranded_line(text: &str, task: Span) -> Option<Problem> {
    let page = Page { text, file: task.file };
    let line = page.line_start(task.start as usize);
    let above = page.line_start(line.checked_sub(1)?);
    let is_stranded = page.indent(line) > page.indent(above) && page.shape(above) == Shape::Head;
    let head = page.head(above).filter(|_| is_stranded && page.shape(line) != Shape::Head)?;
    Some(page.stranded(line, head))
}

impl Page<'_> {
    /// The line that starts here, as far as its first colon outside braces.
    fn head(self, line: usize) -> Option<Token> {
        let mut lexer = Lexer::new(&self.text[..self.line_end(line)], line);
        let (first, mut depth) = (lexer.next(), 0);
        loop {
            let token = lexer.next();
            match token.lexeme {
                Lexeme::OpenCurly => depth += 1,
                Lexeme::CloseCurly => depth -= 1,
                Lexeme::Colon if depth == 0 => return Some(first.through(token)),
                Lexeme::EndOfText => return None,
                _ => {}
            }
        }
    }

    /// The same, if the body starts on the next line.
    fn opening_head(self, line: usize) -> Option<Token> {
        self.head(line).filter(|head| self.is_blank(head.end as usize))
    }
}
