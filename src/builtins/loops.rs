//! Loops, and best-first search.
//!
//! A loop's generator must never see what its bodies change, while the bodies' text and state must outlast
//! backtracking into the generator. There are three ways to arrange that, and the first that is safe is used:
//!
//! 1. If neither can affect the other, they share one state, and each body's effects are kept.
//! 2. If every solution is wanted anyway, they are all found first, which leaves the first case.
//! 3. Otherwise the bodies' effects are set aside after each round, and put back for the next.

use super::Run::{Answers, Effect, Expand, Function, Partial, Step};
use super::{Builtin, builtin};
use crate::compile::{Effects, Expander, Op};
use crate::fault::{Fault, Result};
use crate::program::Pattern;
use crate::term::Word;
use crate::text::Style;
use crate::vm::{Machine, Moment, Parts};

const EVERY: Builtin =
    builtin("Every generator goal goal…", Expand(|x, args| each(x, args, true, &|x| x.goals(&args[1..]))))
        .doc("As ForEach, but fails at the first solution for which the goals do.")
        .example("[Every [Member ?n [2 4]] [> ?n 1]] all big", "All big");
const FOR_EACH: super::Run = Expand(|x, args| each(x, args, false, &|x| x.goals(&args[1..])));

pub const ALL: &[Builtin] = &[
    builtin("ForEach generator goal goal…", FOR_EACH)
        .doc("Runs the goals once for each solution of the generator, keeping their text and state. Where they fail, it goes on to the next.")
        .example("[ForEach [Member ?x [ready steady go]] [Write ?x]]", "Ready steady go"),
    EVERY,
    EVERY.also("Implies", "The same as Every."),
    builtin("AccumulateOutput generator goal", FOR_EACH).doc("ForEach, with one goal."),
    builtin("AccumulateOutputWithSeparators generator goal separator last", Expand(with_separators))
        .doc("As AccumulateOutput, printing the separator between rounds, but `last` before the final one.")
        .example("[AccumulateOutputWithSeparators [Member ?x [ale mead rum]] [Write ?x] \",\" \"or\"]", "Ale, mead or rum")
        .effects(Effects::PRINTS),
    builtin("DoAll goal…", Expand(do_all))
        .doc("Prints the text of every solution of the goals, and undoes all else.")
        .example("[DoAll [Write row] [Member ?n [1 2]] [Write ?n]]", "Row 1 row 2"),
    builtin("TreeSearch start ?end ?utility next isGoal score", Step(TREE_SEARCH))
        .doc("Searches from the start node, always going on from the one with the highest score. `[next node ?child]` gives a node's children, `[isGoal node]` recognises an end, and `[score node ?n]` rates it. A solution keeps the text and state of its own path.")
        .effects(Effects::ANY),
];

const TREE_SEARCH: &str = "\
TreeSearch ?start ?end ?utility ?next ?isGoal ?score:
  [Unbound ?end TreeSearch] [Open ?search] [Frontier ?search]
  [firstOf] [Expanding ?search ?parent] [?next ?parent ?node] [or] [NotAny [Expanding ?search ?]] [= ?node ?start] [end]
  [FindAtMostNUnique 1 ?n [?score ?node ?n] ?scores] [JoinFrontier ?search ?node ?scores ?worth]
  [NotAny [NotAny [?isGoal ?node]]] [= ?end ?node] [= ?utility ?worth]
[end]";

