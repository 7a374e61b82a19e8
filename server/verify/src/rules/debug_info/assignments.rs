//! `!DIAssignID`, which links a store to the records that describe it.

use itertools::Itertools;
use llvet_ir::{
    Attachment, AttachmentKind, Body, DebugRecordKind, Feature, Instruction, MetadataOperand,
    NodeKind, Opcode, Operand, Span,
};
use rustc_hash::FxHashMap;

use super::locations::DEBUG_INFO_LOCATION;
use super::variables::DEBUG_INFO_VARIABLE;
use super::{number_of, warn, warn_of};
use crate::rules::metadata::reader::ensure;
use crate::rules::metadata::records;
use crate::{Checker, Facts};

/// The ids that one function uses.
#[derive(Default)]
pub struct Assignments {
    /// The ids attached to instructions.
    attached: Vec<(u32, Span)>,
    /// The ids in debug records, or in the equivalent calls.
    described: Vec<(u32, Span)>,
}

impl Assignments {
    pub fn attach(&mut self, checker: &Checker, instruction: &Instruction, id: &Attachment) {
        if checker.version() < NodeKind::DIAssignID.since() {
            return;
        }
        let is_valid = matches!(instruction.opcode, Opcode::Store | Opcode::Alloca)
            || instruction.as_call().and_then(|call| call.reserved_name()).is_some_and(|name| {
                name.bytes().starts_with(b"llvm.mem")
                    || checker.version().has(Feature::AssignmentsOnAnyIntrinsic)
            });
        let kind = AttachmentKind::AssignId;
        let message =
            format_args!("'!{kind}' can only be on a store, an alloca or a memory intrinsic");
        warn_of(checker, &DEBUG_INFO_LOCATION, ensure(is_valid, id.name_span, message));
        self.attached.extend(number_of(&id.node).map(|number| (number, id.node.span)));
    }

    pub fn describe(&mut self, id: &MetadataOperand) {
        self.described.extend(number_of(id).map(|number| (number, id.span)));
    }

    /// An id that is attached to an instruction may be an operand only of assignment records.
    pub fn check_other_uses(&self, checker: &Checker, body: &Body) {
        if self.attached.is_empty() {
            return;
        }
        let records =
            body.records.iter().filter(|record| record.kind != Some(DebugRecordKind::Assign));
        let calls =
            body.instructions.iter().filter(|call| records::debug_callee(call) != Some(b"assign"));
        let arguments = calls.flat_map(|call| &call.operands).filter_map(Operand::metadata);
        let is_id = |number: &u32| checker.view.node_kind(*number) == Some(NodeKind::DIAssignID);
        let uses: FxHashMap<u32, Span> =
            (records.filter_map(|record| record.operands.first()).chain(arguments))
                .filter_map(|operand| Some((number_of(operand).filter(is_id)?, operand.span)))
                .collect();
        if let Some((used, attached)) =
            self.attached.iter().find_map(|(number, span)| Some((*uses.get(number)?, *span)))
            && let Some(report) = warn(
                checker,
                &DEBUG_INFO_VARIABLE,
                used,
                "only '#dbg_assign' can use an assignment's id",
            )
        {
            report.related(attached, "attached here");
        }
    }

    pub fn record(mut self, checker: &Checker) {
        if !self.attached.is_empty() || !self.described.is_empty() {
            let numbers = self.attached.iter().chain(&self.described).map(|&(number, _)| number);
            let owned = numbers.sorted_unstable().dedup().collect_vec();
            self.attached.shrink_to_fit();
            self.described.shrink_to_fit();
            checker.record_owner(self, owned);
        }
    }
}

/// A record and the instructions with its id must be in the same function.
pub fn check_module(checker: &Checker, facts: &Facts) {
    if !facts.has_shared_node() {
        return;
    }
    let functions: Vec<&Assignments> = facts.of().collect();
    // For each id, its first and its last instruction, each with the index of its function.
    let mut ends: FxHashMap<u32, [(usize, Span); 2]> = FxHashMap::default();
    for (index, function) in functions.iter().enumerate() {
        for &(number, span) in &function.attached {
            ends.entry(number).or_insert([(index, span); 2])[1] = (index, span);
        }
    }
    for (index, function) in functions.iter().enumerate() {
        for &(number, span) in &function.described {
            let message = format_args!("'!{number}' is on an instruction of another function");
            if let Some((_, other)) =
                ends.get(&number).into_iter().flatten().find(|end| end.0 != index)
                && checker.view.node_kind(number) == Some(NodeKind::DIAssignID)
                && let Some(report) = warn(checker, &DEBUG_INFO_VARIABLE, span, message)
            {
                report.related(*other, "attached here");
            }
        }
    }
}
