//! Names of values, types and comdats, without their sigil and quotes.

use std::borrow::Cow;
use std::fmt::{self, Write};
use std::sync::Arc;

use bstr::ByteSlice;

/// `%7` is a number; `%x`, `%"x"` and `%"7"` are text.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Name {
    Number(u32),
    Text(Arc<[u8]>),
}

impl Name {
    /// Reads what follows the sigil. A number too large for 32 bits saturates.
    pub fn parse(spelling: &[u8]) -> Self {
        parse_name_number(spelling)
            .map_or_else(|| Self::Text(Arc::from(&*parse_name_text(spelling))), Self::Number)
    }

    pub fn number(&self) -> Option<u32> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Text(_) => None,
        }
    }

    /// The unescaped text; empty for a number.
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Number(_) => &[],
            Self::Text(text) => text,
        }
    }

    /// Whether the name is in the namespace that LLVM reserves.
    pub fn is_reserved(&self) -> bool {
        self.bytes().starts_with(b"llvm.")
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        Self::Text(text.as_bytes().into())
    }
}

/// Spells the name as IR does after a sigil, in quotes where it needs them.
impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Text(text) if is_plain(text) => bstr::BStr::new(text).fmt(f),
            Self::Text(text) => Quoted(text).fmt(f),
        }
    }
}

/// The text of a non-numeric name.
pub fn parse_name_text(spelling: &[u8]) -> Cow<'_, [u8]> {
    match spelling {
        [b'"', inner @ .., b'"'] => unescape(inner),
        _ => Cow::Borrowed(spelling),
    }
}

/// The number that a name is, if it is one.
#[inline]
pub fn parse_name_number(spelling: &[u8]) -> Option<u32> {
    let append = |number: u64, digit: &u8| {
        digit.is_ascii_digit().then(|| (number * 10 + u64::from(digit - b'0')).min(u32::MAX.into()))
    };
    spelling.first().and(spelling.iter().try_fold(0, append)).map(|number| number as u32)
}

/// Displays bytes as a string literal of IR.
pub struct Quoted<'a>(pub &'a [u8]);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_char('"')?;
        for &byte in self.0 {
            match byte {
                b'\\' => f.write_str("\\\\")?,
                b' '..=b'~' if byte != b'"' => f.write_char(char::from(byte))?,
                _ => write!(f, "\\{byte:02X}")?,
            }
        }
        f.write_char('"')
    }
}

fn is_plain(text: &[u8]) -> bool {
    text.first().is_some_and(|first| !first.is_ascii_digit())
        && text.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-$._".contains(byte))
}

/// Resolves `\\` and `\4F`. Any other backslash is literal.
pub fn unescape(text: &[u8]) -> Cow<'_, [u8]> {
    match text.find_byte(b'\\').is_some() {
        true => Cow::Owned(unescaped_bytes(text).collect()),
        false => Cow::Borrowed(text),
    }
}

fn unescaped_bytes(mut text: &[u8]) -> impl Iterator<Item = u8> {
    let hex = |digit: &u8| char::from(*digit).to_digit(16).map(|value| value as u8);
    std::iter::from_fn(move || {
        let (first, rest) = text.split_first()?;
        let escape = match (first, rest) {
            (b'\\', [b'\\', rest @ ..]) => Some((b'\\', rest)),
            (b'\\', [high, low, rest @ ..]) => {
                hex(high).zip(hex(low)).map(|(high, low)| (high << 4 | low, rest))
            }
            _ => None,
        };
        let (byte, rest) = escape.unwrap_or((*first, rest));
        text = rest;
        Some(byte)
    })
}

/// The length of the result of [`unescape`], and whether a backslash starts no escape.
pub fn measure_unescaped(mut text: &[u8]) -> (usize, bool) {
    let (mut length, mut has_literal_backslash) = (0, false);
    while let Some((&first, rest)) = text.split_first() {
        length += 1;
        text = match (first, rest) {
            (b'\\', [b'\\', rest @ ..]) => rest,
            (b'\\', [high, low, rest @ ..])
                if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() =>
            {
                rest
            }
            (b'\\', _) => {
                has_literal_backslash = true;
                rest
            }
            _ => rest,
        };
    }
    (length, has_literal_backslash)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_name_are_equal() {
        assert_eq!(Name::parse(br#""\61b""#), Name::parse(b"ab"));
        assert_ne!(Name::parse(br#""7""#), Name::parse(b"7"));
    }

    #[test]
    fn the_length_is_that_of_the_unescaped_text() {
        use itertools::Itertools;
        for length in 0..=6 {
            for text in std::iter::repeat_n(*b"\\9Fag", length).multi_cartesian_product() {
                assert_eq!(measure_unescaped(&text).0, unescape(&text).len(), "{text:?}");
            }
        }
        assert_eq!(measure_unescaped(&br"a\00\FF".repeat(1_000)), (3_000, false));
        assert_eq!(measure_unescaped(br"a\00\\\Fg"), (6, true));
    }

    #[test]
    fn display_quotes_only_where_needed() {
        for spelling in ["a.b", "7", r#""7""#, r#""a b\22\FF\\""#] {
            assert_eq!(Name::parse(spelling.as_bytes()).to_string(), spelling);
        }
    }
}
