//! Printing, and matching instead of printing while `Parse` runs.

use super::Run::{Effect, Expand, Function, Step, Test};
use super::{Builtin, builtin};
use crate::compile::{Effects, Expander, Op};
use crate::fault::{Fault, Result};
use crate::program::{Needs, Pattern};
use crate::term::{Number, Word};
use crate::text::{Marker, Style, spell};
use crate::vm::Machine;

const fn prints(call: &'static str, run: super::Run) -> Builtin {
    builtin(call, run).effects(Effects::PRINTS)
}

fn write(x: &mut Expander, style: Style, value: &Pattern) {
    if x.compiler.defs.needs(Needs::PARSE) {
        x.run("PrintOrMatch", &[&Pattern::count(style.0.into()), value]);
    } else {
        x.push(Op::Print(style, value.clone()));
    }
}

fn mark(x: &mut Expander, marker: Marker) {
    if x.compiler.defs.needs(Needs::PARSE) {
        x.run("Emit", &[&Pattern::Atomic(Word::marker(marker))]);
    } else {
        x.push(Op::Text(vec![Word::marker(marker)]));
    }
}

pub const ALL: &[Builtin] = &[
    prints("Write ?x", Expand(|x, args| write(x, Style::SPACED, &args[0])))
        .doc("Prints ?x, with spaces for its underscores.")
        .example("[Write old_mill]", "Old mill"),
    prints("WriteVerbatim ?x", Expand(|x, args| write(x, Style::PLAIN, &args[0])))
        .doc("Prints ?x, keeping its underscores.")
        .example("[WriteVerbatim old_mill]", "Old_mill"),
    prints("WriteCapitalized ?x", Expand(|x, args| write(x, Style::SPACED | Style::CAPITAL, &args[0])))
        .doc("Prints ?x as Write does, starting with a capital.")
        .example("[Write meet] [WriteCapitalized ann]", "Meet Ann"),
    prints("WriteConcatenated ?a ?b", Effect(write_concatenated))
        .doc("Prints two values as one word.")
        .example("[WriteConcatenated walk ed]", "Walked"),
    prints("NewLine", Expand(|x, _| mark(x, Marker::NewLine))).doc("Starts a new line."),
    prints("FreshLine", Expand(|x, _| mark(x, Marker::FreshLine))).doc("Starts a new line, unless one has just begun."),
    prints("Paragraph", Expand(|x, _| mark(x, Marker::Paragraph))).doc("Starts a new paragraph."),
    prints("ForceSpace", Expand(|x, _| mark(x, Marker::ForceSpace))).doc("Prints a space where there would be none."),
    prints("ClearOutput", Effect(|m, _| { m.clear_output(); Ok(()) }))
        .doc("Takes back all that has been printed. Backtracking brings it back.")
        .example("[Write old] [ClearOutput] new", "New")
        .replaceable(),
    prints("Parse goal text", Expand(parse))
        .doc("Runs the goal so that it reads the text instead of printing it. Each solution uses up the whole text.")
        .example("[Parse [And [Write go] [Write ?way]] \"go north\"] ?way", "North")
        .needs(Needs::PARSE),
    prints("ParseMode", Test(|m, _| Ok(m.input().is_some()))).doc("True while the goal of a Parse is running."),
];

pub const INTERNAL: &[Builtin] = &[
    prints("Say token…", Test(say)),
    prints("Emit token…", Effect(|m, tokens| m.emit(tokens))),
    prints("PrintOrMatch style ?x", Test(print_or_match)),
    prints(
        "CallText text",
        Effect(|m, args| m.tokens_of(args[0], Style::PLAIN).and_then(|tokens| m.emit(&tokens))),
    ),
    prints("BeginParse text", Effect(begin_parse)),
    prints(
        "EndParse start",
        Test(|m, args| Ok(m.input().is_some_and(Word::is_nil) && (m.drop_output(args[0].index()), true).1)),
    ),
    builtin("OutputLength ?length", Function(|m, _| Ok(Word::count(m.output.len())))),
    prints(
        "DropOutput start",
        Effect(|m, args| {
            m.drop_output(args[0].index());
            Ok(())
        }),
    ),
    prints(
        "Show task ?x mention",
        Step(
            "Show ?task ?x ?mention: [BinaryTask ?task] [?task ?x ?y] [?mention ?y]\nShow ?task ?x ?: [NotAny [BinaryTask ?task]] [?task ?x]",
        ),
    ),
];

