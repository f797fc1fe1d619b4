//! `quickstep play`, as it is used from a pipe and at a terminal.

mod prompt;

use prompt::{Folder, Run, assert_has};

const CAVE: &str = "\
initially: [set Depth = 0]
Main: You stand in a cave.
Button \"Dig deeper\" [Dig]: [< Depth 3]
Button \"Roll a die\" [Roll]: [< Depth 3]
Button \"Light the fuse\" [Explode]: [< Depth 3]
Dig: [inc Depth] [sequence] Soil. [or] Clay. [or] Gold! [end]
Roll: [RandomIntegerInclusive 1 1000000000 ?n] Rolled ?n.
Explode: [inc Depth] [Throw boom]
";
const OFFER: &str = "\n  1. Dig deeper\n  2. Roll a die\n  3. Light the fuse\n\n";

fn cave() -> Folder {
    Folder::with(&[("cave.step", CAVE)])
}

fn play(folder: &Folder, input: &str) -> Run {
    folder.pipe(&["play", "cave.step"], input)
}

/// The story's own lines, without the choices and the answers.
fn story(run: &Run) -> Vec<&str> {
    run.out.lines().filter(|line| !line.is_empty() && !line.starts_with([' ', '>'])).collect()
}

#[test]
fn a_story_runs_until_it_offers_no_choice() {
    let run = play(&cave(), "1\n1\n1\n1\n");
    let dig = format!("{OFFER}> Dig deeper\n\n");
    assert_eq!(run.out, format!("You stand in a cave.\n{dig}Soil.\n{dig}Clay.\n{dig}Gold!\n"));
    assert_eq!((run.err.as_str(), run.status), ("", 0));
}

#[test]
fn only_the_last_two_hundred_turns_can_be_taken_back() {
    let run = play(&cave(), &("2\n".repeat(201) + &":undo\n".repeat(201)));
    assert_eq!(run.err.matches("Took back one turn.").count(), 200);
    assert!(run.err.ends_with("There is no turn to take back.\n"));
}

#[test]
fn the_end_of_the_input_is_a_clean_exit() {
    let run = play(&cave(), "");
    assert_eq!((run.out, run.status), (format!("You stand in a cave.\n{OFFER}"), 0));
}

#[test]
fn a_choice_may_be_typed_in_words_and_a_slip_costs_nothing() {
    let run = play(&cave(), "0\n4\n-1\n99999999999999999999999\ndance\n\n DIG deeper. \r\ndig\n");
    assert_eq!(story(&run), ["You stand in a cave.", "Soil.", "Clay."]);
    assert_eq!((run.err.matches("from 1 to 3").count(), run.status), (5, 0));
}

#[test]
fn an_error_costs_nothing() {
    let run = play(&cave(), "3\n3\n3\n1\n");
    assert_eq!(story(&run), ["You stand in a cave.", "Soil."]);
    assert_has(&run.err, "boom");
    assert_eq!(run.status, 2);
}

#[test]
fn a_turn_whose_choices_cannot_be_found_is_taken_back() {
    let folder =
        Folder::with(&[("cave.step", &format!("{CAVE}Button odd [Dig]: [> Depth 0] [Throw broken]"))]);
    let run = play(&folder, "1\n2\n");
    assert_has(&run.err, "broken");
    assert!(story(&run)[1].starts_with("Rolled"));
}

#[test]
fn undo_goes_back_to_the_start_and_does_not_reroll() {
    let run = play(&cave(), "1\n2\nundo\n2\n:undo\nundo\nundo\n1\n");
    let roll = story(&run)[2];
    let start = "You stand in a cave.";
    assert_eq!(story(&run), [start, "Soil.", roll, "Soil.", roll, "Soil.", start, "Soil."]);
    assert_has(&run.err, "no turn to take back");
}

