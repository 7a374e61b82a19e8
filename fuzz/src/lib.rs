//! What the fuzz targets share. An input is one byte that selects the LLVM version, and then text.

use fastrand::Rng;
use llvet_ir::Version;
use llvet_test_support::formats::InputFormat;
use llvet_test_support::{EditGenerator, Sample};
use llvet_verify::Settings;

pub fn decode(input: &[u8]) -> (Settings, &[u8]) {
    let (&choice, text) = input.split_first().unwrap_or((&0, &[]));
    let versions: Vec<Version> = Version::all().collect();
    let version = versions[usize::from(choice) % versions.len()];
    (Settings { version, lints: llvet_lint::LINTS, ..Settings::default() }, text)
}

/// Random bytes seldom get past the parser, so most mutations are typical editing errors instead,
/// and some start again from a fixture. `change` gets the old text of each mutation and the new
/// text.
pub fn mutate(
    data: &mut [u8],
    size: usize,
    max_size: usize,
    seed: u32,
    change: fn(&[u8], &[u8], &mut Rng) -> Vec<u8>,
) -> usize {
    let random = &mut Rng::with_seed(seed.into());
    let mut text = decode(&data[..size]).1.to_vec();
    match random.u8(..50) {
        0 => text = Sample::any(random).text.clone().into(),
        1..15 => return libfuzzer_sys::fuzzer_mutate(data, size, max_size),
        _ => {
            let edit = EditGenerator::new(random).edit(&text);
            let new = change(&text[edit.range.clone()], &edit.text, random);
            text.splice(edit.range, new);
        }
    }
    store_text(data, text, max_size)
}

/// Like [`mutate`], with the seeds and the mutations of `format`.
pub fn mutate_format(
    data: &mut [u8],
    size: usize,
    max_size: usize,
    seed: u32,
    format: &InputFormat,
) -> usize {
    let random = &mut Rng::with_seed(seed.into());
    let mut text = decode(&data[..size]).1.to_vec();
    match random.u8(..20) {
        0 => text = format.choose_seed(random).into(),
        1..4 => return libfuzzer_sys::fuzzer_mutate(data, size, max_size),
        _ => format.mutate(&mut text, random),
    }
    store_text(data, text, max_size)
}

/// Writes `text` after the version byte of `data`. Returns the size of the input.
fn store_text(data: &mut [u8], mut text: Vec<u8>, max_size: usize) -> usize {
    text.truncate(max_size.saturating_sub(1));
    data[1..][..text.len()].copy_from_slice(&text);
    text.len() + 1
}
