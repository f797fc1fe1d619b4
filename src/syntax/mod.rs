//! Source text into trees.
//!
//! Three stages read each declaration. The `lexer` cuts the text into tokens. The `context` layer decides
//! what each token is doing there, and makes brackets and blocks balance. The grammar, in `lalrpop/`, then
//! checks the shape of each form, while the `builder` makes the tree. Every message is worded in `mistakes`.
//!
//! Invariant: no tree is deep enough for a recursive pass over it to overflow the stack.

pub mod ast;
mod builder;
mod context;
mod hindsight;
mod lexer;
mod mistakes;
mod page;
mod plain;
mod spelling;
mod table;
#[cfg(test)]
mod tests;
mod token;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, unused_imports)]
    grammar
);

use std::collections::VecDeque;

use ast::{Decl, DeclKind, Item};
use builder::Builder;
use context::{Extent, Outline, Scanner};
pub use hindsight::{stranded_line, swallowed_head};
pub use mistakes::brief;
pub use page::ANNOTATIONS;
use page::Page;
use plain::Layout;
pub use plain::{Plain, PlainRows};
pub use spelling::{capitalised, tokenize_text};
pub use table::{TableEvent, parse_table};

use crate::diagnostic::{Problem, Severity};

/// The words that begin a statement, when they follow a `[` in text.
pub const STATEMENTS: &[&str] = &["set", "now", "inc", "dec", "add", "removeNext", "cool", "case"];

/// The words that steer a body when they stand alone in brackets, other than the markers.
pub const BLOCK_WORDS: &[&str] = &["randomly", "firstOf", "sequence", "or", "else", "then", "end", "once"];

/// How deep blocks and brackets may nest, and likewise the operations of one sum.
pub const MAX_DEPTH: usize = 200;

/// After this many errors the rest of a file is not read.
pub const MAX_ERRORS: usize = 100;

/// Reads a file, giving its declarations and its problems in order.
///
/// A declaration whose body is broken follows its problems, with no body. One whose head is broken is left out.
pub struct Parser<'s> {
    page: Page<'s>,
    scanner: Scanner<'s>,
    errors: ErrorCount,
    /// What has been read but not yet given.
    ready: VecDeque<Result<Decl<'s>, Problem>>,
    rows: PlainRows<'s>,
}

impl<'s> Parser<'s> {
    pub fn new(text: &'s str, file: u32) -> Self {
        let page = Page { text, file };
        let (errors, ready, rows) = Default::default();
        Parser { page, scanner: Scanner::new(page), errors, ready, rows }
    }

    /// The next batch of plain facts for this task, if that is what follows the declaration just given.
    pub fn plain_facts(&mut self, task: &str, arity: usize) -> Option<&PlainRows<'s>> {
        let mut position = self.scanner.position();
        position += usize::from(self.page.text[position..].starts_with('\n'));
        if !self.page.text[position..].starts_with(task) || !plain::is_plain_name(task) {
            return None;
        }
        let layout = Layout { name: task, has_weight: false, arity, separator: b' ' };
        self.rows.read(self.page, &mut position, layout).then(|| {
            self.scanner.seek::<()>(position);
            &self.rows
        })
    }
}

impl<'s> Iterator for Parser<'s> {
    type Item = Result<Decl<'s>, Problem>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.is_empty() && !self.scanner.is_finished() && !self.errors.is_too_many() {
            let outline = self.scanner.declaration();
            let mut declaration = outline.and_then(|outline| build(self.page, outline, &mut self.scanner));
            self.scanner.settle();
            if let Some(declaration) = declaration.as_mut().filter(|_| has_error(&self.scanner.problems)) {
                declaration.body.clear();
            }
            let problems = self.scanner.problems.drain(..).filter_map(|problem| self.errors.admit(problem));
            self.ready.extend(problems.map(Err).chain(declaration.map(Ok)));
        }
        self.ready.pop_front()
    }
}

/// Gives everything in a file to `each`.
pub fn parse<'s>(text: &'s str, file: u32, each: &mut dyn FnMut(Result<Decl<'s>, Problem>)) {
    Parser::new(text, file).for_each(each);
}

fn build<'s>(
    page: Page<'s>,
    Outline { kind, name, whole }: Outline,
    scanner: &mut Scanner,
) -> Option<Decl<'s>> {
    let mut builder = Builder::new(page, &scanner.tokens, &mut scanner.problems);
    let body = builder.body();
    let name = builder.name(name);
    let (annotations, mut args) = (builder.annotations, builder.args?);
    if matches!(kind, DeclKind::Initially | DeclKind::Require) && !args.is_empty() {
        scanner.problems.push(mistakes::needless_argument(kind, args[0].span));
        args.clear();
    }
    Some(Decl { annotations, kind, name, args, body, span: page.at(whole) })
}

/// Reads a query: a one-line body in which line ends are blanks.
pub fn parse_query<'s>(text: &'s str, file: u32) -> Result<Vec<Item<'s>>, Vec<Problem>> {
    let page = Page { text, file };
    let mut scanner = Scanner::new(page);
    scanner.lone_body(Extent::Query);
    let body = Builder::new(page, &scanner.tokens, &mut scanner.problems).body();
    scanner.settle();
    scanner.problems.truncate(MAX_ERRORS);
    if has_error(&scanner.problems) { Err(scanner.problems) } else { Ok(body) }
}

/// Where in its file a problem lies.
fn place(problem: &Problem) -> usize {
    problem.labels.first().map_or(0, |(span, _)| span.start as usize)
}

fn has_error(problems: &[Problem]) -> bool {
    problems.iter().any(|problem| problem.severity == Severity::Error)
}

/// Keeps a file that is not Step at all from burying its reader in messages.
#[derive(Default)]
struct ErrorCount(usize);

impl ErrorCount {
    fn is_too_many(&self) -> bool {
        self.0 >= MAX_ERRORS
    }

    /// The problem, if it is still worth giving.
    fn admit(&mut self, problem: Problem) -> Option<Problem> {
        if self.is_too_many() {
            return None;
        }
        self.0 += usize::from(problem.severity == Severity::Error);
        let last_words = || format!("That makes {MAX_ERRORS} errors, so the rest of this file was not read.");
        Some(if self.is_too_many() { problem.note(last_words()) } else { problem })
    }
}
