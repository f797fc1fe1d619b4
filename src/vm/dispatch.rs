//! What each instruction does.
//!
//! The common case of each makes no call, and so needs no registers saved. Its rarer cases go aside, to
//! a function of their own or to `slow`.

use std::hint::cold_path;

use super::Machine;
use super::cursor::{Cursor, Exit, Handler, Pc, Verdict, aside, instructions, judge};
use super::flow::{FIRST_EXTRA, is_full};
use super::frame::Frame;
use super::rows::rows_left;
use crate::compile::{BACKTRACK, Comparison, Instr, Label, RowSearch, Slot, Switch};
use crate::term::{AtomKind, Tag, WINDOW, Word};

instructions! {
    Atomic { to, value } => |c| c.put(to, value),
    Constant { to, index } => |c| {
        let constant = c.m.code.constants[index as usize];
        c.put(to, constant)
    },
    Variable { to } => |c| {
        let variable = c.m.heap.variable();
        c.put(to, variable)
    },
    Move { to, from } => |c| {
        let word = c.get(from);
        c.put(to, word)
    },
    Pair { to, head, tail } => |c| {
        if !c.m.heap.has_room(WINDOW) {
            return c.make_room();
        }
        let pair = c.m.heap.pair(c.get(head), c.get(tail));
        c.put(to, pair)
    },
    Build { to, tag, gives, cells } => |c| {
        let term = c.frame.build(&mut c.m.heap, tag, cells.of(&c.m.code.operands));
        c.deliver(to, gives, term)
    },
    Tuple { to, gives, len, fresh, tag, ref slots } => |c| {
        if !c.m.heap.has_room(WINDOW) {
            return c.make_room();
        }
        let (frame, (address, cells)) = (c.frame, c.m.heap.allocate_window(len.into()));
        if fresh {
            let last = usize::from(len - 1) % WINDOW;
            frame.set(slots[last], Word::reference(address + last as i32));
        }
        let first = if tag == Word::START { frame.get(slots[0]) } else { tag };
        *cells = [first.0, frame.get(slots[1]).0, frame.get(slots[2]).0, frame.get(slots[3]).0];
        c.deliver(to, gives, Word::pointer(Tag::Tuple, address, len.into()))
    },

    Destination { slot } => |c| {
        let place = Word::count(c.fp + usize::from(slot));
        c.put(slot, place)
    },
    Give { to, value } => |c| {
        c.give(to, c.get(value));
        c.next()
    },
    GiveAndReturn { to, value } => |c| {
        c.give(to, c.get(value));
        c.leave()
    },
    GivePair { to, head, tail } => |c| {
        if !c.m.heap.has_room(WINDOW) {
            return c.make_room();
        }
        let (head, (cell, cells)) = (c.get(head), c.m.heap.allocate_window(2));
        [cells[0], cells[1]] = [head.0, Word::reference(cell + 1).0];
        c.frame.set(tail, Word::reference(cell + 1));
        c.deliver(to, true, Word::pointer(Tag::Pair, cell, 2))
    },

    Unify { a, b, fail } => |c| {
        if is_full(&c.m.heap.trail) {
            return c.make_room();
        }
        match c.m.heap.unify_at_a_glance(c.get(a), c.get(b)) {
            Some(unifies) => c.require(unifies, fail),
            None => aside!(c, unify_in_full),
        }
    },
    Differ { a, b, fail } => |c| {
        let (a, b) = (c.get(a), c.get(b));
        if a.both_ints(b) || a.both_atoms(b) { c.require(a != b, fail) } else { aside!(c, differ_in_full) }
    },
    MatchAtomic { term, value, fail } => |c| {
        if is_full(&c.m.heap.trail) {
            return c.make_room();
        }
        let matches = c.m.heap.unify_atomic(c.get(term), value);
        c.require(matches, fail)
    },
    MatchTuple { .. } => |c| c.match_tuple(),
    Unpack { term, cells, tag, first, count, to, .. } => |c| {
        let (term, heap) = (c.value(term), &c.m.heap);
        if !term.is_tuple_of(cells.len) || (tag != Word::START && heap.cell(term, 0) != tag) {
            return aside!(c, match_tuple);
        }
        let first = term.address() + i32::from(first);
        let &[one, two, ..] = heap.window(first);
        c.frame.set(to, Word(one));
        c.frame.set(to.wrapping_add(1), Word(two));
        for offset in 2..count {
            cold_path();
            c.frame.set(to + Slot::from(offset), heap.get(first + i32::from(offset)));
        }
        c.next()
    },
    MatchPair { fail, .. } => |c| {
        let verdict = judge!(c, Instr::MatchPair { term, cells, .. }, |m, frame| {
            frame.match_pair(&mut m.heap, frame.get(term), cells.of(&m.code.operands))
        });
        c.follow(verdict, fail)
    },
    MatchStructure { fail, .. } => |c| {
        let verdict = judge!(c, Instr::MatchStructure { term, cells, .. }, |m, frame| {
            frame.match_structure(&mut m.heap, frame.get(term), cells.of(&m.code.operands))
        });
        c.follow(verdict, fail)
    },
    RequireGround { a, b } => |c| {
        if c.value(a).is_settled() && c.value(b).is_settled() { c.next() } else { c.stop(Exit::Slow) }
    },

    // The tag of an integer is 0, so sums and differences need no untagging.
    Add { to, a, b } => |c| {
        let b = c.get(b);
        c.on_integers(to, a, b, i64::checked_add)
    },
    Subtract { to, a, b } => |c| {
        let b = c.get(b);
        c.on_integers(to, a, b, i64::checked_sub)
    },
    Multiply { to, a, b } => |c| {
        let b = c.get(b);
        c.on_integers(to, a, b, |a, b| a.checked_mul(b >> 3))
    },
    AddAtomic { to, a, b } => |c| c.on_integers(to, a, b, i64::checked_add),
    Compute { .. } => |c| aside!(c, compute),
    ComputeAtomic { .. } => |c| aside!(c, compute),
    Compare { or_equal, a, b, fail } => |c| {
        let b = c.get(b);
        c.compare(a, Comparison { greater: false, or_equal }, b, fail)
    },
    CompareAtomic { test, a, b, fail } => |c| c.compare(a, test, b, fail),

    Call { more, .. } => |c| if more.len == 0 { c.call::<false>() } else { aside!(c, call_with_more) },
    LastCall { more, .. } => |c| if more.len == 0 { c.last_call::<false>() } else { aside!(c, last_call_with_more) },
    Recur { target, back, ref args, term, head, tail } => |c| {
        let list = c.get(term);
        c.frame.inherit_link(c.frame, back as usize);
        c.pass(c.frame, args, None);
        c.point_at(target);
        if !c.burn_fuel(c.fp + FIRST_EXTRA) {
            return c.stop(Exit::Refuel);
        }
        if !list.is(Tag::Pair) {
            return c.run();
        }
        let &[first, rest, ..] = c.m.heap.window(list.address());
        c.frame.set(head, Word(first));
        c.put(tail, Word(rest))
    },
    Apply { .. } => |c| c.stop(Exit::Slow),
    Return {} => |c| c.leave(),
    Jump { to } => |c| c.jump(to),
    Stub { .. } => |c| c.stop(Exit::Slow),

    Switch { term, table } => |c| {
        let label = c.m.code.labels[table.place_for(&c.m.code.keys, &c.m.heap, c.get(term))];
        c.jump(label)
    },
    SwitchTuple { term, to, table } => |c| {
        let tuple = c.value(term);
        let cells = c.m.heap.window(tuple.address());
        let Some(place) = table.place_of(&c.m.code.keys, Switch::tuple_key(tuple, Word(cells[0]))) else {
            return c.next();
        };
        c.frame.set(to, Word(cells[1]));
        c.frame.set(to.wrapping_add(1), Word(cells[2]));
        c.frame.set(to.wrapping_add(2), Word(cells[3]));
        let label = c.m.code.labels[place];
        c.jump(label)
    },
    Split { term, head, tail, otherwise } => |c| {
        let Some((first, rest)) = c.m.heap.split(c.value(term)) else { return c.jump(otherwise) };
        c.frame.set(head, first);
        c.put(tail, rest)
    },
    IfList { term, to } => |c| {
        let term = c.value(term);
        if term.is(Tag::Pair) || (term.is(Tag::Tuple) && !term.is_nil()) { c.jump(to) } else { c.next() }
    },
    IfNil { term, to } => |c| if c.value(term).is_nil() { c.jump(to) } else { c.next() },
    Draw { lottery, drawn } => |c| {
        let lottery = &c.m.code.lotteries[lottery as usize];
        let winner = c.m.chance.pick(&lottery.weights);
        let label = c.m.code.labels[lottery.labels + winner];
        c.frame.set(drawn, Word::count(winner));
        c.jump(label)
    },
    Redraw { .. } => |c| c.stop(Exit::Slow),
    IfFluent { task, to } => |c| if c.m.state.tables[task as usize].became_fluent { c.jump(to) } else { c.next() },
    NoMethod {} => |c| c.stop(Exit::Slow),

    Try { otherwise, size, height, since_call } => |c| {
        c.frame.set(height, Word::count(c.m.choices.height()));
        let trail = if since_call { c.m.mark } else { c.m.heap.trail.len() };
        c.push_choice(otherwise, size, trail)
    },
    Height { to } => |c| {
        let height = Word::count(c.m.choices.height());
        c.put(to, height)
    },
    Cut { height } => |c| {
        c.m.choices.cut(c.get(height).index());
        c.next()
    },
    Commit { height } => |c| {
        c.m.choices.commit(c.get(height).index());
        c.next()
    },
    Keep { height } => |c| {
        c.m.choices.keep(c.get(height).index(), c.m.state.log.len(), c.m.output.len());
        c.next()
    },
    Mark {} => |c| {
        c.m.mark = c.m.heap.trail.len();
        c.next()
    },
    Rescue {} => |c| c.next(),
    Backtrack {} => |c| c.fail(BACKTRACK),
    Solved {} => |c| c.stop(Exit::Slow),
    Exhausted {} => |c| c.stop(Exit::Slow),

    Lookup { facts, given, cursor } => |c| {
        let code = &mut c.m.code;
        let found = c.frame.find_rows(&c.m.heap, &mut code.facts[facts as usize], given.of(&code.columns), cursor);
        c.m.mark = c.m.heap.trail.len();
        c.require(found, BACKTRACK)
    },
    NextNarrowRow { facts, cursor, filter, given, ref columns } => |c| {
        let Some(row) = c.frame.peek_row(&c.m.code.facts[facts as usize], filter, cursor) else {
            return c.fail(BACKTRACK);
        };
        for place in 0..3 {
            let (slot, cell) = (columns[usize::from(place)].slot, row[usize::from(columns[usize::from(place)].number)]);
            if place >= given {
                c.frame.set(slot, cell);
            } else if c.frame.get(slot) != cell {
                return c.next();
            }
        }
        c.frame.pass_row(cursor);
        c.advance();
        c.next()
    },
    NextRow { facts, search: RowSearch { given, taken, cursor, filter } } => |c| {
        let (facts, columns) = (&c.m.code.facts[facts as usize], &c.m.code.columns);
        let Some(row) = c.frame.peek_row(facts, filter, cursor) else { return c.fail(BACKTRACK) };
        c.frame.pass_row(cursor);
        let matches = c.frame.match_row(&mut c.m.heap, given.of(columns), taken.of(columns), row);
        let again = c.address() as Label;
        c.require(matches, again)
    },
    MoreRows { otherwise, cursor, size } => |c| {
        let ((position, end), trail) = (rows_left(c.get(cursor)), c.m.mark);
        if position < end { c.push_choice(otherwise, size, trail) } else { c.next() }
    },
    FirstRow { facts, given, taken, absent, fail } => |c| {
        let code = &mut c.m.code;
        let (given, taken) = (given.of(&code.columns), taken.of(&code.columns));
        let found = c.frame.first_row(&mut c.m.heap, &mut code.facts[facts as usize], given, taken);
        c.require(found != absent, fail)
    },

    Read { to, global } => |c| {
        let value = c.m.state.globals[global as usize];
        if value.is_open() { c.stop(Exit::Slow) } else { c.put(to, value) }
    },
    Assign { global, value } => |c| {
        let value = c.value(value);
        if !value.is_settled() {
            return c.stop(Exit::Slow);
        }
        if is_full(&c.m.state.log) {
            return c.make_room();
        }
        c.m.state.assign(global as usize, value);
        c.next()
    },
    Entry { holds, denied, missing, .. } => |c| {
        let verdict = judge!(c, Instr::Entry { task, args, .. }, |m, frame| {
            frame.consult(&mut m.heap, &m.state.tables[task as usize], args.of(&m.code.operands))
        });
        match verdict {
            Verdict::Holds => c.jump(holds),
            Verdict::Denied => c.jump(denied),
            Verdict::Missing => c.jump(missing),
            Verdict::Unknown => c.next(),
            Verdict::Fault => c.stop(Exit::Fault),
        }
    },
    Now { .. } => |c| {
        let verdict = judge!(c, Instr::Now { task, args, holds }, |m, frame| {
            frame.store_entry(&mut m.heap, &mut m.state, task, args.of(&m.code.operands), holds)
        });
        c.follow(verdict, BACKTRACK)
    },

    Token { token } => |c| c.print(token, Cursor::next),
    TokenAndReturn { token } => |c| c.print(token, Cursor::leave),
    Tokens { start, len } => |c| {
        for &token in &c.m.code.tokens[start as usize..start as usize + len as usize] {
            c.m.output.push(token);
        }
        c.next()
    },
    Print { value, style } => |c| match c.value(value) {
        word if word.as_atom(AtomKind::Symbol) > Word::HYPHEN.as_atom(AtomKind::Symbol) => {
            c.print(word.styled(style), Cursor::next)
        }
        word if word.is(Tag::Int) || word.is(Tag::Float) => c.print(word, Cursor::next),
        _ => c.stop(Exit::Slow),
    },

    Collect { collector, value } => |c| {
        let (result, collector) = (c.get(value), c.get(collector).index());
        let items = &mut c.m.collectors[collector].items;
        if !result.is_atomic() || is_full(items) {
            return aside!(c, collect_in_full);
        }
        items.push(result);
        c.fail(BACKTRACK)
    },
    Native { fail, .. } => |c| {
        let verdict = judge!(c, Instr::Native { builtin, args, to, .. }, |m, frame| m.native(frame, builtin, args, to));
        c.follow(verdict, fail)
    },
    Begin { cursor } => |c| c.put(cursor, Word::START),
    Answers { .. } => |c| {
        c.save(true);
        let verdict = judge!(c, Instr::Answers { builtin, args, cursor, size }, |m, frame| {
            m.answers(frame, builtin, args, (cursor, size))
        });
        c.follow(verdict, BACKTRACK)
    },
}
