//! The garbage collector: it marks cells, then slides the live ones together.
//!
//! Sliding keeps cells in order, so a choice point's place in the heap still means the same, and the
//! cells of a tuple stay side by side. The collector reads only tags, never what a term means. A stale
//! slot can therefore keep some garbage alive, but can do no other harm.

use std::ops::Range;

use hashbrown::HashMap;

use super::Machine;
use crate::term::{Address, Heap, Symbols, Word};

/// The tails of a tuple longer than this are remembered, so that marking them all is not quadratic.
const LONG: usize = 256;

struct Marks {
    bottom: Address,
    top: Address,
    bits: Vec<u64>,
    /// How many cells are marked before each word of bits.
    ranks: Vec<u32>,
    /// By where a long run ends, the lowest place that it has been marked from.
    long_runs: HashMap<usize, usize>,
    waiting: Vec<Word>,
    origin: Address,
}

impl Marks {
    /// The cells that a word points at, counted from the bottom, if they are all in use.
    #[inline]
    fn cells_of(&self, word: Word) -> Option<(usize, usize)> {
        let (address, len) = if word.is_atomic() { return None } else { word.extent() };
        let is_inside =
            len > 0 && address >= self.bottom && i64::from(address) + len as i64 <= i64::from(self.top);
        is_inside.then(|| ((address - self.bottom) as usize, (address - self.bottom) as usize + len))
    }

    fn mark(&mut self, root: Word, heap: &Heap, symbols: &mut Symbols) {
        let mut next = Some(root);
        while let Some(word) = next.take() {
            if let Some((start, mut end)) = self.cells_of(word) {
                if end - start > LONG {
                    let lowest = self.long_runs.entry(end).or_insert(end);
                    end = std::mem::replace(lowest, start.min(*lowest));
                }
                for cell in (start..end).rev() {
                    if !self.has(cell) {
                        self.bits[cell / 64] |= 1 << (cell % 64);
                        match heap.get(self.bottom + cell as Address) {
                            atomic if atomic.is_atomic() => symbols.reach(atomic),
                            pointer => {
                                if let Some(later) = next.replace(pointer) {
                                    self.waiting.push(later);
                                }
                            }
                        }
                    }
                }
            } else {
                symbols.reach(word);
            }
            next = next.or_else(|| self.waiting.pop());
        }
    }

    #[inline]
    fn has(&self, cell: usize) -> bool {
        self.bits[cell / 64] >> (cell % 64) & 1 != 0
    }

    fn count(&mut self) -> usize {
        let mut total = 0;
        for (rank, bits) in self.ranks.iter_mut().zip(&self.bits) {
            (*rank, total) = (total, total + bits.count_ones());
        }
        self.origin = self.new_address(0);
        total as usize
    }

    /// Both areas slide toward address 0.
    #[inline]
    fn new_address(&self, address: Address) -> Address {
        let cell = (address - self.bottom) as usize;
        // Most of a large heap is wholly live, and needs no counting.
        let before = match self.bits[cell / 64] {
            u64::MAX => cell as u32 % 64,
            bits => (bits & ((1 << (cell % 64)) - 1)).count_ones(),
        };
        (self.ranks[cell / 64] + before) as Address - self.origin
    }

    #[inline]
    fn relocate(&self, word: Word) -> Word {
        if self.cells_of(word).is_some() { word.moved_to(self.new_address(word.address())) } else { word }
    }

    fn slide(&self, heap: &mut Heap) {
        let origin = -self.bottom as usize;
        let mut to = 0;
        self.each_marked(origin..(self.top - self.bottom) as usize, false, |from| {
            heap.set(to, self.relocate(heap.get(from)));
            to += 1;
        });
        to = 0;
        self.each_marked(0..origin, true, |from| {
            to -= 1;
            heap.set(to, self.relocate(heap.get(from)));
        });
    }

