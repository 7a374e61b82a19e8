//! The options of a check.

use std::collections::BTreeMap;

use llvet_ir::{CustomIntrinsics, Version};

use crate::{Lints, Severity};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    pub version: Version,
    /// The user did not select `version`.
    pub is_version_implicit: bool,
    /// The major version of the LLVM checkout that contains the file.
    pub checkout_version: Option<u32>,
    /// The detected major version, if it is newer than [`Version::LATEST`].
    pub newer_version: Option<u32>,
    /// From the file that `intrinsics` in `llvet.toml` names.
    pub custom_intrinsics: CustomIntrinsics,
    pub lints: Lints,
    /// Report unused values and unreachable blocks, for an editor to fade.
    pub reports_unused: bool,
    /// By rule name; `None` turns the rule off.
    pub severities: BTreeMap<String, Option<Severity>>,
    /// The text is a fragment of a module, so missing definitions are not errors.
    pub fragment: bool,
    /// Record the dependencies of each check. Without them, an edit rechecks everything.
    pub editable: bool,
    /// Keep the diagnostics past the limit on their number, as bulk fixing requires.
    pub exhaustive: bool,
}
