//! Tasks that nothing calls or names.

use hashbrown::HashSet;

use super::Code;
use crate::diagnostic::Problem;
use crate::program::{Definitions, Pattern, ScopeId, Task, Traits};
use crate::{suggest, syntax};

/// Tasks that the system itself calls.
const HOOKS: &[&str] =
    &["Main", "Mention", "Button", "AfterProjectLoad", "DeclarationGroup", "DeclarationExpansion"];

/// A warning for each task of a program or library that is not an entry point, and that no method or test names.
pub fn unused(defs: &Definitions, scope: ScopeId) -> Vec<Problem> {
    let code = Code { defs, scope };
    let named = code.named();
    let own = || {
        let is_current = |&(id, task): &(usize, &Task)| task.scope == scope && defs.home(id).task == Some(id);
        let tasks = defs.tasks.iter().map(|task| &**task).enumerate().filter(is_current);
        tasks.map(|(_, task)| task).filter(|task| !task.span.is_nowhere())
    };
    let is_used = |task: &Task| {
        task.is(Traits::MAIN)
            || task.is(Traits::EXPORTED)
            || task.meta.is_some()
            || named.contains(&*task.name)
    };
    // A table may well have columns that a program has no use for.
    let is_table = |task: &Task| task.is(Traits::TABULAR);
    let used_tables: HashSet<u32> =
        own().filter(|task| is_table(task) && is_used(task)).map(table_file).collect();
    let is_spare_column = |task: &Task| is_table(task) && used_tables.contains(&table_file(task));
    let mut unused: Vec<&Task> = own().filter(|task| !is_used(task) && !is_spare_column(task)).collect();
    for (id, _) in code.missing_names() {
        let meant = suggest::closest(&code.global(id).name, unused.iter().map(|task| &*task.name));
        unused.retain(|task| meant.first() != Some(&&*task.name));
    }
    unused.into_iter().map(|task| code.never_called(task)).collect()
}

/// The file that a task's last method is in: for a table's task, even one that is declared elsewhere.
fn table_file(task: &Task) -> u32 {
    task.method_count().checked_sub(1).map_or(task.span, |last| task.span_of(last)).file
}

impl<'d> Code<'d> {
    /// Every name in its methods, annotations and tests.
    fn named(self) -> HashSet<&'d str> {
        let mut named: HashSet<&str> = HOOKS.iter().copied().collect();
        let mut see = |pattern: &Pattern| {
            if let Pattern::Global(id, _) = *pattern {
                named.insert(&self.global(id).name);
            }
        };
        self.methods().for_each(|method| method.walk_patterns(&mut see));
        for task in self.defs.tasks.iter().filter(|task| task.scope == self.scope) {
            task.meta
                .iter()
                .flatten()
                .chain(task.properties.iter().flatten())
                .for_each(|pattern| pattern.walk(&mut see));
        }
        let lines = self.defs.scopes[self.scope]
            .files
            .iter()
            .flat_map(|&file| self.defs.sources[file as usize].text.lines());
        let tests =
            lines.filter_map(|line| line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("ask:"));
        named
            .extend(tests.flat_map(|query| {
                query.split(|c: char| c.is_whitespace() || crate::text::is_punctuation(c))
            }));
        named
    }

    fn never_called(self, task: &Task) -> Problem {
        let name = &task.name;
        let problem = Problem::warning(format!("`{name}` is never called")).at(task.span, "defined here");
        match syntax::stranded_line(self.text(task.span), task.span).filter(|_| task.method_count() == 1) {
            Some(stranded) => stranded,
            None if task.is(Traits::TABULAR) => problem.help("call it, or remove the table"),
            None => problem.help("call it or remove it; if it is where a run starts, put `[main]` before it"),
        }
    }
}
