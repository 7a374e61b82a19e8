//! Recognises files that are not textual IR at all.

use bstr::ByteSlice;

/// Only this much of a file's start is looked at.
pub const SAMPLE_BYTES: usize = 4096;

/// Fewer could be a few isolated NUL bytes.
const MIN_WIDE_LETTERS: usize = 8;

const BITCODE: &str = "this is LLVM bitcode, not textual IR; turn it into text with 'llvm-dis'";
const UTF_16: &str = "this file is encoded in UTF-16, which LLVM cannot read; save it as UTF-8";
const UTF_32: &str = "this file is encoded in UTF-32, which LLVM cannot read; save it as UTF-8";
const BINARY: &str = "this is a binary file, not textual IR";

/// A tar archive of text files contains no byte that is invalid in text.
const TAR_MARK_OFFSET: usize = 257;

const SIGNATURES: &[(&[u8], &str)] = &[
    (b"BC\xc0\xde", BITCODE),
    (b"\xde\xc0\x17\x0b", BITCODE),
    // Bitcode as editors send it: read as Latin-1, or with its invalid bytes replaced.
    ("BC\u{c0}\u{de}".as_bytes(), BITCODE),
    ("BC\u{fffd}".as_bytes(), BITCODE),
    (b"\xff\xfe\0\0", UTF_32),
    (b"\0\0\xfe\xff", UTF_32),
    (b"\xff\xfe", UTF_16),
    (b"\xfe\xff", UTF_16),
    (b"\x7fELF", BINARY),
];

/// Why the file cannot be parsed as IR.
pub fn cause(text: &[u8]) -> Option<&'static str> {
    let sample = &text[..text.len().min(SAMPLE_BYTES)];
    if let Some((_, cause)) = SIGNATURES.iter().find(|(start, _)| sample.starts_with(start)) {
        return Some(cause);
    }
    if sample.get(TAR_MARK_OFFSET - 1..).is_some_and(|rest| rest.starts_with(b"\0ustar")) {
        return Some(BINARY);
    }
    // LLVM treats a NUL as a space, and accepts any byte in a comment or a string.
    let has_nul = sample.contains(&0);
    if !has_nul && sample.is_utf8() {
        return None;
    }
    let is_mostly_ascii_in_units_of = |width: usize| {
        let count_with_letter_at = |index: usize| {
            let is_ascii = |unit: &&[u8]| (0..width).all(|at| (unit[at] != 0) == (at == index));
            sample.chunks_exact(width).filter(is_ascii).count()
        };
        let count = count_with_letter_at(0).max(count_with_letter_at(width - 1));
        count >= MIN_WIDE_LETTERS
            && 2 * count * width > sample.len()
            && code(sample).any(|byte| byte == 0)
    };
    // Colours in a log start with an escape.
    let is_control = |byte: u8| byte.is_ascii_control() && !b"\0\t\n\x0c\r\x1b".contains(&byte);
    if is_mostly_ascii_in_units_of(4) {
        Some(UTF_32)
    } else if is_mostly_ascii_in_units_of(2) {
        Some(UTF_16)
    } else {
        code(sample).any(|byte| is_control(byte) || has_nul && !byte.is_ascii()).then_some(BINARY)
    }
}

/// The bytes outside comments and strings.
fn code(text: &[u8]) -> impl Iterator<Item = u8> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let &byte = rest.first()?;
        rest = &rest[llvet_syntax::string_or_comment_length(rest).unwrap_or(rest.len())..];
        Some(byte)
    })
}
