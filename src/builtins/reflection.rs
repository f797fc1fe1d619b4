//! A program's view of its own tasks and methods.

use hashbrown::HashSet;

use super::Run::{Answers, Effect, Step, Test};
use super::{Builtin, builtin};
use crate::compile::Effects;
use crate::fault::{Fault, Result};
use crate::program::{Goal, GoalKind, Method, Needs, PROGRAM, Pattern, TaskId, TaskInfo};
use crate::syntax::ast::Operator;
use crate::term::Word;
use crate::text::Marker;
use crate::vm::{Machine, RowKey};

const fn reflects(call: &'static str, run: super::Run) -> Builtin {
    builtin(call, run).needs(Needs::REFLECTION)
}

pub const ALL: &[Builtin] = &[
    reflects("CompoundTask ?task", Answers(|m, args, cursor| m.each_row(cursor, [args[0]], |m| Ok(m.tasks_like(args[0]).map(|id| [Word::task(id)]).collect()))))
        .doc("True of each task that the program defines."),
    builtin("TaskMethod ?task ?method", Answers(task_method)).doc("Gives each method of a task, or the task of a method."),
    builtin("MethodHead method ?goal", Test(method_head))
        .doc("Matches ?goal with the head of a method, as TaskMethod gives them, and runs nothing.")
        .effects(Effects::READS)
        .replaceable(),
    reflects("TaskCalls ?caller ?callee", Answers(|m, args, cursor| m.each_row(cursor, [args[0], args[1]], |m| Ok(task_calls(m, args[0])))))
        .doc("True when a method of one of the program's tasks names another of them."),
    reflects("TaskSubtask task ?call", Answers(|m, args, cursor| m.each_row(cursor, [args[1]], |m| subtasks(m, args[0]))))
        .doc("Gives each call that is written in the task's methods, with new variables.")
        .effects(Effects::READS),
    reflects("Method ?goal ?body", Step("Method ?goal ?body: [CallsBuiltin ?goal] [Call ?goal] [= ?body []]\nMethod ?goal ?body: [MethodBody ?goal ?body]"))
        .doc("Gives the body, as a list of goals, of each method whose head matches. A goal of a built-in is run, and has the body `[]`.")
        .effects(Effects::ANY),
    builtin("TaskProperty task ?name ?value", Answers(|m, args, cursor| m.each_row(cursor, [args[1], args[2]], |m| properties(m, args[0]))))
        .doc("Gives each `[property name value]` annotation of the task.")
        .effects(Effects::READS),
    reflects("MetaTask ?task ?meta", Answers(|m, args, cursor| m.each_row(cursor, [args[0], args[1]], |m| metatasks(m, args[0]))))
        .doc("A task's metatask, or null. If ?task has no value, gives each task that has one.")
        .effects(Effects::READS),
    builtin("Help task", Effect(help)).doc("Prints what a task does.").effects(Effects::PRINTS),
    builtin("Apropos word", Effect(apropos)).doc("Prints each task whose name or description holds the word.").effects(Effects::PRINTS),
    builtin("Listing task", Effect(listing)).doc("Prints the source of a task's methods.").effects(Effects::PRINTS),
];

pub const INTERNAL: &[Builtin] = &[
    builtin(
        "CallsBuiltin ?goal",
        Test(|m, args| Ok(m.heap.view(args[0]).next().and_then(Builtin::of).is_some())),
    ),
    builtin("MethodBody ?goal ?body", Answers(method_body)),
];

/// Makes the terms of a method's patterns. With no variables to share, each is new, and so is each sum.
struct Instance(Option<Vec<Word>>);

impl Instance {
    fn terms(&self, m: &mut Machine, patterns: &[Pattern]) -> Result<Vec<Word>> {
        patterns.iter().map(|pattern| self.term(m, pattern)).collect()
    }

    fn term(&self, m: &mut Machine, pattern: &Pattern) -> Result<Word> {
        let parts = self.terms(m, pattern.parts())?;
        Ok(match (pattern, &self.0) {
            (Pattern::Atomic(word), _) => *word,
            (Pattern::Var(var), Some(variables)) => variables[*var],
            (Pattern::Var(_) | Pattern::Arith(..), None) => m.heap.variable(),
            (Pattern::Global(id, _), Some(_)) => m.read(m.defs.resolve(*id))?,
            (Pattern::Global(id, _), None) => {
                m.read(m.defs.resolve(*id)).unwrap_or_else(|_| m.heap.variable())
            }
            (Pattern::Text(tokens), _) => m.heap.text(tokens)?,
            (Pattern::List(_), _) => m.heap.list(&parts),
            (Pattern::Cons(_), _) => {
                parts.into_iter().rev().reduce(|tail, head| m.heap.pair(head, tail)).unwrap_or(Word::NIL)
            }
            (Pattern::Structure(_), _) => m.heap.structure(
                &parts.as_chunks().0.iter().map(|&[name, value]| (name, value)).collect::<Vec<_>>(),
                None,
            ),
            (Pattern::Arith(operator, _), Some(_)) => evaluate(m, *operator, parts)?,
            (Pattern::Lambda(_), _) => {
                let parts = m.heap.list(&parts);
                super::control::make_lambda(m, &[parts])?
            }
        })
    }

