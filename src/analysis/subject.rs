//! The part of a solution that is being looked at, and how it reads.

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hasher};

use crate::{Diagnostic, Solution, Value};

/// A variable of a query, or a feature of one, such as `who.age`.
#[derive(Clone, Debug)]
pub struct Subject {
    path: Vec<String>,
    found: bool,
    /// What a solution had instead, for the message if the subject is never found.
    alternatives: Option<Vec<String>>,
}

impl Subject {
    /// The name may begin with `?`.
    pub fn new(name: &str) -> Subject {
        let path = name.trim_start_matches('?').split('.').map(String::from).collect();
        Subject { path, found: false, alternatives: None }
    }

    /// Its name, without the `?`.
    pub fn name(&self) -> String {
        self.path.join(".")
    }

    /// Its value in a solution: unbound if that solution lacks it.
    pub fn value_in<'a>(&mut self, solution: &'a Solution) -> &'a Value {
        let mut choices = solution.bindings.as_slice();
        let mut value = &Value::Unbound;
        for (depth, step) in self.path.iter().enumerate() {
            let Some((_, inner)) = choices.iter().find(|(name, _)| name == step) else {
                self.alternatives.get_or_insert_with(|| match depth {
                    1.. if !choices.is_empty() => paths_under(&self.path[..depth].join("."), choices),
                    _ => solution.bindings.iter().flat_map(|(name, value)| paths_of(name, value)).collect(),
                });
                return &Value::Unbound;
            };
            value = inner;
            choices = if let Value::Structure(features) = inner { features } else { &[] };
        }
        self.found = true;
        value
    }

    /// Complains if there were solutions, and none had the subject.
    pub fn confirm(&self) -> Result<(), Diagnostic> {
        let Some(alternatives) = self.alternatives.as_ref().filter(|_| !self.found) else { return Ok(()) };
        let help = match alternatives.as_slice() {
            [] => "the query has no variables; put one in it, as in `Roll ?n`".into(),
            names => format!("choose from: {}", names.join(", ")),
        };
        Err(Diagnostic::error(format!("the query has no variable or feature `{}`", self.name())).help(help))
    }
}

fn paths_of(name: &str, value: &Value) -> Vec<String> {
    match value {
        Value::Structure(features) => paths_under(name, features),
        _ => vec![name.into()],
    }
}

fn paths_under(parent: &str, features: &[(String, Value)]) -> Vec<String> {
    features.iter().map(|(name, _)| format!("{parent}.{name}")).collect()
}

/// A value as a table shows it: a word or a text as it stands, and anything else in Step's notation.
pub fn plain(value: &Value) -> Cow<'_, str> {
    match value {
        Value::Word(text) | Value::Text(text) | Value::Other(text) => text.into(),
        other => other.to_string().into(),
    }
}

/// A line such as `?x = 1` for each variable, with no line end after the last.
pub fn bindings_text(bindings: &[(String, Value)]) -> String {
    bindings.iter().map(|(name, value)| format!("?{name} = {value}")).collect::<Vec<_>>().join("\n")
}

/// A solution's text or, if it printed nothing, its bindings.
pub fn shown(solution: &Solution) -> Cow<'_, str> {
    match solution.text.as_str() {
        "" => bindings_text(&solution.bindings).into(),
        text => text.into(),
    }
}

/// Stands for a text where remembering every text in full would take too much memory.
pub fn fingerprint(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(text.as_bytes());
    hasher.finish()
}