pub const INTERNAL: &[Builtin] = &[
    builtin(
        "KeepRound collector ?term",
        Effect(|m, args| {
            m.capture(args[0], args[1], Parts::BINDINGS.and(Parts::RECORD))
                .map(|round| add(m, args[0], round))
        }),
    ),
    builtin("Rounds collector ?term", Answers(rounds)),
    builtin(
        "Close collector",
        Effect(|m, args| {
            m.close_collector(args[0]);
            Ok(())
        }),
    ),
    builtin("SwitchToBodies collector", Effect(switch_to_bodies)).effects(Effects::ANY),
    builtin("ResumeBodies collector", Effect(resume_bodies)).effects(Effects::ANY),
    builtin("SaveBodies collector height", Effect(save_bodies)),
    builtin(
        "Stash collector start",
        Effect(|m, args| {
            add(m, args[0], Moment::of_text(m.output_since(args[1].index()).into_owned()));
            Ok(())
        }),
    ),
    builtin("PrintStashed collector separator last", Effect(print_stashed)).effects(Effects::PRINTS),
    builtin("Frontier search", Answers(frontier)),
    builtin("Expanding search ?node", Partial(|m, args| Ok(m.collectors[args[0].index()].value))),
    builtin("JoinFrontier search ?node scores ?worth", Function(join_frontier)),
];

type Body<'b> = &'b dyn Fn(&mut Expander);

/// Runs a body for each solution of `args[0]`. A strict loop fails when a body does.
fn each(x: &mut Expander, args: &[Pattern], strict: bool, body: Body) {
    let (generator, goals) = args.split_at(1);
    let effects = x.compiler.effects_of(generator);
    let interferes = effects.has(Effects::WRITES.and(Effects::PRINTS))
        || (effects.has(Effects::READS) && x.compiler.effects_of(goals).has(Effects::WRITES));
    if x.optimises() && !interferes {
        return in_one_state(x, strict, &|x| x.goals(generator), body);
    }
    let collector = x.result_of("Open", &[]);
    // A strict loop stops early, so its rounds can be gathered first only if that is sure to end well.
    if !x.optimises() || (strict && !x.only_searches(&generator[0])) {
        return in_two_states(x, strict, &collector, &generator[0], body);
    }
    let variables = x.variables_of(generator);
    x.exhaust(|x| {
        x.goals(generator);
        x.run("KeepRound", &[&collector, &variables]);
    });
    in_one_state(x, strict, &|x| x.run("Rounds", &[&collector, &variables]), body);
    x.run("Close", &[&collector]);
}

/// Runs `round` for each solution of the generator, giving it the height of the loop's first choice point.
fn repeat(x: &mut Expander, strict: bool, generator: Body, round: &dyn Fn(&mut Expander, &Pattern)) {
    if strict {
        return x.exhaust_or_fail(|x, height| {
            generator(x);
            x.first_or(|x| round(x, height), |x| x.cut(height));
        });
    }
    let height = x.height();
    x.exhaust(|x| {
        generator(x);
        x.once(|x| round(x, &height));
    });
}

fn in_one_state(x: &mut Expander, strict: bool, generator: Body, body: Body) {
    repeat(x, strict, generator, &|x, height| {
        x.once(body);
        x.push(Op::Keep(height.clone()));
    });
}

fn in_two_states(x: &mut Expander, strict: bool, collector: &Pattern, generator: &Pattern, body: Body) {
    repeat(x, strict, &|x| x.goal(generator), &|x, _| {
        x.run("SwitchToBodies", &[collector]);
        let landmark = x.landmark();
        x.run("ResumeBodies", &[collector]);
        body(x);
        x.run("SaveBodies", &[collector, &landmark]);
    });
    x.run("ResumeBodies", &[collector]);
    x.run("Close", &[collector]);
}

fn add(m: &mut Machine, collector: Word, moment: Moment) {
    let collector = &mut m.collectors[collector.index()];
    collector.account_for(&moment);
    collector.moments.push(moment);
}

fn rounds(m: &mut Machine, args: &[Word], cursor: Word) -> Result<bool> {
    let (moments, number) =
        (&mut m.collectors[args[0].index()].moments, cursor.as_int().unwrap_or(0) as usize);
    let Some(round) = moments.get_mut(number).map(std::mem::take) else { return Ok(false) };
    m.retry_with(Word::count(number + 1));
    let term = m.restore(&round);
    m.heap.unify(args[1], term)
}

