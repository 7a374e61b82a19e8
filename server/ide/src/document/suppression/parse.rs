//! Parses the suppression comments in a file.

use std::ops::Range;

use bstr::ByteSlice;
use llvet_lint::rules;
use llvet_syntax::starts_entity;
use llvet_verify::limits::MAX_DIAGNOSTICS;
use llvet_verify::rules::file::INVALID_SUPPRESSION;
use llvet_verify::{Diagnostic, Edit, Fix, Safety, Settings, suggest};

use super::scanner::Scanner;
use super::{MARKER, Suppression, Suppressions};
use crate::document::rules::create_diagnostic;
use llvet_lit::lines::find_lines_with;

/// How many bytes of an unknown name a message quotes.
const MAX_QUOTED_BYTES: usize = 64;

struct Parser<'a> {
    text: &'a [u8],
    settings: &'a Settings,
    comments: Vec<Suppression>,
    /// The last standalone line suppressions, from this index in `comments` on, share a target.
    stack_start: usize,
    diagnostics: Vec<(Diagnostic, Vec<Fix>)>,
}

impl Suppressions {
    /// `section_starts` are the sorted offsets at which a module starts. With the suppressions come
    /// the diagnostics on invalid ones.
    pub fn parse(
        text: &[u8],
        section_starts: &[usize],
        settings: &Settings,
    ) -> (Self, Vec<(Diagnostic, Vec<Fix>)>) {
        let (comments, diagnostics) = Default::default();
        let mut parser = Parser { text, settings, comments, stack_start: 0, diagnostics };
        let (mut scanner, mut previous_end) = (Scanner::new(text), None);
        for line in find_lines_with(text, MARKER) {
            // As for the parser, an unclosed quote does not reach into the next entity or module.
            let unscanned = previous_end.replace(line.end).unwrap_or(0)..line.start;
            let mut line_starts = memchr::memrchr_iter(b'\n', &text[unscanned.clone()])
                .map(|newline| unscanned.start + newline + 1);
            let is_boundary = |start: &usize| {
                section_starts.binary_search(start).is_ok() || starts_entity(&text[*start..])
            };
            line_starts.find(is_boundary).inspect(|&start| scanner.restart_at(start));
            let markers = text[line.clone()].find_iter(MARKER).map(|index| line.start + index);
            for marker in markers {
                let comment_start = scanner.find_enclosing(marker).filter(|&it| text[it] == b';');
                if let Some(comment_start) = comment_start {
                    parser.parse_comment(&line, comment_start, marker);
                    break;
                }
            }
        }
        parser.resolve_stack();
        let Parser { comments, diagnostics, .. } = parser;
        let for_file = comments.iter().filter(|comment| comment.target.is_none());
        let file_rules = for_file.flat_map(|it| &it.names).filter_map(|(_, rule)| *rule).collect();
        (Self { comments, file_rules, has_marker: previous_end.is_some() }, diagnostics)
    }
}

