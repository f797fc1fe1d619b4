//! Single queries: which runs, what is printed, the exit status and the limits.

use serde_json::json;

use crate::ENDLESS;
use crate::user::Folder;

#[test]
fn a_file_or_a_query_alone_means_run() {
    let folder = Folder::of("Main: hello, world.");
    for line in ["run main.step", "main.step", ".", "--seed 3 main.step", "-q 'Write |Hello, world.|'"] {
        assert_eq!(folder.run(line).quiet(), "Hello, world.\n", "{line}");
    }
    folder.run("chek main.step").says(2, &["check"]);
    folder.run("lost.step").says(2, &["lost.step", "no such file"]);
}

#[test]
fn with_no_query_it_runs_the_only_main_task_or_lists_them() {
    assert_eq!(Folder::of("[main] Tale: once").run("run .").quiet(), "Once\n");
    Folder::of("[main] Tale: once\n[main] Song: la").run("run .").says(2, &["Tale", "Song"]);
}

#[test]
fn a_library_task_in_the_wrong_case_is_pointed_out() {
    Folder::empty().run("run -q 'Npc {}'").says(2, &["did you mean `NPC`"]);
}

#[test]
fn queries_share_one_state_and_go_on_after_trouble() {
    let folder = Folder::of("initially: [set Gold = 0]\n[main] Earn: [inc Gold] ^Gold");
    assert_eq!(folder.run("run . -q Earn -q '[Earn] [Fail]' -q Earn").says(1, &[]).out, "1\n2\n");
    assert_eq!(folder.run("run . -q 'Throw oops' -q '[Earn' -q Fail -q Earn").says(2, &["oops"]).out, "1\n");
}

#[test]
fn a_silent_query_shows_its_bindings() {
    assert_eq!(Folder::empty().run("run -q '[= ?x [a 1]] [= ?y b]'").quiet(), "?x = [a 1]\n?y = b\n");
}

#[test]
fn json_has_one_line_for_each_result() {
    let queries = "-q '[= ?who {age:38 pets:[cat] home:?home}] hi' -q Fail -q 'Throw oops'";
    let done = Folder::empty().run(&format!("run --format json {queries}")).says(2, &[]);
    let [ok, fail, error] = &done.json()[..] else { panic!("{done:?}") };
    let bindings = json!({"who": {"age": 38, "pets": ["cat"], "home": null}, "home": null});
    assert_eq!(*ok, json!({"status": "ok", "text": "Hi", "bindings": bindings}));
    assert_eq!(*fail, json!({"status": "fail"}));
    assert_eq!(error["status"], "error");
    assert!(error["message"].as_str().unwrap().contains("oops"));
}

#[test]
fn a_load_error_prints_no_result() {
    let done = Folder::of("Main: fine\nBroken: [Write\n").run("run main.step --format json");
    assert_eq!(done.says(2, &["main.step:2"]).out, "");
}

#[test]
fn a_failure_is_explained() {
    let folder = Folder::of("[main] [predicate] Adult ?age: [>= ?age 18]");
    assert_eq!(folder.run("run . -q 'Adult 12'").says(1, &["[>= ?age 18]", "?age = 12"]).out, "");
}

#[test]
fn an_error_names_the_seed_that_repeats_it() {
    let folder = Folder::of("Main: [RandomIntegerInclusive 1 1000000 ?n] [Throw ?n]");
    let first = folder.run("run .");
    let recipe = first.err.split("run with `").nth(1).unwrap().split('`').next().unwrap();
    assert_eq!(folder.run(&format!("run . {recipe}")), first);
}

#[test]
fn without_a_seed_runs_differ() {
    let roll = || Folder::empty().run("run -q 'RandomFloat 0 1 ?x'").quiet();
    assert_ne!(roll(), roll());
}

#[test]
fn limits_stop_one_query_and_spare_the_next() {
    let folder = Folder::of(&format!("{ENDLESS}[main] Grow ?x: [Grow [?x]] ?x"));
    for (options, cause) in [
        ("Spin --max-steps 1000", "steps"),
        ("Spin --timeout 0.5", "time"),
        ("'Grow a' --max-memory 8MiB", "memory"),
    ] {
        assert_eq!(
            folder.run(&format!("run . -q {options} -q 'Write next'")).says(2, &[cause]).out,
            "Next\n"
        );
    }
}

#[test]
fn limits_hold_while_loading() {
    let folder = Folder::of(&format!("{ENDLESS}initially: [Spin]"));
    folder.run("check --timeout 0.05").says(2, &["time"]);
    folder.run("run . --max-steps 1000").says(2, &["steps"]);
    Folder::of("Grow ?x: [Grow [?x]]\ninitially: [Grow a]")
        .run("play . --max-memory 4MiB")
        .says(2, &["4 MiB"]);
}

#[test]
fn a_bad_option_says_how_to_write_it() {
    let options = [
        ("--timeout 0", "2.5"),
        ("--columns a", "--format csv"),
        ("--timeout nan", "2.5"),
        ("--max-memory lots", "64MiB"),
        ("--data x.json", "World="),
    ];
    for (option, example) in options {
        Folder::empty().run(&format!("run {option}")).says(2, &[example]);
    }
}

#[test]
fn data_and_libraries_come_from_files() {
    let folder = Folder::of("require Greetings.\nMain: [= Hero {name:?name}] [Greet ?name]")
        .with("hero.json", r#"{"name": "Ann"}"#)
        .with("shelf/greetings/all.step", "[export] Greet ?who: Hello, ?who.");
    assert_eq!(folder.run("run main.step --lib shelf --data Hero=hero.json").quiet(), "Hello, Ann.\n");
    folder.run("run main.step --lib attic").says(2, &["attic"]);
}

#[test]
fn a_log_goes_to_standard_error_and_cannot_steer_the_terminal() {
    let done = Folder::of("Main: [Log |\u{1b}[2J|] |\u{1b}|").run("run .").says(0, &["␛[2J"]);
    assert_eq!(done.out, "\u{1b}\n");
}

#[test]
fn a_scene_for_a_misspelt_event_gets_a_warning() {
    let story = "require Drama.\nBeat cellar {}.\nScene celar: [firstOf] Dark. [end]\nScene prologue: Dusk.\n\
                 Main: [Scene prologue] [BeginStory beats]";
    let done = Folder::of(story).run("run .").says(0, &["Scene for celar", "Did you mean cellar?"]);
    assert!(!done.err.contains("prologue"), "{}", done.err);
}

#[test]
fn a_misspelt_feature_of_a_persona_gets_a_warning() {
    let run = |features| Folder::empty().run(&format!("run -q 'Persona {{setting:walled_port {features}}}'"));
    run("ocupation:knight").says(0, &["did you mean occupation?"]);
    run("occupation:knight gold:3").quiet();
}
