//! From a syntax tree to a method: names become globals, variables numbers, and guards goals.
//!
//! Lowering also notes what the method asks of the program as a whole, so that the compiler can leave
//! out whatever nothing asks for.

use hashbrown::HashMap;

use super::{
    Definitions, GlobalId, Goal, GoalKind, Method, NO_FILE, Needs, Order, Pattern, ScopeId, Uses, Var,
};
use crate::builtins::{self, Builtin};
use crate::diagnostic::{Problem, Span};
use crate::syntax::ast::{BlockKind, Item, ItemKind, Literal, Name, Term, TermKind};
use crate::term::{Lifetime, Symbols, Word};
use crate::text::{Style, joins_phrase};

const MOST_QUOTED_WORDS: usize = 1_000_000;

/// The value of a term that is atomic.
#[inline]
pub fn constant(term: &Term, symbols: &mut Symbols, lifetime: Lifetime) -> Option<Word> {
    match term.kind {
        TermKind::Word(ref word) => Some(symbols.intern(word, lifetime)),
        TermKind::Int(n) => Word::checked_int(n),
        TermKind::Float(x) => Some(symbols.float(x, lifetime)),
        TermKind::Bool(truth) => Some(Word::bool(truth)),
        TermKind::Null => Some(Word::NULL),
        TermKind::Empty => Some(Word::EMPTY),
        _ => None,
    }
}

/// Lowers one method.
pub struct Lowerer<'a> {
    defs: &'a mut Definitions,
    symbols: &'a mut Symbols,
    scope: ScopeId,
    lifetime: Lifetime,
    task: &'a str,
    /// The method's source, which names its counters.
    source: &'a str,
    numbers: HashMap<Word, Var>,
    variables: Vec<Word>,
    /// Where each variable first stands, and how often it does.
    pub occurrences: Vec<(Span, usize)>,
    guards: Vec<Goal>,
    counters: usize,
    /// The global that counts the task's calls, if this method needs one.
    pub calls: Option<GlobalId>,
    pub problems: Vec<Problem>,
}

impl<'a> Lowerer<'a> {
    pub fn new(
        defs: &'a mut Definitions,
        symbols: &'a mut Symbols,
        scope: ScopeId,
        lifetime: Lifetime,
    ) -> Self {
        Lowerer {
            defs,
            symbols,
            scope,
            lifetime,
            task: "",
            source: "",
            numbers: HashMap::new(),
            variables: Vec::new(),
            occurrences: Vec::new(),
            guards: Vec::new(),
            counters: 0,
            calls: None,
            problems: Vec::new(),
        }
    }

    /// Says which task and source text the method has.
    pub fn within(self, task: &'a str, source: &'a str) -> Self {
        Lowerer { task, source, ..self }
    }

    pub fn method(&mut self, head: &[Term], items: &[Item], weight: f64, span: Span) -> Method {
        let head = self.terms(head);
        let mut body = std::mem::take(&mut self.guards);
        body.extend(self.body(items));
        Method { head, body, variables: self.variables.clone(), weight, span }
    }

    fn intern(&mut self, text: &str) -> Word {
        self.symbols.intern(text, self.lifetime)
    }

    fn new_variable(&mut self, name: Word, span: Span) -> Var {
        self.variables.push(name);
        self.occurrences.push((span, 1));
        self.variables.len() - 1
    }

    fn variable(&mut self, name: &str, span: Span) -> Var {
        if name.is_empty() {
            return self.new_variable(Word::NULL, span);
        }
        let name = self.intern(name);
        if let Some(&var) = self.numbers.get(&name) {
            self.occurrences[var].1 += 1;
            return var;
        }
        self.numbers.insert(name, self.variables.len());
        self.new_variable(name, span)
    }

    fn global(&mut self, name: &str, span: Span, uses: Uses) -> Pattern {
        // Built-ins that are written in Step mean the same in every program.
        if span.file == NO_FILE {
            return Pattern::Atomic(builtins::named(name));
        }
        let id = self.defs.global(self.scope, name);
        self.defs.note_use(id, uses);
        if let Some(builtin) = self.defs.globals[id].builtin.and_then(Builtin::of) {
            self.defs.note_need(builtin.needs);
        }
        Pattern::Global(id, span)
    }

    fn assigned(&mut self, name: &str) -> GlobalId {
        let id = self.defs.global(self.scope, name);
        self.defs.note_use(id, Uses::ASSIGNED);
        id
    }

    fn terms(&mut self, terms: &[Term]) -> Vec<Pattern> {
        terms.iter().map(|term| self.term(term)).collect()
    }

