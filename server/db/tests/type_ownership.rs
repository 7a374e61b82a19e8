//! A type is freed with the item that holds it.

use std::sync::{Arc, Weak};

use llvet_db::Module;
use llvet_ir::{Name, Type, TypeKind, Version};

/// The name in the first field of a struct, which is alive as long as the struct type is.
fn observe_first_field(ty: &Type) -> Weak<[u8]> {
    match ty.kind().components().next().map(Type::kind) {
        Some(TypeKind::Named(Name::Text(name))) => Arc::downgrade(name),
        _ => panic!("'{ty}' does not start with a named type"),
    }
}

fn observe_struct(module: &Module) -> Weak<[u8]> {
    let named = module.types().filter_map(|definition| definition.body.as_ref());
    let literal = module.globals().map(|global| &global.value_type);
    observe_first_field(named.chain(literal).next().expect("the module has a struct type"))
}

#[test]
fn types_are_freed_after_an_edit_and_with_their_module() {
    for prefix in ["%T = type", "@g = external global"] {
        // The larger structs are interned, and the largest are lowered in chunks.
        for field_count in [1, 100, 50_000] {
            let text = format!("{prefix} {{ %old{} }}\n", ", i8".repeat(field_count));
            let mut module = Module::new(text.as_bytes(), Version::LATEST);
            let old = observe_struct(&module);
            assert!(old.upgrade().is_some());

            let offset = text.find("old").unwrap();
            module.edit(offset..offset + "old".len(), b"new");
            assert!(old.upgrade().is_none(), "'{prefix}' with {field_count} fields, after an edit");

            let new = observe_struct(&module);
            assert_eq!(new.upgrade().as_deref(), Some(&b"new"[..]));
            drop(module);
            assert!(new.upgrade().is_none(), "'{prefix}' with {field_count} fields, after a drop");
        }
    }
}
