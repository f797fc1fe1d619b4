//! The REPL, as it is used from a pipe and at a terminal.

mod prompt;

use prompt::{Folder, Run, assert_has};

const INN: &str = "\
initially: [set Gold = 3]

# Welcomes a guest by name.
Greet ?who: Hello, ?who.

[predicate]
Drink ale.
Drink mead.
Drink wine.

[fallible]
Afford ?price: [>= Gold ?price]
Roll: [RandomIntegerInclusive 1 1000000000 ?n] [Write ?n]
Door: A door. [AddButton \"Knock\" [Greet porter]] [AddButton \"Pay\" [Pay]]
Pay: [dec Gold] Paid.
";

fn inn() -> Folder {
    Folder::with(&[("inn.step", INN)])
}

fn session(input: &str) -> Run {
    inn().pipe(&["repl", "inn.step", "--seed", "1"], input)
}

#[test]
fn queries_show_text_bindings_yes_or_no() {
    let run = session("Greet ann\n[Greet bob] Come in.\nDrink ?d\nDrink ale\n# a comment\nDrink tea");
    assert_eq!(run.out, "Hello, ann.\nHello, bob. Come in.\n?d = ale\nyes\nno\n");
    assert_eq!(run.status, 1);
}

#[test]
fn the_exit_status_tells_of_the_worst_entry() {
    assert_eq!(session("Greet ann\n").status, 0);
    let run = session("Throw oops\nGreet ann\n");
    assert_eq!((run.out.as_str(), run.status), ("Hello, ann.\n", 2));
    let run = Folder::with(&[("bad.step", "Oops: [")]).pipe(&["repl", "bad.step"], "Write hi\n");
    assert_eq!((run.out.as_str(), run.status), ("", 2));
    assert_has(&run.err, "bad.step:1");
}

#[test]
fn further_solutions_come_one_at_a_time_or_all_at_once() {
    assert_eq!(session("Drink ?d\n;\n:next\n;\n").out, "?d = ale\n?d = mead\n?d = wine\nno more solutions\n");
    assert_eq!(session("Drink ?d\n:all\n").out, "?d = ale\n?d = mead\n?d = wine\n");
    let run = session(":all [Drink ?d] [inc Gold]\n:state\n");
    assert_eq!(run.out, "?d = ale\n?d = mead\n?d = wine\nGold = 3\n");
    assert_has(&run.err, "3 solutions");
}

#[test]
fn the_state_is_that_of_the_last_solution_shown() {
    let run = session("[Member ?n [10 20]] [inc Gold ?n]\n;\n;\n:state\n:undo\n:state\n");
    assert_eq!(run.out, "?n = 10\n?n = 20\nno more solutions\nGold = 23\nGold = 3\n");
}

#[test]
fn an_empty_line_repeats_the_last_query() {
    assert_eq!(session("\nPay\n\n:state\n").out, "Paid.\nPaid.\nGold = 1\n");
}

#[test]
fn entries_may_span_lines() {
    let run =
        session("Tale:\n  One.\n\n  Two.\n[end]\nTale\n[Greet\n  ann]\n[firstOf] [Fail]\n[or] b\n[end]\n");
    assert_eq!(run.out, "One.\n\nTwo.\nHello, ann.\nB\n");
    let unfinished = session("[Greet ann");
    assert_eq!((unfinished.out.as_str(), unfinished.status), ("", 2));
}

#[test]
fn typed_methods_last_until_they_are_forgotten() {
    let run =
        session("Drink tea.\nDrink tea\n:reload\nDrink tea\n:list\nPay\n:forget Drink\nDrink tea\n:state\n");
    assert_eq!(run.out, "yes\nyes\nDrink tea.\nPaid.\nno\nGold = 2\n");
    assert_has(&run.err, "Drink now has 4 methods");
}

#[test]
fn a_bad_definition_changes_nothing() {
    let run = session("Greet ?a ?b: Hi.\nWrite hello.\nGreet ann\n:list\n");
    assert_has(&run.err, "to ask instead, type `Write hello`");
    assert_eq!((run.out.as_str(), run.status), ("Hello, ann.\n", 2));
}

#[test]
fn undo_takes_back_queries_definitions_and_resets() {
    let run =
        session("Pay\nDrink tea.\n:reset\n:state\n:undo\n:state\n:undo\nDrink tea\n:undo\n:state\n:undo\n");
    assert_eq!(run.out, "Paid.\nGold = 3\nGold = 2\nno\nGold = 3\n");
    assert_has(&run.err, "nothing to take back");
}

#[test]
fn a_seed_means_what_it_does_for_run() {
    let expected = inn().pipe(&["run", "inn.step", "--seed", "7", "-q", "Roll"], "").out;
    let run = session("Roll\n:seed 7\nRoll\nRoll\n");
    let rolls: Vec<&str> = run.out.split_inclusive('\n').collect();
    assert_eq!(rolls[1], expected);
    assert!(rolls[0] != rolls[1] && rolls[1] != rolls[2]);
}

#[test]
fn an_error_names_a_seed_that_repeats_it() {
    let query = "[RandomIntegerInclusive 1 1000000000 ?n] [Throw ?n]";
    let run = session(&format!("Roll\nRoll\n{query}\n:seed\n"));
    let seed = run.out.lines().last().unwrap();
    assert_has(&run.err, &format!("seed {seed}"));
    let again = inn().pipe(&["run", "inn.step", "--seed", seed, "-q", query], "");
    assert_eq!(run.err.lines().next(), again.err.lines().next());
}

#[test]
fn a_no_is_explained() {
    let run = session("Afford 50\n");
    assert_eq!(run.out, "no\n");
    assert_has(&run.err, "[>= Gold ?price]");
    assert_has(&run.err, "?price = 50");
}

#[test]
fn choices_are_numbered_and_outlast_mistakes() {
    let run = session("Door\n7\nFail\nNew: text\n2\n:undo\n1\n");
    let offer = "  1. Knock\n  2. Pay\n";
    assert_eq!(run.out, format!("A door.\n{offer}no\nPaid.\n{offer}Hello, porter.\n"));
    assert_has(&run.err, "from 1 to 2");
}

#[test]
fn a_program_may_greet_and_read_lines_itself() {
    let game = "AfterProjectLoad ?first: [EnvironmentOption commandProcessor Obey] First: ?first\n\
                Obey [go ?way]: You go ?way.\nObey ?: Pardon?";
    let run = Folder::with(&[("game.step", game)])
        .pipe(&["repl", "game.step"], "go north\nsay: [hello.\n[Write query]\n:reload\n");
    assert_eq!(run.out, "First: True\nYou go north.\nPardon?\nQuery\nFirst: False\n");
}

#[test]
fn load_adds_files_and_folders_once() {
    let folder = inn();
    folder.write("more drinks.step", "Drink tea.");
    folder.write("cellar/cider.step", "Drink cider.");
    let input =
        "Pay\n:load more drinks.step\n:load cellar\n:load ./inn.step\n:load lost.step\n:all Drink ?d\n:state";
    let run = folder.pipe(&["repl", "inn.step"], input);
    assert_eq!(run.out, "Paid.\n?d = ale\n?d = mead\n?d = wine\n?d = tea\n?d = cider\nGold = 2\n");
    assert_has(&run.err, "lost.step");
}

#[test]
fn a_saved_state_brings_back_choices_and_chance() {
    let folder = inn();
    let first = folder.pipe(&["repl", "inn.step"], "Pay\nDoor\n:save\nRoll\n");
    let second = folder.pipe(&["repl", "inn.step"], ":restore inn.save.json\n:state\nRoll\n");
    let roll = first.out.lines().last().unwrap();
    assert_eq!(second.out, format!("  1. Knock\n  2. Pay\nGold = 2\n{roll}\n"));
}

#[test]
fn help_knows_commands_built_ins_libraries_and_the_program() {
    assert_has(&session("help").out, ":restore [FILE]");
    assert_has(&session(":help Greet").out, "Welcomes a guest by name.");
    assert_has(&session(":help member").out, "[Member ");
    assert_has(&session(":help NPC").out, "[NPC ");
    assert_has(&session(":apropos GUEST by name").out, "[Greet ?who]  Welcomes a guest by name.");
    assert_has(&session(":help Gret").err, "did you mean `Greet`?");
    assert_has(&session(":relaod").err, "did you mean `:reload`?");
}

#[test]
fn odds_are_of_a_query_or_of_the_last_one() {
    assert_has(&session(":odds [randomly] heads [or] tails [end]").out, "50");
    assert_has(&session("RandomIntegerInclusive 1 4 ?n\n:odds --of n").out, "25");
}

#[test]
fn odd_input_is_survived() {
    let run = inn().pipe(
        &["repl", "inn.step"],
        b"\xef\xbb\xbfGreet ann\r\n\xff\xfe]]\\\n:\n:seed x\n;\n9\nGreet bob\n:quit\nPay",
    );
    assert!(run.out.starts_with("Hello, ann.\n") && run.out.ends_with("Hello, bob.\n"), "{run:?}");
    assert_eq!(run.status, 2);
}

#[cfg(unix)]
mod at_a_terminal {
    use super::prompt::terminal::Terminal;
    use super::*;

    const UP: &str = "\x1b[A";
    const CTRL_C: &str = "\x03";

    fn open(folder: &Folder) -> Terminal {
        Terminal::open(folder, 200, &["repl", "inn.step"])
    }

    #[test]
    fn ctrl_c_stops_a_query_or_a_line_and_loses_nothing() {
        let folder = inn();
        let mut terminal = open(&folder);
        terminal.enter("Pay");
        terminal.submit("[inc Gold 100] [Log spinning] [CountAttempts ?] [Fail]\r");
        terminal.see("spinning");
        terminal.press(CTRL_C);
        assert_has(&terminal.until_prompt(), "Stopped");
        terminal.submit(&format!("[Pay{CTRL_C}"));
        terminal.until_prompt();
        assert_eq!(terminal.enter(":state"), "Gold = 2");
        terminal.leave();
    }

    #[test]
    fn history_lasts_between_sessions() {
        let folder = inn();
        let mut terminal = open(&folder);
        terminal.enter("[Greet\r  ann]");
        terminal.leave();
        assert_eq!(open(&folder).enter(UP), "Hello, ann.");
    }

    #[test]
    fn tab_completes_tasks_variables_commands_and_paths() {
        let folder = inn();
        folder.write("cellar.step", "Cellar: Dark.");
        let mut terminal = open(&folder);
        assert_eq!(terminal.enter("[= ?guest ann] [gree\t ?g\t]"), "Hello, ann.\n?guest = ann");
        assert_eq!(terminal.enter(":loa\t cel\t"), "Loaded cellar.step.");
        assert_eq!(terminal.enter("Cella\t"), "Dark.");
    }

    #[test]
    fn typing_shows_colours_hints_and_matching_brackets() {
        let folder = inn();
        let mut terminal = open(&folder);
        terminal.press("[Greet ");
        terminal.see("\x1b[36mGreet\x1b[0m \x1b[2m?who");
        terminal.press("ann]");
        terminal.see("\x1b[1m\x1b[4m[");
    }

    #[test]
    fn a_paste_is_taken_an_entry_at_a_time() {
        let folder = inn();
        let answer = open(&folder).enter("\x1b[200~Pay\n\nTale:\n  The end.\n[end]\n\nTale\n\x1b[201~");
        assert_eq!(answer, "Paid.\nDefined Tale.\nThe end.");
    }

    #[test]
    fn an_edited_file_is_reloaded_unless_it_is_broken() {
        let folder = inn();
        let mut terminal = open(&folder);
        terminal.enter("Pay");
        terminal.enter("Greet ann");
        folder.write("inn.step", &INN.replace("Hello", "Good day"));
        assert_eq!(terminal.enter(""), "Reloaded inn.step.\nGood day, ann.");
        assert_eq!(terminal.enter(":state"), "Gold = 2");
        folder.write("inn.step", "Greet ?who: [Oops");
        let answer = terminal.enter("");
        assert!(answer.contains("inn.step:1") && answer.ends_with("Good day, ann."), "{answer}");
        folder.write("inn.step", &INN.replace("= 3", "= 50"));
        assert_has(&terminal.enter(":state"), "new initial state.\nGold = 50");
    }

    #[test]
    fn a_project_that_starts_broken_loads_once_it_is_mended() {
        let folder = Folder::with(&[("inn/main.step", "Main: [Oops")]);
        let mut terminal = Terminal::open(&folder, 200, &["repl", "inn"]);
        assert_has(&terminal.greeting, "inn/main.step:1");
        folder.write("inn/main.step", "Main: [Guest]");
        folder.write("inn/guest.step", "Guest: Mended.");
        assert!(terminal.enter("Main").ends_with("Mended."));
    }

    #[test]
    fn break_starts_the_debugger() {
        let folder = inn();
        let mut terminal = open(&folder);
        terminal.enter("Visit ?who: Knock. [Break] [Greet ?who]");
        assert_has(&terminal.enter("Visit ann"), "break");
        assert_has(&terminal.enter("where"), "in [Visit ann]");
        assert_eq!(terminal.enter("text"), "Knock.");
        assert_eq!(terminal.enter("c"), "Knock. Hello, ann.");
    }
}
