//! Removes what a terminal or a build log adds to a dump: colours, and a prefix on every line.

use std::ops::Range;

use bstr::ByteSlice;

use crate::body::{LOOP_MARKERS, MACHINE_CODE_MARKER, MODULE_MARKER, is_blank_or_comment};
use crate::heading::{contains_marker, find_markers, strip_comment_leader};
use crate::ir_lines::is_entity;

const ESCAPE: u8 = 0x1b;
/// How many lines after the first heading are searched for IR with the heading's prefix.
const MAX_PREFIXED_LINES: usize = 4;
const MAX_PREFIX_BYTES: usize = 512;

/// For each removed range, the offset of its end in the new text and in the old one.
#[derive(Default)]
pub(crate) struct Removals(Vec<[u32; 2]>);

impl Removals {
    /// `None` if `ranges` is empty. They are in order.
    fn apply(text: &[u8], ranges: impl Iterator<Item = Range<usize>>) -> Option<(Vec<u8>, Self)> {
        let mut ranges = ranges.peekable();
        ranges.peek()?;
        let (mut new, mut ends, mut copied) = (Vec::with_capacity(text.len()), Vec::new(), 0);
        for range in ranges {
            new.extend_from_slice(&text[copied..range.start]);
            ends.push([new.len() as u32, range.end as u32]);
            copied = range.end;
        }
        new.extend_from_slice(&text[copied..]);
        Some((new, Self(ends)))
    }

    /// The result excludes the removed text at both ends.
    pub fn map_to_old(&self, range: Range<usize>) -> Range<usize> {
        let shift = |offset: usize, limit: usize| {
            let passed = &self.0[..self.0.partition_point(|&[new, _]| (new as usize) < limit)];
            offset + passed.last().map_or(0, |&[new, old]| (old - new) as usize)
        };
        let start = shift(range.start, range.start + 1);
        start..shift(range.end, range.end).max(start)
    }

    pub fn map_to_new(&self, offset: usize) -> usize {
        let next = self.0.partition_point(|&[_, old]| old as usize <= offset);
        let shift = self.0[..next].last().map_or(0, |&[new, old]| (old - new) as usize);
        (offset - shift).min(self.0.get(next).map_or(usize::MAX, |&[new, _]| new as usize))
    }
}

pub(crate) fn remove_colours(text: &[u8]) -> Option<(Vec<u8>, Removals)> {
    let sequences = memchr::memchr_iter(ESCAPE, text).filter_map(|start| {
        let parameters = text[start + 1..].strip_prefix(b"[")?;
        let length = parameters.find_not_byteset("0123456789;:?")?;
        parameters[length].is_ascii_alphabetic().then_some(start..start + length + 3)
    });
    Removals::apply(text, sequences)
}

/// Removes the text before the first heading, such as a timestamp, from every line that has it.
pub(crate) fn remove_prefixes(text: &[u8]) -> Option<(Vec<u8>, Removals)> {
    let marker = find_markers(text).next()?;
    let first_line_start =
        text.len() - text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text).len();
    let line_start = text[..marker].rfind_byte(b'\n').map_or(first_line_start, |it| it + 1);
    let template = strip_comment_leader(&text[line_start..marker]);
    if is_blank_or_comment(template)
        || template.contains(&b'"')
        || template.len() > MAX_PREFIX_BYTES
    {
        return None;
    }
    let mut next_lines = text[line_start..].lines().skip(1).take(MAX_PREFIXED_LINES);
    next_lines.find(|line| {
        measure_prefix(template, line).map(|length| &line[length..]).is_some_and(|rest| {
            is_entity(rest)
                || contains_marker(rest)
                || [MODULE_MARKER, MACHINE_CODE_MARKER]
                    .iter()
                    .chain(&LOOP_MARKERS)
                    .any(|it| rest.starts_with_str(it))
        })
    })?;
    let mut end = first_line_start;
    let prefixes = text[end..].lines_with_terminator().filter_map(|line| {
        let start = end;
        end += line.len();
        Some(start..start + measure_prefix(template, line)?)
    });
    Removals::apply(text, prefixes)
}

/// The length of the prefix of `line` that equals `template` except for its numbers.
fn measure_prefix(template: &[u8], line: &[u8]) -> Option<usize> {
    fn skip_padded_number(text: &[u8]) -> Option<&[u8]> {
        let digits = &text[text.iter().take_while(|&&byte| byte == b' ').count()..];
        let count = digits.iter().take_while(|byte| byte.is_ascii_digit()).count();
        (count > 0).then(|| &digits[count..])
    }
    let (mut template, mut rest) = (template, line);
    while let [byte, tail @ ..] = template {
        if let Some(tail) = skip_padded_number(template) {
            (template, rest) = (tail, skip_padded_number(rest)?);
        } else if rest.first() == Some(byte) {
            (template, rest) = (tail, &rest[1..]);
        } else if template.trim_ascii().is_empty() && rest.trim_ascii().is_empty() {
            // A log may trim the prefix of an empty line.
            break;
        } else {
            return None;
        }
    }
    Some(line.len() - rest.len())
}
