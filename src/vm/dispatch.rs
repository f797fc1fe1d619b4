//! The inner loop.
//!
//! It keeps the registers in locals and borrows the machine's parts separately, so it can call none of
//! the machine's own methods. For anything that needs those it stops, and `slow` takes the instruction.

use std::cell::Cell;
use std::hint::cold_path;

use super::Machine;
use super::choices::Choice;
use super::cursor::Cursor;
use super::frame::Frame;
use super::rows::{Verdict, rows_left};
use crate::compile::{
    BACKTRACK, Column, Comparison, EXHAUSTED, FIRST_ARGUMENT, INLINE_ARGUMENTS, Instr, Label, RowSearch,
    Slot, Switch,
};
use crate::fault::{Fault, Result};
use crate::syntax::ast::Operator;
use crate::term::{AtomKind, Heap, Symbols, Tag, WINDOW, Word};

/// Why the inner loop stopped.
pub enum Exit {
    /// The instruction just passed is for `slow`.
    Slow,
    /// The instruction just passed needs room for a frame here, and must then run again.
    Grow(usize),
    /// The fuel has run out, at a point where the stack is live up to here.
    Refuel(usize),
    Fault(Fault),
}

const FIRST_EXTRA: Slot = FIRST_ARGUMENT + INLINE_ARGUMENTS as Slot;

#[inline(always)]
fn give(stack: &[Cell<u64>], heap: &mut Heap, destination: Word, value: Word) {
    if destination.is(Tag::Int) {
        stack[destination.index()].set(value.0);
    } else {
        heap.set(destination.address(), value);
    }
}

#[inline(never)]
fn append(output: &mut Vec<Word>, tokens: &[Word]) {
    for &token in tokens {
        output.push(token);
    }
}

#[inline(never)]
fn take_more(heap: &Heap, cells: Word, frame: Frame, to: Slot, count: u8) {
    for offset in 2..count {
        frame.set(to + Slot::from(offset), heap.cell(cells, offset.into()));
    }
}

#[inline(never)]
fn pass_extra(from: Frame, to: Frame, extra: &[Column]) {
    for argument in extra {
        to.set(argument.number, from.get(argument.slot));
    }
}

/// `None` if an operand is not a number.
#[inline(never)]
fn compute(heap: &Heap, symbols: &mut Symbols, a: Word, operator: Operator, b: Word) -> Result<Option<Word>> {
    match (symbols.as_number(heap.resolve(a)), symbols.as_number(heap.resolve(b))) {
        (Some(a), Some(b)) => Ok(Some(symbols.number(a.apply(operator, b)?)?)),
        _ => Ok(None),
    }
}

/// `None` if an operand is not a number.
#[inline(never)]
fn compare(heap: &Heap, symbols: &Symbols, a: Word, test: Comparison, b: Word) -> Option<bool> {
    let order = symbols.as_number(heap.resolve(a))?.compare(symbols.as_number(heap.resolve(b))?);
    Some(order.is_some_and(|order| test.accepts(order)))
}

