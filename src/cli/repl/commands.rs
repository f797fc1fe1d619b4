//! The commands that begin with a colon. Help, completion and hints all come from this table.

use quickstep::{Diagnostic, Error};

use super::queries::Action;
use super::{Repl, help};
use crate::cli::prompt::first_word;
use crate::cli::watch::WatchOptions;
use crate::cli::{console, odds, refusal, saves};

pub struct Command {
    pub name: &'static str,
    /// Its argument. Brackets mean that it may be left out.
    pub usage: &'static str,
    pub takes: Takes,
    pub summary: &'static str,
    run: fn(&mut Repl, &str) -> Result<(), Error>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Takes {
    Nothing,
    Path,
    Query,
    Words,
}

const fn command(
    name: &'static str,
    usage: &'static str,
    takes: Takes,
    summary: &'static str,
    run: fn(&mut Repl, &str) -> Result<(), Error>,
) -> Command {
    Command { name, usage, takes, summary, run }
}

/// Of several that begin alike, an abbreviation means the first.
pub static COMMANDS: [Command; 20] = {
    use Takes::{Nothing, Path, Query, Words};
    [
        command("help", "[NAME]", Words, "describes a task, a library or a command", show_help),
        command("next", "", Nothing, "gives the last query's next solution", |repl, _| repl.next_solution()),
        command("all", "[QUERY]", Query, "lists every solution, or all that are left", Repl::all_solutions),
        command("apropos", "WORD", Words, "lists the tasks that mention a word", apropos),
        command("odds", "[--of NAME] [QUERY]", Query, "gives the probability of each outcome", show_odds),
        command("load", "PATH", Path, "adds a file or a project folder", Repl::load),
        command("reload", "", Nothing, "reads the files again, and starts afresh", |repl, _| repl.reload()),
        command("reset", "", Nothing, "goes back to the initial state", |repl, _| repl.reset()),
        command("state", "[WORD]", Words, "shows the state, or the lines that hold a word", show_state),
        command("list", "[TASK]", Words, "shows a task's methods, or all that were typed", list),
        command("forget", "[TASK]", Words, "drops a task's typed methods, or all of them", Repl::forget),
        command("undo", "", Nothing, "takes back the last query or change", |repl, _| repl.take_back()),
        command("save", "[FILE]", Path, "saves the state and the choices on offer", save),
        command("restore", "[FILE]", Path, "goes back to a saved state", restore),
        command("seed", "[NUMBER]", Words, "sets the random seed, or shows the last query's", seed),
        command("trace", "[TASK…|off|[QUERY]]", Query, "shows calls as they happen", trace),
        command("debug", "[QUERY]", Query, "steps through a query, or replays the last", debug),
        command("profile", "[QUERY]", Query, "lists a query's calls and time, by task", profile),
        command("quit", "", Nothing, "leaves; so does Ctrl-D", quit),
        command("exit", "", Nothing, "the same as :quit", quit),
    ]
};

pub fn named(name: &str) -> Option<&'static Command> {
    let name = if name == "?" { "help".into() } else { name.to_lowercase() };
    COMMANDS.iter().find(|command| command.name.starts_with(&name))
}

pub fn obey(repl: &mut Repl, name: &str, argument: &str) -> Result<(), Error> {
    let Some(command) = named(name) else {
        let help = match help::closest(name, COMMANDS.iter().map(|command| command.name)) {
            Some(meant) => format!("did you mean `:{meant}`?"),
            None => "`:help` lists them".into(),
        };
        return Err(mistake(format!("there is no command `:{name}`"), help));
    };
    let Command { name, usage, .. } = command;
    if command.takes == Takes::Nothing && !argument.is_empty() {
        return Err(mistake(format!("`:{name}` takes no argument"), format!("type `:{name}` alone")));
    }
    if argument.is_empty() && usage.starts_with(char::is_uppercase) {
        return Err(mistake(format!("`:{name}` needs an argument"), format!("type `:{name} {usage}`")));
    }
    (command.run)(repl, argument)
}

pub fn mistake(message: impl Into<String>, help: impl std::fmt::Display) -> Error {
    refusal(Diagnostic::error(message).help(help))
}

fn show_help(repl: &mut Repl, topic: &str) -> Result<(), Error> {
    repl.page.text(&help::about(&repl.engine, topic)?);
    Ok(())
}

fn apropos(repl: &mut Repl, words: &str) -> Result<(), Error> {
    repl.page.text(&help::apropos(&repl.engine, words));
    Ok(())
}

