//! Tokens: what was written (the lexeme), and what it is doing there (the role).

use super::ast::{BlockKind, Operator};
use super::lexer::Lexeme;
use crate::text::{Marker, Style};

/// A stretch of the source. It is small because the parser moves it about a great deal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Token {
    pub lexeme: Lexeme,
    pub role: Role,
    pub style: Style,
    pub start: u32,
    pub end: u32,
}

impl Token {
    pub fn new(lexeme: Lexeme, start: usize, end: usize) -> Token {
        Token { lexeme, role: Role::Atom, style: Style::PLAIN, start: start as u32, end: end as u32 }
    }

    pub fn playing(self, role: Role) -> Token {
        Token { role, ..self }
    }

    /// This token, stretched to take in a later one.
    pub fn through(self, last: Token) -> Token {
        Token { end: last.end, ..self }
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// The terminals of the grammar.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    // These open code, which lasts until `Done`.
    Annotation,
    Head,
    Call,
    Test,
    Case,
    Set,
    Now,
    /// `[inc` or `[dec`.
    Change(Operator),
    Add,
    RemoveNext,
    Cool,
    Done,

    // These open a term, which lasts until `Close`.
    Tuple,
    Guard,
    Text,
    Structure,
    Prefix,
    Lambda,
    Group,
    Close,

    // In code.
    Atom,
    /// A task, variable or feature, where the form calls for one.
    Name,
    Colon,
    Equals,
    Additive(Operator),
    Multiplicative(Operator),
    Unary(Operator),

    // In text.
    Literal,
    Marker(Marker),
    Mention,
    /// A name after a mention's `/`.
    Step,
    /// A name after a mention's `+`.
    FurtherStep,
    Once,
    Block(BlockKind),
    Or,
    End,
}

impl Role {
    /// Whether this begins something that a `Close` or a `Done` will end.
    pub fn opens(self) -> bool {
        use Role::*;
        matches!(
            self,
            Annotation | Head | Call | Test | Case | Set | Now | Change(_) | Add | RemoveNext | Cool
        ) || matches!(self, Tuple | Guard | Text | Structure | Prefix | Lambda | Group)
    }

    /// The operator of a role that has one.
    pub fn operator(self) -> Operator {
        match self {
            Role::Change(op) | Role::Additive(op) | Role::Multiplicative(op) | Role::Unary(op) => op,
            _ => unreachable!("the grammar asks only for the operators of operators"),
        }
    }
}
