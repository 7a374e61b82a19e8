//! ThinLTO summary entries, as trees of fields. The rules decide which fields are valid.

use num_bigint::BigInt;

use crate::{Spanned, StringLiteral};

pub type SummaryElement = Spanned<SummaryValue>;

#[derive(Debug)]
pub enum SummaryValue {
    Unsigned(BigInt),
    /// An integer with a `-` or an `s0x` prefix.
    Signed(BigInt),
    /// `[0, 3]`. Its span excludes the brackets.
    Range(Box<[BigInt; 2]>),
    String(StringLiteral),
    Word(Box<[u8]>),
    /// `^1`, or `readonly ^1`.
    Reference {
        access: Option<Box<[u8]>>,
        number: Spanned<u32>,
    },
    /// `key: value`. The key starts where the field does.
    Field {
        key: Box<[u8]>,
        value: Box<SummaryElement>,
    },
    /// Elements in parentheses.
    List(Box<[SummaryElement]>),
}

impl SummaryValue {
    /// The value of this field, if its key is `expected_key`.
    pub fn as_field(&self, expected_key: &str) -> Option<&SummaryElement> {
        match self {
            Self::Field { key, value } if **key == *expected_key.as_bytes() => Some(value),
            _ => None,
        }
    }

    pub fn is_word(&self, expected: &str) -> bool {
        matches!(self, Self::Word(word) if **word == *expected.as_bytes())
    }

    pub fn is_zero(&self) -> bool {
        matches!(self, Self::Unsigned(integer) if integer.bits() == 0)
    }

    /// Visits the number of each entry that this value refers to, at any depth.
    pub fn walk_references(&self, visit: &mut impl FnMut(Spanned<u32>)) {
        match self {
            Self::Reference { number, .. } => visit(*number),
            Self::Field { value, .. } => value.walk_references(visit),
            Self::List(elements) => elements.iter().for_each(|it| it.walk_references(visit)),
            _ => {}
        }
    }
}
