//! `--fix`: no fix adds an error, LLVM accepts the result, and fixing again changes nothing.

use itertools::Itertools;
use llvet_ir::Version;

use super::groups::{Groups, normalized, share};
use super::llvet::{self, LocatedDiagnostic, Repair};
use crate::llvm::AssemblerResult;

/// Each fix costs a full analysis, and a file's diagnostics of one rule are similar.
const MAX_FIXES_PER_RULE: usize = 3;

/// What applying fixes one at a time did. Each entry is the rule of a fix, and a description of it.
#[derive(Default)]
struct Singly {
    applied: usize,
    introducing_errors: Vec<(&'static str, String)>,
    /// See [`is_uncovered`].
    uncovering: Vec<(&'static str, String)>,
}

/// What fixing did to one module.
#[derive(Default)]
pub struct FixOutcome {
    available: Singly,
    /// The fixes as they are built, before llvet validates them.
    untried: Singly,
    /// The rule of the first error that has a fix.
    fixable_error: Option<&'static str>,
    /// The level at which a second `fix_all` changed the text again.
    unstable: Option<&'static str>,
    /// The text after all fixes, if there were any.
    pub fixed: Option<Vec<u8>>,
}

/// Lines move and messages change under a fix, so errors are counted by rule.
fn added_errors<'a>(
    before: &[LocatedDiagnostic],
    after: &'a [LocatedDiagnostic],
) -> Vec<&'a LocatedDiagnostic> {
    let count = |all: &[LocatedDiagnostic], rule| {
        all.iter().filter(|it| it.is_error && it.rule == rule).count()
    };
    let has_risen = |it: &&LocatedDiagnostic| count(after, it.rule) > count(before, it.rule);
    after.iter().filter(|it| it.is_error).filter(has_risen).collect()
}

/// An intrinsic's arguments are checked only once its signature is right. An error in one is older
/// than a fix of the signature that converts nothing and leaves that argument as it was. Likewise,
/// a statement is checked only once it parses.
fn is_uncovered(repair: &Repair, error: &LocatedDiagnostic) -> bool {
    let was_masked = match repair.diagnostic.rule {
        "intrinsic-signature" | "intrinsic-call" => {
            ["intrinsic-operand", "intrinsic-constant", "intrinsic-metadata"].contains(&error.rule)
        }
        rule => rule == "syntax" && error.rule != "syntax",
    };
    was_masked && repair.is_safe && repair.leaves_alone(&error.range)
}

fn apply_each(
    repairs: &[Repair],
    text: &[u8],
    version: Version,
    before: &[LocatedDiagnostic],
) -> Singly {
    let mut singly = Singly::default();
    let by_rule = repairs.iter().into_group_map_by(|repair| repair.diagnostic.rule);
    for repair in by_rule.values().flat_map(|repairs| repairs.iter().take(MAX_FIXES_PER_RULE)) {
        singly.applied += 1;
        let after = llvet::diagnostics(&repair.applied_to(text), version);
        let added = added_errors(before, &after);
        let (list, error) = match added.iter().find(|error| !is_uncovered(repair, error)) {
            Some(error) => (&mut singly.introducing_errors, Some(error)),
            None => (&mut singly.uncovering, added.first()),
        };
        let (diagnostic, title) = (&repair.diagnostic, &repair.title);
        list.extend(
            error.map(|error| {
                (diagnostic.rule, format!("{diagnostic}\nfix: {title}\nthen {error}"))
            }),
        );
    }
    singly
}

pub fn try_fixes(text: &[u8], version: Version, before: &[LocatedDiagnostic]) -> FixOutcome {
    let mut fix_outcome = FixOutcome::default();
    let untried = llvet::preferred_repairs(text, version, false);
    if untried.is_empty() {
        return fix_outcome;
    }
    fix_outcome.untried = apply_each(&untried, text, version, before);
    let repairs = llvet::preferred_repairs(text, version, true);
    fix_outcome.fixable_error = repairs
        .iter()
        .find(|repair| repair.diagnostic.is_error)
        .map(|repair| repair.diagnostic.rule);
    fix_outcome.available = apply_each(&repairs, text, version, before);
    for (level, is_unsafe) in [("safe fixes", false), ("unsafe fixes", true)] {
        let fixed = llvet::fix_all(text, version, is_unsafe);
        if fixed != text {
            if llvet::fix_all(&fixed, version, is_unsafe) != fixed {
                fix_outcome.unstable = Some(level);
            }
            fix_outcome.fixed = Some(fixed);
        }
    }
    fix_outcome
}

#[derive(Default)]
pub struct FixReport {
    applied: usize,
    repaired: Groups,
    still_rejected: Groups,
    introducing_errors: Groups,
    uncovering: Groups,
    introducing_errors_unvalidated: Groups,
    broken: Groups,
    unstable: Groups,
}

impl FixReport {
    /// `before` and `after` are the `llvm-as` results.
    pub fn add(
        &mut self,
        label: &str,
        fix_outcome: &FixOutcome,
        before: &AssemblerResult,
        after: &AssemblerResult,
    ) {
        self.applied += fix_outcome.available.applied;
        for (groups, list) in [
            (&mut self.introducing_errors, &fix_outcome.available.introducing_errors),
            (&mut self.uncovering, &fix_outcome.available.uncovering),
            (&mut self.introducing_errors_unvalidated, &fix_outcome.untried.introducing_errors),
        ] {
            list.iter()
                .for_each(|(rule, account)| groups.add(*rule, format!("{label}\n{account}")));
        }
        if let Some(level) = fix_outcome.unstable {
            self.unstable.add(level, label.to_owned());
        }
        let example = format!("{label}\nafterwards LLVM {after}");
        match (before, after, fix_outcome.fixable_error) {
            (_, AssemblerResult::Reject { message, .. }, _) if before.is_accepted() => {
                self.broken.add(normalized(message), example);
            }
            (AssemblerResult::Reject { .. }, AssemblerResult::Reject { .. }, Some(rule)) => {
                self.still_rejected.add(rule, example)
            }
            (AssemblerResult::Reject { .. }, _, Some(rule)) if after.is_accepted() => {
                self.repaired.add(rule, example)
            }
            _ => {}
        }
    }

    pub fn failures(&self) -> usize {
        self.introducing_errors.total() + self.broken.total() + self.unstable.total()
    }

    pub fn disagreements(&self) -> usize {
        self.failures() + self.still_rejected.total()
    }

    pub fn print(&self, examples: usize) {
        self.repaired.print("Accepted after fixing, by the first fixable rule", 0);
        self.still_rejected
            .print("Still rejected after fixing, by the first fixable rule", examples);
        self.introducing_errors.print("Fixes that add an error, by rule", examples);
        self.uncovering.print("Fixes that bring an older error to light, by rule", examples);
        self.introducing_errors_unvalidated
            .print("Fixes that would add an error without validation, by rule", examples);
        self.broken.print("Accepted before fixing and rejected after", examples);
        self.unstable.print("Changed again by a second run", examples);
        let repaired = self.repaired.total();
        println!(
            "\nfixes that add an error: {} of {}",
            self.introducing_errors.total(),
            self.applied
        );
        println!("that would, if untried:  {}", self.introducing_errors_unvalidated.total());
        println!("that uncover one:        {}", self.uncovering.total());
        println!(
            "accepted after fixing:   {}",
            share(repaired, repaired + self.still_rejected.total())
        );
        println!("valid modules broken:    {}", self.broken.total());
        println!("changed by a second run: {}", self.unstable.total());
    }
}
