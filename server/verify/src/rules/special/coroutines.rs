//! The arguments of `llvm.coro.id` and `llvm.coro.begin`.

use llvet_ir::{Global, GlobalKind, Linkage, Opcode, Operand};

use super::context::call_of;
use super::operands::is_null;
use super::{IntrinsicCall, Row, since};
use crate::limits::MAX_POINTER_CASTS;
use crate::rules::constants::identity::is_list;

const ALIGNMENT: usize = 0;
const PROMISE: usize = 1;
const COROUTINE: usize = 2;
const INFO_ARGUMENT: usize = 3;

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    since(15, "coro.id", |context| check_info_argument(context, context.without_casts(&context.arguments[INFO_ARGUMENT])?)).until(22),
    since(23, "coro.id", |context| check_info_argument(context, &context.arguments[INFO_ARGUMENT])),
    since(23, "coro.id", |context| {
        context.value(ALIGNMENT, context.unsigned(ALIGNMENT).is_some(), "a constant alignment")
    }),
    since(23, "coro.id", |context| {
        let promise = &context.arguments[PROMISE];
        let holds = is_null(promise) || context.definition_by(promise, Opcode::Alloca).is_some();
        context.needs(promise, holds, "'null' or an 'alloca' as the promise")
    }),
    since(23, "coro.id", check_coroutine),
    since(23, "coro.begin coro.begin.custom.abi", |context| {
        let token = &context.arguments[0];
        let id = context.body.definition_of(token).and_then(|source| call_of(source, "llvm.coro.id"));
        context.needs(token, id.is_some(), "the token of 'llvm.coro.id' or one of its variants")
    }),
];

fn check_coroutine(context: &IntrinsicCall) -> Option<()> {
    let argument = &context.arguments[COROUTINE];
    let target = strip_casts_and_aliases(context, argument)?;
    if is_null(target) {
        let is_split = !is_null(&context.arguments[INFO_ARGUMENT]);
        return context.needs(
            argument,
            !is_split,
            "the coroutine's function once it has been split",
        );
    }
    let function = context.global(target)?.and_then(Global::function);
    context.needs(argument, function.is_some(), "'null' or the coroutine's function")
}

/// `None` for an undefined name or a cycle of aliases, which other rules report.
fn strip_casts_and_aliases<'a>(
    context: &IntrinsicCall<'a>,
    mut operand: &'a Operand,
) -> Option<&'a Operand> {
    for _ in 0..MAX_POINTER_CASTS {
        operand = context.without_casts(operand)?;
        match context.global(operand)?.map(|global| &global.kind) {
            Some(GlobalKind::Alias(aliasee)) => operand = aliasee,
            _ => return Some(operand),
        }
    }
    None
}

/// `info` is the last argument as the verifier interprets it.
fn check_info_argument(context: &IntrinsicCall, info: &Operand) -> Option<()> {
    if is_null(info) {
        return None;
    }
    let (argument, initializer) =
        (&context.arguments[INFO_ARGUMENT], context.global(info)?.and_then(final_initializer));
    let expected = "'null', or a constant global that no other module can replace";
    context.needs(argument, initializer.is_some(), expected)?;
    let is_table = initializer?.is_unknown() || is_list(context.view, initializer?);
    context.needs(
        argument,
        is_table,
        "a global that holds an array or a struct of the coroutine's parts",
    )
}

fn final_initializer(global: &Global) -> Option<&Operand> {
    use Linkage::{Common, ExternWeak, Linkonce, Weak};
    let GlobalKind::Variable { is_constant: true, initializer, .. } = &global.kind else {
        return None;
    };
    let is_replaceable = matches!(global.linkage(), Weak | Linkonce | Common | ExternWeak);
    initializer
        .as_ref()
        .filter(|_| !is_replaceable && global.qualifiers.rare().externally_initialized.is_none())
}
