//! Putting a watched failure into words.
//!
//! It follows the most promising method of each failed call down to the goal that stopped it. That goal
//! is the cause, and comes first; the calls that led to it are context.

use super::{Attempt, Call, Witness};
use crate::diagnostic::{Diagnostic, Place, Span};
use crate::engine::Query;
use crate::fault::counted;
use crate::program::{Definitions, GoalKind, PROGRAM, Task, Traits};
use crate::suggest;
use crate::syntax::brief;
use crate::term::Symbols;

/// How many calls deep an explanation goes.
const DEEPEST: usize = 4;
/// How many of a call's other methods are shown.
const MOST_RIVALS: usize = 3;

pub(super) struct Report<'a> {
    pub witness: &'a Witness,
    pub defs: &'a Definitions,
    pub symbols: &'a Symbols,
    pub query: &'a Query,
}

/// A failed call, and the method of it that got furthest, with the goal at which it stopped.
struct Link<'a> {
    call: &'a Call,
    task: &'a Task,
    best: Option<(&'a Attempt, usize)>,
}

impl<'a> Report<'a> {
    /// Why the call with this number failed.
    pub fn of(&self, first: usize) -> Diagnostic {
        let links: Vec<Link> =
            std::iter::successors(Some(self.link(first)), |link| self.next(link)).take(DEEPEST).collect();
        let last = &links[links.len() - 1];
        let subject = if first == 0 { "the query".to_owned() } else { format!("`{}`", links[0].call.text) };
        let mut report = Diagnostic::warning(match (self.stop(last), last.call.task) {
            (Some((place, values)), _) => {
                format!(
                    "{subject} has no solution: it stops at `{}`{values}",
                    brief(&place.source.text[place.range])
                )
            }
            (None, Some(_)) if links.len() == 1 => format!("{subject} has no solution: nothing matches it"),
            (None, Some(_)) => format!("{subject} has no solution: nothing matches `{}`", last.call.text),
            (None, None) => format!("{subject} has no solution"),
        });
        for link in links.iter().rev() {
            let is_obvious =
                link.call.task.is_none() && link.task.rules[0].body.len() == 1 && links.len() > 1;
            let stop = self.stop(link).filter(|_| !is_obvious || report.labels.is_empty());
            report.labels.extend(stop.map(|(place, values)| (place, format!("stopped here{values}"))));
        }
        report.labels.extend(self.rivals(last));
        if last.best.is_none() && last.call.task.is_some() {
            report
                .labels
                .extend(self.place(last.task.span).map(|place| (place, "the task is defined here".into())));
        }
        report.notes.extend(links.iter().filter(|link| link.call.task.is_some()).map(Link::account));
        let mut fixes: Vec<String> = links.iter().filter_map(|link| self.forgotten_predicate(link)).collect();
        fixes.extend(self.misspelt_word(last));
        fixes.dedup();
        fixes.into_iter().fold(report, Diagnostic::help)
    }

