//! Values as a host sees them.

mod serial;
mod terms;

use std::fmt;
use std::hash::Hash;

use hashbrown::HashSet;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::term::{Number, needs_bars};

/// A Step value, detached from any engine.
///
/// It serialises as the command line's JSON does, and can be deserialised from any JSON in which no object
/// has a name twice.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// A variable with no value.
    Unbound,
    /// `null`.
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// An integer. Step's go up to 2^60.
    Int(i64),
    /// A float.
    Float(f64),
    /// A word, such as `ale` or `|Old Tom|`.
    Word(String),
    /// A text, as it would print in the middle of a sentence.
    Text(String),
    /// A list.
    List(Vec<Value>),
    /// A feature structure, in order.
    Structure(Vec<(String, Value)>),
    /// The printed form of anything else, or `…` for what is cyclic or too large to print. It cannot be given
    /// back to an engine.
    Other(String),
}

impl Value {
    /// A feature of a structure.
    pub fn get(&self, name: &str) -> Option<&Value> {
        let Value::Structure(features) = self else { return None };
        features.iter().find(|(feature, _)| feature == name).map(|(_, value)| value)
    }

    /// A word or a text.
    pub fn as_str(&self) -> Option<&str> {
        if let Value::Word(text) | Value::Text(text) = self { Some(text) } else { None }
    }

    /// An integer.
    pub fn as_i64(&self) -> Option<i64> {
        if let Value::Int(n) = *self { Some(n) } else { None }
    }

    /// A number of either kind.
    pub fn as_f64(&self) -> Option<f64> {
        if let Value::Float(x) = *self { Some(x) } else { self.as_i64().map(|n| n as f64) }
    }

    /// The value that serde makes of a Rust one: a struct becomes a feature structure, and so on.
    pub fn from_typed(value: impl Serialize) -> serde_json::Result<Value> {
        serde_json::from_value(serde_json::to_value(value)?)
    }

    /// The Rust value that serde makes of this one.
    pub fn to_typed<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        serde_json::from_value(serde_json::to_value(self)?)
    }
}

fn first_repeat<T: Copy + Eq + Hash>(mut names: impl ExactSizeIterator<Item = T>) -> Option<T> {
    let mut seen = HashSet::with_capacity(names.len());
    names.find(|&name| !seen.insert(name))
}

macro_rules! conversions {
    ($($source:ty => $variant:ident,)*) => {$(
        impl From<$source> for Value {
            fn from(value: $source) -> Value {
                Value::$variant(value.into())
            }
        }
    )*};
}

conversions! { i64 => Int, i32 => Int, u32 => Int, f64 => Float, f32 => Float, bool => Bool, &str => Word, String => Word, }

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Value {
        Value::List(items.into_iter().map(Into::into).collect())
    }
}

/// Writes the value as an author would type it.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let gap = |position: usize| if position > 0 { " " } else { "" };
        match self {
            Value::Unbound => f.write_str("?"),
            Value::Null => f.write_str("null"),
            Value::Bool(truth) => truth.fmt(f),
            Value::Int(n) => n.fmt(f),
            Value::Float(x) if x.fract() == 0.0 && x.abs() < 1e15 => write!(f, "{x:.1}"),
            Value::Float(x) => Number::Float(*x).fmt(f),
            Value::Word(word) if needs_bars(word) => {
                write!(f, "|{}|", word.replace('\\', "\\\\").replace('|', "\\|"))
            }
            Value::Word(text) | Value::Other(text) => f.write_str(text),
            Value::Text(text) => write!(f, "\"{text}\""),
            Value::List(items) => {
                f.write_str("[")?;
                items
                    .iter()
                    .enumerate()
                    .try_for_each(|(position, item)| write!(f, "{}{item}", gap(position)))?;
                f.write_str("]")
            }
            Value::Structure(features) => {
                f.write_str("{")?;
                features.iter().enumerate().try_for_each(|(position, (name, value))| {
                    write!(f, "{}{name}: {value}", gap(position))
                })?;
                f.write_str("}")
            }
        }
    }
}
