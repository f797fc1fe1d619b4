//! Bar charts for a terminal. The label comes last, so that it may be of any length or script.

use anstyle::{AnsiColor, Style};
use quickstep::analysis::Histogram;

use super::console::safe;
use super::format::percent;

const BAR_WIDTH: usize = 24;
const BAR_STYLE: Style = AnsiColor::Cyan.on_default();
const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
/// In characters.
const LONGEST_LABEL: usize = 160;

pub struct Bar {
    pub label: String,
    pub share: f64,
    /// How far the share may be from the truth.
    pub margin: Option<f64>,
}

impl Bar {
    pub fn new(label: &str, share: f64) -> Bar {
        Bar { label: if label.is_empty() { "(no text)" } else { label }.into(), share, margin: None }
    }

    pub fn of_bins(histogram: &Histogram, total: u64) -> Vec<Bar> {
        histogram.bins.iter().map(|bin| Bar::new(&bin.label, bin.count as f64 / total as f64)).collect()
    }
}

/// The share that fills the whole width of a chart.
pub fn full_scale(bars: &[Bar]) -> f64 {
    bars.iter().map(|bar| bar.share).fold(f64::MIN_POSITIVE, f64::max)
}

/// A styled line for each bar.
pub fn draw(bars: &[Bar]) -> String {
    let scale = (8 * BAR_WIDTH) as f64 / full_scale(bars);
    let line = |Bar { label, share, margin }: &Bar| {
        let eighths = ((share * scale).round() as usize).max(usize::from(*share > 0.0));
        let bar = "█".repeat(eighths / 8) + EIGHTHS[eighths % 8];
        let margin = margin.map(|margin| format!(" ±{:<7}", percent(margin))).unwrap_or_default();
        format!(
            "{:>8}{margin} {BAR_STYLE}{bar:BAR_WIDTH$}{BAR_STYLE:#} {}\n",
            percent(*share),
            one_line(label)
        )
    };
    bars.iter().map(line).collect()
}

/// Cut short if it is long, and safe for a terminal.
pub fn one_line(label: &str) -> String {
    let label = match label.char_indices().nth(LONGEST_LABEL) {
        Some((end, _)) => format!("{}…", &label[..end]),
        None => label.into(),
    };
    safe(&label.replace('\n', " ⏎ ")).into()
}
