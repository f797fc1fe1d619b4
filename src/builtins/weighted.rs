//! Fair conditioning: choosing by computed weights, asking for odds, and trying again from scratch.
//!
//! Weighing a goal's solutions makes a table. If nothing but its arguments can change what the goal
//! gives, the table is kept, under its place in the code and the values of its variables. A kept table draws exactly as a new one would.

use std::sync::Arc;

use hashbrown::{HashMap, HashTable};
use smallvec::SmallVec;

use super::Run::{Answers, Effect, Expand, Function, Step, Test};
use super::{Builtin, builtin};
use crate::compile::{Effects, Expander, Op};
use crate::fault::{Fault, Result};
use crate::program::{Pattern, Traits};
use crate::term::{Variables, Word, mix};
use crate::vm::{Column, Machine, Weights};

const MOST_ATTEMPTS: i64 = 1_000_000;

pub const ALL: &[Builtin] = &[
    builtin("WeightedChoice ?weight goal", Expand(|x, args| weigh(x, Purpose::Draw, args, "DrawFromTable", &[])))
        .doc("Takes one solution of the goal, with odds in proportion to ?weight, and keeps only its bindings. It fails if no solution has any weight. Drawing again from a goal that uses no state or chance does not run the goal again.")
        .example("[WeightedChoice ?w [Member [?sky ?w] [[sun 3] [snow 0]]]] ?sky", "Sun")
        .effects(Effects::VARIES)
        .replaceable(),
    builtin("TotalWeight ?weight goal ?total", Expand(|x, args| weigh(x, Purpose::Total, &args[..2], "TableTotal", &[&args[2]])))
        .doc("The sum of ?weight over the goal's solutions, as a float. It is remembered as WeightedChoice's draws are.")
        .example("[TotalWeight ?w [Member ?w [3 1]] ?total] ?total", "4")
        .replaceable(),
    builtin("ChanceOf ?answer value ?goal ?p", Expand(chance_of))
        .doc("The probability that the goal draws this value for ?answer. The goal is a WeightedChoice, or a call of a `[randomly]` task, which is judged by its heads and weights alone.")
        .example("[ChanceOf ?sky sun [WeightedChoice ?w [Member [?sky ?w] [[sun 3] [rain 1]]]] ?p] ?p", "0.75")
        .effects(Effects::ANY)
        .replaceable(),
    builtin("SampleUntil goal condition…", Expand(sample_until))
        .doc("Runs the goal from scratch until the conditions hold, so that the result has its true odds given them. After a million attempts it stops with an error.")
        .example("[SampleUntil [RandomIntegerInclusive 1 6 ?roll] [> ?roll 5]] ?roll", "6")
        .effects(Effects::VARIES)
        .replaceable(),
];

pub const INTERNAL: &[Builtin] = &[
    builtin("FindTable site ?x…", Test(|m, key| m.weight_tables.find(&m.heap, key))),
    builtin("DrawFromKept site ?x…", Test(|m, key| Ok(m.weight_tables.find(&m.heap, key)? && draw(m, &[])?))),
    builtin("FreeVariables ?variables", Function(free_variables)),
    builtin("Weigh collector weight ?row owner", Effect(add_row)),
    builtin("Tabulate collector purpose ?goal site ?x…", Effect(tabulate)),
    builtin("DrawFromTable", Test(draw)),
    builtin("TableTotal ?total", Function(|m, _| m.float(m.weight_tables.current().total))),
    builtin("TableShare value ?p", Function(share)),
    builtin("WeighHeads ?goal ?weight", Answers(weigh_heads)),
    builtin("ChanceOfValue ?answer value ?goal ?p", Step(CHANCE_OF_VALUE)),
    builtin("Attempt", Answers(attempt)),
];

const CHANCE_OF_VALUE: &str = "\
ChanceOfValue ?answer ?value [WeightedChoice ?weight ?goal] ?p: [ChanceOf ?answer ?value [WeightedChoice ?weight ?goal] ?p]
ChanceOfValue ?answer ?value ?goal ?p:
  [NotAny [= ?goal [WeightedChoice ? ?]]] [ChanceOf ?answer ?value [WeightedChoice ?weight [WeighHeads ?goal ?weight]] ?p]
