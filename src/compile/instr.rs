//! The instructions.
//!
//! Every operand is a slot in the running method's frame. A frame holds the link to its caller, the
//! place of a last call that reused it, the arguments, and then the method's own values. A slot is
//! written once on any path through the method, so a choice point need not save arguments: it only
//! keeps the frame from being overwritten.
//!
//! An instruction that can fail says where to go. [`BACKTRACK`] resumes the newest choice point. Any
//! other label is a shallow failure: the bindings since the call are undone, and nothing else need be.

use super::Link;
use super::switch::{Switch, TupleSwitch};
use crate::builtins::Builtin;
use crate::syntax::ast::Operator;
use crate::term::{Tag, WINDOW, Word};

pub type Slot = u16;
pub type Label = u32;

pub const LINK_SLOT: Slot = 0;
pub const LAST_CALL_SLOT: Slot = 1;
pub const FIRST_ARGUMENT: Slot = 2;
/// In place of an argument or a result that a call does not have.
pub const NO_SLOT: Slot = LINK_SLOT;
/// How many arguments a call instruction holds itself.
pub const INLINE_ARGUMENTS: usize = 4;

pub const BACKTRACK: Label = 0;
pub const SOLVED: Label = 1;
pub const EXHAUSTED: Label = 2;

/// One cell of a term being built or matched, or one argument of a built-in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operand {
    Atomic(Word),
    Slot(Slot),
    /// A variable's first occurrence: the slot takes what is found, or a new variable.
    Fresh(Slot),
}

/// A run of one of the pools in [`Code`](super::Code).
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, packed(2))]
pub struct Operands {
    start: u32,
    pub len: u16,
}

impl Operands {
    pub(super) fn add<T: Copy>(pool: &mut Vec<T>, items: &[T]) -> Operands {
        pool.extend_from_slice(items);
        Operands { start: (pool.len() - items.len()) as u32, len: items.len() as u16 }
    }

