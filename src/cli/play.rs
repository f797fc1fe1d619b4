//! `quickstep play`: print the story so far, offer its choices, read one, and repeat.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use quickstep::{Diagnostic, Engine, Error, Outcome, Snapshot};

use super::options::Options;
use super::prompt::{self, Input, Page, Prompt, Undo, first_word};
use super::session::Session;
use super::watch::{Watch, WatchOptions};
use super::{Status, console, refusal, saves};

const HELP: &str = "\
Type the number of a choice, or its first words. Or:
  :look         show the last passage again
  :undo         take back the last turn
  :save [FILE]  save the game
  :load [FILE]  go back to a saved game
  :quit         stop playing";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    options: Options,
    /// The query that opens the story. By default, the one that `run` would choose
    #[arg(short, long, allow_hyphen_values = true)]
    query: Option<String>,
    /// Goes on from a saved game
    #[arg(long, value_name = "FILE", conflicts_with = "query")]
    load: Option<PathBuf>,
    /// Wraps the text at this many columns, instead of at the terminal's edge
    #[arg(long, value_name = "COLUMNS", value_parser = clap::value_parser!(u16).range(10..))]
    width: Option<u16>,
    #[command(flatten)]
    watch: WatchOptions,
}

struct Game {
    session: Session,
    engine: Engine,
    page: Page,
    /// The text of the latest turn.
    passage: String,
    choices: Vec<String>,
    undo: Undo<(Snapshot, String)>,
    status: Status,
}

pub fn run(args: Args) -> Result<Status, Error> {
    let session = Session::new(args.options);
    let mut engine = session.start()?;
    let watch = Watch::attach(&args.watch, &mut engine);
    let mut game = Game {
        session,
        engine,
        page: Page { width: args.width.map(usize::from), styled: true },
        passage: String::new(),
        choices: Vec::new(),
        undo: Undo::new(),
        status: Status::Ok,
    };
    match &args.load {
        Some(file) => game.passage = game.resume(file)?,
        None => game.open(args.query)?,
    }
    if game.status == Status::Ok {
        game.play()?;
    }
    watch.report();
    Ok(game.status)
}

impl Game {
    /// Runs `AfterProjectLoad` and the opening query. A story needs at least one way to begin.
    fn open(&mut self, query: Option<String>) -> Result<(), Error> {
        let greeting = self.session.watchdog.guard(|| self.engine.after_load(true));
        let begins_itself = greeting.is_some() || self.engine.has_command_processor();
        self.passage = greeting.and_then(|outcome| self.text_of(outcome)).unwrap_or_default();
        match query.map_or_else(|| self.engine.main_query(), Ok) {
            Ok(query) => {
                self.session.prepare(&mut self.engine, &query)?;
                let outcome = self.session.watchdog.guard(|| self.engine.run(&query));
                let opening = self.text_of(outcome).unwrap_or_default();
                self.passage = format!("{}\n\n{opening}", self.passage.trim_end()).trim_matches('\n').into();
                Ok(())
            }
            Err(_) if begins_itself || !self.find_choices()?.is_empty() => Ok(()),
            Err(error) => Err(error),
        }
    }

    fn play(&mut self) -> Result<(), Error> {
        let mut prompt = Prompt::new(())?;
        self.choices = self.find_choices().inspect_err(|_| self.page.text(&self.passage))?;
        if prompt::is_typed() {
            self.session.watchdog.catch_ctrl_c();
            if self.goes_on() {
                console::remark("(Type :help to learn how to undo, save and load.)\n");
            }
        }
        self.show();
        while self.goes_on() {
            match prompt.read("> ")? {
                Input::Text(text) if text.split('\n').any(|line| self.obey(line.trim()).is_break()) => break,
                Input::Text(_) => {}
                Input::Cancelled => console::remark("To stop playing, type :quit or press Ctrl-D."),
                Input::End => break,
            }
        }
        Ok(())
    }

    fn goes_on(&self) -> bool {
        !self.choices.is_empty() || self.engine.has_command_processor()
    }

