//! Finding every call in a method, including the goals that it hands to built-ins.

use super::Code;
use crate::builtins::Builtin;
use crate::diagnostic::Span;
use crate::program::{GoalKind, Method, Pattern};

pub struct Site<'m> {
    pub callee: &'m Pattern,
    /// The arguments that are written in it.
    pub args: &'m [Pattern],
    pub kind: Kind,
    /// The statement that holds it.
    pub span: Span,
}

#[derive(Clone, Copy)]
pub enum Kind {
    /// A call in a body, a fact of a `now`, or a goal of a lambda.
    Direct,
    /// `?x/Show`, which passes one argument or two.
    Show,
    /// A goal that a built-in runs.
    Goal(Within),
}

#[derive(Clone, Copy)]
pub struct Within {
    pub builtin: &'static Builtin,
    /// Which of the built-in's arguments the goal is, and how many of those there are.
    pub position: usize,
    pub count: usize,
}

impl Site<'_> {
    pub fn argument_count(&self) -> usize {
        match self.kind {
            Kind::Goal(within) if within.builtin.adds_arguments() => self.args.len() + within.count - 1,
            _ => self.args.len(),
        }
    }

    /// The callee's name, if it is written as one.
    pub fn name_span(&self) -> Span {
        if let Pattern::Global(_, span) = *self.callee { span } else { self.span }
    }
}

impl Code<'_> {
    pub(super) fn each_site<'m>(self, method: &'m Method, visit: &mut impl FnMut(Site<'m>)) {
        method.walk_goals(&mut |goal| {
            let span = goal.span;
            match &goal.kind {
                GoalKind::Call(call) => self.sites_in(call, Kind::Direct, span, visit),
                GoalKind::Show([callee, ..]) => visit(Site { callee, args: &[], kind: Kind::Show, span }),
                GoalKind::Now(_, facts) => {
                    facts.iter().for_each(|fact| self.goal(fact, Kind::Direct, span, visit))
                }
                _ => {}
            }
            for pattern in goal.patterns() {
                pattern.walk(&mut |part| {
                    if let Pattern::Lambda(parts) = part {
                        parts[1..].iter().for_each(|goal| self.goal(goal, Kind::Direct, span, visit));
                    }
                });
            }
        });
    }

    fn goal<'m>(self, goal: &'m Pattern, kind: Kind, span: Span, visit: &mut impl FnMut(Site<'m>)) {
        if let Pattern::List(call) = goal {
            self.sites_in(call, kind, span, visit);
        }
    }

    fn sites_in<'m>(self, call: &'m [Pattern], kind: Kind, span: Span, visit: &mut impl FnMut(Site<'m>)) {
        let Some((callee, args)) = call.split_first() else { return };
        visit(Site { callee, args, kind, span });
        let Some(builtin) = self.defs.fixed(callee).and_then(Builtin::of) else { return };
        for (position, arg) in args.iter().enumerate() {
            if matches!(arg, Pattern::List(_)) && builtin.takes_goal_at(position) {
                self.goal(arg, Kind::Goal(Within { builtin, position, count: args.len() }), span, visit);
            }
        }
    }
}
