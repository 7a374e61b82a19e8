//! Fixes that translate the syntax of a newer LLVM version for the selected, older one.
//!
//! The rules report such syntax and attach these fixes. A translation, or the removal of a pure
//! optimization hint, is safe. What the older version cannot express gets no safe fix.

pub mod attributes;
pub mod constants;
pub mod data_layout;
pub mod debug_records;
pub mod globals;
pub mod intrinsics;
mod memory_effects;
pub mod metadata;
pub mod miscompiled;
mod replacements;

use crate::{Checker, Safety};

/// For a translation that may change a module which the version accepts. Only a request to
/// migrate to that version makes it safe.
fn get_migration_safety(checker: &Checker) -> Safety {
    if checker.is_version_implicit() { Safety::Unsafe } else { Safety::Safe }
}
