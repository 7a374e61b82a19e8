//! `getelementptr`, `extractvalue` and `insertvalue`.

use llvet_db::StructBody;
use llvet_ir::{Feature, Opcode, Operand, Span, Spanned, Type, TypeKind, Value};
use num_bigint::BigInt;

use super::InstructionContext;
use crate::rules::constants::fold::{Literal, literal};
use crate::rules::downgrade::constants::add_in_range_fix;
use crate::rules::stop::accept_or_downgrade;
use crate::rules::stop::{Checked, Reported, require};
use crate::rules::types::sized::{self, Needed, UNSIZED_TYPE};
use crate::{Rule, Safety, Severity};

pub static INVALID_INDEX: Rule = Rule {
    name: "invalid-index",
    severity: Severity::Error,
    summary: "An index does not lead to a part of the type.",
    explanation: "The first index of `getelementptr` steps over whole values, and each further one \
        goes into an array, a vector or a struct; it never follows a pointer. A field is chosen by \
        an `i32` constant, counted from 0. The indices of `extractvalue` and `insertvalue` must \
        lie inside their array or struct.",
    wrong: "define ptr @f(ptr %p) {\n  %q = getelementptr { i8, i8 }, ptr %p, i32 0, i32 2\n  ret ptr %q\n}\n",
    right: "define ptr @f(ptr %p) {\n  %q = getelementptr { i8, i8 }, ptr %p, i32 0, i32 1\n  ret ptr %q\n}\n",
};

impl<'a> InstructionContext<'a> {
    pub(super) fn member(self) -> Checked {
        let (checker, whole) = (self.checker, self.operand(0));
        self.expect(0, Type::is_aggregate, "a struct or an array")?;
        let mut ty = &whole.ty;
        for index in &self.instruction.details().indices {
            sized::require_definition(checker, Spanned { value: ty, span: index.span })?;
            match checker.view.member(ty, index.value) {
                Some(member) => ty = member,
                None => return self.report_missing(ty, index.span),
            }
        }
        match self.instruction.opcode {
            Opcode::InsertValue => self.expect_type(1, ty, "like the part that it replaces"),
            _ => Ok(()),
        }
    }

    pub(super) fn element_pointer(self) -> Checked {
        self.expect(0, |ty| ty.scalar().is_pointer(), "a pointer as its base")?;
        let operands = &self.instruction.operands;
        let mut lanes = operands[0].ty.lanes();
        for (index, operand) in operands.iter().enumerate().skip(1) {
            self.expect(index, |ty| ty.scalar().is_integer(), "integers as its indices")?;
            match (lanes, operand.ty.lanes()) {
                // In a constant expression, LLVM ignores whether the vectors are scalable.
                (Some(first), Some(other)) if self.scope.is_none() && first.0 == other.0 => {}
                (Some(first), Some(other)) if first != other => {
                    return self.unfit(index, "vectors of one length").stop();
                }
                (first, other) => lanes = first.or(other),
            }
        }
        self.source_type()?;
        operands
            .iter()
            .skip(2)
            .try_fold(self.get_explicit_type().value, |ty, index| self.step(ty, index))?;
        self.in_range()
    }

    fn source_type(self) -> Checked {
        let (checker, explicit_type) = (self.checker, self.get_explicit_type());
        if self.instruction.operands.len() > 1 {
            sized::require_size(checker, explicit_type, Needed::WhileParsing)?;
        } else if self.scope.is_some() {
            sized::require_size(checker, explicit_type, Needed::AtTheEnd)?;
        }
        match self.scope {
            Some(_)
                if explicit_type.is_struct() && checker.view.is_scalable(explicit_type.value) =>
            {
                let message = "'getelementptr' cannot index a struct of scalable vectors";
                checker.report(&UNSIZED_TYPE, explicit_type.span, message).stop()
            }
            None if checker.view.is_scalable(explicit_type.value) => require(
                checker,
                Feature::ScalableConstantOffsets,
                &UNSIZED_TYPE,
                explicit_type.span,
            ),
            _ => Ok(()),
        }
    }

