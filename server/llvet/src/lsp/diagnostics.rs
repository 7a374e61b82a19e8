//! Diagnostics in the protocol's terms.

use llvet_verify::{Diagnostic, Severity};
use tower_lsp_server::gen_lsp_types as lsp;

use super::snapshot::Snapshot;
use super::text_sync::format_sync_error;

/// The editors use them for read-only texts that need not be whole modules, such as one without
/// metadata.
const PARTIAL_VIEW_SCHEMES: [&str; 2] = ["llvet-view:", "llvet-test-output:"];

impl Snapshot {
    pub fn diagnostics(&self) -> Vec<lsp::Diagnostic> {
        let create_notice = |severity, message: String| lsp::Diagnostic {
            severity: Some(severity),
            source: Some("llvet".into()),
            message: message.into(),
            ..Default::default()
        };
        let uri: &str = self.uri.as_ref();
        if PARTIAL_VIEW_SCHEMES.iter().any(|scheme| uri.starts_with(scheme)) {
            return Vec::new();
        } else if let Some(error) = self.sync_error {
            let message = format_sync_error(&self.uri, error);
            return vec![create_notice(lsp::DiagnosticSeverity::Warning, message)];
        } else if self.is_excluded {
            let message = "this file is not checked: 'exclude' in llvet.toml matches it";
            return vec![create_notice(lsp::DiagnosticSeverity::Hint, message.into())];
        }
        let diagnostics = self.document.diagnostics().into_iter().map(|it| self.diagnostic(it));
        diagnostics.chain(self.list_test_diagnostics()).collect()
    }

    pub fn diagnostic(&self, diagnostic: Diagnostic) -> lsp::Diagnostic {
        let external = self.document.find_link_diagnostic(&diagnostic);
        let external = external.map_or(&[][..], |index| &self.links.report.related[index]);
        let shows_related = !(diagnostic.related.is_empty() && external.is_empty())
            && ["publishDiagnostics", "diagnostic"].iter().any(|feature| {
                self.editor.supports(&format!("/textDocument/{feature}/relatedInformation"))
            });
        let related = diagnostic.related.into_iter().map(|(range, message)| {
            lsp::DiagnosticRelatedInformation { location: self.file_location(range), message }
        });
        lsp::Diagnostic {
            range: self.file_range(diagnostic.range),
            severity: Some(match diagnostic.severity {
                Severity::Error => lsp::DiagnosticSeverity::Error,
                Severity::Warning => lsp::DiagnosticSeverity::Warning,
                Severity::Hint => lsp::DiagnosticSeverity::Hint,
            }),
            code: Some(lsp::Code::String(diagnostic.rule.name.into())),
            source: Some("llvet".into()),
            message: diagnostic.message.into(),
            related_information: shows_related
                .then(|| related.chain(external.iter().cloned()).collect()),
            tags: llvet_lint::is_unused_code(diagnostic.rule.name)
                .then(|| vec![lsp::DiagnosticTag::Unnecessary]),
            ..Default::default()
        }
    }
}
