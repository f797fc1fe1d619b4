//! Small generated programs, each with queries to run in turn.

use std::fmt;

use crate::terms::{Generator, Parameter, Task, Type};

/// The wording of an error is free to differ, so `Verdict` shows only that there was one.
const PRELUDE: &str = "\
initially: [set Count = 1] [set Tree = oak] [set Numbers = [2 0]] [set Thing = {size: 1}] [set Anything = [elm 2]]
initially: [set Pile = [0 1 2 1 0]] [set Jobs = EmptyMaxQueue]
[suffix] Twice ?word: ?word ?word
[predicate] Shorter [?first | ?rest] ?rest: [inc Count] ?first
[predicate] IsShort [?].
IsShort [].
[predicate] Indirectly ?goal: [Call ?goal]
Verdict ?result: [String ?result] error
Verdict ?result: ?result
";

pub struct Program {
    pub source: String,
    pub queries: Vec<String>,
}

impl Program {
    /// It calls `[Churn]` here and there, and leaves that undefined.
    pub fn generate(seed: u64, is_random: bool) -> Program {
        let mut g = Generator::new(seed, is_random);
        let mut lines = vec![PRELUDE.to_owned(), g.fluent(), g.table()];
        for _ in 0..2 + g.below(5) {
            lines.push(match g.below(8) {
                0 => g.fluent(),
                1 => g.table(),
                _ => g.rules(),
            });
        }
        let mut query =
            || g.method(|g| format!("[And] {} {} {}", g.statements(1), g.call(), g.statements(2)));
        Program { source: lines.join("\n") + "\n", queries: (0..6).map(|_| query()).collect() }
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{}", self.source)?;
        self.queries.iter().try_for_each(|query| writeln!(f, "# ask: {query}"))
    }
}

impl Generator {
    fn method(&mut self, write: impl FnOnce(&mut Self) -> String) -> String {
        self.variables = 0;
        self.aside(write)
    }

    fn new_task(&mut self, most_parameters: usize, is_fluent: bool) -> Task {
        let count = 1 + self.below(most_parameters);
        let parameters =
            (0..count).map(|_| Parameter { kind: self.kind(), is_result: self.one_in(2) }).collect();
        Task { name: format!("T{}", self.tasks.len()), parameters, is_fluent }
    }

    fn declare(&mut self, task: Task, annotations: &str, methods: Vec<String>) -> String {
        let order = if self.is_random && self.one_in(2) { "[randomly] " } else { "" };
        let declaration =
            format!("{order}{annotations} task {}{}.", task.name, " ?".repeat(task.parameters.len()));
        self.tasks.push(task);
        [vec![declaration], methods].concat().join("\n")
    }

    fn weight(&mut self) -> &'static str {
        self.pick(&["", "", "", "", "[2] ", "[0.5] ", "[default] "])
    }

    fn fact(&mut self, task: &Task) -> String {
        let args: Vec<_> = task.parameters.iter().map(|it| self.constant(it.kind)).collect();
        format!("{} {}", task.name, args.join(" "))
    }

    /// Mostly results, because a given argument seldom finds a row.
    fn relation(&mut self, is_fluent: bool) -> Task {
        let mut task = self.new_task(3, is_fluent);
        for parameter in &mut task.parameters {
            parameter.kind = self.pick(&[Type::Number, Type::Number, Type::Word, parameter.kind]);
            parameter.is_result |= self.one_in(2) || !matches!(parameter.kind, Type::Number | Type::Word);
        }
        task
    }

    fn table(&mut self) -> String {
        let task = self.relation(false);
        let count = 2 + self.below(if self.is_random { 3 } else { 8 });
        let rows = (0..count).map(|_| format!("{}{}.", self.weight(), self.fact(&task))).collect();
        let annotations = self.pick(&["[predicate]", "[predicate]", "[predicate]", "[fallible]"]);
        self.declare(task, annotations, rows)
    }

    fn fluent(&mut self) -> String {
        let task = self.relation(true);
        let mut lines: Vec<_> = (0..self.below(3)).map(|_| format!("{}.", self.fact(&task))).collect();
        // Only a long table is indexed.
        let most = if self.is_random { 4 } else { self.pick(&[4, 4, 80]) };
        lines.push(format!("initially: [now {}]", self.several(2, most, |g| format!("[{}]", g.fact(&task)))));
        let annotations = self.pick(&["[fluent]", "[fluent]", "[fluent] [function]", "[fallible]"]);
        self.declare(task, annotations, lines)
    }

    fn rules(&mut self) -> String {
        let (most_parameters, is_fluent) = (self.pick(&[2, 4, 8]), self.one_in(8));
        let task = self.new_task(most_parameters, is_fluent);
        let mut methods: Vec<_> = (0..1 + self.below(4)).map(|_| self.method(|g| g.rule(&task))).collect();
        if !self.one_in(8) {
            methods.push(self.method(|g| {
                let args = g.arguments(&task.parameters, Self::fresh, |_| (), Self::constant);
                format!("[default] {} {}.", task.name, args.join(" "))
            }));
        }
        let kind = self.pick(&["", "", "[fallible]", "[retriable]", "[predicate]", "[predicate]"]);
        let memory = match self.below(12) {
            0 => "[remembered]",
            1 => "[remembered] [function]",
            2 => "[meta CallDirect]",
            _ => "",
        };
        self.declare(task, &format!("{kind} {memory}"), methods)
    }

    fn rule(&mut self, task: &Task) -> String {
        let is_list = |it: &Parameter| it.kind == Type::List && !it.is_result;
        let recurs_on = task.parameters.iter().position(is_list).filter(|_| self.one_in(2));
        let (head, tail) = (self.unbound(), self.unbound());
        let mut others = task.clone();
        if let Some(position) = recurs_on {
            others.parameters.remove(position);
        }
        let mut body = String::new();
        let write_body = |g: &mut Self| {
            if recurs_on.is_some() {
                g.bound.push((head.clone(), Type::Number));
            }
            body = g.statements(2);
            if let Some(position) = recurs_on {
                let call = g.built_at_once(|g| {
                    let mut call = g.call_parts(&others);
                    call.insert(1 + position, tail.clone());
                    call.join(" ")
                });
                body += &format!(" [NonVar {tail}] [{call}]");
            } else if g.one_in(2) {
                body += &format!(" {}", g.call());
            }
            // A head is built before the body runs, so it can compute only with constants and globals.
            g.built_with = Some(0);
        };
        let mut args = self.arguments(&others.parameters, Self::pattern, write_body, Self::value);
        self.built_with = None;
        if let Some(position) = recurs_on {
            args.insert(position, format!("[{head} | {tail}]"));
        }
        let ending = if body.is_empty() { ".".to_owned() } else { format!(": [And] {body}") };
        format!("{}{} {}{ending}", self.weight(), task.name, args.join(" "))
    }
}
