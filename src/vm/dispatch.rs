//! The inner loop.
//!
//! It keeps the registers in locals and borrows the machine's parts separately, so it can call none of
//! the machine's own methods. For anything that needs those it stops, and `slow` takes the instruction.

use std::cell::Cell;

use super::Machine;
use super::choices::Choice;
use super::frame::Frame;
use crate::compile::{BACKTRACK, FIRST_ARGUMENT, INLINE_ARGUMENTS, Instr, Label, Operand, Search, Slot};
use crate::fault::{Fault, Result};
use crate::syntax::ast::Operator;
use crate::term::{AtomKind, Heap, Symbols, Tag, Word};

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
    if destination.is_ref() {
        heap.set(destination.address(), value);
    } else {
        stack[destination.index()].set(value.0);
    }
}

#[inline(always)]
fn pass_arguments(
    from: Frame,
    to: Frame,
    args: &[Slot; INLINE_ARGUMENTS],
    more: impl FnOnce() -> Option<usize>,
) -> usize {
    let values = args.map(|slot| from.get(slot));
    let extra = more().unwrap_or(0);
    (FIRST_ARGUMENT..).zip(values).for_each(|(slot, value)| to.set(slot, value));
    usize::from(FIRST_EXTRA) + extra
}

#[inline(never)]
fn pass_extra(from: Frame, to: Frame, extra: &[Operand]) -> usize {
    for (slot, operand) in (FIRST_EXTRA..).zip(extra) {
        if let Operand::Slot(source) = *operand {
            to.set(slot, from.get(source));
        }
    }
    extra.len()
}

/// `None` if an operand is not a number.
#[inline(never)]
fn compute(symbols: &mut Symbols, a: Word, operator: Operator, b: Word) -> Option<Result<Word>> {
    let (a, b) = (symbols.as_number(a)?, symbols.as_number(b)?);
    Some(a.apply(operator, b).and_then(|number| symbols.number(number)))
}

