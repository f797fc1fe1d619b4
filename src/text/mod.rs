//! From tokens to prose.
//!
//! A running program prints [tokens](Style) and [markers](Marker). Once a query has succeeded, a [`Renderer`]
//! turns them into a string, settling spaces, capitals, articles and verb endings. That happens last, so that
//! every rule works across method boundaries and backtracking never has to undo one.
//!
//! Nothing here knows about terms or the machine.

mod case;
mod class;
mod english;
mod format;
mod nouns;
mod render;
mod token;

pub use case::spell;
pub use class::{is_punctuation, joins_phrase};
pub use format::{FormatArg, format, write_float};
pub use nouns::{plural, singular};
pub use render::Renderer;
pub use token::{Marker, Style};
