//! Every random decision. A seeded generator makes them, unless a [`Script`] is walking through them all.

use std::sync::Arc;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, RngExt, SeedableRng};

use super::Script;
use crate::term::{Heap, Tag, Word, mix};

/// Up to this many alternatives, a redraw simply goes through them.
const FEW: usize = 32;
/// After this many redraws from a longer list, the rest is shuffled once and for all.
const PATIENCE: usize = 8;

/// The odds of some alternatives.
#[derive(Clone)]
pub enum Weights {
    Equal(usize),
    Unequal(Arc<Unequal>),
}

/// Part of Walker's alias table: it gives its first alternative below the cut, and its second above.
pub type Column<T> = (u32, [T; 2]);

pub struct Unequal {
    weights: Vec<f64>,
    total: f64,
    /// The alternatives whose weight is not 0.
    possible: Vec<u32>,
    columns: Vec<Column<u32>>,
}

impl Weights {
    pub fn new(weights: Vec<f64>) -> Weights {
        if weights.iter().all(|&weight| weight == weights[0] && weight > 0.0) {
            return Weights::Equal(weights.len());
        }
        let total: f64 = weights.iter().sum();
        let possible: Vec<u32> =
            (0..weights.len() as u32).filter(|&index| weights[index as usize] > 0.0).collect();
        let mut shares: Vec<f64> =
            possible.iter().map(|&index| weights[index as usize] / total * possible.len() as f64).collect();
        let mut columns: Vec<_> = possible.iter().map(|&index| (u32::MAX, [index; 2])).collect();
        let (mut short, mut tall): (Vec<usize>, Vec<usize>) =
            (0..shares.len()).partition(|&column| shares[column] < 1.0);
        while let (Some(low), Some(&high)) = (short.pop(), tall.last()) {
            columns[low] = ((shares[low] * 4_294_967_296.0) as u32, [possible[low], possible[high]]);
            shares[high] -= 1.0 - shares[low];
            if shares[high] < 1.0 {
                short.extend(tall.pop());
            }
        }
        Weights::Unequal(Arc::new(Unequal { weights, total, possible, columns }))
    }

    /// The alias table with an outcome in place of each position, which saves a draw from looking it up.
    /// No weight may be 0.
    pub fn columns_of<T: Copy>(&self, outcomes: &[T]) -> Box<[Column<T>]> {
        match self {
            Weights::Equal(_) => outcomes.iter().map(|&outcome| (u32::MAX, [outcome; 2])).collect(),
            Weights::Unequal(table) => table
                .columns
                .iter()
                .map(|&(cut, sides)| (cut, sides.map(|side| outcomes[side as usize])))
                .collect(),
        }
    }

    fn len(&self) -> usize {
        match self {
            Weights::Equal(count) => *count,
            Weights::Unequal(table) => table.weights.len(),
        }
    }

    fn of(&self, index: usize) -> f64 {
        match self {
            Weights::Equal(_) => 1.0,
            Weights::Unequal(table) => table.weights[index],
        }
    }
}

#[derive(Clone)]
pub struct Chance {
    /// What the generator started from.
    pub seed: u64,
    pub generator: Xoshiro256PlusPlus,
    pub script: Option<Box<Script>>,
}

impl Chance {
    /// The generator of one sample.
    pub fn new(seed: u64, sample: u64) -> Chance {
        let seed = if sample == 0 { seed } else { mix(mix(0x5eed, Word(seed)), Word(sample)) };
        Chance { seed, generator: Xoshiro256PlusPlus::seed_from_u64(seed), script: None }
    }

    /// One of `count` equally likely numbers.
    #[inline]
    pub fn below(&mut self, count: u64) -> u64 {
        match self.script.as_mut().and_then(|script| script.fork(count, |_| 1.0 / count as f64)) {
            Some(taken) => taken,
            None => self.generator.random_range(0..count),
        }
    }

    /// A float strictly between 0 and 1.
    pub fn unit(&mut self) -> f64 {
        if let Some(script) = &mut self.script {
            script.meet_continuous();
        }
        ((self.generator.next_u64() >> 12) as f64 + 0.5) / (1u64 << 52) as f64
    }

    /// The first draw among some alternatives, of which there is at least one.
    #[inline(always)]
    pub fn pick(&mut self, weights: &Weights) -> usize {
        if self.script.is_some()
            && let Some(taken) = self.scripted_pick(weights)
        {
            return taken;
        }
        match weights {
            Weights::Equal(count) => self.throw(*count).0,
            Weights::Unequal(table) => self.hit(&table.columns).unwrap_or(0) as usize,
        }
    }

