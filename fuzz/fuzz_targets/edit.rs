//! Opens a text with marked ranges, deletes them one by one, and reinserts them.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use llvet_test_support::{PADDING, Sample, Session};
use llvet_verify::Edit;

/// Starts or ends a range.
const SEPARATOR: &str = "\x01";
/// Expands to a comment long enough to start a new item.
const GAP: &str = "\x02";
const MAX_REPLACEMENTS: usize = 4;
const MAX_GAPS: usize = 8;

fuzz_target!(|input: &[u8]| {
    let (settings, text) = llvet_fuzz::decode(input);
    let text = String::from_utf8_lossy(text).replacen(GAP, &PADDING, MAX_GAPS);
    let segments: Vec<&str> = text.splitn(2 * MAX_REPLACEMENTS + 1, SEPARATOR).collect();
    let mut session = Session::open(&Sample { text: segments.concat(), version: settings.version });
    for is_deleting in [true, false] {
        let mut at = 0;
        for &[kept, replacement] in segments.as_chunks().0 {
            at += kept.len();
            if is_deleting {
                session.edit(&Edit { range: at..at + replacement.len(), text: Vec::new() });
            } else {
                session.edit(&Edit { range: at..at, text: replacement.into() });
                at += replacement.len();
            }
        }
    }
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    llvet_fuzz::mutate(data, size, max_size, seed, |old, new, random| {
        let (separator, gap) = (SEPARATOR.as_bytes(), GAP.as_bytes());
        match random.u8(..4) {
            0 => new.to_vec(),
            1 => [gap, old].concat(),
            2 => [separator, old, separator].concat(),
            _ => [separator, new, separator, old].concat(),
        }
    })
});
