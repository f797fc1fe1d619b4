//! Describing a program, and loading it.

use std::sync::Arc;

use super::{Engine, Error};
use crate::builtins::{self, Host, Message};
use crate::diagnostic::{Diagnostic, Source};
use crate::load::{Surroundings, lint};
use crate::program::{Method, NOWHERE, PROGRAM, Pattern, Task, Traits};
use crate::term::Lifetime;
use crate::value::Value;
use crate::vm::{Interrupt, Limits, Machine};

/// Gathers a program's sources, and what its host gives it.
#[derive(Clone, Default)]
pub struct Loader {
    sources: Vec<Source>,
    surroundings: Surroundings,
    data: Vec<(String, Value)>,
    /// The name and number of inputs of each of the host's functions.
    functions: Vec<(String, usize)>,
    host: Host,
    seed: u64,
    limits: Limits,
    interrupt: Interrupt,
}

impl Loader {
    /// A program with no sources, seed 0 and the default limits.
    pub fn new() -> Loader {
        Loader::default()
    }

    /// Adds a file. Files are loaded in the order given.
    pub fn source(mut self, source: Source) -> Loader {
        self.sources.push(source);
        self
    }

    /// Tells `folder_structure` of a folder, named as the sources are, and of its `weight.txt` if it has one.
    pub fn folder(mut self, path: &str, weight_file: Option<Source>) -> Loader {
        self.surroundings.folders.push((path.to_owned(), weight_file));
        self
    }

    /// Says how to find a library's sources from the name after `require`. It is asked before the standard ones.
    pub fn libraries(
        mut self,
        find: impl Fn(&str) -> Result<Option<Vec<Source>>, String> + Send + Sync + 'static,
    ) -> Loader {
        self.surroundings.libraries = Some(Arc::new(find));
        self
    }

    /// Gives a global its value before loading. The program and its libraries can all see it.
    pub fn data(mut self, name: &str, value: Value) -> Loader {
        self.data.push((name.to_owned(), value));
        self
    }

    /// Defines a predicate of some inputs and then a result. Each value returned is one solution, and an
    /// `Err` stops the query with that message.
    pub fn function(
        mut self,
        name: &str,
        inputs: usize,
        function: impl Fn(&[Value]) -> Result<Vec<Value>, String> + Send + Sync + 'static,
    ) -> Loader {
        self.functions.push((name.to_owned(), inputs));
        self.host.functions.push(Arc::new(function));
        self
    }

    /// Seeds the generator that loading uses, and that each engine then starts with.
    pub fn seed(self, seed: u64) -> Loader {
        Loader { seed, ..self }
    }

    /// Sets the limits for loading, and those that each engine starts with.
    pub fn limits(self, limits: Limits) -> Loader {
        Loader { limits, ..self }
    }

    /// Sets the flag that stops loading, and that each engine starts with.
    pub fn interrupt(self, interrupt: Interrupt) -> Loader {
        Loader { interrupt, ..self }
    }

    /// Says what to do with logs and warnings from the running program. By default they are dropped.
    pub fn on_message(mut self, tell: impl Fn(Message) + Send + Sync + 'static) -> Loader {
        self.host.on_message = Some(Arc::new(tell));
        self
    }

    /// Reads the sources and runs their `initially` declarations. The error holds every mistake found.
    pub fn load(self) -> Result<Program, Error> {
        let mut engine = Engine::new(Machine::default(), Arc::new(self.surroundings), PROGRAM);
        engine.machine.host = self.host;
        engine.set_seed(self.seed);
        engine.set_limits(self.limits);
        engine.set_interrupt(self.interrupt);
        let defs = Arc::make_mut(&mut engine.machine.defs);
        for name in self.data.iter().map(|(name, _)| name).chain(self.functions.iter().map(|(name, _)| name))
        {
            let global = defs.global(PROGRAM, name);
            defs.ambient.insert(name[..].into(), global);
        }
        for (number, (name, inputs)) in self.functions.iter().enumerate() {
            let global = defs.global(PROGRAM, name);
            defs.add_task(global, host_task(name, *inputs, number));
        }
        self.data
            .into_iter()
            .try_for_each(|(name, value)| engine.store_global(&name, value, Lifetime::Program))?;
        engine.load_in_place(|loading| self.sources.iter().for_each(|source| loading.source(source)))?;
        Ok(Program { machine: Arc::new(engine.machine.dormant_copy()), surroundings: engine.surroundings })
    }
}

fn host_task(name: &str, inputs: usize, number: usize) -> Task {
    let call = |args: &[Pattern]| {
        vec![
            Pattern::Atomic(builtins::named("CallHost")),
            Pattern::count(number),
            Pattern::List(args[..inputs].to_vec()),
            args[inputs].clone(),
        ]
    };
    Task {
        annotated: Traits::PREDICATE,
        params: (1..=inputs)
            .map(|position| format!("?input{position}"))
            .chain(["?result".to_owned()])
            .collect(),
        rules: vec![Method::forwarding(inputs + 1, call, NOWHERE)],
        ..Task::new(name, inputs + 1, PROGRAM, NOWHERE)
    }
}

/// A loaded program with its initial state. It is cheap to clone, and can be shared between threads.
#[derive(Clone)]
pub struct Program {
    machine: Arc<Machine>,
    surroundings: Arc<Surroundings>,
}

impl Program {
    /// Starts an engine in the initial state.
    pub fn engine(&self) -> Engine {
        Engine::new(self.machine.dormant_copy(), self.surroundings.clone(), PROGRAM)
    }

    /// What is legal but probably not meant.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let Machine { defs, symbols, .. } = &*self.machine;
        defs.locate_all(lint::warnings(defs, symbols, PROGRAM), None)
    }

    /// A warning for each task that nothing calls or names.
    pub fn unused(&self) -> Vec<Diagnostic> {
        self.machine.defs.locate_all(lint::unused(&self.machine.defs, PROGRAM), None)
    }
}
