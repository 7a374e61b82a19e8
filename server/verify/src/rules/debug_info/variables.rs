//! Debug records, and the equivalent calls of `llvm.dbg.*`.

use llvet_ir::{
    AttachmentKind, AttributeKind, Call, Definition, Feature, Field, MetadataNode, MetadataOperand,
    NodeKind, Opcode, Operand, Referent, Span, Value, find_attachment, find_attribute,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::assignments::Assignments;
use super::locations::{Chains, report_non_location};
use super::nodes::{expect, is_of};
use super::types::{flag, has_flag};
use super::{example, expression, given, warn, warn_of};
use crate::rules::metadata::reader::{Checked, MetadataError, Reader, ensure, operands};
use crate::rules::metadata::records;
use crate::{Checker, Rule, Scope, Severity};

pub static DEBUG_INFO_VARIABLE: Rule = Rule {
    name: "debug-info-variable",
    severity: Severity::Warning,
    summary: "A debug record, or a call of `llvm.dbg.*`, does not describe its variable soundly.",
    explanation: "It takes a value, a `!DILocalVariable`, a `!DIExpression` and a location in the \
        variable's subprogram. A fragment is a true part of the variable, and each argument \
        number has one variable. Otherwise LLVM prints a warning and drops all of the module's \
        debug info.",
    wrong: example!(
        "define void @f(i32 %x) !dbg !3 {\n  #dbg_value(i32 %x, !3, !DIExpression(), !DILocation(scope: !3))\n  ret void\n}\n"
    ),
    right: example!(
        "define void @f(i32 %x) !dbg !3 {\n  #dbg_value(i32 %x, !DILocalVariable(scope: !3), !DIExpression(), !DILocation(scope: !3))\n  ret void\n}\n"
    ),
};

type Operands<'a> = SmallVec<&'a MetadataOperand, 6>;

/// A record or a call.
struct Statement<'a> {
    /// `value` for `#dbg_value`.
    name: &'a [u8],
    span: Span,
    is_call: bool,
    operands: Operands<'a>,
    location: Option<&'a MetadataOperand>,
}

struct Function<'a, 'b> {
    scope: &'a Scope<'a>,
    chains: &'b mut Chains<'a>,
    assignments: &'b mut Assignments,
    /// The variable of each argument number, if the function has debug info of its own.
    arguments: Option<FxHashMap<u64, &'a MetadataNode>>,
}

