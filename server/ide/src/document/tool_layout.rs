//! Drops the errors that only the default data layout causes, in a test whose tools replace it.
//!
//! `llvm-as` reads a module without a data layout with the default one. `opt` and `llc` use that
//! of the target, whose address spaces and pointer widths can make the module valid.

use std::sync::OnceLock;

use bstr::ByteSlice;
use llvet_lit::shell::Stage;
use llvet_target::infer_data_layout;
use llvet_verify::{Analysis, Diagnostic, Settings, Severity};
use rustc_hash::FxHashSet;

use super::expected_errors::PARSER_RULES;

/// A larger module is not analysed a second time, which an edit would repeat.
const MAX_MODULE_BYTES: usize = 1 << 20;

/// The triple that all of `stages` take the data layout from; empty if it is the module's own.
/// `None` if one of them does not infer a data layout.
pub fn find_tool_triple<'a>(mut stages: impl Iterator<Item = &'a Stage> + Clone) -> Option<String> {
    let infers_layout = |stage: &Stage| matches!(stage.program(), "opt" | "llc" | "%llc_dwarf");
    let arguments = stages.clone().next()?.arguments();
    let find_option = |name: &str| {
        let words = arguments.iter().map(|word| word.trim_start_matches('-'));
        let mut pairs = words.zip(arguments.iter().skip(1).map(String::as_str).chain([""]));
        pairs.find_map(|(word, next)| match word.strip_prefix(name)? {
            "" => Some(next),
            rest => rest.strip_prefix('='),
        })
    };
    let triple = find_option("mtriple").or_else(|| find_option("march")).unwrap_or_default();
    stages.all(infers_layout).then(|| triple.to_owned())
}

/// The rule and the offset of each error under the target's data layout, or `None` if that does not
/// apply. It is computed when the first error needs it.
#[derive(Clone, Default)]
pub struct TargetErrors(OnceLock<Option<FxHashSet<(&'static str, usize)>>>);

impl TargetErrors {
    /// Whether `diagnostic` of `analysis` is an error that the data layout of `triple` removes.
    pub fn excludes(&self, diagnostic: &Diagnostic, analysis: &Analysis, triple: &str) -> bool {
        let key = (diagnostic.rule.name, diagnostic.range.start);
        diagnostic.severity == Severity::Error
            && !PARSER_RULES.contains(&key.0)
            && self
                .0
                .get_or_init(|| list_errors(analysis, triple))
                .as_ref()
                .is_some_and(|it| !it.contains(&key))
    }
}

fn list_errors(analysis: &Analysis, triple: &str) -> Option<FxHashSet<(&'static str, usize)>> {
    let (module, settings) = (analysis.module(), analysis.settings());
    let text = (module.len() <= MAX_MODULE_BYTES).then(|| module.slice(0..module.len()))?;
    let triple = match triple {
        "" => module.view().triple().to_str_lossy().into_owned(),
        _ => triple.to_owned(),
    };
    let layout = infer_data_layout(&triple, settings.version);
    if layout.is_empty() || text.lines().any(|line| line.starts_with(b"target datalayout")) {
        return None;
    }
    let header = format!("target datalayout = \"{layout}\"\n");
    let settings = Settings { editable: false, ..settings.clone() };
    let diagnostics =
        Analysis::new(&[header.as_bytes(), &text[..]].concat(), &settings).diagnostics();
    let keys = diagnostics
        .iter()
        .filter_map(|it| Some((it.rule.name, it.range.start.checked_sub(header.len())?)));
    Some(keys.collect())
}
