//! Driving the `quickstep` binary as a user does.
#![allow(dead_code, reason = "each test crate uses its own share of this")]

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

/// A scratch folder to run commands in.
pub struct Folder(tempfile::TempDir);

#[derive(Debug, PartialEq)]
pub struct Done {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Folder {
    pub fn empty() -> Folder {
        Folder(tempfile::tempdir().unwrap())
    }

    /// Holds one file, `main.step`.
    pub fn of(source: &str) -> Folder {
        Folder::empty().with("main.step", source)
    }

    pub fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Folder {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The words after `quickstep`, quoted as for a shell.
    pub fn command(&self, line: &str) -> Command {
        quickstep(self.0.path(), line)
    }

    pub fn run(&self, line: &str) -> Done {
        finish(&mut self.command(line))
    }
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn quickstep(folder: &Path, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_quickstep"));
    command.args(shlex::split(line).unwrap_or_else(|| panic!("unbalanced quotes in: {line}")));
    command.current_dir(folder).stdin(Stdio::null()).env("NO_COLOR", "1");
    command
}

pub fn finish(command: &mut Command) -> Done {
    let output = command.output().unwrap();
    let (out, err) = (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap());
    Done { status: output.status.code().unwrap_or_else(|| panic!("it crashed: {err}")), out, err }
}

/// What a folder holds, in order, as paths from the repository's root.
pub fn entries(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let listing = repository().join(&folder).read_dir().unwrap();
    let mut paths: Vec<_> = listing.map(|entry| folder.as_ref().join(entry.unwrap().file_name())).collect();
    paths.sort();
    paths
}

/// Fails with every problem at once.
#[track_caller]
pub fn assert_none(problems: impl IntoIterator<Item = String>) {
    let problems: Vec<_> = problems.into_iter().collect();
    assert!(problems.is_empty(), "{}\n\n{} in all", problems.join("\n\n"), problems.len());
}

impl Done {
    /// Standard output, of a command that must succeed and say nothing else.
    #[track_caller]
    pub fn quiet(self) -> String {
        assert_eq!((self.status, self.err.as_str()), (0, ""), "{}", self.out);
        self.out
    }

    /// Asserts the exit status, and that standard error holds each of the parts.
    #[track_caller]
    pub fn says(self, status: i32, parts: &[&str]) -> Done {
        assert_eq!(self.status, status, "{}{}", self.out, self.err);
        for part in parts {
            assert!(self.err.contains(part), "no {part:?} in:\n{}", self.err);
        }
        self
    }

    /// Each line of standard output.
    pub fn json(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// A result's text, or else `(fail)` or `(error)`.
pub fn label(result: &Value) -> String {
    result["text"].as_str().map_or_else(|| format!("({})", result["status"].as_str().unwrap()), String::from)
}

/// Whether a share of so many samples is within five standard errors of a probability.
pub fn is_plausible(share: f64, p: f64, samples: usize) -> bool {
    (share - p).abs() <= 5.0 * (p * (1.0 - p) / samples as f64).max(0.0).sqrt() + 1e-9
}
