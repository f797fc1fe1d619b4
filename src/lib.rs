//! Quickstep runs Step, a logic language for generating text, characters and stories.
//!
//! A [`Loader`] makes a [`Program`] from sources. A program is immutable and can be shared between threads;
//! each thread starts an [`Engine`] of its own, which runs queries and keeps their state.
//!
//! ```
//! use quickstep::{Loader, Source, Value};
//!
//! let source = Source::new("inn.step", "Greet ?who: Welcome, ?who!\nRoom ann 4.");
//! let mut engine = Loader::new().source(source).load()?.engine();
//!
//! let solution = engine.run("[Room ?guest 4] [Greet ?guest]")?.expect("there is a solution");
//! assert_eq!(solution.text, "Welcome, ann!");
//! assert_eq!(solution.get("guest"), Some(&Value::from("ann")));
//! # Ok::<(), quickstep::Error>(())
//! ```
//!
//! The library reads no files and no clock, and starts no threads. A host gives it sources and a seed.

#![deny(unsafe_code)]
#![warn(missing_docs)]

pub mod analysis;
mod builtins;
mod compile;
mod diagnostic;
mod engine;
mod fault;
mod flags;
mod load;
mod program;
mod stdlib;
mod suggest;
mod syntax;
mod term;
mod text;
mod value;
mod vm;

#[cfg(doctest)]
#[doc = include_str!("../book/src/embedding.md")]
struct EmbeddingExamples;

pub use builtins::Message;
pub use diagnostic::{Diagnostic, Place, Severity, Source, Text};
pub use engine::{
    Bindings, Engine, Error, Loader, MethodInfo, Outcome, Program, Progress, Snapshot, Solution,
};
pub use fault::ErrorKind;
pub use program::{Origin, TaskInfo};
pub use stdlib::standard_libraries;
pub use syntax::ANNOTATIONS;
pub use value::Value;
pub use vm::{Coverage, Event, Interrupt, Limits, MethodId, Observer, Port};
