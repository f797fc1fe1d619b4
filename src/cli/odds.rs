//! `quickstep odds`: the probability of each outcome, exactly if that can be done.

use quickstep::analysis::{Answer, Histogram, Odds, Possibility, Subject, Tally};
use quickstep::{Bindings, Coverage, Engine, Error};

use super::Status;
use super::chart::{self, Bar};
use super::console::{self, counted};
use super::format::{ReportFormat, percent, print_json};
use super::options::Options;
use super::sampler::{Sampler, Sampling};
use super::session::Session;

const SAMPLES: u64 = 10_000;
const TOP: usize = 40;

#[derive(clap::Args)]
pub struct Args {
    /// The query; by default, the program's main task. Of several, all but the last set up the state
    #[arg(short, long = "query", value_name = "QUERY")]
    queries: Vec<String>,
    /// Reports on a variable, or on a feature of one such as `who.age`, instead of the text
    #[arg(long, value_name = "NAME")]
    of: Option<String>,
    /// JSON lists every outcome
    #[arg(long, value_enum, default_value_t)]
    format: ReportFormat,
    /// How many outcomes the chart shows
    #[arg(long, value_name = "N", default_value_t = TOP)]
    top: usize,
    /// How many paths through the random choices to follow before sampling instead [default: up to 1000000]
    #[arg(long, value_name = "N")]
    max_runs: Option<u64>,
    /// How many samples to take, if the odds cannot be exact
    #[arg(short = 'n', long, value_name = "N", default_value_t = SAMPLES, value_parser = clap::value_parser!(u64).range(1..))]
    samples: u64,
    #[command(flatten)]
    sampling: Sampling,
    #[command(flatten)]
    options: Options,
}

pub fn run(args: Args) -> Result<Status, Error> {
    let session = Session { in_bulk: true, ..Session::new(args.options) };
    let (mut engine, query) = session.start_for_study(&args.queries)?;
    if args.of.is_none() {
        engine.want_bindings(Bindings::IfSilent);
    }
    let subject = args.of.as_deref().map(Subject::new);
    let (odds, obstacle) =
        match session.watchdog.guard(|| Odds::exact(&mut engine, &query, subject.as_ref(), args.max_runs))? {
            Ok(odds) => (odds, Coverage::Exact),
            Err(obstacle) => {
                let mut tally = Tally::new(subject);
                let sampler = Sampler::new(&session, &engine, &query, args.samples, args.sampling);
                sampler.for_each(|_, outcome| tally.add(1.0, outcome))?;
                (tally.estimate()?, obstacle)
            }
        };
    match args.format {
        ReportFormat::Text => print_chart(&odds, obstacle, args.top),
        ReportFormat::Json => print_json(&odds),
    }
    Ok(Status::Ok)
}

/// The chart for a query at the prompt, where Ctrl-C stops the whole of the work.
pub fn show(engine: &mut Engine, session: &Session, query: &str, of: Option<&str>) -> Result<(), Error> {
    let subject = of.map(Subject::new);
    let (odds, obstacle) =
        session.watchdog.guard(|| match Odds::exact(engine, query, subject.as_ref(), None)? {
            Ok(odds) => Ok((odds, Coverage::Exact)),
            Err(obstacle) => {
                Odds::sampled(engine, query, subject, session.seed, SAMPLES).map(|odds| (odds, obstacle))
            }
        })?;
    print_chart(&odds, obstacle, TOP);
    Ok(())
}

fn print_chart(odds: &Odds, obstacle: Coverage, top: usize) {
    let samples = counted(odds.samples.unwrap_or(0), "sample");
    let estimated = |why| format!("Estimated from {samples}, as {why}. Margins are for 95% confidence.");
    let heading = match obstacle {
        Coverage::Exact => format!("Exact odds of {}.", counted(odds.outcomes.len() as u64, "outcome")),
        Coverage::Continuous => estimated("some choices are continuous"),
        Coverage::TooMany => estimated("there are too many choices to follow"),
    };
    let (mut bars, outcomes) = in_ranges(odds, top);
    let (shown, hidden) = outcomes.split_at(top.min(outcomes.len()));
    // Trouble is listed however rare it is.
    let (hidden, trouble): (Vec<&Possibility>, Vec<_>) =
        hidden.iter().partition(|chance| matches!(chance.answer, Answer::Ok { .. }));
    bars.extend(shown.iter().copied().chain(trouble.into_iter().take(top)).map(bar));
    console::print_styled(&format!("{heading}\n{}", chart::draw(&bars)));
    let texts = odds.outcomes.iter().filter_map(|chance| match &chance.answer {
        Answer::Ok { text } if chance.value.is_none() => Some(text),
        _ => None,
    });
    if texts.eq([""]) {
        console::print("The query prints nothing. `--of NAME` gives the odds of a variable instead.\n");
    }
    if !hidden.is_empty() {
        let (share, count) = (percent(hidden.iter().map(|chance| chance.p).sum()), hidden.len() as u64);
        console::print(&format!("{share:>8} is shared by {}.\n", counted(count, "other outcome")));
    }
}

/// Sampled numbers that are too many to list become ranges. Returns those, and the other outcomes.
fn in_ranges(odds: &Odds, top: usize) -> (Vec<Bar>, Vec<&Possibility>) {
    let (numbers, others): (Vec<_>, Vec<_>) =
        odds.outcomes.iter().partition(|chance| chance.number().is_some());
    if let Some(samples) = odds.samples.filter(|_| numbers.len() > top) {
        let count =
            |chance: &&Possibility| Some((chance.number()?, (chance.p * samples as f64).round() as u64));
        let histogram = Histogram::of(numbers.iter().filter_map(count).collect());
        let bars = histogram.iter().flat_map(|histogram| Bar::of_bins(histogram, samples));
        return (bars.map(|bar| Bar { margin: odds.margin(bar.share), ..bar }).collect(), others);
    }
    (Vec::new(), odds.outcomes.iter().collect())
}

fn bar(chance: &Possibility) -> Bar {
    let label = match &chance.answer {
        Answer::Ok { text } => text,
        Answer::Fail => "(fail)",
        Answer::Error { message } => &format!("(error) {message}"),
    };
    Bar { margin: chance.margin, ..Bar::new(label, chance.p) }
}
