//! Recognizes a compiler's optimized output.
//!
//! Inlining, jump threading and unrolling copy correct code onto paths that never execute, where
//! its operands are null, undefined or out of bounds.

use llvet_db::View;
use llvet_ir::{AttributeKind, Body, Flag, Global, Opcode, Symbol, UnnamedAddress, find_attribute};

/// Compilers emit one of these, and handwritten modules rarely have one.
const PRODUCER_METADATA: [&str; 3] = ["llvm.ident", "llvm.dbg.cu", "llvm.module.flags"];

/// Whether a compiler emitted the module, and `global` has what front ends leave to passes. Without
/// `body`, it is lowered if the header does not decide.
pub fn is_optimized(view: &View, global: &Global, body: Option<&Body>) -> bool {
    let Some(function) = global.function() else { return false };
    let attributes = view.with_groups(function.attributes.function());
    let has_metadata = |name: &str| view.definition(Symbol::NamedMetadata(&name.into())).is_some();
    if !PRODUCER_METADATA.into_iter().any(has_metadata)
        || find_attribute(attributes, AttributeKind::OptNone).is_some()
    {
        return false;
    }
    let has_optimized_instruction = |body: &Body| {
        body.instructions.iter().any(|it| it.opcode == Opcode::Phi || it.flag(Flag::Tail).is_some())
    };
    global.qualifiers.unnamed_address.is_some_and(|it| it.value == UnnamedAddress::Local)
        || function.calling_convention().keyword() == "fastcc"
        || find_attribute(function.attributes.all(), AttributeKind::Captures).is_some()
        || match body {
            Some(body) => has_optimized_instruction(body),
            None => view.body(global).is_some_and(|body| has_optimized_instruction(&body)),
        }
}
