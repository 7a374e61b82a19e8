//! Recognizes operations that are written as in C or in assembly language.

use itertools::Itertools;
use llvet_ir::{FloatKind, Opcode};
use llvet_syntax::Kind;

use super::repair::{Attempt, Cause};
use super::statement::Statement;
use crate::Safety;

/// The spellings of an operation, and its opcodes for integers and for floating-point numbers. Of
/// two opcodes for integers, the first is signed.
type Operation = (&'static [&'static str], &'static [&'static str], &'static [&'static str]);

const OPERATIONS: &[Operation] = &[
    (&["div", "/"], &["sdiv", "udiv"], &["fdiv"]),
    (&["mod", "rem", "%"], &["srem", "urem"], &["frem"]),
    (&["idiv"], &["sdiv"], &[]),
    (&["smod"], &["srem"], &[]),
    (&["umod"], &["urem"], &[]),
    (&["fmod"], &[], &["frem"]),
    (&["shr", ">>"], &["ashr", "lshr"], &[]),
    (&["sar"], &["ashr"], &[]),
    (&["cmp"], &["icmp"], &["fcmp"]),
    (&["+", "iadd"], &["add"], &["fadd"]),
    (&["-", "isub"], &["sub"], &["fsub"]),
    (&["*", "imul", "smul", "umul", "mult"], &["mul"], &["fmul"]),
    (&["&"], &["and"], &[]),
    (&["|"], &["or"], &[]),
    (&["^"], &["xor"], &[]),
    (&["<<"], &["shl"], &[]),
    (&["=="], &["icmp eq"], &["fcmp oeq"]),
    (&["!="], &["icmp ne"], &["fcmp une"]),
    (&["<"], &["icmp slt", "icmp ult"], &["fcmp olt"]),
    (&["<="], &["icmp sle", "icmp ule"], &["fcmp ole"]),
    (&[">"], &["icmp sgt", "icmp ugt"], &["fcmp ogt"]),
    (&[">="], &["icmp sge", "icmp uge"], &["fcmp oge"]),
    (&["return"], &["ret"], &["ret"]),
    (&["goto", "jmp", "jump", "branch"], &["br"], &["br"]),
];

/// The opcodes for `spelling` on operands of type `ty`; for any type if that is unknown.
fn find_opcodes(spelling: &str, ty: Option<&str>) -> Option<Vec<&'static str>> {
    let (_, integer, float) = OPERATIONS.iter().find(|row| row.0.contains(&spelling))?;
    let lane = ty.and_then(|ty| ty.trim_end_matches(['>', ' ']).rsplit(' ').next());
    let opcodes = match lane {
        Some(lane) if lane.parse::<FloatKind>().is_ok() => float.to_vec(),
        Some(_) => integer.to_vec(),
        None => integer.iter().chain(*float).copied().dedup().collect(),
    };
    Some(opcodes).filter(|opcodes| !opcodes.is_empty())
}

fn describe_opcodes(opcodes: &[&str]) -> String {
    match opcodes {
        [signed, unsigned, rest @ ..] if !unsigned.starts_with('f') => {
            let float = rest.first().map(|it| format!(", and '{it}' for floating-point numbers"));
            format!(
                "'{signed}' for signed or '{unsigned}' for unsigned integers{}",
                float.unwrap_or_default()
            )
        }
        _ => opcodes.iter().map(|opcode| format!("'{opcode}'")).join(" or "),
    }
}

/// `div`, `mod`, `return` and the like.
pub fn recognize_foreign_opcode(attempt: &Attempt) -> Option<Cause> {
    let (statement, index) = (attempt.statement, attempt.error_index);
    let is_opcode_position = statement.is_in_body() && index == statement.get_opcode_index();
    (is_opcode_position && statement.get_kind(index) == Some(Kind::Word)).then_some(())?;
    let (word, start) = (statement.get_text(index), statement.get_operands_index());
    let ty = statement
        .get_type_text(start)
        .or_else(|| infer_operand_type(statement, [start, start + 2]));
    let opcodes = find_opcodes(word, ty.as_deref())?;
    let span = statement.get_span(index);
    let message =
        format_args!("LLVM has no '{word}' instruction; use {}", describe_opcodes(&opcodes));
    let safety = if opcodes.len() == 1 { Safety::Safe } else { Safety::Unsafe };
    Some(opcodes.iter().fold(Cause::new(span, message), |cause, opcode| {
        cause.with_repair(
            safety,
            format_args!("Change to '{opcode}'"),
            [(span, opcode.to_string())],
        )
    }))
}

fn infer_operand_type(statement: &Statement, operands: [usize; 2]) -> Option<String> {
    statement.find_arithmetic_type(operands).or_else(|| statement.guess_literal_type(operands[0]))
}

