//! Help while typing: completion, hints, colours, and waiting for an unfinished entry.

use std::borrow::Cow;
use std::cell::Cell;

use anstyle::{AnsiColor, Style};
use quickstep::{Engine, TaskInfo, standard_libraries};
use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::{Hint, Hinter};
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{Context, Helper};

use super::commands::{self, COMMANDS, Takes};
use super::entry::{Gatherer, Missing};
use super::help;
use super::scan::{Kind, Token, brackets, is_word_character, scan};

#[derive(Default)]
pub struct Assistant {
    tasks: Vec<TaskInfo>,
    takes_words: bool,
    paths: FilenameCompleter,
    /// Whether the line is being drawn for the last time, with no cursor in it.
    is_entered: Cell<bool>,
}

impl Assistant {
    pub fn learn(&mut self, engine: &Engine) {
        self.tasks = engine.tasks();
        self.takes_words = engine.has_command_processor();
    }

    fn missing(&self, text: &str) -> Option<Missing> {
        let mut gatherer = Gatherer::default();
        text.split('\n').for_each(|line| drop(gatherer.add(line, self.takes_words)));
        gatherer.missing
    }

    /// The arguments still to be typed in the innermost open call.
    fn arguments_left(&self, text: &str) -> Option<String> {
        let tokens = scan(text);
        let pairs = brackets(&tokens);
        let innermost = pairs.last().filter(|(_, close)| close.is_none());
        let call = match innermost {
            Some(&(open, _)) if tokens[open].text == "[" => &tokens[open + 1..],
            None if !self.takes_words && tokens.iter().all(|token| !matches!(token.text, ":" | ".")) => {
                &tokens
            }
            _ => return None,
        };
        let (name, arguments) = call.split_first()?;
        let mut known = self.tasks.iter().chain(help::library_tasks_if_ready());
        let params = &known.find(|task| task.name == name.text)?.params;
        let repeated = params.len().checked_sub(1).filter(|&last| params[last].ends_with('…'));
        let left = params.get(count_terms(arguments).min(repeated.unwrap_or(usize::MAX))..)?;
        (!left.is_empty()).then(|| left.join(" "))
    }
}

fn count_terms(tokens: &[Token]) -> usize {
    let (mut depth, mut quoted) = (0, false);
    let mut previous_end = None;
    let starts_a_term = |token: &&Token| {
        let starts = depth == 0 && !quoted && previous_end != Some(token.start);
        depth += token.nesting();
        quoted ^= token.text == "\"";
        previous_end = Some(token.range().end);
        starts
    };
    tokens.iter().filter(starts_a_term).count()
}

/// The command that a line begins with, and where its argument starts.
fn command_of(line: &str) -> Option<(&'static commands::Command, usize)> {
    let (name, _) = line.strip_prefix(':')?.split_once(' ')?;
    Some((commands::named(name)?, name.len() + 2))
}

impl Helper for Assistant {}

impl Validator for Assistant {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        Ok(self
            .missing(context.input())
            .map_or(ValidationResult::Valid(None), |_| ValidationResult::Incomplete))
    }
}

impl Completer for Assistant {
    type Candidate = Pair;

    fn complete(&self, line: &str, cursor: usize, _: &Context) -> rustyline::Result<(usize, Vec<Pair>)> {
        let before = line[..cursor].trim_end_matches(is_word_character);
        let typed = &line[before.len()..cursor];
        if command_of(&line[..cursor]).is_some_and(|(command, _)| command.takes == Takes::Path) {
            return self.paths.complete_path(line, cursor);
        }
        let mut names: Vec<&str> = match before.trim_end() {
            ":" => COMMANDS.iter().map(|command| command.name).collect(),
            "require" => standard_libraries(),
            _ if before.ends_with('?') => {
                let others = scan(line).into_iter().filter(|token| token.range().end != cursor);
                others.filter(|token| token.kind == Kind::Variable).map(|token| &token.text[1..]).collect()
            }
            _ if typed.is_empty() && before.ends_with('\n') => Vec::new(),
            _ => self.tasks.iter().chain(help::library_tasks()).map(|task| task.name.as_str()).collect(),
        };
        names.retain(|name| name.to_lowercase().starts_with(&typed.to_lowercase()));
        if names.iter().any(|name| name.starts_with(typed)) && typed.contains(char::is_uppercase) {
            names.retain(|name| name.starts_with(typed));
        }
        names.sort_unstable();
        names.dedup();
        let candidate = |name: &str| Pair { display: name.into(), replacement: name.into() };
        Ok((before.len(), names.into_iter().map(candidate).collect()))
    }
}

