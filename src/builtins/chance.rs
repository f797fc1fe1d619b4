//! Random numbers and random order.

use std::f64::consts::{SQRT_2, TAU};

use super::Run::{Answers, Function, Test};
use super::numbers::real;
use super::{Builtin, builtin, lists};
use crate::compile::Effects;
use crate::fault::{Fault, Result};
use crate::term::{Tag, Word};
use crate::vm::{Chance, Machine, MethodId, Port, RowKey, Weights};

const fn random(call: &'static str, run: super::Run) -> Builtin {
    builtin(call, run).effects(Effects::VARIES)
}

pub const ALL: &[Builtin] = &[
    random("RandomIntegerInclusive low high ?n", Function(|m, args| random_integer(m, args, 1)))
        .doc("An integer from low to high, each as likely. Like the other numbers here, it is not drawn again on backtracking.")
        .example("[RandomIntegerInclusive 1 6 ?roll] [< ?roll 7] rolled", "Rolled"),
    random("RandomIntegerExclusive low high ?n", Function(|m, args| random_integer(m, args, 0))).doc("The same, but never high itself, unless that is low too."),
    random("RandomFloat low high ?x", Function(|m, args| drawn(m, args, |chance, [low, high]| low + (high - low) * chance.unit())))
        .doc("A float between low and high."),
    random("Gaussian mean deviation ?x", Function(|m, args| drawn(m, args, |chance, [mean, deviation]| mean + deviation * normal(chance))))
        .doc("A float from the bell curve with this mean and standard deviation."),
    random("GaussianBetween mean deviation low high ?x", Function(gaussian_between))
        .doc("As Gaussian, given that the result lies between low and high. It is as quick however unlikely that is.")
        .example("[GaussianBetween 0 1 9 10 ?x] [> ?x 9] far out", "Far out")
        .replaceable(),
    builtin("NormalDensity mean deviation x ?density", Function(|m, args| on_bell_curve(m, args, |z, deviation| libm::exp(-z * z / 2.0) / (deviation * TAU.sqrt()))))
        .doc("The height of the bell curve at x.")
        .replaceable(),
    builtin("NormalBelow mean deviation x ?p", Function(|m, args| on_bell_curve(m, args, |z, _| libm::erfc(-z / SQRT_2) / 2.0)))
        .doc("The chance that Gaussian gives less than x.")
        .example("[NormalBelow 170 7 170 ?p] ?p", "0.5")
        .replaceable(),
    random("RandomElement list ?x", Answers(random_element))
        .doc("Gives the elements in a random order. If ?x has a value, tests that it is one of them."),
    random("Shuffled list ?shuffled", Function(|m, args| lists::rearranged(m, args[0], shuffle)))
        .doc("The list in a random order.")
        .replaceable(),
    random("SampleFeatures structure ?name", Answers(sample_features))
        .doc("Gives the names of the features in a random order, using their values as weights.")
        .example("[SampleFeatures {sun: 1 snow: 0} ?sky] ?sky", "Sun"),
];

pub const INTERNAL: &[Builtin] = &[
    random("RandomRow facts ?x…", Test(random_row)),
    random("ShuffledRows facts ?x…", Answers(shuffled_rows)),
];

fn random_integer(m: &mut Machine, args: &[Word], inclusive: i64) -> Result<Word> {
    let (low, high) = (m.int_arg(args[0])?, m.int_arg(args[1])?);
    if low > high {
        return Err(Fault::new(format!("there is no integer from {low} up to {high}")));
    }
    Ok(Word::int(low + m.chance.below((high - low + inclusive).max(1) as u64) as i64))
}

fn drawn(m: &mut Machine, args: &[Word], draw: impl FnOnce(&mut Chance, [f64; 2]) -> f64) -> Result<Word> {
    let args = m.float_args(args)?;
    let x = draw(&mut m.chance, args);
    m.float(x)
}

fn deviation_arg(m: &Machine, arg: Word) -> Result<f64> {
    Some(m.number_arg(arg)?.float())
        .filter(|x| *x > 0.0 && x.is_finite())
        .ok_or_else(|| m.expected("a deviation above 0", arg))
}

fn on_bell_curve(m: &mut Machine, args: &[Word], function: impl FnOnce(f64, f64) -> f64) -> Result<Word> {
    deviation_arg(m, args[1])?;
    real(m, args, |[mean, deviation, x]| function((x - mean) / deviation, deviation))
}

/// Marsaglia's polar method.
fn normal(chance: &mut Chance) -> f64 {
    loop {
        let (x, y) = (2.0 * chance.unit() - 1.0, 2.0 * chance.unit() - 1.0);
        let square = x * x + y * y;
        if square < 1.0 {
            return x * (-2.0 * libm::log(square) / square).sqrt();
        }
    }
}

fn gaussian_between(m: &mut Machine, args: &[Word]) -> Result<Word> {
    let ([mean, _, low, high], deviation) = (m.float_args(args)?, deviation_arg(m, args[1])?);
    let (a, b) = ((low - mean) / deviation, (high - mean) / deviation);
    if !(a <= b && a < 1e100 && b > -1e100) {
        return Err(Fault::new(format!("there is no number to draw between {low} and {high}")));
    }
    let z =
        if b < 0.0 { -normal_between(&mut m.chance, -b, -a) } else { normal_between(&mut m.chance, a, b) };
    m.float((mean + deviation * z).clamp(low, high))
}

