//! What `blockaddress` may name.

use llvet_ir::{BlockAddress, BlockId, Operand};

use super::undefined_global::record_global_use;
use crate::{Checker, Rule, Severity};

pub static BLOCK_ADDRESS: Rule = Rule {
    name: "block-address",
    severity: Severity::Error,
    summary: "`blockaddress` does not name a block that can be jumped to.",
    explanation: "It takes a function that is defined in this module and one of its blocks other \
        than the first. A numbered block can be named only before the function ends.",
    wrong: "@a = global ptr blockaddress(@f, %entry)\n\ndefine void @f() {\nentry:\n  br label %next\nnext:\n  ret void\n}\n",
    right: "@a = global ptr blockaddress(@f, %next)\n\ndefine void @f() {\nentry:\n  br label %next\nnext:\n  ret void\n}\n",
};

pub fn check(checker: &Checker, operand: &Operand, address: &BlockAddress) {
    let BlockAddress { function, block } = address;
    let Some(global) = checker.view.global(function) else {
        return record_global_use(checker, function, function.span);
    };
    let report = |span, message: std::fmt::Arguments| {
        checker.report(&BLOCK_ADDRESS, span, message).related(global.name_span, "defined here");
    };
    let (owner, label) = (&function.value, &block.value);
    let Some(body) = checker.view.body(global) else {
        if !global.is_broken() {
            report(function.span, format_args!("'@{owner}' is not a function with a body"));
        }
        return;
    };
    let is_after_function =
        checker.view.precedes(global.span, block.span) && !global.span.contains(block.span);
    let is_in_metadata =
        checker.view.module().entity_at(block.span).is_some_and(|entity| entity.global().is_none());
    match body.block_named(label) {
        None if body.has_uncertain_flow || global.is_broken() => {}
        None => report(block.span, format_args!("there is no block '%{label}' in '@{owner}'")),
        Some(_) if label.number().is_some() && is_after_function => {
            report(
                block.span,
                format_args!("after '@{owner}' has ended, only its named blocks can be addressed"),
            );
        }
        Some(BlockId(0)) if !is_in_metadata => {
            report(block.span, format_args!("the entry block's address cannot be taken"));
        }
        Some(_) if !operand.ty.agrees(&global.ty) => {
            report(
                operand.type_span,
                format_args!("this address has type '{}', not '{}'", global.ty, operand.ty),
            );
        }
        Some(_) => {}
    }
}
