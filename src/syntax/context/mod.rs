//! The layer between the lexer and the grammar, which knows where each token stands.
//!
//! In Step the same characters mean different things in text and in code, and no word is reserved.
//! This layer reads one declaration at a time and gives each token its role. It also finds whatever is
//! unclosed or stray, since only it knows where a thing opened.
//!
//! Invariant: the tokens that it hands on always balance, and nest no deeper than `MAX_DEPTH`.

mod arithmetic;
mod body;
mod code;
mod overrun;

pub use body::Extent;
use code::{Fault, Round};
use overrun::Overrun;

use super::ast::DeclKind;
use super::lexer::{Lexeme, Lexer};
use super::page::Page;
use super::token::{Role, Token};
use crate::diagnostic::Problem;

/// The kind of declaration that a keyword begins.
pub fn declared_by(keyword: &str) -> Option<DeclKind> {
    match keyword {
        "task" => Some(DeclKind::Task),
        "predicate" => Some(DeclKind::Predicate),
        "fluent" => Some(DeclKind::Fluent),
        "folder_structure" => Some(DeclKind::FolderStructure),
        "require" => Some(DeclKind::Require),
        _ => None,
    }
}

/// What is known of a declaration before the grammar sees it.
#[derive(Clone, Copy)]
pub struct Outline {
    pub kind: DeclKind,
    pub name: Token,
    /// From the first annotation to the end of the body.
    pub whole: Token,
}

pub struct Scanner<'s> {
    page: Page<'s>,
    lexer: Lexer<'s>,
    /// The tokens of the declaration in hand, and what is wrong with it.
    pub tokens: Vec<Token>,
    pub problems: Vec<Problem>,
    /// How many blocks and brackets are open.
    depth: usize,
    /// Where the declaration in hand begins, annotations aside.
    start: usize,
    overrun: Option<Overrun>,
    /// The latest method with text after its colon: lines indented below it were meant to belong to it.
    one_line_method: Option<Token>,
    /// Lines were skipped after a mistake, so an `[end]` may turn up that has lost its method.
    skipped: bool,
}

impl<'s> Scanner<'s> {
    pub fn new(page: Page<'s>) -> Self {
        Scanner {
            page,
            lexer: Lexer::new(page.text, 0),
            tokens: Vec::new(),
            problems: Vec::new(),
            depth: 0,
            start: 0,
            overrun: None,
            one_line_method: None,
            skipped: false,
        }
    }

    pub fn position(&self) -> usize {
        self.lexer.position()
    }

    pub fn is_finished(&self) -> bool {
        self.lexer.rest().is_empty()
    }

    /// Reads the next declaration. There is no outline if the text ran out, or its head is broken.
    pub fn declaration(&mut self) -> Option<Outline> {
        self.tokens.clear();
        let mut first = self.lexer.next_in_code();
        let opening = first;
        while first.lexeme == Lexeme::OpenSquare {
            self.annotation(first)?;
            first = self.lexer.next_in_code();
        }
        self.start = first.start as usize;
        if !first.lexeme.is_name() {
            self.no_name(first);
            return None;
        }
        let (kind, name) = self.kind_and_name(first);
        let stop = match self.code(first, |scanner| scanner.head(name)) {
            Ok(stop) => stop,
            Err(_) => return self.skip_declaration(),
        };
        let last = self.after_head(kind, name, stop)?;
        Some(Outline { kind, name, whole: opening.through(last) })
    }

    fn annotation(&mut self, open: Token) -> Option<()> {
        self.start = open.start as usize;
        if let Some((word @ ("end" | "or" | "else" | "then"), whole)) = self.lone_word(open) {
            if !std::mem::take(&mut self.skipped) {
                self.problems.push(self.page.outside_method(whole, self.ended_early()));
            }
            self.one_line_method = None;
            return if word == "end" { self.seek(whole.end as usize) } else { self.skip_declaration() };
        }
        match self.code(open, |scanner| scanner.terms(open.playing(Role::Annotation), Round::Tuple)) {
            Ok(_) => Some(()),
            // The head that follows may be sound.
            Err(_) => self.seek(self.page.line_end(self.start)),
        }
    }

