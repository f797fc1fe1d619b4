//! Changing the program, and taking any change back.
//!
//! A change either happens in full or leaves everything as it was.

use quickstep::{Error, Snapshot, Source};

use super::Repl;
use super::commands::mistake;
use super::workspace::{Definition, Workspace};
use crate::cli::console::{self, counted};
use crate::cli::files::{name_of, read_source};
use crate::cli::options::fresh_seed;
use crate::cli::{project, prompt, saves};

/// Everything as it was just before something was done.
pub struct Moment {
    before: String,
    snapshot: Snapshot,
    workspace: Workspace,
    passage: String,
    choices: Vec<String>,
}

impl Repl {
    pub fn moment(&mut self, before: &str) -> Moment {
        Moment {
            before: before.into(),
            snapshot: self.engine.snapshot(),
            workspace: self.workspace.clone(),
            passage: self.passage.clone(),
            choices: self.choices.clone(),
        }
    }

    pub fn keep(&mut self, moment: Moment) {
        self.undo.push(moment.snapshot.bytes(), moment);
    }

    fn return_to(&mut self, moment: Moment) {
        self.engine.restore(&moment.snapshot);
        (self.workspace, self.passage, self.choices) = (moment.workspace, moment.passage, moment.choices);
        self.note_files();
    }

    /// Takes the files as they are now to be up to date. Returns the name of one that was not.
    fn note_files(&mut self) -> Option<String> {
        let earlier = std::mem::replace(&mut self.stamps, self.workspace.stamps(&self.session.options));
        self.stamps.changed_since(&earlier).map(|file| name_of(file))
    }

    pub fn change(
        &mut self,
        what: &str,
        act: impl FnOnce(&mut Repl) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let moment = self.moment(what);
        if let Err(error) = act(self) {
            self.return_to(moment);
            return Err(error);
        }
        self.keep(moment);
        self.leave_last_query();
        Ok(())
    }

    fn leave_last_query(&mut self) {
        self.search = None;
        if let Some(last) = &mut self.last {
            last.is_latest_change = false;
        }
    }

    /// Returns what was taken back.
    pub fn go_back(&mut self) -> Result<String, Error> {
        let nothing = || mistake("there is nothing to take back", "`:reset` goes back to the initial state");
        let mut moment = self.undo.pop().ok_or_else(nothing)?;
        let what = std::mem::take(&mut moment.before);
        self.return_to(moment);
        self.leave_last_query();
        Ok(what)
    }

    pub fn take_back(&mut self) -> Result<(), Error> {
        let what = self.go_back()?;
        console::remark(&format!("Took back `{}`.", what.lines().next().unwrap_or_default()));
        self.page.choices(&self.choices);
        Ok(())
    }

    pub fn define(&mut self, task: &str, text: &str) -> Result<(), Error> {
        let source = Source::new(&format!("<typed {}>", self.workspace.typed.len() + 1), text);
        let count_methods =
            |repl: &Repl| repl.engine.methods().iter().filter(|method| method.task == task).count();
        let had = count_methods(self);
        self.change(text, |repl| {
            console::report_all(&repl.session.watchdog.guard(|| repl.engine.load(source.clone()))?);
            repl.workspace.typed.push(Definition { task: task.into(), source });
            Ok(())
        })
        .map_err(|mut error| {
            if let (Some(query), [first]) = (text.trim().strip_suffix('.'), &mut error.diagnostics[..])
                && !query.contains([':', '\n'])
            {
                first.notes.push(format!("help: a full stop makes a fact; to ask instead, type `{query}`"));
            }
            error
        })?;
        console::remark(&match count_methods(self) {
            count if count == had => "Done.".into(),
            1 => format!("Defined {task}."),
            count => format!("{task} now has {count} methods. `:forget {task}` drops those that were typed."),
        });
        let offered = self.choices.clone();
        self.find_choices()?;
        if self.choices != offered {
            self.page.choices(&self.choices);
        }
        Ok(())
    }

