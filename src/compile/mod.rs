//! From methods to bytecode, a little at a time.
//!
//! Nothing is compiled until it is reached. A task begins as a stub; reaching it compiles only the choice
//! among its methods, and each method is a stub in turn. A method goes through two stages: `expand` turns
//! its goals into a few simple operations, with built-ins that run goals written out in place, and `emit`
//! gives those slots and instructions.
//!
//! A task is compiled once for each pattern of arguments that its callers know to be new variables.
//! Such results are handed straight back, with no variable to make, bind or trail.

mod assemble;
mod calls;
mod code;
mod effects;
mod emit;
mod expand;
mod instr;
mod method;
mod op;
mod plan;
mod select;
mod switch;
mod terms;

pub use code::*;
pub use effects::Effects;
pub use expand::Expander;
pub use instr::*;
pub use op::{Branching, Op};
pub use plan::{Layer, Plan, Version};
pub use switch::TupleSwitch;

use crate::program::Definitions;
use crate::term::{Heap, Symbols};

/// How a call finds what to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    /// The first operand is the callee.
    Value,
    /// The first operand is a goal, and the others are added to it.
    Goal,
    /// The same, passing by any metatask.
    DirectGoal,
    /// A goal, and then the one method of its task to try.
    Method,
}

pub struct Compiler<'a> {
    pub defs: &'a Definitions,
    pub code: &'a mut Code,
    pub heap: &'a mut Heap,
    pub symbols: &'a mut Symbols,
}
