//! Numbers with their nouns, for messages.

use std::fmt;

struct Counted<'a>(u64, &'a str);

/// "1 file", "2 files"
pub fn counted(count: impl TryInto<u64>, noun: &str) -> impl fmt::Display {
    Counted(count.try_into().unwrap_or(u64::MAX), noun)
}

impl fmt::Display for Counted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}{}", self.0, self.1, if self.0 == 1 { "" } else { "s" })
    }
}
