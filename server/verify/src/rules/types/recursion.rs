//! Structs that contain themselves.

use llvet_db::View;
use llvet_ir::limits::MAX_TYPE_DEPTH;
use llvet_ir::{Entity, Feature, Symbol, Type, TypeDefinition, TypeKind};
use rustc_hash::FxHashSet;

use crate::rules::syntax::LIMIT;
use crate::{Checker, Facts, Rule, Severity};

pub static RECURSIVE_TYPE: Rule = Rule {
    name: "recursive-type",
    severity: Severity::Error,
    summary: "A struct contains itself.",
    explanation: "A struct that holds itself, directly or through other structs and arrays, would \
        have no end. Hold a `ptr` instead.",
    wrong: "%list = type { i32, %list }\n",
    right: "%list = type { i32, ptr }\n",
};

/// A named struct that lies on a cycle or contains one.
struct Endless(Type);

struct TooDeep(Type);

pub fn record(checker: &Checker, definition: &TypeDefinition) {
    if definition.body.is_some() {
        let ty = Type::new(TypeKind::Named(definition.name.clone()));
        let traits = checker.view.traits(&ty);
        if traits.is_too_deep {
            checker.record(TooDeep(ty));
        } else if traits.is_recursive {
            checker.record(Endless(ty));
        }
    }
}

/// Following `Endless` elements from any type reaches a cycle, which is reported once.
pub fn report_cycles(checker: &Checker, facts: &Facts) {
    let view = checker.view;
    if let Some((ty, entity)) = facts.of::<TooDeep>().find_map(|deep| definition(view, &deep.0)) {
        let message = format_args!(
            "'{ty}' is nested more than {MAX_TYPE_DEPTH} deep, which is llvet's limit"
        );
        checker.report(&LIMIT, entity.name_span, message);
    }
    // A check against another version records facts again only in the item of the error, and a
    // cycle can have facts in other items. So the version is tested here and not in `record`.
    if checker.version().has(Feature::RecursiveTypes) {
        return;
    }
    let mut seen = FxHashSet::default();
    for start in facts.of::<Endless>() {
        let (mut path, mut next) = (Vec::new(), Some(&start.0));
        while let Some(ty) = next.filter(|ty| seen.insert(*ty)) {
            path.push(ty);
            next = view.contents(ty).iter().find(|component| view.traits(component).is_recursive);
        }
        let cycle = path.into_iter().skip_while(|ty| Some(*ty) != next);
        let mut members: Vec<_> = cycle.filter_map(|ty| definition(view, ty)).collect();
        members.sort_by_key(|(_, entity)| view.module().range(entity.span).start);
        // LLVM detects the cycle at the definition that closes it.
        if let Some(((ty, last), others)) = members.split_last() {
            let message = format_args!("'{ty}' contains itself; hold a 'ptr' to it instead");
            let report = checker.report(&RECURSIVE_TYPE, last.name_span, message);
            for (other, entity) in others {
                report.related(entity.name_span, format_args!("through '{other}'"));
            }
        }
    }
}

fn definition<'a>(view: &View<'a>, ty: &'a Type) -> Option<(&'a Type, &'a Entity)> {
    let TypeKind::Named(name) = ty.kind() else { return None };
    Some((ty, view.definition(Symbol::Type(name))?))
}
