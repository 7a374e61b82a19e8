//! Calls of legacy forms that LLVM expands to other instructions.
//!
//! LLVM never compares such a call with its original signature. It builds the instructions from
//! whatever arguments it finds and then verifies those, so the tables here give the types of each
//! expansion.

mod builder;
mod intrinsic_calls;
mod masks;
mod other_targets;
mod x86;
mod x86_arithmetic;
mod x86_shuffles;

use builder::{Builder, LegacyCall, Mismatch, Outcome, Position, Value};
use itertools::Itertools;
use llvet_intrinsics::FunctionType;
use llvet_intrinsics::legacy::{Change, Upgrade, matches_name};
use llvet_ir::{Instruction, Name, Opcode, Type};

use super::calls::{LEGACY_CALL, get_scale};
use super::fix;
use crate::{CallScope, Checker, Safety, Severity};

type Expand = fn(&Builder) -> Value;

/// A stem and endings, written as in the tables of legacy forms, and the expansion of those names.
/// The first matching row applies.
type Row = (&'static str, &'static str, Expand);

const NAMESPACES: &[(&str, &[&[Row]])] = &[
    ("llvm.x86.", &[x86::ROWS, x86_arithmetic::ROWS, x86_shuffles::ROWS]),
    ("llvm.arm.", &[other_targets::NEON, other_targets::ARM]),
    ("llvm.aarch64.", &[other_targets::NEON, other_targets::AARCH64]),
    ("llvm.nvvm.", &[other_targets::NVVM]),
    ("llvm.amdgcn.", &[other_targets::AMDGCN]),
    ("llvm.riscv.", &[other_targets::RISCV]),
    ("llvm.", &[other_targets::GENERIC]),
];

/// The name without its namespace, and its expansion.
fn find_expansion<'a>(name: &'a Name, upgrade: &Upgrade) -> Option<(&'a str, Expand)> {
    let name = str::from_utf8(name.bytes()).ok()?;
    let (rest, tables) = NAMESPACES
        .iter()
        .find_map(|(prefix, tables)| Some((name.strip_prefix(prefix)?, tables)))?;
    let mut rows = tables.iter().copied().flatten();
    match rows.find(|(stem, endings, _)| matches_name(stem, endings, rest.as_bytes())) {
        Some(&(.., expand)) => Some((rest, expand)),
        None if upgrade.change == Change::Splice => Some((rest, other_targets::splice)),
        None if name.starts_with("llvm.x86.") && matches!(upgrade.change, Change::Expanded(_)) => {
            Some((rest, |builder| builder.reject_name()))
        }
        None => None,
    }
}

/// Returns `None` if the form has no expansion in the tables.
pub fn check(checker: &Checker, at: &CallScope, name: &Name, upgrade: &Upgrade) -> Option<()> {
    let (rest, expand) =
        find_expansion(name, upgrade).filter(|_| !follows_declaration(at, name, upgrade))?;
    let arguments = at.call.arguments;
    let is_erroneous = arguments.iter().any(|it| it.is_unknown() || at.has_type_mismatch(it));
    let ty = Type::function(
        at.call.instruction.ty.clone(),
        arguments.iter().map(|it| it.ty.clone()),
        false,
    );
    if let Some(ty) = FunctionType::of(&ty).filter(|_| !is_erroneous) {
        let (version, successor) = (checker.version(), upgrade.successor);
        let call = LegacyCall { name: rest, version, successor, arguments, ty };
        if let Some(mismatch) = find_mismatch(at, call, expand) {
            report(checker, at, name, upgrade, &mismatch);
        }
    }
    Some(())
}

/// Whether the call must be compared with the successor that LLVM derives from the declaration.
fn follows_declaration(at: &CallScope, name: &Name, upgrade: &Upgrade) -> bool {
    let has_name = |patterns| matches_name("llvm.", patterns, name.bytes());
    let differs = at.callee.is_some_and(|callee| *callee.value_type != at.call.details.signature);
    matches!(upgrade.change, Change::Call(_))
        && (has_name("nvvm.max.* nvvm.min.*") || differs && has_name("arm.* aarch64.*"))
}

