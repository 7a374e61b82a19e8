//! Constants that wrap an address.

use llvet_ir::{Feature, Name, Opcode, Operand, Span, Spanned, Type, Value};

use super::fold::{Literal, literal};
use super::scalar::CONSTANT_TYPE;
use super::{ConstantContext, Constants, has_type_mismatch};
use crate::rules::stop::{Checked, require};
use crate::{Rule, Severity};

pub static POINTER_CONSTANT: Rule = Rule {
    name: "pointer-constant",
    severity: Severity::Error,
    summary: "A `ptrauth` or `dso_local_equivalent` constant has a wrong operand.",
    explanation: "`ptrauth` takes a pointer and an `i32` key, then optionally an `i64` \
        discriminator, an address discriminator and a deactivation symbol. \
        `dso_local_equivalent` takes a function, or an alias or ifunc of function type.",
    wrong: "@g = global ptr ptrauth (ptr @g, i64 0)\n",
    right: "@g = global ptr ptrauth (ptr @g, i32 0)\n",
};

/// The operands of `ptrauth`, each with its integer type or `None` for a pointer.
const SIGNED_POINTER_OPERANDS: [(&str, Option<Type>); 5] = [
    ("signed value", None),
    ("key", Some(Type::I32)),
    ("discriminator", Some(Type::I64)),
    ("address discriminator", None),
    ("deactivation symbol", None),
];

impl Constants<'_> {
    pub(super) fn signed_pointer(self, whole: &Operand, elements: &[Operand]) -> Checked {
        let checker = self.checker;
        let fail = |span, message: &str| checker.report(&POINTER_CONSTANT, span, message).stop();
        let keyword = Span { end: whole.span.start + "ptrauth".len() as u32, ..whole.span };
        require(checker, Feature::PointerAuthentication, &POINTER_CONSTANT, keyword)?;
        if !(2..=SIGNED_POINTER_OPERANDS.len()).contains(&elements.len()) {
            return fail(
                keyword,
                "'ptrauth' takes a pointer, a key, and at most three more operands",
            );
        }
        self.check_elements(whole)?;
        for (element, (role, integer)) in elements.iter().zip(SIGNED_POINTER_OPERANDS) {
            let expected = match integer {
                _ if element.is_unknown() || has_type_mismatch(None, element) => return Ok(()),
                Some(ty) if element.ty != ty || literal(checker.view, element) == Literal::No => {
                    format!("an '{ty}' number")
                }
                None if !element.ty.is_pointer() => "a pointer".into(),
                _ => continue,
            };
            return fail(
                element.full_span(),
                &format!("the {role} of 'ptrauth' must be {expected}"),
            );
        }
        if let Some(symbol) = elements.get(4) {
            require(checker, Feature::DeactivationSymbols, &POINTER_CONSTANT, symbol.full_span())?;
            if !is_symbol(symbol) && !matches!(self.context, ConstantContext::Metadata) {
                return fail(symbol.span, "the deactivation symbol must be a global or 'null'");
            }
        }
        self.yields(whole, &elements[0].ty)
    }

    pub(super) fn local_equivalent(self, whole: &Operand, name: &Spanned<Name>) -> Checked {
        if let Some(global) = self.checker.view.global(name)
            && !global.value_type.is_unknown()
            && !global.value_type.is_function()
        {
            let message = format_args!(
                "'dso_local_equivalent' needs a function, but '@{}' holds '{}'",
                name.value, global.value_type.value
            );
            return self
                .checker
                .report(&POINTER_CONSTANT, name.span, message)
                .related(global.name_span, "defined here")
                .stop();
        }
        self.wrapped_global(whole, name)
    }

    pub(super) fn wrapped_global(self, whole: &Operand, name: &Spanned<Name>) -> Checked {
        self.yields(
            whole,
            self.checker.view.global(name).map_or(&Type::UNKNOWN, |global| &global.ty),
        )
    }

    pub(super) fn inline_assembly(self, whole: &Operand) -> Checked {
        if let ConstantContext::Operand(_, user, 0) = self.context
            && user.as_call().is_some_and(|call| call.callee.span == whole.span)
        {
            return Ok(());
        }
        let message = "inline assembly is not a value: it can only be called";
        self.checker.report(&CONSTANT_TYPE, whole.span, message).stop()
    }

    /// Requires the annotation of `whole` to match `ty`, the constant's inherent type.
    pub(super) fn yields(self, whole: &Operand, ty: &Type) -> Checked {
        if whole.ty.agrees(ty) {
            return Ok(());
        }
        let message = format_args!("this constant is '{ty}', but the type here is '{}'", whole.ty);
        self.checker.report(&CONSTANT_TYPE, whole.span, message).stop()
    }
}

/// Whether `operand` is a global or `null`, once LLVM has folded no-op expressions.
fn is_symbol(operand: &Operand) -> bool {
    let Value::Expression(expression) = &operand.value else {
        return matches!(operand.value, Value::Global(_) | Value::Null | Value::Zero);
    };
    let is_zero = |element: &Operand| element.signed() == Some(0);
    match (expression.opcode, operand.inner_operands()) {
        (Opcode::BitCast | Opcode::GetElementPtr, [base, indices @ ..]) => {
            is_symbol(base) && indices.iter().all(is_zero)
        }
        (Opcode::IntToPtr, [address]) => is_zero(address),
        _ => false,
    }
}
