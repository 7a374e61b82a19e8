//! The public diagnostic and fix types, with byte offsets into the module's text.

use std::ops::Range;

use llvet_edit::Edit;

use crate::{Rule, Severity};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub range: Range<usize>,
    pub message: String,
    pub related: Vec<(Range<usize>, String)>,
    pub has_fix: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Safety {
    /// On a valid module, LLVM parses the same program before and after. On an invalid one, it is
    /// the only reasonable repair and deletes no function, instruction, argument or phi entry.
    Safe,
    /// It changes the program or picks one of several repairs, and its title says which.
    Unsafe,
    /// A style preference: available in the editor, and never applied in bulk.
    Optional,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    pub safety: Safety,
    /// Sorted, and without overlaps.
    pub edits: Vec<Edit>,
}
