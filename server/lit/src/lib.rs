//! Parses a lit test as lit, `sed`, `split-file` and FileCheck do. It runs nothing.
//!
//! All ranges are byte offsets into the test's text.

pub mod filecheck;
mod formatting;
pub mod inputs;
pub mod limits;
pub mod lines;
pub mod link_commands;
mod programs;
pub mod script;
pub mod sed;
pub mod shell;
pub mod split_file;

pub use formatting::depends_on_layout;
pub use programs::{is_ir_tool, is_llvm_tool};
pub use script::{Command, Script};
