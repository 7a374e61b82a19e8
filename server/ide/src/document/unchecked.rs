//! Describes the IR in a file that is skipped or only partly checked, so that it never passes silently.

use std::ops::Range;

use bstr::ByteSlice;
use llvet_dump::resembles_ir;

/// A range of the file, and the message that says what is not checked there.
pub type Omission = (Range<usize>, String);

/// The first line in `range` of `text` that resembles IR, without its line break.
pub fn find_ir_line(text: &[u8], range: Range<usize>) -> Option<Range<usize>> {
    let mut start = range.start;
    text[range].lines_with_terminator().find_map(|line| {
        start += line.len();
        let line_start = start - line.len();
        resembles_ir(line).then(|| line_start..line_start + line.trim_ascii_end().len())
    })
}
