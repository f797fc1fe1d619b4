//! The steps that watched code takes to tell its observer what is happening.

use super::Run::{Effect, Function, Test};
use super::{Builtin, builtin};
use crate::compile::Effects;
use crate::fault::Result;
use crate::term::Word;
use crate::vm::{Machine, MethodId, Port};

/// Marked as writing, so that the compiler never takes one for a test that it may treat lightly.
const fn watches(call: &'static str, run: super::Run) -> Builtin {
    builtin(call, run).effects(Effects::WRITES)
}

pub const INTERNAL: &[Builtin] = &[
    watches("WatchCall task ?x… ?call", Function(call)),
    watches("WatchExit call height", Test(exit)),
    watches("WatchRetry call", Effect(|m, args| report(m, args[0], Port::Retry, None, args[0]))),
    watches("WatchFail call", Effect(|m, args| report(m, args[0], Port::Fail, None, caller(m, args[0])))),
    watches(
        "WatchEnter method",
        Effect(|m, args| method(args[0]).map_or(Ok(()), |method| m.notify(Port::Enter, Some(method)))),
    ),
    watches(
        "WatchDone method",
        Effect(|m, args| {
            m.watch.finished = method(args[0]);
            Ok(())
        }),
    ),
    watches("WatchGoal method position ?values", Effect(goal)),
];

fn method(word: Word) -> Option<MethodId> {
    word.as_method().map(|(task, position)| MethodId { task, position })
}

fn caller(m: &Machine, call: Word) -> Word {
    m.heap.cell(call, 3)
}

/// Tells of an event of one call, and makes another the running one.
fn report(m: &mut Machine, call: Word, port: Port, method: Option<MethodId>, then: Word) -> Result<()> {
    m.watch.current = call;
    m.notify(port, method)?;
    (m.watch.current, m.watch.finished) = (then, None);
    Ok(())
}

fn call(m: &mut Machine, args: &[Word]) -> Result<Word> {
    let (goal, caller) = (m.heap.list(args), m.watch.current);
    let depth = if caller.is_compound() { m.heap.cell(caller, 1).index() + 1 } else { 0 };
    m.watch.calls += 1;
    let call = m.heap.list(&[goal, Word::count(depth), Word::count(m.watch.calls), caller]);
    report(m, call, Port::Call, None, call).map(|()| call)
}

/// Succeeds if the call could be retried. If not, it is over, and will not be reported as failing.
fn exit(m: &mut Machine, args: &[Word]) -> Result<bool> {
    report(m, args[0], Port::Exit, m.watch.finished, caller(m, args[0]))?;
    let is_over = m.choices.height() == args[1].index() + 1;
    if is_over {
        m.choices.cut(args[1].index());
    }
    Ok(!is_over)
}

fn goal(m: &mut Machine, args: &[Word]) -> Result<()> {
    let values = || {
        let parts: Vec<_> = m.heap.view(args[2]).collect();
        let given = parts.as_chunks().0.iter().filter(|[_, value]| !value.is_ref());
        let shown: Vec<_> = given
            .map(|&[name, value]| {
                format!("?{} = {}", m.symbols.as_str(name).unwrap_or_default(), m.printer().brief(value))
            })
            .collect();
        shown.join(", ")
    };
    m.notify_by(Port::Enter, method(args[0]), |observer, event| {
        observer.goal(event, args[1].index(), &values)
    })
}
