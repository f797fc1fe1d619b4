//! Generated programs mean the same however they are run.
//!
//! `SEEDS=1000..50000 cargo test --release --test properties` tries more of them. A failure prints its program.

mod goals;
mod programs;
mod terms;

use std::collections::BTreeMap;
use std::ops::{ControlFlow, Range};
use std::sync::{Arc, Mutex};

use programs::Program;
use quickstep::{Coverage, Engine, ErrorKind, Event, Limits, Loader, Observer, Outcome, Progress, Source};

const MOST_SOLUTIONS: usize = 12;
const MOST_STEPS: u64 = 5_000;
const MOST_RUNS: u64 = 100;
const SAMPLES: u64 = 300;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Way {
    Plain,
    Optimised,
    Watched,
    /// With garbage, little memory and a pause after each step, so that the collector runs at odd moments.
    Cramped,
}

struct Bystander;

impl Observer for Bystander {
    fn event(&mut self, _: &Event) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

fn engine(program: &Program, way: Way) -> Engine {
    let (litter, max_memory) = if way == Way::Cramped { (700, 24 << 10) } else { (1, 16 << 20) };
    let source = format!("{}Churn: [Reversed [{}] ?]", program.source, "0 ".repeat(litter));
    let loaded = Loader::new().source(Source::new("generated.step", source)).load();
    let mut engine = loaded.unwrap_or_else(|error| panic!("{program}\n{error}")).engine();
    engine.set_limits(Limits { max_steps: Some(MOST_STEPS), max_memory });
    engine.set_optimising(way != Way::Plain);
    if way == Way::Watched {
        engine.observe(Some(Arc::new(Mutex::new(Bystander))));
    }
    engine
}

/// `None` if a limit was reached, since the ways differ in what they use.
fn describe(outcome: Outcome) -> Option<String> {
    Some(match outcome {
        Ok(Some(solution)) => format!("{} {:?}", solution.text, solution.bindings),
        Ok(None) => "(fail)".into(),
        Err(error) if error.kind == ErrorKind::Load => panic!("{error}"),
        Err(error) if matches!(error.kind, ErrorKind::StepLimit | ErrorKind::MemoryLimit) => return None,
        Err(_) => "(error)".into(),
    })
}

fn next_outcome(engine: &mut Engine, way: Way) -> Outcome {
    loop {
        match engine.resume(if way == Way::Cramped { 1 } else { MOST_STEPS })? {
            Progress::Solved(solution) => return Ok(Some(solution)),
            Progress::Failed => return Ok(None),
            Progress::Paused => {}
        }
    }
}

/// Each solution with its state. Then the query is run again, to leave a changed state for the next.
fn transcript(engine: &mut Engine, query: &str, way: Way) -> Option<Vec<String>> {
    let mut lines = Vec::new();
    engine.start(query).unwrap_or_else(|error| panic!("{error}"));
    while lines.len() < MOST_SOLUTIONS && lines.last().is_none_or(|line: &String| is_solution(line)) {
        lines.push(format!("{} {:?}", describe(next_outcome(engine, way))?, engine.describe_state()));
    }
    describe(engine.run(query))?;
    Some(lines)
}

fn is_solution(line: &str) -> bool {
    !line.starts_with("(fail)") && !line.starts_with("(error)")
}

fn odds(engine: &mut Engine, query: &str) -> Option<BTreeMap<String, f64>> {
    let mut outcomes = Vec::new();
    let coverage = engine.enumerate(query, MOST_RUNS, |p, outcome| outcomes.push((p, outcome))).unwrap();
    let mut odds = BTreeMap::new();
    for (p, outcome) in outcomes {
        *odds.entry(describe(outcome)?).or_default() += p;
    }
    matches!(coverage, Coverage::Exact).then_some(odds)
}

fn seeds(usual: u64) -> Range<u64> {
    let Ok(range) = std::env::var("SEEDS") else { return 0..usual };
    let (start, end) = range.split_once("..").expect("SEEDS is a range, such as 0..1000");
    start.parse().unwrap()..end.parse().unwrap()
}

/// What came of the queries, to show that the generator has not gone dull.
#[derive(Default)]
struct Tally {
    counts: BTreeMap<&'static str, usize>,
    problems: Vec<String>,
}

impl Tally {
    fn count(&mut self, what: &'static str, happened: bool) {
        *self.counts.entry(what).or_default() += usize::from(happened);
    }

