//! The layout of a save. Files of every version must go on loading, so a change here needs a new version.

use std::collections::BTreeMap;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::fault::{Fault, Result};

pub const FORMAT: &str = "quickstep save";
pub const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Save {
    pub format: String,
    pub version: u64,
    /// The story's own tasks, to tell it from another story.
    pub tasks: Vec<String>,
    pub libraries: Vec<String>,
    pub random: Random,
    pub discard_state: bool,
    pub search_limit: Option<u64>,
    pub command_processor: Option<String>,
    /// The globals that only a query or the host has named. No program is expected to have them.
    pub outside: Vec<String>,
    pub state: SavedState,
    /// From `AddButton`.
    pub choices: Vec<Choice>,
    /// The solutions of `Button`, if they have been asked for.
    pub buttons: Option<Buttons>,
    /// Every compound value, each after its parts. Being flat, they need no recursion however deep they are.
    pub values: Vec<Compound>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedState {
    pub globals: BTreeMap<String, Item>,
    pub counters: BTreeMap<String, u64>,
    pub entries: BTreeMap<String, Entries>,
    /// The exclusion tree's paths to its leaves, as sentences.
    pub paths: Option<Vec<Vec<Item>>>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Entries {
    /// Whether a `now` has made the task a fluent.
    pub updated: bool,
    /// Each entry's arguments, and then `true`, `false` or the text that it prints.
    pub rows: Vec<Vec<Item>>,
}

#[derive(Serialize, Deserialize)]
pub struct Choice {
    pub label: String,
    pub goal: Item,
    /// Where the state in which it was offered differs from the present one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub state: Option<SavedState>,
}

#[derive(Serialize, Deserialize)]
pub struct Buttons {
    /// The methods that gave them. If those have been edited, they are asked again.
    pub methods: Vec<String>,
    pub choices: Vec<Choice>,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(untagged, try_from = "Json")]
pub enum Item {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Word(String),
    Special(Special),
}

/// Left to itself serde would try each form in turn, and word an error for each that it is not.
impl TryFrom<Json> for Item {
    type Error = &'static str;

    fn try_from(json: Json) -> std::result::Result<Item, Self::Error> {
        let item = match json {
            Json::Null => Some(Item::Null),
            Json::Bool(truth) => Some(Item::Bool(truth)),
            Json::Number(number) => number.as_i64().map(Item::Int).or(number.as_f64().map(Item::Float)),
            Json::String(word) => Some(Item::Word(word)),
            special => serde_json::from_value(special).ok().map(Item::Special),
        };
        item.ok_or("a value has no known form")
    }
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Special {
    /// A position in [`Save::values`].
    Value(usize),
    Variable(usize),
    Task(String),
    Builtin(String),
    /// A task, and the words of one of its methods.
    Method(String, String),
    /// One that JSON has no number for.
    Float(String),
    Empty(()),
    /// Only as a global's value: it has none.
    Unset(()),
    /// Only in a text: a word and its [`Style`](crate::text::Style).
    Token(String, u8),
    /// Only in a text.
    Marker(String),
    /// Only at the end of a structure. Those that have been unified have the same.
    Identity(usize),
}

#[derive(Serialize, Deserialize)]
pub struct Compound(pub Kind, pub Vec<Item>);

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Kind {
    List,
    /// A list that `add` made.
    Added,
    /// Elements, and then a tail that is no list.
    Improper,
    Text,
    /// Names and values in turn, and then an identity.
    Structure,
    /// Its parameters, and then its goals.
    Lambda,
    /// Keys and values in turn.
    Table,
    /// Items and priorities in turn, best first.
    MaxQueue,
    MinQueue,
}

/// The numbers are in hexadecimal, because many JSON readers would round them.
#[derive(Serialize, Deserialize)]
pub struct Random {
    seed: String,
    generator: [String; 4],
}

impl Random {
    pub fn of(seed: u64, generator: &Xoshiro256PlusPlus) -> Random {
        // The generator shows its state only to serde.
        let state = json!(generator);
        let word = |index: usize| format!("{:x}", state["s"][index].as_u64().unwrap_or_default());
        Random { seed: format!("{seed:x}"), generator: std::array::from_fn(word) }
    }

    pub fn read(&self) -> Result<(u64, Xoshiro256PlusPlus)> {
        let number = |digits: &str| {
            u64::from_str_radix(digits, 16).map_err(|_| damaged("its random numbers are garbled"))
        };
        let mut state = [0; 32];
        for (bytes, digits) in state.as_chunks_mut().0.iter_mut().zip(&self.generator) {
            *bytes = number(digits)?.to_le_bytes();
        }
        Ok((number(&self.seed)?, Xoshiro256PlusPlus::from_seed(state)))
    }
}

/// What every version has.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Heading {
    format: Json,
    version: Json,
}

impl Save {
    pub fn parse(text: &str) -> Result<Save> {
        let foreign = || Fault::new("this is not a saved state from Quickstep");
        let text = text.trim_start_matches('\u{feff}');
        let Heading { format, version } = serde_json::from_str(text).map_err(|error| match text {
            _ if text.trim().is_empty() => damaged("it is empty"),
            _ if !text.contains(FORMAT) => foreign(),
            _ if error.is_eof() => damaged("its end is missing"),
            _ => damaged(error),
        })?;
        match version.as_u64() {
            _ if format != FORMAT => Err(foreign()),
            Some(VERSION) => serde_json::from_str(text).map_err(damaged),
            Some(version) if version > VERSION => {
                Err(Fault::new("this state was saved by a newer Quickstep")
                    .note(format!(
                        "its format is version {version}, and this Quickstep reads up to version {VERSION}"
                    ))
                    .help("install the newer one"))
            }
            _ => Err(damaged("it has no version")),
        }
    }
}

pub fn damaged(cause: impl std::fmt::Display) -> Fault {
    Fault::new("this saved state is damaged").note(cause.to_string())
}
