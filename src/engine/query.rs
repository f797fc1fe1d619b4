//! From the text of a query to code that is ready to run.

use std::sync::Arc;

use hashbrown::HashMap;

use super::{Engine, Error};
use crate::compile::Label;
use crate::diagnostic::{Diagnostic, Problem, Source, Span};
use crate::fault::ErrorKind;
use crate::load::{Demand, lint};
use crate::program::{Lowerer, Method, NOWHERE, Pattern, QUERY_FILE, Task, Uses};
use crate::term::{Lifetime, Word};
use crate::vm::{MOST_ARGUMENTS, Machine};
use crate::{builtins, stdlib, syntax};

/// An engine that is given ever new queries starts afresh after this many.
const MOST_QUERIES: usize = 1024;

/// No query's text starts with a bracket that closes.
const CALL_OF_A_GOAL: &str = "]goal";

pub struct Query {
    /// `None` for one that the engine itself asks.
    pub source: Option<Source>,
    /// Its arguments are the query's named variables.
    pub task: Arc<Task>,
    pub names: Vec<String>,
    pub entry: Label,
}

/// The queries that have been compiled, by their text.
#[derive(Default)]
pub struct Queries(HashMap<String, Arc<Query>>);

/// A clone shares no count of references, which engines on different threads would fight over at each run.
impl Clone for Queries {
    fn clone(&self) -> Queries {
        let copy = |query: &Query| Query {
            source: query.source.as_ref().map(|source| Source::new(&source.name, &*source.text)),
            task: query.task.clone(),
            names: query.names.clone(),
            entry: query.entry,
        };
        Queries(self.0.iter().map(|(text, query)| (text.clone(), Arc::new(copy(query)))).collect())
    }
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
        let warnings = lint::query(defs, &self.machine.symbols, self.scope, &query.task.rules[0], text);
        Ok(defs.locate_all(warnings, query.source.as_ref()))
    }

    pub(super) fn start_request(&mut self, request: Request) -> Result<(), Error> {
        self.finish();
        match &request {
            Request::Query(text) => self.compiled(text).map(|query| self.begin(query))?,
            Request::Choice(index) => self.begin_choice(*index)?,
            Request::Command(line) => self.begin_command(line)?,
        }
        self.last = Some((request, self.machine.chance.generator.clone()));
        Ok(())
    }

    /// A query that calls its one variable, for goals that are values rather than text.
    pub(super) fn call_of_a_goal(&mut self) -> Result<Arc<Query>, Error> {
        self.discard_stale_code();
        if let Some(query) = self.queries.0.get(CALL_OF_A_GOAL) {
            return Ok(query.clone());
        }
        let method = Method::forwarding(
            1,
            |goal| vec![Pattern::Atomic(builtins::named("Call")), goal[0].clone()],
            NOWHERE,
        );
        self.add_query(CALL_OF_A_GOAL, None, Task::of_query(method, None, self.scope), Vec::new())
    }

    pub(super) fn begin_goal(
        &mut self,
        goal: impl FnOnce(&mut Machine) -> crate::fault::Result<Word>,
    ) -> Result<(), Error> {
        let query = self.call_of_a_goal()?;
        self.begin(query);
        let goal = goal(&mut self.machine).map_err(|fault| self.machine.stop_nowhere(fault))?;
        self.bind_goal(goal);
        Ok(())
    }

    pub(super) fn bind_goal(&mut self, goal: Word) {
        let variable = self.machine.variable(0);
        self.machine.heap.bind(variable, goal);
    }

    pub(super) fn discard_code(&mut self) {
        self.machine.discard_code(self.machine.code.options);
        self.forget_queries();
    }

    /// Discards the code if the definitions have changed under it, and says whether they had.
    pub(super) fn discard_stale_code(&mut self) -> bool {
        let is_stale = self.machine.sync();
        if is_stale {
            self.forget_queries();
        }
        is_stale
    }

    pub(super) fn forget_queries(&mut self) {
        self.queries.0.clear();
        self.machine.symbols.release_code();
    }

    pub(super) fn compiled(&mut self, text: &str) -> Result<Arc<Query>, Error> {
        self.finish();
        if self.queries.0.len() >= MOST_QUERIES {
            self.discard_code();
        }
        self.discard_stale_code();
        if let Some(query) = self.queries.0.get(text) {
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
        if self.discard_stale_code() {
            task = self.lower_query(&source)?;
        }
        let name = |parameter: &Pattern| {
            Some(self.machine.symbols.as_str(task.rules[0].variables[parameter.as_var()?])?.to_owned())
        };
        let names = task.rules[0].head.iter().filter_map(name).collect();
        self.add_query(text, Some(source), task, names)
    }

    fn add_query(
        &mut self,
        key: &str,
        source: Option<Source>,
        task: Task,
        names: Vec<String>,
    ) -> Result<Arc<Query>, Error> {
        let task = Arc::new(task);
        let entry =
            self.machine.compile_query(task.clone()).map_err(|fault| self.machine.stop_nowhere(fault))?;
        Ok(self.queries.0.entry_ref(key).insert(Arc::new(Query { source, task, names, entry })).get().clone())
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
            if method.head.len() > MOST_ARGUMENTS {
                lowerer
                    .problems
                    .push(Problem::error(format!("a query can have at most {MOST_ARGUMENTS} variables")));
            }
            if lowerer.problems.is_empty() {
                Ok(Task::of_query(method, lowerer.calls, self.scope))
            } else {
                Err(lowerer.problems)
            }
        });
        lowered.map_err(|problems| Error {
            kind: ErrorKind::Load,
            diagnostics: machine.defs.locate_all(problems, Some(source)),
        })
    }

    /// The standard libraries that export what a query names and nothing defines. A slip of case counts, so
    /// that the error for `Npc` can offer `NPC`.
    fn libraries_for(&self, query: &Task) -> Vec<String> {
        let (defs, mut libraries) = (&self.machine.defs, Vec::new());
        query.rules[0].walk_patterns(&mut |pattern| {
            if let Pattern::Global(id, _) = *pattern
                && defs.initial(id).is_none()
                && !defs.globals[id].uses.has(Uses::ASSIGNED)
            {
                libraries.extend(
                    stdlib::nearest_exporter_of(&defs.globals[id].name)
                        .filter(|library| !libraries.contains(library)),
                );
            }
        });
        libraries
    }
}
