//! Completes directives at the start of a comment, and variables after `[[`.

use std::ops::Range;

use bstr::ByteSlice;
use itertools::Itertools;
use llvet_lit::filecheck::{Checks, DirectiveKind, SUFFIXES};
use llvet_lit::lines::find_line_at;
use llvet_lit::script::KEYWORDS;

use super::hover::explain_kind;
use super::with_checks;
use crate::completion::{Completion, CompletionKind, Completions, Rank, Snippet};
use crate::markup::clipped;

const MAX_ITEMS: usize = 200;
const MAX_DETAIL_LENGTH: usize = 100;

pub fn list_completions(text: &[u8], offset: usize) -> Option<Completions> {
    let line = find_line_at(text, offset);
    with_checks(text, |checks| {
        let mut completions = complete_variable(checks, offset)
            .or_else(|| complete_directive(checks, line, offset))?;
        completions.items.truncate(MAX_ITEMS);
        Some(completions)
    })
}

/// The range of the word around `offset`, which consists of letters, digits and `punctuation`.
fn find_word(text: &[u8], offset: usize, punctuation: &[u8]) -> Range<usize> {
    let is_in_word = |byte: &&u8| byte.is_ascii_alphanumeric() || punctuation.contains(byte);
    offset - text[..offset].iter().rev().take_while(is_in_word).count()
        ..offset + text[offset..].iter().take_while(is_in_word).count()
}

fn complete_directive(checks: &Checks, line: Range<usize>, offset: usize) -> Option<Completions> {
    let (text, mut range) = (checks.text, find_word(checks.text, offset, b"-_"));
    let leader = text[line.start..range.start].trim_ascii();
    (!leader.is_empty() && leader.iter().all(|&byte| byte == b';')).then_some(())?;
    let typed = &text[range.start..offset];
    let has_colon = text[range.end..].starts_with(b":");
    range.end += usize::from(has_colon);
    let create_item = |label: String, kind: Option<DirectiveKind>| {
        let mut item = Completion::new(label, CompletionKind::Keyword, Rank::Usual);
        if !has_colon && kind != Some(DirectiveKind::Empty) {
            item.insertion = item.insertion.text(" ");
        }
        if let Some(explanation) = kind.and_then(explain_kind) {
            item.documentation.paragraph(explanation);
        }
        item
    };
    let mut items = Vec::new();
    for prefix in checks.list_prefixes() {
        items.push(create_item(format!("{prefix}:"), Some(DirectiveKind::Plain)));
        items.extend(
            SUFFIXES.map(|(suffix, kind)| create_item(format!("{prefix}-{suffix}:"), Some(kind))),
        );
        let start = format!("{prefix}-COUNT-");
        let mut count = create_item(format!("{start}2:"), Some(DirectiveKind::Count));
        count.insertion = Snippet::default().text(&start).placeholder("2").text(": ");
        items.push(count);
    }
    items.extend(
        KEYWORDS.iter().map(|it| it.0).chain(["COM:"]).map(|it| create_item(it.into(), None)),
    );
    // Only what starts as typed, so that a comment in prose opens no list.
    items.retain(|item| item.label.as_bytes().starts_with(typed));
    Some(Completions { range, items })
}

fn complete_variable(checks: &Checks, offset: usize) -> Option<Completions> {
    let text = checks.text;
    let mut directives = checks.list_first_directives();
    let (index, directive) =
        directives.find(|(_, it)| (it.keyword.end..=it.line_end).contains(&offset))?;
    let range = find_word(text, offset, b"_$");
    let (_, block) = text.get(directive.keyword.end..range.start)?.rsplit_once_str("[[")?;
    let is_numeric = block.starts_with(b"#");
    (!directive.is_literal && (block.is_empty() || is_numeric && !block.contains(&b']')))
        .then_some(())?;
    let closing =
        if is_numeric || text[range.end..].starts_with(b"]") || text[range.end..].starts_with(b":")
        {
            ""
        } else {
            "]]"
        };

    let mut bindings = Vec::new();
    for invocation in &checks.invocations {
        let checked = checks.list_checked(invocation);
        if let Ok(position) = checked.binary_search(&index) {
            let scope = checks.resolve_uses(invocation, &checked[..=position], |_, _, _, _| {});
            bindings.extend(scope.into_values().filter(|binding| binding.is_numeric == is_numeric));
        }
    }
    bindings.retain(|binding| binding.range.as_ref().is_none_or(|it| it.end < range.start));
    // The nearest definition is the most likely.
    bindings.sort_by_key(|it| (std::cmp::Reverse(it.range.as_ref().map(|it| it.start)), it.name));
    let typed = text[range.start..offset].to_ascii_uppercase();
    let bindings =
        bindings.into_iter().filter(|it| it.name.to_ascii_uppercase().contains_str(&typed));
    let items = bindings.unique_by(|binding| binding.name).take(MAX_ITEMS).map(|binding| {
        let line = binding.range.map_or(0..0, |range| find_line_at(text, range.start));
        let mut item =
            Completion::new(binding.name.to_str_lossy(), CompletionKind::Variable, Rank::Usual);
        item.insertion = item.insertion.text(closing);
        item.detail(clipped(text[line].trim_ascii(), MAX_DETAIL_LENGTH))
    });
    Some(Completions { items: items.collect(), range })
}
