//! Recognizes the syntax of LLVM 3, which many tutorials still use.

use std::ops::Range;

use bstr::ByteSlice;
use llvet_ir::{Instruction, Span};

use super::repair::{Attempt, Cause};
use super::statement::Statement;
use crate::{Checker, Report, Safety};

/// `load i32* %p`, or a `load`, `getelementptr` or `alias` that otherwise has fewer than two types.
pub fn recognize_missing_pointee(attempt: &Attempt) -> Option<Cause> {
    let (statement, index) = (attempt.statement, attempt.error_index);
    let keyword_index = (0..index)
        .rfind(|&it| matches!(statement.get_text(it), "load" | "getelementptr" | "alias"))?;
    let keyword = statement.get_text(keyword_index);
    let start = statement.skip_flags(keyword_index);
    let start = start + usize::from(statement.get_text(start) == "(");
    let (role, version) = match keyword {
        "load" => ("the loaded type", "3.7"),
        "alias" => ("the value type", "3.8"),
        _ => ("the element type", "3.7"),
    };
    let insert_pointee = |cause: Cause, safety, types: String| {
        let title = format!("Add '{types}'");
        cause.with_repair(safety, title, [(statement.get_span(start).before(), types + " ")])
    };
    let guess_pointee = |pointer| {
        statement
            .find_pointee_type(pointer)
            .or_else(|| statement.find_used_type().filter(|_| keyword == "load"))
    };

    if statement.starts_value(start) && index <= start + 2 {
        let message = format_args!(
            "'{keyword}' needs {role} and the pointer's type before {}",
            statement.quote(start)
        );
        let cause = Cause::new(statement.get_span(start), message);
        return Some(match guess_pointee(start).zip(statement.find_value_type(start)) {
            Some((pointee, pointer)) => {
                insert_pointee(cause, Safety::Unsafe, format!("{pointee}, {pointer}"))
            }
            None => cause,
        });
    }
    (statement.skip_type(start) == Some(index) && statement.starts_value(index)).then_some(())?;
    let span = statement.get_range_span(start..index);
    if let Some(pointee) = find_spelled_pointee(statement, start..index) {
        let message = format_args!(
            "this is the syntax before LLVM {version}; '{keyword}' now takes {role} first: '{pointee}, {}'",
            statement.get_range_text(start..index)?
        );
        return Some(insert_pointee(
            Cause::new(span, message),
            Safety::Safe,
            format!("{pointee},"),
        ));
    }
    if statement.get_text(start) == "ptr" {
        let message = format_args!(
            "'{keyword}' needs {role} and a comma before the pointer, since LLVM {version}"
        );
        let cause = Cause::new(span, message);
        return Some(match guess_pointee(index) {
            Some(pointee) => insert_pointee(cause, Safety::Unsafe, format!("{pointee},")),
            None => cause,
        });
    }
    let pointer = statement.find_value_type(index).filter(|it| it.starts_with("ptr"))?;
    let message = format_args!("'{keyword}' needs a comma and the pointer's type after {role}");
    let insertion = [(span.after(), format!(", {pointer}"))];
    let cause = Cause::new(statement.get_span(index), message);
    Some(cause.with_repair(Safety::Safe, format_args!("Add ', {pointer}'"), insertion))
}

/// `T` in the type `T*`, `T addrspace(1)*` or `<2 x T*>` at the tokens `ty`.
fn find_spelled_pointee<'a>(statement: &Statement<'a>, ty: Range<usize>) -> Option<&'a str> {
    let is_vector = statement.get_previous(ty.end, 1) == ">";
    let Range { start, end } = if is_vector { ty.start + 3..ty.end - 1 } else { ty };
    (statement.get_previous(end, 1) == "*").then_some(())?;
    let has_address_space = statement.get_previous(end, 5) == "addrspace";
    statement.get_range_text(start..end - if has_address_space { 5 } else { 1 })
}

/// `!0 = metadata !{metadata !"name"}`.
pub fn recognize_typed_metadata(attempt: &Attempt) -> Option<Cause> {
    let statement = attempt.statement;
    let index = (attempt.error_index.saturating_sub(1)..=attempt.error_index).find(|&index| {
        statement.get_text(index) == "metadata" && statement.get_text(index + 1).starts_with('!')
    })?;
    let span = statement.get_span(index);
    let deletion = [(span.to(statement.get_span(index + 1).before()), String::new())];
    attempt.is_resolved_by(&deletion).then_some(())?;
    let message = "this is the syntax before LLVM 3.6; metadata now has a type only as an argument";
    Some(Cause::new(span, message).with_repair(Safety::Safe, "Remove 'metadata'", deletion))
}

/// The `*` of `call i32 (i8*, ...)* @f(…)`. This still parses, but as a call that returns a pointer.
pub struct CalleePointer(Span);

impl CalleePointer {
    pub const EXPLANATION: &str = "before LLVM 3.7 a call had the callee's pointer type, but the '*' \
        after the function type now makes it return a pointer";

    pub fn find(checker: &Checker, instruction: &Instruction) -> Option<Self> {
        let span = instruction.explicit_type().filter(|_| instruction.opcode.is_call())?.span;
        let pointee = checker.view.text(span).strip_suffix(b"*")?.trim_ascii_end();
        let last_word = pointee.strip_suffix(b")")?.trim_end_with(|it| it.is_ascii_digit());
        (!last_word.ends_with(b"addrspace(")).then_some(Self(Span { start: span.end - 1, ..span }))
    }

    pub fn add_fix(&self, report: &Report) {
        report.fix_by_replacing(Safety::Unsafe, "Remove the '*' after the call's type", self.0, "");
    }
}
