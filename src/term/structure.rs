//! Feature structures: open lists of features, kept in runs.
//!
//! A run is names and values in turn, and then a link: an unbound variable, or the next run. A
//! structure gains features by binding its last link, so backtracking takes them away for free. Two
//! structures are one when they end in the same link; each still lists its own features first.

use hashbrown::HashMap;

use super::{Address, Heap, Tag, Word};

/// Scanning this many cells is quicker than hashing.
const WIDE: usize = 128;

/// Where the features of recently used wide structures are, by the structure's address.
pub type WideIndexes = HashMap<Address, WideIndex>;

#[derive(Default)]
pub struct WideIndex {
    /// Each name's run and cell.
    places: HashMap<Word, (usize, Address)>,
    runs: Vec<IndexedRun>,
}

struct IndexedRun {
    run: Word,
    stamp: Word,
    link: Word,
}

impl Heap {
    #[inline(always)]
    fn link(&self, run: Word) -> Word {
        self.resolve(self.cell(run, run.len() - 1))
    }

    fn runs(&self, structure: Word) -> impl Iterator<Item = Word> {
        std::iter::successors(Some(structure), |&run| {
            Some(self.link(run)).filter(|next| next.is(Tag::Structure))
        })
    }

    /// The unbound link at the end, which is the structure's identity.
    pub fn last_link(&self, structure: Word) -> Word {
        self.link(self.runs(structure).last().unwrap_or(structure))
    }

    /// Names and values, in order.
    pub fn features(&self, structure: Word) -> impl Iterator<Item = (Word, Word)> {
        self.runs(structure).flat_map(move |run| {
            (0..run.len() / 2)
                .map(move |index| (self.cell(run, 2 * index).with_detail(0), self.cell(run, 2 * index + 1)))
        })
    }

    /// The value of a feature or, if there is none, the last link.
    #[inline]
    pub fn feature(&mut self, structure: Word, name: Word) -> Result<Word, Word> {
        let (mut run, mut scanned) = (structure, 0);
        loop {
            scanned += run.len();
            if scanned > WIDE {
                return self.wide_feature(structure, name);
            }
            let (mut cell, link) = (run.address(), run.address() + run.len() as Address - 1);
            while cell < link {
                if self.get(cell).address() == name.address() {
                    return Ok(self.get(cell + 1));
                }
                cell += 2;
            }
            run = self.resolve(self.get(link));
            if !run.is(Tag::Structure) {
                return Err(run);
            }
        }
    }

    /// Backtracking may have unlinked an indexed run or reused its cells. So indexing stamps the spare
    /// bits of the run's first name, and a run that has lost its link or its stamp is forgotten.
    #[cold]
    fn wide_feature(&mut self, structure: Word, name: Word) -> Result<Word, Word> {
        if self.wide.len() > 64 {
            self.wide.clear();
        }
        let mut index = self.wide.remove(&structure.address()).unwrap_or_default();
        while let Some(last) = index.runs.last()
            && (last.run.address() >= self.top()
                || self.cell(last.run, 0) != last.stamp
                || self.resolve(last.link) != last.run)
        {
            index.runs.pop();
        }
        let link_of = |run: Word| Word::reference(run.address() + run.len() as Address - 1);
        let mut link = index.runs.last().map_or(structure, |last| link_of(last.run));
        while let run = self.resolve(link)
            && run.is(Tag::Structure)
        {
            if run.len() > 1 {
                let stamp = self.stamp(run.address());
                let names = (run.address()..).step_by(2).take(run.len() / 2);
                index
                    .places
                    .extend(names.map(|cell| (self.get(cell).with_detail(0), (index.runs.len(), cell))));
                index.runs.push(IndexedRun { run, stamp, link });
            }
            link = link_of(run);
        }
        let is_live = |&(position, cell): &(usize, Address)| {
            index.runs.get(position).is_some_and(|IndexedRun { run, .. }| {
                let offset = (cell - run.address()) as usize;
                offset < run.len() - 1 && offset.is_multiple_of(2) && self.get(cell).with_detail(0) == name
            })
        };
        let found = index.places.get(&name).copied().filter(is_live);
        self.wide.insert(structure.address(), index);
        found.map(|(_, cell)| self.get(cell + 1)).ok_or(self.resolve(link))
    }

    fn stamp(&mut self, cell: Address) -> Word {
        if self.get(cell).detail() == 0 {
            let stamp = self.next_serial() as usize % Word::MAX_LEN + 1;
            self.set(cell, self.get(cell).with_detail(stamp));
        }
        self.get(cell)
    }

    /// A run of features that ends in `link`, or in a new unbound one.
    pub fn structure(&mut self, features: &[(Word, Word)], link: Option<Word>) -> Word {
        let len = 2 * features.len() + 1;
        let address = self.allocate(len);
        for (cell, &(name, value)) in (address..).step_by(2).zip(features) {
            self.set(cell, name);
            self.set(cell + 1, value);
        }
        let last = address + len as Address - 1;
        self.set(last, link.unwrap_or(Word::reference(last)));
        Word::pointer(Tag::Structure, address, len)
    }

    /// Makes two structures one, and leaves the features that they share for unification to visit.
    pub(super) fn merge(&mut self, a: Word, b: Word) {
        let (a_link, b_link) = (self.last_link(a), self.last_link(b));
        if a_link == b_link {
            return;
        }
        for (one, link, other) in [(a, a_link, b), (b, b_link, a)] {
            // One with no features at all can simply go on as the other.
            if one.len() == 1 && self.link(one) == link {
                return self.bind(link, other);
            }
        }
        let mut only_a: Vec<_> = self.features(a).collect();
        let mut only_b: Vec<_> = self.features(b).collect();
        only_a.retain(|&(name, value)| {
            self.feature(b, name).map(|other| self.pending.push((value, other))).is_err()
        });
        only_b.retain(|&(name, _)| self.feature(a, name).is_err());
        let shared_link = self.variable();
        for (link, gained) in [(a_link, only_b), (b_link, only_a)] {
            let rest =
                if gained.is_empty() { shared_link } else { self.structure(&gained, Some(shared_link)) };
            self.bind(link, rest);
        }
    }
}
