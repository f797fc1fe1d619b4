//! One view of lists, whether they are tuples, pairs or texts.

use super::{Heap, Tag, Word};
use crate::fault::Result;
use crate::text::Style;

/// The elements of a list in order. Afterwards, `rest` is how the list ended.
pub struct ListView<'h> {
    heap: &'h Heap,
    pub rest: Word,
    /// A list with more elements than the heap has cells must be cyclic.
    allowed: usize,
}

impl ListView<'_> {
    /// About how many elements have been taken.
    #[inline]
    pub fn passed(&self) -> usize {
        self.heap.size() + 1 - self.allowed
    }

    /// Hurries past the elements of a tuple that are plainly not this resolved item.
    #[inline(always)]
    pub fn pass_others(&mut self, item: Word) {
        if self.rest.is(Tag::Tuple) && item.is_atomic() {
            let count =
                self.heap.cells(self.rest).take_while(|&cell| cell != item && cell.is_atomic()).count();
            self.rest =
                Word::pointer(Tag::Tuple, self.rest.address() + count as i32, self.rest.len() - count);
            self.allowed -= count;
        }
    }
}

impl Iterator for ListView<'_> {
    type Item = Word;

    #[inline]
    fn next(&mut self) -> Option<Word> {
        self.allowed = self.allowed.checked_sub(1)?;
        let (head, tail) = self.heap.split(self.rest)?;
        self.rest = self.heap.resolve(tail);
        Some(self.heap.resolve(head))
    }
}

impl Heap {
    /// The head and tail of a resolved word, if it is a list that has them.
    #[inline(always)]
    pub fn split(&self, list: Word) -> Option<(Word, Word)> {
        let &[head, tail, ..] = self.window(list.address());
        if list.is(Tag::Pair) {
            Some((Word(head), Word(tail)))
        } else if list.is(Tag::Tuple) && list.len() > 0 {
            Some((Word(head), Word::pointer(Tag::Tuple, list.address() + 1, list.len() - 1)))
        } else {
            None
        }
    }

    #[inline]
    pub fn view(&self, list: Word) -> ListView<'_> {
        ListView { heap: self, rest: self.resolve(list), allowed: self.size() + 1 }
    }

    /// Passes up to `count` elements without visiting those of a tuple. Gives how many, and the rest.
    pub fn skip(&self, list: Word, count: usize) -> (usize, Word) {
        let mut view = self.view(list);
        let mut passed = 0;
        while passed < count && view.rest.is(Tag::Pair) && view.next().is_some() {
            passed += 1;
        }
        let rest = view.rest;
        if !rest.is(Tag::Tuple) {
            return (passed, rest);
        }
        let more = rest.len().min(count - passed);
        (passed + more, Word::pointer(Tag::Tuple, rest.address() + more as i32, rest.len() - more))
    }

    /// The length of a proper list, or of `empty`.
    pub fn list_len(&self, list: Word) -> Option<usize> {
        let (len, rest) = self.skip(list, usize::MAX);
        (rest.is_nil() || (len == 0 && rest == Word::EMPTY)).then_some(len)
    }

    pub fn elements(&self, list: Word) -> Option<Vec<Word>> {
        let mut elements = Vec::with_capacity(self.list_len(list)?);
        elements.extend(self.view(list));
        Some(elements)
    }

    #[inline(always)]
    pub fn pair(&mut self, head: Word, tail: Word) -> Word {
        let (address, cells) = self.allocate_window(2);
        [cells[0], cells[1]] = [head.0, tail.0];
        Word::pointer(Tag::Pair, address, 2)
    }

    pub fn list(&mut self, elements: &[Word]) -> Word {
        let (excess, rest) = elements.split_at(elements.len().saturating_sub(Word::MAX_LEN));
        let tuple = self.compound(Tag::Tuple, rest);
        excess.iter().rev().fold(tuple, |tail, &head| self.pair(head, tail))
    }

    /// A text of these tokens. Their styles are kept apart, where unification does not see them.
    pub fn text(&mut self, tokens: &[Word]) -> Result<Word> {
        if tokens.len() > Word::MAX_LEN {
            return Err(crate::fault::Fault::new(format!("a text cannot hold over {} words", Word::MAX_LEN)));
        }
        let styles = self.allocate(tokens.len() * 2);
        let words = styles + tokens.len() as i32;
        for (offset, token) in (0..).zip(tokens) {
            self.set(styles + offset, Word::count(token.detail()));
            self.set(words + offset, token.with_detail(0));
        }
        Ok(Word::pointer(Tag::Tuple, words, tokens.len()).as_text())
    }

    /// The styled tokens of a text.
    pub fn tokens(&self, text: Word) -> impl Iterator<Item = Word> {
        let styles = text.moved_to(text.extent().0);
        self.cells(text).zip(self.cells(styles)).map(|(word, style)| word.styled(Style(style.index() as u8)))
    }
}
