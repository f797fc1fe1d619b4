//! Saved state: the state, the choices on offer and the random generator, as versioned JSON.
//!
//! A save must outlast edits to the story, so it holds no number that the loader chose. Globals and tasks
//! go by name, and the place of a `[once]`, `[cool]` or `[sequence]` by the words of its method.

mod format;
mod names;
mod read;
mod read_values;
mod write;
mod write_values;

use self::format::Save;
use super::{Engine, Error};
use crate::diagnostic::Diagnostic;
use crate::fault::{ErrorKind, Fault};
use crate::vm::Chance;

/// Seeds that are drawn stay short enough to type.
const SEEDS: u64 = 1_000_000_000;

impl Engine {
    /// The state, the choices on offer and the random generator, as JSON. It holds no methods.
    ///
    /// A host may add keys of its own to the object.
    pub fn save(&mut self) -> Result<String, Error> {
        self.finish();
        let save = write::save_of(self.machine.dormant_copy());
        serde_json::to_string(&save).map_err(|error| refusal(Fault::new(error.to_string())))
    }

    /// Goes to a state that [`Engine::save`] wrote, perhaps for an earlier version of the program.
    ///
    /// The warnings name what no longer exists, and so was left out. What is new in the program starts as its
    /// `initially` left it. After an error nothing has changed.
    pub fn load_save(&mut self, json: &str) -> Result<Vec<Diagnostic>, Error> {
        let save = Save::parse(json).map_err(refusal)?;
        names::check_story(&save.tasks, &self.machine.defs).map_err(refusal)?;
        let before = self.snapshot();
        self.adopt(&save).inspect_err(|_| self.restore(&before))
    }

    fn adopt(&mut self, save: &Save) -> Result<Vec<Diagnostic>, Error> {
        // A query may have loaded a library on demand. If one has gone, its names are reported as gone.
        for library in &save.libraries {
            if self.machine.defs.scopes.iter().all(|scope| scope.library != *library) {
                _ = self.extend(|loading| loading.library(library))?;
            }
        }
        let warnings = read::restore(&mut self.machine, save).map_err(refusal)?;
        self.machine.sync();
        self.discard_code();
        self.machine.tidy();
        self.last = None;
        Ok(warnings)
    }

    /// A seed that reproduces what comes next.
    ///
    /// It is the present seed if nothing has been drawn since that was set. Otherwise one is drawn, and set.
    pub fn reseed(&mut self) -> u64 {
        let chance = &mut self.machine.chance;
        if chance.generator != Chance::new(chance.seed, 0).generator {
            *chance = Chance::new(chance.below(SEEDS), 0);
        }
        chance.seed
    }
}

fn refusal(fault: Fault) -> Error {
    let kind = if fault.0.kind == ErrorKind::Run { ErrorKind::Save } else { fault.0.kind };
    Error::one(kind, Diagnostic { notes: fault.0.notes, ..Diagnostic::error(fault.0.message) })
}
