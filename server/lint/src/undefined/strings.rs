//! The strings that the C library reads.

use llvet_analysis::{Evaluator, Object, Origin, Step, StringContents};
use llvet_ir::{Operand, Span, Type, Value};
use llvet_verify::{Report, Rule, Safety, Severity, counted};

use super::access::{self, Access};
use super::poison;
use super::reporter::Reporter;
use super::value::{Undefined, ValueSummary};

pub static UNTERMINATED_STRING: Rule = Rule {
    name: "unterminated-string",
    severity: Severity::Warning,
    summary: "A string without a null terminator is passed to the C library.",
    explanation: "`c\"…\"` adds no terminator, so the function reads past the end of the array.",
    wrong: "@s = constant [2 x i8] c\"hi\"\n\ndeclare i32 @puts(ptr)\n\n\
        define void @f() {\n  call i32 @puts(ptr @s)\n  ret void\n}\n",
    right: "@s = constant [3 x i8] c\"hi\\00\"\n\ndeclare i32 @puts(ptr)\n\n\
        define void @f() {\n  call i32 @puts(ptr @s)\n  ret void\n}\n",
};

/// Checks the string that argument `index` points to, and returns its bytes if they are known.
pub fn read(
    reporter: &Reporter,
    evaluator: &mut Evaluator,
    step: &Step,
    index: usize,
) -> Option<Vec<u8>> {
    let (operand, value) = (&step.instruction.operands[index + 1], step.operands[index + 1]);
    let span = operand.span;
    let access = Access {
        span,
        size: None,
        operation: "read of a string",
        is_volatile: false,
        requirement: None,
    };
    if access::check(reporter, &ValueSummary::new(evaluator, value, &operand.ty), &access) {
        return None;
    }
    let pointer = value.pointer()?;
    match evaluator.read_string(pointer, span)? {
        StringContents::Terminated(bytes) => return Some(bytes),
        StringContents::Undefined(byte) => {
            poison::report(
                reporter,
                &Undefined::find(evaluator, byte)?,
                span,
                "a byte of this string",
                None,
            );
        }
        StringContents::Unterminated => {
            let object = evaluator.get_object(pointer.object);
            let definition = object.extent.span;
            let message = format_args!(
                "{} has no null terminator in its {}, so '{}' reads past its end",
                reporter.quote(definition),
                counted(object.extent.size?, "byte"),
                reporter.view.text(step.instruction.operands[0].span)
            );
            reporter.report(&UNTERMINATED_STRING, (definition, 0), span, message, |report| {
                add_fix(report.related(definition, "defined here"), object);
            });
        }
    }
    None
}

fn add_fix(report: &Report, object: &Object) {
    if let Origin::Global(global) = object.origin
        && let Some(Operand { value: Value::String(string), span, .. }) =
            object.get_constant_contents()
    {
        report.fix(Safety::Unsafe, r"Append '\00'", |editor| {
            editor
                .replace(global.value_type.span, Type::array(string.len() as u64 + 1, Type::I8))?;
            editor.replace(Span { start: span.end - 1, ..*span }, r#"\00""#)
        });
    }
}
