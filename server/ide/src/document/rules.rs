//! The diagnostics about a file, rather than about a module in it.

use std::ops::Range;

use llvet_verify::rules::{file, syntax};
use llvet_verify::{Diagnostic, Fix, Rule, Settings, Severity};

use super::not_text;
use super::unchecked::Omission;
use crate::limits::MAX_FILE_BYTES;

type DiagnosticWithFixes = (Diagnostic, Vec<Fix>);

/// Why a file of `length` bytes that begins with `start` is not analysed. It cannot be disabled, or
/// the file would appear valid.
pub fn get_rejection(start: &[u8], length: usize) -> Option<DiagnosticWithFixes> {
    let (rule, message) = if length > MAX_FILE_BYTES {
        (
            &syntax::LIMIT,
            format!("this file is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20),
        )
    } else {
        (&file::NOT_TEXT, not_text::cause(start)?.to_owned())
    };
    create_diagnostic(rule, 0..0, message, Vec::new(), &Settings::default())
}

pub fn report_flex_lexer(settings: &Settings) -> Option<DiagnosticWithFixes> {
    let message = "this is a flex lexer, not LLVM IR; llvet neither checks nor edits it";
    create_diagnostic(&file::FLEX_LEXER, 0..0, message.into(), Vec::new(), settings)
}

pub fn report_omission(
    (range, message): Omission,
    settings: &Settings,
) -> Option<DiagnosticWithFixes> {
    create_diagnostic(&file::UNCHECKED_TEXT, range, message, Vec::new(), settings)
}

pub fn create_diagnostic(
    rule: &'static Rule,
    range: Range<usize>,
    message: String,
    fixes: Vec<Fix>,
    settings: &Settings,
) -> Option<DiagnosticWithFixes> {
    let severity = settings.severities.get(rule.name).copied().unwrap_or(Some(rule.severity))?;
    let has_fix = !fixes.is_empty();
    Some((Diagnostic { rule, severity, range, message, related: Vec::new(), has_fix }, fixes))
}

/// Without their function, blocks have no return type, no entry and not all their predecessors.
pub fn holds_for_lone_blocks(rule: &Rule) -> bool {
    syntax::RULE_GROUP.rules.contains(&rule)
}

/// Undefined behavior is a hint in a test and in a dump, since reduced tests are full of it and
/// passes leave it on dead paths.
pub fn demote_undefined_behavior(diagnostic: &mut Diagnostic, settings: &Settings) {
    let name = diagnostic.rule.name;
    if llvet_lint::is_undefined_behavior(name) && !settings.severities.contains_key(name) {
        diagnostic.severity = Severity::Hint;
    }
}
