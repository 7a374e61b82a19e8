//! Values and blocks of a function.

use llvet_analysis::Flow;
use llvet_db::View;
use llvet_ir::{BlockId, Body, Definition};

use super::{abbreviate_type, excerpt, shortened, value};
use crate::Markup;
use crate::resolve::ResolvedLocal;

pub(super) fn describe(markup: &mut Markup, view: &View, resolved: &ResolvedLocal) -> Option<()> {
    let ResolvedLocal { function, body, id } = resolved;
    let local = &body[*id];
    let add_type = |markup: &mut Markup| {
        if !local.ty.is_unknown() {
            markup.fact("Type", [abbreviate_type(&local.ty)]);
        }
    };
    match local.definition {
        Definition::Parameter(index) => {
            let parameter = function.function()?.parameters.get(index as usize)?;
            let unwritten = parameter.name.map_or(format!(" %{}", local.name), |_| String::new());
            add_type(markup.code_block(excerpt(view, parameter.span) + &unwritten));
            markup.text(format_args!("Parameter {} of the function.", index + 1));
        }
        Definition::Instruction(instruction) => {
            let instruction = &body[instruction];
            add_type(markup.code_block(excerpt(view, instruction.span)));
            markup.fact("Defined in block", [label(body, instruction.block)]);
            value::describe(markup, view, function.function()?, body, *id);
        }
        Definition::Block(block) => describe_block(markup, body, block),
        Definition::Undefined => {}
    }
    Some(())
}

fn describe_block(markup: &mut Markup, body: &Body, block: BlockId) {
    let flow = Flow::new(body);
    let labels = |blocks: &[BlockId]| {
        let distinct = itertools::Itertools::unique(blocks.iter());
        shortened(distinct.map(|&block| label(body, block)), |more| more)
    };
    markup.code_block(format_args!("{}:", body.block_name(block)));
    markup.fact("Predecessors", labels(flow.predecessors(block)));
    markup.fact("Successors", labels(flow.successors(block)));
    match flow.immediate_dominator(block) {
        _ if body.has_uncertain_flow => markup
            .paragraph("Edges may be missing, since a branch in this function does not parse."),
        Some(dominator) => markup.fact("Immediate dominator", [label(body, dominator)]),
        None if flow.is_reachable(block) => markup.paragraph("This is the entry block."),
        None => markup.paragraph("No path leads here from the entry block."),
    };
}

fn label(body: &Body, block: BlockId) -> String {
    format!("%{}", body.block_name(block))
}
