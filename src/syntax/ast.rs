//! The tree that the parser builds. It borrows from the source, and knows nothing of what names mean.

use std::borrow::Cow;

use crate::diagnostic::Span;
use crate::text::{Marker, Style};

/// A task, global, feature or library name, without any `^`.
#[derive(Clone, Debug, PartialEq)]
pub struct Name<'s> {
    pub text: Cow<'s, str>,
    pub span: Span,
}

/// One top-level statement of a file.
#[derive(Clone, Debug, PartialEq)]
pub struct Decl<'s> {
    pub annotations: Vec<Annotation<'s>>,
    pub kind: DeclKind,
    pub name: Name<'s>,
    pub args: Vec<Term<'s>>,
    pub body: Vec<Item<'s>>,
    /// From the first annotation to the end of the body.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeclKind {
    Method,
    Initially,
    Task,
    Predicate,
    Fluent,
    FolderStructure,
    Require,
}

/// The terms between an annotation's brackets; there is at least one.
#[derive(Clone, Debug, PartialEq)]
pub struct Annotation<'s> {
    pub terms: Vec<Term<'s>>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Term<'s> {
    pub kind: TermKind<'s>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TermKind<'s> {
    Word(Cow<'s, str>),
    Global(Cow<'s, str>),
    /// The name without its `?`; empty for a bare `?`.
    Var(Cow<'s, str>),
    Int(i64),
    Float(f64),
    Bool(bool),
    Null,
    Empty,
    Text(Box<[Literal<'s>]>),
    Tuple(Box<[Term<'s>]>),
    /// `[a b | ?rest]`: the last term is the tail.
    TupleWithTail(Box<[Term<'s>]>),
    Structure(Box<[(Name<'s>, Term<'s>)]>),
    /// Infix or prefix arithmetic, folded from the left. `Sub` or `Div` of one operand inverts it.
    Arith(Operator, Box<[Term<'s>]>),
    Lambda(Box<Lambda<'s>>),
    /// `(Test args…)` in a head. The tests `+`, `-` and `!` arrive as words.
    Guard(Box<[Term<'s>]>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Lambda<'s> {
    pub params: Vec<Term<'s>>,
    pub goals: Vec<Term<'s>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Quotient,
    Remainder,
    Min,
    Max,
    Round,
}

/// One token of text, with escapes resolved and quotes curled.
#[derive(Clone, Debug, PartialEq)]
pub struct Literal<'s> {
    pub text: Cow<'s, str>,
    pub style: Style,
}

/// One step of a body.
#[derive(Clone, Debug, PartialEq)]
pub struct Item<'s> {
    pub kind: ItemKind<'s>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ItemKind<'s> {
    Literal(Literal<'s>),
    /// An empty line is `Marker::Paragraph`.
    Marker(Marker),
    /// The callee is a `Global` (whatever its case; `/` too) or a `Var`.
    Call(Term<'s>, Vec<Term<'s>>),
    /// `?x/Rel/A+B` has the relation `Rel` and the shows `A` and `B`; plain `?x` has neither.
    Mention {
        subject: Term<'s>,
        relations: Vec<Term<'s>>,
        shows: Vec<Term<'s>>,
    },
    /// The target is a `Global` or a `Var`. `inc` and `dec` arrive as the `set` that they mean.
    Set(Term<'s>, Term<'s>),
    Now(Vec<Term<'s>>),
    Add(Term<'s>, Name<'s>),
    RemoveNext(Term<'s>, Name<'s>),
    Once,
    Cool(i64),
    /// `[case]` arrives as the `[firstOf]` that it means.
    Block(BlockKind, Vec<Vec<Item<'s>>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockKind {
    FirstOf,
    Randomly,
    Sequence,
}
