//! Brackets, quotes, bars and blocks that do not pair up.

use super::{BARRED_START, brief};
use crate::diagnostic::{Problem, Span};
use crate::suggest::closest;
use crate::syntax::MAX_DEPTH;
use crate::syntax::lexer::{Lexeme, Lexer};
use crate::syntax::page::Page;
use crate::syntax::token::{Role, Token};

pub fn too_deep(at: Span) -> Problem {
    Problem::error(format!("this is nested more than {MAX_DEPTH} deep"))
        .at(at, "too deep")
        .help("move the inner part into a task or a variable of its own")
}

impl Page<'_> {
    /// `found` is where it became clear that `open` has no partner.
    pub fn unclosed(self, open: Token, found: Token) -> Problem {
        let (opener, closer) = match open.lexeme {
            Lexeme::OpenSquare => ("[", "]"),
            Lexeme::OpenCurly => ("{", "}"),
            Lexeme::OpenRound => (self.slice(open), ")"),
            Lexeme::OpenQuote => ("“", "”"),
            Lexeme::UnclosedBar => ("|", "|"),
            _ => ("\"", "\""),
        };
        let start = open.start as usize;
        let mut problem = Problem::error(format!("this `{opener}` is never closed"))
            .at(self.between(start, start + opener.len()), format!("no `{closer}` matches it"));
        if let Some(hash) = self.comment_holding(start, closer) {
            return self.blame_comment(problem, hash, closer);
        }
        if matches!(found.lexeme, Lexeme::CloseSquare | Lexeme::CloseRound | Lexeme::CloseCurly) {
            problem = problem.at(self.at(found), format!("`{closer}` was due before this"));
        }
        let before = &self.text[self.line_start(start)..start];
        if open.lexeme == Lexeme::UnclosedBar && ["| ", "|?"].iter().any(|bar| before.contains(bar)) {
            problem = problem.help(BARRED_START);
        }
        problem.help(format!("add the missing `{closer}`; to mean the character itself, write `\\{opener}`"))
    }

    /// The `#` of a comment that comes after `at` on its line, and holds one of the `wanted` characters.
    pub(super) fn comment_holding(self, at: usize, wanted: &str) -> Option<usize> {
        let mut lexer = Lexer::new(&self.text[..self.line_end(at)], at);
        let comment = std::iter::repeat_with(|| lexer.next()).find(|token| token.lexeme.ends_line())?;
        let words = self.slice(comment).strip_prefix('#')?;
        let is_remark = words.starts_with(char::is_whitespace);
        (!is_remark && words.contains(|c| wanted.contains(c))).then_some(comment.start as usize)
    }

    pub(super) fn blame_comment(self, problem: Problem, hash: usize, hidden: &str) -> Problem {
        problem
            .at(
                self.between(hash, self.line_end(hash)),
                format!("`#` starts a comment, which hides the `{hidden}`"),
            )
            .help("write `\\#` for a `#` that does not start a comment")
    }

    pub fn stray(self, token: Token) -> Problem {
        let (closer, opener) = match token.lexeme {
            Lexeme::CloseSquare => ("]", "["),
            Lexeme::CloseRound => (")", "("),
            Lexeme::CloseCurly => ("}", "{"),
            _ => {
                return Problem::error("this `\\` has nothing after it")
                    .at(self.at(token), "it should make the next character ordinary")
                    .help("remove it, or write `\\\\` for a backslash");
            }
        };
        Problem::error(format!("this `{closer}` closes nothing"))
            .at(self.at(token), format!("no `{opener}` matches it"))
            .help(format!(
                "remove it or add the `{opener}`; to mean the character itself, write `\\{closer}`"
            ))
    }

    pub fn quoted_bracket(self, bracket: Token) -> Problem {
        Problem::error("quoted text cannot hold square brackets")
            .at(self.at(bracket), "nothing is called inside quotes")
            .help("make the call outside the quotes, or write `\\[` and `\\]` for the brackets themselves")
    }

    pub fn runaway_bar(self, word: Token) -> Problem {
        let (start, end) = (word.start as usize, word.end as usize);
        Problem::warning("this `|` opens a word that runs on into later methods")
            .at(self.between(start, start + 1), "the word starts here")
            .at(self.between(end - 1, end), "and ends only here")
            .help("close it with another `|`; to mean the character itself, write `\\|`")
    }

    /// `one_line_head` is given if the block goes on below a body that ended with its line.
    pub fn unclosed_block(self, block: Token, one_line_head: Option<Token>) -> Problem {
        let opening = brief(self.slice(block));
        let problem = Problem::error(format!("this `{opening}` has no `[end]`"));
        match one_line_head {
            Some(head) => problem
                .at(self.at(block), "the body ends with this line, so the block must too")
                .help(format!(
                    "to use several lines, start a new line after `{}`, and give the block and the method \
                     an `[end]` each",
                    brief(self.slice(head))
                )),
            None => {
                problem.at(self.at(block), "the block starts here").help("add `[end]` after its last branch")
            }
        }
    }

    pub fn outside_block(self, separator: Token, before: &[Token]) -> Problem {
        let problem =
            Problem::error(format!("this `{}` is not inside a block", brief(self.slice(separator))))
                .at(self.at(separator), "no block is open here");
        let misspelt_opener = before.windows(2).rev().find_map(|pair| {
            let openers = ["randomly", "firstOf", "sequence", "case"];
            let name = Some(pair[1]).filter(|_| pair[0].role == Role::Call)?;
            Some((name, *closest(self.slice(name), openers).first()?))
        });
        match misspelt_opener {
            Some((name, meant)) => problem.at(self.at(name), "read as a call").help(format!("did you mean `{meant}`?")),
            None => problem.help(
                "start the alternatives with `[randomly]`, `[firstOf]` or `[sequence]`, and finish with `[end]`",
            ),
        }
    }

    pub fn after_end(self, token: Token) -> Problem {
        Problem::error("nothing may follow the `[end]` of the body")
            .at(self.at(token), "the body has already ended")
            .help("remove the `[end]`, or open the block that it was meant to close")
    }
}
