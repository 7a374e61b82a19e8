//! Inputs other than plain modules: the seeds, the mutations and the property of each format.

mod dumps;
mod intrinsic_records;
mod lit_tests;

use bstr::ByteSlice;
use fastrand::Rng;
use llvet_verify::Settings;

pub use dumps::DUMPS;
pub use intrinsic_records::INTRINSIC_RECORDS;
pub use lit_tests::LIT_TESTS;

use crate::EditGenerator;
use crate::stress_inputs::split_sections;

pub struct InputFormat {
    list_seeds: fn() -> Vec<&'static str>,
    /// Fragments of the format's syntax, which mutations insert.
    fragments: &'static [&'static str],
    /// Panics if the property is violated. Returns whether the text still has this format.
    pub check: fn(&[u8], &Settings) -> bool,
}

impl InputFormat {
    pub fn choose_seed(&self, random: &mut Rng) -> &'static [u8] {
        random.choice((self.list_seeds)()).expect("a format has seeds").as_bytes()
    }

    /// Applies one random edit to `text`.
    pub fn mutate(&self, text: &mut Vec<u8>, random: &mut Rng) {
        let fragment = self.fragments[random.usize(..self.fragments.len())].as_bytes();
        let offset = random.usize(..=text.len());
        let is_separator = |byte: &u8| !byte.is_ascii_alphanumeric() && *byte != b'_';
        let word = text[..offset].iter().rposition(is_separator).map_or(0, |index| index + 1)
            ..text[offset..].iter().position(is_separator).map_or(text.len(), |it| offset + it);
        let line_start = text[..offset].rfind_byte(b'\n').map_or(0, |index| index + 1);
        let (range, replacement) = match random.u8(..8) {
            0..3 => (word, fragment.to_vec()),
            3 | 4 => (offset..offset, fragment.to_vec()),
            5 => {
                let lines = Vec::from_iter(self.choose_seed(random).lines_with_terminator());
                (line_start..line_start, lines[random.usize(..lines.len())].to_vec())
            }
            _ => {
                let edit = EditGenerator::new(random).edit(text);
                (edit.range, edit.text)
            }
        };
        text.splice(range, replacement);
    }
}

fn list_section_texts(file: &'static str) -> Vec<&'static str> {
    split_sections(file).map(|(_, text)| text).collect()
}

/// About `count` offsets, spread evenly over `text`.
fn sample_offsets(text: &[u8], count: usize) -> impl Iterator<Item = usize> {
    (0..=text.len()).rev().step_by(text.len() / count + 1)
}
