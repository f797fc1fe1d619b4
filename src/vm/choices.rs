//! Choice points.

use crate::compile::{BACKTRACK, Label};
use crate::term::Address;

/// Where to go on, and how long everything was.
#[derive(Clone, Copy, Debug)]
pub struct Choice {
    pub otherwise: Label,
    pub fp: u32,
    /// The stack below this must be left alone while the choice point lives.
    pub protected: u32,
    pub heap: Address,
    pub trail: u32,
    pub log: u32,
    pub text: u32,
    pub record: u32,
}

#[derive(Clone, Default)]
pub struct Choices {
    pub all: Vec<Choice>,
    /// That of the newest, kept at hand for calls.
    protected: u32,
}

impl Choices {
    #[inline(always)]
    pub fn height(&self) -> usize {
        self.all.len()
    }

    #[inline(always)]
    pub fn protected(&self) -> usize {
        self.protected as usize
    }

    /// A choice point protects all that older ones do, even if it is made in an older frame.
    #[inline(always)]
    pub fn push(&mut self, choice: Choice) {
        self.protected = self.protected.max(choice.protected);
        self.all.push(Choice { protected: self.protected, ..choice });
    }

    #[inline(always)]
    pub fn cut(&mut self, height: usize) {
        self.all.truncate(height);
        self.protected = self.all.last().map_or(0, |choice| choice.protected);
    }

    /// Drops one choice point. If newer ones stand on it, it stays, but leads nowhere.
    #[inline(always)]
    pub fn commit(&mut self, height: usize) {
        if self.all.len() == height + 1 {
            self.cut(height);
        } else if let Some(choice) = self.all.get_mut(height) {
            choice.otherwise = BACKTRACK;
        }
    }

    #[inline(never)]
    pub fn keep(&mut self, height: usize, log: usize, text: usize) {
        if self.all.get(height).is_some_and(|choice| (choice.log, choice.text) != (log as u32, text as u32)) {
            self.all[height..]
                .iter_mut()
                .for_each(|choice| (choice.log, choice.text) = (log as u32, text as u32));
        }
    }
}
