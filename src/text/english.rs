//! The spelling rules behind the English markers: `[a]`, `[s]`, `[is]` and `[has]`.

/// The subject that verbs agree with.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Subject {
    pub(super) person: Person,
    pub(super) plural: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Person {
    First,
    Second,
    #[default]
    Third,
}

impl Subject {
    pub(super) fn is_third_singular(self) -> bool {
        self.person == Person::Third && !self.plural
    }

    pub(super) fn be(self) -> &'static str {
        match (self.person, self.plural) {
            (Person::Third, false) => "is",
            (Person::First, false) => "am",
            _ => "are",
        }
    }

    pub(super) fn have(self) -> &'static str {
        if self.is_third_singular() { "has" } else { "have" }
    }
}

fn is_vowel(letter: u8) -> bool {
    matches!(letter, b'a' | b'e' | b'i' | b'o' | b'u')
}

fn is_consonant(letter: u8) -> bool {
    letter.is_ascii_lowercase() && !is_vowel(letter)
}

/// Whether the article before `word` is "an".
pub(super) fn takes_an(word: &str) -> bool {
    let mut start = [0; 6];
    for (slot, byte) in start.iter_mut().zip(word.bytes()) {
        *slot = byte.to_ascii_lowercase();
    }
    let letters_end_at = |length: usize| !word[length..].starts_with(char::is_alphabetic);
    match start {
        [b'h', ..] => {
            ["hour", "heir", "honest", "hono"].iter().any(|silent| start.starts_with(silent.as_bytes()))
        }
        [b'u', b'n', b'a' | b'e' | b'o' | b'u', ..] | [b'u', b'n', b'i', b'd' | b'm' | b'n', ..] => true,
        [b'e', b'u', ..] | [b'e', b'w', b'e', ..] => false,
        [b'u', second, third, ..] if is_consonant(second) && is_vowel(third) => false,
        [b'o', b'n', b'e', ..] => !letters_end_at(3),
        [b'o', b'n', b'c', b'e', ..] => !letters_end_at(4),
        [b'1', b'1' | b'8', third, ..] => !third.is_ascii_digit(),
        [first, ..] => is_vowel(first) || first == b'8',
    }
}

/// Inflects the word that starts at byte `start` and ends `text`. `ending` serves if no spelling rule does.
/// Returns where the new letters, all in lower case, begin.
pub(super) fn inflect(text: &mut String, start: usize, ending: &'static str) -> usize {
    let mut backwards = text[start..].bytes().rev().map(|byte| byte.to_ascii_lowercase());
    let (last, before) = (backwards.next().unwrap_or(0), backwards.next().unwrap_or(0));
    let ending = match (before, last) {
        (_, b'y') if is_consonant(before) => {
            text.pop();
            "ies"
        }
        (_, b'y') if is_vowel(before) => "s",
        (_, b's' | b'x' | b'z') | (b'c' | b's', b'h') => "es",
        _ => ending,
    };
    text.push_str(ending);
    text.len() - ending.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn articles_go_by_sound() {
        let an = "egg Elf hour HEIR honest honour urn uneasy uninvited unusual unimportant onerous oneé 8 80 11th \
                  18 11,000 u up ugly";
        let a = "pear horse honey unicorn unit ewe Euro one one-off once usual ukulele 110 180 7 1 y 你";
        for word in an.split_whitespace() {
            assert!(takes_an(word), "an {word}");
        }
        for word in a.split_whitespace() {
            assert!(!takes_an(word), "a {word}");
        }
    }
}
