//! Bodies: text, with mentions, blocks and bracketed forms in it.

use super::Scanner;
use super::arithmetic::Due;
use super::code::{Fault, Round};
use super::overrun::Margin;
use crate::syntax::ast::{BlockKind, Operator};
use crate::syntax::lexer::Lexeme;
use crate::syntax::page::Shape;
use crate::syntax::token::{Role, Token};
use crate::syntax::{MAX_DEPTH, MAX_ERRORS, spelling};
use crate::text::Marker;

/// How far a body runs, unless an `[end]` comes first.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    /// To the end of its line.
    Line,
    /// To the end of the text; an empty line is a paragraph break.
    Lines,
    /// To the end of the text; every line end is a blank.
    Query,
}

struct Body {
    extent: Extent,
    /// The open blocks, outermost first.
    blocks: Vec<Token>,
    margin: Option<Margin>,
    faults: usize,
    /// The end of the latest line with a fault, which explains any `]` left over on it.
    faulty_until: usize,
    /// Where the method seems to end, once a block with no opener has left each `[end]` in doubt.
    presumed_end: Option<usize>,
}

/// What a token does to the body that it stands in.
enum Flow {
    GoOn,
    /// The body ends with this `[end]` or line end.
    Stop(Token),
    /// A mistake has made the rest unreadable.
    Lost,
}

