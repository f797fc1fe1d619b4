//! A source as its author sees it: lines, indentation, and what a line looks like at a glance.
//!
//! Layout means nothing in Step. It is read only to guess what was meant, once something looks wrong.

use super::lexer::{Lexeme, Lexer};
use super::token::Token;
use crate::diagnostic::Span;

/// The words of the language's own annotations.
pub const ANNOTATIONS: &[&str] = &[
    "default",
    "randomly",
    "randomized",
    "fallible",
    "retriable",
    "predicate",
    "generator",
    "fluent",
    "function",
    "remembered",
    "suffix",
    "main",
    "export",
    "meta",
    "property",
];

/// How many lines to look ahead for the end of a broken declaration.
const LONGEST_BODY: usize = 500;

#[derive(Clone, Copy)]
pub struct Page<'s> {
    pub text: &'s str,
    pub file: u32,
}

/// What a line seems to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// `Name args:`, or a declaration such as `predicate Name args.`
    Head,
    /// `Name args.`, which a sentence can look like too.
    Fact,
    Annotation,
    End,
    /// `[or]` or its kin.
    Separator,
    /// Nothing, or just a comment.
    Blank,
    Other,
}

impl<'s> Page<'s> {
    pub fn span(self, first: Token, last: Token) -> Span {
        Span { file: self.file, start: first.start, end: last.end }
    }

    pub fn at(self, token: Token) -> Span {
        self.span(token, token)
    }

    pub fn between(self, start: usize, end: usize) -> Span {
        Span { file: self.file, start: start as u32, end: end as u32 }
    }

    pub fn slice(self, token: Token) -> &'s str {
        &self.text[token.range()]
    }

    pub fn written(self, span: Span) -> &'s str {
        &self.text[span.start as usize..span.end as usize]
    }

    pub fn line_start(self, at: usize) -> usize {
        self.text[..at].rfind('\n').map_or(0, |end| end + 1)
    }

    pub fn line_end(self, at: usize) -> usize {
        self.text[at..].find('\n').map_or(self.text.len(), |length| at + length)
    }

    /// The starts of the lines after the one that holds `at`.
    pub fn lines_after(self, at: usize) -> impl Iterator<Item = usize> + 's {
        self.text[at..].match_indices('\n').map(move |(end, _)| at + end + 1)
    }

    /// The indentation of the line that holds `at`.
    pub fn indent(self, at: usize) -> usize {
        self.text[self.line_start(at)..].chars().take_while(|&c| c.is_whitespace() && c != '\n').count()
    }

    /// The line that starts at `start`, without the blanks round it.
    pub fn line(self, start: usize) -> Span {
        let line = &self.text[start..self.line_end(start)];
        let start = start + line.len() - line.trim_start().len();
        self.between(start, start + line.trim().len())
    }

    /// Whether the line that starts here holds nothing but blanks and a comment.
    pub fn is_blank(self, line: usize) -> bool {
        let first = self.text[line..].chars().find(|&c| c == '\n' || !c.is_whitespace());
        matches!(first, None | Some('\n' | '#'))
    }

    /// Whether the quotes on the rest of a token's line leave one over, to close a quote before it.
    pub fn quote_follows(self, token: Token) -> bool {
        let at = token.end as usize;
        self.text[at..self.line_end(at)].matches(['"', '“', '”']).count() % 2 == 1
    }

    /// Where the line that starts here goes on after any brackets that begin it.
    pub fn after_annotations(self, line: usize) -> usize {
        let parts = self.text[line..self.line_end(line)].split_inclusive(']');
        line + parts.take_while(|part| part.trim_start().starts_with('[')).map(str::len).sum::<usize>()
    }

    pub fn shape(self, line: usize) -> Shape {
        match self.opening_shape(line) {
            Shape::Annotation if self.opening_shape(self.after_annotations(line)) == Shape::Head => {
                Shape::Head
            }
            shape => shape,
        }
    }

    fn opening_shape(self, line: usize) -> Shape {
        let mut lexer = Lexer::new(&self.text[..self.line_end(line)], line);
        let first = lexer.next();
        match (first.lexeme, self.slice(first)) {
            (Lexeme::EndOfText, _) => Shape::Blank,
            (Lexeme::OpenSquare, _) => {
                let word = lexer.next();
                match self.slice(word) {
                    "end" => Shape::End,
                    "or" | "else" | "then" => Shape::Separator,
                    name if ANNOTATIONS.contains(&name) => Shape::Annotation,
                    _ if matches!(word.lexeme, Lexeme::Int | Lexeme::Float) => Shape::Annotation,
                    _ => Shape::Other,
                }
            }
            (Lexeme::Global, name) if !name.starts_with('^') => self.head_shape(lexer),
            (_, "initially") if lexer.next().lexeme == Lexeme::Colon => Shape::Head,
            (_, word) if super::context::declared_by(word).is_some() => {
                let named = lexer.next().lexeme == Lexeme::Global;
                if named && self.head_shape(lexer) == Shape::Fact { Shape::Head } else { Shape::Other }
            }
            _ => Shape::Other,
        }
    }

    fn head_shape(self, mut arguments: Lexer) -> Shape {
        let mut depth = 0;
        loop {
            match arguments.next().lexeme {
                Lexeme::OpenSquare | Lexeme::OpenRound | Lexeme::OpenCurly => depth += 1,
                Lexeme::CloseSquare | Lexeme::CloseRound | Lexeme::CloseCurly => depth -= 1,
                Lexeme::EndOfText => return Shape::Other,
                _ if depth > 0 => {}
                Lexeme::Colon => return Shape::Head,
                Lexeme::Dot if arguments.next().lexeme == Lexeme::EndOfText => return Shape::Fact,
                Lexeme::Dot => return Shape::Other,
                Lexeme::Punctuation if !arguments.rest().starts_with('(') => return Shape::Other,
                _ => {}
            }
        }
    }

    /// The first line after `at` that seems to be no part of a declaration indented by `indent`.
    pub fn boundary(self, at: usize, indent: usize) -> Option<usize> {
        self.lines_after(at).take(LONGEST_BODY).find(|&line| {
            self.indent(line) <= indent
                && matches!(self.shape(line), Shape::Head | Shape::Fact | Shape::Annotation | Shape::End)
        })
    }

    /// Where to start reading again, after giving up at `at` on a declaration indented by `indent`.
    pub fn next_declaration(self, at: usize, indent: usize) -> usize {
        // A doubtful line is a declaration, unless an `[end]` further on shows it to be text.
        let (mut end, mut doubtful, mut is_indented) = (None, None, true);
        let outer_lines = self.lines_after(at).filter(|&line| self.indent(line) <= indent);
        for line in outer_lines.take(LONGEST_BODY) {
            match self.shape(line) {
                Shape::Head => return doubtful.or(end).unwrap_or(line),
                Shape::End => (end, doubtful) = (Some(self.line_end(line)), None),
                Shape::Separator => doubtful = None,
                Shape::Blank => {}
                _ if end.is_some() && is_indented => break,
                _ => (doubtful, is_indented) = (doubtful.or(Some(line)), false),
            }
        }
        doubtful.or(end).unwrap_or(self.text.len())
    }
}
