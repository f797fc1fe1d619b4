//! Generated goals and statements.

use crate::terms::{Generator, Task, Type, global};

impl Generator {
    pub fn call_parts(&mut self, task: &Task) -> Vec<String> {
        let input = |g: &mut Self, kind| if g.one_in(40) { g.unbound() } else { g.value(kind) };
        let result = |g: &mut Self, kind| if g.one_in(4) { g.pattern(kind) } else { g.fresh(kind) };
        [vec![task.name.clone()], self.arguments(&task.parameters, input, |_| (), result)].concat()
    }

    /// The newer a task, the likelier, so that calls go deep.
    fn task(&mut self) -> Task {
        let count = self.tasks.len();
        let index = self.below(count).max(self.below(count));
        self.tasks[index].clone()
    }

    pub fn call(&mut self) -> String {
        self.built_at_once(|g| {
            let task = g.task();
            let parts = g.call_parts(&task);
            let (first, rest) = parts.split_at(1 + g.below(parts.len()));
            match g.below(30) {
                0 => format!("[Call [{}] {}]", first.join(" "), rest.join(" ")),
                1 => format!("[UniqueCall [{}] {}]", first.join(" "), rest.join(" ")),
                2 => format!("[Indirectly [{}]]", parts.join(" ")),
                _ => format!("[{}]", parts.join(" ")),
            }
        })
    }

    fn simple_goal(&mut self) -> String {
        let kind = self.kind();
        let (value, number, list) = (self.value(kind), self.value(Type::Number), self.value(Type::List));
        match self.below(27) {
            0..3 => format!("[= {value} {}]", self.pattern(kind)),
            3 => format!("[= {} {value}]", self.pattern(kind)),
            4 => format!("[Different {value} {}]", self.value(kind)),
            5 | 6 => {
                format!("[{} {number} {}]", self.pick(&["<", ">", "<=", ">="]), self.value(Type::Number))
            }
            7 | 8 => format!("[Member {} [{number} 1 | {list}]]", self.pattern(Type::Number)),
            9 => format!("[Length {list} {}]", self.fresh(Type::Number)),
            10 => format!("[{} {}]", self.pick(&["NonVar", "Ground", "Var", "Nonground"]), self.stray()),
            11 => format!("[CopyTerm {value} {}]", self.pattern(kind)),
            12 => format!("[ElStore [/ box / {number} ! {}]]", self.value(Type::Word)),
            13 => {
                let task = self.task();
                let call = self.aside(|g| format!("[PreviousCall [{}]]", g.call_parts(&task).join(" ")));
                format!("[Or {call} [Write new]]")
            }
            14 => format!("[Or [= {0} {1}] [= {1} [{0}]] [And]]", self.stray(), self.unbound()),
            15 | 16 if self.is_random => self.draw(&list),
            17 => format!("[And [Write word] [{}]]", self.pick(&["Twice", "Twice", "ClearOutput"])),
            18 => format!("[StringForm [{value} {number}] {}]", self.fresh(Type::Word)),
            19 => format!("[Sqrt {number} {}]", self.fresh(Type::Any)),
            20 => {
                format!("[FeatureValue {} size {}]", self.value(Type::Structure), self.pattern(Type::Number))
            }
            21 => format!("[HasFeature {} {}]", self.value(Type::Structure), self.fresh(Type::Word)),
            22 => format!("[Or [/ box / {} ! ?] [And]]", self.aside(|g| g.pattern(Type::Number))),
            23 => format!("[TreeSearch {list} {} ? Shorter IsShort Length]", self.fresh(Type::List)),
            _ => format!("[Write {value}]"),
        }
    }

    fn draw(&mut self, list: &str) -> String {
        match self.below(3) {
            0 => format!("[RandomIntegerInclusive 0 2 {}]", self.fresh(Type::Number)),
            1 => format!("[RandomElement [1 | {list}] {}]", self.fresh(Type::Number)),
            _ => format!("[WeightedChoice {0} [Member {0} [1 3 2]]]", self.fresh(Type::Number)),
        }
    }

    fn goals(&mut self, depth: usize) -> String {
        self.several(1, 2, |g| g.goal(depth))
    }

    /// A goal with several solutions, most likely, and a number that differs among them.
    fn scored(&mut self, depth: usize) -> (String, String) {
        let first = self.goal(depth);
        let (list, score) = (self.value(Type::List), self.fresh(Type::Number));
        (format!("[And {first} [Member {score} [1 2 | {list}]] {}]", self.goal(depth)), score)
    }

    fn collector(&mut self, depth: usize) -> String {
        let mut kind = Type::Any;
        let start = self.aside(|g| {
            let (goal, score) = g.scored(depth);
            let finder =
                g.pick(&["FindAll", "FindAll", "FindUnique", "FindAtMostNUnique 2", "FindFirstNUnique 2"]);
            let (text, result) = match g.below(6) {
                0 => (format!("Sum {score} {goal}"), Type::Number),
                1 => (format!("TotalWeight {score} [And {goal} [> {score} 0]]"), Type::Any),
                2 | 3 => (format!("{finder} {score} {goal}"), Type::List),
                _ => (format!("{finder} [{} {}] {goal}", g.value(Type::Any), g.stray()), Type::Any),
            };
            kind = result;
            text
        });
        format!("[{start} {}]", self.fresh(kind))
    }

