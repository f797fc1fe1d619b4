//! The renderer: tokens in, prose out, in one pass.
//!
//! Three rules look ahead. `[a]` depends on the next word, an apostrophe on whether a clitic follows, and the
//! space before a tag on the token after it. The renderer writes its best guess, notes the place, and patches the
//! output when it knows. A patch moves only what was written since the last word, and each place is patched at
//! most once, so the whole takes linear time.
//!
//! Invariant: while `steady` is true nothing waits for a patch, the mode is sentence case, and a word would get a
//! space before it. The fast paths rely on that, and must print what the general path would.

use std::{error, fmt, mem};

use super::case::{Case, Place, SMALL_WORDS, is_respelt, write_spelt};
use super::class::{Class, is_clitic};
use super::english::{Person, Subject, inflect, takes_an};
use super::{Marker, Style};

/// A `[restoreCase]` came when there was no case marker to undo.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnbalancedCase;

impl fmt::Display for UnbalancedCase {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(
            "`[restoreCase]` has no case marker before it to undo, such as `[titleCase]` or `[allCaps]`",
        )
    }
}

impl error::Error for UnbalancedCase {}

/// The last thing printed, tags aside.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Last {
    #[default]
    Nothing,
    Word,
    Closer,
    FullStop,
    /// An opener, or a forced space.
    Opener,
    Mark {
        touches: bool,
    },
    LineBreak,
    ParagraphBreak,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Sentence {
    #[default]
    LineStart,
    Inside,
    /// After `.`, `?` or `!`. A space will start the next sentence.
    Ended,
    Starting,
}

/// The tags since the last other token.
#[derive(Clone, Copy, Debug)]
struct Tags {
    start: usize,
    /// Where the first opening tag is, and so where a space would go.
    first_opening: Option<usize>,
    /// All were written directly after the literal token before them.
    joined: bool,
    /// Those written in one run with the last of them touch whatever stands before that run.
    touch_left: bool,
}

/// An apostrophe that was printed as a mark, and may yet turn out to be a closer.
#[derive(Clone, Copy, Debug)]
struct Apostrophe {
    space_at: Option<usize>,
}

/// An "a" that may yet become "an".
#[derive(Clone, Copy, Debug)]
struct Article {
    end: usize,
    letter: char,
}

/// Turns a stream of tokens and markers into prose.
#[derive(Debug, Default)]
pub struct Renderer {
    out: String,
    steady: bool,
    last: Last,
    /// Where the last word or phrase begins. Meaningful only while `last` is `Word`.
    word_start: usize,
    sentence: Sentence,
    tags: Option<Tags>,
    apostrophe: Option<Apostrophe>,
    article: Option<Article>,
    wants_fresh_line: bool,
    case: Case,
    outer_cases: Vec<Case>,
    unbalanced: bool,
    subject: Subject,
    /// Room to respell a token in, kept so that no token allocates.
    spelling: String,
}

impl Renderer {
    pub fn new() -> Renderer {
        Renderer::default()
    }

    /// A renderer whose first word gets no capital.
    pub fn mid_sentence() -> Renderer {
        Renderer { sentence: Sentence::Inside, ..Renderer::default() }
    }

    /// Makes room for this much more output.
    pub fn reserve(&mut self, bytes: usize) {
        self.out.reserve(bytes);
    }

    #[inline(always)]
    pub fn token(&mut self, text: &str, style: Style) {
        match *text.as_bytes() {
            _ if !self.steady => self.any_token(text, style),
            [first, ..]
                if first.is_ascii_alphanumeric() && !style.has(Style::JOINED) && !is_respelt(text, style) =>
            {
                self.ordinary_word(text);
            }
            [b'.'] => self.full_stop(),
            [b','] => {
                self.out.push(',');
                self.close(Last::Closer, false);
            }
            _ => self.any_token(text, style),
        }
    }

    pub fn marker(&mut self, marker: Marker) {
        match marker {
            Marker::NewLine => self.line_break("\n", Last::LineBreak),
            Marker::Paragraph if self.directly_after(Last::ParagraphBreak) => {}
            Marker::Paragraph => self.line_break("\n\n", Last::ParagraphBreak),
            Marker::FreshLine => {
                self.wants_fresh_line =
                    !self.directly_after(Last::LineBreak) && !self.directly_after(Last::ParagraphBreak);
            }
            Marker::ForceSpace => {
                self.settle_fresh_line();
                self.separator(" ", Last::Opener, Sentence::Inside);
            }
            Marker::SentenceCase => self.push_case(Case::Sentence),
            Marker::VerbatimCase => self.push_case(Case::Verbatim),
            Marker::CapitalizeAll => self.push_case(Case::CapitalizeAll),
            Marker::TitleCase => self.push_case(Case::Title),
            Marker::AllCaps => self.push_case(Case::Upper),
            Marker::AllLower => self.push_case(Case::Lower),
            Marker::RestoreCase => match self.outer_cases.pop() {
                Some(outer) => self.case = outer,
                None => self.unbalanced = true,
            },
            Marker::A | Marker::An => {
                self.any_token("a", Style::PLAIN);
                let letter = if self.case == Case::Upper { 'N' } else { 'n' };
                self.article = Some(Article { end: self.out.len(), letter });
            }
            Marker::FirstPerson => self.subject.person = Person::First,
            Marker::SecondPerson => self.subject.person = Person::Second,
            Marker::ThirdPerson => self.subject.person = Person::Third,
            Marker::Singular => self.subject.plural = false,
            Marker::Plural => self.subject.plural = true,
            Marker::Is => self.any_token(self.subject.be(), Style::PLAIN),
            Marker::Has => self.any_token(self.subject.have(), Style::PLAIN),
            Marker::S => self.verb_ending("s"),
            Marker::Es => self.verb_ending("es"),
        }
        self.update_steady();
    }

