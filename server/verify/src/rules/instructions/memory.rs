//! `alloca`, `load` and `store`, and the alignment of every access.

use llvet_ir::{Feature, Flag, Global, Instruction, Opcode, Spanned, Type, TypeKind};

use super::InstructionContext;
use crate::rules::constants::explicit_type;
use crate::rules::constants::fold::{Literal, literal};
use crate::rules::metadata::module_flags;
use crate::rules::stop::Checked;
use crate::rules::types::restricted::TARGET_TYPE;
use crate::rules::types::sized::{self, Needed};
use crate::{Checker, Facts, Rule, Safety, Severity};

const MAX_ALIGNMENT: u64 = 1 << 32;
const GPU_STACK_SPACE: u32 = 5;

pub static INVALID_ALLOCA: Rule = Rule {
    name: "invalid-alloca",
    severity: Severity::Error,
    summary: "An `alloca` asks for something that the stack cannot hold.",
    explanation: "A `swifterror` slot holds exactly one pointer, and `x86_amx` lives only in \
        registers. On AMD GPUs the stack is in address space 5, which each `alloca` must say.",
    wrong: "define void @f() {\n  %e = alloca swifterror i32\n  ret void\n}\n",
    right: "define void @f() {\n  %e = alloca swifterror ptr\n  ret void\n}\n",
};

pub static ACCESS_ALIGNMENT: Rule = Rule {
    name: "access-alignment",
    severity: Severity::Error,
    summary: "The alignment of an instruction is not a power of two, is too large or is missing.",
    explanation: "An alignment is in bytes: 1, 2, 4 and so on, up to 4294967296. An atomic `load` \
        or `store` must state it.",
    wrong: "define i32 @f(ptr %p) {\n  %x = load i32, ptr %p, align 12\n  ret i32 %x\n}\n",
    right: "define i32 @f(ptr %p) {\n  %x = load i32, ptr %p, align 4\n  ret i32 %x\n}\n",
};

impl InstructionContext<'_> {
    pub(super) fn access(self) -> Checked {
        let (address, value) = match self.instruction.opcode {
            Opcode::Load => (0, self.get_explicit_type()),
            _ => (1, explicit_type(self.operand(0))),
        };
        self.pointer(address)?;
        self.require_size(value)?;
        sized::require_fields(self.checker, value)?;
        self.atomic_access(value)
    }

    pub(super) fn alloca(self) -> Checked {
        let (checker, explicit_type) = (self.checker, self.get_explicit_type());
        let fail = |span, message: &str| checker.report(&INVALID_ALLOCA, span, message).stop();
        self.require_size(explicit_type)?;
        if *explicit_type.kind() == TypeKind::X86Amx {
            return fail(explicit_type.span, "'x86_amx' cannot be on the stack");
        }
        if let Some(component) = checker.view.traits(explicit_type.value).non_local_component {
            let message = format_args!("'{component}' cannot be on the stack");
            return checker.report(&TARGET_TYPE, explicit_type.span, message).stop();
        }
        let count = self.instruction.operands.first();
        if count.is_some() {
            self.expect(0, Type::is_integer, "an integer as its count")?;
        }
        if self.instruction.flag(Flag::Swifterror).is_none() {
            return Ok(());
        }
        if !explicit_type.is_pointer() && !explicit_type.is_unknown() {
            return fail(explicit_type.span, "a 'swifterror' slot must hold a pointer");
        }
        let is_one = |count| match literal(checker.view, count) {
            Literal::Yes(number) => number == 1 || count.unsigned() == Some(1),
            other => other == Literal::Perhaps,
        };
        match count.filter(|count| !is_one(count)) {
            Some(count) => fail(count.span, "a 'swifterror' slot holds one pointer, not several"),
            None => Ok(()),
        }
    }

    /// The parser needs the size only to choose an alignment.
    fn require_size(self, ty: Spanned<&Type>) -> Checked {
        let needed = if self.instruction.alignment().is_some() {
            Needed::AtTheEnd
        } else {
            Needed::WhileParsing
        };
        sized::require_size(self.checker, ty, needed)
    }

    pub(super) fn alignment(self) {
        if let Some(alignment) = self.instruction.alignment() {
            check_alignment(self.checker, &ACCESS_ALIGNMENT, alignment);
        }
    }
}

pub fn get_alignment_error(bytes: u64) -> Option<String> {
    if !bytes.is_power_of_two() {
        return Some(format!("an alignment must be a power of two, and {bytes} is not"));
    }
    (bytes > MAX_ALIGNMENT).then(|| format!("an alignment can be at most {MAX_ALIGNMENT}"))
}

/// Reports an alignment that is too large or not a power of two.
pub fn check_alignment(checker: &Checker, rule: &'static Rule, alignment: Spanned<u64>) {
    let Spanned { value, span } = alignment;
    let Some(message) = get_alignment_error(value) else { return };
    let report = checker.report(rule, span, message);
    // An address that is a multiple of `value` is also a multiple of `lower`.
    let lower = value.isolate_lowest_one().clamp(1, MAX_ALIGNMENT);
    let higher = value.checked_next_power_of_two().filter(|it| *it > lower && *it <= MAX_ALIGNMENT);
    for choice in std::iter::once(lower).chain(higher) {
        report.fix_by_replacing(
            Safety::Unsafe,
            format_args!("Change the alignment to {choice}"),
            span,
            choice,
        );
    }
}

/// Whether each `alloca` must be in the address space of an AMD GPU's stack.
pub fn needs_gpu_stack_space(checker: &Checker) -> bool {
    checker.version().has(Feature::PrivateGpuStack) && checker.view.is_amd_gpu()
}

pub fn check_gpu_stack_space(checker: &Checker, alloca: &Instruction) {
    if !alloca.ty.agrees(&Type::pointer(GPU_STACK_SPACE)) {
        let span = alloca.details().address_space.map_or(alloca.opcode_span(), |space| space.span);
        let message =
            format_args!("on an AMD GPU, 'alloca' needs ', addrspace({GPU_STACK_SPACE})'");
        checker.report(&INVALID_ALLOCA, span, message);
    }
}

/// Reports each `alloca` and `getelementptr` under the module flag "require-logical-pointer". This
/// is a module-wide check that lowers every body, so that no body depends on the module flags.
pub fn check_logical_pointers(checker: &Checker, _: &Facts) {
    let view = checker.view;
    let find_flag = || module_flags::find(view, "require-logical-pointer").ok()??.operand();
    let flag = checker.version().has(Feature::LogicalPointers).then(find_flag).flatten();
    let Some(flag) = flag.filter(|value| value.unsigned().is_some_and(|it| it != 0)) else {
        return;
    };
    for function in view.module().globals().filter_map(Global::function) {
        for instruction in &view.lower_body(function).instructions {
            let (opcode, intrinsic) = match instruction.opcode {
                opcode @ Opcode::Alloca => (opcode, "llvm.structured.alloca"),
                opcode @ Opcode::GetElementPtr => (opcode, "llvm.structured.gep"),
                _ => continue,
            };
            let message = format_args!(
                "this module requires logical pointers: call '@{intrinsic}' instead of '{opcode}'"
            );
            checker
                .report(&module_flags::MODULE_FLAG, instruction.opcode_span(), message)
                .related(flag.span, "\"require-logical-pointer\" is set here");
        }
    }
}
