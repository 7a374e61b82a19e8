//! Attachments that are lists: alias scopes, access groups, annotations and similar.

use llvet_ir::{Feature, Instruction, MetadataNode, MetadataOperand, NodeKind};

use super::attachments::{Role, Visited};
use super::globals::check_function_or_null;
use super::reader::{
    Checked, MetadataError, Reader, ensure, ensure_count, is_node, is_string, operands,
};
use crate::{Checker, Rule, Severity};

pub static ALIAS_SCOPE: Rule = Rule {
    name: "alias-scope",
    severity: Severity::Error,
    summary: "A list of alias scopes or of access groups is malformed.",
    explanation: "`!alias.scope` and `!noalias` take a list of scopes. A scope holds its name or \
        itself, its domain, and perhaps a description; a domain holds its name or itself, and \
        perhaps a description. An access group is a `distinct !{}`.",
    wrong: "define void @f(ptr %p) {\n  store i8 0, ptr %p, !noalias !1\n  ret void\n}\n!0 = !{!\"domain\"}\n!1 = !{!\"scope\", !0}\n",
    right: "define void @f(ptr %p) {\n  store i8 0, ptr %p, !noalias !{!1}\n  ret void\n}\n!0 = !{!\"domain\"}\n!1 = !{!\"scope\", !0}\n",
};

pub fn check_scopes(reader: Reader, list: &MetadataNode, visited: &mut Visited) -> Checked {
    if !visited.insert((Role::ScopeList, list.id())) {
        return Ok(());
    }
    operands(list).iter().try_for_each(|scope| {
        let scope = reader.tuple(scope, "an entry of a list of alias scopes")?;
        if visited.insert((Role::Scope, scope.id())) { check_scope(reader, scope) } else { Ok(()) }
    })
}

/// The intrinsic rules check that the argument is a list of one element.
pub fn check_declared_scope(checker: &Checker, instruction: &Instruction, visited: &mut Visited) {
    if let [callee, argument] = &*instruction.operands
        && let Some(list) = argument.metadata()
        && callee
            .global()
            .is_some_and(|name| name.bytes() == b"llvm.experimental.noalias.scope.decl")
        && let Some(node) = checker.view.resolve(list).filter(|node| operands(node).len() == 1)
        && let Err(error) = check_scopes(Reader::new(checker), node, visited)
    {
        error.report(checker, &ALIAS_SCOPE, list.span);
    }
}

fn check_scope(reader: Reader, scope: &MetadataNode) -> Checked {
    ensure_count(scope, 2..=3, "an alias scope")?;
    check_identity(reader, scope, scope.operands.get(2), "the name of an alias scope")?;
    let domain = reader.tuple(&scope.operands[1], "the domain of an alias scope")?;
    ensure_count(domain, 1..=2, "an alias domain")?;
    check_identity(reader, domain, domain.operands.get(1), "the name of an alias domain")
}

fn check_identity(
    reader: Reader,
    node: &MetadataNode,
    description: Option<&MetadataOperand>,
    what: &str,
) -> Checked {
    let name = &node.operands[0];
    let is_itself = reader.view.resolve(name).is_some_and(|named| named.id() == node.id());
    if !is_itself && !is_string(name) {
        return Err(reader.unexpected(name, what, "a string or the node itself"));
    }
    description.map_or(Ok(()), |text| reader.string(text, "the description").map(drop))
}

pub fn check_access_groups(reader: Reader, list: &MetadataNode) -> Checked {
    operands(list).iter().try_for_each(|entry| {
        let group = reader.tuple(entry, "an access group")?;
        let is_group = group.is_distinct && operands(group).is_empty();
        ensure(is_group, entry.span, "an access group must be a 'distinct !{}'")
    })
}

pub fn check_annotation(reader: Reader, list: &MetadataNode) -> Checked {
    ensure_count(list, 1..=usize::MAX, "'!annotation'")?;
    list.operands.iter().try_for_each(|entry| {
        let texts = if is_node(entry) {
            let feature = Feature::NestedAnnotations;
            reader.has(feature).ok_or(MetadataError::UnsupportedUse(feature))?;
            &reader.tuple(entry, "an annotation")?.operands
        } else {
            std::slice::from_ref(entry)
        };
        texts.iter().try_for_each(|text| reader.string(text, "an annotation").map(drop))
    })
}

/// `!mmra` is one tag or a list of them, and a tag is two strings.
pub fn check_relaxations(reader: Reader, node: &MetadataNode) -> Checked {
    ensure(node.kind == NodeKind::Tuple, node.span, "'!mmra' takes a tuple")?;
    let check_tag = |tag: &MetadataNode| {
        ensure_count(tag, 2..=2, "an '!mmra' tag")?;
        tag.operands
            .iter()
            .try_for_each(|element| reader.string(element, "a part of an '!mmra' tag").map(drop))
    };
    if node.operands.first().is_some_and(is_string) {
        return check_tag(node);
    }
    node.operands.iter().try_for_each(|tag| check_tag(reader.tuple(tag, "an '!mmra' tag")?))
}

pub fn check_callee_types(reader: Reader, list: &MetadataNode) -> Checked {
    operands(list).iter().try_for_each(|entry| {
        let entry = reader.tuple(entry, "a callee's type")?;
        let (feature, name) = match operands(entry) {
            [name] => (Feature::CalleeTypesWithoutOffset, name),
            [_, name] => (Feature::CalleeTypeOffsets, name),
            _ => {
                let count = 1 + usize::from(reader.has(Feature::CalleeTypeOffsets));
                return ensure_count(entry, count..=count, "a callee's type");
            }
        };
        reader.require_feature(feature, entry.span)?;
        if let [offset, _] = operands(entry) {
            let is_zero = reader.integer(offset, "the offset of a callee's type")?.1 == 0;
            ensure(is_zero, offset.span, "the offset of a callee's type must be 0")?;
        }
        let is_general =
            reader.string(name, "the name of a callee's type")?.ends_with(b".generalized");
        ensure(is_general, name.span, "the name of a callee's type must end in '.generalized'")
    })
}

pub fn check_inline_history(reader: Reader, list: &MetadataNode) -> Checked {
    operands(list).iter().try_for_each(|entry| {
        check_function_or_null(reader, entry, true, "an entry of '!inline_history'")
    })
}

pub fn check_captures(reader: Reader, list: &MetadataNode) -> Checked {
    const COMPONENTS: [&str; 4] = ["address", "address_is_null", "provenance", "read_provenance"];
    ensure_count(list, 1..=usize::MAX, "'!captures'")?;
    list.operands.iter().try_for_each(|entry| {
        reader.string(entry, "an entry of '!captures'")?;
        let is_supported = COMPONENTS.iter().any(|candidate| reader.is_text(entry, candidate));
        ensure(is_supported, entry.span, format_args!("'!captures' takes only {COMPONENTS:?}"))
    })
}