    /// The calls that a goal makes; `None` for a statement.
    fn calls(&self, m: &mut Machine, goal: &Goal) -> Result<Option<Vec<Word>>> {
        let calls = match (&goal.kind, &self.terms(m, goal.patterns())?[..]) {
            (GoalKind::Call(_), call) => vec![call.to_vec()],
            (GoalKind::Show(_), &[task, subject, mention]) if m.defs.arity_of(task) == Some(2) => {
                let related = m.heap.variable();
                vec![vec![task, subject, related], vec![mention, related]]
            }
            (GoalKind::Show(_), call) => vec![call[..2].to_vec()],
            (GoalKind::Text(tokens), _) if self.0.is_some() => {
                let words = m.words(tokens);
                vec![vec![super::named("Write"), m.heap.text(&words)?]]
            }
            _ => return Ok(None),
        };
        Ok(Some(calls.iter().map(|call| m.heap.list(call)).collect()))
    }
}

fn evaluate(m: &mut Machine, operator: Operator, mut operands: Vec<Word>) -> Result<Word> {
    operator.supply_operands(&mut operands, Word::count);
    operands[1..].iter().try_fold(operands[0], |total, &operand| {
        m.compute(m.heap.resolve(total), operator, m.heap.resolve(operand))
    })
}

impl Machine {
    /// The task that a value is, or else each of the program's own if it has no value.
    fn tasks_like(&self, value: Word) -> impl Iterator<Item = TaskId> {
        value.as_task().into_iter().chain(self.defs.own_tasks().take(if value.is_ref() {
            usize::MAX
        } else {
            0
        }))
    }

    /// Unifies a goal with a method's head, and gives the method's variables.
    pub(super) fn match_head(
        &mut self,
        goal: Word,
        task: TaskId,
        method: &Method,
    ) -> Result<Option<Vec<Word>>> {
        let instance = Instance(Some(method.variables.iter().map(|_| self.heap.variable()).collect()));
        let args: Vec<_> =
            [Word::task(task)].into_iter().chain(method.head.iter().map(|_| self.heap.variable())).collect();
        let head = self.heap.list(&args);
        let mut matches = self.heap.unify(goal, head)?;
        for (&arg, parameter) in args[1..].iter().zip(&method.head) {
            matches =
                matches && instance.term(self, parameter).and_then(|term| self.heap.unify(arg, term))?;
        }
        Ok(instance.0.filter(|_| matches))
    }

    fn methods_of(&mut self, task: TaskId) -> Word {
        let methods: Vec<_> = self.defs.tasks[task]
            .try_order()
            .into_iter()
            .map(|position| Word::method(task, position as usize))
            .collect();
        self.heap.list(&methods)
    }

    /// The same without those that an index shows cannot match the goal.
    fn methods_for(&mut self, id: TaskId, goal: Word) -> Word {
        let task = &self.defs.tasks[id];
        if !task.rules.is_empty() || self.heap.list_len(goal) != Some(task.arity + 1) {
            return self.methods_of(id);
        }
        let key = RowKey::of(self.heap.view(goal).skip(1));
        let facts = self.code.facts_of(id, task) as usize;
        let facts = &mut self.code.facts[facts];
        let methods: Vec<_> = facts.find(key).map(|row| Word::method(id, facts.method(row))).collect();
        self.heap.list(&methods)
    }

    pub(super) fn print_lines(&mut self, text: &str) -> Result<()> {
        let marker = Word::marker;
        self.emit(&[marker(Marker::FreshLine), marker(Marker::VerbatimCase)])?;
        text.lines().try_for_each(|line| {
            self.new_word(line).and_then(|line| self.emit(&[line, marker(Marker::NewLine)]))
        })?;
        self.emit(&[marker(Marker::RestoreCase)])
    }
}

fn task_method(m: &mut Machine, args: &[Word], cursor: Word) -> Result<bool> {
    if let Some((task, _)) = args[1].as_method() {
        return Ok(m.heap.unify_atomic(args[0], Word::task(task)));
    }
    let method = m.next_of(cursor, |m| m.task_arg(args[0]).map(|task| m.methods_of(task)))?;
    Ok(method.is_some_and(|method| m.heap.unify_atomic(args[1], method)))
}

fn method_head(m: &mut Machine, args: &[Word]) -> Result<bool> {
    let (id, position) = args[0].as_method().ok_or_else(|| m.expected("a method", args[0]))?;
    let task = m.defs.tasks[id].clone();
    Ok(m.match_head(args[1], id, &task.method(position))?.is_some())
}

