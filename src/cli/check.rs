//! `quickstep check`: every error and likely mistake, without running a query.

use quickstep::{Diagnostic, Error, Place, Severity};
use serde_json::json;

use super::Status;
use super::console::{self, counted};
use super::format::{ReportFormat, print_json};
use super::target::{Opened, Selection, Target};

#[derive(clap::Args)]
pub struct Args {
    /// JSON is one line on standard output for each error or warning
    #[arg(long, value_enum, default_value_t)]
    format: ReportFormat,
    /// Exits with status 2 after a warning, as after an error
    #[arg(long)]
    deny_warnings: bool,
    #[command(flatten)]
    selection: Selection,
}

pub fn run(args: Args) -> Result<Status, Error> {
    let diagnostics: Vec<_> = match args.selection.targets() {
        Ok(targets) => targets.iter().flat_map(findings).collect(),
        Err(error) => error.diagnostics,
    };
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error).count();
    let warnings = diagnostics.len() - errors;
    if args.format == ReportFormat::Json {
        diagnostics.iter().for_each(|diagnostic| print_json(&as_json(diagnostic)));
    } else if !diagnostics.is_empty() {
        console::report_all(&diagnostics);
        console::remark(&format!(
            "{}, {}.",
            counted(errors as u64, "error"),
            counted(warnings as u64, "warning")
        ));
    }
    Ok(if errors > 0 || args.deny_warnings && warnings > 0 { Status::Error } else { Status::Ok })
}

fn findings(target: &Target) -> Vec<Diagnostic> {
    match target.open() {
        Ok(Opened { mut warnings, scripts, .. }) => {
            // A broken test does not stop the program from running.
            let mistakes =
                scripts.into_iter().filter(|script| !script.tests.is_empty()).flat_map(|s| s.mistakes);
            warnings.extend(mistakes.map(|mistake| Diagnostic { severity: Severity::Warning, ..mistake }));
            warnings
        }
        Err(error) => error.diagnostics,
    }
}

fn as_json(diagnostic: &Diagnostic) -> serde_json::Value {
    let label = |(Place { source, range }, remark): &(Place, String)| {
        let ((line, column), (end_line, end_column)) =
            (source.position(range.start), source.position(range.end));
        json!({
            "file": &*source.name, "line": line, "column": column,
            "end_line": end_line, "end_column": end_column, "message": remark,
        })
    };
    let labels: Vec<_> = diagnostic.labels.iter().map(label).collect();
    let at_fault = labels.first().cloned().unwrap_or_default();
    json!({
        "severity": if diagnostic.severity == Severity::Error { "error" } else { "warning" },
        "message": diagnostic.message,
        "file": at_fault["file"], "line": at_fault["line"], "column": at_fault["column"],
        "labels": labels,
        "notes": diagnostic.notes,
    })
}
