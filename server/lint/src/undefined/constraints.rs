//! Values that violate an attribute or the metadata of the same meaning.

use std::fmt::Display;

use llvet_analysis::{Evaluator, Known, Step, sign_extend, truncate};
use llvet_db::View;
use llvet_ir::{Attachment, AttachmentKind, Attribute, AttributeKind, Span};
use llvet_verify::{Rule, Safety, Severity};

use super::access::{self, Access};
use super::reporter::Reporter;
use super::value::ValueSummary;
use super::{alignment, poison};

pub static VIOLATED_CONSTRAINT: Rule = Rule {
    name: "violated-constraint",
    severity: Severity::Warning,
    summary: "A value violates `nonnull`, `range`, `align` or an `llvm.assume`.",
    explanation: "An argument, a result or a loaded value that violates its attribute or metadata \
        becomes poison, and with `noundef` the behavior is undefined. So is a false assumption.",
    wrong: "declare void @g(ptr nonnull)\n\ndefine void @f() {\n  call void @g(ptr null)\n  ret void\n}\n",
    right: "declare void @g(ptr)\n\ndefine void @f() {\n  call void @g(ptr null)\n  ret void\n}\n",
};

pub enum Constraint {
    NoUndef,
    NonNull,
    /// With the span of the number, if a fix may lower it.
    Align(u64, Option<Span>),
    Dereferenceable {
        size: u64,
        allows_null: bool,
    },
    /// The callee may write this many bytes. Passes replace the pointer by poison if it does not.
    StructResult(u64),
    /// Half-open ranges of `width` bits, which may wrap.
    Range {
        width: u32,
        bounds: Vec<(u128, u128)>,
    },
}

impl Constraint {
    fn from_attribute(view: &View, attribute: &Attribute) -> Option<Self> {
        let get_type_size = || Some(view.target_layout(attribute.ty()?.value)?.size);
        Some(match attribute.kind {
            AttributeKind::NoUndef => Self::NoUndef,
            AttributeKind::NonNull => Self::NonNull,
            AttributeKind::Align => {
                Self::Align(attribute.unsigned()?, Some(attribute.arguments[0].span))
            }
            AttributeKind::Dereferenceable | AttributeKind::DereferenceableOrNull => {
                let allows_null = attribute.kind == AttributeKind::DereferenceableOrNull;
                Self::Dereferenceable { size: attribute.unsigned()?, allows_null }
            }
            AttributeKind::ByVal => {
                Self::Dereferenceable { size: get_type_size()?, allows_null: false }
            }
            AttributeKind::StructRet => Self::StructResult(get_type_size()?),
            AttributeKind::Range => {
                let get_bound =
                    |index: usize| Some(attribute.arguments.get(index)?.to_i128()?.cast_unsigned());
                let width = attribute.ty()?.scalar_bits()?;
                Self::Range { width, bounds: vec![(get_bound(1)?, get_bound(2)?)] }
            }
            _ => return None,
        })
    }

    fn from_attachment(view: &View, attachment: &Attachment) -> Option<Self> {
        let get_operands = || Some(&view.resolve(&attachment.node)?.operands);
        let get_number = || u64::try_from(get_operands()?.first()?.operand()?.unsigned()?).ok();
        Some(match attachment.kind {
            AttachmentKind::Noundef => Self::NoUndef,
            AttachmentKind::Nonnull => Self::NonNull,
            AttachmentKind::Align => Self::Align(get_number()?, None),
            AttachmentKind::Dereferenceable | AttachmentKind::DereferenceableOrNull => {
                let allows_null = attachment.kind == AttachmentKind::DereferenceableOrNull;
                Self::Dereferenceable { size: get_number()?, allows_null }
            }
            AttachmentKind::Range => {
                let operands = get_operands()?;
                let bounds = operands.as_chunks().0.iter().map(|[lower, upper]| {
                    lower.operand()?.unsigned().zip(upper.operand()?.unsigned())
                });
                let width = operands.first()?.operand()?.ty.scalar_bits()?;
                Self::Range { width, bounds: bounds.collect::<Option<_>>()? }
            }
            _ => return None,
        })
    }
}

/// A value that constraints apply to.
pub struct Subject<'s> {
    pub value: &'s ValueSummary,
    pub span: Span,
    /// A noun, such as "argument".
    pub role: &'static str,
}

