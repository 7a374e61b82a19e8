//! `!prof` on instructions and on functions.

use bstr::ByteSlice;
use llvet_ir::{Feature, Instruction, MetadataNode, Opcode};
use rustc_hash::FxHashSet;

use super::attachments::{Role, Visited, is_long_and_visited};
use super::reader::{Checked, MetadataError, Reader, ensure, ensure_count, ensure_use, is_string};
use crate::counted;
use crate::rules::downgrade::metadata::Translation;
use crate::{Rule, Severity};

pub static PROFILE: Rule = Rule {
    name: "profile-metadata",
    severity: Severity::Error,
    summary: "Profile data is malformed, or is not valid for its instruction or function.",
    explanation: "`branch_weights` has one integer for each destination of a terminator, two for \
        a `select` and one for a call. A function's `!prof` is its `function_entry_count`. \
        `!memprof` and `!callsite` describe the call stacks of allocations.",
    wrong: "define i8 @f(i1 %c) {\n  %v = select i1 %c, i8 1, i8 2, !prof !{!\"branch_weights\", i32 9}\n  ret i8 %v\n}\n",
    right: "define i8 @f(i1 %c) {\n  %v = select i1 %c, i8 1, i8 2, !prof !{!\"branch_weights\", i32 9, i32 1}\n  ret i8 %v\n}\n",
};

/// Value profiles record call targets (0), sizes of memory operations (1) or vtables (2).
const VTABLE_PROFILE: u128 = 2;

pub fn check_instruction(
    reader: Reader,
    node: &MetadataNode,
    instruction: &Instruction,
    visited: &mut Visited,
) -> Checked {
    ensure_count(node, 1..=usize::MAX, "'!prof'")?;
    let name = reader.string(&node.operands[0], "the name of the profile")?;
    let is_name_free = reader.has(Feature::AnyProfileName);
    if *name == *b"unknown" && !is_name_free {
        weight_count(instruction)?;
        return check_unknown(reader, node);
    }
    ensure_count(node, 2..=usize::MAX, "'!prof'")?;
    match &*name {
        b"branch_weights" => check_weights(reader, node, instruction),
        _ if is_name_free => Ok(()),
        b"VP" => check_values(reader, node, instruction, visited),
        _ => Err(wrong_name(node, &name, "'branch_weights', 'VP' or 'unknown'")),
    }
}

pub fn check_function(reader: Reader, node: &MetadataNode) -> Checked {
    ensure_count(node, 2..=usize::MAX, "a function's '!prof'")?;
    match &*reader.string(&node.operands[0], "the name of the profile")? {
        b"unknown" if reader.has(Feature::NamedUnknownProfile) => check_unknown(reader, node),
        b"function_entry_count" | b"synthetic_function_entry_count" => {
            reader.constant(&node.operands[1], "the entry count").map(drop)
        }
        name => Err(wrong_name(
            node,
            name,
            "'function_entry_count' or 'synthetic_function_entry_count'",
        )),
    }
}

fn wrong_name(node: &MetadataNode, name: &[u8], expected: &str) -> MetadataError {
    let message = format_args!("the profile is named '{}', expected {expected}", name.as_bstr());
    MetadataError::at(node.operands[0].span, message)
}

fn check_unknown(reader: Reader, node: &MetadataNode) -> Checked {
    if reader.has(Feature::BareUnknownProfile) {
        return ensure_count(node, 1..=1, "an 'unknown' profile");
    }
    ensure_count(node, 2..=2, "an 'unknown' profile")?;
    let pass = reader.string(&node.operands[1], "the name of the pass")?;
    ensure(!pass.is_empty(), node.operands[1].span, "the name of the pass cannot be empty")
}

/// How many weights the instruction takes.
fn weight_count(instruction: &Instruction) -> Checked<usize> {
    use Opcode::*;
    let count = match instruction.opcode {
        Br | Switch | IndirectBr | CallBr | Invoke => instruction.destinations().count(),
        Select => 2,
        Call => 1,
        _ => 0,
    };
    ensure_use(count > 0, format_args!("this '{}' takes no branch weights", instruction.opcode))?;
    Ok(count)
}

fn check_weights(reader: Reader, node: &MetadataNode, instruction: &Instruction) -> Checked {
    let weights = match &node.operands[1..] {
        [origin, weights @ ..] if is_string(origin) && !weights.is_empty() => {
            if !reader.has(Feature::WeightOrigins) {
                let message =
                    Feature::WeightOrigins.format_unsupported_message(reader.view.version());
                return Err(MetadataError::Unsupported(
                    origin.span,
                    message,
                    Translation::RemoveOperand,
                ));
            }
            weights
        }
        weights => weights,
    };
    let (expected, opcode) = (weight_count(instruction)?, instruction.opcode);
    for weight in weights {
        reader.integer(weight, "a branch weight")?;
    }
    let is_valid = weights.len() == expected || (opcode == Opcode::Invoke && weights.len() == 1);
    let found = counted(weights.len(), "branch weight");
    ensure_use(is_valid, format_args!("'!prof' has {found}, but this '{opcode}' takes {expected}"))
}

fn check_values(
    reader: Reader,
    node: &MetadataNode,
    instruction: &Instruction,
    visited: &mut Visited,
) -> Checked {
    ensure_count(node, 5..=usize::MAX, "a value profile")?;
    let (_, kind) = reader.integer(&node.operands[1], "the kind of the value profile")?;
    let message = format_args!("the kind of the value profile is {kind}, expected 0, 1 or 2");
    ensure(kind <= VTABLE_PROFILE, node.operands[1].span, message)?;
    let message = "a value profile has a kind, a total, and then pairs of a value and its count";
    ensure(node.operands.len() % 2 == 1, node.span, message)?;
    let message = "a profile of call targets or of sizes can only be on a call";
    ensure_use(kind == VTABLE_PROFILE || instruction.as_call().is_some(), message)?;
    if !reader.has(Feature::CheckedProfileValues)
        || is_long_and_visited(node, Role::ProfileValues, visited)
    {
        return Ok(());
    }
    let mut values = FxHashSet::default();
    node.operands[3..].iter().step_by(2).try_for_each(|operand| {
        let (_, value) = reader.integer(operand, "a profiled value")?;
        let message = format_args!("the value profile lists the value {value} twice");
        ensure(values.insert(value), operand.span, message)
    })
}
