//! Values and blocks that a function uses and does not define.

use llvet_ir::{BlockId, Definition, LocalId, Opcode, Operand, Type};
use rustc_hash::FxHashMap;

use crate::limits::MAX_NEIGHBOURS;
use crate::rules::flow::is_computed_for;
use crate::suggest::{did_you_mean, nearest_by};
use crate::{Checker, Rule, Safety, Scope, Severity};

pub static UNDEFINED_LOCAL: Rule = Rule {
    name: "undefined-local",
    severity: Severity::Error,
    summary: "A function uses a value or block that it does not define.",
    explanation: "Names that start with `%` belong to one function: they are its parameters, the \
        results of its instructions and its labels. A name is reported once, at its first use.",
    wrong: "define i32 @f(i32 %count) {\n  ret i32 %cuont\n}\n",
    right: "define i32 @f(i32 %count) {\n  ret i32 %count\n}\n",
};

pub fn check(checker: &Checker, scope: &Scope) {
    let body = scope.body;
    if body.locals.iter().all(|local| local.definition != Definition::Undefined) {
        return;
    }
    let mut uses: FxHashMap<LocalId, Vec<&Operand>> = FxHashMap::default();
    body.walk_operands(&mut |operand| {
        if let Some(local) =
            operand.local().filter(|&id| body[id].definition == Definition::Undefined)
        {
            uses.entry(local).or_default().push(operand);
        }
    });
    // Unparsed text may have defined an implicitly numbered value.
    let are_numbers_reliable = !scope.function.is_broken
        && body
            .instructions
            .iter()
            .all(|candidate| candidate.opcode != Opcode::Invalid || candidate.result.is_some());
    for (local, index) in body.locals.iter().zip(0..) {
        if let Some(uses) = uses.get(&LocalId(index))
            && !checker.is_full()
            && (are_numbers_reliable || local.name.number().is_none())
        {
            report(checker, scope, LocalId(index), uses);
        }
    }
}

fn report(checker: &Checker, scope: &Scope, id: LocalId, uses: &[&Operand]) {
    let (body, local) = (scope.body, &scope.body[id]);
    let ty = &uses[0].ty;
    let first = id.0.saturating_sub(MAX_NEIGHBOURS as u32);
    let candidates = body.locals[first as usize..].iter().zip(first..);
    let fitting = candidates.take(2 * MAX_NEIGHBOURS).filter(|(candidate, _)| candidate.ty == ty);
    let suggestion =
        nearest_by(local.name.bytes(), fitting, |(candidate, _)| candidate.name.bytes());
    let what = if ty == Type::LABEL { "block" } else { "value" };
    let advice = did_you_mean(suggestion.map(|(suggestion, _)| format!("%{}", suggestion.name)));
    let message = format_args!("there is no {what} '%{}' in this function{advice}", local.name);
    let report = checker.report(&UNDEFINED_LOCAL, local.span, message);
    for other in uses.iter().filter(|operand| operand.span != local.span) {
        report.related(other.span, "also used here");
    }
    if let Some((suggestion, index)) = suggestion
        && body.uses_of(id).all(|(user, at)| {
            let enters_function = suggestion.definition == Definition::Block(BlockId(0))
                && user.opcode.is_terminator();
            !enters_function && is_computed_for(scope, LocalId(index), user, at)
        })
    {
        report.fix(Safety::Unsafe, format_args!("Change to '%{}'", suggestion.name), |editor| {
            uses.iter().try_for_each(|operand| {
                editor.replace(operand.span, format_args!("%{}", suggestion.name))
            })
        });
    }
}
