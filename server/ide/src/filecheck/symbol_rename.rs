//! Carries the renaming of a function or a value over to the checks that name it.

use std::ops::Range;

use bstr::ByteSlice;
use llvet_lit::filecheck::{Checks, DirectiveKind};
use llvet_lit::lines::{find_line_at, find_words};
use llvet_syntax::is_name_byte;
use llvet_verify::{Edit, counted};

use super::with_checks;
use crate::Section;
use crate::navigate::rename::parse_new_target;
use crate::resolve::{Target, symbol_at};

/// A symbol's two names, each with its sigil.
pub struct RenamedSymbol {
    old: String,
    new: String,
    /// For a local value: the name of its function with the sigil, and the function's range in the file.
    function: Option<(String, Range<usize>)>,
    /// The range of its module in the file.
    module: Range<usize>,
}

impl RenamedSymbol {
    /// `offset` is in the analysis of `section`, and `typed` is the new name as the user typed it.
    pub fn find(section: &Section, offset: usize, typed: &str) -> Option<Self> {
        let (old, module) =
            (symbol_at(section.analysis(), offset)?.target, section.analysis().module());
        let function = match &old {
            Target::Local(span, _) => {
                let entity = module.entity_at(*span)?;
                let name = Target::Global(entity.global()?.name.clone()).to_string();
                Some((name, section.to_file(module.range(entity.span))))
            }
            Target::Global(_) | Target::Type(_) | Target::Comdat(_) | Target::NamedMetadata(_) => {
                None
            }
            // LLVM renumbers these when it prints a module.
            Target::AttributeGroup(_) | Target::Node(_) | Target::Summary(_) => return None,
        };
        let new = parse_new_target(&old, typed).ok()?.to_string();
        Some(Self { old: old.to_string(), new, function, module: section.range() })
    }
}

#[derive(Debug, Default)]
pub struct CheckUpdate {
    pub edits: Vec<Edit>,
    /// Says which lines may still depend on the old name.
    pub warning: Option<String>,
}

pub fn update_checks(text: &[u8], symbol: &RenamedSymbol) -> CheckUpdate {
    with_checks(text, |checks| {
        let (mut edits, mut remaining) = (Vec::new(), Vec::new());
        let (old_name, new_name) = (&symbol.old[1..], &symbol.new[1..]);
        let is_numbered = old_name.bytes().all(|byte| byte.is_ascii_digit());
        let is_word_byte = |byte: u8| byte.is_ascii_alphanumeric();
        let (indices, is_certain) = list_related_directives(checks, symbol);
        for index in indices {
            let pattern = &checks.directives[index].pattern;
            let literals = Vec::from_iter(checks.get_pattern(index).list_literals(pattern.clone()));
            // Naming a numbered value shifts the later numbers.
            if is_numbered {
                let has_number = |[sigil, digit]: &[u8; 2]| {
                    *sigil == symbol.old.as_bytes()[0] && digit.is_ascii_digit()
                };
                remaining.extend(
                    text[pattern.clone()].array_windows().any(has_number).then_some(pattern.start),
                );
                continue;
            }
            for range in find_words(text, pattern.clone(), old_name.as_bytes(), is_word_byte) {
                let is_literal =
                    literals.iter().any(|it| it.start <= range.start && range.end <= it.end);
                match classify_occurrence(text, pattern, &range, symbol) {
                    OccurrenceKind::Exact if is_certain && (is_literal || is_plain(new_name)) => {
                        edits.push(Edit { range, text: new_name.into() });
                    }
                    OccurrenceKind::Unrelated => {}
                    _ => remaining.push(range.start),
                }
            }
        }
        for line in
            checks.script.lines.iter().filter(|_| symbol.old.starts_with('@') && !is_numbered)
        {
            let mut occurrences =
                find_words(text, line.body.clone(), old_name.as_bytes(), is_name_byte);
            remaining.extend(
                occurrences.find(|it| !b"%/".contains(&text[it.start - 1])).map(|it| it.start),
            );
        }
        remaining.sort_unstable();
        remaining.dedup_by_key(|offset| find_line_at(text, *offset).start);
        let warning = remaining.first().map(|&first| {
            format!(
                "{} of this test may still depend on the name '{}', first line {}; regenerate the checks or edit them",
                counted(remaining.len(), "line"),
                symbol.old,
                text[..first].find_iter("\n").count() + 1
            )
        });
        CheckUpdate { edits, warning }
    })
}

