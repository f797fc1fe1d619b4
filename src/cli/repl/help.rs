//! `:help` and `:apropos`, for commands and for tasks.

use std::sync::OnceLock;

use quickstep::{Diagnostic, Engine, Error, Loader, TaskInfo, standard_libraries};

use super::commands::{self, COMMANDS, Command};
use crate::cli::refusal;

const BASICS: &str = "\
Greet ?who: Hello, ?who.    adds a method
Greet ann                   runs a query; the outer brackets are optional
(Enter)                     runs the last query again
;                           gives its next solution
2                           takes the second choice on offer
(Tab)                       completes a task, a command or a path
(Ctrl-C)                    stops a query, or drops what is being typed";

static LIBRARY_TASKS: OnceLock<Vec<TaskInfo>> = OnceLock::new();

/// The tasks that a query can name before their libraries are loaded. The first call loads them all.
pub fn library_tasks() -> &'static [TaskInfo] {
    let exports = |library| {
        let mut engine = Loader::new().load().ok()?.engine();
        engine.require(library).ok()?;
        Some(engine.tasks())
    };
    LIBRARY_TASKS.get_or_init(|| standard_libraries().into_iter().filter_map(exports).flatten().collect())
}

pub fn library_tasks_if_ready() -> &'static [TaskInfo] {
    LIBRARY_TASKS.get().map_or(&[], Vec::as_slice)
}

pub fn about(engine: &Engine, topic: &str) -> Result<String, Error> {
    if topic.is_empty() {
        return Ok(COMMANDS
            .iter()
            .fold(format!("{BASICS}\n"), |text, command| text + "\n" + &usage(command)));
    }
    let topic = topic.trim_matches(['[', ']']);
    let tasks = engine.tasks();
    let find = |is_topic: &dyn Fn(&str) -> bool| {
        let is_wanted = |task: &&TaskInfo| is_topic(&task.name);
        tasks
            .iter()
            .find(is_wanted)
            .or_else(|| library_tasks().iter().find(is_wanted))
            .map(TaskInfo::to_string)
    };
    let exact = (!topic.starts_with(':')).then(|| find(&|name| name == topic)).flatten();
    exact
        .or_else(|| commands::named(topic.trim_start_matches(':')).map(usage))
        .or_else(|| library(topic))
        .or_else(|| find(&|name| name.eq_ignore_ascii_case(topic)))
        .ok_or_else(|| {
            let names = tasks.iter().chain(library_tasks()).map(|task| task.name.as_str());
            let error = Diagnostic::error(format!("there is no task, command or library named `{topic}`"));
            refusal(match closest(topic, names) {
                Some(name) => error.help(format!("did you mean `{name}`?")),
                None => error.help(format!("`:apropos {topic}` searches the descriptions")),
            })
        })
}

fn usage(command: &Command) -> String {
    format!("{:<27} {}", format!(":{} {}", command.name, command.usage), command.summary)
}

fn library(name: &str) -> Option<String> {
    let is_exported = |task: &&TaskInfo| matches!(&task.origin, quickstep::Origin::Library(library) if library.eq_ignore_ascii_case(name));
    summaries(library_tasks().iter().filter(is_exported))
}

/// The tasks whose names or descriptions hold every word.
pub fn apropos(engine: &Engine, words: &str) -> String {
    let tasks = engine.tasks();
    let lower_words = words.to_lowercase();
    let is_relevant = |task: &&TaskInfo| {
        let text = format!("{} {}", task.name, task.doc).to_lowercase();
        lower_words.split_whitespace().all(|word| text.contains(word))
    };
    let found = summaries(tasks.iter().chain(library_tasks()).filter(is_relevant));
    found.unwrap_or_else(|| format!("No task mentions “{words}”."))
}

/// Each task's call and the first sentence about it. Of two with one name, the earlier counts.
fn summaries<'a>(tasks: impl Iterator<Item = &'a TaskInfo>) -> Option<String> {
    let mut tasks: Vec<&TaskInfo> = tasks.collect();
    tasks.sort_by_key(|task| &task.name);
    tasks.dedup_by_key(|task| &task.name);
    tasks.into_iter().map(TaskInfo::summary).reduce(|text, line| text + "\n" + &line)
}

/// The name that was most likely meant.
pub fn closest<'a>(typed: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let distance = |name: &str| strsim::osa_distance(&typed.to_lowercase(), &name.to_lowercase());
    names.min_by_key(|name| distance(name)).filter(|name| distance(name) <= typed.len().div_ceil(3))
}
