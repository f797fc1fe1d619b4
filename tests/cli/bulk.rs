//! Many samples of one query, and tables of them.

use std::collections::HashSet;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::user::{Folder, label};
use crate::{ENDLESS, RISKY};

const ROLL: &str = "run --seed 7 -q 'RandomIntegerInclusive 1 1000000 ?n'";

#[test]
fn each_sample_starts_from_the_state_before_it() {
    let done = Folder::empty().run("run -q '[set Gold = 5] start' -q '[inc Gold] ^Gold' -n 3");
    assert_eq!(done.quiet(), "Start\n6\n6\n6\n");
}

#[test]
fn a_job_can_be_split() {
    let roll = |options: &str| Folder::empty().run(&format!("{ROLL} {options}")).quiet();
    let whole = roll("-n 10");
    assert_eq!(whole.lines().collect::<HashSet<_>>().len(), 10);
    assert_eq!(roll("") + &roll("--skip 1") + &roll("--skip 2 -n 8") + &roll("-n 0"), whole);
}

#[test]
fn every_number_of_threads_gives_the_same_bytes() {
    let folder = Folder::of(RISKY);
    for options in ["", "--format json", "--format csv", "--unique"] {
        let line = |jobs| {
            format!("run . -q '[Main] [RandomFloat 0 1 ?x] ?x' --seed 2 -n 5000 {options} --jobs {jobs}")
        };
        let alone = folder.run(&line(1));
        assert!(alone.out.lines().count() > 2000);
        assert!([0, 2, 7].into_iter().all(|jobs| folder.run(&line(jobs)) == alone), "{options}");
    }
}

#[test]
fn trouble_is_shown_once_and_counted() {
    let folder = Folder::of(RISKY);
    let done = folder.run("run . --seed 1 -n 400 --format json");
    let results: Vec<_> = done.json().iter().map(label).collect();
    let count = |label: &str| results.iter().filter(|result| *result == label).count();
    let failed = format!("{} of 400 samples failed.", count("(fail)"));
    let stopped = format!("{} of 400 samples stopped with an error.", count("(error)"));
    let done = done.says(2, &[&failed, &stopped]);
    assert_eq!((results.len(), done.err.matches("run with `").count()), (400, 2));
    for recipe in done.err.split("run with `").skip(1).map(|rest| rest.split('`').next().unwrap()) {
        assert_ne!(folder.run(&format!("run . {recipe}")).status, 0);
    }
}

#[test]
fn unique_samples_on_until_it_has_enough_or_runs_out() {
    let roll = |count| {
        Folder::empty().run(&format!("run --seed 1 -q 'RandomIntegerInclusive 1 50 ?n' --unique -n {count}"))
    };
    let all = roll(50).quiet();
    assert_eq!((all.lines().count(), all.lines().collect::<HashSet<_>>().len()), (50, 50));
    assert_eq!(roll(51).says(0, &["ran out after 50 different results"]).out, all);
}

#[test]
fn the_limits_hold_on_every_thread() {
    let folder = Folder::of(&format!("{ENDLESS}Grow ?x: [Grow [?x]]"));
    for (options, cause) in [
        ("Spin --timeout 0.05", "time limit"),
        ("Spin --max-steps 1000", "1000 steps"),
        ("'Grow a' --max-memory 4MiB", "4 MiB"),
    ] {
        folder.run(&format!("run . -n 6 --jobs 3 -q {options}")).says(2, &[cause, "6 of 6 samples stopped"]);
    }
}

#[test]
fn a_closed_pipe_ends_an_endless_job_quietly() {
    for jobs in [1, 2] {
        let folder = Folder::empty();
        let mut command = folder.command(&format!("{ROLL} -n 1000000000000 --jobs {jobs}"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let first = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let end = child.wait_with_output().unwrap();
        assert!(first.starts_with("?n = "));
        assert_eq!((end.status.code(), end.stderr), (Some(0), Vec::new()));
    }
}

#[test]
fn a_warning_is_given_once_however_many_samples_raise_it() {
    assert_eq!(Folder::empty().run("run -q 'Warn careful' -n 50").err.matches("warning").count(), 1);
}

#[test]
fn a_table_has_a_column_for_each_variable_and_feature() {
    let query = r#"[= ?who {name:|Ann "Red", Jr| home:{town:york} pets:[cat dog]}] [= ?n -3] hello"#;
    let done = Folder::empty().run(&format!("run -q 'set Ready = true' -q '{query}' -n 2 --format csv"));
    let row = "Hello,\"Ann \"\"Red\"\", Jr\",york,[cat dog],-3\n";
    assert_eq!(done.quiet(), format!("text,who.name,who.home.town,who.pets,n\n{row}{row}"));
}

#[test]
fn text_that_looks_like_a_formula_stays_text() {
    let done = Folder::empty()
        .run("run --format csv -q '[= ?a |=1+1|] [= ?b |@SUM(A1)|] [= ?c |-2+3|] [= ?d |+x|]'");
    assert_eq!(done.quiet(), "a,b,c,d\n'=1+1,'@SUM(A1),'-2+3,'+x\n");
}

#[test]
fn rows_may_differ_in_their_features() {
    let folder = Folder::empty();
    assert_eq!(folder.run("run --format csv -q '= ?x {a:1}' -q '= ?x {b:2}'").quiet(), "x.a,x.b\n1,\n,2\n");
    let chosen = folder.run("run --format csv --bom --columns x.b,x.a -q '= ?x {a:1 b:2 c:3}'");
    assert_eq!(chosen.quiet(), "\u{feff}x.b,x.a\n2,1\n");
    let first_rows = "-q '= ?x 1' ".repeat(1000);
    folder.run(&format!("run --format csv {first_rows} -q '= ?late 1'")).says(0, &["`late` is left out"]);
}

#[test]
fn a_result_with_nothing_for_the_columns_still_has_a_row() {
    for query in
        ["'[RandomElement [{age:3} {kind:dog}] ?pet]' --columns pet.age", "'[randomly] hi [or] [end]'"]
    {
        let table = Folder::empty().run(&format!("run --format csv -n 20 --seed 1 -q {query}")).quiet();
        assert!(table.lines().count() == 21 && table.contains("\"\"\n"), "{table}");
    }
}
