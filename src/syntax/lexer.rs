//! Characters into lexemes. Nothing here depends on where in a program a lexeme stands.

use logos::Logos;

use super::token::Token;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(subpattern mark = r"[[\p{P}\p{S}]&&[\x00-\u{ffff}]--[_\\]]")]
#[logos(subpattern letter = r"[^\s\\[[\p{P}\p{S}]&&[\x00-\u{ffff}]--_]]|\\(?s:.)")]
#[logos(skip r"[\s--\n]+")]
pub enum Lexeme {
    #[regex(r"\^?(?&letter)+", priority = 1)]
    Word,
    /// A word that starts with a capital, perhaps after a `^`.
    Global,
    #[regex(r"\?(?&letter)*", priority = 2)]
    Var,
    #[regex(r"[+-]?[0-9]+|0x[0-9a-fA-F]+|0b[01]+", priority = 2)]
    Int,
    #[regex(r"[+-]?[0-9]+\.[0-9]+|[+-]\.[0-9]+")]
    Float,
    /// `|any text|`
    Barred,
    /// A `|` that should open a barred word, and has no partner.
    UnclosedBar,
    Tag,

    #[token("[")]
    OpenSquare,
    #[token("]")]
    CloseSquare,
    #[token("(")]
    OpenRound,
    #[token(")")]
    CloseRound,
    #[token("{")]
    OpenCurly,
    #[token("}")]
    CloseCurly,
    #[token("\"")]
    Quote,
    #[token("“")]
    OpenQuote,
    #[token("”")]
    CloseQuote,
    #[token(":")]
    Colon,
    #[token(".")]
    Dot,
    #[token("|")]
    Bar,
    #[token("#")]
    Hash,
    /// The punctuation that names a task.
    #[regex("=|<|>|<=|>=")]
    Comparison,
    #[token("<-")]
    #[regex(r"(?&mark)", priority = 0)]
    Punctuation,
    /// A `\` with nothing after it to escape.
    #[token("\\")]
    Backslash,

    /// A line end. It and the next two take in any comment that comes before them.
    #[token("\n")]
    NewLine,
    /// A line end with an empty line after it.
    Paragraph,
    EndOfText,
}

impl Lexeme {
    pub fn is_name(self) -> bool {
        matches!(self, Lexeme::Word | Lexeme::Global)
    }

    pub fn is_variable(self) -> bool {
        matches!(self, Lexeme::Global | Lexeme::Var)
    }

    pub fn is_line_end(self) -> bool {
        matches!(self, Lexeme::NewLine | Lexeme::Paragraph)
    }

    pub fn ends_line(self) -> bool {
        self.is_line_end() || self == Lexeme::EndOfText
    }
}

/// A cursor over source text. Looking ahead is done with a clone.
#[derive(Clone)]
pub struct Lexer<'s> {
    logos: logos::Lexer<'s, Lexeme>,
    /// No tag opens before here. Remembering it keeps a long line of `<a<a<a` from taking quadratic time.
    tagless_until: usize,
}

impl<'s> Lexer<'s> {
    pub fn new(text: &'s str, start: usize) -> Self {
        let mut logos = Lexeme::lexer(text);
        logos.bump(start);
        Lexer { logos, tagless_until: 0 }
    }

    pub fn position(&self) -> usize {
        self.logos.span().end
    }

    /// The text not yet read.
    pub fn rest(&self) -> &'s str {
        self.logos.remainder()
    }

    pub fn skip_to(&mut self, position: usize) {
        self.logos.bump(position - self.position());
    }

    pub fn next(&mut self) -> Token {
        let lexeme = self.read();
        let start = self.logos.span().start;
        let lexeme = match lexeme {
            Lexeme::Word if is_capitalised(self.logos.slice()) => Lexeme::Global,
            Lexeme::NewLine => self.line_end(),
            Lexeme::Hash => self.comment(),
            Lexeme::Bar => self.barred(),
            other => other,
        };
        Token::new(lexeme, start, self.position())
    }

    /// The next token inside brackets, where line ends are blanks.
    pub fn next_in_code(&mut self) -> Token {
        loop {
            let token = self.next();
            if !token.lexeme.is_line_end() {
                return token;
            }
        }
    }

    /// The next token of something that is not a program: it has no comments and no barred words.
    pub fn next_in_speech(&mut self) -> Token {
        Token::new(self.read(), self.logos.span().start, self.position())
    }

    #[inline]
    fn read(&mut self) -> Lexeme {
        match self.logos.next() {
            Some(Ok(Lexeme::Comparison)) if self.logos.slice() == "<" => self.tag(),
            Some(lexeme) => lexeme.unwrap_or(Lexeme::Punctuation),
            None => Lexeme::EndOfText,
        }
    }

    fn line_end(&self) -> Lexeme {
        if self.rest().starts_with('\n') { Lexeme::Paragraph } else { Lexeme::NewLine }
    }

    #[cold]
    fn comment(&mut self) -> Lexeme {
        let line_end = self.rest().find('\n');
        self.logos.bump(line_end.map_or(self.rest().len(), |at| at + 1));
        if line_end.is_some() { self.line_end() } else { Lexeme::EndOfText }
    }

    #[cold]
    fn barred(&mut self) -> Lexeme {
        if self.rest().chars().next().is_none_or(|next| next.is_whitespace() || next == '?') {
            return Lexeme::Bar;
        }
        let mut bytes = self.rest().bytes().enumerate();
        while let Some((at, byte)) = bytes.next() {
            if byte == b'\\' {
                bytes.next();
            } else if byte == b'|' {
                self.logos.bump(at + 1);
                return Lexeme::Barred;
            }
        }
        Lexeme::UnclosedBar
    }

    #[cold]
    fn tag(&mut self) -> Lexeme {
        let rest = self.rest();
        if self.position() >= self.tagless_until && rest.starts_with(|c: char| c.is_alphabetic() || c == '/')
        {
            let length = rest.find(['>', '\n']).unwrap_or(rest.len());
            if rest[length..].starts_with('>') {
                self.logos.bump(length + 1);
                return Lexeme::Tag;
            }
            self.tagless_until = self.position() + length;
        }
        Lexeme::Comparison
    }
}

fn is_capitalised(word: &str) -> bool {
    !matches!(word.as_bytes(), [b'a'..=b'z', ..])
        && word.strip_prefix('^').unwrap_or(word).starts_with(char::is_uppercase)
}
