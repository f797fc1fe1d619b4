//! What is known about a task, for help, completion and the reference.

use std::fmt;

use super::{Definitions, PROGRAM, ScopeId};
use crate::builtins::{self, Builtin};
use crate::term::Word;

/// Where a task comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The language.
    Builtin {
        /// The section of the reference that it belongs in.
        topic: &'static str,
    },
    /// The library of this name.
    Library(String),
    /// The user's own files, or the host.
    Program,
}

/// A task's description. It displays as a help entry.
#[derive(Clone, Debug)]
pub struct TaskInfo {
    /// Its name.
    pub name: String,
    /// Its parameters, such as `?item`, `list` and `goal…`.
    pub params: Vec<String>,
    /// The comment above it, without its examples.
    pub doc: String,
    /// Its examples, as `# ask:` comment lines.
    pub examples: String,
    /// Where it comes from.
    pub origin: Origin,
}

impl TaskInfo {
    /// Every task that can be named in a scope: the built-ins, and then the others as they were defined.
    pub(crate) fn all(defs: &Definitions, scope: ScopeId) -> Vec<TaskInfo> {
        let task_named = |name: &str| defs.find_task(scope, name);
        let builtins = builtins::all().filter(|(_, builtin)| task_named(builtin.name).is_none());
        let tasks = (0..defs.tasks.len()).filter(|&id| task_named(&defs.tasks[id].name) == Some(id));
        builtins
            .map(TaskInfo::of_builtin)
            .chain(tasks.filter_map(|id| TaskInfo::of(defs, Word::task(id))))
            .collect()
    }

    pub(crate) fn of(defs: &Definitions, callee: Word) -> Option<TaskInfo> {
        let Some(task) = callee.as_task().map(|id| &defs.tasks[id]) else {
            let name = Builtin::of(callee)?.name;
            return builtins::all().find(|(_, builtin)| builtin.name == name).map(TaskInfo::of_builtin);
        };
        let place = defs.place(task.first, None);
        let before = place.as_ref().map_or("", |place| &place.source.text[..place.range.start]);
        let mut comment: Vec<_> = before
            .split('\n')
            .rev()
            .skip(1)
            .map(str::trim)
            .take_while(|line| line.starts_with('#'))
            .collect();
        comment.reverse();
        let (doc, examples) = comment
            .split_at(comment.iter().position(|line| line.starts_with("# ask:")).unwrap_or(comment.len()));
        let doc: Vec<_> = doc
            .iter()
            .map(|line| line.trim_start_matches('#'))
            .map(|line| line.strip_prefix(' ').unwrap_or(line))
            .collect();
        Some(TaskInfo {
            name: task.name.to_string(),
            params: task.params.clone(),
            doc: doc.join("\n").trim().to_owned(),
            examples: examples.join("\n"),
            origin: if task.scope == PROGRAM {
                Origin::Program
            } else {
                Origin::Library(defs.scopes[task.scope].library.clone())
            },
        })
    }

    fn of_builtin((topic, builtin): (&'static str, &Builtin)) -> TaskInfo {
        TaskInfo {
            name: builtin.name.to_owned(),
            params: builtin.params.split_whitespace().map(str::to_owned).collect(),
            doc: builtin.doc.to_owned(),
            examples: builtin
                .example
                .map(|(ask, prints)| format!("# ask: {ask}\n# prints: {prints}"))
                .unwrap_or_default(),
            origin: Origin::Builtin { topic },
        }
    }

    /// How it is called, such as `[Member ?item list]`.
    pub fn call(&self) -> String {
        format!("[{}]", [std::slice::from_ref(&self.name), &self.params].concat().join(" "))
    }

    /// The call and the first sentence, on one line.
    pub fn summary(&self) -> String {
        let doc = self.doc.replace('\n', " ");
        format!("{}  {}", self.call(), doc.split_inclusive(". ").next().unwrap_or_default())
            .trim_end()
            .to_owned()
    }
}

impl fmt::Display for TaskInfo {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.call())?;
        self.doc
            .lines()
            .chain(self.examples.lines())
            .try_for_each(|line| write!(f, "\n{}", format!("  {line}").trim_end()))
    }
}
