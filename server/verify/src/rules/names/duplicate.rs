//! Names that are defined twice.

use llvet_ir::{Definition, Entity, NamingError, Span, Symbol};
use rustc_hash::FxHashMap;

use crate::rules::flow::add_phi_fix;
use crate::{Checker, Report, Rule, Safety, Scope, Severity};

pub static DUPLICATE_NAME: Rule = Rule {
    name: "duplicate-name",
    severity: Severity::Error,
    summary: "A name is defined more than once.",
    explanation: "Each value is assigned once, so a new result needs a new name. Values and \
        labels share one namespace. Unlike in C, a function that is defined has no separate \
        declaration.",
    wrong: "define i8 @f(i8 %x) {\n  %x = add i8 %x, 1\n  ret i8 %x\n}\n",
    right: "define i8 @f(i8 %x) {\n  %x1 = add i8 %x, 1\n  ret i8 %x1\n}\n",
};

pub fn check_entity(checker: &Checker, entity: &Entity) {
    let symbol = match entity.symbol() {
        Some(Symbol::Global(name)) if *name == llvet_ir::Name::Text([].into()) => return,
        Some(
            symbol @ (Symbol::Global(_) | Symbol::Type(_) | Symbol::Comdat(_) | Symbol::Node(_)),
        ) => symbol,
        Some(Symbol::AttributeGroup(number)) => return check_group(checker, entity, number),
        _ => return,
    };
    if !checker.view.is_defined_twice(symbol) {
        return;
    }
    let Some(first) = checker.view.definition(symbol).filter(|first| first.span != entity.span)
    else {
        return;
    };
    let report = report(checker, entity.name_span, first.name_span, symbol);
    let (view, is_declaration) = (checker.view, |entity: &Entity| {
        entity.global().is_some_and(|global| global.is_declaration())
    });
    let has_same_type = entity
        .global()
        .zip(first.global())
        .is_some_and(|(a, b)| a.value_type.value == b.value_type.value);
    if view.text(entity.span) == view.text(first.span) {
        report.fix(Safety::Unsafe, "Remove this copy", |editor| editor.delete_line(entity.span));
    } else if let Some(declaration) =
        [entity, first].into_iter().find(|entity| has_same_type && is_declaration(entity))
    {
        report.fix(Safety::Unsafe, "Remove the declaration", |editor| {
            editor.delete_line(declaration.span)
        });
    }
}

fn check_group(checker: &Checker, entity: &Entity, number: u32) {
    let view = checker.view;
    if let Some(last) = view.group_definition(number)
        && view.precedes(entity.span, last.span)
        && !view.has_same_tokens(entity.span, last.span)
    {
        let message =
            format_args!("'#{number}' is defined again below, so LLVM ignores this group");
        checker
            .report(&DUPLICATE_NAME, entity.name_span, message)
            .severity(Severity::Warning)
            .related(last.name_span, "the definition that counts");
    }
}

pub fn check_locals(checker: &Checker, scope: &Scope) {
    let body = scope.body;
    let duplicates = body.naming_errors.iter().filter_map(|error| match *error {
        NamingError::Duplicate { local, first } => Some((first, local)),
        NamingError::Number { .. } => None,
    });
    let mut definitions = FxHashMap::default();
    for (first, local) in duplicates.clone() {
        definitions.entry(first).or_insert_with(|| vec![first]).push(local);
    }
    for (first, local) in duplicates {
        let name = &body[local].name;
        let report = report(checker, body[local].span, body[first].span, format_args!("%{name}"));
        if let [Definition::Instruction(copy), Definition::Instruction(original)] =
            [local, first].map(|id| body[id].definition)
            && copy.0 == original.0 + 1
            && checker.view.text(body[copy].span) == checker.view.text(body[original].span)
        {
            report.fix(Safety::Unsafe, "Remove this copy", |editor| {
                editor.remove_instruction(body, &body[copy], Some(first))
            });
        }
        if !matches!(body[local].definition, Definition::Block(_)) {
            add_phi_fix(&report, scope, &definitions[&first]);
            report.fix(Safety::Unsafe, "Give this value and its later uses a new name", |editor| {
                let fresh = editor.fresh_local(body, std::str::from_utf8(name.bytes()).ok()?);
                editor.rename_local(body, local, fresh)
            });
        }
    }
}

fn report<'a>(
    checker: &'a Checker,
    span: Span,
    first: Span,
    name: impl std::fmt::Display,
) -> Report<'a> {
    let report = checker.report(&DUPLICATE_NAME, span, format_args!("'{name}' is already defined"));
    report.related(first, "first defined here");
    report
}
