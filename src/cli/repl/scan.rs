//! A rough lexer for text that is still being typed.
//!
//! It knows only what is needed to colour a line and to tell whether it is finished, and it
//! accepts anything. Mistakes are left for the real parser to explain.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    /// A word with a capital: a task or a global.
    Name,
    Variable,
    Number,
    /// `|a word|`, or a tag.
    Literal,
    /// A `|` whose partner has not been typed yet, and all that follows it.
    OpenLiteral,
    Comment,
    LineEnd,
    Mark,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
}

impl Token<'_> {
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    pub fn is_word(&self) -> bool {
        matches!(self.kind, Kind::Word | Kind::Name)
    }

    /// 1 for an opening bracket of any shape, -1 for a closing one, else 0.
    pub fn nesting(&self) -> isize {
        match self.text {
            "[" | "(" | "{" => 1,
            "]" | ")" | "}" => -1,
            _ => 0,
        }
    }
}

pub fn scan(text: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut rest = text;
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() && c != '\n');
        let Some((kind, length)) = first_token(rest) else { return tokens };
        tokens.push(Token { kind, text: &rest[..length], start: text.len() - rest.len() });
        rest = &rest[length..];
    }
}

fn first_token(text: &str) -> Option<(Kind, usize)> {
    let first = text.chars().next()?;
    let rest = &text[first.len_utf8()..];
    let line_length = || text.find('\n').unwrap_or(text.len());
    Some(match first {
        '\n' => (Kind::LineEnd, 1),
        '#' => (Kind::Comment, line_length()),
        '?' => (Kind::Variable, 1 + run_length(rest, is_word_character)),
        '|' if rest.starts_with(|c: char| !c.is_whitespace() && c != '?') => {
            match 1 + run_length(rest, |c| c != '|') {
                length if length < text.len() => (Kind::Literal, length + 1),
                length => (Kind::OpenLiteral, length),
            }
        }
        '<' if rest.starts_with(|c: char| c.is_alphabetic() || c == '/') => {
            text[..line_length()].find('>').map_or((Kind::Mark, 1), |end| (Kind::Literal, end + 1))
        }
        '\\' => word(text),
        _ if is_word_character(first) => word(text),
        _ => (Kind::Mark, first.len_utf8()),
    })
}

fn word(text: &str) -> (Kind, usize) {
    let length = run_length(text, is_word_character);
    if !text[..length].bytes().all(|byte| byte.is_ascii_digit()) {
        return (if text.starts_with(char::is_uppercase) { Kind::Name } else { Kind::Word }, length);
    }
    match text[length..].strip_prefix('.').map(|rest| rest.bytes().take_while(u8::is_ascii_digit).count()) {
        None | Some(0) => (Kind::Number, length),
        Some(decimals) => (Kind::Number, length + 1 + decimals),
    }
}

pub fn is_word_character(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// How many bytes at the start pass the test. A backslash and the character after it always do.
fn run_length(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    let mut escaped = false;
    let ends = |c: char| {
        let ends = !escaped && c != '\\' && !belongs(c);
        escaped = !escaped && c == '\\';
        ends
    };
    text.find(ends).unwrap_or(text.len())
}

/// The pairs of brackets, as indexes of tokens. Those never closed come last, outermost first.
pub fn brackets(tokens: &[Token]) -> Vec<(usize, Option<usize>)> {
    let mut pairs = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        // Round and curly brackets need not balance in text, so a square one closes them too.
        let partner = match token.text {
            "]" => open.iter().rposition(|&opener| tokens[opener].text == "["),
            ")" | "}" => open.last().filter(|&&opener| tokens[opener].text != "[").map(|_| open.len() - 1),
            _ => None,
        };
        if let Some(position) = partner {
            pairs.push((open[position], Some(index)));
            open.truncate(position);
        } else if token.nesting() > 0 {
            open.push(index);
        }
    }
    pairs.extend(open.into_iter().map(|opener| (opener, None)));
    pairs
}
