//! Which intrinsics the function at the cursor can use.

use bstr::ByteSlice;
use llvet_intrinsics::Intrinsic;
use llvet_ir::Version;
use llvet_lint::TargetAttributes;
use llvet_target::{Requirement, Subtarget, Target, Triple};

use crate::cursor::Cursor;

/// In the order of preference.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Availability {
    /// It is for the module's target.
    Native,
    Portable,
    /// It is for the module's target, but the function lacks a feature for it.
    Disabled,
    Foreign,
}

pub(super) struct FunctionTarget {
    version: Version,
    target: Option<Target>,
    subtarget: Option<Subtarget>,
}

impl FunctionTarget {
    pub fn new(cursor: &Cursor) -> Self {
        let version = cursor.view.version();
        let target = Triple::parse(&cursor.view.triple().to_str_lossy()).target();
        let make_subtarget = || {
            let attributes = TargetAttributes::find(&cursor.view, cursor.function?.function()?)?;
            attributes.make_subtarget(target?, version)
        };
        Self { version, target, subtarget: make_subtarget() }
    }

    /// `owner` is the target whose namespace contains `intrinsic`.
    pub fn classify(&self, intrinsic: Intrinsic, owner: Option<Target>) -> Availability {
        let is_disabled = |subtarget: &Subtarget| {
            let mut requirements = Requirement::list(intrinsic.name(), self.version).peekable();
            requirements.peek().is_some() && !requirements.any(|it| it.is_satisfied_by(subtarget))
        };
        match owner {
            None => Availability::Portable,
            _ if owner != self.target => Availability::Foreign,
            _ if self.subtarget.as_ref().is_some_and(is_disabled) => Availability::Disabled,
            _ => Availability::Native,
        }
    }
}
