//! Adding to the program of a running engine.

use super::{Engine, Error};
use crate::diagnostic::{Diagnostic, Source};
use crate::load::{Demand, Loading, lint};
use crate::program::NOWHERE;

impl Engine {
    /// Loads more. After an error the machine is not fit to use.
    pub(super) fn load_in_place<T>(&mut self, load: impl FnOnce(&mut Loading) -> T) -> Result<T, Error> {
        let mut loading = Loading::new(&mut self.machine, &self.surroundings, self.scope);
        let loaded = load(&mut loading);
        let (kind, errors) = (loading.kind, loading.errors);
        if !errors.is_empty() {
            // A warning often points at the cause of an error further on.
            let defs = &self.machine.defs;
            let mut diagnostics =
                [errors, defs.locate_all(defs.scopes[self.scope].warnings.clone(), None)].concat();
            let file = |source: &Source| defs.sources.iter().position(|other| other.name == source.name);
            diagnostics.sort_by_cached_key(|diagnostic| {
                diagnostic.labels.first().map(|(place, _)| (file(&place.source), place.range.start))
            });
            return Err(Error { kind, diagnostics });
        }
        let machine = &mut self.machine;
        machine.clear();
        machine.sync();
        machine.partial_orders.clear();
        machine.initial_state.catch_up_with(&machine.state);
        self.discard_code();
        Ok(loaded)
    }

    /// Loads more, all or nothing.
    pub(super) fn extend<T>(&mut self, load: impl FnOnce(&mut Loading) -> T) -> Result<T, Error> {
        let before = self.snapshot();
        let initializers = |engine: &Engine| {
            engine.machine.defs.scopes.iter().map(|scope| scope.initializers.len()).sum::<usize>()
        };
        let had = initializers(self);
        let observer = self.machine.watch.observer.take();
        let loaded = self.load_in_place(load);
        self.machine.watch.observer = observer;
        self.machine.offers.standing = None;
        // The offers hold changes to a state that an `initially` may have changed under them.
        if initializers(self) > had {
            self.machine.offers.forget_changes();
        }
        loaded.inspect_err(|_| self.restore(&before))
    }

    /// Adds a source to the program, keeping the state, and gives its warnings. After an error nothing has changed.
    pub fn load(&mut self, source: Source) -> Result<Vec<Diagnostic>, Error> {
        let file = self.machine.defs.sources.len() as u32;
        self.extend(|loading| loading.source(&source))?;
        let mut warnings = lint::warnings(&self.machine.defs, &self.machine.symbols, self.scope);
        warnings.retain(|warning| warning.labels.first().is_some_and(|(span, _)| span.file == file));
        Ok(self.machine.defs.locate_all(warnings, None))
    }

    /// Does what `require` does in a file.
    pub fn require(&mut self, library: &str) -> Result<(), Error> {
        self.extend(|loading| loading.require(library, Demand::Written(NOWHERE)))
    }

    /// Loads a library and makes later queries see it from inside, private tasks and all.
    pub fn enter_library(&mut self, library: &str) -> Result<(), Error> {
        let scope = self.extend(|loading| loading.library(library))?;
        self.scope = scope.map_err(|problem| self.machine.defs.locate(problem, None))?;
        Ok(())
    }

    /// The warnings and unused tasks of the library that was entered.
    pub fn library_warnings(&self) -> Vec<Diagnostic> {
        let defs = &self.machine.defs;
        let warnings = lint::warnings(defs, &self.machine.symbols, self.scope);
        defs.locate_all([warnings, lint::unused(defs, self.scope)].concat(), None)
    }
}
