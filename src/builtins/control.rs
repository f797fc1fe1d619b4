//! Running goals: in turn, once, or not at all.

use super::Run::{Answers, Effect, Expand, Function, Step, Test};
use super::{Builtin, builtin};
use crate::compile::{Branching, Effects, Expander, Link, Op};
use crate::fault::{Fault, Result};
use crate::program::Pattern;
use crate::term::{ObjectKind, Tag, Word};
use crate::vm::Machine;

const AND: Builtin = builtin("And goal…", Expand(|x, goals| x.goals(goals)))
    .doc("Runs the goals one after another.")
    .example("[And [Member ?n [1 2 3]] [> ?n 1]] ?n", "2");
const CALL: Builtin = builtin("Call goal x…", Expand(|x, args| x.goal_with(&args[0], &args[1..], false)))
    .doc("Runs the goal, with any further arguments added to it.")
    .example("[Call [Member ?x] [ale mead]] ?x", "Ale");
const NOT_ANY: Builtin = builtin("NotAny goal…", Expand(not_any))
    .doc("True when the goals have no solution, for any values of their variables.")
    .example("[NotAny [Member [cat ?] [[dog rex]]]] no cats", "No cats");

pub const ALL: &[Builtin] = &[
    AND,
    AND.also("Begin", "The same as And."),
    builtin("Or goal…", Expand(or))
        .doc("Gives the solutions of each goal in turn.")
        .example("[Or [Fail] [= ?x tea]] ?x", "Tea"),
    CALL,
    CALL.also("Succeeds", "The same as Call."),
    builtin("CallDirect goal x…", Expand(|x, args| x.goal_with(&args[0], &args[1..], true)))
        .doc("As Call, but passes by the task's metatask."),
    builtin("CallMethod method ?goal", Expand(|x, args| x.push(Op::Apply(Link::Method, vec![args[1].clone(), args[0].clone()]))))
        .doc("Runs the goal with just one method of its task, as TaskMethod gives them. It fails if that method does.")
        .effects(Effects::ANY)
        .replaceable(),
    builtin("CallDiscardingStateChanges goal x…", Expand(discarding_state))
        .doc("As Call, but each solution goes on with the state from before it."),
    builtin("CallResult goal ?result", Expand(call_result))
        .doc("Runs the goal once. The result is true, false, or the message of the error that stopped it.")
        .example("[CallResult [Throw no ale] ?result] ?result", "No ale")
        .replaceable(),
    builtin("IgnoreOutput goal…", Expand(ignore_output))
        .doc("Runs the goals, and drops what they print.")
        .example("[IgnoreOutput [Write hush]] done", "Done"),
    builtin("Once goal…", Expand(|x, goals| x.once(|x| x.goals(goals)))).doc("Takes the first solution of the goals, and no other."),
    builtin("ExactlyOnce goal", Expand(|x, args| x.first_or(|x| x.goal(&args[0]), |x| x.run("NoSolution", &[&args[0]]))))
        .doc("As Once, but it is an error if there is no solution."),
    builtin("Sample goal…", Expand(|x, goals| goals.iter().for_each(|goal| x.once(|x| x.goal(goal)))))
        .doc("Takes the first solution of each goal in turn, and fails as soon as one of them does."),
    NOT_ANY,
    NOT_ANY.also("Fails", "The same as NotAny."),
    builtin("Not goal…", Expand(not))
        .doc("True when the goals have no solution. It is an error if a variable in them has no value.")
        .example("[Not [Member fox [cat dog]]] safe", "Safe"),
    builtin("Map task ?list ?list…", Expand(map))
        .doc("Calls the task on the first elements of the lists, then the second, and so on. A list with no value is made.")
        .example("[Map Upcased [a b] ?loud] ?loud", "[A B]")
        .effects(Effects::ANY),
    builtin("CountAttempts ?n [limit]", Answers(count_attempts))
        .doc("Counts 0, 1, 2… each time it is backtracked into, stopping short of the limit if there is one.")
        .example("[CountAttempts ?n] [> ?n 2] ?n", "3"),
    builtin("Fail", Expand(|x, _| x.push(Op::Fail))).doc("Fails."),
    builtin("Throw ?x…", Effect(|m, args| Err(Fault::new(m.as_message(args)?)))).doc("Stops the query with an error whose message is the arguments."),
    builtin("BailOut ?x…", Effect(bail_out)).doc("As Throw, but shows no chain of calls."),
    builtin("Test goal n", Step("Test ?goal ?n: [CountAttempts ? ?n] [Once ?goal] [Fail]\nTest ?goal ?n: Test: [Write ?n] [Paragraph] [Once ?goal]"))
        .doc("Runs the goal n times and undoes it, to look for errors, and then once more for good.")
        .effects(Effects::PRINTS)
        .replaceable(),
];

