//! What the verifier requires of one node.

use llvet_ir::{
    Feature, Field, FieldValue, Metadata, MetadataNode, MetadataOperand, NodeKind, Referent,
};

use super::{example, expression, follow, get_field_span, given, subprograms, types, units};
use crate::rules::metadata::reader::{Checked, MetadataError, Reader, ensure, ensure_count};
use crate::{Rule, Severity};

pub static DEBUG_INFO_NODE: Rule = Rule {
    name: "debug-info-node",
    severity: Severity::Warning,
    summary: "A debug-info node refers to the wrong sort of node, or its fields disagree.",
    explanation: "LLVM prints a warning and drops all of the module's debug info. If other \
        metadata still leads to the node after that, LLVM rejects the module, and the diagnostic is \
        an error. Nodes that nothing leads to are not checked.",
    wrong: example!(
        "define void @f() !dbg !3 {\n  ret void, !dbg !DILocation(line: 2, scope: !1)\n}\n"
    ),
    right: example!(
        "define void @f() !dbg !3 {\n  ret void, !dbg !DILocation(line: 2, scope: !3)\n}\n"
    ),
};

/// Checks a node that has parsed. Like LLVM, this stops at the first error.
pub fn check(reader: Reader, node: &MetadataNode) -> Checked {
    use NodeKind::*;
    match node.kind {
        Tuple => return check_trip_count(reader, node),
        DIExpression => return expression::read(reader, node).map(drop),
        _ => check_references(reader, node)?,
    }
    types::check_tag(reader, node)?;
    let is_zero = |field| reader.number(node, field) == Some(0);
    match node.kind {
        DILocation | DILexicalBlockFile => subprograms::check_local_scope(reader, node),
        DILexicalBlock => {
            let has_line = !is_zero(Field::Line) || is_zero(Field::Column);
            ensure(
                has_line,
                get_field_span(node, Field::Column),
                "a block with a column needs a line",
            )?;
            subprograms::check_local_scope(reader, node)
        }
        DISubprogram => subprograms::check(reader, node),
        DICompileUnit => units::check(reader, node),
        DIFile => check_checksum(reader, node),
        DIMacro | DIModule => {
            let message = format_args!("a '!{}' needs a name", node.kind);
            ensure(!reader.is_blank(node, Field::Name), get_field_span(node, Field::Name), message)
        }
        DIGlobalVariable if reader.is_definition(node) == Some(true) => {
            needs(node, Field::Type, "the definition of a global variable")
        }
        DILocalVariable => {
            let kind = node.field(Field::Type).and_then(|ty| reader.kind(ty));
            let message = "a variable cannot have a function's type; use a pointer to it";
            ensure(kind != Some(DISubroutineType), get_field_span(node, Field::Type), message)
        }
        DIGlobalVariableExpression => {
            needs(node, Field::Var, "a '!DIGlobalVariableExpression'")?;
            let expression = follow(reader, node, Field::Expr).filter(|it| it.kind == DIExpression);
            match follow(reader, node, Field::Var).zip(expression) {
                Some((variable, expression)) => {
                    let span = get_field_span(node, Field::Expr);
                    expression::check_fragment(reader, variable, expression, span)
                }
                None => Ok(()),
            }
        }
        _ => types::check(reader, node),
    }
}

pub fn needs(node: &MetadataNode, field: Field, what: &str) -> Checked {
    ensure(
        given(node, field).is_some(),
        get_field_span(node, field),
        format_args!("{what} needs a '{field}'"),
    )
}

/// Whether `operand` is of a kind that `referent` allows; false for `null`.
pub fn is_of(reader: Reader, operand: &MetadataOperand, referent: &Referent) -> bool {
    match &operand.value {
        Metadata::Null => false,
        _ if referent.is_any() => true,
        Metadata::Value(_) => referent.allows_constant,
        _ => reader.kind(operand).is_some_and(|kind| referent.admits(kind)),
    }
}

pub fn expect(
    reader: Reader,
    operand: &MetadataOperand,
    referent: &Referent,
    what: &str,
) -> Checked {
    if is_of(reader, operand, referent) {
        Ok(())
    } else {
        Err(reader.unexpected(operand, what, referent.description))
    }
}

