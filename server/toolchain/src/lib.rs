//! Finds and runs the user's LLVM tools.
//!
//! Only an explicit user action may run one. Their paths come from a flag, the editor's trusted
//! settings, the checkout's build directory or `PATH`, never from `llvet.toml` or the file.

mod bitcode;
mod checkout;
mod lookup;
mod process;
mod process_tree;

pub use bitcode::{disassemble, is_bitcode};
pub use checkout::{list_build_directories, list_checkout_roots};
pub use lookup::{Toolchain, is_executable};
pub use process::{Limits, Output, Termination, run_process, run_process_with_progress};
