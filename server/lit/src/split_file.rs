//! The parts that `split-file` extracts from a test.

use std::ops::Range;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use crate::Script;
use crate::lines::find_lines_with;

/// It follows `//` or any one character at the start of a line.
pub const PART_MARKER: &str = "--- ";

/// How many trailing components of a path are compared with the names of parts.
const MAX_PATH_COMPONENTS: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    pub name: String,
    /// The line with the name, without its terminator.
    pub heading: Range<usize>,
    /// The lines up to the next heading.
    pub body: Range<usize>,
}

/// The parts of a test, which are none unless it runs `split-file` on itself. Another test may
/// split a file without `RUN` lines, so there every heading starts a part.
pub fn list_parts(text: &[u8], script: &Script) -> Vec<Part> {
    let splits_itself = script.stages().any(|stage| {
        stage.program().contains("split-file") && stage.words.iter().any(|it| is_test_path(it))
    });
    if script.is_test() && !splits_itself {
        return Vec::new();
    }
    let mut parts: Vec<Part> = Vec::new();
    for heading in find_lines_with(text, PART_MARKER) {
        let line = &text[heading.clone()];
        let after_comment = line.strip_prefix(b"//").unwrap_or(&line[1..]);
        let Some(name) = after_comment.strip_prefix(PART_MARKER.as_bytes()) else { continue };
        let terminator = text[heading.end..].iter().take(2).position(|&byte| byte == b'\n');
        let body = terminator.map_or(heading.end, |length| heading.end + length + 1)..text.len();
        if let Some(previous) = parts.last_mut() {
            previous.body.end = heading.start;
        }
        parts.push(Part { name: name.trim_ascii().to_str_lossy().into_owned(), heading, body });
    }
    parts
}

/// Whether `word` is a substitution for the path of the test.
pub fn is_test_path(word: &str) -> bool {
    matches!(word, "%s" | "%/s" | "%{s:real}" | "%{/s:real}")
}

/// The value for the longest suffix of `path`, since a part `a.ll` is read as `%t/a.ll`.
pub fn find_by_path<'a, T>(values: &'a FxHashMap<&str, T>, path: &str) -> Option<&'a T> {
    let separators = path.rmatch_indices('/').take(MAX_PATH_COMPONENTS);
    let suffixes = separators.map(|(index, _)| &path[index + 1..]);
    suffixes.chain([path]).filter_map(|suffix| values.get(suffix)).last()
}
