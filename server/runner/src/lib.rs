//! Runs and updates lit tests, for the command line and the server alike.
//!
//! A test in a configured suite is run by the project's lit. Any other is run by `bash`.

mod failure;
mod report;
mod standalone;
mod suite;
mod tool_directory;
mod update;

use std::path::PathBuf;

use llvet_toolchain::{Limits, Toolchain};

pub use report::{ActualOutput, Failure, Report, Status};
pub use standalone::run_standalone;
pub use suite::Suite;
pub use update::{Update, find_update_script_name, update_checks};

/// The code of a failure where it is shown as a diagnostic.
pub const FAILURE_CODE: &str = "test-failure";

#[derive(Clone, Debug)]
pub struct Test {
    /// Absolute. The file need not exist if the text is unsaved.
    pub path: PathBuf,
    pub text: Vec<u8>,
    /// Whether the file has this text.
    pub is_saved: bool,
}

#[derive(Clone, Debug)]
pub struct Options {
    /// The checkout of each test is added to it.
    pub toolchain: Toolchain,
    pub limits: Limits,
    /// Runs only the command that starts on this line, counted from 1, and those that it may need.
    pub line_number: Option<usize>,
    /// The directory of `update_test_checks.py` and its relatives.
    pub scripts_directory: Option<PathBuf>,
}

/// Runs `test` in its suite, or else standalone.
pub fn run_test(test: &Test, options: &Options) -> Report {
    let Some(suite) = Suite::find(&test.path, options) else {
        return run_standalone(test, options);
    };
    let mut result = None;
    suite.run(&[test], options, |_, report| result = Some(report));
    result.expect("each test gets a report")
}
