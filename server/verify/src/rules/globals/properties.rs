//! The optional properties of a global, each of which is valid only on some kinds of global.

use bstr::ByteSlice;
use llvet_ir::{Feature, Global, GlobalKind, Sanitizer, Span, Spanned, StringLiteral};

use super::report_with_removal;
use crate::rules::instructions::check_alignment;
use crate::rules::stop::{Checked, require};
use crate::suggest::nearest;
use crate::{Checker, NewerFeature, Rule, Safety, Severity};

pub static GLOBAL_PROPERTY: Rule = Rule {
    name: "global-property",
    severity: Severity::Error,
    summary: "A global has a property that its kind cannot have, or one with a wrong value.",
    explanation: "Only a variable has a `code_model`, only a function a `gc`, and only a function \
        with a body a `personality`. An alias takes its section, alignment and address space from \
        its target. An alignment is a power of two.",
    wrong: "@g = global i32 0, align 3\n",
    right: "@g = global i32 0, align 4\n",
};

const CODE_MODELS: [&str; 5] = ["tiny", "small", "kernel", "medium", "large"];

/// The full span of a property such as `section "a"` or `comdat($c)`, given `keyword` and `value`.
pub fn find_property_span(checker: &Checker, global: &Global, keyword: &str, value: Span) -> Span {
    if checker.view.text(value) == keyword {
        return value;
    }
    let before = checker.view.text(global.span.before().to(value.before()));
    let Some(start) = before.rfind(keyword) else { return value };
    let after = checker.view.text(value.after().to(global.span));
    let is_enclosed = before.trim_ascii_end().ends_with(b"(");
    let close = after.find_byte(b')').filter(|_| is_enclosed).map_or(0, |at| at + 1);
    Span { start: global.span.start + start as u32, end: value.end + close as u32, ..value }
}

pub fn check(checker: &Checker, global: &Global) {
    let (qualifiers, rare) = (&global.qualifiers, global.qualifiers.rare());
    let forbid = |what: &str, keyword: &str, value: Option<Span>| {
        if let Some(span) = value.map(|value| find_property_span(checker, global, keyword, value)) {
            let _ = report_with_removal(
                checker,
                &GLOBAL_PROPERTY,
                span,
                format_args!("{what} has no '{keyword}'"),
            );
        }
    };
    let [section, code_model, gc] =
        [&rare.section, &rare.code_model, &rare.gc].map(|it| it.as_ref().map(|it| it.span));
    match &global.kind {
        GlobalKind::Variable { .. } => {
            forbid("a variable", "gc", gc);
            qualifiers.alignment.inspect(|it| check_alignment(checker, &GLOBAL_PROPERTY, *it));
            let _ = rare.code_model.as_ref().map(|model| check_code_model(checker, model));
            let is_tagged =
                || rare.sanitizers.iter().any(|it| it.value == Sanitizer::SanitizeMemtag);
            if !checker.version().has(Feature::UntaggedSections) || !is_tagged() {
                return;
            }
            forbid("a variable with 'sanitize_memtag'", "section", section);
        }
        GlobalKind::Function(function) => {
            forbid("a function", "code_model", code_model);
            rare.preferred_alignment.inspect(|it| check_alignment(checker, &GLOBAL_PROPERTY, *it));
            let personality = function.personality.as_ref().filter(|_| function.body.is_none());
            forbid("a declaration", "personality", personality.map(|it| it.full_span()));
        }
        _ => {
            let what =
                if matches!(global.kind, GlobalKind::Alias(_)) { "an alias" } else { "an ifunc" };
            forbid(what, "section", section);
            forbid(what, "code_model", code_model);
            forbid(what, "gc", gc);
            forbid(what, "comdat", qualifiers.comdat.as_ref().map(|it| it.span));
            forbid(what, "align", qualifiers.alignment.map(|it| it.span));
            let others = (rare.address_space.map(|it| it.span).into_iter())
                .chain(rare.externally_initialized)
                .chain(rare.sanitizers.iter().map(|it| it.span));
            for span in others {
                let message = format_args!("{what} cannot have '{}'", checker.view.text(span));
                let _ = report_with_removal(checker, &GLOBAL_PROPERTY, span, message);
            }
        }
    }
}

fn check_code_model(checker: &Checker, model: &Spanned<StringLiteral>) -> Checked {
    let (span, model) = (model.span, model.bytes());
    require(checker, Feature::CodeModels, &GLOBAL_PROPERTY, span)?;
    if CODE_MODELS.iter().any(|candidate| candidate.as_bytes() == &*model) {
        return Ok(());
    }
    let message = format_args!("a code model is one of {}", CODE_MODELS.join(", "));
    let report = checker.report(&GLOBAL_PROPERTY, span, message);
    report.may_be_newer(NewerFeature::Vocabulary);
    if let Some(suggestion) =
        nearest(&model, CODE_MODELS).map(|suggestion| format!("\"{suggestion}\""))
    {
        report.fix_by_replacing(
            Safety::Unsafe,
            format_args!("Change to {suggestion}"),
            span,
            &suggestion,
        );
    }
    report.stop()
}
