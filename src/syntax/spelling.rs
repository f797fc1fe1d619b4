//! What tokens spell: escapes, numbers, curled quotes, and which tokens of a text touch.

use std::borrow::Cow;

use super::ast::{Literal, TermKind};
use super::lexer::Lexeme;
use super::token::{Role, Token};
use crate::text::Style;

/// The characters that a token stands for, without its bars and backslashes.
#[inline]
pub fn characters(lexeme: Lexeme, written: &str) -> Cow<'_, str> {
    match lexeme {
        Lexeme::Word | Lexeme::Global | Lexeme::Var => unescaped(written),
        Lexeme::Barred => unescaped(&written[1..written.len() - 1]),
        Lexeme::OpenQuote => "“".into(),
        Lexeme::CloseQuote => "”".into(),
        _ => written.into(),
    }
}

/// The name of a variable or a task, without its `?` or `^`.
pub fn name(lexeme: Lexeme, written: &str) -> Cow<'_, str> {
    match lexeme {
        Lexeme::Var => unescaped(&written[1..]),
        Lexeme::Global => unescaped(written.strip_prefix('^').unwrap_or(written)),
        _ => characters(lexeme, written),
    }
}

#[inline]
fn unescaped(written: &str) -> Cow<'_, str> {
    if written.bytes().any(|byte| byte == b'\\') {
        without_backslashes(written).into()
    } else {
        written.into()
    }
}

#[cold]
fn without_backslashes(written: &str) -> String {
    let mut chars = written.chars();
    let next = || chars.next().and_then(|c| if c == '\\' { chars.next() } else { Some(c) });
    std::iter::from_fn(next).collect()
}

/// The value of a word that is a constant.
pub fn constant(word: &str) -> Option<TermKind<'static>> {
    match word {
        "true" => Some(TermKind::Bool(true)),
        "false" => Some(TermKind::Bool(false)),
        "null" => Some(TermKind::Null),
        "empty" => Some(TermKind::Empty),
        _ => None,
    }
}

/// The value of a well-formed integer, unless it is too large.
#[inline]
pub fn integer(written: &str) -> Option<TermKind<'static>> {
    if let (value, length) = leading_integer(written.as_bytes())
        && length == written.len()
    {
        return Some(TermKind::Int(value));
    }
    let value = match written.as_bytes() {
        [b'0', b'x', ..] => i64::from_str_radix(&written[2..], 16),
        [b'0', b'b', ..] => i64::from_str_radix(&written[2..], 2),
        _ => written.parse(),
    };
    value.ok().map(TermKind::Int)
}

/// The value and length of the digits that begin `bytes`. It stops after a leading zero, and before overflow.
#[inline]
pub fn leading_integer(bytes: &[u8]) -> (i64, usize) {
    const MOST_DIGITS: usize = 18;
    let (mut value, mut length) = (0, 0);
    let most = if bytes.first() == Some(&b'0') { 1 } else { MOST_DIGITS };
    while length < most
        && let Some(digit @ b'0'..=b'9') = bytes.get(length)
    {
        value = value * 10 + i64::from(digit - b'0');
        length += 1;
    }
    (value, length)
}

/// The value of a well-formed float, unless it is too large.
pub fn float(written: &str) -> Option<TermKind<'static>> {
    written.parse().ok().filter(|value: &f64| value.is_finite()).map(TermKind::Float)
}

/// A token as literal text, with a straight quote turned to face the words that it quotes.
pub fn literal(text: &str, token: Token) -> Token {
    let mut lexeme = token.lexeme;
    if lexeme == Lexeme::Quote {
        let before = text[..token.start as usize].chars().next_back();
        let after = text[token.end as usize..].chars().next();
        let follows_a_gap = before.is_none_or(|c| c.is_whitespace() || "([{".contains(c));
        let opens = after.is_some_and(|c| c.is_alphanumeric() || follows_a_gap && !c.is_whitespace());
        lexeme = if opens { Lexeme::OpenQuote } else { Lexeme::CloseQuote };
    }
    Token { lexeme, role: Role::Literal, ..token }
}

/// Records what each literal of one body, or of one quoted text, touches.
pub fn mark_touches(text: &str, tokens: &mut [Token]) {
    for at in 0..tokens.len() {
        let token = tokens[at];
        // Quoted text within a body has been marked already, by its own ends.
        if token.role != Role::Literal || token.style != Style::PLAIN {
            continue;
        }
        let is_hyphen = &text[token.range()] == "-";
        let before = at.checked_sub(1).map(|before| tokens[before]);
        let touches = |neighbour: Option<Token>| match neighbour {
            Some(other) if other.lexeme == Lexeme::Paragraph => false,
            Some(other) if other.role == Role::Text || other.role == Role::Close => false,
            Some(other) => other.end == token.start || other.start == token.end,
            None => is_hyphen,
        };
        let flag = |holds, style| if holds { style } else { Style::PLAIN };
        let joined = touches(before) && before.is_some_and(|before| before.role == Role::Literal);
        tokens[at].style = flag(touches(before), Style::TOUCHES_LEFT)
            | flag(touches(tokens.get(at + 1).copied()), Style::TOUCHES_RIGHT)
            | flag(joined, Style::JOINED);
    }
}

/// Any line, typed by a player, as the tokens of a text. No character has a special meaning.
pub fn tokenize_text(text: &str) -> Vec<Literal<'_>> {
    let mut lexer = super::lexer::Lexer::new(text, 0);
    let mut tokens: Vec<Token> = std::iter::repeat_with(|| lexer.next_in_speech())
        .take_while(|token| token.lexeme != Lexeme::EndOfText)
        .filter(|token| token.lexeme != Lexeme::NewLine)
        .map(|token| literal(text, token))
        .collect();
    mark_touches(text, &mut tokens);
    let spelt = |token: Token| match token.lexeme {
        Lexeme::OpenQuote | Lexeme::CloseQuote => characters(token.lexeme, ""),
        _ => text[token.range()].into(),
    };
    tokens.into_iter().map(|token| Literal { text: spelt(token), style: token.style }).collect()
}

/// A word with its first letter in upper case.
pub fn capitalised(word: &str) -> String {
    let mut chars = word.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}