    pub fn term(&mut self, term: &Term) -> Pattern {
        match &term.kind {
            TermKind::Var(name) => Pattern::Var(self.variable(name, term.span)),
            TermKind::Global(name) => {
                if reads_record(name) {
                    self.defs.note_need(Needs::WHOLE_RECORD);
                }
                self.global(name, term.span, Uses::ESCAPES)
            }
            TermKind::Text(literals) if literals.len() > MOST_QUOTED_WORDS => {
                let message = format!("a quoted text cannot hold over {MOST_QUOTED_WORDS} words");
                self.problems.push(Problem::error(message).at(term.span, ""));
                Pattern::Text(Vec::new())
            }
            TermKind::Text(literals) => {
                Pattern::Text(literals.iter().map(|literal| self.token(literal)).collect())
            }
            TermKind::Tuple(terms) => match terms.split_first() {
                Some((callee @ Term { kind: TermKind::Global(name), .. }, args)) if reads_record(name) => {
                    Pattern::List(self.call(callee, args))
                }
                _ => Pattern::List(self.terms(terms)),
            },
            TermKind::TupleWithTail(terms) => Pattern::Cons(self.terms(terms)),
            TermKind::Structure(features) => self.structure(features),
            TermKind::Arith(operator, operands) => Pattern::Arith(*operator, self.terms(operands)),
            TermKind::Lambda(lambda) => {
                let params = Pattern::List(self.terms(&lambda.params));
                Pattern::Lambda([params].into_iter().chain(self.terms(&lambda.goals)).collect())
            }
            TermKind::Guard(terms) => self.guard(terms, term.span),
            _ => Pattern::Atomic(constant(term, self.symbols, self.lifetime).unwrap_or_else(|| {
                let limit = format!("integers go up to {}; add `.0` to make it a float", Word::MAX_INT);
                self.problems.push(Problem::error("this integer is too large").at(term.span, "").note(limit));
                Word::NULL
            })),
        }
    }

    fn structure(&mut self, features: &[(Name, Term)]) -> Pattern {
        let mut seen = HashMap::new();
        let mut parts = Vec::new();
        for (name, value) in features {
            let word = self.intern(&name.text);
            if let Some(first) = seen.insert(word, name.span) {
                let twice = Problem::error(format!("the feature `{}` is given twice", name.text));
                self.problems.push(twice.at(name.span, "again here").at(first, "first here"));
            }
            parts.extend([Pattern::Atomic(word), self.term(value)]);
        }
        Pattern::Structure(parts)
    }

    /// Queues a guard's test, and gives the variable that it stands for.
    fn guard(&mut self, terms: &[Term], span: Span) -> Pattern {
        let known = self.variables.len();
        let Some((test, args)) = terms.split_first() else { return Pattern::List(Vec::new()) };
        let mut call = match &test.kind {
            TermKind::Word(word) => {
                let shorthands = [("+", "NonVar"), ("-", "Var"), ("!", "Ground")];
                let name = shorthands.iter().find(|(sign, _)| sign == word).map_or(&**word, |(_, name)| name);
                vec![self.global(name, test.span, Uses::NONE)]
            }
            _ => vec![self.callee(test)],
        };
        call.extend(self.terms(args));
        let mut vars = Vec::new();
        call.iter().for_each(|part| part.each_var(&mut |var| vars.push(var)));
        vars.sort_unstable();
        vars.dedup();
        let remark =
            if vars.is_empty() { "has no variable" } else { "could stand for more than one variable" };
        if vars.len() > 1 {
            vars.retain(|&var| var >= known);
        }
        self.guards.push(Goal { kind: GoalKind::Call(call), span });
        if let [var] = vars[..] {
            self.occurrences[var].1 += 1;
            return Pattern::Var(var);
        }
        vars.iter().for_each(|&var| self.occurrences[var].1 += 1);
        let problem = Problem::error(format!("this guard {remark}")).at(span, "");
        self.problems.push(problem.help(
            "in a head, round brackets test one new variable, as in `(> ?n 9)`; a tuple takes square ones",
        ));
        Pattern::Atomic(Word::NULL)
    }

    fn callee(&mut self, term: &Term) -> Pattern {
        match &term.kind {
            TermKind::Global(name) => self.global(name, term.span, Uses::NONE),
            _ => self.term(term),
        }
    }

    fn call(&mut self, callee: &Term, args: &[Term]) -> Vec<Pattern> {
        let mut call = vec![self.callee(callee)];
        call.extend(self.terms(args));
        if matches!(&callee.kind, TermKind::Global(name) if reads_record(name)) {
            match call.get(1).and_then(|goal| goal.parts().first()) {
                Some(&Pattern::Global(task, _)) => self.defs.note_use(task, Uses::RECALLED),
                _ => self.defs.note_need(Needs::WHOLE_RECORD),
            }
        }
        call
    }

    fn token(&mut self, literal: &Literal) -> Word {
        self.intern(&literal.text).styled(literal.style)
    }

    fn body(&mut self, items: &[Item]) -> Vec<Goal> {
        let is_text = |item: &Item| matches!(item.kind, ItemKind::Literal(_) | ItemKind::Marker(_));
        let mut goals = Vec::new();
        for run in items.chunk_by(|a, b| is_text(a) && is_text(b)) {
            let span = Span { end: run[run.len() - 1].span.end, ..run[0].span };
            match &run[0].kind {
                ItemKind::Mention { subject, relations, shows } => {
                    self.mention(subject, relations, shows, span, &mut goals)
                }
                _ => goals.push(Goal { kind: self.goal(run), span }),
            }
        }
        goals
    }

