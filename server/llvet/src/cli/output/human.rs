//! A diagnostic with its source lines, as rustc prints them.

use std::collections::HashMap;
use std::ops::Range;

use annotate_snippets::renderer::{DEFAULT_LINE_NUM_STYLE, Style};
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet, Title};
use bstr::ByteSlice;
use itertools::Itertools;
use llvet_ide::link::FileName;
use llvet_ide::markup::steers_display;
use llvet_ir::Bytes;
use llvet_verify::Severity;

use super::located::{Label, LocatedDiagnostic};
use crate::plain_text::{mask_invalid_utf8, printable};

/// How much of a line is read on each side of a label. The renderer trims it to the terminal.
const REACH: usize = 400;
const MAX_RELATED: usize = 5;

/// `linked_texts` has the text of each other file that a label is in.
pub fn render(
    diagnostic: &LocatedDiagnostic,
    text: &[u8],
    linked_texts: &HashMap<FileName, Bytes>,
    is_coloured: bool,
) -> String {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Hint => Level::HELP.with_name("hint"),
    };
    let title = level.primary_title(printable(&diagnostic.main.message)).id(diagnostic.rule);
    let (local, external): (Vec<_>, Vec<_>) =
        diagnostic.related.iter().partition(|label| label.path.is_none());
    let notes = external.into_iter().take(MAX_RELATED).filter_map(|label| {
        let (title, path) = (Level::NOTE.secondary_title(&label.message), label.path.as_deref()?);
        Some(render_group(title, (path, &linked_texts[path]), label, &[], is_coloured))
    });
    let file = (&*diagnostic.path, text);
    let main = render_group(title, file, &diagnostic.main, &local, is_coloured);
    std::iter::once(main).chain(notes).join("\n")
}

fn render_group(
    title: Title,
    (path, text): (&str, &[u8]),
    main: &Label,
    related: &[&Label],
    is_coloured: bool,
) -> String {
    let mut group = Group::with_title(title);
    let mut labels: Vec<&Label> = related.iter().copied().take(MAX_RELATED).collect();
    labels.push(main);
    labels.sort_by_key(|label| label.range.start);
    let gutter = labels.last().map_or(1, |last| last.line.to_string().len());
    let mut labels = labels.as_slice();
    while let [first, ..] = labels {
        let excerpt = Excerpt::around(first.range.start, text);
        let (shown, rest) = labels.split_at(
            labels.partition_point(|label| label.range.start <= excerpt.range.end).max(1),
        );
        let annotations: Vec<_> = (shown.iter())
            .map(|&label| match excerpt.span(&label.range) {
                span if std::ptr::eq(label, main) => AnnotationKind::Primary.span(span),
                span => AnnotationKind::Context.span(span).label(printable(&label.message)),
            })
            .collect();
        let snippet = Snippet::source(excerpt.text).line_start(first.line);
        group = group.element(snippet.annotations(annotations));
        labels = rest;
    }
    if related.len() > MAX_RELATED {
        let more = related.len() - MAX_RELATED;
        group = group.element(Level::NOTE.message(format!("and {more} more")));
    }
    let (renderer, style) = match is_coloured {
        true => (Renderer::styled(), DEFAULT_LINE_NUM_STYLE),
        false => (Renderer::plain(), Style::new()),
    };
    // The renderer would count the column from the start of an excerpt, so it is given no path.
    let Label { line, column, .. } = main;
    let path = printable(path);
    let origin = format!("\n{:gutter$}{style}-->{style:#} {path}:{line}:{column}\n", "");
    let empty_origin = format!("{style}::: {style:#}");
    let rendered = renderer.render(&[group]);
    rendered
        .lines()
        .filter(|line| line.trim_start() != empty_origin)
        .join("\n")
        .replacen('\n', &origin, 1)
}

/// Part of one line, made safe to print without moving any offset.
struct Excerpt {
    range: Range<usize>,
    text: String,
}

impl Excerpt {
    fn around(offset: usize, file: &[u8]) -> Self {
        let offset = offset.min(file.len());
        let before = &file[offset.saturating_sub(REACH)..offset];
        let after = &file[offset..file.len().min(offset + REACH)];
        let start = offset - before.rsplit_str("\n").next().unwrap_or_default().len();
        let range = start..offset + after.find_byteset("\r\n").unwrap_or(after.len());
        let mut text = String::new();
        for character in mask_invalid_utf8(&file[range.clone()]).chars() {
            if steers_display(character) {
                text.extend(std::iter::repeat_n('?', character.len_utf8()));
            } else {
                text.push(character);
            }
        }
        Self { range, text }
    }

    fn span(&self, range: &Range<usize>) -> Range<usize> {
        let [start, end] = [range.start, range.end].map(|offset| {
            let offset = offset.clamp(self.range.start, self.range.end) - self.range.start;
            (0..=offset).rfind(|&offset| self.text.is_char_boundary(offset)).unwrap_or(0)
        });
        start..end
    }
}
