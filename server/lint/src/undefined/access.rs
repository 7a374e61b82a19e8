//! Memory accesses through null, outside their object, after its lifetime, or to a constant.

use std::fmt::{self, Display};

use llvet_analysis::{Evaluator, Known, Origin, Step, get_accessed_operand, is_null_valid};
use llvet_ir::{Flag, ModRef, Opcode, Operand, Span};
use llvet_verify::{Rule, Severity, counted};

use super::effects::Effects;
use super::reporter::Reporter;
use super::value::{Address, ValueSummary};
use super::{alignment, poison};

pub static OUT_OF_BOUNDS: Rule = Rule {
    name: "out-of-bounds",
    severity: Severity::Warning,
    summary: "An access lies outside the object that its pointer is based on.",
    explanation: "The size is known for an `alloca`, a `byval` parameter, a global that the linker \
        cannot replace, and the result of `malloc` or of an `allocsize` function. `memcpy`, `memset` \
        and `dereferenceable` count as accesses, and a `volatile` access does not.",
    wrong: "define void @f() {\n  %p = alloca i32\n  store i64 0, ptr %p\n  ret void\n}\n",
    right: "define void @f() {\n  %p = alloca i64\n  store i64 0, ptr %p\n  ret void\n}\n",
};

pub static NULL_POINTER: Rule = Rule {
    name: "null-pointer",
    severity: Severity::Warning,
    summary: "A null pointer is accessed or called.",
    explanation: "LLVM does not promise a crash: it deletes the path. Null is a valid address outside \
        address space 0, in a function with `null_pointer_is_valid`, and for a `volatile` access.",
    wrong: "define void @f() {\n  store i32 0, ptr null\n  ret void\n}\n",
    right: "define void @f() {\n  store volatile i32 0, ptr null\n  ret void\n}\n",
};

pub static USE_AFTER_FREE: Rule = Rule {
    name: "use-after-free",
    severity: Severity::Warning,
    summary: "An object is accessed after `free`, `operator delete` or `llvm.lifetime.end`.",
    explanation: "Its memory may belong to another object by then. The call must precede the access \
        on every path.",
    wrong: "declare void @free(ptr)\n\ndefine i32 @f(ptr %p) {\n  call void @free(ptr %p)\n  \
        %v = load i32, ptr %p\n  ret i32 %v\n}\n",
    right: "declare void @free(ptr)\n\ndefine i32 @f(ptr %p) {\n  %v = load i32, ptr %p\n  \
        call void @free(ptr %p)\n  ret i32 %v\n}\n",
};

pub static CONSTANT_WRITE: Rule = Rule {
    name: "constant-write",
    severity: Severity::Warning,
    summary: "A constant or a function is written to.",
    explanation: "The write is undefined behavior, and the optimizer keeps using the initializer. \
        Declare the variable `global`. AMD GPUs also have two constant address spaces, 4 and 6.",
    wrong: "@g = constant i32 0\n\ndefine void @f() {\n  store i32 1, ptr @g\n  ret void\n}\n",
    right: "@g = global i32 0\n\ndefine void @f() {\n  store i32 1, ptr @g\n  ret void\n}\n",
};

const AMD_GPU_CONSTANT_SPACES: [u32; 2] = [4, 6];

/// An operation that requires `size` bytes at a pointer to be dereferenceable.
pub struct Access<'s> {
    /// The pointer operand.
    pub span: Span,
    /// `None` if it is not constant. It is never 0.
    pub size: Option<u128>,
    /// A noun, such as "store".
    pub operation: &'s str,
    pub is_volatile: bool,
    /// The attribute that implies the access.
    pub requirement: Option<Span>,
}

impl Display for Access<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.size {
            Some(size) => write!(f, "{size}-byte {}", self.operation),
            None => f.write_str(self.operation),
        }
    }
}

pub fn check_instruction(
    reporter: &Reporter,
    evaluator: &Evaluator,
    step: &Step,
    effects: &mut Effects,
) {
    let instruction = step.instruction;
    let Some((index, ty)) = get_accessed_operand(instruction) else { return };
    let (operand, pointer) = (&instruction.operands[index], step.operands[index]);
    let size = evaluator.get_store_size(ty).map(u128::from);
    if size == Some(0) {
        return;
    }
    let access = Access {
        span: operand.span,
        size,
        operation: instruction.opcode.into(),
        is_volatile: instruction.flag(Flag::Volatile).is_some(),
        requirement: None,
    };
    let mode = match instruction.opcode {
        Opcode::Load => ModRef::READ,
        Opcode::Store => ModRef::WRITE,
        _ => ModRef::all(),
    };
    let value = ValueSummary::new(evaluator, pointer, &operand.ty);
    if !check(reporter, &value, &access)
        && !check_mode(reporter, evaluator, operand, pointer, &access, mode, effects)
    {
        alignment::check_instruction(reporter, evaluator, step, &value);
    }
}

