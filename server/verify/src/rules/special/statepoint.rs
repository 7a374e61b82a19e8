//! Statepoints: calls wrapped for a garbage collector, and the calls that read their results.

use llvet_intrinsics::FunctionType;
use llvet_ir::{
    Attribute, AttributeKind, Call, Entity, Feature, Opcode, Operand, Span, Value, find_attribute,
};

use super::context::call_of;
use super::types::{INTRINSIC_TYPES, Lanes};
use super::{IntrinsicCall, Row, since};
use crate::{Checker, Rule, Severity};

pub static STATEPOINT: Rule = Rule {
    name: "statepoint",
    severity: Severity::Error,
    summary: "A statepoint, or a call that reads its results, does not fit the call that it wraps.",
    explanation: "A statepoint takes an ID, a number of patch bytes, the target with its function \
        type in `elementtype`, the number of arguments, flags, the arguments, and two zeros. Only \
        `gc.result` and `gc.relocate` use its token; the latter picks pointers from the \
        `\"gc-live\"` bundle by their positions.",
    wrong: "declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)\n\
        declare void @g()\n\ndefine void @f() gc \"coreclr\" {\n  \
        call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(\n    \
        i64 0, i32 0, ptr elementtype(void ()) @g, i32 1, i32 0, i32 0, i32 0)\n  ret void\n\
        }\n",
    right: "declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)\n\
        declare void @g()\n\ndefine void @f() gc \"coreclr\" {\n  \
        call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(\n    \
        i64 0, i32 0, ptr elementtype(void ()) @g, i32 0, i32 0, i32 0, i32 0)\n  ret void\n\
        }\n",
};

const NAME: &str = "llvm.experimental.gc.statepoint";
const TARGET: usize = 2;
const COUNT: usize = 3;
const FIRST_ARGUMENT: usize = 5;

/// The collectors built into LLVM. The first two manage only address space 1.
const COLLECTORS: [&str; 5] = ["statepoint-example", "coreclr", "erlang", "ocaml", "shadow-stack"];

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    since(15, "experimental.gc.statepoint", check_effects),
    since(15, "experimental.gc.statepoint", check_wrapped_call),
    since(15, "experimental.gc.statepoint", check_users),
    since(15, "experimental.gc.result", check_result),
    since(15, "experimental.gc.relocate", check_relocation),
    since(15, "experimental.gc.get.pointer.base", |context| {
        let is_declared = context.view.global(context.call.reserved_name()?).is_some();
        context.expect(context.result(), is_declared || *context.result() == *context.ty(0), "a result of its argument's type")
    }),
];

fn require(
    context: &IntrinsicCall,
    holds: bool,
    span: Span,
    rest: impl std::fmt::Display,
) -> Option<()> {
    context.require(holds, &STATEPOINT, span, rest)
}

/// LLVM checks this declaration even if nothing calls it.
pub(super) fn check_declaration(checker: &Checker, entity: &Entity) {
    const BASE: &str = "llvm.experimental.gc.get.pointer.base";
    if let Some(global) = entity.global()
        && global.name.bytes().starts_with(BASE.as_bytes())
        && let Some(FunctionType { result, parameters: [derived], .. }) =
            FunctionType::of(&global.value_type)
        && result.is_pointer()
        && derived.is_pointer()
        && result != derived
    {
        let message = format_args!(
            "'{BASE}' needs a result of its argument's type '{derived}', but this is '{result}'"
        );
        checker.report(&INTRINSIC_TYPES, global.value_type.span, message);
    }
}

fn check_effects(context: &IntrinsicCall) -> Option<()> {
    let mut attributes = context.view.with_groups(context.call.details.attributes.function());
    let limit = attributes.find(|attribute| limits_memory(attribute))?;
    let rest = format_args!(
        "lets the collector read and write all memory, so it cannot be '{}'",
        context.view.text(limit.span)
    );
    require(context, false, context.call.callee.span, rest)
}

/// Whether an attribute rules out all writes, or all memory but that of the arguments.
fn limits_memory(attribute: &Attribute) -> bool {
    attribute
        .memory_effects()
        .is_some_and(|it| it.only_reads_memory() || it.only_accesses_argument_pointees())
}

fn check_wrapped_call(context: &IntrinsicCall) -> Option<()> {
    let declared = context
        .global(&context.arguments[TARGET])
        .flatten()
        .map(|target| target.value_type.value.clone());
    let ty = context.element_type(TARGET, declared.filter(|ty| ty.is_function()).as_slice())?;
    let rest = format_args!("needs the target's function type here, but this is '{}'", ty.value);
    require(context, ty.is_function() || ty.is_unknown(), ty.span, rest)?;
    let target = FunctionType::of(*ty)?;
    let (count, fixed) = (context.arguments[COUNT].signed()?, target.parameters.len() as i128);
    let rest =
        format_args!("says that it passes {count} arguments, but '{}' takes {fixed}", ty.value);
    require(
        context,
        count == fixed || target.variadic && count > fixed,
        context.arguments[COUNT].span,
        rest,
    )?;
    let rest = "can wrap a variadic function only if that returns 'void'";
    require(context, !target.variadic || target.result == llvet_ir::Type::VOID, ty.span, rest)?;

    let (given, expectation) = (context.arguments.len() - FIRST_ARGUMENT, count as usize + 2);
    let rest = format_args!(
        "needs {expectation} arguments after its flags, the target's {count} and two zeros, but has {given}"
    );
    require(context, given == expectation, context.call.callee.span, rest)?;
    for (position, expected) in (FIRST_ARGUMENT..).zip(target.parameters) {
        let found = context.ty(position);
        let rest = format_args!("passes '{}' here, but its target takes '{expected}'", found.value);
        require(context, *found == *expected, found.span, rest);
        if let Some(attribute) = context.attribute(position, AttributeKind::StructRet) {
            require(
                context,
                !target.variadic,
                attribute.span,
                "cannot pass 'sret' to a variadic function",
            );
        }
    }
    for (zero, bundle) in
        context.arguments[context.arguments.len() - 2..].iter().zip(["gc-transition", "deopt"])
    {
        let rest = format_args!("needs a constant 0 here; the values go in a \"{bundle}\" bundle");
        require(context, zero.signed() == Some(0), zero.span, rest);
    }
    None
}