fn is_taken_on_trust(node: &MetadataNode, operand: &MetadataOperand) -> bool {
    node.kind == NodeKind::DIGlobalVariableExpression && operand.field == Field::Expr
}

/// Checks operands that LLVM uses without checking their kind, so it may crash but reports nothing.
pub fn check_trusted(reader: Reader, node: &MetadataNode) -> Checked {
    if node.kind != NodeKind::DIGlobalVariableExpression {
        return Ok(());
    }
    given(node, Field::Expr).map_or(Ok(()), |it| expect(reader, it, Referent::EXPRESSION, "'expr'"))
}

fn check_references(reader: Reader, node: &MetadataNode) -> Checked {
    for operand in &node.operands {
        use Metadata::{Node, Reference, Value};
        if !matches!(operand.value, Reference(_) | Node(_) | Value(_))
            && operand.metadata_string().is_none()
        {
            continue;
        }
        let referent = match node.kind.field_facts(operand.field).map(|facts| facts.value) {
            Some(
                FieldValue::Node(referent)
                | FieldValue::UnsignedOr(referent)
                | FieldValue::SignedOr(_, referent),
            ) => referent,
            Some(FieldValue::List(referent)) if is_of(reader, operand, Referent::TUPLE) => {
                check_elements(reader, operand, referent)?;
                continue;
            }
            Some(FieldValue::List(_)) => Referent::TUPLE,
            _ => continue,
        };
        if !is_of(reader, operand, referent) && !is_taken_on_trust(node, operand) {
            return expect(reader, operand, referent, &format!("'{}'", operand.field));
        }
    }
    Ok(())
}

fn check_elements(reader: Reader, list: &MetadataOperand, referent: &Referent) -> Checked {
    let allows_null = match list.field {
        Field::Elements => reader.has(Feature::NullElements),
        field => field == Field::Types,
    };
    let is_wrong = |element: &MetadataOperand| {
        if element.is_null() { !allows_null } else { !is_of(reader, element, referent) }
    };
    let expected = if referent.is_any() { "a node" } else { referent.description };
    ensure_elements(reader, list, expected, is_wrong)
}

/// The error is reported at the field, since the list may be in another item.
pub fn ensure_elements<'a>(
    reader: Reader<'a>,
    list: &'a MetadataOperand,
    expected: &str,
    is_wrong: impl Fn(&'a MetadataOperand) -> bool,
) -> Checked {
    let mut elements =
        reader.get_valid_node(list).into_iter().flat_map(|list| &list.operands).enumerate();
    let Some((index, element)) = elements.find(|(_, element)| is_wrong(element)) else {
        return Ok(());
    };
    let (number, field, found) = (index + 1, list.field, reader.describe(element));
    Err(MetadataError::at(
        list.span,
        format_args!("element {number} of '{field}' is {found}, expected {expected}"),
    ))
}

fn check_checksum(reader: Reader, file: &MetadataNode) -> Checked {
    let Some(checksum) = file.field(Field::Checksum) else { return Ok(()) };
    let length = match reader.number(file, Field::ChecksumKind) {
        Some(1) => 32,
        Some(2) => 40,
        _ => 64,
    };
    let digits = checksum.string().map(|string| string.bytes()).unwrap_or_default();
    let is_valid = digits.len() == length && digits.iter().all(u8::is_ascii_hexdigit);
    ensure(
        is_valid,
        checksum.span,
        format_args!("a checksum of this kind is {length} hexadecimal digits"),
    )
}

/// The only loop property that the verifier checks.
fn check_trip_count(reader: Reader, tuple: &MetadataNode) -> Checked {
    let is_estimate = |name| reader.is_text(name, "llvm.loop.estimated_trip_count");
    if !tuple.operands.first().is_some_and(is_estimate) || !reader.has(Feature::CheckedTripCounts) {
        return Ok(());
    }
    ensure_count(tuple, 2..=2, "an estimated trip count")?;
    let (ty, _) = reader.integer(&tuple.operands[1], "an estimated trip count")?;
    let message = format_args!("an estimated trip count is '{ty}', expected at most 32 bits");
    ensure(ty.scalar_bits() <= Some(32), tuple.operands[1].span, message)
}
