//! Declarations that do not begin or end where their author meant them to.
//!
//! `ended_early` is the head of a one-line method that the line at fault seems meant to continue.

use super::brief;
use crate::diagnostic::Problem;
use crate::syntax::lexer::Lexeme;
use crate::syntax::page::{Page, Shape};
use crate::syntax::token::{Role, Token};

impl Page<'_> {
    /// `greedy_block` is a block that took the `[end]` which was meant for the method.
    pub fn missing_end(self, head: Token, greedy_block: Option<Token>, swallowed: usize) -> Problem {
        let method = brief(self.slice(head));
        let problem = match greedy_block {
            Some(block) => {
                Problem::warning(format!("this `{}` has no `[end]` of its own", brief(self.slice(block))))
                    .at(self.at(block), format!("it takes the `[end]` that was meant for `{method}`"))
                    .help("add `[end]` after the block's last branch")
            }
            None => Problem::warning(format!("`{method}` seems to be missing its `[end]`"))
                .at(self.at(head), "this body goes on until an `[end]`")
                .help("add a line with `[end]` where the body should stop"),
        };
        problem.at(self.line(swallowed), "so this line is read as part of its text")
    }

    /// A warning, if a comment seems meant as part of the text that `previous` ends.
    pub fn text_cut_off(self, comment: Token, previous: Option<Token>) -> Option<Problem> {
        let (start, line_end) = (comment.start as usize, self.line_end(comment.start as usize));
        let previous = previous.filter(|token| !self.text[token.end as usize..start].contains('\n'))?;
        let word = self.text[start + 1..line_end].split(char::is_whitespace).next()?;
        let ends_a_word =
            previous.end == comment.start && previous.role == Role::Literal && previous.lexeme.is_name();
        let is_a_label =
            word.starts_with('?') && word.len() > 1 || word.contains(|c: char| c.is_ascii_digit());
        let is_in_text = previous.role != Role::Marker(crate::text::Marker::Paragraph);
        let is_after_fact = previous.role == Role::Done && previous.lexeme == Lexeme::Dot;
        (is_in_text && !is_after_fact && (ends_a_word || is_a_label && !word.starts_with('['))).then(|| {
            Problem::warning("this `#` starts a comment, so the rest of the line is not printed")
                .at(self.between(start, line_end), "left out")
                .help("write `\\#` to print it; if it is a comment, put a space on each side of the `#`")
        })
    }

    pub fn unended_head(self, name: Token, line_end: Token, ended_early: Option<Token>) -> Problem {
        let start = name.start as usize;
        let head = self.text[start..line_end.start as usize].trim_end();
        let span = self.between(start, start + head.len());
        if ended_early.is_some() {
            return self.outside(Problem::error("this line belongs to no method").at(span, ""), ended_early);
        }
        let problem =
            Problem::error("this head does not end with `.` or `:`").at(span, "the line ends first");
        if let Some(hash) = self.comment_holding(start, ".:") {
            return self.blame_comment(
                problem,
                hash,
                if self.slice(line_end).contains(':') { ":" } else { "." },
            );
        }
        if let Some(wide) = head.chars().find(|c| "：。．".contains(*c)) {
            return problem
                .help(format!("`{wide}` does not end a head; type a plain `:` or `.` in its place"));
        }
        let next_line = self.lines_after(span.end as usize).find(|&line| !self.is_blank(line));
        let is_indented = |&line: &usize| self.indent(line) > self.indent(start);
        let ends_with_colon = |line| self.written(self.line(line)).ends_with(':');
        problem.help(if next_line.filter(is_indented).is_some_and(ends_with_colon) {
            "a head can go on to another line only inside brackets; join these lines"
        } else if next_line.is_some_and(|line| is_indented(&line) || self.shape(line) == Shape::End) {
            "end it with `:` to make the lines below its body"
        } else {
            "end it with `.` if it is a fact, or put a `:` between the head and its text"
        })
    }

    pub fn nameless(self, found: Token, ended_early: Option<Token>) -> Problem {
        if found.lexeme == Lexeme::CloseSquare {
            return self.stray(found);
        }
        if ended_early.is_some() {
            let problem =
                Problem::error("this line belongs to no method").at(self.line(found.start as usize), "");
            return self.outside(problem, ended_early);
        }
        let rest = &self.text[found.start as usize..];
        let is_foreign_comment = ["//", "/*", "%", ";", "--"].iter().any(|start| rest.starts_with(start));
        Problem::error(format!("a method cannot start with `{}`", brief(self.slice(found))))
            .at(self.at(found), "a task's name is due here")
            .help(if is_foreign_comment {
                "a comment starts with `#`"
            } else if rest.starts_with("{\\rtf") {
                "this file is rich text; save it again as plain text"
            } else {
                "start with the name, as in `Greet ?who: Hello, ?who.`"
            })
    }

    pub fn stranded(self, line: usize, head: Token) -> Problem {
        let problem = Problem::warning("this line defines a task of its own, which is never called");
        self.outside(problem.at(self.line(line), "not part of the method above"), Some(head))
    }

    pub fn second_fact(self, name: Token) -> Problem {
        Problem::warning("this is read as text, not as another fact")
            .at(self.at(name), "whatever follows a head's `.` is its body")
            .help("give each fact a line of its own")
    }

    pub fn dangling_annotation(self, annotations: Token, ended_early: Option<Token>) -> Problem {
        let problem = Problem::error("no method follows these brackets")
            .at(self.at(annotations), "outside a body, brackets annotate the next method");
        match ended_early {
            Some(_) => self.outside(problem, ended_early),
            None => problem.help(format!(
                "to run a call, put it in a method: `Main: {}`",
                brief(self.slice(annotations))
            )),
        }
    }

    /// An `[end]` or a separator stands between declarations.
    pub fn outside_method(self, word: Token, ended_early: Option<Token>) -> Problem {
        let problem = Problem::error(format!("this `{}` belongs to no method", brief(self.slice(word))))
            .at(self.at(word), "no body is open here");
        match ended_early {
            Some(_) => self.outside(problem, ended_early),
            None => problem
                .help("remove it; only a block, or a body that starts below its head, needs an `[end]`"),
        }
    }

    fn outside(self, problem: Problem, ended_early: Option<Token>) -> Problem {
        let Some(head) = ended_early else { return problem };
        problem.at(self.at(head), "this method has text after its colon, so it ends with its line").help(
            format!(
                "for a body of several lines, start a new line after `{}` and finish with `[end]`; \
             a body of one line needs no `[end]`",
                brief(self.slice(head))
            ),
        )
    }

    pub fn declaration_with_body(self, start: usize, name: Token, colon: Token) -> Problem {
        let keyword = self.text[start..name.start as usize].trim_end();
        let problem = Problem::error(format!("a `{keyword}` line cannot have a body"))
            .at(self.at(colon), "a `.` is due here");
        problem.help(match keyword {
            "predicate" | "fluent" => {
                format!("end the line with `.`, or write `[{keyword}]` in brackets to annotate a method")
            }
            "task" => "end the line with `.`, or remove `task` to define a method".into(),
            _ => "end the line with `.`".into(),
        })
    }
}
