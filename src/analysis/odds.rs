//! The probability of each outcome of a query.
//!
//! The engine can follow every path through a query's random choices. A [`Tally`] adds up the paths
//! that end alike. Where there are too many paths, the same tally counts samples instead.

use std::cmp::Ordering;

use hashbrown::HashMap;
use serde::Serialize;

use super::subject::{Subject, plain};
use crate::{Coverage, Engine, Error, ErrorKind, Outcome, Value};

/// How many paths are followed before first judging whether to go on.
const FIRST_RUNS: u64 = 1000;

/// The outcomes of a query, likeliest first.
#[derive(Clone, Debug, Serialize)]
pub struct Odds {
    /// Whether every path was followed. If not, the probabilities are estimates.
    pub exact: bool,
    /// How many samples an estimate rests on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub samples: Option<u64>,
    /// The probabilities sum to 1.
    pub outcomes: Vec<Possibility>,
}

/// One outcome and its probability.
#[derive(Clone, Debug, Serialize)]
pub struct Possibility {
    /// What happens.
    #[serde(flatten)]
    pub answer: Answer,
    /// The subject's value, if there is a subject and the query succeeds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Value>,
    /// How likely it is.
    pub p: f64,
    /// For an estimate, how far from `p` the truth may be, with 95% confidence.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub margin: Option<f64>,
}

/// How a query ends.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(tag = "status", rename_all = "lowercase")]
pub enum Answer {
    /// It succeeds.
    Ok {
        /// What it prints, or else how its subject reads.
        text: String,
    },
    /// It fails.
    Fail,
    /// It stops with an error.
    Error {
        /// The error's first line.
        message: String,
    },
}

/// Adds up outcomes.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    subject: Option<Subject>,
    weights: HashMap<Answer, (f64, Option<Value>)>,
    total: f64,
}

impl Tally {
    /// Tells successes apart by the value of the subject or, with none, by their text.
    pub fn new(subject: Option<Subject>) -> Tally {
        Tally { subject, ..Tally::default() }
    }

    /// Adds a path with its probability, or a sample with a weight of 1.
    pub fn add(&mut self, weight: f64, outcome: Outcome) {
        let (answer, value) = match (outcome, &mut self.subject) {
            (Ok(Some(solution)), None) => (Answer::Ok { text: solution.text }, None),
            (Ok(Some(solution)), Some(subject)) => {
                let value = subject.value_in(&solution);
                (Answer::Ok { text: plain(value).into() }, Some(value.clone()))
            }
            (Ok(None), _) => (Answer::Fail, None),
            (Err(error), _) => (Answer::Error { message: error.message().into() }, None),
        };
        self.weights.entry(answer).or_insert((0.0, value)).0 += weight;
        self.total += weight;
    }

    /// The odds that the samples suggest. It is an error if no solution had the subject.
    pub fn estimate(self) -> Result<Odds, Error> {
        let samples = self.total as u64;
        self.into_odds(Some(samples))
    }

    fn into_odds(self, samples: Option<u64>) -> Result<Odds, Error> {
        self.subject.iter().try_for_each(Subject::confirm)?;
        let chances = self.weights.into_iter().map(|(answer, (weight, value))| {
            let p = weight / samples.unwrap_or(1) as f64;
            Possibility { answer, value, p, margin: samples.map(|samples| margin(p, samples as f64)) }
        });
        let mut outcomes: Vec<_> = chances.collect();
        outcomes.sort_by(likeliest_first);
        Ok(Odds { exact: samples.is_none(), samples, outcomes })
    }
}

impl Odds {
    /// The most paths that [`Odds::exact`] follows, unless it is told otherwise.
    pub const MAX_RUNS: u64 = 1_000_000;

    /// Follows every path. The inner error says why that is impossible; sample instead.
    pub fn exact(
        engine: &mut Engine,
        query: &str,
        subject: Option<&Subject>,
        max_runs: Option<u64>,
    ) -> Result<Result<Odds, Coverage>, Error> {
        // Unless the limit is given, it starts low and rises for as long as an end is in sight.
        let mut runs = max_runs.unwrap_or(FIRST_RUNS);
        loop {
            let (mut tally, mut paths) = (Tally::new(subject.cloned()), Vec::new());
            let coverage = engine.enumerate(query, runs, |p, outcome| {
                tally.add(p, outcome);
                paths.push(p);
            })?;
            match coverage {
                Coverage::Exact => return tally.into_odds(None).map(Ok),
                Coverage::TooMany if max_runs.is_none() && runs < Odds::MAX_RUNS && !is_hopeless(&paths) => {
                    runs = Odds::MAX_RUNS.min(4 * runs);
                }
                obstacle => return Ok(Err(obstacle)),
            }
        }
    }

    /// Estimates the odds from the first samples of a seed.
    pub fn sampled(
        engine: &mut Engine,
        query: &str,
        subject: Option<Subject>,
        seed: u64,
        samples: u64,
    ) -> Result<Odds, Error> {
        let mut tally = Tally::new(subject);
        for index in 0..samples {
            match engine.sample(query, seed, index) {
                Err(error) if is_accident(&error) => return Err(error),
                outcome => tally.add(1.0, outcome),
            }
        }
        tally.estimate()
    }

    /// The margin of error for a share of the samples, if these odds are estimates.
    pub fn margin(&self, share: f64) -> Option<f64> {
        self.samples.map(|samples| margin(share, samples as f64))
    }
}

/// Whether the later paths of an unfinished walk are so unlikely that, at their rate, it would take a
/// hundred times [`Odds::MAX_RUNS`]. The very last may have been cut short, and so says nothing.
fn is_hopeless(paths: &[f64]) -> bool {
    let later = paths[paths.len() / 2..].split_last().map_or(&[][..], |(_, whole)| whole);
    later.iter().sum::<f64>() < later.len() as f64 / (100 * Odds::MAX_RUNS) as f64
}

/// Whether an error lies in how the query was written or stopped, and so is not one of its outcomes.
pub(super) fn is_accident(error: &Error) -> bool {
    matches!(error.kind, ErrorKind::Load | ErrorKind::TimedOut | ErrorKind::Cancelled)
}

impl Possibility {
    /// The subject's value, if that is a number.
    pub fn number(&self) -> Option<f64> {
        self.value.as_ref().and_then(number)
    }
}

pub(super) fn number(value: &Value) -> Option<f64> {
    value.as_f64().filter(|x| x.is_finite())
}

fn likeliest_first(a: &Possibility, b: &Possibility) -> Ordering {
    // Sums that differ only by rounding are a tie.
    let by_chance = (b.p as f32).total_cmp(&(a.p as f32));
    let by_number = || a.number().unwrap_or(f64::INFINITY).total_cmp(&b.number().unwrap_or(f64::INFINITY));
    by_chance.then_with(by_number).then_with(|| a.answer.cmp(&b.answer))
}

/// The distance to the further end of Wilson's 95% interval, which holds for rare outcomes too.
fn margin(p: f64, samples: f64) -> f64 {
    let pull = 1.96 * 1.96 / samples;
    let half_width = (pull * (p * (1.0 - p) + pull / 4.0)).sqrt();
    (half_width + pull * (0.5 - p).abs()) / (1.0 + pull)
}

#[cfg(test)]
mod tests {
    #[test]
    fn margins_match_wilsons_interval() {
        // 10 in 100 has the interval 0.0552 to 0.1744, and 100 in 100 has 0.9630 to 1.
        assert!((super::margin(0.1, 100.0) - 0.0744).abs() < 1e-4);
        assert!((super::margin(1.0, 100.0) - 0.0370).abs() < 1e-4);
    }
}
