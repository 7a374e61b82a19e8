//! Hover on a FileCheck variable or directive.

use bstr::ByteSlice;
use itertools::Itertools;
use llvet_lit::filecheck::{BlockKind, Checks, DirectiveKind};
use llvet_lit::lines::find_line_at;

use super::variables::find_references;
use super::with_checks;
use crate::markup::clipped;
use crate::{Hover, Markup};

const MAX_EXCERPT_LENGTH: usize = 300;
/// How many definitions or `RUN` lines a hover lists.
const MAX_LIST_LENGTH: usize = 12;

pub fn describe(text: &[u8], offset: usize) -> Option<Hover> {
    with_checks(text, |checks| {
        describe_variable(checks, offset).or_else(|| describe_directive(checks, offset))
    })
}

fn describe_variable(checks: &Checks, offset: usize) -> Option<Hover> {
    let (variable, text) = (find_references(checks, offset)?, checks.text);
    let count_line = |offset: usize| text[..offset].find_iter("\n").count() + 1;
    let mut markup = Markup::default();
    markup.text(format_args!("FileCheck variable {}", text[variable.range.clone()].as_bstr()));
    for definition in variable.definitions.iter().take(MAX_LIST_LENGTH) {
        let line = text[find_line_at(text, definition.start)].trim_ascii();
        markup.text(format_args!("Defined on line {}:", count_line(definition.start)));
        markup.code_block_in("text", clipped(line, MAX_EXCERPT_LENGTH));
    }
    let use_count = variable.references.iter().filter(|reference| !reference.is_definition).count();
    match variable.definitions.is_empty() {
        true => markup.paragraph("No directive before this one defines it."),
        false => markup.text(llvet_verify::counted(use_count, "use")),
    };
    Some(Hover { range: variable.range, markup })
}

fn describe_directive(checks: &Checks, offset: usize) -> Option<Hover> {
    let mut directives = checks.list_first_directives().filter(|(_, it)| !checks.is_comment(it));
    let (index, directive) =
        directives.find(|(_, it)| (it.keyword.start..it.line_end).contains(&offset))?;
    let mut markup = Markup::default();
    if !directive.keyword.contains(&offset) {
        let mut blocks = checks.get_pattern(index).blocks.iter();
        let block = blocks.find(|block| block.range.contains(&offset))?;
        matches!(block.kind, BlockKind::Numeric { uses_line: true, .. }).then_some(())?;
        let line_number = checks.text[..offset].find_iter("\n").count() + 1;
        markup.text(format_args!("@LINE is the number of this line: {line_number}"));
        return Some(Hover { range: block.range.clone(), markup });
    }
    markup.paragraph(explain_kind(directive.kind)?);
    let invocations =
        checks.invocations.iter().filter(|it| it.prefixes.contains(&directive.prefix));
    let lines = invocations.map(|invocation| invocation.command.line_number).dedup();
    markup.text(format_args!("Enabled on line {}", lines.take(MAX_LIST_LENGTH).join(", ")));
    Some(Hover { range: directive.keyword.clone(), markup })
}

pub(super) fn explain_kind(kind: DirectiveKind) -> Option<&'static str> {
    Some(match kind {
        DirectiveKind::Plain => "Matches anywhere after the previous match.",
        DirectiveKind::Next => "Matches on the line after the previous match.",
        DirectiveKind::Same => "Matches on the same line as the previous match.",
        DirectiveKind::Not => "Must not match between the previous match and the next.",
        DirectiveKind::Dag => "Matches in any order with the adjacent `-DAG` directives.",
        DirectiveKind::Label => "Divides the input into blocks that are checked separately.",
        DirectiveKind::Empty => "Matches an empty line after the previous match.",
        DirectiveKind::Count => "Matches the given number of times in succession.",
        DirectiveKind::InvalidCount | DirectiveKind::InvalidNot => return None,
    })
}
