//! Operands: the values that dominate the cursor, blocks, globals and constants.

use itertools::Itertools;
use llvet_analysis::Flow;
use llvet_ir::{BlockId, Body, Definition, Instruction, Local, Name, Opcode, Type};
use llvet_syntax::Kind;

use super::{Completion, CompletionContext, CompletionKind, MAX_NAMES, Rank, Snippet};
use crate::glossary::Topic;
use crate::hover::excerpt;

type TypePredicate = fn(&Type) -> bool;

/// The keyword constants, each with a predicate for the types that it is valid for.
const CONSTANTS: &[(&str, TypePredicate)] = &[
    ("true", |ty| ty == Type::I1),
    ("false", |ty| ty == Type::I1),
    ("null", Type::is_pointer),
    ("none", |ty| ty == Type::TOKEN),
    ("zeroinitializer", |ty| ty.is_vector() || ty.is_aggregate()),
    ("poison", |ty| ty != Type::TOKEN),
    ("undef", |ty| ty != Type::TOKEN),
    ("+inf", Type::is_float),
    ("-inf", Type::is_float),
    ("+qnan", Type::is_float),
    ("splat", Type::is_vector),
    ("getelementptr", Type::is_pointer),
    ("inttoptr", Type::is_pointer),
    ("addrspacecast", Type::is_pointer),
    ("blockaddress", Type::is_pointer),
    ("ptrtoint", Type::is_integer),
];

pub(super) fn add(context: &CompletionContext, items: &mut Vec<Completion>) {
    if context.statement.owner(context.statement.innermost()) == b"blockaddress" {
        add_block_address(context, items);
    }
    if context.takes_value() {
        let is_callee = super::calls::is_after_result_type(context);
        let ty = if is_callee { Type::PTR } else { expected_type(context) };
        add_operands(context, &ty, is_callee, items);
    } else if context.lacks_type() {
        let mut candidates = Vec::new();
        let expected_operand = super::types::find_expected_type(context).unwrap_or(Type::UNKNOWN);
        add_operands(context, &expected_operand, false, &mut candidates);
        if context.statement.bare_opcode() == Some(Opcode::Br) {
            candidates.retain(|item| item.operand_type == Type::I1);
            add_operands(context, &Type::LABEL, false, &mut candidates);
        }
        candidates.retain(|item| !item.operand_type.is_unknown());
        items.extend(candidates.into_iter().map(|item| {
            let typed = format_args!("{} {}", item.operand_type, item.label);
            Completion { insertion: Snippet::default().text(typed), ..item }
        }));
    }
}

fn add_operands(
    context: &CompletionContext,
    ty: &Type,
    is_callee: bool,
    items: &mut Vec<Completion>,
) {
    if let Some(body) = context.cursor.body().filter(|_| context.allows(b'%')) {
        let flow = Flow::new(&body);
        let here = current_block(context, &body);
        if ty == Type::LABEL {
            let is_phi = context.statement.is(Opcode::Phi);
            let sources = here.filter(|_| is_phi).map_or(&[][..], |here| flow.predecessors(here));
            add_blocks(context, &body, sources, items);
        } else {
            let fitting = if is_callee { Rank::Usual } else { Rank::Fitting };
            add_locals(context, &body, &flow, here, (ty.clone(), fitting), items);
        }
    }
    if ty != Type::LABEL && !is_callee {
        add_constants(context, ty, items);
        if context.sigil == Some(b'@') || ty.is_pointer() || ty.is_unknown() {
            add_globals(context, items);
        }
    }
}

/// The explicit type of the operand, or of the operand whose type it shares.
fn expected_type(context: &CompletionContext) -> Type {
    let statement = &context.statement;
    let list = statement.innermost();
    let type_from = |first| statement.type_from(first).map(|(ty, _)| ty);
    let shared = || type_from(statement.opcode?.1);
    let ty = match statement.word_back(1) {
        b"within" | b"from" => Some(Type::TOKEN),
        b"," if statement.is(Opcode::Phi) && statement.lists.len() == 2 => Some(Type::LABEL),
        b"," | b"[" => shared(),
        _ => statement.type_before().or_else(|| {
            type_from(list.element.max(statement.opcode.map_or(0, |(_, index)| index)))
        }),
    };
    ty.unwrap_or(Type::UNKNOWN)
}

fn current_block(context: &CompletionContext, body: &Body) -> Option<BlockId> {
    let after =
        body.blocks.partition_point(|block| body[block.local].span.start <= context.replaced.start);
    after.checked_sub(1).map(|index| BlockId(index as u32))
}

