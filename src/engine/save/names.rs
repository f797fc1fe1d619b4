//! What a save calls the parts of a program.

use hashbrown::HashSet;

use crate::fault::{Fault, Result};
use crate::program::{Definitions, GlobalId, GoalKind, Order, PROGRAM, Pattern, TaskId};

/// So many stories have these that they say nothing of which one it is.
const COMMON_TASKS: [&str; 4] = ["AfterProjectLoad", "Button", "Main", "Mention"];

/// A library's names have its own in front, as in `Drama.Turn`.
pub fn of_global(defs: &Definitions, id: GlobalId) -> String {
    let global = &defs.globals[id];
    match global.scope {
        PROGRAM => global.name.to_string(),
        scope => format!("{}.{}", defs.scopes[scope].library, global.name),
    }
}

pub fn of_task(defs: &Definitions, id: TaskId) -> String {
    let home = defs.home(id);
    defs.find(home.scope, &home.name).map_or_else(|| home.name.to_string(), |global| of_global(defs, global))
}

/// Its words, however they are laid out.
pub fn of_method(defs: &Definitions, task: TaskId, position: usize) -> String {
    let place = defs.place(defs.tasks[task].span_of(position), None);
    let text = place.as_ref().and_then(|place| place.source.text.get(place.range.clone()));
    text.unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The method with these words, or else one that differs only in the annotations before its name.
pub fn find_method(defs: &Definitions, task: TaskId, words: &str) -> Option<usize> {
    let bare = |words: &str| words[words.find(&*defs.tasks[task].name).unwrap_or(0)..].to_owned();
    let methods = || (0..defs.tasks[task].method_count()).map(|position| of_method(defs, task, position));
    methods().position(|it| it == words).or_else(|| methods().position(|it| bare(&it) == bare(words)))
}

pub fn of_button_methods(defs: &Definitions) -> Vec<String> {
    let Some(task) = defs.find_task(PROGRAM, "Button") else {
        return Vec::new();
    };
    (0..defs.tasks[task].method_count()).map(|position| of_method(defs, task, position)).collect()
}

pub fn of_story(defs: &Definitions) -> Vec<String> {
    let names = defs.own_tasks().map(|task| &*defs.tasks[task].name);
    names.filter(|name| !COMMON_TASKS.contains(name)).map(String::from).collect()
}

/// Edits may remove many tasks, but a story that has lost over three quarters of them is another story.
pub fn check_story(saved: &[String], defs: &Definitions) -> Result<()> {
    let is_gone = |name: &&String| defs.find_task(PROGRAM, name).is_none();
    let gone: Vec<&str> = saved.iter().filter(is_gone).map(String::as_str).collect();
    match gone[..] {
        [first, second, ..] if 4 * gone.len() > 3 * saved.len() => {
            Err(Fault::new("this state was saved from another program").note(format!(
                "this program lacks {} of that one's {} tasks, such as `{first}` and `{second}`",
                gone.len(),
                saved.len()
            )))
        }
        _ => Ok(()),
    }
}

/// The globals that some method or `initially` names.
pub fn mentioned(defs: &Definitions) -> HashSet<GlobalId> {
    let mut named: Vec<GlobalId> = defs.tasks.iter().filter_map(|task| task.calls).collect();
    let initializers = defs.scopes.iter().flat_map(|scope| &scope.initializers).map(|method| &**method);
    for method in defs.tasks.iter().flat_map(|task| &task.rules).chain(initializers) {
        method.walk_patterns(&mut |pattern| {
            if let Pattern::Global(id, _) = *pattern {
                named.push(id);
            }
        });
        method.walk_goals(&mut |goal| match goal.kind {
            GoalKind::Set(id, _) | GoalKind::Add(id, _) | GoalKind::RemoveNext(id, _) => named.push(id),
            GoalKind::Cool { threshold: id, .. } | GoalKind::Block(Order::Sequence(id), _) => named.push(id),
            _ => {}
        });
    }
    named.into_iter().map(|id| defs.resolve(id)).collect()
}