    pub fn finish(self) -> Result<String, UnbalancedCase> {
        if self.unbalanced { Err(UnbalancedCase) } else { Ok(self.out) }
    }

    #[inline]
    fn update_steady(&mut self) {
        self.steady = matches!(self.last, Last::Word | Last::Closer | Last::FullStop)
            && self.case == Case::Sentence
            && self.tags.is_none()
            && self.article.is_none()
            && !self.wants_fresh_line;
    }

    /// The fast path, for a word that starts with an ASCII letter or digit.
    #[inline]
    fn ordinary_word(&mut self, word: &str) {
        self.out.push(' ');
        let start = self.out.len();
        self.out.push_str(word);
        if self.sentence != Sentence::Inside {
            self.out[start..=start].make_ascii_uppercase();
            self.sentence = Sentence::Inside;
        }
        self.word_start = start;
        self.last = Last::Word;
    }

    #[inline(never)]
    fn any_token(&mut self, text: &str, style: Style) {
        if is_respelt(text, style) {
            let mut spelt = mem::take(&mut self.spelling);
            spelt.clear();
            write_spelt(&mut spelt, text, style);
            self.spelt_token(&spelt, style);
            self.spelling = spelt;
        } else {
            self.spelt_token(text, style);
        }
    }

    #[inline(never)]
    fn spelt_token(&mut self, text: &str, style: Style) {
        if text.is_empty() {
            return;
        }
        self.settle_fresh_line();
        if style.has(Style::PHRASE) {
            self.phrase(text, style);
        } else {
            match Class::of(text) {
                Class::Word => self.word(text, style),
                Class::Closer => self.closer(text),
                Class::Opener => {
                    self.space_unless(self.is_joined(style));
                    self.out.push_str(text);
                    self.last = Last::Opener;
                }
                Class::Apostrophe => self.apostrophe = Some(Apostrophe { space_at: self.mark(text, style) }),
                Class::Mark => _ = self.mark(text, style),
                Class::Tag => self.tag(text, style),
            }
        }
        self.update_steady();
    }

    fn phrase(&mut self, words: &str, mut style: Style) {
        if !matches!(self.case, Case::Title | Case::CapitalizeAll) {
            return self.word(words, style);
        }
        for word in words.split(' ') {
            self.word(word, mem::take(&mut style));
        }
    }

    #[inline(always)]
    fn word(&mut self, word: &str, style: Style) {
        let place = match self.apostrophe {
            Some(apostrophe) if is_clitic(word) => {
                if let Some(space) = apostrophe.space_at {
                    self.out.remove(space);
                }
                self.clear_pending();
                Place::Clitic
            }
            _ => {
                self.space_unless(self.is_joined(style));
                if let Some(article) = self.article.take()
                    && takes_an(word)
                {
                    self.out.insert(article.end, article.letter);
                }
                match self.sentence {
                    Sentence::LineStart | Sentence::Starting => Place::StartsSentence,
                    Sentence::Inside | Sentence::Ended => Place::Inside,
                }
            }
        };
        self.word_start = self.out.len();
        self.case.write(&mut self.out, word, place);
        self.last = Last::Word;
        self.sentence = Sentence::Inside;
    }

    fn closer(&mut self, closer: &str) {
        if closer == "." {
            self.full_stop();
        } else {
            self.out.push_str(closer);
            self.close(Last::Closer, matches!(closer, "?" | "!"));
        }
        self.clear_pending();
    }

    #[inline]
    fn full_stop(&mut self) {
        let ends_sentence = match self.last {
            Last::Word => !self.after_abbreviation(),
            last => last != Last::FullStop,
        };
        self.out.push('.');
        self.close(Last::FullStop, ends_sentence);
    }

    #[inline]
    fn close(&mut self, last: Last, ends_sentence: bool) {
        self.last = last;
        if self.sentence != Sentence::LineStart {
            self.sentence = if ends_sentence { Sentence::Ended } else { Sentence::Inside };
        }
    }