fn check_users(context: &IntrinsicCall) -> Option<()> {
    for user in context.token_users() {
        let result = call_of(user, "llvm.experimental.gc.result");
        let token = result.and_then(|result| result.arguments.first()?.local());
        let reads_token = token == context.call.instruction.result
            || call_of(user, "llvm.experimental.gc.relocate").is_some();
        let rest = "yields a token that only 'gc.result' and 'gc.relocate' may use, as their first argument";
        require(
            context,
            reads_token,
            user.as_call().map_or(user.opcode_span(), |call| call.callee.span),
            rest,
        );
    }
    None
}

/// The statepoint whose token is the first argument; the inner `None` represents `undef`.
fn statepoint_of<'a>(context: &IntrinsicCall<'a>, token: &Operand) -> Option<Option<Call<'a>>> {
    if matches!(token.value, Value::Undef | Value::Poison)
        && (context.has(Feature::ResultsOfNoStatepoint) || context.name.ends_with("relocate"))
    {
        return Some(None);
    }
    let statepoint = context.body.definition_of(token).and_then(|source| call_of(source, NAME));
    require(context, statepoint.is_some(), token.span, "needs the token of a statepoint")?;
    Some(statepoint)
}

fn check_result(context: &IntrinsicCall) -> Option<()> {
    let statepoint = statepoint_of(context, &context.arguments[0])??;
    let attributes = statepoint.details.attributes.parameter(TARGET);
    let target = find_attribute(attributes, AttributeKind::ElementType)?.ty()?;
    let (found, expected) = (context.result(), FunctionType::of(*target)?.result);
    let rest =
        format_args!("yields '{}', but the wrapped function returns '{expected}'", found.value);
    require(context, *found == expected, found.span, rest)
}

fn check_relocation(context: &IntrinsicCall) -> Option<()> {
    let (token, result) = (&context.arguments[0], context.result());
    context.has_lanes(result, Lanes::Pointer)?;
    let statepoint = match context.definition_by(token, Opcode::LandingPad) {
        Some(_) if context.body.has_uncertain_flow => return None,
        Some(pad) => {
            let invoke = context
                .only_predecessor(pad.block)
                .and_then(|block| context.body.terminator(block));
            let statepoint = invoke.and_then(|invoke| call_of(invoke, NAME));
            let rest = "needs a landing pad that only the 'invoke' of one statepoint leads to";
            require(context, statepoint.is_some(), token.span, rest)?;
            statepoint?
        }
        None => statepoint_of(context, token)??,
    };
    let base = live_value(context, statepoint, 1, context.has(Feature::CheckedRelocationBases))?;
    let derived = live_value(context, statepoint, 2, true)?;
    let keeps_type = result.is_vector() == derived.ty.is_vector()
        && result.address_space() == derived.ty.address_space();
    let rest = format_args!(
        "yields '{}', but the pointer that it moves is '{}'",
        result.value, derived.ty
    );
    require(context, keeps_type, result.span, rest)?;
    context.has(Feature::CheckedCollectors).then(|| check_collector(context, [base, derived]))?
}

fn live_value<'a>(
    context: &IntrinsicCall<'a>,
    statepoint: Call<'a>,
    argument: usize,
    must_point: bool,
) -> Option<&'a Operand> {
    let (index, span) = (context.unsigned(argument)? as usize, context.arguments[argument].span);
    let live = match context.bundles(statepoint, "gc-live").next() {
        Some(bundle) => statepoint.bundle_operands(bundle),
        None => statepoint.arguments,
    };
    let rest = format_args!("picks live value {index}, but the statepoint has only {}", live.len());
    require(context, index < live.len(), span, rest)?;
    let pointer = Some(&live[index]).filter(|pointer| !pointer.is_unknown())?;
    let rest = format_args!("moves pointers, but live value {index} is '{}'", pointer.ty);
    require(context, !must_point || pointer.ty.scalar().is_pointer(), span, rest).map(|()| pointer)
}

fn check_collector(context: &IntrinsicCall, pointers: [&Operand; 2]) -> Option<()> {
    let name = context.scope.global.qualifiers.rare().gc.as_ref()?;
    let collector = COLLECTORS.iter().position(|collector| name.value == **collector);
    let rest = format_args!(
        "needs a collector that LLVM knows, but the function has 'gc {}'",
        context.view.text(name.span)
    );
    require(context, collector.is_some(), context.call.callee.span, rest)?;
    let unexpected = pointers.into_iter().find(|pointer| pointer.ty.address_space() != Some(1))?;
    let rest = format_args!(
        "moves '{}', but this collector manages only 'ptr addrspace(1)'",
        unexpected.ty
    );
    require(context, collector? >= 2, context.result().span, rest)
}