/// For `%result = [type] value`, the index of the value, if the parser rejects what follows `=`.
fn find_assigned_value(attempt: &Attempt) -> Option<usize> {
    let statement = attempt.statement;
    (statement.is_in_body() && attempt.error_index == 2 && statement.get_text(1) == "=")
        .then_some(())?;
    Some(statement.skip_type(2).unwrap_or(2)).filter(|&index| statement.starts_value(index))
}

/// `%sum = %a + %b`.
pub fn recognize_infix_operator(attempt: &Attempt) -> Option<Cause> {
    let (statement, left) = (attempt.statement, find_assigned_value(attempt)?);
    let right = Some(statement.token_count() - 1).filter(|&index| statement.starts_value(index))?;
    let operator = statement.get_range_text(left + 1..right)?;
    let ty = statement.get_type_text(2).or_else(|| infer_operand_type(statement, [left, right]));
    let opcodes = find_opcodes(operator, ty.as_deref())?;
    let message =
        format_args!("LLVM has no operator '{operator}'; use {}", describe_opcodes(&opcodes));
    let cause = Cause::new(statement.get_range_span(left + 1..right), message);
    let Some(ty) = ty else { return Some(cause) };
    let before_left = statement.get_span(2).before().to(statement.get_span(left).before());
    let between = statement.get_span(left).after().to(statement.get_span(right).before());
    Some(opcodes.iter().fold(cause, |cause, opcode| {
        let replacements = [(before_left, format!("{opcode} {ty} ")), (between, ", ".into())];
        cause.with_repair(Safety::Unsafe, format_args!("Change to '{opcode}'"), replacements)
    }))
}

/// `%copy = %x` or `%five = i32 5`.
pub fn recognize_copy(attempt: &Attempt) -> Option<Cause> {
    let statement = attempt.statement;
    let index =
        find_assigned_value(attempt).filter(|index| index + 1 == statement.token_count())?;
    let (span, value) = (statement.get_span(index), statement.quote(index));
    let message = format_args!(
        "expected an opcode, found {value}: LLVM has no assignment; use {value} itself in place of {}",
        statement.quote(0)
    );
    let cause = Cause::new(span, message);
    let ty = (statement.get_type_text(2).or_else(|| statement.find_value_type(index)))
        .or_else(|| statement.find_used_type())
        .or_else(|| statement.guess_literal_type(index));
    let Some(ty) = ty else { return Some(cause) };
    let prefix = statement.get_span(2).before().to(span.before());
    let replacements = [(prefix, format!("bitcast {ty} ")), (span.after(), format!(" to {ty}"))];
    Some(cause.with_repair(Safety::Unsafe, "Copy the value with 'bitcast'", replacements))
}

/// An `icmp` or `fcmp` without its predicate, or an `atomicrmw` without its operation.
pub fn recognize_missing_operation(attempt: &Attempt) -> Option<Cause> {
    let statement = attempt.statement;
    let opcode = statement.get_opcode()?;
    let expected = match opcode {
        Opcode::ICmp => "a predicate such as 'eq' or 'slt'",
        Opcode::FCmp => "a predicate such as 'oeq' or 'olt'",
        Opcode::AtomicRmw => "an operation such as 'add' or 'xchg'",
        _ => return None,
    };
    let index = statement.skip_flags(statement.get_opcode_index());
    if statement.get_bytes(index).is_empty() {
        return Some(Cause::new(
            statement.get_span(index - 1),
            format_args!("expected {expected} after '{opcode}'"),
        ));
    }
    // The parser takes `ptr` for a word.
    (attempt.error_index == index || statement.is_type_keyword(index)).then_some(())?;
    let message =
        format_args!("expected {expected} after '{opcode}', found {}", statement.quote(index));
    Some(Cause::new(statement.get_span(index), message))
}

/// An instruction or a function that starts with its type.
pub fn recognize_missing_keyword(attempt: &Attempt) -> Option<Cause> {
    let (statement, index) = (attempt.statement, attempt.error_index);
    (index == statement.get_opcode_index()).then_some(())?;
    let (span, end) = (statement.get_span(index), statement.skip_type(index)?);
    let is_function =
        statement.get_kind(end) == Some(Kind::GlobalName) && statement.get_text(end + 1) == "(";
    let keywords: &[_] = match statement.is_in_body() {
        true if is_function => &["call"],
        true if index == 0 => &["ret"],
        false if is_function && index == 0 => &["declare", "define"],
        _ => return None,
    };
    keywords.iter().find_map(|keyword| {
        let insertion = [(span.before(), format!("{keyword} "))];
        attempt.is_completed_by(&insertion).then_some(())?;
        let message = format_args!(
            "expected a keyword such as '{keyword}' before {}",
            statement.quote(index)
        );
        Some(Cause::new(span, message).with_repair(
            Safety::Unsafe,
            format_args!("Add '{keyword}'"),
            insertion,
        ))
    })
}
