//! Values to and from whatever serde can write or read.

use std::fmt;

use serde::de::{self, MapAccess, SeqAccess};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Value, first_repeat};
use crate::term::{Number, Word};

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Value::Unbound | Value::Null => serializer.serialize_unit(),
            Value::Bool(truth) => serializer.serialize_bool(*truth),
            Value::Int(n) => serializer.serialize_i64(*n),
            Value::Float(x) if x.is_finite() => serializer.serialize_f64(*x),
            Value::Float(x) => serializer.collect_str(&Number::Float(*x)),
            Value::Word(text) | Value::Text(text) | Value::Other(text) => serializer.serialize_str(text),
            Value::List(items) => serializer.collect_seq(items),
            Value::Structure(features) => {
                serializer.collect_map(features.iter().map(|(name, value)| (name, value)))
            }
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_any(Reader)
    }
}

/// Builds values directly. Going by way of `serde_json::Value` would take twice the memory.
struct Reader;

impl<'de> de::Visitor<'de> for Reader {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value that JSON can hold")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, truth: bool) -> Result<Value, E> {
        Ok(truth.into())
    }

    /// An integer too large for Step is usually an identifier, whose digits a float would lose.
    fn visit_i64<E>(self, n: i64) -> Result<Value, E> {
        Ok(if Word::checked_int(n).is_some() { n.into() } else { n.to_string().into() })
    }

    fn visit_u64<E: de::Error>(self, n: u64) -> Result<Value, E> {
        i64::try_from(n).map_or_else(|_| Ok(n.to_string().into()), |n| self.visit_i64(n))
    }

    fn visit_f64<E>(self, x: f64) -> Result<Value, E> {
        Ok(x.into())
    }

    fn visit_str<E>(self, word: &str) -> Result<Value, E> {
        Ok(word.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut source: A) -> Result<Value, A::Error> {
        gather(|| source.next_element()).map(Value::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut source: A) -> Result<Value, A::Error> {
        let features: Vec<(String, Value)> = gather(|| source.next_entry())?;
        match first_repeat(features.iter().map(|(name, _)| name)) {
            Some(name) => Err(de::Error::custom(format!("the object that ends here has `{name}` twice"))),
            None => Ok(Value::Structure(features)),
        }
    }
}

fn gather<T, E>(mut next: impl FnMut() -> Result<Option<T>, E>) -> Result<Vec<T>, E> {
    let mut items = std::iter::from_fn(|| next().transpose()).collect::<Result<Vec<_>, _>>()?;
    items.shrink_to_fit();
    Ok(items)
}
