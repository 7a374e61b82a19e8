//! The LLVM versions that llvet can verify against.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

/// A major version of LLVM between [`Version::OLDEST`] and [`Version::LATEST`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version(u8);

impl Version {
    pub const OLDEST: Self = Self(15);
    pub const LATEST: Self = Self(23);

    /// For tables: a number outside the supported range fails the build.
    pub const fn of(number: u8) -> Self {
        assert!(Self::OLDEST.0 <= number && number <= Self::LATEST.0);
        Self(number)
    }

    pub const fn number(self) -> u8 {
        self.0
    }

    pub fn all() -> impl DoubleEndedIterator<Item = Self> {
        (Self::OLDEST.0..=Self::LATEST.0).map(Self)
    }
}

/// For tables: version `first` and every later one.
pub const fn since(first: u8) -> RangeInclusive<Version> {
    Version::of(first)..=Version::LATEST
}

/// For tables: the versions from `first` to `last`, inclusive.
pub const fn between(first: u8, last: u8) -> RangeInclusive<Version> {
    Version::of(first)..=Version::of(last)
}

impl Default for Version {
    fn default() -> Self {
        Self::LATEST
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for Version {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::all().find(|version| text.parse() == Ok(version.0)).ok_or_else(|| {
            let supported = itertools::join(Self::all(), ", ");
            format!("unknown LLVM version '{text}', expected one of {supported}")
        })
    }
}
