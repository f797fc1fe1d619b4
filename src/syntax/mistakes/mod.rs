//! The wording of every mistake in a source. Each message names the cause and offers the fix.

mod brackets;
mod forms;
mod layout;

pub use brackets::too_deep;
pub use forms::{cool_needs_integer, empty_annotation, needless_argument, number_too_large, tail_in_call};

const BARRED_START: &str =
    "to start a word in bars with a space or `?`, put `\\` before that, as in `|\\ and |`";

/// A piece of source, cut down to fit in a message.
pub fn brief(written: &str) -> String {
    const LONGEST: usize = 48;
    let mut chars = written.chars().map(|c| if c.is_whitespace() { ' ' } else { c });
    let start: String = chars.by_ref().take(LONGEST).collect();
    if chars.next().is_some() { start + "…" } else { start }
}
