//! Whether a call may read or write memory, as LLVM derives it from attributes and bundles.

use llvet_db::View;
use llvet_ir::{Attribute, Call, MemoryEffects, ModRef};

use crate::rules::intrinsics::{Resolution, resolve};

/// The tags of the operand bundles that do not access memory.
const INERT_BUNDLES: [&[u8]; 4] = [b"ptrauth", b"kcfi", b"convergencectrl", b"deactivation-symbol"];
/// The tags of the operand bundles that read memory and do not write it.
const READING_BUNDLES: [&[u8]; 2] = [b"deopt", b"funclet"];

/// `None` for a call of an intrinsic that LLVM auto-upgrades or rejects.
pub fn get_memory_access(view: &View, call: Call) -> Option<ModRef> {
    let declaration = call.callee.global().and_then(|name| view.global(name)?.function());
    let mut callee_access =
        match call.reserved_name().map(|name| resolve(view, name, &call.details.signature)) {
            Some(Resolution::Valid { intrinsic, .. }) => {
                let effects = intrinsic.attributes().function().find_map(MemoryEffects::parse);
                effects.map_or(ModRef::all(), MemoryEffects::get_combined_access)
            }
            Some(Resolution::Unknown) | None => declaration
                .map_or(ModRef::all(), |it| get_declared_access(view, it.attributes.function())),
            Some(_) => return None,
        };
    let is_assume = call.reserved_name().is_some_and(|name| name.bytes() == b"llvm.assume");
    for bundle in call.details.bundles.iter().filter(|_| !is_assume) {
        let tag = bundle.tag.bytes();
        if READING_BUNDLES.contains(&&*tag) {
            callee_access |= ModRef::READ;
        } else if !INERT_BUNDLES.contains(&&*tag) {
            callee_access = ModRef::all();
        }
    }
    Some(callee_access & get_declared_access(view, call.details.attributes.function()))
}

fn get_declared_access(view: &View, attributes: &[Attribute]) -> ModRef {
    let effects = view.with_groups(attributes).filter_map(Attribute::memory_effects);
    effects.fold(ModRef::all(), |access, effects| access & effects.get_combined_access())
}
