//! The machine word: every value in 64 bits.
//!
//! The low three bits are a tag. Integers, floats and atoms are whole in the word, so two of them are
//! equal exactly when their bits are. The other tags point at a run of heap cells:
//!
//! ```text
//! pointer   address:32   length:24          flags:5  tag:3
//! atom      payload:32   detail:24          kind:5   tag:3
//! ```
//!
//! Invariant: every cell and stack slot always holds a well-formed word, even when it is stale. That
//! lets the collector work without being told which slots are live.

use crate::text::{Marker, Style};

/// A cell's place. The store has the negative addresses, and the heap proper the rest.
pub type Address = i32;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Word(pub u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tag {
    Int,
    /// A variable. It is unbound while its cell refers to itself.
    Ref,
    Atom,
    Float,
    /// A head and a tail.
    Pair,
    /// A proper list in consecutive cells, so its tail is another word over the same cells.
    Tuple,
    /// Names and values in turn, then a cell that links to the features gained later.
    Structure,
    /// A kind, a serial number that is its identity, and its contents.
    Object,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomKind {
    Symbol,
    Constant,
    Task,
    Builtin,
    Method,
    Frame,
    Marker,
    /// A float too large or small to fit in a word, kept as the symbol that spells it.
    WideFloat,
    /// Only in the output: takes back that many tokens before it.
    Rewind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObjectKind {
    Lambda,
    Table,
    MaxQueue,
    MinQueue,
}

const TAG: u64 = 0b111;
const COMPOUND: u64 = 0b100;
const TEXT: u64 = 1 << 3;
const ADDED: u64 = 1 << 4;
const OPEN: u64 = 1 << 5;
const DETAIL: u64 = 0xffff_ff00;
/// The exponent of the smallest float that fits in a word, shifted as in a float rotated left by one.
const FLOAT_BIAS: u64 = 896 << 53;

impl Word {
    pub const MAX_INT: i64 = (1 << 60) - 1;
    pub const MAX_LEN: usize = (1 << 24) - 1;

    pub const NIL: Word = Word::pointer(Tag::Tuple, 0, 0);
    pub const FALSE: Word = Word::atom(AtomKind::Constant, 0);
    pub const TRUE: Word = Word::atom(AtomKind::Constant, 1);
    pub const NULL: Word = Word::atom(AtomKind::Constant, 2);
    pub const EMPTY: Word = Word::atom(AtomKind::Constant, 3);
    /// The cursor of an enumeration that has not begun.
    pub const START: Word = Word::atom(AtomKind::Constant, 4);
    /// A global that was never set. It counts as open, so that one test finds every slow read.
    pub const UNSET: Word = Word::pointer(Tag::Object, 0, 0).opened();

    #[inline(always)]
    pub fn tag(self) -> Tag {
        match self.0 & TAG {
            0 => Tag::Int,
            1 => Tag::Ref,
            2 => Tag::Atom,
            3 => Tag::Float,
            4 => Tag::Pair,
            5 => Tag::Tuple,
            6 => Tag::Structure,
            _ => Tag::Object,
        }
    }

    #[inline(always)]
    pub fn is(self, tag: Tag) -> bool {
        self.0 & TAG == tag as u64
    }

    #[inline(always)]
    pub fn is_ref(self) -> bool {
        self.is(Tag::Ref)
    }

    #[inline(always)]
    pub fn is_compound(self) -> bool {
        self.0 & COMPOUND != 0
    }

    #[inline(always)]
    pub fn is_atomic(self) -> bool {
        0b1101 >> (self.0 & TAG) & 1 != 0
    }

    /// For integers known to be in range, such as counts.
    #[inline(always)]
    pub const fn int(n: i64) -> Word {
        Word((n << 3) as u64)
    }

    #[inline(always)]
    pub fn checked_int(n: i64) -> Option<Word> {
        n.checked_mul(8).map(|bits| Word(bits as u64))
    }

    #[inline(always)]
    pub fn count(n: usize) -> Word {
        Word::int(n as i64)
    }

    #[inline(always)]
    pub fn as_int(self) -> Option<i64> {
        self.is(Tag::Int).then_some(self.0 as i64 >> 3)
    }

    /// The number in a word made by [`Word::count`].
    #[inline(always)]
    pub fn index(self) -> usize {
        (self.0 >> 3) as usize
    }

    #[inline(always)]
    pub fn both_ints(self, other: Word) -> bool {
        (self.0 | other.0) & TAG == 0
    }

    #[inline(always)]
    pub fn both_atoms(self, other: Word) -> bool {
        self.is(Tag::Atom) && other.is(Tag::Atom)
    }

    /// Zero and the floats from about 1e-38 to 1e38 fit, with every bit of their precision.
    #[inline]
    pub fn narrow_float(x: f64) -> Option<Word> {
        let bits = x.to_bits().rotate_left(1).wrapping_sub(FLOAT_BIAS);
        if bits != 0 && bits >> 61 == 0 {
            Some(Word(bits << 3 | Tag::Float as u64))
        } else {
            (x == 0.0).then_some(Word(Tag::Float as u64))
        }
    }

    #[inline]
    pub fn as_narrow_float(self) -> Option<f64> {
        self.is(Tag::Float).then(|| match self.0 >> 3 {
            0 => 0.0,
            bits => f64::from_bits((bits + FLOAT_BIAS).rotate_right(1)),
        })
    }

    pub const fn bool(truth: bool) -> Word {
        if truth { Word::TRUE } else { Word::FALSE }
    }

    #[inline(always)]
    pub const fn atom(kind: AtomKind, payload: u32) -> Word {
        Word((payload as u64) << 32 | (kind as u64) << 3 | Tag::Atom as u64)
    }

    #[inline(always)]
    pub fn as_atom(self, kind: AtomKind) -> Option<u32> {
        (self.0 as u8 == Word::atom(kind, 0).0 as u8).then_some((self.0 >> 32) as u32)
    }

    pub fn is_symbol(self) -> bool {
        self.as_atom(AtomKind::Symbol).is_some()
    }

    pub const fn marker(marker: Marker) -> Word {
        Word::atom(AtomKind::Marker, marker as u32)
    }

    pub fn as_marker(self) -> Option<Marker> {
        self.as_atom(AtomKind::Marker).map(|index| Marker::ALL[index as usize])
    }

    /// An atom's second number: a method's position, or a token's style.
    #[inline(always)]
    pub fn detail(self) -> usize {
        (self.0 as u32 >> 8) as usize
    }

    #[inline(always)]
    pub fn with_detail(self, detail: usize) -> Word {
        Word(self.0 & !DETAIL | (detail as u64) << 8)
    }

    /// A symbol as a token of the output.
    #[inline(always)]
    pub fn styled(self, style: Style) -> Word {
        self.with_detail(style.0 as usize)
    }

    pub fn style(self) -> Style {
        Style(self.detail() as u8)
    }

    #[inline(always)]
    pub const fn pointer(tag: Tag, address: Address, len: usize) -> Word {
        Word((address as u64) << 32 | (len as u64) << 8 | tag as u64)
    }

    #[inline(always)]
    pub fn reference(address: Address) -> Word {
        Word::pointer(Tag::Ref, address, 1)
    }

    #[inline(always)]
    pub fn address(self) -> Address {
        (self.0 >> 32) as Address
    }

    /// How many cells a pointer covers.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.detail()
    }

    #[inline(always)]
    pub fn moved_to(self, address: Address) -> Word {
        Word(self.0 & 0xffff_ffff | (address as u64) << 32)
    }

    /// The first cell that a pointer owns, and how many. A text's styles lie just before its words.
    pub fn extent(self) -> (Address, usize) {
        if self.is_text() {
            (self.address().wrapping_sub(self.len() as Address), self.len() * 2)
        } else {
            (self.address(), self.len())
        }
    }

    #[inline(always)]
    pub fn is_nil(self) -> bool {
        self.0 & (TAG | DETAIL) == Tag::Tuple as u64
    }

    #[inline(always)]
    pub fn is_tuple_of(self, len: u16) -> bool {
        self.0 as u32 & (TAG | DETAIL) as u32 == Word::pointer(Tag::Tuple, 0, len as usize).0 as u32
    }

    #[inline(always)]
    pub fn is_text(self) -> bool {
        self.0 & (TAG | TEXT) == Tag::Tuple as u64 | TEXT
    }

    pub fn as_text(self) -> Word {
        Word(self.0 | TEXT)
    }

    /// Whether this list was stored by `add` or `removeNext`, and so prints in round brackets.
    pub fn is_added(self) -> bool {
        self.is_compound() && self.0 & ADDED != 0
    }

    pub fn with_added(self, added: bool) -> Word {
        Word(self.0 & !ADDED | if added { ADDED } else { 0 })
    }

    /// Whether this stored term holds variables or structures, and so must be copied to be used.
    #[inline(always)]
    pub fn is_open(self) -> bool {
        self.0 & (COMPOUND | OPEN) == COMPOUND | OPEN
    }

    pub const fn opened(self) -> Word {
        Word(self.0 | OPEN)
    }

    pub fn closed(self) -> Word {
        Word(self.0 & !OPEN)
    }

    /// Whether this term is known, without looking inside, to be ground and never to change.
    #[inline(always)]
    pub fn is_settled(self) -> bool {
        self.is_atomic() || (self.is_compound() && !self.is_open() && (self.address() < 0 || self.len() == 0))
    }
}
