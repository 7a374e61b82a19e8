//! Caches that are used by one thread at a time.

use std::sync::{Mutex, PoisonError, TryLockError};

const SLOT_COUNT: usize = 64;

/// Each thread of rayon's pool prefers its own cache. Unlike with a thread-local, any other thread
/// borrows one of those, so a keystroke uses the cache that opening the file has filled.
pub struct CachePool<T>([Slot<T>; SLOT_COUNT]);

/// Aligned so that two locks share no cache line.
#[repr(align(128))]
struct Slot<T>(Mutex<Option<Box<T>>>);

impl<T: Default> CachePool<T> {
    #[expect(clippy::new_without_default, reason = "a static needs a constant function")]
    pub const fn new() -> Self {
        Self([const { Slot(Mutex::new(None)) }; _])
    }

    /// Calls `use_cache` with a cache that no other thread is using. It never blocks.
    #[inline]
    pub fn with_cache<R>(&self, use_cache: impl FnOnce(&mut T) -> R) -> R {
        let preferred = rayon::current_thread_index().unwrap_or(0);
        let mut slot = (preferred..preferred + SLOT_COUNT).find_map(|index| {
            match self.0[index % SLOT_COUNT].0.try_lock() {
                Ok(slot) => Some(slot),
                Err(TryLockError::Poisoned(error)) => Some(error.into_inner()),
                Err(TryLockError::WouldBlock) => None,
            }
        });
        // If `use_cache` panics, the cache is dropped and the slot stays empty.
        let mut cache = slot.as_mut().and_then(|slot| slot.take()).unwrap_or_default();
        let result = use_cache(&mut cache);
        if let Some(slot) = &mut slot {
            **slot = Some(cache);
        }
        result
    }

    /// Drops every cache, after waiting for the thread that uses it.
    pub fn clear(&self) {
        for Slot(slot) in &self.0 {
            *slot.lock().unwrap_or_else(PoisonError::into_inner) = None;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threads_reuse_a_cache_unless_it_is_borrowed_or_cleared() {
        let pool = CachePool::<Vec<u8>>::new();
        std::thread::scope(|scope| drop(scope.spawn(|| pool.with_cache(|cache| cache.push(1)))));
        pool.with_cache(|outer| {
            assert_eq!(outer, &[1]);
            pool.with_cache(|inner| assert!(inner.is_empty()));
        });
        pool.clear();
        pool.with_cache(|cache| assert!(cache.is_empty()));
    }

    #[test]
    fn a_panic_discards_the_cache() {
        let pool = CachePool::<Vec<u8>>::new();
        pool.with_cache(|cache| cache.push(1));
        assert!(std::panic::catch_unwind(|| pool.with_cache(|_| panic!())).is_err());
        pool.with_cache(|cache| assert!(cache.is_empty()));
    }
}
