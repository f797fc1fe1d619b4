//! The output: a list of tokens that only grows, until backtracking shortens it.
//!
//! Taking back text is itself a token, a rewind, so it is undone like any other. In parse mode nothing
//! is printed: each match adds the input that is left, as a list. The newest token therefore tells both
//! whether the machine is parsing, and where it has got to.

use std::borrow::Cow;

use super::Machine;
use crate::fault::{Fault, Result};
use crate::program::TaskId;
use crate::term::{AtomKind, Word};
use crate::text::{Renderer, Style, spell, write_float};

const TOUCHES: Style = Style(Style::TOUCHES_LEFT.0 | Style::TOUCHES_RIGHT.0);

/// Tokens that have not been taken back, newest first, with their positions.
fn live(tokens: &[Word]) -> impl Iterator<Item = (usize, Word)> {
    let mut end = tokens.len();
    std::iter::from_fn(move || {
        loop {
            end = end.checked_sub(1)?;
            match tokens[end].as_atom(AtomKind::Rewind) {
                Some(count) => end = end.saturating_sub(count as usize),
                None => return Some((end, tokens[end])),
            }
        }
    })
}

impl Machine {
    /// The live tokens from a position on.
    pub fn output_since(&self, start: usize) -> Cow<'_, [Word]> {
        let tokens = &self.output[start.min(self.output.len())..];
        if tokens.iter().all(|token| token.as_atom(AtomKind::Rewind).is_none()) {
            return tokens.into();
        }
        let mut kept: Vec<_> = live(tokens).map(|(_, token)| token).collect();
        kept.reverse();
        kept.into()
    }

    /// Takes back the output from a position on.
    pub fn rewind_output(&mut self, start: usize) {
        if self.output.len() > start {
            self.output.push(Word::atom(AtomKind::Rewind, (self.output.len() - start) as u32));
        }
    }

    /// The same for text that began at this position and that only newer choice points could return to.
    pub fn drop_output(&mut self, start: usize) {
        if self.choices.all.last().is_none_or(|choice| choice.text as usize <= start) {
            self.output.truncate(start);
        }
        self.rewind_output(start);
    }

    /// In parse mode, the words that are still to be matched.
    pub fn input(&self) -> Option<Word> {
        live(&self.output).next().map(|(_, token)| token).filter(|token| token.is_compound())
    }

    /// Adds tokens in a way that parse mode has no counterpart for.
    pub fn emit(&mut self, tokens: &[Word]) -> Result<()> {
        if !tokens.is_empty() && self.input().is_some() {
            return Err(Fault::new("this prints in a way that `Parse` cannot match")
                .note("inside `Parse`, only plain text, `Write`, `WriteVerbatim` and `WriteCapitalized` can be used"));
        }
        self.afford(8 * tokens.len())?;
        self.output.extend_from_slice(tokens);
        Ok(())
    }

    /// The tokens that `Write` and its kin make of a value.
    pub fn tokens_of(&mut self, value: Word, style: Style) -> Result<Vec<Word>> {
        Ok(match value {
            _ if value.is_text() => self.heap.tokens(value).collect(),
            _ if value.as_marker().is_some() || self.symbols.as_number(value).is_some() => vec![value],
            Word::BLANK => Vec::new(),
            Word::HYPHEN => vec![value.styled(TOUCHES)],
            _ if value.is_symbol() => vec![value.styled(style)],
            _ => {
                let printed = self.printer().output(value)?;
                vec![self.symbols.word(&printed).styled(style)]
            }
        })
    }

    /// Prints a value, in a program that never parses.
    pub fn print(&mut self, value: Word, style: Style) -> Result<()> {
        if value.is_text() {
            self.afford(8 * value.len())?;
            self.output.extend(self.heap.tokens(value));
        } else {
            let tokens = self.tokens_of(value, style)?;
            self.output.extend(tokens);
        }
        Ok(())
    }

    /// What a token spells, if it is not a marker.
    pub fn spelling(&self, token: Word) -> Option<Cow<'_, str>> {
        match self.symbols.as_str(token) {
            Some(text) => Some(spell(text, token.style())),
            None => self.symbols.as_number(token).map(|number| number.to_string().into()),
        }
    }

    /// Tokens as single words and markers, spelt as they print.
    pub fn words(&mut self, tokens: &[Word]) -> Vec<Word> {
        let mut words = Vec::with_capacity(tokens.len());
        for &token in tokens {
            let style = if token.is_symbol() { token.style() } else { Style::PLAIN };
            let (left, right) = (
                Style(style.0 & (Style::TOUCHES_LEFT | Style::JOINED).0),
                Style(style.0 & Style::TOUCHES_RIGHT.0),
            );
            let is_unchanged = matches!(self.spelling(token), Some(Cow::Borrowed(text)) if !text.is_empty());
            if token.as_marker().is_some() || (is_unchanged && !style.has(Style::PHRASE)) {
                words.push(token.styled(left | right));
            } else if let Some(text) =
                self.spelling(token).filter(|text| !text.is_empty()).map(Cow::into_owned)
            {
                let first = words.len();
                let parts = text.split(|c| c == ' ' && style.has(Style::PHRASE));
                words.extend(parts.map(|part| self.symbols.word(part)));
                words[first] = words[first].styled(left);
                words.last_mut().into_iter().for_each(|last| *last = last.styled(last.style() | right));
            }
        }
        words
    }

    /// The output from a position on, as a text.
    pub fn text_since(&mut self, start: usize) -> Result<Word> {
        let tokens = self.output_since(start).into_owned();
        let words = self.words(&tokens);
        self.heap.text(&words)
    }

    /// Removes the last token, for a suffix task.
    pub(super) fn take_last_token(&mut self, task: TaskId) -> Result<Word> {
        self.emit(&[Word::BLANK])?;
        let last = live(&self.output).find(|&(_, token)| token.with_detail(0) != Word::BLANK);
        let Some((position, token)) = last else {
            let name = &self.defs.tasks[task].name;
            return Err(Fault::new(format!(
                "the suffix task `{name}` needs a word before it, but nothing has been printed"
            )));
        };
        let mut words = self.words(&[token]);
        let word = words.pop().unwrap_or(Word::BLANK).with_detail(0);
        self.rewind_output(position);
        self.output.extend(words);
        Ok(word)
    }

    /// Whether anything has been printed that would show.
    pub fn has_printed(&self) -> bool {
        live(&self.output)
            .any(|(_, token)| token.as_marker().is_none() && token.with_detail(0) != Word::BLANK)
    }

    pub fn render(&self, tokens: &[Word], mut renderer: Renderer) -> Result<String> {
        let (mut digits, mut integer) = (String::new(), itoa::Buffer::new());
        let mut bytes_left = self.meter.max_memory();
        renderer.reserve(10 * tokens.len());
        for chunk in tokens.chunks(1024) {
            for &token in chunk {
                let (text, style) = if let Some(text) = self.symbols.as_str(token) {
                    (text, token.style())
                } else if let Some(n) = token.as_int() {
                    (integer.format(n), Style::PLAIN)
                } else if let Some(marker) = token.as_marker() {
                    renderer.marker(marker);
                    continue;
                } else if let Some(number) = self.symbols.as_number(token) {
                    digits.clear();
                    write_float(&mut digits, number.float());
                    (&digits[..], Style::PLAIN)
                } else {
                    continue;
                };
                bytes_left =
                    bytes_left.checked_sub(text.len() + 1).ok_or_else(|| self.meter.out_of_memory())?;
                renderer.token(text, style);
            }
            self.meter.interrupt.check()?;
        }
        renderer.finish().map_err(|unbalanced| Fault::new(unbalanced.to_string()))
    }
}
