//! What a program says to its host: choices, logs, warnings and options.

use std::sync::Arc;

use hashbrown::HashSet;

use super::Run::{Answers, Effect, Expand};
use super::{Builtin, builtin};
use crate::compile::{Effects, Expander};
use crate::diagnostic::Diagnostic;
use crate::fault::{Fault, Result};
use crate::program::Pattern;
use crate::term::{Lifetime, Word};
use crate::text::{Renderer, Style};
use crate::value::Value;
use crate::vm::{Change, Machine, Port};

const fn tells(call: &'static str, run: super::Run) -> Builtin {
    builtin(call, run).effects(Effects::VARIES)
}

pub const ALL: &[Builtin] = &[
    builtin("AddButton ?label ?goal", Effect(add_button))
        .doc("Offers the player a choice, which will run the goal from the present state. Backtracking does not take the offer back.")
        .effects(Effects::VARIES.and(Effects::READS))
        .replaceable(),
    tells("Log ?x…", Effect(log)).doc("Sends its arguments to the host's log, never to the output."),
    tells("LogBack ?x…", Answers(|m, args, cursor| match cursor {
        Word::START => Ok((m.retry_with(Word::NULL), true).1),
        _ => log(m, args).map(|()| false),
    }))
    .doc("Succeeds, and logs its arguments when backtracking comes back through it."),
    tells("Warn ?x…", Effect(warn)).doc("Gives the user a warning, once, and goes on.").replaceable(),
    BREAK,
    BREAK.also("InterpreterBreak", "The same as Break."),
    tells("EnvironmentOption name ?x…", Effect(option)).doc(
        "Sets an option. `searchLimit n` stops this query after about n more steps, and `defaultSearchLimit n` later ones too; 0 is no limit. `discardState` makes each query start from the initial state, until `retainState`. `commandProcessor task` passes typed lines to the task. Other names are ignored.",
    ),
    builtin("SampleOutputText", Effect(|_, _| Ok(()))).doc("Does nothing. It is here so that programs which call it still run.").replaceable(),
    builtin("PrintLocalBindings", Expand(print_locals)).doc("Prints the variables of the method that calls it.").effects(Effects::PRINTS).replaceable(),
];

const BREAK: Builtin =
    tells("Break", Effect(|m, _| m.notify(Port::Break, None))).doc("Stops in the debugger, if there is one.");

pub const INTERNAL: &[Builtin] = &[
    tells("CallHost function ?inputs ?result", Answers(call_host)),
    builtin(
        "PrintBinding name ?value",
        Effect(|m, args| {
            m.print_lines(&format!("?{} = {}", m.printer().output(args[0])?, m.printer().brief(args[1])))
        }),
    )
    .effects(Effects::PRINTS),
];

/// Something that a program says beside its output.
#[derive(Clone, Debug)]
pub enum Message {
    /// From `Log` or `LogBack`.
    Log(String),
    /// From `Warn`.
    Warning(Diagnostic),
}

pub type HostFunction = Arc<dyn Fn(&[Value]) -> std::result::Result<Vec<Value>, String> + Send + Sync>;

#[derive(Clone, Default)]
pub struct Host {
    pub functions: Vec<HostFunction>,
    pub on_message: Option<Arc<dyn Fn(Message) + Send + Sync>>,
    /// Shared by an engine's clones, so that many threads give a warning once between them.
    warned: Arc<std::sync::Mutex<HashSet<String>>>,
    pub options: EnvironmentOptions,
}

#[derive(Clone, Copy, Default)]
pub struct EnvironmentOptions {
    pub discards_state: bool,
    pub command_processor: Option<Word>,
}

/// A choice that the player has been offered.
#[derive(Clone, Debug)]
pub struct Button {
    pub label: String,
    /// Frozen.
    pub goal: Word,
    /// These lead to the state in which it was offered, from that in which its query began.
    pub changes: Vec<Change>,
}

#[derive(Clone, Default)]
pub struct Offers {
    /// From the running query.
    pub pending: Vec<Button>,
    /// From the last query that succeeded.
    pub buttons: Vec<Button>,
    /// These lead from the present state to that in which that query began.
    pub way_back: Vec<Change>,
    /// The solutions of the program's `Button`, once they have been asked for. Their state is the present one.
    pub standing: Option<Vec<Button>>,
    pending_bytes: usize,
}

