//! Between a host's values and the machine's terms.

use super::{Value, first_repeat};
use crate::diagnostic::composed;
use crate::fault::{Fault, Result};
use crate::term::{Budget, Lifetime, Notation, Number, Tag, Word};
use crate::vm::Machine;

/// A value nested deeper than this is not converted.
const DEEPEST: usize = 256;
const TOO_LARGE: &str = "…";

impl Machine {
    pub fn to_value(&self, term: Word) -> Value {
        self.convert(term, 0, &mut self.heap.budget()).unwrap_or_else(|_| Value::Other(TOO_LARGE.to_owned()))
    }

    fn convert(&self, term: Word, depth: usize, budget: &mut Budget) -> Result<Value> {
        let term = self.heap.resolve(term);
        let word = self.symbols.as_str(term);
        budget.spend(if depth > DEEPEST { usize::MAX } else { 2 + word.map_or(0, str::len) / 32 })?;
        let mut inner = |term| self.convert(term, depth + 1, budget);
        Ok(match (term, self.symbols.as_number(term)) {
            (_, Some(Number::Int(n))) => Value::Int(n),
            (_, Some(Number::Float(x))) => Value::Float(x),
            _ if let Some(word) = word => Value::Word(word.to_owned()),
            (Word::NULL, _) => Value::Null,
            (Word::EMPTY, _) => Value::List(Vec::new()),
            (Word::TRUE | Word::FALSE, _) => Value::Bool(term == Word::TRUE),
            _ if term.is_ref() => Value::Unbound,
            _ if term.is_text() => Value::Text(self.render(
                &self.heap.tokens(term).collect::<Vec<_>>(),
                crate::text::Renderer::mid_sentence(),
            )?),
            _ if term.is(Tag::Structure) => {
                let name = |name| self.symbols.as_str(name).unwrap_or_default().to_owned();
                Value::Structure(
                    self.heap
                        .features(term)
                        .map(|(feature, value)| Ok((name(feature), inner(value)?)))
                        .collect::<Result<_>>()?,
                )
            }
            _ if term.is_compound() && self.heap.list_len(term).is_some() => {
                Value::List(self.heap.view(term).map(inner).collect::<Result<_>>()?)
            }
            _ => {
                let printed = self.printer().print(term, Notation::Output, usize::MAX)?;
                budget.spend(printed.len() / 4)?;
                Value::Other(printed)
            }
        })
    }

    pub fn term_of(&mut self, value: &Value, words: Lifetime) -> Result<Word> {
        self.term_at_depth(value, words, 0)
    }

    /// It must match the same word in source, however its accents were typed.
    fn host_word(&mut self, word: &str, lifetime: Lifetime) -> Word {
        self.symbols.intern(&composed(word.into()), lifetime)
    }

    fn term_at_depth(&mut self, value: &Value, words: Lifetime, depth: usize) -> Result<Word> {
        if depth > DEEPEST {
            return Err(Fault::new(format!("a value from the host can be nested at most {DEEPEST} deep")));
        }
        Ok(match value {
            Value::Unbound => self.heap.variable(),
            Value::Null => Word::NULL,
            Value::Bool(truth) => Word::bool(*truth),
            Value::Int(n) => self.symbols.number(Number::Int(*n))?,
            Value::Float(x) => self.symbols.number(Number::Float(*x))?,
            Value::Word(word) => self.host_word(word, words),
            Value::Other(shown) => {
                return Err(Fault::new(format!("`{shown}` only shows a value, and cannot be given back")));
            }
            Value::Text(text) => {
                let tokens = crate::syntax::tokenize_text(text);
                let tokens: Vec<_> = tokens
                    .iter()
                    .map(|token| self.host_word(&token.text, words).styled(token.style))
                    .collect();
                self.heap.text(&tokens)?
            }
            Value::List(items) => {
                let items = items
                    .iter()
                    .map(|item| self.term_at_depth(item, words, depth + 1))
                    .collect::<Result<Vec<_>>>()?;
                self.heap.list(&items)
            }
            Value::Structure(features) => {
                let mut feature = |(name, value): &(String, Value)| {
                    Ok((self.host_word(name, words), self.term_at_depth(value, words, depth + 1)?))
                };
                let features = features.iter().map(&mut feature).collect::<Result<Vec<_>>>()?;
                if let Some(name) = first_repeat(features.iter().map(|&(name, _)| name)) {
                    return Err(Fault::new(format!("the feature {} is given twice", self.describe(name))));
                }
                self.heap.structure(&features, None)
            }
        })
    }
}