    pub fn forget(&mut self, task: &str) -> Result<(), Error> {
        let is_kept = |definition: &Definition| !task.is_empty() && definition.task != task;
        let count = self.workspace.typed.iter().filter(|definition| !is_kept(definition)).count();
        if count == 0 {
            return Err(mistake("no such method has been typed", "`:list` shows those that have"));
        }
        self.change(":forget", |repl| {
            repl.workspace.typed.retain(is_kept);
            repl.rebuild_in_place(&format!("Forgot {}", counted(count as u64, "definition")))
        })
    }

    /// A new file joins the running program. A folder needs the whole program to be built again.
    pub fn load(&mut self, argument: &str) -> Result<(), Error> {
        let path = saves::typed_path(argument);
        let loaded = format!("Loaded {}", name_of(&path));
        if self.workspace.reads(&path) {
            return self
                .change(":load", |repl| repl.rebuild_in_place(&loaded))
                .and_then(|()| self.greet(false));
        }
        let is_first = self.workspace.paths.is_empty();
        self.change(":load", |repl| {
            repl.workspace.paths.push(path.clone());
            repl.note_files();
            if path.is_dir() || !project::is_source(&path) {
                return repl.rebuild_in_place(&loaded);
            }
            let source = read_source(&path)?;
            console::report_all(&repl.session.watchdog.guard(|| repl.engine.load(source))?);
            console::remark(&format!("{loaded}."));
            Ok(())
        })?;
        self.greet(is_first)
    }

    pub fn reload(&mut self) -> Result<(), Error> {
        self.restart(":reload", "Reloaded, and back at the initial state.")?;
        self.greet(false)
    }

    pub fn reset(&mut self) -> Result<(), Error> {
        self.restart(":reset", "Back at the initial state.")?;
        self.greet(false)
    }

    fn restart(&mut self, command: &str, done: &str) -> Result<(), Error> {
        self.change(command, |repl| {
            repl.note_files();
            repl.session.seed = repl.session.options.seed.unwrap_or_else(fresh_seed);
            repl.engine = repl.workspace.build(&mut repl.session)?;
            repl.choices.clear();
            Ok(())
        })?;
        console::remark(done);
        Ok(())
    }

    pub fn reload_if_changed(&mut self) {
        let Some(file) = self.note_files() else { return };
        match self.change("the reload", |repl| repl.rebuild_in_place(&format!("Reloaded {file}"))) {
            Ok(()) => self.attempt(|repl| repl.greet_quietly(false)),
            Err(error) => {
                self.attempt(|_| Err(error));
                console::remark("The program stays as it was until that is mended.");
            }
        }
    }

    /// Builds the program again and carries the state over, unless the edit was to the initial state.
    fn rebuild_in_place(&mut self, done: &str) -> Result<(), Error> {
        let save = self.engine.save();
        let began_as = self.workspace.initial_state.clone();
        self.engine = self.workspace.build(&mut self.session)?;
        let carry_over = || self.session.watchdog.guard(|| self.engine.load_save(&save?));
        match (began_as == self.workspace.initial_state).then(carry_over) {
            Some(Ok(warnings)) => {
                console::report_all(&warnings);
                console::remark(&format!("{done}."));
            }
            _ => console::remark(&format!("{done}, and started from the new initial state.")),
        }
        self.attempt(Repl::find_choices);
        Ok(())
    }

    /// Runs `AfterProjectLoad`, and offers the choices.
    pub fn greet(&mut self, is_first: bool) -> Result<(), Error> {
        self.greet_quietly(is_first)?;
        self.offer_choices()
    }

    fn greet_quietly(&mut self, is_first: bool) -> Result<(), Error> {
        if let Some(outcome) = self.session.watchdog.guard(|| self.engine.after_load(is_first)) {
            prompt::explain(&mut self.engine, &self.session, &outcome);
            self.page.text(&outcome?.map(|solution| solution.text).unwrap_or_default());
            self.find_choices()?;
        }
        Ok(())
    }
}
