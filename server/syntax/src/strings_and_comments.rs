//! Finds strings and comments, in which brackets mean nothing, without lexing the rest.

use std::ops::Range;

/// The length of the string or comment that starts `text`, and 1 for any other byte. `None` if it
/// is never closed.
#[inline]
pub fn string_or_comment_length(text: &[u8]) -> Option<usize> {
    match text {
        [b'"', rest @ ..] => Some(memchr::memchr(b'"', rest)? + 2),
        [b';', ..] => Some(memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len())),
        [b'/', b'*', ..] => {
            let mut end = 2;
            loop {
                // As in LLVM, the byte after a `*` is consumed with it.
                end += memchr::memchr(b'*', &text[end..])? + 2;
                if *text.get(end - 1)? == b'/' {
                    return Some(end);
                }
            }
        }
        _ => Some(1),
    }
}

/// Each `/* */` that the lexer would find.
pub fn block_comments(text: &[u8]) -> impl Iterator<Item = Range<u32>> {
    let mut position = 0;
    std::iter::from_fn(move || {
        loop {
            let start = position + memchr::memchr3(b'"', b';', b'/', &text[position..])?;
            let length = string_or_comment_length(&text[start..]);
            position = start + length.unwrap_or(1);
            if text[start..].starts_with(b"/*") {
                return length.map(|_| start as u32..position as u32);
            }
        }
    })
    .fuse()
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::{Kind, tokens};

    #[test]
    fn block_comments_are_those_of_the_lexer() {
        let fragments = ["/*", "*/", "*", "/", "\"", ";", "\r", "@", "c"];
        for fragments in std::iter::repeat_n(fragments, 5).multi_cartesian_product() {
            let text = fragments.concat();
            let lexed = tokens(text.as_bytes(), 0..text.len() as u32)
                .filter(|it| it.kind == Kind::Comment && it.text(text.as_bytes())[0] == b'/');
            let lexed = lexed.map(|token| token.range).collect_vec();
            assert_eq!(block_comments(text.as_bytes()).collect_vec(), lexed, "{text:?}");
        }
    }
}