[end]";

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Draw,
    Total,
    Shares,
}

#[derive(Clone)]
struct Table {
    key: SmallVec<[Word; 7]>,
    has_addresses: bool,
    total: f64,
    weights: Weights,
    /// What [`free_variables`] gave, as each solution left it.
    rows: Box<[Column<Word>]>,
    /// The weight of each answer, by its spelling.
    shares: Option<Arc<HashMap<Vec<Word>, f64>>>,
}

#[derive(Clone, Default)]
pub struct WeightTables {
    kept: HashTable<Table>,
    /// The last table made, if it could not be kept.
    passing: Option<Table>,
    /// The bucket of the kept table that was last found or made.
    found: Option<usize>,
    cells: usize,
    key: Vec<Word>,
    variables: Variables,
}

fn hash(key: &[Word]) -> u64 {
    mix(
        0,
        Word(
            key.iter().fold(0, |hash: u64, word| {
                (hash.rotate_left(23) ^ word.0).wrapping_mul(0x9e37_79b9_7f4a_7c15)
            }),
        ),
    )
}

impl Table {
    fn cells(&self) -> usize {
        32 + self.key.len() + 8 * self.rows.len() + 8 * self.shares.as_ref().map_or(0, |shares| shares.len())
    }
}

impl WeightTables {
    /// Spells a key, and looks for its table.
    #[inline(always)]
    fn find(&mut self, heap: &crate::term::Heap, key: &[Word]) -> Result<bool> {
        self.key.clear();
        self.variables.clear();
        (self.variables.with_links, self.variables.with_addresses) = (true, true);
        for &part in key {
            if part.is_compound() {
                heap.spell(part, Some(&mut self.variables), &mut self.key)?;
            } else {
                self.key.push(if part.is_ref() { self.variables.number(part) } else { part });
            }
        }
        self.found = self.kept.find_bucket_index(hash(&self.key), |table| *table.key == self.key);
        Ok(self.found.is_some())
    }

    fn current(&self) -> &Table {
        self.found
            .and_then(|bucket| self.kept.get_bucket(bucket))
            .or(self.passing.as_ref())
            .expect("a table is found or made before it is used")
    }

    fn keep(&mut self, table: Table, most_cells: usize) {
        // Small tables are the cheapest to make again, and usually the most numerous.
        if self.cells > most_cells {
            self.retain(|table| table.cells() > 512);
            if self.cells > most_cells / 2 {
                self.retain(|_| false);
            }
        }
        self.cells += table.cells();
        self.found =
            Some(self.kept.insert_unique(hash(&table.key), table, |table| hash(&table.key)).bucket_index());
    }

    fn retain(&mut self, wanted: impl Fn(&Table) -> bool) {
        self.kept.retain(|table| wanted(table));
        self.cells = self.kept.iter().map(Table::cells).sum();
    }

    /// Drops the tables whose keys the collector is about to make wrong.
    pub fn forget_addresses(&mut self) {
        self.retain(|table| !table.has_addresses);
        self.passing = None;
    }

    pub fn len(&self) -> usize {
        self.cells
    }

    pub fn each_root(&mut self, visit: &mut impl FnMut(&mut Word)) {
        for table in &mut self.kept {
            table.rows.iter_mut().flat_map(|(_, sides)| sides).for_each(&mut *visit);
            let spellings = table.shares.iter().flat_map(|shares| shares.keys()).flatten();
            let words = table.key.iter().chain(spellings).filter(|word| word.is_atomic());
            words.for_each(|&(mut word)| visit(&mut word));
        }
    }
}

