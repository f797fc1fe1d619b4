//! Seeing a run: the trace, the debugger and the profile.

mod prompt;

use prompt::{Folder, Run, assert_has};

const INN: &str = "\
Main: [Order ?drink] [Serve ?drink]
Order ?drink: [Drink ?drink] [Stocked ?drink] One ?drink.
predicate Drink ?drink.
Drink ale.
Drink mead.
predicate Stocked ?drink.
Stocked mead.
Serve ?drink: [Break] Here is your ?drink.
Count 0.
Count ?n: [Count @(- ?n 1)]
Roll: [RandomIntegerInclusive 1 1000000000 ?n] [Write ?n]
";
const STORY: &str = "One mead. Here is your mead.\n";

fn quickstep(command: &str, options: &[&str], input: &str) -> Run {
    Folder::with(&[("inn.step", INN)]).pipe(&[&[command, "inn.step"], options].concat(), input)
}

#[test]
fn the_trace_is_a_tree_beside_the_usual_output() {
    let run = quickstep("run", &["--trace"], "");
    assert_eq!(run.out, STORY);
    insta::assert_snapshot!(run.err, @r"
    call [Main]
    │ method inn.step:1:1
    │ call [Order ?]
    │ │ method inn.step:2:1
    │ │ call [Drink ?]
    │ │ │ method inn.step:4:1
    │ │ exit [Drink ale]
    │ │ call [Stocked ale]
    │ │ fail [Stocked ale]
    │ │ retry [Drink ale]
    │ │ │ method inn.step:5:1
    │ │ exit [Drink mead]
    │ │ call [Stocked mead]
    │ │ │ method inn.step:7:1
    │ │ exit [Stocked mead]
    │ exit [Order mead]
    │ call [Serve mead]
    │ │ method inn.step:8:1
    │ │ break in [Serve mead]
    │ exit [Serve mead]
    exit [Main]
    ");
}

#[test]
fn the_trace_can_be_limited_to_some_tasks() {
    let run = quickstep("run", &["--trace=Main,Stocked,Stoked"], "");
    insta::assert_snapshot!(run.err, @r"
    call [Main]
    │ method inn.step:1:1
    │ call [Stocked ale]
    │ fail [Stocked ale]
    │ call [Stocked mead]
    │ │ method inn.step:7:1
    │ exit [Stocked mead]
    exit [Main]
    There was no call of `Stoked` to trace.
    ");
}

#[test]
fn a_deep_trace_stays_narrow() {
    let run = quickstep("run", &["--trace", "-q", "Count 500"], "");
    assert_has(&run.err, "(500) call [Count 0]");
    assert!(run.err.lines().all(|line| line.chars().count() < 100));
}

#[test]
fn watching_changes_no_random_choice() {
    let roll = |option| quickstep("run", &["--seed", "3", "-q", "Roll", "-n", "3", option], "").out;
    for option in ["--trace", "--profile", "--debug"] {
        assert_eq!(roll(option), roll("--format=text"));
    }
}

#[test]
fn the_profile_counts_calls_retries_and_failures() {
    let run = quickstep("run", &["--profile", "-q", "Count 1500", "-q", "Main", "-n", "10"], "");
    let counts = |task: &str| {
        let row = run.err.lines().find(|line| line.ends_with(task)).unwrap();
        row.split_whitespace().take(3).collect::<Vec<_>>()
    };
    assert_eq!(counts("Count"), ["1,501", "0", "0"]);
    assert_eq!(counts("Drink"), ["10", "10", "0"]);
    assert_eq!(counts("Stocked"), ["20", "0", "10"]);
}

#[test]
fn the_debugger_steps_into_over_and_out() {
    let run = quickstep("run", &["--debug"], "s\n\nstep\nn\nw\nt\nc\no\nc\n");
    assert_eq!(run.out, STORY);
    insta::assert_snapshot!(run.err, @r"
    call [Main]
    │ method inn.step:1:1   Main: [Order ?drink] [Serve ?drink]
    │ call [Order ?]
    │ │ method inn.step:2:1   Order ?drink: [Drink ?drink] [Stocked ?drink] One ?drink.
    │ exit [Order mead]
      in [Main]   inn.step:1:1
      in the query
    One mead.
    │ │ break in [Serve mead]   inn.step:8:1
    │ exit [Serve mead]
    ");
}

#[test]
fn the_debugger_stops_at_breakpoints_and_can_quit() {
    let run = quickstep("repl", &[], ":debug [set Seen = 1] [Main]\nb Stocked\nc\nc\nq\n:state\n");
    assert_has(&run.err, "call [Stocked ale]\n│ │ call [Stocked mead]\n");
    assert_eq!(run.out, "");
}

#[test]
fn debug_alone_replays_the_last_query() {
    let run = quickstep("repl", &[], "[set N = 0]\n[inc N] [Roll]\n:debug\nc\n:state\n");
    let roll = run.out.lines().nth(1).unwrap();
    assert_eq!(run.out, format!("yes\n{roll}\n{roll}\nN = 1\n"));
}

#[test]
fn tracing_at_the_prompt_lasts_until_it_is_turned_off() {
    let run = quickstep(
        "repl",
        &[],
        ":trace Drink\nDrink ale\n:trace off\nDrink mead\n:trace [Count 0]\nCount 1\n",
    );
    let calls: Vec<&str> = run.err.lines().filter(|line| line.contains("call [")).collect();
    assert_eq!(calls, ["call [Drink ale]", "call [Count 0]"]);
}

#[test]
fn break_does_nothing_when_nobody_is_watching() {
    for (command, input) in [("run", ""), ("repl", "Main\n")] {
        let run = quickstep(command, &[], input);
        assert_eq!((run.out.as_str(), run.err.as_str()), (STORY, ""));
    }
}

#[test]
fn a_caught_error_ends_the_calls_that_it_passes_through() {
    let story = "Main: [CallResult [Outer] ?] [Last [a b c d]]\nOuter: [Inner]\nInner: [Throw no]\n[fallible] Last [].";
    let run = Folder::with(&[("inn.step", story)]).pipe(&["run", "inn.step", "--trace"], "");
    assert_has(&run.err, "\n│ call [Last [a b c d]]\n│ fail [Last [a b c d]]\n");
}