pub const INTERNAL: &[Builtin] = &[
    builtin(
        "NoSolution ?goal",
        Effect(|m, args| {
            Err(Fault::new(format!("`ExactlyOnce` found no solution of {}", m.describe(args[0]))))
        }),
    ),
    builtin("Caught ?result", Function(|m, _| Ok(m.caught.take().unwrap_or(Word::FALSE)))),
    builtin("DiscardState height", Effect(discard_state)).effects(Effects::WRITES),
    builtin("Holds truth", Test(|_, args| Ok(args[0] == Word::TRUE))),
    builtin("MakeLambda parts ?lambda", Function(make_lambda)),
    builtin("MapGoals task lists ?goals", Function(map_goals)),
    builtin("CallEach goals", Step("CallEach [].\nCallEach [?goal | ?rest]: [Call ?goal] [CallEach ?rest]")),
    builtin("RelaxNot ?goal ?relaxed", Function(relax_not)),
];

fn or(x: &mut Expander, goals: &[Pattern]) {
    if goals.is_empty() {
        return x.push(Op::Fail);
    }
    x.nest(|x| Op::Branch(Branching::InOrder, goals.iter().map(|goal| x.block(|x| x.goal(goal))).collect()));
}

fn not_any(x: &mut Expander, goals: &[Pattern]) {
    if !matches!(goals, [goal] if x.absence_of(goal)) {
        x.exhaust_or_fail(|x, height| {
            x.goals(goals);
            x.cut(height);
        });
    }
}

fn not(x: &mut Expander, goals: &[Pattern]) {
    fn checked(patterns: &[Pattern], found: &mut Vec<Pattern>) {
        for pattern in patterns {
            match pattern {
                Pattern::List(parts) => checked(parts, found),
                // Only its tail tells whether such a list is proper.
                Pattern::Var(_) | Pattern::Cons(_) => found.push(pattern.clone()),
                _ => {}
            }
        }
    }
    let mut found = Vec::new();
    checked(goals, &mut found);
    x.push(Op::RequireGround(found));
    not_any(x, goals);
}

fn ignore_output(x: &mut Expander, goals: &[Pattern]) {
    let start = x.result_of("OutputLength", &[]);
    x.goals(goals);
    x.run("DropOutput", &[&start]);
}

fn discarding_state(x: &mut Expander, args: &[Pattern]) {
    let landmark = x.landmark();
    x.goal_with(&args[0], &args[1..], false);
    x.run("DiscardState", &[&landmark]);
}

fn discard_state(m: &mut Machine, args: &[Word]) -> Result<()> {
    let height = args[0].index();
    let mark = m.choices.all[height].log as usize;
    // With no choice left inside the goal, nothing can come back for its state.
    if m.choices.height() == height + 1 {
        m.choices.cut(height);
        m.state.undo_to(&m.heap, mark);
    } else {
        m.state.set_aside(&m.heap, mark);
    }
    Ok(())
}

