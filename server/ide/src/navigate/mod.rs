//! Navigation in a module: names, outlines, calls, folding and highlighting.

pub mod calls;
mod definition;
pub mod dump_outline;
pub mod folding;
pub mod linked;
mod references;
pub mod rename;
mod selection;
pub mod semantic_tokens;
pub mod symbols;

pub use definition::{SourceLine, definitions, source_line};
pub use references::{Reference, references};
pub(crate) use references::{find_summarized_globals, search};
pub use selection::selection_ranges;
