//! FileCheck's errors, and its dump of the input.

use std::sync::Arc;

use bstr::ByteSlice;
use llvet_lit::filecheck::{Checks, DirectiveKind};

use super::shorten;
use super::source_message::{SourceLocator, SourceMessage};
use crate::{ActualOutput, Failure};

/// How many lines that FileCheck elided are restored as empty ones, which keeps line numbers.
const MAX_ELIDED_LINES: usize = 1 << 24;

/// FileCheck's notes that point into the input, the most telling first, each with a label.
const INPUT_NOTES: [(&str, &str); 6] = [
    ("found here", "actual"),
    ("non-matching line after previous match is here", "actual"),
    ("possible intended match here", "closest"),
    ("'next' match was here", "actual"),
    ("previous match ended here", "actual"),
    ("scanning from here", "from"),
];

/// The lines before FileCheck's dump of its input, and that input.
pub fn split_input_dump<'a, 'b>(lines: &'b [&'a str]) -> (&'b [&'a str], Option<Arc<str>>) {
    let Some(start) = lines.iter().position(|&line| line == "<<<<<<") else { return (lines, None) };
    let (mut input, mut line_count) = (String::new(), 0);
    for line in lines[start..].iter().take_while(|&&line| line != ">>>>>>") {
        let Some((number, text)) = line.trim_start().split_once(':') else { continue };
        let Ok(line_number @ ..MAX_ELIDED_LINES) = number.parse::<usize>() else { continue };
        input.extend(std::iter::repeat_n('\n', line_number.saturating_sub(line_count + 1)));
        input.extend([text.strip_prefix(' ').unwrap_or(text).trim_end(), "\n"]);
        line_count = line_number;
    }
    let header = lines[..start].iter().rposition(|line| line.starts_with("Input file: "));
    (&lines[..header.unwrap_or(start)], Some(input.into()))
}

/// `messages` are an error and its notes. `None` if they are not FileCheck's.
pub fn describe_failure(
    checks: &Checks,
    locator: &SourceLocator,
    messages: &[SourceMessage],
    input: Option<&Arc<str>>,
) -> Option<Failure> {
    let ([error, notes @ ..], text) = (messages, checks.text) else { return None };
    let directive = locator.locate(error).and_then(|line| {
        let index =
            checks.directives.partition_point(|directive| directive.keyword.start < line.start);
        checks.directives.get(index).filter(|directive| directive.keyword.start < line.end)
    });
    let mut input_notes = INPUT_NOTES.iter().filter_map(|&(start, label)| {
        Some((notes.iter().find(|note| note.text.starts_with(start))?, label))
    });
    let input_note = input_notes.next();
    let mut failure = match directive {
        Some(directive) => {
            let range = directive.keyword.start..directive.pattern.end;
            let label = if directive.kind == DirectiveKind::Not { "excluded" } else { "expected" };
            let pattern = shorten(&text[directive.pattern.clone()].to_str_lossy());
            let details = input_note.map(|_| format!("\n{label}: {pattern}")).unwrap_or_default();
            Failure::new(text, range, format_args!("{}{details}", error.text))
        }
        // The directive is in another file, or is an `--implicit-check-not`.
        None if input_note.is_some() => {
            let SourceMessage { path, line_number, text: summary, source_line, .. } = error;
            let message =
                format!("{summary}\n{path}:{line_number}: {}", shorten(source_line.trim()));
            Failure::new(text, locator.command.range.clone(), message)
        }
        None => return None,
    };
    if let Some((note, label)) = input_note {
        let (mut label, mut line_number, mut line) = (label, note.line_number, note.source_line);
        // Where a `-NEXT` pattern matches nowhere, the line that it should have matched is known.
        let start = notes.iter().find(|note| note.text == "scanning from here");
        if let (Some(DirectiveKind::Next | DirectiveKind::Empty), Some(start)) =
            (directive.map(|it| it.kind), start)
            && (std::ptr::eq(start, note) || note.line_number == start.line_number)
            && let Some(next) = input.and_then(|input| input.lines().nth(start.line_number))
        {
            (label, line_number, line) = ("actual", start.line_number + 1, next);
        }
        let label = format!("{label}:");
        let line = if line.contains('\0') { "binary data" } else { line };
        failure.message +=
            &format!("\n{label:9} {}  (output line {line_number})", shorten(line.trim()));
        failure.actual_output = input.map(|text| ActualOutput { text: text.clone(), line_number });
    }
    for note in notes.iter().filter(|note| note.text.starts_with("with \"")) {
        failure.message.extend(["\n", &shorten(note.text)]);
    }
    Some(failure)
}