    /// One statement, or a run of text.
    fn goal(&mut self, run: &[Item]) -> GoalKind {
        match &run[0].kind {
            ItemKind::Call(callee, args) => GoalKind::Call(self.call(callee, args)),
            ItemKind::Set(Term { kind: TermKind::Global(name), .. }, value) => {
                GoalKind::Set(self.assigned(name), self.term(value))
            }
            ItemKind::Set(variable, value) => GoalKind::Bind([self.term(variable), self.term(value)]),
            ItemKind::Now(facts) => {
                let (truths, facts) = facts.iter().map(|fact| self.fact(fact)).unzip();
                GoalKind::Now(truths, facts)
            }
            ItemKind::Add(value, global) => GoalKind::Add(self.assigned(&global.text), self.term(value)),
            ItemKind::RemoveNext(pattern, global) => {
                GoalKind::RemoveNext(self.assigned(&global.text), self.term(pattern))
            }
            ItemKind::Once => GoalKind::Block(Order::Sequence(self.counter("once")), vec![Vec::new()]),
            ItemKind::Cool(duration) => {
                let calls = self.defs.counter(self.scope, &format!("calls of {}", self.task));
                self.calls = Some(calls);
                let duration = Word::int((*duration).clamp(0, i64::from(u32::MAX)));
                GoalKind::Cool { calls, threshold: self.counter("cool"), duration }
            }
            ItemKind::Block(kind, branches) => {
                let order = match kind {
                    BlockKind::FirstOf => Order::Written,
                    BlockKind::Randomly => Order::Random,
                    BlockKind::Sequence => Order::Sequence(self.counter("sequence")),
                };
                GoalKind::Block(order, branches.iter().map(|branch| self.body(branch)).collect())
            }
            ItemKind::Literal(_) | ItemKind::Marker(_) | ItemKind::Mention { .. } => {
                GoalKind::Text(self.text(run))
            }
        }
    }

    /// A counter is known by its method's words rather than its position, so that saved state survives
    /// methods being added and moved.
    fn counter(&mut self, kind: &str) -> GlobalId {
        self.counters += 1;
        let words = self.source.split_whitespace().collect::<Vec<_>>().join(" ");
        let mut name = format!("{kind} {} in {words}", self.counters);
        while self.lifetime == Lifetime::Program && self.defs.find(self.scope, &name).is_some() {
            name.push('\'');
        }
        self.defs.counter(self.scope, &name)
    }

    fn fact(&mut self, fact: &Term) -> (bool, Pattern) {
        let (holds, fact) = match &fact.kind {
            TermKind::Tuple(terms) => match &terms[..] {
                [Term { kind: TermKind::Global(not), .. }, denied] if not == "Not" => (false, denied),
                _ => (true, fact),
            },
            _ => (true, fact),
        };
        let pattern = self.term(fact);
        match pattern.parts().first() {
            Some(&Pattern::Global(task, _)) => self.defs.note_use(task, Uses::UPDATED),
            _ => self.defs.note_need(Needs::ANY_UPDATE),
        }
        (holds, pattern)
    }

    fn text(&mut self, run: &[Item]) -> Vec<Word> {
        let joinable = |item: &Item| match &item.kind {
            ItemKind::Literal(literal) if joins_phrase(&literal.text) => Some(literal.style),
            _ => None,
        };
        let phrases = run.chunk_by(|a, b| {
            joinable(a).and(joinable(b)).is_some_and(|style| !style.has(Style::TOUCHES_LEFT))
        });
        phrases.map(|phrase| self.phrase(phrase)).collect()
    }

    fn phrase(&mut self, items: &[Item]) -> Word {
        let mut literals = Vec::new();
        for item in items {
            match &item.kind {
                ItemKind::Marker(marker) => return Word::marker(*marker),
                ItemKind::Literal(literal) if items.len() == 1 => return self.token(literal),
                ItemKind::Literal(literal) => literals.push(literal),
                _ => {}
            }
        }
        let words: Vec<&str> = literals.iter().map(|literal| &*literal.text).collect();
        let edges = literals[0].style | literals[literals.len() - 1].style;
        self.intern(&words.join(" ")).styled(edges | Style::PHRASE)
    }

    fn mention(
        &mut self,
        subject: &Term,
        relations: &[Term],
        shows: &[Term],
        span: Span,
        goals: &mut Vec<Goal>,
    ) {
        let mut subject = self.term(subject);
        for relation in relations {
            let related = Pattern::Var(self.new_variable(Word::NULL, span));
            goals.push(Goal {
                kind: GoalKind::Call(vec![self.callee(relation), subject, related.clone()]),
                span,
            });
            subject = related;
        }
        let mention = self.global("Mention", span, Uses::NONE);
        for show in shows {
            goals.push(Goal {
                kind: GoalKind::Show([self.callee(show), subject.clone(), mention.clone()]),
                span,
            });
        }
        if shows.is_empty() {
            goals.push(Goal { kind: GoalKind::Call(vec![mention, subject]), span });
        }
    }
}

/// Whether a built-in searches the call record for its first argument.
fn reads_record(name: &str) -> bool {
    matches!(name, "PreviousCall" | "UniqueCall")
}
