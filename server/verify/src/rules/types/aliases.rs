//! Names for types other than structs.

use llvet_ir::limits::MAX_ALIAS_NODES;
use llvet_ir::{Entity, Name, Symbol, Type, TypeDefinition, TypeKind};
use llvet_lower::SideTables;

use crate::rules::syntax::LIMIT;
use crate::{Checker, Rule, Safety, Severity};

pub static TYPE_ALIAS: Rule = Rule {
    name: "type-alias",
    severity: Severity::Error,
    summary: "A name for a type other than a struct is used where LLVM does not know it.",
    explanation: "`%T = type i32` makes `%T` another spelling of `i32`. Unlike the name of a \
        struct, it must be defined above its first use and cannot reference itself. It is not allowed \
        as an alias of a named struct.",
    wrong: "@g = global %byte 0\n%byte = type i8\n",
    right: "%byte = type i8\n@g = global %byte 0\n",
};

/// Of a chain of aliases that are too large, only the first is reported.
pub fn check_size(checker: &Checker, entity: &Entity, definition: &TypeDefinition) {
    let name = &definition.name;
    if let Some(spanned_type) =
        definition.alias.as_ref().filter(|spanned_type| !spanned_type.is_unknown())
        && checker.view.alias(name).is_some_and(Type::is_unknown)
        && !has_unknown_alias(checker, &spanned_type.value, name)
    {
        let message = format_args!(
            "'%{name}' expands to more than {MAX_ALIAS_NODES} types, which is llvet's limit; its uses are not checked"
        );
        checker.report(&LIMIT, entity.name_span, message);
    }
}

fn has_unknown_alias(checker: &Checker, ty: &Type, own: &Name) -> bool {
    match ty.kind() {
        TypeKind::Named(name) => {
            name != own && checker.view.alias(name).is_some_and(Type::is_unknown)
        }
        kind => kind.components().any(|component| has_unknown_alias(checker, component, own)),
    }
}

pub fn check(checker: &Checker, side_tables: &SideTables) {
    let view = checker.view;
    for used in &side_tables.type_uses {
        let TypeKind::Named(name) = used.kind() else { continue };
        let Some(target) = view.alias(name) else { continue };
        let Some(definition) = view.definition(Symbol::Type(name)) else { continue };
        if definition.span.contains(used.span) {
            let message = format_args!("'%{name}' is defined in terms of itself");
            checker.report(&TYPE_ALIAS, used.span, message);
        } else if matches!(target.kind(), TypeKind::Named(other) if view.alias(other).is_none()) {
            let message = format_args!("a struct cannot have a second name: write '{target}'");
            checker
                .report(&TYPE_ALIAS, used.span, message)
                .related(definition.name_span, "LLVM ignores this definition")
                .fix_by_replacing(
                    Safety::Safe,
                    format_args!("Change to '{target}'"),
                    used.span,
                    target,
                );
        } else if view.precedes(used.span, definition.span) {
            let message = format_args!(
                "'%{name}' is not a struct, so it must be defined above its first use"
            );
            checker
                .report(&TYPE_ALIAS, definition.name_span, message)
                .related(used.span, "used here");
        }
    }
}
