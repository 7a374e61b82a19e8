//! The fixes for a value that is used with a type other than its own.

use itertools::Itertools;
use llvet_edit::{Editor, conversions, find_local_pointee, is_loadable_as};
use llvet_ir::{Body, Instruction, LocalId, Opcode, Operand, Type, TypeKind};

use super::operand_type::Misuse;
use crate::rules::constants::scalar::fits;
use crate::{Checker, Report, Safety, Scope};

/// Whether comparing a value of type `actual` with zero yields the type `expected`.
pub(super) fn is_truth_value(actual: &Type, expected: &Type) -> bool {
    let lane = actual.scalar();
    (lane.is_integer() || lane.is_float() || lane.is_pointer())
        && expected == actual.with_scalar(&Type::I1)
}

pub(super) fn add_load_fix(report: &Report, body: &Body, local: LocalId, annotated: &Type) {
    report.fix(
        Safety::Unsafe,
        format_args!("Load the value at '%{}'", body[local].name),
        |editor| {
            rewrite_uses(editor, body, list_uses_as(body, local, annotated), Editor::load_operand)
        },
    );
}

fn list_uses_as<'a>(
    body: &'a Body,
    local: LocalId,
    annotated: &Type,
) -> impl Iterator<Item = (&'a Instruction, usize)> {
    body.uses_of(local).filter(move |(user, index)| user.operands[*index].ty == annotated)
}