fn call_result(x: &mut Expander, args: &[Pattern]) {
    let (goal, result) = (x.result_of("RelaxNot", &[&args[0]]), x.variable());
    let succeeded = |x: &mut Expander| {
        x.goal(&goal);
        x.unify(&result, &Pattern::Atomic(Word::TRUE));
    };
    x.first_or(succeeded, |x| {
        x.push(Op::Rescue);
        x.run("Caught", &[&result]);
    });
    x.unify(&result, &args[1]);
}

/// Directly inside `CallResult`, `Not` allows variables.
fn relax_not(m: &mut Machine, args: &[Word]) -> Result<Word> {
    Ok(match m.heap.split(args[0]) {
        Some((callee, rest)) if m.heap.resolve(callee) == super::named("Not") => {
            m.heap.pair(super::named("NotAny"), rest)
        }
        _ => args[0],
    })
}

fn map(x: &mut Expander, args: &[Pattern]) {
    let goals = x.result_of("MapGoals", &[&args[0], &Pattern::List(args[1..].to_vec())]);
    x.run("CallEach", &[&goals]);
}

fn map_goals(m: &mut Machine, args: &[Word]) -> Result<Word> {
    let lists = m.list_arg(args[1])?;
    let given = lists.iter().copied().find(|list| !list.is_ref()).unwrap_or(lists[0]);
    let len = m.heap.list_len(given).ok_or_else(|| m.expected_by(super::named("Map"), "a list", given))?;
    m.afford(8 * len * (2 * lists.len() + 2))?;
    let mut columns = Vec::new();
    for list in lists {
        let list = m.heap.resolve(list);
        if list.is_ref() {
            let variables: Vec<_> = (0..len).map(|_| m.heap.variable()).collect();
            let made = m.heap.list(&variables);
            m.heap.bind(list, made);
        }
        let column = m.heap.elements(list).filter(|column| column.len() == len);
        columns.push(column.ok_or_else(|| {
            m.expected_by(super::named("Map"), &format!("lists that all have {len} elements"), list)
        })?);
    }
    let goal = |row: usize| {
        [args[0]].into_iter().chain(columns.iter().map(|column| column[row])).collect::<Vec<_>>()
    };
    let goals: Vec<_> = (0..len).map(|row| m.heap.list(&goal(row))).collect();
    Ok(m.heap.list(&goals))
}

pub(super) fn make_lambda(m: &mut Machine, args: &[Word]) -> Result<Word> {
    // Each call copies the lambda. Arguments that can never change go to the store now, to be shared.
    let mut parts = m.list_arg(args[0])?;
    for goal in parts.iter_mut().skip(1).filter(|goal| goal.is(Tag::Tuple) && !goal.is_settled()) {
        let mut cells = m.list_arg(*goal)?;
        for cell in cells.iter_mut().filter(|cell| cell.is_compound()) {
            if m.heap.is_rigid(*cell)? {
                *cell = m.heap.freeze(*cell)?;
            }
        }
        *goal = m.heap.list(&cells);
    }
    let ([kind, serial], parts) = (m.heap.object_header(ObjectKind::Lambda), m.heap.list(&parts));
    Ok(m.heap.compound(Tag::Object, &[kind, serial, parts]))
}

fn count_attempts(m: &mut Machine, args: &[Word], cursor: Word) -> Result<bool> {
    if !args[0].is_ref() {
        return Err(m.expected("a variable with no value to count in", args[0]));
    }
    let limit = args.get(1).map_or(Ok(Word::MAX_INT), |&limit| m.int_arg(limit))?;
    let count = cursor.as_int().unwrap_or(0);
    if count + 1 < limit {
        m.retry_with(Word::int(count + 1));
    }
    Ok(count < limit && m.heap.unify_atomic(args[0], Word::int(count)))
}

fn bail_out(m: &mut Machine, args: &[Word]) -> Result<()> {
    let mut fault = Fault::new(m.as_message(args)?);
    fault.0.shows_calls = false;
    Err(fault)
}
