//! Going through all of a goal's solutions, and keeping something of each.

use std::cmp::Ordering;

use super::Run::{Effect, Expand, Function, Partial, Test};
use super::{Builtin, builtin};
use crate::compile::{Effects, Expander, Op};
use crate::fault::Result;
use crate::program::Pattern;
use crate::syntax::ast::Operator;
use crate::term::{Number, Variables, Word};
use crate::vm::{Machine, Moment, Parts};

const MAXIMAL: Builtin = builtin("Maximal ?score goal…", Expand(|x, args| best(x, args, true)))
    .doc("Goes on as the solution with the greatest ?score, keeping its text and state. The earliest wins a tie.")
    .example("[Maximal ?age [Member [?who ?age] [[ann 30] [bo 41]]]] ?who", "Bo");
const MINIMAL: Builtin = builtin("Minimal ?score goal…", Expand(|x, args| best(x, args, false)))
    .doc("As Maximal, for the least ?score.");

pub const ALL: &[Builtin] = &[
    builtin("FindAll ?x goal ?list", Expand(|x, args| find(x, "Collect", args)))
        .doc("Lists ?x for each solution of the goal.")
        .example("[FindAll ?n [Member [cat ?n] [[cat tom] [dog rex] [cat kit]]] ?cats] ?cats", "[tom kit]"),
    builtin("FindUnique ?x goal ?list", Expand(|x, args| find(x, "CollectUnique", args)))
        .doc("As FindAll, without repeats.")
        .example("[FindUnique ?x [Member ?x [a b a]] ?list] ?list", "[a b]"),
    builtin("FindAtMostNUnique n ?x goal ?list", Expand(|x, args| find_some(x, args, false)))
        .doc("As FindUnique, but stops when it has n.")
        .example("[FindAtMostNUnique 3 ?n [CountAttempts ?n] ?list] ?list", "[0 1 2]"),
    builtin("FindFirstNUnique n ?x goal ?list", Expand(|x, args| find_some(x, args, true)))
        .doc("As FindAtMostNUnique, but fails if there are fewer than n."),
    builtin("Sum ?x goal ?total", Expand(|x, args| total(x, args, 0)))
        .doc("Adds up ?x over the solutions of the goal.")
        .example("[Sum ?n [Member ?n [1 2 3]] ?total] ?total", "6"),
    builtin("Product ?x goal ?total", Expand(|x, args| total(x, args, 1)))
        .doc("Multiplies ?x over the solutions of the goal."),
    MAXIMAL,
    MAXIMAL.also("Max", "The same as Maximal.").replaceable(),
    MINIMAL,
    MINIMAL.also("Min", "The same as Minimal.").replaceable(),
    builtin("SaveText goal ?text", Expand(save_text))
        .doc("Runs the goal once and undoes it, but keeps what it printed as a text.")
        .example("[SaveText [Write hello] ?text] ?text, ?text", "Hello, hello"),
];

pub const INTERNAL: &[Builtin] = &[
    // It counts choice points, so none may be put off until after it, as they are for a test.
    builtin("Open ?collector", Function(|m, _| Ok(Word::count(m.open_collector())))).effects(Effects::WRITES),
    builtin(
        "Unbound ?x owner",
        Effect(|m, args| match args[0] {
            arg if arg.is_ref() => Ok(()),
            arg => Err(m.expected_by(args[1], "a variable that has no value yet", arg)),
        }),
    ),
    builtin(
        "Collect collector ?x",
        Expand(|x, args| x.push(Op::Collect([args[0].clone(), args[1].clone()]))),
    ),
    builtin("CollectUnique collector ?x", Effect(collect_unique)),
    builtin("HasCollected collector n owner", Test(|m, args| has_collected(m, args))),
    builtin("WantsMore collector n owner", Test(|m, args| Ok(!has_collected(m, args)?))),
    builtin("Collected collector ?list", Function(collected)),
    builtin("Accumulate collector x identity owner", Effect(accumulate)),
    builtin(
        "Accumulated collector identity ?total",
        Function(|m, args| Ok(m.close_collector(args[0]).value.unwrap_or(args[1]))),
    ),
    builtin("IsBest collector score greatest owner", Test(is_best)),
    builtin("KeepBest collector ?term", Effect(|m, args| keep_best(m, args[0], args[1], Parts::ALL))),
    builtin(
        "KeepText collector start",
        Effect(|m, args| {
            m.text_since(args[1].index()).and_then(|text| keep_best(m, args[0], text, Parts::RECORD))
        }),
    ),
    builtin(
        "Best collector ?term",
        Partial(|m, args| Ok(m.close_collector(args[0]).moments.pop().map(|moment| m.restore(&moment)))),
    )
    .effects(Effects::ANY),
];

fn find(x: &mut Expander, collect: &str, args: &[Pattern]) {
    let collector = x.result_of("Open", &[]);
    x.exhaust(|x| {
        x.goal(&args[1]);
        x.run(collect, &[&collector, &args[0]]);
    });
    x.run("Collected", &[&collector, &args[2]]);
}

