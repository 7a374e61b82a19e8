//! The `uselistorder` directives, which record the order of a value's uses.

use llvet_ir::{Body, Entity, EntityKind, Name, Operand, Span, UseListOrder, Value};
use rustc_hash::FxHashMap;

use crate::{Checker, Facts, Rule, Scope, Severity};

pub static USE_LIST_ORDER: Rule = Rule {
    name: "use-list-order",
    severity: Severity::Error,
    summary: "A `uselistorder` directive is not a reordering of its value's uses.",
    explanation: "The list has one index for each use, each once, and changes the order. In a \
        function, the directives follow the last block.",
    wrong: "define i8 @f(i8 %x) {\n  %y = add i8 %x, %x\n  ret i8 %y\n  uselistorder i8 %x, { 2, 1, 0 }\n}\n",
    right: "define i8 @f(i8 %x) {\n  %y = add i8 %x, %x\n  ret i8 %y\n  uselistorder i8 %x, { 1, 0 }\n}\n",
};

/// A directive for a global.
struct GlobalOrder {
    name: Name,
    span: Span,
    indices: usize,
}

pub fn check_entity(checker: &Checker, entity: &Entity) {
    let EntityKind::UseListOrder(order) = &entity.kind else { return };
    let (true, Some(name)) = (check_indices(checker, order), order.value.global()) else { return };
    let (span, indices) = (order.value.span, order.indices.len());
    let Some(block) = &order.block else {
        return checker.record(GlobalOrder { name: name.clone(), span, indices });
    };
    let Some(global) = checker.view.global(name).filter(|global| !global.is_broken()) else {
        return;
    };
    let Some(body) = checker.view.body(global).filter(|_| checker.view.precedes(global.span, span))
    else {
        checker.report(
            &USE_LIST_ORDER,
            span,
            format_args!("'@{name}' is not a function defined above"),
        );
        return;
    };
    let Some(block_id) = body.block_named(block).filter(|_| block.number().is_none()) else {
        checker.report(
            &USE_LIST_ORDER,
            block.span,
            format_args!("'@{name}' has no block named '%{}'", block.value),
        );
        return;
    };
    // Taking the block's address, anywhere in the module, adds one use.
    let uses = local_uses(&body)[body[block_id].local.index()];
    if indices != uses + 1 {
        check_count(checker, block.span, indices, uses);
    }
}

pub fn check_body(checker: &Checker, scope: &Scope) {
    let body = scope.body;
    if body.use_list_orders.is_empty() {
        return;
    }
    let uses = local_uses(body);
    for order in &body.use_list_orders {
        let follows = |span: Span| span.start > order.span.start;
        if body.instructions.last().is_some_and(|last| follows(last.span)) {
            checker.report(
                &USE_LIST_ORDER,
                order.span,
                "'uselistorder' must follow the function's last block",
            );
        } else if !check_indices(checker, order) || body.has_syntax_errors {
            continue;
        } else if let Some(name) = order.value.global() {
            let (span, indices) = (order.value.span, order.indices.len());
            checker.record(GlobalOrder { name: name.clone(), span, indices });
        } else if let Some(local) = order.value.local()
            && !body[local].ty.is_unknown()
        {
            let may_be_addressed = body.block_of(&order.value).is_some();
            if !may_be_addressed || order.indices.len() != uses[local.index()] + 1 {
                check_count(checker, order.value.span, order.indices.len(), uses[local.index()]);
            }
        }
    }
}

/// The use count of each local. The incoming blocks of a `phi` are not uses.
fn local_uses(body: &Body) -> Vec<usize> {
    let mut uses = vec![0; body.locals.len()];
    for instruction in &body.instructions {
        let step = if instruction.opcode == llvet_ir::Opcode::Phi { 2 } else { 1 };
        let locals = instruction.operands.iter().step_by(step).filter_map(Operand::local);
        locals.for_each(|local| uses[local.index()] += 1);
    }
    uses
}

