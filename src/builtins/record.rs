//! Asking what has been called.

use super::Run::{Answers, Effect, Expand, Function, Test};
use super::{Builtin, builtin};
use crate::compile::{Effects, Expander};
use crate::fault::Result;
use crate::program::{Needs, Pattern};
use crate::term::{AtomKind, Word};
use crate::vm::Machine;

const fn reads(call: &'static str, run: super::Run) -> Builtin {
    builtin(call, run).effects(Effects::VARIES)
}

pub const ALL: &[Builtin] = &[
    reads("PreviousCall ?call", Answers(previous_call))
        .doc("Matches ?call with each call that led to this point of the query, newest first."),
    reads("UniqueCall goal x…", Expand(unique_call))
        .doc("As Call, but skips each solution that an earlier call in this query has had."),
    reads("LastMethodCallFrame ?frame", Function(last_frame))
        .doc("The newest call so far, as a frame, or null.")
        .needs(Needs::WHOLE_RECORD.and(Needs::FRAMES)),
    reads("CallerChainAncestor frame ?method", Answers(|m, args, cursor| ancestors(m, args, cursor, true)))
        .doc("Gives the frame's method, then that of its caller, and so on outward."),
    reads("GoalChainAncestor frame ?method", Answers(|m, args, cursor| ancestors(m, args, cursor, false)))
        .doc("Gives the frame's method, then those of all earlier calls."),
];

pub const INTERNAL: &[Builtin] = &[
    builtin(
        "Record method ?call ?entry",
        Function(|m, args| Ok(Word::count(m.record.push(&m.heap, args[1], args[0], m.record.running())))),
    )
    .effects(Effects::WRITES),
    builtin(
        "LeaveFrame entry",
        Effect(|m, args| {
            m.record.push(&m.heap, Word::NULL, Word::NULL, m.record.entries[args[0].index() - 1].caller);
            Ok(())
        }),
    )
    .effects(Effects::WRITES),
    builtin("RecordLength ?length", Function(|m, _| Ok(Word::count(m.record.len())))),
    builtin("IsUnrecorded length ?goal ?more", Test(is_unrecorded)),
];

fn previous_call(m: &mut Machine, args: &[Word], cursor: Word) -> Result<bool> {
    let mut search = m.record.search(&m.heap, args[0]);
    if let Some((first, second)) = m.heap.split(cursor) {
        search.next = [first.index(), second.index()];
    }
    let Some(link) = m.record.advance(&mut search) else { return Ok(false) };
    if search.next != [0, 0] {
        let cursor = m.heap.pair(Word::count(search.next[0]), Word::count(search.next[1]));
        m.retry_with(cursor);
    }
    m.heap.unify(args[0], m.record.entries[link - 1].call)
}

fn unique_call(x: &mut Expander, args: &[Pattern]) {
    let length = x.result_of("RecordLength", &[]);
    x.goal_with(&args[0], &args[1..], false);
    x.run("IsUnrecorded", &[&length, &args[0], &Pattern::List(args[1..].to_vec())]);
}

fn is_unrecorded(m: &mut Machine, args: &[Word]) -> Result<bool> {
    let call = if args[2].is_nil() {
        args[1]
    } else {
        m.heap.list(&m.heap.view(args[1]).chain(m.heap.view(args[2])).collect::<Vec<_>>())
    };
    let mut search = m.record.search(&m.heap, call);
    while let Some(link) = m.record.advance(&mut search) {
        if link <= args[0].index() && m.heap.could_unify(call, m.record.entries[link - 1].call)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn last_frame(m: &mut Machine, _: &[Word]) -> Result<Word> {
    let newest = m.record.entries.iter().rposition(|entry| entry.call != Word::NULL);
    Ok(newest.map_or(Word::NULL, |position| Word::atom(AtomKind::Frame, position as u32 + 1)))
}

fn ancestors(m: &mut Machine, args: &[Word], cursor: Word, callers_only: bool) -> Result<bool> {
    let frame =
        args[0].as_atom(AtomKind::Frame).map(|link| link as usize).filter(|&link| link <= m.record.len());
    let frame = frame.ok_or_else(|| m.expected("a frame of this query", args[0]))?;
    let entries = &m.record.entries;
    let older = |&link: &usize| {
        Some(if callers_only { entries[link - 1].caller } else { link - 1 }).filter(|&link| link > 0)
    };
    let mut chain = std::iter::successors(Some(cursor.as_int().map_or(frame, |link| link as usize)), older)
        .filter(|link| entries[link - 1].call != Word::NULL);
    if !args[1].is_ref() {
        return Ok(chain.any(|link| entries[link - 1].method == args[1]));
    }
    let (Some(method), next) = (chain.next().map(|link| entries[link - 1].method), chain.next()) else {
        return Ok(false);
    };
    next.into_iter().for_each(|next| m.retry_with(Word::count(next)));
    Ok(m.heap.unify_atomic(args[1], method))
}
