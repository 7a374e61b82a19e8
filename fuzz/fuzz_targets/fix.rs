//! Applies the fixes for any bytes.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};

fuzz_target!(|input: &[u8]| {
    let (settings, text) = llvet_fuzz::decode(input);
    llvet_test_support::apply_fixes(text, &settings);
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    llvet_fuzz::mutate(data, size, max_size, seed, |_, new, _| new.to_vec())
});
