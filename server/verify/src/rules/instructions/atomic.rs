//! Atomic accesses and fences.

use itertools::Itertools;
use llvet_ir::{
    AtomicOperand, AtomicOperation, Feature, Flag, Opcode, Operation, Ordering, Spanned, Type,
};
use strum::IntoEnumIterator;

use super::InstructionContext;
use super::memory::ACCESS_ALIGNMENT;
use crate::rules::constants::explicit_type;
use crate::rules::stop::{Checked, Reported, require};
use crate::suggest::nearest;
use crate::{NewerFeature, Report, Rule, Safety, Severity};

pub static ATOMIC_ACCESS: Rule = Rule {
    name: "atomic-access",
    severity: Severity::Error,
    summary: "An atomic instruction has an ordering, an operation or a type that it cannot have.",
    explanation: "A load cannot release and a store cannot acquire, `cmpxchg` and `atomicrmw` are \
        at least `monotonic`, and a `fence` is at least `acquire` or `release`. The value is an \
        integer, a pointer or a floating-point number of 1, 2, 4, 8… bytes. An `atomicrmw elementwise` \
        takes a fixed vector, and is not `seq_cst`.",
    wrong: "define i32 @f(ptr %p) {\n  %x = load atomic i32, ptr %p release, align 4\n  ret i32 %x\n}\n",
    right: "define i32 @f(ptr %p) {\n  %x = load atomic i32, ptr %p acquire, align 4\n  ret i32 %x\n}\n",
};

/// Rejected orderings, each with the nearest valid one.
type InvalidOrderings = &'static [(Ordering, Ordering)];

const ON_LOAD: InvalidOrderings =
    &[(Ordering::Release, Ordering::Acquire), (Ordering::AcqRel, Ordering::Acquire)];
const ON_STORE: InvalidOrderings =
    &[(Ordering::Acquire, Ordering::Release), (Ordering::AcqRel, Ordering::Release)];
const ON_UPDATE: InvalidOrderings = &[(Ordering::Unordered, Ordering::Monotonic)];
const ON_ELEMENTWISE_UPDATE: InvalidOrderings =
    &[(Ordering::Unordered, Ordering::Monotonic), (Ordering::SeqCst, Ordering::AcqRel)];
const ON_FAILURE: InvalidOrderings = &[
    (Ordering::Unordered, Ordering::Monotonic),
    (Ordering::Release, Ordering::Monotonic),
    (Ordering::AcqRel, Ordering::Acquire),
];
const ON_FENCE: InvalidOrderings =
    &[(Ordering::Unordered, Ordering::SeqCst), (Ordering::Monotonic, Ordering::SeqCst)];

impl<'a> InstructionContext<'a> {
    /// Checks the atomicity of a `load` or `store`.
    pub(super) fn atomic_access(self, value: Spanned<&Type>) -> Checked {
        let (checker, instruction, opcode) =
            (self.checker, self.instruction, self.instruction.opcode);
        let ordering =
            match (instruction.flag(Flag::Atomic), instruction.details().orderings.first()) {
                (None, None) => return Ok(()),
                (Some(_), Some(ordering)) => ordering,
                (None, Some(ordering)) => {
                    return checker
                        .report(
                            &ATOMIC_ACCESS,
                            ordering.span,
                            format_args!("only '{opcode} atomic' takes an ordering"),
                        )
                        .fix_by_replacing(
                            Safety::Unsafe,
                            "Add 'atomic'",
                            instruction.opcode_span().after(),
                            " atomic",
                        )
                        .stop();
                }
                (Some(flag), None) => {
                    let end = self.operand(instruction.operands.len() - 1).span.after();
                    return checker
                        .report(
                            &ATOMIC_ACCESS,
                            flag,
                            format_args!(
                                "an atomic '{opcode}' needs an ordering after its address"
                            ),
                        )
                        .fix_by_replacing(Safety::Unsafe, "Add 'seq_cst'", end, " seq_cst")
                        .stop();
                }
            };
        let (invalid_orderings, subject) =
            if opcode == Opcode::Load { (ON_LOAD, "a load") } else { (ON_STORE, "a store") };
        self.ordering(0, invalid_orderings, subject);
        if !is_scalar(value.scalar()) && !value.scalar().is_byte() && !value.is_unknown() {
            return self
                .report_type(value, "an integer, a pointer or a floating-point number")
                .stop();
        }
        if value.is_vector() {
            require(checker, Feature::AtomicVectors, &ATOMIC_ACCESS, value.span)?;
        }
        let bytes = self.atomic_size(value)?;
        if instruction.alignment().is_none() {
            let (title, end) = (format!("Add 'align {bytes}'"), ordering.span.after());
            checker
                .report(
                    &ACCESS_ALIGNMENT,
                    instruction.opcode_span(),
                    format_args!("an atomic '{opcode}' must state its alignment"),
                )
                .fix_by_replacing(Safety::Unsafe, title, end, format_args!(", align {bytes}"));
        }
        Ok(())
    }

    pub(super) fn fence(self) -> Checked {
        self.ordering(0, ON_FENCE, "a fence");
        Ok(())
    }

    pub(super) fn compare_exchange(self) -> Checked {
        self.ordering(0, ON_UPDATE, "'cmpxchg'");
        self.ordering(1, ON_FAILURE, "a failed 'cmpxchg'");
        self.pointer(0)?;
        let (ty, value) = (self.get_operand_type(1)?, explicit_type(self.operand(1)));
        self.expect_type(2, ty, "like the value that it compares")?;
        if !ty.is_integer() && !ty.is_pointer() {
            return self.report_type(value, "an integer or a pointer").stop();
        }
        self.atomic_size(value).map(drop)
    }

