//! Unification.

use super::{Heap, Tag, Word};
use crate::fault::Result;

/// Going through this many cells is not worth counting.
const SHORT: usize = 32;

enum Shallow {
    Same,
    Different,
    Compounds(Word, Word),
}

/// What unifying two resolved words calls for.
pub(super) enum Meeting {
    Same,
    Different,
    Bind(Word, Word),
    Compounds,
}

impl Meeting {
    /// Of two variables the newer is bound, which keeps chains short and garbage unreachable.
    #[inline(always)]
    pub(super) fn of(a: Word, b: Word) -> Meeting {
        if a == b {
            Meeting::Same
        } else if b.is_ref() {
            if a.is_ref() && a.address() > b.address() { Meeting::Bind(a, b) } else { Meeting::Bind(b, a) }
        } else if a.is_ref() {
            Meeting::Bind(a, b)
        } else if a.is_compound() && b.is_compound() {
            Meeting::Compounds
        } else {
            Meeting::Different
        }
    }
}

impl Heap {
    /// On failure some bindings may remain, for backtracking to undo.
    #[inline(always)]
    pub fn unify(&mut self, a: Word, b: Word) -> Result<bool> {
        match self.unify_shallow(a, b) {
            Shallow::Same => Ok(true),
            Shallow::Different => Ok(false),
            Shallow::Compounds(a, b) => self.unify_compounds(a, b),
        }
    }

    #[inline(always)]
    pub fn unify_atomic(&mut self, term: Word, atomic: Word) -> bool {
        let term = self.resolve(term);
        if term.is_ref() {
            self.bind(term, atomic);
        }
        term.is_ref() || term == atomic
    }

    /// Whether two terms would unify. Binds nothing.
    #[inline(never)]
    pub fn could_unify(&mut self, a: Word, b: Word) -> Result<bool> {
        let mark = self.trail.len();
        let answer = self.unify(a, b);
        self.undo_to(mark);
        answer
    }

    #[inline(always)]
    fn unify_shallow(&mut self, a: Word, b: Word) -> Shallow {
        let (a, b) = (self.resolve(a), self.resolve(b));
        match Meeting::of(a, b) {
            Meeting::Same => {}
            Meeting::Bind(variable, value) => self.bind(variable, value),
            Meeting::Different => return Shallow::Different,
            Meeting::Compounds => return Shallow::Compounds(a, b),
        }
        Shallow::Same
    }

    #[inline(always)]
    fn unify_or_defer(&mut self, a: Word, b: Word) -> bool {
        match self.unify_shallow(a, b) {
            Shallow::Same => true,
            Shallow::Different => false,
            Shallow::Compounds(a, b) => {
                self.pending.push((a, b));
                true
            }
        }
    }

    /// Unifies two terms if that takes no long walk. If it gives no answer, [`Heap::unify_pending`] must go on.
    #[inline(always)]
    pub fn begin_unifying(&mut self, a: Word, b: Word) -> Option<bool> {
        match self.unify_shallow(a, b) {
            Shallow::Same => Some(true),
            Shallow::Different => Some(false),
            Shallow::Compounds(a, b) => self.unify_outermost(a, b),
        }
    }

    #[inline(never)]
    fn unify_compounds(&mut self, a: Word, b: Word) -> Result<bool> {
        self.unify_outermost(a, b).map_or_else(|| self.unify_pending(), Ok)
    }

    #[inline(always)]
    fn unify_outermost(&mut self, a: Word, b: Word) -> Option<bool> {
        if self.plainly_differ(a, b) {
            return Some(false);
        }
        self.pending.clear();
        if a.len() > SHORT {
            self.pending.push((a, b));
        } else if !self.unify_parts(a, b) {
            return Some(false);
        }
        self.pending.is_empty().then_some(true)
    }

    /// Visits pairs from left to right, because that decides the order of gained features.
    #[inline(never)]
    pub fn unify_pending(&mut self) -> Result<bool> {
        let mut budget = self.budget();
        self.pending.reverse();
        while let Some((a, b)) = self.pending.pop() {
            let earlier = self.pending.len();
            match self.unify_shallow(a, b) {
                Shallow::Same => {}
                Shallow::Different => return Ok(false),
                Shallow::Compounds(a, b) => {
                    *self.walked.get_mut() += a.len().min(b.len());
                    if !self.unify_parts(a, b) {
                        return Ok(false);
                    }
                    budget.spend(a.len().min(b.len()))?;
                }
            }
            self.pending[earlier..].reverse();
        }
        Ok(true)
    }

    #[inline(always)]
    fn unify_parts(&mut self, a: Word, b: Word) -> bool {
        if a.is(Tag::Tuple) && b.is(Tag::Tuple) {
            return a.len() == b.len() && self.unify_cells(a, b);
        }
        self.unify_other_parts(a, b)
    }

    #[inline(never)]
    fn unify_other_parts(&mut self, a: Word, b: Word) -> bool {
        if let (Some((a_head, a_tail)), Some((b_head, b_tail))) = (self.split(a), self.split(b)) {
            return self.unify_or_defer(a_head, b_head) && self.unify_or_defer(a_tail, b_tail);
        }
        match (a.tag(), b.tag()) {
            (Tag::Structure, Tag::Structure) => {
                self.merge(a, b);
                true
            }
            (Tag::Object, Tag::Object) => self.cell(a, 1) == self.cell(b, 1),
            _ => false,
        }
    }
}
