//! Turns the log of a failed test into failures on the test's lines.

mod crash;
mod filecheck;
mod source_message;

use std::ops::Range;

use itertools::Itertools;
use llvet_lit::filecheck::Checks;
use llvet_lit::lines::{list_lines, trim_range};
use llvet_lit::script::Keyword;
use llvet_lit::{Command, Script, split_file};

use crate::Failure;
use source_message::{SourceLocator, SourceMessage};

/// lit and llvet's own script print this before each command.
const COMMAND_MARKER: &str = "RUN: at line ";

const MAX_FAILURES: usize = 100;
/// How many lines of a tool's output a message quotes, and how many characters of each.
const MAX_QUOTED_LINES: usize = 6;
const MAX_QUOTED_LENGTH: usize = 300;

pub fn locate_first_command(script: &Script) -> Range<usize> {
    script.commands.first().map_or(0..0, |command| command.range.clone())
}

pub fn report_unexpected_pass(text: &[u8], script: &Script) -> Failure {
    let line = script.lines.iter().find(|line| line.keyword == Keyword::ExpectedFailure);
    let range = line.map_or_else(|| locate_first_command(script), |line| line.range());
    Failure::new(text, range, "the test passes, but is expected to fail")
}

/// The last command that `log` shows to have started, and the log after that.
pub fn find_last_command<'a>(script: &'a Script, log: &'a str) -> Option<(&'a Command, &'a str)> {
    log.rmatch_indices(COMMAND_MARKER).find_map(|(index, _)| {
        let (line, rest) = log[index + COMMAND_MARKER.len()..].split_once('\n')?;
        let line_number: usize = line.trim_end_matches(['\'', '"', '\r']).parse().ok()?;
        Some((script.commands.iter().find(|command| command.line_number == line_number)?, rest))
    })
}

/// At least one failure. The cause of the others is first.
pub fn locate_failures(text: &[u8], script: &Script, log: &str) -> Vec<Failure> {
    let Some((command, log)) = find_last_command(script, log) else {
        let range =
            script.error.as_ref().map_or_else(|| locate_first_command(script), |it| it.0.clone());
        return vec![Failure::new(text, range, quote_last_lines(&log.lines().collect_vec()))];
    };
    let lines = list_printed_lines(log);
    let parts = split_file::list_parts(text, script);
    let (checks, locator) =
        (Checks::parse(text, script, &parts), SourceLocator::new(text, script, &parts, command));
    let (lines, actual_output) = filecheck::split_input_dump(&lines);
    let messages = SourceMessage::parse_all(lines);

    let (mut failures, mut tool_lines) = (Vec::new(), lines);
    for group in
        messages.chunk_by(|_, next| next.severity == "note").filter(|it| it[0].severity == "error")
    {
        let Some(failure) =
            filecheck::describe_failure(&checks, &locator, group, actual_output.as_ref())
        else {
            continue;
        };
        tool_lines = &lines[..group[0].index.min(tool_lines.len())];
        failures.push(failure);
    }
    // FileCheck's complaint about empty input follows from the error of an earlier tool.
    if let Some(index @ 1..) =
        tool_lines.iter().position(|line| line.starts_with("FileCheck error:"))
    {
        tool_lines = &tool_lines[..index];
    }
    let has_error = tool_lines.iter().any(|line| line.contains("error:") || line.contains("ERROR"));
    let expects_error = command.stages().any(|stage| stage.is_negated());
    if let Some(message) = crash::describe(tool_lines) {
        failures.insert(0, Failure::new(text, command.range.clone(), message));
    } else if failures.is_empty() || has_error && !expects_error {
        let located =
            messages.iter().filter(|it| it.severity == "error" && it.index < tool_lines.len());
        let located = located
            .into_iter()
            .find_map(|it| Some(Failure::new(text, locator.locate(it)?, it.text)));
        failures
            .insert(0, located.unwrap_or_else(|| describe_tool_failure(text, command, tool_lines)));
    }
    failures.truncate(MAX_FAILURES);
    failures
}

/// What the programs printed, without the lines and prefixes that lit and the shell add.
fn list_printed_lines(log: &str) -> Vec<&str> {
    if log.contains("\n# executed command: ") {
        return log
            .lines()
            .filter_map(|line| line.strip_prefix("# |"))
            .map(|it| it.strip_prefix(' ').unwrap_or(it))
            .collect();
    }
    let is_trace = |line: &str| {
        ["+ ", "$ ", "# command "].iter().any(|it| line.starts_with(it)) || line == "--"
    };
    log.lines().filter(|line| !is_trace(line)).collect()
}

/// For an error that names no line of the test.
fn describe_tool_failure(text: &[u8], command: &Command, lines: &[&str]) -> Failure {
    // The verifier prints the instructions that it rejects.
    let is_broken =
        lines.iter().any(|line| line.contains("is broken") || line.contains("does not verify"));
    let printed =
        lines.iter().take(MAX_QUOTED_LINES).filter(|it| is_broken && it.starts_with("  "));
    let instruction = printed.into_iter().find_map(|printed| {
        let matching =
            list_lines(text).filter(|(_, line)| line.trim_ascii() == printed.trim().as_bytes());
        let (start, line) = matching.exactly_one().ok()?;
        Some(trim_range(text, start..start + line.len()))
    });
    let message = match quote_last_lines(lines) {
        message if !message.is_empty() => message,
        _ if command.stages().any(|stage| stage.is_negated()) => {
            "the command failed without a message; 'not' fails if its program succeeds".into()
        }
        _ => "the command failed without a message".into(),
    };
    Failure::new(text, instruction.unwrap_or(command.range.clone()), message)
}

fn quote_last_lines(lines: &[&str]) -> String {
    let lines = lines.iter().filter(|line| !line.trim().is_empty());
    lines.tail(MAX_QUOTED_LINES).map(|line| shorten(line)).join("\n")
}

fn shorten(line: &str) -> String {
    match line.trim_end().char_indices().nth(MAX_QUOTED_LENGTH) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.trim_end().to_owned(),
    }
}