/// Finds or makes the table of `[weight goal answer…]`, and then runs `using` on it.
fn weigh(x: &mut Expander, purpose: Purpose, args: &[Pattern], using: &str, more: &[&Pattern]) {
    let (site, variables) = (Pattern::count(x.compiler.code.new_site()), x.outer_variables_of(args));
    let key: Vec<_> = [&site].into_iter().chain(&variables).collect();
    // Heads are weighed as a goal of `WeighHeads`, and what they read depends on their task.
    let is_known =
        args[1].parts().first().is_some_and(|callee| callee.as_atomic() != Some(super::named("WeighHeads")));
    let lasts =
        is_known.then(|| Pattern::Atomic(Word::bool(is_unchanging(x.compiler.effects_of(&args[1..2])))));
    let make = |x: &mut Expander| {
        x.run("FindTable", &key);
        let row = match purpose {
            Purpose::Draw => x.result_of("FreeVariables", &[]),
            Purpose::Total => Pattern::Atomic(Word::NULL),
            Purpose::Shares => args[2].clone(),
        };
        let collector = x.result_of("Open", &[]);
        x.exhaust(|x| {
            x.goal(&args[1]);
            x.run("Weigh", &[&collector, &args[0], &row, &Pattern::Atomic(x.builtin)]);
        });
        x.run(
            "Tabulate",
            &[&[&collector, &Pattern::count(purpose as usize), lasts.as_ref().unwrap_or(&args[1])], &key[..]]
                .concat(),
        );
    };
    let make_and_use = |x: &mut Expander| {
        x.nest(|x| Op::Unless(x.block(make)));
        x.run(using, more);
    };
    if purpose != Purpose::Draw {
        return make_and_use(x);
    }
    x.nest(|x| {
        Op::Unless(x.block(|x| {
            x.run("DrawFromKept", &key);
            make_and_use(x);
        }))
    });
}

fn chance_of(x: &mut Expander, args: &[Pattern]) {
    let weight = x.variable();
    let weighed = match args[2].parts() {
        [callee, weight, goal] if callee.as_atomic() == Some(super::named("WeightedChoice")) => {
            [weight.clone(), goal.clone()]
        }
        [callee, ..] if callee.as_atomic().and_then(Word::as_task).is_some() => [
            weight.clone(),
            Pattern::List(vec![Pattern::Atomic(super::named("WeighHeads")), args[2].clone(), weight]),
        ],
        _ => return x.run("ChanceOfValue", &args.iter().collect::<Vec<_>>()),
    };
    weigh(x, Purpose::Shares, &[&weighed[..], &args[..1]].concat(), "TableShare", &[&args[1], &args[3]]);
}

/// A tuple of them or, since a table of plain words is far smaller, the only one.
fn free_variables(m: &mut Machine, _: &[Word]) -> Result<Word> {
    Ok(match m.weight_tables.variables.met[..] {
        [only] => only,
        ref all => m.heap.list(all),
    })
}

fn add_row(m: &mut Machine, args: &[Word]) -> Result<()> {
    if m.weight(args[1], args[3])? > 0.0 {
        let row = m.heap.freeze(args[2])?;
        m.collectors[args[0].index()].items.extend([args[1], row]);
    }
    Ok(())
}

/// In place of the goal it gets whether the table will last, if the compiler could tell.
fn tabulate(m: &mut Machine, args: &[Word]) -> Result<()> {
    let (items, key) = (m.close_collector(args[0]).items, &args[3..]);
    let weighed = items
        .as_chunks::<2>()
        .0
        .iter()
        .map(|&[weight, row]| (m.symbols.as_number(weight).map_or(0.0, |number| number.float()), row));
    let (weights, rows): (Vec<f64>, Vec<Word>) = weighed.unzip();
    let (purpose, mut shares) = (args[1].index(), HashMap::new());
    if purpose == Purpose::Shares as usize {
        for (weight, &row) in weights.iter().zip(&rows) {
            *shares.entry(m.heap.key(row)?).or_default() += weight;
        }
    }
    let total = weights.iter().sum::<f64>() + 0.0;
    let (weights, rows) = if purpose == Purpose::Draw as usize {
        (Weights::new(weights), rows)
    } else {
        (Weights::Equal(0), Vec::new())
    };
    let lasts = args[2] == Word::TRUE || is_unchanging_goal(m, args[2]);
    let tables = &mut m.weight_tables;
    tables.find(&m.heap, key)?;
    let table = Table {
        key: tables.key[..].into(),
        has_addresses: tables.variables.has_addresses,
        total,
        rows: weights.columns_of(&rows),
        weights,
        shares: (!shares.is_empty()).then(|| Arc::new(shares)),
    };
    if !lasts {
        (tables.passing, tables.found) = (Some(table), None);
    } else if tables.found.is_none() {
        tables.keep(table, m.meter.max_memory() / 64);
    }
    Ok(())
}

