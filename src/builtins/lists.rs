//! Lists.

use super::Run::{Answers, Expand, Function, Test};
use super::{Builtin, builtin};
use crate::fault::{Fault, Result};
use crate::program::Pattern;
use crate::term::{Spellings, Word};
use crate::vm::Machine;

pub const ALL: &[Builtin] = &[
    builtin("Member ?item list", Answers(member))
        .doc("True when ?item matches an element of the list. Each element that does is a solution, in order.")
        .example("[Member [owl ?cry] [[cat mew] [owl hoot]]] ?cry", "Hoot"),
    builtin("FastMember ?item list", Answers(|m, args, cursor| fast_member(m, args[0], args[1], cursor)))
        .doc("If ?item has no value, gives each element. Otherwise succeeds once if it is identical to one."),
    builtin("Length list ?n", Function(length))
        .doc("The number of elements in a list or a queue.")
        .example("[Length [a b c] ?n] ?n", "3"),
    builtin("Nth list ?i ?item", Test(nth))
        .doc("The element at a position, counting from 0; or else the first position of an element.")
        .example("[Nth [ale mead rum] 1 ?drink] ?drink", "Mead"),
    builtin("Cons ?first ?rest ?list", Expand(|x, args| x.unify(&args[2], &Pattern::Cons(args[..2].to_vec()))))
        .doc("True when ?list is ?first followed by ?rest."),
    builtin("Reversed list ?reversed", Function(|m, args| rearranged(m, args[0], |_, items| Ok(items.into_iter().rev().collect()))))
        .doc("The list backwards.")
        .example("[Reversed [a b c] ?list] ?list", "[c b a]")
        .replaceable(),
    builtin("Sorted list ?sorted", Function(|m, args| rearranged(m, args[0], |m, items| sort(m, items, |_, item| Ok(item)))))
        .doc("The list in rising order, as Precedes has it.")
        .example("[Sorted [pear 2 fig 1] ?list] ?list", "[1 2 fig pear]")
        .replaceable(),
    builtin("SortedByKey lists ?sorted", Function(|m, args| rearranged(m, args[0], |m, items| sort(m, items, first_of))))
        .doc("Sorts lists by their first elements alone, keeping the order of ties.")
        .example("[SortedByKey [[2 ann] [1 cy] [1 bo]] ?list] ?list", "[[1 cy] [1 bo] [2 ann]]")
        .replaceable(),
    builtin("Distinct list ?set", Function(|m, args| rearranged(m, args[0], distinct)))
        .doc("The list without its repeats.")
        .example("[Distinct [a b a] ?list] ?list", "[a b]")
        .replaceable(),
    builtin("Concatenated lists ?list", Function(concatenated))
        .doc("The elements of several lists, as one.")
        .example("[Concatenated [[a] [] [b c]] ?list] ?list", "[a b c]")
        .replaceable(),
    builtin("Slice list from to ?part", Function(slice))
        .doc("The elements from one position up to, but not including, another. Positions past either end count as that end.")
        .example("[Slice [a b c d] 1 3 ?list] ?list", "[b c]")
        .replaceable(),
];

pub const INTERNAL: &[Builtin] =
    &[builtin("CallList list ?item", Answers(|m, args, cursor| fast_member(m, args[1], args[0], cursor)))];

fn member(m: &mut Machine, args: &[Word], cursor: Word) -> Result<bool> {
    let (item, list) = (args[0], if cursor == Word::START { args[1] } else { cursor });
    if !list.is_nil() && list != Word::EMPTY && m.heap.split(list).is_none() {
        return Err(m.expected("a list", list));
    }
    let heap = &m.heap;
    let first =
        |term: Word| heap.split(term).map(|(first, _)| heap.resolve(first)).filter(|first| first.is_atomic());
    let wanted_first = first(item);
    let might_match = |&element: &Word| match (item.is_atomic(), element.is_atomic()) {
        (false, false) => wanted_first.zip(first(element)).is_none_or(|(wanted, found)| wanted == found),
        _ => item == element || item.is_ref() || element.is_ref(),
    };
    let mut view = heap.view(list);
    view.pass_others(item);
    let found = view.find(might_match);
    m.meter.spend(view.passed());
    let Some(element) = found else { return Ok(false) };
    let rest = view.rest;
    if heap.split(rest).is_some() {
        m.retry_with(rest);
    }
    m.heap.unify(item, element)
}

