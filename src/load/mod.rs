//! From sources to definitions.
//!
//! Loading works on a machine, because `initially` and declaration groups run code as it is read. An
//! error never ends it early: every mistake is reported in one run, though no more code is run.

mod annotations;
mod groups;
mod libraries;
pub mod lint;
mod tables;

use std::sync::Arc;

use annotations::Annotations;
use groups::Group;
pub use libraries::{Demand, LibraryFinder};

use crate::diagnostic::{Diagnostic, Problem, Severity, Source, Span, composed};
use crate::fault::{ErrorKind, counted};
use crate::program::{Definitions, Lowerer, Method, ScopeId, Task, TaskId, Traits, constant};
use crate::syntax::ast::{Decl, DeclKind, Name, Term, TermKind};
use crate::syntax::{self};
use crate::term::{Lifetime, Word};
use crate::vm::{Halt, MOST_ARGUMENTS, Machine, Stop};

/// Spans count bytes in 32 bits, and a program's words share one buffer that does too.
const LARGEST_SOURCE: usize = 1 << 30;

/// What a host has told the loader about the world outside the sources.
#[derive(Clone, Default)]
pub struct Surroundings {
    pub libraries: Option<LibraryFinder>,
    /// Each folder of the project, and its `weight.txt`.
    pub folders: Vec<(String, Option<Source>)>,
}

pub struct Loading<'m> {
    machine: &'m mut Machine,
    surroundings: &'m Surroundings,
    pub errors: Vec<Diagnostic>,
    /// Why loading failed, if a limit stopped it.
    pub kind: ErrorKind,
    bytes_read: usize,
    scope: ScopeId,
    group: Option<Group>,
    /// The task that was last added to, which the next method probably belongs to as well.
    recent: Option<TaskId>,
    row: Vec<Word>,
}

impl<'m> Loading<'m> {
    pub fn new(machine: &'m mut Machine, surroundings: &'m Surroundings, scope: ScopeId) -> Self {
        Loading {
            bytes_read: machine.defs.sources.iter().map(|source| source.text.len()).sum(),
            machine,
            surroundings,
            errors: Vec::new(),
            kind: ErrorKind::Load,
            scope,
            group: None,
            recent: None,
            row: Vec::new(),
        }
    }

    fn defs(&mut self) -> &mut Definitions {
        Arc::make_mut(&mut self.machine.defs)
    }

