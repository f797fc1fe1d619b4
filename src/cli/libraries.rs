//! The libraries in the folders given with `--lib`.

use std::path::{Path, PathBuf};

use quickstep::{Error, Source};

use super::files::cannot;
use super::project::{Project, has_extension};

/// Each library's folder or single file, in the order of search.
pub struct Libraries(pub Vec<PathBuf>);

impl Libraries {
    pub fn list(folders: &[PathBuf]) -> Result<Libraries, Error> {
        let mut found = Vec::new();
        for folder in folders {
            let entries =
                folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
            let mut paths: Vec<PathBuf> = entries.map_err(|error| cannot("read", folder, error))?;
            paths.retain(|path| {
                !name(path).starts_with('.') && (path.is_dir() || has_extension(path, "step"))
            });
            paths.sort();
            found.extend(paths);
        }
        Ok(Libraries(found))
    }

    /// The sources of the library that `require Wanted.` means.
    pub fn find(&self, wanted: &str) -> Result<Option<Vec<Source>>, String> {
        let path = self.0.iter().find(|path| name(path).to_lowercase() == wanted.to_lowercase());
        let Some(paths) = path.map(std::slice::from_ref) else { return Ok(None) };
        let project = Project::read(paths).map_err(|error| error.message().to_owned())?;
        project.confirm(paths).map_err(|lack| lack.message)?;
        Ok(Some(project.sources))
    }
}

/// `Npc` for `stdlib/npc`.
pub fn name(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let mut letters = stem.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
