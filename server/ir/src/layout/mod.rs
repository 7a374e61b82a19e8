//! The data layout string, and the properties of target extension types.

mod data_layout;
mod parse;
mod target;

pub use data_layout::{DataLayout, PointerLayout};
pub use parse::{LayoutError, PointerEntry};
pub use target::{ParameterCounts, TargetProperties};
