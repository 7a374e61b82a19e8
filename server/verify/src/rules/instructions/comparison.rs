//! `icmp` and `fcmp`.

use bstr::ByteSlice;
use itertools::Itertools;
use llvet_ir::{FloatPredicate, IntPredicate, Opcode, Operation, Span, Spanned, Type};
use strum::VariantNames;

use super::InstructionContext;
use crate::rules::stop::{Checked, Reported};
use crate::suggest::nearest;
use crate::{Rule, Safety, Severity};

pub static PREDICATE: Rule = Rule {
    name: "predicate",
    severity: Severity::Error,
    summary: "A comparison has a predicate that does not exist for it.",
    explanation: "`icmp` takes `eq`, `ne`, and orders that start with `s` for signed or `u` for \
        unsigned. The predicates of `fcmp` start with `o` if a NaN makes them false, and with `u` \
        if it makes them true.",
    wrong: "define i1 @f(i32 %x) {\n  %c = icmp lt i32 %x, 0\n  ret i1 %c\n}\n",
    right: "define i1 @f(i32 %x) {\n  %c = icmp slt i32 %x, 0\n  ret i1 %c\n}\n",
};

pub static SIGNED_BOOLEAN_COMPARISON: Rule = Rule {
    name: "signed-boolean-comparison",
    severity: Severity::Hint,
    summary: "A signed `icmp` compares `i1` values.",
    explanation: "Read as signed, `true` is -1, so it is less than `false`. Some back ends also \
        cannot lower comparisons of `i1`. Plain logic says the same without either surprise.",
    wrong: "define i1 @f(i1 %x, i1 %y) {\n  %c = icmp sgt i1 %x, %y\n  ret i1 %c\n}\n",
    right: "define i1 @f(i1 %x, i1 %y) {\n  %not = xor i1 %x, true\n  %c = and i1 %not, %y\n  ret i1 %c\n}\n",
};

impl InstructionContext<'_> {
    pub(super) fn comparison(self) -> Checked {
        let (opcode, lane) = (self.instruction.opcode, self.get_operand_type(0)?.scalar());
        let Spanned { value, span } = self.instruction.details().operation.ok_or(Reported)?;
        let matching_opcode = match lane {
            _ if lane.is_float() => Some(Opcode::FCmp),
            _ if lane.is_integer() || lane.is_pointer() => Some(Opcode::ICmp),
            _ => None,
        };
        if matching_opcode != Some(opcode) {
            return self.report_operands(matching_opcode, span);
        }
        if value == Operation::Unknown {
            let word = self.checker.view.text(span);
            let candidates = predicates(opcode).iter().format(", ");
            let message = format_args!("'{opcode}' has no predicate '{word}'; it has {candidates}");
            let report = self.checker.report(&PREDICATE, span, message);
            for suggestion in meanings(opcode, word) {
                report.change_to(span, suggestion);
            }
            return report.stop();
        }
        if let Some(scope) = self.scope.filter(|_| lane == Type::I1)
            && let Some(predicate) = self.instruction.int_predicate().filter(|it| it.is_signed())
        {
            let message =
                format_args!("'{predicate}' reads 'true' as -1, so it is less than 'false'");
            self.checker.report(&SIGNED_BOOLEAN_COMPARISON, span, message).fix(
                Safety::Optional,
                "Rewrite as logic",
                |editor| editor.rewrite_boolean_comparison(scope.body, self.instruction),
            );
        }
        self.same_operands()
    }

    fn report_operands(self, matching_opcode: Option<Opcode>, word: Span) -> Checked {
        let is_integer = self.instruction.opcode == Opcode::ICmp;
        let report = self
            .unfit(0, if is_integer { "integers or pointers" } else { "floating-point numbers" });
        let Some(opcode) = matching_opcode.filter(|it| self.can_become(*it)) else {
            return report.stop();
        };
        for suggestion in meanings(opcode, self.checker.view.text(word)) {
            report.fix(
                Safety::Unsafe,
                format_args!("Change to '{opcode} {suggestion}'"),
                |editor| {
                    editor.change_opcode(self.instruction, opcode)?;
                    editor.replace(word, suggestion)
                },
            );
        }
        report.stop()
    }
}

fn predicates(opcode: Opcode) -> &'static [&'static str] {
    if opcode == Opcode::ICmp { IntPredicate::VARIANTS } else { FloatPredicate::VARIANTS }
}

/// The suggested predicates for `word`, the most likely first.
fn meanings(opcode: Opcode, word: &[u8]) -> Vec<&'static str> {
    let (word, candidates) = (word.to_ascii_lowercase(), predicates(opcode).iter().copied());
    let mut same_relation: Vec<_> = candidates
        .clone()
        .filter(|candidate| {
            word.ends_with_str(&candidate[candidate.len() - 2..]) && candidate.len() <= 3
        })
        .collect();
    // C's `!=` holds for a NaN, and its other comparisons do not.
    same_relation.sort_by_key(|candidate| {
        (candidate.as_bytes() != word, *candidate != "une", candidate.starts_with('u'))
    });
    if same_relation.is_empty() {
        nearest(&word, candidates).into_iter().collect()
    } else {
        same_relation
    }
}