impl Subject<'_> {
    /// Reports the first of `attributes` that the value violates, and returns whether there is one.
    pub fn check_attributes<'t>(
        &self,
        reporter: &Reporter,
        attributes: impl IntoIterator<Item = &'t Attribute>,
    ) -> bool {
        // Nearly every argument in clang's output has `noundef`, and many have `nonnull`.
        let may_be_violated = |attribute: &&Attribute| match attribute.kind {
            AttributeKind::NoUndef => matches!(self.value, ValueSummary::Undefined(_)),
            AttributeKind::NonNull => matches!(self.value, ValueSummary::Null(_)),
            _ => true,
        };
        !matches!(self.value, ValueSummary::Unknown)
            && attributes.into_iter().filter(may_be_violated).any(|attribute| {
                Constraint::from_attribute(reporter.view, attribute)
                    .is_some_and(|it| self.check(reporter, &it, attribute.span))
            })
    }

    /// Reports if the value violates `constraint`, which is at `source`. Returns whether it does.
    pub fn check(&self, reporter: &Reporter, constraint: &Constraint, source: Span) -> bool {
        let Self { value, span, role } = *self;
        let report = |description: &dyn Display| {
            let text = reporter.view.text(source);
            let message = format_args!("this {role} is {description}, which violates '{text}'");
            reporter.report(&VIOLATED_CONSTRAINT, (span, 0), span, message, |report| {
                report.related(source, "required here");
            });
            true
        };
        match (constraint, value) {
            (Constraint::NoUndef, ValueSummary::Undefined(undefined)) => {
                poison::report(
                    reporter,
                    undefined,
                    span,
                    format_args!("this 'noundef' {role}"),
                    Some(source),
                );
                true
            }
            (Constraint::NonNull, ValueSummary::Null(Some(0))) => report(&"null"),
            (&Constraint::Align(required, _), &ValueSummary::Bits(address)) => {
                !address.is_multiple_of(required.into())
                    && report(&format_args!("the address {address}"))
            }
            (&Constraint::Align(required, number), ValueSummary::Pointer(address)) => {
                alignment::check(reporter, address, required, span, role, |report, actual| {
                    report.related(source, "required here");
                    if let Some(number) = number {
                        let title = format_args!("Lower the alignment to {actual}");
                        report.fix_by_replacing(Safety::Unsafe, title, number, actual);
                    }
                })
            }
            (
                Constraint::Dereferenceable { allows_null: true, .. },
                ValueSummary::Null(Some(0)),
            ) => false,
            (Constraint::StructResult(_), ValueSummary::Undefined(it)) if it.is_poison => false,
            (
                &Constraint::Dereferenceable { size: size @ 1.., .. }
                | &Constraint::StructResult(size @ 1..),
                _,
            ) => {
                let operation = match role {
                    "argument" => "dereferenceable argument",
                    _ => "dereferenceable range",
                };
                let size = Some(size.into());
                let access =
                    Access { span, size, operation, is_volatile: false, requirement: Some(source) };
                access::check(reporter, value, &access)
            }
            (
                &Constraint::Range { width: width @ ..=u128::BITS, ref bounds },
                &ValueSummary::Bits(bits),
            ) => {
                let is_outside = |&(lower, upper): &(u128, u128)| {
                    truncate(bits.wrapping_sub(lower), width)
                        >= truncate(upper.wrapping_sub(lower), width)
                };
                bounds.iter().all(is_outside) && report(&sign_extend(bits, width))
            }
            _ => false,
        }
    }
}

pub fn check_return(reporter: &Reporter, evaluator: &Evaluator, step: &Step) {
    if let ([operand], &[value]) = (&*step.instruction.operands, step.operands) {
        let value = &ValueSummary::new(evaluator, value, &operand.ty);
        let subject = Subject { value, span: operand.span, role: "return value" };
        subject.check_attributes(reporter, reporter.function.attributes.result());
    }
}

/// Checks the result of a load against its metadata.
pub fn check_attachments(reporter: &Reporter, evaluator: &Evaluator, step: &Step) {
    let instruction = step.instruction;
    if step.result == Known::Unknown || instruction.attachments.is_empty() {
        return;
    }
    let value = &ValueSummary::new(evaluator, step.result, &instruction.ty);
    let subject = Subject { value, span: instruction.opcode_span(), role: "loaded value" };
    let is_violated = |attachment: &Attachment| {
        Constraint::from_attachment(reporter.view, attachment)
            .is_some_and(|it| subject.check(reporter, &it, attachment.name_span))
    };
    if !matches!(value, ValueSummary::Unknown) {
        _ = instruction.attachments.iter().any(is_violated);
    }
}
