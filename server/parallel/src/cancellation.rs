//! Cooperative cancellation by unwinding, so that it appears in no function signature.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

thread_local! {
    /// The token of the innermost [`CancellationToken::run`] on this thread.
    static CURRENT_TOKEN: RefCell<Option<CancellationToken>> = const { RefCell::new(None) };
}

/// The error of work that [`check_cancelled`] stopped.
#[derive(Debug, PartialEq, Eq)]
pub struct Cancelled;

/// Clones share one flag.
#[derive(Clone, Default)]
pub struct CancellationToken(Arc<AtomicBool>);

impl CancellationToken {
    /// The token of the work that this thread is running, if that is cancellable.
    pub fn current() -> Option<Self> {
        CURRENT_TOKEN.with_borrow(Clone::clone)
    }

    pub fn cancel(&self) {
        self.0.store(true, Ordering::SeqCst);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::SeqCst)
    }

    /// Runs `work` until it returns, or calls [`check_cancelled`] after [`Self::cancel`]. On an
    /// error, the caller must discard whatever `work` mutates. Panics propagate.
    pub fn run<T>(&self, work: impl FnOnce() -> T) -> Result<T, Cancelled> {
        if self.is_cancelled() {
            return Err(Cancelled);
        }
        let outer_token = CURRENT_TOKEN.replace(Some(self.clone()));
        let result = catch_unwind(AssertUnwindSafe(work));
        CURRENT_TOKEN.set(outer_token);
        result.map_err(|payload| *payload.downcast().unwrap_or_else(|panic| resume_unwind(panic)))
    }
}

/// Unwinds to [`CancellationToken::run`] if its token is cancelled. Must not be called with a lock
/// held, which it would poison.
pub fn check_cancelled() {
    if CURRENT_TOKEN.with_borrow(|token| token.as_ref().is_some_and(|it| it.is_cancelled())) {
        resume_unwind(Box::new(Cancelled));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_stops_at_the_first_check_after_cancellation() {
        let (token, mut check_count) = (CancellationToken::default(), 0);
        let result = token.run(|| {
            for _ in 0..10 {
                check_cancelled();
                check_count += 1;
                token.cancel();
            }
        });
        assert_eq!((result, check_count), (Err(Cancelled), 1));
        assert!(CancellationToken::current().is_none());
    }

    #[test]
    #[should_panic(expected = "a defect")]
    fn a_panic_is_not_a_cancellation() {
        CancellationToken::default().run(|| panic!("a defect")).ok();
    }
}
