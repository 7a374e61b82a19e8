//! The locations of a function's instructions.

use llvet_ir::{
    AttachmentKind, AttributeKind, Call, Feature, Field, Global, Instruction, Linkage,
    MetadataNode, MetadataOperand, NodeKind, Referent, find_attachment, find_attribute,
};

use super::assignments::Assignments;
use super::chain_ends::{ChainEnds, Link};
use super::nodes::expect;
use super::subprograms::find_parent_scope;
use super::{example, follow, given, number_of, variables, warn, warn_of};
use crate::rules::metadata::reader::{MetadataError, Reader, ensure, operands};
use crate::rules::metadata::records::is_deleted_debug_call;
use crate::{CallScope, Checker, Rule, Safety, Scope, Severity};

pub static DEBUG_INFO_LOCATION: Rule = Rule {
    name: "debug-info-location",
    severity: Severity::Warning,
    summary: "A `!dbg` is missing, is the wrong sort of node, or belongs to another function.",
    explanation: "A function's `!dbg` is its own `distinct` subprogram, and the location of each \
        instruction leads to it through its scopes and `inlinedAt`. A call of another function \
        with debug info needs a location, as it may be inlined. Otherwise LLVM prints a warning \
        and drops all of the module's debug info. Since LLVM 23, a location that is not a \
        `!DILocation` is an error.",
    wrong: example!("define void @f() !dbg !3 {\n  call void @f()\n  ret void\n}\n"),
    right: example!(
        "define void @f() !dbg !3 {\n  call void @f(), !dbg !DILocation(line: 2, scope: !3)\n  ret void\n}\n"
    ),
};

/// Follows the chains of one function's locations, each once.
pub struct Chains<'a> {
    pub reader: Reader<'a>,
    subprograms: ChainEnds<'a>,
    outermost: ChainEnds<'a>,
}

impl<'a> Chains<'a> {
    /// The subprogram that encloses the scope of a location, variable or label.
    pub fn subprogram(&mut self, node: &'a MetadataNode) -> Option<&'a MetadataNode> {
        let (reader, scope) = (self.reader, follow(self.reader, node, Field::Scope)?);
        if scope.kind == NodeKind::DISubprogram {
            return Some(scope);
        }
        self.subprograms.find_end(scope, |scope| find_parent_scope(reader, scope))
    }

    /// The subprogram that a location has been inlined into, or else its own.
    fn host(&mut self, location: &'a MetadataNode) -> Option<&'a MetadataNode> {
        let reader = self.reader;
        let as_location = |operand| {
            reader.get_valid_node(operand).filter(|node| node.kind == NodeKind::DILocation)
        };
        let Some(call_site) = given(location, Field::InlinedAt) else {
            // A misspelt field may be `inlinedAt`.
            return self.subprogram(location).filter(|_| location.field(Field::Unknown).is_none());
        };
        let outermost = self.outermost.find_end(as_location(call_site)?, |call_site| {
            match given(call_site, Field::InlinedAt) {
                Some(next) => as_location(next).map_or(Link::Break(None), Link::Continue),
                None => Link::Break(Some(call_site)),
            }
        });
        self.host(outermost?)
    }
}

/// Checks the locations, variables and assignments in one function.
pub struct LocationCheck<'a> {
    checker: &'a Checker<'a>,
    scope: &'a Scope<'a>,
    chains: Chains<'a>,
    /// The function's subprogram, until a location outside it has been reported.
    expected: Option<&'a MetadataNode>,
    /// The number of the last instruction's `!dbg`.
    previous: Option<u32>,
    assignments: Assignments,
}

impl<'a> LocationCheck<'a> {
    pub fn new(checker: &'a Checker<'a>, scope: &'a Scope<'a>) -> Self {
        let reader = Reader::new(checker);
        let chains =
            Chains { reader, subprograms: ChainEnds::default(), outermost: ChainEnds::default() };
        let attached = subprogram_attachment(scope.global);
        // One diagnostic is enough for a function whose own attachment is the error.
        let expected = attached.and_then(|attached| distinct_subprogram(reader, attached));
        Self {
            checker,
            scope,
            chains,
            expected,
            previous: None,
            assignments: Assignments::default(),
        }
    }

    pub fn visit_instruction(&mut self, instruction: &'a Instruction) {
        if is_deleted_debug_call(instruction) {
            return;
        }
        let Self { checker, chains, expected, previous, assignments, .. } = self;
        let reader = chains.reader;
        for attachment in &instruction.attachments {
            let operand = &attachment.node;
            match attachment.kind {
                AttachmentKind::Dbg => {
                    let number = number_of(operand);
                    if number.is_none() || number != std::mem::replace(previous, number) {
                        check_location(checker, chains, operand, operand, expected);
                    }
                }
                AttachmentKind::Loop if expected.is_some() => {
                    let properties =
                        reader.get_valid_node(operand).map_or(&[][..], operands).iter().skip(1);
                    for bound in
                        properties.filter(|each| reader.kind(each) == Some(NodeKind::DILocation))
                    {
                        check_location(checker, chains, bound, operand, expected);
                    }
                }
                AttachmentKind::AssignId => assignments.attach(checker, instruction, attachment),
                _ => {}
            }
        }
    }

