//! A replacement of a byte range of a text.

use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edit {
    pub range: Range<usize>,
    pub text: Vec<u8>,
}

/// The text after edits that are sorted and do not overlap.
pub fn apply_edits<'a>(text: &[u8], edits: impl IntoIterator<Item = &'a Edit>) -> Vec<u8> {
    let mut edited = Vec::with_capacity(text.len());
    let mut position = 0;
    for edit in edits {
        edited.extend_from_slice(&text[position..edit.range.start]);
        edited.extend_from_slice(&edit.text);
        position = edit.range.end;
    }
    edited.extend_from_slice(&text[position..]);
    edited
}
