//! Reads the output of `-print-after-all` and related options, and finds the passes that changed
//! each function. It parses no IR, and scans each distinct section once.

mod body;
mod dump;
mod heading;
mod history;
mod ir_lines;
mod log_markup;
mod numbers;

pub use body::{Content, FunctionText};
pub use dump::{Dump, DumpSection};
pub use heading::{Heading, contains_marker};
pub use history::{Change, ChangeId, ChangeKind, Direction, FunctionHistory};
pub use ir_lines::{is_entity, resembles_ir};
