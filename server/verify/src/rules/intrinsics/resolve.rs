//! How LLVM resolves a function named `llvm.…`, given its type.

use std::cell::RefCell;

use llvet_db::{StructBody, View};
use llvet_intrinsics::legacy::Upgrade;
use llvet_intrinsics::{FunctionType, Intrinsic, Table};
use llvet_ir::{Call, Name, Type, Version};
use rustc_hash::FxHashMap;

use crate::limits::MAX_CACHED_INTRINSICS;

#[derive(Clone, Debug)]
pub enum Resolution {
    /// The type is an instance of the table's signature.
    Valid {
        intrinsic: Intrinsic,
        is_well_named: bool,
    },
    Wrong(Intrinsic),
    /// A legacy form, which LLVM auto-upgrades before it verifies.
    Legacy(Upgrade),
    /// The type omits trailing parameters, for which LLVM passes their default values.
    Defaulted,
    /// The version has no such intrinsic.
    Unknown,
    /// The type could not be parsed, which has been reported.
    Broken,
}

/// The name, the type, the version and the id of the custom intrinsics.
type CacheKey = (Name, Type, Version, u64);

thread_local! {
    static RESOLVED: RefCell<FxHashMap<CacheKey, Resolution>> = RefCell::default();
}

pub fn resolve(view: &View, name: &Name, ty: &Type) -> Resolution {
    let resolution = cached(name, ty, view);
    let Resolution::Wrong(intrinsic) = resolution else { return resolution };
    match with_literal_result(view, intrinsic, ty) {
        literal if literal == ty => resolution,
        literal => cached(name, &literal, view),
    }
}

/// The intrinsic that `call` calls, if the call's type is valid and matches the declaration.
pub fn get_valid_intrinsic(view: &View, call: Call) -> Option<Intrinsic> {
    let (name, ty) = (call.reserved_name()?, &call.details.signature);
    let agrees = view
        .global(name)
        .is_none_or(|global| global.is_declaration() && global.value_type.value == ty);
    match resolve(view, name, ty) {
        Resolution::Valid { intrinsic, .. } if agrees => Some(intrinsic),
        _ => None,
    }
}

/// LLVM converts a named or packed struct to a literal one where an intrinsic has several results.
pub fn with_literal_result(view: &View, intrinsic: Intrinsic, ty: &Type) -> Type {
    let has_several_results = intrinsic.signature().results().len() > 1;
    let Some(function) = FunctionType::of(ty).filter(|_| has_several_results) else {
        return ty.clone();
    };
    match view.struct_body(function.result) {
        Some(StructBody::Fields { fields, .. }) => Type::function(
            Type::structure(fields.iter().cloned()),
            function.parameters.iter().cloned(),
            function.variadic,
        ),
        Some(StructBody::Unknown) => Type::UNKNOWN,
        Some(StructBody::Opaque) | None => ty.clone(),
    }
}

fn cached(name: &Name, ty: &Type, view: &View) -> Resolution {
    RESOLVED.with_borrow_mut(|resolved| {
        if resolved.len() >= MAX_CACHED_INTRINSICS {
            resolved.clear();
        }
        resolved
            .entry((
                name.clone(),
                ty.clone(),
                view.version(),
                view.module().custom_intrinsics().id(),
            ))
            .or_insert_with(|| classify(name.bytes(), ty, view.into()))
            .clone()
    })
}

fn classify(name: &[u8], ty: &Type, table: Table) -> Resolution {
    if !ty.is_function() {
        return Resolution::Broken;
    }
    if let Some(upgrade) = table.find_upgrade(name, ty) {
        return Resolution::Legacy(upgrade);
    }
    let Some(intrinsic) = Intrinsic::lookup(name, table) else { return Resolution::Unknown };
    let Some(overloads) = intrinsic.signature().matches_in(ty, table.version()) else {
        let has_default = |index| intrinsic.attributes().has_default(index);
        return match intrinsic.signature().matches_with_defaults(ty, has_default) {
            true => Resolution::Defaulted,
            false => Resolution::Wrong(intrinsic),
        };
    };
    let is_well_named = intrinsic.mangled_name(&overloads).is_none_or(|mangled| mangled == name);
    Resolution::Valid { intrinsic, is_well_named }
}
