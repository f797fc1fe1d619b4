//! Telling an observer what a query does. Only code compiled for watching does any of this.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, PoisonError};

use super::Machine;
use crate::diagnostic::Place;
use crate::fault::{ErrorKind, Fault, Result};
use crate::program::TaskId;
use crate::term::{Address, Heap, Word};
use crate::text::Renderer;

/// Something that follows a query as it runs: a tracer, a debugger or a profiler.
pub trait Observer: Send {
    /// Hears of one event. Breaking cancels the query.
    fn event(&mut self, event: &Event) -> ControlFlow<()>;

    /// Hears that the running method is about to try the goal at this position in its body.
    #[doc(hidden)]
    fn goal(&mut self, _event: &Event, _position: usize, _values: &dyn Fn() -> String) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

/// What has happened to a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Port {
    /// It begins.
    Call,
    /// The head of one of its methods has matched.
    Enter,
    /// It has a solution.
    Exit,
    /// It is asked for another.
    Retry,
    /// It has no more.
    Fail,
    /// It has run `[Break]`.
    Break,
}

/// One method of one task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MethodId {
    pub(crate) task: TaskId,
    pub(crate) position: usize,
}

#[derive(Clone, Default)]
pub struct Watch {
    pub observer: Option<Arc<Mutex<dyn Observer>>>,
    /// The method that has just succeeded.
    pub finished: Option<MethodId>,
    /// The running call, as a list: its goal, depth, number, and the call that made it.
    pub current: Word,
    pub calls: usize,
}

impl Watch {
    pub(super) fn begin(&mut self) {
        (self.finished, self.current, self.calls) = (None, Word::NULL, 0);
    }

    /// A caught error ends the calls that lie from here up in the heap, which is about to lose them.
    pub(super) fn abandon_calls_from(&mut self, heap: &Heap, address: Address) {
        while self.current.is_compound() && self.current.address() >= address {
            self.current = heap.cell(self.current, 3);
        }
    }
}

/// One step of a watched query.
pub struct Event<'m> {
    pub(crate) machine: &'m Machine,
    port: Port,
    call: Word,
    pub(crate) method: Option<MethodId>,
}

impl Event<'_> {
    fn part(&self, offset: usize) -> Word {
        if self.call.is_compound() { self.machine.heap.cell(self.call, offset) } else { Word::int(0) }
    }

    pub(crate) fn task_id(&self) -> Option<TaskId> {
        self.machine.heap.view(self.part(0)).next()?.as_task()
    }

    /// Tells calls apart. The query's own number is 0.
    pub(crate) fn number(&self) -> usize {
        self.part(2).index()
    }

    pub(crate) fn callers_number(&self) -> usize {
        Event { call: self.part(3), ..*self }.number()
    }

    /// What has happened.
    pub fn port(&self) -> Port {
        self.port
    }

    /// How many calls this one is inside.
    pub fn depth(&self) -> usize {
        self.part(1).index()
    }

    /// The name of the task. It is empty at a `[Break]` in the query itself.
    pub fn task(&self) -> &str {
        self.task_id().map_or("", |task| &self.machine.defs.tasks[task].name)
    }

    /// The call with its arguments as they now stand, such as `[Greet ann ?]`.
    pub fn call(&self) -> String {
        self.machine.printer().call(self.task(), self.machine.heap.view(self.part(0)).skip(1))
    }

    /// The method, at [`Port::Enter`] and at a [`Port::Exit`] that no stored entry answered.
    pub fn method(&self) -> Option<MethodId> {
        self.method
    }

    /// Where the method is written, or else the task.
    pub fn place(&self) -> Option<Place> {
        let task = &self.machine.defs.tasks[self.task_id()?];
        self.machine
            .defs
            .place(self.method.map_or(task.span, |method| task.method(method.position).span), None)
    }

    /// The output so far.
    pub fn text(&self) -> String {
        self.machine.render(&self.machine.output_since(0), Renderer::new()).unwrap_or_default()
    }
}

impl Machine {
    /// Reports an event of the running call.
    pub fn notify(&self, port: Port, method: Option<MethodId>) -> Result<()> {
        self.notify_by(port, method, |observer, event| observer.event(event))
    }

    pub fn notify_by(
        &self,
        port: Port,
        method: Option<MethodId>,
        tell: impl FnOnce(&mut dyn Observer, &Event) -> ControlFlow<()>,
    ) -> Result<()> {
        let Some(observer) = &self.watch.observer else { return Ok(()) };
        let event = Event { machine: self, port, call: self.watch.current, method };
        match tell(&mut *observer.lock().unwrap_or_else(PoisonError::into_inner), &event) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(Fault::of(ErrorKind::Cancelled, "interrupted")),
        }
    }
}
