//! The wording and order of the report, which the terminal and the web page share.

use indicatif::HumanCount;
use quickstep::analysis::{Count, Distribution, ErrorCount, Histogram, Stats, UnusedMethod};

use crate::cli::chart::{Bar, one_line};
use crate::cli::console::counted;
use crate::cli::format::percent;
use crate::cli::session::Session;

#[derive(Default)]
pub struct Section {
    pub title: String,
    pub summary: String,
    pub bars: Vec<Bar>,
    /// A list of things to type or to look up, each with a remark.
    pub items: Vec<(String, String)>,
}

impl Section {
    fn new(title: &str, summary: String, bars: Vec<Bar>) -> Section {
        Section { title: title.into(), summary, bars, items: Vec::new() }
    }
}

pub fn of(stats: &Stats, session: &Session, top: usize) -> Vec<Section> {
    let mut sections = vec![outcomes(stats, session, top)];
    if stats.succeeded > 0 {
        sections.extend(stats.of.iter().map(|distribution| subject(distribution, stats.succeeded)));
        sections.push(variety(stats));
    }
    if !stats.phrases.is_empty() {
        let summary = "The share of outputs that hold each.".into();
        sections.push(Section::new("Commonest phrases", summary, bars(&stats.phrases)));
    }
    if let (Some(words), Some(characters)) = (&stats.words, &stats.characters)
        && characters.max > 0.0
    {
        let summary = format!("Words: {}. Characters: {}.", spread(words), spread(characters));
        sections.push(Section::new("Length in words", summary, Bar::of_bins(words, stats.succeeded)));
    }
    sections.extend((stats.methods > 0).then(|| methods(stats, top)));
    sections
}

fn outcomes(stats: &Stats, session: &Session, top: usize) -> Section {
    let counts = [
        ("succeeded", stats.succeeded),
        ("failed", stats.failed),
        ("stopped with an error", stats.samples - stats.succeeded - stats.failed),
    ];
    let bar = |(verb, count)| {
        Bar::new(&format!("{} {verb}", HumanCount(count)), count as f64 / stats.samples as f64)
    };
    let failure = stats.first_failure.map(|sample| (session.recipe(sample), "fails".into()));
    let error = |ErrorCount { message, place, count, sample }: &ErrorCount| {
        let place = place.as_ref().map(|place| format!(" at {place}")).unwrap_or_default();
        (session.recipe(*sample), format!("{message} ({}{place})", counted(*count, "time")))
    };
    let advice = if stats.succeeded < stats.samples {
        " To see a problem again, run the query with the options beside it."
    } else {
        ""
    };
    Section {
        title: "Outcomes".into(),
        summary: format!("{} with seed {}.{advice}", counted(stats.samples, "sample"), session.seed),
        bars: counts.into_iter().filter(|(_, count)| *count > 0).map(bar).collect(),
        items: failure.into_iter().chain(stats.errors.iter().take(top).map(error)).collect(),
    }
}

fn variety(stats: &Stats) -> Section {
    let share = percent(stats.distinct as f64 / stats.succeeded as f64);
    let (distinct, outputs) = (HumanCount(stats.distinct), counted(stats.succeeded, "output"));
    let lead = if stats.outputs.is_empty() { "" } else { " The commonest:" };
    Section::new(
        "Variety",
        format!("{distinct} distinct in {outputs} ({share}).{lead}"),
        bars(&stats.outputs),
    )
}

fn subject(Distribution { name, distinct, numbers, values }: &Distribution, total: u64) -> Section {
    let spread = numbers.as_ref().map(|numbers| format!(": {}", spread(numbers))).unwrap_or_default();
    let ranges = numbers.iter().flat_map(|numbers| Bar::of_bins(numbers, total));
    let summary = format!("{}{spread}.", counted(*distinct, "distinct value"));
    Section::new(&format!("Values of {name}"), summary, ranges.chain(bars(values)).collect())
}

fn methods(stats: &Stats, top: usize) -> Section {
    let (unused, methods) = (stats.unused_methods.len(), counted(stats.methods as u64, "method"));
    let summary = match unused {
        0 => format!("None: of {methods}, each succeeded at least once."),
        _ if unused > top => format!("{unused} of {methods} never succeeded. The first {top}:"),
        _ => format!("{unused} of {methods} never succeeded:"),
    };
    let item = |UnusedMethod { file, line, excerpt, .. }: &UnusedMethod| {
        (format!("{file}:{line}"), one_line(excerpt))
    };
    let items = stats.unused_methods.iter().take(top).map(item).collect();
    Section { title: "Unused methods".into(), summary, items, ..Section::default() }
}

fn bars(counts: &[Count]) -> Vec<Bar> {
    counts.iter().map(|count| Bar::new(&count.text, count.share)).collect()
}

fn spread(histogram: &Histogram) -> String {
    let [min, max, median, mean] =
        [histogram.min, histogram.max, histogram.median, histogram.mean].map(brief);
    format!("{min} to {max}, median {median}, mean {mean}")
}

/// Rounded to two decimals or, below 1, to three figures.
fn brief(x: f64) -> f64 {
    let rounded = if x.abs() < 1.0 { format!("{x:.2e}") } else { format!("{x:.2}") };
    rounded.parse().unwrap_or(x)
}
