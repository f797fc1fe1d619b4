//! The program at the prompt: its files, the definitions typed since, and loading them again.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use quickstep::{Engine, Error, Source};
use walkdir::{DirEntry, WalkDir};

use crate::cli::console;
use crate::cli::options::Options;
use crate::cli::project::is_source;
use crate::cli::session::Session;

#[derive(Clone)]
pub struct Definition {
    pub task: String,
    pub source: Source,
}

/// What the program is made from.
#[derive(Clone)]
pub struct Workspace {
    pub paths: Vec<PathBuf>,
    pub typed: Vec<Definition>,
    /// The state that the files' `initially` bodies leave, to tell when an edit has changed it.
    pub initial_state: Vec<String>,
}

impl Workspace {
    pub fn new(paths: Vec<PathBuf>) -> Workspace {
        Workspace { paths, typed: Vec::new(), initial_state: Vec::new() }
    }

    /// Whether a file or folder is part of the program already.
    pub fn reads(&self, path: &Path) -> bool {
        let mut known = self.paths.iter().filter_map(|known| known.canonicalize().ok());
        path.canonicalize().is_ok_and(|path| known.any(|known| path.starts_with(known)))
    }

    /// Loads the files, then the typed definitions. Those that no longer fit are reported and dropped.
    pub fn build(&mut self, session: &mut Session) -> Result<Engine, Error> {
        session.options.paths.clone_from(&self.paths);
        let mut engine = session.start()?;
        self.initial_state = engine.describe_state();
        self.typed.retain(|definition| {
            let loaded = session.watchdog.guard(|| engine.load(definition.source.clone()));
            if let Err(error) = &loaded {
                session.report(error);
                console::remark("That typed definition no longer fits the program, so it was dropped.");
            }
            loaded.is_ok()
        });
        Ok(engine)
    }

    /// The program's files as they are now, with those of `--lib` and `--data`.
    pub fn stamps(&self, options: &Options) -> Stamps {
        let roots = self.paths.iter().chain(&options.lib).chain(options.data.iter().map(|(_, file)| file));
        let is_shown = |entry: &DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
        let walk = |root| WalkDir::new(root).follow_links(true).into_iter();
        let entries =
            roots.flat_map(|root| walk(root).filter_entry(|entry| entry.depth() == 0 || is_shown(entry)));
        let is_read =
            |file: &DirEntry| file.depth() == 0 || is_source(file.path()) || file.file_name() == "weight.txt";
        let stamp = |file: DirEntry| {
            let metadata = file.metadata().ok().filter(|metadata| metadata.is_file())?;
            Some((file.into_path(), (metadata.modified().ok()?, metadata.len())))
        };
        Stamps(entries.flatten().filter(is_read).filter_map(stamp).collect())
    }
}

/// When each file was last written, and its size.
pub struct Stamps(BTreeMap<PathBuf, (SystemTime, u64)>);

impl Stamps {
    /// A file that has been written, added or removed since then.
    pub fn changed_since<'a>(&'a self, earlier: &'a Stamps) -> Option<&'a PathBuf> {
        self.0.keys().chain(earlier.0.keys()).find(|&file| self.0.get(file) != earlier.0.get(file))
    }
}