impl Machine {
    #[inline(never)]
    pub(super) fn dispatch(&mut self) -> Exit {
        let Machine { heap, symbols, state, chance, output, record, choices, code, .. } = self;
        let stack = self.stack.cells();
        let mut pc = Cursor::new(&code.instrs, self.pc);
        let Some(mut frame) = Frame::at(stack, self.fp) else { return Exit::Slow };

        let exit = 'run: loop {
            macro_rules! stop {
                ($exit:expr) => {{
                    cold_path();
                    break 'run $exit;
                }};
            }
            macro_rules! attempt {
                ($result:expr) => {
                    match $result {
                        Ok(value) => value,
                        Err(fault) => stop!(Exit::Fault(fault)),
                    }
                };
            }
            macro_rules! or_slowly {
                ($option:expr) => {
                    match $option {
                        Some(value) => value,
                        None => stop!(Exit::Slow),
                    }
                };
            }
            macro_rules! value {
                ($slot:expr) => {
                    heap.resolve(frame.get($slot))
                };
            }
            macro_rules! frame_at {
                ($fp:expr) => {
                    match Frame::at(stack, $fp) {
                        Some(frame) => frame,
                        None => stop!(Exit::Grow($fp)),
                    }
                };
            }
            macro_rules! jump {
                ($label:expr) => {{
                    pc = pc.at($label as usize);
                    continue 'run;
                }};
            }
            macro_rules! burn_fuel {
                ($live:expr) => {
                    self.mark = heap.trail.len();
                    self.meter.fuel -= 1;
                    if self.meter.fuel < 0 {
                        stop!(Exit::Refuel($live));
                    }
                };
            }
            // The frames may be the same, so the first arguments are all read before anything is written.
            macro_rules! pass_arguments {
                ($args:expr, $callee:expr, $meanwhile:block) => {
                    let [a, b, c, d] = *$args;
                    let (a, b, c, d) = (frame.get(a), frame.get(b), frame.get(c), frame.get(d));
                    $meanwhile
                    $callee.set(FIRST_ARGUMENT, a);
                    $callee.set(FIRST_ARGUMENT + 1, b);
                    $callee.set(FIRST_ARGUMENT + 2, c);
                    $callee.set(FIRST_ARGUMENT + 3, d);
                };
            }
            macro_rules! enter {
                ($target:expr, $base:expr, $callee:expr, $args:expr, $more:expr) => {
                    pass_arguments!($args, $callee, {
                        if $more.len > 0 {
                            cold_path();
                            pass_extra(frame, $callee, $more.of(&code.columns));
                        }
                    });
                    (self.fp, frame, pc) = ($base, $callee, pc.at($target as usize));
                    burn_fuel!(self.fp + usize::from(FIRST_EXTRA) + usize::from($more.len));
                    continue 'run;
                };
            }
            macro_rules! leave {
                () => {{
                    let (address, caller) = frame.link();
                    (pc, self.fp, frame) = (pc.at(address), caller, frame_at!(caller));
                    continue 'run;
                }};
            }
            macro_rules! push_choice {
                ($otherwise:expr, $size:expr, $trail:expr) => {
                    choices.push(Choice {
                        otherwise: $otherwise as Label,
                        fp: self.fp as u32,
                        protected: self.fp as u32 + u32::from($size),
                        heap: heap.top(),
                        trail: $trail as u32,
                        log: state.log.len() as u32,
                        text: output.len() as u32,
                        record: record.len() as u32,
                    })
                };
            }
            macro_rules! compute {
                ($to:expr, $a:expr, $operator:expr, $b:expr) => {
                    frame.set($to, or_slowly!(attempt!(compute(heap, symbols, $a, $operator, $b))))
                };
                // The tag of an integer is 0, so sums and differences need no untagging.
                ($to:expr, $a:expr, $operator:expr, $b:expr, $on_integers:expr) => {{
                    let (a, b): (Word, Word) = ($a, $b);
                    match $on_integers(a.0 as i64, b.0 as i64) {
                        Some(bits) if a.both_ints(b) => frame.set($to, Word(bits as u64)),
                        _ => {
                            cold_path();
                            compute!($to, a, $operator, b)
                        }
                    }
                }};
            }

            let failure: Label = 'step: {
                macro_rules! require {
                    ($holds:expr, $otherwise:expr) => {
                        if !$holds {
                            break 'step $otherwise;
                        }
                    };
                }
                macro_rules! compare {
                    ($a:expr, $test:expr, $b:expr, $fail:expr) => {{
                        let (a, b): (Word, Word) = ($a, $b);
                        if a.both_ints(b) {
                            require!($test.accepts_integers(a, b), $fail);
                        } else {
                            cold_path();
                            require!(or_slowly!(compare(heap, symbols, a, $test, b)), $fail);
                        }
                    }};
                }

                match *pc.instr() {
                    Instr::Atomic { to, value } => frame.set(to, value),
                    Instr::Constant { to, index } => frame.set(to, code.constants[index as usize]),
                    Instr::Variable { to } => frame.set(to, heap.variable()),
                    Instr::Move { to, from } => frame.set(to, frame.get(from)),
                    Instr::Pair { to, head, tail } => {
                        frame.set(to, heap.pair(frame.get(head), frame.get(tail)))
                    }
                    Instr::Build { to, tag, gives, cells } => {
                        let term = frame.build(heap, tag, cells.of(&code.operands));
                        if gives { give(stack, heap, frame.get(to), term) } else { frame.set(to, term) }
                    }

                    Instr::Tuple { to, gives, len, fresh, tag, ref slots } => {
                        let (address, cells) = heap.allocate_window(len.into());
                        if fresh {
                            let last = usize::from(len - 1) % WINDOW;
                            frame.set(slots[last], Word::reference(address + last as i32));
                        }
                        let first = if tag == Word::START { frame.get(slots[0]) } else { tag };
                        *cells =
                            [first.0, frame.get(slots[1]).0, frame.get(slots[2]).0, frame.get(slots[3]).0];
                        let term = Word::pointer(Tag::Tuple, address, len.into());
                        if gives { give(stack, heap, frame.get(to), term) } else { frame.set(to, term) }
                    }

                    Instr::Destination { slot } => frame.set(slot, Word::count(self.fp + usize::from(slot))),
                    Instr::Give { to, value } => give(stack, heap, frame.get(to), frame.get(value)),
                    Instr::GiveAndReturn { to, value } => {
                        give(stack, heap, frame.get(to), frame.get(value));
                        leave!();
                    }
                    Instr::GivePair { to, head, tail } => {
                        let (cell, cells) = heap.allocate_window(2);
                        [cells[0], cells[1]] = [frame.get(head).0, Word::reference(cell + 1).0];
                        frame.set(tail, Word::reference(cell + 1));
                        give(stack, heap, frame.get(to), Word::pointer(Tag::Pair, cell, 2));
                    }

                    Instr::Unify { a, b, fail } => {
                        require!(attempt!(heap.unify(frame.get(a), frame.get(b))), fail)
                    }
                    Instr::Differ { a, b, fail } => {
                        let (a, b) = (frame.get(a), frame.get(b));
                        require!(
                            if a.both_ints(b) || a.both_atoms(b) {
                                a != b
                            } else {
                                !attempt!(heap.could_unify(a, b))
                            },
                            fail
                        );
                    }
                    Instr::MatchAtomic { term, value, fail } => {
                        require!(heap.unify_atomic(frame.get(term), value), fail)
                    }
                    Instr::MatchTuple { term, cells, fail } => {
                        require!(
                            attempt!(frame.match_tuple(heap, frame.get(term), cells.of(&code.operands))),
                            fail
                        );
                    }
                    Instr::Unpack { term, cells, tag, first, count, to, fail } => {
                        let term = value!(term);
                        if term.is_tuple_of(cells.len) && (tag == Word::START || heap.cell(term, 0) == tag) {
                            let first = usize::from(first);
                            let &[one, two, ..] = heap.window(term.address() + first as i32);
                            frame.set(to, Word(one));
                            frame.set(to.wrapping_add(1), Word(two));
                            if count > 2 {
                                take_more(
                                    heap,
                                    term.moved_to(term.address() + first as i32),
                                    frame,
                                    to,
                                    count,
                                );
                            }
                        } else {
                            require!(attempt!(frame.match_tuple(heap, term, cells.of(&code.operands))), fail);
                        }
                    }
                    Instr::MatchPair { term, cells, fail } => {
                        require!(
                            attempt!(frame.match_pair(heap, frame.get(term), cells.of(&code.operands))),
                            fail
                        );
                    }
                    Instr::MatchStructure { term, cells, fail } => {
                        require!(
                            attempt!(frame.match_structure(heap, frame.get(term), cells.of(&code.operands))),
                            fail
                        );
                    }
                    Instr::RequireGround { a, b } => {
                        or_slowly!((value!(a).is_settled() && value!(b).is_settled()).then_some(()))
                    }

                    Instr::Add { to, a, b } => {
                        compute!(to, frame.get(a), Operator::Add, frame.get(b), i64::checked_add)
                    }
                    Instr::Subtract { to, a, b } => {
                        compute!(to, frame.get(a), Operator::Sub, frame.get(b), i64::checked_sub)
                    }
                    Instr::Multiply { to, a, b } => {
                        compute!(to, frame.get(a), Operator::Mul, frame.get(b), |a: i64, b: i64| a
                            .checked_mul(b >> 3))
                    }
                    Instr::AddAtomic { to, a, b } => {
                        compute!(to, frame.get(a), Operator::Add, b, i64::checked_add)
                    }
                    Instr::Compute { operator, to, a, b } => {
                        compute!(to, frame.get(a), operator, frame.get(b))
                    }
                    Instr::ComputeAtomic { operator, to, a, b } => compute!(to, frame.get(a), operator, b),
                    Instr::Compare { or_equal, a, b, fail } => {
                        compare!(frame.get(a), Comparison { greater: false, or_equal }, frame.get(b), fail)
                    }
                    Instr::CompareAtomic { test, a, b, fail } => compare!(frame.get(a), test, b, fail),

                    Instr::Call { target, back, size, result, ref args, more } => {
                        let base = (self.fp + usize::from(size)).max(choices.protected());
                        let callee = frame_at!(base);
                        frame.set(result, Word::count(self.fp + usize::from(result)));
                        callee.set_link(back as usize, self.fp);
                        enter!(target, base, callee, args, more);
                    }
                    Instr::LastCall { target, back, size, ref args, more } => {
                        let (mut base, mut callee) = (self.fp, frame);
                        if choices.protected() > self.fp {
                            base = (self.fp + usize::from(size)).max(choices.protected());
                            callee = frame_at!(base);
                        }
                        callee.inherit_link(frame, back as usize);
                        enter!(target, base, callee, args, more);
                    }
                    Instr::Recur { target, back, ref args, term, head, tail } => {
                        frame.inherit_link(frame, back as usize);
                        pass_arguments!(args, frame, {});
                        pc = pc.at(target as usize);
                        burn_fuel!(self.fp + usize::from(FIRST_EXTRA));
                        let list = frame.get(term);
                        if !list.is(Tag::Pair) {
                            continue 'run;
                        }
                        let &[first, rest, ..] = heap.window(list.address());
                        frame.set(head, Word(first));
                        frame.set(tail, Word(rest));
                    }
                    Instr::Return => leave!(),
                    Instr::Jump { to } => jump!(to),

                    Instr::Switch { term, table } => {
                        jump!(code.labels[table.place_for(&code.keys, heap, frame.get(term))])
                    }
                    Instr::SwitchTuple { term, to, table } => {
                        let tuple = value!(term);
                        let cells = heap.window(tuple.address());
                        if let Some(place) =
                            table.place_of(&code.keys, Switch::tuple_key(tuple, Word(cells[0])))
                        {
                            frame.set(to, Word(cells[1]));
                            frame.set(to.wrapping_add(1), Word(cells[2]));
                            frame.set(to.wrapping_add(2), Word(cells[3]));
                            jump!(code.labels[place]);
                        }
                    }
                    Instr::Split { term, head, tail, otherwise } => match heap.split(value!(term)) {
                        Some((first, rest)) => {
                            frame.set(head, first);
                            frame.set(tail, rest);
                        }
                        None => jump!(otherwise),
                    },
                    Instr::Draw { lottery, drawn } => {
                        let lottery = &code.lotteries[lottery as usize];
                        let winner = chance.pick(&lottery.weights);
                        frame.set(drawn, Word::count(winner));
                        jump!(code.labels[lottery.labels + winner]);
                    }
                    Instr::IfFluent { task, to } => {
                        if state.tables[task as usize].became_fluent {
                            jump!(to);
                        }
                    }

                    Instr::Try { otherwise, size, height, since_call } => {
                        frame.set(height, Word::count(choices.height()));
                        push_choice!(otherwise, size, if since_call { self.mark } else { heap.trail.len() });
                    }
                    Instr::Height { to } => frame.set(to, Word::count(choices.height())),
                    Instr::Cut { height } => choices.cut(frame.get(height).index()),
                    Instr::Commit { height } => choices.commit(frame.get(height).index()),
                    Instr::Keep { height } => {
                        choices.keep(frame.get(height).index(), state.log.len(), output.len())
                    }
                    Instr::Mark => self.mark = heap.trail.len(),
                    Instr::Rescue => {}
                    Instr::Backtrack => break 'step BACKTRACK,

                    Instr::Lookup { facts, given, cursor } => {
                        require!(
                            frame.find_rows(
                                heap,
                                &mut code.facts[facts as usize],
                                given.of(&code.columns),
                                cursor
                            ),
                            BACKTRACK
                        );
                        self.mark = heap.trail.len();
                    }
                    Instr::NextRow { facts, search: RowSearch { given, taken, cursor, filter } } => {
                        let facts = &code.facts[facts as usize];
                        if let Some(filter) = filter {
                            frame.skip_rows(facts, filter, cursor);
                        }
                        let (position, end) = rows_left(frame.get(cursor));
                        require!(position < end, BACKTRACK);
                        frame.set(cursor, Word(frame.get(cursor).0 + Word::int(1).0));
                        let (given, taken) = (given.of(&code.columns), taken.of(&code.columns));
                        require!(
                            frame.match_row(heap, given, taken, facts.row(position)),
                            pc.address() as Label
                        );
                    }
                    Instr::MoreRows { otherwise, cursor, size } => {
                        let (position, end) = rows_left(frame.get(cursor));
                        if position < end {
                            push_choice!(otherwise, size, self.mark);
                        }
                    }
                    Instr::FirstRow { facts, given, taken, absent, fail } => {
                        let (given, taken) = (given.of(&code.columns), taken.of(&code.columns));
                        require!(
                            frame.first_row(heap, &mut code.facts[facts as usize], given, taken) != absent,
                            fail
                        );
                    }
                    Instr::Collect { collector, value } => {
                        let before = heap.bottom();
                        let result = attempt!(heap.freeze(frame.get(value)));
                        self.collectors[frame.get(collector).index()].items.push(result);
                        // A large result must not wait for the fuel to run out before it counts as memory.
                        self.meter.spend((before - heap.bottom()) as usize);
                        break 'step BACKTRACK;
                    }

                    Instr::Read { to, global } => {
                        let value = state.globals[global as usize];
                        frame.set(to, or_slowly!((!value.is_open()).then_some(value)));
                    }
                    Instr::Assign { global, value } => {
                        let value = value!(value);
                        state.assign(global as usize, or_slowly!(value.is_settled().then_some(value)));
                    }
                    Instr::Entry { task, args, holds, denied, missing } => {
                        match attempt!(frame.consult(
                            heap,
                            &state.tables[task as usize],
                            args.of(&code.operands)
                        )) {
                            Verdict::Holds => jump!(holds),
                            Verdict::Denied => jump!(denied),
                            Verdict::Missing => jump!(missing),
                            Verdict::Unknown => {}
                        }
                    }
                    Instr::Now { task, args, holds } => {
                        or_slowly!(
                            attempt!(frame.store_entry(heap, state, task, args.of(&code.operands), holds))
                                .then_some(())
                        );
                    }

                    Instr::Token { token } => output.push(token),
                    Instr::TokenAndReturn { token } => {
                        output.push(token);
                        leave!();
                    }
                    Instr::Tokens { start, len } => {
                        append(output, &code.tokens[start as usize..start as usize + len as usize]);
                    }
                    Instr::Print { value, style } => match value!(value) {
                        word if word.as_atom(AtomKind::Symbol) > Word::HYPHEN.as_atom(AtomKind::Symbol) => {
                            output.push(word.styled(style))
                        }
                        word if word.is(Tag::Int) => output.push(word),
                        _ => stop!(Exit::Slow),
                    },

                    Instr::Native { .. }
                    | Instr::Answers { .. }
                    | Instr::NextAnswer { .. }
                    | Instr::Apply { .. }
                    | Instr::Redraw { .. }
                    | Instr::Stub { .. }
                    | Instr::NoMethod
                    | Instr::Solved
                    | Instr::Exhausted => break 'run Exit::Slow,
                }
                pc = pc.next();
                continue 'run;
            };

            if failure != BACKTRACK {
                heap.undo_to(self.mark);
                jump!(failure);
            }
            let Some(&choice) = choices.all.last() else {
                cold_path();
                jump!(EXHAUSTED);
            };
            choices.cut(choices.height() - 1);
            heap.undo_to(choice.trail as usize);
            heap.truncate(choice.heap);
            output.truncate(choice.text as usize);
            if state.log.len() > choice.log as usize {
                state.undo_to(heap, choice.log as usize);
            }
            if record.len() > choice.record as usize {
                cold_path();
                record.truncate(choice.record as usize);
            }
            pc = pc.at(choice.otherwise as usize);
            self.fp = choice.fp as usize;
            frame = frame_at!(self.fp);
            burn_fuel!(choice.protected as usize);
        };
        self.pc = pc.address() + usize::from(!matches!(exit, Exit::Refuel(_)));
        exit
    }
}
