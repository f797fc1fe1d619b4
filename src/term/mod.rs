//! Terms: how values are laid out, unified, copied, compared and printed.
//!
//! Nothing here recurses. Every walk over a term keeps its own stack and spends from a [`Budget`],
//! which turns a cyclic or exponentially large term into an error.

mod budget;
mod compare;
mod copy;
mod heap;
mod list;
mod number;
mod print;
mod queue;
mod spellings;
mod structure;
mod symbols;
mod unify;
mod word;

pub use budget::Budget;
pub use compare::{Variables, mix};
pub use heap::{Heap, WINDOW};
pub use number::Number;
pub use print::{Names, Notation, Printer, needs_bars};
pub use spellings::Spellings;
pub use symbols::{Lifetime, Symbols};
pub use word::{Address, AtomKind, ObjectKind, Tag, Word};