pub fn check<'a>(
    checker: &'a Checker,
    scope: &'a Scope,
    calls: &[(usize, Call<'a>)],
    chains: &mut Chains<'a>,
    assignments: &mut Assignments,
    is_described: bool,
) {
    let mut function =
        Function { scope, chains, assignments, arguments: is_described.then(FxHashMap::default) };
    let body = scope.body;
    for record in &body.records {
        let Some((location, operands)) = record.operands.split_last() else { continue };
        if checker.version().has(Feature::LocationsCheckedByParser)
            && function
                .chains
                .reader
                .kind(location)
                .is_some_and(|kind| kind != NodeKind::DILocation)
        {
            report_non_location(checker, location);
            continue;
        }
        let name = record.kind.map_or("", <&str>::from).trim_start_matches("dbg_").as_bytes();
        let (span, operands) = (record.name_span, operands.iter().collect());
        let result = function.check(&Statement {
            name,
            span,
            is_call: false,
            operands,
            location: Some(location),
        });
        warn_of(checker, &DEBUG_INFO_VARIABLE, result);
        let next = body.instructions.get(record.before).filter(|next| next.block == record.block);
        if next.is_some_and(|next| next.opcode == Opcode::Phi) {
            warn(checker, &DEBUG_INFO_VARIABLE, span, "a debug record cannot come before a 'phi'");
        }
    }
    for &(index, Call { instruction, callee, .. }) in calls {
        let Some(name) = records::debug_callee(instruction) else { continue };
        let next = body.instructions.get(index + 1).filter(|next| next.block == instruction.block);
        if next.is_some_and(|next| next.opcode == Opcode::Phi)
            && checker.version().has(Feature::ConvertedDebugIntrinsics)
        {
            let message = "this call becomes a debug record, which cannot come before a 'phi'";
            warn(checker, &DEBUG_INFO_VARIABLE, callee.span, message);
        }
        let Some(operands) = call_operands(checker, name, &instruction.operands[1..]) else {
            continue;
        };
        let location = find_attachment(&instruction.attachments, AttachmentKind::Dbg);
        let location = location.map(|attachment| &attachment.node);
        let result = function.check(&Statement {
            name,
            span: callee.span,
            is_call: true,
            operands,
            location,
        });
        warn_of(checker, &DEBUG_INFO_VARIABLE, result);
    }
}

/// `None` for a call that LLVM deletes, or that the rules of intrinsics report.
fn call_operands<'a>(
    checker: &Checker<'a>,
    name: &[u8],
    arguments: &'a [Operand],
) -> Option<Operands<'a>> {
    let read = |argument: &'a Operand| {
        let operand = argument.metadata()?;
        // As an argument, a tuple of one constant is equivalent to that constant.
        Some(match checker.view.resolve(operand).map(operands) {
            Some([only]) if only.operand().is_some() => only,
            _ => operand,
        })
    };
    match (name, arguments) {
        // The old form has an offset, and survives only if that is zero.
        (b"value", [value, offset, variable, expression]) if offset.signed() == Some(0) => {
            [value, variable, expression].into_iter().map(read).collect()
        }
        _ => arguments.iter().map(read).collect(),
    }
}