fn task_calls(m: &Machine, caller: Word) -> Vec<[Word; 2]> {
    let mut pairs = Vec::new();
    for caller in m.tasks_like(caller) {
        let (task, mut seen) = (&m.defs.tasks[caller], HashSet::new());
        for position in task.try_order() {
            task.method(position as usize).walk_patterns(&mut |pattern| {
                let callee = if let Pattern::Global(id, _) = *pattern { m.defs.initial(id) } else { None };
                pairs.extend(
                    callee
                        .filter(|callee| callee.as_task().is_some() && seen.insert(*callee))
                        .map(|callee| [Word::task(caller), callee]),
                );
            });
        }
    }
    pairs
}

fn subtasks(m: &mut Machine, task: Word) -> Result<Vec<[Word; 1]>> {
    let (task, mut calls) = (m.defs.tasks[m.task_arg(task)?].clone(), Vec::new());
    for position in task.try_order() {
        let (method, mut goals) = (task.method(position as usize), Vec::new());
        method.walk_goals(&mut |goal| goals.push(goal));
        for goal in goals {
            let is_undefined = matches!(goal.patterns().first(), Some(&Pattern::Global(id, _)) if m.stored(m.defs.resolve(id)).is_err());
            calls.extend(
                Instance(None)
                    .calls(m, goal)?
                    .filter(|_| !is_undefined)
                    .into_iter()
                    .flatten()
                    .map(|call| [call]),
            );
        }
    }
    Ok(calls)
}

fn method_body(m: &mut Machine, args: &[Word], cursor: Word) -> Result<bool> {
    let method = m.next_of(cursor, |m| match m.heap.view(args[0]).next() {
        Some(callee) if Builtin::of(callee).is_some() => Ok(Word::NIL),
        Some(callee) if let Some(task) = callee.as_task() => Ok(m.methods_for(task, args[0])),
        _ => Err(m.expected_by(super::named("Method"), "a goal that starts with a task", args[0])),
    })?;
    let Some((id, position)) = method.and_then(Word::as_method) else { return Ok(false) };
    let task = m.defs.tasks[id].clone();
    let method = task.method(position);
    let Some(variables) = m.match_head(args[0], id, &method)? else { return Ok(false) };
    let (instance, mut body) = (Instance(Some(variables)), Vec::new());
    for goal in &method.body {
        let is_call = matches!(goal.kind, GoalKind::Call(_) | GoalKind::Show(_) | GoalKind::Text(_));
        let calls = if is_call { instance.calls(m, goal)? } else { None };
        body.extend(calls.ok_or_else(|| {
            Fault::new(format!(
                "`Method` cannot give a body of `{}` as goals, because it holds a statement or a block",
                task.name
            ))
        })?);
    }
    let body = m.heap.list(&body);
    m.heap.unify(args[1], body)
}

fn properties(m: &mut Machine, task: Word) -> Result<Vec<[Word; 2]>> {
    let Some(task) = Builtin::of(task).is_none().then(|| m.task_arg(task)).transpose()? else {
        return Ok(Vec::new());
    };
    let task = m.defs.tasks[task].clone();
    task.properties
        .iter()
        .map(|[name, value]| Ok([Instance(None).term(m, name)?, Instance(None).term(m, value)?]))
        .collect()
}

fn metatasks(m: &mut Machine, value: Word) -> Result<Vec<[Word; 2]>> {
    let mut rows = Vec::new();
    for id in m.tasks_like(value).collect::<Vec<_>>() {
        match m.defs.tasks[id].meta.clone() {
            Some(meta) => rows.push([Word::task(id), Instance(None).term(m, &meta[0])?]),
            None if !value.is_ref() => rows.push([value, Word::NULL]),
            None => {}
        }
    }
    Ok(rows)
}

fn help(m: &mut Machine, args: &[Word]) -> Result<()> {
    let info = TaskInfo::of(&m.defs, args[0]).ok_or_else(|| m.expected("a task", args[0]))?;
    m.print_lines(&info.to_string())
}

fn apropos(m: &mut Machine, args: &[Word]) -> Result<()> {
    let word = m.as_message(args)?.to_lowercase();
    let mentions =
        |info: &TaskInfo| [&info.name, &info.doc].iter().any(|text| text.to_lowercase().contains(&word));
    let lines: Vec<_> =
        TaskInfo::all(&m.defs, PROGRAM).iter().filter(|info| mentions(info)).map(TaskInfo::summary).collect();
    m.print_lines(&lines.join("\n"))
}

fn listing(m: &mut Machine, args: &[Word]) -> Result<()> {
    let task = &m.defs.tasks[m.task_arg(args[0])?];
    let places =
        (0..task.method_count()).filter_map(|position| m.defs.place(task.method(position).span, None));
    let lines: Vec<_> = places.map(|place| place.source.text[place.range].trim_end().to_owned()).collect();
    m.print_lines(&lines.join("\n"))
}
