//! The moments that can be gone back to.

use std::collections::VecDeque;

/// Each moment holds a whole state, so a long session forgets its oldest, and sooner if the state is large.
const DEPTH: usize = 200;
const MOST_BYTES: usize = 512 << 20;

/// Each moment with its size.
pub struct Undo<T>(VecDeque<(T, usize)>);

impl<T> Undo<T> {
    pub fn new() -> Self {
        Undo(VecDeque::new())
    }

    /// The latest moment is kept, however large it is.
    pub fn push(&mut self, bytes: usize, moment: T) {
        let mut total = bytes + self.0.iter().map(|(_, bytes)| bytes).sum::<usize>();
        while (self.0.len() == DEPTH || total > MOST_BYTES)
            && let Some((_, freed)) = self.0.pop_front()
        {
            total -= freed;
        }
        self.0.push_back((moment, bytes));
    }

    pub fn pop(&mut self) -> Option<T> {
        self.0.pop_back().map(|(moment, _)| moment)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(sizes: &[usize]) -> Vec<usize> {
        let mut undo = Undo::new();
        sizes.iter().enumerate().for_each(|(number, &bytes)| undo.push(bytes, number));
        std::iter::from_fn(|| undo.pop()).collect()
    }

    #[test]
    fn the_oldest_moments_are_forgotten_when_there_are_too_many_or_they_are_too_large() {
        assert_eq!(kept(&[1; DEPTH + 1]), (1..=DEPTH).rev().collect::<Vec<_>>());
        assert_eq!(kept(&[MOST_BYTES / 2; 4]), [3, 2]);
        assert_eq!(kept(&[1, 2 * MOST_BYTES]), [1]);
    }
}
