//! The phrases that a reader would meet again and again.
//!
//! Runs of three words are ranked by how many outputs hold them. Each is then widened for as long as
//! all its occurrences agree, so that one stock sentence is reported once and not as many fragments.

use std::cmp::Reverse;
use std::ops::Range;

use hashbrown::HashMap;

const SHORTEST: usize = 3;
/// Outputs are taken in until they hold this many words.
const MAX_WORDS: usize = 500_000;
/// How many bytes of one output are read.
const LONGEST_OUTPUT: usize = 1 << 20;
/// Stands where punctuation or a line end stops a phrase.
const STOP: u32 = u32::MAX;

#[derive(Default)]
pub struct Corpus {
    ids: HashMap<String, u32>,
    spellings: Vec<String>,
    words: Vec<u32>,
    /// For each word, the output that it is in.
    owners: Vec<u64>,
    pub outputs: u64,
}

impl Corpus {
    pub fn add(&mut self, text: &str) {
        if self.words.len() >= MAX_WORDS {
            return;
        }
        for line in text[..text.floor_char_boundary(LONGEST_OUTPUT)].lines() {
            for token in line.split_whitespace() {
                let word = token.trim_matches(['.', ',', ';', ':', '!', '?', '"', '“', '”', '(', ')', '—']);
                if !word.is_empty() {
                    let id = self.id(word);
                    self.words.push(id);
                }
                if word.is_empty() || !token.ends_with(word) {
                    self.words.push(STOP);
                }
            }
            self.words.push(STOP);
        }
        self.owners.resize(self.words.len(), self.outputs);
        self.outputs += 1;
    }

    fn id(&mut self, word: &str) -> u32 {
        *self.ids.entry_ref(word).or_insert_with(|| {
            self.spellings.push(word.into());
            self.spellings.len() as u32 - 1
        })
    }

    /// Phrases that are in more than one output, each with how many, commonest first.
    pub fn commonest(&self, top: usize) -> Vec<(String, u64)> {
        let run = |start: usize| &self.words[start..start + SHORTEST];
        let starts = 0..(self.words.len() + 1).saturating_sub(SHORTEST);
        let mut starts: Vec<_> = starts.filter(|&start| !run(start).contains(&STOP)).collect();
        starts.sort_by_key(|&start| run(start));
        let groups = starts.chunk_by(|&a, &b| run(a) == run(b));
        let mut groups: Vec<_> = groups.map(|group| (self.outputs_among(group), group)).collect();
        groups.sort_by_key(|&(outputs, group)| (Reverse(outputs), group[0]));

        let mut reported = vec![false; self.words.len()];
        let mut phrases = Vec::new();
        for (outputs, group) in groups {
            if outputs < 2 || phrases.len() == top {
                break;
            }
            if (0..SHORTEST as isize).all(|offset| is_fresh(group, offset, &reported)) {
                let spans = self.widened(group, &reported);
                spans.iter().for_each(|span| reported[span.clone()].fill(true));
                let words =
                    self.words[spans[0].clone()].iter().map(|&id| self.spellings[id as usize].as_str());
                phrases.push((words.collect::<Vec<_>>().join(" "), outputs));
            }
        }
        phrases
    }

    fn outputs_among(&self, starts: &[usize]) -> u64 {
        starts.chunk_by(|&a, &b| self.owners[a] == self.owners[b]).count() as u64
    }

    fn widened(&self, starts: &[usize], reported: &[bool]) -> Vec<Range<usize>> {
        let word = |start: usize, offset| start.checked_add_signed(offset).map_or(STOP, |at| self.words[at]);
        let agree = |offset: &isize| {
            let first = word(starts[0], *offset);
            first != STOP
                && starts.iter().all(|&start| word(start, *offset) == first)
                && is_fresh(starts, *offset, reported)
        };
        let before = (1..).map(|back: isize| -back).take_while(agree).count();
        let length = (0..).take_while(agree).count();
        starts.iter().map(|start| start - before..start + length).collect()
    }
}

/// Whether the word at this offset is, in most occurrences, no part of a phrase already reported.
fn is_fresh(starts: &[usize], offset: isize, reported: &[bool]) -> bool {
    2 * starts.iter().filter(|start| reported[start.wrapping_add_signed(offset)]).count() < starts.len()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_stock_phrase_is_reported_once_and_whole() {
        let mut corpus = super::Corpus::default();
        for name in ["Ann", "Bo", "Cy"] {
            corpus.add(&format!("{name} drew a long thin knife. No, not again, not again, not again."));
        }
        corpus.add("Di ran off home; Di ran off home.");
        assert_eq!(corpus.commonest(5), [("drew a long thin knife".into(), 3)]);
    }

    #[test]
    fn a_phrase_does_not_repeat_a_commoner_one() {
        let mut corpus = super::Corpus::default();
        for who in ["A knight of old", "A knight of old", "Nan"] {
            corpus.add(&format!("{who} came in cold"));
        }
        assert_eq!(corpus.commonest(5), [("came in cold".into(), 3), ("A knight of old".into(), 2)]);
    }

    #[test]
    fn only_the_first_words_are_searched() {
        let mut corpus = super::Corpus::default();
        // With the stop at its end, each output counts as a hundred words.
        let output = "word ".repeat(99);
        (0..6000).for_each(|_| corpus.add(&output));
        assert_eq!(corpus.outputs, 5000);
    }
}
