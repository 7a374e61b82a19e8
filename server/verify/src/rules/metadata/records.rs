//! The structure of debug records, and that a module does not mix them with `llvm.dbg.*` calls.

use bstr::ByteSlice;
use llvet_ir::{Call, DebugRecord, DebugRecordKind, Feature, Instruction, Metadata, Opcode, Span};
use strum::IntoEnumIterator;

use super::fields::{reject_argument_list, too_new};
use super::reader::{Reader, is_node};
use crate::counted;
use crate::rules::downgrade::debug_records;
use crate::suggest::{did_you_mean, nearest};
use crate::{Checker, Facts, NewerFeature, Rule, Scope, Severity};

pub static DEBUG_RECORD: Rule = Rule {
    name: "debug-record",
    severity: Severity::Error,
    summary: "A debug record has an unknown name or the wrong operands.",
    explanation: "`#dbg_value` and `#dbg_declare` take a value, a variable, an expression and a \
        location, and `#dbg_label` a label and a location. A module has either records or calls \
        of `llvm.dbg.value`, `declare` and `assign`, never both.",
    wrong: "define void @f(i32 %x) {\n  #dbg_value(i32 %x, !DIExpression())\n  ret void\n}\n",
    right: "define void @f(i32 %x) {\n  ret void\n}\n",
};

/// A function's first debug record.
struct FirstRecord(Span);

/// A function's first call that is equivalent to a debug record.
struct FirstCall(Span);

/// `value` for a call of `llvm.dbg.value`.
pub fn debug_callee(instruction: &Instruction) -> Option<&[u8]> {
    instruction.as_call()?.callee.global()?.bytes().strip_prefix(b"llvm.dbg.")
}

/// Whether LLVM deletes the instruction unverified: an old `llvm.dbg.value` with a nonzero offset.
pub fn is_deleted_debug_call(instruction: &Instruction) -> bool {
    matches!(&*instruction.operands, [_, _, offset, _, _] if offset.ty.is_integer() && offset.signed() != Some(0))
        && debug_callee(instruction) == Some(b"value")
}

pub fn check(checker: &Checker, scope: &Scope, calls: &[(usize, Call)]) {
    let records = scope.body.records.iter();
    let valid = records.filter(|record| check_record(checker, record));
    match valid.reduce(|first, _| first) {
        Some(record) if checker.version().has(Feature::DebugRecords) => {
            checker.record(FirstRecord(record.name_span));
        }
        Some(record) => {
            let report =
                checker.report_unsupported(&DEBUG_RECORD, record.name_span, Feature::DebugRecords);
            debug_records::add_conversion_fix(&report, scope);
        }
        None => {}
    }
    let call = calls.iter().map(|(_, call)| call.instruction).find(|instruction| {
        instruction.opcode == Opcode::Call
            && matches!(debug_callee(instruction), Some(b"value" | b"declare" | b"assign"))
    });
    if let Some(call) = call {
        checker.record(FirstCall(call.operands[0].span));
    }
}

fn check_record(checker: &Checker, record: &DebugRecord) -> bool {
    let (span, version) = (record.name_span, checker.version());
    let Some(kind) = record.kind else {
        let name = checker.view.text(span)[1..].trim_ascii_start();
        let suggestion = nearest(name, DebugRecordKind::iter().map(<&str>::from));
        let suggestion = suggestion.map(|name| format!("#{name}"));
        let message = format!(
            "'#{}' is not a debug record{}",
            name.as_bstr(),
            did_you_mean(suggestion.as_ref())
        );
        let report = checker.report(&DEBUG_RECORD, span, message);
        report.may_be_newer(NewerFeature::Vocabulary);
        if let Some(suggestion) = suggestion {
            report.change_to(span, suggestion);
        }
        return false;
    };
    let (count, since) = (kind.operand_count(), kind.since());
    // A version without records gets one error for the whole function.
    if since > version.max(*Feature::DebugRecords.versions().start()) {
        let message = too_new(format_args!("'#{kind}'"), since, version);
        debug_records::add_removal_fix(
            &checker.report_for_version(&DEBUG_RECORD, span, message),
            record,
        );
        return false;
    }
    if record.operands.len() != count {
        let found = counted(record.operands.len(), "operand");
        checker.report(
            &DEBUG_RECORD,
            span,
            format_args!("'#{kind}' has {found}, expected {count}"),
        );
        return false;
    }
    for (index, operand) in record.operands.iter().enumerate() {
        let takes_value = kind != DebugRecordKind::Label && matches!(index, 0 | 4);
        match &operand.value {
            _ if takes_value => {}
            Metadata::Node(node) => reject_argument_list(checker, node),
            _ if is_node(operand) => {}
            _ => {
                let found = Reader::new(checker).describe(operand);
                let message = format_args!("this operand of '#{kind}' is {found}, expected a node");
                checker.report(&DEBUG_RECORD, operand.span, message);
            }
        }
    }
    true
}

pub fn check_one_form(checker: &Checker, facts: &Facts) {
    let Some((&FirstRecord(record), &FirstCall(call))) = facts.of().next().zip(facts.of().next())
    else {
        return;
    };
    let (earlier, later) =
        if checker.view.precedes(record, call) { (record, call) } else { (call, record) };
    let message = "a module cannot have both debug records and calls of 'llvm.dbg' intrinsics";
    checker.report(&DEBUG_RECORD, later, message).related(earlier, "the other form is used here");
}
