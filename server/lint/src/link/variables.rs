//! Compares the declaration of a variable with its definition.
//!
//! Compilers give a definition the type of its initializer, and a declaration the source type or a
//! placeholder. So only differences that no correct program has are reported.

use std::cmp::Ordering;

use llvet_ir::{GlobalKind, Type, TypeKind};
use llvet_verify::counted;

use super::declarations::Difference;
use super::equivalence::are_isomorphic;
use super::group::LinkedGlobal;

pub fn compare(pair: [LinkedGlobal; 2]) -> Option<Difference> {
    let modes = pair.map(|it| it.global.qualifiers.rare().thread_local);
    if modes[0].is_some() != modes[1].is_some() {
        return Some(Difference(modes.map(|mode| {
            let preposition = if mode.is_some() { "with" } else { "without" };
            (format!("{preposition} 'thread_local'"), mode.map(|it| it.span))
        })));
    }
    let views = pair.map(|it| &it.module.view);
    let types @ [actual, expected] = pair.map(|it| &it.global.value_type.value);
    // The type of an alias need not be that of the storage, and a comdat selects among sizes.
    let is_selected = pair[0].global.qualifiers.comdat.is_some();
    if matches!(pair[1].global.kind, GlobalKind::Alias(_))
        || is_selected
        || is_placeholder(pair[0], actual, expected)
        || are_isomorphic(views, types)
    {
        return None;
    }
    let sizes = [views[0].layout(actual)?.size, views[1].layout(expected)?.size];
    let is_mismatch = match sizes[0].cmp(&sizes[1]) {
        _ if sizes[0] == 0 => do_scalars_differ(actual.without_arrays(), expected.without_arrays()),
        Ordering::Greater => true,
        // The initializer of a flexible array member extends its struct.
        Ordering::Less => !(actual.is_struct() && is_literal_struct(expected)),
        Ordering::Equal if actual.is_struct() && expected.is_struct() => {
            let fields = [views[0].contents(actual), views[1].contents(expected)];
            is_literal_struct(actual) == is_literal_struct(expected)
                && fields[0].len() == fields[1].len()
                && fields[0]
                    .iter()
                    .zip(fields[1])
                    .any(|(left, right)| do_scalars_differ(left, right))
        }
        Ordering::Equal => do_scalars_differ(actual.without_arrays(), expected.without_arrays()),
    };
    let describe = |index: usize| {
        let size = counted(sizes[index], "byte");
        let size = if types[index].is_struct() { format!(" ({size})") } else { String::new() };
        (format!("as '{}'{size}", types[index]), Some(pair[index].global.value_type.span))
    };
    is_mismatch.then(|| Difference([0, 1].map(describe)))
}

/// Type information and vtables are declared as `ptr`, and an incomplete type as `i8`.
fn is_placeholder(declaration: LinkedGlobal, actual: &Type, expected: &Type) -> bool {
    let name = declaration.global.name.bytes();
    name.starts_with(b"_ZT")
        || name.starts_with(b"??_")
        || actual == Type::I8 && expected.is_aggregate()
}

fn is_literal_struct(ty: &Type) -> bool {
    matches!(ty.kind(), TypeKind::Struct { .. })
}

/// Bytes can hold any type, as in rustc's statics and in padding.
fn do_scalars_differ(left: &Type, right: &Type) -> bool {
    left != right && [left, right].iter().all(|ty| !ty.is_aggregate() && *ty != Type::I8)
}
