//! Checks the type annotation of an operand against the type of its definition.

use itertools::Itertools;
use llvet_edit::{Editor, conversions, find_global_pointee, find_local_pointee, is_loadable_as};
use llvet_ir::{Global, Instruction, LocalId, Opcode, Operand, TypeKind};
use rustc_hash::FxHashSet;

use super::operand_fixes::{accepts_type, add_fixes, add_load_fix, is_truth_value, rewrite_uses};
use crate::rules::flow::is_computed_for;
use crate::rules::syntax::CalleePointer;
use crate::{Checker, Rule, Safety, Scope, Severity};

pub static OPERAND_TYPE: Rule = Rule {
    name: "operand-type",
    severity: Severity::Error,
    summary: "A value is used with a type other than its own.",
    explanation: "LLVM never converts by itself: the type before an operand must be the type of \
        its definition. Insert a cast such as `zext`. A comparison yields `i1`, or a vector of \
        `i1`, and the name of a global or an `alloca` is a pointer: `load` reads the value there. \
        To use a number as a condition, compare it with zero.",
    wrong: "define i32 @f(i32 %x) {\n  %c = icmp eq i32 %x, 0\n  ret i32 %c\n}\n",
    right: "define i32 @f(i32 %x) {\n  %c = icmp eq i32 %x, 0\n  %r = zext i1 %c to i32\n  ret i32 %r\n}\n",
};

pub fn check_global(checker: &Checker, operand: &Operand, global: &Global) {
    if operand.ty.agrees(&global.ty) {
        return;
    }
    let (name, ty) = (&global.name, &global.ty);
    let pointee = find_global_pointee(global);
    let needs_load = pointee.is_some_and(|it| is_loadable_as(checker.view, it, &operand.ty));
    let advice = if needs_load { "; 'load' reads the variable's value" } else { "" };
    let message = format_args!(
        "'@{name}' is an address of type '{ty}', but is used as '{}'{advice}",
        operand.ty
    );
    let report = checker.report(&OPERAND_TYPE, operand.span, message);
    report.related(global.name_span, "defined here");
    if needs_load {
        report.fix(Safety::Unsafe, format_args!("Load the value of '@{name}'"), |editor| {
            let body = editor.get_enclosing_body(operand.span)?;
            let user = &body[body.instruction_at(operand.span.start)?];
            let index = user.operands.iter().position(|other| other.span == operand.span)?;
            rewrite_uses(editor, &body, [(user, index)], Editor::load_operand)
        });
    }
    let is_callee = operand.type_span == operand.span;
    if let (false, [cast @ (Opcode::AddrSpaceCast | Opcode::PtrToInt)]) =
        (is_callee, conversions(ty, &operand.ty))
    {
        let converted = format_args!("{cast} ({ty} @{name} to {})", operand.ty);
        report.fix_by_replacing(
            Safety::Unsafe,
            format_args!("Convert with {cast}"),
            operand.span,
            converted,
        );
    }
}

/// A use of a local with another type. `user` is `None` inside metadata or a directive.
pub(super) struct Misuse<'a> {
    pub operand: &'a Operand,
    pub user: Option<(&'a Instruction, usize)>,
}

/// Uses of the `erroneous` results are not reported.
pub fn check_locals(checker: &Checker, scope: &Scope, erroneous: &FxHashSet<LocalId>) {
    let body = scope.body;
    let is_wrong = |operand: &Operand| {
        let local = operand.local().filter(|&local| !operand.ty.agrees(&body[local].ty));
        local.filter(|local| !erroneous.contains(local))
    };
    let mut misuses = Vec::new();
    // A result gets its type from the same incorrect annotation, so errors at its uses are
    // suppressed.
    let mut suspects = FxHashSet::default();
    let mut direct = FxHashSet::default();
    for user in &body.instructions {
        let mut reported_type = None;
        for (index, operand) in user.operands.iter().enumerate() {
            let Some(local) = is_wrong(operand) else { continue };
            direct.insert(operand.span);
            if !suspects.contains(&local)
                && reported_type.replace(operand.type_span) != Some(operand.type_span)
            {
                misuses.push(((local, &operand.ty), Misuse { operand, user: Some((user, index)) }));
            }
            let is_derived = user.ty.scalar() == operand.ty.scalar()
                || operand.ty.lanes() != body[local].ty.lanes();
            if is_derived
                && user.explicit_type().is_none_or(|annotated| annotated.span == operand.type_span)
            {
                suspects.extend(user.result);
            }
        }
    }
    body.walk_operands(&mut |operand| {
        if let Some(local) = is_wrong(operand)
            .filter(|local| !direct.contains(&operand.span) && !suspects.contains(local))
        {
            misuses.push(((local, &operand.ty), Misuse { operand, user: None }));
        }
    });
    let groups = misuses.into_iter().into_group_map().into_iter();
    for ((local, _), misuses) in groups.sorted_by_key(|(_, misuses)| misuses[0].operand.span.start)
    {
        report(checker, scope, local, &misuses);
    }
}

