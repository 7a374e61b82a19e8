//! Definitions, references and renaming of FileCheck variables.

use std::ops::Range;

use itertools::Itertools;
use llvet_lit::filecheck::{Checks, is_valid_variable_name};
use llvet_verify::{Edit, apply_edits};
use rustc_hash::FxHashSet;

use super::with_checks;
use crate::navigate::Reference;
use crate::navigate::rename::RejectionReason;

/// The occurrences of one variable. A redefinition starts another variable.
pub struct VariableReferences {
    /// The name at the cursor.
    pub range: Range<usize>,
    /// The definitions that reach that name. FileCheck commands with other prefixes can differ.
    pub definitions: Vec<Range<usize>>,
    /// In order.
    pub references: Vec<Reference>,
    /// A `-D` option that a lit substitution assembles defines it too.
    has_hidden_definition: bool,
}

/// A use, and a definition that reaches it.
type Link = (Range<usize>, Option<Range<usize>>);

/// The links of all invocations, sorted.
fn list_links(checks: &Checks) -> Vec<Link> {
    let mut links = Vec::new();
    for invocation in &checks.invocations {
        checks.resolve_uses(
            invocation,
            &checks.list_checked(invocation),
            |variable, _, binding, _| {
                links
                    .extend(binding.map(|binding| (variable.range.clone(), binding.range.clone())));
            },
        );
    }
    links.sort_by_key(|(usage, definition)| (usage.start, definition.as_ref().map(|it| it.start)));
    links.dedup();
    links
}

/// The variable whose name touches `offset`.
pub fn find_variable(text: &[u8], offset: usize) -> Option<VariableReferences> {
    with_checks(text, |checks| find_references(checks, offset))
}

pub(super) fn find_references(checks: &Checks, offset: usize) -> Option<VariableReferences> {
    let touches = |range: &Range<usize>| range.start <= offset && offset <= range.end;
    let links = list_links(checks);
    let directives = checks
        .list_first_directives()
        .filter(|(_, it)| touches(&it.pattern) && !checks.is_comment(it));
    let in_pattern = directives.flat_map(|(index, _)| &checks.get_pattern(index).variables);
    let in_option = links.iter().filter_map(|(_, definition)| Some((definition.clone()?, true)));
    let mut candidates = in_pattern.map(|it| (it.range.clone(), it.is_definition)).chain(in_option);
    let (range, is_definition) = candidates.find(|(range, _)| touches(range))?;

    let edges = links.iter().filter_map(|(usage, definition)| Some((usage, definition.as_ref()?)));
    let neighbors = edges.flat_map(|(usage, definition)| {
        [(usage, (definition, true)), (definition, (usage, false))]
    });
    let neighbors = neighbors.into_group_map();
    let (mut references, mut pending) = (Vec::new(), vec![(&range, is_definition)]);
    let mut visited = FxHashSet::from_iter([range.start]);
    while let Some((range, is_definition)) = pending.pop() {
        references.push(Reference { range: range.clone(), is_definition });
        let next = neighbors.get(range).into_iter().flatten();
        pending.extend(next.filter(|(range, _)| visited.insert(range.start)));
    }
    references.sort_by_key(|reference| reference.range.start);
    let reaching =
        links.iter().filter(|(usage, _)| *usage == range).filter_map(|link| link.1.clone());
    Some(VariableReferences {
        definitions: reaching.chain(is_definition.then(|| range.clone())).collect(),
        has_hidden_definition: links
            .iter()
            .any(|it| it.1.is_none() && visited.contains(&it.0.start)),
        references,
        range,
    })
}

/// `None` if no variable is at `offset`.
pub fn rename_variable(
    text: &[u8],
    offset: usize,
    name: &str,
) -> Option<Result<Vec<Edit>, RejectionReason>> {
    let (variable, name) = (find_variable(text, offset)?, name.trim());
    if !is_valid_variable_name(name) {
        return Some(Err(format!(
            "'{name}' is not a FileCheck variable; expected letters, digits and '_'"
        )));
    } else if variable.has_hidden_definition {
        return Some(Err(
            "a -D option that a lit substitution assembles defines this variable".into()
        ));
    }
    let create_edit = |reference: Reference| Edit { range: reference.range, text: name.into() };
    let edits = Vec::from_iter(variable.references.into_iter().map(create_edit));
    // Offsets shift, so each occurrence is identified by its index.
    let summarize = |checks: &Checks| {
        let links = list_links(checks).into_iter();
        let starts = Vec::from_iter(
            links.flat_map(|(usage, it)| [Some(usage.start), it.map(|it| it.start)]),
        );
        let sorted = Vec::from_iter(starts.iter().copied().sorted().dedup());
        let indices = Vec::from_iter(starts.iter().map(|start| sorted.binary_search(start)));
        (indices, checks.list_problems().len())
    };
    let (old_links, old_problem_count) = with_checks(text, summarize);
    let (new_links, new_problem_count) = with_checks(&apply_edits(text, &edits), summarize);
    // Renaming may repair an undefined variable, which adds links.
    let is_equivalent = old_links == new_links && new_problem_count == old_problem_count;
    Some(match is_equivalent || new_problem_count < old_problem_count {
        true => Ok(edits),
        false => {
            Err(format!("with the name '{name}', a use would match another definition, or none"))
        }
    })
}
