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

    /// `Round` ignores its second operand.
    #[inline(always)]
    pub fn apply(self, operator: Operator, other: Number) -> Result<Number> {
        let (Number::Int(a), Number::Int(b)) = (self, other) else {
            return Number::apply_to_floats(self.float(), operator, other.float());
        };
        Ok(Number::Int(match operator {
            Operator::Add => a.saturating_add(b),
            Operator::Sub => a.saturating_sub(b),
            Operator::Mul => a.saturating_mul(b),
            Operator::Div | Operator::Quotient | Operator::Remainder if b == 0 => {
                return Err(Fault::new(format!("{a} cannot be divided by zero")));
            }
            Operator::Div if a % b != 0 => return Ok(Number::Float(a as f64 / b as f64)),
            Operator::Div | Operator::Quotient => a / b,
            Operator::Remainder => a % b,
            Operator::Min => a.min(b),
            Operator::Max => a.max(b),
            Operator::Round => a,
        }))
    }

    #[inline(always)]
    fn apply_to_floats(a: f64, operator: Operator, b: f64) -> Result<Number> {
        match operator {
            Operator::Quotient => Number::whole(a / b),
            Operator::Round => Number::whole(a.round_ties_even()),
            Operator::Remainder => Ok(Number::Float(a % b)),
            _ => Ok(Number::Float(operator.on_floats(a, b).unwrap_or(f64::NAN))),
        }
    }

    /// The integer part of a float.
    pub fn whole(x: f64) -> Result<Number> {
        if x.is_finite() {
            return Ok(Number::Int(x as i64));
        }
        Err(Fault::new(format!("{} cannot be made into an integer", Number::Float(x))))
    }
}

impl Operator {
    /// For the operators that the processor does itself and that always give a float.
    #[inline(always)]
    pub fn on_floats(self, a: f64, b: f64) -> Option<f64> {
        match self {
            Operator::Add => Some(a + b),
            Operator::Sub => Some(a - b),
            Operator::Mul => Some(a * b),
            Operator::Div => Some(a / b),
            Operator::Min => Some(a.min(b)),
            Operator::Max => Some(a.max(b)),
            Operator::Quotient | Operator::Remainder | Operator::Round => None,
        }
    }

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
        if let Some(n) = word.as_int() {
            return Some(Number::Int(n));
        }
        word.as_narrow_float().or_else(|| self.wide_float(word)).map(Number::Float)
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
