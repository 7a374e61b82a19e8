//! Integer literals that have no type: in attributes and in the fields of metadata.

use num_bigint::BigInt;

use crate::{Argument, Metadata};

/// Implements the accessors for an enum with the variants `Unsigned`, `Signed` and `BigInteger`.
/// They are not an enum of their own, because nesting it would add 8 bytes to each value.
macro_rules! integer_variants {
    ($($name:ident),*) => {$(
        impl $name {
            /// The value of an integer token that is not an unsigned 64-bit literal.
            pub fn parse_signed_or_big(token: &[u8]) -> Self {
                i64::try_from(crate::parse_integer(token))
                    .map_or_else(|error| Self::BigInteger(error.into_original().into()), Self::Signed)
            }

            pub fn is_integer(&self) -> bool {
                matches!(self, Self::Unsigned(_) | Self::Signed(_) | Self::BigInteger(_))
            }

            /// `None` unless it is an integer literal whose value fits. It does not allocate.
            pub fn to_i128(&self) -> Option<i128> {
                match self {
                    Self::Unsigned(value) => Some((*value).into()),
                    Self::Signed(value) => Some((*value).into()),
                    Self::BigInteger(value) => (&**value).try_into().ok(),
                    _ => None,
                }
            }

            /// `None` unless it is an integer literal.
            pub fn to_big_integer(&self) -> Option<BigInt> {
                match self {
                    Self::BigInteger(value) => Some((**value).clone()),
                    _ => self.to_i128().map(BigInt::from),
                }
            }
        }
    )*};
}

integer_variants!(Argument, Metadata);
