//! What going through a term may cost, and what it has cost.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::Heap;
use crate::fault::{Fault, Result};

/// How many more cells a walk may visit. Only a cyclic term, or one that shares its parts many times
/// over, has more of them than the heap does.
pub struct Budget(usize);

impl Budget {
    const SHARED_CELLS: usize = 1 << 22;

    #[inline(always)]
    pub fn spend(&mut self, cells: usize) -> Result<()> {
        self.0 = self.0.checked_sub(cells).ok_or_else(|| {
            Fault::new("this value contains itself, or is too large")
                .note("matching a variable with a value that holds that variable, as in `[= ?x [a ?x]]`, makes an endless value")
        })?;
        Ok(())
    }
}

/// A budget for only looking at a term. What it spends is added to [`Heap::walked`] when it is dropped.
pub(super) struct Walk<'h> {
    budget: Budget,
    at_first: usize,
    walked: &'h AtomicUsize,
}

impl Walk<'_> {
    #[inline(always)]
    pub fn spend(&mut self, cells: usize) -> Result<()> {
        self.budget.spend(cells)
    }
}

impl Drop for Walk<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.walked.store(self.walked.load(Relaxed).saturating_add(self.at_first - self.budget.0), Relaxed);
    }
}

impl Heap {
    #[inline(always)]
    pub fn budget(&self) -> Budget {
        Budget(Budget::SHARED_CELLS + 2 * self.size())
    }

    #[inline(always)]
    pub(super) fn walk(&self) -> Walk<'_> {
        let budget = self.budget();
        Walk { at_first: budget.0, budget, walked: &self.walked }
    }
}
