//! What each instruction does.
//!
//! The common case of each makes no call, and so needs no registers saved. Its rarer cases go aside, to
//! a function of their own or to `slow`.

use super::Machine;
use super::cursor::{Cursor, Exit, Handler, Pc, Verdict, aside, instructions, judge, version};
use super::flow::{Arguments, is_full};
use super::frame::Frame;
use super::rows::rows_left;
use crate::compile::{BACKTRACK, Comparison, FIRST_ARGUMENT, Instr, Label, NO_SLOT, RowSearch, Slot};
use crate::term::{AtomKind, Tag, WINDOW, Word};

/// Whether a last call of the running code has something new for this argument.
fn changes(args: &[Slot], position: Slot) -> bool {
    ![NO_SLOT, FIRST_ARGUMENT + position].contains(&args[usize::from(position)])
}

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
    Tuple { to, gives, len, fresh, tag, ref slots } where GIVES = gives, FRESH = fresh, TAGGED = tag != Word::START => |c| {
        if !c.m.heap.has_room(WINDOW) {
            return c.make_room();
        }
        let (frame, (address, cells)) = (c.frame, c.m.heap.allocate_window(len.into()));
        if FRESH {
            let last = usize::from(len - 1) % WINDOW;
            frame.set(slots[last], Word::reference(address + last as i32));
        }
        let first = if TAGGED { tag } else { frame.get(slots[0]) };
        *cells = [first.0, frame.get(slots[1]).0, frame.get(slots[2]).0, frame.get(slots[3]).0];
        c.deliver(to, GIVES, Word::pointer(Tag::Tuple, address, len.into()))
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
        match c.m.heap.begin_unifying(c.get(a), c.get(b)) {
            Some(unifies) => c.follow(unifies.into(), fail),
            None => aside!(c, unify_pending),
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
    Unpack { term, cells, tag, first, count, to, .. } where TAGGED = tag != Word::START, MANY = count > 2 => |c| {
        let (term, heap) = (c.value(term), &c.m.heap);
        if !term.is_tuple_of(cells.len) || (TAGGED && heap.cell(term, 0) != tag) {
            return aside!(c, match_tuple);
        }
        let first = term.address() + i32::from(first);
        let &[one, two, ..] = heap.window(first);
        c.frame.set_run(to, [one, two]);
        for offset in 2..if MANY { count } else { 2 } {
            c.frame.set(to + Slot::from(offset), heap.get(first + i32::from(offset)));
        }
        c.next()
    },
    MatchPair { term, head, tail, .. } => |c| {
        let parts = c.m.heap.split(c.get(term));
        c.take_apart(parts, [head, tail], |c| aside!(c, match_pair))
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
    Compute { operator, to, a, b } => |c| {
        let (a, b) = (c.get(a), c.get(b));
        c.compute(to, a, operator, b)
    },
    ComputeAtomic { operator, to, a, b } => |c| {
        let a = c.get(a);
        c.compute(to, a, operator, b)
    },
    Compare { or_equal, a, b, fail } where OR_EQUAL = or_equal => |c| {
        let b = c.get(b);
        c.compare(a, Comparison { greater: false, or_equal: OR_EQUAL }, b, fail)
    },
    CompareAtomic { test, a, b, fail } where GREATER = test.greater, OR_EQUAL = test.or_equal => |c| {
        c.compare(a, Comparison { greater: GREATER, or_equal: OR_EQUAL }, b, fail)
    },

    Call { target, back, size, result, ref args, more }
    where RESULT = result != NO_SLOT, THIRD = args[2] != NO_SLOT, FOURTH = args[3] != NO_SLOT, MORE = more.len > 0 => |c| {
        if RESULT {
            c.frame.set(result, Word::count(c.fp + usize::from(result)));
        }
        c.call(target, back, size, Arguments { first: args, wanted: [true, true, THIRD, FOURTH], more: MORE.then_some(more) })
    },
    LastCall { target, back, size, ref args, more }
    where THIRD = args[2] != NO_SLOT, FOURTH = args[3] != NO_SLOT, MORE = more.len > 0 => |c| {
        c.last_call(target, back, size, Arguments { first: args, wanted: [true, true, THIRD, FOURTH], more: MORE.then_some(more) })
    },
    Recur { target, back, ref args, term, head, tail }
    where FIRST = changes(args, 0), SECOND = changes(args, 1), THIRD = changes(args, 2), FOURTH = changes(args, 3) => |c| {
        let (list, arguments) = (c.get(term), Arguments { first: args, wanted: [FIRST, SECOND, THIRD, FOURTH], more: None });
        c.frame.inherit_link(c.frame, back as usize);
        c.pass(c.frame, arguments);
        c.point_at(target);
        if !c.burn_fuel(c.fp + arguments.frame_size()) {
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
        let label = table.label_for(&c.m.code.arms, &c.m.heap, c.get(term));
        c.jump(label)
    },
    SwitchTuple { term, to, table } => |c| {
        let tuple = c.get(term);
        c.switch_tuple(tuple, to, table, |c| if tuple.is_ref() { aside!(c, switch_bound_tuple) } else { c.next() })
    },
    Split { term, head, tail, otherwise } => |c| {
        let list = c.get(term);
        let parts = c.m.heap.split(list);
        c.take_apart(parts, [head, tail], |c| if list.is_ref() { aside!(c, split) } else { c.jump(otherwise) })
    },
    IfList { term, to } => |c| {
        let term = c.value(term);
        if term.is(Tag::Pair) || (term.is(Tag::Tuple) && !term.is_nil()) { c.jump(to) } else { c.next() }
    },
    IfNil { term, to } => |c| if c.value(term).is_nil() { c.jump(to) } else { c.next() },
    Draw { lottery, drawn } => |c| {
        let lottery = &c.m.code.lotteries[lottery as usize];
        let winner = c.m.chance.pick(&lottery.weights);
        let label = c.m.code.arms[lottery.arms + winner].label;
        c.frame.set(drawn, Word::count(winner));
        c.jump(label)
    },
    Redraw { .. } => |c| c.stop(Exit::Slow),
    IfFluent { task, to } => |c| if c.m.state.tables[task as usize].became_fluent { c.jump(to) } else { c.next() },
    NoMethod {} => |c| c.stop(Exit::Slow),

    Try { otherwise, size, height, since_call } where SINCE_CALL = since_call => |c| {
        c.frame.set(height, Word::count(c.m.choices.height()));
        let trail = if SINCE_CALL { c.m.mark } else { c.m.heap.trail.len() };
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
    NextNarrowRow { facts, cursor, filter, given, ref columns }
    where FILTERS = filter.is_some(), FIRST = given > 0, SECOND = given > 1, THIRD = given > 2 => |c| {
        let Some(row) = c.frame.peek_row(&c.m.code.facts[facts as usize], filter.filter(|_| FILTERS), cursor) else {
            return c.fail(BACKTRACK);
        };
        for (column, is_given) in columns.iter().zip([FIRST, SECOND, THIRD]) {
            let (slot, cell) = (column.slot, row[usize::from(column.number)]);
            if !is_given {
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
            Verdict::Holds => c.point_at(holds),
            Verdict::Denied => c.point_at(denied),
            Verdict::Missing => c.point_at(missing),
            Verdict::Unknown => c.advance(),
            Verdict::Fault => return c.stop(Exit::Fault),
        }
        c.run_after_call()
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