    fn obey(&mut self, line: &str) -> ControlFlow<()> {
        let takes_words = self.engine.has_command_processor();
        if let Some(index) = self.named_choice(line) {
            self.choose(index);
        } else if takes_words && !line.is_empty() && !line.starts_with(':') {
            self.take_turn(line, |game| game.turn(|engine| engine.command(line)));
        } else {
            // The colon may be left out unless the story reads words for itself.
            let (word, argument) = first_word(line.trim_start_matches(':'));
            match (word.to_lowercase().as_str(), argument) {
                ("", _) => {}
                ("help" | "?", "") => console::remark(HELP),
                ("look", "") => self.show(),
                ("undo", "") => self.take_back(),
                ("quit" | "exit" | "q", "") => return ControlFlow::Break(()),
                ("save" | "load" | "restore", file)
                    if !file.is_empty() && self.starts_like_a_choice(line) =>
                {
                    self.guess(line)
                }
                ("save", file) => self.save(file),
                ("load" | "restore", file) => self.take_turn(line, |game| game.load(file)),
                _ => self.guess(line),
            }
        }
        if self.goes_on() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    /// The choice with this number, or with exactly this label.
    fn named_choice(&self, line: &str) -> Option<usize> {
        let line = plain(line);
        let numbered = line.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
        let labelled = || self.choices.iter().position(|label| !line.is_empty() && plain(label) == line);
        numbered.filter(|&index| index < self.choices.len()).or_else(labelled)
    }

    /// The only choice that begins with these words. One word alone could be a command, so it must not be.
    fn begun_choice(&self, line: &str) -> Option<usize> {
        let start = plain(line);
        let is_command = ["save", "load", "restore"].contains(&start.as_str());
        let begins = |&index: &usize| plain(&self.choices[index]).starts_with(&format!("{start} "));
        let mut found = (0..self.choices.len()).filter(begins);
        found.next().filter(|_| found.next().is_none() && !is_command && start.parse::<usize>().is_err())
    }

    /// With "Save the child" on offer, `save the kid` is a slip and names no file.
    fn starts_like_a_choice(&self, line: &str) -> bool {
        self.choices.iter().any(|label| first_word(&plain(label)).0 == first_word(&plain(line)).0)
    }

    fn guess(&mut self, line: &str) {
        let Some(index) = self.begun_choice(line) else {
            return console::remark(&match self.choices.len() {
                0 => format!("There is no command `{line}`. Type :help for a list."),
                1 => format!("`{line}` is not a choice. Type 1, or :help."),
                count => format!("`{line}` is not a choice. Type a number from 1 to {count}, or :help."),
            });
        };
        self.choose(index);
    }

    fn choose(&mut self, index: usize) {
        let label = self.choices[index].clone();
        self.take_turn(&label, |game| game.turn(|engine| engine.choose(index)));
    }

    /// Moves the story on to the passage that `act` gives. If anything goes wrong, it stays as it was.
    fn take_turn(&mut self, said: &str, act: impl FnOnce(&mut Self) -> Option<String>) {
        if !prompt::is_typed() {
            self.page.text(&format!("> {said}"));
        }
        console::print("\n");
        let before = self.engine.snapshot();
        let turn = act(self).and_then(|passage| Some((passage, self.checked(Self::find_choices)?)));
        if let Some((passage, choices)) = turn {
            self.undo.push(before.bytes(), (before, std::mem::replace(&mut self.passage, passage)));
            self.choices = choices;
            self.show();
        } else {
            self.engine.restore(&before);
            console::remark("The story stands as it was.");
            self.show_choices();
        }
    }

    fn turn(&mut self, query: impl FnOnce(&mut Engine) -> Outcome) -> Option<String> {
        let outcome = self.session.watchdog.guard(|| query(&mut self.engine));
        self.text_of(outcome)
    }

    fn take_back(&mut self) {
        let Some((snapshot, passage)) = self.undo.pop() else {
            return console::remark("There is no turn to take back.");
        };
        self.engine.restore(&snapshot);
        self.passage = passage;
        self.choices = self.checked(Self::find_choices).unwrap_or_default();
        console::remark("Took back one turn.\n");
        self.show();
    }

    fn save(&mut self, file: &str) {
        let path = saves::path(&self.session, file);
        self.checked(|game| saves::write(&mut game.engine, &game.passage, &path));
    }

    fn load(&mut self, file: &str) -> Option<String> {
        let path = saves::path(&self.session, file);
        self.checked(|game| game.resume(&path))
    }

    /// Goes to a saved game, and returns its passage.
    fn resume(&mut self, file: &Path) -> Result<String, Error> {
        let passage = saves::read(&mut self.engine, &self.session, file)?;
        if self.find_choices()?.is_empty() && !self.engine.has_command_processor() {
            return Err(refusal(Diagnostic::error("that saved game has no choice left to make")));
        }
        Ok(passage)
    }

    fn find_choices(&mut self) -> Result<Vec<String>, Error> {
        self.session.watchdog.guard(|| self.engine.choices())
    }

    /// The text of a query that succeeded. Otherwise says why it did not.
    fn text_of(&mut self, outcome: Outcome) -> Option<String> {
        self.status = self.status.max(Status::of(&outcome));
        if let Err(error) = &outcome {
            self.session.report(error);
        }
        prompt::explain(&mut self.engine, &self.session, &outcome);
        Some(outcome.ok()??.text)
    }

    /// Reports an error, and lets the game go on.
    fn checked<T>(&mut self, act: impl FnOnce(&mut Self) -> Result<T, Error>) -> Option<T> {
        let result = act(self);
        if let Err(error) = &result {
            self.session.report(error);
            self.status = Status::Error;
        }
        result.ok()
    }

    fn show(&self) {
        self.page.text(self.passage.trim_end());
        if self.goes_on() && !self.passage.is_empty() {
            console::print("\n");
        }
        self.show_choices();
    }

    fn show_choices(&self) {
        if !self.choices.is_empty() {
            self.page.choices(&self.choices);
            console::print("\n");
        }
    }
}

/// A label or an answer, without the capitals and marks that a player need not type.
fn plain(text: &str) -> String {
    let words =
        text.split_whitespace().map(|word| word.trim_matches(['.', ',', '!', '?', ')', '"', '“', '”']));
    words.collect::<Vec<_>>().join(" ").to_lowercase().replace('’', "'")
}
