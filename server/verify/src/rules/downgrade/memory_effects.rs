//! Rewrites `memory(…)` for a version with fewer locations, or with none.

use itertools::Itertools;
use llvet_ir::MemoryLocation::{self, Argument, Inaccessible, Other};
use llvet_ir::attribute_words::MEMORY_LOCATIONS;
use llvet_ir::{Feature, MemoryEffects, Version};
use strum::IntoEnumIterator;

/// The strongest attribute of `version` that allows every access of `effects`. `None` if that is
/// no attribute at all.
pub fn format_memory_attribute(mut effects: MemoryEffects, version: Version) -> Option<String> {
    let major = version.max(*Feature::MemoryAttribute.versions().start()).number();
    let is_supported = |location: &MemoryLocation| {
        MEMORY_LOCATIONS.iter().all(|&(key, first)| Some(key) != location.key() || first <= major)
    };
    // A newer location was split off from an older one, which must cover its accesses.
    for location in MemoryLocation::iter().filter(|location| !is_supported(location)) {
        let parent = if location.is_target_specific() { Inaccessible } else { Other };
        effects =
            effects.with_access(parent, effects.get_access(parent) | effects.get_access(location));
    }
    if !version.has(Feature::MemoryAttribute) {
        return format_legacy_attributes(effects);
    }
    let default = effects.get_access(Other);
    let entries = MemoryLocation::iter().filter(is_supported).filter_map(|location| {
        let access = Some(effects.get_access(location)).filter(|access| *access != default)?;
        Some(format!("{}: {access}", location.key()?))
    });
    let has_default = !default.is_empty() || entries.clone().next().is_none();
    let default = has_default.then(|| default.to_string());
    Some(format!("memory({})", default.into_iter().chain(entries).format(", ")))
}

fn format_legacy_attributes(effects: MemoryEffects) -> Option<String> {
    let scope = match [Other, Argument, Inaccessible].map(|it| !effects.get_access(it).is_empty()) {
        [false, true, true] => Some("inaccessiblemem_or_argmemonly"),
        [false, true, false] => Some("argmemonly"),
        [false, false, true] => Some("inaccessiblememonly"),
        _ => None,
    };
    let access_index = usize::from(effects.get_combined_access().bits());
    let access = ["readnone", "readonly", "writeonly"].get(access_index).copied();
    Some(scope.into_iter().chain(access).join(" ")).filter(|words| !words.is_empty())
}
