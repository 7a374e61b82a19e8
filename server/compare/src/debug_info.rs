//! Recognizes debug info by its syntax.

use llvet_syntax::{Kind, Node};

use crate::index::{ModuleIndex, slice_node};

/// The keys of the module flags that matter only to debug info.
pub const DEBUG_MODULE_FLAGS: [&[u8]; 6] = [
    b"Debug Info Version",
    b"Dwarf Version",
    b"DWARF64",
    b"CodeView",
    b"CodeViewGHash",
    b"debug-info-assignment-tracking",
];
const DEBUG_ATTACHMENTS: [&[u8]; 3] = [b"!dbg", b"!DIAssignID", b"!heapallocsite"];
pub(crate) const DEBUG_INTRINSIC_PREFIX: &[u8] = b"@llvm.dbg.";

/// Whether the named metadata `name`, given without its sigil, lists only debug info.
pub fn is_debug_list(name: &[u8]) -> bool {
    name.starts_with(b"llvm.dbg.") || name == b"llvm.gcov"
}

pub(crate) fn is_debug_entity(entity: Node) -> bool {
    let is_flag_key = |node: Node| {
        let key = node.text().strip_prefix(b"!\"").and_then(|it| it.strip_suffix(b"\""));
        key.is_some_and(|key| DEBUG_MODULE_FLAGS.contains(&key))
    };
    match entity.kind() {
        Kind::MetadataDefinition => entity.children().last().is_some_and(|node| {
            node.kind() == Kind::SpecializedNode || node.children().take(2).any(is_flag_key)
        }),
        Kind::NamedMetadata => is_debug_list(&entity.first_token().text()[1..]),
        Kind::FunctionDeclaration => names_debug_intrinsic(entity),
        _ => false,
    }
}

fn names_debug_intrinsic(node: Node) -> bool {
    node.children().any(|child| {
        child.kind() == Kind::GlobalName && child.text().starts_with(DEBUG_INTRINSIC_PREFIX)
    })
}

/// Whether stripping debug info deletes `node`, whose parent has the kind `parent`. `source` is the
/// text of its tree.
pub(crate) fn is_debug_node<'a>(
    index: &ModuleIndex<'a>,
    node: Node,
    parent: Kind,
    source: &'a [u8],
) -> bool {
    let resolve = |node: Node| index.resolve(node.kind(), parent, slice_node(node, source));
    match (node.kind(), parent) {
        (Kind::DebugRecord, _) | (Kind::SpecializedNode, Kind::MetadataTuple) => true,
        (Kind::Instruction, _) => names_debug_intrinsic(node),
        (Kind::MetadataId, Kind::MetadataTuple) => {
            resolve(node).is_some_and(|id| index.entries[id].is_debug_info)
        }
        (Kind::Attachment, _) => match node.first_token().text() {
            b"!llvm.loop" => node
                .children()
                .last()
                .and_then(resolve)
                .is_some_and(|id| has_only_locations(index, id)),
            name => DEBUG_ATTACHMENTS.contains(&name),
        },
        _ => false,
    }
}

/// Whether the loop identifier `id` has source locations and no property.
fn has_only_locations(index: &ModuleIndex, id: usize) -> bool {
    let (tree, source) = (index.parse_entry(id), index.get_text(id));
    let Some(tuple) = tree.root().descendants().find(|it| it.kind() == Kind::MetadataTuple) else {
        return false;
    };
    // The first operand is the node itself.
    let operands = tuple.children().filter(|it| it.kind() != Kind::Punctuation).skip(1);
    operands.clone().next().is_some() && { operands }
        .all(|it| is_debug_node(index, it, Kind::MetadataTuple, source))
}
