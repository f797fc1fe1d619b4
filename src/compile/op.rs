//! The few operations that every goal is expanded into, and what the compiler can tell about each.
//!
//! Their patterns are plain data: globals and arithmetic have been moved out into operations of their own.

use super::{Comparison, Effects, Link, Search};
use crate::builtins::{Builtin, Run};
use crate::diagnostic::Span;
use crate::program::{GlobalId, Pattern, TaskId, Var};
use crate::syntax::ast::Operator;
use crate::term::Word;
use crate::text::Style;

#[derive(Clone, Debug)]
pub struct Step {
    pub op: Op,
    pub span: Span,
    /// Its position in the method, counting steps within steps; and that of the last step within it.
    pub position: usize,
    pub end: usize,
}

#[derive(Clone, Debug)]
pub enum Op {
    Unify([Pattern; 2]),
    Differ([Pattern; 2]),
    Compare(Comparison, [Pattern; 2]),
    Compute(Var, Operator, [Pattern; 2]),
    /// The variables that `Not` needs bound.
    RequireGround(Vec<Pattern>),
    /// A check by a built-in that a new variable is sure to pass.
    UnlessNew(&'static Builtin, Vec<Pattern>),
    Read(Var, GlobalId),
    Assign(GlobalId, Pattern),
    Now(TaskId, bool, Vec<Pattern>),
    Text(Vec<Word>),
    Print(Style, Pattern),
    /// `infallible` if the callee must succeed, or else stop with an error.
    Call {
        callee: Word,
        args: Vec<Pattern>,
        direct: bool,
        infallible: bool,
    },
    Apply(Link, Vec<Pattern>),
    Native(&'static Builtin, Vec<Pattern>),
    Rows(TaskId, Search, Vec<Pattern>),
    /// The entries of a fluent that has no methods.
    Entries(TaskId, Search, Vec<Pattern>),
    Fail,

    /// Steps that share choice points, so that nothing may be put between them.
    Group(Vec<Step>),
    Branch(Branching, Vec<Vec<Step>>),
    /// Runs the steps through all their solutions, undoing each, and goes on. `fallible` if they may cut that off.
    Exhaust {
        steps: Vec<Step>,
        fallible: bool,
    },
    /// If the first step, which is a test, fails, runs the others. They bind only variables that it names.
    Unless(Vec<Step>),
    Height(Var),
    /// A choice point that only marks the state.
    Landmark(Var),
    Cut(Pattern),
    Keep(Pattern),
    Rescue,
    /// Adds the second to the collector that is the first, and fails.
    Collect([Pattern; 2]),
}

#[derive(Clone, Debug)]
pub enum Branching {
    InOrder,
    Random,
    /// Only the branch with this number.
    Numbered(Pattern),
}

impl Op {
    /// The patterns that this step itself reads or matches.
    pub fn patterns(&self) -> &[Pattern] {
        use Op::*;
        match self {
            Unify(pair) | Collect(pair) | Differ(pair) | Compare(_, pair) | Compute(_, _, pair) => pair,
            RequireGround(args)
            | UnlessNew(_, args)
            | Now(_, _, args)
            | Call { args, .. }
            | Apply(_, args) => args,
            Native(_, args) | Rows(_, _, args) | Entries(_, _, args) => args,
            Assign(_, one) | Print(_, one) | Cut(one) | Keep(one) | Branch(Branching::Numbered(one), _) => {
                std::slice::from_ref(one)
            }
            _ => &[],
        }
    }

    pub fn bodies(&self) -> &[Vec<Step>] {
        match self {
            Op::Group(steps) | Op::Exhaust { steps, .. } | Op::Unless(steps) => std::slice::from_ref(steps),
            Op::Branch(_, branches) => branches,
            _ => &[],
        }
    }

    /// Whether shallow failure can take it back: it may bind, but leaves no choice point, text or state.
    pub fn is_test(&self) -> bool {
        use Op::*;
        match self {
            Unify(_) | Differ(_) | Compare(..) | Compute(..) | RequireGround(_) | UnlessNew(..)
            | Read(..) | Fail => true,
            Rows(_, search, _) | Entries(_, search, _) => *search != Search::Every,
            Native(builtin, _) => {
                !matches!(builtin.run, Run::Answers(_))
                    && !builtin.effects.has(Effects::WRITES.and(Effects::PRINTS))
            }
            _ => false,
        }
    }
}

impl Step {
    pub fn walk(&self, visit: &mut impl FnMut(&Step)) {
        visit(self);
        self.op.bodies().iter().flatten().for_each(|step| step.walk(visit));
    }
}

pub fn occurrences<'p>(var: Var, patterns: impl IntoIterator<Item = &'p Pattern>) -> usize {
    let mut count = 0;
    patterns
        .into_iter()
        .for_each(|pattern| pattern.each_var(&mut |other| count += usize::from(other == var)));
    count
}

/// Where in a method each variable occurs.
#[derive(Clone, Copy, Default)]
pub struct Occurrences {
    pub first: usize,
    pub last: usize,
    pub count: usize,
}

pub struct Usage(pub Vec<Occurrences>);

impl Usage {
    /// Arguments are there before the first step, and results are needed after the last.
    pub fn new(variables: usize, given: &[Var], steps: &[Step], results: &[&Pattern]) -> Usage {
        let mut usage = Usage(vec![Occurrences::default(); variables]);
        given.iter().for_each(|&var| usage.note(var, 0));
        for step in steps {
            step.walk(&mut |step| {
                if let Op::Compute(var, ..) | Op::Read(var, _) | Op::Height(var) | Op::Landmark(var) = step.op
                {
                    usage.note(var, step.position);
                }
                step.op
                    .patterns()
                    .iter()
                    .for_each(|pattern| pattern.each_var(&mut |var| usage.note(var, step.position)));
            });
        }
        results.iter().for_each(|result| result.each_var(&mut |var| usage.note(var, usize::MAX)));
        usage
    }

    fn note(&mut self, var: Var, position: usize) {
        let seen = &mut self.0[var];
        *seen = Occurrences {
            first: if seen.count == 0 { position } else { seen.first },
            last: position,
            count: seen.count + 1,
        };
    }

    /// Whether a step might fail when first run. A step that cannot may still run out of later solutions.
    pub fn can_fail(&self, step: &Step) -> bool {
        let is_new =
            |pattern: &Pattern| pattern.as_var().is_some_and(|var| self.0[var].first == step.position);
        let any_can = |steps: &Vec<Step>| steps.iter().any(|step| self.can_fail(step));
        match &step.op {
            Op::Unify(sides) => !sides.iter().any(is_new),
            Op::Differ(_) | Op::Compare(..) | Op::Apply(..) | Op::Rows(..) | Op::Entries(..) | Op::Fail => {
                true
            }
            Op::Call { infallible, .. } => !infallible,
            Op::Native(builtin, args) => match builtin.run {
                Run::Effect(_) => false,
                Run::Function(_) => !args.last().is_some_and(is_new),
                _ => true,
            },
            Op::Group(steps) => any_can(steps),
            Op::Unless(steps) => steps[1..].iter().any(|step| self.can_fail(step)),
            Op::Branch(Branching::Numbered(_), _) => true,
            Op::Branch(_, branches) => {
                // A branch may cut off the others, as a goal does when it leaves `CallResult`.
                let mut cuts = false;
                branches.iter().flatten().for_each(|step| cuts |= matches!(step.op, Op::Cut(_)));
                if cuts { branches.iter().any(any_can) } else { branches.iter().all(any_can) }
            }
            Op::Exhaust { fallible, .. } => *fallible,
            _ => false,
        }
    }
}
