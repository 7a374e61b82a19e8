//! A diagnostic that involves two modules.

use std::fmt::Display;
use std::ops::Range;

use llvet_verify::{Rule, Severity, format_bounded};

use super::Repair;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conflict {
    pub rule: &'static Rule,
    pub severity: Severity,
    /// It names both modules, so it can be shown at either side.
    pub message: String,
    /// The side to report it at, then the other.
    pub sides: [Side; 2],
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Side {
    /// An index in the checked members.
    pub member: usize,
    pub range: Range<usize>,
    /// Such as "defined here".
    pub label: &'static str,
    /// Alternative changes of this module, the preferred one first.
    pub repairs: Vec<Repair>,
}

impl Conflict {
    pub(super) fn new(rule: &'static Rule, message: impl Display, sides: [Side; 2]) -> Self {
        Self { rule, severity: rule.severity, message: format_bounded(message), sides }
    }
}

impl Side {
    pub(super) fn with_repairs(mut self, repairs: impl IntoIterator<Item = Repair>) -> Self {
        self.repairs.extend(repairs);
        self
    }
}
