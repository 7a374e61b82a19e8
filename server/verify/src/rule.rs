//! The definitions of a rule and of a rule group with its callbacks.

use llvet_ir::Entity;
use llvet_lower::SideTables;

use crate::{CallScope, Checker, Facts, Scope};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display, strum::EnumString,
)]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    /// Informational.
    Hint,
    /// LLVM accepts it, but silently changes it, or it is almost surely a mistake.
    Warning,
    /// `llvm-as` rejects the module.
    Error,
}

/// A named group of checks, with its page in the manual.
#[derive(Debug, PartialEq, Eq)]
pub struct Rule {
    /// Users write it in settings, so it never changes.
    pub name: &'static str,
    /// The default severity; an individual diagnostic may have a lower one.
    pub severity: Severity,
    /// One sentence.
    pub summary: &'static str,
    /// A short paragraph of Markdown.
    pub explanation: &'static str,
    /// A module that triggers this rule. Tests run it, and `right`, which must have no diagnostics.
    pub wrong: &'static str,
    pub right: &'static str,
}

/// Related rules, and the callbacks that run them. Start from [`RuleGroup::EMPTY`].
pub struct RuleGroup {
    pub rules: &'static [&'static Rule],
    /// On the lowering diagnostics, once for an item and once for each of its bodies.
    pub side_tables: fn(&Checker, &SideTables),
    /// On each top-level entity, broken ones too.
    pub entity: fn(&Checker, &Entity),
    /// On each function that has a body. The verifier's rules on single instructions are
    /// dispatched by `rules/walk.rs` instead.
    pub body: fn(&Checker, &Scope),
    /// On each call in a body. Checks that look up the callee belong here, as an edit of the callee
    /// then rechecks only its calls and not the enclosing bodies.
    pub call: fn(&Checker, &CallScope),
    /// Once, after all else, on what was [recorded](Checker::record). It runs again after every
    /// edit, so its work must be small for a valid module.
    pub module: fn(&Checker, &Facts),
    /// For lints: their diagnostics are shown in a function with an error too.
    pub is_valid_despite_errors: bool,
}

/// The rule groups for valid IR. Their `body` hook runs only on a function that has no errors.
#[derive(Clone, Copy, Default)]
pub struct Lints(pub &'static [RuleGroup]);

impl Lints {
    pub fn contains(self, rule: &Rule) -> bool {
        self.list_rules().any(|name| name == rule.name)
    }

    /// Whether `rule` is a lint whose diagnostics hold only for a function without errors.
    pub fn needs_valid_function(self, rule: &Rule) -> bool {
        let groups = self.0.iter().filter(|group| !group.is_valid_despite_errors);
        groups.flat_map(|group| group.rules).any(|other| other.name == rule.name)
    }

    fn list_rules(self) -> impl Iterator<Item = &'static str> {
        self.0.iter().flat_map(|group| group.rules).map(|rule| rule.name)
    }
}

impl PartialEq for Lints {
    fn eq(&self, other: &Self) -> bool {
        self.list_rules().eq(other.list_rules())
    }
}

impl Eq for Lints {}

impl std::fmt::Debug for Lints {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_list().entries(self.list_rules()).finish()
    }
}

impl RuleGroup {
    pub const EMPTY: Self = Self {
        rules: &[],
        side_tables: |_, _| {},
        entity: |_, _| {},
        body: |_, _| {},
        call: |_, _| {},
        module: |_, _| {},
        is_valid_despite_errors: false,
    };
}
