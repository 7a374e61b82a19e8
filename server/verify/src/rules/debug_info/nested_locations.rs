//! Locations inside other attachments than `!dbg` and `!llvm.loop`. LLVM forbids them, as it
//! would not update them when it inlines.

use llvet_ir::{Attachment, AttachmentKind, MetadataNode, MetadataOperand, NodeId, NodeKind, Span};
use rustc_hash::FxHashSet;

use super::nodes::DEBUG_INFO_NODE;
use super::reach::collect_loop_nodes;
use super::{number_of, warn};
use crate::limits::MAX_METADATA_CHAIN;
use crate::rules::metadata::reader::{Reader, operands};
use crate::{Checker, Facts, Severity};

/// Records the tuples already reached from the attachments of one function.
#[derive(Default)]
pub struct NestedLocationCheck(FxHashSet<NodeId>);

/// An attachment that reaches a location through a tuple in the form of a loop id. LLVM verifies a
/// node once, so this is valid if the tuple is also reachable from `!llvm.loop`.
struct LocationInLoopId {
    loop_id: u32,
    attachment_span: Span,
    is_kept: bool,
}

impl NestedLocationCheck {
    /// `is_kept` says whether the attachment stays when debug info is dropped.
    pub fn check(&mut self, checker: &Checker, attachment: &Attachment, is_kept: bool) {
        use AttachmentKind as A;
        // The rules for these attachments already exclude a location.
        if matches!(attachment.kind, A::Tbaa | A::AliasScope | A::Noalias | A::Range | A::Align) {
            return;
        }
        let (reader, attachment_span) = (Reader::new(checker), attachment.name_span);
        let Some(root) = reader.get_valid_node(&attachment.node) else { return };
        self.visit_first_location(
            reader,
            root,
            number_of(&attachment.node),
            |location, loop_id| match loop_id {
                Some(loop_id) => {
                    checker.record(LocationInLoopId { loop_id, attachment_span, is_kept })
                }
                None => report_location(checker, location, attachment_span, is_kept),
            },
        );
    }

    /// Passes the first location under `root` to `visit`, with the number of the outermost loop id
    /// on the path to it.
    fn visit_first_location<'a>(
        &mut self,
        reader: Reader<'a>,
        root: &'a MetadataNode,
        root_number: Option<u32>,
        visit: impl FnOnce(&MetadataOperand, Option<u32>),
    ) {
        let (mut next, mut pending) = (Some((root, root_number, None)), Vec::new());
        for _ in 0..MAX_METADATA_CHAIN {
            let Some((node, number, loop_id)) = next.take().or_else(|| pending.pop()) else {
                return;
            };
            if operands(node).is_empty() || !self.0.insert(node.id()) {
                continue;
            }
            let loop_id = loop_id.or(number.filter(|_| number_of(&node.operands[0]) == number));
            for operand in &node.operands {
                match reader.kind(operand) {
                    Some(NodeKind::Tuple) => {
                        pending.extend(
                            reader
                                .get_valid_node(operand)
                                .map(|it| (it, number_of(operand), loop_id)),
                        );
                    }
                    Some(NodeKind::DILocation) => return visit(operand, loop_id),
                    _ => {}
                }
            }
        }
    }
}

pub fn check_module(checker: &Checker, facts: &Facts) {
    if facts.of::<LocationInLoopId>().next().is_none() || checker.is_fragment() {
        return;
    }
    let (reader, mut visited) = (Reader::new(checker), NestedLocationCheck::default());
    let mut loop_nodes = FxHashSet::default();
    collect_loop_nodes(checker.view, facts.of(), &mut loop_nodes);
    for &LocationInLoopId { loop_id, attachment_span, is_kept } in facts.of() {
        if let Some(root) = checker.view.node(loop_id).filter(|_| !loop_nodes.contains(&loop_id)) {
            visited.visit_first_location(reader, root, None, |location, _| {
                report_location(checker, location, attachment_span, is_kept);
            });
        }
    }
}

fn report_location(
    checker: &Checker,
    location: &MetadataOperand,
    attachment_span: Span,
    is_kept: bool,
) {
    let message = "a location can only be inside '!dbg' or '!llvm.loop'";
    let report = if is_kept {
        let report = checker.report(&DEBUG_INFO_NODE, location.span, message);
        report.severity(Severity::Error);
        Some(report)
    } else {
        warn(checker, &DEBUG_INFO_NODE, location.span, message)
    };
    if let Some(report) = report {
        report.related(attachment_span, "it is inside this attachment");
    }
}
