//! `odds`: exact answers, estimates, and agreement with sampling.

use std::collections::BTreeMap;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::RISKY;
use crate::user::{Folder, is_plausible, label};

const TWO_DICE: &str =
    "-q '[RandomIntegerInclusive 1 6 ?a] [RandomIntegerInclusive 1 6 ?b] [= ?roll {sum:@(+ ?a ?b)}]'";

fn report(folder: &Folder, options: &str) -> Value {
    folder.run(&format!("odds --format json --seed 1 {options}")).says(0, &[]).json().remove(0)
}

#[test]
fn failures_and_errors_are_outcomes() {
    let outcomes = json!([
        {"status": "ok", "text": "Four", "p": 0.25},
        {"status": "ok", "text": "Two", "p": 0.25},
        {"status": "fail", "p": 0.25},
        {"status": "error", "message": "unlucky", "p": 0.25},
    ]);
    assert_eq!(report(&Folder::of(RISKY), "."), json!({"exact": true, "outcomes": outcomes}));
}

#[test]
fn the_chart_is_sorted_and_sums_up_what_it_leaves_out() {
    let expected = "\
Exact odds of 11 outcomes.
  16.67% ████████████████████████ 7
  13.89% ████████████████████     6
  69.44% is shared by 9 other outcomes.
";
    assert_eq!(Folder::empty().run(&format!("odds {TWO_DICE} --of roll.sum --top 2")).quiet(), expected);
}

#[test]
fn a_silent_query_is_pointed_to_its_variables() {
    assert!(Folder::empty().run(&format!("odds {TWO_DICE}")).quiet().contains("`--of NAME`"));
}

#[test]
fn an_unknown_subject_lists_the_choices() {
    Folder::empty().run(&format!("odds {TWO_DICE} --of roll.total")).says(2, &["roll.total", "roll.sum"]);
    Folder::empty().run(&format!("stats {TWO_DICE} --of c -n 5")).says(2, &["a, b, roll.sum"]);
}

#[test]
fn earlier_queries_set_up_the_state() {
    let odds = report(&Folder::empty(), "-q 'set Sides = 2' -q 'RandomIntegerInclusive 1 Sides ?n' --of ?n");
    assert_eq!(odds["outcomes"][1], json!({"status": "ok", "text": "2", "value": 2, "p": 0.5}));
    Folder::empty().run("odds -q Fail -q 'Write hi'").says(2, &["`Fail` failed"]);
}

#[test]
fn it_samples_when_it_must_and_says_so() {
    let cases = [
        ("-q '[RandomFloat 0 1 ?x] [< ?x 0.75] low'", "continuous", 0.75),
        (&format!("{TWO_DICE} --of roll.sum --max-runs 35"), "too many", 1.0 / 6.0),
    ];
    for (options, reason, p) in cases {
        let odds = report(&Folder::empty(), options);
        let [share, margin] = ["p", "margin"].map(|key| odds["outcomes"][0][key].as_f64().unwrap());
        assert_eq!((&odds["exact"], &odds["samples"]), (&json!(false), &json!(10_000)));
        assert!(is_plausible(share, p, 10_000) && (0.007..0.009).contains(&margin), "{odds}");
        assert!(Folder::empty().run(&format!("odds {options}")).quiet().contains(reason));
    }
}

#[test]
fn a_continuous_subject_is_charted_in_ranges() {
    let chart = Folder::empty().run("odds -q 'RandomFloat 0 1 ?x' --of x --seed 1").quiet();
    assert!(chart.lines().count() == 21 && chart.ends_with("0.95–1.00\n"), "{chart}");
}

#[test]
fn a_vast_space_is_sampled_but_a_large_one_is_not() {
    let dice = |count| format!("-q '{}'", "[RandomIntegerInclusive 1 6 ?] ".repeat(count));
    assert_eq!(report(&Folder::empty(), &dice(6))["exact"], true);
    assert_eq!(report(&Folder::empty(), &dice(30))["exact"], false);
    let wide = dice(30).replacen("1 6", "1 20000", 1);
    assert_eq!(report(&Folder::empty(), &wide)["exact"], false);
    let fair = "-q 'SampleUntil [And [RandomIntegerInclusive 1 150 ?a] [RandomIntegerInclusive 1 150 ?b]] [= ?a ?b]'";
    assert_eq!(report(&Folder::empty(), fair)["exact"], true);
}

/// Three layers of tasks of every kind, which choose, fail, retry and change the state.
fn random_program(random: &mut Xoshiro256PlusPlus) -> String {
    let mut pick = |options: &[&'static str]| options[random.random_range(0..options.len())];
    let mut program = String::from("initially: [set Count = 0]\n");
    for (task, callee) in [("Main", "[Middle]"), ("Middle", "[Leaf]"), ("Leaf", "leaf")] {
        let kind = pick(&["", "[fallible]", "[retriable]", "[predicate]", "[predicate]"]);
        program += &format!("{} {kind} task {task}.\n", pick(&["", "[randomly]", "[randomly]"]));
        for word in ["a", "b"] {
            let steps = [
                "",
                "[inc Count]",
                "[> Count 0]",
                "[Fail]",
                "[randomly] x [or] [inc Count] y [end]",
                "[RandomElement [1 2 3] ?n] [> ?n 1] ?n",
                "[RandomIntegerInclusive 1 3 ?m] [< ?m 3]",
            ];
            let weight = pick(&["", "[3]", "[0.5]", "[default]"]);
            program += &format!("{weight} {task}: {word} {} {callee} {}\n", pick(&steps), pick(&steps));
        }
    }
    program
}

#[test]
fn exact_odds_sum_to_one_and_agree_with_sampling() {
    const SAMPLES: usize = 3000;
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let (mut exact, mut varied) = (0, 0);
    for _ in 0..60 {
        let program = random_program(&mut random);
        let folder = Folder::of(&program);
        let odds = report(&folder, ". --max-runs 20000 -n 1");
        if odds["exact"] == false {
            continue;
        }
        let mut chances: BTreeMap<_, (f64, f64)> = BTreeMap::new();
        for outcome in odds["outcomes"].as_array().unwrap() {
            chances.entry(label(outcome)).or_default().0 += outcome["p"].as_f64().unwrap();
        }
        assert!((chances.values().map(|(p, _)| p).sum::<f64>() - 1.0).abs() < 1e-9, "{program}{odds}");
        for result in folder.run(&format!("run . --seed 1 --format json -n {SAMPLES}")).json() {
            let chance = chances.get_mut(&label(&result)).unwrap_or_else(|| panic!("{program}gave {result}"));
            chance.1 += 1.0 / SAMPLES as f64;
        }
        // Standard errors say little about an outcome that is expected only a few times.
        let mut common = chances.values().filter(|(p, _)| p * SAMPLES as f64 >= 10.0);
        assert!(common.all(|&(p, share)| is_plausible(share, p, SAMPLES)), "{program}{chances:?}");
        exact += 1;
        varied += usize::from(chances.len() > 2);
    }
    assert!(exact >= 45 && varied >= 25, "only {exact} programs were exact, and {varied} of them varied");
}
