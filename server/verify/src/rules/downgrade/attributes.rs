//! Attributes, or arguments of attributes, that only a newer version has.

use llvet_ir::{Attribute, AttributeKind, DenormalEnvironment, Version};

use super::memory_effects::format_memory_attribute;
use crate::rules::attributes::add_removal_fix;
use crate::{Checker, Report, Safety};

/// Translates `attribute` if the version has an equivalent, and otherwise suggests removing it.
pub fn add_fixes(checker: &Checker, report: &Report, attribute: &Attribute) {
    let translation = translate_attribute(attribute, checker.version());
    if let Some(text) = &translation {
        let title = format_args!("Change to '{text}'");
        report.fix_by_replacing(Safety::Safe, title, attribute.span, text);
    }
    let is_safe = translation.is_none() && is_optimization_hint(attribute.kind);
    let safety = if is_safe { Safety::Safe } else { Safety::Unsafe };
    add_removal_fix(checker, report, attribute, safety);
}

/// For a newer value of the string attribute `key`, the older one that guarantees at least as much.
pub fn translate_value(key: &[u8], value: &[u8]) -> Option<&'static str> {
    match (key, value) {
        (b"frame-pointer", b"non-leaf-no-reserve") => Some("non-leaf"),
        (b"frame-pointer", b"reserved") => Some("all"),
        _ => None,
    }
}

/// Whether every program means the same without the attribute.
fn is_optimization_hint(kind: AttributeKind) -> bool {
    use AttributeKind::*;
    matches!(
        kind,
        Captures
            | CoroElideSafe
            | CoroOnlyDestroyWhenComplete
            | DeadOnReturn
            | DeadOnUnwind
            | Flatten
            | Initializes
            | Memory
            | NoCreateUndefOrPoison
            | NoDivergenceSource
            | NoExt
            | NoFpClass
            | OptDebug
            | Range
            | Writable
    )
}

fn translate_attribute(attribute: &Attribute, version: Version) -> Option<String> {
    match attribute.kind {
        AttributeKind::Captures => {
            let captures = attribute.capture_info()?;
            (captures.other | captures.returned).is_empty().then(|| "nocapture".into())
        }
        AttributeKind::Memory => format_memory_attribute(attribute.memory_effects()?, version),
        AttributeKind::DenormalFpEnv => {
            attribute.denormal_environment().map(format_denormal_attributes)
        }
        AttributeKind::NoOutline if attribute.arguments.is_empty() => Some("\"nooutline\"".into()),
        _ => None,
    }
}

fn format_denormal_attributes(modes: DenormalEnvironment) -> String {
    let entries = [("denormal-fp-math", modes.default), ("denormal-fp-math-f32", modes.float)];
    let attributes = entries.into_iter().filter_map(|(key, mode)| {
        mode.map(|mode| format!("\"{key}\"=\"{},{}\"", mode.output, mode.input))
    });
    itertools::join(attributes, " ")
}