    #[inline(always)]
    fn each_marked(&self, cells: Range<usize>, downward: bool, mut visit: impl FnMut(Address)) {
        let (first, last) = (cells.start / 64, cells.end / 64);
        for step in 0..=last - first {
            let index = if downward { last - step } else { first + step };
            let mut bits = self.bits[index];
            while bits != 0 {
                let bit = if downward { bits.ilog2() } else { bits.trailing_zeros() };
                bits ^= 1 << bit;
                if cells.contains(&(index * 64 + bit as usize)) {
                    visit(self.bottom + (index * 64) as Address + bit as Address);
                }
            }
        }
    }
}

impl Machine {
    /// Gives up, and moves nothing, if more than `most_cells` are live.
    pub(super) fn collect_garbage(&mut self, live: usize, most_cells: usize) -> bool {
        self.compact_log();
        self.weight_tables.forget_addresses();
        let (bottom, top) = (self.heap.bottom(), self.heap.top());
        let bits = vec![0; self.heap.size() / 64 + 1];
        let mut marks = Marks {
            bottom,
            top,
            ranks: vec![0; bits.len()],
            bits,
            long_runs: HashMap::new(),
            waiting: Vec::new(),
            origin: 0,
        };
        self.each_root(live, |word, heap, symbols| marks.mark(*word, heap, symbols));
        if marks.count() > most_cells {
            return false;
        }
        self.compact_trail(&marks);
        self.each_root(live, |word, _, _| *word = marks.relocate(*word));
        marks.slide(&mut self.heap);
        self.heap.shrink_to(marks.new_address(bottom), marks.new_address(top));
        self.symbols.sweep();
        self.mark = self.heap.trail.len();
        true
    }

    fn each_root(&mut self, live: usize, mut visit: impl FnMut(&mut Word, &Heap, &mut Symbols)) {
        let mut visit = |word: &mut Word| visit(word, &self.heap, &mut self.symbols);
        for cell in &self.stack.cells()[..live] {
            let mut word = Word(cell.get());
            visit(&mut word);
            cell.set(word.0);
        }
        self.code
            .constants
            .iter_mut()
            .chain(&mut self.output)
            .chain(&mut self.caught)
            .chain([&mut self.watch.current])
            .for_each(&mut visit);
        self.state.each_root(&mut visit);
        self.initial_state.each_root(&mut visit);
        self.record.each_root(&mut visit);
        self.offers.each_root(&mut visit);
        self.weight_tables.each_root(&mut visit);
        self.collectors.iter_mut().for_each(|collector| collector.each_root(&mut visit));
        self.partial_orders.values_mut().for_each(|order| order.each_root(&mut visit));
    }

    /// Keeps only the bindings of live cells that are older than the choice point before them.
    fn compact_trail(&mut self, marks: &Marks) {
        let (trail, choices) = (&mut self.heap.trail, &mut self.choices.all);
        let mut kept = 0;
        for index in 0..choices.len() {
            let end = choices.get(index + 1).map_or(trail.len(), |next| next.trail as usize);
            let choice = &mut choices[index];
            for entry in std::mem::replace(&mut choice.trail, kept as u32) as usize..end {
                if trail[entry] < choice.heap && marks.has((trail[entry] - marks.bottom) as usize) {
                    trail[kept] = marks.new_address(trail[entry]);
                    kept += 1;
                }
            }
            choice.heap = marks.new_address(choice.heap);
        }
        trail.truncate(kept);
    }

    /// Between two choice points, only the first change to each place matters.
    fn compact_log(&mut self) {
        let (log, choices) = (&mut self.state.log, &mut self.choices.all);
        let mut compact = log[..choices.first().map_or(log.len(), |first| first.log as usize)].to_vec();
        for index in 0..choices.len() {
            let end = choices.get(index + 1).map_or(log.len(), |next| next.log as usize);
            let start = std::mem::replace(&mut choices[index].log, compact.len() as u32) as usize;
            compact.extend(super::state::firsts(&log[start..end]));
        }
        log.clear();
        log.extend(compact);
    }
}
