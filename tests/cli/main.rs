//! The commands, as a user drives them.
#![cfg(feature = "cli")]

mod bulk;
mod files;
mod odds;
mod run;
mod stats;
mod tools;
#[path = "../user/mod.rs"]
mod user;

/// One sample in four fails, and one in four stops with an error on line 4.
const RISKY: &str = "\
Main: [RandomIntegerInclusive 1 4 ?n] [> ?n 1] [Report ?n]
[fallible]
Report 2: two
Report 3: [Throw unlucky]
Report 4: four
[fallible] task Main.
";

/// Loops for ever in constant memory.
const ENDLESS: &str = "Spin: [Spin]\n";
