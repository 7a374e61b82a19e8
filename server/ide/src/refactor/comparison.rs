//! Rewrites the `icmp` of `i1` at the cursor as logic.

use llvet_db::Module;
use llvet_edit::Editor;
use llvet_ir::Span;

/// A signed comparison is left to its hint, which has this as its fix.
pub fn rewrite(editor: &mut Editor, offset: usize) -> Option<()> {
    let point = editor.module.point(offset)?;
    let body = editor.view.body(editor.module.entity_at(point)?.global()?)?;
    let indentation = editor.indentation(point).len() as u32;
    let start = point.start.max(editor.line(point).start + indentation);
    let comparison = &body[body.instruction_at(start)?];
    let is_signed = comparison.int_predicate()?.is_signed();
    if is_signed || !comparison.span.contains(Span::new(point.item, start..start)) {
        return None;
    }
    editor.rewrite_boolean_comparison(&body, comparison)
}

pub fn may_apply(module: &Module, offset: usize) -> bool {
    rewrite(&mut Editor::new(module), offset).is_some()
}
