//! Checks, fixes and navigates RUN lines and FileCheck patterns.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use llvet_test_support::formats::LIT_TESTS;

fuzz_target!(|input: &[u8]| {
    let (settings, text) = llvet_fuzz::decode(input);
    (LIT_TESTS.check)(text, &settings);
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    llvet_fuzz::mutate_format(data, size, max_size, seed, &LIT_TESTS)
});
