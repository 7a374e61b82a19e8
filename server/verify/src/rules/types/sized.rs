//! Uses of a type that need its size or its fields.

use llvet_db::StructBody;
use llvet_ir::{Feature, Span, Spanned, Symbol, Type, TypeKind};

use crate::rules::stop::Checked;
use crate::{Checker, Rule, Safety, Severity};

pub static UNSIZED_TYPE: Rule = Rule {
    name: "unsized-type",
    severity: Severity::Error,
    summary: "A type is used where its size or its fields are needed, but it has none there.",
    explanation: "Opaque structs, functions, labels, tokens and structs that mix scalable vectors \
        with other fields have no size. LLVM reads a file from the top, so it takes a struct to \
        be opaque until it has seen the definition.",
    wrong: "define void @f() {\n  %p = alloca %pair\n  ret void\n}\n%pair = type { i8, i8 }\n",
    right: "%pair = type { i8, i8 }\ndefine void @f() {\n  %p = alloca %pair\n  ret void\n}\n",
};

/// When LLVM requires the size of a type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Needed {
    WhileParsing,
    AtTheEnd,
}

#[inline]
pub fn require_size(checker: &Checker, spanned_type: Spanned<&Type>, needed: Needed) -> Checked {
    let traits = checker.view.traits(spanned_type.value);
    match (traits.unsized_component, traits.last_definition) {
        (Some(component), _) => report_unsized(checker, spanned_type, &component),
        (_, Some(last))
            if needed == Needed::WhileParsing && checker.view.precedes(spanned_type.span, last) =>
        {
            report_late(checker, spanned_type.span, last)
        }
        _ => Ok(()),
    }
}

/// A value of a named struct type requires the struct's body, in versions without opaque values.
#[inline]
pub fn require_fields(checker: &Checker, spanned_type: Spanned<&Type>) -> Checked {
    match spanned_type.kind() {
        TypeKind::Named(_) if !checker.version().has(Feature::OpaqueValues) => {
            require_definition(checker, spanned_type)
        }
        _ => Ok(()),
    }
}

/// Requires the body of a named struct to be defined before the span of `spanned_type`.
pub fn require_definition(checker: &Checker, spanned_type: Spanned<&Type>) -> Checked {
    let (view, ty) = (checker.view, spanned_type.value);
    let TypeKind::Named(name) = ty.kind() else { return Ok(()) };
    let is_opaque = view.is_opaque_at(ty, spanned_type.span);
    let Some(definition) = is_opaque.then(|| view.definition(Symbol::Type(name))).flatten() else {
        return Ok(());
    };
    if let Some(StructBody::Fields { .. }) = view.struct_body(ty) {
        return report_late(checker, spanned_type.span, definition.name_span);
    }
    let message = format_args!("'{ty}' is opaque, so it has no values or fields");
    checker
        .report(&UNSIZED_TYPE, spanned_type.span, message)
        .related(definition.name_span, "defined here")
        .stop()
}

fn report_unsized(checker: &Checker, spanned_type: Spanned<&Type>, component: &Type) -> Checked {
    let (view, ty) = (checker.view, spanned_type.value);
    let reason = match view.struct_body(component) {
        Some(StructBody::Opaque) => "is opaque",
        _ if view.traits(component).is_recursive => "contains itself",
        Some(_) => "has a scalable part, without being several of one scalable vector",
        None => "cannot be in memory",
    };
    let subject = if component == ty { "it".into() } else { format!("'{component}' in it") };
    let message = format_args!("'{ty}' has no size, since {subject} {reason}");
    let report = checker.report(&UNSIZED_TYPE, spanned_type.span, message);
    if let TypeKind::Named(name) = component.kind()
        && let Some(definition) = view.definition(Symbol::Type(name))
    {
        report.related(definition.name_span, "defined here");
    }
    report.stop()
}

fn report_late(checker: &Checker, used: Span, name: Span) -> Checked {
    let spelling = checker.view.text(name);
    let message = format_args!("the fields of '{spelling}' are needed here, but are defined below");
    checker
        .report(&UNSIZED_TYPE, used, message)
        .related(name, "defined here")
        .fix(Safety::Safe, format_args!("Move the definition of '{spelling}' up"), |editor| {
            let [user, definition] = [used, name].map(|span| editor.module.entity_at(span));
            // Numbered types must stay in the order of their numbers.
            definition.filter(|_| !spelling[1].is_ascii_digit())?;
            editor.move_line_before(definition?.span, user?.span)
        })
        .stop()
}
