//! The operands of terminators and of `catchpad`.

use llvet_edit::Editor;
use llvet_ir::{AttributeKind, Feature, Opcode, Operand, Type, Value, find_attribute};
use num_bigint::BigInt;
use rustc_hash::FxHashMap;

use super::InstructionContext;
use super::operand::INVALID_OPERAND;
use crate::rules::constants::fold::{Literal, literal};
use crate::rules::constants::scalar::fits;
use crate::rules::stop::{Checked, Reported};
use crate::{Rule, Safety, Scope, Severity};

pub static RETURN_TYPE: Rule = Rule {
    name: "return-type",
    severity: Severity::Error,
    summary: "A `ret` does not give the type that its function returns.",
    explanation: "Nothing is converted by itself. Convert the value with a cast, or change the \
        function's result type.",
    wrong: "define i32 @f(i64 %x) {\n  ret i64 %x\n}\n",
    right: "define i32 @f(i64 %x) {\n  %y = trunc i64 %x to i32\n  ret i32 %y\n}\n",
};

pub static SWITCH_CASE: Rule = Rule {
    name: "switch-case",
    severity: Severity::Error,
    summary: "A case of a `switch` is not a number of the right type, or comes twice.",
    explanation: "Each case is an integer constant of the type that is switched on. Numbers are \
        cut to that width before they are compared, so `i8 255` and `i8 -1` are the same case.",
    wrong: "define void @f(i8 %x) {\n  switch i8 %x, label %b [ i8 1, label %b i8 1, label %b ]\nb:\n  ret void\n}\n",
    right: "define void @f(i8 %x) {\n  switch i8 %x, label %b [ i8 1, label %b i8 2, label %b ]\nb:\n  ret void\n}\n",
};

