//! The options of every command that loads a program.

use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::time::Duration;

use quickstep::Limits;

#[derive(clap::Args, Clone)]
pub struct Options {
    /// `.step` files, `.csv` files and project folders, loaded in this order
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Makes every random choice repeatable
    #[arg(long, value_name = "S", help_heading = "Loading")]
    pub seed: Option<u64>,
    /// A folder of further libraries, searched before the standard ones
    #[arg(long, value_name = "DIR", help_heading = "Loading")]
    pub lib: Vec<PathBuf>,
    /// Sets a global to the contents of a JSON file
    #[arg(long, value_name = "Name=FILE.json", value_parser = data_file, help_heading = "Loading")]
    pub data: Vec<(String, PathBuf)>,
    /// Stops loading, or a query, after this many steps
    #[arg(long, value_name = "N", help_heading = "Limits")]
    pub max_steps: Option<u64>,
    /// Stops loading, or a query, after this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "Limits")]
    pub timeout: Option<Duration>,
    /// Stops loading, or a query, that needs more memory than this
    #[arg(long, value_name = "SIZE", value_parser = size, default_value = "1GiB", help_heading = "Limits")]
    pub max_memory: usize,
}

impl Options {
    pub fn limits(&self) -> Limits {
        Limits { max_steps: self.max_steps, max_memory: self.max_memory }
    }
}

/// A different seed at each call, short enough to type.
pub fn fresh_seed() -> u64 {
    RandomState::new().hash_one(()) >> 32
}

/// Reads `Name=FILE.json`.
pub fn data_file(text: &str) -> Result<(String, PathBuf), String> {
    match text.split_once('=') {
        Some((name, file)) if name.starts_with(char::is_uppercase) && !file.is_empty() => {
            Ok((name.into(), file.into()))
        }
        _ => {
            Err("write a global's name, with a capital letter, then a file, as in `World=world.json`".into())
        }
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("write a number of seconds above 0, such as `2.5`")
}

fn size(text: &str) -> Result<usize, &'static str> {
    let bytes = text.parse::<bytesize::ByteSize>().ok().and_then(|size| usize::try_from(size.as_u64()).ok());
    bytes.filter(|&bytes| bytes > 0).ok_or("write a size above 0, such as `64MiB` or `2GB`")
}
