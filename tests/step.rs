//! All the Step code in the repository passes its own `# ask:` tests, and `check` finds nothing in it.
#![cfg(feature = "cli")]

mod user;

use std::path::{Path, PathBuf};

use quickstep::{Loader, Origin};
use rayon::prelude::*;
use user::{Folder, assert_none, entries, finish, quickstep, repository};

#[test]
fn libraries() {
    assert_sound(entries("stdlib"));
}

#[test]
fn programs() {
    // Each benchmark is a program of its own.
    let programs = entries("programs").into_iter().filter(|path| !path.ends_with("benchmarks"));
    assert_sound(programs.chain(entries("programs/benchmarks")).collect());
}

#[test]
fn tests_of_the_libraries() {
    assert_sound(entries("tests/stdlib").into_iter().flat_map(entries).collect());
}

#[test]
fn scripts_about_the_language() {
    assert_sound(entries("tests/scripts"));
}

#[test]
fn examples_of_the_built_ins() {
    let tasks = Loader::new().load().unwrap().engine().tasks();
    let builtins = tasks.iter().filter(|task| matches!(task.origin, Origin::Builtin { .. }));
    let examples: Vec<_> = builtins.filter(|task| !task.examples.is_empty()).collect();
    assert!(!examples.is_empty());
    assert_none(examples.into_iter().filter_map(|task| {
        let done = Folder::of(&task.examples).run("test");
        (done.status != 0 || !has_tests(&done.out))
            .then(|| format!("{}:\n{}{}", task.name, done.out, done.err))
    }));
}

fn assert_sound(mut paths: Vec<PathBuf>) {
    paths.retain(|path| repository().join(path).is_dir() || path.extension().is_some_and(|it| it == "step"));
    assert!(!paths.is_empty());
    assert_none(paths.par_iter().filter_map(|path| problem_in(path)).collect::<Vec<_>>());
}

fn problem_in(path: &Path) -> Option<String> {
    let [check, test] = ["check", "test"].map(|command| finish(quickstep(repository(), command).arg(path)));
    let is_sound = check.status == 0 && check.err.is_empty() && test.status == 0 && has_tests(&test.out);
    (!is_sound).then(|| format!("{}:\n{}{}{}", path.display(), check.err, test.out, test.err))
}

fn has_tests(report: &str) -> bool {
    report.contains(" passed, ")
}
