//! Finds brackets, strings and comments, many bytes at a time.

use std::ops::Range;

use crate::string_or_comment_length;

const CHUNK: usize = u64::BITS as usize;

/// Yields each bracket, string, comment and lone `/`. It ends at an unterminated string or
/// comment.
pub(super) struct Delimiters<'a> {
    text: &'a [u8],
    /// A bit for each remaining delimiter in the chunk at `start`.
    bits: u64,
    start: usize,
}

/// The change in bracket depth for `byte`. A table, as a branch would be unpredictable.
#[inline(always)]
pub(super) fn depth_step(byte: u8) -> isize {
    const STEPS: [i8; 256] = {
        let (mut steps, mut kind) = ([0; 256], 0);
        while kind < 4 {
            (steps[b"[{(<"[kind] as usize], steps[b"]})>"[kind] as usize]) = (1, -1);
            kind += 1;
        }
        steps
    };
    STEPS[usize::from(byte)].into()
}

impl<'a> Delimiters<'a> {
    pub fn from(text: &'a [u8], start: usize) -> Self {
        let rest = &text[start..];
        let padded = || std::array::from_fn(|at| rest.get(at).copied().unwrap_or_default());
        let mut bytes: [u8; CHUNK] = rest.first_chunk().copied().unwrap_or_else(padded);
        bytes.iter_mut().for_each(|byte| *byte = Self::is_delimiter(*byte).into());
        // The product gathers the lowest bits of eight bytes in the highest one.
        let gather = |word: &[u8; 8]| u64::from_le_bytes(*word).wrapping_mul(0x0102_0408_1020_4080);
        let words = bytes.as_chunks().0.iter();
        Self {
            text,
            bits: words.fold(0, |bits, word| bits >> 8 | gather(word) & 0xFF << 56),
            start,
        }
    }

    /// Branch-free, so that it vectorizes.
    #[inline(always)]
    fn is_delimiter(byte: u8) -> bool {
        let is_bracket = (byte | 32 == b'{') | (byte | 32 == b'}') | (byte | 1 == b')');
        let is_string_or_comment = (byte == b'"') | (byte == b';') | (byte == b'/');
        is_bracket | (byte | 2 == b'>') | is_string_or_comment
    }

    /// Advances to the next chunk that has a delimiter.
    fn advance(&mut self) -> Option<()> {
        while self.bits == 0 {
            let start = Some(self.start + CHUNK).filter(|&start| start < self.text.len())?;
            *self = Self::from(self.text, start);
        }
        Some(())
    }
}

impl Iterator for Delimiters<'_> {
    type Item = Range<usize>;

    #[inline(always)]
    fn next(&mut self) -> Option<Range<usize>> {
        if self.bits == 0 {
            self.advance()?;
        }
        let offset = self.start + self.bits.trailing_zeros() as usize;
        self.bits &= self.bits - 1;
        if depth_step(self.text[offset]) != 0 {
            return Some(offset..offset + 1);
        }
        let end = offset + string_or_comment_length(&self.text[offset..])?;
        match end - self.start {
            consumed @ ..CHUNK => self.bits &= u64::MAX << consumed,
            _ => *self = Self::from(self.text, end),
        }
        Some(offset..end)
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn delimiters_are_found_at_any_offset() {
        let bytes = (0..=u8::MAX).filter(|byte| !b"\";".contains(byte));
        let text = Vec::from_iter(bytes.chain([b' '; 1_031]).cycle().take(20_000));
        let expected = text.iter().positions(|byte| b"[]{}()<>/".contains(byte));
        assert!(Delimiters::from(&text, 0).map(|it| it.start).eq(expected));
    }

    #[test]
    fn strings_and_comments_are_one_delimiter() {
        for length in 0..3 * CHUNK {
            let inside = "[".repeat(length);
            let delimiters = ["(", &format!("\"{inside}\""), "[", &format!("/*{inside}*/"), ")"];
            let text = format!("{} \"]", delimiters.concat());
            assert!(Delimiters::from(text.as_bytes(), 0).map(|it| &text[it]).eq(delimiters));
        }
    }
}