    fn link(&self, number: usize) -> Link<'a> {
        let call = &self.witness.calls[number];
        let task: &Task = call.task.map_or(&self.query.task, |id| &self.defs.tasks[id]);
        let best = call.attempts.iter().rev().max_by_key(|attempt| attempt.progress(task));
        Link { call, task, best: best.and_then(|attempt| Some((attempt, attempt.furthest?))) }
    }

    /// The call that made this one fail, if it was a call of a task.
    fn next(&self, link: &Link) -> Option<Link<'a>> {
        let Some((attempt, furthest)) = link.best else {
            // A choice or a command has no goals of its own, only the one call.
            return (link.call.task.is_none() && self.witness.calls.len() > 1).then(|| self.link(1));
        };
        let &(goal, callee) = attempt.calls.last()?;
        (goal == furthest && self.witness.calls[callee].solved_by.is_none()).then(|| self.link(callee))
    }

    fn place(&self, span: Span) -> Option<Place> {
        self.defs.place(span, self.query.source.as_ref())
    }

    fn stop(&self, link: &Link) -> Option<(Place, String)> {
        self.stop_of(link.best?.0, link.task)
    }

    /// The furthest goal that a method reached, and its variables there.
    fn stop_of(&self, attempt: &Attempt, task: &Task) -> Option<(Place, String)> {
        let place = self.place(task.method(attempt.method).body[attempt.furthest?].span)?;
        let values =
            if attempt.values.is_empty() { String::new() } else { format!(", with {}", attempt.values) };
        Some((place, values))
    }

    /// Where the other methods that were tried stopped.
    fn rivals(&self, link: &Link) -> Vec<(Place, String)> {
        let others = link
            .call
            .attempts
            .iter()
            .filter(|other| link.best.is_some_and(|(best, _)| best.method != other.method));
        let stops = others.filter_map(|other| self.stop_of(other, link.task)).take(MOST_RIVALS);
        stops.map(|(place, _)| (place, "another method stopped here".into())).collect()
    }

    fn forgotten_predicate(&self, link: &Link) -> Option<String> {
        let (attempt, furthest) = link.best?;
        let mut earlier = attempt.calls.iter().rev().filter(|&&(goal, _)| goal < furthest);
        let name = earlier.find_map(|&(_, callee)| self.witness.calls[callee].withheld_answers(self.defs))?;
        Some(format!(
            "`{name}` is an ordinary task, so it gave only its first answer; to let it try the others, \
             put `[predicate]` before it"
        ))
    }

    /// A word of an unmatched call that none of the task's heads has, though one has something like it.
    fn misspelt_word(&self, link: &Link) -> Option<String> {
        let mut in_heads = link.task.rows.cells.clone();
        for pattern in link.task.rules.iter().flat_map(|method| &method.head) {
            pattern.walk(&mut |part| in_heads.extend(part.as_atomic()));
        }
        let known: Vec<&str> = in_heads.into_iter().filter_map(|word| self.symbols.as_str(word)).collect();
        let words =
            link.call.text.split([' ', '[', ']', '|']).skip(2).filter(|_| link.call.attempts.is_empty());
        words.filter(|word| !known.contains(word) && word.starts_with(char::is_alphabetic)).find_map(|word| {
            let similar = *suggest::closest(word, known.iter().copied()).first()?;
            let bar = if similar.starts_with(char::is_uppercase) || similar.contains(' ') { "|" } else { "" };
            Some(format!("no method has `{word}`; did you mean `{bar}{similar}{bar}`?"))
        })
    }
}

impl Link<'_> {
    /// What became of the call's methods.
    fn account(&self) -> String {
        let (call, task) = (&self.call.text, self.task);
        let entries =
            if task.is(Traits::FLUENT) { "nothing stored with `now` makes it true, and " } else { "" };
        let methods = match (task.method_count(), self.call.attempts.len()) {
            (0, _) => format!("`{}` has no methods", task.name),
            (1, 0) => "its one method does not match".to_owned(),
            (all, 0) => format!("none of its {all} methods matches"),
            (1, _) => "its one method was tried, and failed".to_owned(),
            (all, tried) if tried >= all => format!("its {all} methods were all tried, and failed"),
            (all, tried) => format!("{} of its {all} matched, and failed", counted(tried, "method")),
        };
        format!("`{call}`: {entries}{methods}")
    }
}

impl Attempt {
    /// How many goals other than text it got past.
    fn progress(&self, task: &Task) -> usize {
        let method = task.method(self.method);
        let passed = method.body.iter().take(self.furthest.unwrap_or(0));
        passed.filter(|goal| !matches!(goal.kind, GoalKind::Text(_))).count()
    }
}

impl Call {
    /// The task's name, if it was asked for a value and had more methods that it was not allowed to try.
    fn withheld_answers<'d>(&self, defs: &'d Definitions) -> Option<&'d str> {
        let (task, method) = (&defs.tasks[self.task?], self.solved_by??);
        let had_more = task.method_count() > 1
            && (task.is(Traits::RANDOM) || task.try_order().last() != Some(&(method as u32)));
        let could_give_more = had_more && !task.is(Traits::RETRIABLE) && task.scope == PROGRAM;
        (could_give_more && self.text.contains('?')).then_some(&task.name)
    }
}
