//! From the paths on the command line to the sources of a program, in load order.

use std::io;
use std::path::{Path, PathBuf};

use hashbrown::HashSet;
use quickstep::{Diagnostic, Error, Loader, Source};
use walkdir::WalkDir;

use super::files::{cannot, name_of, read_source};
use super::refusal;

#[derive(Default)]
pub struct Project {
    pub sources: Vec<Source>,
    /// The folders that `folder_structure` can see, each with its `weight.txt`.
    folders: Vec<(String, Option<Source>)>,
    folder_names: HashSet<String>,
}

#[derive(Default)]
struct Listing {
    sources: Vec<PathBuf>,
    folders: Vec<PathBuf>,
}

impl Project {
    pub fn read(paths: &[PathBuf]) -> Result<Project, Error> {
        let mut project = Project::default();
        let mut seen = HashSet::new();
        for path in paths {
            let listing = if path.is_dir() { Listing::of_folder(path)? } else { Listing::of_file(path)? };
            // Loading a file twice would double the weight of its methods.
            for file in listing.sources.into_iter().filter(|file| seen.insert(identity(file))) {
                let source = read_source(&file)?;
                // A lone file may lie in a vast folder, which is worth walking only if it is asked for.
                if source.text.contains("folder_structure") {
                    project.read_folders_beside(&file)?;
                }
                project.sources.push(source);
            }
        }
        Ok(project)
    }

    fn read_folders_beside(&mut self, file: &Path) -> Result<(), Error> {
        let home = file.parent().unwrap_or(Path::new(""));
        let root = Path::new(".").join(home);
        for folder in Listing::of_folder(&root)?.folders.iter().skip(1) {
            let folder = home.join(folder.strip_prefix(&root).unwrap_or(folder));
            let (name, weight) = (name_of(&folder), folder.join("weight.txt"));
            if self.folder_names.insert(name.clone()) {
                self.folders.push((name, weight.is_file().then(|| read_source(&weight)).transpose()?));
            }
        }
        Ok(())
    }

    /// An error if there are paths, and they hold no source.
    pub fn confirm(&self, paths: &[PathBuf]) -> Result<(), Diagnostic> {
        if paths.is_empty() || !self.sources.is_empty() {
            return Ok(());
        }
        let names: Vec<_> = paths.iter().map(|path| name_of(path)).collect();
        Err(Diagnostic::error(format!("there is no `.step` or `.csv` file in `{}`", names.join(" ")))
            .help("an editor may have added `.txt` to a name, and a spreadsheet must be saved as CSV"))
    }

    pub fn add_to(&self, loader: Loader) -> Loader {
        let loader = self.sources.iter().cloned().fold(loader, Loader::source);
        self.folders.iter().fold(loader, |loader, (name, weight)| loader.folder(name, weight.clone()))
    }
}

impl Listing {
    fn of_file(path: &Path) -> Result<Listing, Error> {
        // A name with no extension may be a script, or a pipe such as /dev/stdin.
        if is_source(path) || path.extension().is_none() || !path.exists() {
            return Ok(Listing { sources: vec![path.into()], folders: Vec::new() });
        }
        let help = if has_extension(path, "json") {
            format!("to give it to the program as a global, write `--data Name={}`", name_of(path))
        } else {
            "give a program the extension `.step`, and save a table as `.csv`".into()
        };
        let message = format!("`{}` is not a `.step` file, a `.csv` file or a folder", name_of(path));
        Err(refusal(Diagnostic::error(message).help(help)))
    }

    fn of_folder(root: &Path) -> Result<Listing, Error> {
        let is_hidden = |path: &Path| {
            path != root && path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
        };
        let mut listing = Listing::default();
        let walk = WalkDir::new(root).follow_links(true).sort_by_file_name();
        for entry in walk.into_iter().filter_entry(|entry| !is_hidden(entry.path())) {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => listing.folders.push(entry.into_path()),
                Ok(entry) if !is_source(entry.path()) => {}
                Ok(entry) if entry.file_type().is_file() => listing.sources.push(entry.into_path()),
                Ok(entry) => {
                    return Err(cannot("read", entry.path(), io::Error::other("it is not a plain file")));
                }
                // Editors leave hidden links that lead nowhere.
                Err(error) if error.path().is_some_and(is_hidden) => {}
                Err(error) => {
                    let path = error.path().unwrap_or(root).to_owned();
                    let looped =
                        || io::Error::other("it is a link that loops back to a folder that holds it");
                    return Err(cannot("read", &path, error.into_io_error().unwrap_or_else(looped)));
                }
            }
        }
        listing.sources.sort_by_cached_key(|path| name_of(path));
        Ok(listing)
    }
}

/// The same for `inn.step` and `./inn.step`.
fn identity(file: &Path) -> PathBuf {
    std::path::absolute(file).unwrap_or_else(|_| file.into())
}

pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

pub fn is_source(path: &Path) -> bool {
    has_extension(path, "step") || has_extension(path, "csv")
}
