//! Finds the modules in a file.

use std::ops::Range;

use bstr::ByteSlice;
use llvet_lit::script::RUN_KEYWORD;
use llvet_lit::split_file::PART_MARKER;
use llvet_parallel::map_in_parallel;

use super::expected_errors::Expectation;
use super::unchecked::Omission;
use super::{DocumentKind, suppression};

/// The chunk size that stays in the CPU cache while it is searched for each marker.
const CHUNK_BYTES: usize = 256 << 10;
const MAX_MARKER_BYTES: usize = 64;

/// How much of a module a section contains.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    Module,
    /// Functions without the module that they refer to.
    Functions,
    /// Blocks without the function around them.
    Blocks,
}

/// The line that starts a section, and the name that it gives it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Heading {
    pub range: Range<usize>,
    pub title: String,
}

#[derive(Clone, Debug)]
pub struct SectionRange {
    pub heading: Option<Heading>,
    pub range: Range<usize>,
    pub scope: Scope,
    pub expectation: Expectation,
    /// Set if the test's tools infer the data layout; see [`super::tool_layout`].
    pub tool_triple: Option<String>,
}

impl SectionRange {
    pub fn new(heading: Option<Heading>, range: Range<usize>, scope: Scope) -> Self {
        Self { heading, range, scope, expectation: Expectation::default(), tool_triple: None }
    }
}

pub(super) struct Layout {
    pub kind: DocumentKind,
    pub parts: Vec<SectionRange>,
    pub omissions: Vec<Omission>,
    /// An edit of any line can change the layout.
    pub is_volatile: bool,
}

impl Layout {
    /// All of `text` as one module.
    pub fn whole(text: &[u8], kind: DocumentKind) -> Self {
        let parts = vec![SectionRange::new(None, 0..text.len(), Scope::Module)];
        Self { kind, parts, omissions: Vec::new(), is_volatile: false }
    }
}

/// Whether `lines` could change the document kind of a plain file.
pub fn could_matter(lines: &[u8]) -> bool {
    let markers = [PART_MARKER, RUN_KEYWORD, suppression::MARKER];
    let has_marker = |&start: &usize| {
        // Chunks overlap, so that each marker is entirely within one chunk.
        let chunk = &lines[start..lines.len().min(start + CHUNK_BYTES + MAX_MARKER_BYTES)];
        markers.iter().any(|marker| chunk.contains_str(marker))
            || llvet_dump::contains_marker(chunk)
    };
    map_in_parallel(&Vec::from_iter((0..lines.len()).step_by(CHUNK_BYTES)), has_marker)
        .contains(&true)
}
