//! Tasks and methods with their names resolved: what the compiler and reflection read.

use std::borrow::Cow;
use std::sync::Arc;

use super::{GlobalId, ScopeId};
use crate::diagnostic::Span;
use crate::flags::flags;
use crate::syntax::ast::Operator;
use crate::term::Word;

/// A variable's number within its method.
pub type Var = usize;

/// A term as written.
#[derive(Clone, Debug, PartialEq)]
pub enum Pattern {
    Atomic(Word),
    Var(Var),
    Global(GlobalId, Span),
    /// Styled tokens.
    Text(Vec<Word>),
    List(Vec<Pattern>),
    /// Elements, and last of all the tail.
    Cons(Vec<Pattern>),
    /// Names and values in turn.
    Structure(Vec<Pattern>),
    Arith(Operator, Vec<Pattern>),
    /// A list of parameters, and then the goals.
    Lambda(Vec<Pattern>),
}

impl Pattern {
    pub fn count(n: usize) -> Pattern {
        Pattern::Atomic(Word::count(n))
    }

    pub fn as_atomic(&self) -> Option<Word> {
        if let Pattern::Atomic(word) = *self { Some(word) } else { None }
    }

    pub fn as_var(&self) -> Option<Var> {
        if let Pattern::Var(var) = *self { Some(var) } else { None }
    }

    pub fn parts(&self) -> &[Pattern] {
        use Pattern::*;
        match self {
            List(parts) | Cons(parts) | Structure(parts) | Arith(_, parts) | Lambda(parts) => parts,
            Atomic(_) | Var(_) | Global(..) | Text(_) => &[],
        }
    }

    /// Visits this pattern and all within it, from left to right.
    pub fn walk<'p>(&'p self, visit: &mut impl FnMut(&'p Pattern)) {
        visit(self);
        self.parts().iter().for_each(|part| part.walk(visit));
    }

    /// Visits each occurrence of a variable.
    pub fn each_var(&self, visit: &mut impl FnMut(Var)) {
        self.walk(&mut |part| part.as_var().into_iter().for_each(&mut *visit));
    }
}

#[derive(Clone, Debug)]
pub struct Goal {
    pub kind: GoalKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum GoalKind {
    /// Styled tokens and markers, with runs of ordinary words joined into phrases.
    Text(Vec<Word>),
    /// The callee, and then its arguments.
    Call(Vec<Pattern>),
    /// `?x/Show`, which depends on how many arguments `Show` takes: the task, the subject and `Mention`.
    Show([Pattern; 3]),
    /// `[set ?x = value]`.
    Bind([Pattern; 2]),
    Set(GlobalId, Pattern),
    /// Each fact of a `now`, unless `Not` was written round it, is stored as true.
    Now(Vec<bool>, Vec<Pattern>),
    Add(GlobalId, Pattern),
    RemoveNext(GlobalId, Pattern),
    Cool {
        calls: GlobalId,
        threshold: GlobalId,
        duration: Word,
    },
    Block(Order, Vec<Vec<Goal>>),
}

#[derive(Clone, Copy, Debug)]
pub enum Order {
    Written,
    Random,
    /// One branch each time, counted in this global. `[once]` is a sequence of one empty branch.
    Sequence(GlobalId),
}

impl Goal {
    pub fn patterns(&self) -> &[Pattern] {
        match &self.kind {
            GoalKind::Call(patterns) | GoalKind::Now(_, patterns) => patterns,
            GoalKind::Show(patterns) => patterns,
            GoalKind::Bind(patterns) => patterns,
            GoalKind::Set(_, value) | GoalKind::Add(_, value) | GoalKind::RemoveNext(_, value) => {
                std::slice::from_ref(value)
            }
            GoalKind::Text(_) | GoalKind::Cool { .. } | GoalKind::Block(..) => &[],
        }
    }

    /// Visits this goal and those in its branches.
    pub fn walk<'g>(&'g self, visit: &mut impl FnMut(&'g Goal)) {
        visit(self);
        if let GoalKind::Block(_, branches) = &self.kind {
            branches.iter().flatten().for_each(|goal| goal.walk(visit));
        }
    }
}

#[derive(Clone, Debug)]
pub struct Method {
    pub head: Vec<Pattern>,
    pub body: Vec<Goal>,
    /// Each variable's name, or `null` for one that has none.
    pub variables: Vec<Word>,
    pub weight: f64,
    pub span: Span,
}

impl Method {
    /// A method that passes its arguments to one call.
    pub fn forwarding(arity: usize, call: impl FnOnce(&[Pattern]) -> Vec<Pattern>, span: Span) -> Method {
        let head: Vec<_> = (0..arity).map(Pattern::Var).collect();
        let body = vec![Goal { kind: GoalKind::Call(call(&head)), span }];
        Method { head, body, variables: vec![Word::NULL; arity], weight: 1.0, span }
    }

    pub fn walk_goals<'m>(&'m self, visit: &mut impl FnMut(&'m Goal)) {
        self.body.iter().for_each(|goal| goal.walk(visit));
    }

