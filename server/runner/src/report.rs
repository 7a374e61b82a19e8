//! The result of running a test.

use std::ops::Range;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Status {
    Passed,
    ExpectedFailure,
    /// `REQUIRES`, `UNSUPPORTED` or the suite excludes the test.
    Unsupported,
    Failed,
    /// It passed, but is marked `XFAIL`.
    UnexpectedPass,
    CouldNotRun,
}

impl Status {
    /// The code that lit prints.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Passed => "PASS",
            Self::ExpectedFailure => "XFAIL",
            Self::Unsupported => "UNSUPPORTED",
            Self::Failed => "FAIL",
            Self::UnexpectedPass => "XPASS",
            Self::CouldNotRun => "UNRESOLVED",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Report {
    pub status: Status,
    /// Not empty if the test failed, passed unexpectedly or could not run; else empty.
    pub failures: Vec<Failure>,
    /// Such as why the test is unsupported, or what llvet assumed.
    pub notes: Vec<String>,
    /// What the commands printed.
    pub log: String,
}

#[derive(Clone, Debug)]
pub struct Failure {
    /// Within one line of the test.
    pub range: Range<usize>,
    /// A summary, and details on further lines.
    pub message: String,
    pub actual_output: Option<ActualOutput>,
}

/// What FileCheck read, with each run of blanks reduced to one unless it has `--strict-whitespace`.
#[derive(Clone, Debug)]
pub struct ActualOutput {
    pub text: Arc<str>,
    /// The line that is closest to the pattern, counted from 1.
    pub line_number: usize,
}

impl Report {
    pub(crate) fn new(status: Status) -> Self {
        Self { status, failures: Vec::new(), notes: Vec::new(), log: String::new() }
    }

    pub(crate) fn from_error(failure: Failure) -> Self {
        Self { failures: vec![failure], ..Self::new(Status::CouldNotRun) }
    }
}

impl Failure {
    /// Keeps only the first line of `range` in `text`.
    pub(crate) fn new(text: &[u8], range: Range<usize>, message: impl std::fmt::Display) -> Self {
        let end = range.end.min(llvet_lit::lines::find_line_end(text, range.start));
        Self { range: range.start..end, message: format!("{message:#}"), actual_output: None }
    }
}
