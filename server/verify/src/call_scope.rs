//! The context of the rules on a call, and the subqueries that run them.

use std::cell::{OnceCell, RefCell};
use std::sync::Arc;

use itertools::Itertools;
use llvet_db::{Item, View};
use llvet_ir::{Body, Call, Function, Global, Name, Operand, Type};
use llvet_lower::{Excerpt, LoweredBody};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::check_query::{CheckQuery, get_defined_function};
use crate::rules::RULE_GROUPS;
use crate::rules::constants::has_type_mismatch;
use crate::{Checker, Scope};

/// The properties of a call that depend on the enclosing body, small enough to cache.
#[derive(Clone, Copy)]
pub(crate) struct Context {
    is_result_used: bool,
    /// Each local operand is annotated with the type of its definition.
    is_well_typed: bool,
}

impl Context {
    pub fn of(body: &Body, call: Call) -> Self {
        let is_right = |it: &Operand| it.local().is_none_or(|local| body[local].ty == it.ty);
        Self {
            is_result_used: call.instruction.result.is_some_and(|result| body[result].is_used),
            is_well_typed: call.instruction.operands.iter().all(is_right),
        }
    }
}

/// The calls of one global in a body, or all its other calls. An edit of the callee lowers and
/// checks only these.
#[derive(Clone)]
pub(crate) struct CallGroup {
    entity_index: u32,
    excerpt: Excerpt,
    contexts: SmallVec<Context, 4>,
}

impl CallGroup {
    /// Checks `calls`, which are those of the function at `entity_index` in its item.
    pub fn check_all<'a>(
        checker: &Checker,
        scope: &'a Scope,
        entity_index: usize,
        calls: impl Iterator<Item = Call<'a>>,
    ) {
        let calls = calls.map(|call| (call, Context::of(scope.body, call)));
        if !checker.view.is_recording() {
            return check_calls(checker, &Caller::new(scope), calls);
        }
        let mut group_indices = FxHashMap::default();
        let grouped = calls.map(|call| {
            let next_index = group_indices.len();
            (*group_indices.entry(call.0.callee.global()).or_insert(next_index), call)
        });
        let grouped = grouped.sorted_by_key(|(index, _)| *index);
        for group in grouped.as_slice().chunk_by(|first, second| first.0 == second.0) {
            let calls = group.iter().map(|(_, call)| *call);
            let create_query = || {
                let mut excerpt = Excerpt::default();
                calls.clone().for_each(|(call, _)| excerpt.push(call.instruction));
                let contexts = calls.clone().map(|(_, context)| context).collect();
                CheckQuery::Calls(Self { entity_index: entity_index as u32, excerpt, contexts })
            };
            let check = |own: &Checker| check_calls(own, &Caller::new(scope), calls.clone());
            checker.run_subquery(create_query, check);
        }
    }

    pub fn check_without_body(&self, checker: &Checker, item: &Item) {
        #[cfg(debug_assertions)]
        cov_mark::hit!(calls_rechecked_without_body);
        let entity = &item.entities[self.entity_index as usize];
        let Some((global, function)) = get_defined_function(entity) else { return };
        let instructions = checker.view.lower_excerpt(function, &self.excerpt);
        let calls = instructions.iter().filter_map(|instruction| instruction.as_call());
        let (view, body, scope) = (checker.view, &OnceCell::new(), OnceCell::new());
        let scope = &LazyScope { view, global, function, body, scope };
        let caller = Caller { global, function, scope, called: RefCell::default() };
        check_calls(checker, &caller, calls.zip_eq(self.contexts.iter().copied()));
    }
}

fn check_calls<'a>(
    checker: &Checker,
    caller: &Caller,
    calls: impl Iterator<Item = (Call<'a>, Context)>,
) {
    for (call, context) in calls {
        let at = CallScope::new(checker.view, caller, call, context);
        RULE_GROUPS.iter().for_each(|group| (group.call)(checker, &at));
    }
}

trait ScopeSource {
    fn get_scope(&self) -> &Scope<'_>;
}

impl ScopeSource for Scope<'_> {
    fn get_scope(&self) -> &Scope<'_> {
        self
    }
}

/// Lowers the body when a rule first asks for it.
struct LazyScope<'a> {
    view: &'a View<'a>,
    global: &'a Global,
    function: &'a Function,
    body: &'a OnceCell<Arc<LoweredBody>>,
    scope: OnceCell<Scope<'a>>,
}

impl ScopeSource for LazyScope<'_> {
    fn get_scope(&self) -> &Scope<'_> {
        self.scope.get_or_init(|| {
            #[cfg(debug_assertions)]
            cov_mark::hit!(body_lowered_for_call);
            let body = self.body.get_or_init(|| self.view.body_to_check(self.function));
            Scope::new(self.global, self.function, body)
        })
    }
}

/// A function whose calls are being checked, in source order.
pub(crate) struct Caller<'a> {
    global: &'a Global,
    function: &'a Function,
    scope: &'a dyn ScopeSource,
    called: RefCell<FxHashSet<(Name, Type)>>,
}

impl<'a> Caller<'a> {
    pub fn new(scope: &'a Scope<'a>) -> Self {
        Self { global: scope.global, function: scope.function, scope, called: RefCell::default() }
    }
}

pub struct CallScope<'a> {
    /// The function that contains the call.
    pub global: &'a Global,
    pub function: &'a Function,
    pub call: Call<'a>,
    /// The global that the callee operand refers to, if it is defined.
    pub callee: Option<&'a Global>,
    caller: &'a Caller<'a>,
    context: Context,
}

impl<'a> CallScope<'a> {
    pub(crate) fn new(
        view: &View<'a>,
        caller: &'a Caller<'a>,
        call: Call<'a>,
        context: Context,
    ) -> Self {
        let callee = call.callee.global().and_then(|name| view.global(name));
        Self { global: caller.global, function: caller.function, call, callee, caller, context }
    }

    /// The function with its body. After an edit of the callee, this lowers the body.
    pub fn scope(&self) -> &'a Scope<'a> {
        self.caller.scope.get_scope()
    }

    pub fn is_result_used(&self) -> bool {
        self.context.is_result_used
    }

    /// The type of the definition of `operand`, if it is a local.
    pub fn defined_type<'t>(&'t self, operand: &'t Operand) -> Option<&'t Type> {
        let local = operand.local()?;
        Some(if self.context.is_well_typed { &operand.ty } else { &self.scope().body[local].ty })
    }

    /// Whether the name rules have reported a type mismatch for `operand`.
    pub fn has_type_mismatch(&self, operand: &Operand) -> bool {
        let defined = self.defined_type(operand);
        defined.map_or_else(|| has_type_mismatch(None, operand), |ty| !ty.agrees(&operand.ty))
    }

    /// Whether this method was not yet called in the function for this callee name and type.
    pub fn is_first_of_its_kind(&self) -> bool {
        let kind = |name: &Name| (name.clone(), self.call.details.signature.clone());
        self.call
            .callee
            .global()
            .is_some_and(|name| self.caller.called.borrow_mut().insert(kind(name)))
    }
}
