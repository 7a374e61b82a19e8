//! Runs a property on a range of seeds.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;

/// Failures beyond this count most likely have the same few causes.
const MAX_FAILURES: usize = 30;

/// Runs `LLVET_TRIALS` test cases, or else `usual`, with seeds starting at `LLVET_SEED` or 0.
pub fn run_test_cases(usual: u64, mut run_case: impl FnMut(&mut Rng)) {
    let number = |name| Some(std::env::var(name).ok()?.parse::<u64>().expect("not a number"));
    let first = number("LLVET_SEED").unwrap_or(0);
    let seeds = first..first + number("LLVET_TRIALS").unwrap_or(usual);
    assert!(!seeds.is_empty(), "LLVET_TRIALS must be positive");
    let failed = seeds.filter(|&seed| {
        let outcome = catch_unwind(AssertUnwindSafe(|| run_case(&mut Rng::with_seed(seed))));
        outcome.inspect_err(|_| eprintln!("repeat with LLVET_SEED={seed} LLVET_TRIALS=1")).is_err()
    });
    let failed: Vec<u64> = failed.take(MAX_FAILURES).collect();
    assert!(failed.is_empty(), "these seeds failed: {failed:?}");
}
