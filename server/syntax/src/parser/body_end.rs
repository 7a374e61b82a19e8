//! Finds the end of a function's body without parsing it.

use std::ops::Range;

use crate::{starts_entity, string_or_comment_length};

/// The end of the body whose statements start at `range.start`: just after its closing brace. Line
/// layout decides if an unmatched brace or quote makes brace counting unreliable.
pub(super) fn find_closing_brace(text: &[u8], range: Range<u32>) -> Option<u32> {
    let rest = &text[range.start as usize..range.end as usize];
    let matching = find_matching_brace(rest);
    let trusted = matching.filter(|&brace| {
        begins_line(rest, brace)
            || !rest[..brace].contains(&b'\n')
            || starts_entity(&rest[brace + 1..])
    });
    let by_layout = || memchr::memrchr_iter(b'}', rest).find(|&brace| begins_line(rest, brace));
    trusted.or_else(by_layout).or(matching).map(|brace| range.start + brace as u32 + 1)
}

fn begins_line(text: &[u8], position: usize) -> bool {
    text[..position].iter().rfind(|byte| !matches!(byte, b' ' | b'\t')) == Some(&b'\n')
}

fn find_matching_brace(text: &[u8]) -> Option<usize> {
    // Everything before `position` has been scanned, and it is outside strings and comments.
    let (mut position, mut depth) = (0, 0_usize);
    loop {
        let delimiter = position + memchr::memchr3(b'{', b'}', b'"', &text[position..])?;
        while position <= delimiter {
            let offset = memchr::memchr(b'/', &text[position..delimiter])
                .map_or(delimiter, |at| position + at);
            let before = &text[position..offset];
            let line = memchr::memrchr2(b'\n', b'\r', before).map_or(before, |end| &before[end..]);
            position = offset + 1;
            let rest = &text[position..];
            match text[offset] {
                _ if line.contains(&b';') => position += memchr::memchr2(b'\n', b'\r', rest)?,
                b'{' => depth += 1,
                b'}' if depth == 0 => return Some(offset),
                b'}' => depth -= 1,
                _ => position = offset + string_or_comment_length(&text[offset..])?,
            }
        }
    }
}
