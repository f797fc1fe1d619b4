//! What running a goal might do, judged from all that it can reach. When in doubt: anything.

use std::sync::Arc;

use hashbrown::HashSet;

use super::Compiler;
use crate::builtins::{self, Builtin};
use crate::flags::flags;
use crate::program::{Definitions, Goal, GoalKind, Order, Pattern, TaskId, Traits};

flags! {
    Effects {
        READS = 0,
        WRITES = 1,
        PRINTS = 2,
        /// Its answers depend on more than its arguments and the state: on chance, the record or the host.
        VARIES = 3,
    }
}

impl Effects {
    pub const STATE: Effects = Effects::READS.and(Effects::WRITES);
    pub const ANY: Effects = Effects::STATE.and(Effects::PRINTS).and(Effects::VARIES);
}

/// What some code does itself, and the tasks that it calls.
#[derive(Default)]
pub struct Summary {
    effects: Effects,
    callees: Vec<TaskId>,
}

impl Summary {
    fn of_task(defs: &Definitions, id: TaskId) -> Summary {
        let task = &defs.tasks[id];
        let mut summary = Summary::default();
        for (applies, effects) in [
            (task.is(Traits::RANDOM), Effects::VARIES),
            (task.is(Traits::SUFFIX), Effects::PRINTS),
            (task.is(Traits::REMEMBERED), Effects::STATE.and(Effects::PRINTS)),
            (task.calls.is_some(), Effects::STATE),
            (defs.may_have_entries(id), Effects::READS),
        ] {
            summary.effects.add(if applies { effects } else { Effects::NONE });
        }
        // A built-in metatask calls only the task itself and its own leading arguments.
        task.meta.iter().flatten().for_each(|part| summary.callee(defs, part));
        for method in &task.rules {
            method.walk_goals(&mut |goal| summary.statement(defs, goal));
            method.walk_patterns(&mut |pattern| summary.pattern(defs, pattern));
        }
        summary
    }

    fn pattern(&mut self, defs: &Definitions, pattern: &Pattern) {
        if matches!(pattern, Pattern::Global(..)) && defs.fixed(pattern).is_none() {
            self.effects.add(Effects::READS);
        }
    }

    fn heads(&mut self, defs: &Definitions, task: TaskId) {
        let parameters = defs.tasks[task].rules.iter().flat_map(|method| &method.head);
        parameters.for_each(|parameter| parameter.walk(&mut |pattern| self.pattern(defs, pattern)));
    }

    fn statement(&mut self, defs: &Definitions, goal: &Goal) {
        let effects = match &goal.kind {
            GoalKind::Call(call) => return self.call(defs, call),
            GoalKind::Show([task, _, mention]) => {
                return [task, mention].into_iter().for_each(|callee| self.callee(defs, callee));
            }
            GoalKind::Text(_) => Effects::PRINTS,
            GoalKind::Bind(_) | GoalKind::Block(Order::Written, _) => Effects::NONE,
            GoalKind::Block(Order::Random, _) => Effects::VARIES,
            _ => Effects::STATE,
        };
        self.effects.add(effects);
    }

    fn goal(&mut self, defs: &Definitions, goal: &Pattern, is_whole: bool) {
        match goal {
            Pattern::List(call)
                if !call.is_empty() && (is_whole || defs.fixed(&call[0]).and_then(Builtin::of).is_none()) =>
            {
                self.call(defs, call);
            }
            _ => self.effects = Effects::ANY,
        }
    }

    fn call(&mut self, defs: &Definitions, call: &[Pattern]) {
        // Asking for the odds of a draw does not make it.
        if let [asker, _, _, drawn, _] = call
            && defs.fixed(asker) == Some(builtins::named("ChanceOf"))
            && let Some(callee) = drawn.parts().first().and_then(|callee| defs.fixed(callee))
        {
            match drawn.parts() {
                [_, _, goal] if callee == builtins::named("WeightedChoice") => {
                    return self.goal(defs, goal, true);
                }
                _ if let Some(task) = callee.as_task() => return self.heads(defs, task),
                _ => {}
            }
        }
        self.callee(defs, &call[0]);
        if let Some(builtin) = defs.fixed(&call[0]).and_then(Builtin::of) {
            let is_whole = !builtin.adds_arguments() || call.len() == 2;
            for (position, arg) in call[1..].iter().enumerate() {
                if builtin.takes_goal_at(position) {
                    self.goal(defs, arg, is_whole);
                }
            }
        }
    }

    fn callee(&mut self, defs: &Definitions, callee: &Pattern) {
        match defs.fixed(callee) {
            Some(word) if let Some(task) = word.as_task() => self.callees.push(task),
            Some(word) if let Some(builtin) = Builtin::of(word) => _ = self.effects.add(builtin.effects),
            _ => self.effects = Effects::ANY,
        }
    }
}

impl Compiler<'_> {
    pub fn effects_of(&mut self, goals: &[Pattern]) -> Effects {
        let mut summary = Summary::default();
        goals.iter().for_each(|goal| summary.goal(self.defs, goal, true));
        let Summary { mut effects, callees: mut waiting } = summary;
        let mut seen = HashSet::new();
        while let Some(task) = waiting.pop().filter(|_| effects != Effects::ANY) {
            if seen.insert(task) {
                let summary = self
                    .code
                    .summaries
                    .entry(task)
                    .or_insert_with(|| Arc::new(Summary::of_task(self.defs, task)));
                effects.add(summary.effects);
                waiting.extend(&summary.callees);
            }
        }
        effects
    }
}
