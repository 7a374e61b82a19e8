//! The flags after an opcode.

use itertools::Itertools;
use llvet_ir::{Feature, Flag, Opcode, Spanned, Type, TypeKind, Version};

use super::InstructionContext;
use crate::rules::stop::Checked;
use crate::{NewerFeature, Rule, Safety, Severity};

pub static INSTRUCTION_FLAG: Rule = Rule {
    name: "instruction-flag",
    severity: Severity::Error,
    summary: "An instruction has a flag that it does not take, or has one twice or out of order.",
    explanation: "Each opcode takes its own flags, and newer versions add more. `select`, `phi` \
        and `call` take fast-math flags only if they yield floating-point numbers. `atomic` and \
        `weak` come before `volatile`, and `elementwise` after it. On `uitofp`, `nneg` comes last.",
    wrong: "define i32 @f(i32 %x) {\n  %y = sdiv nsw i32 %x, 2\n  ret i32 %y\n}\n",
    right: "define i32 @f(i32 %x) {\n  %y = sdiv i32 %x, 2\n  ret i32 %y\n}\n",
};

impl InstructionContext<'_> {
    #[inline]
    pub(super) fn flags(self) -> Checked {
        let flags = &self.instruction.flags;
        // Several invalid flags count as one error, in the opcode.
        for (index, flag) in flags.iter().enumerate() {
            if !matches!(flag.value, Flag::Tail | Flag::MustTail | Flag::NoTail) {
                self.flag(*flag, &flags[..index])?;
            }
        }
        Ok(())
    }

    fn flag(
        self,
        Spanned { value: flag, span }: Spanned<Flag>,
        earlier: &[Spanned<Flag>],
    ) -> Checked {
        let (opcode, version, ty) =
            (self.instruction.opcode, self.checker.version(), &self.instruction.ty);
        let is_repeated = || earlier.iter().any(|other| other.value == flag);
        let needs_floats = matches!(opcode, Opcode::Select | Opcode::Phi | Opcode::Call);
        let message = match opcode.flag_since(flag) {
            None => {
                let allowed = opcode
                    .flags()
                    .iter()
                    .filter(|row| row.1 <= version)
                    .map(|row| row.0)
                    .join(", ");
                let allowed = if allowed.is_empty() { "none" } else { &allowed };
                format!("'{opcode}' does not take the flag '{flag}'; it takes {allowed}")
            }
            Some(since) if since > version => version.format_unsupported_message(
                format_args!("'{opcode} {flag}'"),
                since..=Version::LATEST,
            ),
            _ if needs_floats && !holds_floats(ty, version) => {
                match holds_floats(ty, Version::LATEST) {
                    true => Feature::FastMathStructs.format_unsupported_message(version),
                    false => format!(
                        "'{flag}' is for floating-point results, but this '{opcode}' yields '{ty}'"
                    ),
                }
            }
            _ if !self.may_repeat(flag, earlier) && is_repeated() => {
                format!("'{flag}' is written twice")
            }
            _ => return self.flag_order(Spanned { value: flag, span }, earlier),
        };
        let is_optimization_hint = !matches!(
            flag,
            Flag::Atomic
                | Flag::Volatile
                | Flag::Elementwise
                | Flag::Weak
                | Flag::Inalloca
                | Flag::Swifterror
        );
        // If no version allows the flag, the opcode may be the typo, as in `and nsw`.
        let is_droppable = is_optimization_hint && opcode.flag_since(flag).is_some();
        let safety = if is_droppable || is_repeated() { Safety::Safe } else { Safety::Unsafe };
        let report = self.checker.report(&INSTRUCTION_FLAG, span, message);
        if opcode.flag_since(flag).is_none() {
            report.may_be_newer(NewerFeature::Vocabulary);
        }
        let is_newer = opcode.flag_since(flag).is_some_and(|since| since > version);
        if is_newer
            || needs_floats && !holds_floats(ty, version) && holds_floats(ty, Version::LATEST)
        {
            report.mark_versions_named();
        }
        report.fix_by_removing_word(safety, span);
        // A flag of a newer version does not suggest an incorrect opcode, so the others are
        // checked.
        if is_newer { Ok(()) } else { report.stop() }
    }

    fn may_repeat(self, flag: Flag, earlier: &[Spanned<Flag>]) -> bool {
        match self.instruction.opcode {
            Opcode::GetElementPtr => self.checker.version().has(Feature::RepeatedOffsetFlags),
            // A constant expression may have `nuw` on either side of `nsw`, and so on both.
            _ if self.scope.is_none() => {
                flag == Flag::Nuw && earlier.iter().map(|it| it.value).eq([Flag::Nuw, Flag::Nsw])
            }
            _ => flag.is_fast_math(),
        }
    }

    fn flag_order(self, flag: Spanned<Flag>, earlier: &[Spanned<Flag>]) -> Checked {
        let last = self.instruction.opcode.last_flag();
        if let Some(other) = earlier.iter().find(|other| Some(other.value) == last) {
            let (first, second) = (flag.value, other.value);
            let message = format_args!("'{first}' must come before '{second}'");
            return self
                .checker
                .report(&INSTRUCTION_FLAG, flag.span, message)
                .fix(Safety::Safe, "Swap the flags", |editor| {
                    editor.replace(other.span, first).and(editor.replace(flag.span, second))
                })
                .stop();
        }
        Ok(())
    }
}

/// Whether `ty` is floating-point: a scalar, a vector, arrays of them, or a homogeneous literal
/// struct.
fn holds_floats(ty: &Type, version: Version) -> bool {
    if let TypeKind::Struct { fields, .. } = ty.kind() {
        let is_uniform =
            fields.iter().all_equal_value().is_ok_and(|field| field.scalar().is_float());
        return is_uniform && version.has(Feature::FastMathStructs);
    }
    let ty = ty.without_arrays();
    ty.scalar().is_float() || ty.is_unknown()
}
