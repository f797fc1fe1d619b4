//! The calls in progress, rebuilt from the events.

use quickstep::{Event, Port};

/// Something for each call in progress, with its depth, outermost first.
pub struct Stack<T>(Vec<(usize, T)>);

impl<T> Stack<T> {
    pub fn new() -> Self {
        Stack(Vec::new())
    }

    /// Removes the event's own call and all below it. An error or a retry can leave many at once.
    pub fn unwind(&mut self, event: &Event) -> impl Iterator<Item = T> {
        let has_ended = |depth: usize| event.port() != Port::Break && depth >= event.depth();
        let callers = self.0.partition_point(|(depth, _)| !has_ended(*depth));
        self.0.drain(callers..).map(|(_, call)| call)
    }

    /// Adds the event's own call, if it goes on after the event. Returns whether it does.
    pub fn enter(&mut self, event: &Event, call: impl FnOnce() -> T) -> bool {
        let goes_on = matches!(event.port(), Port::Call | Port::Enter | Port::Retry);
        if goes_on {
            self.0.push((event.depth(), call()));
        }
        goes_on
    }

    pub fn calls(&self) -> impl DoubleEndedIterator<Item = &T> + ExactSizeIterator {
        self.0.iter().map(|(_, call)| call)
    }
}
