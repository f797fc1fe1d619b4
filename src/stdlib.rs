//! The standard libraries, embedded so that an installed binary needs no files.

use std::sync::LazyLock;

use include_dir::{Dir, File, include_dir};

use crate::diagnostic::Source;
use crate::syntax::capitalised;

static STDLIB: Dir = include_dir!("$CARGO_MANIFEST_DIR/stdlib");

/// The names that `require` knows without being told where to look.
pub fn standard_libraries() -> Vec<&'static str> {
    static NAMES: LazyLock<Vec<String>> = LazyLock::new(|| STDLIB.dirs().map(name).collect());
    NAMES.iter().map(String::as_str).collect()
}

fn name(library: &Dir) -> String {
    capitalised(&library.path().to_string_lossy())
}

fn files(folder: &'static Dir, extensions: &[&str]) -> Vec<&'static File<'static>> {
    let is_wanted = |file: &&File| {
        file.path().extension().is_some_and(|found| extensions.iter().any(|wanted| found == *wanted))
    };
    folder.files().filter(is_wanted).chain(folder.dirs().flat_map(|inner| files(inner, extensions))).collect()
}

/// A library's sources, in load order.
pub fn sources(wanted: &str) -> Option<Vec<Source>> {
    let source = |file: &'static File| {
        let name = format!("stdlib/{}", file.path().to_string_lossy().replace('\\', "/"));
        Source::embedded(&name, file.contents_utf8().unwrap_or_default())
    };
    let library = STDLIB.dirs().find(|library| name(library).eq_ignore_ascii_case(wanted))?;
    let mut sources: Vec<_> = files(library, &["step", "csv"]).into_iter().map(source).collect();
    sources.sort_by(|a, b| a.name.cmp(&b.name));
    Some(sources)
}

/// The tasks that a library exports, found without parsing it: the first capitalised word after each
/// `[export]` that is outside brackets and comments.
fn exports(library: &'static Dir) -> impl Iterator<Item = &'static str> {
    let texts = files(library, &["step"]).into_iter().filter_map(File::contents_utf8);
    let marks = texts.flat_map(|text| text.match_indices("[export]").map(move |(at, _)| text.split_at(at)));
    marks.filter(|(before, _)| !before.rsplit('\n').next().is_some_and(|line| line.contains('#'))).filter_map(
        |(_, after)| {
            let mut depth = 0;
            let mut words = after
                .lines()
                .flat_map(|line| line.split('#').take(1))
                .flat_map(str::split_whitespace)
                .filter(|word| {
                    let is_outside = depth == 0 && !word.starts_with('[');
                    depth += word.matches('[').count() as isize - word.matches(']').count() as isize;
                    is_outside && !matches!(*word, "task" | "predicate" | "fluent")
                });
            words
                .next()
                .map(|word| word.trim_end_matches([':', '.']))
                .filter(|word| word.starts_with(char::is_uppercase))
        },
    )
}

/// The standard library that exports a task, or else one whose name differs from it only in case.
pub fn nearest_exporter_of(task: &str) -> Option<String> {
    let has_alike = |library: &&'static Dir| exports(library).any(|export| export.eq_ignore_ascii_case(task));
    exporter_of(task).or_else(|| STDLIB.dirs().find(has_alike).map(name))
}

/// The standard library that exports a task.
pub fn exporter_of(task: &str) -> Option<String> {
    STDLIB.dirs().find(|library| exports(library).any(|export| export == task)).map(name)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Loader, Origin};

    #[test]
    fn each_exported_task_leads_to_its_own_library() {
        for library in standard_libraries() {
            let mut engine = Loader::new().load().unwrap().engine();
            engine.require(library).unwrap();
            let exported: Vec<_> =
                engine.tasks().into_iter().filter(|task| matches!(task.origin, Origin::Library(_))).collect();
            assert!(!exported.is_empty(), "{library}");
            for task in exported {
                assert_eq!(exporter_of(&task.name).as_deref(), Some(library), "{}", task.name);
            }
        }
    }
}