/// A hint that is only to be read: the right arrow does not insert it.
pub struct Reminder(String);

impl Hint for Reminder {
    fn display(&self) -> &str {
        &self.0
    }

    fn completion(&self) -> Option<&str> {
        None
    }
}

impl Hinter for Assistant {
    type Hint = Reminder;

    fn hint(&self, line: &str, cursor: usize, _: &Context) -> Option<Reminder> {
        if cursor < line.len() {
            return None;
        }
        let hint = match (line.strip_suffix('\n'), command_of(line)) {
            (Some(earlier), _) => match self.missing(earlier)? {
                Missing::Bracket => "(a bracket is still open; an empty line gives up)",
                Missing::Bar => "(a | is still open; an empty line gives up)",
                Missing::End => "(finish with [end])",
                Missing::Method => "(now the method)",
            }
            .into(),
            (None, Some((command, argument))) if argument == line.len() => command.usage.into(),
            (None, Some((command, argument))) if command.takes == Takes::Query => {
                self.arguments_left(&line[argument..])?
            }
            (None, _) => self.arguments_left(line)?,
        };
        Some(Reminder(if line.ends_with([' ', '\n']) { hint } else { format!(" {hint}") }))
    }
}

impl Highlighter for Assistant {
    fn highlight<'l>(&self, line: &'l str, cursor: usize) -> Cow<'l, str> {
        let takes_path = command_of(line).is_some_and(|(command, _)| command.takes == Takes::Path);
        if takes_path || self.takes_words && !line.starts_with(['[', ':']) {
            return line.into();
        }
        let tokens = scan(line);
        let matched = if self.is_entered.get() { None } else { pair_at(&tokens, cursor) };
        let mut painted = String::new();
        let mut copied = 0;
        for (index, token) in tokens.iter().enumerate() {
            let is_called = index == 0 || tokens[index - 1].text == "[";
            let style = match token.kind {
                _ if matched.is_some_and(|pair| pair.contains(&index)) => Style::new().bold().underline(),
                Kind::Name if is_called => AnsiColor::Cyan.on_default(),
                Kind::Word if is_called && index > 0 => AnsiColor::Magenta.on_default(),
                Kind::Variable => AnsiColor::Yellow.on_default(),
                Kind::Number | Kind::Literal | Kind::OpenLiteral => AnsiColor::Green.on_default(),
                Kind::Comment => Style::new().dimmed(),
                _ => continue,
            };
            painted += &format!("{}{style}{}{style:#}", &line[copied..token.start], token.text);
            copied = token.range().end;
        }
        (painted + &line[copied..]).into()
    }

    fn highlight_hint<'h>(&self, hint: &'h str) -> Cow<'h, str> {
        let style = Style::new().dimmed();
        format!("{style}{hint}{style:#}").into()
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        self.is_entered.set(kind == CmdKind::ForcedRefresh);
        !self.is_entered.get()
    }
}

/// The bracket just before the cursor or under it, and its partner.
fn pair_at(tokens: &[Token], cursor: usize) -> Option<[usize; 2]> {
    let closed = brackets(tokens).into_iter().filter_map(|(open, close)| Some([open, close?]));
    let pairs: Vec<[usize; 2]> = closed.collect();
    let pair_with = |start| pairs.iter().find(|pair| pair.iter().any(|&index| tokens[index].start == start));
    cursor.checked_sub(1).and_then(pair_with).or_else(|| pair_with(cursor)).copied()
}
