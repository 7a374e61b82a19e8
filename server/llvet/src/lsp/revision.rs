//! Cancels the requests that an edit supersedes.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use llvet_parallel::CancellationToken;

/// The state of a file between two edits. Clones share it.
#[derive(Clone, Default)]
pub struct Revision(Arc<Mutex<RevisionState>>);

#[derive(Default)]
struct RevisionState {
    is_superseded: bool,
    requests: Vec<CancellationToken>,
}

impl Revision {
    /// Cancels `request` when this revision is superseded, which it may be already.
    pub fn register(&self, request: CancellationToken) {
        let mut state = self.lock();
        if state.is_superseded {
            return request.cancel();
        }
        // The token of an answered request is cancelled too.
        state.requests.retain(|request| !request.is_cancelled());
        state.requests.push(request);
    }

    /// Cancels the registered requests, and makes `self` the next revision.
    pub fn supersede(&mut self) {
        let previous = std::mem::take(self);
        let mut state = previous.lock();
        state.is_superseded = true;
        state.requests.iter().for_each(CancellationToken::cancel);
    }

    fn lock(&self) -> MutexGuard<'_, RevisionState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
