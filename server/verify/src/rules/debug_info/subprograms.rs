//! Subprograms, and the references that must point to them.

use llvet_ir::{
    AttachmentKind, Feature, Field, Global, GlobalKind, MetadataNode, MetadataOperand, NodeKind,
    Referent,
};
use smallvec::SmallVec;

use super::chain_ends::Link;
use super::locations::DEBUG_INFO_LOCATION;
use super::nodes::{ensure_elements, expect, is_of, needs};
use super::types::{check_flag_pairs, flag, has_flag};
use super::{follow, get_field_span, given, warn_of};
use crate::Checker;
use crate::limits::MAX_METADATA_CHAIN;
use crate::rules::downgrade::metadata::Translation;
use crate::rules::metadata::reader::{Checked, MetadataError, Reader, ensure};

/// The subprogram that encloses `scope`; `None` if the chain of scopes is broken.
fn enclosing<'a>(reader: Reader<'a>, mut scope: &'a MetadataNode) -> Option<&'a MetadataNode> {
    for _ in 0..MAX_METADATA_CHAIN {
        match find_parent_scope(reader, scope) {
            Link::Continue(parent) => scope = parent,
            Link::Break(subprogram) => return subprogram,
        }
    }
    None
}

/// A chain of scopes ends at a subprogram.
pub fn find_parent_scope<'a>(reader: Reader<'a>, scope: &'a MetadataNode) -> Link<'a> {
    match scope.kind {
        NodeKind::DISubprogram => Link::Break(Some(scope)),
        NodeKind::DILexicalBlock | NodeKind::DILexicalBlockFile => {
            follow(reader, scope, Field::Scope).map_or(Link::Break(None), Link::Continue)
        }
        _ => Link::Break(None),
    }
}

fn is_declaration(reader: Reader, node: &MetadataNode) -> bool {
    node.kind == NodeKind::DISubprogram && reader.is_definition(node) == Some(false)
}

pub fn is_definition(reader: Reader, node: &MetadataNode) -> bool {
    node.kind == NodeKind::DISubprogram
        && node.is_distinct
        && reader.is_definition(node) == Some(true)
}

pub fn check_local_scope(reader: Reader, node: &MetadataNode) -> Checked {
    let is_declared =
        follow(reader, node, Field::Scope).is_some_and(|scope| is_declaration(reader, scope));
    ensure(
        !is_declared,
        get_field_span(node, Field::Scope),
        "the scope is a subprogram's declaration, not its definition",
    )
}

pub fn check(reader: Reader, node: &MetadataNode) -> Checked {
    if reader.number(node, Field::Line) != Some(0) {
        needs(node, Field::File, "a subprogram with a line")?;
    }
    check_flag_pairs(reader, node)?;
    let declaration = follow(reader, node, Field::Declaration);
    let is_defined = declaration.is_some_and(|declaration| is_definition(reader, declaration));
    ensure(
        !is_defined,
        get_field_span(node, Field::Declaration),
        "'declaration' refers to a definition",
    )?;
    if let Some(list) = given(node, Field::RetainedNodes) {
        check_retained_nodes(reader, node, list)?;
    }
    if !is_declaration(reader, node) {
        return needs(node, Field::Unit, "the definition of a subprogram");
    }
    let forbid = |field| {
        let message = format_args!("only the definition of a subprogram has a '{field}'");
        ensure(given(node, field).is_none(), get_field_span(node, field), message)
    };
    forbid(Field::Unit)?;
    if reader.has(Feature::CheckedDeclarationField) {
        forbid(Field::Declaration)?;
    }
    let message = "only a definition can have 'DIFlagAllCallsDescribed'";
    ensure(
        !has_flag(reader, node, flag::ALL_CALLS_DESCRIBED),
        get_field_span(node, Field::Flags),
        message,
    )
}

