//! `ptrauth` constants in `@llvm.global_ctors` and `@llvm.global_dtors`. Module flags replace them.

use itertools::Itertools;
use llvet_db::View;
use llvet_ir::{Feature, Global, GlobalKind, Opcode, Operand, Value};

use super::reserved::RESERVED_GLOBAL;
use crate::Checker;
use crate::rules::metadata::module_flags::{self, SIGNED_CONSTRUCTOR_FLAGS};
use crate::rules::stop::Checked;

/// The discriminator that the ABI gives to constructors and destructors.
const DISCRIMINATOR: u128 = 0xD9D4;

pub fn check(checker: &Checker, global: &Global, entries: &Operand) -> Checked {
    let mut functions =
        entries.inner_operands().iter().filter_map(|entry| entry.inner_operands().get(1));
    if checker.version().has(Feature::SignedConstructorFlags)
        && let Some(signed) =
            functions.find(|function| matches!(function.value, Value::PointerAuthentication(_)))
        && !is_auto_upgraded(checker.view)
    {
        let message = format_args!(
            "'@{}' cannot hold this 'ptrauth' constant; request signing with the module flag '{}'",
            global.name, SIGNED_CONSTRUCTOR_FLAGS[0]
        );
        return checker.report(&RESERVED_GLOBAL, signed.span, message).stop();
    }
    Ok(())
}

/// LLVM adds the flags if the module has neither, and every entry of both lists is signed alike.
fn is_auto_upgraded(view: &View) -> bool {
    let has_flag = |name| matches!(module_flags::find(view, name), Ok(Some(_)));
    let lists =
        ["llvm.global_ctors", "llvm.global_dtors"].into_iter().filter_map(|name| {
            match &view.global(&name.into())?.kind {
                GlobalKind::Variable { initializer, .. } => initializer.as_ref(),
                _ => None,
            }
        });
    let mut schemes =
        lists.clone().flat_map(Operand::inner_operands).map(has_address_discrimination);
    !SIGNED_CONSTRUCTOR_FLAGS.into_iter().any(has_flag)
        && lists.clone().all(|list| !list.inner_operands().is_empty())
        && matches!(schemes.all_equal_value(), Ok(Some(_)))
}

/// `None` if the function of `entry` is not signed in a way that the flags can express.
fn has_address_discrimination(entry: &Operand) -> Option<bool> {
    let Value::PointerAuthentication(operands) = &entry.inner_operands().get(1)?.value else {
        return None;
    };
    if operands.get(2)?.unsigned() != Some(DISCRIMINATOR) {
        return None;
    }
    match operands.get(3).map(|address| &address.value) {
        None | Some(Value::Null | Value::Zero) => Some(false),
        Some(Value::Expression(cast)) if cast.opcode == Opcode::IntToPtr => {
            (cast.operands.first()?.unsigned() == Some(1)).then_some(true)
        }
        _ => None,
    }
}
