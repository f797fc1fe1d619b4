//! Declaration groups: a program's own rules for rewriting heads as they are loaded.
//!
//! The rules see a head as a tuple. What has no value until the method runs, such as a variable or a
//! guard, travels through them as the word that spells it, and is put back afterwards.

use hashbrown::HashMap;

use super::Loading;
use crate::diagnostic::{Problem, Span};
use crate::fault::ErrorKind;
use crate::program::{Goal, GoalKind, Method, Pattern, constant};
use crate::syntax::ast::{Annotation, Decl, DeclKind, Literal, Name, Term, TermKind};
use crate::term::{Lifetime, Names, Number, Tag, Word};

#[derive(Clone)]
pub struct Group {
    pattern: Pattern,
    /// The names of its variables.
    variables: Vec<String>,
}

/// The terms that were passed as words.
type Spelt<'s> = HashMap<Word, Term<'s>>;

impl Loading<'_> {
    /// Opens a group if the program says that this annotation is one.
    pub(super) fn open_group(&mut self, annotation: &Annotation, text: &str) -> bool {
        if self.hook("DeclarationGroup").is_none() {
            return false;
        }
        let mut spelt = Spelt::new();
        let pattern = Pattern::List(
            annotation.terms.iter().map(|term| self.quote(term, text, true, &mut spelt)).collect(),
        );
        if !self.ask("DeclarationGroup", vec![pattern.clone()], annotation.span) {
            return false;
        }
        let name =
            |term: &Term| if let TermKind::Var(name) = &term.kind { Some(name.to_string()) } else { None };
        let group = Group { pattern, variables: spelt.values().filter_map(name).collect() };
        if let Some((name, args)) = self.expansion(&group, group.pattern.clone(), &spelt, annotation.span) {
            let fact = Decl {
                annotations: Vec::new(),
                kind: DeclKind::Method,
                name,
                args,
                body: Vec::new(),
                span: annotation.span,
            };
            if let Some(id) = self.task(&fact.name, &fact.args, fact.span) {
                self.method(id, &fact, 1.0, text, &group.variables);
            }
        }
        self.group = Some(group);
        true
    }

    /// Rewrites a method's head, or else closes the group. Gives the names of the group's variables.
    #[inline]
    pub(super) fn expand_in_group(&mut self, decl: &mut Decl, text: &str) -> Vec<String> {
        let Some(group) = self.group.take() else { return Vec::new() };
        let mut spelt = Spelt::new();
        let mut head = vec![Pattern::Atomic(self.machine.symbols.intern(&decl.name.text, Lifetime::Program))];
        head.extend(decl.args.iter().map(|arg| self.quote(arg, text, false, &mut spelt)));
        for name in &group.variables {
            let variable = Term { kind: TermKind::Var(name.clone().into()), span: decl.name.span };
            spelt
                .entry(self.machine.symbols.intern(&format!("?{name}"), Lifetime::Program))
                .or_insert(variable);
        }
        let Some(head) = self.expansion(&group, Pattern::List(head), &spelt, decl.name.span) else {
            return Vec::new();
        };
        (decl.name, decl.args) = head;
        self.group.insert(group).variables.clone()
    }

    fn hook(&self, name: &str) -> Option<Word> {
        self.machine.defs.find_task(self.scope, name).map(Word::task)
    }

    /// Calls a hook, and undoes what it changed. A variable among the arguments is the machine's first.
    fn ask(&mut self, hook: &str, args: Vec<Pattern>, span: Span) -> bool {
        let Some(hook) = self.hook(hook).filter(|_| self.kind == ErrorKind::Load) else { return false };
        let body = vec![Goal { kind: GoalKind::Call([vec![Pattern::Atomic(hook)], args].concat()), span }];
        let outcome = self.run(
            Method { head: vec![Pattern::Var(0)], body, variables: vec![Word::NULL], weight: 1.0, span },
            None,
        );
        self.machine.state.undo_to(&self.machine.heap, 0);
        outcome.unwrap_or_else(|stop| {
            if stop.kind != ErrorKind::NoMethod {
                self.stopped(stop, Some(span));
            }
            false
        })
    }

    fn expansion<'s>(
        &mut self,
        group: &Group,
        head: Pattern,
        spelt: &Spelt<'s>,
        span: Span,
    ) -> Option<(Name<'s>, Vec<Term<'s>>)> {
        if !self.ask("DeclarationExpansion", vec![group.pattern.clone(), head, Pattern::Var(0)], span) {
            return None;
        }
        let expanded = self.machine.variable(0);
        if let Some(TermKind::Tuple(terms)) =
            self.unquote(expanded, spelt, span, 0, &mut 100_000).map(|term| term.kind)
            && let [Term { kind: TermKind::Word(text) | TermKind::Global(text), .. }, args @ ..] = &terms[..]
        {
            return Some((Name { text: text.clone(), span }, args.to_vec()));
        }
        let message = format!(
            "`DeclarationExpansion` made {} of this, which is not a head",
            self.machine.describe(expanded)
        );
        self.report(
            Problem::error(message)
                .at(span, "")
                .help("a head is a tuple that starts with a task's name, as in `[|Look| attic]`"),
        );
        None
    }

    fn quote<'s>(
        &mut self,
        term: &Term<'s>,
        text: &str,
        in_annotation: bool,
        spelt: &mut Spelt<'s>,
    ) -> Pattern {
        let mut all = |this: &mut Self, terms: &[Term<'s>]| {
            terms.iter().map(|term| this.quote(term, text, in_annotation, spelt)).collect()
        };
        let symbols = &mut self.machine.symbols;
        match &term.kind {
            TermKind::Tuple(terms) => Pattern::List(all(self, terms)),
            TermKind::TupleWithTail(terms) => Pattern::Cons(all(self, terms)),
            TermKind::Global(name) if in_annotation => {
                Pattern::Atomic(symbols.intern(name, Lifetime::Program))
            }
            TermKind::Text(_) => self.lowerer().term(term),
            _ if let Some(word) = constant(term, symbols, Lifetime::Program) => Pattern::Atomic(word),
            kind => {
                let spelling = match kind {
                    TermKind::Global(name) => &format!("^{name}"),
                    _ => &text[term.span.start as usize..term.span.end as usize],
                };
                let word = symbols.intern(spelling, Lifetime::Program);
                spelt.insert(word, term.clone());
                Pattern::Atomic(word)
            }
        }
    }

    /// `None` for what cannot be written in a head.
    fn unquote<'s>(
        &self,
        word: Word,
        spelt: &Spelt<'s>,
        span: Span,
        depth: usize,
        budget: &mut usize,
    ) -> Option<Term<'s>> {
        let (heap, symbols) = (&self.machine.heap, &self.machine.symbols);
        let word = heap.resolve(word);
        *budget = budget.checked_sub(1).filter(|_| depth < crate::syntax::MAX_DEPTH)?;
        let mut inner = |word| self.unquote(word, spelt, span, depth + 1, budget);
        let spelling = |word: Word| symbols.as_str(word).unwrap_or_default().to_owned().into();
        let kind = match (word, symbols.as_number(word)) {
            _ if let Some(term) = spelt.get(&word) => return Some(term.clone()),
            (_, Some(Number::Int(n))) => TermKind::Int(n),
            (_, Some(Number::Float(x))) => TermKind::Float(x),
            (Word::TRUE | Word::FALSE, _) => TermKind::Bool(word == Word::TRUE),
            (Word::NULL, _) => TermKind::Null,
            (Word::EMPTY, _) => TermKind::Empty,
            _ if word.is_symbol() => TermKind::Word(spelling(word)),
            _ if word.is_ref() => TermKind::Var(format!("_{}", word.address()).into()),
            _ if word.is_atomic() => TermKind::Global(self.machine.defs.name_of(word).into()),
            _ if word.is_text() => TermKind::Text(
                heap.tokens(word)
                    .map(|token| Literal { text: spelling(token), style: token.style() })
                    .collect(),
            ),
            _ if word.is(Tag::Structure) => TermKind::Structure(
                heap.features(word)
                    .map(|(name, value)| Some((Name { text: spelling(name), span }, inner(value)?)))
                    .collect::<Option<_>>()?,
            ),
            _ if word.is(Tag::Object) => return None,
            _ => match heap.skip(word, usize::MAX).1 {
                end if end.is_nil() => TermKind::Tuple(heap.view(word).map(inner).collect::<Option<_>>()?),
                tail => {
                    TermKind::TupleWithTail(heap.view(word).chain([tail]).map(inner).collect::<Option<_>>()?)
                }
            },
        };
        Some(Term { kind, span })
    }
}
