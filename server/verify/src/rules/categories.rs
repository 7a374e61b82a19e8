//! The categories of rules that fixing and version detection treat specially.

use super::{flow, instructions, intrinsics, legacy, names, syntax};
use crate::Rule;

impl Rule {
    /// Whether it reports text that LLVM auto-upgrades, in a way that depends on the version.
    pub(crate) fn reports_auto_upgrade(&self) -> bool {
        self == &legacy::LEGACY_INTRINSIC
    }

    /// Whether it reports an unknown intrinsic or a wrong suffix.
    pub(crate) fn reports_misnamed_intrinsic(&self) -> bool {
        [&intrinsics::UNKNOWN, &intrinsics::SUFFIX].contains(&self)
    }

    /// Whether it can show that a version is too old for a module. Unfinished code has undefined
    /// locals and lacks terminators in every version, and an auto-upgraded form is an old one.
    pub(crate) fn can_indicate_newer_version(&self) -> bool {
        ![&names::UNDEFINED_LOCAL, &flow::MISSING_TERMINATOR, &legacy::LEGACY_CALL].contains(&self)
            && !self.reports_auto_upgrade()
    }

    /// Whether incomplete edits trigger it, so that it appears on many keystrokes.
    pub(crate) fn is_triggered_while_typing(&self) -> bool {
        [&syntax::RULE_GROUP, &names::RULE_GROUP, &intrinsics::RULE_GROUP]
            .iter()
            .any(|group| group.rules.contains(&self))
            || self == &instructions::ACCESS_ALIGNMENT
    }
}
