//! A loaded program: its sources, names and tasks, and what it asks of the machine.
//!
//! Each library has a scope of its own, and so has the program. A name gets a global in its scope when
//! it is first mentioned, so it may be used before it is defined. `require` makes the names that a
//! library exports into aliases of the library's globals.

mod docs;
mod ir;
mod lower;

use std::sync::Arc;

pub use docs::{Origin, TaskInfo};
use hashbrown::HashMap;
pub use ir::{Goal, GoalKind, Method, Order, Pattern, Task, Traits, Var};
pub use lower::{Lowerer, constant};

use crate::builtins::{self, Builtin};
use crate::diagnostic::{Diagnostic, Place, Problem, Source, Span};
use crate::flags::flags;
use crate::term::{AtomKind, Names, Word};

pub type GlobalId = usize;
pub type TaskId = usize;
pub type ScopeId = usize;

/// The scope of the user's own files.
pub const PROGRAM: ScopeId = 0;

/// The file of a query, whose text is kept only while it is needed.
pub const QUERY_FILE: u32 = u32::MAX;
/// The file of code that no author wrote.
pub const NO_FILE: u32 = u32::MAX - 1;
pub const NOWHERE: Span = Span { file: NO_FILE, start: 0, end: 0 };

flags! {
    /// What the program does with a global.
    Uses {
        ASSIGNED = 0,
        /// A `now` names it.
        UPDATED = 1,
        /// It is used as a value, so its task may turn up anywhere.
        ESCAPES = 2,
        /// The call record is asked about it.
        RECALLED = 3,
    }
}

flags! {
    /// Features that slow a program down, and so are compiled in only when something names them.
    Needs {
        PARSE = 0,
        /// The call record is asked about tasks that cannot be told in advance.
        WHOLE_RECORD = 1,
        /// The record must say who called whom.
        FRAMES = 2,
        /// A `now` stores facts whose tasks cannot be told in advance.
        ANY_UPDATE = 3,
        /// Tasks can be reached without being named.
        REFLECTION = 4,
    }
}

#[derive(Clone, Debug)]
pub struct Global {
    pub name: Arc<str>,
    pub scope: ScopeId,
    pub task: Option<TaskId>,
    /// What the name means if it has no task.
    pub builtin: Option<Word>,
    pub alias: Option<GlobalId>,
    pub uses: Uses,
    pub exported: bool,
    /// It belongs to a `[sequence]`, `[once]` or `[cool]`, and starts at 0.
    pub is_counter: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Scope {
    /// Empty for the program.
    pub library: String,
    pub names: HashMap<Arc<str>, GlobalId>,
    /// The bodies of its `initially` declarations.
    pub initializers: Vec<Arc<Method>>,
    /// What was noticed while its files were read.
    pub warnings: Vec<Problem>,
    /// The files that it was read from.
    pub files: Vec<u32>,
    pub is_loading: bool,
}

#[derive(Clone, Debug)]
pub struct Definitions {
    pub sources: Vec<Source>,
    pub scopes: Vec<Scope>,
    pub globals: Vec<Global>,
    pub tasks: Vec<Arc<Task>>,
    /// Each task's own global.
    homes: Vec<GlobalId>,
    /// The host's data and functions, which every scope can see.
    pub ambient: HashMap<Arc<str>, GlobalId>,
    needs: Needs,
    /// Grows whenever code compiled earlier may have become wrong.
    pub generation: u64,
}

impl Default for Definitions {
    fn default() -> Definitions {
        Definitions {
            sources: Vec::new(),
            scopes: vec![Scope::default()],
            globals: Vec::new(),
            tasks: Vec::new(),
            homes: Vec::new(),
            ambient: HashMap::new(),
            needs: Needs::NONE,
            generation: 0,
        }
    }
}

impl Definitions {
    pub fn find(&self, scope: ScopeId, name: &str) -> Option<GlobalId> {
        self.scopes[scope].names.get(name).or_else(|| self.ambient.get(name)).map(|&id| self.resolve(id))
    }

    pub fn find_task(&self, scope: ScopeId, name: &str) -> Option<TaskId> {
        self.globals[self.find(scope, name)?].task
    }

    /// The global with this name, made if need be.
    pub fn global(&mut self, scope: ScopeId, name: &str) -> GlobalId {
        self.find(scope, name).unwrap_or_else(|| {
            let builtin = builtins::public(if name == "Mention" { "Write" } else { name });
            let name: Arc<str> = name.into();
            self.scopes[scope].names.insert(name.clone(), self.globals.len());
            let (task, alias, uses) = (None, None, Uses::NONE);
            self.globals.push(Global {
                name,
                scope,
                task,
                builtin,
                alias,
                uses,
                exported: false,
                is_counter: false,
            });
            self.globals.len() - 1
        })
    }

    /// A hidden global. Its name says where it belongs in words that outlast edits, for saved state.
    pub fn counter(&mut self, scope: ScopeId, name: &str) -> GlobalId {
        let id = self.global(scope, name);
        self.globals[id].is_counter = true;
        self.globals[id].uses.add(Uses::ASSIGNED);
        id
    }

    pub fn resolve(&self, mut id: GlobalId) -> GlobalId {
        while let Some(target) = self.globals[id].alias {
            id = target;
        }
        id
    }

    pub fn alias(&mut self, id: GlobalId, target: GlobalId) {
        self.globals[id].alias = Some(target);
        self.globals[id].task = None;
        self.note_use(target, self.globals[id].uses);
        self.generation += 1;
    }

