//! Compares types and constants of two modules.

use llvet_db::{StructBody, View};
use llvet_ir::{AttributeKind, Global, Operand, Type, TypeKind, Value};
use llvet_verify::rules::constants_differ;
use rustc_hash::FxHashSet;

/// How many types a literal struct may contain that replaces a named one in a fix.
const MAX_EXPANDED_TYPES: usize = 256;

/// Whether two types, each of its own view, have the same structure. The names of structs are
/// ignored, and an opaque or unknown type matches any other.
pub fn are_isomorphic([left_view, right_view]: [&View; 2], [left, right]: [&Type; 2]) -> bool {
    let (mut worklist, mut visited) = (Vec::new(), FxHashSet::default());
    let mut next = Some((left, right));
    while let Some((left, right)) = next {
        let is_same_kind = match (left_view.struct_body(left), right_view.struct_body(right)) {
            (
                Some(StructBody::Fields { packed: left_packed, .. }),
                Some(StructBody::Fields { packed: right_packed, .. }),
            ) => Some(left_packed == right_packed),
            (Some(_), Some(_)) => None,
            _ if left.is_unknown() || right.is_unknown() => None,
            _ => Some(have_same_constructor(left, right)),
        };
        if let Some(is_same_kind) = is_same_kind {
            let left_parts = list_parts(left_view, left);
            let right_parts = list_parts(right_view, right);
            if !is_same_kind || left_parts.clone().count() != right_parts.clone().count() {
                return false;
            }
            let pairs = left_parts.zip(right_parts);
            let pairs = pairs.filter(|(left, right)| left != right || left.is_aggregate());
            worklist.extend(pairs.filter(|&pair| visited.insert(pair)));
        }
        next = worklist.pop();
    }
    true
}

/// Whether comparing `global` can read the fields of a named struct. The type in `sret` is ignored.
pub fn uses_named_struct(global: &Global) -> bool {
    fn contains_named(ty: &Type) -> bool {
        matches!(ty.kind(), TypeKind::Named(_)) || ty.kind().components().any(contains_named)
    }
    let attributes = global.function().into_iter().flat_map(|it| it.attributes.all());
    let compared = attributes.filter(|attribute| attribute.kind != AttributeKind::StructRet);
    contains_named(&global.value_type)
        || compared.filter_map(|attribute| attribute.ty()).any(|ty| contains_named(ty.value))
}

fn list_parts<'a>(
    view: &View<'a>,
    ty: &'a Type,
) -> impl Iterator<Item = &'a Type> + Clone + use<'a> {
    let (result, rest) = match ty.kind() {
        TypeKind::Function { result, parameters, .. } => (Some(result), &**parameters),
        _ => (None, view.contents(ty)),
    };
    result.into_iter().chain(rest)
}

/// Whether two types are equal apart from the types inside them.
fn have_same_constructor(left: &Type, right: &Type) -> bool {
    use TypeKind::{Array, Function, Target, Vector};
    match (left.kind(), right.kind()) {
        (Array { length: left, .. }, Array { length: right, .. }) => left == right,
        (Function { variadic: left, .. }, Function { variadic: right, .. }) => left == right,
        (Vector { .. }, Vector { .. }) => left.lanes() == right.lanes(),
        (Target { name, integers, .. }, Target { name: other_name, integers: others, .. }) => {
            (name, integers) == (other_name, others)
        }
        _ => left == right,
    }
}

/// `ty` of the module `source`, as the module `target` can spell it: a named struct that `target`
/// lacks or defines differently becomes a literal one.
pub fn import_type(ty: &Type, source: &View, target: &View) -> Option<Type> {
    fn import(ty: &Type, views: [&View; 2], remaining_count: &mut usize) -> Option<Type> {
        *remaining_count = remaining_count.checked_sub(1)?;
        let is_defined = || !matches!(views[1].struct_body(ty), Some(StructBody::Unknown));
        let mut kind = match (ty.kind(), views[0].struct_body(ty)) {
            (TypeKind::Named(_), _) if is_defined() && are_isomorphic(views, [ty; 2]) => {
                return Some(ty.clone());
            }
            (_, Some(StructBody::Fields { fields, packed })) => {
                TypeKind::Struct { fields: fields.into(), packed }
            }
            (TypeKind::Named(_) | TypeKind::Unknown, _) => return None,
            (kind, _) => kind.clone(),
        };
        for component in kind.components_mut() {
            *component = import(component, views, remaining_count)?;
        }
        Some(Type::new(kind))
    }
    import(ty, [source, target], &mut { MAX_EXPANDED_TYPES })
}

/// Whether two constants of different modules are provably not one object in an `LLVMContext`.
/// Each module has globals and named structs of its own.
pub fn are_distinct_constants(view: &View, [left, right]: [&Operand; 2]) -> bool {
    let mut is_module_specific = false;
    for constant in [left, right] {
        constant.walk(&mut |part| {
            is_module_specific |= part.global().is_some()
                || matches!(part.ty.without_arrays().kind(), TypeKind::Named(_));
        });
    }
    is_module_specific
        || !left.ty.agrees(&right.ty)
        || constants_differ(view, left, right)
        || do_strings_differ(left, right)
}

fn do_strings_differ(left: &Operand, right: &Operand) -> bool {
    match (&left.value, &right.value) {
        (Value::String(left), Value::String(right)) => left != right,
        (Value::String(string), _) => {
            string.bytes().iter().zip(right.elements()).any(|(byte, element)| {
                element.unsigned().is_some_and(|value| value != u128::from(*byte))
            })
        }
        (_, Value::String(_)) => do_strings_differ(right, left),
        (Value::Aggregate(..), Value::Aggregate(..)) => left
            .elements()
            .zip(right.elements())
            .any(|(left, right)| do_strings_differ(&left, &right)),
        _ => false,
    }
}