fn show_odds(repl: &mut Repl, argument: &str) -> Result<(), Error> {
    // The option may come first, or last as it does on the command line.
    let (query, of) = match argument.split_once("--of ") {
        Some((before, after)) => {
            let (of, rest) = first_word(after);
            (format!("{before} {rest}"), Some(of))
        }
        None => (argument.into(), None),
    };
    let query = repl.query_or_last(query.trim())?;
    odds::show(&mut repl.engine.clone(), &repl.session, &query, of)
}

fn show_state(repl: &mut Repl, word: &str) -> Result<(), Error> {
    let mut lines = repl.engine.describe_state();
    lines.retain(|line| line.to_lowercase().contains(&word.to_lowercase()));
    match (lines.is_empty(), word) {
        (false, _) => console::print(&(lines.join("\n") + "\n")),
        (true, "") => console::remark("The state is empty."),
        (true, _) => console::remark(&format!("Nothing in the state mentions “{word}”.")),
    }
    Ok(())
}

fn list(repl: &mut Repl, task: &str) -> Result<(), Error> {
    if !task.is_empty() {
        let listing = repl.engine.clone().run(&format!("[verbatimCase] [Listing {task}]"))?;
        repl.page.text(&listing.map(|listing| listing.text).unwrap_or_default());
    } else if repl.workspace.typed.is_empty() {
        console::remark("No method has been typed.");
    } else {
        repl.workspace.typed.iter().for_each(|typed| console::print(&format!("{}\n", &*typed.source.text)));
    }
    Ok(())
}

fn save(repl: &mut Repl, file: &str) -> Result<(), Error> {
    saves::write(&mut repl.engine, &repl.passage, &saves::path(&repl.session, file))
}

fn restore(repl: &mut Repl, file: &str) -> Result<(), Error> {
    let path = saves::path(&repl.session, file);
    repl.change(":restore", |repl| {
        repl.passage = saves::read(&mut repl.engine, &repl.session, &path)?;
        Ok(())
    })?;
    repl.offer_choices()
}

fn seed(repl: &mut Repl, number: &str) -> Result<(), Error> {
    if number.is_empty() {
        let seed = repl.last.as_ref().map_or_else(|| repl.engine.reseed(), |last| last.seed);
        console::print(&format!("{seed}\n"));
        return Ok(());
    }
    let not_a_seed =
        |_| mistake(format!("`{number}` is not a seed"), "write a whole number, as in `:seed 7`");
    let seed = number.parse().map_err(not_a_seed)?;
    repl.session.options.seed = Some(seed);
    repl.engine.set_seed(seed);
    Ok(())
}

fn trace(repl: &mut Repl, argument: &str) -> Result<(), Error> {
    if argument.starts_with('[') {
        return watch_once(repl, argument, WatchOptions { trace: Some(Vec::new()), ..repl.watch.clone() });
    }
    let tasks: Vec<String> = argument.replace(',', " ").split_whitespace().map(String::from).collect();
    repl.watch.trace = match argument {
        "off" => None,
        "" if repl.watch.trace.is_some() => None,
        "on" => Some(Vec::new()),
        _ if tasks.iter().all(|task| repl.could_be_task(task)) => Some(tasks),
        _ => {
            let help = format!("to trace one query, write its brackets: `:trace [{argument}]`");
            return Err(mistake(format!("`{argument}` is not a list of tasks"), help));
        }
    };
    console::remark(&match &repl.watch.trace {
        None => "Tracing is off.".into(),
        Some(tasks) if tasks.is_empty() => "Tracing every task, until `:trace off`.".into(),
        Some(tasks) => format!("Tracing {}, until `:trace off`.", tasks.join(", ")),
    });
    Ok(())
}

fn debug(repl: &mut Repl, query: &str) -> Result<(), Error> {
    watch_once(repl, query, WatchOptions { debug: true, ..WatchOptions::default() })
}

fn profile(repl: &mut Repl, query: &str) -> Result<(), Error> {
    watch_once(repl, query, WatchOptions { profile: true, ..WatchOptions::default() })
}

fn watch_once(repl: &mut Repl, query: &str, watch: WatchOptions) -> Result<(), Error> {
    let action = if query.is_empty() { repl.rewind()? } else { Action::Query(query.into()) };
    repl.perform(action, watch)
}

fn quit(repl: &mut Repl, _: &str) -> Result<(), Error> {
    repl.has_quit = true;
    Ok(())
}
