//! Casts.

use llvet_edit::conversions;
use llvet_ir::{Opcode, Type, TypeKind, Value};

use super::InstructionContext;
use crate::rules::stop::{Checked, Reported};
use crate::{Rule, Safety, Severity};

pub static INVALID_CAST: Rule = Rule {
    name: "invalid-cast",
    severity: Severity::Error,
    summary: "A cast cannot turn its operand's type into the one that it names.",
    explanation: "Each cast does one thing: `trunc` narrows an integer, `zext` and `sext` widen \
        one, and `bitcast` keeps the bits and so the size. All but `bitcast` work lane by lane, \
        and keep the length of a vector.",
    wrong: "define i64 @f(i32 %x) {\n  %y = bitcast i32 %x to i64\n  ret i64 %y\n}\n",
    right: "define i64 @f(i32 %x) {\n  %y = zext i32 %x to i64\n  ret i64 %y\n}\n",
};

impl InstructionContext<'_> {
    pub(super) fn cast(self) -> Checked {
        let (opcode, from, to) =
            (self.instruction.opcode, self.get_operand_type(0)?, self.get_explicit_type().value);
        if to.is_unknown() {
            return Err(Reported);
        }
        let Some(rule) = broken_rule(opcode, from, to) else {
            return if opcode == Opcode::PtrToAddr { self.address_width(from, to) } else { Ok(()) };
        };
        let takes_pointer =
            matches!(opcode, Opcode::PtrToInt | Opcode::PtrToAddr | Opcode::AddrSpaceCast);
        let advice = if takes_pointer { String::new() } else { self.suggest_load(0) };
        let message =
            format_args!("'{opcode}' cannot turn '{from}' into '{to}': it {rule}{advice}");
        let report = self.checker.report(&INVALID_CAST, self.instruction.opcode_span(), message);
        if let Some(expected) = self.find_expected_result() {
            if broken_rule(opcode, from, expected).is_none() {
                let title = format_args!("Cast to '{expected}', as its users expect");
                report.fix_by_replacing(
                    Safety::Unsafe,
                    title,
                    self.get_explicit_type().span,
                    expected,
                );
            }
        } else if from == to {
            report.fix(Safety::Unsafe, "Remove the cast", |editor| match self.scope {
                Some(scope) => editor.remove_instruction(
                    scope.body,
                    self.instruction,
                    Some(self.operand(0).local()?),
                ),
                None => editor
                    .replace_bytes(self.instruction.span, editor.module.text(self.operand(0).span)),
            });
        }
        self.add_load_fix(&report, |pointee| {
            !pointee.is_pointer() && broken_rule(opcode, pointee, to).is_none()
        });
        let mut others = conversions(from, to).to_vec();
        others.sort_by_key(|other| {
            signedness(opcode).is_some() && signedness(*other) != signedness(opcode)
        });
        for other in others.into_iter().filter(|other| self.can_become(*other)) {
            report.fix(Safety::Unsafe, format_args!("Change to '{other}'"), |editor| {
                editor.change_opcode(self.instruction, other)
            });
        }
        report.stop()
    }

    fn address_width(self, from: &Type, to: &Type) -> Checked {
        let pointer = self.checker.view.data_layout().pointer(from.address_space().unwrap_or(0));
        let is_folded = self.scope.is_none()
            && matches!(
                self.operand(0).value,
                Value::Null | Value::Zero | Value::Undef | Value::Poison
            );
        // A fragment may omit the data layout of its module.
        let is_checked = self.is_verified && !is_folded && !self.checker.is_fragment();
        if to.scalar_bits() == Some(pointer.index_bits) || !is_checked {
            return Ok(());
        }
        let expected = to.with_scalar(&Type::integer(pointer.index_bits));
        let message = format_args!(
            "the address in a '{from}' is '{expected}' in this data layout, not '{to}'"
        );
        self.checker
            .report(&INVALID_CAST, self.get_explicit_type().span, message)
            .fix(Safety::Unsafe, "Change to 'ptrtoint'", |editor| {
                editor.change_opcode(self.instruction, Opcode::PtrToInt)
            })
            .stop()
    }
}

fn signedness(cast: Opcode) -> Option<bool> {
    match cast {
        Opcode::SExt | Opcode::SiToFp | Opcode::FpToSi => Some(true),
        Opcode::ZExt | Opcode::UiToFp | Opcode::FpToUi => Some(false),
        _ => None,
    }
}

pub fn is_valid_cast(cast: Opcode, from: &Type, to: &Type) -> bool {
    broken_rule(cast, from, to).is_none()
}

/// A description of what `cast` does, if it is invalid from type `from` to type `to`.
fn broken_rule(cast: Opcode, from: &Type, to: &Type) -> Option<&'static str> {
    use Opcode::*;
    let (source, target) = (from.scalar(), to.scalar());
    let integers = source.is_integer() && target.is_integer();
    let floats = source.is_float() && target.is_float();
    let width = source.scalar_bits().cmp(&target.scalar_bits());
    let (is_fit, rule) = match cast {
        Trunc => (integers && width.is_gt(), "makes an integer narrower"),
        ZExt | SExt => (integers && width.is_lt(), "makes an integer wider"),
        FpTrunc => (floats && width.is_gt(), "makes a floating-point number narrower"),
        FpExt => (floats && width.is_lt(), "makes a floating-point number wider"),
        UiToFp | SiToFp => (
            source.is_integer() && target.is_float(),
            "makes a floating-point number of an integer",
        ),
        FpToUi | FpToSi => (
            source.is_float() && target.is_integer(),
            "makes an integer of a floating-point number",
        ),
        PtrToInt | PtrToAddr => {
            (source.is_pointer() && target.is_integer(), "makes an integer of a pointer")
        }
        IntToPtr => (source.is_integer() && target.is_pointer(), "makes a pointer of an integer"),
        AddrSpaceCast => (
            source.is_pointer() && target.is_pointer() && source != target,
            "moves a pointer to another address space",
        ),
        _ => return broken_bitcast_rule(from, to),
    };
    if is_fit { (from.lanes() != to.lanes()).then_some(SAME_LANES) } else { Some(rule) }
}

const SAME_LANES: &str = "keeps the number of lanes";

fn broken_bitcast_rule(from: &Type, to: &Type) -> Option<&'static str> {
    let lanes = |ty: &Type| ty.lanes().unwrap_or((1, false));
    let bits = |ty: &Type| {
        let lane = match ty.kind() {
            TypeKind::X86Mmx => 64,
            TypeKind::X86Amx => 8192,
            _ => ty.scalar_bits().unwrap_or(0),
        };
        (u64::from(lane) * u64::from(lanes(ty).0), lanes(ty).1)
    };
    match (from.address_space(), to.address_space()) {
        _ if from.is_aggregate() || to.is_aggregate() => Some("does not work on structs or arrays"),
        // LLVM compares no sizes here, since a pointer's size depends on the data layout.
        (Some(_), None) if to.scalar().is_byte() => None,
        (None, Some(_)) if from.scalar().is_byte() => None,
        (None, None) => (bits(from) != bits(to)).then_some("keeps the number of bits"),
        (Some(source), Some(target)) if source != target => Some("keeps the address space"),
        (Some(_), Some(_)) => (lanes(from) != lanes(to)).then_some(SAME_LANES),
        _ => Some("does not convert between pointers and other types"),
    }
}
