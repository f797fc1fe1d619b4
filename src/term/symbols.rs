//! Words, each stored once and known by a number.
//!
//! A program's words are shared by all its engines. Those that a query brings or makes belong to one
//! engine, and are freed when the collector no longer finds them.

use std::hash::BuildHasher;
use std::sync::Arc;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::{AtomKind, Word};

const LOCAL: u32 = 1 << 31;

/// How long a word is kept even if no term holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lifetime {
    Term,
    /// Until the compiled code is thrown away.
    Code,
    Program,
}

#[derive(Clone)]
pub struct Symbols {
    hasher: DefaultHashBuilder,
    shared: Arc<Shared>,
    local: Vec<Option<Local>>,
    local_ids: HashTable<u32>,
    vacant: Vec<u32>,
    local_bytes: usize,
}

#[derive(Clone, Default)]
struct Shared {
    text: String,
    ranges: Vec<(u32, u32)>,
    /// Each id with the low half of its hash, so that growing the table reads no text.
    ids: HashTable<(u32, u32)>,
}

impl Shared {
    #[inline]
    fn text(&self, id: u32) -> &str {
        let (start, end) = self.ranges[id as usize];
        &self.text[start as usize..end as usize]
    }
}

#[derive(Clone)]
struct Local {
    text: Box<str>,
    lifetime: Lifetime,
    reached: bool,
}

fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

fn local_text(local: &[Option<Local>], index: u32) -> &str {
    local[index as usize].as_ref().map_or("", |symbol| &symbol.text)
}

fn cost(text: &str) -> usize {
    text.len() + 2 * size_of::<Local>()
}

/// Words that the machine itself must recognise.
impl Word {
    pub const BLANK: Word = Word::atom(AtomKind::Symbol, 0);
    pub const HYPHEN: Word = Word::atom(AtomKind::Symbol, 1);
    pub const SLASH: Word = Word::atom(AtomKind::Symbol, 2);
    pub const BANG: Word = Word::atom(AtomKind::Symbol, 3);
}

impl Default for Symbols {
    fn default() -> Symbols {
        let mut symbols = Symbols {
            hasher: DefaultHashBuilder::default(),
            shared: Arc::default(),
            local: Vec::new(),
            local_ids: HashTable::new(),
            vacant: Vec::new(),
            local_bytes: 0,
        };
        for text in ["", "-", "/", "!"] {
            symbols.id(text, Lifetime::Program);
        }
        symbols
    }
}

impl Symbols {
    #[inline(always)]
    pub fn text(&self, id: u32) -> &str {
        if id & LOCAL == 0 { self.shared.text(id) } else { local_text(&self.local, id & !LOCAL) }
    }

    #[inline(always)]
    pub fn as_str(&self, word: Word) -> Option<&str> {
        word.as_atom(AtomKind::Symbol).map(|id| self.text(id))
    }

    /// A word made while running.
    pub fn word(&mut self, text: &str) -> Word {
        self.intern(text, Lifetime::Term)
    }

    pub fn intern(&mut self, text: &str, lifetime: Lifetime) -> Word {
        Word::atom(AtomKind::Symbol, self.id(text, lifetime))
    }

    pub(super) fn id(&mut self, text: &str, lifetime: Lifetime) -> u32 {
        let hash = self.hasher.hash_one(text);
        let short = hash as u32;
        let same = |&(id, other): &(u32, u32)| other == short && self.shared.text(id) == text;
        if let Some(&(id, _)) = self.shared.ids.find(widen(short), same) {
            return id;
        }
        if let Some(&index) = self.local_ids.find(hash, |&index| local_text(&self.local, index) == text) {
            if let Some(symbol) = &mut self.local[index as usize] {
                symbol.lifetime = symbol.lifetime.max(lifetime);
            }
            return index | LOCAL;
        }
        if lifetime == Lifetime::Program {
            self.add_shared(text, short)
        } else {
            self.add_local(text, hash, lifetime)
        }
    }

    fn add_shared(&mut self, text: &str, hash: u32) -> u32 {
        let shared = Arc::make_mut(&mut self.shared);
        let (id, start) = (shared.ranges.len() as u32, shared.text.len() as u32);
        shared.text.push_str(text);
        shared.ranges.push((start, shared.text.len() as u32));
        shared.ids.insert_unique(widen(hash), (id, hash), |&(_, hash)| widen(hash));
        id
    }

    fn add_local(&mut self, text: &str, hash: u64, lifetime: Lifetime) -> u32 {
        let index = self.vacant.pop().unwrap_or_else(|| {
            self.local.push(None);
            self.local.len() as u32 - 1
        });
        self.local[index as usize] = Some(Local { text: text.into(), lifetime, reached: false });
        self.local_ids
            .insert_unique(hash, index, |&index| self.hasher.hash_one(local_text(&self.local, index)));
        self.local_bytes += cost(text);
        index | LOCAL
    }

    /// The memory held by this engine's own words.
    #[inline]
    pub fn bytes(&self) -> usize {
        self.local_bytes
    }

    /// Notes that a live term holds this word.
    #[inline]
    pub fn reach(&mut self, word: Word) {
        if let Some(id) = word.as_atom(AtomKind::Symbol).or(word.as_atom(AtomKind::WideFloat))
            && id & LOCAL != 0
            && let Some(Some(symbol)) = self.local.get_mut((id & !LOCAL) as usize)
        {
            symbol.reached = true;
        }
    }

    /// Frees the words that were not reached since the last sweep.
    pub fn sweep(&mut self) {
        self.local_ids.retain(|&mut index| {
            let slot = &mut self.local[index as usize];
            let unused = |symbol: &mut Local| {
                !std::mem::take(&mut symbol.reached) && symbol.lifetime == Lifetime::Term
            };
            if let Some(symbol) = slot.take_if(unused) {
                self.local_bytes -= cost(&symbol.text);
                self.vacant.push(index);
            }
            slot.is_some()
        });
    }

    /// Lets go of the words that only compiled code needed.
    pub fn release_code(&mut self) {
        for symbol in self.local.iter_mut().flatten().filter(|symbol| symbol.lifetime == Lifetime::Code) {
            symbol.lifetime = Lifetime::Term;
        }
    }
}
