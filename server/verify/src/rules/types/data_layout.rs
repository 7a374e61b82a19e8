//! The data layout string, and the position of the module's settings.

use llvet_ir::{DataLayout, Entity, EntityKind, Setting, Span, Spanned, StringLiteral};

use crate::rules::downgrade;
use crate::{Checker, Facts, NewerFeature, Rule, Safety, Severity};

pub static DATA_LAYOUT: Rule = Rule {
    name: "data-layout",
    severity: Severity::Error,
    summary: "The data layout string is malformed.",
    explanation: "The string is a list of entries separated by `-`, such as `i64:64` for the \
        alignment of a type or `p:32:32` for the width and alignment of a pointer. All numbers \
        are in bits, and an alignment is a power of two of at least 8.",
    wrong: "target datalayout = \"e-i64:4\"\n",
    right: "target datalayout = \"e-i64:32\"\n",
};

pub static LATE_SETTING: Rule = Rule {
    name: "late-setting",
    severity: Severity::Error,
    summary: "A `target` or `source_filename` line comes after a definition.",
    explanation: "The triple and the data layout change how the rest is read, so these lines \
        must come before everything else in the module.",
    wrong: "declare void @f()\ntarget triple = \"wasm32\"\n",
    right: "target triple = \"wasm32\"\ndeclare void @f()\n",
};

/// A line that belongs at the top of the module.
struct Heading(Span);

pub fn check(checker: &Checker, entity: &Entity, setting: Setting, value: &Spanned<StringLiteral>) {
    checker.record(Heading(entity.span));
    // LLVM reads only the last data layout.
    if setting != Setting::DataLayout || checker.view.setting(setting) != Some(value) {
        return;
    }
    let text = value.bytes();
    for (index, error) in DataLayout::parse(&text, checker.version()).1.into_iter().enumerate() {
        let [start, end] =
            [error.range.start, error.range.end].map(|at| value.span.start + 1 + at as u32);
        // Escapes shift the offsets.
        let span = if value.has_escapes() { value.span } else { Span { start, end, ..value.span } };
        let report = checker.report(&DATA_LAYOUT, span, error.message);
        if error.is_unsupported {
            report.mark_versions_named();
        }
        report.may_be_newer(NewerFeature::Vocabulary);
        // One fix rewrites the whole string.
        if index == 0 {
            downgrade::data_layout::add_fix(checker, &report, value);
        }
    }
}

pub fn report_late_settings(checker: &Checker, facts: &Facts) {
    let view = checker.view;
    let is_definition = |entity: &&Entity| match entity.kind {
        EntityKind::Setting(setting, _) => setting == Setting::Assembly,
        _ => !entity.is_broken && !matches!(entity.kind, EntityKind::Unknown),
    };
    let Some(first) = view.module().entities().find(is_definition) else { return };
    let headings = facts.of::<Heading>().map(|heading| heading.0);
    let late = Vec::from_iter(headings.filter(|span| view.precedes(first.span, *span)));
    let Some((span, others)) = late.split_first() else { return };
    let report =
        checker.report(&LATE_SETTING, *span, "this line must come before every definition");
    report.related(first.name_span, "the first definition");
    for other in others {
        report.related(*other, "so must this one");
    }
    report.fix(Safety::Safe, "Move it up", |editor| {
        late.iter().try_for_each(|span| editor.move_line_before(*span, first.span))
    });
}
