//! The lines in which two texts differ.

use std::ops::{Index, Range};
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use llvet_parallel::check_cancelled;
use similar::{Algorithm, DiffTag, TextDiff, capture_diff_deadline};

/// After this timeout, a diff may be larger than minimal.
const DIFF_TIMEOUT: Duration = Duration::from_secs(1);

/// As for `patch`, only a line feed ends a line.
pub fn between<'a>(old: &'a [u8], new: &'a [u8]) -> TextDiff<'a, 'a, [u8]> {
    let [old, new] = [old, new].map(|text| Vec::from_iter(text.lines_with_terminator()));
    TextDiff::configure().timeout(DIFF_TIMEOUT).newline_terminated(true).diff_slices(&old, &new)
}

/// The byte ranges of each run of lines that differs, in `old` and in `new`. It is cancellable.
pub fn find_changed_lines(old: &[u8], new: &[u8]) -> Vec<(Range<usize>, Range<usize>)> {
    let [old, new] = [old, new].map(Lines::new);
    let [old_lines, new_lines] = [&old, &new].map(|lines| 0..lines.offsets.len() - 1);
    let deadline = Some(Instant::now() + DIFF_TIMEOUT);
    let operations =
        capture_diff_deadline(Algorithm::Myers, &old, old_lines, &new, new_lines, deadline);
    let (mut old_lines, mut new_lines) = (0..0, 0..0);
    let changes = operations.into_iter().filter_map(|operation| {
        old_lines = old_lines.end..old_lines.end + operation.old_range().len();
        new_lines = new_lines.end..new_lines.end + operation.new_range().len();
        let ranges = (old.to_byte_range(old_lines.clone()), new.to_byte_range(new_lines.clone()));
        (operation.tag() != DiffTag::Equal).then_some(ranges)
    });
    changes.collect()
}

/// Indexing checks for cancellation, which `similar` does not support.
struct Lines<'a> {
    text: &'a [u8],
    /// The start of each line, and the end of the last.
    offsets: Vec<usize>,
}

impl<'a> Lines<'a> {
    fn new(text: &'a [u8]) -> Self {
        let ends = text.lines_with_terminator().scan(0, |end, line| {
            *end += line.len();
            Some(*end)
        });
        Self { text, offsets: std::iter::once(0).chain(ends).collect() }
    }

    fn to_byte_range(&self, lines: Range<usize>) -> Range<usize> {
        self.offsets[lines.start]..self.offsets[lines.end]
    }
}

impl Index<usize> for Lines<'_> {
    type Output = [u8];

    fn index(&self, line: usize) -> &[u8] {
        check_cancelled();
        &self.text[self.to_byte_range(line..line + 1)]
    }
}
