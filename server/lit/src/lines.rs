//! Finds lines and words in text.

use std::ops::Range;

use bstr::ByteSlice;
use memchr::{memchr2, memmem, memrchr2};

/// Where the first line starts: after the byte-order mark, if there is one.
pub fn find_first_line_start(text: &[u8]) -> usize {
    text.len() - text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text).len()
}

/// The offset of the line terminator at or after `offset`, or else the length of `text`.
pub fn find_line_end(text: &[u8], offset: usize) -> usize {
    memchr2(b'\n', b'\r', &text[offset..]).map_or(text.len(), |length| offset + length)
}

/// The line that contains `offset`, without its terminator.
pub fn find_line_at(text: &[u8], offset: usize) -> Range<usize> {
    let terminator = memrchr2(b'\n', b'\r', &text[..offset]);
    let start = terminator.map_or(find_first_line_start(text).min(offset), |index| index + 1);
    start..find_line_end(text, offset)
}

/// The lines that contain `needle`, each once, without their terminators.
pub fn find_lines_with<'a>(
    text: &'a [u8],
    needle: &'a str,
) -> impl Iterator<Item = Range<usize>> + 'a {
    let finder = memmem::Finder::new(needle);
    let mut offset = 0;
    std::iter::from_fn(move || {
        let line = find_line_at(text, offset + finder.find(&text[offset..])?);
        offset = line.end;
        Some(line)
    })
}

/// Each line of `text` with its start offset, and with its terminator.
pub fn list_lines(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let mut end = find_first_line_start(text);
    text[end..].lines_with_terminator().map(move |line| {
        end += line.len();
        (end - line.len(), line)
    })
}

/// `range` of `text` without the white space at its ends.
pub fn trim_range(text: &[u8], range: Range<usize>) -> Range<usize> {
    let rest = text[range.clone()].trim_ascii_start();
    let start = range.end - rest.len();
    start..start + rest.trim_ascii_end().len()
}

/// The occurrences of `word` in `range` of `text` that are not adjacent to a byte for which
/// `is_word_byte` holds.
pub fn find_words<'a>(
    text: &'a [u8],
    range: Range<usize>,
    word: &'a [u8],
    is_word_byte: fn(u8) -> bool,
) -> impl Iterator<Item = Range<usize>> + 'a {
    let haystack = &text[range.clone()];
    let is_boundary = move |index: usize| haystack.get(index).is_none_or(|&it| !is_word_byte(it));
    memmem::find_iter(haystack, word)
        .filter(move |&index| is_boundary(index.wrapping_sub(1)) && is_boundary(index + word.len()))
        .map(move |index| range.start + index..range.start + index + word.len())
}
