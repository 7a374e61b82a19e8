//! Which numbered nodes remain after debug info is stripped.

use llvet_db::View;
use llvet_edit::Editor;
use llvet_ir::{EntityKind, Metadata, MetadataOperand, NodeKind};
use rustc_hash::FxHashSet;

pub struct Liveness<'a> {
    view: &'a View<'a>,
    /// The tuples that describe loops. They lose the locations among their operands.
    loop_tuples: FxHashSet<u32>,
    kept: FxHashSet<u32>,
}

impl<'a> Liveness<'a> {
    pub fn new(view: &'a View<'a>, loops: impl Iterator<Item = u32>) -> Self {
        let mut loop_tuples = FxHashSet::default();
        let mut pending: Vec<u32> = loops.collect();
        while let Some(number) = pending.pop() {
            let tuple = view.node(number).filter(|node| node.kind == NodeKind::Tuple);
            if let Some(tuple) = tuple.filter(|_| loop_tuples.insert(number)) {
                tuple.operands.iter().for_each(|operand| push_references(operand, &mut pending));
            }
        }
        Self { view, loop_tuples, kept: FxHashSet::default() }
    }

    pub fn keep(&mut self, operand: &MetadataOperand) {
        let mut numbers = Vec::new();
        push_references(operand, &mut numbers);
        numbers.into_iter().for_each(|number| self.keep_node(number));
    }

    /// Keeps node `number` and all nodes reachable from it.
    pub fn keep_node(&mut self, number: u32) {
        let mut pending = vec![number];
        while let Some(number) = pending.pop() {
            let Some(node) = self.view.node(number).filter(|_| self.kept.insert(number)) else {
                continue;
            };
            let operands = node.operands.iter().filter(|operand| !self.loses(number, operand));
            operands.for_each(|operand| push_references(operand, &mut pending));
        }
    }

    pub fn keeps_any(&self, kind: NodeKind) -> bool {
        self.kept.iter().any(|&number| self.view.node_kind(number) == Some(kind))
    }

    pub fn delete_the_rest(&self, editor: &mut Editor) -> Option<()> {
        self.view.module().entities().try_for_each(|entity| match &entity.kind {
            EntityKind::Node(number, node) if self.kept.contains(number) => {
                delete_operands(editor, &node.operands, |operand| self.loses(*number, operand))
            }
            EntityKind::Node(..) => editor.delete_line(entity.span),
            _ => Some(()),
        })
    }

    fn loses(&self, number: u32, operand: &MetadataOperand) -> bool {
        self.loop_tuples.contains(&number) && is_location(self.view, operand)
    }
}

pub fn is_location(view: &View, operand: &MetadataOperand) -> bool {
    view.resolve(operand).is_some_and(|node| node.kind == NodeKind::DILocation)
}

pub fn delete_operands(
    editor: &mut Editor,
    operands: &[MetadataOperand],
    is_dropped: impl Fn(&MetadataOperand) -> bool,
) -> Option<()> {
    let runs = operands.chunk_by(|first, second| is_dropped(first) == is_dropped(second));
    runs.filter(|run| is_dropped(&run[0]))
        .try_for_each(|run| editor.delete_element(run[0].span.to(run.last()?.span)))
}

pub fn push_references(operand: &MetadataOperand, numbers: &mut Vec<u32>) {
    operand.walk(&mut |inner| {
        if let Metadata::Reference(number) = inner.value {
            numbers.push(number);
        }
    });
}