fn check_retained_nodes<'a>(
    reader: Reader<'a>,
    subprogram: &'a MetadataNode,
    list: &'a MetadataOperand,
) -> Checked {
    if !reader.has(Feature::RetainedLocalEntities) {
        let (allowed, expected) = match reader.has(Feature::RetainedImports) {
            true => {
                (Referent::RETAINED_LOCAL, "a local variable, a label or an import before LLVM 23")
            }
            false => (Referent::RETAINED_VARIABLE, "a local variable or a label before LLVM 17"),
        };
        let is_newer = |element| !is_of(reader, element, allowed);
        if let Err(MetadataError::Content(span, message)) =
            ensure_elements(reader, list, expected, is_newer)
        {
            return Err(MetadataError::Unsupported(
                span,
                message,
                Translation::RetainOnly(allowed),
            ));
        }
    }
    if reader.has(Feature::OwnRetainedNodes) {
        // The parser removes a foreign type from the list of a distinct subprogram.
        let is_foreign = |element| {
            !(subprogram.is_distinct && is_of(reader, element, Referent::TYPE))
                && is_foreign(reader, subprogram, element) == Some(true)
        };
        ensure_elements(reader, list, "one whose scope lies in this subprogram", is_foreign)?;
    }
    if !reader.has(Feature::UniqueRetainedArguments) {
        return Ok(());
    }
    let mut arguments = SmallVec::<(u64, &MetadataNode), 8>::new();
    let variables = reader
        .get_valid_node(list)
        .into_iter()
        .flat_map(|list| &list.operands)
        .filter_map(|it| reader.get_valid_node(it));
    arguments
        .extend(variables.filter_map(|it| Some((it.field(Field::Arg)?.unsigned_value()?, it))));
    arguments.sort_unstable_by_key(|&(number, _)| number);
    arguments.array_windows().try_for_each(|&[(number, first), (next_number, second)]| {
        let is_unique = number == 0 || number != next_number || reader.is_same_node(first, second);
        ensure(
            is_unique,
            list.span,
            format_args!("two retained variables describe argument {number}"),
        )
    })
}

/// The node that has the `scope` of `entity`: a `!DIGlobalVariableExpression` has its variable's.
pub fn get_scoped_node<'a>(
    reader: Reader<'a>,
    entity: &'a MetadataOperand,
) -> Option<&'a MetadataNode> {
    match reader.get_valid_node(entity)? {
        node if node.kind == NodeKind::DIGlobalVariableExpression => {
            follow(reader, node, Field::Var)
        }
        node => Some(node),
    }
}

fn is_foreign<'a>(
    reader: Reader<'a>,
    subprogram: &'a MetadataNode,
    retained: &'a MetadataOperand,
) -> Option<bool> {
    let retained =
        get_scoped_node(reader, retained).filter(|it| it.field(Field::Unknown).is_none())?;
    let Some(scope) =
        retained.field(Field::Scope).filter(|it| is_of(reader, it, Referent::LOCAL_SCOPE))
    else {
        // A variable's or a label's own check reports a scope that is not local.
        return Some(!matches!(retained.kind, NodeKind::DILocalVariable | NodeKind::DILabel));
    };
    Some(!reader.is_same_node(enclosing(reader, reader.get_valid_node(scope)?)?, subprogram))
}

pub fn check_global(checker: &Checker, global: &Global) {
    let reader = Reader::new(checker);
    let attachments =
        global.attachments.iter().filter(|attached| attached.kind == AttachmentKind::Dbg);
    for (index, attachment) in attachments.enumerate() {
        let (operand, span) = (&attachment.node, attachment.node.span);
        let is_distinct = || reader.get_valid_node(operand).map(|node| node.is_distinct);
        let result = match &global.kind {
            GlobalKind::Variable { .. } => {
                expect(reader, operand, Referent::GLOBAL_EXPRESSION, "a variable's '!dbg'")
            }
            GlobalKind::Function(_) if global.is_declaration() => ensure(
                is_distinct() != Some(true),
                span,
                "a declaration's '!dbg' cannot be 'distinct'",
            ),
            GlobalKind::Function(_) => {
                ensure(index == 0, span, "a function can have only one '!dbg'")
                    .and_then(|()| {
                        expect(reader, operand, Referent::SUBPROGRAM, "a function's '!dbg'")
                    })
                    .and_then(|()| {
                        let is_declared = reader
                            .get_valid_node(operand)
                            .is_some_and(|node| is_declaration(reader, node));
                        let message = "the '!dbg' of a function with a body must be 'distinct'";
                        ensure(is_distinct() != Some(false) || !is_declared, span, message)
                    })
            }
            _ => Ok(()),
        };
        warn_of(checker, &DEBUG_INFO_LOCATION, result);
    }
}
