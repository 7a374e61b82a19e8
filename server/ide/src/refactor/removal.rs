//! Deletes a declaration together with the lines that LLVM's printer puts around it.

use llvet_db::Module;
use llvet_edit::Editor;
use llvet_ir::Span;

pub fn delete_declaration(editor: &mut Editor, declaration: Span) -> Option<()> {
    let module = editor.module;
    let own = editor.line(declaration);
    if module.text(own).trim_ascii() != module.text(declaration) {
        return editor.delete_line(declaration);
    }
    editor.delete(own)?;
    let above = |editor: &Editor, line| line_at(editor, module.range(line).start.checked_sub(1)?);
    let mut previous = above(editor, own);
    if let Some(comment) = previous.filter(|&it| module.text(it).starts_with(b"; Function Attrs:"))
    {
        editor.delete(comment)?;
        previous = above(editor, comment);
    }
    // Of the blank lines on both sides, one is enough.
    let next = line_at(editor, module.range(own).end).filter(|&line| is_blank(module, line));
    match next.filter(|_| previous.is_none_or(|line| is_blank(module, line))) {
        Some(blank) => editor.delete(blank),
        None => Some(()),
    }
}

/// It may lie in another item than the line next to it.
fn line_at(editor: &Editor, offset: usize) -> Option<Span> {
    let point = editor.module.point(offset).filter(|_| offset < editor.module.len())?;
    Some(editor.line(point))
}

fn is_blank(module: &Module, line: Span) -> bool {
    module.text(line).trim_ascii().is_empty()
}
