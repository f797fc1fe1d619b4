//! The grammar's actions: tokens into the tree.

use std::borrow::Cow;

use lalrpop_util::ParseError;

use super::ast::*;
use super::lexer::Lexeme;
use super::page::Page;
use super::token::{Role, Token};
use super::{MAX_DEPTH, grammar, mistakes, spelling};
use crate::diagnostic::{Problem, Span};

pub struct Builder<'s, 't> {
    pub page: Page<'s>,
    tokens: &'t [Token],
    problems: &'t mut Vec<Problem>,
    /// Tokens that start before here lie in a quoted cell of a table, where a quote is written twice.
    pub quoted_until: u32,
    pub annotations: Vec<Annotation<'s>>,
    /// The head's arguments, once a sound head has been read.
    pub args: Option<Vec<Term<'s>>>,
}

/// A branch of a block. Those of a `[case]` may have a test, which is a call.
pub struct Branch<'s> {
    pub test: Option<Box<Item<'s>>>,
    pub items: Vec<Item<'s>>,
}

#[inline]
pub fn pushed<T>(mut list: Vec<T>, last: T) -> Vec<T> {
    list.push(last);
    list
}

impl<'s, 't> Builder<'s, 't> {
    pub fn new(page: Page<'s>, tokens: &'t [Token], problems: &'t mut Vec<Problem>) -> Self {
        Builder { page, tokens, problems, quoted_until: 0, annotations: Vec::new(), args: None }
    }

