//! Named metadata: its operands, and the names whose semantics LLVM defines.

use llvet_ir::{Entity, Feature, Metadata, MetadataOperand, Name, NodeKind, Symbol};

use super::attachments::Visited;
use super::reader::{Checked, Reader, ensure_count};
use super::{kernels, module_flags, tbaa};
use crate::{Checker, Rule, Severity};

pub static NAMED_METADATA: Rule = Rule {
    name: "named-metadata",
    severity: Severity::Error,
    summary: "Named metadata has an operand that it cannot have.",
    explanation: "The operands of `!name = !{…}` are numbered nodes. Each entry of `!llvm.ident` \
        and `!llvm.commandline` is a tuple of one string.",
    wrong: "!llvm.ident = !{!\"my compiler\"}\n",
    right: "!llvm.ident = !{!0}\n!0 = !{!\"my compiler\"}\n",
};

/// Whether LLVM's parser accepts `operand` in named metadata.
pub fn is_entry(operand: &MetadataOperand) -> bool {
    match &operand.value {
        Metadata::Node(node) => matches!(node.kind, NodeKind::DIExpression | NodeKind::Unknown),
        value => matches!(value, Metadata::Reference(_)),
    }
}

pub fn check(checker: &Checker, entity: &Entity, name: &Name, operands: &[MetadataOperand]) {
    let reader = Reader::new(checker);
    let is_errno = name.bytes() == b"llvm.errno.tbaa" && reader.has(Feature::CheckedErrnoTags);
    for operand in operands {
        if !is_entry(operand) {
            let message = "an operand of named metadata must be a numbered node such as '!0'";
            checker.report(&NAMED_METADATA, operand.span, message);
            continue;
        }
        let (rule, result) = match name.bytes() {
            b"llvm.ident" | b"llvm.commandline" => (&NAMED_METADATA, check_text(reader, operand)),
            name if name == kernels::ANNOTATIONS.as_bytes() => {
                (&NAMED_METADATA, kernels::check_annotation(reader, operand))
            }
            _ if is_errno => {
                let tag = reader.tuple(operand, "an access tag");
                (
                    &tbaa::TBAA,
                    tag.and_then(|tag| tbaa::check_tag(reader, tag, &mut Visited::default())),
                )
            }
            _ => continue,
        };
        result.err().and_then(|error| error.report(checker, rule, operand.span));
    }
    // Definitions that share a name are one list, which the first checks.
    let is_first = || {
        let first = checker.view.definition(Symbol::NamedMetadata(name));
        first.is_some_and(|first| first.span == entity.span)
    };
    if name.bytes() == module_flags::NAME.as_bytes() && is_first() {
        module_flags::check(checker);
    } else if is_errno && is_first() && checker.view.named_metadata("llvm.errno.tbaa").is_empty() {
        checker.report(&NAMED_METADATA, entity.name_span, "'!llvm.errno.tbaa' needs an access tag");
    }
}

fn check_text(reader: Reader, operand: &MetadataOperand) -> Checked {
    let entry = reader.tuple(operand, "this entry")?;
    ensure_count(entry, 1..=1, "an entry that names a producer or a command line")?;
    reader.string(&entry.operands[0], "the text of this entry").map(drop)
}
