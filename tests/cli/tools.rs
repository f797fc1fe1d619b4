//! `check`, `test`, `new`, `reference` and `completions`.

use crate::ENDLESS;
use crate::user::Folder;

const COIN: &str = "[randomly]\nCoin: heads\n[2] Coin: tails\n";

#[test]
fn check_is_silent_on_a_good_program_and_runs_no_query() {
    assert_eq!(Folder::of("Main: [Throw never]").run("check main.step --deny-warnings").quiet(), "");
    assert_eq!(Folder::of("Greet: hi\n# ask: [Greet]\n").run("check").quiet(), "");
    Folder::empty().run("check").says(2, &["no `.step` or `.csv` file"]);
}

#[test]
fn warnings_fail_a_check_only_on_request() {
    let folder = Folder::of("Main: hi\nSpare: ho");
    folder.run("check").says(0, &["Spare", "0 errors, 1 warning."]);
    folder.run("check --deny-warnings").says(2, &["Spare"]);
}

#[test]
fn check_gives_json_to_editors() {
    let done = Folder::of("Main:\n  é [Gret]\n[end]").run("check main.step --format json").says(0, &[]);
    let [warning] = &done.json()[..] else { panic!("{done:?}") };
    assert_eq!(
        (warning["severity"].as_str(), warning["file"].as_str()),
        (Some("warning"), Some("main.step"))
    );
    assert_eq!((warning["line"].as_u64(), warning["column"].as_u64()), (Some(2), Some(6)));
    assert_eq!(
        Folder::empty().run("check lost.step --format json").says(2, &[]).json()[0]["severity"],
        "error"
    );
}

#[test]
fn each_kind_of_expectation_can_pass_and_can_fail() {
    let cases = [
        ("Write hi", "", "Fail"),
        ("[Write one] [NewLine] two", "prints: One\n# prints: Two", "[Write one]"),
        ("Fail", "fails", "Throw oops"),
        ("Throw out of range", "error: of range", "Throw other"),
        ("Throw anything", "error:", "[Unclosed"),
        ("Coin", "odds: 1/3 Heads\n# odds: 0.667 Tails", "[randomly] heads [or] tails [end]"),
        ("[Coin] [Fail]", "odds: 100% (fail)", "[RandomIntegerInclusive 1 1000 ?n] [= ?n 1]"),
        (
            "[RandomFloat 0 1 ?x] [< ?x 0.25] low",
            "odds: 0.25 Low\n# odds: 0.75 (fail)",
            "[RandomFloat 0 1 ?x] [< ?x 0.3] low",
        ),
    ];
    for (right, expectation, wrong) in cases {
        let folder = Folder::of(&format!(
            "# ask: {right}\n# {expectation}\n\n# ask: {wrong}\n# {expectation}\n{COIN}"
        ));
        let report = folder.run("test").says(1, &[]).out;
        assert!(
            report.ends_with("1 passed, 1 failed.\n") && report.contains(&format!(": {wrong}\n")),
            "{report}"
        );
    }
}

#[test]
fn a_failed_test_shows_a_diff() {
    let folder =
        Folder::of("Verse: Red. [NewLine] Blue.\n# ask: [Verse]\n# prints: Red.\n# prints: Green.\n");
    let expected = "\
FAILED main.step:2: [Verse]
             prints: Red.
  expected - prints: Green.
    actual + prints: Blue.

0 passed, 1 failed.
";
    assert_eq!(folder.run("test main.step").says(1, &[]).out, expected);
}

#[test]
fn each_test_starts_afresh() {
    let test = "# ask: [inc Gold] ^Gold\n# prints: 1\n";
    let folder = Folder::of(&format!("initially: [set Gold = 0]\n{ENDLESS}{test}# ask: [Spin]\n{test}"));
    assert!(folder.run("test --timeout 0.5").says(1, &["time"]).out.ends_with("2 passed, 1 failed.\n"));
    assert_eq!(folder.run("test --filter Gold").quiet(), "2 passed, 0 failed.\n");
}

