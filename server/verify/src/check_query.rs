//! Divides the checks of an item into queries, which edits invalidate separately.

use std::ops::Range;
use std::sync::Arc;

use itertools::izip;
use llvet_db::{Evaluation, Item, Module, Query, View};
use llvet_ir::{Entity, Function, Global, ItemId, Span};
use llvet_lower::LoweredBody;
use llvet_parallel::check_cancelled;

use crate::call_scope::CallGroup;
use crate::checker::CheckOutput;
use crate::fix_request::FixRequest;
use crate::rules::{RULE_GROUPS, syntax, walk};
use crate::{Checker, Scope, Settings};

#[derive(Clone)]
pub(crate) enum CheckQuery {
    /// It only runs the `Entities` and `Body` queries, in source order.
    Item,
    /// The entities in a range of indices, without their bodies.
    Entities(Range<usize>),
    /// The body of the function at an entity index, and the span of that function.
    Body(usize, Span),
    /// The calls of one callee in a body.
    Calls(CallGroup),
    /// The lints on the body at an entity index. They run only if the function has no error.
    Lints(usize),
    /// See [`Checker::defer`].
    Deferred(Arc<dyn Fn(&Checker) + Send + Sync>),
}

impl Query for CheckQuery {
    type Context = Settings;
    type Output = CheckOutput;

    const ROOT: Self = Self::Item;

    fn execute(&self, item: &Item, view: &View, settings: &Settings) -> Evaluation<Self> {
        let checker = Checker::new(view, settings, None);
        self.run(&checker, item);
        checker.into_evaluation()
    }

    fn execute_roots(items: &[&Item], view: &View, settings: &Settings) -> Vec<Evaluation<Self>> {
        let checkers = Vec::from_iter(items.iter().map(|_| Checker::new(view, settings, None)));
        check_items(checkers.iter().zip(items.iter().copied()), |_| true);
        checkers.into_iter().map(Checker::into_evaluation).collect()
    }

    fn has_foreign_spans(output: &CheckOutput) -> bool {
        !output.diagnostics.is_empty()
    }

    fn is_conditional(&self) -> bool {
        matches!(self, Self::Lints(_))
    }

    fn fails(&self, output: &CheckOutput) -> bool {
        matches!(*self, Self::Body(_, span) if output.has_error_in(span))
    }
}

impl CheckQuery {
    pub fn run(&self, checker: &Checker, item: &Item) {
        check_cancelled();
        match self {
            Self::Item => check_items([(checker, item)], |_| true),
            Self::Entities(range) => check_entities(checker, item, range.clone()),
            Self::Body(index, _) => check_bodies([(checker, item, *index)]),
            Self::Calls(group) => group.check_without_body(checker, item),
            Self::Lints(index) => {
                let Some((global, function, body)) = lower_body(checker, item, *index) else {
                    return;
                };
                run_lints(std::slice::from_ref(checker), &[&Scope::new(global, function, &body)]);
            }
            Self::Deferred(check) => {
                #[cfg(debug_assertions)]
                cov_mark::hit!(deferred_check_without_body);
                check(checker);
            }
        }
    }
}

/// `includes_body` selects, by their spans, the function definitions whose bodies are checked.
fn check_items<'a>(
    items: impl IntoIterator<Item = (&'a Checker<'a>, &'a Item)>,
    includes_body: impl Fn(Span) -> bool,
) {
    let mut queries = Vec::new();
    for (parent, item) in items {
        list_subqueries(item, &includes_body, |query| queries.push((parent, item, query)));
    }
    Checker::run_subqueries(
        queries.iter().map(|(parent, _, query)| (*parent, query)),
        |checkers| {
            let mut bodies = Vec::new();
            for (checker, (_, item, query)) in checkers.iter().zip(&queries) {
                match *query {
                    CheckQuery::Body(index, _) => bodies.push((checker, *item, index)),
                    _ => query.run(checker, item),
                }
            }
            check_bodies(bodies);
        },
    );
}