impl InstructionContext<'_> {
    pub(super) fn check_catch_arguments(self) -> Checked {
        let feature = Feature::RestrictedCatchArguments;
        let Some(scope) = self.scope.filter(|_| self.checker.version().has(feature)) else {
            return Ok(());
        };
        for argument in &self.instruction.operands[1..] {
            let is_allowed = match (scope.body.definition_of(argument), argument.local()) {
                (Some(definition), _) => {
                    matches!(definition.opcode, Opcode::Alloca | Opcode::Invalid)
                }
                // An undefined local has been reported.
                (None, Some(local)) => scope.body[local].ty.is_unknown(),
                (None, None) => argument.metadata().is_none(),
            };
            if !is_allowed {
                let message = format!(
                    "since LLVM {}, an argument of 'catchpad' must be a constant or an 'alloca'",
                    feature.versions().start()
                );
                self.checker.report_for_version(&INVALID_OPERAND, argument.span, message);
            }
        }
        Ok(())
    }

    pub(super) fn ret(self) -> Checked {
        let scope = self.scope.ok_or(Reported)?;
        let (expected, value) = (scope.result_type(), self.instruction.operands.first());
        let (found, span) = value
            .map_or((&Type::VOID, self.get_explicit_type().span), |it| (&it.ty, it.full_span()));
        if found.agrees(expected) {
            return Ok(());
        }
        // If all returns have the same type, the only error is in the function's header.
        let first = scope.common_return().filter(|_| expected != Type::VOID);
        if first.is_some_and(|first| first != self.instruction.span) {
            return Err(Reported);
        }
        let subject = if first.is_some() { "every 'ret'" } else { "this" };
        let needs_value = value.is_some() && expected != Type::VOID && !expected.is_pointer();
        let advice = if needs_value { self.suggest_load(0) } else { String::new() };
        let message = format_args!(
            "{subject} returns '{found}', but '@{}' returns '{expected}'{advice}",
            scope.global.name
        );
        let report = self.checker.report(&RETURN_TYPE, span, message);
        report.related(scope.global.value_type.span, "the function's result type");
        if expected == Type::VOID {
            report.fix_by_replacing(Safety::Unsafe, "Return nothing", span, "void");
        } else if value.is_some() {
            if first.is_none() {
                self.add_conversion_fix(&report, 0, expected);
            }
            let title = format_args!("Make the function return '{found}'");
            report.fix(Safety::Unsafe, title, |editor| change_result(editor, scope, found));
        } else if self.checker.view.is_sized(expected) {
            report.fix_by_replacing(
                Safety::Unsafe,
                "Return 'poison'",
                span,
                format_args!("{expected} poison"),
            );
        }
        report.stop()
    }

    pub(super) fn branch(self) -> Checked {
        if self.instruction.operands.len() > 1 {
            self.expect_type(0, &Type::I1, "as its condition")?;
        }
        self.destinations()
    }

    pub(super) fn destinations(self) -> Checked {
        let Some(wrong) = self.instruction.destinations().find(|it| !it.ty.agrees(&Type::LABEL))
        else {
            return Ok(());
        };
        let opcode = self.instruction.opcode;
        let message =
            format_args!("'{opcode}' needs a 'label' to go to, but this is '{}'", wrong.ty);
        self.checker.report(&INVALID_OPERAND, wrong.type_span, message).stop()
    }

    pub(super) fn switch(self) -> Checked {
        let (checker, ty) = (self.checker, self.get_operand_type(0)?);
        if !ty.is_integer() {
            let report = self.unfit(0, "an integer");
            self.add_load_fix(&report, Type::is_integer);
            return report.stop();
        }
        let mut outcome = self.destinations();
        let cases = self.instruction.operands.iter().enumerate().skip(2).step_by(2);
        let mut seen = FxHashMap::default();
        for (index, case) in cases.filter(|(_, case)| !case.is_unknown()) {
            let number = literal(checker.view, case);
            if number == Literal::No && !matches!(case.value, Value::Global(_)) {
                outcome = checker
                    .report(&SWITCH_CASE, case.span, "a case must be a constant number")
                    .stop();
            } else if case.ty != ty {
                let message =
                    format_args!("this case is '{}', but the switch is on '{ty}'", case.ty);
                let report = checker.report(&SWITCH_CASE, case.type_span, message);
                if matches!(case.value, Value::Integer(_)) {
                    self.add_conversion_fix(&report, index, ty);
                }
                outcome = report.stop();
            } else if let Some(number) = case_number(number, &case.value) {
                let first = *seen.entry(number.clone()).or_insert(case.span);
                if first != case.span {
                    let message = format_args!("this switch has a case for {number} already");
                    checker
                        .report(&SWITCH_CASE, case.span, message)
                        .related(first, "the first case");
                }
            }
        }
        outcome
    }
}

/// Integers wider than 128 bits are not folded, so their source literals are compared.
fn case_number(folded: Literal, literal: &Value) -> Option<BigInt> {
    match (folded, literal) {
        (Literal::Yes(number), _) => Some(number.into()),
        (_, Value::Integer(number)) => Some((*number).into()),
        (_, Value::BigInteger(number)) => Some(BigInt::clone(number)),
        _ => None,
    }
}

/// Changes the return type to `ty`. Fails on a conflicting `ret`, use or attribute, or an unsized
/// `ty`.
fn change_result(editor: &mut Editor, scope: &Scope, ty: &Type) -> Option<()> {
    editor.reserve_job(scope.global.span, ty)?;
    let is_used = editor.is_used_in_a_function(&scope.global.name);
    let mut returns = scope.body.instructions.iter().filter(|it| it.opcode == Opcode::Ret);
    // A compound constant has not been checked against its type yet.
    let has_type =
        |value: &Operand| value.ty == ty && value.inner_operands().is_empty() && fits(value, ty);
    let is_unanimous = returns.all(|it| it.operands.first().is_some_and(has_type));
    let attributes = &scope.function.attributes;
    let has_attributes = !attributes.result().is_empty()
        || find_attribute(attributes.all(), AttributeKind::Returned).is_some();
    (is_unanimous && !is_used && !has_attributes && editor.view.is_sized(ty)).then_some(())?;
    editor.replace(scope.global.value_type.span, ty)
}
