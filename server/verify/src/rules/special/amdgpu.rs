//! The rules on `llvm.amdgcn.*`.

use itertools::Itertools;
use llvet_intrinsics::FunctionType;
use llvet_ir::{AttributeKind, Function, Instruction, Opcode, Type, find_attribute};

use super::attributes::INTRINSIC_ATTRIBUTE;
use super::context::call_of;
use super::matrix::MATRIX_SHAPE;
use super::operands::INTRINSIC_OPERAND;
use super::{IntrinsicCall, Row, since};
use crate::Safety;

/// The first two are those of a chain itself. Before LLVM 22 only the third could start one.
const CHAIN_CALLERS: [&str; 8] = [
    "amdgpu_cs_chain",
    "amdgpu_cs_chain_preserve",
    "amdgpu_cs",
    "amdgpu_es",
    "amdgpu_gs",
    "amdgpu_hs",
    "amdgpu_ls",
    "amdgpu_vs",
];

const FLAT: u32 = 0;
const GLOBAL: u32 = 1;
const CONSTANT: u32 = 4;
/// Higher address spaces count as global memory.
const LAST_ADDRESS_SPACE: u32 = 9;

/// The registers of one matrix in the formats fp8, bf8, fp6, bf6 and fp4.
const MFMA_REGISTERS: [u32; 5] = [8, 8, 6, 6, 4];
const WMMA_REGISTERS: [u32; 5] = [16, 16, 12, 12, 8];

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    since(17, "amdgcn.cs.chain", |context| check_caller(context, &CHAIN_CALLERS[..3])).until(21),
    since(22, "amdgcn.cs.chain", |context| check_caller(context, &CHAIN_CALLERS)),
    since(18, "amdgcn.cs.chain", |context| check_register(context, 2, true, "the scalar arguments")),
    since(18, "amdgcn.cs.chain", |context| check_register(context, 3, false, "the vector arguments")),
    since(21, "amdgcn.cs.chain", |context| {
        context.require_placement(is_unreachable(context.next()??), "never returns, so 'unreachable' must follow it")
    }),
    since(23, "amdgcn.cs.chain", |context| context.within(4, "flags", 0..=1)),
    since(22, "amdgcn.kill", check_branching_kill),
    since(18, "amdgcn.set.inactive.chain.arg", |context| {
        check_caller(context, &CHAIN_CALLERS[..2])?;
        check_register(context, 1, false, "the value for inactive lanes")?;
        check_parameter(context, 1, false, "a parameter of the function, without 'inreg'")
    }),
    since(21, "amdgcn.init.exec.from.input",
        |context| check_parameter(context, 0, true, "an 'inreg' parameter of the function")),
    since(22, "amdgcn.call.whole.wave", check_whole_wave),

    since(20, "amdgcn.s.prefetch.data", |context| {
        let space = context.ty(0).address_space()?;
        let holds = matches!(space, FLAT | GLOBAL | CONSTANT) || space > LAST_ADDRESS_SPACE;
        context.expect(context.ty(0), holds, "a pointer to flat, global or constant memory")
    }),
    since(22, "amdgcn.cooperative.atomic.load. amdgcn.cooperative.atomic.store.", |context| {
        let holds = matches!(context.ty(0).address_space()?, FLAT | GLOBAL);
        context.expect(context.ty(0), holds, "a pointer to flat or global memory")?;
        check_scope(context)
    }),
    since(23, "amdgcn.av.load.b128 amdgcn.av.store.b128", check_scope),
    since(23, "amdgcn.load.to.lds amdgcn.load.async.to.lds \
               amdgcn.global.load.lds amdgcn.global.load.async.lds \
               amdgcn.raw.buffer.load.lds amdgcn.raw.buffer.load.async.lds \
               amdgcn.raw.ptr.buffer.load.lds amdgcn.raw.ptr.buffer.load.async.lds \
               amdgcn.struct.buffer.load.lds amdgcn.struct.buffer.load.async.lds \
               amdgcn.struct.ptr.buffer.load.lds amdgcn.struct.ptr.buffer.load.async.lds", |context| {
        context.value(2, matches!(context.unsigned(2)?, 1 | 2 | 4 | 12 | 16), "a size of 1, 2, 4, 12 or 16 bytes")
    }),

    since(20, "amdgcn.mfma.scale.f32.16x16x128.f8f6f4 amdgcn.mfma.scale.f32.32x32x64.f8f6f4", |context| {
        check_format(context, 0, 3, MFMA_REGISTERS);
        check_format(context, 1, 4, MFMA_REGISTERS)
    }),
    since(22, "amdgcn.wmma.f32.16x16x128.f8f6f4 amdgcn.wmma.scale.f32.16x16x128.f8f6f4 \
               amdgcn.wmma.scale16.f32.16x16x128.f8f6f4", |context| {
        check_format(context, 1, 0, WMMA_REGISTERS);
        check_format(context, 3, 2, WMMA_REGISTERS)
    }),
];

