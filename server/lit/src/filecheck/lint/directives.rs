//! The directives that FileCheck rejects when it parses them.

use bstr::ByteSlice;

use super::{Problem, ProblemKind, Problems, Repair};
use crate::filecheck::{BlockKind, Checks, Directive, DirectiveKind, Invocation};
use crate::lines::{find_line_at, trim_range};

pub(super) fn check(
    checks: &Checks,
    invocation: &Invocation,
    checked: &[usize],
    problems: &mut Problems,
) {
    // Unknown options may enable a prefix whose directive comes first.
    let mut has_previous_match = invocation.has_unknown_options;
    for &index in checked {
        let directive = &checks.directives[index];
        let problem = check_keyword(checks, directive, has_previous_match)
            .or_else(|| check_pattern(checks, invocation, index));
        problem.into_iter().for_each(|problem| problems.add(problem));
        has_previous_match |= !matches!(directive.kind, DirectiveKind::Not | DirectiveKind::Dag);
    }
}

fn check_keyword(
    checks: &Checks,
    directive: &Directive,
    has_previous_match: bool,
) -> Option<Problem> {
    let Directive { prefix, kind, keyword: range, .. } = directive;
    let keyword = checks.slice(range).as_bstr();
    let create_problem =
        |message| Problem::new(ProblemKind::InvalidDirective, range.clone(), message);
    let create_repair =
        |text, is_certain| Some(Repair::create_replacement(range.clone(), text, is_certain));
    Some(match kind {
        DirectiveKind::InvalidCount => create_problem(format!(
            "FileCheck rejects '{keyword}'; expected a positive number after '-COUNT-'"
        )),
        DirectiveKind::InvalidNot => create_problem(format!(
            "FileCheck rejects '{keyword}': '-NOT' cannot be combined with another suffix"
        ))
        .with_repair(create_repair(format!("{prefix}-NOT:"), false)),
        _ if keyword[prefix.len()] == b'_' => {
            let expected = format!("{prefix}-{}", keyword[prefix.len() + 1..].as_bstr());
            let message = format!("FileCheck rejects '{keyword}'; expected '{expected}'");
            Problem::new(ProblemKind::Misspelling, range.clone(), message)
                .with_repair(create_repair(expected, true))
        }
        DirectiveKind::Next | DirectiveKind::Same | DirectiveKind::Empty if !has_previous_match => {
            let modifier = if directive.is_literal { "{LITERAL}" } else { "" };
            let repair = create_repair(format!("{prefix}{modifier}:"), false);
            create_problem(format!(
                "FileCheck rejects '{keyword}' because no match precedes it; expected '{prefix}:' or \
                 '{prefix}-LABEL:' first"
            ))
            .with_repair(repair.filter(|_| *kind != DirectiveKind::Empty))
        }
        _ => return None,
    })
}

fn check_pattern(checks: &Checks, invocation: &Invocation, index: usize) -> Option<Problem> {
    let Directive { prefix, kind, keyword, pattern: range, line_end, .. } =
        &checks.directives[index];
    let create_problem =
        |range, message: &str| Problem::new(ProblemKind::InvalidPattern, range, message);
    let is_empty =
        if invocation.keeps_whitespace { keyword.end == *line_end } else { range.is_empty() };
    let pattern = checks.get_pattern(index);
    if *kind == DirectiveKind::Empty {
        let message = format!(
            "FileCheck rejects a pattern after '{prefix}-EMPTY:', which matches an empty line"
        );
        (!is_empty).then(|| create_problem(range.start.min(keyword.end)..*line_end, &message))
    } else if is_empty {
        let message = format!(
            "FileCheck rejects an empty pattern; to match an empty line, write '{prefix}-EMPTY:'"
        );
        let repair = Repair::create_replacement(keyword.clone(), format!("{prefix}-EMPTY:"), false);
        let problem = create_problem(keyword.clone(), &message);
        Some(problem.with_repair((*kind == DirectiveKind::Next).then_some(repair)))
    } else if let Some((range, message)) = &pattern.error {
        Some(create_problem(range.clone(), &format!("FileCheck rejects this pattern: {message}")))
    } else if *kind == DirectiveKind::Label {
        let block = pattern.blocks.iter().find(|block| {
            matches!(
                block.kind,
                BlockKind::String | BlockKind::Numeric { has_expression: true, .. }
            )
        })?;
        let message = format!(
            "FileCheck rejects a variable in '{prefix}-LABEL:'; move it to a following '{prefix}-SAME:'"
        );
        let repair = split_label(checks.text, &checks.directives[index], block.range.start);
        Some(create_problem(block.range.clone(), &message).with_repair(repair))
    } else {
        None
    }
}

/// Moves the label's pattern from `offset` on to a `-SAME` directive on a new line.
fn split_label(text: &[u8], label: &Directive, offset: usize) -> Option<Repair> {
    let Directive { prefix, keyword, pattern, line_end, .. } = label;
    let leader = text[find_line_at(text, keyword.start).start..keyword.start].as_bstr();
    let terminator = if text[*line_end..].starts_with(b"\r\n") { "\r\n" } else { "\n" };
    (offset > pattern.start && leader.trim_ascii_start().starts_with(b";")).then(|| Repair {
        title: format!("Continue the pattern in '{prefix}-SAME:'"),
        range: trim_range(text, pattern.start..offset).end..offset,
        text: format!("{terminator}{leader}{prefix}-SAME: "),
        is_certain: false,
    })
}