    fn each(&mut self, depth: usize) -> String {
        let generator = if self.one_in(2) { self.scored(depth).0 } else { self.goal(depth) };
        match self.below(6) {
            0 => format!("[AccumulateOutputWithSeparators {generator} {} \",\" \"and\"]", self.goal(depth)),
            _ => format!(
                "[{} {generator} {}]",
                self.pick(&["ForEach", "ForEach", "Every", "DoAll"]),
                self.goals(depth)
            ),
        }
    }

    fn lambda(&mut self, depth: usize) -> String {
        let list = self.value(Type::List);
        let lambda = self.aside(|g| {
            let (input, result) = (g.fresh(Type::Number), g.unbound());
            format!("!(lambda {input} {result}: {} [= {result} {}])", g.goals(depth), g.value(Type::Number))
        });
        format!("[Map {lambda} {list} {}]", self.fresh(Type::List))
    }

    fn goal(&mut self, depth: usize) -> String {
        self.built_at_once(|g| match g.below(if depth == 0 { 12 } else { 27 }) {
            0..7 => g.call(),
            7..12 => g.simple_goal(),
            choice => g.higher_goal(choice - 12, depth - 1),
        })
    }

    fn higher_goal(&mut self, choice: usize, depth: usize) -> String {
        match choice {
            0 | 1 => {
                format!("[{} {}]", self.pick(&["Once", "And", "IgnoreOutput", "Sample"]), self.goals(depth))
            }
            2 => format!("[Or {}]", self.several(2, 3, |g| g.aside(|g| g.goal(depth)))),
            3 => self.aside(|g| format!("[Or [NotAny {}] [Write some]]", g.goals(depth))),
            4 => {
                let task = self.task();
                let args: Vec<_> = task.parameters.iter().map(|it| self.value(it.kind)).collect();
                format!("[{} [{} {}]]", self.pick(&["Not", "NotAny"]), task.name, args.join(" "))
            }
            5 | 6 => self.collector(depth),
            7 | 8 => self.aside(|g| g.each(depth)),
            9 => {
                let (goal, score) = self.scored(depth);
                format!("[{} {score} {goal}]", self.pick(&["Maximal", "Minimal"]))
            }
            10 => {
                self.aside(|g| format!("[And [CallResult {} {1}] [Verdict {1}]]", g.goal(depth), g.unbound()))
            }
            11 => format!("[CallDiscardingStateChanges [And {}]]", self.goals(depth)),
            12 => format!("[SaveText {} {}]", self.aside(|g| g.goal(depth)), self.fresh(Type::Any)),
            13 => self.aside(|g| format!("[Or [Parse [And {} [Write ?]] \"the\"] [And]]", g.call())),
            _ => self.lambda(depth),
        }
    }

    fn update(&mut self) -> String {
        let fluents: Vec<_> = self.tasks.iter().filter(|task| task.is_fluent).cloned().collect();
        let task = self.pick(&fluents);
        let args: Vec<_> = task.parameters.iter().map(|it| self.value(it.kind)).collect();
        let fact = format!("[{} {}]", task.name, args.join(" "));
        match self.below(12) {
            0 => format!("[ResetFluent {}]", task.name),
            1..4 => format!("[now [Not {fact}]]"),
            _ => format!("[now {fact}]"),
        }
    }

    fn block(&mut self, depth: usize) -> String {
        let opening = self.pick(&[
            "firstOf",
            "firstOf",
            "sequence",
            if self.is_random { "randomly" } else { "firstOf" },
        ]);
        let (kind, shared) = (self.kind(), self.unbound());
        let mut branch = || self.aside(|g| format!("{} [= {shared} {}]", g.statements(depth), g.value(kind)));
        let text = format!("[{opening}] {} [or] {} [end]", branch(), branch());
        self.bound.push((shared, kind));
        text
    }

    fn statement(&mut self, depth: usize) -> String {
        let kind = self.kind();
        match self.below(38) {
            0..3 => self.pick(&["the", "old", "road"]).into(),
            3 | 4 => format!("[set {} = {}]", global(kind), self.value(kind)),
            5 => format!("[inc Count {}]", self.value(Type::Number)),
            6 => format!("[add {} Pile]", self.value(Type::Number)),
            7 => self.built_at_once(|g| format!("[removeNext {} Pile]", g.pattern(Type::Number))),
            8 => {
                let (a, b) = (self.value(Type::Number), self.value(Type::Number));
                format!("[set {} = ({a} + 1) * {b} % 3]", self.fresh(Type::Number))
            }
            9..12 => self.update(),
            12 => self.pick(&["[once]", "[cool]", "[cool 2]"]).into(),
            13 | 14 if depth > 0 => self.block(depth - 1),
            15 if depth > 0 => format!("[firstOf] {} [or] [end]", self.aside(|g| g.statements(depth - 1))),
            16..19 => "[Churn]".into(),
            19..23 => self.call(),
            23 => format!("[add [{} {}] Jobs]", self.value(kind), self.value(Type::Number)),
            24 => format!("[firstOf] [removeNext {0} Jobs] {0} [or] [end]", self.unbound()),
            _ => self.goal(depth),
        }
    }

    pub fn statements(&mut self, depth: usize) -> String {
        self.several(0, 3, |g| g.statement(depth))
    }
}