/// The operands of the directives for globals.
pub fn get_ordered_globals<'a>(facts: &'a Facts) -> impl Iterator<Item = Span> + 'a {
    facts.of::<GlobalOrder>().map(|order| order.span)
}

/// Counts uses only if all are direct: LLVM folds and uniques the constants that contain globals.
pub fn check_globals(checker: &Checker, facts: &Facts) {
    let mut uses: FxHashMap<&Name, Option<Vec<Span>>> =
        facts.of::<GlobalOrder>().map(|order| (&order.name, Some(Vec::new()))).collect();
    if uses.is_empty() || checker.is_fragment() {
        return;
    }
    let mut count = |operand: &Operand, is_direct: bool| {
        operand.walk(&mut |inner| {
            let name = match &inner.value {
                Value::Global(name) => name,
                Value::BlockAddress(address) => &address.function,
                Value::DsoLocalEquivalent(name) | Value::NoCfi(name) => name,
                _ => return,
            };
            match uses.get_mut(name) {
                Some(Some(spans)) if is_direct && operand.global().is_some() => {
                    spans.push(inner.span)
                }
                // A direct reference from metadata is not a use of the global.
                Some(_) if is_named_in_metadata(operand, is_direct) => {}
                Some(spans) => *spans = None,
                None => {}
            }
        });
    };
    for entity in checker.view.module().entities() {
        entity
            .metadata()
            .for_each(|metadata| metadata.walk_values(&mut |operand| count(operand, false)));
        let Some(global) = entity.global() else { continue };
        global.operands().for_each(|operand| count(operand, true));
        let body =
            global.function().map(|function| checker.view.lower_body(function)).unwrap_or_default();
        body.instructions
            .iter()
            .flat_map(|user| &user.operands)
            .for_each(|operand| count(operand, true));
    }
    for order in facts.of::<GlobalOrder>() {
        // Until the module ends, an undeclared intrinsic is a placeholder with the same uses.
        let is_counted = order.name.is_reserved() == checker.view.global(&order.name).is_none();
        if let Some(spans) = uses[&order.name].as_ref().filter(|_| is_counted) {
            let earlier = spans.partition_point(|&span| checker.view.precedes(span, order.span));
            check_count(checker, order.span, order.indices, earlier);
        }
    }
}

fn is_named_in_metadata(operand: &Operand, is_direct: bool) -> bool {
    let value =
        operand.metadata().map_or((!is_direct).then_some(operand), |wrapper| wrapper.operand());
    value.is_some_and(|value| value.global().is_some())
}

fn check_indices(checker: &Checker, order: &UseListOrder) -> bool {
    let count = order.indices.len();
    let mut is_seen = vec![false; count];
    let repeated = order.indices.iter().find(|index| {
        is_seen.get_mut(index.value as usize).is_none_or(|is_seen| std::mem::replace(is_seen, true))
    });
    let (span, message) = match repeated {
        _ if count < 2 => (order.span, "an order needs at least two indices".into()),
        Some(index) => (index.span, format!("expected each index from 0 to {} once", count - 1)),
        None if order.indices.is_sorted_by_key(|index| index.value) => {
            (order.span, "these indices leave the order as it is".into())
        }
        None => return true,
    };
    let report = checker.report(&USE_LIST_ORDER, span, message);
    // LLVM detects a repeated index only through the sum of all indices.
    let indices = || order.indices.iter().map(|index| index.value as usize);
    if repeated.is_some()
        && indices().all(|it| it < count)
        && indices().sum::<usize>() == (0..count).sum::<usize>()
    {
        report.severity(Severity::Warning);
        return true;
    }
    false
}

fn check_count(checker: &Checker, span: Span, indices: usize, uses: usize) {
    if indices != uses {
        let message = format_args!("{indices} indices are given, but the number of uses is {uses}");
        checker.report(&USE_LIST_ORDER, span, message);
    }
}
