//! Telling what was typed: a command, a query or a definition, and whether it is finished.

use quickstep::ANNOTATIONS;

use super::scan::{Kind, Token, scan};
use crate::cli::prompt::first_word;

const DECLARATIONS: [&str; 4] = ["fluent", "folder_structure", "predicate", "task"];
const BLOCKS: [&str; 3] = ["firstOf", "randomly", "sequence"];
const BRANCHES: [&str; 3] = ["else", "or", "then"];

#[derive(Debug, PartialEq)]
pub enum Entry<'a> {
    Empty,
    Comment,
    Command {
        name: &'a str,
        argument: &'a str,
    },
    Choice(&'a str),
    /// A line for the program's `commandProcessor`.
    Words(&'a str),
    Definition {
        task: &'a str,
        text: &'a str,
    },
    Query(String),
}

/// What an unfinished entry is waiting for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Missing {
    Bracket,
    Bar,
    End,
    /// The method that goes with some annotations.
    Method,
}

/// Reads one entry. `takes_words` is whether the program has a `commandProcessor`.
pub fn read(text: &str, takes_words: bool) -> (Entry<'_>, Option<Missing>) {
    let line = text.trim();
    let entry = match line.chars().next() {
        None => Entry::Empty,
        Some(';') if line == ";" => Entry::Command { name: "next", argument: "" },
        Some(':') => {
            let (name, argument) = first_word(&line[1..]);
            Entry::Command { name, argument }
        }
        _ if line.bytes().all(|byte| byte.is_ascii_digit()) => Entry::Choice(line),
        Some(first) if takes_words && first != '[' => Entry::Words(line),
        _ if ["help", "quit", "exit"].contains(&line) => Entry::Command { name: line, argument: "" },
        _ => return read_code(text),
    };
    (entry, None)
}

fn read_code(text: &str) -> (Entry<'_>, Option<Missing>) {
    let tokens: Vec<Token> = scan(text).into_iter().filter(|token| token.kind != Kind::Comment).collect();
    let Some(last) = tokens.last() else { return (Entry::Comment, None) };
    let unannotated = skip_annotations(&tokens);
    let annotated = unannotated.len() < tokens.len();
    let (entry, missing) = match split_head(unannotated) {
        // `[randomly]` may open a block of sentences rather than annotate a method.
        Some((head, body)) if !(annotated && Body::of(body).has_stray_branch) => {
            let declares = DECLARATIONS.contains(&head[0].text) && head[1].is_word();
            let spans_lines = head[head.len() - 1].text == ":" && body.first().is_none_or(is_line_end);
            let entry = Entry::Definition { task: head[usize::from(declares)].text, text };
            (entry, Body::of(body).missing(spans_lines))
        }
        _ if unannotated.is_empty() => (Entry::Definition { task: "", text }, Some(Missing::Method)),
        _ if tokens[0].text == "[" => (Entry::Query(one_line(text)), Body::of(&tokens).missing(false)),
        _ => {
            let open: isize = tokens.iter().map(Token::nesting).sum();
            (Entry::Query(one_line(text)), (open > 0).then_some(Missing::Bracket))
        }
    };
    let missing = if last.kind == Kind::OpenLiteral { Some(Missing::Bar) } else { missing };
    // An empty line gives up and lets the parser complain, except where it starts a paragraph.
    let gives_up = text.rsplit('\n').next().is_some_and(|line| line.trim().is_empty());
    let takes_paragraphs = missing == Some(Missing::End) && matches!(entry, Entry::Definition { .. });
    (entry, missing.filter(|_| takes_paragraphs || !gives_up))
}

fn is_line_end(token: &Token) -> bool {
    token.kind == Kind::LineEnd
}

fn skip_annotations<'t, 'a>(mut tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    loop {
        tokens = match tokens {
            [first, rest @ ..] if is_line_end(first) => rest,
            [open, word, ..]
                if open.text == "[" && (word.kind == Kind::Number || ANNOTATIONS.contains(&word.text)) =>
            {
                let Some(close) = outermost(tokens).next() else { return tokens };
                &tokens[close + 1..]
            }
            _ => return tokens,
        }
    }
}

/// The indexes of the tokens after which no bracket or quotation is open.
fn outermost(tokens: &[Token]) -> impl Iterator<Item = usize> {
    let (mut depth, mut quoted) = (0, false);
    (0..tokens.len()).filter(move |&index| {
        quoted ^= matches!(tokens[index].text, "\"" | "“" | "”");
        depth += if quoted { 0 } else { tokens[index].nesting() };
        depth <= 0 && !quoted
    })
}

/// A method's head, with its `:` or `.`, and its body.
fn split_head<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<(&'t [Token<'a>], &'t [Token<'a>])> {
    let end = outermost(tokens).find(|&index| matches!(tokens[index].text, ":" | "." | "\n"))?;
    (tokens[0].is_word() && !is_line_end(&tokens[end])).then(|| tokens.split_at(end + 1))
}

