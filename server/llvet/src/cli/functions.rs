//! Resolves `--function`.

use anyhow::{Result, bail};
use itertools::Itertools;
use llvet_ide::{demangle, match_functions};
use llvet_ir::Name;

const MAX_LISTED_NAMES: usize = 10;

/// The functions that `query` denotes among `names`, which are those of the file `file_name`.
pub fn select_functions(names: &[Name], query: &str, file_name: &str) -> Result<Vec<Name>> {
    let matches = match_functions(names, query);
    match names {
        [] => bail!("{file_name} defines no function"),
        _ if matches.is_empty() => {
            bail!("no function '{query}': {file_name} defines {}", format_names(names))
        }
        _ => Ok(matches.into_iter().cloned().collect()),
    }
}

/// Like [`select_functions`], for exactly one. `query` can be omitted if there is only one.
pub fn select_function(names: &[Name], query: Option<&str>, file_name: &str) -> Result<Name> {
    let candidates = match query {
        Some(query) => select_functions(names, query, file_name)?,
        None => names.to_vec(),
    };
    match (&candidates[..], query) {
        ([], _) => bail!("{file_name} defines no function"),
        ([only], _) => Ok(only.clone()),
        (_, None) => {
            bail!("choose one with --function: {file_name} defines {}", format_names(names))
        }
        (_, Some(query)) => {
            bail!("'{query}' is ambiguous: it matches {}", format_names(&candidates))
        }
    }
}

/// The symbol, followed by the demangled name if there is one.
pub fn format_function(name: &Name, demangled: Option<String>) -> String {
    format!("@{name}{}", demangled.map(|it| format!(" ({it})")).unwrap_or_default())
}

fn format_names(names: &[Name]) -> String {
    let listed =
        names.iter().take(MAX_LISTED_NAMES).map(|it| format_function(it, demangle(it.bytes())));
    listed.chain((names.len() > MAX_LISTED_NAMES).then(|| "…".into())).join(", ")
}
