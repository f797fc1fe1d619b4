//! What a program really does: its exact odds, the statistics of its samples, and its tests.
//!
//! All of it is built on the public [`Engine`](crate::Engine), and none of it reads or prints
//! anything, so an editor or a game's tools can use it as the command line does.

mod coverage;
mod histogram;
mod judge;
mod odds;
mod phrases;
mod script;
mod stats;
mod subject;

pub use coverage::{MethodUse, UnusedMethod};
pub use histogram::{Bin, Histogram};
pub use judge::Mismatch;
pub use odds::{Answer, Odds, Possibility, Tally};
pub use script::{Expectation, ExpectedChance, Script, Test};
pub use stats::{Count, Distribution, ErrorCount, Stats, Survey, kind_of};
pub use subject::{Subject, bindings_text, fingerprint, plain, shown};