pub(super) fn fast_member(m: &mut Machine, item: Word, list: Word, cursor: Word) -> Result<bool> {
    if !item.is_ref() {
        return Ok(position(m, list, item)?.is_some());
    }
    let element = m.next_of(cursor, |m| m.len_of_list(list).map(|_| list))?;
    element.map_or(Ok(false), |element| m.heap.unify(item, element))
}

fn position(m: &mut Machine, list: Word, item: Word) -> Result<Option<usize>> {
    let mut view = m.heap.view(list);
    view.pass_others(item);
    for (position, element) in (view.passed()..).zip(view.by_ref()) {
        if m.heap.identical(element, item)? {
            m.meter.spend(position);
            return Ok(Some(position));
        }
    }
    m.meter.spend(view.passed());
    m.len_of_list(view.rest).map(|_| None).map_err(|_| m.expected("a list", list))
}

fn length(m: &mut Machine, args: &[Word]) -> Result<Word> {
    let len = if m.heap.queue_kind(args[0]).is_some() {
        m.heap.queue_len(args[0])
    } else {
        m.len_of_list(args[0])?
    };
    Ok(Word::count(len))
}

fn nth(m: &mut Machine, args: &[Word]) -> Result<bool> {
    let &[list, index, item] = args else { return Ok(false) };
    if index.is_ref() && !item.is_ref() {
        return Ok(position(m, list, item)?
            .is_some_and(|position| m.heap.unify_atomic(index, Word::count(position))));
    }
    let index = m.int_arg(index)?;
    match m.heap.split(m.heap.skip(list, index as usize).1) {
        Some((element, _)) => m.heap.unify(item, element),
        None => Err(Fault::new(format!(
            "position {index} is out of range for a list of {}",
            m.len_of_list(list)?
        ))
        .note("the first element is at position 0")),
    }
}

pub(super) fn rearranged(
    m: &mut Machine,
    list: Word,
    change: impl FnOnce(&mut Machine, Vec<Word>) -> Result<Vec<Word>>,
) -> Result<Word> {
    let items = m.list_arg(list).and_then(|items| change(m, items))?;
    Ok(m.heap.list(&items))
}

fn first_of(m: &Machine, item: Word) -> Result<Word> {
    m.heap.view(item).next().ok_or_else(|| m.expected("a list that starts with its key", item))
}

fn sort(
    m: &mut Machine,
    items: Vec<Word>,
    key: impl Fn(&Machine, Word) -> Result<Word>,
) -> Result<Vec<Word>> {
    let mut keyed = items.iter().map(|&item| Ok((key(m, item)?, item))).collect::<Result<Vec<_>>>()?;
    if keyed.iter().all(|(key, _)| key.as_int().is_some()) {
        keyed.sort_by_key(|(key, _)| key.as_int());
    } else {
        // Only a cyclic key can make a comparison fail, and a sort must not be given one that does.
        keyed
            .iter()
            .try_for_each(|&(key, _)| m.heap.order(key, key, &m.symbols).and(m.meter.interrupt.check()))?;
        keyed.sort_by(|a, b| m.heap.order(a.0, b.0, &m.symbols).unwrap_or(std::cmp::Ordering::Equal));
    }
    Ok(keyed.into_iter().map(|(_, item)| item).collect())
}

fn distinct(m: &mut Machine, items: Vec<Word>) -> Result<Vec<Word>> {
    let (mut kept, mut seen) = (Vec::new(), Spellings::default());
    for item in items {
        let held = seen.bytes();
        kept.extend(seen.insert(&m.heap, item, None)?.then_some(item));
        m.afford_more(held, seen.bytes() - held)?;
    }
    Ok(kept)
}

fn concatenated(m: &mut Machine, args: &[Word]) -> Result<Word> {
    let mut all = Vec::new();
    for list in m.list_arg(args[0])? {
        m.afford_more(16 * all.len(), 16 * m.len_of_list(list)?)?;
        all.extend(m.heap.view(list));
    }
    Ok(m.heap.list(&all))
}

fn slice(m: &mut Machine, args: &[Word]) -> Result<Word> {
    let (from, to) = (m.int_arg(args[1])?.max(0) as usize, m.int_arg(args[2])?.max(0) as usize);
    m.len_of_list(args[0])?;
    let part: Vec<_> = m.heap.view(m.heap.skip(args[0], from).1).take(to.saturating_sub(from)).collect();
    Ok(m.heap.list(&part))
}