impl Offers {
    pub fn begin(&mut self) {
        self.pending.clear();
        self.pending_bytes = 0;
    }

    /// Makes every choice run from the present state.
    pub fn forget_changes(&mut self) {
        self.way_back.clear();
        self.buttons.iter_mut().for_each(|button| button.changes.clear());
    }

    pub fn forget_changes_to(&mut self, global: usize) {
        for changes in self.buttons.iter_mut().map(|button| &mut button.changes).chain([&mut self.way_back]) {
            changes.retain(
                |change| !matches!(*change, Change::Global(changed, _) if changed as usize == global),
            );
        }
    }

    pub fn bytes(&self) -> usize {
        self.pending_bytes
    }

    pub fn each_root(&mut self, visit: &mut impl FnMut(&mut Word)) {
        self.way_back.iter_mut().for_each(|change| change.each_root(visit));
        for button in
            self.pending.iter_mut().chain(&mut self.buttons).chain(self.standing.iter_mut().flatten())
        {
            visit(&mut button.goal);
            button.changes.iter_mut().for_each(|change| change.each_root(visit));
        }
    }
}

fn add_button(m: &mut Machine, args: &[Word]) -> Result<()> {
    if m.heap.list_len(args[1]).is_none_or(|len| len == 0) || !m.heap.is_storable(args[1])? {
        return Err(m.expected("a goal in which every variable has a value", args[1]));
    }
    let tokens = m.tokens_of(args[0], Style::SPACED)?;
    let (label, goal) = (m.render(&tokens, Renderer::new())?, m.heap.freeze(args[1])?);
    let changes = m.state.changes_since(&m.heap, m.choices.all[0].log as usize);
    m.offers.pending_bytes += size_of::<Button>() + label.len() + size_of_val(&changes[..]);
    m.offers.pending.push(Button { label, goal, changes });
    Ok(())
}

fn log(m: &mut Machine, args: &[Word]) -> Result<()> {
    let line = m.as_message(args)?;
    m.host.on_message.iter().for_each(|tell| tell(Message::Log(line.clone())));
    Ok(())
}

fn warn(m: &mut Machine, args: &[Word]) -> Result<()> {
    let message = m.as_message(args)?;
    let is_new = |warned: &mut HashSet<String>| {
        if warned.len() > 1000 {
            warned.clear();
        }
        warned.insert(message.clone())
    };
    if let Some(tell) = &m.host.on_message
        && m.host.warned.lock().is_ok_and(|mut warned| is_new(&mut warned))
    {
        tell(Message::Warning(Diagnostic::warning(message)));
    }
    Ok(())
}

fn option(m: &mut Machine, args: &[Word]) -> Result<()> {
    let value = args.get(1).copied().unwrap_or(Word::NULL);
    let limit = |m: &Machine| m.int_arg(value).map(|steps| (steps > 0).then_some(steps as u64));
    match m.word_arg(args[0])? {
        "searchLimit" => m.meter.limit_search(limit(m)?),
        "defaultSearchLimit" => {
            m.meter.default_search_limit = limit(m)?;
            m.meter.limit_search(m.meter.default_search_limit);
        }
        "discardState" => m.host.options.discards_state = true,
        "retainState" => m.host.options.discards_state = false,
        "commandProcessor" => m.host.options.command_processor = Some(Word::task(m.task_arg(value)?)),
        _ => {}
    }
    Ok(())
}

fn print_locals(x: &mut Expander, _: &[Pattern]) {
    for (var, &name) in x.names.iter().enumerate().filter(|(_, name)| **name != Word::NULL) {
        x.run("PrintBinding", &[&Pattern::Atomic(name), &Pattern::Var(var)]);
    }
}

fn call_host(m: &mut Machine, args: &[Word], cursor: Word) -> Result<bool> {
    m.each_row(cursor, [args[2]], |m| {
        let inputs: Vec<_> = m.heap.view(args[1]).map(|input| m.to_value(input)).collect();
        let results = m.host.functions[args[0].index()](&inputs).map_err(Fault::new)?;
        results.iter().map(|result| Ok([m.term_of(result, Lifetime::Term)?])).collect()
    })
}
