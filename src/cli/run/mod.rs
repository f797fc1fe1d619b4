//! `quickstep run`: queries in order, in one state, and the last of them perhaps many times.

mod bulk;
mod output;
mod table;

use quickstep::{Bindings, Diagnostic, Engine, Error, ErrorKind, Outcome};

use super::options::Options;
use super::sampler::Sampling;
use super::session::Session;
use super::watch::{Watch, WatchOptions};
use super::{Status, console};
use output::{Format, Layout, Output};

#[derive(clap::Args)]
pub struct Args {
    /// A query to run, such as 'Greet ann'; by default, the program's main task
    #[arg(short, long = "query", value_name = "QUERY")]
    queries: Vec<String>,
    /// Runs the last query N times, each from the state before it
    #[arg(short = 'n', long = "samples", value_name = "N")]
    samples: Option<u64>,
    /// Drops repeats, and samples on until there are N different results or the generator runs out
    #[arg(long, requires = "samples")]
    unique: bool,
    #[command(flatten)]
    sampling: Sampling,
    #[command(flatten)]
    layout: Layout,
    #[command(flatten)]
    watch: WatchOptions,
    #[command(flatten)]
    options: Options,
}

pub fn run(args: Args) -> Result<Status, Error> {
    let Args { mut queries, samples, unique, mut sampling, layout, watch, options } = args;
    layout.confirm()?;
    let samples = samples.or((sampling.skip > 0).then_some(1));
    let session = Session { in_bulk: samples.is_some(), ..Session::new(options) };
    let mut engine = session.start()?;
    if queries.is_empty() {
        queries.push(engine.main_query()?);
    }
    if layout.format == Format::Text {
        engine.want_bindings(Bindings::IfSilent);
    }
    if watch.is_on() {
        sampling.jobs = 1;
    }
    let watch = Watch::attach(&watch, &mut engine);

    let mut output = Output::new(&layout);
    let mut status = Status::Ok;
    for (position, query) in queries.iter().enumerate() {
        let prepared = session.prepare(&mut engine, query);
        let outcome = match (prepared, samples.filter(|_| position + 1 == queries.len())) {
            (Ok(()), Some(count)) => {
                let request = bulk::Request { query, count, unique, sampling };
                status = status.max(bulk::run(&session, &mut engine, &request, &mut output)?);
                continue;
            }
            (Ok(()), None) => session.watchdog.guard(|| engine.run(query)),
            (Err(error), _) => Err(error),
        };
        status = status.max(Status::of(&outcome));
        report_trouble(&session, query, 0, &outcome, || engine.explain_last());
        output.write(outcome);
        output.flush();
    }
    output.finish();
    watch.report();
    // The process is about to end, which frees a large program far sooner than dropping it would.
    std::mem::forget::<Engine>(engine);
    Ok(status)
}

/// Says on standard error why a query gave no solution.
fn report_trouble(
    session: &Session,
    query: &str,
    sample: u64,
    outcome: &Outcome,
    explain: impl FnOnce() -> Option<Diagnostic>,
) {
    match outcome {
        Ok(Some(_)) => {}
        Ok(None) => {
            let why = session.watchdog.guard(explain);
            let why = why.unwrap_or_else(|| Diagnostic::warning(format!("the query `{query}` failed")));
            console::report(&session.with_recipe(why, sample));
        }
        Err(error) => {
            session.report_sample(error, sample);
            if matches!(error.kind, ErrorKind::NoMethod) {
                session.watchdog.guard(explain).iter().for_each(console::report);
            }
        }
    }
}
