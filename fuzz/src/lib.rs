//! What the fuzz targets share.

use quickstep::{Diagnostic, Engine, Limits, Loader, Source};

/// Small enough that a program which never ends is over in a moment.
const LIMITS: Limits = Limits { max_steps: Some(20_000), max_memory: 16 << 20 };

/// Loads files, and renders whatever is said about them.
pub fn load(files: &[(&str, &str)]) -> Option<Engine> {
    let loader = Loader::new().seed(1).limits(LIMITS);
    match files.iter().fold(loader, |loader, &(name, text)| loader.source(Source::new(name, text))).load() {
        Ok(program) => {
            render(&program.warnings());
            render(&program.unused());
            Some(program.engine())
        }
        Err(error) => {
            render(&error.diagnostics);
            None
        }
    }
}

/// Runs a query, and renders its error or the reason why it fails.
pub fn run(engine: &mut Engine, query: &str) {
    match engine.run(query) {
        Ok(Some(_)) => {}
        Ok(None) => render(engine.explain_last().as_slice()),
        Err(error) => render(&error.diagnostics),
    }
}

/// Whatever the source holds, a report must be safe to print on a terminal.
pub fn render(diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics {
        let report = diagnostic.render(false);
        assert!(!report.contains(|c: char| c.is_control() && c != '\n' && c != '\t'), "{report:?}");
    }
}
