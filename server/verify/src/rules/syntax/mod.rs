//! Reports parse errors and lowering errors.
//!
//! The parser only knows which tokens it expected. The recognizers in this module's children name
//! the cause of common mistakes, and confirm each guess by parsing the repaired statement.

mod characters;
mod forms;
mod inference;
mod old_syntax;
mod opcodes;
mod operand_types;
mod punctuation;
mod repair;
mod statement;

use llvet_ir::{Feature, Span, Spanned};
use llvet_lower::{LoweringErrorKind, SideTables};
use llvet_syntax::{SyntaxError, SyntaxErrorKind};

use self::inference::Names;
pub(crate) use self::old_syntax::CalleePointer;
use self::statement::Statement;
use super::instructions::unknown_flag::report_unknown_flag;
use crate::suggest::{did_you_mean, nearest};
use crate::{Checker, NewerFeature, Rule, RuleGroup, Safety, Scope, Severity};

pub const RULE_GROUP: RuleGroup = RuleGroup {
    rules: &[&SYNTAX, &BYTE_ORDER_MARK, &INVALID_TYPE, &LOCAL_IN_CONSTANT, &LIMIT],
    side_tables: check,
    ..RuleGroup::EMPTY
};

pub static SYNTAX: Rule = Rule {
    name: "syntax",
    severity: Severity::Error,
    summary: "The text does not follow the grammar of LLVM IR.",
    explanation: "The message names the cause if it is a common one, such as a missing or extra \
        type, an opcode from C, a label with `%`, a non-ASCII space or quote, or `load` and \
        `getelementptr` as before LLVM 3.7. Otherwise it says what was expected. The broken \
        statement is skipped, and the rest of the function and of the file is still checked.",
    wrong: "define i32 @f(i32 %x) {\n  %y = add i32 %x 1\n  ret i32 %y\n}\n",
    right: "define i32 @f(i32 %x) {\n  %y = add i32 %x, 1\n  ret i32 %y\n}\n",
};

static BYTE_ORDER_MARK: Rule = Rule {
    name: "byte-order-mark",
    severity: Severity::Error,
    summary: "The file starts with a UTF-8 byte-order mark.",
    explanation: "Some editors put the invisible character U+FEFF at the start of a file. LLVM \
        does not skip it. Save the file as UTF-8 without the mark.",
    wrong: "\u{feff}declare void @f()\n",
    right: "declare void @f()\n",
};

pub static INVALID_TYPE: Rule = Rule {
    name: "invalid-type",
    severity: Severity::Error,
    summary: "A type is built from parts that it cannot have.",
    explanation: "Vectors hold integers, floating-point numbers or pointers, and at least one. \
        Arrays and structs cannot hold `void`, `label`, `metadata`, `token` or functions.",
    wrong: "declare <2 x [2 x i8]> @f()\n",
    right: "declare [2 x <2 x i8>] @f()\n",
};

static LOCAL_IN_CONSTANT: Rule = Rule {
    name: "local-in-constant",
    severity: Severity::Error,
    summary: "A constant or a metadata node references a local value.",
    explanation: "Constants exist outside any function. Build a vector or struct from run-time \
        values with `insertelement` or `insertvalue`.",
    wrong: "define <1 x i8> @f(i8 %x) {\n  ret <1 x i8> <i8 %x>\n}\n",
    right: "define <1 x i8> @f(i8 %x) {\n  %v = insertelement <1 x i8> poison, i8 %x, i32 0\n  ret <1 x i8> %v\n}\n",
};

pub static LIMIT: Rule = Rule {
    name: "limit",
    severity: Severity::Error,
    summary: "The input is past one of llvet's limits.",
    explanation: "The limits on size, nesting and diagnostics lie far above what real IR needs. The \
        message names the one that was reached.",
    wrong: "",
    right: "",
};

fn check(checker: &Checker, side_tables: &SideTables) {
    if !checker.version().has(Feature::BlockComments) {
        side_tables.block_comments.iter().for_each(|&span| report_block_comment(checker, span));
    }
    for error in &side_tables.lowering_errors {
        let rule = match error.kind {
            LoweringErrorKind::Type => &INVALID_TYPE,
            LoweringErrorKind::LocalInConstant => &LOCAL_IN_CONSTANT,
            LoweringErrorKind::Number | LoweringErrorKind::Name | LoweringErrorKind::Keyword => {
                &SYNTAX
            }
        };
        checker.report(rule, error.span, &error.message);
    }
}