/// Applies `rewrite` to each of `uses`, and to the operands with the same mistake that share its
/// type annotation, since those have no diagnostic of their own.
pub(super) fn rewrite_uses<'a, 'e>(
    editor: &mut Editor<'e>,
    body: &Body,
    uses: impl IntoIterator<Item = (&'a Instruction, usize)>,
    rewrite: fn(&mut Editor<'e>, &Body, &Instruction, usize, &Type) -> Option<()>,
) -> Option<()> {
    let annotations = uses.into_iter().unique_by(|(user, index)| user.operands[*index].type_span);
    for (user, index) in annotations {
        let operand = &user.operands[index];
        let actual = editor.actual_type(body, operand).clone();
        for (index, other) in user.operands.iter().enumerate() {
            if other.type_span == operand.type_span && editor.actual_type(body, other) == actual {
                rewrite(editor, body, user, index, &operand.ty)?;
            }
        }
    }
    Some(())
}

pub(super) fn add_fixes(
    checker: &Checker,
    report: &Report,
    scope: &Scope,
    local: LocalId,
    misuses: &[Misuse],
) {
    let body = scope.body;
    let (name, actual, annotated) = (&body[local].name, &body[local].ty, &misuses[0].operand.ty);
    report.fix(Safety::Unsafe, format_args!("Change the written type to '{actual}'"), |editor| {
        misuses.iter().try_for_each(|misuse| {
            misuse
                .user
                .is_none_or(|(user, index)| accepts_type(checker, scope, user, index, actual))
                .then_some(())?;
            editor.retype_operand(misuse.operand, actual)
        })
    });
    if is_truth_value(actual, annotated) {
        report.fix(Safety::Unsafe, format_args!("Test whether '%{name}' is not zero"), |editor| {
            rewrite_uses(editor, body, list_uses_as(body, local, annotated), Editor::test_operand)
        });
    }
    // An integer that can hold the address is more likely meant to, if the pointee is unknown.
    let may_need_load = actual.is_pointer()
        && find_local_pointee(checker.view, body, local).is_none()
        && is_loadable_as(checker.view, annotated, annotated);
    let holds_address = || {
        let layout = checker.view.data_layout();
        actual
            .address_space()
            .is_some_and(|space| annotated == Type::integer(layout.pointer(space).bits))
    };
    let prefers_load = may_need_load && !holds_address();
    if prefers_load {
        add_load_fix(report, body, local, annotated);
    }
    for &cast in conversions(actual, annotated) {
        report.fix(
            Safety::Unsafe,
            format_args!("Convert '%{name}' to '{annotated}' with {cast}"),
            |editor| convert(editor, body, local, misuses, cast),
        );
    }
    if may_need_load && !prefers_load {
        add_load_fix(report, body, local, annotated);
    }
}

fn convert(
    editor: &mut Editor,
    body: &Body,
    local: LocalId,
    misuses: &[Misuse],
    cast: Opcode,
) -> Option<()> {
    let annotated = &misuses[0].operand.ty;
    let all = list_uses_as(body, local, annotated).collect_vec();
    if let [(user, index)] = all[..] {
        return editor.convert_operand(body, user, index, annotated, cast);
    }
    let (name, actual) = (&body[local].name, &body[local].ty);
    let converted = editor.derived_local(body, Some(local), cast.into());
    all.iter().try_for_each(|(user, index)| {
        editor.replace(user.operands[*index].span, format_args!("%{converted}"))
    })?;
    (!all.is_empty()).then_some(())?;
    editor.insert_after_definition(
        body,
        local,
        format!("%{converted} = {cast} {actual} %{name} to {annotated}"),
    )
}

/// Whether `user` expects `actual` at operand `index`, so that the type annotation is the error.
pub(super) fn accepts_type(
    checker: &Checker,
    scope: &Scope,
    user: &Instruction,
    index: usize,
    actual: &Type,
) -> bool {
    let body = scope.body;
    let operand = &user.operands[index];
    let parameter = |signature: &Type| match signature.kind() {
        TypeKind::Function { parameters, .. } => parameters.get(index.checked_sub(1)?).cloned(),
        _ => None,
    };
    let mut sharing = user.operands.iter().filter(|other| other.type_span == operand.type_span);
    let is_annotation_shared = sharing.clone().count() > 1
        && sharing.all(|other| {
            other.local().map_or(fits(other, actual), |local| body[local].ty == actual)
        });
    let users_expect = |ty: &Type| {
        user.result
            .is_none_or(|result| body.uses_of(result).all(|(next, at)| next.operands[at].ty == ty))
    };
    let needs_integer = actual.is_integer() && !operand.ty.scalar().is_integer();
    match user.opcode {
        Opcode::Ret => scope.result_type() == actual,
        Opcode::Call | Opcode::Invoke => {
            let callee = user.operands[0].global().and_then(|name| checker.view.global(name));
            callee.and_then(|callee| parameter(&callee.value_type.value)) == Some(actual.clone())
        }
        Opcode::Br | Opcode::Select => index == 0 && user.operands.len() > 1 && actual == Type::I1,
        Opcode::Load | Opcode::GetElementPtr if index == 0 => {
            actual.is_pointer() && (user.opcode == Opcode::Load || users_expect(actual))
        }
        Opcode::Store => index == 1 && actual.is_pointer(),
        Opcode::GetElementPtr | Opcode::Alloca => needs_integer,
        Opcode::ExtractElement if index == 1 => needs_integer,
        Opcode::InsertElement if index == 2 => needs_integer,
        Opcode::InsertElement if index == 1 => user.operands[0].ty.scalar() == actual,
        Opcode::ShuffleVector if index == 1 => user.operands[0].ty == actual,
        Opcode::InsertValue if index == 1 => {
            let mut path = user.details().indices.iter();
            path.try_fold(&user.operands[0].ty, |ty, at| checker.view.member(ty, at.value))
                == Some(actual)
        }
        // Arithmetic and ordered comparisons have different semantics on `i1`.
        Opcode::And | Opcode::Or | Opcode::Xor if actual.scalar() == Type::I1 => {
            let is_bit =
                |other: &Operand| other.signed().is_none_or(|value| matches!(value, 0 | 1));
            is_annotation_shared && user.operands.iter().all(is_bit) && users_expect(actual)
        }
        opcode
            if actual.scalar() == Type::I1
                && (opcode == Opcode::ICmp || opcode.is_integer_binary()) =>
        {
            false
        }
        Opcode::ICmp => {
            is_annotation_shared
                && !actual.scalar().is_float()
                && users_expect(&actual.with_scalar(&Type::I1))
        }
        Opcode::FCmp => {
            is_annotation_shared
                && actual.scalar().is_float()
                && users_expect(&actual.with_scalar(&Type::I1))
        }
        Opcode::Phi => is_annotation_shared && users_expect(actual),
        opcode if opcode.is_integer_binary() => {
            is_annotation_shared && actual.scalar().is_integer() && users_expect(actual)
        }
        opcode if opcode.is_float_binary() => {
            is_annotation_shared && actual.scalar().is_float() && users_expect(actual)
        }
        opcode if opcode.is_cast() => conversions(actual, &user.ty).contains(&opcode),
        _ => false,
    }
}