fn add_locals(
    context: &CompletionContext,
    body: &Body,
    flow: &Flow,
    here: Option<BlockId>,
    (ty, fitting): (Type, Rank),
    items: &mut Vec<Completion>,
) {
    let is_phi = context.statement.is(Opcode::Phi);
    let own_start = context
        .statement
        .opcode
        .map_or(context.replaced.start, |(_, index)| context.statement.tokens[index].range.start);
    // Every block dominates an unreachable one, but only the entry block is certain to once it
    // becomes reachable.
    let dominates = |from: BlockId, to: BlockId| match flow.is_reachable(to) {
        true => flow.dominates(from, to),
        false => from == to || from == BlockId(0),
    };
    let is_available = |instruction: &Instruction| {
        let Some(here) = here else { return false };
        let normal = instruction.destinations().next().and_then(|normal| body.block_of(normal));
        match normal.filter(|_| instruction.opcode == Opcode::Invoke) {
            _ if is_phi => {
                let sources = flow.predecessors(here);
                sources.is_empty()
                    || sources
                        .iter()
                        .take(MAX_NAMES)
                        .any(|&source| dominates(instruction.block, source))
            }
            Some(normal) => flow.predecessors(normal).len() == 1 && dominates(normal, here),
            None if instruction.block == here => instruction.span.end <= own_start,
            None => dominates(instruction.block, here),
        }
    };
    let rank = |local: &Local| if local.ty.agrees(&ty) { fitting } else { Rank::Unlikely };
    let available = body.locals.iter().filter(|local| match local.definition {
        Definition::Parameter(_) => true,
        Definition::Instruction(instruction) => is_available(&body[instruction]),
        Definition::Block(_) | Definition::Undefined => false,
    });
    let matching = available.filter(|local| context.matches_name(&local.name));
    let nearest = |local: &&Local| {
        (rank(local), context.distance(local.name.bytes()), local.span.start.abs_diff(own_start))
    };
    items.extend(matching.k_smallest_by_key(MAX_NAMES, nearest).map(|local| {
        let mut item =
            Completion::new(format!("%{}", local.name), CompletionKind::Variable, rank(local));
        if let Definition::Instruction(instruction) = local.definition {
            item.documentation.code_block(excerpt(&context.cursor.view, body[instruction].span));
        }
        item.detail(&local.ty).of_type(&local.ty)
    }));
}

/// `sources` are the blocks that a phi needs. Nothing else may name the entry block.
fn add_blocks(
    context: &CompletionContext,
    body: &Body,
    sources: &[BlockId],
    items: &mut Vec<Completion>,
) {
    let others = body.block_ids().skip(usize::from(!context.statement.is(Opcode::Phi)));
    let others = others.map(|block| (block, Rank::Usual));
    let blocks = sources.iter().map(|&block| (block, Rank::Fitting)).chain(others);
    let matching = blocks.filter(|(block, _)| context.matches_name(body.block_name(*block)));
    let nearest = |&(block, rank): &(BlockId, Rank)| {
        let local = &body[body[block].local];
        (
            rank,
            context.distance(local.name.bytes()),
            local.span.start.abs_diff(context.replaced.start),
        )
    };
    let best = matching.k_smallest_by_key(MAX_NAMES, nearest).unique_by(|(block, _)| *block);
    items.extend(best.map(|(block, rank)| {
        Completion::new(format!("%{}", body.block_name(block)), CompletionKind::Block, rank)
            .detail("label")
            .of_type(&Type::LABEL)
    }));
}

fn add_block_address(context: &CompletionContext, items: &mut Vec<Completion>) -> Option<()> {
    if context.continues_with(Kind::GlobalName) {
        add_globals(context, items);
    } else if context.continues_with(Kind::LocalName) && context.allows(b'%') {
        let view = &context.cursor.view;
        let name = Name::parse(context.statement.word_back(2).strip_prefix(b"@")?);
        add_blocks(context, &*view.body(view.global(&name)?)?, &[], items);
    }
    Some(())
}

fn add_constants(context: &CompletionContext, ty: &Type, items: &mut Vec<Completion>) {
    let fitting = CONSTANTS
        .iter()
        .filter(|(_, is_valid_for)| ty.is_unknown() || is_valid_for(ty))
        .map(|(word, _)| *word);
    let words = fitting
        .filter(|word| context.matches_label(word) && super::availability::is_read(context, word));
    items.extend(words.map(|word| {
        let entry = Topic::Constant.find(word).or_else(|| Topic::Instruction.find(word));
        Completion::new(word, CompletionKind::Constant, Rank::Usual).documented(entry)
    }));
}

fn add_globals(context: &CompletionContext, items: &mut Vec<Completion>) {
    let addressable =
        super::names::matching_globals(context).filter(|global| !global.name.is_reserved());
    let best = addressable.k_smallest_by_key(MAX_NAMES, |global| {
        (context.distance(global.name.bytes()), global.function().is_some())
    });
    items.extend(best.map(|global| {
        let kind = if global.function().is_some() {
            CompletionKind::Function
        } else {
            CompletionKind::Variable
        };
        Completion::new(format!("@{}", global.name), kind, Rank::Usual)
            .detail(crate::hover::abbreviate_type(&global.value_type.value))
            .of_type(&global.ty)
    }));
}