/// Takes back what the generator has done.
fn switch_to_bodies(m: &mut Machine, args: &[Word]) -> Result<()> {
    let base = m.choices.all[m.collectors[args[0].index()].base];
    m.state.set_aside(&m.heap, base.log as usize);
    m.rewind_output(base.text as usize);
    Ok(())
}

fn resume_bodies(m: &mut Machine, args: &[Word]) -> Result<()> {
    if let Some(so_far) = m.collectors[args[0].index()].moments.last() {
        m.state.replay(&m.heap, &so_far.changes);
        m.output.extend(&so_far.text);
        m.meter.spend(so_far.text.len() + 8 * so_far.changes.len());
    }
    Ok(())
}

fn save_bodies(m: &mut Machine, args: &[Word]) -> Result<()> {
    let landmark = m.choices.all[args[1].index()];
    let mut so_far = Moment::of_text(m.output[landmark.text as usize..].to_vec());
    so_far.changes = m.state.changes_since(&m.heap, landmark.log as usize);
    m.collectors[args[0].index()].moments = vec![so_far];
    Ok(())
}

fn do_all(x: &mut Expander, goals: &[Pattern]) {
    let (collector, start) = (x.result_of("Open", &[]), x.result_of("OutputLength", &[]));
    x.exhaust(|x| {
        x.goals(goals);
        x.run("Stash", &[&collector, &start]);
    });
    let nothing = Pattern::Atomic(Word::BLANK);
    x.run("PrintStashed", &[&collector, &nothing, &nothing]);
}

fn with_separators(x: &mut Expander, args: &[Pattern]) {
    // The collector needs a choice point of its own below those of the loop.
    let collector = x.result_of("Open", &[]);
    x.once(|x| {
        x.landmark();
        each(x, &args[..2], false, &|x| {
            let start = x.result_of("OutputLength", &[]);
            x.once(|x| x.goal(&args[1]));
            x.run("Stash", &[&collector, &start]);
            x.run("DropOutput", &[&start]);
        });
    });
    x.run("PrintStashed", &[&collector, &args[2], &args[3]]);
}

fn print_stashed(m: &mut Machine, args: &[Word]) -> Result<()> {
    let pieces = m.close_collector(args[0]).moments;
    let separators = [m.tokens_of(args[1], Style::SPACED)?, m.tokens_of(args[2], Style::SPACED)?];
    m.afford(8 * pieces.len() * separators[0].len())?;
    for (number, piece) in pieces.iter().enumerate() {
        if number > 0 {
            m.output.extend(&separators[usize::from(number + 1 == pieces.len())]);
        }
        m.output.extend(&piece.text);
    }
    Ok(())
}

/// Succeeds first with no node, and then as each node did when it was found, best first.
fn frontier(m: &mut Machine, args: &[Word], cursor: Word) -> Result<bool> {
    let best = m.collectors[args[0].index()].frontier.pop_last();
    if cursor != Word::START && best.is_none() {
        return Ok(false);
    }
    m.retry_with(Word::NULL);
    m.collectors[args[0].index()].value = best.map(|(_, moment)| m.restore(&moment));
    Ok(true)
}

fn join_frontier(m: &mut Machine, args: &[Word]) -> Result<Word> {
    let score = m.heap.view(args[2]).next();
    let score = score
        .ok_or_else(|| Fault::new(format!("`TreeSearch` found no score for {}", m.describe(args[1]))))?;
    let score = m.score(score, super::named("TreeSearch"))?.float();
    let moment = m.capture(args[0], args[1], Parts::ALL)?;
    let search = &mut m.collectors[args[0].index()];
    search.account_for(&moment);
    // Floats sort as their bits do, once the negative ones are flipped. The bytes held only grow, so they tell age.
    let bits = score.to_bits() as i64;
    search.frontier.insert((bits ^ (bits >> 63 & i64::MAX), search.extra_bytes), moment);
    m.float(score)
}
