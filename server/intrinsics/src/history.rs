//! How an intrinsic has changed across versions.

use std::fmt;

use llvet_ir::Version;

use crate::Intrinsic;
use crate::table::rows_named;

/// Consecutive versions in which an intrinsic has one signature.
#[derive(Clone, Copy, Debug)]
pub struct Era {
    pub first: Version,
    pub last: Version,
    /// The definition in version `last`.
    pub intrinsic: Intrinsic,
}

/// `18–21`, or `22`.
impl fmt::Display for Era {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.first == self.last {
            self.first.fmt(f)
        } else {
            write!(f, "{}–{}", self.first, self.last)
        }
    }
}

impl Intrinsic {
    /// The eras of the intrinsic with this name, oldest first. Custom rows are ignored.
    pub fn history(self) -> Vec<Era> {
        let mut eras: Vec<Era> = Vec::new();
        for row in rows_named(self.name()) {
            let (first, last) = row.versions().into_inner();
            match eras.last_mut() {
                Some(era)
                    if era.last.number() + 1 == first.number()
                        && era.intrinsic.signature() == row.signature() =>
                {
                    (era.last, era.intrinsic) = (last, row);
                }
                _ => eras.push(Era { first, last, intrinsic: row }),
            }
        }
        eras
    }
}
