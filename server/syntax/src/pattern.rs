//! Scans a body for *patterns*: the text of a statement with a *hole* for each name and
//! integer.
//!
//! The scanner guesses from the layout where a statement ends, and knows nothing of strings. Its
//! user must therefore parse one statement of each pattern, to confirm the statement and its holes.

use std::ops::Range;

use wide::u8x16;

use crate::window::{
    WINDOW, count_until, load_window, match_any, match_digits, match_name_bytes, skip_while,
};

const MAX_KEY_BYTES: usize = 1_024;
/// A set of holes fits in a `u64`.
const MAX_HOLES: usize = 63;
/// A longer number may not fit in 32 bits.
const MAX_DIGITS: usize = 9;

pub enum Scanned {
    /// A label with its colon.
    Label,
    /// A statement that the [`Pattern`] now describes.
    Pattern,
    /// A statement that exceeds a limit, or has a name that may be invalid.
    Irregular,
}

pub struct Pattern {
    /// A hole is its sigil and a `0`, or `@1` for an integer.
    key: [u8; MAX_KEY_BYTES + 2 * WINDOW],
    key_length: usize,
    hole_starts: [u32; MAX_HOLES + 1],
    /// The start of the statement, then the end of each hole.
    anchors: [u32; MAX_HOLES + 1],
    hole_count: usize,
}

impl Default for Pattern {
    fn default() -> Self {
        Self { key: [0; _], key_length: 0, hole_starts: [0; _], anchors: [0; _], hole_count: 0 }
    }
}

impl Pattern {
    /// Equal for two statements only if they differ in nothing but their holes.
    #[inline]
    pub fn key(&self) -> &[u8] {
        &self.key[..self.key_length]
    }

    /// The ranges of the tokens such as `%x`, `@g`, `!7` and `7`.
    pub fn holes(&self) -> impl Iterator<Item = Range<u32>> {
        (0..self.hole_count).map(|index| self.hole_starts[index]..self.anchors[index + 1])
    }

    /// Represents `offset` by its distance from the hole before it, which other holes do not change.
    pub fn encode_offset(&self, offset: u32) -> u32 {
        let index = self.anchors[1..=self.hole_count].partition_point(|&end| end <= offset);
        (offset - self.anchors[index]) * self.anchors.len() as u32 + index as u32
    }

    /// The inverse of [`Self::encode_offset`], for any statement with the same key.
    #[inline(always)]
    pub fn decode_offset(&self, encoded: u32) -> u32 {
        let count = self.anchors.len() as u32;
        self.anchors[(encoded % count) as usize] + encoded / count
    }

    /// Makes the text of `holes`, a bit set of indices, part of the key. `None` if it does not fit.
    pub fn extend_key(&mut self, text: &[u8], mut holes: u64) -> Option<()> {
        // No other key has a semicolon.
        *self.key.get_mut(self.key_length)? = b';';
        self.key_length += 1;
        while holes != 0 {
            let index = holes.trailing_zeros() as usize;
            let hole = &text[self.hole_starts[index] as usize..self.anchors[index + 1] as usize];
            self.key[self.key_length..].get_mut(..hole.len())?.copy_from_slice(hole);
            self.key_length += hole.len();
            holes &= holes - 1;
        }
        Some(())
    }