    fn no_name(&mut self, found: Token) {
        if found.lexeme != Lexeme::EndOfText {
            self.problems.push(self.page.nameless(found, self.ended_early()));
            self.skip_declaration::<()>();
        } else if let Some(&last) = self.tokens.last() {
            self.start = self.tokens[0].start as usize;
            self.problems
                .push(self.page.dangling_annotation(self.tokens[0].through(last), self.ended_early()));
        }
    }

    fn kind_and_name(&mut self, first: Token) -> (DeclKind, Token) {
        if first.lexeme == Lexeme::Word {
            let word = self.page.slice(first);
            if word == "initially" {
                return (DeclKind::Initially, first);
            }
            if let Some(kind) = declared_by(word).filter(|_| self.peek().lexeme.is_name()) {
                return (kind, self.lexer.next());
            }
        }
        (DeclKind::Method, first)
    }

    /// Reads a head's arguments, and gives the `:` or `.` that ends them.
    fn head(&mut self, name: Token) -> Result<Token, Fault> {
        self.push(name, Role::Head);
        loop {
            let token = self.lexer.next();
            match token.lexeme {
                Lexeme::Colon | Lexeme::Dot => return Ok(self.push(token, Role::Done)),
                lexeme if lexeme.ends_line() => return Err(Fault::UnendedHead(name, token)),
                _ => self.term(token, Round::Guard)?,
            }
        }
    }

    /// Reads the body, if this kind of declaration has one, and gives the declaration's last token.
    fn after_head(&mut self, kind: DeclKind, name: Token, stop: Token) -> Option<Token> {
        let has_colon = stop.lexeme == Lexeme::Colon;
        if !matches!(kind, DeclKind::Method | DeclKind::Initially) {
            if has_colon {
                self.problems.push(self.page.declaration_with_body(self.start, name, stop));
                self.skip_declaration::<()>();
            }
            return Some(stop);
        }
        if !has_colon && self.lexer.rest().starts_with('\n') {
            return Some(stop);
        }
        if !has_colon && self.page.slice(self.peek()) == self.page.slice(name) {
            self.problems.push(self.page.second_fact(self.peek()));
        }
        let head = name.through(stop);
        let extent = if has_colon && self.peek().lexeme.ends_line() { Extent::Lines } else { Extent::Line };
        self.skipped &= extent == Extent::Line;
        let last = self.body(extent, Some(head));
        if has_colon {
            self.one_line_method = (extent == Extent::Line).then_some(head);
        }
        last.or(Some(stop))
    }

    /// The head of a one-line method that the line in hand seems meant to continue.
    fn ended_early(&self) -> Option<Token> {
        let method = self.one_line_method?;
        let indent = self.page.indent(method.start as usize);
        let mut lines = self.page.lines_after(method.start as usize).take_while(|&line| line <= self.start);
        let closes = |line| self.page.written(self.page.line(line)).starts_with("[end]");
        let belongs = |line| self.page.indent(line) > indent || closes(line) || self.page.is_blank(line);
        let on_a_later_line = self.page.line_end(method.start as usize) < self.start;
        (on_a_later_line && lines.all(belongs)).then_some(method)
    }

    /// Gives up on the declaration in hand.
    fn skip_declaration<T>(&mut self) -> Option<T> {
        let start = self.ended_early().map_or(self.start, |method| method.start as usize);
        let reached = self.problems.last().map_or(0, super::place).max(self.start);
        let resume = self.page.next_declaration(reached, self.page.indent(start));
        self.skipped = !self.page.text[..resume].ends_with("[end]");
        self.seek(resume)
    }

    /// Goes on from another place, with nothing to show for the last one.
    pub fn seek<T>(&mut self, position: usize) -> Option<T> {
        self.lexer = Lexer::new(self.page.text, position);
        None
    }

    fn peek(&self) -> Token {
        self.lexer.clone().next()
    }

    fn push(&mut self, token: Token, role: Role) -> Token {
        self.tokens.push(token.playing(role));
        token
    }

    /// The word that stands alone in the brackets just opened, and the brackets with it.
    fn lone_word(&self, open: Token) -> Option<(&'s str, Token)> {
        let mut lexer = self.lexer.clone();
        let word = Some(lexer.next_in_code()).filter(|word| word.lexeme == Lexeme::Word)?;
        let close = Some(lexer.next_in_code()).filter(|close| close.lexeme == Lexeme::CloseSquare)?;
        Some((self.page.slice(word), open.through(close)))
    }
}