fn report_block_comment(checker: &Checker, span: Span) {
    let report = checker.report(
        &SYNTAX,
        span,
        Feature::BlockComments.format_unsupported_message(checker.version()),
    );
    report.fix(Safety::Safe, "Make it a ';' comment", |editor| {
        let text = checker.view.text(span);
        for (_, line) in text.iter().zip(span.start + 1..).filter(|(byte, _)| **byte == b'\n') {
            editor.replace(Span::new(span.item, line..line), ';')?;
        }
        editor.replace(span.before(), ';')?;
        let rest = Span { start: span.end, ..editor.line(span.after()) };
        checker.view.text(rest).trim_ascii().is_empty().then_some(())
    });
}

/// Either the `}` is missing or the next entity is misplaced, so the diagnostic is between them.
fn report_unclosed_body(checker: &Checker, error: &Spanned<SyntaxError>) {
    // An edit that changes whether an item is the last always invalidates that item.
    let module = checker.view.module();
    let entity = module.entity_at(error.span);
    let end = entity.map(|function| function.span.after());
    let report = match end.filter(|&end| module.range(end).start < module.len()) {
        Some(next) => {
            let message = format_args!("{} above, before this starts", error.message);
            let report = checker.report(&SYNTAX, next, message);
            report.related(error.span, "the function's text ends here");
            report
        }
        None => checker.report(&SYNTAX, error.span, &error.message),
    };
    // After an unterminated block, the rest of the function may follow the next entity.
    let function = entity.and_then(|entity| entity.global()?.function());
    if function.is_some_and(|function| checker.view.ends_in_terminator(function)) {
        report.fix(Safety::Unsafe, "Add '}'", |editor| {
            editor.insert_indented_after(error.span, b"", "}")
        });
    }
}

/// Reports the parse errors of the body of `scope`, or else those outside the bodies of an item.
#[inline]
pub(crate) fn report_errors(
    checker: &Checker,
    scope: Option<&Scope>,
    errors: &[Spanned<SyntaxError>],
) {
    if errors.is_empty() {
        return;
    }
    let names = Names::new(checker.view, scope);
    let mut last_space = None;
    for error in errors.iter().take_while(|_| !checker.is_full()) {
        let span = error.span;
        match error.kind {
            SyntaxErrorKind::ByteOrderMark => {
                let report = checker.report(&BYTE_ORDER_MARK, span, &error.message);
                report.fix_by_replacing(Safety::Safe, "Remove the byte-order mark", span, "");
            }
            SyntaxErrorKind::TooDeep => _ = checker.report(&LIMIT, span, &error.message),
            SyntaxErrorKind::UnclosedBody => report_unclosed_body(checker, error),
            SyntaxErrorKind::MalformedLabel => punctuation::report_malformed_label(checker, span),
            SyntaxErrorKind::UnicodeSpace => {
                characters::report_space(checker, span, last_space.replace(span));
            }
            _ if characters::report_non_ascii(checker, error) => {}
            _ if checker.is_newer_file() && report_unknown_flag(checker, span) => {}
            _ => report_broken_statement(checker, &names, error),
        }
    }
}

fn report_broken_statement(checker: &Checker, names: &Names, error: &Spanned<SyntaxError>) {
    let statement = Statement::new(names, error);
    if statement.as_ref().is_some_and(|statement| repair::report_cause(checker, statement)) {
        return;
    }
    let keyword = nearest(checker.view.text(error.span), error.keywords.iter());
    let advice = match statement.as_ref().and_then(forms::find_form) {
        Some(form) if keyword.is_none() => format!("; the syntax is: {form}"),
        _ => did_you_mean(keyword),
    };
    let report = checker.report(&SYNTAX, error.span, format_args!("{}{advice}", error.message));
    report.may_be_newer(NewerFeature::Syntax);
    if let Some(keyword) = keyword {
        report.change_to(error.span, keyword);
    }
}
