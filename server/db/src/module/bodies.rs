//! A module's small cache of lowered bodies.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use llvet_ir::{Function, Span};
use llvet_lower::{LoweredBody, lower_body_incrementally};
use rustc_hash::FxHashMap;

use super::{Item, View};

/// How many bodies are kept between edits.
const MAX_CACHED_BODIES: usize = 64;

/// The minimum size in bytes of a body that is cached for its next edit.
const MIN_LONG_BODY_BYTES: usize = 16 * 1024;

/// Clones share the cache.
#[derive(Clone, Default)]
pub(super) struct Bodies {
    /// The bodies requested since the last edit.
    requested: Arc<Mutex<FxHashMap<Span, Arc<LoweredBody>>>>,
    /// The last long body that was checked. It outlives edits.
    long: Arc<Mutex<Option<LongBody>>>,
}

struct LongBody {
    item: Arc<Item>,
    span: Span,
    body: Arc<LoweredBody>,
}

impl Bodies {
    pub fn clear_requested(&mut self) {
        self.requested = Arc::default();
    }

    /// `span` is that of the function's body.
    pub fn get(&self, view: &View, function: &Function, span: Span) -> Arc<LoweredBody> {
        let item = view.module().items.get(span.item);
        let is_match = |long: &&LongBody| long.span == span && Arc::ptr_eq(&long.item, item);
        let long = lock(&self.long).as_ref().filter(is_match).map(|long| long.body.clone());
        if let Some(body) = long.or_else(|| lock(&self.requested).get(&span).cloned()) {
            return body;
        }
        let body = Arc::new(view.lower_body(function));
        let mut requested = lock(&self.requested);
        if requested.len() >= MAX_CACHED_BODIES {
            requested.clear();
        }
        requested.insert(span, body.clone());
        body
    }

    /// Lowers a body, reusing chunks of the last long body, and caches it if it is long too.
    pub fn lower_incrementally(&self, view: &View, function: &Function) -> Arc<LoweredBody> {
        let Some(span) = function.body.filter(|span| span.in_item().len() >= MIN_LONG_BODY_BYTES)
        else {
            return view.lower_body(function).into();
        };
        let last = lock(&self.long).take();
        // A request may still be reading it.
        let body = match last.and_then(|last| Some((Arc::into_inner(last.body)?, last.item))) {
            Some((body, item)) => view.with_body_context(function, |context| {
                lower_body_incrementally(context, function, body, item.id, &item.text)
            }),
            None => view.lower_body(function),
        };
        let (item, body) = (view.module().items.get(span.item).clone(), Arc::new(body));
        *lock(&self.long) = Some(LongBody { item, span, body: body.clone() });
        body
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
