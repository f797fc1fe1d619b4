//! Priority queues: immutable leftist heaps that live in the store.
//!
//! A queue is an object holding its length and its root. A node is `[item priority age rank left
//! right]`, and `null` is the empty tree. Adding or removing copies only one short spine.

use super::{Heap, ObjectKind, Symbols, Tag, Word};

const ITEM: usize = 0;
const PRIORITY: usize = 1;
const AGE: usize = 2;
const RANK: usize = 3;
const LEFT: usize = 4;
const RIGHT: usize = 5;

impl Heap {
    /// All empty queues of one kind are the same value.
    pub fn empty_queue(&mut self, kind: ObjectKind) -> Word {
        self.stored(
            Tag::Object,
            &[Word::int(kind as i64), Word::int(-(kind as i64)), Word::int(0), Word::NULL],
        )
    }

    pub fn queue_kind(&self, word: Word) -> Option<ObjectKind> {
        self.object_kind(word).filter(|kind| matches!(kind, ObjectKind::MaxQueue | ObjectKind::MinQueue))
    }

    pub fn queue_len(&self, queue: Word) -> usize {
        self.cell(queue, 2).index()
    }

    /// The queue and the item must be frozen, and so is the result.
    pub fn enqueue(&mut self, queue: Word, item: Word, priority: Word, symbols: &Symbols) -> Word {
        let age = Word::int(self.next_serial());
        let node = self.stored(Tag::Tuple, &[item, priority, age, Word::int(1), Word::NULL, Word::NULL]);
        self.meld(queue, self.queue_len(queue) + 1, [self.cell(queue, 3), node], symbols)
    }

    /// The best item of a frozen queue, its priority, and the rest of the queue.
    pub fn dequeue(&mut self, queue: Word, symbols: &Symbols) -> Option<(Word, Word, Word)> {
        let len = self.queue_len(queue).checked_sub(1)?;
        let root = self.cell(queue, 3);
        let rest = self.meld(queue, len, [self.cell(root, LEFT), self.cell(root, RIGHT)], symbols);
        Some((self.cell(root, ITEM), self.cell(root, PRIORITY), rest))
    }

    /// A queue of the same kind as `queue` that holds both trees.
    fn meld(&mut self, queue: Word, len: usize, [mut a, mut b]: [Word; 2], symbols: &Symbols) -> Word {
        let kind = self.queue_kind(queue).unwrap_or(ObjectKind::MaxQueue);
        if len == 0 {
            return self.empty_queue(kind);
        }
        let mut spine = Vec::new();
        while a != Word::NULL && b != Word::NULL {
            if self.goes_first(b, a, kind, symbols) {
                (a, b) = (b, a);
            }
            spine.push(a);
            a = self.cell(a, RIGHT);
        }
        let mut tree = if a == Word::NULL { b } else { a };
        for node in spine.into_iter().rev() {
            let rank = |tree: Word| if tree == Word::NULL { 0 } else { self.cell(tree, RANK).index() };
            let mut cells: [Word; 6] = std::array::from_fn(|offset| self.cell(node, offset));
            cells[RIGHT] = tree;
            if rank(cells[LEFT]) < rank(tree) {
                cells.swap(LEFT, RIGHT);
            }
            cells[RANK] = Word::count(rank(cells[RIGHT]) + 1);
            tree = self.stored(Tag::Tuple, &cells);
        }
        let [kind, serial] = self.object_header(kind);
        self.stored(Tag::Object, &[kind, serial, Word::count(len), tree])
    }

    fn goes_first(&self, a: Word, b: Word, kind: ObjectKind, symbols: &Symbols) -> bool {
        let priority = |node| symbols.as_number(self.cell(node, PRIORITY));
        let order =
            priority(a).zip(priority(b)).and_then(|(a, b)| a.compare(b)).unwrap_or(std::cmp::Ordering::Equal);
        let order = if kind == ObjectKind::MaxQueue { order.reverse() } else { order };
        order.then(self.cell(a, AGE).cmp(&self.cell(b, AGE))).is_lt()
    }
}