    pub fn walk_patterns<'m>(&'m self, visit: &mut impl FnMut(&'m Pattern)) {
        self.head.iter().for_each(|pattern| pattern.walk(visit));
        self.walk_goals(&mut |goal| goal.patterns().iter().for_each(|pattern| pattern.walk(visit)));
    }
}

flags! {
    /// What a task's annotations say.
    Traits {
        RANDOM = 0,
        FALLIBLE = 1,
        RETRIABLE = 2,
        FLUENT = 3,
        FUNCTION = 4,
        REMEMBERED = 5,
        SUFFIX = 6,
        MAIN = 7,
        EXPORTED = 8,
        /// It has rows in a table, which makes it a predicate unless it is also `DECLARED`.
        TABULAR = 9,
        /// It has a `task` declaration.
        DECLARED = 10,
    }
}

impl Traits {
    pub const PREDICATE: Traits = Traits::FALLIBLE.and(Traits::RETRIABLE);
}

/// Methods that are only rows of atomic values. Unless they are few, they are matched where they lie.
#[derive(Clone, Debug, Default)]
pub struct Rows {
    pub cells: Vec<Word>,
    pub weights: Vec<f64>,
    pub spans: Vec<Span>,
}

#[derive(Clone, Debug)]
pub struct Task {
    pub name: Arc<str>,
    pub arity: usize,
    pub scope: ScopeId,
    /// Its name in its first declaration or method.
    pub span: Span,
    /// The whole of that, annotations and all.
    pub first: Span,
    /// What that calls its parameters.
    pub params: Vec<String>,
    pub annotated: Traits,
    /// The metatask and its leading arguments.
    pub meta: Option<Vec<Pattern>>,
    pub properties: Vec<[Pattern; 2]>,
    /// The global that counts its calls, if a method uses `[cool]`.
    pub calls: Option<GlobalId>,
    /// Its first methods, for as long as they were all rows.
    pub rows: Rows,
    /// The methods after those.
    pub rules: Vec<Method>,
}

impl Task {
    pub fn new(name: &str, arity: usize, scope: ScopeId, span: Span) -> Task {
        Task {
            name: name.into(),
            arity,
            scope,
            span,
            first: span,
            params: Vec::new(),
            annotated: Traits::NONE,
            meta: None,
            properties: Vec::new(),
            calls: None,
            rows: Rows::default(),
            rules: Vec::new(),
        }
    }

    /// A query as a task that may fail.
    pub fn of_query(method: Method, calls: Option<GlobalId>, scope: ScopeId) -> Task {
        let task = Task::new("the query", method.head.len(), scope, method.span);
        Task { annotated: Traits::FALLIBLE, calls, rules: vec![method], ..task }
    }

    pub fn traits(&self) -> Traits {
        let is_table = self.annotated.has(Traits::TABULAR) && !self.annotated.has(Traits::DECLARED);
        let is_button = self.arity == 2 && self.scope == super::PROGRAM && &*self.name == "Button";
        if is_table || is_button || self.annotated.has(Traits::FLUENT) {
            self.annotated.and(Traits::PREDICATE)
        } else {
            self.annotated
        }
    }

    pub fn is(&self, traits: Traits) -> bool {
        self.traits().has(traits)
    }

    /// How many arguments make the key of an entry.
    pub fn key_width(&self) -> usize {
        self.arity.saturating_sub(usize::from(self.is(Traits::FUNCTION)))
    }

    pub fn method_count(&self) -> usize {
        self.rows.weights.len() + self.rules.len()
    }

    #[inline]
    pub fn row(&self, index: usize) -> &[Word] {
        &self.rows.cells[index * self.arity..(index + 1) * self.arity]
    }

    fn rule(&self, index: usize) -> Option<&Method> {
        self.rules.get(index.checked_sub(self.rows.weights.len())?)
    }

    /// The method at this position in load order.
    pub fn method(&self, index: usize) -> Cow<'_, Method> {
        self.rule(index).map(Cow::Borrowed).unwrap_or_else(|| {
            let head = self.row(index).iter().map(|&cell| Pattern::Atomic(cell)).collect();
            let (weight, span) = (self.rows.weights[index], self.rows.spans[index]);
            Cow::Owned(Method { head, body: Vec::new(), variables: Vec::new(), weight, span })
        })
    }

    pub fn parameter(&self, method: usize, position: usize) -> Cow<'_, Pattern> {
        match self.rule(method) {
            Some(rule) => Cow::Borrowed(&rule.head[position]),
            None => Cow::Owned(Pattern::Atomic(self.row(method)[position])),
        }
    }

    pub fn span_of(&self, index: usize) -> Span {
        self.rule(index).map_or_else(|| self.rows.spans[index], |rule| rule.span)
    }

    pub fn weight(&self, index: usize) -> f64 {
        self.rule(index).map_or_else(|| self.rows.weights[index], |rule| rule.weight)
    }

    /// Positions in the order that a call tries them: heaviest first, and ties as loaded.
    pub fn try_order(&self) -> Vec<u32> {
        let mut order: Vec<u32> = (0..self.method_count() as u32).collect();
        order.sort_by(|&a, &b| self.weight(b as usize).total_cmp(&self.weight(a as usize)));
        order
    }

    pub fn push_row(&mut self, cells: &[Word], weight: f64, span: Span) {
        if self.rules.is_empty() {
            self.rows.cells.extend_from_slice(cells);
            self.rows.weights.push(weight);
            self.rows.spans.push(span);
        } else {
            let head = cells.iter().map(|&cell| Pattern::Atomic(cell)).collect();
            self.rules.push(Method { head, body: Vec::new(), variables: Vec::new(), weight, span });
        }
    }

    pub fn push(&mut self, method: Method) {
        match method.head.iter().map(Pattern::as_atomic).collect::<Option<Vec<_>>>() {
            Some(cells) if method.body.is_empty() => self.push_row(&cells, method.weight, method.span),
            _ => self.rules.push(method),
        }
    }
}
