//! Code: heads, annotations, and everything inside square brackets.

use super::Scanner;
use crate::syntax::lexer::{Lexeme, Lexer};
use crate::syntax::token::{Role, Token};
use crate::syntax::{MAX_DEPTH, spelling};

/// What round brackets make.
#[derive(Clone, Copy, PartialEq)]
pub enum Round {
    Tuple,
    Guard,
}

/// Why a piece of code could not be read to its end.
#[derive(Clone, Copy)]
pub enum Fault {
    /// A bracket, quote or bar, and the token at which it was found to have no partner.
    Unclosed(Token, Token),
    /// A closing bracket with no partner, or a backslash with nothing to escape.
    Stray(Token),
    /// A square bracket in quoted text.
    QuotedBracket(Token),
    /// A head's name, and the end of its line.
    UnendedHead(Token, Token),
    TooDeep(Token),
}

impl Scanner<'_> {
    /// Runs `read` on the code that begins with `first`. If that fails, it takes the tokens back, reports
    /// why, and gives the bracket that closes the code, if there is one.
    pub(super) fn code(
        &mut self,
        first: Token,
        read: impl Fn(&mut Self) -> Result<Token, Fault>,
    ) -> Result<Token, Option<Token>> {
        let (mark, depth, start) = (self.tokens.len(), self.depth, self.lexer.position());
        let mut fault = match read(self) {
            Ok(last) => return Ok(last),
            Err(fault) => fault,
        };
        // Something left open runs on until it trips over later code. Read it again without that code.
        let boundary = self.page.boundary(start, self.page.indent(self.start));
        let own_text = &self.page.text[..boundary.unwrap_or(self.page.text.len())];
        self.tokens.truncate(mark);
        (self.lexer, self.depth) = (Lexer::new(own_text, start), depth);
        fault = read(self).err().unwrap_or(fault);
        self.tokens.truncate(mark);
        (self.depth, self.overrun) = (depth, self.overrun.take().filter(|overrun| overrun.precedes(first)));

        let close = (first.lexeme == Lexeme::OpenSquare).then(|| closing_square(own_text, first));
        if let Some(Err(end)) = close
            && self.is_knock_on(fault, first, boundary.is_some())
        {
            fault = Fault::Unclosed(first, end);
        }
        self.report(fault);
        self.seek::<()>(start);
        Err(close.and_then(Result::ok))
    }

    /// Whether a fault is likely to be just an effect of `open` not being closed.
    fn is_knock_on(&self, fault: Fault, open: Token, has_boundary: bool) -> bool {
        match fault {
            Fault::Unclosed(at, _) | Fault::QuotedBracket(at) => {
                at.start as usize > self.page.line_end(open.start as usize)
            }
            Fault::TooDeep(_) => has_boundary,
            Fault::Stray(_) | Fault::UnendedHead(..) => true,
        }
    }

    pub(super) fn report(&mut self, fault: Fault) {
        self.problems.push(match fault {
            Fault::Unclosed(open, found) => self.page.unclosed(open, found),
            Fault::Stray(token) => self.page.stray(token),
            Fault::QuotedBracket(bracket) => self.page.quoted_bracket(bracket),
            Fault::UnendedHead(name, end) => self.page.unended_head(name, end, self.ended_early()),
            Fault::TooDeep(token) => crate::syntax::mistakes::too_deep(self.page.at(token)),
        });
    }

    /// Reads the term that begins with `token`.
    #[inline]
    pub(super) fn term(&mut self, token: Token, round: Round) -> Result<(), Fault> {
        use Lexeme::*;
        if matches!(token.lexeme, Word | Global | Var | Int | Float) {
            self.tokens.push(token);
            return Ok(());
        }
        self.uncommon_term(token, round).map(drop)
    }

    fn uncommon_term(&mut self, token: Token, round: Round) -> Result<Token, Fault> {
        match token.lexeme {
            Lexeme::OpenRound if round == Round::Guard => self.call(token.playing(Role::Guard), round),
            Lexeme::OpenSquare | Lexeme::OpenRound => self.terms(token.playing(Role::Tuple), round),
            Lexeme::OpenCurly => self.structure(token, round),
            Lexeme::Quote | Lexeme::OpenQuote => self.quoted(token),
            Lexeme::CloseSquare | Lexeme::CloseRound | Lexeme::CloseCurly => Err(Fault::Stray(token)),
            Lexeme::Punctuation if self.lexer.rest().starts_with('(') => self.prefixed_round(token),
            _ => self.check_word(token).map(|()| self.push(token, Role::Atom)),
        }
    }

    /// Checks a token that is to be taken as it stands, in code or in text.
    pub(super) fn check_word(&mut self, token: Token) -> Result<(), Fault> {
        match token.lexeme {
            Lexeme::UnclosedBar => return Err(Fault::Unclosed(token, token)),
            Lexeme::Backslash => return Err(Fault::Stray(token)),
            Lexeme::Barred => self.watch_barred_word(token),
            _ => {}
        }
        Ok(())
    }

    /// Reads up to the bracket that closes `open`. `each` reads a term, given how many came before it.
    pub(super) fn bracketed(
        &mut self,
        open: Token,
        mut each: impl FnMut(&mut Self, Token, usize) -> Result<(), Fault>,
    ) -> Result<Token, Fault> {
        if self.depth >= MAX_DEPTH {
            return Err(Fault::TooDeep(open));
        }
        let closer = match open.lexeme {
            Lexeme::OpenSquare => Lexeme::CloseSquare,
            Lexeme::OpenCurly => Lexeme::CloseCurly,
            _ => Lexeme::CloseRound,
        };
        let is_term = matches!(
            open.role,
            Role::Tuple | Role::Guard | Role::Structure | Role::Prefix | Role::Lambda | Role::Group
        );
        self.tokens.push(open);
        self.depth += 1;
        let mut count = 0;
        loop {
            let token = self.lexer.next_in_code();
            match token.lexeme {
                lexeme if lexeme == closer => {
                    self.depth -= 1;
                    return Ok(self.push(token, if is_term { Role::Close } else { Role::Done }));
                }
                Lexeme::EndOfText | Lexeme::CloseSquare => return Err(Fault::Unclosed(open, token)),
                Lexeme::CloseRound | Lexeme::CloseCurly if is_term => {
                    return Err(Fault::Unclosed(open, token));
                }
                _ => each(self, token, count)?,
            }
            count += 1;
        }
    }

    pub(super) fn terms(&mut self, open: Token, round: Round) -> Result<Token, Fault> {
        self.bracketed(open, |scanner, token, _| scanner.term(token, round))
    }

    /// Reads a token that has the given role if it `fits`, and is otherwise left for the grammar to refuse.
    pub(super) fn expect(&mut self, token: Token, fits: bool, role: Role) -> Result<(), Fault> {
        if fits {
            self.push(token, role);
            return Ok(());
        }
        self.term(token, Round::Tuple)
    }

    /// Reads a call, a case's test or a guard.
    pub(super) fn call(&mut self, open: Token, round: Round) -> Result<Token, Fault> {
        self.bracketed(open, |scanner, token, count| {
            if count > 0 {
                return scanner.term(token, round);
            }
            let is_shorthand =
                open.role == Role::Guard && matches!(scanner.page.slice(token), "+" | "-" | "!");
            scanner.expect(token, is_shorthand || scanner.is_callee(token), Role::Name)
        })
    }

    pub(super) fn is_callee(&self, token: Token) -> bool {
        matches!(token.lexeme, Lexeme::Word | Lexeme::Global | Lexeme::Var | Lexeme::Comparison)
            || self.page.slice(token) == "/"
    }

    fn structure(&mut self, open: Token, round: Round) -> Result<Token, Fault> {
        self.bracketed(open.playing(Role::Structure), |scanner, token, count| match count % 3 {
            0 => scanner.expect(token, token.lexeme.is_name(), Role::Name),
            1 => scanner.expect(token, token.lexeme == Lexeme::Colon, Role::Colon),
            _ => scanner.term(token, round),
        })
    }

    /// Reads punctuation that has a `(` directly after it, which may begin arithmetic or a lambda.
    fn prefixed_round(&mut self, mark: Token) -> Result<Token, Fault> {
        let mut ahead = self.lexer.clone();
        let open = Token { start: mark.start, ..ahead.next() };
        match self.page.slice(mark) {
            "@" => {
                self.lexer = ahead;
                self.terms(open.playing(Role::Prefix), Round::Tuple)
            }
            "!" if self.page.slice(ahead.next_in_code()) == "lambda" => {
                self.lexer = ahead;
                let mut has_colon = false;
                self.bracketed(open.playing(Role::Lambda), |scanner, token, _| {
                    let ends_parameters = token.lexeme == Lexeme::Colon && !has_colon;
                    has_colon |= ends_parameters;
                    scanner.expect(token, ends_parameters, Role::Colon)
                })
            }
            _ => Ok(self.push(mark, Role::Atom)),
        }
    }

    fn quoted(&mut self, open: Token) -> Result<Token, Fault> {
        self.push(open, Role::Text);
        let first = self.tokens.len();
        loop {
            let token = self.lexer.next_in_code();
            match token.lexeme {
                Lexeme::Quote | Lexeme::CloseQuote => {
                    spelling::mark_touches(self.page.text, &mut self.tokens[first..]);
                    return Ok(self.push(token, Role::Close));
                }
                Lexeme::OpenSquare if self.page.quote_follows(token) => {
                    return Err(Fault::QuotedBracket(token));
                }
                Lexeme::OpenSquare | Lexeme::CloseSquare | Lexeme::EndOfText => {
                    return Err(Fault::Unclosed(open, token));
                }
                _ => {
                    self.check_word(token)?;
                    self.push(token, Role::Literal);
                }
            }
        }
    }
}

/// The `]` that matches `open` if other brackets are ignored, or else the end of the text.
fn closing_square(text: &str, open: Token) -> Result<Token, Token> {
    let mut lexer = Lexer::new(text, open.start as usize + 1);
    let mut depth = 0;
    loop {
        let token = lexer.next();
        match token.lexeme {
            Lexeme::OpenSquare => depth += 1,
            Lexeme::CloseSquare if depth == 0 => return Ok(token),
            Lexeme::CloseSquare => depth -= 1,
            Lexeme::EndOfText => return Err(token),
            _ => {}
        }
    }
}