fn is_unchanging(effects: Effects) -> bool {
    !effects.has(Effects::STATE.and(Effects::VARIES))
}

/// Judges a goal that the compiler could not see by its callee.
fn is_unchanging_goal(m: &mut Machine, goal: Word) -> bool {
    let call: Vec<_> = m.heap.view(goal).take(2).collect();
    let atomic = |word: Word| Pattern::Atomic(if word.is_atomic() { word } else { Word::NULL });
    let unknown = Pattern::Var(0);
    let call = match call[..] {
        [callee, drawn] if callee == super::named("WeighHeads") => {
            let drawn = Pattern::List(m.heap.view(drawn).take(1).map(atomic).collect());
            vec![atomic(super::named("ChanceOf")), unknown.clone(), unknown.clone(), drawn, unknown]
        }
        [callee, ..] => {
            [atomic(callee)].into_iter().chain(m.heap.view(goal).skip(1).map(|_| unknown.clone())).collect()
        }
        [] => return false,
    };
    is_unchanging(m.compiler().effects_of(&[Pattern::List(call)]))
}

#[inline(always)]
fn draw(m: &mut Machine, _: &[Word]) -> Result<bool> {
    let (table, variables) = (m.weight_tables.current(), &m.weight_tables.variables.met);
    if table.rows.is_empty() {
        return Ok(false);
    }
    let Some(row) = m.chance.pick_outcome(&table.weights, &table.rows) else { return Ok(false) };
    let row = m.heap.thaw(row);
    for (offset, &variable) in variables.iter().enumerate() {
        m.heap.bind(variable, if variables.len() == 1 { row } else { m.heap.cell(row, offset) });
    }
    Ok(true)
}

fn share(m: &mut Machine, args: &[Word]) -> Result<Word> {
    if !m.heap.is_ground(args[0])? {
        return Err(m.expected_by(super::named("ChanceOf"), "a value to ask about", args[0]));
    }
    let table = m.weight_tables.current();
    let key = m.heap.key(args[0])?;
    m.float(
        table.shares.as_ref().and_then(|shares| shares.get(&key)).map_or(0.0, |share| share / table.total),
    )
}

fn weigh_heads(m: &mut Machine, args: &[Word], cursor: Word) -> Result<bool> {
    let id =
        m.heap.view(args[0]).next().and_then(Word::as_task).filter(|&id| m.defs.tasks[id].is(Traits::RANDOM));
    let id = id.ok_or_else(|| {
        m.expected_by(
            super::named("ChanceOf"),
            "a `WeightedChoice` or a call of a `[randomly]` task",
            args[0],
        )
    })?;
    let (task, position) = (m.defs.tasks[id].clone(), cursor.as_int().unwrap_or(0) as usize);
    if position >= task.method_count() {
        return Ok(false);
    }
    m.retry_with(Word::count(position + 1));
    let weight = m.float(task.weight(position))?;
    Ok(m.match_head(args[0], id, &task.method(position))?.is_some() && m.heap.unify_atomic(args[1], weight))
}

fn sample_until(x: &mut Expander, args: &[Pattern]) {
    x.once(|x| {
        x.run("Attempt", &[]);
        x.once(|x| x.goal(&args[0]));
        x.goals(&args[1..]);
    });
}

/// Succeeds again and again. The cursor counts attempts or, under a script, names the fork before them.
fn attempt(m: &mut Machine, _: &[Word], cursor: Word) -> Result<bool> {
    let next = match (m.chance.script.as_mut().filter(|script| script.is_exact()), cursor.as_int()) {
        (Some(script), None) => script.begin_attempts() as i64,
        (Some(script), Some(fork)) => return Err(script.reject(fork as usize)),
        (None, Some(MOST_ATTEMPTS..)) => return Err(out_of_attempts()),
        (None, made) => made.unwrap_or(0) + 1,
    };
    m.retry_with(Word::int(next));
    Ok(true)
}

pub fn out_of_attempts() -> Fault {
    Fault::new("`SampleUntil` made a million attempts, and its conditions never held").help(
        "check that they can hold; if they are merely rare, weigh the choices with `WeightedChoice` instead",
    )
}
