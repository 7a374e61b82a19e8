//! Module assembly and properties of functions that only a newer version has.

use llvet_edit::Editor;
use llvet_ir::{EntityKind, Feature, Span};
use llvet_syntax::Kind;

use crate::{Report, Safety};

/// `span` is the syntax that requires `feature`.
pub fn add_fix(report: &Report, feature: Feature, span: Span) {
    match feature {
        Feature::PreferredAlignments => {
            report.fix(Safety::Safe, "Remove 'prefalign'", |editor| editor.delete_word(span))
        }
        Feature::MultipleAssemblyStrings => {
            let title = "Write one 'module asm' for each string";
            report.fix(Safety::Safe, title, |editor| split_module_assembly(editor, span))
        }
        Feature::AssemblyProperties => {
            let title = "Remove the properties, so that the back end's CPU and features apply";
            report.fix(Safety::Unsafe, title, |editor| split_module_assembly(editor, span))
        }
        _ => report,
    };
}

/// Rewrites the `module asm` around `span` as one line for each string, without properties.
fn split_module_assembly(editor: &mut Editor, span: Span) -> Option<()> {
    let entity = editor.module.entity_at(span)?;
    let EntityKind::Setting(_, strings) = &entity.kind else { return None };
    let (mut lines, mut comments) = (Vec::new(), Vec::new());
    for (kind, token) in editor.tokens(entity.span) {
        match kind {
            Kind::String if strings.span.contains(token) => {
                lines.append(&mut comments);
                lines.push([b"module asm ", editor.module.text(token)].concat());
            }
            Kind::Comment => comments.push(editor.module.text(token).trim_ascii_end().to_vec()),
            _ => {}
        }
    }
    editor.replace_bytes(entity.span, lines.join(editor.newline(span)))
}
