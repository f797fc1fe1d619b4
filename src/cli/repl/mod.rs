//! `quickstep repl`: queries, methods and commands, typed at a prompt or read from a pipe.
//!
//! Lines are gathered into entries. Before each one, the program is reloaded if a file has
//! changed. Nothing that goes wrong in an entry changes the program or its state.

mod changes;
mod commands;
mod editor;
mod entry;
mod help;
mod queries;
mod scan;
mod workspace;

use std::path::PathBuf;

use quickstep::{Engine, Error};

use self::changes::Moment;
use self::editor::Assistant;
use self::entry::{Entry, Gatherer};
use self::queries::{Action, Last};
use self::workspace::{Stamps, Workspace};
use super::options::Options;
use super::project::Project;
use super::prompt::{self, Input, Page, Prompt, Undo};
use super::session::Session;
use super::watch::WatchOptions;
use super::{Status, console};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    watch: WatchOptions,
}

struct Repl {
    session: Session,
    workspace: Workspace,
    stamps: Stamps,
    engine: Engine,
    /// A copy of the engine that still stands inside the last query, to find its other solutions.
    search: Option<Engine>,
    last: Option<Last>,
    /// The text of the last solution.
    passage: String,
    choices: Vec<String>,
    undo: Undo<Moment>,
    watch: WatchOptions,
    page: Page,
    status: Status,
    has_quit: bool,
}

/// From a pipe, the exit status tells of the worst that happened, as that of `run` does.
pub fn run(args: Args) -> Result<Status, Error> {
    if prompt::is_typed() {
        let version = env!("CARGO_PKG_VERSION");
        console::remark(&format!("Quickstep {version}. Try `NPC {{}}`, or type :help. Ctrl-D leaves."));
    }
    let mut repl = Repl::new(args)?;
    if prompt::is_typed() {
        repl.session.watchdog.catch_ctrl_c();
        std::thread::spawn(help::library_tasks);
    }
    repl.attempt(|repl| repl.greet(true));
    repl.converse()?;
    Ok(if prompt::is_typed() { Status::Ok } else { repl.status })
}

fn history_file() -> Option<PathBuf> {
    let folder = dirs::state_dir().or_else(dirs::data_local_dir)?;
    Some(folder.join("quickstep").join("history"))
}

impl Repl {
    fn new(args: Args) -> Result<Repl, Error> {
        let mut workspace = Workspace::new(args.options.paths.clone());
        let mut session = Session::new(args.options);
        let stamps = workspace.stamps(&session.options);
        let engine = match workspace.build(&mut session) {
            Err(error) if prompt::is_typed() && workspace.paths.iter().all(|path| path.exists()) => {
                let empty = session.load_project(&Project::read(&[])?, &[])?.engine;
                session.report(&error);
                console::remark("Nothing is loaded. Mend that and save the file, and it will be read again.");
                empty
            }
            built => built?,
        };
        Ok(Repl {
            session,
            workspace,
            stamps,
            engine,
            search: None,
            last: None,
            passage: String::new(),
            choices: Vec::new(),
            undo: Undo::new(),
            watch: args.watch,
            page: Page::default(),
            status: Status::Ok,
            has_quit: false,
        })
    }

    fn converse(&mut self) -> Result<(), Error> {
        let mut prompt = Prompt::new(Assistant::default())?.with_history(history_file());
        let mut gatherer = Gatherer::default();
        while !self.has_quit {
            if let Some(assistant) = prompt.helper() {
                assistant.learn(&self.engine);
            }
            match prompt.read(if self.engine.has_command_processor() { "> " } else { "step> " })? {
                // The empty lines of a paste only set its entries apart.
                Input::Text(text) => text.split('\n').for_each(|line| {
                    let entry = gatherer.add(line, self.engine.has_command_processor());
                    entry
                        .filter(|entry| !entry.trim().is_empty() || line == text)
                        .inspect(|entry| self.obey(entry));
                }),
                Input::Cancelled => {}
                Input::End => break,
            }
        }
        if let Some(unfinished) = gatherer.rest() {
            self.obey(&unfinished);
        }
        Ok(())
    }

    fn obey(&mut self, text: &str) {
        if self.has_quit {
            return;
        }
        let (entry, _) = entry::read(text, self.engine.has_command_processor());
        if !matches!(entry, Entry::Command { name: "reload" | "reset" | "quit" | "next", .. }) {
            self.reload_if_changed();
        }
        self.attempt(|repl| match entry {
            Entry::Empty => repl.repeat(),
            Entry::Comment => Ok(()),
            Entry::Command { name, argument } => commands::obey(repl, name, argument),
            Entry::Choice(number) => repl.choose(number),
            Entry::Words(line) => repl.perform(Action::Words(line.into()), repl.watch.clone()),
            Entry::Definition { task, text } => repl.define(task, text),
            Entry::Query(query) => repl.perform(Action::Query(query), repl.watch.clone()),
        });
    }

    fn attempt(&mut self, act: impl FnOnce(&mut Repl) -> Result<(), Error>) {
        if let Err(error) = act(self) {
            self.report(&error);
            self.status = Status::Error;
        }
    }

    /// A library's private tasks are not listed, so any capitalised word will do.
    fn could_be_task(&self, word: &str) -> bool {
        let is_name = word.starts_with(char::is_uppercase) && word.chars().all(scan::is_word_character);
        is_name || self.engine.tasks().iter().any(|task| task.name == word)
    }
}
