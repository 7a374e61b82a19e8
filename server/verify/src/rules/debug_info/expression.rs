//! The operations of a `!DIExpression`, and fragments against their variables.

use llvet_ir::{Feature, Field, MetadataNode, MetadataOperand, NodeKind, Span, since};

use super::follow;
use crate::counted;
use crate::limits::MAX_METADATA_CHAIN;
use crate::rules::downgrade::metadata::Translation;
use crate::rules::metadata::reader::{Checked, MetadataError, Reader, ensure};

const SWAP: u64 = 0x16;
const STACK_VALUE: u64 = 0x9f;
const FRAGMENT: u64 = 0x1000;
const ENTRY_VALUE: u64 = 0x1003;
const ARGUMENT: u64 = 0x1005;

/// For an operation that IR may use, how many operands follow it, and its first version.
fn signature(operation: u64) -> Option<(usize, u8)> {
    Some(match operation {
        // deref, dup, over, xderef, and, div to plus, shl to xor, lit0, push_object_address
        0x06 | 0x12 | 0x14 | 0x18 | 0x1a..=0x1e | 0x20..=0x22 | 0x24..=0x27 | 0x30 | 0x97 => {
            (0, 15)
        }
        // reg0 to reg31, implicit_pointer
        SWAP | STACK_VALUE | 0x50..=0x6f | 0x1004 => (0, 15),
        // constu, consts, plus_uconst, breg0 to breg31, regx, deref_size, tag_offset
        0x10 | 0x11 | 0x23 | 0x70..=0x90 | 0x94 | 0x1002 | ENTRY_VALUE | ARGUMENT => (1, 15),
        // bregx, convert
        0x92 | 0x1001 | FRAGMENT => (2, 15),
        // the comparisons
        0x29..=0x2e => (0, 17),
        // extract_bits_sext and extract_bits_zext
        0x1006 | 0x1007 => (2, 19),
        // rot, abs, neg
        0x17 | 0x19 | 0x1f => (0, 22),
        _ => return None,
    })
}

#[derive(Default)]
pub struct Expression {
    /// Its offset and size, in bits.
    fragment: Option<(u64, u64)>,
    pub is_entry_value: bool,
}

pub fn read(reader: Reader, node: &MetadataNode) -> Checked<Expression> {
    let number = |operand: &MetadataOperand| operand.unsigned_value().ok_or(MetadataError::Unknown);
    let (mut expression, mut rest, mut is_start) = (Expression::default(), &*node.operands, true);
    while let [first, following @ ..] = rest {
        let (operation, span, name) = (number(first)?, first.span, reader.view.text(first.span));
        let Some((count, first_version)) = signature(operation) else {
            return Err(MetadataError::at(
                span,
                format_args!("'{name}' is not an operation that an expression may have"),
            ));
        };
        let version = reader.view.version();
        if version.number() < first_version {
            let message =
                version.format_unsupported_message(format_args!("'{name}'"), since(first_version));
            return Err(MetadataError::Unsupported(span, message, Translation::DiscardLocation));
        }
        let Some((arguments, after)) = following.split_at_checked(count) else {
            return Err(MetadataError::at(
                span,
                format_args!("'{name}' needs {}", counted(count, "operand")),
            ));
        };
        match operation {
            // LLVM ignores the operations after a register.
            0x50..=0x8f => break,
            FRAGMENT => {
                ensure(after.is_empty(), span, "a fragment must come last")?;
                expression.fragment = Some((number(&arguments[0])?, number(&arguments[1])?));
            }
            STACK_VALUE => {
                let is_last =
                    after.first().map(number).transpose()?.is_none_or(|next| next == FRAGMENT);
                ensure(is_last, span, "only a fragment may follow 'DW_OP_stack_value'")?;
            }
            SWAP => ensure(node.operands.len() > 1, span, "'DW_OP_swap' needs two values")?,
            ENTRY_VALUE => {
                let is_valid = is_start && number(&arguments[0])? == 1;
                ensure(is_valid, span, "an entry value must come first, and cover 1 operation")?;
                // LLVM ignores the operations after an entry value.
                expression.is_entry_value = true;
                break;
            }
            _ => {}
        }
        is_start = reader.has(Feature::EntryValueAfterArgument)
            && rest.len() == node.operands.len()
            && operation == ARGUMENT
            && number(&arguments[0])? == 0;
        rest = after;
    }
    Ok(expression)
}

pub fn check_fragment(
    reader: Reader,
    variable: &MetadataNode,
    expression: &MetadataNode,
    span: Span,
) -> Checked {
    let fragment = read(reader, expression).ok().and_then(|expression| expression.fragment);
    let Some((offset, size)) = fragment else { return Ok(()) };
    let Some(whole) = size_of(reader, variable) else { return Ok(()) };
    // LLVM computes this in 32 bits.
    let end = u64::from((offset as u32).wrapping_add(size as u32));
    let message = format_args!("the fragment ends at bit {end}, but the variable has {whole} bits");
    ensure(end <= whole, span, message)?;
    ensure(size != whole, span, "the fragment covers the whole variable")
}

fn size_of<'a>(reader: Reader<'a>, variable: &'a MetadataNode) -> Option<u64> {
    let mut ty = follow(reader, variable, Field::Type)?;
    for _ in 0..MAX_METADATA_CHAIN {
        match reader.number(ty, Field::Size)? {
            0 if ty.kind == NodeKind::DIDerivedType => ty = follow(reader, ty, Field::BaseType)?,
            size => return (size > 0).then_some(size),
        }
    }
    None
}
