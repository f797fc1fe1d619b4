//! The command line. Everything that touches files, the clock, threads or the terminal is here.
//!
//! Each command is a module with its `Args` and a `run`. Results go to standard output, and all
//! else to standard error.

mod chart;
mod check;
mod console;
mod files;
mod format;
mod libraries;
mod new;
mod odds;
mod options;
mod play;
mod project;
mod prompt;
mod reference;
mod repl;
mod run;
mod sampler;
mod saves;
mod session;
mod stats;
mod target;
mod test;
mod watch;
mod watchdog;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand as _};
use quickstep::{Diagnostic, Error, Outcome};

const EXAMPLES: &str = "\
Examples:
  quickstep run -q 'NPC {age:38}'       a character, with no files needed
  quickstep new inn                     a small project to start from
  quickstep story.step                  short for `quickstep run story.step`
  quickstep                             short for `quickstep repl`";

/// Generates text, characters and stories from programs in the Step language.
#[derive(Parser)]
#[command(name = "quickstep", version, after_help = EXAMPLES)]
enum Command {
    /// Runs queries and prints their results
    Run(run::Args),
    /// Tries queries and methods at a prompt
    Repl(repl::Args),
    /// Plays an interactive story
    Play(play::Args),
    /// Reports errors and likely mistakes, without running a query
    Check(check::Args),
    /// Runs the `# ask:` tests in Step files
    Test(test::Args),
    /// Gives the probability of each outcome of a query
    Odds(odds::Args),
    /// Samples a generator and reports its variety, failures and unused methods
    Stats(stats::Args),
    /// Creates a small working project
    New(new::Args),
    /// Prints the reference of the built-in tasks or of a library, as Markdown
    Reference(reference::Args),
    /// Prints a script that completes commands and options in a shell
    Completions { shell: clap_complete::Shell },
}

/// How a command went, from best to worst. It is the exit status.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    #[default]
    Ok = 0,
    Failed = 1,
    Error = 2,
}

impl Status {
    pub fn of(outcome: &Outcome) -> Status {
        match outcome {
            Ok(Some(_)) => Status::Ok,
            Ok(None) => Status::Failed,
            Err(_) => Status::Error,
        }
    }
}

/// An error that the command line finds for itself, before any query runs.
pub fn refusal(diagnostic: Diagnostic) -> Error {
    diagnostic.into()
}

pub fn main() -> ExitCode {
    let mut words: Vec<OsString> = std::env::args_os().collect();
    if let Some(command) = words.get(1..).and_then(implied_command) {
        words.insert(1, command.into());
    }
    let status = dispatch(Command::parse_from(words)).unwrap_or_else(|error| {
        console::report_all(&error.diagnostics);
        Status::Error
    });
    ExitCode::from(status as u8)
}

/// The command that is meant when the line does not begin with one.
fn implied_command(words: &[OsString]) -> Option<&'static str> {
    let Some(first) = words.first().map(|word| word.to_string_lossy()) else { return Some("repl") };
    if Command::has_subcommand(&first) || ["help", "-h", "--help", "-V", "--version"].contains(&&*first) {
        return None;
    }
    let is_path = |word: &OsString| project::is_source(Path::new(word)) || Path::new(word).exists();
    let is_query = |word: &OsString| word == "-q" || word == "--query";
    if !first.starts_with('-') {
        is_path(&words[0]).then_some("run")
    } else if words.iter().any(|word| is_query(word) || is_path(word)) {
        Some("run")
    } else {
        Some("repl")
    }
}

fn dispatch(command: Command) -> Result<Status, Error> {
    match command {
        Command::Run(args) => run::run(args),
        Command::Repl(args) => repl::run(args),
        Command::Play(args) => play::run(args),
        Command::Check(args) => check::run(args),
        Command::Test(args) => test::run(args),
        Command::Odds(args) => odds::run(args),
        Command::Stats(args) => stats::run(args),
        Command::New(args) => new::run(args),
        Command::Reference(args) => reference::run(args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "quickstep", &mut script);
            console::print_bytes(&script);
            Ok(Status::Ok)
        }
    }
}