    /// Parses the tokens, and gives the body that they end with.
    pub fn body(&mut self) -> Vec<Item<'s>> {
        // A fact with only plain arguments has no shape to check, and data files hold little else.
        if let [Token { role: Role::Head, .. }, atoms @ .., Token { role: Role::Done, .. }] = self.tokens
            && atoms.iter().all(|token| token.role == Role::Atom)
        {
            self.args = Some(atoms.iter().map(|&token| self.atom(token)).collect());
            return Vec::new();
        }
        let tokens = self.tokens.iter().copied();
        grammar::BodyParser::new().parse(self, tokens).unwrap_or_else(|error| {
            self.misshapen(error);
            Vec::new()
        })
    }

    pub fn misshapen(&mut self, error: ParseError<(), Token, &str>) {
        let at = match error {
            ParseError::UnrecognizedToken { token: (_, found, _), .. } => {
                self.tokens.partition_point(|token| token.start < found.start)
            }
            _ => self.tokens.len() - 1,
        };
        self.problems.push(self.page.misshapen(&self.tokens[..at], self.tokens[at]));
    }

    #[inline(always)]
    fn spelt(&self, token: Token, spell: impl Fn(Lexeme, &str) -> Cow<'_, str>) -> Cow<'s, str> {
        let written = self.page.slice(token);
        if token.start < self.quoted_until && written.contains('"') {
            return spell(token.lexeme, &super::table::unquoted(written)).into_owned().into();
        }
        spell(token.lexeme, written)
    }

    pub fn name(&self, token: Token) -> Name<'s> {
        Name { text: self.spelt(token, spelling::name), span: self.page.at(token) }
    }

    /// A name where only a variable can stand, so that even one in lower case is a global.
    pub fn reference(&self, token: Token) -> Term<'s> {
        let Name { text, span } = self.name(token);
        let kind = if token.lexeme == Lexeme::Var { TermKind::Var(text) } else { TermKind::Global(text) };
        Term { kind, span }
    }

    pub fn literal(&self, token: Token) -> Literal<'s> {
        Literal { text: self.spelt(token, spelling::characters), style: token.style }
    }

    #[inline(always)]
    pub fn atom(&mut self, token: Token) -> Term<'s> {
        let (written, span) = (self.page.slice(token), self.page.at(token));
        let word = || TermKind::Word(self.spelt(token, spelling::characters));
        let kind = match token.lexeme {
            Lexeme::Global | Lexeme::Var | Lexeme::Comparison => return self.reference(token),
            Lexeme::Int => spelling::integer(written),
            Lexeme::Float => spelling::float(written),
            Lexeme::Word => Some(spelling::constant(written).unwrap_or_else(word)),
            _ => Some(word()),
        };
        Term { kind: kind.unwrap_or_else(|| self.refuse(mistakes::number_too_large(span))), span }
    }

    /// Reports a problem, and gives something to stand in the tree for the term at fault.
    #[cold]
    fn refuse(&mut self, problem: Problem) -> TermKind<'s> {
        if self.problems.last().is_none_or(|last| last.labels.first() != problem.labels.first()) {
            self.problems.push(problem);
        }
        TermKind::Null
    }

    fn term(&self, open: Token, kind: TermKind<'s>, close: Token) -> Term<'s> {
        Term { kind, span: self.page.span(open, close) }
    }

    /// Where the `|` is, if the last of these terms is a tail.
    fn tail_bar(&self, terms: &[Term]) -> Option<Span> {
        let [.., bar, _] = terms else { return None };
        Some(bar.span).filter(|&bar| self.page.written(bar) == "|")
    }

    pub fn tuple(&self, open: Token, mut terms: Vec<Term<'s>>, close: Token) -> Term<'s> {
        if terms.len() < 3 || self.tail_bar(&terms).is_none() {
            return self.term(open, TermKind::Tuple(terms.into()), close);
        }
        terms.remove(terms.len() - 2);
        self.term(open, TermKind::TupleWithTail(terms.into()), close)
    }

    pub fn guard(&mut self, open: Token, test: Token, mut terms: Vec<Term<'s>>, close: Token) -> Term<'s> {
        self.refuse_tail(&terms);
        let is_shorthand = matches!(self.page.slice(test), "+" | "-" | "!");
        terms.insert(0, if is_shorthand { self.atom(test) } else { self.reference(test) });
        self.term(open, TermKind::Guard(terms.into()), close)
    }

    fn refuse_tail(&mut self, args: &[Term]) {
        self.problems.extend(self.tail_bar(args).map(mistakes::tail_in_call));
    }

    pub fn text(&self, open: Token, tokens: Vec<Token>, close: Token) -> Term<'s> {
        self.term(open, TermKind::Text(tokens.into_iter().map(|token| self.literal(token)).collect()), close)
    }

    pub fn structure(&self, open: Token, features: Vec<(Name<'s>, Term<'s>)>, close: Token) -> Term<'s> {
        self.term(open, TermKind::Structure(features.into()), close)
    }

    pub fn lambda(&self, open: Token, params: Vec<Term<'s>>, goals: Vec<Term<'s>>, close: Token) -> Term<'s> {
        self.term(open, TermKind::Lambda(Box::new(Lambda { params, goals })), close)
    }

    pub fn prefix(&mut self, open: Token, terms: Vec<Term<'s>>, close: Token) -> Term<'s> {
        self.expression(self.term(open, TermKind::Tuple(terms.into()), close))
    }

    /// Reads a tuple, and those inside it, as prefix arithmetic.
    fn expression(&mut self, Term { kind, span }: Term<'s>) -> Term<'s> {
        let TermKind::Tuple(terms) = kind else { return Term { kind, span } };
        let mut terms = terms.into_iter();
        let first = terms.next().map_or(span, |first| first.span);
        let operator = match self.page.written(first) {
            "+" => Operator::Add,
            "-" => Operator::Sub,
            "*" => Operator::Mul,
            "/" => Operator::Div,
            "min" => Operator::Min,
            "max" => Operator::Max,
            _ => return Term { kind: self.refuse(self.page.unknown_operator(first)), span },
        };
        if terms.len() == 0 && matches!(operator, Operator::Min | Operator::Max) {
            return Term { kind: self.refuse(self.page.no_operands(first)), span };
        }
        Term { kind: TermKind::Arith(operator, terms.map(|term| self.expression(term)).collect()), span }
    }

    /// Folds `first op a op b…` from the left. A run of one operator becomes one term.
    pub fn chain(&mut self, first: Term<'s>, rest: Vec<(Operator, Term<'s>)>) -> Term<'s> {
        let mut rest = rest.into_iter().peekable();
        let mut left = first;
        while let Some((operator, second)) = rest.next() {
            let mut operands = vec![left, second];
            while let Some((_, operand)) = rest.next_if(|(next, _)| *next == operator) {
                operands.push(operand);
            }
            let span = Span { end: operands[operands.len() - 1].span.end, ..operands[0].span };
            left = self.operation(operator, operands, span);
        }
        left
    }

    pub fn unary(&mut self, sign: Token, operand: Term<'s>) -> Term<'s> {
        let span = Span { start: sign.start, ..operand.span };
        self.operation(sign.role.operator(), vec![operand], span)
    }

    fn operation(&mut self, operator: Operator, operands: Vec<Term<'s>>, span: Span) -> Term<'s> {
        let term = Term { kind: TermKind::Arith(operator, operands.into()), span };
        if height(&term) <= MAX_DEPTH {
            return term;
        }
        let at = self.tokens.partition_point(|token| token.start < span.start);
        let is_statement = |token: &&Token| matches!(token.role, Role::Set | Role::Change(_));
        let statement = self.tokens[..at].iter().rfind(is_statement).map_or(span, |&open| self.page.at(open));
        Term { kind: self.refuse(mistakes::too_deep(statement)), span }
    }

    pub fn annotation(&mut self, open: Token, terms: Vec<Term<'s>>, close: Token) {
        let span = self.page.span(open, close);
        if terms.is_empty() {
            self.problems.push(mistakes::empty_annotation(span));
        } else {
            self.annotations.push(Annotation { terms, span });
        }
    }

    pub fn item(&self, first: Token, kind: ItemKind<'s>, last: Token) -> Item<'s> {
        Item { kind, span: self.page.span(first, last) }
    }

    pub fn marker(&self, token: Token) -> Item<'s> {
        let Role::Marker(marker) = token.role else { unreachable!("the grammar matched a marker") };
        self.item(token, ItemKind::Marker(marker), token)
    }

    pub fn mention(&self, subject: Token, mut steps: Vec<Token>, further: Vec<Token>) -> Item<'s> {
        let last = *further.last().or(steps.last()).unwrap_or(&subject);
        let shows = steps.pop().into_iter().chain(further).map(|show| self.reference(show)).collect();
        let relations = steps.into_iter().map(|relation| self.reference(relation)).collect();
        self.item(subject, ItemKind::Mention { subject: self.reference(subject), relations, shows }, last)
    }

    pub fn call(&mut self, open: Token, callee: Token, args: Vec<Term<'s>>, close: Token) -> Item<'s> {
        self.refuse_tail(&args);
        self.item(open, ItemKind::Call(self.reference(callee), args), close)
    }

    /// `[inc G amount]` is `[set G = G + amount]`.
    pub fn change(&self, open: Token, global: Token, amount: Option<Term<'s>>, close: Token) -> Item<'s> {
        let amount = amount.unwrap_or_else(|| self.term(open, TermKind::Int(1), close));
        let sum = TermKind::Arith(open.role.operator(), Box::new([self.reference(global), amount]));
        self.item(open, ItemKind::Set(self.reference(global), self.term(open, sum, close)), close)
    }

    pub fn cool(&mut self, open: Token, calls: Option<Term<'s>>, close: Token) -> Item<'s> {
        let calls = match calls {
            None => 1,
            Some(Term { kind: TermKind::Int(calls), .. }) => calls,
            Some(other) => {
                self.refuse(mistakes::cool_needs_integer(other.span));
                1
            }
        };
        self.item(open, ItemKind::Cool(calls), close)
    }

    /// A `[case]` has a subject, which becomes the first argument of each test.
    pub fn block(
        &self,
        open: Token,
        subject: Option<Term<'s>>,
        arms: Vec<Branch<'s>>,
        end: Token,
    ) -> Item<'s> {
        let branches = arms.into_iter().map(|Branch { test, mut items }| {
            if let Some(mut test) = test {
                if let ItemKind::Call(_, args) = &mut test.kind {
                    args.splice(..0, subject.clone());
                }
                items.insert(0, *test);
            }
            items
        });
        let kind = if let Role::Block(kind) = open.role { kind } else { BlockKind::FirstOf };
        self.item(open, ItemKind::Block(kind, branches.collect()), end)
    }
}

/// How many operations deep a term is.
fn height(term: &Term) -> usize {
    match &term.kind {
        TermKind::Arith(_, operands) => 1 + operands.iter().map(height).max().unwrap_or(0),
        _ => 0,
    }
}
