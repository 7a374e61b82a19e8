//! Attributes and operand bundles that a call of an intrinsic must carry.

use llvet_ir::{AttributeKind, Spanned, Type};

use super::{IntrinsicCall, Row, since};
use crate::{Rule, Safety, Severity};

pub static INTRINSIC_ATTRIBUTE: Rule = Rule {
    name: "intrinsic-attribute",
    severity: Severity::Error,
    summary: "A call of an intrinsic lacks an attribute or an operand bundle that it needs.",
    explanation: "A `ptr` does not say what it points to, so exclusive loads and stores take the \
        accessed type from `elementtype`. Element-wise atomic copies need `align` on their \
        pointers, and guards need a `\"deopt\"` bundle. Write them on the call: the declaration's \
        attributes do not count.",
    wrong: "declare i64 @llvm.aarch64.ldxr.p0(ptr)\n\ndefine i64 @f(ptr %p) {\n  \
        %x = call i64 @llvm.aarch64.ldxr.p0(ptr %p)\n  ret i64 %x\n}\n",
    right: "declare i64 @llvm.aarch64.ldxr.p0(ptr)\n\ndefine i64 @f(ptr %p) {\n  \
        %x = call i64 @llvm.aarch64.ldxr.p0(ptr elementtype(i64) %p)\n  ret i64 %x\n}\n",
};

const AARCH64_WIDTHS: &[Type] = &[Type::I64, Type::I32, Type::I16, Type::I8];
const ARM_WIDTHS: &[Type] = &[Type::I32, Type::I16, Type::I8];

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    since(15, "aarch64.ldxr aarch64.ldaxr", |context| context.element_type(0, AARCH64_WIDTHS).map(drop)),
    since(15, "aarch64.stxr aarch64.stlxr", |context| context.element_type(1, AARCH64_WIDTHS).map(drop)),
    since(15, "arm.ldrex arm.ldaex", |context| context.element_type(0, ARM_WIDTHS).map(drop)),
    since(15, "arm.strex arm.stlex", |context| context.element_type(1, ARM_WIDTHS).map(drop)),
    since(15, "preserve.array.access.index preserve.struct.access.index",
        |context| context.element_type(0, &[]).map(drop)),

    since(15, "memcpy.element.unordered.atomic memmove.element.unordered.atomic",
        |context| check_atomic_elements(context, &[0, 1])),
    since(15, "memset.element.unordered.atomic", |context| check_atomic_elements(context, &[0])),

    since(15, "experimental.guard experimental.deoptimize", |context| {
        // A second bundle is an error on any call.
        let holds = context.bundles(context.call, "deopt").next().is_some();
        let rest = "needs a \"deopt\" operand bundle with the state to resume in";
        context.require(holds, &INTRINSIC_ATTRIBUTE, context.call.callee.span, rest)
    }),
];

impl IntrinsicCall<'_> {
    /// The type in a pointer's `elementtype`. If absent, adds a fix for each type in `suggestions`.
    pub fn element_type(&self, argument: usize, suggestions: &[Type]) -> Option<Spanned<&Type>> {
        if let Some(attribute) = self.attribute(argument, AttributeKind::ElementType) {
            return attribute.ty();
        }
        let pointer = &self.arguments[argument];
        let rest = "needs 'elementtype(…)' on this pointer, to know what it points to";
        let report = self.report(&INTRINSIC_ATTRIBUTE, pointer.full_span(), rest);
        for ty in suggestions {
            let title = format_args!("Add 'elementtype({ty})'");
            let text = format_args!(" elementtype({ty})");
            report.fix_by_replacing(Safety::Unsafe, title, pointer.type_span.after(), text);
        }
        None
    }
}

fn check_atomic_elements(context: &IntrinsicCall, pointers: &[usize]) -> Option<()> {
    let size = context.unsigned(3)?;
    context.value(3, size.is_power_of_two(), "an element size that is a power of two")?;
    for &position in pointers {
        let (pointer, explicit_type) =
            (&context.arguments[position], context.attribute(position, AttributeKind::Align));
        if explicit_type
            .is_some_and(|align| align.unsigned().is_none_or(|bytes| size <= bytes.into()))
        {
            continue;
        }
        let rest =
            format_args!("needs at least 'align {size}' on this pointer, the size of an element");
        let span = explicit_type.map_or(pointer.full_span(), |align| align.span);
        let title = format_args!("Promise 'align {size}'");
        context.report(&INTRINSIC_ATTRIBUTE, span, rest).fix(Safety::Unsafe, title, |editor| {
            match explicit_type {
                Some(align) => editor.replace(align.span, format_args!("align {size}")),
                None => editor.replace(pointer.type_span.after(), format_args!(" align {size}")),
            }
        });
    }
    None
}
