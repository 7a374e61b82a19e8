//! String literals. They share their bytes, so lowering one does not allocate.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use bstr::ByteSlice;
use bytes::Bytes;

use crate::name::measure_unescaped;
use crate::{Quoted, unescape};

/// The value of `"…"`, `!"…"` or `c"…"`. Equality compares the decoded bytes.
///
/// Escapes are decoded on demand: most `c"…"` constants have some, and only their length is read.
#[derive(Clone)]
pub struct StringLiteral {
    buffer: Arc<Bytes>,
    start: u32,
    length: u16,
    /// `start` and `length` are unused, as for a literal whose length exceeds 16 bits.
    is_whole_buffer: bool,
    has_prefix: bool,
}

const _: () = assert!(size_of::<StringLiteral>() == 16);

impl StringLiteral {
    /// A literal that decodes to `bytes`.
    pub fn new(bytes: &[u8]) -> Self {
        Self::from_buffer(bytes.replace(br"\", br"\\").into(), false)
    }

    fn from_buffer(encoded: Bytes, has_prefix: bool) -> Self {
        Self { buffer: encoded.into(), start: 0, length: 0, is_whole_buffer: true, has_prefix }
    }

    #[inline]
    fn encoded(&self) -> &[u8] {
        match self.is_whole_buffer {
            true => &self.buffer,
            false => &self.buffer[self.start as usize..][..self.length.into()],
        }
    }

    /// The decoded bytes. They are borrowed unless the literal has a backslash.
    #[inline]
    pub fn bytes(&self) -> Cow<'_, [u8]> {
        unescape(self.encoded())
    }

    /// The length of [`Self::bytes`], computed without allocating.
    pub fn len(&self) -> usize {
        self.measure().0
    }

    /// [`Self::len`], and whether a backslash starts no escape, so that LLVM keeps it.
    pub fn measure(&self) -> (usize, bool) {
        measure_unescaped(self.encoded())
    }

    pub fn is_empty(&self) -> bool {
        self.encoded().is_empty()
    }

    /// If false, each byte is at its own index after the opening quote in the source.
    pub fn has_escapes(&self) -> bool {
        self.encoded().contains(&b'\\')
    }

    /// Whether `!` or `c` precedes the opening quote.
    #[inline]
    pub fn has_prefix(&self) -> bool {
        self.has_prefix
    }
}

impl PartialEq for StringLiteral {
    fn eq(&self, other: &Self) -> bool {
        self.bytes() == other.bytes()
    }
}

impl Eq for StringLiteral {}

impl PartialEq<str> for StringLiteral {
    fn eq(&self, other: &str) -> bool {
        *self.bytes() == *other.as_bytes()
    }
}

impl fmt::Debug for StringLiteral {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", Quoted(&self.bytes()))
    }
}

/// Creates the literals of one run of lowering, which share one buffer.
pub struct StringPool<'a> {
    item_text: &'a Bytes,
    /// The range of `item_text` that the buffer is a copy of; `None` if it shares all of it.
    copied_range: Option<Range<u32>>,
    buffer: OnceCell<Arc<Bytes>>,
}

impl<'a> StringPool<'a> {
    /// For IR that is dropped with its item.
    pub fn sharing(item_text: &'a Bytes) -> Self {
        Self { item_text, copied_range: None, buffer: OnceCell::new() }
    }

    /// For statements, which outlive an edit of their item and must not retain its old text.
    pub fn copying(item_text: &'a Bytes, range: Range<u32>) -> Self {
        Self { copied_range: Some(range), ..Self::sharing(item_text) }
    }

    pub fn item_text(&self) -> &'a Bytes {
        self.item_text
    }

    /// `token` is the range of a string token in the item, with its quotes.
    #[inline]
    pub fn get_literal(&self, token: Range<u32>, has_prefix: bool) -> StringLiteral {
        let buffer = self.buffer.get_or_init(|| match &self.copied_range {
            Some(range) => {
                Bytes::copy_from_slice(&self.item_text[range.start as usize..range.end as usize])
                    .into()
            }
            None => self.item_text.clone().into(),
        });
        let start = token.start + 1 - self.copied_range.as_ref().map_or(0, |range| range.start);
        let length = token.len() - 2;
        match length.try_into() {
            Ok(length) => {
                let buffer = buffer.clone();
                StringLiteral { buffer, start, length, is_whole_buffer: false, has_prefix }
            }
            Err(_) => {
                let encoded = buffer.slice(start as usize..start as usize + length);
                StringLiteral::from_buffer(encoded, has_prefix)
            }
        }
    }
}

/// The value of a string token, for code that has tokens and no IR. A prefix is ignored.
pub fn parse_string(token: &[u8]) -> Cow<'_, [u8]> {
    match (memchr::memchr(b'"', token), memchr::memrchr(b'"', token)) {
        (Some(open), Some(close)) if open < close => unescape(&token[open + 1..close]),
        _ => Cow::Borrowed(&[]),
    }
}
