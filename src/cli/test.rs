//! `quickstep test`: runs the `# ask:` tests in comments, and shows a diff for each that fails.

use anstyle::{AnsiColor, Style};
use quickstep::Error;
use quickstep::analysis::{Mismatch, Test};
use similar::{ChangeTag, TextDiff};

use super::Status;
use super::console::{self, safe};
use super::target::{Opened, Selection, Target};

const RED: Style = AnsiColor::Red.on_default();
const GREEN: Style = AnsiColor::Green.on_default();

#[derive(clap::Args)]
pub struct Args {
    /// Runs only the tests whose query or file name holds this text
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    filter: String,
    /// Names each test that passes, too
    #[arg(short, long)]
    verbose: bool,
    #[command(flatten)]
    selection: Selection,
}

#[derive(Default)]
struct Runner {
    filter: String,
    verbose: bool,
    passed: u64,
    failed: u64,
    had_errors: bool,
}

pub fn run(Args { filter, verbose, selection }: Args) -> Result<Status, Error> {
    let mut runner = Runner { filter, verbose, ..Runner::default() };
    for target in selection.targets()? {
        match target.open() {
            Ok(opened) => runner.run_tests(&target, opened),
            Err(error) => runner.report_errors(&error.diagnostics),
        }
    }
    let Runner { passed, failed, had_errors, filter, .. } = runner;
    let status = match (had_errors, failed) {
        (true, _) => Status::Error,
        (false, 0) => Status::Ok,
        (false, _) => Status::Failed,
    };
    if passed + failed > 0 {
        let style = if status == Status::Ok { GREEN } else { RED };
        let others = if had_errors { ", and some could not be run" } else { "" };
        console::print_styled(&format!("{style}{passed} passed, {failed} failed{others}.{style:#}\n"));
    } else if !had_errors && !filter.is_empty() {
        console::print(&format!("No test has `{filter}` in its query or in the name of its file.\n"));
    } else if !had_errors {
        console::print(
            "No tests found. A test is a comment such as `# ask: [Greet]`, then `# prints: Hello.`\n",
        );
    }
    Ok(status)
}

impl Runner {
    fn run_tests(&mut self, Target { session, .. }: &Target, Opened { mut engine, scripts, .. }: Opened) {
        for script in scripts {
            self.report_errors(&script.mistakes);
            let is_chosen = |test: &&Test| {
                test.query.contains(&self.filter) || test.place.source.name.contains(&self.filter)
            };
            for test in script.tests.iter().filter(is_chosen) {
                match session.watchdog.guard(|| test.judge(&mut engine, session.seed)) {
                    Ok(()) => {
                        self.passed += 1;
                        if self.verbose {
                            console::print_styled(&heading(GREEN, "ok", test));
                        }
                    }
                    Err(mismatch) => {
                        self.failed += 1;
                        console::print_styled(&format!(
                            "{}{}\n",
                            heading(RED, "FAILED", test),
                            diff(&mismatch)
                        ));
                        console::report_all(&mismatch.causes);
                    }
                }
            }
        }
    }

    fn report_errors(&mut self, errors: &[quickstep::Diagnostic]) {
        self.had_errors |= !errors.is_empty();
        console::report_all(errors);
    }
}

fn heading(style: Style, verdict: &str, Test { query, place, .. }: &Test) -> String {
    let (line, _) = place.source.position(place.range.start);
    format!("{style}{verdict}{style:#} {}:{line}: {}\n", safe(&place.source.name), safe(query))
}

fn diff(Mismatch { expected, actual, .. }: &Mismatch) -> String {
    let (expected, actual) = (safe(expected), safe(actual));
    let diff = TextDiff::from_lines(&*expected, &*actual);
    let mut text = String::new();
    for change in diff.ops().iter().flat_map(|op| diff.iter_inline_changes(op)) {
        let (margin, style) = match change.tag() {
            ChangeTag::Delete => ("expected -", RED),
            ChangeTag::Insert => ("actual +", GREEN),
            ChangeTag::Equal => ("", Style::new()),
        };
        text += &format!("{style}{margin:>12}{style:#} ");
        for &(differs, part) in change.values() {
            let style = if differs { style.bold().underline() } else { style };
            text += &format!("{style}{}{style:#}", part.trim_end_matches('\n'));
        }
        text.push('\n');
    }
    text
}
