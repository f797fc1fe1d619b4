//! How results and figures are written.

pub use quickstep::analysis::bindings_text;
use serde::Serialize;

use super::console;

/// The formats of a command that writes a report.
#[derive(clap::ValueEnum, Clone, Copy, Default, PartialEq)]
pub enum ReportFormat {
    #[default]
    Text,
    Json,
}

/// Appends one line of JSON.
pub fn write_json(out: &mut Vec<u8>, value: &impl Serialize) {
    serde_json::to_writer(&mut *out, value).expect("every key is a string, and memory takes any bytes");
    out.push(b'\n');
}

pub fn print_json(value: &impl Serialize) {
    let mut line = Vec::new();
    write_json(&mut line, value);
    console::print_bytes(&line);
}

/// A share as a percentage, never rounded to nothing or to everything.
pub fn percent(share: f64) -> String {
    let percent = 100.0 * share;
    match percent {
        99.995..99.999_999 => ">99.99%".into(),
        _ if percent == 0.0 || percent >= 0.1 => format!("{percent:.2}%"),
        0.001.. => format!("{percent:.4}%"),
        _ => format!("{percent:.1e}%"),
    }
}
