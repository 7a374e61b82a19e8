//! Variables that are undefined, or defined in conflicting ways.

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Problem, ProblemKind, Problems, Repair};
use crate::filecheck::numeric::Format;
use crate::filecheck::variables::Scope;
use crate::filecheck::{BlockKind, Checks, Invocation, Variable};
use crate::limits::{MAX_DIRECTIVE_BYTES, MAX_LOCATED_WORDS};

/// For how many undefined variables of an invocation a similar name is searched.
const MAX_SUGGESTIONS: usize = 16;

pub(super) fn check<'a>(
    checks: &Checks<'a>,
    invocation: &Invocation<'a>,
    checked: &[usize],
    problems: &mut Problems,
) {
    // An invalid pattern may have been intended to define any variable.
    let valid_count =
        checked.iter().take_while(|&&it| checks.get_pattern(it).error.is_none()).count();
    let checked = &checked[..valid_count];
    let mut reported = FxHashSet::default();
    checks.resolve_uses(invocation, checked, |variable, index, binding, scope| {
        if binding.is_none()
            && reported.len() < MAX_LOCATED_WORDS
            && reported.insert(checks.slice(&variable.range))
        {
            let is_numeric = checks.get_pattern(index).is_numeric(variable);
            let scope = (reported.len() <= MAX_SUGGESTIONS).then_some(scope);
            problems.add(report_undefined(checks, invocation, variable, is_numeric, scope));
        }
    });
    check_definitions(checks, checked, problems);
}

/// With a `scope`, it suggests a similar name.
fn report_undefined(
    checks: &Checks,
    invocation: &Invocation,
    variable: &Variable,
    is_numeric: bool,
    scope: Option<&Scope>,
) -> Problem {
    let name = checks.slice(&variable.range).to_str_lossy();
    let has_other_kind =
        scope.is_some_and(|scope| scope.contains_key(&(name.as_bytes(), !is_numeric)));
    let reason = match (has_other_kind, is_numeric) {
        (true, true) => format!("it is a string variable, which is used as '[[{name}]]'"),
        (true, false) => format!("it is a numeric variable, which is used as '[[#{name}]]'"),
        _ if invocation.has_variable_scopes && !name.starts_with('$') => {
            "with --enable-var-scope, a directive must define it after the last label".into()
        }
        _ => "no earlier directive or -D option defines it".into(),
    };
    let candidates = scope.into_iter().flat_map(Scope::keys);
    let candidates =
        candidates.filter(|key| key.1 == is_numeric && name.len() <= MAX_DIRECTIVE_BYTES);
    let is_similar = |candidate: &&str| {
        candidate.eq_ignore_ascii_case(&name)
            || candidate.len().abs_diff(name.len()) <= 1
                && strsim::osa_distance(candidate, &name) == 1
    };
    let similar =
        Vec::from_iter(candidates.filter_map(|key| key.0.to_str().ok()).filter(is_similar));
    let repair = match similar[..] {
        [only] => Some(Repair::create_replacement(variable.range.clone(), only.into(), false)),
        _ => None,
    };
    let message = format!("FileCheck fails on the undefined variable '{name}': {reason}");
    let command = invocation.command.locate_word(checks.text, "FileCheck");
    Problem {
        related: Some((command, "with the prefixes of this command".into())),
        repair,
        ..Problem::new(ProblemKind::UndefinedVariable, variable.range.clone(), message)
    }
}

/// The first definition of a name. Labels do not reset it.
struct Declaration<'a> {
    variable: &'a Variable,
    directive: usize,
    is_numeric: bool,
    /// `None` if it is unknown.
    format: Option<Format>,
}

fn check_definitions(checks: &Checks, checked: &[usize], problems: &mut Problems) {
    let mut declarations: FxHashMap<&[u8], Declaration> = FxHashMap::default();
    for &index in checked {
        let pattern = checks.get_pattern(index);
        for variables in pattern.variables.chunk_by(|a, b| a.block == b.block) {
            let (is_numeric, explicit_format, uses_line) =
                match pattern.blocks[variables[0].block].kind {
                    BlockKind::Numeric { format, uses_line, .. } => (true, format, uses_line),
                    _ => (false, None, false),
                };
            // The format that the operands so far imply; the inner `None` is an unknown format.
            let mut implicit_format = uses_line.then_some(Some(Format::UNSIGNED));
            for variable in variables.iter().filter(|it| is_numeric || it.is_definition) {
                let name = checks.slice(&variable.range);
                let format = explicit_format.or(implicit_format.unwrap_or(Some(Format::UNSIGNED)));
                let Some(first) = declarations.get(name) else {
                    if variable.is_definition {
                        declarations.insert(
                            name,
                            Declaration { variable, directive: index, is_numeric, format },
                        );
                    }
                    implicit_format = Some(None);
                    continue;
                };
                let differs = format.zip(first.format).is_some_and(|(a, b)| a != b);
                let reason = match variable.is_definition {
                    true if first.is_numeric != is_numeric => {
                        "is both a string and a numeric variable"
                    }
                    true if is_numeric && differs => "was first defined with another format",
                    false if first.is_numeric && first.directive == index => {
                        "cannot be used in the directive that defines it"
                    }
                    false if explicit_format.is_none() && implicit_format.is_some() && differs => {
                        "has another format than the other operands, so the block needs one such as '%u,'"
                    }
                    _ => {
                        implicit_format = implicit_format.or(Some(first.format));
                        continue;
                    }
                };
                let message =
                    format!("FileCheck rejects this pattern: '{}' {reason}", name.as_bstr());
                problems.add(Problem {
                    related: Some((first.variable.range.clone(), "first defined here".into())),
                    ..Problem::new(ProblemKind::InvalidPattern, variable.range.clone(), message)
                });
            }
        }
    }
}