fn write_concatenated(m: &mut Machine, args: &[Word]) -> Result<()> {
    let mut joined = String::new();
    for &arg in args {
        joined += &if arg.is_text() {
            m.plain_text(arg)?
        } else {
            spell(&m.printer().output(arg)?, Style::SPACED).into_owned()
        };
    }
    let word = m.new_word(&joined)?;
    m.emit(&[word])
}

fn parse(x: &mut Expander, args: &[Pattern]) {
    let start = x.result_of("OutputLength", &[]);
    x.run("BeginParse", &[&args[1]]);
    x.goal(&args[0]);
    x.run("EndParse", &[&start]);
}

fn begin_parse(m: &mut Machine, args: &[Word]) -> Result<()> {
    let is_token = |token: Word| token.is_atomic();
    if m.heap.list_len(args[0]).is_none() || !m.heap.view(args[0]).all(is_token) {
        return Err(Fault::new(format!("`Parse` needs a text to read, but got {}", m.describe(args[0]))));
    }
    let input = if args[0] == Word::EMPTY { Word::NIL } else { m.heap.freeze(args[0])? };
    m.output.push(input);
    Ok(())
}

fn say(m: &mut Machine, tokens: &[Word]) -> Result<bool> {
    let Some(mut input) = m.input() else {
        m.output.extend_from_slice(tokens);
        return Ok(true);
    };
    for &token in tokens {
        let (marker, is_phrase) = (token.as_marker(), token.is_symbol() && token.style().has(Style::PHRASE));
        let text = m.symbols.as_str(token).map(Into::into).or_else(|| m.spelling(token)).unwrap_or_default();
        for word in text.split(|c| c == ' ' && is_phrase) {
            let next = m.heap.split(input);
            let spelling = next.and_then(|(found, _)| m.spelling(found)).unwrap_or_default();
            let is = |word: &str| {
                word.chars().flat_map(char::to_lowercase).eq(spelling.chars().flat_map(char::to_lowercase))
            };
            let matches = match marker {
                Some(Marker::A | Marker::An) => is("a") || is("an"),
                Some(Marker::Is) => is("is") || is("am") || is("are"),
                Some(Marker::Has) => is("has") || is("have"),
                Some(marker) if next.is_some_and(|(found, _)| found == Word::marker(marker)) => true,
                // The other markers only shape what is printed.
                _ if word.is_empty() => continue,
                _ => is(word),
            };
            let Some((_, rest)) = next.filter(|_| matches) else { return Ok(false) };
            input = rest;
        }
    }
    m.output.push(input);
    Ok(true)
}

fn print_or_match(m: &mut Machine, args: &[Word]) -> Result<bool> {
    let (style, value) = (Style(args[0].index() as u8), args[1]);
    match m.input() {
        None => m.print(value, style).map(|()| true),
        Some(input) if value.is_ref() => {
            let Some((token, rest)) = m.heap.split(input) else { return Ok(false) };
            m.output.push(rest);
            let read = m.read_token(token);
            m.heap.unify(value, read)
        }
        Some(_) => m.tokens_of(value, Style::PLAIN).and_then(|tokens| say(m, &tokens)),
    }
}

impl Machine {
    fn clear_output(&mut self) {
        let input = self.input();
        self.rewind_output(0);
        self.output.extend(input);
    }

    /// The number or constant that a word spells, or else the word.
    pub(super) fn read_token(&mut self, token: Word) -> Word {
        let number = match self.symbols.as_str(token) {
            Some("true") => return Word::TRUE,
            Some("false") => return Word::FALSE,
            Some("null") => return Word::NULL,
            Some(text)
                if text.ends_with(|c: char| c.is_ascii_digit()) && !text.contains(char::is_alphabetic) =>
            {
                text.parse().map(Number::Int).or_else(|_| text.parse().map(Number::Float)).ok()
            }
            _ => None,
        };
        number.and_then(|number| self.symbols.number(number).ok()).unwrap_or(token)
    }

    /// Values as they would print in the middle of a sentence, underscores and all.
    pub fn as_message(&mut self, values: &[Word]) -> Result<String> {
        let mut tokens = Vec::new();
        for &value in values {
            tokens.extend(self.tokens_of(value, Style::PLAIN)?);
        }
        self.render(&tokens, crate::text::Renderer::mid_sentence())
    }

    pub(super) fn plain_text(&mut self, text: Word) -> Result<String> {
        self.as_message(&[text])
    }
}