#[test]
fn a_miswritten_test_is_an_error_and_never_a_pass() {
    let mistakes = [
        ("# print: Hi", "did you mean `# prints:`"),
        ("# prints Hi", "did you mean `# prints:`"),
        ("# Fails", "did you mean `# fails`"),
        ("\n# prints: Hi", "belongs to no test"),
        ("# fails\n# prints: Hi", "already expects"),
        ("# odds: half Hi", "not a probability"),
    ];
    for (lines, message) in mistakes {
        let folder = Folder::of(&format!("# ask: [Write ho]\n{lines}\n"));
        folder.run("test").says(2, &[message]);
        folder.run("check").says(0, &[message]);
    }
}

#[test]
fn a_data_comment_names_a_file_beside_it() {
    let source = "# data: Guest=data/guest.json\n# ask: [Write Guest]\n# prints: Ann\n";
    let folder = Folder::empty().with("p/main.step", source).with("p/data/guest.json", "\"Ann\"");
    assert_eq!(folder.run("test p").quiet(), "1 passed, 0 failed.\n");
}

#[test]
fn paths_are_one_program_unless_each_is_asked_for() {
    let folder =
        Folder::empty().with("a.step", "Name: a\n").with("b.step", "Name: b\n# ask: [Name]\n# prints: B\n");
    folder.run("test a.step b.step").says(1, &[]);
    assert_eq!(folder.run("test --each a.step b.step").quiet(), "1 passed, 0 failed.\n");
}

fn shelf(name: &str) -> Folder {
    let greet = "require Names.\n\n# Greets <b>someone</b>.\n#\n# ask: [Greet]\n# prints: Hello Ann\n[export] Greet: [Word] [Name]\n";
    Folder::empty()
        .with(&format!("{name}/greetings/greet.step"), greet)
        .with(&format!("{name}/greetings/private.step"), "# ask: [Word]\n# prints: Hello\nWord: hello\n")
        .with(&format!("{name}/names/names.step"), "[export] Name: Ann\n")
}

#[test]
fn a_library_is_tested_from_the_inside() {
    for (name, options) in
        [("stdlib", "stdlib/greetings"), ("stdlib", "stdlib"), ("mine", "mine/greetings --lib ./mine")]
    {
        assert_eq!(shelf(name).run(&format!("test {options}")).quiet(), "2 passed, 0 failed.\n");
        assert_eq!(shelf(name).run(&format!("check {options}")).quiet(), "");
    }
    shelf("stdlib").with("stdlib/names/spare.step", "Spare.").run("check stdlib/names").says(0, &["Spare"]);
}

#[test]
fn the_reference_comes_from_comments() {
    let page = shelf("mine").run("reference greetings --lib mine").quiet();
    let entry =
        "## `[Greet]`\n\nGreets \\<b>someone\\</b>.\n\n```step\n# ask: [Greet]\n# prints: Hello Ann\n```\n";
    assert!(page.ends_with(entry) && !page.contains("Word") && !page.contains("[Name]"), "{page}");
    assert!(Folder::empty().run("reference").quiet().contains("### `[Member "));
    Folder::empty().run("reference Nonesuch").says(2, &["Nonesuch"]);
}

#[test]
fn a_new_project_works_and_is_never_overwritten() {
    let folder = Folder::empty();
    assert!(folder.run("new inn").quiet().contains("quickstep run inn"));
    assert_eq!(folder.run("run inn -n 5").quiet().lines().count(), 5);
    assert_eq!(folder.run("check inn").quiet(), "");
    assert_eq!(folder.run("test inn").quiet(), "2 passed, 0 failed.\n");
    let folder = folder.with("inn/main.step", "Main: mine");
    folder.run("new inn").says(2, &["already holds"]);
    assert_eq!(folder.run("run inn/main.step").quiet(), "Mine\n");
}

#[test]
fn completions_know_the_options() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(Folder::empty().run(&format!("completions {shell}")).quiet().contains("deny-warnings"));
    }
}
