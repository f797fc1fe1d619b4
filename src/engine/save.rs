//! Saved state.

use super::{Engine, Error};
use crate::diagnostic::Diagnostic;

impl Engine {
    /// The state as JSON.
    pub fn save(&mut self) -> Result<String, Error> {
        Err(self.failure("saving is not written yet"))
    }

    /// Restores a saved state.
    pub fn load_save(&mut self, _json: &str) -> Result<Vec<Diagnostic>, Error> {
        Err(self.failure("saving is not written yet"))
    }

    /// A seed that reproduces what comes next.
    pub fn reseed(&mut self) -> u64 {
        let seed = self.machine.chance.below(1_000_000_000);
        self.set_seed(seed);
        seed
    }
}
