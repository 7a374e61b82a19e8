//! What a check is asked to build when it runs again for its fixes.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;
use std::time::Instant;

use llvet_db::Module;
use llvet_edit::{Editor, Indexes, Reservation, Reservations};

use crate::limits::MAX_QUICK_FIX_TIME;
use crate::{Edit, Safety, Severity};

/// A fix with this many edits, such as a renumbering, likely resolves the diagnostics it overlaps.
const SWEEPING_EDITS: usize = 32;

pub(crate) struct FixRequest {
    purpose: Purpose,
    indexes: Rc<Indexes>,
}

enum Purpose {
    /// Every fix of the diagnostics in `range`, each to be applied alone.
    Quick { range: Range<usize>, deadline: Instant },
    /// The first fix within `limit` of each diagnostic, to be applied together.
    Bulk {
        limit: Safety,
        /// The module is invalid. A fix of a warning or hint is not a repair, so it is then safe only
        /// if it deletes no code.
        has_errors: bool,
        reservations: Rc<Reservations>,
        /// Maps start to end offset for the edits of fixes with at least `SWEEPING_EDITS` edits.
        swept: RefCell<BTreeMap<usize, usize>>,
    },
}

impl FixRequest {
    pub fn quick(range: Range<usize>) -> Self {
        let deadline = Instant::now() + MAX_QUICK_FIX_TIME;
        Self { purpose: Purpose::Quick { range, deadline }, indexes: Rc::default() }
    }

    pub fn bulk(limit: Safety, has_errors: bool) -> Self {
        let (reservations, swept) = (Reservations::bulk().into(), RefCell::default());
        Self {
            purpose: Purpose::Bulk { limit, has_errors, reservations, swept },
            indexes: Rc::default(),
        }
    }

    pub fn is_batch(&self) -> bool {
        matches!(self.purpose, Purpose::Bulk { .. })
    }

    /// What the fixes have reserved since the last call.
    pub fn take_new_reservations(&self) -> Vec<Reservation> {
        self.get_reservations().take_new()
    }

    /// Adds the reservations of another request, unless this one already has any of them.
    pub fn try_merge_reservations(&self, reservations: Vec<Reservation>) -> bool {
        self.get_reservations().try_merge(reservations)
    }

    fn get_reservations(&self) -> Rc<Reservations> {
        match &self.purpose {
            Purpose::Quick { .. } => Rc::default(),
            Purpose::Bulk { reservations, .. } => reservations.clone(),
        }
    }

    /// Whether the fixes of a diagnostic at the range `diagnostic_range` should still be built.
    pub fn covers(&self, diagnostic_range: &Range<usize>) -> bool {
        match &self.purpose {
            Purpose::Quick { range, deadline } => {
                diagnostic_range.start <= range.end
                    && range.start <= diagnostic_range.end
                    && Instant::now() < *deadline
            }
            Purpose::Bulk { swept, .. } => swept
                .borrow()
                .range(..diagnostic_range.end)
                .next_back()
                .is_none_or(|it| *it.1 <= diagnostic_range.start),
        }
    }

    /// The result and the edits of `build`, if the fix is requested and can be built.
    pub fn build<'a, T>(
        &self,
        module: &'a Module,
        safety: Safety,
        severity: Severity,
        is_first: bool,
        build: impl FnOnce(&mut Editor<'a>) -> Option<T>,
    ) -> Option<(T, Vec<Edit>)> {
        if matches!(self.purpose, Purpose::Bulk { limit, .. } if !is_first || safety > limit) {
            return None;
        }
        let mut editor = Editor::sharing(module, self.indexes.clone(), self.get_reservations());
        let built = build(&mut editor)?;
        if let Purpose::Bulk { limit: Safety::Safe, has_errors: true, .. } = self.purpose
            && severity != Severity::Error
            && editor.deletes_code
        {
            return None;
        }
        let edits = editor.finish()?;
        if let Purpose::Bulk { swept, .. } = &self.purpose
            && edits.len() >= SWEEPING_EDITS
        {
            swept.borrow_mut().extend(edits.iter().map(|edit| (edit.range.start, edit.range.end)));
        }
        Some((built, edits))
    }
}