impl Parser<'_> {
    /// `marker` is the offset of [`MARKER`] in the comment that starts at `comment_start` in `line`.
    fn parse_comment(&mut self, line: &Range<usize>, comment_start: usize, marker: usize) {
        let text = self.text;
        let code = text[line.start..comment_start].trim_ascii_end();
        let before_marker = text[comment_start..marker].trim_ascii_end();
        // After code it may follow another comment; alone on its line it would be a quotation.
        let is_quoted = code.is_empty() && before_marker.find_not_byteset(";").is_some();
        let Some(other_comment) = before_marker.strip_suffix(b";").filter(|_| !is_quoted) else {
            return;
        };
        let directive = text[marker + MARKER.len()..line.end].trim_ascii_start();
        let (start, directive_start) =
            (comment_start + other_comment.len(), line.end - directive.len());
        let brackets = directive.split_once_str("[").and_then(|(keyword, rest)| {
            let list_start = directive_start + keyword.len() + 1;
            Some((keyword.trim_ascii_end(), list_start..list_start + rest.find_byte(b']')?))
        });
        let (is_for_file, list) = match brackets {
            Some((b"ignore", list)) => (false, list),
            Some((b"ignore-file", list)) => (true, list),
            Some((keyword, _)) if !keyword.contains(&b' ') => {
                return self.report_malformed(start..line.end);
            }
            _ if directive.starts_with(b"ignore") => return self.report_malformed(start..line.end),
            _ => return,
        };
        let names = self.parse_names(list.clone());
        if names.is_empty() {
            return self.report_malformed(start..line.end);
        }
        let removal = match code.is_empty() {
            true => line.start..skip_line_break(text, line.end),
            false => line.start + text[line.start..start].trim_ascii_end().len()..line.end,
        };
        let continues_stack = self.comments.last().is_some_and(|it| it.removal.end == line.start);
        if !code.is_empty() || !continues_stack {
            self.resolve_stack();
        }
        let target = (!is_for_file).then(|| line.clone());
        self.comments.push(Suppression { range: start..list.end + 1, removal, names, target });
        if !code.is_empty() {
            self.stack_start = self.comments.len();
        }
    }

    /// Points the last run of standalone comments at the line after it.
    fn resolve_stack(&mut self) {
        let start = std::mem::replace(&mut self.stack_start, self.comments.len());
        if let Some(last) = self.comments[start..].last() {
            let line = last.removal.end..find_line_end(self.text, last.removal.end);
            let targets = self.comments[start..].iter_mut().filter_map(|it| it.target.as_mut());
            targets.for_each(|target| *target = line.clone());
        }
    }

    fn parse_names(&mut self, list: Range<usize>) -> Vec<(Range<usize>, Option<&'static str>)> {
        let (mut names, mut end) = (Vec::new(), list.start);
        for element in self.text[list].split_str(",") {
            end += element.len();
            let (start, name) = (end - element.trim_ascii_start().len(), element.trim_ascii());
            end += 1;
            if !name.is_empty() {
                let rule = rules().map(|rule| rule.name).find(|rule| rule.as_bytes() == name);
                if rule.is_none() {
                    self.report_unknown_rule(start..start + name.len());
                }
                names.push((start..start + name.len(), rule));
            }
        }
        names
    }

    fn report_unknown_rule(&mut self, range: Range<usize>) {
        if self.diagnostics.len() >= MAX_DIAGNOSTICS {
            return;
        }
        let name = &self.text[range.start..range.end.min(range.start + MAX_QUOTED_BYTES)];
        let mut message = format!("unknown rule '{}'", name.as_bstr());
        let fix = suggest::nearest(name, rules().map(|rule| rule.name)).map(|rule| {
            message += &format!("; did you mean '{rule}'?");
            let edits = vec![Edit { range: range.clone(), text: rule.into() }];
            Fix { title: format!("Change to '{rule}'"), safety: Safety::Optional, edits }
        });
        self.report(range, message, Vec::from_iter(fix));
    }

    fn report_malformed(&mut self, range: Range<usize>) {
        let message = "malformed suppression; expected 'ignore[rule, …]' or 'ignore-file[rule, …]'";
        self.report(range, message.into(), Vec::new());
    }

    fn report(&mut self, range: Range<usize>, message: String, fixes: Vec<Fix>) {
        let diagnostic =
            create_diagnostic(&INVALID_SUPPRESSION, range, message, fixes, self.settings);
        self.diagnostics.extend(diagnostic.filter(|_| self.diagnostics.len() < MAX_DIAGNOSTICS));
    }
}

fn find_line_end(text: &[u8], start: usize) -> usize {
    text[start..].find_byteset("\r\n").map_or(text.len(), |length| start + length)
}

/// The offset after the line break at `line_end`.
fn skip_line_break(text: &[u8], line_end: usize) -> usize {
    text.len().min(line_end + if text[line_end..].starts_with(b"\r\n") { 2 } else { 1 })
}
