//! `stats`, in each of its formats.

use serde_json::{Value, json};

use crate::RISKY;
use crate::user::{Folder, label};

const INN: &str = "\
Main ?guest: [Guest ?guest] [= ?guest {name:?name}] ?name sat down by the fire.
[randomly]
[3] Guest {name:ann age:30}.
Guest {name:|<i>bo</i>| age:40}.
[default]
Guest {name:cy age:50}.
";

fn report(folder: &Folder, options: &str) -> Value {
    folder.run(&format!("stats . --seed 1 -n 1000 --format json {options}")).says(0, &[]).json().remove(0)
}

#[test]
fn it_counts_the_very_samples_that_run_prints() {
    let folder = Folder::of(RISKY);
    let results: Vec<_> =
        folder.run("run . --seed 1 -n 1000 --format json").json().iter().map(label).collect();
    let count = |label: &str| results.iter().filter(|result| *result == label).count();
    let first = |label: &str| results.iter().position(|result| result == label);
    let stats = report(&folder, "");
    assert_eq!((&stats["succeeded"], &stats["distinct"]), (&json!(count("Two") + count("Four")), &json!(2)));
    assert_eq!(
        (&stats["failed"], &stats["first_failure"]),
        (&json!(count("(fail)")), &json!(first("(fail)")))
    );
    let [error] = &stats["errors"].as_array().unwrap()[..] else { panic!("{stats}") };
    assert_eq!((&error["count"], &error["sample"]), (&json!(count("(error)")), &json!(first("(error)"))));
    assert_eq!(stats["outputs"][0]["count"], count("Two").max(count("Four")));
    assert_eq!(report(&folder, "--jobs 3"), stats);
}

#[test]
fn errors_at_one_place_are_one_kind() {
    let stats = report(&Folder::of("Main: [RandomIntegerInclusive 1 99 ?n] [Throw bad ?n]"), "");
    assert_eq!((stats["errors"].as_array().unwrap().len(), &stats["errors"][0]["count"]), (1, &json!(1000)));
}

#[test]
fn it_finds_phrases_lengths_values_and_unused_methods() {
    let stats = report(&Folder::of(INN), "-q 'Main ?guest' --of guest.age --of guest.name");
    assert_eq!(stats["phrases"], json!([{"text": "sat down by the fire", "count": 1000, "share": 1.0}]));
    assert_eq!((&stats["words"]["min"], &stats["words"]["max"]), (&json!(6.0), &json!(6.0)));
    let (ages, anns) = (&stats["of"][0]["numbers"], &stats["of"][1]["values"][0]);
    assert_eq!((&ages["median"], &ages["max"], &anns["text"]), (&json!(30.0), &json!(40.0), &json!("ann")));
    assert_eq!(ages["bins"][0]["count"], anns["count"]);
    let [unused] = &stats["unused_methods"].as_array().unwrap()[..] else { panic!("{stats}") };
    assert_eq!(
        (&unused["task"], &unused["line"], &stats["methods"]),
        (&json!("Guest"), &json!(6), &json!(4))
    );
}

#[test]
fn the_terminal_report_says_how_to_see_each_error() {
    let folder = Folder::of(RISKY);
    let text = folder.run("stats . --seed 1 -n 100").quiet();
    let recipe = text.lines().find_map(|line| line.split_once("unlucky (")).unwrap().0;
    folder.run(&format!("run . {recipe}")).says(2, &["unlucky"]);
}

#[test]
fn the_page_stands_alone_and_keeps_markup_as_text() {
    let folder = Folder::of(INN);
    let line = "stats . --seed 1 -n 100 -q '[Main ?guest] <script>' --of guest.name --html";
    folder.run(&format!("{line} page.html")).says(0, &["page.html"]);
    let page = std::fs::read_to_string(folder.path("page.html")).unwrap();
    assert!(page.contains("&lt;i&gt;bo&lt;/i&gt;") && page.contains("&lt;script&gt;"));
    assert!(["<i>", "<script", "src=", "href="].iter().all(|markup| !page.contains(markup)));
    assert_eq!(folder.run(line).quiet(), page);
    folder.run("stats --html main.step").says(2, &["stats.html"]);
}