/// Whether `name` matches itself as a regular expression.
fn is_plain(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(&byte))
}

enum OccurrenceKind {
    Exact,
    /// Such as a derived name, or a word in assembly.
    Possible,
    Unrelated,
}

/// `range` is an occurrence of the old name, without its sigil, in `pattern`.
fn classify_occurrence(
    text: &[u8],
    pattern: &Range<usize>,
    range: &Range<usize>,
    symbol: &RenamedSymbol,
) -> OccurrenceKind {
    let (before, after) = (&text[pattern.start..range.start], &text[range.end..pattern.end]);
    let has_sigil = before.last() == symbol.old.as_bytes().first();
    let (is_global, is_local) = (symbol.old.starts_with('@'), symbol.function.is_some());
    let is_derived =
        after.first().is_some_and(|&byte| is_name_byte(byte)) || after.starts_with(b"{{");
    // A block's label in IR, or a symbol's in assembly.
    let label_start = before.strip_prefix(b"{{^}}").unwrap_or(before);
    let is_label = after.starts_with(b":")
        && (is_local && label_start.is_empty()
            || is_global && matches!(label_start, b"" | b"_" | b"_?"));
    let is_in_other_name =
        before.last().is_some_and(|&it| is_name_byte(it) && it != b'_' || b"%@![".contains(&it));
    if after.starts_with(b"_") {
        OccurrenceKind::Unrelated
    } else if has_sigil && !is_derived || is_label {
        OccurrenceKind::Exact
    } else if has_sigil || is_global && !is_in_other_name {
        OccurrenceKind::Possible
    } else {
        OccurrenceKind::Unrelated
    }
}

/// The indices of the directives that may be about `symbol`, and whether they surely are.
fn list_related_directives(checks: &Checks, symbol: &RenamedSymbol) -> (Vec<usize>, bool) {
    let text = checks.text;
    let all =
        Vec::from_iter(checks.list_first_directives().filter(|(_, it)| !checks.is_comment(it)));
    // With `split-file`, checks outside the part may be about another part's symbol of that name.
    let is_shared = |name: &str| {
        let mut definitions = llvet_lit::filecheck::list_defined_names(text);
        definitions.any(|range| {
            !symbol.module.contains(&range.start) && text[range] == name.as_bytes()[1..]
        })
    };
    let owner = symbol.function.as_ref().map_or(&symbol.old, |(name, _)| name);
    let in_module = all.iter().filter(|(_, it)| symbol.module.contains(&it.keyword.start));
    let (candidates, is_certain) = match Vec::from_iter(in_module.copied()) {
        _ if !is_shared(owner) => (all, true),
        own if own.is_empty() => (all, false),
        own => (own, true),
    };
    let Some((function, range)) = &symbol.function else {
        return (candidates.into_iter().map(|(index, _)| index).collect(), is_certain);
    };
    // A directive is about the function that the last label or `define` pattern names. Without
    // one, it is about the function that contains it or directly follows it.
    let (mut related, mut named_function, mut has_headers) = (Vec::new(), None, false);
    let comments_start = {
        let lines = text[..range.start].lines_with_terminator().rev();
        let comments = lines.take_while(|line| matches!(line.trim_ascii_start(), [] | [b';', ..]));
        range.start - comments.map(<[u8]>::len).sum::<usize>()
    };
    for &(index, directive) in &candidates {
        let pattern = &text[directive.pattern.clone()];
        let is_header = directive.kind == DirectiveKind::Label
            && (pattern.contains(&b'@') || named_function.is_none())
            || pattern.starts_with(b"define ")
            || pattern.starts_with(b"@") && !pattern.contains(&b'=');
        let names_function = || {
            find_words(text, directive.pattern.clone(), &function.as_bytes()[1..], is_name_byte)
                .next()
                .is_some()
        };
        if is_header || directive.kind == DirectiveKind::Label && names_function() {
            (named_function, has_headers) = (Some(names_function()), true);
        }
        let is_inside = range.contains(&directive.keyword.start);
        let is_above = (comments_start..range.start).contains(&directive.keyword.start);
        if is_inside || named_function.unwrap_or(is_above) {
            related.push(index);
        }
    }
    if related.is_empty() && !has_headers {
        let has_one_function = text.lines().filter(|line| line.starts_with(b"define")).count() == 1;
        return (
            candidates.into_iter().map(|(index, _)| index).collect(),
            is_certain && has_one_function,
        );
    }
    (related, is_certain)
}