fn check_scope(context: &IntrinsicCall) -> Option<()> {
    context.require_string_list(context.arguments.len() - 1, "the synchronization scope", "agent")
}

fn is_unreachable(instruction: &Instruction) -> bool {
    instruction.opcode == Opcode::Unreachable
        || call_of(instruction, "llvm.amdgcn.unreachable").is_some()
}

fn check_branching_kill(context: &IntrinsicCall) -> Option<()> {
    let jump = Some(context.call.instruction).filter(|jump| jump.opcode == Opcode::CallBr)?;
    context.require_placement(
        context.call.details.bundles.is_empty(),
        "takes no operand bundle in a 'callbr'",
    )?;
    let indirect = jump.destinations().skip(1).exactly_one().ok();
    context.require_placement(indirect.is_some(), "needs exactly one indirect destination")?;
    let first = context.get_first_instruction(context.body.block_of(indirect?)?)?;
    let holds = is_unreachable(first) || first.opcode == Opcode::Invalid;
    context.needs(indirect?, holds, "an indirect destination that starts with 'unreachable'")
}

fn convention(function: &Function) -> &'static str {
    function.calling_convention().keyword()
}

fn is_in_register(function: &Function, position: usize) -> bool {
    find_attribute(function.attributes.parameter(position), AttributeKind::InReg).is_some()
}

fn check_caller(context: &IntrinsicCall, allowed: &[&str]) -> Option<()> {
    let rest = format_args!(
        "needs a function with one of the conventions {}",
        allowed.iter().format(", ")
    );
    context.caller(allowed.contains(&convention(context.scope.function)), rest)
}

fn check_register(
    context: &IntrinsicCall,
    argument: usize,
    is_expected: bool,
    what: &str,
) -> Option<()> {
    match (context.attribute(argument, AttributeKind::InReg), is_expected) {
        (Some(attribute), false) => {
            let report = context.report(
                &INTRINSIC_ATTRIBUTE,
                attribute.span,
                format_args!("takes {what} without 'inreg'"),
            );
            report.fix(Safety::Safe, "Remove 'inreg'", |editor| editor.delete_word(attribute.span));
        }
        (None, true) => {
            let operand = &context.arguments[argument];
            let report = context.report(
                &INTRINSIC_ATTRIBUTE,
                operand.full_span(),
                format_args!("needs 'inreg' on {what}"),
            );
            report.fix_by_replacing(
                Safety::Safe,
                "Add 'inreg'",
                operand.type_span.after(),
                " inreg",
            );
        }
        _ => return Some(()),
    }
    None
}

fn check_parameter(
    context: &IntrinsicCall,
    argument: usize,
    is_scalar: bool,
    expected: &str,
) -> Option<()> {
    let (operand, function) = (&context.arguments[argument], context.scope.function);
    let found = context.parameter_of(operand).map(|position| is_in_register(function, position));
    context.needs(operand, found == Some(is_scalar) || function.is_broken, expected)
}

fn check_whole_wave(context: &IntrinsicCall) -> Option<()> {
    let target = &context.arguments[0];
    let global = context.global(target)?;
    let function = global.and_then(|global| global.function());
    let is_whole_wave =
        function.is_some_and(|function| convention(function) == "amdgpu_gfx_whole_wave");
    context.needs(
        target,
        is_whole_wave,
        "a function with the convention 'amdgpu_gfx_whole_wave'",
    )?;
    let (function, signature) = (function?, FunctionType::of(&global?.value_type)?);
    context.needs(target, !signature.variadic, "a function that is not variadic")?;
    // The callee's first parameter is the mask of active lanes, which the call does not pass.
    let (count, given) = (signature.parameters.len().checked_sub(1)?, context.arguments.len() - 1);
    let rest =
        format_args!("passes {given} arguments, but this function takes {count} after its mask");
    context.require(count == given, &INTRINSIC_OPERAND, target.span, rest)?;
    for (position, expected) in signature.parameters.iter().enumerate().skip(1) {
        let found = context.ty(position);
        let rest =
            format_args!("passes '{}' here, but the function takes '{expected}'", found.value);
        context.require(*found == *expected, &INTRINSIC_OPERAND, found.span, rest)?;
        check_register(
            context,
            position,
            is_in_register(function, position),
            "this argument, as the function does",
        );
    }
    None
}

fn check_format(
    context: &IntrinsicCall,
    matrix: usize,
    format: usize,
    registers: [u32; 5],
) -> Option<()> {
    context.within(format, "a matrix format", 0..=4)?;
    let (ty, needed) = (context.ty(matrix), registers[context.unsigned(format)? as usize]);
    let sizes = || registers.into_iter().filter(|&size| size >= needed).dedup();
    let holds = sizes().any(|size| *ty == Type::vector(size, false, Type::I32));
    let rest = format_args!(
        "needs a vector of {} 'i32' for this format, but this is '{}'",
        sizes().format(" or "),
        ty.value
    );
    context.require(holds, &MATRIX_SHAPE, ty.span, rest)
}