    /// The same, among the outcomes that were given to [`Weights::columns_of`].
    #[inline(always)]
    pub fn pick_outcome<T: Copy>(&mut self, weights: &Weights, columns: &[Column<T>]) -> Option<T> {
        if self.script.is_some()
            && let Some(taken) = self.scripted_pick(weights)
        {
            return columns.get(taken).map(|&(_, [own, _])| own);
        }
        self.hit(columns)
    }

    /// One of so many columns, and a height in it.
    #[inline(always)]
    fn throw(&mut self, columns: usize) -> (usize, u32) {
        let scaled = u128::from(self.generator.next_u64()) * columns as u128;
        ((scaled >> 64) as usize, (scaled >> 32) as u32)
    }

    #[inline(always)]
    fn hit<T: Copy>(&mut self, columns: &[Column<T>]) -> Option<T> {
        let (column, height) = self.throw(columns.len());
        columns.get(column).map(|(cut, sides)| sides[usize::from(height >= *cut)])
    }

    #[cold]
    fn scripted_pick(&mut self, weights: &Weights) -> Option<usize> {
        let script = self.script.as_mut()?;
        match weights {
            Weights::Equal(count) => {
                script.fork(*count as u64, |_| 1.0 / *count as f64).map(|taken| taken as usize)
            }
            Weights::Unequal(table) if table.possible.is_empty() => Some(0),
            Weights::Unequal(table) => {
                let index = |option: u64| table.possible[option as usize] as usize;
                script
                    .fork(table.possible.len() as u64, |option| table.weights[index(option)] / table.total)
                    .map(index)
            }
        }
    }

    /// The next alternative of a weighted shuffle, and the cursor for the one after. Those of weight 0
    /// come last, in order.
    ///
    /// A cursor is the one alternative tried, or pairs that list those tried, or a tuple of those to come.
    pub fn draw(&mut self, heap: &mut Heap, weights: &Weights, cursor: Word) -> Option<(usize, Word)> {
        if cursor == Word::START {
            return (weights.len() > 0).then(|| self.pick(weights)).map(|first| (first, Word::count(first)));
        }
        if cursor.is(Tag::Tuple) {
            return heap.split(cursor).map(|(next, rest)| (next.index(), rest));
        }
        let cursor = if cursor.is(Tag::Int) { heap.pair(cursor, Word::NIL) } else { cursor };
        let mut tried: Vec<usize> = heap.view(cursor).map(Word::index).collect();
        tried.sort_unstable();
        let is_untried = |index: &usize| tried.binary_search(index).is_err();
        let next = if weights.len() <= FEW || self.script.as_ref().is_some_and(|script| script.is_exact()) {
            self.pick_among(weights, (0..weights.len()).filter(is_untried))?
        } else if let Some(next) = (tried.len()..PATIENCE).map(|_| self.pick(weights)).find(is_untried) {
            next
        } else {
            let rest = self.shuffle(weights, (0..weights.len()).filter(is_untried));
            let rest = heap.list(&rest);
            return heap.split(rest).map(|(next, rest)| (next.index(), rest));
        };
        Some((next, heap.pair(Word::count(next), cursor)))
    }

    fn pick_among(
        &mut self,
        weights: &Weights,
        options: impl Iterator<Item = usize> + Clone,
    ) -> Option<usize> {
        let mut possible = options.clone().filter(|&index| weights.of(index) > 0.0);
        let (count, total) =
            possible.clone().fold((0, 0.0), |(count, total), index| (count + 1, total + weights.of(index)));
        if count <= 1 {
            return possible.chain(options).next();
        }
        let odds = |option: u64| {
            possible.clone().nth(option as usize).map_or(0.0, |index| weights.of(index) / total)
        };
        if let Some(taken) = self.script.as_mut().and_then(|script| script.fork(count, odds)) {
            return possible.nth(taken as usize);
        }
        let mut left = self.unit() * total;
        possible.clone().find(|&index| (left -= weights.of(index), left < 0.0).1).or(possible.last())
    }

    /// Each alternative waits an exponential time at the rate of its weight, and they go in order of arrival.
    fn shuffle(&mut self, weights: &Weights, options: impl Iterator<Item = usize>) -> Vec<Word> {
        let mut arrivals: Vec<_> =
            options.map(|index| (-libm::log(self.unit()) / weights.of(index), index)).collect();
        arrivals.sort_by(|a, b| a.0.total_cmp(&b.0));
        arrivals.into_iter().map(|(_, index)| Word::count(index)).collect()
    }
}
