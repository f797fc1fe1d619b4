//! The call record: the methods entered on the current path, for the tasks that anything asks about.
//!
//! Each entry is chained to the one before it of the same task, and to the one before it with the same
//! arguments. Calls with more than atoms and short lists of them share one chain for each task.

use hashbrown::HashMap;

use crate::term::{Heap, Word, mix};

/// A position in the record, plus one. 0 is the end of a chain.
pub type Link = usize;

/// A longer list is not hashed, or recursion down one would be quadratic.
const SHORT: usize = 8;

#[derive(Clone, Copy)]
pub struct Entry {
    /// `[Task args…]`, or `null` where a method was left.
    pub call: Word,
    pub method: Word,
    /// The entry of the method that called this one, or that was returned to.
    pub caller: Link,
    /// The keys of its two chains, and the entries before it in them.
    chains: [(u64, Link); 2],
}

#[derive(Clone, Default)]
pub struct Record {
    pub entries: Vec<Entry>,
    newest: HashMap<u64, Link>,
}

/// Where a search has got to in two chains at once.
#[derive(Clone, Copy)]
pub struct Search {
    /// Which of an entry's links to follow; `None` for every entry.
    chain: Option<usize>,
    pub next: [Link; 2],
}

fn task_key(task: Word) -> u64 {
    mix(1, task)
}

fn loose_key(task: Word) -> u64 {
    mix(2, task)
}

fn exact_key(heap: &Heap, call: Word) -> Option<u64> {
    heap.list_len(call)?;
    let add = |hash, part: Word| part.is_atomic().then(|| mix(hash, part));
    heap.view(call).try_fold(3, |hash, part| {
        let is_short_list = || heap.skip(part, SHORT).1.is_nil();
        add(hash, part).or_else(|| is_short_list().then(|| heap.view(part).try_fold(!hash, add))?)
    })
}

impl Record {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn bytes(&self) -> usize {
        size_of::<Entry>() * self.len()
    }

    /// The entry of the method that is running. This is right only if methods are recorded as left.
    pub fn running(&self) -> Link {
        self.entries.last().map_or(0, |last| if last.call == Word::NULL { last.caller } else { self.len() })
    }

    pub fn push(&mut self, heap: &Heap, call: Word, method: Word, caller: Link) -> Link {
        let task = heap.view(call).next().unwrap_or(Word::NULL);
        let keys = [task_key(task), exact_key(heap, call).unwrap_or(loose_key(task))];
        let link = self.len() + 1;
        let chains = keys.map(|key| (key, self.newest.insert(key, link).unwrap_or(0)));
        self.entries.push(Entry { call, method, caller, chains });
        link
    }

    #[inline(never)]
    pub fn truncate(&mut self, len: usize) {
        for entry in self.entries.drain(len..).rev() {
            for (key, earlier) in entry.chains {
                _ = if earlier == 0 { self.newest.remove(&key) } else { self.newest.insert(key, earlier) };
            }
        }
    }

    /// Starts on the entries that might unify with a call.
    pub fn search(&self, heap: &Heap, call: Word) -> Search {
        let newest = |key: u64| self.newest.get(&key).copied().unwrap_or(0);
        match (heap.view(call).next().filter(|task| !task.is_ref()), exact_key(heap, call)) {
            (Some(task), Some(key)) => {
                Search { chain: Some(1), next: [newest(key), newest(loose_key(task))] }
            }
            (Some(task), None) => Search { chain: Some(0), next: [newest(task_key(task)), 0] },
            (None, _) => Search { chain: None, next: [self.len(), 0] },
        }
    }

    /// The next entry of a search, newest first.
    pub fn advance(&self, search: &mut Search) -> Option<Link> {
        loop {
            let side = usize::from(search.next[1] > search.next[0]);
            let link = search.next[side];
            let entry = self.entries.get(link.checked_sub(1)?)?;
            search.next[side] = search.chain.map_or(link - 1, |chain| entry.chains[chain].1);
            if entry.call != Word::NULL {
                return Some(link);
            }
        }
    }

    pub fn each_root(&mut self, visit: &mut impl FnMut(&mut Word)) {
        self.entries.iter_mut().for_each(|entry| visit(&mut entry.call));
    }
}
