//! Searches text 16 bytes at a time. Unlike `memchr`, it is inlined, which suits short distances.

use std::ops::RangeInclusive;

use wide::u8x16;

pub(crate) const WINDOW: usize = 16;

/// The first offset from `position` that `matches` rejects. It must reject a newline.
#[inline(always)]
pub(crate) fn skip_while(
    text: &[u8],
    mut position: usize,
    matches: impl Fn(u8x16) -> u8x16,
) -> usize {
    loop {
        let length = count_until(!matches(load_window(text, position)));
        position += length;
        if length < WINDOW {
            return position;
        }
    }
}

/// The bytes at `position`, and newlines past the end of `text`.
#[inline(always)]
pub(crate) fn load_window(text: &[u8], position: usize) -> u8x16 {
    #[cold]
    #[inline(never)]
    fn pad(rest: &[u8]) -> [u8; WINDOW] {
        std::array::from_fn(|index| rest.get(index).copied().unwrap_or(b'\n'))
    }
    let rest = &text[position..];
    u8x16::from_array(rest.first_chunk().copied().unwrap_or_else(|| pad(rest)))
}

#[inline(always)]
pub(crate) fn match_any<const N: usize>(window: u8x16, bytes: [u8; N]) -> u8x16 {
    bytes.iter().fold(u8x16::ZERO, |mask, &byte| mask | window.simd_eq(u8x16::splat(byte)))
}

#[inline(always)]
pub(crate) fn match_range(window: u8x16, bytes: RangeInclusive<u8>) -> u8x16 {
    let distance = window - u8x16::splat(*bytes.start());
    distance.min(u8x16::splat(bytes.end() - bytes.start())).simd_eq(distance)
}

/// The index of the first lane that is set in `mask`, or [`WINDOW`].
#[inline(always)]
pub(crate) fn count_until(mask: u8x16) -> usize {
    (mask.to_bitmask() | 1 << WINDOW).trailing_zeros() as usize
}

#[inline(always)]
pub(crate) fn match_digits(window: u8x16) -> u8x16 {
    match_range(window, b'0'..=b'9')
}

/// See [`crate::is_name_byte`].
#[inline(always)]
pub(crate) fn match_name_bytes(window: u8x16) -> u8x16 {
    let is_letter = match_range(window | u8x16::splat(b'a' - b'A'), b'a'..=b'z');
    is_letter | match_digits(window) | match_any(window, *b"-$._")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_ends_at_any_other_byte_and_at_the_end_of_the_text() {
        for (byte, length) in itertools::iproduct!(0..=u8::MAX, 0..3 * WINDOW) {
            let text = [&vec![b'a'; length][..], &[byte]].concat();
            let expected = length + usize::from(crate::is_name_byte(byte));
            assert_eq!(skip_while(&text, 0, match_name_bytes), expected);
        }
    }
}
