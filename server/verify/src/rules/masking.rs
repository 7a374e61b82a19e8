//! Errors that keep other rules from running. What those rules report after a fix is not new.

use super::{intrinsics, names, special, syntax};
use crate::{Rule, Safety};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum MaskingError {
    /// The checks of individual intrinsics run only on a call whose signature is valid.
    Signature { is_fix_safe: bool },
    /// A value that shares its number with another has no type.
    DuplicateNumber,
    /// A statement that does not parse is not checked, and its result has no type.
    Syntax,
}

impl MaskingError {
    /// Classifies an error of `rule` that a fix with `fix_safety` removes.
    pub fn classify(rule: &Rule, fix_safety: Safety) -> Option<Self> {
        let is_fix_safe = fix_safety == Safety::Safe;
        if [&intrinsics::SIGNATURE, &intrinsics::CALL].contains(&rule) {
            return Some(Self::Signature { is_fix_safe });
        }
        if rule == &syntax::SYNTAX {
            return is_fix_safe.then_some(Self::Syntax);
        }
        (rule == &names::NUMBERING && is_fix_safe).then_some(Self::DuplicateNumber)
    }

    /// Whether it can have masked an error of `rule`, which `is_in_inserted_text` of a fix or not.
    pub fn masks(self, rule: &Rule, is_in_inserted_text: bool) -> bool {
        match self {
            Self::Signature { .. } if is_in_inserted_text => false,
            Self::Signature { is_fix_safe: true } => special::RULE_GROUP.rules.contains(&rule),
            Self::Signature { .. } => special::is_local(rule),
            Self::DuplicateNumber => rule == &names::operand_type::OPERAND_TYPE,
            Self::Syntax => rule != &syntax::SYNTAX && !is_in_inserted_text,
        }
    }
}
