//! From the text of a query to code that is ready to run.

use std::sync::Arc;

use super::{Engine, Error};
use crate::compile::Label;
use crate::diagnostic::{Diagnostic, Problem, Source, Span};
use crate::fault::ErrorKind;
use crate::load::{Demand, lint};
use crate::program::{Lowerer, Pattern, QUERY_FILE, Task, Uses};
use crate::term::{Lifetime, Word};
use crate::value::Value;
use crate::{stdlib, syntax};

/// An engine that is given ever new queries starts afresh after this many.
const MOST_QUERIES: usize = 1024;

pub struct Query {
    /// `None` for one that the engine itself asks.
    pub source: Option<Source>,
    /// Its arguments are the query's named variables.
    pub task: Arc<Task>,
    pub names: Vec<String>,
    pub entry: Label,
}

/// Something that a host asks an engine to run.
#[derive(Clone)]
pub enum Request {
    Query(String),
    Choice(usize),
    Command(String),
}

impl Engine {
    /// Compiles a query ahead of time, loading any standard library that it needs, and gives its warnings.
    pub fn prepare(&mut self, query: &str) -> Result<Vec<Diagnostic>, Error> {
        let (query, defs) = (self.compiled(query)?, &self.machine.defs);
        let text = query.source.as_ref().map_or("", |source| &source.text);
        Ok(lint::query(defs, &self.machine.symbols, self.scope, &query.task.rules[0], text)
            .into_iter()
            .map(|problem| defs.locate(problem, query.source.as_ref()))
            .collect())
    }

    pub(super) fn start_request(&mut self, request: Request) -> Result<(), Error> {
        self.finish();
        match &request {
            Request::Query(text) => self.compiled(text).map(|query| self.begin(query))?,
            Request::Choice(index) => self.begin_choice(*index)?,
            Request::Command(line) => {
                let task = self
                    .machine
                    .host
                    .options
                    .command_processor
                    .ok_or_else(|| self.failure("the program has no command processor"))?;
                self.begin_goal(|machine| {
                    let line = machine.term_of(&Value::Text(line.clone()))?;
                    Ok(machine.heap.list(&[task, line]))
                })?;
            }
        }
        self.last = Some((request, self.machine.chance.generator.clone()));
        Ok(())
    }

    pub(super) fn failure(&self, message: impl Into<String>) -> Error {
        Error::one(ErrorKind::Run, Diagnostic::error(message))
    }

    pub(super) fn forget_queries(&mut self) {
        self.queries.clear();
        self.machine.symbols.release_code();
    }

    pub(super) fn compiled(&mut self, text: &str) -> Result<Arc<Query>, Error> {
        self.finish();
        if self.queries.len() >= MOST_QUERIES {
            self.machine.discard_code(self.machine.code.options);
            self.forget_queries();
        }
        if self.machine.sync() {
            self.forget_queries();
        }
        if let Some(query) = self.queries.get(text) {
            return Ok(query.clone());
        }
        let bare = text.trim();
        let source =
            Source::new("query", if bare.starts_with('[') { bare.to_owned() } else { format!("[{bare}]") });
        let mut task = self.lower_query(&source)?;
        for library in self.libraries_for(&task) {
            self.extend(|loading| loading.require(&library, Demand::Implied))?;
            task = self.lower_query(&source)?;
        }
        // The query may have asked for something that the code so far left out.
        if self.machine.sync() {
            self.forget_queries();
            task = self.lower_query(&source)?;
        }
        let name = |parameter: &Pattern| {
            Some(self.machine.symbols.as_str(task.rules[0].variables[parameter.as_var()?])?.to_owned())
        };
        let names = task.rules[0].head.iter().filter_map(name).collect();
        self.add_query(text, Some(source), task, names)
    }

    pub(super) fn add_query(
        &mut self,
        key: &str,
        source: Option<Source>,
        task: Task,
        names: Vec<String>,
    ) -> Result<Arc<Query>, Error> {
        let task = Arc::new(task);
        let entry =
            self.machine.compile_query(task.clone()).map_err(|fault| self.machine.stop_nowhere(fault))?;
        Ok(self.queries.entry_ref(key).insert(Arc::new(Query { source, task, names, entry })).get().clone())
    }

    fn lower_query(&mut self, source: &Source) -> Result<Task, Error> {
        let machine = &mut self.machine;
        let lowered = syntax::parse_query(&source.text, QUERY_FILE).and_then(|items| {
            let lowerer = Lowerer::new(
                Arc::make_mut(&mut machine.defs),
                &mut machine.symbols,
                self.scope,
                Lifetime::Code,
            );
            let mut lowerer = lowerer.within("the query", &source.text);
            let span = Span { file: QUERY_FILE, start: 0, end: source.text.len() as u32 };
            let mut method = lowerer.method(&[], &items, 1.0, span);
            method.head = (0..method.variables.len())
                .filter(|&var| method.variables[var] != Word::NULL)
                .map(Pattern::Var)
                .collect();
            if method.head.len() > crate::vm::MOST_ARGUMENTS {
                lowerer.problems.push(Problem::error(format!(
                    "a query can have at most {} variables",
                    crate::vm::MOST_ARGUMENTS
                )));
            }
            if lowerer.problems.is_empty() {
                Ok(Task::of_query(method, lowerer.calls, self.scope))
            } else {
                Err(lowerer.problems)
            }
        });
        let locate = |problems: Vec<Problem>| {
            problems.into_iter().map(|problem| machine.defs.locate(problem, Some(source))).collect()
        };
        lowered.map_err(|problems| Error { kind: ErrorKind::Load, diagnostics: locate(problems) })
    }

    /// The standard libraries that export what a query names and nothing defines.
    fn libraries_for(&self, query: &Task) -> Vec<String> {
        let (defs, mut libraries) = (&self.machine.defs, Vec::new());
        query.rules[0].walk_patterns(&mut |pattern| {
            if let Pattern::Global(id, _) = *pattern
                && defs.initial(id).is_none()
                && !defs.globals[id].uses.has(Uses::ASSIGNED)
            {
                libraries.extend(
                    stdlib::exporter_of(&defs.globals[id].name)
                        .filter(|library| !libraries.contains(library)),
                );
            }
        });
        libraries
    }
}
