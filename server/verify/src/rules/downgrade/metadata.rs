//! Fields, words and operands of metadata that only a newer version has.

use llvet_edit::Editor;
use llvet_ir::{DebugWord, Field, Metadata, MetadataOperand, Operand, Referent, Span, Vocabulary};

use crate::{Checker, Report, Safety};

/// The languages whose `DW_LANG_` word is not spelled like their `DW_LNAME_` word.
const LANGUAGES: [(&str, &str); 5] = [
    ("Ada", "Ada95"),
    ("Cobol", "Cobol85"),
    ("Fortran", "Fortran90"),
    ("OpenCL_C", "OpenCL"),
    ("Pascal", "Pascal83"),
];

pub fn add_field_fix(checker: &Checker, report: &Report, operand: &MetadataOperand) {
    let span = operand.name_span().to(operand.span);
    if operand.field != Field::SourceLanguageName {
        // Every other newer field only refines what a debugger shows.
        let title = format_args!("Remove '{}'", operand.field);
        report.fix(Safety::Safe, title, |editor| editor.delete_element(span));
    } else if let Some(name) =
        operand.debug_word().and_then(|word| word.name.strip_prefix("DW_LNAME_"))
    {
        let renamed = LANGUAGES.iter().find(|(new, _)| *new == name);
        let name = renamed.map_or(name, |(_, old)| old);
        if let Some(word) = DebugWord::find(format!("DW_LANG_{name}").as_bytes()) {
            let text = match word.versions.contains(&checker.version()) {
                true => format!("language: {}", word.name),
                false => format!("language: {}", word.value),
            };
            report.fix_by_replacing(Safety::Safe, format_args!("Change to '{text}'"), span, &text);
        }
    }
}

/// A DWARF constant passes through LLVM as a number, whether or not LLVM has a word for it.
pub fn add_word_fix(checker: &Checker, report: &Report, word: &DebugWord, span: Span) {
    use Vocabulary::*;
    let text = match word.vocabulary {
        Language | LanguageName | Convention | Encoding | Tag => word.value.to_string(),
        Flag => "DIFlagZero".into(),
        SubprogramFlag => "DISPFlagZero".into(),
        NameTableKind => "Default".into(),
        Operation => return Translation::DiscardLocation.add_fix(checker, report, span),
        _ => return,
    };
    report.fix_by_replacing(Safety::Safe, format_args!("Change to '{text}'"), span, &text);
}

/// How to rewrite metadata that the verifier of an older version rejects.
#[derive(Clone, Copy)]
pub enum Translation {
    None,
    Replace(&'static str),
    RemoveOperand,
    /// For an operation of a `!DIExpression`: the variable becomes optimized out.
    DiscardLocation,
    /// For the `retainedNodes` of a subprogram: removes the elements of other kinds.
    RetainOnly(&'static Referent),
}

impl Translation {
    /// `tag` has no `DW_TAG_` prefix.
    pub fn of_tag(tag: &str) -> Self {
        match tag {
            "variable" => Self::Replace("DW_TAG_member"),
            "template_alias" => Self::Replace("DW_TAG_typedef"),
            _ => Self::None,
        }
    }

    pub fn add_fix(self, checker: &Checker, report: &Report, span: Span) {
        let safety = super::get_migration_safety(checker);
        match self {
            Self::None => report,
            Self::Replace(text) => {
                report.fix_by_replacing(safety, format_args!("Change to '{text}'"), span, text)
            }
            Self::RemoveOperand => {
                let title = format_args!("Remove '{}'", checker.view.text(span));
                report.fix(safety, title, |editor| editor.delete_element(span))
            }
            Self::RetainOnly(allowed) => {
                let title = format_args!("Remove each element that is not {}", allowed.description);
                report.fix(Safety::Unsafe, title, |editor| retain_elements(editor, span, allowed))
            }
            Self::DiscardLocation => {
                let title = "Mark the variable as optimized out here";
                report.fix(Safety::Unsafe, title, |editor| discard_location(editor, span))
            }
        };
    }
}

/// Gives the debug record or call around `operation` a poison value, and keeps only the fragment
/// of its expression.
fn discard_location(editor: &mut Editor, operation: Span) -> Option<()> {
    let body = editor.view.body(editor.module.entity_at(operation)?.global()?)?;
    let index = body.records.partition_point(|record| record.span.end <= operation.start);
    let operands: Vec<&MetadataOperand> = match body.records.get(index) {
        Some(record) if record.span.contains(operation) => record.operands.iter().collect(),
        _ => {
            let call = body[body.instruction_at(operation.start)?].as_call()?;
            call.arguments.iter().map(Operand::metadata).collect::<Option<_>>()?
        }
    };
    let &[value, _, expression, ..] = &*operands else { return None };
    let Metadata::Node(node) = &expression.value else { return None };
    node.span.contains(operation).then_some(())?;
    let fragment = match &*node.operands {
        [.., operation, _, size]
            if operation.debug_word().is_some_and(|word| word.name == "DW_OP_LLVM_fragment") =>
        {
            editor.view.text(operation.span.to(size.span))
        }
        _ => "".into(),
    };
    editor.replace(node.operands.first()?.span.to(node.operands.last()?.span), fragment)?;
    let mut values = Vec::new();
    value.walk(&mut |operand| values.extend(operand.operand()));
    values.into_iter().try_for_each(|value| editor.replace(value.span, "poison"))
}

/// `list` is the value of the field, which is a tuple or refers to one.
fn retain_elements(editor: &mut Editor, list: Span, allowed: &Referent) -> Option<()> {
    let operand = editor.module.entity_at(list)?.metadata().find(|it| it.span == list)?;
    let elements = &editor.view.resolve(operand)?.operands;
    let is_allowed = |element: &&MetadataOperand| {
        editor.view.resolve(element).is_some_and(|node| allowed.admits(node.kind))
    };
    let kept = elements.iter().filter(is_allowed).map(|element| editor.module.text(element.span));
    let text = bstr::join(", ", kept);
    editor.replace_bytes(elements.first()?.span.to(elements.last()?.span), text)
}
