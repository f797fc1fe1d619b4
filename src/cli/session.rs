//! One use of the command line: its options, its seed and its watchdog, and loading under them.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use hashbrown::HashSet;
use quickstep::{Diagnostic, Engine, Error, ErrorKind, Loader, Message, Program, Severity};

use super::console::{self, counted};
use super::files::read_json;
use super::libraries::Libraries;
use super::options::{Options, fresh_seed};
use super::project::Project;
use super::refusal;
use super::watchdog::Watchdog;

/// How many warnings are shown by commands other than `check`.
const WARNINGS_SHOWN: usize = 5;
/// How many different warnings a bulk job shows from `Warn`.
const RUNNING_WARNINGS_SHOWN: usize = 20;

pub struct Session {
    pub options: Options,
    pub seed: u64,
    pub watchdog: Watchdog,
    /// Whether a query is to run many times, so that each of its warnings should be shown only once.
    pub in_bulk: bool,
}

pub struct Loaded {
    pub program: Program,
    pub engine: Engine,
}

impl Session {
    pub fn new(options: Options) -> Session {
        let seed = options.seed.unwrap_or_else(fresh_seed);
        Session { seed, watchdog: Watchdog::new(options.timeout), options, in_bulk: false }
    }

    /// Loads sources that have been read, with data files besides those in the options.
    pub fn load_project(&self, project: &Project, data: &[(String, PathBuf)]) -> Result<Loaded, Error> {
        let mut loader = Loader::new()
            .seed(self.seed)
            .limits(self.options.limits())
            .interrupt(self.watchdog.interrupt())
            .on_message(message_printer(self.in_bulk));
        if !self.options.lib.is_empty() {
            let libraries = Libraries::list(&self.options.lib)?;
            loader = loader.libraries(move |name| libraries.find(name));
        }
        for (name, file) in data.iter().chain(&self.options.data) {
            loader = loader.data(name, read_json(file)?);
        }
        let program = self.watchdog.guard(|| project.add_to(loader).load())?;
        Ok(Loaded { engine: program.engine(), program })
    }

    /// Reads and loads the program afresh, and shows its first few warnings.
    pub fn start(&self) -> Result<Engine, Error> {
        let project = Project::read(&self.options.paths)?;
        if let Err(lack) = project.confirm(&self.options.paths) {
            console::report(&Diagnostic { severity: Severity::Warning, ..lack });
        }
        let Loaded { program, engine } = self.load_project(&project, &[])?;
        let warnings = program.warnings();
        let (shown, others) = warnings.split_at(warnings.len().min(WARNINGS_SHOWN));
        console::report_all(shown);
        if !others.is_empty() {
            let message = format!("{} not shown", counted(others.len() as u64, "more warning"));
            console::report(&Diagnostic::warning(message).help("`quickstep check` shows them all"));
        }
        Ok(engine)
    }

    /// Loads the program and runs all but the last query, which it returns for a command to study.
    pub fn start_for_study(&self, queries: &[String]) -> Result<(Engine, String), Error> {
        let mut engine = self.start()?;
        let (query, setup) = match queries.split_last() {
            Some((last, setup)) => (last.clone(), setup),
            None => (engine.main_query()?, queries),
        };
        for step in setup {
            if self.watchdog.guard(|| engine.run(step))?.is_none() {
                return Err(refusal(Diagnostic::error(format!(
                    "`{step}` failed, so `{query}` was not studied"
                ))));
            }
        }
        self.prepare(&mut engine, &query)?;
        Ok((engine, query))
    }

    /// Compiles a query, loading any library that it names, and shows its warnings.
    pub fn prepare(&self, engine: &mut Engine, query: &str) -> Result<(), Error> {
        console::report_all(&self.watchdog.guard(|| engine.prepare(query))?);
        Ok(())
    }

    /// The options that repeat this session, or one of its samples.
    pub fn recipe(&self, sample: u64) -> String {
        match sample {
            0 => format!("--seed {}", self.seed),
            _ => format!("--seed {} --skip {sample} -n 1", self.seed),
        }
    }

    pub fn report(&self, error: &Error) {
        self.report_sample(error, 0);
    }

    /// Shows an error, with the way to see it again if chance may have had a part in it.
    pub fn report_sample(&self, error: &Error, sample: u64) {
        match error.kind {
            ErrorKind::Load | ErrorKind::Save | ErrorKind::Cancelled => {
                console::report_all(&error.diagnostics)
            }
            _ => error
                .diagnostics
                .iter()
                .for_each(|each| console::report(&self.with_recipe(each.clone(), sample))),
        }
    }

    pub fn with_recipe(&self, diagnostic: Diagnostic, sample: u64) -> Diagnostic {
        diagnostic.note(format!("to see this again, run with `{}`", self.recipe(sample)))
    }
}

fn message_printer(in_bulk: bool) -> impl Fn(Message) + Send + Sync {
    let shown = Mutex::new(HashSet::new());
    let is_news = move |warning: &Diagnostic| {
        let mut shown = shown.lock().unwrap_or_else(PoisonError::into_inner);
        shown.len() < RUNNING_WARNINGS_SHOWN && shown.insert(warning.message.clone())
    };
    move |message| match message {
        Message::Log(line) => console::remark(&line),
        Message::Warning(warning) if !in_bulk || is_news(&warning) => console::report(&warning),
        Message::Warning(_) => {}
    }
}
