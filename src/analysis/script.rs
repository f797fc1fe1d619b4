//! Reading the tests that stand in a file's comments.

use crate::{Diagnostic, Place, Source};

const EXPECTATIONS: [&str; 4] = ["prints", "fails", "error", "odds"];
/// However few its digits, a written probability must be this close to the true one.
const LOOSEST_TOLERANCE: f64 = 0.005;

/// The tests of one file.
#[derive(Clone, Debug, Default)]
pub struct Script {
    /// In the file's order.
    pub tests: Vec<Test>,
    /// From each `# data: Name=path`: a global, and a JSON file's path relative to this file.
    pub data: Vec<(String, String)>,
    /// Comments that look like part of a test but cannot be read as one.
    pub mistakes: Vec<Diagnostic>,
}

/// An `# ask:` line and the lines under it.
#[derive(Clone, Debug)]
pub struct Test {
    /// What to run.
    pub query: String,
    /// What must happen.
    pub expected: Expectation,
    /// The `# ask:` line.
    pub place: Place,
}

/// What a test demands.
#[derive(Clone, Debug, PartialEq)]
pub enum Expectation {
    /// The query succeeds, whatever it prints.
    Succeeds,
    /// It prints this.
    Prints(String),
    /// It fails.
    Fails,
    /// It stops with an error whose message holds this.
    Error(String),
    /// It has these outcomes and no others.
    Odds(Vec<ExpectedChance>),
}

/// An `# odds:` line.
#[derive(Clone, Debug, PartialEq)]
pub struct ExpectedChance {
    /// The text, or `(fail)` or `(error)`.
    pub outcome: String,
    /// Its probability.
    pub p: f64,
    /// How far the truth may be from `p`, given how `p` was written.
    pub tolerance: f64,
    /// How `p` was written.
    pub written: String,
}

impl Script {
    /// Finds the tests in a source. A table has none.
    pub fn read(source: &Source) -> Script {
        let mut script = Script::default();
        if source.name.to_ascii_lowercase().ends_with(".csv") {
            return script;
        }
        let (mut start, mut in_test) = (0, false);
        for line in source.text.split('\n') {
            let range = start + line.len() - line.trim_start().len()..start + line.len();
            let place = || Place { source: source.clone(), range: range.clone() };
            start += line.len() + 1;
            let comment = line.trim().strip_prefix('#');
            match comment.map(|comment| script.take(comment, in_test, place)) {
                Some(Ok(goes_on)) => in_test = goes_on,
                Some(Err(mistake)) => script.mistakes.push(mistake.at(place(), "")),
                None => in_test = false,
            }
        }
        script
    }

    /// Takes in one comment line. Returns whether an expectation may come next.
    fn take(&mut self, comment: &str, in_test: bool, place: impl Fn() -> Place) -> Result<bool, Diagnostic> {
        let (key, rest) = comment.split_once(':').unwrap_or((comment, ""));
        let (key, rest) = (key.trim(), rest.strip_prefix(' ').unwrap_or(rest));
        match (key, self.tests.last_mut().filter(|_| in_test)) {
            ("ask", _) if rest.is_empty() => Err(Diagnostic::error("this `# ask:` has no query")),
            ("ask", _) => {
                self.tests.push(Test {
                    query: rest.trim().into(),
                    expected: Expectation::Succeeds,
                    place: place(),
                });
                Ok(true)
            }
            ("data", _) => {
                let setting = rest.split_once('=').filter(|(name, _)| is_global(name.trim()));
                self.data.extend(setting.map(|(name, path)| (name.trim().into(), path.trim().into())));
                Ok(in_test)
            }
            (_, Some(test)) if EXPECTATIONS.contains(&key) => test.expected.extend(key, rest).map(|()| true),
            (_, None) if EXPECTATIONS.contains(&key) => {
                Err(Diagnostic::error(format!("this `# {key}` line belongs to no test"))
                    .help("put it directly under an `# ask:` line"))
            }
            (_, Some(_)) => misspelling(key).map_or(Ok(false), Err),
            (_, None) => Ok(false),
        }
    }
}

fn is_global(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && !name.contains(' ')
}

/// A misspelt expectation would otherwise be an ordinary comment, and its test would always pass.
fn misspelling(key: &str) -> Option<Diagnostic> {
    let lower = key.to_lowercase();
    let resembles = |known: &&str| {
        strsim::osa_distance(&lower, known) <= 1
            || key.strip_prefix(known).is_some_and(|rest| rest.starts_with(' '))
    };
    let meant = EXPECTATIONS.into_iter().find(resembles)?;
    let colon = if meant == "fails" { "" } else { ":" };
    Some(Diagnostic::error("a test cannot expect this").help(format!("did you mean `# {meant}{colon}`?")))
}

impl Expectation {
    fn extend(&mut self, key: &str, rest: &str) -> Result<(), Diagnostic> {
        match (key, &mut *self) {
            ("prints", Expectation::Succeeds) => *self = Expectation::Prints(rest.into()),
            ("prints", Expectation::Prints(text)) => text.extend(["\n", rest]),
            ("fails", Expectation::Succeeds) => *self = Expectation::Fails,
            ("error", Expectation::Succeeds) => *self = Expectation::Error(rest.trim().into()),
            ("odds", Expectation::Succeeds) => *self = Expectation::Odds(vec![ExpectedChance::read(rest)?]),
            ("odds", Expectation::Odds(chances)) => chances.push(ExpectedChance::read(rest)?),
            _ => {
                return Err(Diagnostic::error("this test already expects something else")
                    .help("give each expectation an `# ask:` of its own"));
            }
        }
        Ok(())
    }
}

impl ExpectedChance {
    fn read(line: &str) -> Result<ExpectedChance, Diagnostic> {
        let (written, outcome) = line.trim().split_once(' ').unwrap_or((line.trim(), ""));
        let (p, tolerance) =
            probability(written).filter(|(p, _)| (0.0..=1.0).contains(p)).ok_or_else(|| {
                Diagnostic::error(format!("`{written}` is not a probability"))
                    .help("begin the line with one such as `0.25`, `1/4` or `25%`, and then give the text")
            })?;
        Ok(ExpectedChance { outcome: outcome.trim().into(), p, tolerance, written: written.into() })
    }
}

/// A probability and its tolerance: none for a fraction, and one in the last place for a decimal.
fn probability(written: &str) -> Option<(f64, f64)> {
    if let Some((top, bottom)) = written.split_once('/') {
        return Some((top.parse::<f64>().ok()? / bottom.parse::<f64>().ok()?, 0.0));
    }
    let (digits, scale) = written.strip_suffix('%').map_or((written, 1.0), |digits| (digits, 0.01));
    let places = digits.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    let last_place = scale * 0.1f64.powi(places as i32);
    Some((scale * digits.parse::<f64>().ok()?, last_place.min(LOOSEST_TOLERANCE)))
}
