//! Finds functions by their symbol or their demangled name.

use itertools::Itertools;
use llvet_ir::Name;

use crate::demangle::demangle_all;

/// The elements of `names` that `query` denotes: a symbol, or else a demangled name, from which the
/// return type, the parameters, template arguments and outer scopes may be omitted.
pub fn match_functions<'a>(names: &'a [Name], query: &str) -> Vec<&'a Name> {
    let is_symbol = |name: &&Name| {
        name.bytes() == query.as_bytes() || name.to_string() == query.trim_start_matches('@')
    };
    if let Some(name) = names.iter().find(is_symbol) {
        return vec![name];
    }
    let query = remove_spaces(query);
    let demangled = demangle_all(&names.iter().map(Name::bytes).collect_vec());
    let ranked = names
        .iter()
        .zip(demangled)
        .filter_map(|(name, it)| Some((rank_match(&it?, &query)?, name)));
    ranked.min_set_by_key(|&(rank, _)| rank).into_iter().map(|(_, name)| name).collect()
}

/// Lower for a closer match.
fn rank_match(demangled: &str, query: &str) -> Option<usize> {
    let path = strip_parameters(demangled);
    let forms = [demangled, path, &remove_template_arguments(path)];
    let is_suffix = |form: &&str| {
        let boundaries = form.match_indices([' ', ':']).map(|(index, _)| &form[index + 1..]);
        boundaries
            .filter(|rest| (query.len()..=2 * query.len()).contains(&rest.len()))
            .any(|rest| remove_spaces(rest) == query)
    };
    let exact = forms.iter().position(|form| remove_spaces(form) == query);
    exact.or_else(|| Some(forms.len() + forms.iter().position(is_suffix)?))
}

fn remove_spaces(text: &str) -> String {
    text.replace(' ', "")
}

/// `f` for `f(int) const`. A Rust name has no parameters, and is returned as it is.
fn strip_parameters(demangled: &str) -> &str {
    let end = demangled.rfind(')').filter(|&end| !demangled[end..].contains([':', '>']));
    let mut depth = 0;
    let start = demangled[..end.map_or(0, |end| end + 1)].rfind(|character| {
        depth += i32::from(character == ')') - i32::from(character == '(');
        depth == 0
    });
    &demangled[..start.unwrap_or(demangled.len())]
}

fn remove_template_arguments(path: &str) -> String {
    let mut depth = 0_usize;
    let is_kept = |&character: &char| {
        depth += usize::from(character == '<');
        let is_outside = depth == 0;
        depth = depth.saturating_sub(usize::from(character == '>'));
        is_outside
    };
    path.chars().filter(is_kept).collect::<String>().trim_end_matches(':').to_owned()
}
