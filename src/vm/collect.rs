//! What a built-in keeps while it backtracks through a goal: results, and moments to come back to.

use std::collections::BTreeMap;

use super::{Change, Machine};
use crate::fault::Result;
use crate::flags::flags;
use crate::term::{Spellings, Word};

flags! {
    /// Which effects of a solution to keep.
    Parts {
        BINDINGS = 0,
        TEXT = 1,
        STATE = 2,
        RECORD = 3,
    }
}

impl Parts {
    pub const ALL: Parts = Parts::BINDINGS.and(Parts::TEXT).and(Parts::STATE).and(Parts::RECORD);
}

/// How a solution differed from the choice point that it was sought under.
#[derive(Clone, Default)]
pub struct Moment {
    /// A frozen list: a term, how many bindings follow, the variables and their values, and then each
    /// entry of the record as a call, a method and a caller.
    terms: Word,
    pub text: Vec<Word>,
    pub changes: Vec<Change>,
}

impl Moment {
    pub fn of_text(text: Vec<Word>) -> Moment {
        Moment { text, ..Moment::default() }
    }

    fn each_root(&mut self, visit: &mut impl FnMut(&mut Word)) {
        visit(&mut self.terms);
        self.text.iter_mut().for_each(&mut *visit);
        self.changes.iter_mut().for_each(|change| change.each_root(visit));
    }
}

#[derive(Clone, Default)]
pub struct Collector {
    /// The height of the choice point that the goal runs under.
    pub base: usize,
    /// Frozen results.
    pub items: Vec<Word>,
    /// The results so far, when repeats are dropped.
    pub seen: Spellings,
    /// The best score so far, a running total, or the node being expanded.
    pub value: Option<Word>,
    pub moments: Vec<Moment>,
    /// The nodes of a search, by score and then age.
    pub frontier: BTreeMap<(i64, usize), Moment>,
    /// What is held beyond `items` and `seen`, by this collector and those that it is inside.
    pub extra_bytes: usize,
}

impl Collector {
    pub fn bytes(&self) -> usize {
        8 * self.items.len() + self.seen.bytes() + self.extra_bytes
    }

    pub fn account_for(&mut self, moment: &Moment) {
        self.extra_bytes +=
            size_of::<Moment>() + 8 * moment.text.len() + size_of::<Change>() * moment.changes.len();
    }

    pub(super) fn each_root(&mut self, visit: &mut impl FnMut(&mut Word)) {
        self.items.iter_mut().chain(&mut self.value).for_each(&mut *visit);
        self.moments.iter_mut().chain(self.frontier.values_mut()).for_each(|moment| moment.each_root(visit));
    }
}

impl Machine {
    /// Starts collecting under the next choice point, and gives the collector's number.
    pub fn open_collector(&mut self) -> usize {
        let base = self.choices.height();
        // Those whose choice points are gone were left behind by a cut or an error.
        while self.collectors.pop_if(|collector| collector.base >= base).is_some() {}
        let extra_bytes = self.collectors.last().map_or(0, Collector::bytes);
        self.collectors.push(Collector { base, extra_bytes, ..Collector::default() });
        self.collectors.len() - 1
    }

    #[inline(always)]
    pub(super) fn collect_result(&mut self, collector: Word, result: Word) -> Result<()> {
        self.collectors[collector.index()].items.push(self.heap.freeze(result)?);
        Ok(())
    }

    pub fn close_collector(&mut self, number: Word) -> Collector {
        self.collectors.truncate(number.index() + 1);
        self.collectors.pop().unwrap_or_default()
    }

    /// Records the present solution, with a term that is to go with it. Whatever is older than the
    /// collector's choice point will still be there, so it is pointed at rather than copied.
    pub fn capture(&mut self, collector: Word, term: Word, parts: Parts) -> Result<Moment> {
        let base = self.choices.all[self.collectors[collector.index()].base];
        let mut terms = vec![term, Word::int(0)];
        if parts.has(Parts::BINDINGS) {
            let old_cells = self.heap.trail[base.trail as usize..].iter().filter(|&&cell| cell < base.heap);
            terms.extend(old_cells.flat_map(|&cell| [Word::reference(cell), self.heap.get(cell)]));
            terms[1] = Word::count(terms.len() - 2);
        }
        if parts.has(Parts::RECORD) {
            let entries = &self.record.entries[base.record as usize..];
            terms.extend(
                entries.iter().flat_map(|entry| [entry.call, entry.method, Word::count(entry.caller)]),
            );
        }
        self.meter.spend(terms.len() + self.heap.trail.len() - base.trail as usize);
        let terms = self.heap.list(&terms);
        let mut moment = Moment { terms: self.heap.freeze_above(terms, base.heap)?, ..Moment::default() };
        if parts.has(Parts::TEXT) {
            moment.text = self.output[base.text as usize..].to_vec();
        }
        if parts.has(Parts::STATE) {
            moment.changes = self.state.changes_since(&self.heap, base.log as usize);
        }
        Ok(moment)
    }

    /// Goes on as a captured solution did, and gives its term.
    pub fn restore(&mut self, moment: &Moment) -> Word {
        let terms = self.heap.thaw(moment.terms);
        let cell = |this: &Machine, offset: usize| this.heap.cell(terms, offset);
        let bindings_end = 2 + cell(self, 1).index();
        for offset in (2..bindings_end).step_by(2) {
            self.heap.bind(cell(self, offset), cell(self, offset + 1));
        }
        for offset in (bindings_end..terms.len()).step_by(3) {
            let (call, method, caller) = (cell(self, offset), cell(self, offset + 1), cell(self, offset + 2));
            self.record.push(&self.heap, call, method, caller.index());
        }
        self.output.extend(&moment.text);
        self.state.replay(&self.heap, &moment.changes);
        cell(self, 0)
    }
}
