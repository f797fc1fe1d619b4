//! Forms whose brackets balance, but which have the wrong shape.

use super::{BARRED_START, brief};
use crate::diagnostic::{Problem, Span};
use crate::syntax::ast::{DeclKind, Operator};
use crate::syntax::lexer::Lexeme;
use crate::syntax::page::Page;
use crate::syntax::token::{Role, Token};

const SEVERAL_WORDS: &str = "put several words in quotes, as \"old mill\", or join them, as `old_mill`";

pub fn number_too_large(at: Span) -> Problem {
    Problem::error("this number is too large")
        .at(at, "out of range")
        .help("give it a decimal point if it need not be exact, or make it a word if it is only a label")
}

pub fn tail_in_call(bar: Span) -> Problem {
    Problem::error("a call cannot have a `|` tail")
        .at(bar, "only a list can")
        .help("put the list in brackets of its own, as in `[Show [?first | ?rest]]`")
        .help(BARRED_START)
}

pub fn cool_needs_integer(at: Span) -> Problem {
    Problem::error("`cool` needs a whole number, written out")
        .at(at, "not a whole number")
        .help("`[cool 3]` rests this method for the next three calls")
}

pub fn empty_annotation(at: Span) -> Problem {
    Problem::error("these brackets are empty").at(at, "an annotation is due here").help("remove them")
}

pub fn needless_argument(kind: DeclKind, at: Span) -> Problem {
    let (message, fix) = match kind {
        DeclKind::Require => ("`require` takes one library", "give each library a line of its own"),
        _ => ("`initially` takes no arguments", "write `initially:` and then the body"),
    };
    Problem::error(message).at(at, "not expected").help(fix)
}

impl Page<'_> {
    pub fn unknown_operator(self, at: Span) -> Problem {
        let written = self.written(at);
        let problem = Problem::error(format!("`{}` is not an operator of `@( )`", brief(written)))
            .at(at, "`+`, `-`, `*`, `/`, `min` or `max` is due here");
        match written.split_at_checked(1) {
            Some((sign @ ("+" | "-"), number)) => {
                problem.help(format!("leave a space: `{sign} {}`", brief(number)))
            }
            _ => problem.help("the operator comes first, as in `@(+ ?n 1)`"),
        }
    }

    pub fn no_operands(self, operator: Span) -> Problem {
        let name = self.written(operator);
        Problem::error(format!("`{name}` needs at least one number"))
            .at(operator, "nothing follows it")
            .help(format!("write it as in `@({name} ?a ?b)`"))
    }

    /// An arm of a `[case]` has no test, or one without a colon.
    pub fn missing_test(self, after: Token, test: Option<Token>) -> Problem {
        let problem = match test {
            Some(test) => {
                Problem::error("this test of a `[case]` has no `:` after it").at(self.at(test), "the test")
            }
            None => Problem::error("this arm of a `[case]` has no test")
                .at(self.at(after), "a test is due after this"),
        };
        problem.help("a test is a task and a colon: `[case ?x] Number: … [or] [= cat]: … [else] … [end]`")
    }

    /// Explains the token that the grammar refused, given those before it.
    pub fn misshapen(self, before: &[Token], found: Token) -> Problem {
        let (open, inside) = enclosing(before).unwrap_or((found, &[]));
        let is_close = matches!(found.role, Role::Done | Role::Close);
        let form = Form { page: self, open, inside, found, is_close };
        match open.role {
            Role::Call | Role::Test => form.call(),
            Role::Guard => form.guard(),
            Role::Structure => form.structure(),
            Role::Set | Role::Change(_) | Role::Group => form.assignment(),
            Role::Lambda => form
                .error("this lambda has no `:` after its parameters", "the lambda ends here")
                .help("write it as in `!(lambda ?x: [Write ?x])`"),
            Role::Add | Role::RemoveNext => {
                let keyword = form.keyword();
                form.error(format!("`{keyword}` takes one value, then a global"), form.surprise()).help(
                    format!("write it as in `[{keyword} ?item Bag]`; a global's name starts with a capital"),
                )
            }
            Role::Case => form
                .error("`case` takes one value", form.surprise())
                .help("write it as in `[case ?x] Number: … [else] … [end]`"),
            _ => cool_needs_integer(self.at(found)),
        }
    }
}

/// The innermost bracket still open after these tokens, and the tokens inside it.
fn enclosing(tokens: &[Token]) -> Option<(Token, &[Token])> {
    let mut closed = 0;
    let at = tokens.iter().rposition(|token| {
        closed += i32::from(matches!(token.role, Role::Close | Role::Done)) - i32::from(token.role.opens());
        closed < 0
    })?;
    Some((tokens[at], &tokens[at + 1..]))
}

/// A form, as far as the token that does not fit it.
struct Form<'s, 't> {
    page: Page<'s>,
    open: Token,
    inside: &'t [Token],
    found: Token,
    /// The form ended too soon.
    is_close: bool,
}

