//! Numeric literals and keyword constants.

use llvet_db::View;
use llvet_ir::{
    Feature, FloatKind, FloatLiteral, FloatNotation, FloatValue, Opcode, Operand, Type, TypeKind,
    Value,
};

use super::{ConstantContext, Constants, explicit_type};
use crate::rules::stop::Checked;
use crate::rules::types::restricted::TARGET_TYPE;
use crate::rules::types::sized;
use crate::{Rule, Safety, Severity};

pub static CONSTANT_TYPE: Rule = Rule {
    name: "constant-type",
    severity: Severity::Error,
    summary: "A constant is not of the type that is written for it.",
    explanation: "LLVM converts nothing by itself: `1` is an integer, `1.0` a floating-point \
        number, `true` an `i1`, `null` a pointer and `none` a token. `zeroinitializer`, `undef` \
        and `poison` are valid for nearly every type.",
    wrong: "@p = global ptr 0\n",
    right: "@p = global ptr null\n",
};

impl Constants<'_> {
    #[inline]
    pub(super) fn scalar(self, operand: &Operand) -> Checked {
        let ty = &operand.ty;
        let what = match (&operand.value, ty.kind()) {
            (
                Value::Integer(_) | Value::BigInteger(_),
                TypeKind::Integer(bits) | TypeKind::Byte(bits),
            ) => {
                self.integer(operand, *bits);
                return Ok(());
            }
            (Value::Float(literal), TypeKind::Float(kind)) => {
                return self.float(operand.span, *literal, *kind);
            }
            (Value::Undef | Value::Poison | Value::Zero, _) => return self.placeholder(operand),
            _ if fits(operand, ty) => return Ok(()),
            (Value::Float(_), _) => "a floating-point number",
            (Value::Boolean(_), _) => "an 'i1'",
            (Value::Null, _) => "a pointer",
            (Value::None, _) => "a token",
            _ => "an integer",
        };
        self.report_scalar_type(operand, what)
    }

    /// `what` describes the literal.
    #[cold]
    fn report_scalar_type(self, operand: &Operand, what: &str) -> Checked {
        let (view, ty) = (self.checker.view, &operand.ty);
        let message =
            format_args!("'{}' is {what}, but the type here is '{ty}'", view.text(operand.span));
        let report = self.checker.report(&CONSTANT_TYPE, operand.span, message);
        match self.context.find_intended_type(operand) {
            Some(expected) if fits(operand, &expected) => {
                report.fix(
                    Safety::Unsafe,
                    format_args!("Change the type to '{expected}'"),
                    |editor| {
                        let ConstantContext::Operand(_, user, _) = self.context else {
                            return None;
                        };
                        let mut sharing =
                            user.operands.iter().filter(|it| it.type_span == operand.type_span);
                        let is_fit = sharing.all(|it| it.is_constant() && fits(it, &expected));
                        (is_fit && user.opcode == Opcode::Phi).then_some(())?;
                        editor.retype_operand(operand, &expected)
                    },
                );
            }
            // Consumers of metadata nearly always expect an integer, so the type may be the error.
            None if !matches!(self.context, ConstantContext::Metadata) || !ty.is_float() => {
                if let Some(text) = respell(view, operand, ty) {
                    report.change_to(operand.span, &text);
                }
            }
            _ => {}
        }
        report.stop()
    }

    fn placeholder(self, operand: &Operand) -> Checked {
        let (checker, ty) = (self.checker, &operand.ty);
        if ty.is_function() || ty == Type::LABEL {
            let advice = if ty.is_function() { "use 'ptr' for an address" } else { "name a block" };
            let message = format_args!("there are no constants of type '{ty}': {advice}");
            return checker.report(&CONSTANT_TYPE, operand.span, message).stop();
        }
        let lacks_zero = ty.target_properties(checker.version()).is_some_and(|it| !it.has_zero);
        if lacks_zero && matches!(operand.value, Value::Zero) {
            return checker
                .report(&TARGET_TYPE, operand.span, format_args!("'{ty}' has no zero value"))
                .change_to(operand.span, "poison")
                .stop();
        }
        sized::require_fields(checker, explicit_type(operand))
    }
}

/// Whether the syntactic form of `operand` is valid for type `ty`.
pub(crate) fn fits(operand: &Operand, ty: &Type) -> bool {
    match operand.value {
        _ if ty.is_unknown() => true,
        Value::Integer(_) | Value::BigInteger(_) => ty.is_integer() || ty.is_byte(),
        Value::Float(_) => ty.is_float(),
        Value::Boolean(_) => ty == Type::I1,
        Value::Null => ty.is_pointer(),
        Value::None => ty == Type::TOKEN,
        Value::Undef | Value::Poison | Value::Zero => true,
        _ => ty == operand.ty,
    }
}

/// The text of the number or placeholder in `operand` as a constant of type `ty`.
pub(crate) fn respell(view: &View, operand: &Operand, ty: &Type) -> Option<String> {
    let text = view.text(operand.span);
    let number = match operand.value {
        Value::Integer(_) if fits(operand, ty) && !ty.is_unknown() => {
            return Some(text.to_string());
        }
        Value::Undef | Value::Poison if view.is_sized(ty) => return Some(text.to_string()),
        Value::Float(literal) if ty.is_integer() && literal.typed_bits().is_some() => {
            let is_plain =
                literal.value().kind == FloatKind::Double && text.len() <= "0x".len() + 16;
            return is_plain.then(|| literal.value().bits.to_string());
        }
        Value::Float(literal) => {
            let kind = match ty.scalar().kind() {
                TypeKind::Float(kind) => *kind,
                _ => FloatKind::Double,
            };
            let value = match literal.notation() {
                // The bits are meaningful only in the literal's original type.
                FloatNotation::TypedBits { .. } => literal.value(),
                FloatNotation::Bits if operand.ty.is_float() => {
                    operand.evaluate_float(view.version())?
                }
                // Converting the value would round the digits twice.
                _ => FloatLiteral::parse(text, kind).value(),
            };
            if ty.is_float() {
                return Some(value.convert(kind).to_string());
            }
            value.to_f64()
        }
        Value::Integer(integer) => i32::try_from(integer).ok()?.into(),
        Value::Boolean(boolean) => boolean.into(),
        Value::Null | Value::None | Value::Zero => 0.0,
        _ => return None,
    };
    match ty.kind() {
        TypeKind::Float(kind) => Some(FloatValue::from_f64(number).convert(*kind).to_string()),
        TypeKind::Integer(_) | TypeKind::Byte(_) if number.fract() == 0.0 => {
            Some(format!("{}", number + 0.0))
        }
        TypeKind::Pointer(_) if number == 0.0 => Some("null".into()),
        TypeKind::Vector { .. } | TypeKind::Array { .. } | TypeKind::Struct { .. }
            if number == 0.0 =>
        {
            Some("zeroinitializer".into())
        }
        TypeKind::Vector { element, .. } if view.version().has(Feature::Splats) => {
            Some(format!("splat ({element} {})", respell(view, operand, element)?))
        }
        _ => None,
    }
}
