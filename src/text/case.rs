//! Capitals: the case modes, and how one token is spelt.

use std::borrow::Cow;

use super::Style;

/// What a case marker does to the words after it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Case {
    #[default]
    Sentence,
    Verbatim,
    CapitalizeAll,
    Title,
    Upper,
    Lower,
}

/// Where a word stands, as far as capitals care.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    StartsSentence,
    Inside,
    Clitic,
}

/// The words that title case leaves alone inside a sentence.
pub(super) const SMALL_WORDS: [&str; 22] = [
    "a", "an", "the", "and", "but", "for", "nor", "or", "so", "yet", "as", "if", "at", "by", "in", "of",
    "off", "on", "per", "to", "up", "via",
];

impl Case {
    #[inline]
    pub(super) fn write(self, out: &mut String, word: &str, place: Place) {
        match (self, place) {
            (Case::Upper, _) => out.extend(word.chars().flat_map(char::to_uppercase)),
            // A Greek sigma depends on its neighbours, so this cannot go letter by letter.
            (Case::Lower, _) if word.contains('Σ') => out.push_str(&word.to_lowercase()),
            (Case::Lower, _) => out.extend(word.chars().flat_map(char::to_lowercase)),
            (Case::Verbatim, _) | (_, Place::Clitic) | (Case::Sentence, Place::Inside) => out.push_str(word),
            (Case::Title, Place::Inside) if SMALL_WORDS.contains(&word) => out.push_str(word),
            _ => write_capitalized(out, word),
        }
    }
}

pub(super) fn write_capitalized(out: &mut String, word: &str) {
    let mut chars = word.chars();
    match chars.next() {
        Some(first) if first.is_ascii() => out.push(first.to_ascii_uppercase()),
        first => out.extend(first.into_iter().flat_map(char::to_uppercase)),
    }
    out.push_str(chars.as_str());
}

/// Whether `style` makes a token print differently from its `text`.
#[inline]
pub(super) fn is_respelt(text: &str, style: Style) -> bool {
    style.has(Style::CAPITAL) || (style.has(Style::SPACED) && text.bytes().any(|byte| byte == b'_'))
}

pub(super) fn write_spelt(out: &mut String, text: &str, style: Style) {
    let spaced = style.has(Style::SPACED);
    let mut chars = text.chars().map(|c| if spaced && c == '_' { ' ' } else { c });
    if style.has(Style::CAPITAL) {
        out.extend(chars.next().into_iter().flat_map(char::to_uppercase));
    }
    out.extend(chars);
}

/// A token's own spelling, before any sentence or case marker affects it.
pub fn spell(text: &str, style: Style) -> Cow<'_, str> {
    if !is_respelt(text, style) {
        return Cow::Borrowed(text);
    }
    let mut spelt = String::with_capacity(text.len());
    write_spelt(&mut spelt, text, style);
    Cow::Owned(spelt)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spelling_follows_the_style() {
        assert_eq!(spell("old_mill", Style::PLAIN), "old_mill");
        assert_eq!(spell("old_mill", Style::SPACED), "old mill");
        assert_eq!(spell("élan_vital", Style::CAPITAL), "Élan_vital");
        assert_eq!(spell("old_mill", Style::SPACED | Style::CAPITAL), "Old mill");
        assert_eq!(spell("", Style::CAPITAL), "");
    }
}
