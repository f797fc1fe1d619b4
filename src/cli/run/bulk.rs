//! `-n` and `--unique`: many samples of one query.

use std::ops::ControlFlow;

use hashbrown::HashSet;
use quickstep::analysis::{fingerprint, kind_of, shown};
use quickstep::{Diagnostic, Engine, Error, Outcome};

use super::output::{Line, Output};
use super::report_trouble;
use crate::cli::Status;
use crate::cli::console::{self, counted};
use crate::cli::sampler::{Progress, Sampler, Sampling};
use crate::cli::session::Session;

/// `--unique` gives up after this many samples with nothing new, and more for each result so far:
/// the last of k equally likely results takes k tries on average.
const BARREN_SAMPLES: u64 = 10_000;
const BARREN_SAMPLES_PER_RESULT: u64 = 20;
const KINDS_OF_ERROR_SHOWN: usize = 5;

pub struct Request<'a> {
    pub query: &'a str,
    pub count: u64,
    pub unique: bool,
    pub sampling: Sampling,
}

/// Workers format their own results, which leaves the one writing thread little to do.
#[derive(Default)]
struct Batch {
    text: Vec<u8>,
    samples: Vec<Sample>,
}

struct Sample {
    index: u64,
    line: Line,
    /// A solution's fingerprint, if repeats are to be dropped.
    fingerprint: Option<u64>,
    /// The outcome, if it is not a solution.
    trouble: Option<Box<Outcome>>,
}

pub fn run(
    session: &Session,
    engine: &mut Engine,
    request: &Request,
    output: &mut Output,
) -> Result<Status, Error> {
    let Request { query, count, unique, sampling } = *request;
    let sampler =
        Sampler::new(session, engine, query, if unique && count > 0 { u64::MAX } else { count }, sampling);
    let formatter = output.formatter();
    let add = |batch: &mut Batch, index, outcome: Outcome| {
        let solution = outcome.as_ref().ok().and_then(Option::as_ref);
        let fingerprint = solution.filter(|_| unique).map(|solution| fingerprint(&shown(solution)));
        let trouble = solution.is_none().then(|| Box::new(outcome.clone()));
        batch.samples.push(Sample {
            index,
            fingerprint,
            trouble,
            line: formatter.format(outcome, &mut batch.text),
        });
    };

    let (mut troubles, mut novelty) = (Troubles::default(), Novelty::default());
    let progress = Progress::new(count);
    sampler.in_batches(add, |Batch { text, samples }| {
        let mut written = 0;
        let flow = samples.into_iter().try_for_each(|Sample { index, line, fingerprint, trouble }| {
            if let Some(outcome) = trouble.filter(|outcome| troubles.is_news(outcome)) {
                output.flush();
                report_trouble(session, query, index, &outcome, || {
                    engine.explain(query, session.seed, index)
                });
            }
            troubles.samples += 1;
            if !unique || novelty.admits(fingerprint) {
                output.write_formatted(line, &text);
                written += 1;
            }
            let is_done = unique && (novelty.found() == count || novelty.has_run_out());
            if is_done { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        output.flush();
        progress.advance(written);
        flow
    })?;
    drop(progress);

    output.finish();
    if novelty.has_run_out() {
        let found = counted(novelty.found(), "different result");
        let message = format!("the generator ran out after {found}, short of the {count} asked for");
        let note = format!("the last {} gave nothing new", counted(novelty.barren, "sample"));
        console::report(&Diagnostic::warning(message).note(note));
    }
    Ok(troubles.summarise())
}

#[derive(Default)]
struct Novelty {
    seen: HashSet<u64>,
    /// Samples since the last new result.
    barren: u64,
}

impl Novelty {
    fn admits(&mut self, fingerprint: Option<u64>) -> bool {
        let is_new = fingerprint.is_some_and(|fingerprint| self.seen.insert(fingerprint));
        self.barren = if is_new { 0 } else { self.barren + 1 };
        is_new
    }

    fn found(&self) -> u64 {
        self.seen.len() as u64
    }

    fn has_run_out(&self) -> bool {
        self.barren >= BARREN_SAMPLES + BARREN_SAMPLES_PER_RESULT * self.found()
    }
}

#[derive(Default)]
struct Troubles {
    samples: u64,
    failures: u64,
    errors: u64,
    kinds_shown: HashSet<String>,
}

impl Troubles {
    /// Counts a failure or an error. Only the first of its kind is worth showing.
    fn is_news(&mut self, outcome: &Outcome) -> bool {
        if let Err(error) = outcome {
            self.errors += 1;
            self.kinds_shown.len() < KINDS_OF_ERROR_SHOWN && self.kinds_shown.insert(kind_of(error))
        } else {
            self.failures += 1;
            self.failures == 1
        }
    }

    fn summarise(&self) -> Status {
        let mut status = Status::Ok;
        let kinds = [
            (self.failures, "failed", Status::Failed),
            (self.errors, "stopped with an error", Status::Error),
        ];
        for (count, verb, worse) in kinds.into_iter().filter(|(count, ..)| *count > 0) {
            status = worse;
            if self.samples > 1 {
                let (count, samples) = (indicatif::HumanCount(count), counted(self.samples, "sample"));
                console::remark(&format!("{count} of {samples} {verb}."));
            }
        }
        status
    }
}