/// Checks a call of `memcpy`, `memmove` or `memset`. With a length of 0, any pointer is valid.
pub fn check_transfer(
    reporter: &Reporter,
    evaluator: &Evaluator,
    step: &Step,
    effects: &mut Effects,
) {
    if poison::check_operand(reporter, evaluator, step, 3, "the length") {
        return;
    }
    let Known::Bits(size @ 1..) = step.operands[3] else { return };
    let operands = &step.instruction.operands;
    let is_volatile =
        operands.get(4).is_some_and(|it| matches!(it.value, llvet_ir::Value::Boolean(true)));
    for (index, operation, mode) in [(1, "write", ModRef::WRITE), (2, "read", ModRef::READ)] {
        let (operand, pointer) = (&operands[index], step.operands[index]);
        let access = Access {
            span: operand.span,
            size: Some(size),
            operation,
            is_volatile,
            requirement: None,
        };
        if operand.ty.is_pointer()
            && !check(reporter, &ValueSummary::new(evaluator, pointer, &operand.ty), &access)
        {
            check_mode(reporter, evaluator, operand, pointer, &access, mode, effects);
        }
    }
}

/// Checks the pointers to a `va_list`, whose size depends on the target.
pub fn check_argument_lists(reporter: &Reporter, evaluator: &Evaluator, step: &Step) {
    for (operand, &pointer) in step.instruction.operands.iter().zip(step.operands) {
        let (span, operation) = (operand.span, "access to a 'va_list'");
        let access = Access { span, size: None, operation, is_volatile: false, requirement: None };
        check(reporter, &ValueSummary::new(evaluator, pointer, &operand.ty), &access);
    }
}

/// Reports `access` unless `pointer` may be dereferenceable. Returns whether it found a defect.
pub fn check(reporter: &Reporter, pointer: &ValueSummary, access: &Access) -> bool {
    match pointer {
        ValueSummary::Undefined(undefined) => {
            let role = format_args!("the pointer of this {access}");
            poison::report(reporter, undefined, access.span, role, access.requirement);
            true
        }
        _ if access.is_volatile => false,
        &ValueSummary::Null(offset) if !is_null_valid(reporter.view, reporter.function) => {
            let position = match offset {
                Some(0) => "through".into(),
                Some(offset) => format!("at offset {offset} of"),
                None => "at a variable offset of".into(),
            };
            let message = format_args!("{access} {position} a null pointer");
            reporter.report(&NULL_POINTER, (access.span, 0), access.span, message, |report| {
                if let Some(requirement) = access.requirement {
                    report.related(requirement, "required here");
                }
            });
            true
        }
        ValueSummary::Pointer(address) => {
            check_lifetime(reporter, address, access) || check_bounds(reporter, address, access)
        }
        _ => false,
    }
}

fn check_lifetime(reporter: &Reporter, address: &Address, access: &Access) -> bool {
    let Some((call, is_free)) = address.deallocation else { return false };
    let (event, note) = match is_free {
        true => ("it is freed", "freed here"),
        false => ("its lifetime has ended", "the lifetime ends here"),
    };
    let message = format_args!("{access} in {} after {event}", reporter.quote(address.extent.span));
    reporter.report(&USE_AFTER_FREE, (call, 0), access.span, message, |report| {
        report.related(call, note);
    });
    true
}

fn check_bounds(reporter: &Reporter, address: &Address, access: &Access) -> bool {
    let (Some(offset), Some(size)) = (address.offset, address.extent.size) else { return false };
    let available = u64::try_from(offset).ok().and_then(|offset| size.checked_sub(offset));
    if available.is_some_and(|available| access.size.unwrap_or(1) <= available.into()) {
        return false;
    }
    let object = address.extent.span;
    let message = format_args!(
        "{access} at offset {offset} of {}, which has {}",
        reporter.quote(object),
        counted(size, "byte")
    );
    reporter.report(&OUT_OF_BOUNDS, (object, offset), access.span, message, |report| {
        report.related(object, "allocated here");
        if let Some(requirement) = access.requirement {
            report.related(requirement, "required here");
        }
    });
    true
}

/// Checks that the object permits reading or writing. Returns whether it found a defect.
fn check_mode(
    reporter: &Reporter,
    evaluator: &Evaluator,
    operand: &Operand,
    pointer: Known,
    access: &Access,
    mode: ModRef,
    effects: &mut Effects,
) -> bool {
    if access.is_volatile {
        return false;
    }
    let is_write = mode.contains(ModRef::WRITE);
    if let Some(space) = operand.ty.address_space()
        && is_write
        && AMD_GPU_CONSTANT_SPACES.contains(&space)
        && reporter.view.is_amd_gpu()
    {
        let message =
            format_args!("{access} to address space {space}, which is constant on AMD GPUs");
        reporter.report_at(&CONSTANT_WRITE, access.span, message);
        return true;
    }
    let Known::Pointer(pointer) = pointer else { return false };
    let object = evaluator.get_object(pointer.object);
    let (rule, kind) = match object.origin {
        Origin::Global(global) if is_write && global.function().is_some() => {
            (&CONSTANT_WRITE, "function")
        }
        Origin::Global(_) if is_write && object.is_constant() => (&CONSTANT_WRITE, "constant"),
        Origin::Block(_) => (if is_write { &CONSTANT_WRITE } else { &OUT_OF_BOUNDS }, "code at"),
        _ => return effects.add_access(reporter, evaluator, pointer.object, access, mode),
    };
    let (definition, preposition) = (object.extent.span, if is_write { "to" } else { "from" });
    let message = format_args!("{access} {preposition} the {kind} {}", reporter.quote(definition));
    reporter.report(rule, (definition, 0), access.span, message, |report| {
        if definition != access.span {
            report.related(definition, "defined here");
        }
    });
    true
}