fn find_some(x: &mut Expander, args: &[Pattern], exactly: bool) {
    let (collector, owner) = (x.result_of("Open", &[]), Pattern::Atomic(x.builtin));
    let count = [&collector, &args[0], &owner];
    x.exhaust(|x| {
        x.run("WantsMore", &count);
        x.once(|x| {
            x.goal(&args[2]);
            x.run("CollectUnique", &[&collector, &args[1]]);
            x.run("HasCollected", &count);
        });
    });
    if exactly {
        x.run("HasCollected", &count);
    }
    x.run("Collected", &[&collector, &args[3]]);
}

fn collect_unique(m: &mut Machine, args: &[Word]) -> Result<()> {
    let collector = &mut m.collectors[args[0].index()];
    if collector.seen.insert(&m.heap, args[1], Some(&mut Variables::default()))? {
        collector.items.push(m.heap.freeze(args[1])?);
    }
    Ok(())
}

fn has_collected(m: &Machine, args: &[Word]) -> Result<bool> {
    let wanted = args[1].as_int().ok_or_else(|| m.expected_by(args[2], "an integer", args[1]))?;
    Ok(m.collectors[args[0].index()].items.len() as i64 >= wanted)
}

fn collected(m: &mut Machine, args: &[Word]) -> Result<Word> {
    let mut items = m.close_collector(args[0]).items;
    items.iter_mut().for_each(|item| *item = m.heap.thaw(*item));
    Ok(m.heap.list(&items))
}

fn total(x: &mut Expander, args: &[Pattern], identity: usize) {
    x.require_unbound(&args[0]);
    let (collector, identity) = (x.result_of("Open", &[]), Pattern::count(identity));
    x.exhaust(|x| {
        x.goal(&args[1]);
        x.run("Accumulate", &[&collector, &args[0], &identity, &Pattern::Atomic(x.builtin)]);
    });
    x.run("Accumulated", &[&collector, &identity, &args[2]]);
}

impl Machine {
    #[inline]
    pub(super) fn score(&self, score: Word, owner: Word) -> Result<Number> {
        self.symbols
            .as_number(score)
            .ok_or_else(|| self.expected_by(owner, "a number from each solution", score))
    }
}

fn accumulate(m: &mut Machine, args: &[Word]) -> Result<()> {
    let &[collector, term, identity, owner] = args else { return Ok(()) };
    let operator = if identity == Word::int(0) { Operator::Add } else { Operator::Mul };
    let so_far = m.score(m.collectors[collector.index()].value.unwrap_or(identity), owner)?;
    let total = so_far.apply(operator, m.score(term, owner)?)?;
    m.collectors[collector.index()].value = Some(m.symbols.number(total)?);
    Ok(())
}

fn best(x: &mut Expander, args: &[Pattern], greatest: bool) {
    x.require_unbound(&args[0]);
    let (collector, variables) = (x.result_of("Open", &[]), x.variables_of(args));
    x.exhaust(|x| {
        x.goals(&args[1..]);
        x.run(
            "IsBest",
            &[&collector, &args[0], &Pattern::Atomic(Word::bool(greatest)), &Pattern::Atomic(x.builtin)],
        );
        x.run("KeepBest", &[&collector, &variables]);
    });
    x.run("Best", &[&collector, &variables]);
}

fn is_best(m: &mut Machine, args: &[Word]) -> Result<bool> {
    let &[collector, score, greatest, owner] = args else { return Ok(false) };
    let number = m.score(score, owner)?;
    let best = &mut m.collectors[collector.index()].value;
    let beats = |best: Number| match number.compare(best) {
        Some(order) => order == if greatest == Word::TRUE { Ordering::Greater } else { Ordering::Less },
        None => !number.float().is_nan(),
    };
    let is_best = best.and_then(|best| m.symbols.as_number(best)).is_none_or(beats);
    if is_best {
        *best = Some(score);
    }
    Ok(is_best)
}

fn keep_best(m: &mut Machine, collector: Word, term: Word, parts: Parts) -> Result<()> {
    let moment: Moment = m.capture(collector, term, parts)?;
    let moments = &mut m.collectors[collector.index()].moments;
    moments.clear();
    moments.push(moment);
    Ok(())
}

fn save_text(x: &mut Expander, args: &[Pattern]) {
    // The goal's variables are made first, so that the calls kept in the record lose their bindings too.
    let (made, variables) = (x.variable(), x.variables_of(&args[..1]));
    x.unify(&made, &variables);
    let (collector, start) = (x.result_of("Open", &[]), x.result_of("OutputLength", &[]));
    x.exhaust(|x| {
        x.once(|x| x.goal(&args[0]));
        x.run("KeepText", &[&collector, &start]);
    });
    x.run("Best", &[&collector, &args[1]]);
}
