//! Recognizes operands that lack their type, or have one where the grammar takes none.

use itertools::Itertools;
use llvet_intrinsics::FunctionType;
use llvet_ir::{Opcode, Type};
use llvet_syntax::Kind;

use super::repair::{Attempt, Cause};
use super::statement::Statement;
use crate::Safety;

/// The cause for a type that is missing before the token at `index`, if inserting one helps.
fn create_missing_type(
    attempt: &Attempt,
    index: usize,
    subject: &str,
    infer_type: impl FnOnce() -> Option<(String, Safety)>,
) -> Option<Cause> {
    let span = attempt.statement.get_span(index);
    let mut insertions = vec![(span.before(), "i8 ".into())];
    // The first element of an untyped aggregate has no type either.
    if matches!(attempt.statement.get_text(index), "[" | "{" | "<")
        && attempt.statement.get_opcode() != Some(Opcode::Phi)
    {
        insertions.push((span.after(), "i8 ".into()));
    }
    attempt.is_resolved_by(&insertions).then_some(())?;
    let Some((ty, safety)) = infer_type() else { return Some(Cause::new(span, subject)) };
    let cause = Cause::new(span, format_args!("{subject}; add '{ty}'"));
    let title = format!("Add the type '{ty}'");
    Some(cause.with_repair(safety, title, [(span.before(), format!("{ty} "))]))
}

/// `ret %x`, `call void @f(1)` or `[2 x i8] [1, 2]`.
pub fn recognize_missing_type(attempt: &Attempt) -> Option<Cause> {
    let (statement, error_index) = (attempt.statement, attempt.error_index);
    let follows_field_name = statement.get_previous(error_index, 1).ends_with(':');
    (!follows_field_name).then_some(())?;
    // The parser takes a local for a named type, and fails at the next token.
    let local =
        error_index.checked_sub(1).filter(|&it| statement.get_kind(it) == Some(Kind::LocalName));
    // It also takes the start of a nested aggregate for a type.
    let aggregate = (error_index.saturating_sub(2)..error_index).find(|&it| {
        matches!(statement.get_text(it), "[" | "{" | "<")
            && matches!(statement.get_previous(it, 1), "[" | "{" | ",")
            && statement.starts_value(it + 1)
            && !attempt.has_replacement_at(it)
    });
    let scalars = local.into_iter().chain([error_index]).filter(|&it| statement.starts_value(it));
    let mut values = aggregate.into_iter().chain(scalars);
    values.find_map(|index| {
        let subject = format!("the type is missing before {}", statement.quote(index));
        create_missing_type(attempt, index, &subject, || statement.infer_type(index))
    })
}

/// `call @f()`, `define @f()`, `phi [ … ]` or `ret` alone.
pub fn recognize_missing_result_type(attempt: &Attempt) -> Option<Cause> {
    let (statement, index) = (attempt.statement, attempt.error_index);
    let start = statement.get_operands_index();
    match statement.get_opcode() {
        Some(Opcode::Ret) if statement.token_count() == start => {
            let (span, ty) = (statement.get_span(start - 1), statement.names.scope?.result_type());
            Some(match ty == Type::VOID {
                true => Cause::new(span, "the type is missing after 'ret'; add 'void'")
                    .with_repair(
                        Safety::Safe,
                        "Add the type 'void'",
                        [(span.after(), " void".into())],
                    ),
                false => Cause::new(span, "expected a type and a value after 'ret'"),
            })
        }
        Some(Opcode::Phi)
            if statement.get_text(start) == "[" && statement.get_text(start + 2) == "," =>
        {
            let subject = "the type of the 'phi' is missing before its entries";
            create_missing_type(attempt, start, subject, || infer_phi_type(statement, start))
        }
        _ if statement.get_kind(index) == Some(Kind::GlobalName)
            && statement.get_text(index + 1) == "(" =>
        {
            let subject = format!("the result type is missing before {}", statement.quote(index));
            create_missing_type(attempt, index, &subject, || {
                let callee = statement.find_global(index).filter(|_| statement.is_in_body())?;
                let function = FunctionType::of(&callee.value_type)?;
                let ty = if function.variadic { &callee.value_type } else { function.result };
                Some((ty.to_string(), Safety::Safe))
            })
        }
        _ => None,
    }
}

