//! What `check` and `test` work on: programs, and libraries seen from the inside.

use std::path::{Path, PathBuf};

use quickstep::analysis::Script;
use quickstep::{Diagnostic, Engine, Error};

use super::files::{cannot, name_of};
use super::libraries::{self, Libraries};
use super::options::Options;
use super::project::Project;
use super::refusal;
use super::session::{Loaded, Session};

/// Unless told otherwise, tests and checks give the same result every time.
const SEED: u64 = 1;

#[derive(clap::Args)]
pub struct Selection {
    /// Treats each PATH as a program by itself, instead of loading them together
    #[arg(long)]
    each: bool,
    #[command(flatten)]
    options: Options,
}

pub struct Target {
    pub session: Session,
    library: Option<String>,
}

pub struct Opened {
    pub engine: Engine,
    /// One for each file.
    pub scripts: Vec<Script>,
    /// Likely mistakes, and tasks that are never used.
    pub warnings: Vec<Diagnostic>,
}

impl Selection {
    /// Each library among the paths, and then the rest. No paths means the current folder.
    pub fn targets(mut self) -> Result<Vec<Target>, Error> {
        let mut paths = std::mem::take(&mut self.options.paths);
        if paths.is_empty() {
            paths.push(".".into());
        }
        let (mut targets, mut program) = (Vec::new(), Vec::new());
        for path in paths {
            let whole = path.canonicalize().unwrap_or_else(|_| path.clone());
            if self.holds_libraries(&whole) {
                let Libraries(inside) = Libraries::list(std::slice::from_ref(&path))?;
                targets.extend(
                    inside.into_iter().map(|library| self.library(libraries::name(&library), library)),
                );
            } else if path.is_dir() && whole.parent().is_some_and(|parent| self.holds_libraries(parent)) {
                targets.push(self.library(libraries::name(&whole), path));
            } else if self.each {
                targets.push(self.program(vec![path]));
            } else {
                program.push(path);
            }
        }
        targets.extend((!program.is_empty()).then(|| self.program(program)));
        Ok(targets)
    }

    fn holds_libraries(&self, folder: &Path) -> bool {
        let is_given = |lib: &PathBuf| lib.canonicalize().is_ok_and(|lib| lib == folder);
        folder.is_dir() && (folder.ends_with("stdlib") || self.options.lib.iter().any(is_given))
    }

    fn program(&self, paths: Vec<PathBuf>) -> Target {
        let options = Options { paths, seed: self.options.seed.or(Some(SEED)), ..self.options.clone() };
        Target { session: Session { in_bulk: true, ..Session::new(options) }, library: None }
    }

    fn library(&self, name: String, path: PathBuf) -> Target {
        let parent =
            path.parent().filter(|parent| path.file_name().is_some() && !parent.as_os_str().is_empty());
        let siblings = parent.map_or_else(|| path.join(".."), Path::to_owned);
        let mut target = Target { library: Some(name), ..self.program(vec![path]) };
        target.session.options.lib.insert(0, siblings);
        target
    }
}

impl Target {
    /// Loads the target with the files that its `# data:` comments name.
    pub fn open(&self) -> Result<Opened, Error> {
        let project = Project::read(&self.session.options.paths)?;
        project.confirm(&self.session.options.paths)?;
        let scripts: Vec<_> = project.sources.iter().map(Script::read).collect();
        let data = self.data_files(&project, &scripts)?;
        let Some(library) = &self.library else {
            let Loaded { program, engine } = self.session.load_project(&project, &data)?;
            return Ok(Opened { engine, scripts, warnings: [program.warnings(), program.unused()].concat() });
        };
        let Loaded { mut engine, .. } = self.session.load_project(&Project::default(), &data)?;
        self.session.watchdog.guard(|| engine.enter_library(library))?;
        Ok(Opened { warnings: engine.library_warnings(), engine, scripts })
    }

    /// The files that `# data:` comments name, other than for globals that `--data` sets.
    fn data_files(&self, project: &Project, scripts: &[Script]) -> Result<Vec<(String, PathBuf)>, Error> {
        let mut files = Vec::new();
        for (source, script) in project.sources.iter().zip(scripts) {
            for (name, path) in &script.data {
                if self.session.options.data.iter().any(|(given, _)| given == name) {
                    continue;
                }
                let file = Path::new(&*source.name).with_file_name(path);
                if !self.may_read(&file.canonicalize().map_err(|error| cannot("read", &file, error))?) {
                    let message =
                        format!("`{}` asks for `{path}`, which is outside the project", source.name);
                    let help = format!("to allow that, add `--data {name}={}`", name_of(&file));
                    return Err(refusal(Diagnostic::error(message).help(help)));
                }
                files.push((name.clone(), file));
            }
        }
        Ok(files)
    }

    /// A program may be a stranger's, so it reads only from its own folders and the current one.
    fn may_read(&self, file: &Path) -> bool {
        let paths = self.session.options.paths.iter();
        let folders = paths.filter_map(|path| if path.is_dir() { Some(&**path) } else { path.parent() });
        folders.chain([Path::new(".")]).flat_map(Path::canonicalize).any(|folder| file.starts_with(folder))
    }
}
