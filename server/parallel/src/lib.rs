//! Parallel maps, cooperative cancellation and caches for each thread.

mod cache_pool;
mod cancellation;
mod map;

pub use cache_pool::CachePool;
pub use cancellation::{CancellationToken, Cancelled, check_cancelled};
pub use map::{map_in_batches, map_in_parallel, map_in_turn};