    fn lowerer(&mut self) -> Lowerer<'_> {
        Lowerer::new(
            Arc::make_mut(&mut self.machine.defs),
            &mut self.machine.symbols,
            self.scope,
            Lifetime::Program,
        )
    }

    fn report(&mut self, problem: Problem) {
        let scope = self.scope;
        match problem.severity {
            Severity::Warning => self.defs().scopes[scope].warnings.push(problem),
            Severity::Error if self.errors.len() < 10 * syntax::MAX_ERRORS => {
                self.errors.push(self.machine.defs.locate(problem, None))
            }
            Severity::Error => {}
        }
    }

    fn add_source(&mut self, source: &Source) -> u32 {
        let (scope, defs) = (self.scope, self.defs());
        let file = defs.sources.len() as u32;
        defs.sources.push(source.clone());
        defs.scopes[scope].files.push(file);
        file
    }

    pub fn source(&mut self, source: &Source) {
        if self.bytes_read + source.text.len() > LARGEST_SOURCE {
            return self
                .report(Problem::error(format!("`{}` takes the program past 1 GiB of source", source.name)));
        }
        self.bytes_read += source.text.len();
        let (file, outer_group) = (self.add_source(source), self.group.take());
        match source.name.rsplit('/').next().and_then(|name| name.rsplit_once('.')) {
            Some((stem, extension)) if extension.eq_ignore_ascii_case("csv") => {
                self.table(&composed(stem.into()), &source.text, file)
            }
            _ => self.declarations(&source.text, file),
        }
        (self.group, self.recent) = (outer_group, None);
        if let Err(fault) = self.machine.meter.interrupt.check() {
            self.stopped(self.machine.stop_nowhere(fault), None);
        }
    }

    fn declarations(&mut self, text: &str, file: u32) {
        let mut parser = syntax::Parser::new(text, file);
        while !self.machine.meter.interrupt.is_raised()
            && let Some(parsed) = parser.next()
        {
            match parsed {
                Ok(decl) => {
                    self.declaration(decl, text);
                    self.further_facts(&mut parser);
                }
                Err(problem) => self.report(problem),
            }
        }
    }

    fn declaration(&mut self, mut decl: Decl, text: &str) {
        let annotations = self.annotations(&decl.annotations, text);
        let declared = match decl.kind {
            DeclKind::Require => return self.require(&decl.name.text, Demand::Written(decl.name.span)),
            DeclKind::Initially => return self.initially(&decl, &annotations, text),
            DeclKind::Method => Traits::NONE,
            DeclKind::Task => Traits::DECLARED,
            DeclKind::Predicate | DeclKind::FolderStructure => Traits::PREDICATE,
            DeclKind::Fluent => Traits::FLUENT,
        };
        let shared =
            if decl.kind == DeclKind::Method { self.expand_in_group(&mut decl, text) } else { Vec::new() };
        let Some(id) = self.task(&decl.name, &decl.args, decl.span) else { return };
        let weight = annotations.weight;
        self.annotate(id, annotations, declared);
        match decl.kind {
            DeclKind::Method => self.method(id, &decl, weight, text, &shared),
            DeclKind::FolderStructure => self.folder_structure(id, &decl),
            _ => {}
        }
    }

    /// The task that a head belongs to, made if need be.
    #[inline]
    fn task(&mut self, name: &Name, args: &[Term], span: Span) -> Option<TaskId> {
        let is_this = |&id: &TaskId| {
            *self.machine.defs.tasks[id].name == name.text && self.machine.defs.tasks[id].arity == args.len()
        };
        self.recent = self
            .recent
            .filter(is_this)
            .or_else(|| self.find_task(name, args.len(), span, || args.iter().map(parameter_name).collect()));
        self.recent
    }

    fn find_task(
        &mut self,
        name: &Name,
        arity: usize,
        span: Span,
        params: impl FnOnce() -> Vec<String>,
    ) -> Option<TaskId> {
        let scope = self.scope;
        let global = self.defs().global(scope, &name.text);
        let defs = &self.machine.defs;
        let builtin = crate::builtins::public(&name.text).and_then(crate::builtins::Builtin::of);
        let problem = match defs.globals[global].task {
            Some(id) if defs.tasks[id].arity == arity => return Some(id),
            Some(id) => arity_clash(&defs.tasks[id], arity, name.span),
            None if builtin.is_some_and(|builtin| !builtin.is_replaceable) => {
                Problem::error(format!("`{}` is built in, so it cannot be given methods", name.text))
                    .at(name.span, "")
                    .help("choose another name for this task")
            }
            None if arity > MOST_ARGUMENTS => {
                Problem::error(format!("a task can have at most {MOST_ARGUMENTS} arguments"))
                    .at(name.span, "")
            }
            None => {
                let task =
                    Task { params: params(), first: span, ..Task::new(&name.text, arity, scope, name.span) };
                return Some(self.defs().add_task(global, task));
            }
        };
        self.report(problem);
        None
    }

    /// Adds a method that is only a row of atomic values, if it is.
    #[inline]
    fn add_row(&mut self, id: TaskId, args: &[Term], weight: f64, span: Span) -> bool {
        self.row.clear();
        self.row
            .extend(args.iter().map_while(|arg| constant(arg, &mut self.machine.symbols, Lifetime::Program)));
        let is_row =
            self.row.len() == args.len() && self.machine.defs.tasks[id].method_count() < Word::MAX_LEN;
        if is_row {
            Arc::make_mut(&mut self.machine.defs).task_mut(id).push_row(&self.row, weight, span);
        }
        is_row
    }

    /// `shared` names the variables that the method has in common with its group.
    fn method(&mut self, id: TaskId, decl: &Decl, weight: f64, text: &str, shared: &[String]) {
        if decl.body.is_empty() && self.add_row(id, &decl.args, weight, decl.span) {
            return;
        }
        if self.machine.defs.tasks[id].method_count() == Word::MAX_LEN {
            return self.report(too_many_methods(decl.span));
        }
        let (method, calls) = self.lower(decl, weight, text, shared);
        let task = self.defs().task_mut(id);
        task.calls = task.calls.or(calls);
        task.push(method);
    }

    fn lower(&mut self, decl: &Decl, weight: f64, text: &str, shared: &[String]) -> (Method, Option<usize>) {
        let source = text
            .get(decl.name.span.start.max(decl.span.start) as usize..decl.span.end as usize)
            .unwrap_or_default();
        let mut lowerer = self.lowerer().within(&decl.name.text, source);
        let method = lowerer.method(&decl.args, &decl.body, weight, decl.span);
        let (calls, mut problems, occurrences) = (lowerer.calls, lowerer.problems, lowerer.occurrences);
        if !self.is_misread(decl) {
            problems.extend(lint::lone_variables(&method, &occurrences, shared, &self.machine.symbols, text));
        }
        problems.into_iter().for_each(|problem| self.report(problem));
        (method, calls)
    }

    /// Whether the parser has just said that this method is not as its author meant it.
    fn is_misread(&self, decl: &Decl) -> bool {
        let latest = self.machine.defs.scopes[self.scope].warnings.last().and_then(|it| it.labels.first());
        let lost_its_body = decl.body.is_empty() && !self.errors.is_empty();
        lost_its_body
            || latest.is_some_and(|(span, _)| span.file == decl.span.file && span.start >= decl.span.start)
    }

    fn initially(&mut self, decl: &Decl, annotations: &Annotations, text: &str) {
        let (method, calls) = self.lower(decl, 1.0, text, &[]);
        if annotations.traits.has(Traits::EXPORTED) {
            self.export_assigned(&method);
        }
        let scope = self.scope;
        self.defs().scopes[scope].initializers.push(Arc::new(method.clone()));
        if !self.errors.is_empty() {
            return;
        }
        let mistake = match self.run(method, calls) {
            Ok(true) if self.machine.has_printed() => Problem::error("`initially` must not print anything")
                .help("it only sets things up; put the text in a task, and call that from a query"),
            Ok(true) => return self.machine.state.log.clear(),
            Ok(false) => Problem::error("this `initially` failed")
                .note("it sees only what has been loaded before it, and must succeed"),
            Err(stop) => return self.stopped(stop, Some(decl.name.span)),
        };
        self.report(mistake.at(decl.name.span, ""));
    }

    /// Runs a method to its first solution, leaving that for the caller to look at.
    fn run(&mut self, method: Method, calls: Option<usize>) -> Result<bool, Stop> {
        let (machine, arity) = (&mut *self.machine, method.head.len());
        machine.sync();
        let entry = machine
            .compile_query(Arc::new(Task::of_query(method, calls, self.scope)))
            .map_err(|fault| machine.stop_nowhere(fault))?;
        machine.begin(entry, arity);
        Ok(machine.run(None)? == Halt::Solved)
    }

    fn stopped(&mut self, Stop { kind, mut diagnostic }: Stop, during: Option<Span>) {
        if !matches!(kind, ErrorKind::Run | ErrorKind::NoMethod) {
            if self.kind == kind {
                return;
            }
            self.kind = kind;
        }
        if let Some(place) = during.and_then(|span| self.machine.defs.place(span, None)) {
            diagnostic.notes.push(format!(
                "this happened while loading {place}, which sees only what has been loaded before it"
            ));
        }
        self.errors.push(diagnostic);
    }
}

fn too_many_methods(at: Span) -> Problem {
    Problem::error(format!("a task can have at most {} methods", Word::MAX_LEN)).at(at, "")
}

fn arity_clash(task: &Task, arity: usize, span: Span) -> Problem {
    Problem::error(format!("`{}` takes {}, but here it has {arity}", task.name, counted(task.arity, "argument")))
        .at(span, format!("with {}", counted(arity, "argument")))
        .at(task.span, format!("first defined with {}", task.arity))
        .help("all the methods of a task need the same number of arguments; a word with a space in it needs bars, as in `|Old Tom|`")
}

fn parameter_name(term: &Term) -> String {
    match &term.kind {
        TermKind::Var(name) => format!("?{}", name.trim_start_matches('_')),
        TermKind::Guard(parts) => parts
            .iter()
            .find(|part| matches!(part.kind, TermKind::Var(_)))
            .map_or("?".to_owned(), parameter_name),
        TermKind::Tuple(_) | TermKind::TupleWithTail(_) => "[…]".to_owned(),
        TermKind::Structure(_) => "{…}".to_owned(),
        _ => "?".to_owned(),
    }
}
