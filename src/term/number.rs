//! Numbers and the rules of arithmetic.

use std::cmp::Ordering;

use super::{AtomKind, Lifetime, Symbols, Word};
use crate::fault::{Fault, Result};
use crate::syntax::ast::Operator;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Int(i64),
    Float(f64),
}

impl Number {
    #[inline]
    pub fn float(self) -> f64 {
        match self {
            Number::Int(n) => n as f64,
            Number::Float(x) => x,
        }
    }

    /// Exact, even between a float and an integer that no float can hold.
    #[inline]
    pub fn compare(self, other: Number) -> Option<Ordering> {
        match (self, other) {
            (Number::Int(a), Number::Int(b)) => Some(a.cmp(&b)),
            (Number::Float(a), Number::Float(b)) => a.partial_cmp(&b),
            (Number::Int(a), Number::Float(b)) => Some((a as f64).partial_cmp(&b)?.then(a.cmp(&(b as i64)))),
            (Number::Float(a), Number::Int(b)) => Some(a.partial_cmp(&(b as f64))?.then((a as i64).cmp(&b))),
        }
    }

    /// The number in a word, unless it is too wide for one.
    #[inline(always)]
    pub fn in_word(word: Word) -> Option<Number> {
        word.as_int().map(Number::Int).or_else(|| word.as_narrow_float().map(Number::Float))
    }

    #[inline(always)]
    pub fn to_word(self) -> Option<Word> {
        match self {
            Number::Int(n) => Word::checked_int(n),
            Number::Float(x) => Word::narrow_float(x),
        }
    }

    pub fn apply(self, operator: Operator, other: Number) -> Result<Number> {
        self.checked(operator, other).ok_or_else(|| match (self, other, operator) {
            (Number::Int(a), Number::Int(_), _) => Fault::new(format!("{a} cannot be divided by zero")),
            (.., Operator::Quotient) => not_whole(self.float() / other.float()),
            _ => not_whole(self.float()),
        })
    }

    /// The result, if there is one. `Round` ignores its second operand.
    #[inline(always)]
    pub fn checked(self, operator: Operator, other: Number) -> Option<Number> {
        let (Number::Int(a), Number::Int(b)) = (self, other) else {
            return Number::on_floats(self.float(), operator, other.float());
        };
        Some(Number::Int(match operator {
            Operator::Add => a.saturating_add(b),
            Operator::Sub => a.saturating_sub(b),
            Operator::Mul => a.saturating_mul(b),
            Operator::Div if a.checked_rem(b)? != 0 => return Some(Number::Float(a as f64 / b as f64)),
            Operator::Div | Operator::Quotient => a.checked_div(b)?,
            Operator::Remainder => a.checked_rem(b)?,
            Operator::Min => a.min(b),
            Operator::Max => a.max(b),
            Operator::Round => a,
        }))
    }

    #[inline(always)]
    fn on_floats(a: f64, operator: Operator, b: f64) -> Option<Number> {
        Some(Number::Float(match operator {
            Operator::Add => a + b,
            Operator::Sub => a - b,
            Operator::Mul => a * b,
            Operator::Div => a / b,
            Operator::Min => a.min(b),
            Operator::Max => a.max(b),
            Operator::Remainder => a % b,
            Operator::Quotient => return truncated(a / b),
            Operator::Round => return truncated(a.round_ties_even()),
        }))
    }

    /// The integer part of a float.
    pub fn whole(x: f64) -> Result<Number> {
        truncated(x).ok_or_else(|| not_whole(x))
    }
}

#[inline(always)]
fn truncated(x: f64) -> Option<Number> {
    x.is_finite().then_some(Number::Int(x as i64))
}

fn not_whole(x: f64) -> Fault {
    Fault::new(format!("{} cannot be made into an integer", Number::Float(x)))
}

impl Operator {
    /// Makes fewer than two operands into ones that fold to the right result: `(- x)` is `0 - x`.
    pub fn supply_operands<T: Clone>(self, operands: &mut Vec<T>, integer: impl Fn(usize) -> T) {
        if operands.len() < 2 {
            let itself =
                operands.first().filter(|_| matches!(self, Operator::Min | Operator::Max | Operator::Round));
            operands.insert(
                0,
                itself.cloned().unwrap_or(integer(matches!(self, Operator::Mul | Operator::Div).into())),
            );
        }
    }
}

impl std::fmt::Display for Number {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match *self {
            Number::Int(n) => n.fmt(f),
            Number::Float(x) => {
                let mut digits = String::new();
                crate::text::write_float(&mut digits, x);
                f.write_str(&digits)
            }
        }
    }
}

impl Symbols {
    #[inline(always)]
    pub fn as_number(&self, word: Word) -> Option<Number> {
        Number::in_word(word).or_else(|| self.wide_float(word).map(Number::Float))
    }

    #[cold]
    fn wide_float(&self, word: Word) -> Option<f64> {
        self.text(word.as_atom(AtomKind::WideFloat)?).parse().ok()
    }

    #[inline(always)]
    pub fn number(&mut self, number: Number) -> Result<Word> {
        match number {
            Number::Float(x) => Ok(self.float(x, Lifetime::Term)),
            Number::Int(n) => Word::checked_int(n).ok_or_else(|| {
                Fault::new("this integer is too large").note(format!(
                    "integers go up to {}; write `1.0` for `1` to work in floats",
                    Word::MAX_INT
                ))
            }),
        }
    }

    #[inline]
    pub fn float(&mut self, x: f64, lifetime: Lifetime) -> Word {
        Word::narrow_float(x)
            .unwrap_or_else(|| Word::atom(AtomKind::WideFloat, self.id(&format!("{x:e}"), lifetime)))
    }
}
