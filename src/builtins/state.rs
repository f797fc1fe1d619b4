//! The statements that change lists and queues, and the entries of fluent and remembered tasks.

use super::Run::{Answers, Effect, Function, Test};
use super::{Builtin, builtin};
use crate::compile::Effects;
use crate::fault::{Fault, Result, counted};
use crate::program::{TaskId, Traits};
use crate::term::{Tag, Word};
use crate::vm::{Change, Machine};

const GUESSES: usize = 32;

pub const ALL: &[Builtin] = &[builtin("ResetFluent task", Effect(reset_fluent))
    .doc("Removes all of a task's entries from the state, leaving only its methods.")
    .effects(Effects::STATE)
    .replaceable()];

pub const INTERNAL: &[Builtin] = &[
    builtin("Add global ?item", Effect(add)).effects(Effects::STATE),
    builtin("RemoveNext global ?pattern", Test(remove_next)).effects(Effects::STATE),
    builtin("Now holds fact", Effect(now)).effects(Effects::STATE),
    builtin("Entries task ?x…", Answers(entries)),
    builtin("NoEntry task ?x…", Test(no_entry)),
    builtin("HasEntry task ?x…", Test(|m, args| Ok(deciding(m, args[0], &args[1..])?.is_some()))),
    builtin("EntryCount task ?count", Function(|m, args| Ok(Word::count(m.state.tables[id(args[0])].len())))),
    builtin(
        "HadNoEntry task count ?x…",
        Test(|m, args| {
            Ok(args[1].index() == 0
                || deciding(m, args[0], &args[2..])?.is_none_or(|row| row >= args[1].index()))
        }),
    ),
    builtin("Remember task start ?x…", Effect(remember)).effects(Effects::STATE),
];

fn id(task: Word) -> TaskId {
    task.as_task().unwrap_or_default()
}

fn reset_fluent(m: &mut Machine, args: &[Word]) -> Result<()> {
    let task = m.task_arg(args[0])?;
    (0..m.state.tables[task].len()).for_each(|_| m.state.apply(&m.heap, Change::DropLastEntry(task as u32)));
    Ok(())
}

/// The list or queue in a global, as it lies in the store. A list that `add` made is known to be proper.
fn collection(m: &mut Machine, global: Word, statement: &str) -> Result<Word> {
    let held = m.stored(global.index())?;
    if held.is_added() || m.heap.queue_kind(held).is_some() || m.heap.list_len(held).is_some() {
        return Ok(held);
    }
    let name = &m.defs.globals[global.index()].name;
    Err(Fault::new(format!(
        "`{statement}` needs `{name}` to hold a list or a queue, but it holds {}",
        m.describe(held)
    ))
    .help(format!("start it with `[set {name} = empty]`")))
}

fn add(m: &mut Machine, args: &[Word]) -> Result<()> {
    let (held, item) = (collection(m, args[0], "add")?, m.storable(args[0].index(), args[1])?);
    let grown = if m.heap.queue_kind(held).is_none() {
        let rest = if held == Word::EMPTY { Word::NIL } else { held.with_added(false) };
        let rest = if rest.is_text() { Word::pointer(Tag::Tuple, rest.address(), rest.len()) } else { rest };
        m.heap.stored(Tag::Pair, &[item, rest]).with_added(true)
    } else {
        match m.heap.elements(item).as_deref() {
            Some(&[item, priority]) if m.symbols.as_number(priority).is_some() => {
                m.heap.enqueue(held, item, priority, &m.symbols)
            }
            _ => {
                return Err(Fault::new(format!(
                    "a queue takes an item and a number, as in `[wash 3]`, but got {}",
                    m.describe(args[1])
                )));
            }
        }
    };
    m.state.assign(args[0].index(), grown);
    Ok(())
}

fn remove_next(m: &mut Machine, args: &[Word]) -> Result<bool> {
    let held = collection(m, args[0], "removeNext")?;
    let taken = match m.heap.queue_kind(held) {
        Some(_) => m.heap.dequeue(held, &m.symbols).map(|(item, _, rest)| (item, rest)),
        None => m.heap.split(held).map(|(item, rest)| match rest {
            _ if rest.is_nil() => (item, Word::EMPTY),
            _ if held.is_open() && held.is(Tag::Tuple) => (item, rest.opened().with_added(true)),
            _ => (item, rest.with_added(true)),
        }),
    };
    let Some((item, rest)) = taken else { return Ok(false) };
    m.state.assign(args[0].index(), rest);
    let item = m.heap.thaw(item);
    m.heap.unify(args[1], item)
}

