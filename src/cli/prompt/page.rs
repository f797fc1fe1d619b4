//! Laying out a story's text and its choices.

use std::io;

use terminal_size::{Width, terminal_size_of};

use crate::cli::console;

/// The tags that a terminal can show, with the codes that start and end their styles.
const STYLES: [(&str, &str); 6] = [
    ("<b>", "\x1b[1m"),
    ("</b>", "\x1b[22m"),
    ("<i>", "\x1b[3m"),
    ("</i>", "\x1b[23m"),
    ("<u>", "\x1b[4m"),
    ("</u>", "\x1b[24m"),
];

#[derive(Default)]
pub struct Page {
    /// Where to wrap. By default it is the terminal's edge, and a pipe's text is not wrapped.
    pub width: Option<usize>,
    /// Whether a terminal shows bold, italic and underlined text in place of the tags.
    pub styled: bool,
}

impl Page {
    pub fn text(&self, text: &str) {
        if !text.is_empty() {
            self.print("", text.strip_suffix('\n').unwrap_or(text));
        }
    }

    pub fn choices(&self, labels: &[String]) {
        let digits = labels.len().to_string().len();
        for (number, label) in (1..).zip(labels) {
            self.print(&format!("  {number:>digits$}. "), label.trim_end());
        }
    }

    fn print(&self, margin: &str, text: &str) {
        let columns = terminal_size_of(io::stdout()).map(|(Width(columns), _)| usize::from(columns));
        let indent = " ".repeat(margin.len());
        let lay_out = |text: &str| match self.width.or(columns) {
            Some(width) => {
                let layout = textwrap::Options::new(width).initial_indent(margin).subsequent_indent(&indent);
                textwrap::fill(text, layout) + "\n"
            }
            None => format!("{margin}{text}\n"),
        };
        if self.styled && columns.is_some() && text.contains('<') {
            let safe = console::safe(text).into_owned();
            let styled = STYLES.iter().fold(safe, |text, (tag, code)| text.replace(tag, code));
            console::print_styled(&format!("{}{}", lay_out(&styled), anstyle::Reset));
        } else {
            console::print(&lay_out(text));
        }
    }
}
