//! Calls of `llvm.dbg.*` that are no longer instructions when LLVM verifies the module.

use llvet_db::View;
use llvet_ir::{Feature, Instruction, Opcode};

use super::debug_info;
use super::metadata::records::debug_callee;

/// The instructions that the verifier sees. Every rule about the next, previous or first
/// instruction of a block iterates over these.
pub fn skip_debug_calls<'a>(
    view: &View,
    instructions: &'a [Instruction],
) -> impl Iterator<Item = &'a Instruction> {
    instructions.iter().filter(move |instruction| !is_removed(view, instruction))
}

/// LLVM either converts the call to a debug record, or strips it with unversioned debug info.
fn is_removed(view: &View, instruction: &Instruction) -> bool {
    let conversion = match debug_callee(instruction).filter(|_| instruction.opcode == Opcode::Call)
    {
        Some(b"assign" | b"declare" | b"value") => Feature::ConvertedDebugIntrinsics,
        // LLVM 19 and 20 convert these too, unless the module also calls one of the other three.
        Some(b"addr" | b"label") => Feature::DebugRecords,
        _ => return false,
    };
    view.version().has(conversion) || !debug_info::is_verified(view)
}
