//! Terms as the text of one token, or as an author would type them.

use std::fmt::Write;

use hashbrown::HashMap;

use super::{Heap, ObjectKind, Symbols, Tag, Word};
use crate::fault::Result;
use crate::text::{Marker, is_punctuation};

/// Knows what tasks and methods are called.
pub trait Names {
    fn name_of(&self, atom: Word) -> String;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Notation {
    /// As `WriteVerbatim` prints.
    Output,
    /// As source code, for messages. It is cut short rather than refused.
    Source,
}

#[derive(Clone, Copy)]
pub struct Printer<'a> {
    pub heap: &'a Heap,
    pub symbols: &'a Symbols,
    pub names: &'a dyn Names,
}

const BRIEF: usize = 160;

enum Todo {
    Term(Word),
    Literal(&'static str),
    /// The rest of a list, and its closing bracket.
    Rest(Word, &'static str),
    Feature(Word, Word, &'static str),
}

impl Printer<'_> {
    /// The printed form. Only a word inside another value gets bars.
    pub fn output(&self, term: Word) -> Result<String> {
        match self.symbols.as_str(self.heap.resolve(term)) {
            Some(word) => Ok(word.to_owned()),
            None => self.print(term, Notation::Output, usize::MAX),
        }
    }

    /// Enough of a term to recognise it by.
    pub fn brief(&self, term: Word) -> String {
        self.print(term, Notation::Source, BRIEF).unwrap_or_else(|_| "…".to_owned())
    }

    /// A call with brief arguments.
    pub fn call(&self, name: &str, args: impl IntoIterator<Item = Word>) -> String {
        let args: String = args.into_iter().take(12).map(|arg| format!(" {}", self.brief(arg))).collect();
        format!("[{name}{args}]")
    }

    pub fn print(&self, term: Word, notation: Notation, most_bytes: usize) -> Result<String> {
        let mut out = String::new();
        let mut budget = self.heap.walk();
        let mut variables = HashMap::new();
        let mut todo = vec![Todo::Term(term)];
        while let Some(next) = todo.pop() {
            let before = out.len();
            match next {
                Todo::Literal(text) => out.push_str(text),
                Todo::Feature(name, value, colon) => {
                    out.extend([self.symbols.as_str(name).unwrap_or_default(), colon]);
                    todo.push(Todo::Term(value));
                }
                Todo::Rest(rest, close) => match self.heap.split(self.heap.resolve(rest)) {
                    Some((head, tail)) => {
                        todo.extend([Todo::Rest(tail, close), Todo::Term(head), Todo::Literal(" ")])
                    }
                    None if self.heap.resolve(rest).is_nil() => out.push_str(close),
                    None => todo.extend([Todo::Literal(close), Todo::Term(rest), Todo::Literal(" | ")]),
                },
                Todo::Term(term) => {
                    let term = self.heap.resolve(term);
                    budget.spend(1)?;
                    if term.is_ref() {
                        let count = variables.len();
                        let number = *variables.entry(term).or_insert(count + 1);
                        out.push('?');
                        if notation == Notation::Output {
                            let _ = write!(out, "v{number}");
                        }
                    } else if term.is_compound() {
                        self.open(term, notation, &mut out, &mut todo);
                    } else {
                        self.atomic(term, notation, &mut out);
                    }
                }
            }
            budget.spend((out.len() - before) / 64)?;
            if out.len() > most_bytes {
                out.truncate(out.floor_char_boundary(most_bytes));
                out.push('…');
                break;
            }
        }
        Ok(out)
    }

    fn open(&self, term: Word, notation: Notation, out: &mut String, todo: &mut Vec<Todo>) {
        if term.is_text() {
            out.push('"');
            for (index, word) in self.heap.cells(term).enumerate() {
                out.push_str(if index > 0 { " " } else { "" });
                match self.symbols.as_str(word) {
                    Some(word) => out.push_str(word),
                    None => self.atomic(word, notation, out),
                }
            }
            out.push('"');
        } else if term.is(Tag::Structure) {
            let (pad, colon) = if notation == Notation::Output { (" ", ":") } else { ("", ": ") };
            out.push('{');
            todo.extend([Todo::Literal("}"), Todo::Literal(pad)]);
            let first = todo.len();
            for (name, value) in self.heap.features(term) {
                let gap = if todo.len() == first { pad } else { " " };
                todo.extend([Todo::Literal(gap), Todo::Feature(name, value, colon)]);
            }
            todo[first..].reverse();
        } else if let Some((head, tail)) = self.heap.split(term) {
            let round = term.is_added() && notation == Notation::Output;
            out.push(if round { '(' } else { '[' });
            todo.extend([Todo::Rest(tail, if round { ")" } else { "]" }), Todo::Term(head)]);
        } else {
            out.push_str(match self.heap.object_kind(term) {
                Some(ObjectKind::Lambda) => "<lambda>",
                Some(ObjectKind::Table) => "<table>",
                Some(ObjectKind::MaxQueue | ObjectKind::MinQueue) => "<queue>",
                None => "[]",
            });
        }
    }

    fn atomic(&self, term: Word, notation: Notation, out: &mut String) {
        let source = notation == Notation::Source;
        if let Some(word) = self.symbols.as_str(term) {
            let barred = if source { needs_bars(word) } else { word.contains(' ') || word.starts_with('?') };
            out.extend(if barred { ["|", word, "|"] } else { ["", word, ""] });
        } else if let Some(number) = self.symbols.as_number(term) {
            let start = out.len();
            let _ = write!(out, "{number}");
            if source
                && term.as_int().is_none()
                && out[start..].bytes().all(|b| b.is_ascii_digit() || b == b'-')
            {
                out.push_str(".0");
            }
        } else if let Some(marker) = term.as_marker() {
            out.extend(["[", Marker::name(marker), "]"]);
        } else {
            match term {
                Word::TRUE => out.push_str(if source { "true" } else { "True" }),
                Word::FALSE => out.push_str(if source { "false" } else { "False" }),
                Word::EMPTY => out.push_str(if source { "empty" } else { "Empty" }),
                Word::NULL => out.push_str("null"),
                _ => out.push_str(&self.names.name_of(term)),
            }
        }
    }
}

/// Whether a word would be read as something else if it were typed bare.
pub fn needs_bars(word: &str) -> bool {
    let is_mark = matches!(word, "/" | "!" | "," | "." | "+" | "-" | "*");
    !is_mark
        && (word.chars().next().is_none_or(char::is_uppercase)
            || word.chars().any(|c| c.is_whitespace() || is_punctuation(c))
            || word.bytes().all(|b| b.is_ascii_digit())
            || matches!(word, "true" | "false" | "null" | "empty"))
}
