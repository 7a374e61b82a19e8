//! Parallel maps on rayon's global pool. Each checks for cancellation before every input.
//!
//! One thread at a time leases the pool. Any other runs its inputs itself, so work on one file
//! never queues behind work on another.

use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;

use crate::{CancellationToken, check_cancelled};

/// Up to this many small inputs are not worth waking the pool for.
const MAX_SERIAL_INPUTS: usize = 8;

static IS_POOL_LEASED: AtomicBool = AtomicBool::new(false);

enum PoolLease {
    Acquired,
    /// This thread belongs to the pool, so it works for the thread that has the lease.
    Inherited,
}

impl PoolLease {
    fn try_acquire() -> Option<Self> {
        if rayon::current_thread_index().is_some() {
            return Some(Self::Inherited);
        }
        (!IS_POOL_LEASED.swap(true, Ordering::SeqCst)).then(|| Self::Acquired)
    }
}

impl Drop for PoolLease {
    fn drop(&mut self) {
        if let Self::Acquired = self {
            IS_POOL_LEASED.store(false, Ordering::SeqCst);
        }
    }
}

/// `map` under the calling thread's token, for use on any thread. It returns `None` if cancelled.
fn inherit_cancellation<T, U>(map: impl Fn(T) -> U + Sync) -> impl Fn(T) -> Option<U> + Sync {
    let token = CancellationToken::current();
    move |input| match &token {
        Some(token) => token.run(|| map(input)).ok(),
        None => Some(map(input)),
    }
}

/// Maps `inputs` on this thread until the pool is free, then passes the rest to `map_in_pool`.
fn map_with_lease<I: ExactSizeIterator, U>(
    mut inputs: I,
    max_serial_inputs: usize,
    map: impl Fn(I::Item) -> U + Sync,
    map_in_pool: impl FnOnce(I, &(dyn Fn(I::Item) -> Option<U> + Sync)) -> Vec<Option<U>>,
) -> Vec<U> {
    let mut results = Vec::with_capacity(inputs.len());
    loop {
        check_cancelled();
        if inputs.len() > max_serial_inputs
            && let Some(_lease) = PoolLease::try_acquire()
        {
            let rest = map_in_pool(inputs, &inherit_cancellation(map));
            check_cancelled();
            results.extend(rest.into_iter().flatten());
            return results;
        }
        let Some(input) = inputs.next() else { return results };
        results.push(map(input));
    }
}

/// For many small inputs, such as items.
pub fn map_in_parallel<T: Sync, U: Send>(
    inputs: &[T],
    map: impl Fn(&T) -> U + Sync + Send,
) -> Vec<U> {
    map_with_lease(inputs.iter(), MAX_SERIAL_INPUTS, map, |rest, map| {
        rest.as_slice().par_iter().with_max_len(1).map(map).collect()
    })
}

/// For a few large inputs. They start in order, which suits inputs of unequal cost.
pub fn map_in_turn<T: Send, U: Send>(
    inputs: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator + Send>,
    map: impl Fn(T) -> U + Sync,
) -> Vec<U> {
    map_with_lease(inputs.into_iter(), 1, map, |rest, map| {
        let numbered = rest.enumerate().par_bridge();
        let mut results: Vec<_> = numbered.map(|(index, input)| (index, map(input))).collect();
        results.sort_unstable_by_key(|result| result.0);
        results.into_iter().map(|result| result.1).collect()
    })
}

/// Passes the results to `take` in order. Few are buffered at a time, as they use memory twice.
pub fn map_in_batches<T: Sync, U: Send>(
    inputs: &[T],
    map: impl Fn(&T) -> U + Sync,
    mut take: impl FnMut(U),
) {
    const BATCH: usize = 32;
    let map_batch = |batch: &[T]| map_in_parallel(batch, &map);
    let mut batches = inputs.chunks(BATCH);
    let mut results = map_batch(batches.next().unwrap_or_default());
    for batch in batches {
        let ready = std::mem::take(&mut results);
        if let Some(_lease) = PoolLease::try_acquire() {
            let map_batch = inherit_cancellation(&map_batch);
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| results = map_batch(batch).unwrap_or_default());
                ready.into_iter().for_each(&mut take);
            });
            check_cancelled();
        } else {
            ready.into_iter().for_each(&mut take);
            results = map_batch(batch);
        }
    }
    results.into_iter().for_each(take);
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicUsize;
    use std::sync::{RwLock, mpsc};

    use super::*;
    use crate::Cancelled;

    const INPUT_COUNT: usize = 10_000;

    type Map = fn(&[usize], &(dyn Fn(&usize) -> usize + Sync)) -> Vec<usize>;

    const MAPS: [Map; 3] = [
        |inputs, map| map_in_parallel(inputs, map),
        |inputs, map| map_in_turn(inputs, map),
        |inputs, map| {
            let mut results = Vec::new();
            map_in_batches(inputs, map, |result| results.push(result));
            results
        },
    ];

    #[test]
    fn cancellation_skips_the_remaining_inputs_on_every_thread() {
        let inputs = Vec::from_iter(0..INPUT_COUNT);
        for map in MAPS {
            let (token, call_count) = (CancellationToken::default(), AtomicUsize::new(0));
            let cancel_after_100 = |&input: &usize| {
                if call_count.fetch_add(1, Ordering::SeqCst) >= 100 {
                    token.cancel();
                }
                input
            };
            assert_eq!(token.run(|| map(&inputs, &cancel_after_100)), Err(Cancelled));
            assert!(call_count.into_inner() <= 101 + rayon::current_num_threads());
        }
    }

    #[test]
    fn a_map_completes_while_another_occupies_the_pool() {
        let (inputs, gate) = (Vec::from_iter(0..INPUT_COUNT), RwLock::new(()));
        let (sender, started) = mpsc::channel();
        std::thread::scope(|scope| {
            let _closed_gate = gate.write();
            scope.spawn(|| {
                let _lease = std::iter::repeat_with(PoolLease::try_acquire).flatten().next();
                rayon::broadcast(|_| drop((sender.send(()), gate.read())));
            });
            started.iter().take(rayon::current_num_threads()).for_each(drop);
            for map in MAPS {
                assert_eq!(map(&inputs, &|&input| input), inputs);
            }
        });
    }
}