    #[inline(always)]
    pub fn of<T>(self, pool: &[T]) -> &[T] {
        &pool[self.start as usize..self.start as usize + self.len as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Comparison {
    pub greater: bool,
    pub or_equal: bool,
}

impl Comparison {
    pub const LESS: Comparison = Comparison { greater: false, or_equal: false };
    pub const AT_MOST: Comparison = Comparison { greater: false, or_equal: true };
    pub const GREATER: Comparison = Comparison { greater: true, or_equal: false };
    pub const AT_LEAST: Comparison = Comparison { greater: true, or_equal: true };

    #[inline(always)]
    pub fn accepts(self, order: Option<std::cmp::Ordering>) -> bool {
        order.is_some_and(|order| if order.is_eq() { self.or_equal } else { order.is_gt() == self.greater })
    }

    /// Tagged integers lie 8 apart, so adding 1 to a bound admits only its equal.
    #[inline(always)]
    pub fn accepts_integers(self, a: Word, b: Word) -> bool {
        let (a, b) = if self.greater { (b, a) } else { (a, b) };
        (a.0 as i64) < b.0 as i64 | i64::from(self.or_equal)
    }
}

/// A column of a table or a slot of a callee's frame, and the slot that goes with it in this one.
#[derive(Clone, Copy, Debug)]
pub struct Column {
    pub number: u16,
    pub slot: Slot,
}

/// A comparison of a column with a slot that is going to be made of every row.
#[derive(Clone, Copy, Debug)]
pub struct Filter {
    pub column: Column,
    pub test: Comparison,
}

#[derive(Clone, Copy, Debug)]
pub struct RowSearch {
    pub given: Operands,
    pub taken: Operands,
    pub cursor: Slot,
    pub filter: Option<Filter>,
}

/// What a search of rows is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Search {
    Every,
    First,
    /// To succeed only if nothing matches.
    Absence,
}

#[derive(Clone, Copy, Debug)]
pub enum Instr {
    // Making values.
    Atomic {
        to: Slot,
        value: Word,
    },
    Constant {
        to: Slot,
        index: u32,
    },
    Variable {
        to: Slot,
    },
    Move {
        to: Slot,
        from: Slot,
    },
    Pair {
        to: Slot,
        head: Slot,
        tail: Slot,
    },
    /// With `gives`, `to` holds a destination.
    Build {
        to: Slot,
        tag: Tag,
        gives: bool,
        cells: Operands,
    },

    /// A `Build` of a short tuple. Its first cell is `tag`, unless that is [`Word::START`], and the others
    /// come from slots. With `fresh`, the last is a new variable, which its slot takes.
    Tuple {
        to: Slot,
        gives: bool,
        len: u8,
        fresh: bool,
        tag: Word,
        slots: [Slot; WINDOW],
    },

    // Results. For an argument that is sure to be a new variable, a call passes a destination instead:
    // a slot of its own frame, or a cell that nothing else can see yet.
    Destination {
        slot: Slot,
    },
    Give {
        to: Slot,
        value: Slot,
    },
    GiveAndReturn {
        to: Slot,
        value: Slot,
    },
    /// Gives `[head | tail]`, where `tail` is a new variable.
    GivePair {
        to: Slot,
        head: Slot,
        tail: Slot,
    },

    // Matching.
    Unify {
        a: Slot,
        b: Slot,
        fail: Label,
    },
    Differ {
        a: Slot,
        b: Slot,
        fail: Label,
    },
    MatchAtomic {
        term: Slot,
        value: Word,
        fail: Label,
    },
    MatchTuple {
        term: Slot,
        cells: Operands,
        fail: Label,
    },
    /// A `MatchTuple` that only takes cells: `count` of them from `first` on, into slots from `to` on. The
    /// first cell must be `tag`, unless that is [`Word::START`].
    Unpack {
        term: Slot,
        cells: Operands,
        tag: Word,
        first: u8,
        count: u8,
        to: Slot,
        fail: Label,
    },
    /// Takes a list apart, making a pair of new variables if the term is unbound.
    MatchPair {
        term: Slot,
        head: Slot,
        tail: Slot,
        fail: Label,
    },
    MatchStructure {
        term: Slot,
        cells: Operands,
        fail: Label,
    },
    /// The error of `Not` on an unbound variable.
    RequireGround {
        a: Slot,
        b: Slot,
    },

    // Arithmetic.
    Add {
        to: Slot,
        a: Slot,
        b: Slot,
    },
    Subtract {
        to: Slot,
        a: Slot,
        b: Slot,
    },
    Multiply {
        to: Slot,
        a: Slot,
        b: Slot,
    },
    AddAtomic {
        to: Slot,
        a: Slot,
        b: Word,
    },
    Compute {
        operator: Operator,
        to: Slot,
        a: Slot,
        b: Slot,
    },
    ComputeAtomic {
        operator: Operator,
        to: Slot,
        a: Slot,
        b: Word,
    },
    /// Whether `a` is less than `b`.
    Compare {
        or_equal: bool,
        a: Slot,
        b: Slot,
        fail: Label,
    },
    CompareAtomic {
        test: Comparison,
        a: Slot,
        b: Word,
        fail: Label,
    },

    // Calls. `back` is the next address, and `size` is that of the running frame; `result` is made a destination first.
    Call {
        target: Label,
        back: Label,
        size: Slot,
        result: Slot,
        args: [Slot; INLINE_ARGUMENTS],
        more: Operands,
    },
    LastCall {
        target: Label,
        back: Label,
        size: Slot,
        args: [Slot; INLINE_ARGUMENTS],
        more: Operands,
    },
    /// A last call of the running code, which has made no choice point and begins with a `Split`. It
    /// does that too, on the argument that is now in `term`.
    Recur {
        target: Label,
        back: Label,
        args: [Slot; INLINE_ARGUMENTS],
        term: Slot,
        head: Slot,
        tail: Slot,
    },
    /// Calls a value that is known only now.
    Apply {
        call: Operands,
        size: Slot,
        link: Link,
        last: bool,
    },
    Return,
    Jump {
        to: Label,
    },
    /// Stands in for code that has not been needed yet.
    Stub {
        job: u32,
    },

    // Choosing a method or a branch.
    Switch {
        term: Slot,
        table: Switch,
    },
    /// If the term is a short tuple whose first word and length are a key, copies its other cells to the
    /// slots from `to` on, and jumps. Binds nothing.
    SwitchTuple {
        term: Slot,
        to: Slot,
        table: TupleSwitch,
    },
    /// Takes a list apart, or jumps if it is anything else. Binds nothing.
    Split {
        term: Slot,
        head: Slot,
        tail: Slot,
        otherwise: Label,
    },
    /// Jumps if the term is a list that has a first element.
    IfList {
        term: Slot,
        to: Label,
    },
    /// Jumps if the term is `[]`.
    IfNil {
        term: Slot,
        to: Label,
    },
    /// Jumps to a random label of a lottery. `drawn` remembers which have been tried.
    Draw {
        lottery: u32,
        drawn: Slot,
    },
    Redraw {
        lottery: u32,
        drawn: Slot,
        exhausted: Label,
    },
    IfFluent {
        task: u32,
        to: Label,
    },
    NoMethod,

    // Choice points. `height` holds how many there were.
    /// With `since_call`, the choice point also undoes the bindings that the head and guards made.
    Try {
        otherwise: Label,
        size: Slot,
        height: Slot,
        since_call: bool,
    },
    Height {
        to: Slot,
    },
    /// Drops every choice point from that height up.
    Cut {
        height: Slot,
    },
    /// Drops only the choice point at that height.
    Commit {
        height: Slot,
    },
    /// Stops the choice points from that height up from undoing the text and state so far.
    Keep {
        height: Slot,
    },
    /// Makes shallow failure undo only what is bound from here on.
    Mark,
    /// Marks the alternative at which `CallResult` catches an error.
    Rescue,
    Backtrack,
    Solved,
    Exhausted,

    // Facts.
    /// Finds the rows that may match, for `NextRow` to go through.
    Lookup {
        facts: u32,
        given: Operands,
        cursor: Slot,
    },
    /// A short cut for the `NextRow` that follows, which it skips. Of these columns, the first `given`
    /// must plainly hold what their slots do, and the others are taken.
    NextNarrowRow {
        facts: u32,
        cursor: Slot,
        filter: Option<Filter>,
        given: u8,
        columns: [Column; 3],
    },
    /// Matches the next row that it can. Tests that follow it fail straight back to it.
    NextRow {
        facts: u32,
        search: RowSearch,
    },
    /// After those tests, makes the choice point for the rows that are left, if any are.
    MoreRows {
        otherwise: Label,
        cursor: Slot,
        size: Slot,
    },
    /// Matches the first row that it can or, with `absent`, requires that there is none.
    FirstRow {
        facts: u32,
        given: Operands,
        taken: Operands,
        absent: bool,
        fail: Label,
    },

    // State.
    Read {
        to: Slot,
        global: u32,
    },
    Assign {
        global: u32,
        value: Slot,
    },
    /// Answers from a task's entry if the key is atomic. Otherwise goes on to the general search.
    Entry {
        task: u32,
        args: Operands,
        holds: Label,
        denied: Label,
        missing: Label,
    },
    Now {
        task: u32,
        args: Operands,
        holds: bool,
    },

    // Text.
    Token {
        token: Word,
    },
    TokenAndReturn {
        token: Word,
    },
    Tokens {
        start: u32,
        len: u32,
    },
    Print {
        value: Slot,
        style: crate::text::Style,
    },

    /// Adds a result to a collector, and backtracks for the next.
    Collect {
        collector: Slot,
        value: Slot,
    },

    // Built-ins written in Rust.
    Native {
        builtin: &'static Builtin,
        args: Operands,
        to: Slot,
        fail: Label,
    },
    /// Starts the cursor of the `Answers` that follows.
    Begin {
        cursor: Slot,
    },
    Answers {
        builtin: &'static Builtin,
        args: Operands,
        cursor: Slot,
        size: Slot,
    },
}

impl Instr {
    pub fn each_label(&mut self, mut visit: impl FnMut(&mut Label)) {
        use Instr::*;
        match self {
            Unify { fail: label, .. }
            | Differ { fail: label, .. }
            | MatchAtomic { fail: label, .. }
            | MatchTuple { fail: label, .. }
            | Unpack { fail: label, .. }
            | MatchPair { fail: label, .. }
            | MatchStructure { fail: label, .. }
            | Compare { fail: label, .. }
            | CompareAtomic { fail: label, .. }
            | FirstRow { fail: label, .. }
            | MoreRows { otherwise: label, .. }
            | Native { fail: label, .. }
            | Call { target: label, .. }
            | LastCall { target: label, .. }
            | Recur { target: label, .. }
            | Jump { to: label }
            | IfFluent { to: label, .. }
            | IfNil { to: label, .. }
            | IfList { to: label, .. }
            | Split { otherwise: label, .. }
            | Try { otherwise: label, .. }
            | Redraw { exhausted: label, .. } => visit(label),
            Entry { holds, denied, missing, .. } => [holds, denied, missing].into_iter().for_each(visit),
            _ => {}
        }
    }

    /// Whether the instruction after this one can be run without a jump to it.
    pub fn falls_through(&self) -> bool {
        use Instr::*;
        !matches!(
            self,
            Return
                | GiveAndReturn { .. }
                | TokenAndReturn { .. }
                | LastCall { .. }
                | Recur { .. }
                | Jump { .. }
                | Backtrack
                | Switch { .. }
        )
    }

    pub fn frame_size(&mut self) -> Option<&mut Slot> {
        use Instr::*;
        match self {
            Call { size, .. }
            | LastCall { size, .. }
            | Apply { size, .. }
            | Try { size, .. }
            | MoreRows { size, .. }
            | Answers { size, .. } => Some(size),
            _ => None,
        }
    }
}

const _: () = assert!(size_of::<Instr>() <= 32, "every instruction takes the room of the largest");
