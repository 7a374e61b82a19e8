//! Debug info that parses but that the verifier rejects.
//!
//! `llvm-as` drops such debug info with a warning. It then verifies again, so an invalid node is an
//! error only if it is still reachable after debug info is dropped. Unreachable nodes are never
//! verified.

mod assignments;
mod chain_ends;
mod expression;
mod locations;
mod nested_locations;
mod nodes;
mod reach;
mod subprograms;
mod types;
mod units;
mod uses;
mod variables;

use std::fmt::Display;

use llvet_db::View;
use llvet_ir::{Body, Call, Field, Instruction, Metadata, MetadataNode, MetadataOperand, Span};

use super::metadata::module_flags;
use super::metadata::reader::{Checked, MetadataError, Reader};
use crate::{Checker, Report, Rule, RuleGroup, Scope, Severity};

pub const RULE_GROUP: RuleGroup = RuleGroup {
    rules: &[
        &nodes::DEBUG_INFO_NODE,
        &locations::DEBUG_INFO_LOCATION,
        &variables::DEBUG_INFO_VARIABLE,
        &reach::DEBUG_INFO_VERSION,
    ],
    entity: uses::check_entity,
    call: locations::check_call,
    module: |checker, facts| {
        reach::check(checker, facts);
        nested_locations::check_module(checker, facts);
        assignments::check_module(checker, facts);
    },
    ..RuleGroup::EMPTY
};

/// Checks the debug info in one function.
pub(super) struct DebugInfoCheck<'a> {
    body: &'a Body,
    uses: uses::UseCollector<'a>,
    locations: locations::LocationCheck<'a>,
}

impl<'a> DebugInfoCheck<'a> {
    pub fn new(checker: &'a Checker<'a>, scope: &'a Scope<'a>) -> Self {
        let uses = uses::UseCollector::for_function(checker, scope.global);
        Self { body: scope.body, uses, locations: locations::LocationCheck::new(checker, scope) }
    }

    pub fn visit_instruction(&mut self, instruction: &'a Instruction) {
        self.uses.visit_instruction(instruction);
        self.locations.visit_instruction(instruction);
    }

    pub fn finish(mut self, calls: &[(usize, Call<'a>)]) {
        self.body.records.iter().for_each(|record| self.uses.visit_record(record));
        self.uses.finish();
        self.locations.finish(calls);
    }
}

const VERSION_FLAG: &str = "Debug Info Version";
const VERSION: u128 = 3;

/// A module with one subprogram, for the examples of rules.
macro_rules! example {
    ($($text:literal),*) => {
        concat!(
            $($text,)*
            "!llvm.dbg.cu = !{!0}\n!llvm.module.flags = !{!2}\n",
            "!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)\n",
            "!1 = !DIFile(filename: \"a.c\", directory: \"/src\")\n",
            "!2 = !{i32 2, !\"Debug Info Version\", i32 3}\n",
            "!3 = distinct !DISubprogram(name: \"f\", type: !DISubroutineType(types: null), unit: !0)\n",
        )
    };
}
use example;

/// Whether LLVM definitely verifies the module's debug info, and so keeps its `llvm.dbg.*` calls.
pub(super) fn is_verified(view: &View) -> bool {
    matches!(version(view), Ok(Some((_, VERSION))))
}

/// The module's version of debug info. LLVM drops any but the current one without verifying it.
fn version<'a>(view: &'a View<'a>) -> Checked<Option<(Span, u128)>> {
    let Some(value) = module_flags::find(view, VERSION_FLAG)? else { return Ok(None) };
    match (Reader { view }).integer(value, VERSION_FLAG) {
        Err(MetadataError::Unknown) => Err(MetadataError::Unknown),
        integer => Ok(Some((value.span, integer.map_or(0, |(_, version)| version)))),
    }
}

/// Reports an error that makes LLVM drop the debug info, unless it is dropped anyway.
#[cold]
fn warn<'a>(
    checker: &'a Checker,
    rule: &'static Rule,
    span: Span,
    message: impl Display,
) -> Option<Report<'a>> {
    debug_assert_eq!(rule.severity, Severity::Warning);
    matches!(version(checker.view), Ok(Some((_, VERSION)))).then(|| {
        checker.report(rule, span, format_args!("{message}; LLVM drops all debug info for this"))
    })
}

fn number_of(operand: &MetadataOperand) -> Option<u32> {
    match operand.value {
        Metadata::Reference(number) => Some(number),
        _ => None,
    }
}

/// The value of `field`, if it is present and not `null`.
fn given(node: &MetadataNode, field: Field) -> Option<&MetadataOperand> {
    node.field(field).filter(|operand| !operand.is_null())
}

/// The node in `field`, unless it is undefined, malformed or of an unknown kind.
fn follow<'a>(
    reader: Reader<'a>,
    node: &'a MetadataNode,
    field: Field,
) -> Option<&'a MetadataNode> {
    reader.get_valid_node(node.field(field)?)
}

/// Where to report a field: at its value or, if it is absent, at the node's kind.
fn get_field_span(node: &MetadataNode, field: Field) -> Span {
    node.field(field).map_or(node.kind_span(), |operand| operand.span)
}

fn warn_of(checker: &Checker, rule: &'static Rule, result: Checked) {
    if let Err(MetadataError::Content(span, message)) = result {
        warn(checker, rule, span, message);
    }
}