    pub fn note_use(&mut self, id: GlobalId, uses: Uses) {
        let id = self.resolve(id);
        let changed = self.globals[id].uses.add(uses);
        if changed && (uses != Uses::ESCAPES || self.needs(Needs::ANY_UPDATE)) {
            self.generation += 1;
        }
        // A global that is assigned may stand for any task.
        let uses = self.globals[id].uses;
        for (used, needs) in [(Uses::UPDATED, Needs::ANY_UPDATE), (Uses::RECALLED, Needs::WHOLE_RECORD)] {
            if uses.has(Uses::ASSIGNED) && uses.has(used) {
                self.note_need(needs);
            }
        }
    }

    pub fn note_need(&mut self, needs: Needs) {
        self.generation += u64::from(self.needs.add(needs));
    }

    pub fn needs(&self, needs: Needs) -> bool {
        self.needs.has(needs)
    }

    pub fn add_task(&mut self, global: GlobalId, task: Task) -> TaskId {
        self.globals[global].task = Some(self.tasks.len());
        self.tasks.push(Arc::new(task));
        self.homes.push(global);
        self.generation += 1;
        self.tasks.len() - 1
    }

    pub fn task_mut(&mut self, id: TaskId) -> &mut Task {
        self.generation += 1;
        Arc::make_mut(&mut self.tasks[id])
    }

    pub fn home_id(&self, task: TaskId) -> GlobalId {
        self.homes[task]
    }

    pub fn home(&self, task: TaskId) -> &Global {
        &self.globals[self.homes[task]]
    }

    /// The tasks that the user's files define, in order.
    pub fn own_tasks(&self) -> impl Iterator<Item = TaskId> {
        (0..self.tasks.len()).filter(|&id| {
            self.tasks[id].scope == PROGRAM
                && self.tasks[id].span.file != NO_FILE
                && self.home(id).task == Some(id)
        })
    }

    /// What a global holds before anything is assigned to it.
    pub fn initial(&self, id: GlobalId) -> Option<Word> {
        let global = &self.globals[self.resolve(id)];
        global.task.map(Word::task).or(global.builtin)
    }

    /// The task or built-in that a pattern will always stand for.
    pub fn fixed(&self, pattern: &Pattern) -> Option<Word> {
        match *pattern {
            Pattern::Atomic(word) => Some(word),
            Pattern::Global(id, _) if !self.globals[self.resolve(id)].uses.has(Uses::ASSIGNED) => {
                self.initial(id)
            }
            _ => None,
        }
    }

    /// Whether a `now` may ever store entries in a task that was not declared to have them.
    pub fn may_become_fluent(&self, task: TaskId) -> bool {
        let uses = self.home(task).uses;
        let is_reachable = uses.has(Uses::ESCAPES) || self.needs(Needs::REFLECTION);
        !self.tasks[task].is(Traits::FLUENT)
            && (uses.has(Uses::UPDATED) || (self.needs(Needs::ANY_UPDATE) && is_reachable))
    }

    pub fn may_have_entries(&self, task: TaskId) -> bool {
        self.tasks[task].is(Traits::FLUENT.and(Traits::REMEMBERED)) || self.may_become_fluent(task)
    }

    pub fn is_recorded(&self, task: TaskId) -> bool {
        self.needs(Needs::WHOLE_RECORD) || self.home(task).uses.has(Uses::RECALLED)
    }

    /// How many arguments a task or built-in takes, if that is a fixed number.
    pub fn arity_of(&self, callee: Word) -> Option<usize> {
        match callee.as_task() {
            Some(task) => Some(self.tasks[task].arity),
            None => Builtin::of(callee)?.arity(),
        }
    }

    /// The place of a span, given the query that it may lie in.
    pub fn place(&self, span: Span, query: Option<&Source>) -> Option<Place> {
        let source = if span.file == QUERY_FILE { query } else { self.sources.get(span.file as usize) }?;
        Some(Place { source: source.clone(), range: span.start as usize..span.end as usize })
    }

    /// A problem as a host sees it. Labels that lie in no file are left out.
    pub fn locate(&self, problem: Problem, query: Option<&Source>) -> Diagnostic {
        let labels = problem
            .labels
            .into_iter()
            .filter_map(|(span, remark)| Some((self.place(span, query)?, remark)))
            .collect();
        Diagnostic { severity: problem.severity, message: problem.message, labels, notes: problem.notes }
    }

    pub fn locate_all(&self, problems: Vec<Problem>, query: Option<&Source>) -> Vec<Diagnostic> {
        problems.into_iter().map(|problem| self.locate(problem, query)).collect()
    }
}

impl Word {
    pub fn task(id: TaskId) -> Word {
        Word::atom(AtomKind::Task, id as u32)
    }

    pub fn as_task(self) -> Option<TaskId> {
        self.as_atom(AtomKind::Task).map(|id| id as usize)
    }

    /// A method, by its position in load order.
    pub fn method(task: TaskId, position: usize) -> Word {
        Word::atom(AtomKind::Method, task as u32).with_detail(position)
    }

    pub fn as_method(self) -> Option<(TaskId, usize)> {
        self.as_atom(AtomKind::Method).map(|task| (task as usize, self.detail()))
    }
}

impl Names for Definitions {
    fn name_of(&self, atom: Word) -> String {
        if let Some(task) = atom.as_task() {
            self.tasks[task].name.to_string()
        } else if let Some((task, position)) = atom.as_method() {
            format!("<method {} of {}>", position + 1, self.tasks[task].name)
        } else {
            Builtin::of(atom).map_or("<frame>", |builtin| builtin.name).to_owned()
        }
    }
}

impl Span {
    pub fn is_nowhere(self) -> bool {
        self.file == NO_FILE
    }
}
