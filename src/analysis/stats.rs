//! What many samples of a query have in common. A [`Survey`] takes them in, and gives [`Stats`].

use std::cmp::Reverse;

use hashbrown::HashMap;
use serde::Serialize;

use super::coverage::{MethodUse, UnusedMethod};
use super::histogram::Histogram;
use super::odds::number;
use super::phrases::Corpus;
use super::subject::{Subject, fingerprint, plain, shown};
use crate::{Error, ErrorKind, Outcome, Solution};

/// The findings of a survey.
#[derive(Clone, Debug, Serialize)]
pub struct Stats {
    /// How many samples were taken.
    pub samples: u64,
    /// How many succeeded.
    pub succeeded: u64,
    /// How many failed.
    pub failed: u64,
    /// The index of the first that failed.
    pub first_failure: Option<u64>,
    /// Each kind of error, commonest first.
    pub errors: Vec<ErrorCount>,
    /// How many different outputs there were. A query that prints nothing is known by its bindings.
    pub distinct: u64,
    /// The commonest of the outputs that came up more than once.
    pub outputs: Vec<Count>,
    /// The commonest phrases, counted by the outputs that hold them.
    pub phrases: Vec<Count>,
    /// The lengths of the texts, in words.
    pub words: Option<Histogram>,
    /// The lengths of the texts, in characters.
    pub characters: Option<Histogram>,
    /// One for each subject.
    pub of: Vec<Distribution>,
    /// How many methods the program has, apart from its libraries'.
    pub methods: usize,
    /// Those that never succeeded.
    pub unused_methods: Vec<UnusedMethod>,
}

/// How often something came up.
#[derive(Clone, Debug, Serialize)]
pub struct Count {
    /// The output, phrase or value.
    pub text: String,
    /// How many times.
    pub count: u64,
    /// The count as a share of the successes that were looked at.
    pub share: f64,
}

/// The errors that arose at one place in the program.
#[derive(Clone, Debug, Serialize)]
pub struct ErrorCount {
    /// The first one's message.
    pub message: String,
    /// As `file:line:column`.
    pub place: Option<String>,
    /// How many there were.
    pub count: u64,
    /// The index of the first sample that had it.
    pub sample: u64,
}

/// The values that a subject took.
#[derive(Clone, Debug, Serialize)]
pub struct Distribution {
    /// The subject.
    pub name: String,
    /// How many different values it had.
    pub distinct: u64,
    /// Those values that are numbers.
    pub numbers: Option<Histogram>,
    /// The commonest of the others.
    pub values: Vec<Count>,
}

/// Takes in samples, in order.
#[derive(Default)]
pub struct Survey {
    samples: u64,
    succeeded: u64,
    failed: u64,
    first_failure: Option<u64>,
    errors: HashMap<String, ErrorCount>,
    /// By fingerprint. Most outputs never recur, so a text is kept only when it does.
    outputs: HashMap<u64, (u64, String)>,
    corpus: Corpus,
    words: Numbers,
    characters: Numbers,
    subjects: Vec<Values>,
}

/// How often each number came up, by its bits.
#[derive(Default)]
struct Numbers(HashMap<u64, u64>);

struct Values {
    subject: Subject,
    numbers: Numbers,
    others: HashMap<String, u64>,
}

impl Survey {
    /// Besides the outputs, it will report on each subject.
    pub fn new(subjects: impl IntoIterator<Item = Subject>) -> Survey {
        let values = |subject| Values { subject, numbers: Numbers::default(), others: HashMap::new() };
        Survey { subjects: subjects.into_iter().map(values).collect(), ..Survey::default() }
    }

    /// Takes in the sample with this index.
    pub fn add(&mut self, index: u64, outcome: &Outcome) {
        self.samples += 1;
        match outcome {
            Ok(Some(solution)) => self.add_solution(solution),
            Ok(None) => {
                self.failed += 1;
                self.first_failure.get_or_insert(index);
            }
            Err(error) => {
                let place = error.diagnostics.first().and_then(|first| first.labels.first());
                let first = || {
                    let place = place.map(|(place, _)| place.to_string());
                    ErrorCount { message: error.message().into(), place, count: 0, sample: index }
                };
                self.errors.entry(kind_of(error)).or_insert_with(first).count += 1;
            }
        }
    }

    fn add_solution(&mut self, solution: &Solution) {
        self.succeeded += 1;
        let output = shown(solution);
        let (count, text) = self.outputs.entry(fingerprint(&output)).or_default();
        *count += 1;
        if *count == 2 {
            *text = output.into_owned();
        }
        self.corpus.add(&solution.text);
        self.words.add(solution.text.split_whitespace().count() as f64);
        self.characters.add(solution.text.chars().count() as f64);
        for Values { subject, numbers, others } in &mut self.subjects {
            let value = subject.value_in(solution);
            match number(value) {
                Some(x) => numbers.add(x),
                None => *others.entry_ref(&*plain(value)).or_default() += 1,
            }
        }
    }

    /// Lists at most `top` of each ranking. It is an error if no solution had one of the subjects.
    pub fn finish(self, methods: &MethodUse, top: usize) -> Result<Stats, Error> {
        self.subjects.iter().try_for_each(|values| values.subject.confirm())?;
        let mut errors: Vec<_> = self.errors.into_values().collect();
        errors.sort_by_key(|error| (Reverse(error.count), error.sample));
        let distinct = self.outputs.len() as u64;
        let repeats =
            self.outputs.into_values().filter(|(count, _)| *count > 1).map(|(count, text)| (text, count));
        let distribution = |Values { subject, numbers, others }| Distribution {
            name: subject.name(),
            distinct: (numbers.0.len() + others.len()) as u64,
            numbers: numbers.histogram(),
            values: ranking(others, self.succeeded, top),
        };
        Ok(Stats {
            samples: self.samples,
            succeeded: self.succeeded,
            failed: self.failed,
            first_failure: self.first_failure,
            errors,
            distinct,
            outputs: ranking(repeats, self.succeeded, top),
            phrases: ranking(self.corpus.commonest(top), self.corpus.outputs, top),
            words: self.words.histogram(),
            characters: self.characters.histogram(),
            of: self.subjects.into_iter().map(distribution).collect(),
            methods: methods.methods(),
            unused_methods: methods.unused(),
        })
    }
}

/// The same for errors that arise at one place, though their messages may quote different values.
pub fn kind_of(error: &Error) -> String {
    let is_limit = !matches!(error.kind, ErrorKind::Run | ErrorKind::NoMethod);
    match error.diagnostics.first().and_then(|first| first.labels.first()) {
        // A limit runs out wherever the query happens to be.
        _ if is_limit => format!("{:?}", error.kind),
        Some((place, _)) => format!("{}:{}", place.source.name, place.range.start),
        None => error.message().into(),
    }
}

fn ranking(counts: impl IntoIterator<Item = (String, u64)>, total: u64, top: usize) -> Vec<Count> {
    let mut counts: Vec<_> = counts.into_iter().map(|(text, count)| (Reverse(count), text)).collect();
    counts.sort();
    let entry = |(Reverse(count), text)| Count { text, count, share: count as f64 / total as f64 };
    counts.into_iter().take(top).map(entry).collect()
}

impl Numbers {
    fn add(&mut self, x: f64) {
        *self.0.entry(x.to_bits()).or_default() += 1;
    }

    fn histogram(self) -> Option<Histogram> {
        Histogram::of(self.0.into_iter().map(|(bits, count)| (f64::from_bits(bits), count)).collect())
    }
}