impl<'a> Function<'a, '_> {
    fn check(&mut self, statement: &Statement<'a>) -> Checked {
        let reader = self.chains.reader;
        let (value, variable, expression) = match (statement.name, &*statement.operands) {
            (b"label", &[label]) => {
                expect(reader, label, Referent::LABEL, "the label")?;
                // For a label, LLVM ignores a location operand that is not a `!DILocation`.
                let is_passed = statement
                    .location
                    .is_some_and(|location| !is_of(reader, location, Referent::LOCATION));
                return if is_passed {
                    Ok(())
                } else {
                    self.check_location(statement, label).map(drop)
                };
            }
            (
                b"value" | b"addr" | b"declare" | b"declare_value",
                &[value, variable, expression],
            ) => (value, variable, expression),
            (b"assign", &[value, variable, expression, id, address, address_expression])
                if reader.view.version() >= NodeKind::DIAssignID.since() =>
            {
                expect(reader, id, Referent::ASSIGN_ID, "the assignment")?;
                self.assignments.describe(id);
                check_value(reader, address, false)?;
                expect(
                    reader,
                    address_expression,
                    Referent::EXPRESSION,
                    "the address's expression",
                )?;
                (value, variable, expression)
            }
            // LLVM converts the call to a record, with the missing operands left empty.
            (b"value" | b"declare", [] | [_] | [_, _])
            | (b"assign", [_, _, _] | [_, _, _, _] | [_, _, _, _, _])
                if statement.is_call && reader.has(Feature::DebugRecords) =>
            {
                return Err(MetadataError::at(statement.span, "this call has too few arguments"));
            }
            _ => return Ok(()),
        };
        check_value(reader, value, true)?;
        if statement.name == b"declare"
            && let Some(ty) = value.operand().map(|address| &address.ty)
            && reader.has(Feature::CheckedDeclareTypes)
        {
            let message =
                format_args!("a declared address is '{ty}', expected a pointer or an integer");
            ensure(ty.is_pointer() || ty.is_integer() || ty.is_unknown(), value.span, message)?;
        }
        expect(reader, variable, Referent::LOCAL_VARIABLE, "the variable")?;
        expect(reader, expression, Referent::EXPRESSION, "the expression")?;
        let (described, location) = self.check_location(statement, variable)?;
        if given(location, Field::InlinedAt).is_none() {
            self.check_argument(described, variable.span)?;
        }
        self.check_expression(value, described, expression)
    }

    /// Gives the nodes of the variable or label, and of the location.
    fn check_location(
        &mut self,
        statement: &Statement<'a>,
        subject: &'a MetadataOperand,
    ) -> Checked<(&'a MetadataNode, &'a MetadataNode)> {
        let reader = self.chains.reader;
        let missing = || MetadataError::at(statement.span, "this call needs a '!dbg' location");
        let operand = statement.location.ok_or_else(missing)?;
        // The check of the instruction's location reports that of a call.
        if statement.is_call && !is_of(reader, operand, Referent::LOCATION) {
            return Err(MetadataError::Unknown);
        }
        expect(reader, operand, Referent::LOCATION, "an instruction's '!dbg'")?;
        let nodes = reader.get_valid_node(subject).zip(reader.get_valid_node(operand));
        let (described, location) = nodes.ok_or(MetadataError::Unknown)?;
        let subprograms = self.chains.subprogram(described).zip(self.chains.subprogram(location));
        let agree = subprograms.is_none_or(|(first, second)| reader.is_same_node(first, second));
        ensure(agree, subject.span, "this and its location lie in different subprograms")?;
        Ok((described, location))
    }

    fn check_argument(&mut self, variable: &'a MetadataNode, span: Span) -> Checked {
        let reader = self.chains.reader;
        let number = reader.number(variable, Field::Arg).filter(|&number| number != 0);
        let Some((number, arguments)) = number.zip(self.arguments.as_mut()) else { return Ok(()) };
        let first = *arguments.entry(number).or_insert(variable);
        let message = format_args!("another variable describes argument {number} already");
        ensure(reader.is_same_node(first, variable), span, message)
    }

    fn check_expression(
        &self,
        value: &MetadataOperand,
        variable: &MetadataNode,
        operand: &MetadataOperand,
    ) -> Checked {
        let reader = self.chains.reader;
        let Some(node) = reader.get_valid_node(operand).filter(|node| !node.operands.is_empty())
        else {
            return Ok(());
        };
        if !has_flag(reader, variable, flag::ARTIFICIAL) {
            expression::check_fragment(reader, variable, node, operand.span)?;
        }
        let is_entry_value = expression::read(reader, node).is_ok_and(|read| read.is_entry_value);
        let is_allowed = !is_entry_value
            || !reader.has(Feature::CheckedEntryValues)
            || self.has_entry_value(value);
        ensure(is_allowed, operand.span, "in IR, only a 'swiftasync' parameter has an entry value")
    }

    fn has_entry_value(&self, value: &MetadataOperand) -> bool {
        match value.operand().map(|value| &value.value) {
            Some(&Value::Local(local)) => match self.scope.body[local].definition {
                Definition::Parameter(index) => {
                    let attributes = self.scope.function.attributes.parameter(index as usize);
                    find_attribute(attributes, AttributeKind::SwiftAsync).is_some()
                }
                definition => definition == Definition::Undefined,
            },
            value => matches!(value, Some(Value::Undef | Value::Poison | Value::Unknown)),
        }
    }
}

/// An empty node, or one with only `null`, represents a value that has been deleted.
fn check_value(reader: Reader, value: &MetadataOperand, allows_list: bool) -> Checked {
    let is_valid = value.operand().is_some()
        || (allows_list && reader.kind(value) == Some(NodeKind::DIArgList))
        || reader.tuple(value, "").is_ok_and(|node| match operands(node) {
            [only] => only.is_null(),
            all => all.is_empty(),
        });
    if is_valid {
        Ok(())
    } else {
        Err(reader.unexpected(value, "the described value", "a value or '!{}'"))
    }
}