    /// The element type of `ty` that `index` selects.
    fn step(self, ty: &'a Type, index: &Operand) -> Checked<&'a Type> {
        let (checker, view) = (self.checker, self.checker.view);
        match ty.kind() {
            TypeKind::Unknown => return Ok(ty),
            TypeKind::Array { element, .. } => return Ok(element),
            TypeKind::Vector { element, .. } => {
                return self.require_addressable_lanes(ty, index).map(|()| element);
            }
            _ if !ty.is_struct() => return self.report_missing(ty, index.full_span()),
            _ if index.is_unknown() => return Err(Reported),
            _ => {}
        }
        let number = match &index.value {
            Value::Zero => Literal::Yes(0),
            Value::Aggregate(..) | Value::Splat(_) => {
                let lanes = index.inner_operands().iter().map(|lane| literal(view, lane));
                lanes
                    .reduce(|all, next| if all == next { all } else { Literal::No })
                    .unwrap_or(Literal::No)
            }
            _ => literal(view, index),
        };
        let is_i32 = index.ty.scalar() == Type::I32 && !matches!(index.ty.lanes(), Some((_, true)));
        let field = |number| view.member(ty, u64::try_from(number).ok()?);
        match number {
            Literal::Yes(number) if is_i32 => {
                field(number).map_or_else(|| self.report_missing(ty, index.span), Ok)
            }
            Literal::Perhaps if is_i32 => Ok(&Type::UNKNOWN),
            _ => {
                let message = format_args!("a field of '{ty}' must be chosen by an 'i32' constant");
                let report = checker.report(&INVALID_INDEX, index.full_span(), message);
                if matches!(index.value, Value::Integer(number) if field(number.into()).is_some()) {
                    report.fix_by_replacing(
                        Safety::Safe,
                        "Change to 'i32'",
                        index.type_span,
                        "i32",
                    );
                }
                report.stop()
            }
        }
    }

    /// LLVM checks this on instructions only, not on constant expressions.
    fn require_addressable_lanes(self, vector: &Type, index: &Operand) -> Checked {
        let checker = self.checker;
        let is_checked =
            self.scope.is_some() && checker.version().has(Feature::ByteAddressableLanes);
        let lane = checker.view.layout(vector.scalar());
        if !is_checked || lane.is_none_or(|lane| lane.bits.is_multiple_of(8)) {
            return Ok(());
        }
        let message = format!(
            "since LLVM {}, an index cannot go into '{vector}', whose lanes are not whole bytes",
            Feature::ByteAddressableLanes.versions().start()
        );
        checker.report_for_version(&INVALID_INDEX, index.full_span(), message).stop()
    }

    fn report_missing<T>(self, ty: &Type, index: Span) -> Checked<T> {
        let count = match (ty.kind(), self.checker.view.struct_body(ty)) {
            (TypeKind::Array { length, .. }, _) => Some(*length),
            (_, Some(StructBody::Fields { fields, .. })) => Some(fields.len() as u64),
            _ => None,
        };
        let message = match count {
            Some(0) => format!("this index goes into '{ty}', which is empty"),
            Some(count) => format!("the indices of '{ty}' run from 0 to {}", count - 1),
            None if ty.is_pointer() => "an index cannot go through a pointer: load it first".into(),
            None => format!("one index too many: '{ty}' is not a struct or array"),
        };
        self.checker.report(&INVALID_INDEX, index, message).stop()
    }

    fn in_range(self) -> Checked {
        let (checker, details) = (self.checker, self.instruction.details());
        if let Some(keyword) = details.in_range_index {
            let report = match checker.version().has(Feature::InRangeIndex) {
                true if keyword.start > self.operand(0).span.start => return Ok(()),
                true => {
                    let message = "'inrange' goes before an index, not before the base";
                    checker.report(&INVALID_INDEX, keyword, message)
                }
                false => checker.report_unsupported(&INVALID_INDEX, keyword, Feature::InRangeIndex),
            };
            return report
                .fix(Safety::Safe, "Remove 'inrange'", |editor| editor.delete_word(keyword))
                .stop();
        }
        let Some([start, end]) = details.in_range.as_deref() else { return Ok(()) };
        let span = start.span.to(end.span);
        if !accept_or_downgrade(checker, Feature::InRangeOffsets, &INVALID_INDEX, span, |report| {
            add_in_range_fix(report, self.instruction, span);
        }) {
            return Ok(());
        }
        let space = self.get_operand_type(0)?.address_space().unwrap_or(0);
        // The offsets are truncated to the index width and interpreted as signed.
        let half = BigInt::from(1) << (checker.view.data_layout().pointer(space).index_bits - 1);
        let offset = |bound: &BigInt| (bound + &half) & ((&half << 1) - 1);
        if offset(start) >= offset(end) {
            return checker
                .report(&INVALID_INDEX, span, "the range must end after its start")
                .stop();
        }
        Ok(())
    }
}