    pub fn finish(self, calls: &[(usize, Call<'a>)]) {
        let Self { checker, scope, mut chains, mut assignments, .. } = self;
        let is_described = subprogram_attachment(scope.global).is_some();
        variables::check(checker, scope, calls, &mut chains, &mut assignments, is_described);
        assignments.check_other_uses(checker, scope.body);
        assignments.record(checker);
    }
}

fn subprogram_attachment(global: &Global) -> Option<&MetadataOperand> {
    let first = global.attachments.iter().find(|attached| attached.kind == AttachmentKind::Dbg);
    first.map(|attached| &attached.node)
}

fn distinct_subprogram<'a>(
    reader: Reader<'a>,
    operand: &'a MetadataOperand,
) -> Option<&'a MetadataNode> {
    reader
        .get_valid_node(operand)
        .filter(|own| own.kind == NodeKind::DISubprogram && own.is_distinct)
}

fn check_location<'a>(
    checker: &Checker,
    chains: &mut Chains<'a>,
    operand: &'a MetadataOperand,
    attached: &MetadataOperand,
    expected: &mut Option<&'a MetadataNode>,
) {
    let reader = chains.reader;
    let Some(location) = reader.get_valid_node(operand) else { return };
    if location.kind != NodeKind::DILocation {
        return report_non_location(checker, operand);
    }
    if reader.number(location, Field::AtomGroup).is_some_and(|group| group != 0) {
        let is_enabled = chains.subprogram(location).is_none_or(|subprogram| {
            reader.boolean(subprogram, Field::KeyInstructions) == Some(true)
        });
        let message = "'atomGroup' needs 'keyInstructions: true' in the location's subprogram";
        warn_of(checker, &DEBUG_INFO_LOCATION, ensure(is_enabled, attached.span, message));
    }
    let Some(own) = *expected else { return };
    if let Some(host) =
        chains.host(location).filter(|host| host.id() != own.id() && host.is_distinct)
    {
        *expected = None;
        let message = "this location lies in the subprogram of another function";
        if let Some(report) = warn(checker, &DEBUG_INFO_LOCATION, attached.span, message) {
            report.related(host.kind_span(), "it lies in this subprogram");
            report.related(own.kind_span(), "this one describes the function");
        }
    }
}

/// Reports a node that is used as a debug location and is not a `!DILocation`.
pub fn report_non_location(checker: &Checker, operand: &MetadataOperand) {
    let reader = Reader::new(checker);
    match expect(reader, operand, Referent::LOCATION, "an instruction's '!dbg'") {
        Err(MetadataError::Content(span, message))
            if reader.has(Feature::LocationsCheckedByParser) =>
        {
            checker.report(&DEBUG_INFO_LOCATION, span, message).severity(Severity::Error);
        }
        result => warn_of(checker, &DEBUG_INFO_LOCATION, result),
    }
}

pub fn check_call(checker: &Checker, at: &CallScope) {
    let (call, instruction) = (at.call, at.call.instruction);
    let Some((callee, subprogram)) = at.callee.zip(subprogram_attachment(at.global)) else {
        return;
    };
    if find_attachment(&instruction.attachments, AttachmentKind::Dbg).is_some()
        || distinct_subprogram(Reader::new(checker), subprogram).is_none()
    {
        return;
    }
    let is_noipa = callee.function().is_some_and(|function| {
        find_attribute(
            checker.view.with_groups(function.attributes.function()),
            AttributeKind::NoIpa,
        )
        .is_some()
    });
    let may_be_replaced = is_noipa || matches!(callee.linkage(), Linkage::Weak | Linkage::Linkonce);
    let is_inlinable = checker.version().has(Feature::LocatedOpaqueCalls)
        || !(callee.is_declaration() || may_be_replaced);
    let is_described = callee.function().is_some()
        && callee.value_type.value == call.details.signature
        && find_attachment(&callee.attachments, AttachmentKind::Dbg).is_some();
    let message = "this call needs a '!dbg' location, as both functions have debug info";
    if is_inlinable
        && is_described
        && let Some(report) = warn(checker, &DEBUG_INFO_LOCATION, call.callee.span, message)
    {
        let scope = checker.view.text(subprogram.span);
        let location = format_args!(", !dbg !DILocation(line: 0, scope: {scope})");
        report.fix_by_replacing(
            Safety::Unsafe,
            "Attach a location at line 0",
            instruction.span.after(),
            location,
        );
    }
}