    pub(super) fn read_modify_write(self) -> Checked {
        let is_elementwise = self.instruction.flag(Flag::Elementwise).is_some();
        match is_elementwise {
            true => self.ordering(0, ON_ELEMENTWISE_UPDATE, "'atomicrmw elementwise'"),
            false => self.ordering(0, ON_UPDATE, "'atomicrmw'"),
        }
        let kind = self.operation()?;
        self.pointer(0)?;
        let (ty, value) = (self.get_operand_type(1)?, explicit_type(self.operand(1)));
        let lane = match ty.lanes() {
            Some((_, false)) => ty.scalar(),
            _ if is_elementwise => {
                return self.report_type(value, "a fixed vector, since it is 'elementwise'").stop();
            }
            _ => ty,
        };
        let has_integer_vectors = self.checker.version().has(Feature::AtomicIntegerVectors);
        let (is_fit, expected) = match kind {
            AtomicOperand::Integer if has_integer_vectors => {
                (lane.is_integer(), "an integer or a fixed vector of them")
            }
            AtomicOperand::Integer => (lane.is_integer(), "an integer"),
            AtomicOperand::Scalar => (
                is_scalar(if is_elementwise { lane } else { ty }),
                "an integer, a pointer or a floating-point number",
            ),
            AtomicOperand::Float => {
                (lane.is_float(), "a floating-point number or a fixed vector of them")
            }
        };
        if !is_fit {
            let report = self.report_type(value, expected);
            self.suggest_counterpart(&report, ty);
            return report.stop();
        }
        // The check of flags reports `elementwise` in a version that lacks it.
        if ty.is_vector() && !is_elementwise {
            let feature = match kind {
                AtomicOperand::Float => Feature::AtomicFloatVectors,
                _ => Feature::AtomicIntegerVectors,
            };
            require(self.checker, feature, &ATOMIC_ACCESS, value.span)?;
        }
        self.atomic_size(value).map(drop)
    }

    fn operation(self) -> Checked<AtomicOperand> {
        let span = self.instruction.details().operation.ok_or(Reported)?.span;
        let version = self.checker.version();
        match self.instruction.atomic_operation() {
            Some(operation) if operation.since() <= version => Ok(operation.operand_kind()),
            Some(operation) => {
                let versions = operation.since()..=llvet_ir::Version::LATEST;
                let message = version
                    .format_unsupported_message(format_args!("'atomicrmw {operation}'"), versions);
                self.checker.report_for_version(&ATOMIC_ACCESS, span, message).stop()
            }
            None => {
                let word = self.checker.view.text(span);
                let supported =
                    AtomicOperation::iter().filter(|it| it.since() <= version).map(<&str>::from);
                let message = format_args!(
                    "'atomicrmw' has no operation '{word}'; it has {}",
                    supported.clone().format(", ")
                );
                let report = self.checker.report(&ATOMIC_ACCESS, span, message);
                report.may_be_newer(NewerFeature::Vocabulary);
                if let Some(suggestion) = nearest(word, supported) {
                    report.change_to(span, suggestion);
                }
                report.stop()
            }
        }
    }

    /// Suggests the same operation for the other kind of number: `fadd` for `add`, and the reverse.
    fn suggest_counterpart(self, report: &Report, ty: &Type) {
        use AtomicOperation::*;
        let Some(Spanned { value: Operation::AtomicRmw(operation), span }) =
            self.instruction.details().operation
        else {
            return;
        };
        for (integer, float) in [(Add, FAdd), (Sub, FSub), (Max, FMax), (Min, FMin)] {
            if operation == float && ty.is_integer() {
                report.change_to(span, integer);
            } else if operation == integer && ty.is_float() {
                report.change_to(span, float);
            }
        }
    }

    fn ordering(self, index: usize, invalid_orderings: InvalidOrderings, subject: &str) {
        let Some(actual) = self.instruction.details().orderings.get(index) else {
            return;
        };
        let Some((found, nearest)) = invalid_orderings.iter().find(|row| row.0 == actual.value)
        else {
            return;
        };
        let allowed = Ordering::iter()
            .filter(|it| invalid_orderings.iter().all(|row| row.0 != *it))
            .format(", ");
        let message = format_args!("{subject} cannot be '{found}'; it can be {allowed}");
        let title = format_args!("Change to '{nearest}'");
        self.checker.report(&ATOMIC_ACCESS, actual.span, message).fix_by_replacing(
            Safety::Unsafe,
            title,
            actual.span,
            nearest,
        );
    }

    /// The size of the accessed type in bytes.
    fn atomic_size(self, value: Spanned<&Type>) -> Checked<u64> {
        let bits = self.checker.view.layout(value.value).ok_or(Reported)?.bits;
        if bits >= 8 && bits.is_power_of_two() {
            return Ok(bits / 8);
        }
        let message = format_args!(
            "an atomic value has 8, 16, 32, 64… bits, but '{}' has {bits}",
            value.value
        );
        self.checker.report(&ATOMIC_ACCESS, value.span, message).stop()
    }

    fn report_type(self, value: Spanned<&Type>, expected: &str) -> Report<'a> {
        let message =
            format_args!("this atomic operation needs {expected}, but this is '{}'", value.value);
        self.checker.report(&ATOMIC_ACCESS, value.span, message)
    }
}

fn is_scalar(ty: &Type) -> bool {
    ty.is_integer() || ty.is_float() || ty.is_pointer()
}
