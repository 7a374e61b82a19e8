//! Scalable vectors in a function that cannot have them.

use llvet_intrinsics::FunctionType;
use llvet_ir::{Opcode, Span, Type};
use llvet_verify::{Checker, Rule, Scope, Severity};

use super::features::FeatureChecker;
use super::triple::find_target;

pub static SCALABLE_VECTOR: Rule = Rule {
    name: "unsupported-scalable-vector",
    severity: Severity::Warning,
    summary: "A function uses scalable vectors on a target that has none.",
    explanation: "Only AArch64 and RISC-V can compile `<vscale x …>` types, and on any other \
        target `llc` aborts. Use a vector of fixed length. The first use in each function is \
        reported.",
    wrong: "target triple = \"x86_64\"\n\
        define <vscale x 4 x i32> @f(<vscale x 4 x i32> %a) {\n  ret <vscale x 4 x i32> %a\n}\n",
    right: "target triple = \"x86_64\"\n\
        define <4 x i32> @f(<4 x i32> %a) {\n  ret <4 x i32> %a\n}\n",
};

pub(super) fn check_body(checker: &Checker, scope: &Scope) {
    let Some((ty, span)) = find_scalable_type(scope) else { return };
    let Some(target) = find_target(checker.view).filter(|it| !it.is_portable()) else { return };
    let names = target.list_scalable_vector_features();
    if names.is_empty() {
        let message = format_args!("{target} does not support scalable vectors such as '{ty}'");
        checker.report(&SCALABLE_VECTOR, span, message);
    } else if let Some(features) = FeatureChecker::new(checker, scope.global, target) {
        features.require_any(span, ty, names);
    }
}

fn is_scalable(ty: &Type) -> bool {
    matches!(ty.lanes(), Some((_, true)))
}

/// The first scalable vector that the function returns, computes or stores, or a used parameter.
fn find_scalable_type<'a>(scope: &Scope<'a>) -> Option<(&'a Type, Span)> {
    let value_type = &scope.global.value_type;
    let result = FunctionType::of(value_type)?.result;
    if is_scalable(result) {
        return Some((result, value_type.span));
    }
    let has_scalable_parameter = scope.function.parameters.iter().any(|it| is_scalable(&it.ty));
    scope.body.instructions.iter().find_map(|instruction| {
        if is_scalable(&instruction.ty) {
            return Some((&instruction.ty, instruction.opcode_span()));
        }
        let may_use_one = has_scalable_parameter || instruction.opcode == Opcode::Store;
        let operand =
            may_use_one.then(|| instruction.operands.iter().find(|it| is_scalable(&it.ty)))??;
        Some((&operand.ty, operand.type_span))
    })
}