/// What is left open at the end of a body.
#[derive(Default)]
struct Body {
    brackets: usize,
    blocks: usize,
    has_own_end: bool,
    has_stray_branch: bool,
}

impl Body {
    fn of(tokens: &[Token]) -> Body {
        let mut body = Body::default();
        for (index, token) in tokens.iter().enumerate() {
            let ahead = |offset: usize| tokens.get(index + offset).map_or("", |token| token.text);
            match token.text {
                "[" if body.brackets == 0 => {
                    body.brackets = 1;
                    body.note_form(ahead(1), ahead(2) == "]");
                }
                "[" => body.brackets += 1,
                "]" => body.brackets = body.brackets.saturating_sub(1),
                _ => {}
            }
        }
        body
    }

    fn note_form(&mut self, word: &str, alone: bool) {
        if word == "case" || alone && BLOCKS.contains(&word) {
            self.blocks += 1;
        } else if alone && word == "end" {
            self.has_own_end |= self.blocks == 0;
            self.blocks = self.blocks.saturating_sub(1);
        } else if alone && BRANCHES.contains(&word) {
            self.has_stray_branch |= self.blocks == 0;
        }
    }

    fn missing(&self, spans_lines: bool) -> Option<Missing> {
        if self.brackets > 0 {
            Some(Missing::Bracket)
        } else {
            (self.blocks > 0 || spans_lines && !self.has_own_end).then_some(Missing::End)
        }
    }
}

/// A query is one line, however it was typed.
fn one_line(text: &str) -> String {
    let mut line = String::new();
    let mut copied = 0;
    for gap in scan(text).iter().filter(|token| matches!(token.kind, Kind::Comment | Kind::LineEnd)) {
        line.push_str(text[copied..gap.start].trim());
        line.push_str(if is_line_end(gap) { " " } else { "" });
        copied = gap.range().end;
    }
    (line + text[copied..].trim()).trim().into()
}

/// Gathers lines into whole entries.
#[derive(Default)]
pub struct Gatherer {
    text: String,
    pub missing: Option<Missing>,
}

impl Gatherer {
    /// Returns the entry that this line finishes, if it does.
    pub fn add(&mut self, line: &str, takes_words: bool) -> Option<String> {
        if self.missing.is_some() {
            self.text.push('\n');
        }
        self.text.push_str(line);
        // A long method is not read again at each line that cannot be its last.
        let could_finish = match self.missing {
            Some(Missing::End) => {
                line.contains("end") || line.trim().is_empty() && self.text.starts_with('[')
            }
            _ => true,
        };
        if could_finish {
            self.missing = read(&self.text, takes_words).1;
        }
        self.missing.is_none().then(|| std::mem::take(&mut self.text))
    }

    /// The unfinished entry, at the end of the input.
    pub fn rest(self) -> Option<String> {
        self.missing.map(|_| self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn definitions_are_told_from_queries() {
        for (text, task) in [
            ("Greet ?who: Hello, ?who.", "Greet"),
            ("Drink ale.", "Drink"),
            ("[randomly] [0.5] Coin: heads", "Coin"),
            ("[predicate]\nEyes {eyes: ?e}.", "Eyes"),
            ("fluent At ?who ?where.", "At"),
            ("Smile: :-) (", "Smile"),
            ("Story: # a tale\n  [randomly] a [or] b [end]\n\n  c\n[end]", "Story"),
        ] {
            assert_eq!(read(text, false), (Entry::Definition { task, text }, None));
        }
        for text in [
            "NPC {age:38 height:1.5}",
            "Write 2.5",
            "Write \"Dr. Who: a life\"",
            "Write |a.b: [c|",
            "Write a\\.b",
            "[Greet ann] She nods.",
            "[randomly] Heads. [or] Tails. [end]",
        ] {
            assert_eq!(read(text, false), (Entry::Query(text.into()), None));
        }
    }

    #[test]
    fn unfinished_entries_say_what_they_lack() {
        for (text, missing) in [
            ("[Greet", Some(Missing::Bracket)),
            ("NPC {age:38", Some(Missing::Bracket)),
            ("[Greet\n", None),
            ("Write |two", Some(Missing::Bar)),
            ("Member ?x [a | ?rest]", None),
            ("Story:\n  One.\n", Some(Missing::End)),
            ("Story:\n  [case ?x] Odd: one [end]", Some(Missing::End)),
            ("Story:\n  [Write [end]]", Some(Missing::End)),
            ("[firstOf] a [or]", Some(Missing::End)),
            ("[firstOf] a [or]\n", None),
            ("[randomly]", Some(Missing::Method)),
        ] {
            assert_eq!(read(text, false).1, missing, "{text:?}");
        }
    }

    #[test]
    fn a_query_is_joined_into_one_line() {
        let (entry, _) = read("[firstOf] a # first\n  [or] b\n[end]", false);
        assert_eq!(entry, Entry::Query("[firstOf] a [or] b [end]".into()));
    }
}
