//! Save files: the engine's saved state, with the text that was last shown.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use quickstep::{Diagnostic, Engine, Error};
use serde::Deserialize;
use serde_json::Value as Json;

use super::files::{cannot, name_of, read_text};
use super::session::Session;
use super::{console, refusal};

/// The file that was named, or else one named after the program, in the current folder.
pub fn path(session: &Session, named: &str) -> PathBuf {
    if !named.is_empty() {
        return typed_path(named);
    }
    let program = session.options.paths.first().and_then(|path| path.canonicalize().ok());
    let stem = program.as_deref().and_then(Path::file_stem).unwrap_or("quickstep".as_ref());
    format!("{}.save.json", stem.display()).into()
}

/// A path as it is typed at a prompt: perhaps quoted, or with its spaces escaped, or under `~/`.
pub fn typed_path(text: &str) -> PathBuf {
    let text = text.trim_matches(['"', '\'']);
    let text = rustyline::completion::unescape(text, cfg!(unix).then_some('\\'));
    match (text.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => text.as_ref().into(),
    }
}

/// Writes the whole file or nothing, and never over a file of another kind.
pub fn write(engine: &mut Engine, shown: &str, path: &Path) -> Result<(), Error> {
    let save = engine.save()?;
    let is_a_save = || read_text(path).is_ok_and(|old| Cover::of(&old).format == Cover::of(&save).format);
    if path.exists() && !(path.is_file() && is_a_save()) {
        let message = format!("`{}` is there already, and is not a saved state", name_of(path));
        return Err(refusal(Diagnostic::error(message).help("give another name")));
    }
    let fields = save.strip_suffix('}').expect("a save is an object");
    replace(path, &format!("{fields},\"shown\":{}}}\n", Json::from(shown)))
        .map_err(|error| cannot("write", path, error))?;
    console::remark(&format!("Saved to {}.", name_of(path)));
    Ok(())
}

fn replace(path: &Path, text: &str) -> io::Result<()> {
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}

/// Takes the engine to a saved state. Returns the text that was on show then.
pub fn read(engine: &mut Engine, session: &Session, path: &Path) -> Result<String, Error> {
    let save = read_text(path)?;
    let warnings = session.watchdog.guard(|| engine.load_save(&save)).map_err(|mut error| {
        for diagnostic in error.diagnostics.iter_mut().take(1) {
            diagnostic.message = format!("cannot load `{}`: {}", name_of(path), diagnostic.message);
        }
        error
    })?;
    console::report_all(&warnings);
    console::remark(&format!("Loaded {}.", name_of(path)));
    Ok(Cover::of(&save).shown)
}

/// All that the command line reads of a save, which may be large.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Cover {
    format: String,
    shown: String,
}

impl Cover {
    fn of(save: &str) -> Cover {
        serde_json::from_str(save).unwrap_or_default()
    }
}
