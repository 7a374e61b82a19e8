//! The intrinsics that set up a call's arguments on the stack before the call.

use llvet_ir::{AttributeKind, Call, Feature, Instruction, Span, find_attribute};

use super::context::call_of;
use super::{IntrinsicCall, Row, since};
use crate::{Rule, Severity};

pub static PREALLOCATED_SETUP: Rule = Rule {
    name: "preallocated-setup",
    severity: Severity::Error,
    summary: "The `llvm.call.preallocated.*` calls do not fit each other, or the call that they prepare.",
    explanation: "`setup` gives a token for one call with that many `preallocated` arguments, \
        which takes it in a `\"preallocated\"` bundle. `arg` takes the token and the index of one \
        such argument, and carries `preallocated(<type>)` itself.",
    wrong: "declare token @llvm.call.preallocated.setup(i32)\n\
        declare ptr @llvm.call.preallocated.arg(token, i32)\n\ndefine void @f() {\n  \
        %t = call token @llvm.call.preallocated.setup(i32 1)\n  \
        %p = call ptr @llvm.call.preallocated.arg(token %t, i32 1) preallocated(i32)\n  \
        ret void\n}\n",
    right: "declare token @llvm.call.preallocated.setup(i32)\n\
        declare ptr @llvm.call.preallocated.arg(token, i32)\n\ndefine void @f() {\n  \
        %t = call token @llvm.call.preallocated.setup(i32 1)\n  \
        %p = call ptr @llvm.call.preallocated.arg(token %t, i32 0) preallocated(i32)\n  \
        ret void\n}\n",
};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    since(15, "call.preallocated.setup", check_users),
    since(15, "call.preallocated.teardown", |context| setup_of(context).map(drop)),
    since(15, "call.preallocated.arg", |context| {
        let count = setup_of(context)?.arguments.first()?.signed()?;
        let index = &context.arguments[1];
        let holds = index.signed().map_or(context.has(Feature::ImmediatePreallocatedCounts), |index| (0..count).contains(&index));
        let rest = format_args!("needs a constant index below {count}, the number of arguments that were set up");
        require(context, holds, index.span, rest)
    }),
    since(15, "call.preallocated.arg", |context| {
        let attributes = context.call.details.attributes.function();
        let holds = find_attribute(context.view.with_groups(attributes), AttributeKind::Preallocated).is_some() || context.checker.lacks_group(attributes);
        require(context, holds, context.call.callee.span, "needs 'preallocated(<type>)' after its arguments")
    }),
];

fn require(
    context: &IntrinsicCall,
    holds: bool,
    span: Span,
    rest: impl std::fmt::Display,
) -> Option<()> {
    context.require(holds, &PREALLOCATED_SETUP, span, rest)
}

fn setup_of<'a>(context: &IntrinsicCall<'a>) -> Option<Call<'a>> {
    let token = &context.arguments[0];
    let source = context.body.definition_of(token);
    let setup = source.and_then(|source| call_of(source, "llvm.call.preallocated.setup"));
    require(
        context,
        setup.is_some(),
        token.span,
        "needs the token of an 'llvm.call.preallocated.setup'",
    )?;
    setup
}

fn check_users(context: &IntrinsicCall) -> Option<()> {
    let count = context.unsigned(0);
    // From LLVM 22 on, the parameter is `immarg`.
    require(
        context,
        count.is_some() || context.has(Feature::ImmediatePreallocatedCounts),
        context.arguments[0].span,
        "needs a constant count",
    )?;
    let helpers = ["llvm.call.preallocated.arg", "llvm.call.preallocated.teardown"];
    let is_helper =
        |user: &Instruction| helpers.iter().any(|helper| call_of(user, helper).is_some());
    let mut users = context.token_users().filter(|user| !is_helper(user));
    let first = users.next()?;
    for later in users {
        let report = context.report(
            &PREALLOCATED_SETUP,
            later.opcode_span(),
            "prepares one call, but this uses its token again",
        );
        report.related(first.opcode_span(), "the first use");
    }
    let prepared = first.as_call();
    require(
        context,
        prepared.is_some(),
        first.opcode_span(),
        "yields a token that only calls may use",
    )?;
    check_prepared(context, prepared?, count?)
}

fn check_prepared<'a>(context: &IntrinsicCall<'a>, call: Call<'a>, count: u128) -> Option<()> {
    let declared = context.global(call.callee)?.and_then(|callee| callee.function());
    let lists = [Some(&call.details.attributes), declared.map(|function| &function.attributes)];
    let is_preallocated = |&position: &usize| {
        let attributes = lists.iter().flatten().flat_map(|list| list.parameter(position));
        find_attribute(attributes, AttributeKind::Preallocated).is_some()
    };
    let (found, span) =
        ((0..call.arguments.len()).filter(is_preallocated).count(), call.callee.span);
    require(context, found != 0, span, "prepares this call, which has no 'preallocated' argument")?;
    let rest = format_args!(
        "sets up {count} arguments, but this call has {found} that are 'preallocated'"
    );
    require(context, found as u128 == count, span, rest)?;
    let mut tokens =
        context.bundles(call, "preallocated").flat_map(|bundle| call.bundle_operands(bundle));
    let holds = tokens.any(|token| token.local() == context.call.instruction.result);
    require(
        context,
        holds,
        span,
        "yields a token that this call must take in its \"preallocated\" bundle",
    )
}
