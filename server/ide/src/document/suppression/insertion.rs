//! The code action that suppresses a diagnostic.

use std::ops::Range;

use itertools::Itertools;
use llvet_syntax::Text;
use llvet_verify::rules::file;
use llvet_verify::{Diagnostic, Edit, Fix, Safety};

use super::MARKER;
use super::scanner::Scanner;
use crate::Document;

/// A selection may hold thousands of diagnostics.
const MAX_SUGGESTIONS: usize = 8;

impl Document {
    /// For each rule and line with a diagnostic that touches `range`, the fix that suppresses it.
    /// `text` is that of the file.
    pub fn suggest_suppressions(&self, range: Range<usize>, text: &Text) -> Vec<(Diagnostic, Fix)> {
        let diagnostics = self.diagnostics().into_iter().filter(|diagnostic| {
            let Diagnostic { rule, range: Range { start, end }, .. } = *diagnostic;
            // Inserting a comment into text that is not IR could break it.
            let is_in_ir = ![&file::UNCHECKED_TEXT, &file::FLEX_LEXER].contains(&rule);
            let is_on_comment =
                [&file::UNUSED_SUPPRESSION, &file::INVALID_SUPPRESSION].contains(&rule);
            start <= range.end
                && range.start <= end
                && is_in_ir
                && !is_on_comment
                && !self.is_rejected
        });
        let lines = diagnostics.map(|it| (text.lines_around(it.range.start..it.range.start), it));
        let fixes =
            lines.unique_by(|(line, it)| (line.start, it.rule.name)).filter_map(|(line, it)| {
                let edits = vec![self.build_suppression(it.rule.name, line, text)?];
                let title = format!("Ignore '{}' on this line", it.rule.name);
                Some((it, Fix { title, safety: Safety::Optional, edits }))
            });
        fixes.take(MAX_SUGGESTIONS).collect()
    }

    fn build_suppression(&self, rule: &str, line: Range<usize>, text: &Text) -> Option<Edit> {
        let insert = |offset, text: String| Some(Edit { range: offset..offset, text: text.into() });
        let mut comments = self.suppressions.comments.iter();
        if let Some(existing) = comments.rfind(|comment| comment.target.as_ref() == Some(&line)) {
            return insert(existing.names.last()?.0.end, format!(", {rule}"));
        }
        let (source, comment) = (text.slice(line.clone()), format!("; {MARKER} ignore[{rule}]"));
        // Tests pin line numbers, and a byte-order mark must stay at the start.
        let prefers_same_line = self.has_run_lines && !source.contains(';');
        if (prefers_same_line || source.starts_with('\u{feff}')) && self.is_in_code(line.end) {
            return insert(line.end, format!(" {comment}"));
        }
        let indentation = &source[..source.len() - source.trim_start().len()];
        let around = text.slice(line.start.saturating_sub(2)..line.end + 2);
        let line_break = if around.contains("\r\n") { "\r\n" } else { "\n" };
        self.is_in_code(line.start).then_some(())?;
        insert(line.start, format!("{indentation}{comment}{line_break}"))
    }

    /// Whether `offset` is outside every string and block comment.
    fn is_in_code(&self, offset: usize) -> bool {
        self.sections_in(offset..offset).all(|(section, range)| {
            let module = section.analysis().module();
            module.point(range.start).is_none_or(|point| {
                let text = module.item_text(point.item);
                Scanner::new(text).find_enclosing(point.start as usize).is_none()
            })
        })
    }
}
