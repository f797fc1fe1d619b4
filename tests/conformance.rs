//! The cases in `tests/conformance/`, run through the command line.
#![cfg(feature = "cli")]

mod user;

use std::collections::BTreeMap;

use serde::Deserialize;
use user::{Done, Folder, assert_none, entries, finish, is_plausible, label, repository};

const SAMPLES: usize = 4000;

#[derive(Deserialize)]
struct Cases {
    case: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    name: String,
    source: Option<String>,
    #[serde(default)]
    files: BTreeMap<String, String>,
    load_error: Option<String>,
    #[serde(default)]
    query: Vec<Query>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Query {
    ask: String,
    prints: Option<String>,
    #[serde(default)]
    fails: bool,
    #[serde(default)]
    error: bool,
    odds: Option<Odds>,
}

type Odds = BTreeMap<String, f64>;

#[test]
fn every_case_gives_its_answers() {
    let mut cases = Vec::new();
    for path in
        entries("tests/conformance").iter().filter(|path| path.extension().is_some_and(|it| it == "toml"))
    {
        let file: Cases = toml::from_str(&std::fs::read_to_string(repository().join(path)).unwrap()).unwrap();
        cases.extend(file.case.into_iter().map(|case| (format!("{}: {}", path.display(), case.name), case)));
    }
    assert!(!cases.is_empty());
    assert_none(cases.iter().filter_map(|(name, case)| Some(format!("{name}: {}", check(case).err()?))));
}

fn check(case: &Case) -> Result<(), String> {
    let folder = case.source.as_deref().map_or_else(Folder::empty, Folder::of);
    let folder = case.files.iter().fold(folder, |folder, (name, text)| folder.with(name, text));
    if let Some(place) = &case.load_error {
        let done = ask(&folder, "run", ["[= 1 1]"]);
        let is_refused = done.status == 2 && done.out.is_empty() && done.err.contains(place);
        return if is_refused {
            Ok(())
        } else {
            Err(format!("expected a load error at {place}, got {done:?}"))
        };
    }
    check_in_order(&folder, &case.query.iter().filter(|query| query.odds.is_none()).collect::<Vec<_>>())?;
    let mut random = case.query.iter().filter_map(|query| Some((&query.ask, query.odds.as_ref()?)));
    random.try_for_each(|(query, odds)| check_odds(&folder, query, odds))
}

fn ask<'a>(folder: &Folder, command: &str, queries: impl IntoIterator<Item = &'a str>) -> Done {
    let mut command = folder.command(&format!("{command} . --format json --seed 1"));
    finish(command.args(queries.into_iter().flat_map(|query| ["-q", query])))
}

fn check_in_order(folder: &Folder, queries: &[&Query]) -> Result<(), String> {
    if queries.is_empty() {
        return Ok(());
    }
    let answer = |query: &&Query| match (query.fails, query.error) {
        (true, _) => "(fail)".into(),
        (_, true) => "(error)".into(),
        _ => query.prints.clone().expect("a query expects something"),
    };
    let expected: Vec<String> = queries.iter().map(answer).collect();
    let done = ask(folder, "run", queries.iter().map(|query| query.ask.as_str()));
    let actual: Vec<_> = done.json().iter().map(label).collect();
    if actual == expected {
        Ok(())
    } else {
        Err(format!("expected {expected:?}\ngot {actual:?}\n{}", done.err))
    }
}

/// Both sampling and `odds` must agree with the case.
fn check_odds(folder: &Folder, query: &str, expected: &Odds) -> Result<(), String> {
    let (mut sampled, mut computed) = (Odds::new(), Odds::new());
    for result in ask(folder, &format!("run -n {SAMPLES}"), [query]).json() {
        *sampled.entry(label(&result)).or_default() += 1.0 / SAMPLES as f64;
    }
    let report = ask(folder, "odds", [query]).json().pop().unwrap_or_default();
    for outcome in report["outcomes"].as_array().into_iter().flatten() {
        *computed.entry(label(outcome)).or_default() += outcome["p"].as_f64().unwrap();
    }
    let agrees = |actual: &Odds, exact: bool| {
        expected.keys().chain(actual.keys()).all(|outcome| {
            let [share, p] = [actual, expected].map(|odds| odds.get(outcome).copied().unwrap_or(0.0));
            // The cases' own figures are rounded.
            if exact { (share - p).abs() < 1e-3 } else { is_plausible(share, p, SAMPLES) }
        })
    };
    if agrees(&sampled, false) && agrees(&computed, report["exact"] == true) {
        return Ok(());
    }
    Err(format!("{query}: expected {expected:?}\nsampled {sampled:?}\n`odds` gave {computed:?}"))
}
