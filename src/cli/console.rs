//! Writing to standard output and standard error.
//!
//! A program's text may hold control characters. A file or a pipe gets them as they are, but a
//! terminal would obey them, so there they are shown as symbols.

use std::borrow::Cow;
use std::io::{self, IsTerminal, Write};
use std::sync::{LazyLock, Mutex, PoisonError};

use anstream::{AutoStream, ColorChoice};
use indicatif::ProgressBar;
use quickstep::Diagnostic;

use super::Status;

pub static PRINTS_TO_TERMINAL: LazyLock<bool> = LazyLock::new(|| io::stdout().is_terminal());

/// The progress bar on show, which must step aside for other writing.
static PROGRESS: Mutex<Option<ProgressBar>> = Mutex::new(None);

/// Writes results to standard output, at once.
pub fn print(text: &str) {
    print_bytes(text.as_bytes());
}

pub fn print_bytes(text: &[u8]) {
    if *PRINTS_TO_TERMINAL {
        write_or_exit(io::stdout().lock(), safe(&String::from_utf8_lossy(text)).as_bytes());
    } else {
        write_or_exit(io::stdout().lock(), text);
    }
}

/// Writes results that hold styles, which are dropped where they are unwanted.
/// A program's text must go through [`safe`] first.
pub fn print_styled(text: &str) {
    write_or_exit(anstream::stdout().lock(), text.as_bytes());
}

fn write_or_exit(mut out: impl Write, text: &[u8]) {
    let mut write = || out.write_all(text).and_then(|()| out.flush());
    let written = if *PRINTS_TO_TERMINAL { beside_progress(write) } else { write() };
    let Err(error) = written else { return };
    show_progress(None);
    // The reader, such as `head`, has all that it wants.
    if error.kind() == io::ErrorKind::BrokenPipe {
        std::process::exit(Status::Ok as i32);
    }
    report(&Diagnostic::error(format!("cannot write the results: {error}")));
    std::process::exit(Status::Error as i32);
}

/// Writes a line to standard error.
pub fn remark(text: &str) {
    write_aside(&safe(text));
}

pub fn report(diagnostic: &Diagnostic) {
    write_aside(&format!("{}\n", diagnostic.render(colour()).trim_end()));
}

pub fn report_all(diagnostics: &[Diagnostic]) {
    diagnostics.iter().for_each(report);
}

fn write_aside(text: &str) {
    // If standard error is closed, there is nowhere left to say so.
    let _ = beside_progress(|| anstream::stderr().write_all(format!("{text}\n").as_bytes()));
}

/// Whether standard error shows colours.
pub fn colour() -> bool {
    AutoStream::choice(&io::stderr()) != ColorChoice::Never
}

/// Replaces the progress bar, wiping the one before.
pub fn show_progress(bar: Option<ProgressBar>) {
    let mut shown = PROGRESS.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(before) = std::mem::replace(&mut *shown, bar) {
        before.finish_and_clear();
    }
}

fn beside_progress<T>(write: impl FnOnce() -> T) -> T {
    match &*PROGRESS.lock().unwrap_or_else(PoisonError::into_inner) {
        Some(bar) => bar.suspend(write),
        None => write(),
    }
}

/// Text with each control character, other than a tab or a line end, as a visible symbol.
pub fn safe(text: &str) -> Cow<'_, str> {
    const CONTROL_PICTURES: u32 = 0x2400;
    let is_unsafe = |c: char| c.is_control() && c != '\n' && c != '\t';
    if !text.contains(is_unsafe) {
        return text.into();
    }
    let picture = |c: char| char::from_u32(CONTROL_PICTURES + u32::from(c)).filter(|_| c < ' ');
    let visible = |c| if is_unsafe(c) { picture(c).unwrap_or(char::REPLACEMENT_CHARACTER) } else { c };
    text.chars().map(visible).collect()
}

/// `1 test`, `2,500 tests`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", indicatif::HumanCount(count), if count == 1 { "" } else { "s" })
}
