//! Calls that cannot do what their author wants.

use super::sites::{Kind, Site, Within};
use super::{Code, MOST_OF_A_KIND};
use crate::builtins::Builtin;
use crate::diagnostic::Problem;
use crate::fault::counted;
use crate::program::{Pattern, TaskId, Traits};
use crate::syntax::STATEMENTS;
use crate::term::Symbols;

/// Built-ins that go through every solution of their goal, and those that do so for their first goal.
const EXHAUSTIVE: &[&str] =
    &["FindAll", "FindUnique", "FindAtMostNUnique", "FindFirstNUnique", "Sum", "Product"];
const LOOPS: &[&str] =
    &["ForEach", "Every", "Implies", "DoAll", "AccumulateOutput", "AccumulateOutputWithSeparators"];

pub fn check(code: Code, symbols: &Symbols) -> Vec<Problem> {
    let mut problems = Vec::new();
    let mut blamed: Vec<TaskId> = Vec::new();
    for method in code.methods() {
        code.each_site(method, &mut |site| {
            if problems.len() < MOST_OF_A_KIND {
                let problem = word_as_goal(&site, symbols).or_else(|| wrong_count(code, &site, symbols));
                problems.extend(problem.or_else(|| forgotten_predicate(code, &site, &mut blamed)));
            }
        });
    }
    problems
}

/// `[ForEach [Coin ?c] [inc Gold ?c]]`: inside another call, `inc` is only a word.
fn word_as_goal(site: &Site, symbols: &Symbols) -> Option<Problem> {
    let Kind::Goal(Within { builtin, .. }) = site.kind else { return None };
    let word =
        symbols.as_str(site.callee.as_atomic()?).filter(|&word| word != "/" && !site.args.is_empty())?;
    let problem = Problem::warning(format!("`{word}` cannot be used inside a call of `{}`", builtin.name));
    Some(if STATEMENTS.contains(&word) {
        problem
            .at(site.span, format!("`{word}` is a statement, and only a task can be a goal"))
            .help(format!("put the `[{word} …]` in a task of its own, and call that here"))
    } else {
        problem
            .at(site.span, format!("here `{word}` is a plain word"))
            .help("inside another call, a task's name must start with a capital")
    })
}

fn wrong_count(code: Code, site: &Site, symbols: &Symbols) -> Option<Problem> {
    let callee = code.defs.fixed(site.callee)?;
    let given = site.argument_count();
    let fits = |accepts: &dyn Fn(usize) -> bool| match site.kind {
        Kind::Show => accepts(1) || accepts(2),
        _ => accepts(given),
    };
    let (name, takes, params, definition) = match callee.as_task().map(|task| &code.defs.tasks[task]) {
        Some(task) if task.is(Traits::SUFFIX) || task.meta.is_some() || fits(&|n| n == task.arity) => {
            return None;
        }
        Some(task) => (&*task.name, counted(task.arity, "argument"), task.params.join(" "), Some(task.span)),
        None => {
            let builtin = Builtin::of(callee).filter(|it| !it.is_value() && !fits(&|n| it.accepts(n)))?;
            (builtin.name, builtin.describe_arity(), builtin.params.to_owned(), None)
        }
    };
    let gives = match site.kind {
        Kind::Show => "after a `/` it gets one, or two if it gives a result".to_owned(),
        _ => format!("here it is given {given}"),
    };
    let mut problem =
        Problem::warning(format!("`{name}` takes {takes}, but {gives}")).at(site.name_span(), "called here");
    problem
        .labels
        .extend(definition.filter(|span| !span.is_nowhere()).map(|span| (span, "defined here".into())));

    let has = |marks: &[&str]| {
        site.args.iter().filter_map(|arg| symbols.as_str(arg.as_atomic()?)).any(|word| marks.contains(&word))
    };
    Some(problem.help(if has(&[","]) {
        "a comma counts as an argument; a space is enough".to_owned()
    } else if has(&["-", "'", "’", "."]) {
        "punctuation splits a word into several arguments; use bars, as in `|red-hot|`".to_owned()
    } else if has(&["+", "*"]) {
        "a sum is not worked out inside a call; write it as in `@(+ ?n 1)`".to_owned()
    } else {
        format!("call it as `[{}]`", [name, &params].join(" ").trim_end())
    }))
}

/// An ordinary task where only a predicate makes sense. Each task is blamed once.
fn forgotten_predicate(code: Code, site: &Site, blamed: &mut Vec<TaskId>) -> Option<Problem> {
    let Kind::Goal(Within { builtin, position, count }) = site.kind else { return None };
    let id = code.defs.fixed(site.callee)?.as_task()?;
    let task = &code.defs.tasks[id];
    if task.scope != code.scope
        || task.meta.is_some()
        || code.defs.may_have_entries(id)
        || blamed.contains(&id)
    {
        return None;
    }
    let is_list_of_facts = task.rules.is_empty() && task.method_count() > 1 && !task.is(Traits::RANDOM);
    let asks_for_all = EXHAUSTIVE.contains(&builtin.name) || LOOPS.contains(&builtin.name) && position == 0;
    let is_negated = matches!(builtin.name, "Not" | "NotAny" | "Fails") && count == 1;
    let (name, caller) = (&task.name, builtin.name);
    let message = if asks_for_all
        && is_list_of_facts
        && !task.is(Traits::RETRIABLE)
        && site.args.iter().any(has_variable)
    {
        format!("`{caller}` will see only the first answer of `{name}`")
    } else if is_negated && !task.is(Traits::FALLIBLE) {
        format!("`{name}` is not allowed to fail, so this `{caller}` can never succeed")
    } else {
        return None;
    };
    blamed.push(id);
    let problem =
        Problem::warning(message).at(site.name_span(), "called here").at(task.span, "an ordinary task");
    Some(problem.help(format!("put `[predicate]` before the first method of `{name}`")))
}

fn has_variable(pattern: &Pattern) -> bool {
    pattern.as_var().is_some() || pattern.parts().iter().any(has_variable)
}