    /// Whether the last word is a title such as `Mr`, or the last letter of something like `e.g`.
    #[inline]
    fn after_abbreviation(&self) -> bool {
        let word = self.last_word();
        if self.out[..self.word_start].ends_with('.') && word.strip_prefix(char::is_alphabetic) == Some("") {
            return true;
        }
        matches!(word.as_bytes().last(), Some(b'r' | b's'))
            && ["Mr", "Mrs", "Ms", "Dr"].iter().any(|title| ends_with_word(word, title))
    }

    /// The last word or phrase, as printed.
    #[inline]
    fn last_word(&self) -> &str {
        &self.out[self.word_start..self.tags.map_or(self.out.len(), |tags| tags.start)]
    }

    /// Returns where the space before the mark went, if it got one.
    fn mark(&mut self, mark: &str, style: Style) -> Option<usize> {
        let touches_left = touches_left(style, self.tags);
        let space_at = self.space_unless(touches_left);
        self.out.push_str(mark);
        self.last = Last::Mark { touches: style.has(Style::TOUCHES_RIGHT) };
        space_at
    }

    fn tag(&mut self, tag: &str, style: Style) {
        let here = self.out.len();
        let tags = Tags {
            start: self.tags.map_or(here, |tags| tags.start),
            first_opening: (self.tags.and_then(|tags| tags.first_opening))
                .or((!tag.starts_with("</")).then_some(here)),
            joined: self.is_joined(style),
            touch_left: touches_left(style, self.tags),
        };
        // In `<b>*</b> x` the mark touches its own tag, but not what lies beyond.
        if let Last::Mark { touches } = &mut self.last
            && tags.joined
        {
            *touches &= style.has(Style::TOUCHES_RIGHT);
        }
        self.tags = Some(tags);
        self.out.push_str(tag);
    }

    /// Whether only tags stand between a token and the literal text before it.
    fn is_joined(&self, style: Style) -> bool {
        style.has(Style::JOINED) && self.tags.is_none_or(|tags| tags.joined)
    }

    /// Separates the next token from the last, if either wants that. Returns where the space went.
    #[inline(always)]
    fn space_unless(&mut self, clings: bool) -> Option<usize> {
        self.apostrophe = None;
        let first_opening = self.tags.take().and_then(|tags| tags.first_opening);
        if clings
            || !matches!(
                self.last,
                Last::Word | Last::Closer | Last::FullStop | Last::Mark { touches: false }
            )
        {
            return None;
        }
        if self.sentence == Sentence::Ended {
            self.sentence = Sentence::Starting;
        }
        let at = first_opening.unwrap_or(self.out.len());
        if at == self.out.len() {
            self.out.push(' ')
        } else {
            self.out.insert(at, ' ')
        }
        Some(at)
    }

    fn directly_after(&self, last: Last) -> bool {
        self.last == last && self.tags.is_none() && !self.wants_fresh_line
    }

    fn settle_fresh_line(&mut self) {
        if self.wants_fresh_line {
            self.line_break("\n", Last::LineBreak);
        }
    }

    fn line_break(&mut self, line_ends: &str, last: Last) {
        self.wants_fresh_line = false;
        if self.last != Last::Nothing {
            self.separator(line_ends, last, Sentence::LineStart);
        }
    }

    fn separator(&mut self, white_space: &str, last: Last, sentence: Sentence) {
        self.out.push_str(white_space);
        self.last = last;
        self.sentence = sentence;
        self.clear_pending();
    }

    /// Lets every guess stand.
    fn clear_pending(&mut self) {
        self.tags = None;
        self.apostrophe = None;
        self.article = None;
    }

    fn push_case(&mut self, case: Case) {
        self.outer_cases.push(mem::replace(&mut self.case, case));
    }

    fn verb_ending(&mut self, ending: &'static str) {
        if !self.subject.is_third_singular() || !self.directly_after(Last::Word) {
            return;
        }
        // "Up" is a small word, but "Ups" is not.
        if self.case == Case::Title
            && let Some(small) = SMALL_WORDS.iter().find(|small| ends_with_word(self.last_word(), small))
        {
            let start = self.out.len() - small.len();
            self.out[start..=start].make_ascii_uppercase();
        }
        let added = inflect(&mut self.out, self.word_start, ending);
        if self.case == Case::Upper {
            self.out[added..].make_ascii_uppercase();
        }
    }
}

/// Whether a token touches what stands before it, looking through any `tags` written as part of it.
fn touches_left(style: Style, tags: Option<Tags>) -> bool {
    if style.has(Style::JOINED) {
        tags.is_none_or(|tags| tags.touch_left)
    } else {
        style.has(Style::TOUCHES_LEFT)
    }
}

fn ends_with_word(phrase: &str, word: &str) -> bool {
    phrase.strip_suffix(word).is_some_and(|before| before.is_empty() || before.ends_with(' '))
}

#[cfg(test)]
mod tests;
