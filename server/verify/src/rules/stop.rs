//! Ends a chain of checks at its first diagnostic.

use llvet_ir::{Feature, Span};

use crate::{Checker, Report, Rule};

/// An error has been reported, so the checks that depend on this one are skipped.
pub(crate) struct Reported;

pub(crate) type Checked<T = ()> = Result<T, Reported>;

impl Report<'_> {
    pub(crate) fn stop<T>(&self) -> Checked<T> {
        Err(Reported)
    }
}

/// Reports source text that needs `feature`, if the target version lacks it.
pub(crate) fn require(
    checker: &Checker,
    feature: Feature,
    rule: &'static Rule,
    span: Span,
) -> Checked {
    accept_or_downgrade(checker, feature, rule, span, |_| {}).ok_or(Reported)
}

/// Returns whether the version has `feature`; if not, reports it and calls `add_fix`. The caller
/// goes on checking, since a fix that uncovers another error fails validation.
pub(crate) fn accept_or_downgrade(
    checker: &Checker,
    feature: Feature,
    rule: &'static Rule,
    span: Span,
    add_fix: impl FnOnce(&Report),
) -> bool {
    let is_supported = checker.version().has(feature);
    if !is_supported {
        add_fix(&checker.report_unsupported(rule, span, feature));
    }
    is_supported
}