    fn require(mut self, least_shares: &[(&str, f64)]) {
        println!("{:?}", self.counts);
        self.problems.sort_by_key(String::len);
        let shortest = self.problems.iter().take(5).cloned().collect::<Vec<_>>().join("\n\n");
        assert!(self.problems.is_empty(), "{shortest}\n\n{} in all", self.problems.len());
        for &(what, share) in least_shares {
            assert!(self.counts[what] as f64 >= share * self.counts["asked"] as f64, "too few: {what}");
        }
    }
}

#[test]
fn every_way_gives_the_same_solutions_text_and_state() {
    let mut tally = Tally::default();
    for seed in seeds(200) {
        let program = Program::generate(seed, false);
        let transcripts = |way| {
            let mut engine = engine(&program, way);
            program.queries.iter().map_while(|query| transcript(&mut engine, query, way)).collect::<Vec<_>>()
        };
        let plain = transcripts(Way::Plain);
        for way in [Way::Optimised, Way::Watched, Way::Cramped] {
            let other = transcripts(way);
            if way == Way::Optimised && other.len() < plain.len() {
                tally.problems.push(format!("seed {seed}\n{program}\nquery {} reached a limit", other.len()));
            }
            for (index, query) in program.queries.iter().enumerate() {
                let both = plain.get(index).zip(other.get(index));
                tally.count("asked", true);
                tally.count("compared", both.is_some());
                let Some((expected, found)) = both else { continue };
                tally.count("succeeded", is_solution(&found[0]));
                tally.count("stopped with an error", found[0].starts_with("(error)"));
                tally.count("had several solutions", found.len() > 2);
                if let Some((expected, found)) = expected.iter().zip(found).find(|(a, b)| a != b) {
                    tally.problems.push(format!(
                        "seed {seed}\n{program}\n{query}\nPlain: {expected}\n{way:?}: {found}"
                    ));
                    break;
                }
            }
        }
    }
    tally.require(&[("compared", 0.8), ("succeeded", 0.5), ("had several solutions", 0.2)]);
}

/// By the Chernoff bound, an honest count is this far out less than once in a thousand million tries.
fn is_plausible(count: u64, p: f64) -> bool {
    let share = count as f64 / SAMPLES as f64;
    let term = |seen: f64, p: f64| if seen == 0.0 { 0.0 } else { seen * (seen / p.max(0.0)).ln() };
    SAMPLES as f64 * (term(share, p) + term(1.0 - share, 1.0 - p)) < 22.0
}

fn sampling_agrees(engine: &mut Engine, query: &str, seed: u64, odds: &BTreeMap<String, f64>) -> bool {
    let mut counts: BTreeMap<_, _> = odds.keys().map(|outcome| (outcome.clone(), 0)).collect();
    for index in 0..SAMPLES {
        *counts.entry(describe(engine.sample(query, seed, index)).unwrap_or_default()).or_default() += 1;
    }
    counts.iter().all(|(outcome, &count)| is_plausible(count, odds.get(outcome).copied().unwrap_or(0.0)))
}

#[test]
fn odds_sum_to_one_and_agree_with_sampling_and_with_every_way() {
    let mut tally = Tally::default();
    for seed in seeds(40) {
        let program = Program::generate(seed, true);
        let mut optimised = engine(&program, Way::Optimised);
        let mut others = [Way::Plain, Way::Watched].map(|way| (way, engine(&program, way)));
        for query in &program.queries {
            tally.count("asked", true);
            let Some(expected) = odds(&mut optimised, query) else { continue };
            tally.count("enumerated", true);
            tally.count("could succeed", expected.keys().any(|outcome| is_solution(outcome)));
            tally.count("had several outcomes", expected.len() > 1);
            let mut complain = |problem| {
                tally.problems.push(format!("seed {seed}\n{program}\n{query}\n{expected:#?}\n{problem}"))
            };
            if (expected.values().sum::<f64>() - 1.0).abs() > 1e-9 {
                complain("do not sum to 1".to_owned());
            }
            if expected.len() > 1 && !sampling_agrees(&mut optimised, query, seed, &expected) {
                complain("disagree with sampling".to_owned());
            }
            for (way, engine) in &mut others {
                let Some(found) = odds(engine, query) else { continue };
                let is_close = found.values().zip(expected.values()).all(|(a, b)| (a - b).abs() < 1e-9);
                if !(is_close && found.keys().eq(expected.keys())) {
                    complain(format!("{way:?}: {found:#?}"));
                }
            }
        }
    }
    tally.require(&[("enumerated", 0.7), ("could succeed", 0.5), ("had several outcomes", 0.15)]);
}

#[test]
fn a_skewed_count_is_not_plausible() {
    assert!(is_plausible(SAMPLES / 2, 0.5) && !is_plausible(SAMPLES / 2, 0.3) && !is_plausible(1, 0.0));
}
