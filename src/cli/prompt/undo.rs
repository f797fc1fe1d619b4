//! The moments that can be gone back to.

use std::collections::VecDeque;

/// Each moment holds a whole state, so a long session forgets its oldest.
const DEPTH: usize = 200;

pub struct Undo<T>(VecDeque<T>);

impl<T> Undo<T> {
    pub fn new() -> Self {
        Undo(VecDeque::new())
    }

    pub fn push(&mut self, moment: T) {
        if self.0.len() == DEPTH {
            self.0.pop_front();
        }
        self.0.push_back(moment);
    }

    pub fn pop(&mut self) -> Option<T> {
        self.0.pop_back()
    }
}
