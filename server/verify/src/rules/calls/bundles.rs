//! The operand bundles whose semantics LLVM defines.

use llvet_ir::{
    AttributeKind, Bundle, Feature, Opcode, Operand, Type, Value, Version, find_attribute,
};

use super::CallContext;
use crate::rules::constants::fold::{Literal, literal};
use crate::{Checker, Rule, Safety, Severity};

pub static OPERAND_BUNDLE: Rule = Rule {
    name: "operand-bundle",
    severity: Severity::Error,
    summary: "An operand bundle that LLVM knows is repeated, or has the wrong operands.",
    explanation: "A call has at most one `\"deopt\"`, `\"funclet\"`, `\"kcfi\"` and so on, and most \
        of them take fixed operands. A bundle with a tag of your own may hold anything.",
    wrong: "define void @f(ptr %g) {\n  call void %g() [ \"kcfi\"(i64 7) ]\n  ret void\n}\n",
    right: "define void @f(ptr %g) {\n  call void %g() [ \"kcfi\"(i32 7) ]\n  ret void\n}\n",
};

#[derive(Clone, Copy, strum::Display)]
enum ExpectedOperands {
    #[strum(serialize = "a value")]
    Any,
    #[strum(serialize = "a constant 'i32'")]
    Key,
    #[strum(serialize = "an 'i64'")]
    Discriminator,
    #[strum(serialize = "the token of a 'catchpad' or 'cleanuppad'")]
    Pad,
    #[strum(serialize = "the token of an 'llvm.call.preallocated.setup'")]
    Setup,
    #[strum(serialize = "an Objective-C function that retains or claims a returned value")]
    Runtime,
}

/// A tag that a call may have once, the first version that supports it, and its fixed operands.
const BUNDLE_SCHEMAS: &[(&str, u8, Option<&[ExpectedOperands]>)] = &[
    ("funclet", 15, Some(&[ExpectedOperands::Pad])),
    ("deopt", 15, None),
    ("gc-live", 15, None),
    ("gc-transition", 15, None),
    ("cfguardtarget", 15, Some(&[ExpectedOperands::Any])),
    ("ptrauth", 15, Some(&[ExpectedOperands::Key, ExpectedOperands::Discriminator])),
    ("kcfi", 16, Some(&[ExpectedOperands::Key])),
    ("preallocated", 15, Some(&[ExpectedOperands::Setup])),
    ("clang.arc.attachedcall", 15, Some(&[ExpectedOperands::Runtime])),
];

/// After `objc_` or `llvm.objc.`, with the first version that allows each.
const RUNTIME_FUNCTIONS: &[(&str, u8)] = &[
    ("retainAutoreleasedReturnValue", 15),
    ("unsafeClaimAutoreleasedReturnValue", 15),
    ("claimAutoreleasedReturnValue", 21),
];

pub fn check(checker: &Checker, context: &CallContext) {
    let version = checker.version();
    let mut seen = [None; BUNDLE_SCHEMAS.len()];
    for bundle in &context.call.details.bundles {
        for operand in context.call.bundle_operands(bundle) {
            if operand.ty == Type::METADATA && !version.has(Feature::MetadataInBundles) {
                checker.report_unsupported(
                    &OPERAND_BUNDLE,
                    operand.type_span,
                    Feature::MetadataInBundles,
                );
            }
        }
        let tag = bundle.tag.bytes();
        let has_tag = |row: &(&str, u8, _)| row.0.as_bytes() == &*tag && row.1 <= version.number();
        let Some(row) = BUNDLE_SCHEMAS.iter().position(has_tag) else { continue };
        let (tag, _, expected) = BUNDLE_SCHEMAS[row];
        if let Some(first) = seen[row] {
            let message = format_args!("a call can have only one \"{tag}\" bundle");
            checker
                .report(&OPERAND_BUNDLE, bundle.tag.span, message)
                .related(first, "the first")
                .fix(Safety::Unsafe, "Remove this bundle", |editor| {
                    editor.delete_element(bundle.span)
                });
            continue;
        }
        seen[row] = Some(bundle.tag.span);
        if let Some(demand) = demand_on_call(checker, context, tag) {
            checker.report(&OPERAND_BUNDLE, bundle.tag.span, format_args!("\"{tag}\" {demand}"));
        } else if let Some(expected) = expected {
            check_operands(checker, context, bundle, tag, expected);
        }
    }
}

fn demand_on_call(checker: &Checker, context: &CallContext, tag: &str) -> Option<&'static str> {
    let never_returns = || {
        let lists = context.direct_callee().map(|callee| &callee.attributes).into_iter();
        lists.chain([&context.call.details.attributes]).any(|list| {
            let attributes = checker.view.with_groups(list.function());
            find_attribute(attributes, AttributeKind::NoReturn).is_some()
        }) || checker.is_fragment()
    };
    match tag {
        "ptrauth" => context.direct_callee().map(|_| "is only for calls through a pointer"),
        "clang.arc.attachedcall" => {
            let result = context.signature?.result;
            let is_fine = result.is_pointer() || (result == Type::VOID && never_returns());
            (!is_fine).then_some("needs a call that returns a pointer, or is 'void' and 'noreturn'")
        }
        _ => None,
    }
}

fn check_operands(
    checker: &Checker,
    context: &CallContext,
    bundle: &Bundle,
    tag: &str,
    expected: &[ExpectedOperands],
) {
    let operands = context.call.bundle_operands(bundle);
    if operands.len() != expected.len() {
        let list = itertools::join(expected, ", then ");
        let message = format_args!("\"{tag}\" takes exactly {list}");
        checker.report(&OPERAND_BUNDLE, bundle.span, message);
        return;
    }
    for (operand, &expected) in operands.iter().zip(expected) {
        if !matches_schema(checker, context, operand, expected) {
            let message = format_args!("\"{tag}\" takes {expected} here");
            checker.report(&OPERAND_BUNDLE, operand.full_span(), message);
        }
    }
}

fn matches_schema(
    checker: &Checker,
    context: &CallContext,
    operand: &Operand,
    expected: ExpectedOperands,
) -> bool {
    let is_reported = operand.is_unknown()
        || context.at.has_type_mismatch(operand)
        || context.at.defined_type(operand).is_some_and(Type::is_unknown);
    let source = || context.at.scope().body.definition_of(operand);
    is_reported
        || match expected {
            ExpectedOperands::Any => true,
            ExpectedOperands::Key => {
                operand.ty == Type::I32 && literal(checker.view, operand) != Literal::No
            }
            ExpectedOperands::Discriminator => operand.ty == Type::I64,
            ExpectedOperands::Pad => source()
                .is_some_and(|it| matches!(it.opcode, Opcode::CatchPad | Opcode::CleanupPad)),
            ExpectedOperands::Setup => (source()
                .and_then(|source| source.as_call()?.reserved_name()))
            .is_some_and(|name| name.bytes() == b"llvm.call.preallocated.setup"),
            ExpectedOperands::Runtime => match &operand.value {
                Value::Global(name) => checker.view.global(name).is_none_or(|global| {
                    global.function().is_some() && is_runtime(name.bytes(), checker.version())
                }),
                _ => false,
            },
        }
}

fn is_runtime(name: &[u8], version: Version) -> bool {
    let stem = name.strip_prefix(b"objc_").or(name.strip_prefix(b"llvm.objc."));
    RUNTIME_FUNCTIONS.iter().any(|row| stem == Some(row.0.as_bytes()) && row.1 <= version.number())
}