impl Scanner<'_> {
    /// Reads a text that is one body with no head.
    pub fn lone_body(&mut self, extent: Extent) {
        self.body(extent, None);
        let left_over = self.lexer.next_in_code();
        if left_over.lexeme != Lexeme::EndOfText && self.problems.is_empty() {
            self.problems.push(self.page.after_end(left_over));
        }
    }

    /// Reads a body, and gives its last token.
    pub(super) fn body(&mut self, extent: Extent, head: Option<Token>) -> Option<Token> {
        let first = self.tokens.len();
        let margin = head.filter(|_| extent == Extent::Lines).map(|head| Margin::new(self.page, head));
        let mut body =
            Body { extent, blocks: Vec::new(), margin, faults: 0, faulty_until: 0, presumed_end: None };
        let stop = loop {
            match self.body_token(&mut body) {
                Flow::GoOn => {}
                Flow::Stop(token) => break Some(token),
                Flow::Lost => break self.skip_declaration(),
            }
        };
        if let (Some(stop), Some(&block)) = (stop, body.blocks.last()) {
            let spills_over = extent == Extent::Line && self.block_spills_over(stop);
            self.problems.push(self.page.unclosed_block(block, head.filter(|_| spills_over)));
            if spills_over {
                self.skip_declaration::<()>();
            }
        }
        let end = stop.filter(|stop| stop.role == Role::End);
        if let Some(margin) = body.margin {
            self.watch_for_missing_end(margin, stop.is_some_and(|stop| stop.lexeme == Lexeme::EndOfText));
        }
        let last = end.or(self.tokens[first..].last().copied());
        spelling::mark_touches(self.page.text, &mut self.tokens[first..]);
        self.tokens.extend(body.blocks.iter().map(|block| last.unwrap_or(*block).playing(Role::End)));
        self.depth = 0;
        last
    }

    /// Whether the line after a one-line body seems to go on with it.
    fn block_spills_over(&self, line_end: Token) -> bool {
        let mut lines = self.page.lines_after(line_end.start as usize);
        lines.find(|&line| !self.page.is_blank(line)).is_some_and(|line| {
            self.page.indent(line) > self.page.indent(self.start)
                || matches!(self.page.shape(line), Shape::Separator | Shape::End)
        })
    }

    fn body_token(&mut self, body: &mut Body) -> Flow {
        if body.presumed_end.is_some_and(|end| self.position() >= end) {
            return Flow::Lost;
        }
        let token = self.lexer.next();
        match token.lexeme {
            Lexeme::NewLine | Lexeme::Paragraph | Lexeme::EndOfText => return self.line_end(token, body),
            Lexeme::OpenSquare => return self.square(token, body),
            Lexeme::CloseSquare if token.range().start < body.faulty_until => {}
            Lexeme::CloseSquare => {
                self.report(Fault::Stray(token));
                return self.recover(token, body);
            }
            Lexeme::Var if self.has_letter(token) => self.mention(token),
            Lexeme::Global if self.page.slice(token).starts_with('^') => self.mention(token),
            Lexeme::Barred if token.range().len() == "||".len() => {}
            _ => match self.check_word(token) {
                Ok(()) => self.tokens.push(spelling::literal(self.page.text, token)),
                Err(fault) => self.report(fault),
            },
        }
        Flow::GoOn
    }

    fn line_end(&mut self, token: Token, body: &mut Body) -> Flow {
        if self.page.slice(token).starts_with('#') {
            self.problems.extend(self.page.text_cut_off(token, self.tokens.last().copied()));
        }
        if token.lexeme == Lexeme::EndOfText || body.extent == Extent::Line && body.presumed_end.is_none() {
            return Flow::Stop(token);
        }
        if token.lexeme == Lexeme::Paragraph && body.extent == Extent::Lines {
            self.push(Token { start: token.end - 1, ..token }, Role::Marker(Marker::Paragraph));
        }
        if let Some(margin) = &mut body.margin {
            margin.see_line(self.page, token.end as usize, body.blocks.last().copied());
        }
        Flow::GoOn
    }

    /// Goes on after a fault that has been reported, unless there have been too many.
    fn recover(&self, at: Token, body: &mut Body) -> Flow {
        body.faults += 1;
        body.faulty_until = self.page.line_end(at.end as usize);
        if body.faults < MAX_ERRORS { Flow::GoOn } else { Flow::Lost }
    }

    fn has_letter(&self, variable: Token) -> bool {
        self.page.slice(variable).contains(char::is_alphabetic)
    }

    fn mention(&mut self, subject: Token) {
        self.push(subject, Role::Mention);
        if self.steps("/", Role::Step) {
            self.steps("+", Role::FurtherStep);
        }
    }

    /// Reads any number of names that each follow `sign`, and says whether there were any.
    fn steps(&mut self, sign: &str, role: Role) -> bool {
        let before = self.tokens.len();
        while self.lexer.rest().trim_start().starts_with(sign) {
            let mut ahead = self.lexer.clone();
            let (mark, step) = (ahead.next(), ahead.next());
            let is_step = step.lexeme.is_name() || step.lexeme == Lexeme::Var && self.has_letter(step);
            if self.page.slice(mark) != sign || !is_step {
                break;
            }
            self.push(step, role);
            self.lexer = ahead;
        }
        self.tokens.len() > before
    }

    /// Reads whatever a `[` in text begins.
    fn square(&mut self, open: Token, body: &mut Body) -> Flow {
        if let Some((word, whole)) = self.lone_word(open)
            && let Some(role) = role_when_alone(word)
        {
            self.lexer.skip_to(whole.end as usize);
            return self.keyword(whole.playing(role), word, body);
        }
        let mut ahead = self.lexer.clone();
        let word = ahead.next_in_code();
        let role = match self.page.slice(word) {
            "set" => Role::Set,
            "now" if self.page.slice([ahead.next_in_code(), ahead.next_in_code()][1]) == "=" => Role::Set,
            "now" => Role::Now,
            "inc" => Role::Change(Operator::Add),
            "dec" => Role::Change(Operator::Sub),
            "add" => Role::Add,
            "removeNext" => Role::RemoveNext,
            "cool" => Role::Cool,
            "case" => Role::Case,
            _ => Role::Call,
        };
        let mut open = open.playing(role);
        if role != Role::Call {
            self.lexer.skip_to(word.end as usize);
            open = open.through(word);
        }
        match self.code(open, |scanner| scanner.form(open)) {
            Ok(close) if role == Role::Case => self.open_block(open.through(close), body),
            Ok(_) => Flow::GoOn,
            Err(_) if role == Role::Case => Flow::Lost,
            Err(close) => self.resume_after(open, close, body),
        }
    }

    /// Finds the text that follows a broken form.
    fn resume_after(&mut self, open: Token, close: Option<Token>, body: &mut Body) -> Flow {
        if let Some(close) = close {
            self.lexer.skip_to(close.end as usize);
            return self.recover(close, body);
        }
        let (page, at) = (self.page, open.start as usize);
        let next_line = page.lines_after(at).find(|&line| page.indent(line) <= page.indent(at));
        let holds_block = |skipped: &str| {
            ["[end]", "[randomly]", "[firstOf]", "[sequence]", "[case"]
                .iter()
                .any(|word| skipped.contains(word))
        };
        match next_line {
            Some(line) if body.margin.is_some() && !holds_block(&page.text[at..line]) => {
                self.lexer.skip_to(line - 1);
                self.recover(open, body)
            }
            _ => Flow::Lost,
        }
    }

    /// Reads the inside of a call or a statement, after any keyword.
    fn form(&mut self, open: Token) -> Result<Token, Fault> {
        if open.role == Role::Call {
            return self.call(open, Round::Tuple);
        }
        let mut due = Due::default();
        self.bracketed(open, |scanner, token, count| match (open.role, count) {
            (Role::Set, 0) => scanner.expect(token, token.lexeme.is_variable(), Role::Name),
            (Role::Set, 1) => scanner.expect(token, scanner.page.slice(token) == "=", Role::Equals),
            (Role::Change(_), 0) | (Role::Add | Role::RemoveNext, 1) => {
                scanner.expect(token, token.lexeme == Lexeme::Global, Role::Name)
            }
            (Role::Set | Role::Change(_), _) => scanner.arithmetic(token, &mut due),
            _ => scanner.term(token, Round::Tuple),
        })
    }

    fn keyword(&mut self, token: Token, word: &str, body: &mut Body) -> Flow {
        match (token.role, body.blocks.last().map(|block| block.role)) {
            // One missing opener explains the other separators, and the block's `[end]`.
            (Role::Or | Role::End, None) if body.presumed_end.is_some() => return Flow::GoOn,
            (Role::End, None) => return Flow::Stop(token),
            (Role::Or, None) => {
                self.problems.push(self.page.outside_block(token, &self.tokens));
                let indent = self.page.indent(self.start);
                body.presumed_end = Some(self.page.next_declaration(token.start as usize, indent));
                return Flow::GoOn;
            }
            (Role::End, _) => {
                body.blocks.pop();
                self.depth -= 1;
            }
            _ => {}
        }
        self.tokens.push(token);
        match token.role {
            Role::Block(_) => self.open_block(token, body),
            Role::Or
                if word != "else" && body.blocks.last().is_some_and(|block| block.role == Role::Case) =>
            {
                self.case_test(token)
            }
            _ => Flow::GoOn,
        }
    }

    fn open_block(&mut self, opening: Token, body: &mut Body) -> Flow {
        body.blocks.push(opening);
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            self.report(Fault::TooDeep(opening));
            return Flow::Lost;
        }
        if opening.role == Role::Case { self.case_test(opening) } else { Flow::GoOn }
    }

    /// Reads the test and the colon that begin an arm of a `[case]`.
    fn case_test(&mut self, after: Token) -> Flow {
        let first = self.lexer.next_in_code();
        let last = if first.lexeme == Lexeme::OpenSquare {
            match self.code(first, |scanner| scanner.call(first.playing(Role::Test), Round::Tuple)) {
                Ok(close) => close,
                Err(_) => return Flow::Lost,
            }
        } else if self.is_callee(first) {
            self.tokens.extend([Role::Test, Role::Name, Role::Done].map(|role| first.playing(role)));
            first
        } else {
            self.problems.push(self.page.missing_test(after, None));
            return Flow::Lost;
        };
        if self.peek().lexeme == Lexeme::Colon {
            self.lexer.next();
            return Flow::GoOn;
        }
        self.problems.push(self.page.missing_test(after, Some(first.through(last))));
        Flow::Lost
    }
}

fn role_when_alone(word: &str) -> Option<Role> {
    match word {
        "end" => Some(Role::End),
        "or" | "else" | "then" => Some(Role::Or),
        "firstOf" => Some(Role::Block(BlockKind::FirstOf)),
        "randomly" => Some(Role::Block(BlockKind::Randomly)),
        "sequence" => Some(Role::Block(BlockKind::Sequence)),
        "once" => Some(Role::Once),
        _ => Marker::named(word).map(Role::Marker),
    }
}
