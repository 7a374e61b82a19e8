//! LLVM's targets: triples, data layouts, CPUs, features, and what each intrinsic requires.
//!
//! `cargo xtask targets generate` writes the tables in `data`. They are searched as text, so
//! nothing is built at start-up.

mod builtins;
mod features;
mod registers;
mod requirement;
mod subtarget;
mod table;
mod target;
mod triple;

pub use builtins::{find_builtin_intrinsic, list_builtins};
pub use features::{FeatureSet, FeatureTable, NameKind};
pub use requirement::{OLDEST_PROBED, Requirement, format_clauses, format_overload_key};
pub use subtarget::Subtarget;
pub use table::lines_from;
pub use target::Target;
pub use triple::{Architecture, Component, Triple, infer_data_layout};
