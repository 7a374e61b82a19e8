//! Strips debug info, and with it the metadata that nothing refers to any more.

mod code;
mod nodes;

use llvet_compare::{DEBUG_MODULE_FLAGS, is_debug_list};
use llvet_db::Module;
use llvet_edit::Editor;
use llvet_ir::{Entity, EntityKind, MetadataOperand, Name, NodeKind};
use llvet_parallel::map_in_parallel;

use super::removal::delete_declaration;
use crate::navigate::find_summarized_globals;
use code::{DebugInfoUses, Removal};
use nodes::Liveness;

pub fn may_apply(module: &Module) -> bool {
    let finder = memchr::memmem::Finder::new("!DI");
    module.items().rev().any(|item| {
        finder.find(module.item_text(item.id)).is_some()
            && item.entities.iter().any(|it| finder.find(module.text(it.span)).is_some())
    })
}

pub fn strip(editor: &mut Editor) -> Option<()> {
    let module = editor.module;
    if !may_apply(module) {
        return None;
    }
    let item_uses =
        map_in_parallel(module.item_ids(), |&id| DebugInfoUses::of(module, module.item(id)));
    let view = module.view();
    let mut liveness = Liveness::new(&view, item_uses.iter().flat_map(|it| &it.loops).copied());
    let summarized = find_summarized_globals(module);
    let is_summarized = |span| {
        module
            .entity_at(span)
            .and_then(Entity::global)
            .is_some_and(|it| summarized.contains(&it.name))
    };
    for uses in &item_uses {
        uses.kept.iter().for_each(|&number| liveness.keep_node(number));
        uses.removals.iter().try_for_each(|&removal| match removal {
            Removal::Statement(span) => editor.delete_line(span),
            Removal::Element(span) => editor.delete_element(span),
            Removal::Words(span) => editor.delete_word(span),
            Removal::Declaration(span) if is_summarized(span) => Some(()),
            Removal::Declaration(span) => delete_declaration(editor, span),
        })?;
    }

    let is_debug_flag = |flag: &MetadataOperand| {
        let key = view.resolve(flag).and_then(|flag| flag.operands.get(1));
        key.and_then(MetadataOperand::string)
            .is_some_and(|key| DEBUG_MODULE_FLAGS.contains(&&*key.bytes()))
    };
    let is_debug = |name: &Name, operand: &MetadataOperand| match name.bytes() {
        b"llvm.module.flags" => is_debug_flag(operand),
        _ => is_debug_list(name.bytes()),
    };
    let lists: Vec<_> = module.entities_outside_metadata().filter_map(named_list).collect();
    let entries = lists.iter().flat_map(|&(_, name, all)| all.iter().map(move |it| (name, it)));
    entries.clone().filter(|(name, it)| !is_debug(name, it)).for_each(|(_, it)| liveness.keep(it));
    // LLVM requires that a compile unit which is still referred to, as by BPF's types, be listed.
    if liveness.keeps_any(NodeKind::DICompileUnit) {
        entries.for_each(|(_, operand)| liveness.keep(operand));
    } else {
        for (entity, name, operands) in lists {
            let is_dropped = |operand: &MetadataOperand| is_debug(name, operand);
            match operands {
                [] if !is_debug_list(name.bytes()) => {}
                _ if operands.iter().all(is_dropped) => editor.delete_line(entity.span)?,
                _ => nodes::delete_operands(editor, operands, is_dropped)?,
            }
        }
    }
    liveness.delete_the_rest(editor)
}

fn named_list(entity: &Entity) -> Option<(&Entity, &Name, &[MetadataOperand])> {
    match &entity.kind {
        EntityKind::NamedMetadata(name, operands) if !entity.is_broken => {
            Some((entity, name, operands))
        }
        _ => None,
    }
}