impl Machine {
    #[inline(never)]
    pub(super) fn dispatch(&mut self) -> Exit {
        let Machine { heap, symbols, state, chance, output, record, choices, code, arguments, .. } = self;
        let (instrs, pool) = (&code.instrs[..], &code.operands[..]);
        let stack = self.stack.cells();
        let (mut pc, mut fp) = (self.pc, self.fp);
        let Some(mut frame) = Frame::at(stack, fp) else { return Exit::Slow };

        let exit = 'run: loop {
            macro_rules! attempt {
                ($result:expr) => {
                    match $result {
                        Ok(value) => value,
                        Err(fault) => break 'run Exit::Fault(fault),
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
                        None => break 'run Exit::Grow($fp),
                    }
                };
            }
            macro_rules! burn_fuel {
                ($live:expr) => {
                    self.mark = heap.trail.len();
                    self.meter.fuel -= 1;
                    if self.meter.fuel < 0 {
                        break 'run Exit::Refuel($live);
                    }
                };
            }
            macro_rules! leave {
                () => {{
                    (pc, fp) = frame.link();
                    frame = frame_at!(fp);
                }};
            }
            macro_rules! push_choice {
                ($otherwise:expr, $size:expr, $trail:expr) => {
                    choices.push(Choice {
                        otherwise: $otherwise as Label,
                        fp: fp as u32,
                        protected: (fp + usize::from($size)).max(choices.protected()) as u32,
                        heap: heap.top(),
                        trail: $trail as u32,
                        log: state.log.len() as u32,
                        text: output.len() as u32,
                        record: record.len() as u32,
                    })
                };
            }
            macro_rules! arithmetic {
                ($to:expr, $a:expr, $operator:expr, $b:expr, $on_integers:expr) => {{
                    let (a, b): (Word, Word) = ($a, $b);
                    // The tag of an integer is 0, so sums and differences need no untagging.
                    match a.both_ints(b).then(|| $on_integers(a.0 as i64, b.0 as i64)).flatten() {
                        Some::<i64>(bits) => frame.set($to, Word(bits as u64)),
                        None => match compute(symbols, a, $operator, b) {
                            Some(result) => frame.set($to, attempt!(result)),
                            None => break 'run Exit::Slow,
                        },
                    }
                }};
            }

            let instr = &instrs[pc];
            pc += 1;
            let failure: Label = 'step: {
                macro_rules! require {
                    ($holds:expr, $otherwise:expr) => {
                        if !$holds {
                            break 'step $otherwise;
                        }
                    };
                }
                macro_rules! compare {
                    ($test:expr, $a:expr, $b:expr, $fail:expr) => {{
                        let (a, b): (Word, Word) = ($a, $b);
                        let order = match (a.both_ints(b), (a.0 as i64).cmp(&(b.0 as i64))) {
                            (true, order) => Some(order),
                            _ => match symbols.as_number(a).zip(symbols.as_number(b)) {
                                Some((a, b)) => a.compare(b),
                                None => break 'run Exit::Slow,
                            },
                        };
                        require!(order.is_some_and(|order| $test.accepts(order)), $fail);
                    }};
                }

                match *instr {
                    Instr::Atomic { to, value } => frame.set(to, value),
                    Instr::Constant { to, index } => frame.set(to, code.constants[index as usize]),
                    Instr::Variable { to } => frame.set(to, heap.variable()),
                    Instr::Move { to, from } => frame.set(to, frame.get(from)),
                    Instr::Pair { to, head, tail } => {
                        frame.set(to, heap.pair(frame.get(head), frame.get(tail)))
                    }
                    Instr::Build { to, tag, gives, cells } => {
                        let term = frame.build(heap, tag, cells.of(pool));
                        if gives { give(stack, heap, frame.get(to), term) } else { frame.set(to, term) }
                    }

                    Instr::Destination { slot } => frame.set(slot, Word::count(fp + usize::from(slot))),
                    Instr::Give { to, value } => give(stack, heap, frame.get(to), frame.get(value)),
                    Instr::GiveAndReturn { to, value } => {
                        give(stack, heap, frame.get(to), frame.get(value));
                        leave!();
                    }
                    Instr::GivePair { to, head, tail } => {
                        let cell = heap.allocate(2);
                        heap.set(cell, frame.get(head));
                        frame.set(tail, heap.variable_at(cell + 1));
                        give(stack, heap, frame.get(to), Word::pointer(Tag::Pair, cell, 2));
                    }

                    Instr::Unify { a, b, fail } => {
                        require!(attempt!(heap.unify(frame.get(a), frame.get(b))), fail)
                    }
                    Instr::Differ { a, b, fail } => {
                        let (a, b) = (value!(a), value!(b));
                        let unify = if a.is_atomic() && b.is_atomic() {
                            a == b
                        } else {
                            attempt!(heap.could_unify(a, b))
                        };
                        require!(!unify, fail);
                    }
                    Instr::MatchAtomic { term, value, fail } => {
                        require!(heap.unify_atomic(frame.get(term), value), fail)
                    }
                    Instr::MatchTuple { term, cells, fail } => {
                        require!(attempt!(frame.match_tuple(heap, frame.get(term), cells.of(pool))), fail);
                    }
                    Instr::MatchPair { term, cells, fail } => {
                        require!(attempt!(frame.match_pair(heap, frame.get(term), cells.of(pool))), fail);
                    }
                    Instr::MatchStructure { term, cells, fail } => {
                        require!(
                            attempt!(frame.match_structure(heap, frame.get(term), cells.of(pool))),
                            fail
                        );
                    }
                    Instr::RequireGround { a, b } if value!(a).is_settled() && value!(b).is_settled() => {}

                    Instr::Add { to, a, b } => {
                        arithmetic!(to, value!(a), Operator::Add, value!(b), i64::checked_add)
                    }
                    Instr::Subtract { to, a, b } => {
                        arithmetic!(to, value!(a), Operator::Sub, value!(b), i64::checked_sub)
                    }
                    Instr::AddAtomic { to, a, b } => {
                        arithmetic!(to, value!(a), Operator::Add, b, i64::checked_add)
                    }
                    Instr::Compute { operator, to, a, b } => {
                        arithmetic!(to, value!(a), operator, value!(b), |_, _| None)
                    }
                    Instr::ComputeAtomic { operator, to, a, b } => {
                        arithmetic!(to, value!(a), operator, b, |_, _| None)
                    }
                    Instr::Compare { test, a, b, fail } => compare!(test, value!(a), value!(b), fail),
                    Instr::CompareAtomic { test, a, b, fail } => compare!(test, value!(a), b, fail),

                    Instr::Call { target, size, result, ref args, more } => {
                        let base = (fp + usize::from(size)).max(choices.protected());
                        let callee = frame_at!(base);
                        if result != 0 {
                            frame.set(result, Word::count(fp + usize::from(result)));
                        }
                        let size = pass_arguments(frame, callee, args, || {
                            (more.len > 0).then(|| pass_extra(frame, callee, more.of(pool)))
                        });
                        callee.set_link(pc, fp);
                        (pc, fp, frame) = (target as usize, base, callee);
                        burn_fuel!(fp + size);
                    }
                    Instr::LastCall { target, size, ref args, more } => {
                        let protected = choices.protected();
                        let base = if protected <= fp { fp } else { protected.max(fp + usize::from(size)) };
                        let callee = frame_at!(base);
                        let size = pass_arguments(frame, callee, args, || {
                            (more.len > 0).then(|| pass_extra(frame, callee, more.of(pool)))
                        });
                        callee.inherit_link(frame, pc);
                        (pc, fp, frame) = (target as usize, base, callee);
                        burn_fuel!(fp + size);
                    }
                    Instr::Return => leave!(),
                    Instr::Jump { to } => pc = to as usize,

                    Instr::Switch { term, table } => {
                        pc = code.labels[code.switches[table as usize].label_for(heap, frame.get(term))]
                            as usize;
                    }
                    Instr::Split { term, head, tail, otherwise } => match heap.split(value!(term)) {
                        Some((first, rest)) => {
                            frame.set(head, first);
                            frame.set(tail, rest);
                        }
                        None => pc = otherwise as usize,
                    },
                    Instr::Draw { lottery, drawn } => {
                        let lottery = &code.lotteries[lottery as usize];
                        let winner = chance.pick(&lottery.weights);
                        frame.set(drawn, Word::count(winner));
                        pc = code.labels[lottery.labels + winner] as usize;
                    }
                    Instr::IfFluent { task, to } => {
                        if state.tables[task as usize].became_fluent {
                            pc = to as usize;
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

                    Instr::Lookup { facts, args, search, cursor, size, fail } => {
                        let (facts, args) = (&mut code.facts[facts as usize], args.of(pool));
                        let (index, rows) = facts.find(args.iter().map(|arg| match *arg {
                            Operand::Slot(slot) => Some(value!(slot)).filter(|value| !value.is_ref()),
                            Operand::Atomic(word) => Some(word),
                            Operand::Fresh(_) | Operand::Void => None,
                        }));
                        if search == Search::Every {
                            require!(!rows.is_empty(), fail);
                            if rows.len() > 1 {
                                frame.set(cursor, Word::count(rows.end << 28 | (rows.start + 1)));
                                frame.set(cursor + 1, Word::count(index));
                                push_choice!(pc, size, heap.trail.len());
                            }
                            require!(frame.match_row(heap, args, facts.row(index, rows.start)), fail);
                        } else {
                            let before = heap.trail.len();
                            let found = rows.into_iter().any(|position| {
                                heap.undo_to(before);
                                frame.match_row(heap, args, facts.row(index, position))
                            });
                            if search == Search::Absence {
                                heap.undo_to(before);
                            }
                            require!(found == (search == Search::First), fail);
                        }
                        pc += 1;
                    }
                    Instr::NextRow { facts, args, cursor, size } => {
                        let rows = frame.get(cursor).index();
                        let (position, end) = (rows & ((1 << 28) - 1), rows >> 28);
                        if position + 1 < end {
                            frame.set(cursor, Word::count(rows + 1));
                            push_choice!(pc - 1, size, heap.trail.len());
                        }
                        let row = code.facts[facts as usize].row(frame.get(cursor + 1).index(), position);
                        require!(frame.match_row(heap, args.of(pool), row), BACKTRACK);
                    }

                    Instr::Read { to, global } if !state.globals[global as usize].is_open() => {
                        frame.set(to, state.globals[global as usize]);
                    }
                    Instr::Assign { global, value } if value!(value).is_settled() => {
                        state.assign(global as usize, value!(value))
                    }
                    Instr::Entry { task, args, holds, denied, missing } => {
                        let (table, args) = (&state.tables[task as usize], args.of(pool));
                        let (key, value) = args.split_at(table.key_width);
                        frame.gather(key, heap, arguments);
                        if arguments.iter().all(|word| word.is_atomic()) {
                            pc = match table.find_atomic(arguments).map(|row| table.last_and_status(row)) {
                                None => missing,
                                Some((_, Word::FALSE)) => denied,
                                Some((last, _)) => match value.first() {
                                    Some(&value) => {
                                        let last = heap.thaw(last);
                                        if attempt!(frame.match_cell(heap, value, last)) {
                                            holds
                                        } else {
                                            denied
                                        }
                                    }
                                    None => holds,
                                },
                            } as usize;
                        }
                    }
                    Instr::Now { task, args, holds }
                        if args.of(pool).iter().all(|arg| match *arg {
                            Operand::Slot(slot) => value!(slot).is_settled(),
                            other => matches!(other, Operand::Atomic(_)),
                        }) =>
                    {
                        frame.gather(args.of(pool), heap, arguments);
                        attempt!(state.now(heap, task as usize, arguments, holds));
                    }

                    Instr::Token { token } => output.push(token),
                    Instr::TokenAndReturn { token } => {
                        output.push(token);
                        leave!();
                    }
                    Instr::Tokens { start, len } => {
                        output.extend_from_slice(&code.tokens[start as usize..][..len as usize])
                    }
                    Instr::Print { value, style } => match value!(value) {
                        word if word.as_atom(AtomKind::Symbol) > Word::HYPHEN.as_atom(AtomKind::Symbol) => {
                            output.push(word.styled(style))
                        }
                        word if word.is(Tag::Int) => output.push(word),
                        _ => break 'run Exit::Slow,
                    },

                    _ => break 'run Exit::Slow,
                }
                continue 'run;
            };

            if failure != BACKTRACK {
                heap.undo_to(self.mark);
                pc = failure as usize;
                continue;
            }
            let Some(choice) = choices.all.pop() else {
                pc = crate::compile::EXHAUSTED as usize;
                continue;
            };
            heap.undo_to(choice.trail as usize);
            heap.truncate(choice.heap);
            output.truncate(choice.text as usize);
            if state.log.len() > choice.log as usize {
                state.undo_to(heap, choice.log as usize);
            }
            if record.len() > choice.record as usize {
                record.truncate(choice.record as usize);
            }
            (pc, fp) = (choice.otherwise as usize, choice.fp as usize);
            frame = frame_at!(fp);
            burn_fuel!(choice.protected as usize);
        };
        (self.pc, self.fp) = (pc, fp);
        exit
    }
}