fn list_subqueries(
    item: &Item,
    includes_body: impl Fn(Span) -> bool,
    mut add: impl FnMut(CheckQuery),
) {
    let mut start = 0;
    for (index, entity) in item.entities.iter().enumerate() {
        if get_defined_function(entity).is_some() {
            add(CheckQuery::Entities(start..index + 1));
            if includes_body(entity.span) {
                add(CheckQuery::Body(index, entity.span));
            }
            start = index + 1;
        }
    }
    // An item without entities may still have lowering diagnostics.
    if start == 0 || start < item.entities.len() {
        add(CheckQuery::Entities(start..item.entities.len()));
    }
}

fn check_entities(checker: &Checker, item: &Item, range: Range<usize>) {
    if range.start == 0 {
        syntax::report_errors(checker, None, &item.side_tables.syntax_errors);
        RULE_GROUPS.iter().for_each(|group| (group.side_tables)(checker, &item.side_tables));
    }
    for entity in &item.entities[range] {
        checker.list_rule_groups().for_each(|group| (group.entity)(checker, entity));
    }
}

/// Checks the functions at the given entity indices, each with its own checker. Every phase runs on
/// all of them before the next starts, because the code of all phases overflows the instruction
/// cache.
fn check_bodies<'a>(functions: impl IntoIterator<Item = (&'a Checker<'a>, &'a Item, usize)>) {
    let lowered = Vec::from_iter(functions.into_iter().filter_map(|(checker, item, index)| {
        let (global, function, body) = lower_body(checker, item, index)?;
        Some((checker, index, global, function, body))
    }));
    let scopes = Vec::from_iter(lowered.iter().map(|(checker, _, global, function, body)| {
        (*checker, Scope::new(global, function, body))
    }));
    scopes.iter().for_each(|(_, scope)| _ = scope.flow());
    let calls =
        Vec::from_iter(scopes.iter().map(|(checker, scope)| walk::check_body(checker, scope)));
    for ((checker, scope), (.., body)) in scopes.iter().zip(&lowered) {
        syntax::report_errors(checker, Some(scope), &body.side_tables.syntax_errors);
        for group in RULE_GROUPS {
            (group.side_tables)(checker, &body.side_tables);
            (group.body)(checker, scope);
        }
    }
    for ((checker, scope), (_, index, ..), calls) in izip!(&scopes, &lowered, calls) {
        CallGroup::check_all(checker, scope, *index, calls.into_iter().map(|(_, call)| call));
    }
    // The error of a missing brace is reported with the entities, and may lie in the next one.
    let valid = izip!(&scopes, &lowered).filter(|((checker, scope), _)| {
        scope.function.is_closed && !checker.has_error_in(scope.global.span)
    });
    let (queries, scopes): (Vec<_>, Vec<_>) = valid
        .map(|((checker, scope), (_, index, ..))| ((*checker, CheckQuery::Lints(*index)), scope))
        .collect();
    let queries = queries.iter().map(|(checker, query)| (*checker, query));
    Checker::run_subqueries(queries, |checkers| run_lints(checkers, &scopes));
}

fn lower_body<'a>(
    checker: &Checker,
    item: &'a Item,
    entity_index: usize,
) -> Option<(&'a Global, &'a Function, Arc<LoweredBody>)> {
    check_cancelled();
    let (global, function) = get_defined_function(&item.entities[entity_index])?;
    #[cfg(debug_assertions)]
    cov_mark::hit!(body_checked);
    Some((global, function, checker.view.body_to_check(function)))
}

fn run_lints(checkers: &[Checker], scopes: &[&Scope]) {
    for group in checkers.first().map_or(&[][..], |checker| checker.settings().lints.0) {
        izip!(checkers, scopes).for_each(|(checker, scope)| (group.body)(checker, scope));
    }
}

/// Checks `item` outside the cache: to build the fixes of `request`, or under other settings.
/// See [`check_items`] for `includes_body`.
pub(crate) fn check_uncached(
    module: &Module,
    settings: &Settings,
    request: Option<&FixRequest>,
    item: ItemId,
    includes_body: impl Fn(Span) -> bool,
) -> CheckOutput {
    let view = module.view();
    let checker = Checker::new(&view, settings, request);
    check_items([(&checker, module.item(item))], includes_body);
    checker.into_output()
}

pub(crate) fn get_defined_function(entity: &Entity) -> Option<(&Global, &Function)> {
    let global = entity.global()?;
    Some((global, global.function().filter(|function| function.body.is_some())?))
}
