//! What the REPL, `play` and the debugger share: reading lines, showing a turn and taking it back.

mod page;
mod undo;

use std::io::{self, BufRead, IsTerminal};
use std::path::PathBuf;

use quickstep::{Diagnostic, Engine, Error, ErrorKind, Outcome};
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{Behavior, CompletionType, Config, Editor, Helper};

pub use self::page::Page;
pub use self::undo::Undo;
use super::session::Session;
use super::{console, refusal};

const HISTORY_LENGTH: usize = 5000;

/// Standard input: a line editor at a terminal, and otherwise plain lines with no prompt shown.
pub struct Prompt<H: Helper = ()> {
    editor: Option<Editor<H, FileHistory>>,
    history: Option<PathBuf>,
}

pub enum Input {
    /// One line, or at a terminal as many as were edited or pasted together.
    Text(String),
    /// Ctrl-C.
    Cancelled,
    End,
}

/// Whether a person is typing, rather than a file or a pipe being read.
pub fn is_typed() -> bool {
    io::stdin().is_terminal()
}

impl<H: Helper> Prompt<H> {
    pub fn new(helper: H) -> Result<Self, Error> {
        let editor = is_typed().then(|| editor(helper)).transpose().map_err(unreadable)?;
        Ok(Prompt { editor, history: None })
    }

    /// Keeps what is typed from one session to the next.
    pub fn with_history(mut self, file: Option<PathBuf>) -> Self {
        if let (Some(editor), Some(file)) = (&mut self.editor, file) {
            // There is no history yet on the first day. Any worse fault shows when it is written.
            let _ = file.parent().map(std::fs::create_dir_all);
            let _ = editor.load_history(&file);
            self.history = Some(file);
        }
        self
    }

    pub fn helper(&mut self) -> Option<&mut H> {
        self.editor.as_mut()?.helper_mut()
    }

    pub fn read(&mut self, prompt: &str) -> Result<Input, Error> {
        let Some(editor) = &mut self.editor else { return read_piped().map_err(unreadable) };
        let text = match editor.readline(prompt) {
            Ok(text) => text,
            Err(ReadlineError::Interrupted) => return Ok(Input::Cancelled),
            Err(ReadlineError::Eof) => return Ok(Input::End),
            Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {
                console::remark("That line was not UTF-8 text, so it was dropped.");
                return Ok(Input::Cancelled);
            }
            Err(error) => return Err(unreadable(error)),
        };
        if let Some(file) = &self.history
            && let Err(error) = editor.append_history(file)
        {
            let message = format!("cannot keep the history in `{}`: {error}", file.display());
            console::report(&Diagnostic::warning(message));
            self.history = None;
        }
        Ok(Input::Text(text))
    }
}

fn editor<H: Helper>(helper: H) -> rustyline::Result<Editor<H, FileHistory>> {
    let config = Config::builder()
        .behavior(Behavior::PreferTerm)
        .auto_add_history(true)
        .max_history_size(HISTORY_LENGTH)?
        .completion_type(CompletionType::List)
        .completion_show_all_if_ambiguous(true);
    let mut editor = Editor::with_config(config.build())?;
    editor.set_helper(Some(helper));
    Ok(editor)
}

fn read_piped() -> io::Result<Input> {
    let mut bytes = Vec::new();
    if io::stdin().lock().read_until(b'\n', &mut bytes)? == 0 {
        return Ok(Input::End);
    }
    let line = String::from_utf8_lossy(&bytes);
    Ok(Input::Text(line.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']).into()))
}

fn unreadable(error: impl std::fmt::Display) -> Error {
    refusal(Diagnostic::error(format!("cannot read the input: {error}")))
}

/// Splits a command from its argument.
pub fn first_word(line: &str) -> (&str, &str) {
    let line = line.trim();
    line.split_once(char::is_whitespace).map_or((line, ""), |(word, rest)| (word, rest.trim_start()))
}

/// Says why the latest query failed, or stopped at a task that had to succeed.
pub fn explain(engine: &mut Engine, session: &Session, outcome: &Outcome) {
    if matches!(outcome, Ok(None) | Err(Error { kind: ErrorKind::NoMethod, .. }))
        && let Some(reason) = session.watchdog.guard(|| engine.explain_last())
    {
        console::report(&reason);
    }
}
