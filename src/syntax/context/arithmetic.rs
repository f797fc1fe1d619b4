//! Infix arithmetic, where a token's role depends on whether a value or an operator is due.

use super::Scanner;
use super::code::{Fault, Round};
use crate::syntax::ast::Operator;
use crate::syntax::lexer::Lexeme;
use crate::syntax::token::{Role, Token};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Due {
    #[default]
    Operand,
    Operator,
    /// Two operands met, so this is no sum.
    Nothing,
}

impl Scanner<'_> {
    /// Reads the next part of a sum.
    pub(super) fn arithmetic(&mut self, token: Token, due: &mut Due) -> Result<(), Fault> {
        *due = match *due {
            Due::Operand => self.operand(token)?,
            Due::Operator => self.operator(token)?,
            Due::Nothing => self.term(token, Round::Tuple).map(|()| Due::Nothing)?,
        };
        Ok(())
    }

    fn operand(&mut self, token: Token) -> Result<Due, Fault> {
        let unary = match self.page.slice(token) {
            "-" => Some(Operator::Sub),
            "round" => Some(Operator::Round),
            _ => None,
        };
        // With nothing after it, as in `[set Shape = round]`, it is just a word.
        let is_last =
            || matches!(self.lexer.clone().next_in_code().lexeme, Lexeme::CloseSquare | Lexeme::CloseRound);
        if let Some(operator) = unary.filter(|_| !is_last()) {
            self.push(token, Role::Unary(operator));
            return Ok(Due::Operand);
        }
        if token.lexeme != Lexeme::OpenRound || !self.group(token)? {
            self.term(token, Round::Tuple)?;
        }
        Ok(Due::Operator)
    }

    /// Reads round brackets if they hold a sum. If they do not, they are a tuple, and nothing is read.
    fn group(&mut self, open: Token) -> Result<bool, Fault> {
        let (lexer, mark) = (self.lexer.clone(), self.tokens.len());
        let mut due = Due::Operand;
        self.bracketed(open.playing(Role::Group), |scanner, token, _| scanner.arithmetic(token, &mut due))?;
        if due != Due::Operator {
            self.lexer = lexer;
            self.tokens.truncate(mark);
        }
        Ok(due == Due::Operator)
    }

    fn operator(&mut self, mut token: Token) -> Result<Due, Fault> {
        let written = self.page.slice(token);
        let is_number = matches!(token.lexeme, Lexeme::Int | Lexeme::Float);
        let role = match if is_number { &written[..1] } else { written } {
            "+" => Role::Additive(Operator::Add),
            "-" => Role::Additive(Operator::Sub),
            "*" => Role::Multiplicative(Operator::Mul),
            "%" => Role::Multiplicative(Operator::Remainder),
            "/" if self.lexer.rest().starts_with('/') => {
                token = token.through(self.lexer.next());
                Role::Multiplicative(Operator::Quotient)
            }
            "/" => Role::Multiplicative(Operator::Div),
            _ => return self.term(token, Round::Tuple).map(|()| Due::Nothing),
        };
        if is_number {
            self.push(Token { end: token.start + 1, ..token }, role);
            self.push(Token { start: token.start + 1, ..token }, Role::Atom);
            return Ok(Due::Operator);
        }
        self.push(token, role);
        Ok(Due::Operand)
    }
}
