//! Converts debug records to calls of the `llvm.dbg` intrinsics.

use llvet_edit::Editor;
use llvet_ir::{DebugRecord, Name, Span, Type};
use llvet_syntax::Kind;
use rustc_hash::FxHashSet;

use crate::rules::intrinsics::ensure_declared;

use crate::{Report, Safety, Scope};

/// For a version without records. One fix converts every record of the function.
pub fn add_conversion_fix(report: &Report, scope: &Scope) {
    report.fix(Safety::Safe, "Convert the function's debug records to calls", |editor| {
        let mut declared = FxHashSet::default();
        for record in &scope.body.records {
            let Some(callee) = find_intrinsic(record) else { continue };
            if declared.insert(callee) {
                let parameters = vec![Type::METADATA; record.operands.len() - 1];
                let ty = Type::function(Type::VOID, parameters, false);
                ensure_declared(editor, &Name::from(callee), &ty, scope.global.span)?;
            }
            convert_record(editor, scope, record, callee)?;
        }
        Some(())
    });
}

/// For a record that has no intrinsic.
pub fn add_removal_fix(report: &Report, record: &DebugRecord) {
    report.fix(Safety::Unsafe, "Remove the record", |editor| editor.delete_line(record.span));
}

fn find_intrinsic(record: &DebugRecord) -> Option<&'static str> {
    record.kind.filter(|kind| kind.operand_count() == record.operands.len())?.intrinsic_name()
}

/// The operands stay untouched, so that other fixes of the same batch can edit them.
fn convert_record(
    editor: &mut Editor,
    scope: &Scope,
    record: &DebugRecord,
    callee: &str,
) -> Option<()> {
    let [first, .., location] = &*record.operands else { return None };
    let arguments = &record.operands[..record.operands.len() - 1];
    let mut head = record.span.before().to(first.span.before());
    // LLVM indents records deeper than instructions.
    if let Some(next) = scope.body.instructions.get(record.before)
        && editor.starts_line(record.span)
        && let Some(excess) =
            editor.indentation(record.span).strip_prefix(editor.indentation(next.span))
    {
        head.start -= excess.len() as u32;
    }
    editor.replace(head, format_args!("call void @{callee}(metadata "))?;
    for [previous, argument] in arguments.array_windows() {
        let mut separator = editor.tokens(previous.span.after().to(argument.span.before()));
        let (_, comma) = separator.find(|(kind, _)| *kind != Kind::Comment)?;
        let is_spaced = comma.end < argument.span.start;
        editor.replace(comma.after(), if is_spaced { " metadata" } else { "metadata " })?;
    }
    editor.replace(arguments.last()?.span.after(), ")")?;
    editor.replace(location.span.before(), "!dbg ")?;
    editor.delete(Span { start: record.span.end - 1, ..record.span })
}
