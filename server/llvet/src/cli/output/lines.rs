//! The formats that give each diagnostic one line.

use llvet_verify::Severity;

use super::located::{Label, LocatedDiagnostic};
use crate::plain_text::printable;

pub fn concise(diagnostic: &LocatedDiagnostic) -> String {
    let LocatedDiagnostic { path, severity, rule, main: Label { line, column, .. }, .. } =
        diagnostic;
    let message = format_message(diagnostic);
    format!("{}:{line}:{column}: {severity}[{rule}]: {}\n", printable(path), printable(&message))
}

/// The message, with the first related location that is in another file.
fn format_message(diagnostic: &LocatedDiagnostic) -> String {
    let external =
        diagnostic.related.iter().find_map(|Label { path, line, column, message, .. }| {
            Some(format!(" ({}:{line}:{column}: {message})", path.as_ref()?))
        });
    diagnostic.main.message.clone() + &external.unwrap_or_default()
}

/// A workflow command of GitHub Actions.
pub fn github(diagnostic: &LocatedDiagnostic) -> String {
    let LocatedDiagnostic { rule, main: Label { line, column, end_line, end_column, .. }, .. } =
        diagnostic;
    let command = match diagnostic.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Hint => "notice",
    };
    let escape = |text: &str| printable(text).replace('%', "%25");
    let file = escape(&diagnostic.path).replace(':', "%3A").replace(',', "%2C");
    // GitHub accepts columns only for an annotation within one line.
    let columns = if line == end_line {
        format!(",col={column},endColumn={end_column}")
    } else {
        String::new()
    };
    let message = escape(&format_message(diagnostic));
    format!(
        "::{command} file={file},line={line},endLine={end_line}{columns},title=llvet ({rule})::{message}\n"
    )
}