/// Rejection from whichever of three shapes fits the range, after Robert (1995). `high` is not negative.
fn normal_between(chance: &mut Chance, low: f64, high: f64) -> f64 {
    let peak = low.max(0.0);
    let rate = (peak + (peak * peak + 4.0).sqrt()) / 2.0;
    loop {
        let (z, log_acceptance) = if (high - low) * rate < 2.0 {
            let z = low + (high - low) * chance.unit();
            (z, (peak - z) * (peak + z) / 2.0)
        } else if low < 0.0 {
            (normal(chance), 0.0)
        } else {
            let z = low - libm::log(chance.unit()) / rate;
            (z, -(z - rate) * (z - rate) / 2.0)
        };
        if (low..=high).contains(&z) && (log_acceptance == 0.0 || libm::log(chance.unit()) < log_acceptance) {
            return z;
        }
    }
}

fn shuffle(m: &mut Machine, mut items: Vec<Word>) -> Result<Vec<Word>> {
    (1..items.len()).rev().for_each(|last| items.swap(last, m.chance.below(last as u64 + 1) as usize));
    Ok(items)
}

impl Machine {
    /// The next element of a tuple that is made at the first try, in a uniformly random order.
    pub(super) fn next_shuffled(
        &mut self,
        cursor: Word,
        make: impl FnOnce(&mut Machine) -> Result<Word>,
    ) -> Result<Option<Word>> {
        let (tuple, tried) = match self.heap.split(cursor) {
            Some(state) => state,
            None => (make(self)?, Word::START),
        };
        let Some((position, tried)) = self.chance.draw(&mut self.heap, &Weights::Equal(tuple.len()), tried)
        else {
            return Ok(None);
        };
        if tuple.len() > 1 {
            let cursor = self.heap.pair(tuple, tried);
            self.retry_with(cursor);
        }
        Ok(Some(self.heap.cell(tuple, position)))
    }

    pub(super) fn weight(&self, weight: Word, owner: Word) -> Result<f64> {
        let number = self.symbols.as_number(weight).map(|number| number.float());
        number
            .filter(|x| (0.0..1e300).contains(x))
            .ok_or_else(|| self.expected_by(owner, "weights that are numbers from 0 up", weight))
    }
}

fn random_element(m: &mut Machine, args: &[Word], cursor: Word) -> Result<bool> {
    if !args[1].is_ref() {
        return lists::fast_member(m, args[1], args[0], cursor);
    }
    let element = m.next_shuffled(cursor, |m| {
        if args[0].is(Tag::Tuple) { Ok(args[0]) } else { lists::rearranged(m, args[0], |_, items| Ok(items)) }
    })?;
    element.map_or(Ok(false), |element| m.heap.unify(args[1], element))
}

fn sample_features(m: &mut Machine, args: &[Word], cursor: Word) -> Result<bool> {
    // After the first draw the cursor may hold all the rest, and then the weights are not needed.
    let (names, tried) = m.heap.split(cursor).unwrap_or((Word::NIL, Word::START));
    let (names, weights) = if tried.is(Tag::Tuple) {
        (names, Weights::Equal(0))
    } else {
        let (mut names, mut weights, owner) = (Vec::new(), Vec::new(), super::named("SampleFeatures"));
        for [name, weight] in
            m.features_arg(args[0])?.into_iter().filter(|&[name, _]| args[1].is_ref() || args[1] == name)
        {
            weights.push(m.weight(m.heap.resolve(weight), owner)?);
            names.push(name);
        }
        (m.heap.list(&names), Weights::new(weights))
    };
    let Some((position, tried)) = m.chance.draw(&mut m.heap, &weights, tried) else { return Ok(false) };
    let cursor = m.heap.pair(names, tried);
    m.retry_with(cursor);
    Ok(m.heap.unify_atomic(args[1], m.heap.cell(names, position)))
}

/// The position of the next row that may match, and the cursor for the one after.
#[inline]
fn draw_row(m: &mut Machine, args: &[Word], cursor: Word) -> Option<(usize, Word)> {
    let facts = &mut m.code.facts[args[0].index()];
    let rows = facts.find(RowKey::of(args[1..].iter().copied()));
    let start = (!rows.is_empty()).then_some(rows.start)?;
    let (winner, cursor) = m.chance.draw(&mut m.heap, facts.weights(rows), cursor)?;
    Some((start + winner, cursor))
}

#[inline]
fn match_row(m: &mut Machine, args: &[Word], position: usize) -> Result<bool> {
    let facts = &m.code.facts[args[0].index()];
    let matches =
        args[1..].iter().zip(facts.row(position)).all(|(&arg, &cell)| m.heap.unify_atomic(arg, cell));
    if matches && m.code.options.watched {
        m.watch.finished = Some(MethodId { task: facts.id, position: facts.method(position) });
        m.notify(Port::Enter, m.watch.finished)?;
    }
    Ok(matches)
}

fn random_row(m: &mut Machine, args: &[Word]) -> Result<bool> {
    let (mark, mut cursor) = (m.heap.trail.len(), Word::START);
    while let Some((position, next)) = draw_row(m, args, cursor) {
        if match_row(m, args, position)? {
            return Ok(true);
        }
        m.heap.undo_to(mark);
        cursor = next;
    }
    Ok(false)
}

fn shuffled_rows(m: &mut Machine, args: &[Word], cursor: Word) -> Result<bool> {
    let Some((position, next)) = draw_row(m, args, cursor) else { return Ok(false) };
    m.retry_with(next);
    match_row(m, args, position)
}