#[test]
fn a_game_saved_at_any_turn_goes_on_in_the_same_way() {
    let folder = cave();
    let turns = ["2\n", "1\n", "2\n", "2\n", "1\n", "2\n", "1\n"];
    let seeded = |input: String| folder.pipe(&["play", "cave.step", "--seed", "5"], input);
    let whole = seeded(turns.concat());
    for turn in 0..turns.len() {
        seeded(turns[..turn].concat() + "save\n");
        let rest = turns[turn..].concat();
        assert_eq!(story(&play(&folder, &format!("load\n{rest}")))[1..], story(&whole)[turn..]);
        let resumed = folder.pipe(&["play", "cave.step", "--load", "cave.save.json"], rest);
        assert_eq!(story(&resumed), story(&whole)[turn..]);
    }
}

#[test]
fn a_bad_save_is_refused_and_changes_nothing() {
    let folder = cave();
    play(&folder, "save good.json\n");
    let good = folder.read("good.json");
    folder.write("cut.json", &good[..good.len() / 2]);
    folder.write("other.json", "{\"name\": \"shopping\"}");
    folder.write("newer.json", &good.replace("\"version\":1", "\"version\":99"));
    for (file, cause) in [
        ("cut.json", "damaged"),
        ("other.json", "not a saved"),
        ("newer.json", "newer"),
        ("lost.json", "no such"),
    ] {
        let run = play(&folder, &format!("1\nload {file}\n1\n"));
        assert_eq!(story(&run), ["You stand in a cave.", "Soil.", "Clay."]);
        assert_has(&run.err, file);
        assert_has(&run.err, cause);
    }
}

#[test]
fn saving_replaces_only_saves_and_leaves_no_litter() {
    let folder = cave();
    let run = play(&folder, "save cave.step\nsave no/such/folder.json\nsave my game\n1\nsave my game\n");
    assert_has(&run.err, "is not a saved state");
    assert_has(&run.err, "cannot write `no/such/folder.json`");
    assert_eq!(folder.read("cave.step"), CAVE);
    assert_has(&folder.read("my game"), "Soil.");
    assert_eq!(folder.0.path().read_dir().unwrap().count(), 2);
}

#[test]
fn a_mistyped_choice_is_not_taken_for_a_save() {
    let folder = Folder::with(&[("cave.step", "Main: [AddButton \"Save the child\" [Main]] Splash.")]);
    assert_has(&play(&folder, "Save the kid\n:save slot\n").err, "`Save the kid` is not a choice");
    assert_has(&folder.read("slot"), "Splash.");
    assert_eq!(folder.0.path().read_dir().unwrap().count(), 2);
}

#[test]
fn a_game_that_reads_words_gets_all_but_the_colon_commands() {
    let game = "AfterProjectLoad ?: [EnvironmentOption commandProcessor Obey] [set Turns = 0] Welcome.\n\
                Obey ?words: [inc Turns] ^Turns: ?words";
    let run = play(&Folder::with(&[("cave.step", game)]), "go north\nundo\n:undo\nsave\n:quit\nlook\n");
    assert_eq!(story(&run), ["Welcome.", "1: go north", "2: undo", "1: go north", "2: save"]);
}

#[test]
fn the_opening_may_be_any_query() {
    let folder = Folder::with(&[("cave.step", "Start: Here. [AddButton \"Go\" [Write there]]")]);
    assert_eq!(story(&folder.pipe(&["play", "cave.step", "-q", "Start"], "1")), ["Here.", "There"]);
    assert_eq!(folder.pipe(&["play", "cave.step", "-q", "Fail"], "").status, 1);
    let run = play(&folder, "");
    assert_has(&run.err, "Start");
    assert_eq!(run.status, 2);
}

#[cfg(unix)]
#[test]
fn a_terminal_gets_wrapped_text_and_survives_ctrl_c() {
    let source =
        "Main: A <b>long</b> low room opens before you.\nButton \"Walk in and look about you\" [Main].";
    let folder = Folder::with(&[("room.step", source)]);
    let mut terminal = prompt::terminal::Terminal::open(&folder, 22, &["play", "room.step"]);
    let page =
        "A \x1b[1mlong\x1b[22m low room opens\nbefore you.\n\x1b[0m\n  1. Walk in and look\n     about you";
    assert_has(&terminal.greeting, page);
    terminal.submit("\x03");
    assert_has(&terminal.until_prompt(), ":quit");
    assert_eq!(terminal.enter("1"), page);
    terminal.leave();
}
