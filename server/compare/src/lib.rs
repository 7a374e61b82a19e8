//! Compares modules, extracts functions and hides metadata.
//!
//! These need only syntax trees, so they lower nothing and also work on invalid modules.

mod align;
mod canonical;
mod debug_info;
mod diff;
mod extract;
mod index;
mod strip;
mod words;

pub use align::{Listing, NameOccurrence};
pub use debug_info::{DEBUG_MODULE_FLAGS, is_debug_list};
pub use diff::{DiffOptions, Difference, compare_modules};
pub use extract::{Callees, extract_function};
pub use index::{FunctionEntry, ModuleIndex};
pub use strip::{StrippedText, strip_metadata};