/// Stores a fact that the compiler could not see.
fn now(m: &mut Machine, args: &[Word]) -> Result<()> {
    let (mut holds, mut fact) = (args[0] == Word::TRUE, m.heap.elements(args[1]).unwrap_or_default());
    if let [not, denied] = fact[..]
        && holds
        && [super::named("Not"), super::named("NotAny")].contains(&not)
    {
        (holds, fact) = (false, m.heap.elements(denied).unwrap_or_default());
    }
    let Some(task) = fact.first().and_then(|callee| callee.as_task()) else {
        return Err(Fault::new(format!(
            "`now` needs a fact about one of the program's tasks, but got {}",
            m.describe(args[1])
        ))
        .help("declare the task, as in `fluent Open ?door.`"));
    };
    let (name, arity) = (&m.defs.tasks[task].name, m.defs.tasks[task].arity);
    if arity != fact.len() - 1 {
        return Err(Fault::new(format!(
            "`{name}` takes {}, but {} gives it {}",
            counted(arity, "argument"),
            m.describe(args[1]),
            fact.len() - 1
        )));
    }
    m.now(task, &mut fact[1..], holds)
}

fn deciding(m: &Machine, task: Word, args: &[Word]) -> Result<Option<usize>> {
    m.state.tables[id(task)].deciding(&m.heap, args)
}

/// Unifies the arguments from `first` on with an entry's, if it is true. Gives its text.
fn match_entry(
    m: &mut Machine,
    task: TaskId,
    row: usize,
    args: &[Word],
    first: usize,
) -> Result<Option<Word>> {
    let cells = m.state.tables[task].row(row);
    for (&arg, &cell) in args.iter().zip(cells).skip(first) {
        let cell = m.heap.thaw(cell);
        if !m.heap.unify(arg, cell)? {
            return Ok(None);
        }
    }
    Ok(Some(cells[args.len()]).filter(|&status| status != Word::FALSE))
}

fn entries(m: &mut Machine, args: &[Word], cursor: Word) -> Result<bool> {
    let (task, decided) =
        (id(args[0]), if cursor == Word::START { deciding(m, args[0], &args[1..])? } else { None });
    let args = &args[1..];
    let after = |m: &mut Machine, from: usize| m.state.tables[task].candidate(&m.heap, args, from);
    let row = if decided.is_some() {
        decided
    } else if m.defs.tasks[task].is(Traits::RANDOM) {
        random_entry(m, task, args, cursor)?
    } else {
        let row = if cursor == Word::START { after(m, 0)? } else { Some(cursor.index()) };
        if let Some(next) = row.map_or(Ok(None), |row| after(m, row + 1))? {
            m.retry_with(Word::count(next));
        }
        row
    };
    let first = decided.map_or(0, |_| m.state.tables[task].key_width);
    let Some(text) = row.map_or(Ok(None), |row| match_entry(m, task, row, args, first))? else {
        return Ok(false);
    };
    if !text.is_nil() {
        m.emit(&m.heap.tokens(text).collect::<Vec<_>>())?;
    }
    Ok(true)
}

/// The next entry in a random order. Most calls want only one, and in a large table a few guesses
/// usually find it. The others are listed on the first retry, whose cursor is the row that was guessed.
fn random_entry(m: &mut Machine, task: TaskId, args: &[Word], cursor: Word) -> Result<Option<usize>> {
    let table = &m.state.tables[task];
    if cursor == Word::START && table.len() > GUESSES && m.chance.script.is_none() {
        let mut guesses = (0..GUESSES).map(|_| m.chance.below(table.len() as u64) as usize);
        if let Some(row) = guesses.find(|&row| table.might_match(row, args)) {
            m.retry_with(Word::count(row));
            return Ok(Some(row));
        }
    }
    let others = |m: &mut Machine| {
        let (mut rows, mut from) = (Vec::new(), 0);
        while let Some(row) = m.state.tables[task].candidate(&m.heap, args, from)? {
            rows.extend(Some(Word::count(row)).filter(|&row| row != cursor));
            from = row + 1;
        }
        Ok(m.heap.list(&rows))
    };
    Ok(m.next_shuffled(cursor, others)?.map(Word::index))
}

fn no_entry(m: &mut Machine, args: &[Word]) -> Result<bool> {
    let (task, decided, mark) = (id(args[0]), deciding(m, args[0], &args[1..])?, m.heap.trail.len());
    let args = &args[1..];
    let matches = |m: &mut Machine, row, first| {
        match_entry(m, task, row, args, first).map(|text| (m.heap.undo_to(mark), text.is_some()).1)
    };
    if let Some(row) = decided {
        return Ok(!matches(m, row, m.state.tables[task].key_width)?);
    }
    let mut from = 0;
    while let Some(row) = m.state.tables[task].candidate(&m.heap, args, from)? {
        if matches(m, row, 0)? {
            return Ok(false);
        }
        from = row + 1;
    }
    Ok(true)
}

fn remember(m: &mut Machine, args: &[Word]) -> Result<()> {
    // What is matched is not printed, so the entry would have lost its text.
    if m.input().is_some() {
        return Ok(());
    }
    let mut frozen = Vec::new();
    for &arg in &args[2..] {
        if !m.heap.is_ground(arg)? {
            return Ok(());
        }
        frozen.push(m.heap.freeze(arg)?);
    }
    let text = m.text_since(args[1].index())?;
    let text = m.heap.freeze(text)?;
    m.state.store(&m.heap, id(args[0]), &frozen, text)
}