fn infer_phi_type(statement: &Statement, start: usize) -> Option<(String, Safety)> {
    let mut values =
        (start..statement.token_count()).filter(|&it| statement.get_previous(it, 1) == "[");
    let determined =
        values.find_map(|it| statement.find_value_type(it)).or_else(|| statement.find_used_type());
    match determined {
        Some(ty) => Some((ty, Safety::Safe)),
        None => Some((statement.guess_literal_type(start + 1)?, Safety::Unsafe)),
    }
}

/// `add i32 %a, i32 %b`, `phi i32 [ i32 0, label %a ]` or `i32 %x = …`.
pub fn recognize_extra_type(attempt: &Attempt) -> Option<Cause> {
    let (statement, error_index) = (attempt.statement, attempt.error_index);
    // The parser takes the start of an aggregate type for that of a constant.
    (error_index.saturating_sub(3)..=error_index).rev().find_map(|start| {
        let end = statement
            .skip_type(start)
            .filter(|&end| end >= error_index && end < statement.token_count())?;
        let (span, ty) =
            (statement.get_range_span(start..end), statement.get_range_text(start..end)?);
        let (reason, safety) = explain_extra_type(statement, start, end)?;
        let deletion = [(span.to(statement.get_span(end).before()), String::new())];
        attempt.is_resolved_by(&deletion).then_some(())?;
        let cause = Cause::new(span, format_args!("the type '{ty}' is extra: {reason}"));
        Some(cause.with_repair(safety, format_args!("Remove the type '{ty}'"), deletion))
    })
}

/// Why the tokens `start..end` take no type. Removing it is safe if the operand keeps that type.
fn explain_extra_type(statement: &Statement, start: usize, end: usize) -> Option<(String, Safety)> {
    let (previous, first) = (statement.get_previous(start, 1), statement.get_operands_index());
    let list_tokens =
        |start, end| (start..end).map(|index| statement.get_bytes(index)).collect_vec();
    let is_shared = statement
        .skip_type(first)
        .is_some_and(|it| list_tokens(first, it) == list_tokens(start, end));
    let safety = if is_shared { Safety::Safe } else { Safety::Unsafe };
    let is_outermost = statement.find_list_position(start).opener.is_none();
    Some(match statement.get_opcode() {
        _ if start == 0 && statement.is_in_body() && statement.get_text(end + 1) == "=" => {
            ("a result has the type that its instruction yields".into(), Safety::Unsafe)
        }
        _ if end == start + 1 && previous == statement.get_text(start) => {
            ("it is repeated".into(), Safety::Safe)
        }
        _ if previous == "align" => ("an alignment is a plain integer".into(), Safety::Safe),
        Some(Opcode::Phi) if previous == "," && statement.get_text(start) == "label" => {
            ("a 'phi' names its blocks without a type".into(), Safety::Safe)
        }
        Some(Opcode::Phi) if previous == "[" => {
            ("a 'phi' has one type, before its entries".into(), safety)
        }
        _ if previous != "," || !is_outermost => return None,
        Some(opcode @ (Opcode::ExtractValue | Opcode::InsertValue)) => {
            (format!("an index of '{opcode}' is a plain integer"), Safety::Safe)
        }
        // An unknown opcode has been replaced with one that has two operands.
        opcode
            if opcode.is_none_or(|it| {
                it.is_integer_binary()
                    || it.is_float_binary()
                    || matches!(it, Opcode::ICmp | Opcode::FCmp)
            }) =>
        {
            let opcode = statement.quote(statement.get_opcode_index());
            (format!("{opcode} has one type for both operands, before the first"), safety)
        }
        _ => return None,
    })
}

/// `void` or `metadata` as the type of a value.
pub fn recognize_valueless_type(attempt: &Attempt) -> Option<Cause> {
    let (statement, error_index) = (attempt.statement, attempt.error_index);
    let has_address_space = statement.get_previous(error_index, 4) == "addrspace";
    let index = error_index.checked_sub(if has_address_space { 5 } else { 1 })?;
    let usage = match statement.get_text(index) {
        "void" => "the result type of a function",
        "metadata" => "the type of metadata arguments",
        _ => return None,
    };
    let span = statement.get_span(index);
    let message = format_args!(
        "expected the type of a value, found {}, which is only {usage}",
        statement.quote(index)
    );
    attempt.is_resolved_by(&[(span, "ptr".into())]).then(|| Cause::new(span, message))
}
