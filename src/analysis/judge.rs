//! Running a test and comparing what happens with what it expects.

use super::odds::{Answer, Odds, is_accident};
use super::script::{Expectation, ExpectedChance, Test};
use crate::{Diagnostic, Engine, Error, ErrorKind, Outcome};

/// How many samples stand in for exact odds.
const SAMPLES: u64 = 10_000;
/// How many standard errors an estimate may be out by. A right test fails once in millions.
const SIGMAS: f64 = 5.0;
/// The slack for sums of floating-point numbers.
const ROUNDING: f64 = 1e-9;
/// How many unexpected outcomes a mismatch lists.
const SURPRISES_SHOWN: usize = 20;

/// Why a test did not pass. Both sides are written as a test's lines are, ready for a diff.
#[derive(Clone, Debug)]
pub struct Mismatch {
    /// Such as `prints: Hello`.
    pub expected: String,
    /// Such as `fails`.
    pub actual: String,
    /// The error, or the reason for the failure.
    pub causes: Vec<Diagnostic>,
}

impl Test {
    /// Runs the test from the engine's state, which it leaves as it was.
    pub fn judge(&self, engine: &mut Engine, seed: u64) -> Result<(), Mismatch> {
        let outcome = match &self.expected {
            Expectation::Odds(expected) => match self.odds(engine, seed) {
                Ok(odds) => {
                    return compare_odds(expected, &odds).map_err(|actual| self.mismatch(actual, Vec::new()));
                }
                Err(error) => Err(error),
            },
            _ => engine.sample(&self.query, seed, 0),
        };
        if self.expected.is_met_by(&outcome) {
            return Ok(());
        }
        let mut explain = || Vec::from_iter(engine.explain(&self.query, seed, 0));
        Err(match outcome {
            Ok(Some(solution)) => self.mismatch(prints(&solution.text), Vec::new()),
            Ok(None) => self.mismatch("fails\n".into(), explain()),
            Err(error) => {
                let actual = format!("error: {}\n", error.message());
                let why = if matches!(error.kind, ErrorKind::NoMethod) { explain() } else { Vec::new() };
                self.mismatch(actual, [error.diagnostics, why].concat())
            }
        })
    }

    fn odds(&self, engine: &mut Engine, seed: u64) -> Result<Odds, Error> {
        let exact = Odds::exact(engine, &self.query, None, None)?;
        exact.or_else(|_| Odds::sampled(engine, &self.query, None, seed, SAMPLES))
    }

    fn mismatch(&self, actual: String, causes: Vec<Diagnostic>) -> Mismatch {
        let expected = match &self.expected {
            Expectation::Succeeds => "succeeds\n".into(),
            Expectation::Prints(text) => prints(text),
            Expectation::Fails => "fails\n".into(),
            Expectation::Error(part) => format!("error: {part}\n"),
            Expectation::Odds(chances) => chances.iter().map(|c| odds_line(&c.written, &c.outcome)).collect(),
        };
        Mismatch { expected, actual, causes }
    }
}

impl Expectation {
    fn is_met_by(&self, outcome: &Outcome) -> bool {
        match (self, outcome) {
            (Expectation::Succeeds, Ok(Some(_))) | (Expectation::Fails, Ok(None)) => true,
            (Expectation::Prints(text), Ok(Some(solution))) => prints(text) == prints(&solution.text),
            (Expectation::Error(part), Err(error)) => {
                // A slip in the query itself, or a slow machine, must not pass for any error at all.
                error.message().contains(part) && !(part.is_empty() && is_accident(error))
            }
            _ => false,
        }
    }
}

/// Blanks at the end of a line do not count, as editors strip them from the comment.
fn prints(text: &str) -> String {
    text.split('\n').map(|line| format!("prints: {}\n", line.trim_end())).collect()
}

fn odds_line(p: impl std::fmt::Display, outcome: &str) -> String {
    format!("odds: {p} {outcome}\n")
}

/// The error holds the true odds, with those that are as expected written as the test has them.
fn compare_odds(expected: &[ExpectedChance], odds: &Odds) -> Result<(), String> {
    let mut unclaimed: Vec<_> =
        odds.outcomes.iter().map(|chance| (label(&chance.answer), chance.p)).collect();
    let (mut agrees, mut actual) = (true, String::new());
    for chance in expected {
        let p: f64 =
            unclaimed.extract_if(.., |(label, _)| *label == chance.outcome).fold(0.0, |sum, (_, p)| sum + p);
        let noise = odds.samples.map_or(0.0, |n| SIGMAS * (chance.p * (1.0 - chance.p) / n as f64).sqrt());
        let is_missing = odds.exact && p == 0.0 && chance.p > 0.0;
        if (p - chance.p).abs() <= chance.tolerance + noise + ROUNDING && !is_missing {
            actual += &odds_line(&chance.written, &chance.outcome);
        } else {
            agrees = false;
            actual += &odds_line(p as f32, &chance.outcome);
        }
    }
    actual.extend(unclaimed.iter().take(SURPRISES_SHOWN).map(|(label, p)| odds_line(*p as f32, label)));
    if unclaimed.len() > SURPRISES_SHOWN {
        actual += &format!("… and {} more\n", unclaimed.len() - SURPRISES_SHOWN);
    }
    if agrees && unclaimed.is_empty() { Ok(()) } else { Err(actual) }
}

fn label(answer: &Answer) -> String {
    match answer {
        Answer::Ok { text } => text.trim().replace('\n', "\\n"),
        Answer::Fail => "(fail)".into(),
        Answer::Error { .. } => "(error)".into(),
    }
}
