//! Messages of the form `path:line:column: error: text`, as LLVM's tools and FileCheck print them.

use std::ops::Range;

use bstr::ByteSlice;
use llvet_lit::inputs::{Transform, list_reads};
use llvet_lit::lines::{list_lines, trim_range};
use llvet_lit::split_file::Part;
use llvet_lit::{Command, Script};

pub struct SourceMessage<'a> {
    /// Of its line in the output.
    pub index: usize,
    /// It may start with the tool's name.
    pub path: &'a str,
    pub line_number: usize,
    pub severity: &'static str,
    pub text: &'a str,
    /// The source line, which the tool prints after the message.
    pub source_line: &'a str,
}

impl<'a> SourceMessage<'a> {
    pub fn parse_all(lines: &[&'a str]) -> Vec<Self> {
        let (mut messages, mut index) = (Vec::new(), 0);
        while index < lines.len() {
            let message = Self::parse(lines, index);
            // The source line may itself contain such a message, as a pattern does.
            let has_source = lines
                .get(index + 2)
                .is_some_and(|line| line.trim_start_matches([' ', '\t', '~']).starts_with('^'));
            index += if message.is_some() && has_source { 3 } else { 1 };
            messages.extend(message);
        }
        messages
    }

    fn parse(lines: &[&'a str], index: usize) -> Option<Self> {
        let line = lines[index];
        let splits = ["error", "note", "warning", "remark"].into_iter().flat_map(|severity| {
            line.match_indices(severity).filter_map(move |(start, _)| {
                let text = line[start + severity.len()..].strip_prefix(": ")?;
                let (rest, column) = line[..start].strip_suffix(": ")?.rsplit_once(':')?;
                let (path, line_number) = rest.rsplit_once(':')?;
                let line_number = column.parse::<usize>().and(line_number.parse()).ok()?;
                let source_line = lines.get(index + 1).copied().unwrap_or_default();
                Some(Self { index, path, line_number, severity, text, source_line })
            })
        });
        splits.min_by_key(|message| message.path.len())
    }
}

/// Finds the line of the test that a message is about.
pub struct SourceLocator<'a> {
    text: &'a [u8],
    pub command: &'a Command,
    /// Each without its terminator.
    lines: Vec<Range<usize>>,
    /// For the whole test and each part, its name and the index of its first line.
    origins: Vec<(&'a str, usize)>,
    /// The index of the first line of the module that `command` reads through `sed`.
    template_origin: Option<usize>,
}

impl<'a> SourceLocator<'a> {
    pub fn new(
        text: &'a [u8],
        script: &'a Script,
        parts: &'a [Part],
        command: &'a Command,
    ) -> Self {
        let lines = Vec::from_iter(
            list_lines(text).map(|(start, line)| start..start + line.trim_ascii_end().len()),
        );
        let find_origin = |part: &Part| lines.partition_point(|line| line.start < part.body.start);
        let origins = parts
            .iter()
            .map(|part| (part.name.as_str(), find_origin(part)))
            .chain([("", 0)])
            .collect();
        let template = list_reads(script, parts).into_iter().find(|read| {
            read.command.range == command.range
                && matches!(&read.transform, Transform::Sed(it) if !it.is_empty())
        });
        let template_origin = template.map(|read| parts.get(read.module).map_or(0, find_origin));
        Self { text, command, lines, origins, template_origin }
    }

    /// A path may be `<stdin>` or a copy, so the line is identified by its number and its text.
    pub fn locate(&self, message: &SourceMessage) -> Option<Range<usize>> {
        let get_line =
            |origin: usize| self.lines.get((origin + message.line_number).checked_sub(1)?);
        let mut origins = self.origins.clone();
        origins.sort_by_key(|(name, _)| name.is_empty() || !message.path.ends_with(name));
        let is_quoted = |line: &&Range<usize>| {
            let (actual, quoted) = (self.text[(*line).clone()].to_str_lossy(), message.source_line);
            // FileCheck reduces blanks, and LLVM expands tabs.
            !quoted.trim().is_empty()
                && actual
                    .split_whitespace()
                    .eq(quoted.trim_start_matches('\u{feff}').split_whitespace())
        };
        let line = origins.iter().filter_map(|&(_, origin)| get_line(origin)).find(is_quoted);
        Some(trim_range(self.text, line.or_else(|| get_line(self.template_origin?))?.clone()))
    }
}