fn find_mismatch(at: &CallScope, call: LegacyCall, expand: Expand) -> Option<Mismatch> {
    let builder = Builder::new(call);
    let result = expand(&builder).ty;
    let Outcome { mismatch, invalid_immediate, is_unpredictable } = builder.finish();
    let result_mismatch = (result != call.ty.result && at.is_result_used()).then(|| Mismatch {
        position: Position::Result,
        expected: format!("'{result}'"),
        expected_type: Some(result),
        is_rejected: !is_unpredictable && has_typed_user(at),
    });
    let mismatches = mismatch.into_iter().chain(result_mismatch);
    match mismatches.min_by_key(|mismatch| !mismatch.is_rejected) {
        Some(mismatch) => Some(find_single_repair(call, expand, &mismatch).unwrap_or(mismatch)),
        None => invalid_immediate.map(|index| Mismatch {
            position: Position::Argument(index),
            expected: "a constant integer".into(),
            expected_type: None,
            is_rejected: false,
        }),
    }
}

/// A rule relates two types and may report the correct one. This finds the one type whose
/// replacement makes the whole call valid.
fn find_single_repair(call: LegacyCall, expand: Expand, mismatch: &Mismatch) -> Option<Mismatch> {
    let types = [std::slice::from_ref(call.ty.result), call.ty.parameters].concat();
    let to_position =
        |index: usize| index.checked_sub(1).map_or(Position::Result, Position::Argument);
    let indices = 0..types.len().min(MAX_ARGUMENTS);
    let indices = indices.sorted_by_key(|&index| to_position(index) != mismatch.position);
    let candidates = mismatch.expected_type.iter().chain(types.iter().take(MAX_ARGUMENTS)).unique();
    let (index, replacement) =
        indices.cartesian_product(candidates.collect_vec()).find(|&(index, ty)| {
            let mut types = types.clone();
            types[index] = ty.clone();
            FunctionType::of(&Type::function(types.remove(0), types, false)).is_some_and(|ty| {
                let builder = Builder::new(LegacyCall { ty, ..call });
                expand(&builder).ty == ty.result && builder.finish().mismatch.is_none()
            })
        })?;
    Some(Mismatch {
        position: to_position(index),
        expected: format!("'{replacement}'"),
        expected_type: Some(replacement.clone()),
        is_rejected: mismatch.is_rejected,
    })
}

/// No legacy form has more arguments, so the search for a fix need not visit more.
const MAX_ARGUMENTS: usize = 20;

/// LLVM replaces the result without comparing types, which only some users reveal to the verifier.
pub fn has_typed_user(at: &CallScope) -> bool {
    let is_typed = |(user, index): (&Instruction, usize)| match user.opcode {
        Opcode::Ret | Opcode::Phi | Opcode::Select => true,
        Opcode::Call | Opcode::Invoke => user.as_call().is_some_and(|call| {
            let parameters =
                FunctionType::of(&call.details.signature).map(|ty| ty.parameters.len());
            call.reserved_name().is_none() && (1..=parameters.unwrap_or(0)).contains(&index)
        }),
        opcode => opcode.is_integer_binary() || opcode.is_float_binary(),
    };
    at.call.instruction.result.is_some_and(|result| at.scope().body.uses_of(result).any(is_typed))
}

fn report(checker: &Checker, at: &CallScope, name: &Name, upgrade: &Upgrade, mismatch: &Mismatch) {
    let (call, expected, version) = (at.call, &mismatch.expected, checker.version());
    let (span, problem) = match mismatch.position {
        Position::Callee => (call.callee.span, "this name has no expansion".to_owned()),
        Position::Result => (
            call.instruction.explicit_type().map_or(call.callee.span, |explicit| explicit.span),
            format!("the result is '{}', expected {expected}", call.instruction.ty),
        ),
        Position::Argument(index) => match call.arguments.get(index) {
            Some(argument) if mismatch.expected_type.is_some() => (
                argument.type_span,
                format!("argument {} is '{}', expected {expected}", index + 1, argument.ty),
            ),
            Some(argument) => {
                let (span, text) = (argument.full_span(), checker.view.text(argument.full_span()));
                (span, format!("argument {} is '{text}', expected {expected}", index + 1))
            }
            None => (call.details.arguments_span, format!("argument {} is missing", index + 1)),
        },
        Position::ArgumentList => (
            call.details.arguments_span,
            format!("there are {} arguments, expected {expected}", call.arguments.len()),
        ),
    };
    let message = format_args!("{problem} when LLVM {version} upgrades @{name}");
    let report = checker.report_for_version(&LEGACY_CALL, span, message);
    if !mismatch.is_rejected {
        report.severity(Severity::Warning);
    }
    if let Some(instance) = upgrade.instance().filter(|_| upgrade.change == Change::Retyped) {
        report.fix(
            Safety::Unsafe,
            format_args!("Change the signature to '{}', with casts", instance.ty),
            |editor| fix::upgrade(editor, name, upgrade, get_scale(at, name)),
        );
    }
}
