//! What kind of token a piece of text is. Only its content counts, not where it came from.

use unicode_general_category::{GeneralCategory, get_general_category};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    Word,
    /// Clings to the token before it.
    Closer,
    /// Clings to the token after it.
    Opener,
    /// A closer if a clitic follows, and otherwise a mark.
    Apostrophe,
    /// Spaced as it was written.
    Mark,
    Tag,
}

impl Class {
    #[inline(always)]
    pub(super) fn of(token: &str) -> Class {
        if token.bytes().next().is_some_and(|first| first.is_ascii_alphanumeric()) {
            Class::Word
        } else {
            Class::of_any(token)
        }
    }

    fn of_any(token: &str) -> Class {
        let mut chars = token.chars();
        match (chars.next(), chars.next()) {
            (Some('.' | ',' | ';' | ':' | '!' | '?' | ')' | ']' | '}' | '”' | '%' | '…'), None) => {
                Class::Closer
            }
            (Some('(' | '[' | '{' | '“'), None) => Class::Opener,
            (Some('\'' | '’'), None) => Class::Apostrophe,
            (Some(only), None) if is_punctuation(only) => Class::Mark,
            (Some('<' | '>'), _) if matches!(token, "<=" | ">=" | "<-") => Class::Mark,
            (Some('<'), Some(second)) if (second == '/' || second.is_alphabetic()) && closes_last(token) => {
                Class::Tag
            }
            _ => Class::Word,
        }
    }
}

/// Whether a tag that opens `token` ends exactly where the token does.
fn closes_last(token: &str) -> bool {
    token.strip_suffix('>').is_some_and(|inside| !inside.contains(['>', '\n']))
}

/// Whether `word` is the tail of a contraction or a possessive, if it follows an apostrophe.
pub(super) fn is_clitic(word: &str) -> bool {
    matches!(word, "s" | "d" | "m" | "t" | "ll" | "re" | "ve")
}

/// Whether a character is a token by itself, instead of part of a word.
pub fn is_punctuation(c: char) -> bool {
    use GeneralCategory::*;
    if c.is_ascii() {
        return c.is_ascii_punctuation() && !matches!(c, '_' | '\\');
    }
    c <= '\u{FFFF}'
        && matches!(
            get_general_category(c),
            ConnectorPunctuation
                | DashPunctuation
                | OpenPunctuation
                | ClosePunctuation
                | InitialPunctuation
                | FinalPunctuation
                | OtherPunctuation
                | MathSymbol
                | CurrencySymbol
                | ModifierSymbol
                | OtherSymbol
        )
}

/// Whether a literal token may be part of a [`Style::PHRASE`](super::Style::PHRASE).
pub fn joins_phrase(token: &str) -> bool {
    !token.is_empty() && Class::of(token) == Class::Word && !is_clitic(token) && !token.contains(' ')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn punctuation_stops_at_the_basic_plane() {
        assert!("$+<^`|~¿—…“€©☃。".chars().all(is_punctuation));
        assert!(!"a7_\\é你🐉 \u{301}".chars().any(is_punctuation));
    }

    #[test]
    fn a_tag_is_the_whole_token() {
        for tag in ["<b>", "</b>", "<a id=\"x\">", "<é>"] {
            assert_eq!(Class::of(tag), Class::Tag, "{tag}");
        }
        for word in ["<b>x</b>", "<b", "<3>", "<>", "<a\nb>", "--", "..."] {
            assert_eq!(Class::of(word), Class::Word, "{word}");
        }
    }

    #[test]
    fn only_ordinary_words_join_a_phrase() {
        assert!(["ale", "Mr", "3rd", "old_mill", "élan"].into_iter().all(joins_phrase));
        assert!(!["", "s", "ll", ".", "-", "<b>", "<=", "ice age"].into_iter().any(joins_phrase));
    }
}
