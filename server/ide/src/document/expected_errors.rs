//! Finds the modules that a test's `RUN` lines require LLVM to reject.

use llvet_lit::inputs::Requirement;
use llvet_verify::{Diagnostic, Settings, Severity};

/// LLVM's parser reports these, so `-disable-verify` does not get past them.
pub const PARSER_RULES: &[&str] = &["syntax", "undefined-local", "undefined-name"];

/// What the `RUN` lines require of one module.
#[derive(Clone, Copy, Debug, Default)]
pub struct Expectation {
    is_rejected: bool,
    must_parse: bool,
    must_verify: bool,
    /// llvet cannot tell what text the tools read, so the module gets no diagnostics.
    pub is_input_unknown: bool,
}

impl Expectation {
    pub fn new(requirements: impl Iterator<Item = Requirement> + Clone) -> Self {
        let contains = |expected| requirements.clone().any(|requirement| requirement == expected);
        Self {
            is_rejected: contains(Requirement::IsRejected),
            must_parse: contains(Requirement::Parses),
            must_verify: contains(Requirement::Verifies),
            is_input_unknown: false,
        }
    }

    /// Whether `diagnostic` is an error that the test expects from LLVM, or keeps LLVM from reporting.
    pub fn covers(self, diagnostic: &Diagnostic, settings: &Settings) -> bool {
        let rule = diagnostic.rule;
        let is_promoted =
            || rule.severity < Severity::Error && settings.severities.contains_key(rule.name);
        (self.is_rejected || self.must_parse)
            && !self.must_verify
            && diagnostic.severity == Severity::Error
            && !(self.must_parse && PARSER_RULES.contains(&rule.name))
            && !is_promoted()
    }

    pub fn mark_as_expected(self, diagnostic: &mut Diagnostic) {
        diagnostic.severity = Severity::Hint;
        diagnostic.message += match self.is_rejected {
            true => " (expected: a RUN line requires LLVM to reject this module)",
            false => " (expected: the RUN lines disable LLVM's verifier)",
        };
    }
}