    /// The first label or statement of `text` at or after `position`.
    #[inline]
    pub fn scan(&mut self, text: &[u8], position: u32) -> Option<(Scanned, Range<u32>)> {
        let (start, indentation) = skip_trivia(text, position as usize)?;
        if text[start] != b'%'
            && let Some(end) = find_name_end(text, start)
            && text.get(end) == Some(&b':')
        {
            return Some((Scanned::Label, start as u32..end as u32 + 1));
        }
        let (mut position, mut key_length, mut hole_count, mut is_regular) = (start, 0, 0, true);
        self.anchors[0] = start as u32;
        loop {
            if key_length >= MAX_KEY_BYTES || hole_count >= MAX_HOLES {
                (key_length, hole_count, is_regular) = (0, 0, false);
            }
            let window = load_window(text, position);
            self.key[key_length..key_length + WINDOW].copy_from_slice(&window.to_array());
            let stops = match_any(window, *b"%@!;\n").to_bitmask() | find_integer_starts(window);
            let length = if stops == 0 { WINDOW - 2 } else { stops.trailing_zeros() as usize };
            (position, key_length) = (position + length, key_length + length);
            if stops == 0 {
                continue;
            }
            let is_digit_next = || text.get(position + 1).is_some_and(u8::is_ascii_digit);
            let (end, marker) = match text.get(position) {
                Some(&sigil @ (b'%' | b'@')) => (find_name_end(text, position + 1), [sigil, b'0']),
                Some(b'\n') if !continues_statement(text, position + 1, indentation) => break,
                Some(b'!') if is_digit_next() => (find_name_end(text, position + 1), *b"!0"),
                Some(b'!' | b'\n') => {
                    (position, key_length) = (position + 1, key_length + 1);
                    continue;
                }
                Some(b';') | None => break,
                Some(_) => (Some(skip_while(text, position, match_digits)), *b"@1"),
            };
            self.key[key_length..key_length + 2].copy_from_slice(&marker);
            self.hole_starts[hole_count] = position as u32;
            is_regular &= end.is_some();
            position = end.unwrap_or(position + 1);
            (key_length, hole_count) = (key_length + 2, hole_count + 1);
            self.anchors[hole_count] = position as u32;
        }
        (self.key_length, self.hole_count) = (key_length, hole_count);
        let scanned = if is_regular { Scanned::Pattern } else { Scanned::Irregular };
        Some((scanned, start as u32..position as u32))
    }
}

/// A bit for each digit after a space, from the third lane on. The number after `align` is left out.
#[inline(always)]
fn find_integer_starts(window: u8x16) -> u32 {
    let [spaces, align_ends] = b" n".map(|byte| match_any(window, [byte]).to_bitmask());
    match_digits(window).to_bitmask() & spaces << 1 & !align_ends << 2
}

/// Skips white space and `;` comments. Returns the next offset and the number of spaces before it.
#[inline(always)]
fn skip_trivia(text: &[u8], mut position: usize) -> Option<(usize, usize)> {
    loop {
        position += usize::from(*text.get(position)? == b'\n');
        let space_count = count_spaces(text, position);
        position += space_count;
        position += match text.get(position)? {
            b'\n' | b'\r' | b'\t' => 1,
            b';' => memchr::memchr2(b'\n', b'\r', &text[position..])?,
            _ => return Some((position, space_count)),
        };
    }
}

/// LLVM indents the further lines of a statement, except the `]` of a `switch`. It indents debug
/// records too.
#[inline(always)]
fn continues_statement(text: &[u8], line_start: usize, indentation: usize) -> bool {
    let space_count = count_spaces(text, line_start);
    match text.get(line_start + space_count) {
        Some(b']') => true,
        Some(b'#' | b';') | None => false,
        Some(_) => space_count > indentation,
    }
}

/// The end of the name without a sigil at `start`. `None` unless the lexer reads it as one token
/// and it is certainly valid.
#[inline(always)]
fn find_name_end(text: &[u8], start: usize) -> Option<usize> {
    let first = *text.get(start)?;
    if first == b'"' {
        let end = skip_while(text, start + 1, |window| !match_any(window, *b"\"\\\n\0"));
        return (text.get(end) == Some(&b'"')).then_some(end + 1);
    }
    if first.is_ascii_digit() {
        let length = count_until(!match_digits(load_window(text, start)));
        return (length <= MAX_DIGITS).then_some(start + length);
    }
    let end = skip_while(text, start, match_name_bytes);
    (end > start).then_some(end)
}

#[inline(always)]
fn count_spaces(text: &[u8], start: usize) -> usize {
    skip_while(text, start, |window| match_any(window, *b" ")) - start
}
