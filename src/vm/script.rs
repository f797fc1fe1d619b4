//! Walking through every way that a query's random choices can go, by running it again and again.
//!
//! A run follows the path of the run before it up to the last fork that has an option left, and takes
//! that. `SampleUntil` would make endless paths, so a rejected attempt ends its run instead, and the
//! probability that was rejected is shared out among the attempts that were not.

use crate::fault::{ErrorKind, Fault};

/// A path with more forks than this belongs to a process that need never end.
const DEEPEST: usize = 2000;

/// Whether every outcome of a query was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    /// Every path was followed.
    Exact,
    /// The query draws from a continuous range.
    Continuous,
    /// There are more paths than were allowed.
    TooMany,
}

#[derive(Clone)]
struct Fork {
    taken: u64,
    count: u64,
}

/// All the paths through one `SampleUntil`.
#[derive(Clone)]
struct Region {
    fork: usize,
    probability: f64,
    /// Its first outcome among those held back, once known.
    first: Option<usize>,
}

#[derive(Clone)]
pub struct Script {
    pub coverage: Coverage,
    runs_left: u64,
    path: Vec<Fork>,
    at: usize,
    probability: f64,
    regions: Vec<Region>,
    rejected_at: Option<usize>,
}

impl Script {
    pub fn new(max_runs: u64) -> Script {
        let (path, regions) = (Vec::new(), Vec::new());
        Script {
            coverage: Coverage::Exact,
            runs_left: max_runs,
            path,
            at: 0,
            probability: 1.0,
            regions,
            rejected_at: None,
        }
    }

    pub fn is_exact(&self) -> bool {
        self.coverage == Coverage::Exact
    }

    pub(super) fn meet_continuous(&mut self) {
        if self.is_exact() {
            self.coverage = Coverage::Continuous;
        }
    }

    /// The option to take. `None` once the walk has been given up, so that chance can end the run.
    pub(super) fn fork(&mut self, count: u64, odds: impl FnOnce(u64) -> f64) -> Option<u64> {
        if self.at == self.path.len() && self.is_exact() {
            if count > self.runs_left || self.at == DEEPEST {
                self.coverage = Coverage::TooMany;
            }
            self.path.push(Fork { taken: 0, count });
        }
        let taken = self.path.get(self.at).filter(|fork| self.is_exact() && fork.taken < count)?.taken;
        self.at += 1;
        self.probability *= odds(taken);
        Some(taken)
    }

    /// Marks the start of attempts that are all alike, and gives a number to reject one by.
    pub fn begin_attempts(&mut self) -> usize {
        let fork = self.at;
        if fork == self.path.len() {
            self.regions.push(Region { fork, probability: self.probability, first: None });
        }
        self.fork(1, |_| 1.0);
        fork
    }

    /// The fault that ends the run.
    pub fn reject(&mut self, fork: usize) -> Fault {
        self.rejected_at = Some(fork);
        Fault::of(ErrorKind::Cancelled, "the attempt was rejected")
    }

    pub fn was_rejected(&self) -> bool {
        self.rejected_at.is_some()
    }
}

/// Outcomes whose probabilities may yet be scaled up. A rejection is held as the fork of its region.
pub struct Tally<T>(Vec<(f64, Result<T, usize>)>);

impl<T> Default for Tally<T> {
    fn default() -> Self {
        Tally(Vec::new())
    }
}

impl<T> Tally<T> {
    /// Takes the outcome of a run, passes on those that are final, and sets the script up for the next
    /// run. Says whether there is one. `hopeless` is the outcome of attempts that are all rejected.
    pub fn add(
        &mut self,
        script: &mut Script,
        outcome: T,
        hopeless: impl Fn() -> T,
        each: &mut impl FnMut(f64, T),
    ) -> bool {
        script.regions.iter_mut().for_each(|region| _ = region.first.get_or_insert(self.0.len()));
        self.0.push((script.probability, script.rejected_at.take().map_or(Ok(outcome), Err)));
        script.path.truncate(script.at);
        while script.path.pop_if(|fork| fork.taken + 1 >= fork.count).is_some() {}
        while let Some(region) = script.regions.pop_if(|region| region.fork >= script.path.len()) {
            let mut inside = self.0.split_off(region.first.unwrap_or_default());
            inside.retain(|(_, outcome)| outcome.as_ref().err() != Some(&region.fork));
            let accepted: f64 = inside.iter().map(|(probability, _)| probability).sum();
            inside.iter_mut().for_each(|(probability, _)| *probability *= region.probability / accepted);
            self.0.extend(if accepted > 0.0 { inside } else { vec![(region.probability, Ok(hopeless()))] });
        }
        if script.regions.is_empty() {
            self.0.drain(..).for_each(|(probability, outcome)| {
                outcome.into_iter().for_each(|outcome| each(probability, outcome))
            });
        }
        (script.at, script.probability, script.runs_left) = (0, 1.0, script.runs_left.saturating_sub(1));
        let Some(fork) = script.path.last_mut() else { return false };
        fork.taken += 1;
        if script.runs_left == 0 && script.is_exact() {
            script.coverage = Coverage::TooMany;
        }
        script.is_exact()
    }
}
