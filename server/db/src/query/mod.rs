//! The query cache: memoized computations on an item, with the names that each one looked up.
//!
//! An item has one root query, which may run subqueries. After an edit, a query is executed again
//! only if one of its own dependencies changed, so a subquery shields its parent from an edit.

mod cache;
mod change;
mod filter;

use std::sync::Arc;

pub use cache::{QueryCache, Replacement};
pub use change::Change;
pub(crate) use change::Dependencies;

use crate::{Item, Module, View};

pub trait Query: Clone + Send + Sync {
    /// The input besides the module. A cache must always get the same one.
    type Context: Sync;
    type Output: Send + Sync;

    /// The query for a whole item. It has no dependencies other than those of its subqueries.
    const ROOT: Self;

    /// Executes [`Self::ROOT`] on each of `items`. Their work may be interleaved.
    fn execute_roots(
        items: &[&Item],
        view: &View,
        context: &Self::Context,
    ) -> Vec<Evaluation<Self>>;

    /// It may read `item` and `context`, and the rest of the module through `view`.
    fn execute(&self, item: &Item, view: &View, context: &Self::Context) -> Evaluation<Self>;

    /// Whether `output` may hold spans in other items, which become stale when those move.
    fn has_foreign_spans(output: &Self::Output) -> bool;

    /// Whether its parent runs this subquery only if no earlier output [`Self::fails`].
    fn is_conditional(&self) -> bool;

    /// Whether `output`, of this query or of a subquery, rules out the conditional subquery.
    fn fails(&self, output: &Self::Output) -> bool;
}

/// The result of executing a query.
pub struct Evaluation<Q: Query> {
    pub output: Option<Q::Output>,
    pub subqueries: Vec<Arc<Memo<Q>>>,
}

/// A query with its result and its dependencies.
pub struct Memo<Q: Query> {
    query: Q,
    dependencies: Dependencies,
    output: Option<Arc<Q::Output>>,
    subqueries: Box<[Arc<Self>]>,
}

impl<Q: Query> Memo<Q> {
    /// `evaluation` must equal the result of [`Query::execute`], and `view` must have served it
    /// alone. A parent computes it from what it has already lowered.
    pub fn new(query: Q, evaluation: Evaluation<Q>, view: View) -> Self {
        let (output, subqueries) = (evaluation.output.map(Arc::new), evaluation.subqueries.into());
        Self { query, dependencies: view.into_dependencies(), output, subqueries }
    }

    pub fn output(&self) -> Option<&Q::Output> {
        self.output.as_deref()
    }

    fn has_foreign_spans(&self) -> bool {
        self.output().is_some_and(Q::has_foreign_spans)
    }

    /// The memo after `change`; `None` if it and its subqueries are still valid.
    fn revalidate(
        &self,
        item: &Item,
        module: &Module,
        context: &Q::Context,
        change: &Change,
    ) -> Option<Self> {
        let execute = || {
            let view = module.recording_view();
            Self::new(self.query.clone(), self.query.execute(item, &view, context), view)
        };
        if change.invalidates(&self.dependencies)
            || self.has_foreign_spans() && change.moves(&self.dependencies)
        {
            return Some(execute());
        }
        let mut updated: Option<Box<[_]>> = None;
        for (index, old) in self.subqueries.iter().enumerate() {
            let Some(new) = old.revalidate(item, module, context, change) else { continue };
            updated.get_or_insert_with(|| self.subqueries.clone())[index] = new.into();
        }
        let memo = Self {
            subqueries: updated?,
            query: self.query.clone(),
            dependencies: self.dependencies.clone(),
            output: self.output.clone(),
        };
        let lacks_subquery = !memo.subqueries.iter().any(|it| it.query.is_conditional());
        Some(if lacks_subquery && self.has_failed() && !memo.has_failed() {
            execute()
        } else {
            memo
        })
    }

    fn has_failed(&self) -> bool {
        let subqueries = self.subqueries.iter().filter(|it| !it.query.is_conditional());
        let mut outputs = self.output().into_iter().chain(subqueries.filter_map(|it| it.output()));
        outputs.any(|output| self.query.fails(output))
    }

    /// Visits this memo and then those of its subqueries, in the order of execution, each with
    /// whether it `is_hidden`. An edit that rules out a conditional subquery only hides its memo, so
    /// neither that edit nor its undoing executes the parent.
    fn walk(&self, is_hidden: bool, visit: &mut impl FnMut(&Self, bool)) {
        visit(self, is_hidden);
        for subquery in &self.subqueries {
            subquery.walk(is_hidden || subquery.query.is_conditional() && self.has_failed(), visit);
        }
    }
}
