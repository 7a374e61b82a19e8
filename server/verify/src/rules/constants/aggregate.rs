//! Arrays, strings, vectors and structs.

use bstr::ByteSlice;
use llvet_db::StructBody;
use llvet_edit::Editor;
use llvet_ir::{AggregateKind, Feature, Operand, Span, StringLiteral, Type, TypeKind};

use super::scalar::respell;
use super::{ConstantContext, Constants, explicit_type, has_type_mismatch};
use crate::rules::downgrade::constants::add_splat_fix;
use crate::rules::stop::{Checked, accept_or_downgrade};
use crate::rules::types::sized;
use crate::{Rule, Safety, Severity, counted};

pub static AGGREGATE_CONSTANT: Rule = Rule {
    name: "aggregate-constant",
    severity: Severity::Error,
    summary: "An array, string, vector or struct constant does not match its type.",
    explanation: "The constant needs the brackets of its type, and one element of the right type \
        for each index. A `c\"…\"` string is an array of `i8` in which `\\0A` is one byte, and no \
        terminator is added.",
    wrong: "@s = constant [2 x i8] c\"hi\\00\"\n",
    right: "@s = constant [3 x i8] c\"hi\\00\"\n",
};

impl Constants<'_> {
    pub(super) fn aggregate(self, whole: &Operand, kind: AggregateKind) -> Checked {
        let (length, element) = match (kind, whole.ty.kind()) {
            (AggregateKind::Array, TypeKind::Array { length, element }) => (*length, element),
            (AggregateKind::Vector, TypeKind::Vector { lanes, scalable: false, element }) => {
                if let TypeKind::Target { .. } = element.kind() {
                    return self.report_wrong_kind(whole, "a list of lanes");
                }
                (u64::from(*lanes), element)
            }
            (AggregateKind::Struct | AggregateKind::PackedStruct, _) => {
                return self.structure(whole, kind);
            }
            (AggregateKind::Array, _) => {
                return self.report_wrong_kind(whole, "an array");
            }
            (AggregateKind::Vector, _) => {
                return self.report_wrong_kind(whole, "a vector of fixed length");
            }
        };
        let count = self.length(whole, length, whole.element_count(), "element");
        if let Some(first) = whole.element(0)
            && !first.ty.agrees(element)
            && whole.element_count() > 1
            && whole.elements().all(|other| other.ty == first.ty)
        {
            let message = format_args!(
                "the elements are '{}', but '{}' holds '{element}'",
                first.ty, whole.ty
            );
            return self.checker.report(&AGGREGATE_CONSTANT, first.type_span, message).stop();
        }
        self.elements(whole, std::iter::repeat(element)).and(count)
    }

    pub(super) fn string(self, whole: &Operand, string: &StringLiteral) -> Checked {
        match whole.ty.kind() {
            TypeKind::Array { length, element }
                if matches!(element.kind(), TypeKind::Integer(8) | TypeKind::Byte(8)) =>
            {
                let (byte_count, has_literal_backslash) = string.measure();
                if has_literal_backslash
                    && let Some(result) = self.check_c_escapes(whole, *length, byte_count)
                {
                    return result;
                }
                self.length(whole, *length, byte_count, "byte")
            }
            _ => self.report_wrong_kind(whole, "an array of 'i8'"),
        }
    }

    pub(super) fn splat(self, whole: &Operand, lane: &Operand) -> Checked {
        let keyword = Span { end: whole.span.start + "splat".len() as u32, ..whole.span };
        if !whole.ty.is_vector() {
            return self.report_wrong_kind(whole, "a vector");
        }
        let lane_result = self.elements(whole, [whole.ty.scalar()]);
        accept_or_downgrade(
            self.checker,
            Feature::Splats,
            &AGGREGATE_CONSTANT,
            keyword,
            |report| {
                // Expanding would repeat an error in the lane, so that is fixed first.
                if lane_result.is_ok() {
                    add_splat_fix(report, whole, lane);
                }
            },
        );
        lane_result
    }

    fn structure(self, whole: &Operand, kind: AggregateKind) -> Checked {
        let (checker, ty, element_count) = (self.checker, &whole.ty, whole.element_count());
        let body = checker.view.struct_body_at(ty, whole.span);
        if let Some(StructBody::Opaque) = body {
            // Until it is defined, a struct has no fields and is not packed.
            if kind == AggregateKind::Struct && element_count == 0 {
                return Ok(());
            }
            sized::require_definition(checker, explicit_type(whole))?;
        }
        let (fields, packed) = match body {
            Some(StructBody::Fields { fields, packed }) => (fields, packed),
            Some(_) => return self.check_elements(whole),
            None => return self.report_wrong_kind(whole, "a struct"),
        };
        if fields.len() != element_count {
            let found = counted(element_count, "field");
            let message =
                format_args!("this constant has {found}, but '{ty}' has {}", fields.len());
            return checker.report(&AGGREGATE_CONSTANT, whole.span, message).stop();
        }
        if packed != (kind == AggregateKind::PackedStruct) {
            let (state, brackets) =
                if packed { ("packed", "<{ }>") } else { ("not packed", "{ }") };
            let message =
                format_args!("'{ty}' is {state}, so its constants are written in '{brackets}'");
            let report = checker.report(&AGGREGATE_CONSTANT, whole.span, message);
            report.fix(Safety::Unsafe, format_args!("Use '{brackets}'"), |editor| {
                let (start, end) = (whole.span.before(), whole.span.after());
                if packed {
                    editor.replace(start, '<').and(editor.replace(end, '>'))
                } else {
                    editor.delete(Span { end: start.end + 1, ..start })?;
                    editor.delete(Span { start: end.start - 1, ..end })
                }
            });
            return report.stop();
        }
        self.elements(whole, fields)
    }

    fn elements<'e>(
        self,
        whole: &Operand,
        expected_types: impl IntoIterator<Item = &'e Type>,
    ) -> Checked {
        let mut outcome = Ok(());
        let mut expected_types = expected_types.into_iter();
        whole.for_each_element(
            #[inline(always)]
            |element| {
                let Some(expected) = expected_types.next() else { return };
                let result = match element.ty.agrees(expected) || has_type_mismatch(None, element) {
                    true => self.check(element),
                    false => self.report_element_type(whole, element, expected),
                };
                if result.is_err() {
                    outcome = result;
                }
            },
        );
        outcome
    }

    #[cold]
    fn report_element_type(self, whole: &Operand, element: &Operand, expected: &Type) -> Checked {
        let message =
            format_args!("this is '{}', but '{}' holds '{expected}' here", element.ty, whole.ty);
        let report = self.checker.report(&AGGREGATE_CONSTANT, element.type_span, message);
        if let Some(text) = respell(self.checker.view, element, expected) {
            let text = format!("{expected} {text}");
            report.change_to(element.full_span(), &text);
        }
        report.stop()
    }

    fn length(self, whole: &Operand, expected: u64, found: usize, unit: &str) -> Checked {
        if expected == found as u64 {
            return Ok(());
        }
        let (ty, count) = (&whole.ty, counted(found, unit));
        let message = format_args!("this constant has {count}, but '{ty}' has {expected}");
        let report = self.checker.report(&AGGREGATE_CONSTANT, whole.span, message);
        if self.is_initializer(whole) {
            report.fix(Safety::Unsafe, format_args!("Change the length to {found}"), |editor| {
                change_length(editor, whole, found)
            });
        }
        report.stop()
    }

    /// Whether `operand` is all of a global's initializer, so that only it depends on its type.
    pub(super) fn is_initializer(self, operand: &Operand) -> bool {
        matches!(self.context, ConstantContext::Global(root) if root.span == operand.span)
    }

    fn report_wrong_kind(self, whole: &Operand, what: &str) -> Checked {
        let message = format_args!("this constant is {what}, but the type here is '{}'", whole.ty);
        self.checker.report(&AGGREGATE_CONSTANT, whole.span, message).stop()
    }
}

/// Changes the length in the type annotation of the array or vector `whole`.
pub(super) fn change_length(editor: &mut Editor, whole: &Operand, length: usize) -> Option<()> {
    let text = editor.module.text(whole.type_span);
    let start = text.find_not_byteset("[< \t").filter(|at| text[*at].is_ascii_digit())?;
    let end = start + text[start..].find_not_byteset("0123456789")?;
    let [start, end] = [start, end].map(|at| whole.type_span.start + at as u32);
    editor.replace(Span { start, end, ..whole.type_span }, length)
}