fn report(checker: &Checker, scope: &Scope, local: LocalId, misuses: &[Misuse]) {
    let body = scope.body;
    let first = misuses[0].operand;
    let (name, actual, annotated) = (&body[local].name, &body[local].ty, &first.ty);
    let comparison = body
        .definition_of(first)
        .filter(|source| matches!(source.opcode, Opcode::ICmp | Opcode::FCmp));
    let is_annotation_wrong =
        misuses.iter().filter_map(|misuse| misuse.user).any(|(user, index)| {
            !matches!(user.opcode, Opcode::ICmp | Opcode::Phi)
                && accepts_type(checker, scope, user, index, actual)
        });
    let pointee = find_local_pointee(checker.view, body, local)
        .filter(|pointee| !is_annotation_wrong && is_loadable_as(checker.view, pointee, annotated));
    let callee_pointer =
        body.definition_of(first).and_then(|call| CalleePointer::find(checker, call));
    let message = match (actual.kind(), annotated.kind()) {
        (TypeKind::Label, _) => {
            format!("'%{name}' is a block, but is used as a value of type '{annotated}'")
        }
        (_, TypeKind::Label) => {
            format!("'%{name}' is a value of type '{actual}', but a block is expected")
        }
        _ if comparison.is_some() => {
            format!("a comparison yields '{actual}', but '%{name}' is used as '{annotated}'")
        }
        _ if callee_pointer.is_some() => format!(
            "'%{name}' has type '{actual}', but is used as '{annotated}'; {}",
            CalleePointer::EXPLANATION
        ),
        _ if let Some(pointee) = pointee => format!(
            "'%{name}' has type '{actual}', but is used as '{annotated}'; 'load' reads the \
             '{pointee}' at this address"
        ),
        _ if is_truth_value(actual, annotated) && !is_annotation_wrong => format!(
            "'%{name}' has type '{actual}', but is used as '{annotated}'; compare it with zero to get a condition"
        ),
        _ => format!("'%{name}' has type '{actual}', but is used as '{annotated}'"),
    };
    let report = checker.report(&OPERAND_TYPE, first.span, message);
    let source = body.definition_of(first).filter(|source| source.result_span().is_none());
    report.related(source.map_or(body[local].span, |source| source.opcode_span()), "defined here");
    for other in &misuses[1..] {
        report.related(other.operand.span, format_args!("also used as '{annotated}' here"));
    }
    if let Some(pointer) = callee_pointer {
        return pointer.add_fix(&report);
    }
    // If the definition does not dominate a use, the error is the name or position, not the type.
    let mut users = misuses.iter().filter_map(|misuse| misuse.user);
    if !users.all(|(user, index)| is_computed_for(scope, local, user, index)) {
        return;
    }
    if let Some(comparison) = comparison {
        // A condition can only be `i1`. Any other user may have been intended to use another value.
        let is_condition = |(user, index): (&Instruction, usize)| {
            user.operands[index].ty == actual
                || index == 0 && matches!(user.opcode, Opcode::Br | Opcode::Select)
        };
        let is_safe = body.uses_of(local).all(is_condition);
        let safety = if is_safe { Safety::Safe } else { Safety::Unsafe };
        report.fix(safety, format_args!("Use '%{name}' as '{actual}'"), |editor| {
            editor.pass_boolean(body, comparison, actual)
        });
    }
    if pointee.is_some() {
        add_load_fix(&report, body, local, annotated);
    }
    add_fixes(checker, &report, scope, local, misuses);
}
