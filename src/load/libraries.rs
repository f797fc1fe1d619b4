//! `require`: loading a library into a scope of its own, and sharing what it exports.

use std::sync::Arc;

use super::{Loading, arity_clash};
use crate::diagnostic::{Problem, Source, Span};
use crate::program::{GlobalId, GoalKind, Method, NOWHERE, Scope, ScopeId, TaskId, Uses};
use crate::term::Word;
use crate::{stdlib, suggest};

const LONGEST_CHAIN: usize = 32;

pub type LibraryFinder = Arc<dyn Fn(&str) -> Result<Option<Vec<Source>>, String> + Send + Sync>;

/// Why a library is wanted.
#[derive(Clone, Copy, PartialEq)]
pub enum Demand {
    /// A `require` says so.
    Written(Span),
    /// A query names one of its tasks. The program did not ask for it, so the program's own names stand.
    Implied,
}

impl Loading<'_> {
    pub fn require(&mut self, library: &str, demand: Demand) {
        let span = if let Demand::Written(span) = demand { span } else { NOWHERE };
        match self.library(library) {
            Ok(scope) => self.import(scope, demand),
            Err(problem) => self.report(problem.at(span, "")),
        }
        self.recent = None;
    }

    /// The scope of a library, which is loaded if it has not been.
    pub fn library(&mut self, name: &str) -> Result<ScopeId, Problem> {
        let scopes = &self.machine.defs.scopes;
        let loading: Vec<_> =
            scopes.iter().filter(|scope| scope.is_loading).map(|scope| &*scope.library).collect();
        match scopes.iter().position(|scope| scope.library.to_lowercase() == name.to_lowercase()) {
            Some(scope) if !scopes[scope].is_loading => return Ok(scope),
            Some(_) => {
                return Err(Problem::error(format!(
                    "libraries require each other in a circle: {} → {name}",
                    loading.join(" → ")
                ))
                .help("move what they share into a library of its own"));
            }
            None if loading.len() == LONGEST_CHAIN => {
                return Err(Problem::error(format!(
                    "libraries can require one another at most {LONGEST_CHAIN} deep"
                )));
            }
            None => {}
        }
        let found = self
            .surroundings
            .libraries
            .as_ref()
            .map_or(Ok(None), |find| find(name))
            .map_err(Problem::error)?;
        let sources = found.or_else(|| stdlib::sources(name)).ok_or_else(|| no_such_library(name))?;
        let scope = scopes.len();
        self.defs().scopes.push(Scope {
            library: crate::syntax::capitalised(name),
            is_loading: true,
            ..Scope::default()
        });
        let outer = std::mem::replace(&mut self.scope, scope);
        self.recent = None;
        sources.iter().for_each(|source| self.source(source));
        self.scope = outer;
        self.defs().scopes[scope].is_loading = false;
        Ok(scope)
    }

    pub(super) fn export_assigned(&mut self, method: &Method) {
        method.walk_goals(&mut |goal| {
            if let GoalKind::Set(global, _) = goal.kind {
                self.defs().globals[global].exported = true;
            }
        });
    }

    fn import(&mut self, library: ScopeId, demand: Demand) {
        let (scope, globals) = (self.scope, &self.machine.defs.globals);
        let exports: Vec<_> =
            (0..globals.len()).filter(|&id| globals[id].scope == library && globals[id].exported).collect();
        self.machine.sync();
        for export in exports {
            let name = self.machine.defs.globals[export].name.clone();
            match self.machine.defs.find(scope, &name) {
                None => _ = self.defs().scopes[scope].names.insert(name, export),
                Some(own) if own != export => self.reconcile(own, export, demand),
                Some(_) => {}
            }
        }
    }

    /// Settles a name that was in use before the library that exports it was required.
    fn reconcile(&mut self, own: GlobalId, export: GlobalId, demand: Demand) {
        let defs = &self.machine.defs;
        let (global, exported) = (&defs.globals[own], &defs.globals[export]);
        let is_others = global.scope != self.scope;
        match (demand, global.task, exported.task) {
            (Demand::Written(span), ..) if is_others => {
                let (first, second) =
                    (&defs.scopes[global.scope].library, &defs.scopes[exported.scope].library);
                let message = format!(
                    "`{first}` and `{second}` both export `{}`; the name goes on meaning the one in `{first}`",
                    global.name
                );
                return self.report(Problem::warning(message).at(span, ""));
            }
            (Demand::Implied, task, theirs)
                if is_others || task.is_some() || (theirs.is_some() && global.uses.has(Uses::ASSIGNED)) =>
            {
                return;
            }
            (_, Some(own), Some(theirs)) if defs.tasks[own].arity != defs.tasks[theirs].arity => {
                return self.report(arity_clash(
                    &defs.tasks[theirs],
                    defs.tasks[own].arity,
                    defs.tasks[own].span,
                ));
            }
            (_, Some(own), Some(theirs)) => self.merge(own, theirs),
            (_, Some(_), None) => return,
            (_, None, _) => {}
        }
        let globals = &mut self.machine.state.globals;
        if globals[own] != Word::UNSET {
            globals[export] = std::mem::replace(&mut globals[own], Word::UNSET);
        }
        self.defs().alias(own, export);
    }

    /// Adds the methods that were written before the `require` to the library's task.
    fn merge(&mut self, own: TaskId, theirs: TaskId) {
        let own = self.machine.defs.tasks[own].clone();
        let task = self.defs().task_mut(theirs);
        (0..own.method_count()).for_each(|position| task.push(own.method(position).into_owned()));
        task.annotated.add(own.annotated);
        task.properties.extend(own.properties.iter().cloned());
        task.meta = own.meta.clone().or(task.meta.take());
        task.calls = task.calls.or(own.calls);
    }
}

fn no_such_library(name: &str) -> Problem {
    let (problem, known) =
        (Problem::error(format!("there is no library named `{name}`")), stdlib::standard_libraries());
    match suggest::closest(name, known.iter().copied()).first() {
        Some(similar) => problem.help(format!("did you mean `require {similar}.`?")),
        None => problem
            .note(format!("the standard libraries are {}", known.join(", ")))
            .help("for one of your own, give the folder that holds it with `--lib`"),
    }
}