impl Form<'_, '_> {
    fn error(&self, message: impl Into<String>, remark: &str) -> Problem {
        Problem::error(message).at(self.page.at(self.found), remark)
    }

    fn whole(&self, message: &str, remark: &str) -> Problem {
        Problem::error(message).at(self.page.span(self.open, self.found), remark)
    }

    fn surprise(&self) -> &'static str {
        if self.is_close { "something is missing before this" } else { "not expected here" }
    }

    fn written(&self) -> String {
        brief(self.page.slice(self.found))
    }

    fn keyword(&self) -> &str {
        self.page.slice(self.open).rsplit(|c: char| !c.is_alphabetic()).next().unwrap_or_default()
    }

    fn call(&self) -> Problem {
        if self.is_close {
            return self
                .whole("these brackets are empty", "a task's name is due inside")
                .help("name a task, or write `\\[\\]` to print the brackets");
        }
        self.error("a call must start with the name of a task", "not a name").help(match self.found.lexeme {
            Lexeme::OpenSquare => "give each call one pair of brackets, as in `[Greet ann] [Greet bo]`",
            Lexeme::Int | Lexeme::Float => {
                "a weight goes before a method's head; to print brackets, write `\\[` and `\\]`"
            }
            _ => "write it as in `[Greet ann]`; to print brackets, write `\\[` and `\\]`",
        })
    }

    fn guard(&self) -> Problem {
        self.error("a guard must start with the name of a task", self.surprise())
            .note("In a head, round brackets hold a test, as in `Size (> ?n 9): big`.")
            .help("for a list, use square brackets")
    }

    fn structure(&self) -> Problem {
        let previous = self.inside.last().copied().unwrap_or(self.open);
        match (self.page.slice(self.found), previous.role) {
            (mark @ ("," | ";"), _) if previous.role != Role::Name => self
                .error(format!("features are not separated by `{mark}`"), "remove this")
                .help("a space is enough, as in `{name: rex age: 3}`"),
            (_, Role::Name) => {
                let name = brief(self.page.slice(previous));
                Problem::error(format!("the feature `{name}` has no `:` after it"))
                    .at(self.page.at(previous), "read as the name of a feature")
                    .help(match self.inside.len() {
                        1 => format!("write `{name}:` and then its value"),
                        _ => format!("write `{name}:` and then its value; or, if it is part of a value, {SEVERAL_WORDS}"),
                    })
            }
            (_, Role::Colon) => self
                .error("this feature has no value", self.surprise())
                .help("give it one, or write `?` to leave it open"),
            (":", _) => Problem::error("the feature before this one has no value")
                .at(self.page.at(previous), "read as that value")
                .help("give it one, or write `?` to leave it open"),
            _ => self
                .error(
                    format!("`{}` cannot be the name of a feature", self.written()),
                    "a plain word is due here",
                )
                .help(format!("each feature is a name, a colon and one value; {SEVERAL_WORDS}")),
        }
    }

    fn assignment(&self) -> Problem {
        let keyword = self.keyword();
        let example = match self.open.role {
            Role::Change(Operator::Add) => "`[inc Gold]` or `[inc Gold 5]`",
            Role::Change(_) => "`[dec Gold]` or `[dec Gold 5]`",
            _ => "`[set Gold = 5]`",
        };
        let Some(&previous) = self.inside.last() else { return self.target(keyword, example) };
        let written = self.page.slice(previous);
        match previous.role {
            Role::Name if self.open.role == Role::Set => self
                .error(format!("`{keyword}` needs an `=` after `{}`", brief(written)), "`=` is due here")
                .help(format!("write it as in {example}")),
            Role::Equals | Role::Additive(_) | Role::Multiplicative(_) | Role::Unary(_) => {
                Problem::error(format!("this `{written}` has no value after it"))
                    .at(self.page.at(previous), "a value is due after this")
                    .help("add the value")
            }
            _ if written == "=" => Problem::error("this `=` is not needed")
                .at(self.page.at(previous), "remove this")
                .help(format!("write it as in {example}")),
            _ => self
                .error(
                    format!("`{}` follows a value with no operator between them", self.written()),
                    "not expected here",
                )
                .help(format!("the operators are `+ - * / // %`; {SEVERAL_WORDS}")),
        }
    }

    fn target(&self, keyword: &str, example: &str) -> Problem {
        let name = self.written();
        match self.found.lexeme {
            Lexeme::Word => self
                .error(format!("`{keyword}` cannot change `{name}`, which is a plain word"), "not a variable")
                .help(format!(
                    "start it with a capital to make it a global: `{}`",
                    crate::syntax::capitalised(&name)
                )),
            Lexeme::Var => self
                .error(format!("`{keyword}` changes only globals"), "this keeps its value once it has one")
                .help(format!(
                    "use a global, as in {example}, or a new variable: `[set ?next = {name} + 1]`"
                )),
            _ => self
                .error(format!("`{keyword}` needs a variable to change"), self.surprise())
                .help(format!("write it as in {example}")),
        }
    }
}
